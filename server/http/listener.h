/* listener.h: the socket that the server accepts connections on. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

typedef struct Listener {
    int socket;
    char url[128];        /* With the port that was really bound. */
    char public_url[320]; /* With the host as it was given, or this machine's for a wildcard. */
    bool is_loopback;
    bool is_secure;
} Listener;

/* `address` is HOST:PORT, perhaps after "http://" or "https://". Port 0 takes any free one. */
Status listener_open(const char *address, Listener *listener, Error *err);
