/* insert_routes.c: POST /inserts-stream: a line that names the target, and then a line for each
 * row. Whatever has arrived is written as one batch, and acknowledged. */
#include <inttypes.h>

#include "runtime/formats/client_json.h"
#include "runtime/formats/field.h"
#include "server/http/framing.h"
#include "server/http/sql_request.h"
#include "server/statements/inserter.h"

enum {
    LONG_LINE_BYTES = 64 * 1024 /* The room for a longer one is not kept for the next. */
};

typedef struct InsertUpload {
    HttpUpload base;
    Engine *engine;
    Pass pass;
    bool is_array;
    size_t longest_line_bytes;
    Buffer partial_line;
    Inserter *inserter; /* NULL until the first line is in. */
    int64_t added_count;
    int64_t acknowledged_count;
} InsertUpload;

static void begin_item(const InsertUpload *upload, Buffer *out)
{
    buffer_append_text(out, upload->is_array && upload->acknowledged_count > 0 ? "," : "");
}

static void end_item(InsertUpload *upload, Buffer *out)
{
    buffer_append_text(out, upload->is_array ? "}" : "}\n");
    upload->acknowledged_count++;
}

/* Blames the first row that is not acknowledged. */
static void acknowledge_failure(InsertUpload *upload, ReplyCode code, const Error *err, Buffer *out)
{
    begin_item(upload, out);
    buffer_append_format(out,
                         "{\"@type\":\"InsertError\",\"status\":\"error\",\"seq\":%" PRId64
                         ",\"error_code\":%d,\"message\":",
                         upload->acknowledged_count, (int)code);
    client_json_string(out, bytes_of(error_text(err).text));
    end_item(upload, out);
}

/* The functions below return false once they have ended the reply with a failure. */

static bool write_batch(InsertUpload *upload, Buffer *out)
{
    Error err;
    if (inserter_write(upload->inserter, &err) != STATUS_OK) {
        acknowledge_failure(upload, CODE_INTERNAL, &err, out);
        return false;
    }
    while (upload->acknowledged_count < upload->added_count) {
        begin_item(upload, out);
        buffer_append_format(out, "{\"seq\":%" PRId64 ",\"status\":\"ok\"",
                             upload->acknowledged_count);
        end_item(upload, out);
    }
    return true;
}

/* The rows before the failure still count. */
static bool fail(InsertUpload *upload, ReplyCode code, const Error *err, HttpResponse *response)
{
    if (upload->inserter == NULL)
        reply_error_as(response, code, err, BYTES_ABSENT);
    else if (write_batch(upload, &response->body))
        acknowledge_failure(upload, code, err, &response->body);
    return false;
}

static bool open_target(InsertUpload *upload, Bytes line, HttpResponse *response)
{
    Call call = {upload->engine, &(HttpRequest){.body = line}, response};
    SqlRequest request;
    if (!sql_request_open(&call, (SqlRequestForm){"target", "properties"}, &request))
        return false;
    Error err;
    if (request.sql.length == 0 || memchr(request.sql.data, '\0', request.sql.length) != NULL) {
        error_fill(&err, ERROR_REQUEST, (Span){0},
                   "the first line needs a \"target\" that names a stream or a table");
        reply_error(response, &err);
    } else if (inserter_open(upload->engine, request.sql, request.settings, &upload->inserter,
                             &err) != STATUS_OK) {
        reply_statement_error(response, &err, BYTES_ABSENT);
    } else {
        response->status = 200;
        response->is_line_framed = !upload->is_array;
        buffer_append_text(&response->body, upload->is_array ? "[" : "");
    }
    sql_request_free(&request);
    return upload->inserter != NULL;
}

static bool take_line(InsertUpload *upload, Bytes line, HttpResponse *response)
{
    if (upload->inserter == NULL)
        return open_target(upload, line, response);
    if (field_trim(line).length == 0)
        return true;
    Error err;
    if (inserter_add(upload->inserter, line, &err) != STATUS_OK)
        return fail(upload, err.kind == ERROR_RECORD ? CODE_BAD_REQUEST : CODE_INTERNAL, &err,
                    response);
    upload->added_count++;
    return true;
}

static bool take_lines(InsertUpload *upload, Bytes piece, bool is_last, HttpResponse *response)
{
    Buffer *line = &upload->partial_line;
    for (;;) {
        const char *end = memchr(piece.data, '\n', piece.length);
        size_t length = end != NULL ? (size_t)(end - piece.data) : piece.length;
        if (line->length + length > upload->longest_line_bytes) {
            Error err;
            error_fill(&err, ERROR_REQUEST, (Span){0}, "a line is longer than %zu bytes",
                       upload->longest_line_bytes);
            return fail(upload, CODE_TOO_LARGE, &err, response);
        }
        buffer_append(line, piece.data, length);
        if (end == NULL)
            return !is_last || take_line(upload, buffer_bytes(line), response);
        if (!take_line(upload, buffer_bytes(line), response))
            return false;
        line->length = 0;
        if (line->capacity > LONG_LINE_BYTES)
            buffer_free(line);
        piece = bytes_after(piece, length + 1);
    }
}

static bool take_piece(InsertUpload *upload, Bytes piece, HttpUploadState state,
                       HttpResponse *response)
{
    Error err;
    if (pass_check(&upload->pass, &err) != STATUS_OK)
        return fail(upload, CODE_FORBIDDEN, &err, response);
    if (state == HTTP_UPLOAD_NO_ROOM) {
        http_explain_no_room(&err);
        return fail(upload, CODE_TOO_MANY_REQUESTS, &err, response);
    }
    if (state == HTTP_UPLOAD_OVERFLOW) {
        error_fill(&err, ERROR_REQUEST, (Span){0},
                   "too many acknowledgements are waiting for the request to end");
        error_fill_hint(&err, "Send the rest in another request, or use HTTP/2.");
        return fail(upload, CODE_TOO_LARGE, &err, response);
    }
    return take_lines(upload, piece, state == HTTP_UPLOAD_LAST, response) &&
           (upload->inserter == NULL || write_batch(upload, &response->body));
}

static bool receive_rows(HttpUpload *base, Bytes piece, HttpUploadState state,
                         HttpResponse *response)
{
    InsertUpload *upload = (InsertUpload *)base;
    bool goes_on = take_piece(upload, piece, state, response) && state == HTTP_UPLOAD_MORE;
    if (!goes_on && upload->is_array && upload->inserter != NULL)
        buffer_append_byte(&response->body, ']');
    if (!goes_on)
        buffer_free(&upload->partial_line);
    base->kept_bytes = upload->partial_line.length;
    return goes_on;
}

static void close_rows(HttpUpload *base)
{
    InsertUpload *upload = (InsertUpload *)base;
    if (upload->inserter != NULL)
        inserter_close(upload->inserter);
    buffer_free(&upload->partial_line);
    free(upload);
}

void route_inserts_stream(const Call *call)
{
    FramingKind kind;
    if (!framing_choose(call, (FramingDefaults){FRAMING_DELIMITED, FRAMING_ARRAY}, &kind))
        return;
    InsertUpload *upload = MEMORY_NEW(InsertUpload);
    *upload = (InsertUpload){
        .base = {receive_rows, close_rows},
        .engine = call->engine,
        .pass = call->admission.pass,
        .is_array = kind == FRAMING_ARRAY,
        .longest_line_bytes =
            (size_t)settings_number(engine_settings(call->engine), SETTING_HTTP_MAX_BODY_BYTES),
    };
    call->response->upload = &upload->base;
}
