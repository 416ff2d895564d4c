#include "server/http/http1.h"

#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <stdio.h>
#include <strings.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/check.h"
#include "base/logging.h"
#include "base/text_number.h"
#include "server/http/reply.h"

enum {
    MOST_CONNECTIONS = 4096,
    IDLE_TIMEOUT_SECONDS = 24 * 60 * 60,
    LARGEST_BODY_BYTES = 64 * 1024 * 1024,
    STREAM_BLOCK_BYTES = 16 * 1024,
};

struct Http1 {
    struct MHD_Daemon *daemon;
    HttpHandler handler;
};

/* One request and its reply. */
typedef struct Exchange {
    Buffer request_body;
    bool too_large;
    int socket;
    HttpResponse response;
    size_t sent_bytes; /* Of response.body, which a stream refills. */
    HttpFlow flow;
    /* Made when the stream first waits, since most replies never do. */
    _Atomic int wake_descriptor;
} Exchange;

static void wake_exchange(void *context)
{
    Exchange *exchange = context;
    int descriptor = exchange->wake_descriptor;
    if (descriptor >= 0)
        CHECK(eventfd_write(descriptor, 1) == 0);
}

/* Returns false if the client has gone, or the server is closing its connection. */
static bool await_stream(Exchange *exchange)
{
    if (exchange->wake_descriptor < 0) {
        /* Return without sleeping: the waker may have been called before this existed. */
        exchange->wake_descriptor = eventfd(0, EFD_CLOEXEC);
        if (exchange->wake_descriptor < 0)
            LOG_WARNING("dropping a streaming reply: %s", strerror(errno));
        return exchange->wake_descriptor >= 0;
    }
    struct pollfd watched[] = {
        {.fd = exchange->socket, .events = POLLRDHUP},
        {.fd = exchange->wake_descriptor, .events = POLLIN},
    };
    if (poll(watched, COUNT_OF(watched), -1) < 0)
        return errno == EINTR;
    eventfd_t wakes;
    return watched[0].revents == 0 && eventfd_read(exchange->wake_descriptor, &wakes) == 0;
}

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room)
{
    (void)position;
    Exchange *exchange = context;
    Buffer *pending = &exchange->response.body;
    while (exchange->sent_bytes == pending->length) {
        if (exchange->flow == HTTP_END)
            return MHD_CONTENT_READER_END_OF_STREAM;
        if (exchange->flow == HTTP_BREAK ||
            (exchange->flow == HTTP_WAIT && !await_stream(exchange)))
            return MHD_CONTENT_READER_END_WITH_ERROR;
        pending->length = 0;
        exchange->sent_bytes = 0;
        exchange->flow = exchange->response.stream->read(exchange->response.stream, pending);
    }
    size_t length = pending->length - exchange->sent_bytes;
    if (length > room)
        length = room;
    memcpy(out, pending->data + exchange->sent_bytes, length);
    exchange->sent_bytes += length;
    return (ssize_t)length;
}

static bool add_header(struct MHD_Response *reply, const char *name, const char *value)
{
    return value == NULL || MHD_add_response_header(reply, name, value) == MHD_YES;
}

static enum MHD_Result queue_response(struct MHD_Connection *connection, Exchange *exchange)
{
    HttpResponse *response = &exchange->response;
    struct MHD_Response *reply =
        response->stream != NULL
            ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES, read_stream,
                                                exchange, NULL)
            : MHD_create_response_from_buffer(response->body.length, response->body.data,
                                              MHD_RESPMEM_PERSISTENT);
    if (reply == NULL)
        return MHD_NO;
    bool added = add_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
    HttpField header;
    for (size_t at = 0; added && http_next_header(response, &at, &header);)
        added = add_header(reply, header.name, header.value);
    enum MHD_Result queued =
        added ? MHD_queue_response(connection, response->status, reply) : MHD_NO;
    MHD_destroy_response(reply);
    return queued;
}

static Exchange *begin_exchange(struct MHD_Connection *connection)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    if (info == NULL)
        return NULL;
    Exchange *exchange = MEMORY_NEW(Exchange);
    exchange->socket = info->connect_fd;
    exchange->wake_descriptor = -1;
    return exchange;
}

/* The library cannot reply while a body is arriving, so one that is too large is read and dropped.
 */
static void receive_body(Exchange *exchange, const char *data, size_t length)
{
    exchange->too_large |= exchange->request_body.length + length > LARGEST_BODY_BYTES;
    if (exchange->too_large)
        buffer_free(&exchange->request_body);
    else
        buffer_append(&exchange->request_body, data, length);
}

/* A client that asks before it sends its body can be spared the sending. */
static bool asks_to_send_too_much(struct MHD_Connection *connection)
{
    const char *expect =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_EXPECT);
    const char *length =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    int64_t bytes;
    return expect != NULL && strcasecmp(expect, "100-continue") == 0 && length != NULL &&
           text_integer_parse(bytes_of(length), LARGEST_BODY_BYTES + 1, INT64_MAX, &bytes);
}

static enum MHD_Result on_headers(struct MHD_Connection *connection, void **state)
{
    Exchange *exchange = begin_exchange(connection);
    *state = exchange;
    if (exchange == NULL)
        return MHD_NO;
    if (!asks_to_send_too_much(connection))
        return MHD_YES;
    reply_too_large(&exchange->response, LARGEST_BODY_BYTES);
    return queue_response(connection, exchange);
}

static enum MHD_Result collect_field(void *fields, enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    HttpField field = {name, value != NULL ? value : ""};
    if (kind != MHD_HEADER_KIND || strpbrk(field.value, "\r\n") == NULL)
        buffer_append(fields, &field, sizeof field);
    return MHD_YES;
}

static HttpFields collect_fields(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                                 Buffer *storage)
{
    MHD_get_connection_values(connection, kind, collect_field, storage);
    return (HttpFields){(void *)storage->data, storage->length / sizeof(HttpField)};
}

/* Called once for the headers, once for each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_length, void **state)
{
    (void)version;
    Exchange *exchange = *state;
    if (exchange == NULL)
        return on_headers(connection, state);
    if (*upload_length > 0) {
        receive_body(exchange, upload, *upload_length);
        *upload_length = 0;
        return MHD_YES;
    }

    Buffer headers = {0};
    Buffer parameters = {0};
    HttpRequest request = {
        .method = method,
        .path = path,
        .headers = collect_fields(connection, MHD_HEADER_KIND, &headers),
        .parameters = collect_fields(connection, MHD_GET_ARGUMENT_KIND, &parameters),
        .body = buffer_bytes(&exchange->request_body),
        .waker = {wake_exchange, exchange},
    };
    const HttpHandler *handler = &((Http1 *)context)->handler;
    if (exchange->too_large)
        reply_too_large(&exchange->response, LARGEST_BODY_BYTES);
    else
        handler->handle(handler->context, &request, &exchange->response);
    buffer_free(&headers);
    buffer_free(&parameters);
    buffer_free(&exchange->request_body);
    return queue_response(connection, exchange);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)context;
    (void)connection;
    (void)reason;
    Exchange *exchange = *state;
    if (exchange == NULL)
        return;
    http_response_free(&exchange->response);
    if (exchange->wake_descriptor >= 0)
        close(exchange->wake_descriptor);
    buffer_free(&exchange->request_body);
    free(exchange);
    *state = NULL;
}

Status http1_start(int listening_socket, HttpHandler handler, Http1 **started, Error *err)
{
    Http1 *transport = MEMORY_NEW(Http1);
    transport->handler = handler;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listening_socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_SECONDS, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_BYTES, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    transport->daemon =
        MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
                         0, NULL, NULL, on_request, transport, MHD_OPTION_ARRAY, options,
                         MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_END);
    if (transport->daemon == NULL) {
        free(transport);
        return error_set(err, ERROR_INTERNAL, "cannot start the HTTP server: %s", strerror(errno));
    }
    *started = transport;
    return STATUS_OK;
}

void http1_stop(Http1 *transport)
{
    MHD_stop_daemon(transport->daemon);
    free(transport);
}
