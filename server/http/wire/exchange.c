#include "server/http/wire/exchange.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/text_number.h"
#include "server/http/reply.h"

enum {
    BACKLOG_BYTES = 256 * 1024,       /* Of a body that no handler has seen or agreed to. */
    UNREAD_REPLY_BYTES = 1024 * 1024, /* An upload goes on until this much is waiting to be read. */
    SMALL_REQUEST_BYTES = 64 * 1024,  /* A quarter of the site's memory is kept for these. */
};

typedef enum Stage {
    STAGE_HEAD,      /* The head is arriving. */
    STAGE_GATHERING, /* The body is arriving, for a handler that takes it whole. */
    STAGE_ADMITTING, /* The body is large, and the handler is asked whether to go on. */
    STAGE_HANDLING,
    STAGE_UPLOADING,
    STAGE_STREAMING,
    STAGE_ENDED, /* The output is all that there will be. Any more of the body is dropped. */
} Stage;

struct Exchange {
    Link link;
    Site *site;
    ExchangeOwner owner;
    Stage stage;
    bool request_has_ended;
    bool is_upload;
    bool is_admitted;
    bool has_reply;
    bool is_busy;
    bool is_woken;
    bool has_lost_input; /* For want of room. */
    atomic_bool is_released;
    Buffer input;
    Buffer output;
    size_t consumed_bytes;
    size_t upload_bytes;  /* What the upload kept after its last job. */
    size_t charged_bytes; /* Its part of the site's buffered bytes. */
    Timer deadline;
    Timer stream_alarm;
    Notice wake;
    Job job;

    /* A job's, while the exchange is busy. */
    RequestHead head;
    HttpRequest request;
    Buffer piece;
    HttpUploadState upload_state;
    HttpResponse response;
    HttpFlow flow;
};

/* The site's memory */

static void charge(Exchange *exchange, size_t bytes)
{
    exchange->site->buffered_bytes += bytes - exchange->charged_bytes;
    exchange->charged_bytes = bytes;
}

static void update_charge(Exchange *exchange)
{
    size_t bytes = exchange->head.size_bytes + exchange->input.length + exchange->piece.length;
    if (exchange->is_upload)
        bytes += exchange->upload_bytes + exchange->output.length;
    charge(exchange, bytes);
}

static bool has_room_for(const Exchange *exchange, size_t more_bytes)
{
    size_t limit = exchange->site->limits.buffered_bytes;
    if (exchange->charged_bytes + more_bytes > SMALL_REQUEST_BYTES)
        limit -= limit / 4;
    return exchange->site->buffered_bytes + more_bytes <= limit;
}

/* Jobs */

static void call_handler(void *context)
{
    Exchange *exchange = context;
    HttpResponse *response = &exchange->response;
    const HttpHandler *handler = &exchange->site->handler;
    /* A client that cancels requests as fast as it sends them must not pile up work. */
    if (!exchange->is_released)
        handler->handle(handler->context, &exchange->request, response);
    exchange->flow = response->stream != NULL || response->upload != NULL ? HTTP_MORE : HTTP_END;
}

static void ask_admission(void *context)
{
    Exchange *exchange = context;
    const HttpHandler *handler = &exchange->site->handler;
    if (!handler->admit(handler->context, &exchange->request, &exchange->response))
        exchange->flow = HTTP_END;
}

static void feed_upload(void *context)
{
    Exchange *exchange = context;
    HttpUpload *upload = exchange->response.upload;
    bool goes_on = upload->receive(upload, buffer_bytes(&exchange->piece), exchange->upload_state,
                                   &exchange->response);
    exchange->flow = goes_on && exchange->upload_state == HTTP_UPLOAD_MORE ? HTTP_MORE : HTTP_END;
}

static void read_stream(void *context)
{
    Exchange *exchange = context;
    HttpStream *stream = exchange->response.stream;
    exchange->flow = stream->read(stream, &exchange->response.body);
}

static void close_response(void *context)
{
    http_response_free(&((Exchange *)context)->response);
}

static void start_job(Exchange *exchange, void (*work)(void *context))
{
    exchange->is_busy = true;
    exchange->job.work = (Callback){work, exchange};
    loop_submit(exchange->site->loop, &exchange->job);
}

/* What jobs leave */

/* Called when the client has done something, or has been given something to do. */
static void renew_deadline(Exchange *exchange)
{
    const HttpLimits *limits = &exchange->site->limits;
    int64_t due_ms = CLOCK_NEVER;
    bool awaits_body = !exchange->request_has_ended;
    bool is_accepted_upload = exchange->stage == STAGE_UPLOADING && exchange->has_reply;
    if (awaits_body && !is_accepted_upload && !exchange->is_busy)
        due_ms = clock_monotonic_ms() + limits->request_ms;
    else if (awaits_body || exchange->output.length > 0 || exchange->stage == STAGE_ENDED)
        due_ms = clock_monotonic_ms() + limits->idle_ms;
    loop_set_timer(exchange->site->loop, &exchange->deadline, due_ms);
}

static void take_output(Exchange *exchange)
{
    Buffer *body = &exchange->response.body;
    if (exchange->output.length == 0) {
        exchange->output = *body;
        *body = (Buffer){0};
        if (exchange->output.length == 0)
            buffer_free(&exchange->output);
    } else {
        buffer_append_bytes(&exchange->output, buffer_bytes(body));
        buffer_free(body);
    }
}

static void take_reply(Exchange *exchange)
{
    const HttpResponse *response = &exchange->response;
    take_output(exchange);
    exchange->upload_bytes = response->upload != NULL ? response->upload->kept_bytes : 0;
    exchange->has_reply = response->status != 0;
    if (exchange->flow == HTTP_END || exchange->flow == HTTP_BREAK) {
        exchange->stage = STAGE_ENDED;
        buffer_free(&exchange->input);
    } else if (response->upload != NULL) {
        exchange->stage = STAGE_UPLOADING;
    } else {
        exchange->stage = STAGE_STREAMING;
        int64_t wake_ms = response->stream->wake_ms;
        loop_set_timer(exchange->site->loop, &exchange->stream_alarm,
                       wake_ms != 0 ? wake_ms : CLOCK_NEVER);
    }
}

static void refuse(Exchange *exchange, ReplyCode code, const Error *err)
{
    reply_error_as(&exchange->response, code, err, BYTES_ABSENT);
    exchange->flow = HTTP_END;
    request_head_free(&exchange->head);
    take_reply(exchange);
    update_charge(exchange);
}

static void refuse_for_room(Exchange *exchange)
{
    Error err;
    http_explain_no_room(&err);
    http_add_header(&exchange->response, "Retry-After", "1");
    refuse(exchange, CODE_TOO_MANY_REQUESTS, &err);
}

static void refuse_body(Exchange *exchange)
{
    Error err;
    error_fill(&err, ERROR_REQUEST, (Span){0}, "the request's body is larger than %zu bytes",
               exchange->site->limits.body_bytes);
    error_fill_hint(&err, "Send it in several requests, or raise weir.http.max.body.bytes.");
    refuse(exchange, CODE_TOO_LARGE, &err);
}

/* What to do next */

static void take_input(Exchange *exchange)
{
    exchange->piece = exchange->input;
    exchange->input = (Buffer){0};
}

static void start_handler(Exchange *exchange)
{
    exchange->stage = STAGE_HANDLING;
    start_job(exchange, call_handler);
}

static void continue_gathering(Exchange *exchange)
{
    if (exchange->has_lost_input) {
        refuse_for_room(exchange);
    } else if (exchange->input.length > exchange->site->limits.body_bytes) {
        refuse_body(exchange);
    } else if (exchange->request_has_ended) {
        take_input(exchange);
        exchange->request.body = buffer_bytes(&exchange->piece);
        start_handler(exchange);
    } else if (!exchange_wants_body(exchange)) {
        exchange->stage = STAGE_ADMITTING;
        start_job(exchange, ask_admission);
    }
}

static void continue_upload(Exchange *exchange)
{
    size_t unread_bytes = exchange_output(exchange).length;
    if (exchange->input.length == 0 && !exchange->request_has_ended && !exchange->has_lost_input)
        return;
    if (exchange->owner.is_duplex && unread_bytes >= UNREAD_REPLY_BYTES)
        return;
    if (exchange->has_lost_input)
        exchange->upload_state = HTTP_UPLOAD_NO_ROOM;
    else if (exchange->request_has_ended)
        exchange->upload_state = HTTP_UPLOAD_LAST;
    else if (!exchange->owner.is_duplex && unread_bytes > exchange->site->limits.body_bytes)
        exchange->upload_state = HTTP_UPLOAD_OVERFLOW;
    take_input(exchange);
    start_job(exchange, feed_upload);
}

static void continue_stream(Exchange *exchange)
{
    if (exchange->output.length > 0 || (exchange->flow == HTTP_WAIT && !exchange->is_woken))
        return;
    exchange->is_woken = false;
    start_job(exchange, read_stream);
}

static void continue_work(Exchange *exchange)
{
    update_charge(exchange);
    if (exchange->is_busy)
        return;
    if (exchange->stage == STAGE_GATHERING)
        continue_gathering(exchange);
    else if (exchange->stage == STAGE_UPLOADING)
        continue_upload(exchange);
    else if (exchange->stage == STAGE_STREAMING)
        continue_stream(exchange);
}

static void dispose(Exchange *exchange)
{
    if (exchange->response.stream != NULL || exchange->response.upload != NULL) {
        start_job(exchange, close_response);
        return;
    }
    loop_cancel(exchange->site->loop, &exchange->wake);
    http_response_free(&exchange->response);
    request_head_free(&exchange->head);
    buffer_free(&exchange->input);
    buffer_free(&exchange->output);
    charge(exchange, 0);
    link_leave(&exchange->link);
    free(exchange);
}

static void finish_job(void *context)
{
    Exchange *exchange = context;
    exchange->is_busy = false;
    buffer_free(&exchange->piece);
    if (exchange->is_released) {
        dispose(exchange);
        return;
    }
    if (exchange->stage == STAGE_ADMITTING && exchange->flow != HTTP_END) {
        exchange->stage = STAGE_GATHERING;
        exchange->is_admitted = true;
    } else {
        request_head_free(&exchange->head);
        take_reply(exchange);
    }
    continue_work(exchange);
    renew_deadline(exchange);
    exchange->owner.advanced(exchange->owner.context);
}

static void note_wake(void *context)
{
    Exchange *exchange = context;
    exchange->is_woken = true;
    if (!exchange->is_released)
        continue_work(exchange);
}

static void post_wake(void *context)
{
    Exchange *exchange = context;
    loop_post(exchange->site->loop, &exchange->wake);
}

static void expire(void *context)
{
    Exchange *exchange = context;
    exchange->owner.expired(exchange->owner.context);
}

Exchange *exchange_new(Site *site, ExchangeOwner owner)
{
    Exchange *exchange = MEMORY_NEW(Exchange);
    exchange->site = site;
    exchange->owner = owner;
    exchange->deadline.callback = (Callback){expire, exchange};
    exchange->stream_alarm.callback = (Callback){note_wake, exchange};
    exchange->wake.callback = (Callback){note_wake, exchange};
    exchange->job.finished.callback = (Callback){finish_job, exchange};
    ring_append(&site->exchanges, &exchange->link);
    renew_deadline(exchange);
    return exchange;
}

void exchange_set_owner(Exchange *exchange, ExchangeOwner owner)
{
    exchange->owner = owner;
}

void exchange_release(Exchange *exchange)
{
    exchange->is_released = true;
    loop_set_timer(exchange->site->loop, &exchange->deadline, CLOCK_NEVER);
    loop_set_timer(exchange->site->loop, &exchange->stream_alarm, CLOCK_NEVER);
    if (!exchange->is_busy)
        dispose(exchange);
}

void exchange_wake_all(Site *site)
{
    for (Link *link = site->exchanges.next; link != &site->exchanges; link = link->next)
        post_wake(link);
}

/* The request */

static bool announces_too_much(const Exchange *exchange)
{
    const char *length = http_header(&exchange->request, "Content-Length");
    int64_t bytes;
    return length != NULL && text_integer_parse(bytes_of(length), 0, INT64_MAX, &bytes) &&
           (uint64_t)bytes > exchange->site->limits.body_bytes;
}

RequestHead *exchange_head(Exchange *exchange)
{
    return &exchange->head;
}

void exchange_begin(Exchange *exchange, bool offers_websocket)
{
    const Site *site = exchange->site;
    exchange->request = request_head_view(&exchange->head);
    exchange->request.is_secure = site->is_secure;
    exchange->request.offers_websocket = offers_websocket;
    exchange->request.waker = (Waker){post_wake, exchange};
    exchange->stage = STAGE_GATHERING;
    exchange->job.lane = site->handler.is_from_peer(&exchange->request) ? LANE_PEER : LANE_ORDINARY;
    Error err;
    if (exchange->head.size_bytes > site->limits.header_bytes) {
        error_fill(&err, ERROR_REQUEST, (Span){0},
                   "the request's URL and headers are larger than %zu bytes",
                   site->limits.header_bytes);
        error_fill_hint(&err, "Shorten them, or raise weir.http.max.header.bytes.");
        refuse(exchange, CODE_HEADERS_TOO_LARGE, &err);
    } else if (exchange->head.is_malformed) {
        error_fill(&err, ERROR_REQUEST, (Span){0},
                   "the request has a NUL in its URL, or a line break in a header");
        refuse(exchange, CODE_BAD_REQUEST, &err);
    } else if (!has_room_for(exchange, exchange->head.size_bytes)) {
        refuse_for_room(exchange);
    } else if (site->handler.takes_upload(&exchange->request)) {
        exchange->is_upload = true;
        start_handler(exchange);
    } else if (announces_too_much(exchange)) {
        refuse_body(exchange);
    }
    update_charge(exchange);
    renew_deadline(exchange);
}

/* Waiting for room could deadlock requests that each have a part of theirs. */
static void keep_input(Exchange *exchange, Bytes piece)
{
    exchange->has_lost_input |= !has_room_for(exchange, piece.length);
    if (exchange->has_lost_input)
        buffer_free(&exchange->input);
    else
        buffer_append_bytes(&exchange->input, piece);
}

void exchange_receive(Exchange *exchange, Bytes piece)
{
    if (exchange->stage != STAGE_ENDED && exchange->stage != STAGE_STREAMING)
        keep_input(exchange, piece);
    continue_work(exchange);
    renew_deadline(exchange);
}

void exchange_end_request(Exchange *exchange)
{
    exchange->request_has_ended = true;
    continue_work(exchange);
    renew_deadline(exchange);
}

bool exchange_wants_body(const Exchange *exchange)
{
    return exchange->is_admitted || exchange->input.length < BACKLOG_BYTES;
}

/* The reply */

const HttpResponse *exchange_reply(const Exchange *exchange)
{
    return exchange->has_reply ? &exchange->response : NULL;
}

Bytes exchange_output(const Exchange *exchange)
{
    return bytes_after(buffer_bytes(&exchange->output), exchange->consumed_bytes);
}

/* An idle stream keeps no buffer, and one that is never quite drained does not grow. */
void exchange_consume(Exchange *exchange, size_t length)
{
    exchange->consumed_bytes += length;
    Bytes rest = exchange_output(exchange);
    if (rest.length < exchange->consumed_bytes) {
        memmove(exchange->output.data, rest.data, rest.length);
        exchange->output.length = rest.length;
        exchange->consumed_bytes = 0;
    }
    if (rest.length == 0)
        buffer_free(&exchange->output);
    continue_work(exchange);
    renew_deadline(exchange);
}

HttpFlow exchange_flow(const Exchange *exchange)
{
    return exchange->stage == STAGE_ENDED ? exchange->flow : HTTP_WAIT;
}
