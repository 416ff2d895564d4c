/* pull.h: runs a pull query over the committed state of a running query, a chunk at a time, so
 * that a slow client holds neither memory nor a transaction.
 *
 * Ownership: a Pull borrows its plan and the query. Threading: one thread at a time. */
#pragma once

#include "runtime/query.h"

typedef struct Pull Pull;

/* Waits until `deadline_ms` for a query that is starting, then fails with ERROR_UNAVAILABLE. It
 * fails too if the query has. */
Status pull_await_query(Query *query, int64_t deadline_ms, Error *err);

/* Whether it waits for partitions here, or restores some. */
bool pull_is_expected(Query *query);

/* Of its table's stores, on all servers together. It may have to ask the log. */
Status pull_count_partitions(Query *query, size_t *count, Error *err);

/* In both, `plan` is a table pull, and `query` maintains its table. */

/* *opened is NULL unless this server runs every partition. */
Status pull_open_whole(const Plan *plan, Query *query, Pull **opened, Error *err);

typedef struct PullClaim {
    bool *unmet; /* For each partition, whether it is wanted. Those that are taken are cleared. */
    size_t partition_count;
    bool takes_standbys; /* Rather than the tasks that run here. */
    int64_t most_lag;    /* Of a standby, in changelog offsets. */
} PullClaim;

/* Takes the wanted partitions that this server has. *opened is NULL if it has none. */
Status pull_open_share(const Plan *plan, Query *query, const PullClaim *claim, Pull **opened,
                       Error *err);

/* Hands the next chunk, which may be empty, to receiver->row. The caller applies the LIMIT. */
Status pull_next(Pull *pull, const RowReceiver *receiver, bool *done, Error *err);

void pull_close(Pull *pull);
