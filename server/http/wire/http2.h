/* http2.h: HTTP/2, through nghttp2. Threading: on the loop. */
#pragma once

#include "server/http/wire/channel.h"
#include "server/http/wire/exchange.h"

/* Takes over the channel, of which `received` has been read already, until the connection ends. */
void http2_serve(Site *site, Channel *channel, Bytes received);

/* The same after "Upgrade: h2c". It also takes over the exchange that asked for it, whose request
 * has ended. `settings` is that request's HTTP2-Settings header. */
void http2_serve_upgraded(Site *site, Channel *channel, Bytes received, Exchange *first,
                          const char *settings);
