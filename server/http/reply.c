#include "server/http/reply.h"

#include "base/logging.h"
#include "runtime/formats/client_json.h"

Buffer *reply_json(HttpResponse *response)
{
    response->status = 200;
    response->content_type = MEDIA_JSON;
    return &response->body;
}

void reply_print_error(Buffer *out, ReplyCode code, const Error *err, Bytes statement)
{
    buffer_append_format(out, "{\"@type\":\"%s\",\"error_code\":%d,\"message\":",
                         statement.data != NULL ? "statement_error" : "generic_error", (int)code);
    ErrorText message = error_text(err);
    client_json_string(out, bytes_of(message.text));
    if (statement.data != NULL) {
        buffer_append_text(out, ",\"statementText\":");
        client_json_string(out, statement);
        buffer_append_text(out, ",\"entities\":[]");
    }
    buffer_append_byte(out, '}');
}

void reply_error_as(HttpResponse *response, ReplyCode code, const Error *err, Bytes statement)
{
    if (code == CODE_INTERNAL)
        LOG_ERROR("a request failed: %s", error_line(err).text);
    reply_print_error(reply_json(response), code, err, statement);
    response->status = code / 100;
}

void reply_error(HttpResponse *response, const Error *err)
{
    static const ReplyCode codes[] = {
        [ERROR_INTERNAL] = CODE_INTERNAL,       [ERROR_STATEMENT] = CODE_BAD_STATEMENT,
        [ERROR_REQUEST] = CODE_BAD_REQUEST,     [ERROR_RECORD] = CODE_BAD_REQUEST,
        [ERROR_NOT_FOUND] = CODE_NOT_FOUND,     [ERROR_EXISTS] = CODE_BAD_REQUEST,
        [ERROR_UNAVAILABLE] = CODE_UNAVAILABLE, [ERROR_FORBIDDEN] = CODE_FORBIDDEN,
    };
    reply_error_as(response, codes[err->kind], err, BYTES_ABSENT);
}

void reply_statement_error(HttpResponse *response, const Error *err, Bytes statement)
{
    if (err->kind == ERROR_UNAVAILABLE || err->kind == ERROR_FORBIDDEN)
        reply_error(response, err);
    else
        reply_error_as(response, err->kind == ERROR_INTERNAL ? CODE_INTERNAL : CODE_BAD_STATEMENT,
                       err, statement);
}

void reply_no_route(HttpResponse *response)
{
    response->status = 404;
    response->content_type = "text/plain";
    buffer_append_text(&response->body, "Not Found");
}
