/* outbox.h: the records that a task has written to its output topics and not yet sent, grouped
 * by partition, which is how the Kafka client takes them most cheaply.
 *
 * Ownership: the topic's name is borrowed. Threading: the task's worker. */
#pragma once

#include "runtime/undo.h"
#include "storage/log/session.h"

enum {
    OUTBOX_FULL_BYTES = 1024 * 1024
};

typedef struct OutboxTally {
    size_t waiting_bytes;
    int32_t keyless_partition;
    size_t keyless_bytes;
} OutboxTally;

typedef struct Outbox {
    LogBatch *batches; /* One for each partition, topic by topic. */
    int32_t batch_count;
    int32_t partition_count; /* Of the first topic. */
    OutboxTally tally;
    /* The task sets these. */
    LogSizeLimit limit; /* For whoever adds a record to heed. */
    bool thins;         /* It holds a table's updates, for outbox_thin. */
    Undo *undo;         /* If not NULL, what is added to the batches is noted here. */
} Outbox;

/* Tasks start their keyless records on different partitions, by `task_partition`. */
void outbox_init(Outbox *outbox, const char *topic, int32_t partition_count,
                 int32_t task_partition);
void outbox_free(Outbox *outbox);

/* Where a topic's batches are. */
typedef struct OutboxTopic {
    int32_t first_batch;
    int32_t partition_count;
} OutboxTopic;

/* Only before the first record. */
void outbox_add_topic(Outbox *outbox, const char *topic, int32_t partition_count);
OutboxTopic outbox_find_topic(const Outbox *outbox, const char *topic);

void outbox_add(Outbox *outbox, int32_t batch, const LogRecord *record);

/* Places the record as Kafka's Java client does: by `placement_key`, or if that is absent on one
 * partition for a while and then on the next. */
void outbox_add_by_key(Outbox *outbox, Bytes placement_key, const LogRecord *record,
                       const LogHeader *headers, size_t header_count);

/* Drops each record that a later one with its key replaces, and returns how many those were. */
size_t outbox_thin(Outbox *outbox);

Status outbox_send(Outbox *outbox, LogSession *session, Error *err);

/* Sends only the batches that are large enough to be worth a request of their own. */
Status outbox_send_large(Outbox *outbox, LogSession *session, Error *err);
