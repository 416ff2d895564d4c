/* time_sweep.h: walks a store whose keys start with a time, a stretch at a time as stream time
 * moves on. Until something is due, that costs one comparison.
 *
 * Start a Sweeper with {.store}, which it borrows. Several sweeps may share it, one at a time. */
#pragma once

#include "base/wire.h"
#include "runtime/operators/store_chunk.h"
#include "storage/state/store.h"

/* Bounds the size of one commit when very many keys expire together. */
enum {
    SWEEP_MOST_EXPIRIES = 100000
};

/* How far a walk has come. */
typedef struct TimeSweep {
    int64_t done_ms;  /* Every key up to this time has been dealt with. */
    int64_t next_ms;  /* None of the others is earlier, so until then there is no scan. */
    Bytes resume_key; /* Where a sweep that does not delete has stopped short, or absent. */
} TimeSweep;

#define TIME_SWEEP_START ((TimeSweep){.done_ms = -1})

typedef struct Sweeper {
    Store *store;
    StoreChunk chunk;
    Buffer from;
    Buffer to;
    Arena resume_keys; /* Old ones stay, since a sweep may be undone. Its owner may reset it. */
} Sweeper;

typedef struct SweepJob {
    int64_t until_ms; /* Included. */
    /* It may write to the store, but add no key up to `until_ms`. */
    Status (*visit)(void *context, Bytes key, Bytes value, Error *err);
    void *context;
    bool deletes;     /* The visit does, with sweeper_delete. */
    size_t most_keys; /* The sweep stops short after about so many, or 0 for never. */
} SweepJob;

void sweeper_free(Sweeper *sweeper);

/* Flipping the sign bit makes times sort as their bytes do. */
static inline void sweep_time_encode(Buffer *out, int64_t time_ms)
{
    wire_put_u64(out, (uint64_t)time_ms ^ (uint64_t)INT64_MIN);
}

static inline bool sweep_time_decode(Bytes *key, int64_t *time_ms)
{
    uint64_t bits;
    if (!wire_get_u64(key, &bits))
        return false;
    *time_ms = (int64_t)(bits ^ (uint64_t)INT64_MIN);
    return true;
}

/* Call for each key that is written. */
static inline void sweep_expect(TimeSweep *sweep, int64_t time_ms)
{
    if (time_ms < sweep->next_ms)
        sweep->next_ms = time_ms;
}

static inline bool sweep_is_due(const TimeSweep *sweep, int64_t until_ms)
{
    return until_ms >= sweep->next_ms && until_ms > sweep->done_ms;
}

Status sweeper_run(Sweeper *sweeper, TimeSweep *sweep, const SweepJob *job, Error *err);

Status sweeper_delete(Sweeper *sweeper, Bytes key, Error *err);

/* A sweep that only deletes, up to SWEEP_MOST_EXPIRIES keys. */
Status sweeper_delete_until(Sweeper *sweeper, TimeSweep *sweep, int64_t until_ms, Error *err);

/* The time of the first key after `after_ms`, or INT64_MAX if there is none. */
Status sweeper_find_next(Sweeper *sweeper, int64_t after_ms, int64_t *next_ms, Error *err);
