/* inventory.h: the state that this server holds for a query.
 *
 * Ownership: it lives in the arena, and borrows names from the query. Threading: any thread. */
#pragma once

#include "runtime/query.h"

typedef struct HeldStore {
    const char *name;
    LogPosition reached; /* In its changelog. */
} HeldStore;

typedef struct Inventory {
    VECTOR(HeldStore) stores;
    VECTOR(LogPosition) inputs; /* The partitions that the tasks read, with no offsets. */
} Inventory;

/* Of the tasks that run here and are restored, or else of the standbys that have caught up. */
Inventory query_inventory(Query *query, bool of_standbys, Arena *arena);
