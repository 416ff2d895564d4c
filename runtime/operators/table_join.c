/* table_join.c: joins two tables that have the same key. An update of either is stored, and meets
 * the other's current row. */
#include "runtime/operators/join_row.h"

typedef struct TableJoin {
    Operator base;
    StoredTable *tables[JOIN_SIDE_COUNT];
    JoinRow row;
} TableJoin;

static Status store_update(StoredTable *table, const Row *row, bool *existed, Error *err)
{
    StoreEntry *entry;
    TRY(stored_table_find(table, row->columns, row->window, &entry, err));
    *existed = store_entry_value(entry).data != NULL;
    const Value *payload = row->no_value ? NULL : row->columns + table->key.count;
    return stored_table_write(table, entry, row->timestamp_ms, payload, err);
}

/* Whether the stored rows with this one's key are a pair. */
static Status was_joined(TableJoin *join, const Row *row, bool *joined, Error *err)
{
    *joined = true;
    for (JoinSide side = JOIN_LEFT; side < JOIN_SIDE_COUNT && *joined; side++) {
        JoinMatch match;
        TRY(join_row_look_up(&join->row, side, join->tables[side], row, &match, err));
        *joined = match.found;
    }
    bool was_strict = operator_begin_previous(&join->base);
    *joined = *joined && join_row_passes(&join->row, &join->base);
    operator_end_previous(&join->base, was_strict);
    return STATUS_OK;
}

static Status push_side(TableJoin *join, JoinSide side, const Row *row, Error *err)
{
    const bool *keeps_unmatched = join->base.node->join.keeps_unmatched;
    JoinSide other = join_other_side(side);
    bool may_delete = true;
    join_row_set_key(&join->row, row->columns);
    if (join->row.filter != NULL && !keeps_unmatched[side] && !keeps_unmatched[other])
        TRY(was_joined(join, row, &may_delete, err));
    bool existed;
    JoinMatch match;
    TRY(store_update(join->tables[side], row, &existed, err));
    TRY(join_row_look_up(&join->row, other, join->tables[other], row, &match, err));
    bool stands_alone = keeps_unmatched[side] && (existed || !row->no_value);
    if (!match.found && !stands_alone)
        return STATUS_OK;

    if (!row->no_value)
        join_row_set_side(&join->row, side, row->columns);
    bool paired = !row->no_value && match.found && join_row_passes(&join->row, &join->base);
    bool has_side = paired || (!row->no_value && keeps_unmatched[side]);
    bool has_other = paired || (match.found && keeps_unmatched[other]);
    if (!has_side)
        join_row_clear_side(&join->row, side);
    if (!has_other)
        join_row_clear_side(&join->row, other);
    Row joined = {
        .columns = join->row.columns,
        .timestamp_ms = match.timestamp_ms,
        .window = row->window,
        .no_value = !has_side && !has_other,
    };
    if (joined.no_value && !may_delete)
        return STATUS_OK;
    return operator_push(join->base.next, &joined, err);
}

static Status push_left(Operator *op, const Row *row, Error *err)
{
    return push_side((TableJoin *)op, JOIN_LEFT, row, err);
}

static Status push_right(Operator *port, const Row *row, Error *err)
{
    return push_side((TableJoin *)port->next, JOIN_RIGHT, row, err);
}

JoinPorts table_join_new(const PlanNode *node, StoredTable *left, StoredTable *right,
                         Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.push = push_left};
    static const OperatorOps right_ops = {.push = push_right};
    TableJoin *join = OPERATOR_NEW(TableJoin, &ops, node, next, context);
    join->tables[JOIN_LEFT] = left;
    join->tables[JOIN_RIGHT] = right;
    join->row = join_row_new(node, &context->arena);
    return join_ports_new(&join->base, &right_ops);
}
