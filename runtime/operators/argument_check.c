/* argument_check.c: tries the arguments of a table's aggregates before the repartition. An update
 * that fails here is undone in the table too. One that failed later would stay there, and the next
 * update of its key would take back a row that was never counted. */
#include "runtime/operators/operators.h"

typedef struct ArgumentCheck {
    Operator base;
    size_t key_count;
    EvalList *arguments; /* For each call. */
} ArgumentCheck;

static Status check_push(Operator *op, const Row *row, Error *err)
{
    ArgumentCheck *check = (ArgumentCheck *)op;
    if (op->context->strict && !row->no_value && row_has_whole_key(row, check->key_count)) {
        for (size_t i = 0; i < op->node->aggregate.call_count; i++)
            operator_evaluate_list(op, &check->arguments[i], row->columns);
    }
    return operator_push(op->next, row, err);
}

Operator *argument_check_new(const PlanNode *aggregate, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.push = check_push};
    ArgumentCheck *check = OPERATOR_NEW(ArgumentCheck, &ops, aggregate, next, context);
    check->key_count = schema_part(aggregate->schema, COLUMN_KEY).count;
    check->arguments = ARENA_ARRAY(&context->arena, EvalList, aggregate->aggregate.call_count);
    for (size_t i = 0; i < aggregate->aggregate.call_count; i++) {
        const BoundCall *call = &aggregate->aggregate.calls[i];
        check->arguments[i] =
            eval_list_compile(call->arguments, call->argument_count, &context->arena);
    }
    return &check->base;
}
