/* coordinator.h: one attempt at running a query, from joining its group to leaving it. It follows
 * rebalances, and decides when to commit, checkpoint and purge. All the waiting that a query does
 * is done here, so that workers never wait.
 *
 * Recovery has one form: after any failure, close the coordinator and open another. That drops all
 * that was not committed.
 *
 * Threading: one thread, which sleeps on the doorbell between steps. */
#pragma once

#include "runtime/coordinator/commit.h"
#include "runtime/coordinator/purger.h"

typedef struct Coordinator Coordinator;

/* What outlasts an attempt, and is shared with the threads that use the query. */
typedef struct QueryShared {
    Runtime *runtime;
    QueryOptions options;
    const LogSetting *client_settings; /* What its tuning comes to. */
    size_t client_setting_count;
    Topology topology;
    Arena found_topics; /* Holds the StageTopics that its stages have had. */
    GlobalTables global_tables;
    const char *directory;
    SizeLimits limits;
    Routes routes;
    ProcessingLog *processing_log; /* NULL if the query does not write to one. */
    _Atomic Retrace retrace;
    LetterDesk desk;
    Bulletin bulletin;
    Holdings holdings;
    Doorbell doorbell;
    Purger purger;
    size_t buffer_bytes; /* Leased from the runtime. */
    /* Its stores were whole when an attempt opened them, and none has failed since. */
    bool stores_verified;
    atomic_int waiting_flushes;
    atomic_bool paused;
    atomic_bool resumed; /* After a pause, or after the client was congested. */
} QueryShared;

Status coordinator_open(QueryShared *query, Coordinator **opened, Error *err);

typedef struct CoordinatorStep {
    int64_t next_ms; /* Step again by then, or when the doorbell rings. */
    bool finished;   /* A batch has handed its last row to the client. */
    bool reopens;    /* Its topics have changed. All is committed: close it, and open another. */
} CoordinatorStep;

Status coordinator_step(Coordinator *coordinator, CoordinatorStep *step, Error *err);

/* After a failed step: whether an attempt that had been working merely lost its transaction or its
 * partitions, so that the next can be expected to work too. */
bool coordinator_was_interrupted(const Coordinator *coordinator);

/* Commits all that was processed, so that the next start repeats nothing. Then only close it. */
Status coordinator_wind_up(Coordinator *coordinator, Error *err);

/* Leaves the group, and checkpoints what is committed. */
void coordinator_close(Coordinator *coordinator);
