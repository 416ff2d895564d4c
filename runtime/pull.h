/* pull.h: runs a pull query over the committed state of a running query, a chunk at a time, so
 * that a slow client holds neither memory nor a transaction.
 *
 * Ownership: a Pull borrows its plan and the query. Threading: one thread at a time. */
#pragma once

#include "runtime/query.h"

typedef struct Pull Pull;

/* `plan` is a table pull, and `query` maintains its table. Waits until `deadline_ms` for a query
 * that is starting, then fails with ERROR_UNAVAILABLE. It fails too if this server does not hold
 * every partition: a result is whole or it is an error. */
Status pull_open(const Plan *plan, Query *query, int64_t deadline_ms, Pull **opened, Error *err);

/* Hands the next chunk, which may be empty, to receiver->row. The caller applies the LIMIT. */
Status pull_next(Pull *pull, const RowReceiver *receiver, bool *done, Error *err);

void pull_close(Pull *pull);
