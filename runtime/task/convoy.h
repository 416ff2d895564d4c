/* convoy.h: keeps the tasks of a stage abreast in event time while they work through a backlog.
 *
 * Rows of one key and moment are spread over the partitions. If those are read far apart, the next
 * stage updates each key in several commits, and a join queues what came early. So a task that is
 * ahead of the mean takes short turns.
 *
 * That is not enough when the fetches set the pace, and they can be far from fair: if a topic's
 * batches are larger than a partition may fetch, the broker serves only the first partition asked
 * for. So a task that is far ahead also rests between its turns, for a moment after another has
 * run dry. Its queue then fills, and the fetches pass it over. It never stops for the other.
 *
 * A zeroed Convoy is empty. Threading: any thread, each with a place of its own. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CONVOY_REST_MS = 10
};

typedef struct Convoy {
    /* These may be seen a step apart, which costs one turn of the wrong length, or one rest. */
    _Atomic int64_t time_sum_ms;
    _Atomic int64_t count;
    /* The hindmost task that has lately run dry: its time, and how long that is heeded. */
    _Atomic int64_t dry_time_ms;
    _Atomic int64_t dry_until_ms; /* Monotonic. */
} Convoy;

/* Zeroed is outside the convoy. */
typedef struct ConvoyPlace {
    bool has_joined;
    int64_t time_ms;
    /* Its time at the start of this leg, which is some thousands of rows, and of the one before. */
    int64_t leg_start_ms;
    int64_t last_leg_start_ms;
    size_t leg_rows;
} ConvoyPlace;

/* Joins the convoy, or moves within it by that many rows. */
void convoy_move(Convoy *convoy, ConvoyPlace *place, int64_t time_ms, size_t row_count);

/* Does nothing if it has not joined. */
void convoy_leave(Convoy *convoy, ConvoyPlace *place);

bool convoy_is_ahead(Convoy *convoy, const ConvoyPlace *place);

/* The task has taken all that was fetched for it, though the log has more. */
void convoy_note_dry(Convoy *convoy, const ConvoyPlace *place, int64_t now_ms);

bool convoy_calls_for_rest(Convoy *convoy, const ConvoyPlace *place, int64_t now_ms);
