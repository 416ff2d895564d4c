/* websocket_routes.c: GET /ws/query. The upgrade always succeeds, and failures go on the socket. */
#include "runtime/formats/client_json.h"
#include "runtime/formats/json_document.h"
#include "server/document.h"
#include "server/http/framing.h"
#include "server/http/sql_request.h"
#include "server/statements/description.h"
#include "server/topic_printer.h"

typedef enum CloseCode {
    CLOSE_DONE = 1000,
    CLOSE_BAD_REQUEST = 1003,
    CLOSE_FAILED = 1011,
    CLOSE_TRY_LATER = 1013,
} CloseCode;

/* It has a result or a printer, unless it was refused. */
typedef struct SocketQuery {
    HttpMessageStream messages;
    Result *result;
    TopicPrinter *printer;
    char *reason;
    Pass pass;
} SocketQuery;

/* Even a normal end is announced as an "error". */
static void end_with(SocketQuery *query, CloseCode code, const char *reason, Buffer *out)
{
    query->reason = memory_copy_text(reason);
    query->reason[utf8_valid_length(bytes_of(reason))] = '\0';
    query->messages.close_code = code;
    query->messages.close_reason = query->reason;
    buffer_append_text(out, "{\"error\":");
    client_json_string(out, bytes_of(reason));
    buffer_append_text(out, "}\n");
}

static ResultState read_rows(Result *result, Buffer *out, Error *err)
{
    ResultChunk chunk;
    ResultState state = result_read(result, &chunk, err);
    for (size_t i = 0; i < chunk.count; i++) {
        if (chunk.rows[i].deleted)
            continue;
        buffer_append_text(out, "{\"row\":{\"columns\":");
        framing_columns(result_schema(result), chunk.rows[i].columns, out);
        buffer_append_text(out, "}}\n");
    }
    return state;
}

static ResultState read_lines(TopicPrinter *printer, Buffer *out, Error *err)
{
    Buffer lines = {0};
    ResultState state = topic_printer_read(printer, &lines, err);
    for (Bytes rest = buffer_bytes(&lines); rest.length > 0;) {
        size_t length = (size_t)((const char *)memchr(rest.data, '\n', rest.length) - rest.data);
        client_json_string(out, (Bytes){rest.data, length});
        buffer_append_byte(out, '\n');
        rest = bytes_after(rest, length + 1);
    }
    buffer_free(&lines);
    return state;
}

static HttpFlow read_messages(HttpStream *base, Buffer *out)
{
    SocketQuery *query = (SocketQuery *)base;
    if (query->reason != NULL)
        return HTTP_END;
    Error err;
    ResultState state = RESULT_FAILED;
    if (pass_check(&query->pass, &err) == STATUS_OK)
        state = query->result != NULL ? read_rows(query->result, out, &err)
                                      : read_lines(query->printer, out, &err);
    if (state == RESULT_MORE)
        return HTTP_MORE;
    if (state == RESULT_WAIT)
        return HTTP_WAIT;
    if (state == RESULT_FAILED)
        end_with(query, CLOSE_FAILED, error_text(&err).text, out);
    else
        end_with(query, CLOSE_DONE, "done", out);
    return HTTP_END;
}

static void close_messages(HttpStream *base)
{
    SocketQuery *query = (SocketQuery *)base;
    if (query->result != NULL)
        result_close(query->result);
    if (query->printer != NULL)
        topic_printer_close(query->printer);
    free(query->reason);
    free(query);
}

/* As in the V1 framing, only a table pull tells which columns are keys. */
static void print_fields(const Result *result, Buffer *out)
{
    Schema schema = result_schema(result);
    Column *columns = MEMORY_ARRAY(Column, schema.count);
    for (size_t i = 0; i < schema.count; i++) {
        columns[i] = schema.columns[i];
        if (result_purpose(result) != PLAN_TABLE_PULL)
            columns[i].role = COLUMN_VALUE;
    }
    json_object *parent = document_object();
    description_put_fields(parent, (Schema){columns, schema.count});
    json_document_print(out, json_object_object_get(parent, "fields"));
    buffer_append_byte(out, '\n');
    json_object_put(parent);
    free(columns);
}

static Status start_query(const Call *call, const SqlRequest *request, SocketQuery *query,
                          Error *err)
{
    Waker waker = call->request->waker;
    if (topic_printer_takes(request->sql))
        return topic_printer_open(call->engine, request->sql, request->settings,
                                  (TopicPrinterOptions){.waker = waker}, &query->printer, err);
    Result *result;
    TRY(engine_open_query(call->engine, request->sql, request->settings, &result, err));
    query->result = result;
    result_set_waker(result, waker);
    print_fields(result, &call->response->body);
    return STATUS_OK;
}

static Status open_query(const Call *call, SocketQuery *query, Error *err)
{
    const char *version = http_parameter(call->request, "version");
    const char *text = http_parameter(call->request, "request");
    if (version != NULL && strcmp(version, "1") != 0)
        return error_set(err, ERROR_REQUEST, "the parameter \"version\" must be 1");
    if (text == NULL)
        return error_set(err, ERROR_REQUEST, "the URL needs the parameter \"request\"");
    SqlRequest request;
    TRY(sql_request_read(call, bytes_of(text), SQL_REQUEST_V1, &request, err));
    Status status = start_query(call, &request, query, err);
    sql_request_free(&request);
    return status;
}

static CloseCode close_code_of(const Error *err)
{
    if (err->kind == ERROR_UNAVAILABLE)
        return CLOSE_TRY_LATER;
    return err->kind == ERROR_INTERNAL ? CLOSE_FAILED : CLOSE_BAD_REQUEST;
}

void route_websocket_query(const Call *call)
{
    HttpResponse *response = call->response;
    Error err;
    if (!call->request->offers_websocket) {
        error_fill(&err, ERROR_REQUEST, (Span){0}, "this route takes only a WebSocket handshake");
        error_fill_hint(&err, "Use version 13 over HTTP/1.1, or else POST to /query-stream.");
        reply_error(response, &err);
        return;
    }
    SocketQuery *query = MEMORY_NEW(SocketQuery);
    query->messages.base = (HttpStream){read_messages, close_messages};
    query->pass = call->admission.pass;
    response->status = HTTP_STATUS_WEBSOCKET;
    response->stream = &query->messages.base;
    if (open_query(call, query, &err) != STATUS_OK)
        end_with(query, close_code_of(&err), error_text(&err).text, &response->body);
}
