/* task_state.h: a task's State, which can outlast the task. Between assignments it waits on a
 * shelf, and a standby keeps one up to date for a task that another server runs.
 *
 * Threading: one thread at a time. */
#pragma once

#include "runtime/query.h"
#include "runtime/topology.h"

typedef struct TaskState {
    const Stage *stage;
    int32_t partition;
    State *state;
    /* The wall-clock time up to which it has missed no tombstone; 0 if it is new. */
    int64_t caught_up_ms;
    bool is_complete; /* It has been at the end of its changelogs since it was opened. */
} TaskState;

typedef struct TaskStateOptions {
    Runtime *runtime;
    const QueryOptions *query;
    const char *directory; /* The query's. */
    bool verify;
} TaskStateOptions;

Status task_state_open(const TaskStateOptions *options, const Stage *stage, int32_t partition,
                       TaskState *opened, Error *err);

/* Checkpoints it first. If that fails, more of the changelog is replayed next time. */
void task_state_put_away(TaskState *kept, const char *query_id);

typedef VECTOR(TaskState) Shelf;

/* Removes that task's, if it is there. */
bool shelf_take(Shelf *shelf, const Stage *stage, int32_t partition, TaskState *taken);

/* Puts all of them away, and leaves it zeroed. */
void shelf_clear(Shelf *shelf, const char *query_id);
