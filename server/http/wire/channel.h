/* channel.h: a socket that never blocks, with a queue of output and perhaps TLS.
 *
 * Its owner is called whenever something may have changed, and then receives, sends and flushes.
 * A channel that breaks, misses its deadline or is aborted fails the next receive and flush.
 *
 * Threading: on the loop. */
#pragma once

#include "server/http/wire/site.h"
#include "server/http/wire/tls.h"

enum {
    CHANNEL_FULL_BYTES = 64 * 1024 /* An owner sends no more while this much is queued. */
};

typedef struct Channel Channel;

typedef struct ChannelSocket {
    int descriptor;
    TlsSession *tls;    /* Optional. The channel takes it over. */
    bool is_connection; /* It counts towards the site's limit. */
    Callback give_back; /* For a borrowed descriptor: called in place of closing it. */
} ChannelSocket;

Channel *channel_open(Site *site, ChannelSocket socket, Callback owner);
void channel_set_owner(Channel *channel, Callback owner);
/* Drops what is still queued. */
void channel_close(Channel *channel);
/* Sends what is queued first, unless the other side stalls. The owner is not called again. */
void channel_finish(Channel *channel);
/* Frees a channel that has read and written nothing, and leaves its descriptor open. */
int channel_detach(Channel *channel);

int channel_descriptor(const Channel *channel);
const TlsSession *channel_tls(const Channel *channel);

/* Appends what has arrived. False if no more will, though sending may still work. */
bool channel_receive(Channel *channel, Buffer *input);
/* While it is paused, the owner is not called for input, unless the other side has finished. */
void channel_pause(Channel *channel, bool is_paused);

void channel_send(Channel *channel, Bytes output);
/* Writes what the socket takes. False if the channel has failed. */
bool channel_flush(Channel *channel);
size_t channel_backlog(const Channel *channel);

/* May be CLOCK_NEVER. */
void channel_set_deadline(Channel *channel, int64_t due_ms);

/* Fails every channel of the site, and so has the owners close them. */
void channel_abort_all(Site *site);
