/* http1.h: HTTP/1.1, through libmicrohttpd. Each connection has a thread, so a request is answered
 * with no hand-over, and one that waits holds up no other. */
#pragma once

#include "server/http/http.h"

typedef struct Http1 Http1;

/* Takes over the listening socket if it succeeds. */
Status http1_start(int listening_socket, HttpHandler handler, Http1 **started, Error *err);

/* Drops the connections, and waits for the handlers and streams that are under way. */
void http1_stop(Http1 *transport);
