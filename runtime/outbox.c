#include "runtime/outbox.h"

#include "base/check.h"
#include "base/hash.h"

enum {
    KEYLESS_RUN_BYTES = 16 * 1024,
    LARGE_BATCH_BYTES = 128 * 1024,
};

void outbox_init(Outbox *outbox, const char *topic, int32_t partition_count, int32_t task_partition)
{
    *outbox = (Outbox){
        .partition_count = partition_count,
        .tally = {.keyless_partition = task_partition % partition_count},
    };
    outbox_add_topic(outbox, topic, partition_count);
}

void outbox_add_topic(Outbox *outbox, const char *topic, int32_t partition_count)
{
    size_t count = (size_t)outbox->batch_count + (size_t)partition_count;
    outbox->batches = memory_resize(outbox->batches, count, sizeof(LogBatch));
    for (int32_t partition = 0; partition < partition_count; partition++)
        outbox->batches[outbox->batch_count++] = (LogBatch){.topic = topic, .partition = partition};
}

OutboxTopic outbox_find_topic(const Outbox *outbox, const char *topic)
{
    OutboxTopic found = {0};
    for (int32_t i = outbox->batch_count; i-- > 0;) {
        if (strcmp(outbox->batches[i].topic, topic) == 0)
            found = (OutboxTopic){i, found.partition_count + 1};
    }
    return found;
}

void outbox_free(Outbox *outbox)
{
    for (int32_t i = 0; i < outbox->batch_count; i++)
        log_batch_free(&outbox->batches[i]);
    free(outbox->batches);
}

__attribute__((cold, noinline)) static void note_batch(Undo *undo, LogBatch *batch)
{
    undo_note(undo, &batch->record_count, sizeof batch->record_count);
    undo_note(undo, &batch->encoded.length, sizeof batch->encoded.length);
}

static inline void append(Outbox *outbox, int32_t partition, const LogRecord *record,
                          const LogHeader *headers, size_t header_count)
{
    LogBatch *batch = &outbox->batches[partition];
    size_t length_before = batch->encoded.length;
    if (__builtin_expect(outbox->undo != NULL, 0))
        note_batch(outbox->undo, batch);
    log_batch_append(batch, record, headers, header_count);
    outbox->tally.waiting_bytes += batch->encoded.length - length_before;
}

void outbox_add(Outbox *outbox, int32_t batch, const LogRecord *record)
{
    append(outbox, batch, record, NULL, 0);
}

static void end_keyless_run(Outbox *outbox)
{
    outbox->tally.keyless_partition =
        (outbox->tally.keyless_partition + 1) % outbox->partition_count;
    outbox->tally.keyless_bytes = 0;
}

void outbox_add_by_key(Outbox *outbox, Bytes placement_key, const LogRecord *record,
                       const LogHeader *headers, size_t header_count)
{
    if (placement_key.data != NULL) {
        append(outbox, log_partition_for_key(placement_key, outbox->partition_count), record,
               headers, header_count);
        return;
    }
    append(outbox, outbox->tally.keyless_partition, record, headers, header_count);
    outbox->tally.keyless_bytes += record->value.length + 1;
    if (outbox->tally.keyless_bytes >= KEYLESS_RUN_BYTES)
        end_keyless_run(outbox);
}

typedef struct Update {
    Bytes key;
    Bytes encoded;
    bool replaced;
} Update;

/* Marks all but the last update of each key. */
static void mark_replaced(Update *updates, size_t count)
{
    size_t slot_count = 2 * count;
    Update **latest = MEMORY_ARRAY(Update *, slot_count);
    for (size_t i = 0; i < count; i++) {
        Bytes key = updates[i].key;
        if (key.data == NULL)
            continue;
        size_t slot = hash_key(key) % slot_count;
        while (latest[slot] != NULL && !bytes_equal(latest[slot]->key, key))
            slot = (slot + 1) % slot_count;
        if (latest[slot] != NULL)
            latest[slot]->replaced = true;
        latest[slot] = &updates[i];
    }
    free((void *)latest);
}

static void thin_batch(LogBatch *batch)
{
    size_t count = batch->record_count;
    Update *updates = MEMORY_ARRAY(Update, count);
    Bytes rest = buffer_bytes(&batch->encoded);
    for (size_t i = 0; i < count; i++) {
        const char *start = rest.data;
        LogRecord record;
        Bytes headers;
        CHECK(log_batch_next(&rest, &record, &headers));
        updates[i] = (Update){record.key, {start, (size_t)(rest.data - start)}, false};
    }
    mark_replaced(updates, count);

    batch->record_count = 0;
    batch->encoded.length = 0;
    for (size_t i = 0; i < count; i++) {
        if (updates[i].replaced)
            continue;
        Bytes kept = updates[i].encoded;
        memmove(batch->encoded.data + batch->encoded.length, kept.data, kept.length);
        batch->encoded.length += kept.length;
        batch->record_count++;
    }
    free(updates);
}

size_t outbox_thin(Outbox *outbox)
{
    size_t dropped = 0;
    outbox->tally.waiting_bytes = 0;
    for (int32_t i = 0; i < outbox->batch_count; i++) {
        LogBatch *batch = &outbox->batches[i];
        size_t count_before = batch->record_count;
        if (count_before > 1)
            thin_batch(batch);
        dropped += count_before - batch->record_count;
        outbox->tally.waiting_bytes += batch->encoded.length;
    }
    return dropped;
}

static Status send_batches(Outbox *outbox, size_t least_bytes, LogSession *session, Error *err)
{
    for (int32_t i = 0; i < outbox->batch_count && outbox->tally.waiting_bytes >= least_bytes;
         i++) {
        LogBatch *batch = &outbox->batches[i];
        size_t bytes = batch->encoded.length;
        if (bytes < least_bytes)
            continue;
        TRY(log_session_send(session, batch, err));
        log_batch_clear(batch);
        outbox->tally.waiting_bytes -= bytes;
    }
    return STATUS_OK;
}

Status outbox_send(Outbox *outbox, LogSession *session, Error *err)
{
    if (outbox->tally.keyless_bytes > 0)
        end_keyless_run(outbox);
    return send_batches(outbox, 1, session, err);
}

Status outbox_send_large(Outbox *outbox, LogSession *session, Error *err)
{
    return send_batches(outbox, LARGE_BATCH_BYTES, session, err);
}
