#include "storage/log/kafka/reader.h"

#include <inttypes.h>

#include "base/check.h"
#include "base/logging.h"

static void on_records(rd_kafka_t *handle, void *context)
{
    (void)handle;
    waker_wake(((KafkaReader *)context)->waker);
}

Status kafka_reader_open(const LogOps *ops, KafkaClient *consumer, Prefetch limit,
                         const LogReaderOptions *options, KafkaReader **reader, Error *err)
{
    LogPosition start = options->start;
    rd_kafka_topic_t *topic = rd_kafka_topic_new(consumer->handle, start.topic, NULL);
    if (topic == NULL)
        return kafka_error(consumer, rd_kafka_last_error(), NULL, err, "cannot read topic '%s'",
                           start.topic);
    rd_kafka_queue_t *queue =
        rd_kafka_queue_get_partition(consumer->handle, start.topic, start.partition);
    if (queue == NULL) {
        rd_kafka_topic_destroy(topic);
        return log_error_no_partition(err, start.topic, start.partition);
    }

    KafkaReader *opened = MEMORY_NEW(KafkaReader);
    opened->base.ops = ops;
    opened->consumer = consumer;
    opened->topic = topic;
    opened->partition = start.partition;
    opened->queue = queue;
    opened->strict = options->strict;
    opened->waker = options->waker;
    opened->next_offset = start.offset;
    opened->limit = limit;
    /* Each assignment would otherwise forward the queue to the consumer's own. */
    rd_kafka_queue_forward(queue, NULL);
    rd_kafka_queue_cb_event_enable(queue, on_records, opened);
    *reader = opened;
    return STATUS_OK;
}

static void release_messages(KafkaReader *reader)
{
    for (size_t i = 0; i < reader->count; i++)
        rd_kafka_message_destroy(reader->messages[i]);
    reader->count = 0;
}

void kafka_reader_close(KafkaReader *reader)
{
    rd_kafka_queue_cb_event_enable(reader->queue, NULL, NULL);
    release_messages(reader);
    rd_kafka_queue_destroy(reader->queue);
    rd_kafka_topic_destroy(reader->topic);
    free(reader);
}

/* What the broker's latest answer said of the partition; negative where it has not said. */
typedef struct Watermarks {
    int64_t low;
    int64_t high;
} Watermarks;

static Watermarks cached_watermarks(const KafkaReader *reader)
{
    Watermarks marks;
    if (rd_kafka_get_watermark_offsets(reader->consumer->handle, rd_kafka_topic_name(reader->topic),
                                       reader->partition, &marks.low, &marks.high))
        return (Watermarks){-1, -1};
    return marks;
}

/* Compaction and transaction markers leave gaps. But a step back, or one over offsets that the log
 * no longer has, is librdkafka going to the start because the offset was out of range. */
static Status check_jump(const KafkaReader *reader, int64_t offset, Watermarks marks, Error *err)
{
    int64_t expected = reader->next_offset;
    if (expected == LOG_NO_OFFSET || (offset > expected && marks.low <= expected))
        return STATUS_OK;
    LogPosition wanted = {rd_kafka_topic_name(reader->topic), reader->partition, expected, NULL};
    return log_report_out_of_range(wanted, reader->strict, err);
}

static Status fail(const KafkaReader *reader, rd_kafka_resp_err_t code, const char *detail,
                   Error *err)
{
    return kafka_error(reader->consumer, code, detail, err,
                       "cannot read partition %" PRId32 " of topic '%s'", reader->partition,
                       rd_kafka_topic_name(reader->topic));
}

static Status take_notice(KafkaReader *reader, const rd_kafka_message_t *notice, Watermarks marks,
                          Error *err)
{
    if (notice->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        if (notice->offset != reader->next_offset)
            TRY(check_jump(reader, notice->offset, marks, err));
        reader->next_offset = notice->offset;
        reader->at_end = true;
        return STATUS_OK;
    }
    if (kafka_is_transient(notice->err)) {
        LOG_DEBUG("librdkafka: %s", rd_kafka_message_errstr(notice));
        return STATUS_OK;
    }
    return fail(reader, notice->err, rd_kafka_message_errstr(notice), err);
}

/* Turns the first `count` messages into records, and destroys those that are not. */
static Status take_messages(KafkaReader *reader, size_t count, Error *err)
{
    Watermarks marks = cached_watermarks(reader);
    Status status = STATUS_OK;
    for (size_t i = 0; i < count; i++) {
        rd_kafka_message_t *message = reader->messages[i];
        if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
            if (status == STATUS_OK)
                status = take_notice(reader, message, marks, err);
            rd_kafka_message_destroy(message);
            continue;
        }
        if (message->offset != reader->next_offset && status == STATUS_OK)
            status = check_jump(reader, message->offset, marks, err);
        reader->next_offset = message->offset + 1;
        /* This knows of the end a whole fetch sooner than the notice does. */
        reader->at_end = reader->next_offset == marks.high;
        reader->taken.bytes += (int64_t)message->len;
        reader->messages[reader->count] = message;
        reader->records[reader->count++] = (LogRecord){
            .key = {message->key, message->key_len},
            .value = {message->payload, message->len},
            .timestamp_ms = rd_kafka_message_timestamp(message, NULL),
            .offset = message->offset,
        };
    }
    return status;
}

/* A full queue holds at least the limit, so rousing the consumer after every half of that always
 * does so once while the queue has room and records left. */
static void keep_prefetching(KafkaReader *reader, int64_t offsets_passed)
{
    if (offsets_passed > 0)
        reader->taken.records += offsets_passed;
    if (reader->taken.records < reader->limit.records / 2 &&
        reader->taken.bytes < reader->limit.bytes / 2)
        return;
    reader->taken = (Prefetch){0};
    kafka_client_rouse(reader->consumer);
}

Status kafka_fetch(LogReader *base, LogFetch *fetch, Error *err)
{
    KafkaReader *reader = (KafkaReader *)base;
    release_messages(reader);
    size_t count;
    rd_kafka_resp_err_t code =
        kafka_consume(reader->queue, reader->messages, LOG_FETCH_RECORDS, &count);
    if (count > 0) {
        int64_t offset_before = reader->next_offset;
        TRY(take_messages(reader, count, err));
        keep_prefetching(reader, reader->next_offset - offset_before);
    }
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return fail(reader, code, NULL, err);
    /* The queue's callback speaks only of a queue that was empty. */
    if (count == LOG_FETCH_RECORDS && reader->count == 0)
        waker_wake(reader->waker);
    *fetch = (LogFetch){reader->records, reader->count, reader->next_offset, reader->at_end};
    return STATUS_OK;
}

Status kafka_headers(LogReader *base, size_t index, Arena *arena, const LogHeader **headers,
                     size_t *count, Error *err)
{
    KafkaReader *reader = (KafkaReader *)base;
    CHECK(index < reader->count);
    *headers = NULL;
    *count = 0;
    rd_kafka_headers_t *parsed;
    rd_kafka_resp_err_t code = rd_kafka_message_headers(reader->messages[index], &parsed);
    if (code == RD_KAFKA_RESP_ERR__NOENT)
        return STATUS_OK;
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return error_set(err, ERROR_RECORD, "the record's headers cannot be read: %s",
                         rd_kafka_err2str(code));

    *count = rd_kafka_header_cnt(parsed);
    LogHeader *converted = ARENA_ARRAY(arena, LogHeader, *count);
    for (size_t i = 0; i < *count; i++) {
        const char *name;
        const void *value;
        size_t length;
        CHECK(!rd_kafka_header_get_all(parsed, i, &name, &value, &length));
        converted[i] = (LogHeader){bytes_of(name), {value, length}};
    }
    *headers = converted;
    return STATUS_OK;
}
