/* tls_bridge.h: carries a TLS connection's plain text to and from a local socket.
 *
 * libmicrohttpd insists on reading a socket itself, and only the handshake tells whether a client
 * wants it or nghttp2. So TLS ends here for both. Threading: on the loop. */
#pragma once

#include "server/http/wire/channel.h"

/* Takes over the channel, of which `received` has been read already. Returns the local socket, or
 * -1 if none can be made. The bridge goes away when either side closes. */
int tls_bridge_open(Site *site, Channel *client, Bytes received);
