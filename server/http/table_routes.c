/* table_routes.c: one key of a table, with no SQL. */
#include "runtime/formats/client_json.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

static void print_row(Buffer *out, Schema schema, const Value *columns)
{
    for (size_t i = 0; i < schema.count; i++) {
        buffer_append_byte(out, i == 0 ? '{' : ',');
        client_json_string(out, bytes_of(schema.columns[i].name));
        buffer_append_byte(out, ':');
        client_json_value(out, schema.columns[i].type, columns[i]);
    }
    buffer_append_byte(out, '}');
}

/* Nothing is sent until all is read, so that a failure can have its status. */
static Status print_rows(Buffer *out, const KeyLookup *lookup, size_t *count, Error *err)
{
    buffer_append_text(out, lookup->is_windowed ? "[" : "");
    ResultState state;
    do {
        ResultChunk chunk;
        state = result_read(lookup->result, &chunk, err);
        for (size_t i = 0; i < chunk.count; i++) {
            buffer_append_text(out, (*count)++ > 0 ? "," : "");
            print_row(out, result_schema(lookup->result), chunk.rows[i].columns);
        }
    } while (state == RESULT_MORE);
    buffer_append_text(out, lookup->is_windowed ? "]" : "");
    return state == RESULT_FAILED ? STATUS_ERROR : STATUS_OK;
}

static void name_place(const Call *call, const KeyLookup *lookup)
{
    Arena arena = {0};
    if (lookup->partition >= 0)
        http_add_header(call->response, "Weir-Partition",
                        arena_format(&arena, "%d", lookup->partition));
    const char *host = http_header(call->request, "Host");
    const char *owner_url = result_owner_url(lookup->result);
    if (owner_url != NULL)
        http_add_header(call->response, "Weir-Owner", owner_url);
    else if (host != NULL)
        http_add_header(
            call->response, "Weir-Owner",
            arena_format(&arena, "%s://%s", call->request->is_secure ? "https" : "http", host));
    arena_free(&arena);
}

void route_table_key(const Call *call)
{
    KeyLookup lookup;
    Error err;
    if (engine_open_lookup(call->engine, call->name, bytes_of(call->rest),
                           http_header(call->request, "Authorization"), &lookup,
                           &err) != STATUS_OK) {
        reply_error(call->response, &err);
        return;
    }
    size_t count = 0;
    Status status = print_rows(reply_json(call->response), &lookup, &count, &err);
    if (status == STATUS_OK && count == 0)
        status = error_set(&err, ERROR_NOT_FOUND, "the table has no row with that key");
    if (status != STATUS_OK) {
        call->response->body.length = 0;
        reply_error(call->response, &err);
    }
    name_place(call, &lookup);
    result_close(lookup.result);
}
