/* table.c: keeps the latest row for each key of a table. The payload is every column after the key,
 * with the pseudocolumns if the rows come straight from a source. */
#include "runtime/operators/operators.h"

typedef struct Table {
    StoredTable stored;
    /* Where the payload has the pseudocolumns that a deleted row keeps, or -1. */
    int rowtime;
    int window_start;
    int window_end;
} Table;

static int find_pseudocolumn(Schema payload, PseudoColumn pseudo)
{
    int index = schema_find(payload, pseudo_column(pseudo).name);
    return index >= 0 && payload.columns[index].role == COLUMN_PSEUDO ? index : -1;
}

static void complete_row(StoredTable *table, const Value *payload, const Row *row, Value *columns)
{
    Value *rest = columns + table->key.count;
    if (payload != NULL) {
        memcpy(rest, payload, table->payload.count * sizeof(Value));
        return;
    }
    memset(rest, 0, table->payload.count * sizeof(Value));
    const Table *pseudo = (const Table *)table;
    if (pseudo->rowtime >= 0)
        rest[pseudo->rowtime] = value_integer(row->timestamp_ms);
    if (pseudo->window_start >= 0)
        rest[pseudo->window_start] = value_integer(row->window.start_ms);
    if (pseudo->window_end >= 0)
        rest[pseudo->window_end] = value_integer(row->window.end_ms);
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
    Table *table = OPERATOR_NEW(Table, &ops, node, next, context);
    size_t key_count = schema_part(node->schema, COLUMN_KEY).count;
    Schema payload = {node->schema.columns + key_count, node->schema.count - key_count};
    stored_table_init(&table->stored, store, payload, complete_row);
    table->rowtime = find_pseudocolumn(payload, PSEUDO_ROWTIME);
    table->window_start = find_pseudocolumn(payload, PSEUDO_WINDOWSTART);
    table->window_end = find_pseudocolumn(payload, PSEUDO_WINDOWEND);
    return &table->stored;
}
