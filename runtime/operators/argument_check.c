/* argument_check.c: tries the arguments of a table's aggregates before the repartition. An update
 * that fails here is undone in the table too. One that failed later would stay there, and the next
 * update of its key would take back a row that was never counted. */
#include "runtime/operators/aggregate_calls.h"
#include "runtime/operators/operators.h"

typedef struct ArgumentCheck {
    Operator base;
    size_t key_count;
    AggregateCalls calls;
} ArgumentCheck;

static Status check_push(Operator *op, const Row *row, Error *err)
{
    ArgumentCheck *check = (ArgumentCheck *)op;
    if (op->context->strict && !row->no_value && row_has_whole_key(row, check->key_count))
        aggregate_calls_evaluate(&check->calls, row->columns);
    return operator_push(op->next, row, err);
}

Operator *argument_check_new(const PlanNode *aggregate, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.push = check_push};
    ArgumentCheck *check = OPERATOR_NEW(ArgumentCheck, &ops, aggregate, next, context);
    check->key_count = schema_part(aggregate->schema, COLUMN_KEY).count;
    check->calls = aggregate_calls_new(&check->base, aggregate->aggregate.calls);
    return &check->base;
}
