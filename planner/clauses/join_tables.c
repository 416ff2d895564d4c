/* A table joins a table that has the same key. The right one moves if they are placed differently.
 */
#include "planner/clauses/join.h"
#include "planner/refusal.h"

Status join_tables(Join *join, Error *err)
{
    if (join->filter != NULL && join->written->kind == AST_JOIN_FULL)
        return refuse(err, join->filter->span,
                      "Two rows that failed it would need one key. Put it in WHERE, or in a "
                      "subquery of one side.",
                      "a FULL JOIN of tables takes no condition beside their keys");
    relation_place_exactly(join->sides[JOIN_RIGHT], relation_settle(join->sides[JOIN_LEFT]), false);
    join_store_table(join, JOIN_LEFT);
    join_store_table(join, JOIN_RIGHT);
    join_add_keyed_step(join, PLAN_TABLE_JOIN);
    return STATUS_OK;
}
