/* stream_table_join.c: adds to each row of a stream the table's current row for its key. */
#include "runtime/operators/join_row.h"

typedef struct StreamTableJoin {
    Operator base;
    StoredTable *table;
    JoinRow row;
} StreamTableJoin;

static Status join_push(Operator *op, const Row *row, Error *err)
{
    if (row->no_value)
        return STATUS_OK;
    StreamTableJoin *join = (StreamTableJoin *)op;
    JoinMatch match;
    TRY(join_row_look_up(&join->row, JOIN_RIGHT, join->table, row, &match, err));
    bool keeps_unmatched = op->node->join.keeps_unmatched[JOIN_LEFT];
    if (!match.found && !keeps_unmatched)
        return STATUS_OK;
    join_row_set_key(&join->row, row->columns);
    join_row_set_side(&join->row, JOIN_LEFT, row->columns);
    if (match.found && !join_row_passes(&join->row, op)) {
        if (!keeps_unmatched)
            return STATUS_OK;
        join_row_clear_side(&join->row, JOIN_RIGHT);
    }
    Row joined = *row;
    joined.columns = join->row.columns;
    return operator_push(op->next, &joined, err);
}

Operator *stream_table_join_new(const PlanNode *node, StoredTable *table, Operator *next,
                                OperatorContext *context)
{
    static const OperatorOps ops = {.push = join_push};
    StreamTableJoin *join = OPERATOR_NEW(StreamTableJoin, &ops, node, next, context);
    join->table = table;
    join->row = join_row_new(node, &context->arena);
    return &join->base;
}
