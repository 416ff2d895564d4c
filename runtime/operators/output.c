/* output.c: hands the rows of a push or pull query to whoever serves its client. */
#include "runtime/operators/operators.h"

enum {
    FULL_HELD_ROWS = 1024
};

typedef struct HeldRow {
    const Value *columns;
    bool deleted;
} HeldRow;

typedef struct Output {
    Operator base;
    const RowReceiver *receiver;
    /* A client cannot give a row back, so one that may be undone waits for the end of the turn. */
    VECTOR(HeldRow) held;
    Arena held_arena;
} Output;

static void hold_row(Output *output, const Row *row)
{
    OperatorContext *context = output->base.context;
    Schema schema = context->plan->output;
    Value *columns = ARENA_ARRAY(&output->held_arena, Value, schema.count);
    for (size_t i = 0; i < schema.count; i++)
        columns[i] = value_copy(&output->held_arena, schema.columns[i].type, row->columns[i]);
    undo_note(context->undo, &output->held.count, sizeof output->held.count);
    VECTOR_PUSH(&output->held, (HeldRow){columns, row->no_value});
}

static Status output_push(Operator *op, const Row *row, Error *err)
{
    (void)err;
    Output *output = (Output *)op;
    /* Only in a table does a missing value mean something to a client. */
    if (row->no_value && !op->node->is_table)
        return STATUS_OK;
    const RowReceiver *receiver = output->receiver;
    if (op->context->undo != NULL)
        hold_row(output, row);
    else
        receiver->row(receiver->context, row->columns, row->no_value);
    op->context->receiver_is_full =
        output->held.count >= FULL_HELD_ROWS || receiver->congested(receiver->context);
    op->context->counters.records_out++;
    return STATUS_OK;
}

static Status output_end_turn(Operator *op, Error *err)
{
    (void)err;
    Output *output = (Output *)op;
    for (size_t i = 0; i < output->held.count; i++) {
        HeldRow row = output->held.items[i];
        output->receiver->row(output->receiver->context, row.columns, row.deleted);
    }
    output->held.count = 0;
    arena_reset(&output->held_arena);
    return STATUS_OK;
}

static void output_close(Operator *op)
{
    Output *output = (Output *)op;
    VECTOR_FREE(&output->held);
    arena_free(&output->held_arena);
}

Operator *output_new(const PlanNode *node, const RowReceiver *receiver, OperatorContext *context)
{
    static const OperatorOps ops = {
        .push = output_push,
        .end_turn = output_end_turn,
        .close = output_close,
    };
    Output *output = OPERATOR_NEW(Output, &ops, node, NULL, context);
    output->receiver = receiver;
    return &output->base;
}
