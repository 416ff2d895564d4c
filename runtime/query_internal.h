/* query_internal.h: the inside of a Query, for the files that implement query.h and pull.h. */
#pragma once

#include "runtime/coordinator/coordinator.h"

struct Query {
    QueryShared shared;
    atomic_size_t references; /* Its owner's, and those of queries that join the table it holds. */
    Arena arena;
    Coordinator *coordinator; /* NULL between attempts. Only the query's own thread uses it. */
    atomic_bool stop_requested;
    Monitor stopping; /* Held by whoever waits for the thread. */
    bool has_thread;
    pthread_t thread;
    bool ended; /* There will be no further attempt. */
};

/* In a single-threaded runtime: works until nothing is left to process or commit. */
void query_run_until_idle(Query *query);

/* A reference keeps the bulletin readable after query_free. */
Query *query_retain(Query *query);
void query_release(Query *query);
