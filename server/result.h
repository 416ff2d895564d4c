/* result.h: the rows of one SELECT, on their way to a client. engine_open_query makes one.
 *
 * A push query's rows wait in a bounded buffer, and the query reads no further while that is full.
 *
 * Threading: one thread at a time, which need not be the same one. No call waits for rows. */
#pragma once

#include "base/thread.h"
#include "planner/plan.h"

typedef struct Result Result;

/* These last until result_close. */
const char *result_id(const Result *result);
PlanPurpose result_purpose(const Result *result); /* A push query, or either kind of pull. */
Schema result_schema(const Result *result);

/* The other server that the latest rows of a table pull came from, or NULL if it was this one. */
const char *result_owner_url(const Result *result);

/* `waker` is called, on any thread, when a read that said RESULT_WAIT is worth repeating. Set it
 * before the first read. */
void result_set_waker(Result *result, Waker waker);

typedef struct ResultRow {
    const Value *columns; /* Laid out as result_schema. */
    bool deleted;         /* A tombstone. */
} ResultRow;

/* Borrowed until the next read. */
typedef struct ResultChunk {
    const ResultRow *rows;
    size_t count;
} ResultChunk;

/* What follows a chunk. The last three are final, and further reads repeat them with no rows. */
typedef enum ResultState {
    RESULT_MORE, /* Read again. */
    RESULT_WAIT, /* Read again once the waker is called. Never said by a table pull. */
    RESULT_COMPLETED,
    RESULT_LIMIT_REACHED,
    RESULT_FAILED, /* `err` says why. */
} ResultState;

/* The chunk may hold rows, or none, whatever the state. */
ResultState result_read(Result *result, ResultChunk *chunk, Error *err);

/* Returns at once, and the query is stopped in the background. The waker is not called again. */
void result_close(Result *result);
