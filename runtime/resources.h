/* resources.h: the inside of a Runtime, for the queries that draw on it. Constant once started,
 * apart from the atomics. */
#pragma once

#include "runtime/pool.h"
#include "runtime/runtime.h"
#include "storage/state/state.h"

struct Runtime {
    Log *log;
    SchemaCache *schemas;
    char *state_directory;
    Pool *pool;
    StateBudget state_budget;
    size_t session_buffer_bytes;
    int32_t internal_topic_replicas;
    bool single_threaded;
    _Atomic uint64_t transient_count;
};

/* Where a persistent query keeps its stores. */
const char *runtime_query_directory(Runtime *runtime, uint64_t incarnation, Arena *arena);

/* A directory that no other query has had since the server started. */
const char *runtime_transient_directory(Runtime *runtime, Arena *arena);
