#include "server/http/wire/tls_bridge.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/logging.h"

typedef struct Bridge {
    Channel *client;
    Channel *local;
    bool has_passed_end; /* The local side has been told that the client sends no more. */
} Bridge;

/* False if `from` has ended. */
static bool carry(Channel *from, Channel *to)
{
    Buffer carried = {0};
    bool is_open = channel_receive(from, &carried);
    channel_send(to, buffer_bytes(&carried));
    buffer_free(&carried);
    return is_open;
}

static void advance(void *context)
{
    Bridge *bridge = context;
    bool client_sends = carry(bridge->client, bridge->local);
    bool local_sends = carry(bridge->local, bridge->client);
    if (!channel_flush(bridge->client) || !channel_flush(bridge->local) || !local_sends) {
        channel_close(bridge->local);
        channel_finish(bridge->client);
        free(bridge);
        return;
    }
    if (!client_sends && !bridge->has_passed_end && channel_backlog(bridge->local) == 0)
        bridge->has_passed_end = shutdown(channel_descriptor(bridge->local), SHUT_WR) == 0;
    channel_pause(bridge->client, channel_backlog(bridge->local) >= CHANNEL_FULL_BYTES);
    channel_pause(bridge->local, channel_backlog(bridge->client) >= CHANNEL_FULL_BYTES);
}

int tls_bridge_open(Site *site, Channel *client, Bytes received)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0) {
        LOG_WARNING("dropping a TLS connection: %s", strerror(errno));
        channel_close(client);
        return -1;
    }
    Bridge *bridge = MEMORY_NEW(Bridge);
    Callback owner = {advance, bridge};
    bridge->client = client;
    bridge->local = channel_open(site, (ChannelSocket){.descriptor = pair[0]}, owner);
    channel_set_owner(client, owner);
    channel_set_deadline(client, CLOCK_NEVER);
    channel_send(bridge->local, received);
    advance(bridge);
    return pair[1];
}
