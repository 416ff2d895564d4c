/* stream_table_join.c: adds to each row of a stream the table's current row for its key. */
#include "runtime/operators/operators.h"

typedef struct Join {
    Operator base;
    StoredTable *table;
    Value *columns;
} Join;

/* Sets *found, and if so fills `columns` with the table's row. */
static Status look_up(StoredTable *table, const Row *row, Value *columns, bool *found, Error *err)
{
    *found = false;
    if (!row_has_whole_key(row, table->key.count))
        return STATUS_OK;
    StoreEntry *entry;
    TRY(stored_table_find(table, row->columns, row->window, &entry, err));
    Bytes stored = store_entry_value(entry);
    if (stored.data == NULL)
        return STATUS_OK;
    *found = true;
    memcpy(columns, row->columns, table->key.count * sizeof(Value));
    int64_t timestamp_ms;
    return stored_table_decode(table, stored, &timestamp_ms, columns + table->key.count, err);
}

static Status join_push(Operator *op, const Row *row, Error *err)
{
    if (row->no_value)
        return STATUS_OK;
    Join *join = (Join *)op;
    size_t stream_count = op->node->inputs[0]->schema.count;
    Value *table_columns = join->columns + stream_count;
    bool found;
    TRY(look_up(join->table, row, table_columns, &found, err));
    if (!found && !op->node->join.keep_unmatched)
        return STATUS_OK;
    if (!found)
        memset(table_columns, 0, op->node->inputs[1]->schema.count * sizeof(Value));
    memcpy(join->columns, row->columns, stream_count * sizeof(Value));

    Row joined = *row;
    joined.columns = join->columns;
    return operator_push(op->next, &joined, err);
}

Operator *stream_table_join_new(const PlanNode *node, StoredTable *table, Operator *next,
                                OperatorContext *context)
{
    static const OperatorOps ops = {.push = join_push};
    Join *join = OPERATOR_NEW(Join, &ops, node, next, context);
    join->table = table;
    join->columns = ARENA_ARRAY(&context->arena, Value, node->schema.count);
    return &join->base;
}
