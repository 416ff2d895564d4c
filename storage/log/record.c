#include "storage/log/record.h"

#include "base/check.h"
#include "base/wire.h"
#include "storage/log/encoding.h"

enum {
    KEPT_BATCH_BYTES = 64 * 1024
};

/* An encoded record is a Prefix, the key, the value and the headers. Batches never leave memory, so
 * the prefix is in the machine's own byte order. */
typedef struct Prefix {
    int64_t timestamp_ms;
    int32_t key_length; /* Negative when absent, as is the value's. */
    int32_t value_length;
    uint32_t headers_length;
} __attribute__((packed)) Prefix;

static int32_t length_or_absent(Bytes bytes)
{
    CHECK(bytes.length <= INT32_MAX);
    return bytes.data != NULL ? (int32_t)bytes.length : -1;
}

static char *put(char *out, Bytes bytes)
{
    if (bytes.length > 0)
        memcpy(out, bytes.data, bytes.length);
    return out + bytes.length;
}

void log_batch_append(LogBatch *batch, const LogRecord *record, const LogHeader *headers,
                      size_t header_count)
{
    Prefix prefix = {.timestamp_ms = record->timestamp_ms,
                     .key_length = length_or_absent(record->key),
                     .value_length = length_or_absent(record->value)};
    Buffer *out = &batch->encoded;
    size_t start = out->length;
    size_t size = sizeof prefix + record->key.length + record->value.length;
    put(put(buffer_reserve(out, size) + sizeof prefix, record->key), record->value);
    out->length += size;

    for (size_t i = 0; i < header_count; i++) {
        log_put_bytes(out, headers[i].key);
        log_put_bytes(out, headers[i].value);
    }
    prefix.headers_length = (uint32_t)(out->length - start - size);
    memcpy(out->data + start, &prefix, sizeof prefix);
    batch->record_count++;
}

void log_batch_clear(LogBatch *batch)
{
    batch->record_count = 0;
    batch->encoded.length = 0;
    if (batch->encoded.capacity > KEPT_BATCH_BYTES)
        buffer_free(&batch->encoded);
}

void log_batch_free(LogBatch *batch)
{
    batch->record_count = 0;
    buffer_free(&batch->encoded);
}

static Bytes take(Bytes *rest, int64_t length)
{
    if (length < 0)
        return BYTES_ABSENT;
    Bytes taken = {rest->data, (size_t)length};
    *rest = bytes_after(*rest, taken.length);
    return taken;
}

bool log_batch_next(Bytes *rest, LogRecord *record, Bytes *headers)
{
    if (rest->length == 0)
        return false;
    Prefix prefix;
    memcpy(&prefix, rest->data, sizeof prefix);
    *rest = bytes_after(*rest, sizeof prefix);
    record->timestamp_ms = prefix.timestamp_ms;
    record->offset = 0;
    record->key = take(rest, prefix.key_length);
    record->value = take(rest, prefix.value_length);
    *headers = take(rest, prefix.headers_length);
    return true;
}

bool log_header_next(Bytes *headers, LogHeader *header)
{
    return log_get_bytes(headers, &header->key) && log_get_bytes(headers, &header->value);
}

/* MurmurHash2, with the seed that Kafka uses. */
static uint32_t murmur2(Bytes key)
{
    const uint32_t multiplier = 0x5bd1e995;
    uint32_t hash = UINT32_C(0x9747b28c) ^ (uint32_t)key.length;
    for (; key.length >= sizeof(uint32_t); key = bytes_after(key, sizeof(uint32_t))) {
        uint32_t word;
        memcpy(&word, key.data, sizeof word);
        word = le32toh(word) * multiplier;
        word = (word ^ (word >> 24)) * multiplier;
        hash = (hash * multiplier) ^ word;
    }
    if (key.length > 0) {
        for (size_t i = 0; i < key.length; i++)
            hash ^= (uint32_t)(uint8_t)key.data[i] << (8 * i);
        hash *= multiplier;
    }
    hash = (hash ^ (hash >> 13)) * multiplier;
    return hash ^ (hash >> 15);
}

int32_t log_partition_for_key(Bytes key, int32_t partition_count)
{
    return (int32_t)((murmur2(key) & INT32_MAX) % (uint32_t)partition_count);
}
