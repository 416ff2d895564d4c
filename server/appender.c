#include "server/appender.h"

#include "server/engine_parts.h"

Appender appender_new(Engine *engine, const char *topic, int32_t partition_count)
{
    /* The single-threaded runtime expects every record on partition 0. */
    int32_t count = engine->single_threaded ? 1 : partition_count;
    Appender appender = {engine, MEMORY_ARRAY(LogBatch, (size_t)count), count};
    for (int32_t i = 0; i < count; i++)
        appender.batches[i] = (LogBatch){.topic = topic, .partition = i};
    return appender;
}

void appender_free(Appender *appender)
{
    for (int32_t i = 0; i < appender->partition_count; i++)
        log_batch_free(&appender->batches[i]);
    free(appender->batches);
}

static int32_t choose_partition(const Appender *appender, Bytes key)
{
    if (key.data != NULL)
        return log_partition_for_key(key, appender->partition_count);
    unsigned turn = atomic_fetch_add(&appender->engine->keyless_count, 1);
    return (int32_t)(turn % (unsigned)appender->partition_count);
}

void appender_add(Appender *appender, const JsonRecord *record)
{
    LogBatch *batch = &appender->batches[choose_partition(appender, record->placement_key)];
    log_batch_append(batch, &record->record, record->headers, record->header_count);
}

Status appender_write(Appender *appender, Error *err)
{
    size_t filled_count = 0;
    for (int32_t i = 0; i < appender->partition_count; i++) {
        LogBatch batch = appender->batches[i];
        if (batch.record_count == 0)
            continue;
        appender->batches[i] = appender->batches[filled_count];
        appender->batches[filled_count++] = batch;
    }
    if (filled_count == 0)
        return STATUS_OK;
    return log_append(appender->engine->log, appender->batches, filled_count, err);
}
