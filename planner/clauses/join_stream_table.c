/* A stream joins a table: the stream's rows go to the table's partitions and look it up. */
#include "planner/clauses/join.h"
#include "planner/refusal.h"

Status join_stream_to_table(Join *join, Error *err)
{
    if (join->keeps_unmatched[JOIN_RIGHT])
        return refuse(err, join->written->span,
                      "To keep a table's unmatched rows too, join CHANGES of it, with WITHIN.",
                      "a stream joins a table only by INNER or LEFT JOIN");
    TRY(join_key_stream(join, JOIN_LEFT, err));
    relation_place_exactly(join->sides[JOIN_LEFT], relation_settle(join->sides[JOIN_RIGHT]),
                           join->keeps_unmatched[JOIN_LEFT]);
    join_store_table(join, JOIN_RIGHT);
    join_add_keyed_step(join, PLAN_STREAM_TABLE_JOIN);
    return STATUS_OK;
}
