#include "storage/log/kafka/producer.h"

#include "base/check.h"

enum {
    MESSAGE_OVERHEAD_BYTES = 200, /* What librdkafka allocates beside a record's own bytes. */
    MESSAGES_AT_ONCE = 256,
};

Status kafka_refusal(KafkaClient *producer, rd_kafka_resp_err_t code, const char *topic, Error *err)
{
    /* librdkafka's words blame the broker even when the limit was the producer's own. */
    bool too_large = code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE;
    kafka_fill_error(producer, code, too_large ? "a record or a batch is too large" : NULL, err,
                     "cannot write to topic '%s'", topic);
    if (too_large)
        error_fill_hint(err, "Raise the topic's max.message.bytes, and the server's "
                             "producer.message.max.bytes if that is set.");
    return STATUS_ERROR;
}

static rd_kafka_headers_t *convert_headers(Bytes encoded)
{
    rd_kafka_headers_t *headers = rd_kafka_headers_new(1);
    LogHeader header;
    while (log_header_next(&encoded, &header)) {
        const char *name = header.key.data != NULL ? header.key.data : "";
        CHECK(rd_kafka_header_add(headers, name, (ssize_t)header.key.length, header.value.data,
                                  (ssize_t)header.value.length) == RD_KAFKA_RESP_ERR_NO_ERROR);
    }
    return headers;
}

static rd_kafka_resp_err_t produce_record(rd_kafka_t *handle, rd_kafka_topic_t *topic,
                                          int32_t partition, const LogRecord *record,
                                          Bytes encoded_headers, Receipt *receipt)
{
    rd_kafka_headers_t *headers =
        encoded_headers.length > 0 ? convert_headers(encoded_headers) : NULL;
    /* librdkafka replaces a timestamp of 0 with the time of day. 1 is the nearest that it keeps. */
    int64_t timestamp_ms = record->timestamp_ms != 0 ? record->timestamp_ms : 1;
    rd_kafka_resp_err_t code =
        rd_kafka_producev(handle, RD_KAFKA_V_RKT(topic), RD_KAFKA_V_PARTITION(partition),
                          RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                          RD_KAFKA_V_KEY(record->key.data, record->key.length),
                          RD_KAFKA_V_VALUE((void *)record->value.data, record->value.length),
                          RD_KAFKA_V_TIMESTAMP(timestamp_ms), RD_KAFKA_V_HEADERS(headers),
                          RD_KAFKA_V_OPAQUE(receipt), RD_KAFKA_V_END);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR && headers != NULL)
        rd_kafka_headers_destroy(headers);
    return code;
}

size_t kafka_batch_bytes(const LogBatch *batch)
{
    return batch->encoded.length + batch->record_count * MESSAGE_OVERHEAD_BYTES;
}

/* What is left of a batch. */
typedef struct Unsent {
    size_t records;
    size_t bytes;
} Unsent;

static void count_as_sent(Unsent *unsent, size_t key_length, size_t value_length)
{
    unsent->records--;
    unsent->bytes -= key_length + value_length + MESSAGE_OVERHEAD_BYTES;
}

static rd_kafka_resp_err_t produce_each(rd_kafka_t *handle, rd_kafka_topic_t *topic,
                                        const LogBatch *batch, Receipt *receipt, Unsent *unsent)
{
    LogRecord record;
    Bytes headers;
    for (Bytes rest = buffer_bytes(&batch->encoded); log_batch_next(&rest, &record, &headers);) {
        rd_kafka_resp_err_t code =
            produce_record(handle, topic, batch->partition, &record, headers, receipt);
        if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
            return code;
        count_as_sent(unsent, record.key.length, record.value.length);
    }
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

/* This call spares each record two looks at the clock and a lock, but takes no timestamp. It
 * would go on past a record that is too large, which a task refuses before it gets here. */
static rd_kafka_resp_err_t produce_in_bulk(rd_kafka_topic_t *topic, const LogBatch *batch,
                                           Receipt *receipt, Unsent *unsent)
{
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    Bytes rest = buffer_bytes(&batch->encoded);
    while (rest.length > 0 && code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        rd_kafka_message_t messages[MESSAGES_AT_ONCE];
        int count = 0;
        LogRecord record;
        Bytes headers;
        while (count < MESSAGES_AT_ONCE && log_batch_next(&rest, &record, &headers))
            messages[count++] = (rd_kafka_message_t){.payload = (void *)record.value.data,
                                                     .len = record.value.length,
                                                     .key = (void *)record.key.data,
                                                     .key_len = record.key.length,
                                                     ._private = receipt};
        rd_kafka_produce_batch(topic, batch->partition, RD_KAFKA_MSG_F_COPY, messages, count);
        for (int i = count; i-- > 0;) {
            if (messages[i].err != RD_KAFKA_RESP_ERR_NO_ERROR)
                code = messages[i].err;
            else
                count_as_sent(unsent, messages[i].key_len, messages[i].len);
        }
    }
    return code;
}

Status kafka_produce(KafkaClient *producer, const LogBatch *batch, Receipt *receipt,
                     atomic_size_t *held_bytes, Error *err)
{
    /* To librdkafka, -1 would mean any partition. */
    if (batch->partition < 0)
        return kafka_refusal(producer, RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION, batch->topic, err);
    rd_kafka_topic_t *topic = rd_kafka_topic_new(producer->handle, batch->topic, NULL);
    if (topic == NULL)
        return kafka_refusal(producer, rd_kafka_last_error(), batch->topic, err);

    /* Reports can come before the loop ends, so count generously first and correct it after. */
    Unsent unsent = {batch->record_count, kafka_batch_bytes(batch)};
    receipt->pending_records += unsent.records;
    if (held_bytes != NULL)
        *held_bytes += unsent.bytes;
    rd_kafka_resp_err_t code = batch->is_plain
                                   ? produce_in_bulk(topic, batch, receipt, &unsent)
                                   : produce_each(producer->handle, topic, batch, receipt, &unsent);
    rd_kafka_topic_destroy(topic);

    receipt->pending_records -= unsent.records;
    if (held_bytes != NULL)
        *held_bytes -= unsent.bytes;
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return kafka_refusal(producer, code, batch->topic, err);
    return STATUS_OK;
}

/* Credits the leading messages that share a receipt, and returns how many they are. */
static size_t settle_run(const rd_kafka_message_t *const *messages, size_t count, size_t *bytes)
{
    Receipt *receipt = messages[0]->_private;
    size_t length = 0;
    for (; length < count && messages[length]->_private == receipt; length++) {
        const rd_kafka_message_t *message = messages[length];
        *bytes += message->key_len + message->len + MESSAGE_OVERHEAD_BYTES;
        if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR && !receipt->failure)
            receipt->failure = message->err;
        if (message->offset >= receipt->end_offset)
            receipt->end_offset = message->offset + 1;
    }
    receipt->pending_records -= length;
    return length;
}

size_t kafka_settle(rd_kafka_event_t *report)
{
    const rd_kafka_message_t *messages[MESSAGES_AT_ONCE];
    size_t bytes = 0;
    size_t count;
    while ((count = rd_kafka_event_message_array(report, messages, COUNT_OF(messages))) > 0) {
        for (size_t done = 0; done < count;)
            done += settle_run(messages + done, count - done, &bytes);
    }
    return bytes;
}
