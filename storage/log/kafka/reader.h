/* reader.h: one partition's prefetch queue, drained by whichever thread runs its task.
 *
 * Ownership: the session opens a reader before it starts the partition, and closes it before it
 * stops the partition, so that no fetch runs beside either. */
#pragma once

#include "storage/log/backend.h"
#include "storage/log/kafka/client.h"

/* librdkafka stops fetching for a partition while its queue holds this much. */
typedef struct Prefetch {
    int64_t records;
    int64_t bytes;
} Prefetch;

typedef struct KafkaReader {
    LogReader base;
    KafkaClient *consumer;
    rd_kafka_topic_t *topic;
    int32_t partition;
    rd_kafka_queue_t *queue;
    bool strict;
    Waker waker;

    int64_t next_offset;
    bool at_end;
    Prefetch limit;
    Prefetch taken; /* Since the consumer was last roused. */

    size_t count;
    rd_kafka_message_t *messages[LOG_FETCH_RECORDS]; /* One for each record. */
    LogRecord records[LOG_FETCH_RECORDS];
} KafkaReader;

Status kafka_reader_open(const LogOps *ops, KafkaClient *consumer, Prefetch limit,
                         const LogReaderOptions *options, KafkaReader **reader, Error *err);
void kafka_reader_close(KafkaReader *reader);

Status kafka_fetch(LogReader *base, LogFetch *fetch, Error *err);
Status kafka_headers(LogReader *base, size_t index, Arena *arena, const LogHeader **headers,
                     size_t *count, Error *err);
