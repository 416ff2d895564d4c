/* query_routes.c: the routes that open a SELECT or a PRINT, and the one that ends a query. */
#include "server/http/framing.h"
#include "server/http/print_reply.h"
#include "server/http/reply.h"
#include "server/http/sql_request.h"
#include "server/topic_printer.h"

typedef struct ResultStream {
    HttpStream base;
    Result *result;
    Framing framing;
    Pass pass;
} ResultStream;

static HttpFlow print_chunk(ResultStream *stream, Buffer *out)
{
    ResultChunk chunk;
    Error err;
    ResultState state = result_read(stream->result, &chunk, &err);
    for (size_t i = 0; i < chunk.count; i++)
        framing_row(&stream->framing, &chunk.rows[i], out);
    if (state == RESULT_MORE)
        return HTTP_MORE;
    if (state == RESULT_WAIT)
        return HTTP_WAIT;
    framing_end(&stream->framing, state, &err, out);
    return HTTP_END;
}

static HttpFlow read_result(HttpStream *base, Buffer *out)
{
    ResultStream *stream = (ResultStream *)base;
    Error err;
    if (pass_check(&stream->pass, &err) == STATUS_OK)
        return print_chunk(stream, out);
    framing_end(&stream->framing, RESULT_FAILED, &err, out);
    return HTTP_END;
}

static void close_result(HttpStream *base)
{
    result_close(((ResultStream *)base)->result);
    free(base);
}

static void reply_with_result(const Call *call, Result *result, FramingKind kind)
{
    HttpResponse *response = call->response;
    ResultStream *stream = MEMORY_NEW(ResultStream);
    *stream =
        (ResultStream){{read_result, close_result}, result, {kind, result}, call->admission.pass};
    result_set_waker(result, call->request->waker);
    response->status = 200;
    response->content_type = framing_media_type(kind);
    response->is_line_framed = kind == FRAMING_DELIMITED;
    framing_begin(&stream->framing, &response->body);
    /* Most table pulls end within one chunk, and then go out in a single write. */
    if (result_purpose(result) == PLAN_TABLE_PULL &&
        print_chunk(stream, &response->body) == HTTP_END)
        close_result(&stream->base);
    else
        response->stream = &stream->base;
}

/* How one of the two routes reads its request and takes its Accept header. */
typedef struct QueryRoute {
    SqlRequestForm form;
    FramingDefaults framing;
} QueryRoute;

static void open_query(const Call *call, const QueryRoute *route)
{
    FramingKind kind;
    if (!framing_choose(call, route->framing, &kind))
        return;
    SqlRequest request;
    if (!sql_request_open(call, route->form, &request))
        return;
    Result *result;
    Error err;
    if (topic_printer_takes(request.sql))
        reply_with_print(call, &request, route->framing.without_accept == FRAMING_V1, kind);
    else if (engine_open_query(call->engine, request.sql, request.settings, &result, &err) ==
             STATUS_OK)
        reply_with_result(call, result, kind);
    else
        reply_statement_error(call->response, &err, request.sql);
    sql_request_free(&request);
}

void route_query(const Call *call)
{
    open_query(call, &(QueryRoute){SQL_REQUEST_V1, {FRAMING_V1, FRAMING_V1}});
}

void route_query_stream(const Call *call)
{
    open_query(call, &(QueryRoute){SQL_REQUEST_STREAM, {FRAMING_DELIMITED, FRAMING_ARRAY}});
}

static Status end_query(const Call *call, json_object *document, Error *err)
{
    json_object *id;
    TRY(request_member(document, "queryId", json_type_string, &id, err));
    if (id == NULL)
        return error_set(err, ERROR_REQUEST, "the request needs a \"queryId\"");
    const char *text;
    TRY(request_text(id, "queryId", &text, err));
    Settings *settings = request_settings(call);
    Status status = engine_end_query(call->engine, text, settings, err);
    settings_free(settings);
    return status;
}

void route_close_query(const Call *call)
{
    json_object *document;
    Error err;
    if (request_parse_object(call->request->body, &document, &err) == STATUS_OK &&
        end_query(call, document, &err) == STATUS_OK)
        call->response->status = 200;
    else if (err.kind == ERROR_NOT_FOUND)
        reply_error_as(call->response, CODE_BAD_REQUEST, &err, BYTES_ABSENT);
    else
        reply_error(call->response, &err);
    json_object_put(document);
}
