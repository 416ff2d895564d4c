/* view_scan.h: finds a pull query's rows in the committed state of a table's stores, a chunk at a
 * time. It holds nothing in a store between chunks.
 *
 * A key is looked for in every store. That costs a probe for each partition, and is right however
 * the producers of the source topic chose to place their keys. */
#pragma once

#include "runtime/operators/store_chunk.h"
#include "storage/state/store.h"

typedef struct ViewScan {
    bool windowed;
    bool by_key;
    VECTOR(Bytes) keys; /* Encoded, without a window. */
    bool started;
    size_t key_index;
    size_t store_index;
    Buffer resume; /* Where to go on in the current store; empty at its start. */
    Buffer value;
    StoreChunk chunk;
} ViewScan;

/* Unless it is `by_key`, it finds every row. */
void view_scan_init(ViewScan *scan, bool windowed, bool by_key);
void view_scan_free(ViewScan *scan);

/* The key is borrowed. A key that is added twice is found once. */
void view_scan_add_key(ViewScan *scan, Bytes key);

/* Refills `chunk`. The stores must be the same on every call. */
Status view_scan_next(ViewScan *scan, Store *const *stores, size_t store_count, bool *done,
                      Error *err);
