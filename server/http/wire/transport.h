/* transport.h: serves a handler on one port, in HTTP/1.1, HTTP/2 and WebSocket, with TLS or
 * without. README.md in this folder tells how. Threading: any one thread starts and stops it. */
#pragma once

#include "base/settings.h"
#include "server/http/http.h"
#include "server/http/listener.h"

typedef struct Transport Transport;

/* Checks the settings and reads the certificate, but accepts no connection yet. It takes over the
 * listener's socket, even if it fails. */
Status transport_open(const Listener *listener, const Settings *settings, Transport **opened,
                      Error *err);

Status transport_serve(Transport *transport, HttpHandler handler, Error *err);

/* Gives the replies that are under way a moment, drops the connections, and waits for handlers. */
void transport_close(Transport *transport);
