/* flush.h: waits for a query to catch up, on this server and on those that share it.
 *
 * Threading: any thread, until query_free. Deadlines are on the monotonic clock. */
#pragma once

#include "runtime/query.h"

/* How far a stage's inputs must be committed. */
typedef struct FlushGoal {
    VECTOR(LogPosition) ends; /* Those that are yet to be reached. */
    bool has_finished;        /* Of a batch: cleared by any server whose part is not over. */
} FlushGoal;

/* The way to the other servers. */
typedef struct FlushPeers {
    /* Has each do query_flush_share for a while. It fails, saying why, if any ends are left. */
    Status (*flush)(void *context, const char *query_id, FlushGoal *goal, int64_t deadline_ms,
                    Error *err);
    void *context;
} FlushPeers;

/* Waits until the query has processed and committed all that its sources hold now. A query that is
 * paused or has failed on this server, now or meanwhile, is an error. `peers` may be NULL for a
 * query that is in no group. */
Status query_flush(Query *query, const FlushPeers *peers, int64_t deadline_ms, Error *err);

/* The same for those ends whose partitions this server reads, which it takes out of the goal. */
Status query_flush_share(Query *query, FlushGoal *goal, int64_t deadline_ms, Error *err);
