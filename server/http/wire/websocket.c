#include "server/http/wire/websocket.h"

#include <openssl/sha.h>
#include <wslay/wslay.h>

#include "base/base64.h"
#include "base/check.h"
#include "base/clock.h"

enum {
    LONGEST_REASON_BYTES = 123,
    LONGEST_MESSAGE_BYTES = 64 * 1024, /* From the client. */
};

/* RFC 6455, section 1.3. */
#define HANDSHAKE_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

typedef struct WebSocket {
    Site *site;
    Channel *channel;
    Exchange *exchange; /* NULL once the closing frame is queued. */
    wslay_event_context_ptr frames;
    Bytes unread;
    Notice turn;
    bool has_failed;
} WebSocket;

bool websocket_check_offer(const HttpRequest *request, Buffer *proof)
{
    const char *key = http_header(request, "Sec-WebSocket-Key");
    if (key == NULL || strcmp(request->method, "GET") != 0 ||
        !http_header_lists(request, "Upgrade", "websocket") ||
        !http_header_lists(request, "Sec-WebSocket-Version", "13"))
        return false;
    char *challenge = memory_format("%s" HANDSHAKE_SUFFIX, key);
    unsigned char digest[SHA_DIGEST_LENGTH];
    CHECK(SHA1((unsigned char *)challenge, strlen(challenge), digest) != NULL);
    free(challenge);
    base64_encode(proof, (Bytes){(char *)digest, sizeof digest});
    return true;
}

static ssize_t read_bytes(wslay_event_context_ptr frames, uint8_t *out, size_t room, int flags,
                          void *context)
{
    (void)flags;
    WebSocket *socket = context;
    size_t length = socket->unread.length < room ? socket->unread.length : room;
    if (length == 0) {
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(out, socket->unread.data, length);
    socket->unread = bytes_after(socket->unread, length);
    return (ssize_t)length;
}

static ssize_t write_bytes(wslay_event_context_ptr frames, const uint8_t *data, size_t length,
                           int flags, void *context)
{
    (void)frames;
    (void)flags;
    channel_send(((WebSocket *)context)->channel, (Bytes){(const char *)data, length});
    return (ssize_t)length;
}

static void take_in(WebSocket *socket, Bytes input)
{
    socket->unread = input;
    socket->has_failed |= wslay_event_recv(socket->frames) != 0;
    socket->has_failed |= wslay_event_send(socket->frames) != 0;
}

static void send_line(WebSocket *socket, Bytes output)
{
    const char *end = memchr(output.data, '\n', output.length);
    CHECK(end != NULL);
    struct wslay_event_msg message = {WSLAY_TEXT_FRAME, (const uint8_t *)output.data,
                                      (size_t)(end - output.data)};
    socket->has_failed |= wslay_event_queue_msg(socket->frames, &message) != 0 ||
                          wslay_event_send(socket->frames) != 0;
    exchange_consume(socket->exchange, message.msg_length + 1);
}

static void send_close(WebSocket *socket)
{
    const HttpMessageStream *stream = (HttpMessageStream *)exchange_reply(socket->exchange)->stream;
    Buffer reason = {0};
    buffer_append_text(&reason, stream->close_reason);
    if (reason.length > LONGEST_REASON_BYTES) {
        reason.length = LONGEST_REASON_BYTES - strlen("...");
        while ((reason.data[reason.length] & 0xC0) == 0x80) /* Not within a character. */
            reason.length--;
        buffer_append_text(&reason, "...");
    }
    socket->has_failed |= wslay_event_queue_close(socket->frames, stream->close_code,
                                                  (uint8_t *)reason.data, reason.length) != 0 ||
                          wslay_event_send(socket->frames) != 0;
    buffer_free(&reason);
}

/* Returns whether it stopped because the channel is full. */
static bool give_out(WebSocket *socket)
{
    while (!socket->has_failed && !wslay_event_get_close_sent(socket->frames)) {
        Bytes output = exchange_output(socket->exchange);
        if (channel_backlog(socket->channel) >= CHANNEL_FULL_BYTES)
            return true;
        if (output.length > 0)
            send_line(socket, output);
        else if (exchange_flow(socket->exchange) == HTTP_WAIT)
            return false;
        else
            send_close(socket);
    }
    exchange_release(socket->exchange);
    socket->exchange = NULL;
    channel_set_deadline(socket->channel, clock_monotonic_ms() + socket->site->limits.request_ms);
    return false;
}

static void close_socket(WebSocket *socket)
{
    if (socket->exchange != NULL)
        exchange_release(socket->exchange);
    wslay_event_context_free(socket->frames);
    loop_cancel(socket->site->loop, &socket->turn);
    channel_finish(socket->channel);
    free(socket);
}

static void take_turn(void *context)
{
    WebSocket *socket = context;
    Buffer input = {0};
    bool is_open = channel_receive(socket->channel, &input);
    take_in(socket, buffer_bytes(&input));
    buffer_free(&input);
    bool has_more = socket->exchange != NULL && give_out(socket);
    if (!channel_flush(socket->channel) || !is_open || socket->has_failed ||
        !wslay_event_want_read(socket->frames)) {
        close_socket(socket);
        return;
    }
    /* Or else a client could pile up the answers to its pings. */
    channel_pause(socket->channel, channel_backlog(socket->channel) >= CHANNEL_FULL_BYTES);
    if (has_more && channel_backlog(socket->channel) == 0)
        loop_post(socket->site->loop, &socket->turn);
}

static void on_advanced(void *context)
{
    WebSocket *socket = context;
    loop_post(socket->site->loop, &socket->turn);
}

static void on_expired(void *context)
{
    ((WebSocket *)context)->has_failed = true;
    on_advanced(context);
}

void websocket_serve(Site *site, Channel *channel, Bytes received, Exchange *exchange)
{
    static const struct wslay_event_callbacks callbacks = {read_bytes, write_bytes};
    WebSocket *socket = MEMORY_NEW(WebSocket);
    *socket = (WebSocket){site, channel, exchange, .turn.callback = {take_turn, socket}};
    CHECK(wslay_event_context_server_init(&socket->frames, &callbacks, socket) == 0);
    wslay_event_config_set_max_recv_msg_length(socket->frames, LONGEST_MESSAGE_BYTES);
    channel_set_owner(channel, socket->turn.callback);
    exchange_set_owner(exchange, (ExchangeOwner){on_advanced, on_expired, socket});
    take_in(socket, received);
    on_advanced(socket);
}
