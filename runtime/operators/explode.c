/* explode.c: table functions, which make any number of rows from one. */
#include "runtime/operators/operators.h"

typedef struct Explode {
    Operator base;
    EvalList *arguments; /* For each call. */
    Value *results;      /* For each call, its rows as an array. */
    Value *columns;
} Explode;

/* Returns the length of the longest result. */
static size_t call_functions(Explode *explode, const Row *row)
{
    Operator *op = &explode->base;
    size_t longest = 0;
    for (size_t i = 0; i < op->node->explode.call_count; i++) {
        const BoundCall *call = &op->node->explode.calls[i];
        operator_evaluate_list(op, &explode->arguments[i], row->columns);
        Value rows = operator_checked(
            op, row->columns,
            call->evaluate(call, explode->arguments[i].values, &op->context->eval));
        explode->results[i] = rows.present ? rows : value_from_items(NULL, 0);
        if (explode->results[i].length > longest)
            longest = explode->results[i].length;
    }
    return longest;
}

static Status explode_push(Operator *op, const Row *row, Error *err)
{
    if (row->no_value)
        return STATUS_OK;
    Explode *explode = (Explode *)op;
    size_t row_count = call_functions(explode, row);
    size_t input_count = op->node->inputs[0]->schema.count;
    memcpy(explode->columns, row->columns, input_count * sizeof(Value));

    Row exploded = *row;
    exploded.columns = explode->columns;
    for (size_t position = 0; position < row_count; position++) {
        for (size_t i = 0; i < op->node->explode.call_count; i++) {
            Value rows = explode->results[i];
            explode->columns[input_count + i] =
                position < rows.length ? rows.items[position] : VALUE_NULL;
        }
        TRY(operator_push(op->next, &exploded, err));
    }
    return STATUS_OK;
}

Operator *explode_new(const PlanNode *node, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.push = explode_push};
    Explode *explode = OPERATOR_NEW(Explode, &ops, node, next, context);
    Arena *arena = &context->arena;
    explode->arguments = ARENA_ARRAY(arena, EvalList, node->explode.call_count);
    explode->results = ARENA_ARRAY(arena, Value, node->explode.call_count);
    explode->columns = ARENA_ARRAY(arena, Value, node->schema.count);
    for (size_t i = 0; i < node->explode.call_count; i++) {
        const BoundCall *call = &node->explode.calls[i];
        explode->arguments[i] = eval_list_compile(call->arguments, call->argument_count, arena);
    }
    return &explode->base;
}
