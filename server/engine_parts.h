/* engine_parts.h: the inside of an Engine, for the files that implement engine.h. All but the
 * atomics is set by engine_open and does not change. */
#pragma once

#include "server/cluster/cluster.h"
#include "server/command_log.h"
#include "server/command_statuses.h"
#include "server/data_directory.h"
#include "server/engine.h"
#include "server/key_plans.h"
#include "server/monitoring/probe.h"
#include "server/push_queries.h"
#include "server/queries.h"
#include "server/schemas.h"

enum {
    /* For a table's query to get its partitions and restore or load their rows. */
    TABLE_WAIT_MS = 30000
};

struct Engine {
    Arena arena;
    Settings *settings;
    bool single_threaded;
    DataDirectory directory;
    Log *log;
    Cluster *cluster;
    Schemas *schemas;
    ProcessingLog *processing_log; /* NULL if it is off. */
    Runtime *runtime;
    Reaper *reaper;
    Queries *queries;
    PushQueries *push_queries;
    KeyPlans *key_plans;
    CommandLog *commands;
    CommandStatuses *statuses;
    Probe *log_probe;
    Probe *lag_probe;
    _Atomic EnginePhase phase;
    atomic_bool has_run_queries_file;
    atomic_uint keyless_count; /* Records without a key go to each partition in turn. */
};

/* Takes in the statements that other servers have accepted by now, since a client's requests may go
 * to each in turn. */
void engine_catch_up(Engine *engine);
