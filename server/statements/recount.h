/* recount.h: a source in the catalog has the partitions that its topic had when it was declared. A
 * query is planned by those that the topic has now, and its command notes the difference. */
#pragma once

#include "server/statements/execution.h"

/* Copies of sources in the catalog, with other numbers of partitions. */
typedef VECTOR(const Source *) Recounted;

/* Plans a CREATE ... AS SELECT or an INSERT INTO ... SELECT, and gives the command what planning
 * settles: its SQL, its functions, and the query's id if the statement chose one. */
Status recount_plan_query(Execution *execution, const AstStatement *statement, Command *command,
                          const Plan **plan, Error *err);

/* For a query that takes over from `former`, and so keeps the numbers that it went by. */
Recounted recount_as_before(Execution *execution, const Plan *former);

/* These make the planner go by them, and make every server do so that applies the command. */
void recount_lend(Recounted recounted, Arena *arena, Planner *planner);
void recount_note(Recounted recounted, Arena *arena, Command *command);
