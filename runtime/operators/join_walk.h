/* join_walk.h: acts on every entry in a range of a store, a chunk at a time, so that one row can
 * meet any number of others. Zeroed is ready. */
#pragma once

#include "runtime/operators/operator.h"
#include "runtime/operators/store_chunk.h"
#include "storage/state/store.h"

typedef struct JoinWalk {
    Buffer from; /* The caller sets both bounds before each walk. */
    Buffer to;
    StoreChunk chunk;
    Arena scratch;
} JoinWalk;

/* May use the store and push rows. What it takes from the context's scratch arena lasts only for
 * the call, while what was there before the walk is left alone. */
typedef Status (*JoinWalkAction)(Operator *op, Bytes key, Bytes value, Error *err);

/* Stops early once it has done at least `most`. *count says how many it did. */
Status join_walk(JoinWalk *walk, Store *store, Operator *op, JoinWalkAction action, size_t most,
                 size_t *count, Error *err);

void join_walk_free(JoinWalk *walk);
