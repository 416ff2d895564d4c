/* sink.c: encodes rows in the sink's formats, for its topic. */
#include "runtime/operators/encoder_probe.h"
#include "runtime/operators/operators.h"

typedef struct Sink {
    Operator base;
    RecordCodec *codec;
    Outbox *outbox;
} Sink;

static Status sink_prepare(Operator *op, Error *err)
{
    const Source *target = op->node->sink.source;
    if (encoder_probe(((Sink *)op)->codec, target, false, &op->context->scratch, err) != STATUS_OK)
        return error_wrap(err, "cannot write to topic %s", target->topic);
    return STATUS_OK;
}

static Status sink_push(Operator *op, const Row *row, Error *err)
{
    Sink *sink = (Sink *)op;
    int64_t timestamp_ms;
    if (record_timestamp(sink->codec, row, &timestamp_ms, err) != STATUS_OK) {
        if (op->context->strict)
            return fault_raise(op->context, FAULT_PROCESSING, op->node, err);
        op->context->counters.bad_records++;
        operator_warn(op, "a row with no valid timestamp is skipped", err, row->columns);
        return STATUS_OK;
    }
    LogRecord record;
    Bytes placement_key;
    if (record_encode(sink->codec, row, &record, &placement_key, err) != STATUS_OK)
        return fault_raise(op->context, FAULT_PRODUCTION, op->node, err);
    record.timestamp_ms = timestamp_ms;
    /* A thinned update stands for many records, so it has no one's headers. */
    size_t header_count = sink->outbox->thins ? 0 : op->context->header_count;
    size_t size = log_record_size(&record, op->context->headers, header_count);
    if (size > sink->outbox->limit.bytes)
        return fault_too_large(op->context, op->node, op->node->sink.source->topic,
                               sink->outbox->limit, size, err);
    outbox_add_by_key(sink->outbox, placement_key, &record, op->context->headers, header_count);
    op->context->counters.records_out++;
    return STATUS_OK;
}

static void sink_close(Operator *op)
{
    record_codec_free(((Sink *)op)->codec);
}

Operator *sink_new(const PlanNode *node, Outbox *outbox, OperatorContext *context)
{
    static const OperatorOps ops = {
        .prepare = sink_prepare, .push = sink_push, .close = sink_close};
    Sink *sink = OPERATOR_NEW(Sink, &ops, node, NULL, context);
    sink->codec = record_codec_new(node->sink.source, NULL);
    sink->outbox = outbox;
    return &sink->base;
}
