#include "server/http/framing.h"

#include <strings.h>

#include "runtime/formats/client_json.h"

#define MEDIA_PROTOBUF "application/vnd.ksql.v1+protobuf"

static void refuse_accept(const char *accept, HttpResponse *response)
{
    if (strcasestr(accept, MEDIA_PROTOBUF) == NULL) {
        reply_no_route(response);
        return;
    }
    Error err;
    error_fill(&err, ERROR_REQUEST, (Span){0}, "weir does not send results as " MEDIA_PROTOBUF);
    error_fill_hint(&err, "Accept " MEDIA_V1 " or " MEDIA_DELIMITED ".");
    reply_error_as(response, CODE_NOT_ACCEPTABLE, &err, BYTES_ABSENT);
}

bool framing_choose(const Call *call, FramingDefaults defaults, FramingKind *kind)
{
    const struct {
        const char *media_type;
        FramingKind kind;
    } offers[] = {
        {MEDIA_V1, FRAMING_V1},          {MEDIA_DELIMITED, FRAMING_DELIMITED},
        {MEDIA_JSON, defaults.for_json}, {"application/*", FRAMING_DELIMITED},
        {"*/*", FRAMING_DELIMITED},
    };
    const char *accept = http_header(call->request, "Accept");
    *kind = defaults.without_accept;
    if (accept == NULL || accept[0] == '\0')
        return true;
    for (const char *item = accept; *item != '\0'; item += strcspn(item, ",")) {
        item += strspn(item, ", \t");
        size_t length = strcspn(item, ",; \t");
        for (size_t i = 0; i < COUNT_OF(offers); i++) {
            *kind = offers[i].kind;
            if (length == strlen(offers[i].media_type) &&
                strncasecmp(item, offers[i].media_type, length) == 0)
                return true;
        }
    }
    refuse_accept(accept, call->response);
    return false;
}

const char *framing_media_type(FramingKind kind)
{
    static const char *const types[] = {
        [FRAMING_V1] = MEDIA_V1,
        [FRAMING_DELIMITED] = MEDIA_DELIMITED,
        [FRAMING_ARRAY] = MEDIA_JSON,
    };
    return types[kind];
}

static bool is_table_pull(const Framing *framing)
{
    return result_purpose(framing->result) == PLAN_TABLE_PULL;
}

/* A client sees a V1 element only when its line ends. So rows that come one by one are followed by
 * the separator at once, and a final message closes the list. A table pull has no such message, and
 * puts the separator in front instead. */
static void before_item(const Framing *framing, Buffer *out)
{
    if (framing->kind == FRAMING_ARRAY)
        buffer_append_byte(out, ',');
    else if (framing->kind == FRAMING_V1 && is_table_pull(framing))
        buffer_append_text(out, ",\n");
}

static void after_item(const Framing *framing, Buffer *out)
{
    if (framing->kind == FRAMING_DELIMITED)
        buffer_append_byte(out, '\n');
    else if (framing->kind == FRAMING_V1 && !is_table_pull(framing))
        buffer_append_text(out, ",\n");
}

static void print_v1_columns(const Framing *framing, Buffer *out)
{
    Buffer schema = {0};
    schema_print(&schema, result_schema(framing->result), is_table_pull(framing) ? "KEY" : NULL);
    buffer_append_text(out, ",\"schema\":");
    client_json_string(out, buffer_bytes(&schema));
    buffer_free(&schema);
}

static void print_column_lists(const Framing *framing, Buffer *out)
{
    Schema schema = result_schema(framing->result);
    buffer_append_text(out, ",\"columnNames\":[");
    for (size_t i = 0; i < schema.count; i++) {
        buffer_append_text(out, i > 0 ? "," : "");
        client_json_string(out, bytes_of(schema.columns[i].name));
    }
    buffer_append_text(out, "],\"columnTypes\":[");
    Buffer type = {0};
    for (size_t i = 0; i < schema.count; i++) {
        type.length = 0;
        type_print(&type, schema.columns[i].type);
        buffer_append_text(out, i > 0 ? "," : "");
        client_json_string(out, buffer_bytes(&type));
    }
    buffer_free(&type);
    buffer_append_byte(out, ']');
}

void framing_begin(const Framing *framing, Buffer *out)
{
    bool is_v1 = framing->kind == FRAMING_V1;
    buffer_append_text(out, framing->kind == FRAMING_DELIMITED ? "" : "[");
    buffer_append_text(out, is_v1 ? "{\"header\":{\"queryId\":" : "{\"queryId\":");
    client_json_string(out, bytes_of(result_id(framing->result)));
    if (is_v1)
        print_v1_columns(framing, out);
    else
        print_column_lists(framing, out);
    buffer_append_text(out, is_v1 ? "}}" : "}");
    after_item(framing, out);
}

void framing_columns(Schema schema, const Value *columns, Buffer *out)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < schema.count; i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        client_json_value(out, schema.columns[i].type, columns[i]);
    }
    buffer_append_byte(out, ']');
}

void framing_row(const Framing *framing, const ResultRow *row, Buffer *out)
{
    bool is_v1 = framing->kind == FRAMING_V1;
    if (row->deleted && !is_v1) /* Only V1 has a way to say it. */
        return;
    before_item(framing, out);
    buffer_append_text(out, is_v1 ? "{\"row\":{\"columns\":" : "");
    framing_columns(result_schema(framing->result), row->columns, out);
    buffer_append_text(out, row->deleted ? ",\"tombstone\":true" : "");
    buffer_append_text(out, is_v1 ? "}}" : "");
    after_item(framing, out);
}

void framing_end(const Framing *framing, ResultState state, const Error *failure, Buffer *out)
{
    bool is_v1 = framing->kind == FRAMING_V1;
    if (state == RESULT_FAILED) {
        before_item(framing, out);
        buffer_append_text(out, is_v1 ? "{\"errorMessage\":" : "");
        reply_print_error(out, CODE_INTERNAL, failure, BYTES_ABSENT);
        buffer_append_text(out, is_v1 ? "}" : "");
        buffer_append_text(out, framing->kind == FRAMING_DELIMITED ? "\n" : "");
    } else if (is_v1 && !is_table_pull(framing)) {
        buffer_append_format(out, "{\"finalMessage\":\"%s\"}",
                             state == RESULT_LIMIT_REACHED ? "Limit Reached" : "Query Completed");
    }
    buffer_append_text(out, framing->kind == FRAMING_DELIMITED ? "" : "]");
}
