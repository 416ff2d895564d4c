/* runtime.h: what all of a server's queries share: the log, the workers and the memory budget. */
#pragma once

#include "runtime/formats/format.h"
#include "runtime/processing_log.h"
#include "storage/log/log.h"

typedef struct Runtime Runtime;

typedef struct RuntimeOptions {
    Log *log;                      /* Borrowed. */
    SchemaCache *schemas;          /* Borrowed. */
    ProcessingLog *processing_log; /* Borrowed; NULL if there is none. */
    const char *state_directory;   /* The runtime owns all that is in it. */
    size_t worker_count;
    size_t memory_limit_bytes;
    bool verifies_stores;            /* Checks each store's files for damage as its query starts. */
    int32_t internal_topic_replicas; /* 0 takes the cluster's default. */
    /* For running SQL tests on the embedded log: there are no threads, queries move only inside
     * query_flush and query_stop, every record is on partition 0, and nothing is synced. */
    bool single_threaded;
} RuntimeOptions;

/* Options are copied. */
Status runtime_start(const RuntimeOptions *options, Runtime **started, Error *err);

/* Free every query first. */
void runtime_stop(Runtime *runtime);

/* What the stores of all queries hold in memory now. */
size_t runtime_state_cache_bytes(const Runtime *runtime);

/* Deletes the local state of every persistent query but these incarnations. Call it before any
 * query starts. */
Status runtime_prune_state(Runtime *runtime, const uint64_t *incarnations, size_t count,
                           Error *err);
