/* resources.h: the inside of a Runtime, for the queries that draw on it. Constant once started,
 * apart from the atomics. */
#pragma once

#include "base/memory_ceiling.h"
#include "planner/plan.h"
#include "runtime/global_tables.h"
#include "runtime/pool.h"
#include "runtime/runtime.h"
#include "storage/log/shared.h"
#include "storage/state/state.h"

struct Runtime {
    Log *log;
    LogSharing *sharing;
    ProcessingLog *processing_log;
    SchemaCache *schemas;
    char *state_directory;
    Pool *pool;
    GlobalHolders global_holders;
    MemoryCeiling memory_ceiling;
    StateBudget state_budget;
    _Atomic int64_t unleased_buffer_bytes;
    _Atomic int64_t spare_combining_bytes;
    bool verifies_stores;
    int32_t internal_topic_replicas;
    bool single_threaded;
    _Atomic uint64_t transient_count;
};

/* A query's part of the memory for what is prefetched, and as much again for what awaits sending.
 */
size_t runtime_lease_buffer(Runtime *runtime);
void runtime_return_buffer(Runtime *runtime, size_t bytes);

/* NULL if there is none, or if the plan reads it and so would feed on its own messages. */
ProcessingLog *runtime_processing_log(const Runtime *runtime, const Plan *plan);

/* Where a persistent query keeps its stores. */
const char *runtime_query_directory(Runtime *runtime, uint64_t incarnation, Arena *arena);

/* A directory that no other query has had since the server started. */
const char *runtime_transient_directory(Runtime *runtime, Arena *arena);
