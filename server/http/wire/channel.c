#include "server/http/wire/channel.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    READ_BYTES = 32 * 1024
};

struct Channel {
    Link link;
    Site *site;
    ChannelSocket socket;
    Callback owner;
    Watch watch;
    Timer deadline;
    Timer stall; /* Runs while the other side takes nothing of what is queued. */
    Buffer output;
    bool is_readable;
    bool is_paused;
    bool input_has_ended;
    bool has_failed;
};

static void abort_channel(void *context)
{
    Channel *channel = context;
    channel->has_failed = true;
    channel->owner.call(channel->owner.context);
}

static void on_ready(void *context, uint32_t events)
{
    Channel *channel = context;
    channel->is_readable = (events & ~(uint32_t)EPOLLOUT) != 0;
    channel->has_failed |= channel->input_has_ended && (events & (EPOLLHUP | EPOLLERR)) != 0;
    channel->owner.call(channel->owner.context);
}

static void update_watch(Channel *channel)
{
    uint32_t events = channel->output.length > 0 ? EPOLLOUT : 0;
    if (!channel->input_has_ended)
        events |= channel->is_paused ? EPOLLRDHUP : EPOLLRDHUP | EPOLLIN;
    if (!loop_watch(channel->site->loop, &channel->watch, events))
        loop_set_timer(channel->site->loop, &channel->stall, 0);
}

Channel *channel_open(Site *site, ChannelSocket socket, Callback owner)
{
    Channel *channel = MEMORY_NEW(Channel);
    *channel = (Channel){
        .site = site,
        .socket = socket,
        .owner = owner,
        .watch = {socket.descriptor, on_ready, channel},
        .deadline.callback = {abort_channel, channel},
        .stall.callback = {abort_channel, channel},
    };
    ring_append(&site->channels, &channel->link);
    site->connection_count += socket.is_connection;
    update_watch(channel);
    return channel;
}

void channel_set_owner(Channel *channel, Callback owner)
{
    channel->owner = owner;
}

int channel_detach(Channel *channel)
{
    Site *site = channel->site;
    int descriptor = channel->socket.descriptor;
    loop_unwatch(site->loop, &channel->watch);
    loop_set_timer(site->loop, &channel->deadline, CLOCK_NEVER);
    loop_set_timer(site->loop, &channel->stall, CLOCK_NEVER);
    link_leave(&channel->link);
    site->connection_count -= channel->socket.is_connection;
    buffer_free(&channel->output);
    free(channel);
    return descriptor;
}

void channel_close(Channel *channel)
{
    ChannelSocket socket = channel->socket;
    channel_detach(channel);
    if (socket.tls != NULL)
        tls_session_free(socket.tls);
    if (socket.give_back.call != NULL)
        socket.give_back.call(socket.give_back.context);
    else
        close(socket.descriptor);
}

/* Input is read and dropped, since closing a socket with some unread resets the connection. */
static void continue_finishing(void *context)
{
    Channel *channel = context;
    Buffer dropped = {0};
    channel_receive(channel, &dropped);
    buffer_free(&dropped);
    if (!channel_flush(channel) || channel->output.length == 0)
        channel_close(channel);
}

void channel_finish(Channel *channel)
{
    if (channel->socket.tls != NULL && !channel->has_failed)
        tls_say_goodbye(channel->socket.tls, &channel->output);
    channel->owner = (Callback){continue_finishing, channel};
    channel->is_paused = false;
    channel_set_deadline(channel, CLOCK_NEVER);
    continue_finishing(channel);
}

int channel_descriptor(const Channel *channel)
{
    return channel->socket.descriptor;
}

const TlsSession *channel_tls(const Channel *channel)
{
    return channel->socket.tls;
}

static void read_socket(Channel *channel, Buffer *input)
{
    char block[READ_BYTES];
    ssize_t length = recv(channel->socket.descriptor, block, sizeof block, MSG_DONTWAIT);
    Bytes received = {block, length > 0 ? (size_t)length : 0};
    if (length < 0)
        channel->has_failed = errno != EAGAIN && errno != EINTR;
    else if (length == 0)
        channel->input_has_ended = true;
    else if (channel->socket.tls == NULL)
        buffer_append_bytes(input, received);
    else
        channel->input_has_ended =
            !tls_decrypt(channel->socket.tls, received, input, &channel->output);
}

bool channel_receive(Channel *channel, Buffer *input)
{
    if (channel->is_readable && !channel->input_has_ended && !channel->has_failed)
        read_socket(channel, input);
    channel->is_readable = false;
    return !channel->input_has_ended && !channel->has_failed;
}

void channel_pause(Channel *channel, bool is_paused)
{
    channel->is_paused = is_paused;
    update_watch(channel);
}

void channel_send(Channel *channel, Bytes output)
{
    if (channel->socket.tls == NULL)
        buffer_append_bytes(&channel->output, output);
    else if (!tls_encrypt(channel->socket.tls, output, &channel->output))
        channel->has_failed = true;
}

static void write_socket(Channel *channel)
{
    Buffer *output = &channel->output;
    Loop *loop = channel->site->loop;
    ssize_t length =
        send(channel->socket.descriptor, output->data, output->length, MSG_DONTWAIT | MSG_NOSIGNAL);
    channel->has_failed = length < 0 && errno != EAGAIN && errno != EINTR;
    if (length > 0) {
        output->length -= (size_t)length;
        memmove(output->data, output->data + length, output->length);
        loop_set_timer(loop, &channel->stall, CLOCK_NEVER);
    }
    if (output->length == 0)
        buffer_free(output);
    else if (!link_is_in_ring(&channel->stall.link))
        loop_set_timer(loop, &channel->stall, clock_monotonic_ms() + channel->site->limits.idle_ms);
}

bool channel_flush(Channel *channel)
{
    if (channel->output.length > 0 && !channel->has_failed)
        write_socket(channel);
    update_watch(channel);
    return !channel->has_failed;
}

size_t channel_backlog(const Channel *channel)
{
    return channel->output.length;
}

void channel_set_deadline(Channel *channel, int64_t due_ms)
{
    loop_set_timer(channel->site->loop, &channel->deadline, due_ms);
}

void channel_abort_all(Site *site)
{
    for (Channel *channel; (channel = ring_take(&site->channels)) != NULL;)
        abort_channel(channel);
}
