#include "runtime/task/redecode.h"

#include "runtime/task/input.h"

typedef struct Redecode {
    Operator base;
    StageInput layout;
    Input decoder; /* It has no reader. */
} Redecode;

static Status redecode_push(Operator *op, const Row *cue, Error *err)
{
    (void)cue;
    OperatorContext *context = op->context;
    Input *decoder = &((Redecode *)op)->decoder;
    LogRecord record = *context->record;
    record.offset = context->origin->offset;
    decoder->partition = context->origin->partition;
    Row row;
    TRY(fault_check(context, err));
    if (input_decode(decoder, &record, context->headers, &context->scratch, decoder->columns, &row,
                     err) != STATUS_OK)
        return fault_raise(context, FAULT_DESERIALIZATION, op->node, err);
    return row.no_key && op->node->is_table ? STATUS_OK : operator_push(op->next, &row, err);
}

static void redecode_close(Operator *op)
{
    input_free(&((Redecode *)op)->decoder);
}

Operator *redecode_new(const PlanNode *node, SchemaCache *schemas, Operator *next,
                       OperatorContext *context)
{
    static const OperatorOps ops = {.push = redecode_push, .close = redecode_close};
    Redecode *redecode = OPERATOR_NEW(Redecode, &ops, node, next, context);
    redecode->layout = (StageInput){
        .node = node, .topic = node->source.source->topic, .needed = node->source.needed};
    input_init(&redecode->decoder, &(InputSpan){.layout = &redecode->layout}, false, NULL, schemas);
    return &redecode->base;
}
