/* bulletin.h: where a query's coordinator posts what other threads ask about: its state, what it
 * has committed, and the stores that pull queries read.
 *
 * Threading: the coordinator posts; any thread reads. */
#pragma once

#include "base/thread.h"
#include "runtime/query.h"
#include "storage/state/store.h"

typedef struct CommittedInput {
    const char *topic;
    int32_t partition;
    int64_t offset;
    bool drained; /* The partition held nothing more at the time. */
} CommittedInput;

/* The stores of the table that the query maintains, one for each task on this server. */
typedef struct ViewStores {
    Store *const *stores;
    size_t count;
    size_t whole_count;  /* On all servers together. */
    uint64_t generation; /* Differs whenever the stores do; 0 while there are none. */
} ViewStores;

typedef struct Bulletin {
    Monitor monitor; /* Guards the fields down to `flushes_served`; woken when one changes. */
    QueryState state;
    bool finished;
    RestoreProgress restore;
    QueryCounters counters;
    int64_t failed_at_ms;
    Error failure;
    VECTOR(CommittedInput) committed;
    /* A flush takes the next number, and needs a commit that began after it did so. */
    uint64_t flushes_requested;
    uint64_t flushes_served;

    pthread_rwlock_t view_lock;
    ViewStores view;
    uint64_t view_generations;
} Bulletin;

void bulletin_init(Bulletin *bulletin);
void bulletin_destroy(Bulletin *bulletin);

/* Any state but QUERY_RUNNING also withdraws what was posted as committed. */
void bulletin_post_state(Bulletin *bulletin, QueryState state);
void bulletin_post_finished(Bulletin *bulletin);
void bulletin_post_restore(Bulletin *bulletin, RestoreProgress progress);
void bulletin_post_failure(Bulletin *bulletin, const Error *failure);

/* `added` is what was counted since the last post. */
void bulletin_post_commit(Bulletin *bulletin, const CommittedInput *inputs, size_t input_count,
                          const QueryCounters *added, uint64_t flushes_served);

/* The stores are borrowed until the next call. It waits for the readers of the old ones. */
void bulletin_post_view(Bulletin *bulletin, Store *const *stores, size_t count, size_t whole_count);

/* The view cannot change in between, so keep it brief. */
const ViewStores *bulletin_pin_view(Bulletin *bulletin);
void bulletin_unpin_view(Bulletin *bulletin);

/* With the monitor held: what is committed in that topic and partition, or NULL. */
const CommittedInput *bulletin_find_committed(const Bulletin *bulletin, const LogPosition *place);

/* With the monitor held: fails, saying why, if the query has failed or stopped. */
Status bulletin_check_alive(const Bulletin *bulletin, const char *query_id, Error *err);
