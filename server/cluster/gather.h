/* gather.h: finds a server for each partition that a pull query needs.
 *
 * No server is told who has what. Each is asked for the partitions that are still wanted, and says
 * which of them it takes, so an answer is never based on an outdated assignment. */
#pragma once

#include "server/cluster/parts.h"
#include "server/engine_parts.h"
#include "server/pull_origin.h"

typedef struct Gathering {
    Engine *engine;
    const Snapshot *snapshot;
    const Entry *table;
    const PullOrigin *origin;
    Result *result; /* For its plan and its arena. */
    Query *query;
    size_t partition_count;
    int64_t started_ms;
    int64_t hopeful_ms; /* When a server last expected partitions. Start it at 0. */
} Gathering;

/* Opens parts that have exactly the wanted partitions, or fails and opens none. It waits out a
 * rebalance, and takes standbys for owners that are down, as the origin's settings allow.
 * ERROR_STATEMENT means that the table was replaced meanwhile, and the query needs a new plan. */
Status gather(Gathering *gathering, const bool *wanted, PartList *parts, Error *err);
