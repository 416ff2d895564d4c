/* join_clock.h: the stream time of a stream-stream join or a processor, kept in its store.
 *
 * At least once, a store can be a commit ahead of the offsets. So the clock is saved with the time
 * of the commit before, and goes back to that if the inputs turn out to have gone back. Otherwise
 * the replayed rows would be late, and an outer join would report them as unmatched.
 *
 * Ownership: it borrows the operator and the store. */
#pragma once

#include "runtime/operators/operator.h"
#include "storage/state/store.h"

/* Reads a number that rises as the task consumes input, and that is recovered with its offsets. */
typedef struct InputProgress {
    int64_t (*read)(const void *context);
    const void *context;
} InputProgress;

typedef struct JoinClock {
    StreamTime time;
    StreamTime committed;  /* As of the last seal. State expires by this. */
    int64_t latest_row_ms; /* No stored row is later. */
    uint64_t sequence;     /* Counts the rows that it has seen. */

    const Operator *op;
    Store *store;
    InputProgress progress;
    int64_t recovered_progress;
    bool loaded;
    uint64_t saved_sequence;
} JoinClock;

/* The key of its entry is this one byte. */
enum {
    JOIN_CLOCK_ENTRY = 'c'
};

JoinClock join_clock_new(const Operator *op, Store *store, InputProgress progress);

/* Lets time go as far as the task's inputs allow. Call it before anything else, but not before the
 * store is restored. */
Status join_clock_advance(JoinClock *clock, Error *err);

void join_clock_observe(JoinClock *clock, int64_t timestamp_ms);

/* Saves it. If time has moved, it asks for another seal, at which the state can expire. */
Status join_clock_seal(JoinClock *clock, Seal *seal, Error *err);
