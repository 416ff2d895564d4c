/* ring.h: the latest rows of one writer, kept for any number of readers. Rows are numbered from 0.
 * The ring knows nothing of its readers: its owner says how far they have come.
 *
 * Threading: one thread at a time appends. Every other call is safe on any thread. */
#pragma once

#include "base/error.h"
#include "base/schema.h"
#include "base/value.h"

typedef struct Ring Ring;
typedef struct RingChunk RingChunk;

typedef struct RingRow {
    const Value *columns;
    bool deleted;
    bool rewound; /* Its partition has gone back to an earlier offset. */
} RingRow;

/* The schema is borrowed. */
Ring *ring_new(Schema schema, size_t capacity_bytes);

/* No run may be held. */
void ring_free(Ring *ring);

/* Copies the row. */
void ring_append(Ring *ring, RingRow row);

/* The number that the next row will get. */
uint64_t ring_end(const Ring *ring);

/* Whether the writer is so far ahead of the fastest reader that it should wait. */
bool ring_is_full(const Ring *ring);

/* Drops the rows before `slowest`, and those before `fastest` while it is over its capacity. */
void ring_trim(Ring *ring, uint64_t slowest, uint64_t fastest);

/* Consecutive rows, which last until they are released. */
typedef struct RingRun {
    const RingRow *rows;
    size_t count;
    RingChunk *chunk;
} RingRun;

/* Takes at least one row, from a `position` before the end. False if that row has been dropped. */
bool ring_take(Ring *ring, uint64_t position, RingRun *run);
void ring_release(RingRun *run);
