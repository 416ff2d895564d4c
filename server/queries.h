/* queries.h: the long-lived queries of this server: one for each persistent query in the catalog,
 * one for each global table, and one for each other table that has been pulled from but that no
 * persistent query keeps in a store.
 *
 * Ownership: a RunningQuery is reference-counted, so it outlives every pull and flush that uses it
 * even if it is terminated meanwhile. The reaper frees it.
 * Threading: every call is safe on any thread, and holds the lock only briefly. One thread at a
 * time adopts. */
#pragma once

#include "runtime/flush.h"
#include "server/entries.h"
#include "server/reaper.h"

typedef struct Queries Queries;
typedef struct RunningQuery RunningQuery;

/* The arguments are borrowed. */
Queries *queries_new(Runtime *runtime, Reaper *reaper, const Settings *settings);

/* Asks every query to stop, all at once, and starts no more. Global tables stay until the end. */
void queries_begin_shutdown(Queries *queries);

/* Hands what is left to the reaper. */
void queries_free(Queries *queries);

/* Starts and ends queries to match the snapshot. The first call also deletes the local state of
 * queries that ended while this server was away. If one query cannot start, the others still do.
 * It waits for a query that is replaced to stop. */
Status queries_adopt(Queries *queries, Snapshot *snapshot, Error *err);

/* The entry's persistent query, to be released; NULL if it is not running here. */
RunningQuery *queries_find(Queries *queries, const Entry *entry);

/* The query that an upgrade has put in the place of this one, to be released; NULL if there is
 * none. For a caller whose use of `running` has failed. */
RunningQuery *queries_find_heir(Queries *queries, const RunningQuery *running, int64_t deadline_ms);

/* As query_flush, but it follows upgrades, and a query that has ended has nothing left to do. */
Status queries_flush_query(Queries *queries, RunningQuery *running, const FlushPeers *peers,
                           int64_t deadline_ms, Error *err);

/* The query that holds the table's rows, to be released. If there is none, this starts one, and
 * waits until `deadline_ms` for it to read the table's topic. */
Status queries_find_table(Queries *queries, Entry *table, int64_t deadline_ms,
                          RunningQuery **running, Error *err);

typedef enum FlushScope {
    FLUSH_ALL, /* A paused query is then an error. */
    FLUSH_UNPAUSED,
    FLUSH_OWN_TABLES, /* Those that each server loads for itself, which need no peers. */
} FlushScope;

/* Flushes each query after those that write the topics it reads. */
Status queries_flush(Queries *queries, FlushScope scope, const FlushPeers *peers,
                     int64_t deadline_ms, Error *err);

Query *running_query_handle(const RunningQuery *running);
bool running_query_is_persistent(const RunningQuery *running);
void running_query_release(RunningQuery *running);
