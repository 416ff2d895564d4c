#include "runtime/operators/join_row.h"

JoinRow join_row_new(const PlanNode *node, Arena *arena)
{
    JoinRow row = {
        .columns = ARENA_ARRAY(arena, Value, node->schema.count),
        .key_count = schema_part(node->schema, COLUMN_KEY).count,
        .counts = {node->inputs[JOIN_LEFT]->schema.count, node->inputs[JOIN_RIGHT]->schema.count},
    };
    row.sides[JOIN_LEFT] = row.columns + row.key_count;
    row.sides[JOIN_RIGHT] = row.sides[JOIN_LEFT] + row.counts[JOIN_LEFT];
    if (node->join.filter != NULL)
        row.filter = eval_compile(node->join.filter, arena);
    return row;
}

bool join_row_run_filter(const JoinRow *row, Operator *join)
{
    EvalContext *eval = &join->context->eval;
    eval_begin_row(eval);
    Value verdict = operator_checked(join, NULL, eval_run(row->filter, row->columns, eval));
    return verdict.present && verdict.integer != 0;
}

Status join_row_look_up(const JoinRow *row, JoinSide side, StoredTable *table, const Row *probe,
                        JoinMatch *match, Error *err)
{
    Bytes stored = BYTES_ABSENT;
    if (row_has_whole_key(probe, table->key.count)) {
        StoreEntry *entry;
        TRY(stored_table_find(table, probe->columns, probe->window, &entry, err));
        stored = store_entry_value(entry);
    }
    *match = (JoinMatch){stored.data != NULL, probe->timestamp_ms};
    if (!match->found) {
        join_row_clear_side(row, side);
        return STATUS_OK;
    }
    Value *columns = row->sides[side];
    memcpy(columns, probe->columns, table->key.count * sizeof(Value));
    int64_t stored_ms;
    TRY(stored_table_decode(table, stored, &stored_ms, columns + table->key.count, err));
    if (stored_ms > match->timestamp_ms)
        match->timestamp_ms = stored_ms;
    return STATUS_OK;
}

JoinPorts join_ports_new(Operator *join, const OperatorOps *right_ops)
{
    join->wants_previous = false;
    return (JoinPorts){{join, OPERATOR_NEW(Operator, right_ops, join->node, join, join->context)}};
}

Status join_store_damaged(const Operator *op, Error *err)
{
    return error_set(err, ERROR_INTERNAL, "store %s holds an entry that does not fit its join",
                     op->node->id);
}
