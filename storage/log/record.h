/* record.h: a log record, and a batch of them on the way to one partition. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/vector.h"

typedef struct LogHeader {
    Bytes key;
    Bytes value;
} LogHeader;

/* Borrows its bytes. An absent value is a tombstone. */
typedef struct LogRecord {
    Bytes key;
    Bytes value;
    int64_t timestamp_ms;
    int64_t offset; /* Set on records that were read. */
} LogRecord;

/* The most that Kafka adds to a record in a batch of its own, and to each header. */
enum {
    LOG_RECORD_FRAMING_BYTES = 80,
    LOG_HEADER_FRAMING_BYTES = 10,
};

/* What counts against a topic's max.message.bytes, before any compression. */
static inline size_t log_record_size(const LogRecord *record, const LogHeader *headers,
                                     size_t header_count)
{
    size_t size = LOG_RECORD_FRAMING_BYTES + record->key.length + record->value.length;
    for (size_t i = 0; i < header_count; i++)
        size += LOG_HEADER_FRAMING_BYTES + headers[i].key.length + headers[i].value.length;
    return size;
}

/* Owns copies of its records. Start with {.topic, .partition}; the topic is borrowed. */
typedef struct LogBatch {
    const char *topic;
    int32_t partition;
    bool is_plain; /* Its records have no headers, and may be stamped with the time of sending. */
    size_t record_count;
    Buffer encoded;
    int64_t end_offset; /* Set by a commit or an append: one past the batch's last record. */
} LogBatch;

void log_batch_append(LogBatch *batch, const LogRecord *record, const LogHeader *headers,
                      size_t header_count);

/* Empties the batch. It keeps its memory only if that is small, since a server has many batches. */
void log_batch_clear(LogBatch *batch);
void log_batch_free(LogBatch *batch);

/* Walks a batch. Start with `rest = buffer_bytes(&batch->encoded)`. `headers` receives the
 * record's headers in encoded form, and is empty if it has none. */
bool log_batch_next(Bytes *rest, LogRecord *record, Bytes *headers);

/* Walks the encoded headers that log_batch_next gave. */
bool log_header_next(Bytes *headers, LogHeader *header);

/* The partition that Kafka's Java client gives this key: murmur2, made positive, modulo count. */
int32_t log_partition_for_key(Bytes key, int32_t partition_count);
