/* view_bounds.h: where a pull query's rows can be in a table's store, worked out from the constants
 * of its plan's lookup. It lives in an arena. */
#pragma once

#include "planner/plan.h"
#include "storage/state/store.h"

typedef struct ViewBounds {
    /* Of keys without their window: in order, apart, and each with a `from`. */
    VECTOR(StoreRange) ranges;
    bool are_single_keys; /* No range holds a key but its `from`. */
    /* Of the windows' ends, inclusive. */
    int64_t first_end_ms;
    int64_t last_end_ms;
} ViewBounds;

/* `store` is the step that holds the table's rows. */
Status view_bounds_find(const Plan *pull, const PlanNode *store, Arena *arena, ViewBounds *bounds,
                        Error *err);

/* Whether weir itself chose each row's partition, by the key as the store holds it. Otherwise the
 * producers of the source did, and a key may be in any. */
bool view_is_placed_by_key(const PlanNode *store);
