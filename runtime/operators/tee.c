/* tee.c: gives each row of a source that is read twice to one reader and then to the other. */
#include "runtime/operators/operators.h"

typedef struct Tee {
    Operator base;
    Operator *second;
} Tee;

static Status tee_push(Operator *op, const Row *row, Error *err)
{
    TRY(operator_push(op->next, row, err));
    return operator_push(((Tee *)op)->second, row, err);
}

Operator *tee_new(const PlanNode *node, Operator *first, Operator *second, OperatorContext *context)
{
    static const OperatorOps ops = {.push = tee_push};
    Tee *tee = OPERATOR_NEW(Tee, &ops, node, first, context);
    tee->second = second;
    return &tee->base;
}
