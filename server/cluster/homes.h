/* homes.h: which partitions of a table's stores a pull query's keys are in. */
#pragma once

#include "planner/plan.h"

typedef enum Homes {
    HOMES_CERTAIN,
    /* Where the Java client would put its one key. The source's producers may have chosen another,
     * so only finding the key there settles it. */
    HOMES_LIKELY,
} Homes;

/* Sets the flag of each of those partitions: of all, if it cannot tell. `view` is that of the query
 * which maintains the table. */
Homes homes_find(const Plan *pull, const PlanView *view, bool *flags, size_t partition_count,
                 Arena *arena);
