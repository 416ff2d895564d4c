/* restore.h: brings a task's stores up to the end of their changelogs. A zeroed Restore has
 * nothing to do. */
#pragma once

#include "runtime/task/task_state.h"
#include "storage/log/session.h"

typedef struct StoreRestore {
    size_t store;
    LogPosition start;
    int64_t next_offset;
    int64_t end_offset;
    LogReader *reader; /* Set by whoever opens it. */
    bool done;
} StoreRestore;

typedef struct Restore {
    VECTOR(StoreRestore) stores; /* Only those that are behind. */
    /* The wall-clock time up to which the stores have missed no tombstone, while they restore. */
    int64_t caught_up_ms;
    /* For any thread to read. A compacted changelog has fewer records than offsets. */
    int64_t total_offsets;
    _Atomic int64_t replayed_offsets;
} Restore;

/* The first and last offsets of every partition of each of a stage's changelogs. */
typedef struct ChangelogEdges {
    LogPosition **starts;
    LogPosition **ends;
} ChangelogEdges;

Status changelog_edges_fetch(ChangelogEdges *edges, const Stage *stage, Log *log, Arena *arena,
                             Error *err);

/* Empties stores that could not catch up from where they are. */
Status restore_check(TaskState *kept, const ChangelogEdges *edges, Error *err);

/* Where to read a store's changelog from. */
LogPosition restore_start(const TaskState *kept, size_t store);

/* Checks, and works out what must be replayed. */
Status restore_plan(Restore *restore, TaskState *kept, const ChangelogEdges *edges, Error *err);

/* Replays one fetch for each store. *progressed is false if it must wait for the readers. */
Status restore_step(Restore *restore, State *state, bool *progressed, Error *err);

bool restore_done(const Restore *restore);
void restore_free(Restore *restore);
