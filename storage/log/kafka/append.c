/* log_append. Appends from any number of threads share one producer, and whichever of them is
 * waiting collects the delivery reports for all. */
#include "base/check.h"
#include "base/clock.h"
#include "storage/log/kafka/kafka.h"
#include "storage/log/kafka/producer.h"

enum {
    REPORT_WAIT_MS = 1000,
    LONGEST_APPEND_MS = 20000,
};

Status kafka_open_appender(KafkaLog *log, KafkaClient **appender, Error *err)
{
    static const LogSetting settings[] = {{"linger.ms", "1"}};
    /* Every record gets a report, so this bounds an append. */
    KafkaRole role = {RD_KAFKA_PRODUCER, settings, COUNT_OF(settings),
                      .longest_delivery_ms = LONGEST_APPEND_MS};
    return kafka_client_open(&log->options, &role, (Waker){0}, appender, err);
}

static bool is_spent(const KafkaClient *producer)
{
    return rd_kafka_fatal_error(producer->handle, NULL, 0) != RD_KAFKA_RESP_ERR_NO_ERROR;
}

/* An idempotent producer that has lost track of its sequence numbers refuses everything after. */
static Status replace_if_spent(KafkaLog *log, Error *err)
{
    CHECK(pthread_rwlock_rdlock(&log->appender_lock) == 0);
    bool spent = is_spent(log->appender);
    CHECK(pthread_rwlock_unlock(&log->appender_lock) == 0);
    if (!spent)
        return STATUS_OK;

    KafkaClient *spare;
    TRY(kafka_open_appender(log, &spare, err));
    CHECK(pthread_rwlock_wrlock(&log->appender_lock) == 0);
    KafkaClient *old = log->appender;
    log->appender = spare;
    CHECK(pthread_rwlock_unlock(&log->appender_lock) == 0);
    kafka_clients_close(&old, 1);
    return STATUS_OK;
}

/* Called with the monitor, which it lets go meanwhile. */
static void collect_report(KafkaLog *log)
{
    log->awaiting_reports = true;
    monitor_unlock(&log->monitor);
    rd_kafka_event_t *event = rd_kafka_queue_poll(log->appender->events, REPORT_WAIT_MS);
    monitor_lock(&log->monitor);
    if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR)
        kafka_settle(event);
    rd_kafka_event_destroy(event);
    log->awaiting_reports = false;
    monitor_wake_all(&log->monitor);
}

static void await_receipts(KafkaLog *log, const Receipt *receipts, size_t count)
{
    monitor_lock(&log->monitor);
    for (size_t i = 0; i < count; i++) {
        while (receipts[i].pending_records > 0) {
            if (log->awaiting_reports)
                monitor_wait(&log->monitor, CLOCK_NEVER);
            else
                collect_report(log);
        }
    }
    monitor_unlock(&log->monitor);
}

/* This fails early where the producer would wait, and refreshes what it knows of a topic that was
 * recreated. */
static Status check_destinations(KafkaLog *log, const LogBatch *batches, size_t count, Error *err)
{
    LogTopic topic = {0};
    for (size_t i = 0; i < count; i++)
        TRY(kafka_find_partition(log, log->appender, batches[i].topic, batches[i].partition, &topic,
                                 err));
    return STATUS_OK;
}

/* What is left to send of a batch. */
typedef struct Remainder {
    Bytes encoded;
    size_t most_bytes; /* That its topic takes at once. */
} Remainder;

/* A topic's limit applies to all that the producer sends it together. */
static Status learn_limits(Log *log, const LogBatch *batches, size_t count, Remainder *remainders,
                           Error *err)
{
    const char *topic = NULL;
    LogSizeLimit limit = {.bytes = INT32_MAX};
    for (size_t i = 0; i < count; i++) {
        if (batches[i].record_count > 1 &&
            (topic == NULL || strcmp(topic, batches[i].topic) != 0)) {
            topic = batches[i].topic;
            /* A broker may not have heard of a new topic yet. */
            if (kafka_size_limit(log, topic, &limit, err) != STATUS_OK &&
                err->kind != ERROR_NOT_FOUND)
                return STATUS_ERROR;
        }
        remainders[i] = (Remainder){buffer_bytes(&batches[i].encoded), limit.bytes};
    }
    return STATUS_OK;
}

/* The next records that fit together, or one that does not fit at all. It borrows from `batch`. */
static LogBatch take_slice(const LogBatch *batch, Remainder *remainder)
{
    LogBatch slice = {.topic = batch->topic, .partition = batch->partition};
    Bytes rest = remainder->encoded;
    size_t size = 0;
    LogRecord record;
    Bytes encoded_headers;
    while (log_batch_next(&rest, &record, &encoded_headers)) {
        size += log_record_size(&record, NULL, 0);
        for (LogHeader header; log_header_next(&encoded_headers, &header);)
            size += LOG_HEADER_FRAMING_BYTES + header.key.length + header.value.length;
        if (slice.record_count > 0 && size > remainder->most_bytes)
            break;
        slice.record_count++;
        slice.encoded.length = remainder->encoded.length - rest.length;
    }
    slice.encoded.data = (char *)remainder->encoded.data;
    remainder->encoded = bytes_after(remainder->encoded, slice.encoded.length);
    return slice;
}

/* Sends a slice of each batch that has one, and waits for them. */
static Status deliver_slices(KafkaLog *log, LogBatch *batches, Remainder *remainders, size_t count,
                             bool *has_more, Error *err)
{
    Receipt *receipts = MEMORY_ARRAY(Receipt, count);
    Status status = STATUS_OK;
    *has_more = false;
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        if (remainders[i].encoded.length == 0)
            continue;
        LogBatch slice = take_slice(&batches[i], &remainders[i]);
        status = kafka_produce(log->appender, &slice, &receipts[i], NULL, err);
        *has_more |= remainders[i].encoded.length > 0;
    }
    await_receipts(log, receipts, count);
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        if (receipts[i].end_offset > 0)
            batches[i].end_offset = receipts[i].end_offset;
        if (receipts[i].failure != RD_KAFKA_RESP_ERR_NO_ERROR)
            status = kafka_refusal(log->appender, receipts[i].failure, batches[i].topic, err);
    }
    free(receipts);
    return status;
}

static Status deliver(KafkaLog *log, LogBatch *batches, Remainder *remainders, size_t count,
                      Error *err)
{
    CHECK(pthread_rwlock_rdlock(&log->appender_lock) == 0);
    Status status = check_destinations(log, batches, count, err);
    for (bool has_more = true; has_more && status == STATUS_OK;)
        status = deliver_slices(log, batches, remainders, count, &has_more, err);
    CHECK(pthread_rwlock_unlock(&log->appender_lock) == 0);
    return status;
}

Status kafka_append(Log *base, LogBatch *batches, size_t count, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    TRY(replace_if_spent(log, err));
    Remainder *remainders = MEMORY_ARRAY(Remainder, count);
    Status status = learn_limits(base, batches, count, remainders, err);
    if (status == STATUS_OK)
        status = deliver(log, batches, remainders, count, err);
    free(remainders);
    return status;
}
