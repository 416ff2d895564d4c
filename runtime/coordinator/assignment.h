/* assignment.h: the tasks that this server runs for a query, from one rebalance to the next. A
 * zeroed Assignment has none.
 *
 * Threading: the coordinator. */
#pragma once

#include "runtime/coordinator/holdings.h"
#include "runtime/task/task.h"

typedef struct Assignment {
    VECTOR(Task *) tasks;
    /* Reads changelogs, outside the group. It is open only while a task is restoring. */
    LogSession *restore_session;
    size_t view_partition_count; /* Of the table that it maintains, on all servers together. */
} Assignment;

/* Both open tasks, start their readers and set them running. Close the assignment if they fail. */

/* A task for each partition number of each stage that the group assigned. */
Status assignment_open_assigned(Assignment *assignment, const TaskEnvironment *environment,
                                Topology *topology, const LogPosition *assigned, size_t count,
                                Error *err);

/* One task that reads every partition, for a query that is in no group. */
Status assignment_open_whole(Assignment *assignment, const TaskEnvironment *environment,
                             Topology *topology, Error *err);

/* Has that task, which must be sealed, read the partitions that have been found since, and sets it
 * running. */
Status assignment_widen_whole(Assignment *assignment, const TaskEnvironment *environment,
                              Error *err);

/* Keeps the restores going, and closes their session when *restored becomes true. */
Status assignment_poll_restores(Assignment *assignment, bool *restored, Error *err);

/* Offers the State of each task that has been restored since the last call. */
void assignment_offer_restored(Assignment *assignment, Holdings *holdings);

bool assignment_has_task(const Assignment *assignment, const Stage *stage, int32_t partition);

RestoreProgress assignment_restore_progress(const Assignment *assignment);

/* The first failure of any task. */
Status assignment_check(const Assignment *assignment, Error *err);

/* Why a task stands before a record that fails the query, or NULL if none does. */
const Error *assignment_find_obstacle(const Assignment *assignment);

typedef enum CheckpointScope {
    CHECKPOINT_WANTED, /* The tasks whose States have too much to wait. */
    CHECKPOINT_CHANGED,
    CHECKPOINT_ALL,
} CheckpointScope;

bool assignment_wants_checkpoint(const Assignment *assignment);

/* It may run on another thread, beside any call but those that open and close. */
Status assignment_checkpoint(Assignment *assignment, CheckpointScope scope, Error *err);

void assignment_wake_tasks(Assignment *assignment);

/* Wakes the tasks whose holds are over or whose output is due, and lowers *next_ms to the next. */
void assignment_heed_alarms(Assignment *assignment, int64_t now_ms, int64_t *next_ms);

/* Takes the tasks off the workers, after which their readers may be closed. */
void assignment_halt(Assignment *assignment);

/* Just before closing, if all that the tasks did is committed. */
void assignment_shelve_states(Assignment *assignment);

/* After halting, and closing the readers. */
void assignment_close(Assignment *assignment);
