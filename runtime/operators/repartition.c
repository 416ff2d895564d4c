/* repartition.c: packs rows for the partitions of their keys in an internal topic, and keeps the
 * tasks that read it told of this one's progress. */
#include "base/clock.h"
#include "runtime/formats/binary.h"
#include "runtime/operators/encoder_probe.h"
#include "runtime/operators/operators.h"

enum {
    FULL_PACK_BYTES = 64 * 1024,
    /* What a pack's record takes beside its rows: the log's framing, and a mark. */
    SPARE_BYTES = LOG_RECORD_FRAMING_BYTES + 16,
    /* Long enough that a task with steady traffic is never taken for idle between two rows. */
    IDLE_AFTER_MS = 1000,
    /* Another server can restart with no rebalance. Its tasks then wait to hear from this one. */
    REPEAT_MARK_AFTER_MS = 3000,
};

typedef struct Repartition {
    Operator base;
    PackLayout layout;
    Schema key;
    PackSender sender;
    StepClock *clock;
    Outbox *outbox;
    OutboxTopic topic;
    PackWriter *packs; /* For each partition; empty while it has no entry. */

    bool places_by_key;
    RecordCodec *placement; /* NULL if weir's own key encoding places the rows. */
    Source placement_source;
    Buffer key_bytes;

    bool sends_marks;
    bool pushed_since_seal;
    int64_t last_busy_ms;
    int64_t mark_due_ms; /* When one is sent even if it says nothing new. */
    Pace marked_pace;
    int64_t marked_time_ms;
} Repartition;

static PackWriter *open_pack(Repartition *repartition, int32_t partition)
{
    PackWriter *pack = &repartition->packs[partition];
    if (pack->bytes.length == 0)
        pack_begin(pack, &repartition->layout, repartition->sender);
    return pack;
}

static void send_pack(Repartition *repartition, int32_t partition)
{
    Buffer *bytes = &repartition->packs[partition].bytes;
    if (bytes->length == 0)
        return;
    LogRecord record = {.value = buffer_bytes(bytes), .timestamp_ms = clock_wall_ms()};
    outbox_add(repartition->outbox, repartition->topic.first_batch + partition, &record);
    if (repartition->base.context->undo != NULL)
        undo_note_buffer(repartition->base.context->undo, bytes);
    bytes->length = 0;
}

static Status place(Repartition *repartition, const Row *row, int32_t *partition, Error *err)
{
    Bytes key;
    if (repartition->placement != NULL) {
        Row key_only = {.columns = row->columns, .no_value = true};
        LogRecord record;
        Operator *op = &repartition->base;
        if (record_encode(repartition->placement, &key_only, &record, &key, err) != STATUS_OK)
            return fault_raise(op->context, FAULT_PRODUCTION, op->node, err);
    } else {
        repartition->key_bytes.length = 0;
        binary_key_encode(&repartition->key_bytes, repartition->key, row->columns);
        key = buffer_bytes(&repartition->key_bytes);
    }
    *partition = log_partition_for_key(key, repartition->topic.partition_count);
    return STATUS_OK;
}

static Status repartition_prepare(Operator *op, Error *err)
{
    Repartition *repartition = (Repartition *)op;
    if (repartition->placement == NULL)
        return STATUS_OK;
    return encoder_probe(repartition->placement, &repartition->placement_source, true,
                         &op->context->scratch, err);
}

__attribute__((cold, noinline)) static void note_pack(Undo *undo, PackWriter *pack)
{
    undo_note(undo, &pack->bytes.length, sizeof pack->bytes.length);
    undo_note(undo, &pack->last_timestamp_ms, sizeof pack->last_timestamp_ms);
    undo_note(undo, &pack->last_offset, sizeof pack->last_offset);
}

static inline void pack_row(Repartition *repartition, int32_t partition, const Row *row)
{
    Origin origin = operator_origin(repartition->base.context);
    pack_add_row(open_pack(repartition, partition), &repartition->layout, row, &origin,
                 repartition->clock->time.now_ms);
}

static bool pack_fits(const Repartition *repartition, const PackWriter *pack)
{
    return pack->bytes.length + SPARE_BYTES <= repartition->outbox->limit.bytes;
}

/* The row has made its pack too large, and may fit in one of its own. */
__attribute__((cold, noinline)) static Status repack_row(Repartition *repartition,
                                                         int32_t partition, const Row *row,
                                                         size_t length_before, Error *err)
{
    PackWriter *pack = &repartition->packs[partition];
    pack->bytes.length = length_before;
    send_pack(repartition, partition);
    pack_row(repartition, partition, row);
    if (pack_fits(repartition, pack))
        return STATUS_OK;
    size_t size = pack->bytes.length + SPARE_BYTES;
    pack->bytes.length = 0;
    const Outbox *outbox = repartition->outbox;
    return fault_too_large(repartition->base.context, repartition->base.node,
                           outbox->batches[repartition->topic.first_batch].topic, outbox->limit,
                           size, err);
}

static Status add_row(Repartition *repartition, int32_t partition, const Row *row, Error *err)
{
    PackWriter *pack = &repartition->packs[partition];
    if (repartition->base.context->undo != NULL)
        note_pack(repartition->base.context->undo, pack);
    size_t length_before = pack->bytes.length;
    pack_row(repartition, partition, row);
    if (!pack_fits(repartition, pack))
        return repack_row(repartition, partition, row, length_before, err);
    if (pack->bytes.length >= FULL_PACK_BYTES)
        send_pack(repartition, partition);
    return STATUS_OK;
}

static Status repartition_push(Operator *op, const Row *row, Error *err)
{
    Repartition *repartition = (Repartition *)op;
    bool has_key = row_has_whole_key(row, repartition->key.count);
    bool is_empty_event = row->no_value && !op->node->is_table;
    if ((!has_key || is_empty_event) && !op->node->repartition.keep_null_keys)
        return STATUS_OK;
    int32_t partition = repartition->sender.partition % repartition->topic.partition_count;
    if (repartition->places_by_key && (has_key || (!row->no_key && repartition->key.count > 1)))
        TRY(place(repartition, row, &partition, err));

    /* The combiner moves time on itself, once all that it holds has gone. */
    if (row->combined_rows == 0)
        stream_time_observe(&repartition->clock->time, row->timestamp_ms);
    repartition->pushed_since_seal = true;
    return add_row(repartition, partition, row, err);
}

static void mark_all_partitions(Repartition *repartition, Pace pace)
{
    for (int32_t partition = 0; partition < repartition->topic.partition_count; partition++)
        pack_add_mark(open_pack(repartition, partition), pace, repartition->clock->time.now_ms);
    repartition->marked_pace = pace;
    repartition->marked_time_ms = repartition->clock->time.now_ms;
}

static Status repartition_end_turn(Operator *op, Error *err)
{
    (void)err;
    Repartition *repartition = (Repartition *)op;
    /* Nobody waits for an idle sender, so one that finds a backlog says so before its next seal. */
    if (op->context->has_backlog && repartition->marked_pace == PACE_IDLE)
        mark_all_partitions(repartition, PACE_BEHIND);
    for (int32_t partition = 0; partition < repartition->topic.partition_count; partition++)
        send_pack(repartition, partition);
    return STATUS_OK;
}

static Pace current_pace(const Repartition *repartition, const Seal *seal)
{
    if (seal->inputs_ended)
        return PACE_FINISHED;
    if (seal->behind)
        return PACE_BEHIND;
    bool quiet = seal->now_ms >= repartition->last_busy_ms + IDLE_AFTER_MS;
    bool stays_idle = repartition->marked_pace == PACE_IDLE && !repartition->pushed_since_seal;
    return quiet || stays_idle || seal->flushing ? PACE_IDLE : PACE_CAUGHT_UP;
}

static Status repartition_seal(Operator *op, Seal *seal, Error *err)
{
    (void)err;
    Repartition *repartition = (Repartition *)op;
    if (!repartition->sends_marks)
        return STATUS_OK;
    if (repartition->pushed_since_seal)
        repartition->last_busy_ms = seal->now_ms;
    Pace pace = current_pace(repartition, seal);
    int64_t idle_at_ms = repartition->last_busy_ms + IDLE_AFTER_MS;
    if (pace == PACE_CAUGHT_UP && idle_at_ms < seal->next_ms)
        seal->next_ms = idle_at_ms;

    if (seal->now_ms >= repartition->mark_due_ms || repartition->pushed_since_seal ||
        pace != repartition->marked_pace ||
        repartition->clock->time.now_ms != repartition->marked_time_ms) {
        mark_all_partitions(repartition, pace);
        repartition->mark_due_ms =
            seal->is_shared ? seal->now_ms + REPEAT_MARK_AFTER_MS : CLOCK_NEVER;
    }
    if (repartition->mark_due_ms < seal->next_ms)
        seal->next_ms = repartition->mark_due_ms;
    repartition->pushed_since_seal = false;
    return STATUS_OK;
}

static void repartition_close(Operator *op)
{
    Repartition *repartition = (Repartition *)op;
    for (int32_t partition = 0; partition < repartition->topic.partition_count; partition++)
        buffer_free(&repartition->packs[partition].bytes);
    buffer_free(&repartition->key_bytes);
    if (repartition->placement != NULL)
        record_codec_free(repartition->placement);
}

Operator *repartition_new(const PlanNode *node, PackSender sender, bool sends_marks, Outbox *outbox,
                          OutboxTopic topic, OperatorContext *context)
{
    static const OperatorOps ops = {
        .prepare = repartition_prepare,
        .push = repartition_push,
        .end_turn = repartition_end_turn,
        .seal = repartition_seal,
        .close = repartition_close,
    };
    Repartition *repartition = OPERATOR_NEW(Repartition, &ops, node, NULL, context);
    repartition->base.wants_previous = node->is_table;
    repartition->layout = pack_layout_of(node);
    repartition->key = schema_part(node->schema, COLUMN_KEY);
    repartition->places_by_key = repartition->key.count > 0 && !node->repartition.keeps_partitions;
    repartition->sender = sender;
    repartition->clock = operator_take_clock(&repartition->base);
    repartition->outbox = outbox;
    repartition->topic = topic;
    repartition->packs = ARENA_ARRAY(&context->arena, PackWriter, (size_t)topic.partition_count);
    repartition->sends_marks = sends_marks;
    repartition->last_busy_ms = clock_monotonic_ms();

    const FormatSpec *key_format = &node->repartition.placement;
    if (key_format->format != NULL) {
        repartition->placement_source = (Source){
            .name = node->id,
            .schema = repartition->key,
            .key_format = *key_format,
            .value_format = {.format = key_format->format, .delimiter = key_format->delimiter},
            .timestamp_column = -1,
        };
        repartition->placement = record_codec_new(&repartition->placement_source, NULL);
    }
    return &repartition->base;
}
