/* window_follower.h: removes from a stored table the windows that the aggregates before it have
 * dropped, and so can never change again. Like theirs, these leave no tombstone.
 *
 * Ownership: it borrows the table, and lives in its context. */
#pragma once

#include "runtime/operators/stored_table.h"

/* `owner` is the join that the table belongs to, whose other side needs its windows too, or else
 * its own step. Does nothing unless all of that step's windows are computed in this task. */
void window_follower_attach(StoredTable *table, const PlanNode *owner);
