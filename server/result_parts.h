/* result_parts.h: the inside of a Result, for the code that opens one. Rows come either from a
 * query of the Result's own (push_queries.h) or from a pull on a table's query (select.c). Both
 * hand them to result_receiver, and the reader takes what has gathered. */
#pragma once

#include <stdatomic.h>

#include "runtime/query.h"
#include "server/key_plans.h"
#include "server/result.h"

typedef struct ResultOps {
    /* Called before each read, to gather rows. Returns true if it has more without waiting. */
    bool (*fill)(Result *result);
    /* Called after a read has emptied a buffer that was full. Optional. */
    void (*resume)(Result *result);
    /* Must lead to result_free, once nothing uses the receiver any more. */
    void (*close)(Result *result);
} ResultOps;

struct Result {
    /* Set before the Result is shared. */
    Arena arena;
    const char *id;
    const char *reader; /* As settings_reader gives it, for the request that opened it. */
    const Plan *plan;
    const Plan *summary_plan; /* If `plan` is the scan of this one (summary_result.h). */
    KeyPlan *key_plan;        /* If the plan borrows from one. */
    const ResultOps *ops;
    void *source;      /* For `ops`. */
    size_t full_bytes; /* With this much gathered, it is congested. */

    /* The reader's. */
    const char *owner_url;
    Buffer taken;
    Arena chunk_arena;

    atomic_bool congested;
    Monitor monitor; /* Guards the rest. */
    Buffer gathered; /* Each row is a byte for `deleted`, then its binary encoding. */
    size_t gathered_count;
    int64_t row_count; /* In all. */
    ResultState state; /* RESULT_WAIT until it has ended. */
    Error failure;
    Waker waker;
};

Result *result_new(void);
void result_free(Result *result);

/* Applies the plan's LIMIT, and is congested while the buffer is full or the Result has ended. */
RowReceiver result_receiver(Result *result);

/* Ends the Result after the rows that have gathered: as failed, or as completed if `failure` is
 * NULL. Only the first end counts. Any thread. */
void result_end(Result *result, const Error *failure);
bool result_has_ended(Result *result);
