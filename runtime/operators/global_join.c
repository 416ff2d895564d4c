/* global_join.c: adds to each row of a stream the global table's row that its expressions name. */
#include "base/wire.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/join_row.h"

typedef struct GlobalJoin {
    Operator base;
    size_t table_index;
    Schema key;
    Schema payload;
    EvalList keys;
    const Eval *condition; /* NULL if the key is all that is asked. */
    Buffer encoded_key;
    Value *columns;
    Value *table_columns; /* The end of those. */
} GlobalJoin;

static Status look_up(GlobalJoin *join, const Row *row, bool *found, Error *err)
{
    OperatorContext *context = join->base.context;
    *found = false;
    operator_evaluate_list(&join->base, &join->keys, row->columns);
    if (!row_has_whole_key(&(Row){.columns = join->keys.values}, join->key.count))
        return STATUS_OK;
    join->encoded_key.length = 0;
    binary_key_encode(&join->encoded_key, join->key, join->keys.values);
    Bytes stored;
    TRY(global_pins_look_up(&context->global_tables, join->table_index,
                            buffer_bytes(&join->encoded_key), &stored, err));
    if (stored.data == NULL)
        return STATUS_OK;

    int64_t timestamp_ms;
    memcpy(join->table_columns, join->keys.values, join->key.count * sizeof(Value));
    if (!wire_get_signed(&stored, &timestamp_ms) ||
        !binary_row_decode(&stored, join->payload, &context->scratch,
                           join->table_columns + join->key.count))
        return join_store_damaged(&join->base, err);
    *found = true;
    return STATUS_OK;
}

static Status join_push(Operator *op, const Row *row, Error *err)
{
    if (row->no_value)
        return STATUS_OK;
    GlobalJoin *join = (GlobalJoin *)op;
    bool matches;
    TRY(look_up(join, row, &matches, err));
    memcpy(join->columns, row->columns, op->node->inputs[0]->schema.count * sizeof(Value));
    if (matches && join->condition != NULL) {
        Value verdict = operator_evaluate(op, join->condition, join->columns);
        matches = verdict.present && verdict.integer != 0;
    }
    if (!matches && !op->node->global_join.keeps_unmatched)
        return STATUS_OK;
    if (!matches)
        memset(join->table_columns, 0, (join->key.count + join->payload.count) * sizeof(Value));
    Row joined = *row;
    joined.columns = join->columns;
    return operator_push(op->next, &joined, err);
}

static void join_close(Operator *op)
{
    buffer_free(&((GlobalJoin *)op)->encoded_key);
}

Operator *global_join_new(const PlanNode *node, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.push = join_push, .close = join_close};
    Arena *arena = &context->arena;
    const PlanNode *table = node->global_join.table;
    GlobalJoin *join = OPERATOR_NEW(GlobalJoin, &ops, node, next, context);
    join->table_index = global_pins_index(&context->global_tables, table->source.source);
    join->key = schema_part(table->schema, COLUMN_KEY);
    join->payload =
        (Schema){table->schema.columns + join->key.count, table->schema.count - join->key.count};
    join->keys = eval_list_compile(node->global_join.keys, join->key.count, arena);
    if (node->global_join.condition != NULL)
        join->condition = eval_compile(node->global_join.condition, arena);
    join->columns = ARENA_ARRAY(arena, Value, node->schema.count);
    join->table_columns = join->columns + node->inputs[0]->schema.count;
    return &join->base;
}
