/* changes.c: turns a table's updates into events. A deletion is a row with NULLs after its key. */
#include "runtime/operators/operators.h"

static Status changes_push(Operator *op, const Row *row, Error *err)
{
    Row event = *row;
    event.previous = NULL;
    event.no_value = false;
    return operator_push(op->next, &event, err);
}

Operator *changes_new(const PlanNode *node, Operator *next, OperatorContext *context)
{
    static const OperatorOps ops = {.push = changes_push};
    Operator *op = OPERATOR_NEW(Operator, &ops, node, next, context);
    op->wants_previous = false;
    return op;
}
