#include "runtime/outbox.h"

enum {
    KEYLESS_RUN_BYTES = 16 * 1024
};

void outbox_init(Outbox *outbox, const char *topic, int32_t partition_count, int32_t task_partition)
{
    *outbox = (Outbox){
        .batches = MEMORY_ARRAY(LogBatch, (size_t)partition_count),
        .partition_count = partition_count,
        .keyless_partition = task_partition % partition_count,
    };
    for (int32_t partition = 0; partition < partition_count; partition++)
        outbox->batches[partition] = (LogBatch){.topic = topic, .partition = partition};
}

void outbox_free(Outbox *outbox)
{
    for (int32_t partition = 0; partition < outbox->partition_count; partition++)
        log_batch_free(&outbox->batches[partition]);
    free(outbox->batches);
}

static void append(Outbox *outbox, int32_t partition, const LogRecord *record,
                   const LogHeader *headers, size_t header_count)
{
    LogBatch *batch = &outbox->batches[partition];
    size_t length_before = batch->encoded.length;
    log_batch_append(batch, record, headers, header_count);
    outbox->waiting_bytes += batch->encoded.length - length_before;
}

void outbox_add(Outbox *outbox, int32_t partition, const LogRecord *record)
{
    append(outbox, partition, record, NULL, 0);
}

static void end_keyless_run(Outbox *outbox)
{
    outbox->keyless_partition = (outbox->keyless_partition + 1) % outbox->partition_count;
    outbox->keyless_bytes = 0;
}

void outbox_add_by_key(Outbox *outbox, Bytes placement_key, const LogRecord *record,
                       const LogHeader *headers, size_t header_count)
{
    if (placement_key.data != NULL) {
        append(outbox, log_partition_for_key(placement_key, outbox->partition_count), record,
               headers, header_count);
        return;
    }
    append(outbox, outbox->keyless_partition, record, headers, header_count);
    outbox->keyless_bytes += record->value.length + 1;
    if (outbox->keyless_bytes >= KEYLESS_RUN_BYTES)
        end_keyless_run(outbox);
}

Status outbox_send(Outbox *outbox, LogSession *session, Error *err)
{
    if (outbox->waiting_bytes == 0)
        return STATUS_OK;
    for (int32_t partition = 0; partition < outbox->partition_count; partition++) {
        LogBatch *batch = &outbox->batches[partition];
        if (batch->record_count > 0) {
            TRY(log_session_send(session, batch, err));
            log_batch_clear(batch);
        }
    }
    outbox->waiting_bytes = 0;
    if (outbox->keyless_bytes > 0)
        end_keyless_run(outbox);
    return STATUS_OK;
}
