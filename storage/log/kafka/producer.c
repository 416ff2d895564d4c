#include "storage/log/kafka/producer.h"

#include "base/check.h"

enum {
    MESSAGE_OVERHEAD_BYTES = 200, /* What librdkafka allocates beside a record's own bytes. */
    REPORTS_AT_ONCE = 256,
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
    size_t unsent_records = batch->record_count;
    size_t unsent_bytes = kafka_batch_bytes(batch);
    receipt->pending_records += unsent_records;
    if (held_bytes != NULL)
        *held_bytes += unsent_bytes;

    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    LogRecord record;
    Bytes headers;
    for (Bytes rest = buffer_bytes(&batch->encoded); log_batch_next(&rest, &record, &headers);) {
        code = produce_record(producer->handle, topic, batch->partition, &record, headers, receipt);
        if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
            break;
        unsent_records--;
        unsent_bytes -= record.key.length + record.value.length + MESSAGE_OVERHEAD_BYTES;
    }
    rd_kafka_topic_destroy(topic);

    receipt->pending_records -= unsent_records;
    if (held_bytes != NULL)
        *held_bytes -= unsent_bytes;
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
    const rd_kafka_message_t *messages[REPORTS_AT_ONCE];
    size_t bytes = 0;
    size_t count;
    while ((count = rd_kafka_event_message_array(report, messages, COUNT_OF(messages))) > 0) {
        for (size_t done = 0; done < count;)
            done += settle_run(messages + done, count - done, &bytes);
    }
    return bytes;
}
