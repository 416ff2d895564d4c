#include "server/http/wire/http1.h"

#include <errno.h>
#include <limits.h>
#include <microhttpd.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/logging.h"
#include "server/http/wire/http2.h"
#include "server/http/wire/websocket.h"

enum {
    STREAM_BLOCK_BYTES = 4096,
    REMINDER_MS = 20,
    /* The library keeps a request's head, its own notes and the reply's head in one space. */
    SPARE_CONNECTION_BYTES = 8192,
};

struct Http1 {
    Site *site;
    struct MHD_Daemon *daemon;
    Watch watch; /* On the library's own epoll descriptor. */
    Notice turn;
    Link connections;
};

typedef enum Progress {
    PROGRESS_HEAD,
    PROGRESS_BODY,
    PROGRESS_ENDED,
} Progress;

typedef struct Connection {
    Link link;
    Http1 *http1;
    struct MHD_Connection *handle;
    struct MHD_UpgradeResponseHandle *upgrade;
    Watch hangup;
    Timer reminder;
    Timer deadline;
    bool input_has_ended;
    bool is_suspended;
    bool is_dropped;

    /* Of the request that is under way. */
    Exchange *exchange;
    Progress progress;
    Buffer websocket_proof;
    char *http2_settings; /* If it asks to go on in HTTP/2. */
} Connection;

static void run_library(void *context)
{
    Http1 *http1 = context;
    CHECK(MHD_run(http1->daemon) == MHD_YES);
    MHD_UNSIGNED_LONG_LONG wait_ms;
    if (MHD_get_timeout(http1->daemon, &wait_ms) == MHD_YES && wait_ms == 0)
        loop_post(http1->site->loop, &http1->turn);
}

static void on_library_ready(void *context, uint32_t events)
{
    (void)events;
    run_library(context);
}

/* Connections */

static void suspend(Connection *connection)
{
    if (!connection->is_suspended)
        MHD_suspend_connection(connection->handle);
    connection->is_suspended = true;
}

static void resume(Connection *connection)
{
    if (!connection->is_suspended)
        return;
    connection->is_suspended = false;
    MHD_resume_connection(connection->handle);
    loop_post(connection->http1->site->loop, &connection->http1->turn);
}

/* The library reads once for each event of a socket, and so misses an end that comes together with
 * the last bytes. Shutting the socket down again makes another event. */
static void remind_of_end(void *context)
{
    Connection *connection = context;
    shutdown(connection->hangup.descriptor, SHUT_RD);
    loop_set_timer(connection->http1->site->loop, &connection->reminder,
                   clock_monotonic_ms() + REMINDER_MS);
}

/* The client may have shut only its own side, and still want a reply that needs no stream. */
static void on_hangup(void *context, uint32_t events)
{
    (void)events;
    Connection *connection = context;
    connection->input_has_ended = true;
    loop_unwatch(connection->http1->site->loop, &connection->hangup);
    remind_of_end(connection);
    resume(connection);
}

/* The library has no call for this, but closes a connection whose socket fails. */
static void drop(void *context)
{
    Connection *connection = context;
    connection->is_dropped = true;
    shutdown(connection->hangup.descriptor, SHUT_RDWR);
    on_hangup(connection, 0);
}

static void stop_watching(Connection *connection)
{
    Loop *loop = connection->http1->site->loop;
    loop_unwatch(loop, &connection->hangup);
    loop_set_timer(loop, &connection->reminder, CLOCK_NEVER);
    loop_set_timer(loop, &connection->deadline, CLOCK_NEVER);
}

static void on_advanced(void *context)
{
    Connection *connection = context;
    if (connection->progress == PROGRESS_ENDED || exchange_wants_body(connection->exchange))
        resume(connection);
}

static void forget_request(Connection *connection)
{
    if (connection->exchange != NULL)
        exchange_release(connection->exchange);
    connection->exchange = NULL;
    buffer_free(&connection->websocket_proof);
    free(connection->http2_settings);
    connection->http2_settings = NULL;
}

static Connection *connection_of(struct MHD_Connection *handle)
{
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static Connection *open_connection(Http1 *http1, struct MHD_Connection *handle)
{
    Site *site = http1->site;
    int descriptor = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    Connection *connection = MEMORY_NEW(Connection);
    *connection = (Connection){
        .http1 = http1,
        .handle = handle,
        .hangup = {descriptor, on_hangup, connection},
        .reminder.callback = {remind_of_end, connection},
        .deadline.callback = {drop, connection},
    };
    ring_append(&http1->connections, &connection->link);
    site->connection_count += !site->is_secure; /* A TLS connection is counted at its bridge. */
    loop_set_timer(site->loop, &connection->deadline,
                   clock_monotonic_ms() + site->limits.request_ms);
    if (!loop_watch(site->loop, &connection->hangup, EPOLLRDHUP))
        drop(connection);
    return connection;
}

static void close_connection(Connection *connection)
{
    Site *site = connection->http1->site;
    forget_request(connection);
    stop_watching(connection);
    link_leave(&connection->link);
    site->connection_count -= !site->is_secure;
    free(connection);
}

static void on_connection(void *context, struct MHD_Connection *handle, void **connection,
                          enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *connection = open_connection(context, handle);
    else
        close_connection(*connection);
}

/* Replies */

static ssize_t read_output(void *context, uint64_t position, char *out, size_t room)
{
    (void)position;
    Connection *connection = context;
    Bytes output = exchange_output(connection->exchange);
    HttpFlow flow = exchange_flow(connection->exchange);
    if (connection->is_dropped)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (output.length > 0) {
        size_t length = output.length < room ? output.length : room;
        memcpy(out, output.data, length);
        exchange_consume(connection->exchange, length);
        return (ssize_t)length;
    }
    if (flow == HTTP_END)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (flow == HTTP_BREAK || connection->input_has_ended)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    suspend(connection);
    return 0;
}

static void give_socket_back(void *context)
{
    Connection *connection = context;
    CHECK(MHD_upgrade_action(connection->upgrade, MHD_UPGRADE_ACTION_CLOSE) == MHD_YES);
    loop_post(connection->http1->site->loop, &connection->http1->turn);
}

static void on_upgraded(void *context, struct MHD_Connection *handle, void *state,
                        const char *extra, size_t extra_length, MHD_socket descriptor,
                        struct MHD_UpgradeResponseHandle *upgrade)
{
    (void)handle;
    (void)state;
    Connection *connection = context;
    Site *site = connection->http1->site;
    Exchange *exchange = connection->exchange;
    connection->exchange = NULL;
    connection->upgrade = upgrade;
    stop_watching(connection);
    ChannelSocket socket = {descriptor, .give_back = {give_socket_back, connection}};
    Channel *channel = channel_open(site, socket, (Callback){0});
    Bytes received = {extra_length > 0 ? extra : "", extra_length};
    if (connection->http2_settings != NULL)
        http2_serve_upgraded(site, channel, received, exchange, connection->http2_settings);
    else
        websocket_serve(site, channel, received, exchange);
}

static bool add_header(struct MHD_Response *response, const char *name, const char *value)
{
    return response != NULL && MHD_add_response_header(response, name, value) == MHD_YES;
}

static enum MHD_Result queue(Connection *connection, unsigned status, struct MHD_Response *response,
                             bool is_complete)
{
    enum MHD_Result queued =
        is_complete ? MHD_queue_response(connection->handle, status, response) : MHD_NO;
    if (response != NULL)
        MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result queue_upgrade(Connection *connection)
{
    struct MHD_Response *response = MHD_create_response_for_upgrade(on_upgraded, connection);
    bool is_complete = connection->http2_settings != NULL
                           ? add_header(response, "Upgrade", "h2c")
                           : add_header(response, "Upgrade", "websocket") &&
                                 add_header(response, "Sec-WebSocket-Accept",
                                            buffer_text(&connection->websocket_proof));
    return queue(connection, HTTP_STATUS_WEBSOCKET, response, is_complete);
}

static enum MHD_Result queue_reply(Connection *connection, const HttpResponse *reply)
{
    if (reply->status == HTTP_STATUS_WEBSOCKET)
        return queue_upgrade(connection);
    Bytes output = exchange_output(connection->exchange);
    struct MHD_Response *response =
        exchange_flow(connection->exchange) == HTTP_END
            ? MHD_create_response_from_buffer(output.length, (void *)output.data,
                                              MHD_RESPMEM_PERSISTENT)
            : MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES, read_output,
                                                connection, NULL);
    bool is_complete = reply->content_type != NULL
                           ? add_header(response, "Content-Type", reply->content_type)
                           : response != NULL;
    HttpField header;
    for (size_t at = 0; is_complete && http_next_header(reply, &at, &header);)
        is_complete = add_header(response, header.name, header.value);
    return queue(connection, reply->status, response, is_complete);
}

/* Requests */

static void *on_request_line(void *context, const char *target, struct MHD_Connection *handle)
{
    Site *site = ((Http1 *)context)->site;
    Connection *connection = connection_of(handle);
    forget_request(connection);
    loop_set_timer(site->loop, &connection->deadline, CLOCK_NEVER);
    connection->progress = PROGRESS_HEAD;
    connection->exchange = exchange_new(site, (ExchangeOwner){on_advanced, drop, connection});
    request_head_set_target(exchange_head(connection->exchange),
                            bytes_of(target != NULL ? target : ""));
    return connection;
}

static enum MHD_Result copy_header(void *head, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    request_head_add_header(head, bytes_of(name), bytes_of(value != NULL ? value : ""));
    return MHD_YES;
}

static void note_upgrade(Connection *connection, const HttpRequest *request)
{
    const char *settings = http_header(request, "HTTP2-Settings");
    if (!websocket_check_offer(request, &connection->websocket_proof) && settings != NULL &&
        http_header_lists(request, "Upgrade", "h2c") && !connection->http1->site->is_secure &&
        strcmp(request->method, "HEAD") != 0)
        connection->http2_settings = memory_copy_text(settings);
}

static enum MHD_Result on_head(Connection *connection, const char *method, const char *version)
{
    RequestHead *head = exchange_head(connection->exchange);
    request_head_set_method(head, bytes_of(method));
    MHD_get_connection_values(connection->handle, MHD_HEADER_KIND, copy_header, head);
    HttpRequest request = request_head_view(head);
    if (strcmp(version, MHD_HTTP_VERSION_1_1) == 0 &&
        http_header_lists(&request, "Connection", "upgrade"))
        note_upgrade(connection, &request);
    bool asks_before_sending = http_header_lists(&request, "Expect", "100-continue");
    connection->progress = PROGRESS_BODY;
    exchange_begin(connection->exchange, connection->websocket_proof.length > 0);
    /* Any other client is sending its body, and would not see a refusal before it is through. */
    const HttpResponse *refusal = exchange_reply(connection->exchange);
    return refusal != NULL && asks_before_sending ? queue_reply(connection, refusal) : MHD_YES;
}

static enum MHD_Result on_end(Connection *connection)
{
    if (connection->progress == PROGRESS_BODY)
        exchange_end_request(connection->exchange);
    connection->progress = PROGRESS_ENDED;
    if (connection->http2_settings != NULL)
        return queue_upgrade(connection);
    const HttpResponse *reply = exchange_reply(connection->exchange);
    if (reply != NULL)
        return queue_reply(connection, reply);
    suspend(connection);
    return MHD_YES;
}

/* Called for the head, for each piece of the body, and then until a reply has been queued. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *handle, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_length, void **state)
{
    (void)context;
    (void)handle;
    (void)path;
    Connection *connection = *state;
    if (connection->is_dropped)
        return MHD_NO;
    if (connection->progress == PROGRESS_HEAD)
        return on_head(connection, method, version);
    if (*piece_length == 0)
        return on_end(connection);
    exchange_receive(connection->exchange, (Bytes){piece, *piece_length});
    *piece_length = 0;
    if (!exchange_wants_body(connection->exchange))
        suspend(connection);
    return MHD_YES;
}

/* The library may leave the socket of a failed reply open until all older connections have gone.
 * But at each run it looks at those that have a timeout of their own. */
static void hasten_close(Connection *connection)
{
    CHECK(MHD_set_connection_option(connection->handle, MHD_CONNECTION_OPTION_TIMEOUT, 1U) ==
          MHD_YES);
    loop_post(connection->http1->site->loop, &connection->http1->turn);
}

static void on_completed(void *context, struct MHD_Connection *handle, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)state;
    Site *site = ((Http1 *)context)->site;
    Connection *connection = connection_of(handle);
    forget_request(connection);
    loop_set_timer(site->loop, &connection->deadline, clock_monotonic_ms() + site->limits.idle_ms);
    if (reason != MHD_REQUEST_TERMINATED_COMPLETED_OK)
        hasten_close(connection);
}

Status http1_start(Site *site, Http1 **started, Error *err)
{
    Http1 *http1 = MEMORY_NEW(Http1);
    http1->site = site;
    http1->turn.callback = (Callback){run_library, http1};
    ring_init(&http1->connections);
    http1->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | MHD_ALLOW_UPGRADE, 0,
        NULL, NULL, on_request, NULL, MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, site->limits.header_bytes + SPARE_CONNECTION_BYTES,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, http1, MHD_OPTION_URI_LOG_CALLBACK,
        on_request_line, http1, MHD_OPTION_NOTIFY_COMPLETED, on_completed, http1, MHD_OPTION_END);
    if (http1->daemon == NULL) {
        free(http1);
        return error_set(err, ERROR_INTERNAL, "cannot start libmicrohttpd: %s", strerror(errno));
    }
    int events = MHD_get_daemon_info(http1->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    http1->watch = (Watch){events, on_library_ready, http1};
    CHECK(loop_watch(site->loop, &http1->watch, EPOLLIN));
    *started = http1;
    return STATUS_OK;
}

void http1_serve(Http1 *http1, int descriptor)
{
    /* The address serves only a limit for each client, which is not in use. */
    struct sockaddr unknown = {.sa_family = AF_UNSPEC};
    if (MHD_add_connection(http1->daemon, descriptor, &unknown, sizeof unknown) != MHD_YES)
        LOG_WARNING("dropping a connection: %s", strerror(errno));
    loop_post(http1->site->loop, &http1->turn);
}

void http1_stop(Http1 *http1)
{
    for (Link *link = http1->connections.next; link != &http1->connections; link = link->next)
        drop(link);
    CHECK(MHD_run(http1->daemon) == MHD_YES);
    loop_unwatch(http1->site->loop, &http1->watch);
    MHD_stop_daemon(http1->daemon);
    loop_cancel(http1->site->loop, &http1->turn);
    free(http1);
}
