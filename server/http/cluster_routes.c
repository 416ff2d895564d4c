/* cluster_routes.c: the state of the whole cluster, and what its servers ask of each other. */
#include "runtime/formats/binary.h"
#include "runtime/formats/json_document.h"
#include "server/cluster/frames.h"
#include "server/cluster/peer_flush.h"
#include "server/cluster/share_request.h"
#include "server/cluster/status.h"
#include "server/http/reply.h"
#include "server/http/sql_request.h"

static void reply_with_document(const Call *call, json_object *document)
{
    json_document_print(reply_json(call->response), document);
    json_object_put(document);
}

void route_cluster_status(const Call *call)
{
    Settings *settings = request_settings(call);
    json_object *status;
    Error err;
    if (cluster_status(call->engine, settings, &status, &err) != STATUS_OK)
        reply_error(call->response, &err);
    else if (status != NULL)
        reply_with_document(call, status);
    else
        call->response->status = 404; /* With no body, as from ksqlDB with heartbeats off. */
    settings_free(settings);
}

void route_peer_flush(const Call *call)
{
    json_object *request;
    json_object *answer;
    Error err;
    if (json_document_parse(call->request->body, &request, &err) == STATUS_OK &&
        peer_flush_answer(call->engine, request, &answer, &err) == STATUS_OK)
        reply_with_document(call, answer);
    else
        reply_error(call->response, &err);
    json_object_put(request);
}

typedef struct ShareStream {
    HttpStream base;
    Result *result;
    Pass pass;
    Buffer content;
} ShareStream;

static HttpFlow read_share(HttpStream *base, Buffer *out)
{
    ShareStream *stream = (ShareStream *)base;
    ResultChunk chunk = {0};
    Error err;
    ResultState state = RESULT_FAILED;
    if (pass_check(&stream->pass, &err) == STATUS_OK)
        state = result_read(stream->result, &chunk, &err);
    stream->content.length = 0;
    for (size_t i = 0; i < chunk.count; i++) {
        buffer_append_byte(&stream->content, 0);
        binary_row_encode(&stream->content, result_schema(stream->result), chunk.rows[i].columns);
    }
    frame_append(out, (Frame){FRAME_ROWS, buffer_bytes(&stream->content)});
    if (state == RESULT_MORE)
        return HTTP_MORE;
    if (state == RESULT_FAILED)
        frame_append(out, (Frame){FRAME_FAILURE, bytes_of(error_line(&err).text)});
    else
        frame_append(out, (Frame){FRAME_END, bytes_of("")});
    return HTTP_END;
}

static void close_share(HttpStream *base)
{
    ShareStream *stream = (ShareStream *)base;
    result_close(stream->result);
    buffer_free(&stream->content);
    free(stream);
}

static void reply_with_share(const Call *call, Result *result, const PullShare *share)
{
    HttpResponse *response = call->response;
    ShareStream *stream = MEMORY_NEW(ShareStream);
    *stream = (ShareStream){{read_share, close_share}, result, call->admission.pass};
    response->status = 200;
    response->content_type = "application/octet-stream";
    share_print_partitions(&stream->content, &share->claim);
    FrameKind kind = share->expects_more ? FRAME_UNMET_YET : FRAME_UNMET;
    frame_append(&response->body, (Frame){kind, buffer_bytes(&stream->content)});
    if (read_share(&stream->base, &response->body) == HTTP_END)
        close_share(&stream->base);
    else
        response->stream = &stream->base;
}

void route_peer_pull(const Call *call)
{
    SqlRequest request;
    if (!sql_request_open(call, SQL_REQUEST_STREAM, &request))
        return;
    Arena arena = {0};
    PullOrigin origin = {.settings = request.settings};
    PullShare share;
    Result *result;
    Error err;
    if (share_request_read(request.document, &arena, &origin, &share, &err) == STATUS_OK &&
        engine_open_share(call->engine, &origin, &result, &err) == STATUS_OK)
        reply_with_share(call, result, &share);
    else
        reply_error(call->response, &err);
    arena_free(&arena);
    sql_request_free(&request);
}
