/* producer.h: hands batches to an idempotent producer, and tallies what the brokers say of them.
 *
 * Threading: any thread may send. One thread at a time settles reports, and it alone reads a
 * Receipt's plain fields. */
#pragma once

#include <stdatomic.h>

#include "storage/log/kafka/client.h"

/* Stands for any number of sent batches, and must outlive their delivery. Zeroed is ready. */
typedef struct Receipt {
    atomic_size_t pending_records;
    int64_t end_offset; /* One past the last delivered; of use if all went to one partition. */
    rd_kafka_resp_err_t failure; /* The first. */
} Receipt;

static inline bool receipt_is_delivered(const Receipt *receipt)
{
    return receipt->pending_records == 0 && receipt->failure == RD_KAFKA_RESP_ERR_NO_ERROR;
}

/* About how much memory the producer needs for the batch. */
size_t kafka_batch_bytes(const LogBatch *batch);

/* Copies the batch and never waits. If it fails, the records before the bad one are on their way.
 * `*held_bytes`, which may be NULL, grows by what kafka_settle later gives back. */
Status kafka_produce(KafkaClient *producer, const LogBatch *batch, Receipt *receipt,
                     atomic_size_t *held_bytes, Error *err);

/* Credits an RD_KAFKA_EVENT_DR to its receipts, and returns the bytes that are no longer held. */
size_t kafka_settle(rd_kafka_event_t *report);

/* Describes a failure to write to the topic. Always returns STATUS_ERROR. */
Status kafka_refusal(KafkaClient *producer, rd_kafka_resp_err_t code, const char *topic,
                     Error *err);
