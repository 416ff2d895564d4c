/* push_queries.h: the queries that run for one client, and end when it goes: push queries and
 * stream pulls.
 *
 * Threading: every call is safe on any thread, and none waits for a query. */
#pragma once

#include "server/reaper.h"
#include "server/result_parts.h"

typedef struct PushQueries PushQueries;

typedef struct PushQueriesOptions {
    Runtime *runtime; /* Borrowed, as is the reaper. */
    Reaper *reaper;
    size_t limit; /* On those that have not ended. */
    bool single_threaded;
} PushQueriesOptions;

PushQueries *push_queries_new(const PushQueriesOptions *options);

/* Fails every Result, and starts no more. */
void push_queries_begin_shutdown(PushQueries *queries);

/* Close every Result first. */
void push_queries_free(PushQueries *queries);

/* Starts a query that feeds `result`, which has its id and plan. `options` needs no receiver. */
Status push_queries_start(PushQueries *queries, Result *result, const QueryOptions *options,
                          const char *statement, Error *err);

/* For a PRINT, which counts towards the limit until its place is given back. */
Status push_queries_take_place(PushQueries *queries, Error *err);
void push_queries_give_place_back(PushQueries *queries);

/* These are false if no query of that id, in any case, is running. */
bool push_queries_contain(PushQueries *queries, const char *id);
bool push_queries_end(PushQueries *queries, const char *id);

/* Calls `visit` for each query that has not ended, with the lock held. */
typedef void PushVisitor(void *context, const Result *result, const char *statement);
void push_queries_visit(PushQueries *queries, PushVisitor *visit, void *context);
