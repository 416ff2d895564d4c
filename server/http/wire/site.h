/* site.h: what all the connections of one port share. Threading: on the loop. */
#pragma once

#include "server/http/http.h"
#include "server/http/wire/loop.h"

typedef struct HttpLimits {
    size_t connections;
    uint32_t streams; /* Of one HTTP/2 connection. */
    size_t header_bytes;
    size_t body_bytes;
    size_t buffered_bytes; /* Of all requests together. */
    size_t handlers;       /* That run at once. */
    int64_t request_ms;    /* For a request's head to arrive, and for each pause in its body. */
    int64_t idle_ms;       /* For a client to send another request, or to take more of a reply. */
} HttpLimits;

typedef struct Site {
    Loop *loop;
    HttpHandler handler;
    HttpLimits limits;
    bool is_secure;
    Link channels;
    Link exchanges;
    size_t connection_count;
    size_t buffered_bytes;
} Site;
