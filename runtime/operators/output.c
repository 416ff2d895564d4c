/* output.c: hands the rows of a push or pull query to whoever serves its client. */
#include "runtime/operators/operators.h"

typedef struct Output {
    Operator base;
    const RowReceiver *receiver;
} Output;

static Status output_push(Operator *op, const Row *row, Error *err)
{
    (void)err;
    /* Only in a table does a missing value mean something to a client. */
    if (row->no_value && !op->node->is_table)
        return STATUS_OK;
    const RowReceiver *receiver = ((Output *)op)->receiver;
    receiver->row(receiver->context, row->columns, row->no_value);
    op->context->counters.records_out++;
    return STATUS_OK;
}

Operator *output_new(const PlanNode *node, const RowReceiver *receiver, OperatorContext *context)
{
    static const OperatorOps ops = {.push = output_push};
    Output *output = OPERATOR_NEW(Output, &ops, node, NULL, context);
    output->receiver = receiver;
    return &output->base;
}
