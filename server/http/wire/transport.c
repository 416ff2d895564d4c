#include "server/http/wire/transport.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/logging.h"
#include "server/http/wire/http1.h"
#include "server/http/wire/http2.h"
#include "server/http/wire/tls_bridge.h"

enum {
    ACCEPTS_PER_TURN = 64,
    ACCEPT_RETRY_MS = 100,
    WARNING_INTERVAL_MS = 60000,
    KEEPALIVE_SECONDS =
        60, /* Of silence, before the system asks whether a client is still there. */
    STOP_GRACE_MS = 1000,
    STOP_CHECK_MS = 5,
};

/* No HTTP/1.1 request starts as HTTP/2's preface does. */
#define PREFACE_START "PRI "

struct Transport {
    Site site;
    TlsIdentity *identity; /* NULL without TLS. */
    Http1 *http1;
    Watch listening;
    Timer accept_retry;
    int64_t next_warning_ms;
    Notice command; /* To start, and then to stop. */
    Timer stop_check;
    int64_t grace_end_ms;
    Doorbell done;
};

/* A connection whose protocol is not yet known. */
typedef struct Arrival {
    Transport *transport;
    Channel *channel;
    bool has_waited; /* For more of its first bytes. */
} Arrival;

static bool set_option(int descriptor, int level, int name, int value)
{
    return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
}

static void greet_plain(void *context)
{
    Arrival *arrival = context;
    Channel *channel = arrival->channel;
    int descriptor = channel_descriptor(channel);
    char start[sizeof PREFACE_START - 1];
    ssize_t length = recv(descriptor, start, sizeof start, MSG_PEEK | MSG_DONTWAIT);
    bool is_open = channel_flush(channel) && (length > 0 || (length < 0 && errno == EAGAIN));
    if (is_open && length < 0)
        return;
    bool may_be_http2 = is_open && memcmp(start, PREFACE_START, (size_t)length) == 0;
    if (may_be_http2 && (size_t)length < sizeof start && !arrival->has_waited) {
        arrival->has_waited = set_option(descriptor, SOL_SOCKET, SO_RCVLOWAT, sizeof start);
        if (arrival->has_waited)
            return;
    }
    if (!is_open || (arrival->has_waited && !set_option(descriptor, SOL_SOCKET, SO_RCVLOWAT, 1)))
        channel_close(channel);
    else if (may_be_http2)
        http2_serve(&arrival->transport->site, channel, bytes_of(""));
    else
        http1_serve(arrival->transport->http1, channel_detach(channel));
    free(arrival);
}

static void serve_secure(Transport *transport, Channel *channel, Bytes received)
{
    if (tls_chose_http2(channel_tls(channel))) {
        http2_serve(&transport->site, channel, received);
        return;
    }
    int local = tls_bridge_open(&transport->site, channel, received);
    if (local >= 0)
        http1_serve(transport->http1, local);
}

static void greet_secure(void *context)
{
    Arrival *arrival = context;
    Channel *channel = arrival->channel;
    Buffer received = {0};
    bool is_open = channel_receive(channel, &received);
    is_open &= channel_flush(channel);
    bool is_established = tls_is_established(channel_tls(channel));
    if (!is_open)
        channel_close(channel);
    else if (is_established)
        serve_secure(arrival->transport, channel, buffer_bytes(&received));
    if (!is_open || is_established)
        free(arrival);
    buffer_free(&received);
}

static void admit(Transport *transport, int descriptor)
{
    Site *site = &transport->site;
    if (!set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1) ||
        !set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, 1) ||
        !set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS)) {
        close(descriptor);
        return;
    }
    Arrival *arrival = MEMORY_NEW(Arrival);
    ChannelSocket socket = {descriptor, .is_connection = true};
    if (site->is_secure)
        socket.tls = tls_session_new(transport->identity);
    arrival->transport = transport;
    arrival->channel = channel_open(
        site, socket, (Callback){site->is_secure ? greet_secure : greet_plain, arrival});
    channel_set_deadline(arrival->channel, clock_monotonic_ms() + site->limits.request_ms);
}

static void warn_of_refusals(Transport *transport, const char *cause)
{
    int64_t now_ms = clock_monotonic_ms();
    if (now_ms < transport->next_warning_ms)
        return;
    transport->next_warning_ms = now_ms + WARNING_INTERVAL_MS;
    LOG_WARNING("refusing connections, with %zu open: %s", transport->site.connection_count, cause);
}

static void accept_later(Transport *transport)
{
    warn_of_refusals(transport, strerror(errno));
    loop_unwatch(transport->site.loop, &transport->listening);
    loop_set_timer(transport->site.loop, &transport->accept_retry,
                   clock_monotonic_ms() + ACCEPT_RETRY_MS);
}

static void accept_connections(void *context, uint32_t events)
{
    (void)events;
    Transport *transport = context;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int descriptor =
            accept4(transport->listening.descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0) {
            if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
                accept_later(transport);
            return;
        }
        if (transport->site.connection_count < transport->site.limits.connections) {
            admit(transport, descriptor);
        } else {
            warn_of_refusals(transport, "weir.http.max.connections is reached");
            close(descriptor);
        }
    }
}

static void start_accepting(void *context)
{
    Transport *transport = context;
    if (!loop_watch(transport->site.loop, &transport->listening, EPOLLIN))
        accept_later(transport);
}

/* Starting and stopping */

static void check_stop(void *context)
{
    Transport *transport = context;
    Site *site = &transport->site;
    int64_t now_ms = clock_monotonic_ms();
    if (transport->http1 != NULL &&
        (ring_is_empty(&site->exchanges) || now_ms >= transport->grace_end_ms)) {
        channel_abort_all(site);
        http1_stop(transport->http1);
        transport->http1 = NULL;
    }
    if (ring_is_empty(&site->exchanges))
        doorbell_ring(&transport->done);
    else
        loop_set_timer(site->loop, &transport->stop_check, now_ms + STOP_CHECK_MS);
}

static void begin_stop(void *context)
{
    Transport *transport = context;
    loop_unwatch(transport->site.loop, &transport->listening);
    loop_set_timer(transport->site.loop, &transport->accept_retry, CLOCK_NEVER);
    transport->grace_end_ms = clock_monotonic_ms() + STOP_GRACE_MS;
    exchange_wake_all(&transport->site); /* So that they learn of the shutdown, and say so. */
    check_stop(transport);
}

static void begin_serving(void *context)
{
    start_accepting(context);
    doorbell_ring(&((Transport *)context)->done);
}

static void command_loop(Transport *transport, void (*command)(void *context))
{
    transport->command.callback = (Callback){command, transport};
    loop_post(transport->site.loop, &transport->command);
    doorbell_wait(&transport->done, CLOCK_NEVER);
}

static HttpLimits limits_of(const Settings *settings)
{
    size_t body_bytes = (size_t)settings_number(settings, SETTING_HTTP_MAX_BODY_BYTES);
    size_t buffered_bytes = (size_t)settings_number(settings, SETTING_HTTP_MAX_BUFFERED_BYTES);
    return (HttpLimits){
        .connections = (size_t)settings_number(settings, SETTING_HTTP_MAX_CONNECTIONS),
        .streams = (uint32_t)settings_number(settings, SETTING_HTTP_MAX_STREAMS),
        .header_bytes = (size_t)settings_number(settings, SETTING_HTTP_MAX_HEADER_BYTES),
        .body_bytes = body_bytes,
        .buffered_bytes = buffered_bytes > 2 * body_bytes ? buffered_bytes : 2 * body_bytes,
        .handlers = (size_t)settings_number(settings, SETTING_HTTP_MAX_THREADS),
        .request_ms = settings_number(settings, SETTING_HTTP_REQUEST_TIMEOUT_MS),
        .idle_ms = settings_number(settings, SETTING_HTTP_IDLE_SECONDS) * SECOND_MS,
    };
}

static Status load_identity(const Listener *listener, const Settings *settings,
                            TlsIdentity **identity, Error *err)
{
    TlsFiles files = {
        .certificate = settings_text(settings, SETTING_TLS_KEYSTORE),
        .key = settings_text(settings, SETTING_TLS_KEY),
        .key_password = settings_text(settings, SETTING_TLS_KEY_PASSWORD),
    };
    const char *keystore = setting_name(SETTING_TLS_KEYSTORE);
    if (listener->is_secure && files.certificate[0] == '\0') {
        error_fill(err, ERROR_REQUEST, (Span){0}, "an https listener needs a certificate");
        return error_hint(err, "Set %s to a PEM file with the certificate and its key.", keystore);
    }
    if (!listener->is_secure && (files.certificate[0] != '\0' || files.key[0] != '\0')) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "a certificate is set, but %s is plain HTTP",
                   listener->url);
        return error_hint(err, "Start the address with https://, or unset %s.", keystore);
    }
    return listener->is_secure ? tls_identity_load(files, identity, err) : STATUS_OK;
}

Status transport_open(const Listener *listener, const Settings *settings, Transport **opened,
                      Error *err)
{
    Transport *transport = MEMORY_NEW(Transport);
    *transport = (Transport){
        .site = {.limits = limits_of(settings), .is_secure = listener->is_secure},
        .listening = {listener->socket, accept_connections, transport},
        .accept_retry.callback = {start_accepting, transport},
        .stop_check.callback = {check_stop, transport},
    };
    ring_init(&transport->site.channels);
    ring_init(&transport->site.exchanges);
    doorbell_init(&transport->done);
    if (load_identity(listener, settings, &transport->identity, err) != STATUS_OK) {
        transport_close(transport);
        return STATUS_ERROR;
    }
    *opened = transport;
    return STATUS_OK;
}

Status transport_serve(Transport *transport, HttpHandler handler, Error *err)
{
    Site *site = &transport->site;
    site->handler = handler;
    TRY(loop_start(site->limits.handlers, &site->loop, err));
    TRY(http1_start(site, &transport->http1, err));
    command_loop(transport, begin_serving);
    return STATUS_OK;
}

void transport_close(Transport *transport)
{
    if (transport->site.loop != NULL) {
        command_loop(transport, begin_stop);
        loop_stop(transport->site.loop);
    }
    close(transport->listening.descriptor);
    tls_identity_free(transport->identity);
    doorbell_destroy(&transport->done);
    free(transport);
}
