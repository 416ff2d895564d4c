/* table.c: keeps the latest row for each key of a table. The payload is every column after the key,
 * with the pseudocolumns if the rows come straight from a source. */
#include "runtime/operators/operators.h"

static void complete_row(StoredTable *table, const Value *payload, const Row *row, Value *columns)
{
    Value *rest = columns + table->key.count;
    if (payload != NULL) {
        memcpy(rest, payload, table->payload.count * sizeof(Value));
        return;
    }
    memset(rest, 0, table->payload.count * sizeof(Value));
    size_t pseudo_count = schema_part(table->payload, COLUMN_PSEUDO).count;
    if (pseudo_count == 0)
        return;
    Value *pseudo = rest + table->payload.count - pseudo_count;
    pseudo[PSEUDO_ROWTIME] = value_integer(row->timestamp_ms);
    if (table->base.node->windowed) {
        pseudo[PSEUDO_WINDOWSTART] = value_integer(row->window.start_ms);
        pseudo[PSEUDO_WINDOWEND] = value_integer(row->window.end_ms);
    }
}

static Status table_push(Operator *op, const Row *row, Error *err)
{
    StoredTable *table = (StoredTable *)op;
    StoreEntry *entry;
    TRY(stored_table_find(table, row->columns, row->window, &entry, err));
    const Value *payload = row->no_value ? NULL : row->columns + table->key.count;
    return stored_table_write(table, entry, row->timestamp_ms, payload, err);
}

StoredTable *table_new(const PlanNode *node, Store *store, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {
        .push = table_push,
        .seal = stored_table_seal,
        .close = stored_table_close,
    };
    StoredTable *table = OPERATOR_NEW(StoredTable, &ops, node, next, context);
    size_t key_count = schema_part(node->schema, COLUMN_KEY).count;
    Schema payload = {node->schema.columns + key_count, node->schema.count - key_count};
    stored_table_init(table, store, payload, complete_row);
    return table;
}
