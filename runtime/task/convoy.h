/* convoy.h: keeps the tasks of a stage abreast in event time while they work through a backlog.
 *
 * Rows of one key and moment are spread over the partitions. If those are read far apart, the next
 * stage updates each key in several commits, and a join queues what came early. So a task that is
 * ahead of the mean takes short turns. None ever waits for another.
 *
 * A zeroed Convoy is empty. Threading: any thread, each with a place of its own. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Convoy {
    /* They may be seen a step apart, which costs no more than a turn of the wrong length. */
    _Atomic int64_t time_sum_ms;
    _Atomic int64_t count;
} Convoy;

/* Zeroed is outside the convoy. */
typedef struct ConvoyPlace {
    bool has_joined;
    int64_t time_ms;
} ConvoyPlace;

/* Joins the convoy, or moves within it. */
void convoy_move(Convoy *convoy, ConvoyPlace *place, int64_t time_ms);

/* Does nothing if it has not joined. */
void convoy_leave(Convoy *convoy, ConvoyPlace *place);

bool convoy_is_ahead(Convoy *convoy, const ConvoyPlace *place);
