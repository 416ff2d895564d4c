/* A table joins a table that has the same key. The right one moves if they are placed differently.
 */
#include "planner/clauses/join.h"

void join_tables(Join *join)
{
    relation_place_exactly(join->sides[JOIN_RIGHT], relation_settle(join->sides[JOIN_LEFT]), false);
    join_store_table(join, JOIN_LEFT);
    join_store_table(join, JOIN_RIGHT);
    join_add_keyed_step(join, PLAN_TABLE_JOIN);
}
