/* sink.c: encodes rows in the sink's formats, for its topic. */
#include "runtime/operators/encoder_probe.h"
#include "runtime/operators/operators.h"

typedef struct Sink {
    Operator base;
    RecordCodec *codec;
    Outbox *outbox;
    Router *router;
    int route_column; /* -1 without ROUTE_BY, as is the next without HEADERS_FROM. */
    int headers_column;
} Sink;

typedef struct Headers {
    const LogHeader *items;
    size_t count;
} Headers;

static Status sink_prepare(Operator *op, Error *err)
{
    const Source *target = op->node->sink.source;
    if (encoder_probe(((Sink *)op)->codec, target, false, &op->context->scratch, err) != STATUS_OK)
        return error_wrap(err, "cannot write to topic %s", target->topic);
    return STATUS_OK;
}

/* `column` is an ARRAY of STRUCT<key, value>. */
static Status read_headers(Operator *op, Value column, Headers *headers, Error *err)
{
    size_t count = column.present ? column.length : 0;
    LogHeader *items = ARENA_ARRAY(&op->context->scratch, LogHeader, count);
    for (size_t i = 0; i < count; i++) {
        const Value *fields = column.items[i].items;
        if (!column.items[i].present || !fields[0].present) {
            error_fill(err, ERROR_RECORD, (Span){0}, "header %zu in %s has no key", i + 1,
                       op->node->sink.source->headers_from);
            return fault_raise(op->context, FAULT_PRODUCTION, op->node, err);
        }
        items[i].key = value_bytes(fields[0]);
        items[i].value = fields[1].present ? value_bytes(fields[1]) : BYTES_ABSENT;
    }
    *headers = (Headers){items, count};
    return STATUS_OK;
}

static Status pass_headers_on(Operator *op, Headers *headers, Error *err)
{
    RecordHeaders *source = op->context->headers;
    if (record_headers_parse(source, err) != STATUS_OK)
        return fault_raise(op->context, FAULT_DESERIALIZATION, op->node, err);
    *headers = (Headers){source->items, source->count};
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
    Outbox *outbox = sink->outbox;
    if (sink->route_column >= 0)
        TRY(router_choose(sink->router, op, row->columns[sink->route_column], &outbox, err));
    /* A thinned update stands for many records, so it has no one's headers. */
    Headers headers = {0};
    if (sink->headers_column >= 0)
        TRY(read_headers(op, row->columns[sink->headers_column], &headers, err));
    else if (op->context->headers != NULL && !outbox->thins)
        TRY(pass_headers_on(op, &headers, err));
    size_t size = log_record_size(&record, headers.items, headers.count);
    if (size > outbox->limit.bytes)
        return fault_too_large(op->context, op->node, outbox->batches[0].topic, outbox->limit, size,
                               err);
    outbox_add_by_key(outbox, placement_key, &record, headers.items, headers.count);
    op->context->counters.records_out++;
    return STATUS_OK;
}

static void sink_close(Operator *op)
{
    record_codec_free(((Sink *)op)->codec);
}

static int find_column(const Source *target, const char *name)
{
    return name != NULL ? schema_find(target->schema, name) : -1;
}

Operator *sink_new(const PlanNode *node, Outbox *outbox, Router *router, OperatorContext *context)
{
    static const OperatorOps ops = {
        .prepare = sink_prepare, .push = sink_push, .close = sink_close};
    Sink *sink = OPERATOR_NEW(Sink, &ops, node, NULL, context);
    sink->codec = record_codec_new(node->sink.source, NULL);
    sink->outbox = outbox;
    sink->router = router;
    sink->route_column = find_column(node->sink.source, node->sink.source->route_by);
    sink->headers_column = find_column(node->sink.source, node->sink.source->headers_from);
    return &sink->base;
}
