/* http1.h: HTTP/1.1, through libmicrohttpd, which is driven from the loop and has no thread. A
 * connection is suspended while it waits for its handler or its stream.
 *
 * Threading: on the loop. */
#pragma once

#include "server/http/wire/site.h"

typedef struct Http1 Http1;

/* This alone may be called before the loop is in use. */
Status http1_start(Site *site, Http1 **started, Error *err);

/* Takes over a socket of which nothing has been read. */
void http1_serve(Http1 *http1, int descriptor);

/* Drops the connections. The channels of those that were upgraded must be closed already. */
void http1_stop(Http1 *http1);
