#include "server/http/wire/http2.h"

#include <nghttp2/nghttp2.h>
#include <stdio.h>

#include "base/base64.h"
#include "base/check.h"
#include "base/clock.h"

enum {
    FRAME_BYTES = 16 * 1024, /* The most that every client takes, and the most in a TLS record. */
    FRAME_HEAD_BYTES = 9,
    BURST_BYTES = 30 * 1024, /* Arrives in one piece, on loopback at least. */
    STREAM_WINDOW_BYTES = 256 * 1024,
    CONNECTION_WINDOW_BYTES = 4 * 1024 * 1024,
};

typedef struct Connection {
    Site *site;
    Channel *channel;
    nghttp2_session *session;
    Link streams;
    Notice turn;
    size_t burst_bytes;  /* DATA that the client is not known to have read. */
    size_t pinged_bytes; /* The part of it before the PING that is under way, or 0. */
    bool has_failed;
} Connection;

typedef struct Stream {
    Link link;
    Connection *connection;
    int32_t id;
    Exchange *exchange;
    size_t withheld_bytes; /* Received, and not yet given back to the client's window. */
    bool omits_body;
    bool has_replied;
    bool is_deferred;
    bool holds_line;
} Stream;

/* For calls that fail only when memory runs out or the client misbehaves. */
static void expect_success(Connection *connection, int result)
{
    connection->has_failed |= result != 0;
}

/* Replies */

/* Some clients parse each DATA frame alone, so a line is held until the window takes all of it.
 * Clients widen a window once half is used, which a longer line could wait for in vain. */
static bool is_worth_holding(nghttp2_session *session, size_t line_length)
{
    uint32_t window =
        nghttp2_session_get_remote_settings(session, NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE);
    return line_length <= FRAME_BYTES && line_length <= window / 2;
}

/* Node's client also fails if one read of its socket ends within a frame. So a client that keeps to
 * the default window, as that one does, gets lines in bursts, each confirmed by a PING. */
static bool awaits_burst(Stream *stream, size_t line_length)
{
    Connection *connection = stream->connection;
    if (connection->burst_bytes + line_length <= BURST_BYTES || line_length > FRAME_BYTES ||
        nghttp2_session_get_stream_remote_window_size(connection->session, stream->id) >
            NGHTTP2_INITIAL_WINDOW_SIZE)
        return false;
    if (connection->pinged_bytes == 0) {
        connection->pinged_bytes = connection->burst_bytes;
        expect_success(connection,
                       nghttp2_submit_ping(connection->session, NGHTTP2_FLAG_NONE, NULL));
    }
    return true;
}

static ssize_t defer(Stream *stream, bool holds_line)
{
    stream->is_deferred = true;
    stream->holds_line = holds_line;
    return NGHTTP2_ERR_DEFERRED;
}

static ssize_t fill_frame(nghttp2_session *session, int32_t id, uint8_t *out, size_t room,
                          uint32_t *flags, nghttp2_data_source *source, void *context)
{
    (void)id;
    (void)context;
    Stream *stream = source->ptr;
    Bytes output = exchange_output(stream->exchange);
    HttpFlow flow = exchange_flow(stream->exchange);
    if (output.length == 0 && flow != HTTP_END)
        return flow == HTTP_WAIT ? defer(stream, false) : NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    size_t length = output.length;
    if (exchange_reply(stream->exchange)->is_line_framed) {
        const char *end = memchr(output.data, '\n', length < FRAME_BYTES ? length : FRAME_BYTES);
        length = end != NULL ? (size_t)(end - output.data) + 1 : length;
        if ((length > room && is_worth_holding(session, length)) || awaits_burst(stream, length))
            return defer(stream, true);
    }
    length = length < room ? length : room;
    if (length == output.length && flow == HTTP_END)
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    memcpy(out, output.data, length);
    exchange_consume(stream->exchange, length);
    stream->connection->burst_bytes += FRAME_HEAD_BYTES + length;
    return (ssize_t)length;
}

static void add_field(Buffer *fields, const char *name, const char *value)
{
    nghttp2_nv field = {(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), 0};
    buffer_append(fields, &field, sizeof field);
}

static void submit_reply(Stream *stream, const HttpResponse *reply)
{
    size_t length = exchange_output(stream->exchange).length;
    bool is_whole = exchange_flow(stream->exchange) == HTTP_END;
    char status[16];
    char length_text[24];
    snprintf(status, sizeof status, "%u", reply->status);
    snprintf(length_text, sizeof length_text, "%zu", length);
    Buffer fields = {0};
    add_field(&fields, ":status", status);
    if (reply->content_type != NULL)
        add_field(&fields, "content-type", reply->content_type);
    if (is_whole && length > 0)
        add_field(&fields, "content-length", length_text);
    HttpField header;
    for (size_t at = 0; http_next_header(reply, &at, &header);)
        add_field(&fields, header.name, header.value);
    nghttp2_data_provider body = {.source.ptr = stream, .read_callback = fill_frame};
    bool has_body = !stream->omits_body && !(is_whole && length == 0);
    expect_success(stream->connection,
                   nghttp2_submit_response(stream->connection->session, stream->id,
                                           (void *)fields.data, fields.length / sizeof(nghttp2_nv),
                                           has_body ? &body : NULL));
    buffer_free(&fields);
    stream->has_replied = true;
}

static void resume(Stream *stream)
{
    stream->is_deferred = false;
    stream->holds_line = false;
    /* It is an invalid argument if the stream is being reset. */
    stream->connection->has_failed |=
        nghttp2_session_resume_data(stream->connection->session, stream->id) == NGHTTP2_ERR_NOMEM;
}

/* Tells nghttp2 what the exchange is ready for. */
static void update_stream(Stream *stream)
{
    Connection *connection = stream->connection;
    if (stream->withheld_bytes > 0 && exchange_wants_body(stream->exchange)) {
        expect_success(connection, nghttp2_session_consume_stream(connection->session, stream->id,
                                                                  stream->withheld_bytes));
        stream->withheld_bytes = 0;
    }
    const HttpResponse *reply = exchange_reply(stream->exchange);
    if (reply != NULL && !stream->has_replied)
        submit_reply(stream, reply);
    else if (stream->is_deferred)
        resume(stream);
}

/* Streams */

static void on_advanced(void *context)
{
    Stream *stream = context;
    update_stream(stream);
    loop_post(stream->connection->site->loop, &stream->connection->turn);
}

static void on_expired(void *context)
{
    Stream *stream = context;
    Connection *connection = stream->connection;
    expect_success(connection, nghttp2_submit_rst_stream(connection->session, NGHTTP2_FLAG_NONE,
                                                         stream->id, NGHTTP2_CANCEL));
    loop_post(connection->site->loop, &connection->turn);
}

static ExchangeOwner owner_of(Stream *stream)
{
    return (ExchangeOwner){on_advanced, on_expired, stream, .is_duplex = true};
}

static Stream *open_stream(Connection *connection, int32_t id)
{
    Stream *stream = MEMORY_NEW(Stream);
    stream->connection = connection;
    stream->id = id;
    ring_append(&connection->streams, &stream->link);
    channel_set_deadline(connection->channel, CLOCK_NEVER);
    return stream;
}

static void free_stream(Stream *stream)
{
    link_leave(&stream->link);
    exchange_release(stream->exchange);
    free(stream);
}

/* nghttp2's callbacks */

static bool opens_request(const nghttp2_frame *frame)
{
    return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
}

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    Connection *connection = context;
    if (!opens_request(frame))
        return 0;
    Stream *stream = open_stream(connection, frame->hd.stream_id);
    stream->exchange = exchange_new(connection->site, owner_of(stream));
    return nghttp2_session_set_stream_user_data(session, stream->id, stream);
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name_data,
                     size_t name_length, const uint8_t *value_data, size_t value_length,
                     uint8_t flags, void *context)
{
    (void)flags;
    const Connection *connection = context;
    Stream *stream = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (stream == NULL || !opens_request(frame))
        return 0;
    RequestHead *head = exchange_head(stream->exchange);
    Bytes name = {(const char *)name_data, name_length};
    Bytes value = {(const char *)value_data, value_length};
    if (head->size_bytes > connection->site->limits.header_bytes)
        return 0; /* The request will be refused. */
    if (bytes_equal(name, bytes_of(":method"))) {
        request_head_set_method(head, value);
        stream->omits_body = bytes_equal(value, bytes_of("HEAD"));
    } else if (bytes_equal(name, bytes_of(":path"))) {
        request_head_set_target(head, value);
    } else if (bytes_equal(name, bytes_of(":authority"))) {
        request_head_add_header(head, bytes_of("host"), value);
    } else if (name.data[0] != ':') {
        request_head_add_header(head, name, value);
    }
    return 0;
}

/* Only the stream's window is withheld, so that the other streams go on. */
static int on_data(nghttp2_session *session, uint8_t flags, int32_t id, const uint8_t *data,
                   size_t length, void *context)
{
    (void)flags;
    expect_success(context, nghttp2_session_consume_connection(session, length));
    Stream *stream = nghttp2_session_get_stream_user_data(session, id);
    if (stream == NULL)
        return 0;
    stream->withheld_bytes += length;
    exchange_receive(stream->exchange, (Bytes){(const char *)data, length});
    return 0;
}

static void resume_held_lines(Connection *connection)
{
    for (Link *link = connection->streams.next; link != &connection->streams; link = link->next) {
        if (((Stream *)link)->holds_line)
            resume((Stream *)link);
    }
}

static void await_next_request(Connection *connection)
{
    if (ring_is_empty(&connection->streams))
        channel_set_deadline(connection->channel,
                             clock_monotonic_ms() + connection->site->limits.idle_ms);
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    Connection *connection = context;
    uint8_t type = frame->hd.type;
    if (type == NGHTTP2_PING && (frame->hd.flags & NGHTTP2_FLAG_ACK)) {
        connection->burst_bytes -= connection->pinged_bytes;
        connection->pinged_bytes = 0;
    }
    if (type == NGHTTP2_SETTINGS)
        await_next_request(connection); /* A client may connect long before its first request. */
    if (type == NGHTTP2_WINDOW_UPDATE || type == NGHTTP2_SETTINGS || type == NGHTTP2_PING)
        resume_held_lines(connection);
    Stream *stream = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (stream == NULL || (type != NGHTTP2_HEADERS && type != NGHTTP2_DATA))
        return 0;
    if (opens_request(frame))
        exchange_begin(stream->exchange, false);
    if (frame->hd.flags & NGHTTP2_FLAG_END_STREAM)
        exchange_end_request(stream->exchange);
    update_stream(stream);
    return 0;
}

static int on_stream_close(nghttp2_session *session, int32_t id, uint32_t code, void *context)
{
    (void)code;
    Stream *stream = nghttp2_session_get_stream_user_data(session, id);
    if (stream != NULL)
        free_stream(stream);
    await_next_request(context);
    return 0;
}

/* The connection */

static void take_in(Connection *connection, Bytes input)
{
    if (input.length > 0 && !connection->has_failed)
        connection->has_failed |=
            nghttp2_session_mem_recv(connection->session, (const uint8_t *)input.data,
                                     input.length) < 0;
}

/* Frames go to the channel in batches that fit a TLS record, so that no record splits one. Returns
 * whether it stopped because the channel is full. */
static bool give_out(Connection *connection)
{
    Buffer batch = {0};
    ssize_t length = 1;
    while (length > 0 && channel_backlog(connection->channel) < CHANNEL_FULL_BYTES) {
        const uint8_t *frame;
        length = nghttp2_session_mem_send(connection->session, &frame);
        if (length <= 0)
            break;
        if (batch.length + (size_t)length > FRAME_BYTES) {
            channel_send(connection->channel, buffer_bytes(&batch));
            batch.length = 0;
        }
        buffer_append(&batch, frame, (size_t)length);
    }
    channel_send(connection->channel, buffer_bytes(&batch));
    buffer_free(&batch);
    connection->has_failed |= length < 0;
    return length > 0;
}

static void close_connection(Connection *connection)
{
    nghttp2_session_del(connection->session);
    for (Stream *stream; (stream = ring_take(&connection->streams)) != NULL;)
        free_stream(stream);
    loop_cancel(connection->site->loop, &connection->turn);
    channel_finish(connection->channel);
    free(connection);
}

static void take_turn(void *context)
{
    Connection *connection = context;
    Buffer input = {0};
    bool is_open = channel_receive(connection->channel, &input);
    take_in(connection, buffer_bytes(&input));
    buffer_free(&input);
    bool has_more = !connection->has_failed && give_out(connection);
    if (!channel_flush(connection->channel) || !is_open || connection->has_failed ||
        (!nghttp2_session_want_read(connection->session) &&
         !nghttp2_session_want_write(connection->session)))
        close_connection(connection);
    else if (has_more && channel_backlog(connection->channel) == 0)
        loop_post(connection->site->loop, &connection->turn);
}

static nghttp2_session *new_session(Connection *connection)
{
    nghttp2_session_callbacks *callbacks;
    nghttp2_option *options;
    nghttp2_session *session;
    CHECK(nghttp2_session_callbacks_new(&callbacks) == 0);
    CHECK(nghttp2_option_new(&options) == 0);
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
    nghttp2_option_set_no_auto_window_update(options, 1);
    nghttp2_option_set_no_closed_streams(options, 1);
    CHECK(nghttp2_session_server_new2(&session, callbacks, connection, options) == 0);
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);
    return session;
}

static Connection *new_connection(Site *site, Channel *channel)
{
    Connection *connection = MEMORY_NEW(Connection);
    connection->site = site;
    connection->channel = channel;
    connection->session = new_session(connection);
    connection->turn.callback = (Callback){take_turn, connection};
    ring_init(&connection->streams);
    channel_set_owner(channel, connection->turn.callback);
    return connection;
}

static void greet(Connection *connection, Bytes received)
{
    const HttpLimits *limits = &connection->site->limits;
    nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, limits->streams},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, STREAM_WINDOW_BYTES},
    };
    expect_success(connection, nghttp2_submit_settings(connection->session, NGHTTP2_FLAG_NONE,
                                                       settings, COUNT_OF(settings)));
    expect_success(connection,
                   nghttp2_session_set_local_window_size(connection->session, NGHTTP2_FLAG_NONE, 0,
                                                         CONNECTION_WINDOW_BYTES));
    take_in(connection, received);
    loop_post(connection->site->loop, &connection->turn);
}

void http2_serve(Site *site, Channel *channel, Bytes received)
{
    greet(new_connection(site, channel), received);
}

/* The header is in base64's alphabet for URLs. */
static bool decode_settings(const char *header, Arena *arena, Bytes *settings)
{
    size_t length = strlen(header);
    char *standard = ARENA_ARRAY(arena, char, length + 1);
    for (size_t i = 0; i < length; i++)
        standard[i] = (char)(header[i] == '-' ? '+' : header[i] == '_' ? '/' : header[i]);
    return base64_decode((Bytes){standard, length}, arena, settings);
}

void http2_serve_upgraded(Site *site, Channel *channel, Bytes received, Exchange *first,
                          const char *settings)
{
    Connection *connection = new_connection(site, channel);
    Stream *stream = open_stream(connection, 1);
    stream->exchange = first;
    exchange_set_owner(first, owner_of(stream));
    Arena arena = {0};
    Bytes payload;
    connection->has_failed =
        !decode_settings(settings, &arena, &payload) ||
        nghttp2_session_upgrade2(connection->session, (const uint8_t *)payload.data, payload.length,
                                 false, stream) != 0;
    arena_free(&arena);
    update_stream(stream);
    greet(connection, received);
}
