/* topic_routes.c: a topic's records as JSON Lines. */
#include "base/logging.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

void route_append_records(const Call *call)
{
    size_t count;
    Error err;
    if (engine_append_records(call->engine, call->name, call->request->body, &count, &err) ==
        STATUS_OK)
        buffer_append_format(reply_json(call->response), "{\"records\":%zu}", count);
    else
        reply_error(call->response, &err);
}

typedef struct RecordStream {
    HttpStream base;
    TopicReader *reader;
    Pass pass;
} RecordStream;

static HttpFlow read_records(HttpStream *base, Buffer *out)
{
    RecordStream *stream = (RecordStream *)base;
    bool done;
    Error err;
    if (pass_check(&stream->pass, &err) == STATUS_OK &&
        topic_reader_next(stream->reader, out, &done, &err) == STATUS_OK)
        return done ? HTTP_END : HTTP_MORE;
    LOG_WARNING("a reply with a topic's records was cut short: %s", err.message);
    return HTTP_BREAK;
}

static void close_records(HttpStream *base)
{
    topic_reader_close(((RecordStream *)base)->reader);
    free(base);
}

void route_read_records(const Call *call)
{
    TopicReader *reader;
    Error err;
    if (engine_read_topic(call->engine, call->name, &reader, &err) != STATUS_OK) {
        reply_error(call->response, &err);
        return;
    }
    RecordStream *stream = MEMORY_NEW(RecordStream);
    *stream = (RecordStream){{read_records, close_records}, reader, call->admission.pass};
    call->response->status = 200;
    call->response->content_type = MEDIA_JSON_LINES;
    call->response->stream = &stream->base;
}
