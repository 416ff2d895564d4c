/* watch.h: reads a server's figures again and again, without ever waiting for long, so that keys
 * are answered even while the server is not. */
#pragma once

#include "cli/client/client.h"
#include "cli/top/board.h"

typedef enum WatchStage {
    WATCH_RESTING,
    WATCH_READING_METRICS,
    WATCH_READING_NOTES,
} WatchStage;

/* Start with the client, which it borrows, and the interval. */
typedef struct Watch {
    Client *client;
    int64_t interval_ms;

    Board board;
    bool has_trouble; /* The last reading failed, and the board is that of an earlier one. */
    Error trouble;
    WatchStage stage;
    int64_t started_ms; /* The last reading, on the monotonic clock. 0 before the first. */
    Reply reply;
} Watch;

/* How long until watch_advance has something to do. */
int watch_rest_ms(const Watch *watch);

/* Takes a moment at most. True if it has ended a reading, well or badly. */
bool watch_advance(Watch *watch);

void watch_free(Watch *watch);
