/* task.h: one stage of a query on one partition number: its inputs, operators, stores and output.
 * A worker gives it turns. It takes no lock for a record, and never waits: when it cannot go on, it
 * ends its turn and is woken again.
 *
 * The task and its query's coordinator talk through the atomics below, and each wakes the other
 * after a change. A commit goes: the coordinator asks every task to seal; each empties what it
 * holds into the session, copies its changes and positions aside, and stands still; the coordinator
 * begins the commit from those copies, and lets the tasks run on while it completes. */
#pragma once

#include "runtime/router.h"
#include "runtime/task/gathering.h"
#include "runtime/task/replayer.h"
#include "runtime/task/restore.h"

/* A task whose guard is down cannot undo a row, nor tell which record a thinned update came from.
 * After a fault there, the query starts again at once with its guards up. It then commits all that
 * comes before the record, and fails with that in hand. Only the first such fault skips the
 * pause between attempts, so that one which cannot be retraced is still reported. */
typedef enum Retrace {
    RETRACE_NONE,
    RETRACE_WANTED,
    RETRACE_BEGUN, /* From now on a task starts with its guard up, until it has caught up. */
} Retrace;

/* What the tasks of a query share. It outlives them. */
typedef struct TaskEnvironment {
    Runtime *runtime;
    const QueryOptions *options;
    const Topology *topology;
    const GlobalTables *global_tables;
    const char *directory;
    LogSession *session;
    size_t buffer_bytes; /* For that session, and for one that restores. */
    bool verifies_stores;
    Shelf *shelf;   /* A task that opens takes its State from here, if it can. */
    bool is_shared; /* Other servers run some of the tasks. Read only while sealing. */
    Doorbell *coordinator;
    const atomic_int *waiting_flushes;
    const atomic_bool *paused;
    /* Tasks that could process leave the workers to those that restore, or load a global table. */
    atomic_bool restores_go_first;
    SizeLimits *limits;
    Routes *routes;
    ProcessingLog *processing_log; /* NULL if the query does not write to one. */
    _Atomic Retrace *retrace;
} TaskEnvironment;

typedef enum TaskPhase {
    TASK_NEW,     /* Its readers are not open yet. The coordinator makes it RUNNING. */
    TASK_RUNNING, /* Restoring or processing. The coordinator makes it SEALING. */
    TASK_SEALING, /* The task makes it SEALED. */
    TASK_SEALED,  /* The coordinator makes it RUNNING. */
} TaskPhase;

/* An input as it stood at the latest seal. */
typedef struct SealedInput {
    int64_t offset;
    Buffer bookmark;
    bool drained;
} SealedInput;

/* The operator that takes the rows of one of the stage's inputs. */
typedef struct Entrance {
    const PlanNode *node;
    Operator *first_operator;
} Entrance;

typedef struct Task {
    const TaskEnvironment *environment;
    const Stage *stage;
    int32_t partition;
    Job job;
    State *state; /* NULL if the stage has no store. */

    _Atomic TaskPhase phase;
    atomic_bool restoring;
    atomic_bool dirty;           /* There is something to commit. */
    atomic_bool drained;         /* It has processed all that it knows of. */
    atomic_bool finished;        /* It has sealed the last rows of its batch. */
    atomic_bool congested;       /* It waits for the session. The coordinator clears this. */
    atomic_bool short_of_memory; /* It waits for a checkpoint. The coordinator clears this. */
    atomic_bool needs_commit;    /* It waits for a commit, of dead letters, changes or a replay. */
    atomic_bool stuck;           /* At a record that fails the query; the judge says why. */
    atomic_bool failed;          /* For good; `failure` says why. */
    Error failure;

    /* Written by the task as it seals, and the coordinator's until it next asks for a seal. */
    SealedInput *sealed_inputs;
    QueryCounters sealed_counters;
    int64_t next_seal_ms;

    bool is_offered; /* The coordinator has shown its State to other threads. */

    /* The task's own, except that the coordinator opens the readers while it is NEW, and sends the
     * dead letters while it is SEALED. */
    Restore restore;
    bool was_paused; /* When it last went to take input. */
    bool prepared;   /* Its operators are. */
    Hold hold;
    Alarm alarm;
    Merge merge;
    ConvoyPlace place;
    VECTOR(Entrance) entrances;
    OperatorContext context;
    Outbox outbox;
    Gathering gathering;
    Router router;                            /* Zeroed unless its sink has a ROUTE_BY. */
    VECTOR(const TopicLimit *) output_limits; /* For each topic that it writes. */
    Judge judge;
    Guard guard;
    bool is_retracing;
    Replayer replayer;
} Task;

/* Opens the task's state. `edges` is NULL if its stores have no changelogs. The caller frees
 * *opened even on failure. */
Status task_open(const TaskEnvironment *environment, const Stage *stage, int32_t partition,
                 const InputSpan *spans, size_t span_count, const ChangelogEdges *edges,
                 Task **opened, Error *err);

/* For a task that reads only sources, while it is sealed. The caller opens the new readers. */
void task_add_inputs(Task *task, const InputSpan *spans, size_t span_count);

/* The wall-clock time up to which its stores have missed no tombstone. Any thread. */
int64_t task_caught_up_ms(const Task *task);

/* Just before task_free, if all that it did is committed: keeps its State open, on the shelf. */
void task_shelve_state(Task *task);

/* Cancel its job and close its readers first. */
void task_free(Task *task);

/* Sets the phase, and wakes the task to act on it. */
void task_enter(Task *task, TaskPhase phase);
