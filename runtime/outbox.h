/* outbox.h: the records that a task has written to its output topic during one turn, grouped by
 * partition, which is how the Kafka client takes them most cheaply.
 *
 * Ownership: the topic's name is borrowed. Threading: the task's worker. */
#pragma once

#include "storage/log/session.h"

typedef struct Outbox {
    LogBatch *batches; /* One for each partition. */
    int32_t partition_count;
    size_t waiting_bytes;
    int32_t keyless_partition;
    size_t keyless_bytes;
} Outbox;

/* Tasks start their keyless records on different partitions, by `task_partition`. */
void outbox_init(Outbox *outbox, const char *topic, int32_t partition_count,
                 int32_t task_partition);
void outbox_free(Outbox *outbox);

void outbox_add(Outbox *outbox, int32_t partition, const LogRecord *record);

/* Places the record as Kafka's Java client does: by `placement_key`, or if that is absent on one
 * partition for a while and then on the next. */
void outbox_add_by_key(Outbox *outbox, Bytes placement_key, const LogRecord *record,
                       const LogHeader *headers, size_t header_count);

Status outbox_send(Outbox *outbox, LogSession *session, Error *err);
