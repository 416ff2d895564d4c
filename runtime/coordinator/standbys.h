/* standbys.h: warm copies of the state of tasks that this server would inherit from one that fails.
 * A thread of their own replays the changelogs, so their troubles never reach the query's tasks.
 *
 * Threading: the coordinator. */
#pragma once

#include "runtime/coordinator/assignment.h"

typedef struct Standbys Standbys;

/* The arguments are borrowed. */
Standbys *standbys_new(const TaskEnvironment *environment, Holdings *holdings);

/* Stops following, and moves every copy to `shelf`, for the tasks of a new assignment to take. */
void standbys_give_up(Standbys *standbys, Shelf *shelf);

/* Once the assignment's tasks are open: takes over what is left on `shelf`, and follows what the
 * group's members call for. Call it now and then, since they can change with no new assignment. */
void standbys_tend(Standbys *standbys, const Assignment *assignment, Shelf *shelf);

/* Checkpoints the copies. */
void standbys_free(Standbys *standbys);
