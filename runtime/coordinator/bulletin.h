/* bulletin.h: where a query's coordinator posts what other threads ask about: its state, what it
 * reads, and what it has committed.
 *
 * Threading: the coordinator posts; any thread reads. */
#pragma once

#include "base/thread.h"
#include "runtime/query.h"

typedef struct CommittedInput {
    const char *topic;
    int32_t partition;
    int64_t offset;
    bool drained; /* The partition held nothing more at the time. */
} CommittedInput;

typedef struct Bulletin {
    Monitor monitor; /* Guards the rest; woken when it changes. */
    QueryState state;
    bool finished;
    RestoreProgress restore;
    QueryCounters counters;
    int64_t failed_at_ms;
    Error failure;
    bool is_shared;            /* Other servers run some of the tasks. */
    VECTOR(LogPosition) share; /* The partitions that this one reads, with no offsets. */
    VECTOR(CommittedInput) committed;
    /* A flush takes the next number, and needs a commit that began after it did so. */
    uint64_t flushes_requested;
    uint64_t flushes_served;
} Bulletin;

void bulletin_init(Bulletin *bulletin);
void bulletin_destroy(Bulletin *bulletin);

/* Any state but QUERY_RUNNING also withdraws what was posted as its share, and as committed. */
void bulletin_post_state(Bulletin *bulletin, QueryState state);
void bulletin_post_finished(Bulletin *bulletin);
void bulletin_post_restore(Bulletin *bulletin, RestoreProgress progress);
void bulletin_post_failure(Bulletin *bulletin, const Error *failure);

/* `added` is what was counted since the last post. */
void bulletin_post_commit(Bulletin *bulletin, const CommittedInput *inputs, size_t input_count,
                          const QueryCounters *added, uint64_t flushes_served);

/* Topics' names are borrowed until the share is withdrawn. */
void bulletin_post_share(Bulletin *bulletin, bool is_shared, const LogPosition *inputs,
                         size_t count);

/* With the monitor held: what is committed in that topic and partition, or NULL. */
const CommittedInput *bulletin_find_committed(const Bulletin *bulletin, const LogPosition *place);

/* With the monitor held: fails, saying why, if the query has failed or stopped. */
Status bulletin_check_alive(const Bulletin *bulletin, const char *query_id, Error *err);
