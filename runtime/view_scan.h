/* view_scan.h: finds a pull query's rows in the committed state of a table's stores, a chunk at a
 * time. It holds nothing in a store between chunks. */
#pragma once

#include "runtime/operators/store_chunk.h"
#include "runtime/view_bounds.h"

typedef struct ViewScan {
    bool windowed;
    bool knows_homes; /* Each key is sought in one store, rather than in all. */
    ViewBounds bounds;
    size_t range_index;
    size_t store_index;
    Buffer resume; /* Where to go on in the current store; empty at its start. */
    Buffer value;
    StoreChunk chunk;
} ViewScan;

/* `store` is the step that holds the table's rows. The scan `is_whole` if it is to be given every
 * partition's store, in order. Free it even on failure. */
Status view_scan_init(ViewScan *scan, const Plan *pull, const PlanNode *store, bool is_whole,
                      Arena *arena, Error *err);
void view_scan_free(ViewScan *scan);

/* Refills `chunk`. The stores must be the same on every call. */
Status view_scan_next(ViewScan *scan, Store *const *stores, size_t store_count, bool *done,
                      Error *err);
