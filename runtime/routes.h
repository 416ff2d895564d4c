/* routes.h: the topics that a query's ROUTE_BY column has named. A worker may not wait for the log,
 * so it leaves a new name here and holds its record, and the coordinator looks the topic up.
 *
 * Ownership: a Route lasts until routes_start_again.
 * Threading: routes_find and routes_list on any thread; the rest on the coordinator's. */
#pragma once

#include <stdatomic.h>

#include "base/hash_index.h"
#include "base/thread.h"
#include "storage/log/admin.h"

/* A topic that exists. */
typedef struct Route {
    const char *topic;
    int32_t partitions;
    _Atomic LogSizeLimit limit;
} Route;

/* A name that has no Route. */
typedef struct DeadEnd {
    char *topic;
    int64_t asked_ms;   /* On the monotonic clock; 0 while the log has yet to be asked. */
    uint64_t creations; /* log_topic_creations, from before it was asked. */
} DeadEnd;

typedef struct Routes {
    Log *log;
    bool single_threaded;
    atomic_bool wanted; /* A task waits for routes_look_up. */

    Monitor asking;  /* Held by whoever asks the log, and to add a Route. */
    Monitor monitor; /* Guards the rest. */
    Arena arena;
    NameIndex names;
    VECTOR(Route *) open; /* For each of `names`. */
    VECTOR(DeadEnd) dead_ends;
    size_t batch_bytes; /* What the query's session may send to a partition at once. */
} Routes;

void routes_init(Routes *routes, Log *log, bool single_threaded);
void routes_destroy(Routes *routes);

/* Fails with ERROR_NOT_FOUND if the topic was missing a moment ago, and with ERROR_UNAVAILABLE if
 * it is yet to be looked up. With `may_wait` it tries that itself first. */
Status routes_find(Routes *routes, const char *topic, bool may_wait, const Route **route,
                   Error *err);

typedef VECTOR(LogTopic) RoutedTopics;

/* Copies of the routes, without their replicas. */
RoutedTopics routes_list(Routes *routes, Arena *arena);

/* Answers the tasks that wait. False if the query needs a new session first, because a topic takes
 * only smaller batches than this one sends. */
bool routes_look_up(Routes *routes);

/* Learns the topics' size limits again, and keeps the old ones if that fails. */
void routes_refresh_limits(Routes *routes);

/* While the query has no tasks: looks up every topic anew, and lowers *batch_bytes to suit them. */
void routes_start_again(Routes *routes, size_t *batch_bytes);
