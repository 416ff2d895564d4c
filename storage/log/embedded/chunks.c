#include "storage/log/embedded/chunks.h"

#include <inttypes.h>

#include "storage/log/encoding.h"

/* A chunk ends once it has reached either. Values of a few pages are easy for LMDB to place. */
enum {
    CHUNK_RECORDS = 250,
    CHUNK_BYTES = 30 << 10,
};

typedef struct ChunkKey {
    uint64_t partition_id;
    uint64_t last_offset;
} ChunkKey;

static ChunkKey chunk_key(uint64_t partition_id, int64_t offset)
{
    return (ChunkKey){htobe64(partition_id), htobe64((uint64_t)offset)};
}

int chunks_find(const Tables *tables, MDB_txn *txn, uint64_t partition_id, int64_t offset,
                Chunk *chunk)
{
    MDB_cursor *cursor;
    TRY_LMDB(mdb_cursor_open(txn, tables->chunks, &cursor));
    ChunkKey wanted = chunk_key(partition_id, offset);
    MDB_val key = {sizeof wanted, &wanted};
    MDB_val value;
    int code = mdb_cursor_get(cursor, &key, &value, MDB_SET_RANGE);
    mdb_cursor_close(cursor);
    TRY_LMDB(code);

    Bytes key_bytes = lmdb_bytes(key);
    Bytes records = lmdb_bytes(value);
    uint64_t found_id;
    uint64_t last_offset;
    uint64_t appended_ms;
    uint64_t compacted_ms;
    if (!wire_get_u64(&key_bytes, &found_id) || !wire_get_u64(&key_bytes, &last_offset) ||
        !wire_get_u64(&records, &appended_ms) || !wire_get_u64(&records, &compacted_ms))
        return MDB_CORRUPTED;
    *chunk = (Chunk){.last_offset = (int64_t)last_offset,
                     .appended_ms = (int64_t)appended_ms,
                     .compacted_ms = (int64_t)compacted_ms,
                     .stored_bytes = (int64_t)value.mv_size,
                     .records = records};
    return found_id == partition_id ? MDB_SUCCESS : MDB_NOTFOUND;
}

static void put_record(Buffer *out, const LogRecord *record, Bytes headers)
{
    wire_put_signed(out, record->offset);
    wire_put_signed(out, record->timestamp_ms);
    log_put_bytes(out, record->key);
    log_put_bytes(out, record->value);
    log_put_bytes(out, headers);
}

int chunks_take_record(Bytes *records, LogRecord *record, Bytes *headers)
{
    bool whole = wire_get_signed(records, &record->offset) &&
                 wire_get_signed(records, &record->timestamp_ms) &&
                 log_get_bytes(records, &record->key) && log_get_bytes(records, &record->value) &&
                 log_get_bytes(records, headers);
    return whole ? MDB_SUCCESS : MDB_CORRUPTED;
}

int chunks_replace(const Tables *tables, MDB_txn *txn, Partition *partition, const Chunk *chunk,
                   Bytes records)
{
    uint64_t times[] = {htobe64((uint64_t)chunk->appended_ms),
                        htobe64((uint64_t)chunk->compacted_ms)};
    MDB_val value = {.mv_size = records.length > 0 ? sizeof times + records.length : 0};
    int64_t growth = (int64_t)value.mv_size - chunk->stored_bytes;
    partition->bytes += growth;
    if (chunk->last_offset >= partition->dirty_offset)
        partition->dirty_bytes += growth;

    ChunkKey place = chunk_key(partition->id, chunk->last_offset);
    MDB_val key = {sizeof place, &place};
    /* Removing first also frees the old pages, which a shorter value would otherwise keep. */
    if (chunk->stored_bytes > 0)
        TRY_LMDB(mdb_del(txn, tables->chunks, &key, NULL));
    if (records.length == 0)
        return MDB_SUCCESS;
    TRY_LMDB(mdb_put(txn, tables->chunks, &key, &value, MDB_RESERVE));
    memcpy(value.mv_data, times, sizeof times);
    memcpy((char *)value.mv_data + sizeof times, records.data, records.length);
    return MDB_SUCCESS;
}

/* Encodes a chunk's worth of records from the front of `rest`, and gives them their offsets. */
static int encode_records(const Topic *topic, Partition *partition, Bytes *rest, int64_t now_ms,
                          Buffer *out, Error *err)
{
    LogRecord record;
    Bytes headers;
    out->length = 0;
    for (int count = 0; count < CHUNK_RECORDS && out->length < CHUNK_BYTES &&
                        log_batch_next(rest, &record, &headers);
         count++) {
        size_t size = record.key.length + record.value.length + headers.length;
        if (size > (size_t)topic->settings[TOPIC_MAX_MESSAGE_BYTES])
            return WORK_FAILED(error_set(
                err, ERROR_RECORD,
                "topic '%s' refused a record: %zu bytes exceed its max.message.bytes of %" PRId64,
                topic->name, size, topic->settings[TOPIC_MAX_MESSAGE_BYTES]));
        record.offset = partition->end_offset++;
        if ((topic->settings[TOPIC_CLEANUP_POLICY] & TOPIC_STAMPS) != 0)
            record.timestamp_ms = now_ms;
        put_record(out, &record, headers);
    }
    return MDB_SUCCESS;
}

int chunks_append(const Tables *tables, MDB_txn *txn, LogBatch *batch, int64_t now_ms, Error *err)
{
    Topic topic;
    Partition partition;
    TRY_LMDB(tables_find_partition(tables, txn, batch->topic, batch->partition, &topic, &partition,
                                   err));
    Buffer records = {0};
    int code = MDB_SUCCESS;
    for (Bytes rest = buffer_bytes(&batch->encoded); rest.length > 0 && code == MDB_SUCCESS;) {
        code = encode_records(&topic, &partition, &rest, now_ms, &records, err);
        Chunk chunk = {.last_offset = partition.end_offset - 1, .appended_ms = now_ms};
        if (code == MDB_SUCCESS)
            code = chunks_replace(tables, txn, &partition, &chunk, buffer_bytes(&records));
    }
    buffer_free(&records);
    TRY_LMDB(code);
    batch->end_offset = partition.end_offset;
    return tables_put_partition(tables, txn, &partition);
}

int chunks_trim(const Tables *tables, MDB_txn *txn, Partition *partition, int64_t offset)
{
    if (offset > partition->start_offset)
        partition->start_offset = offset;
    Chunk chunk;
    int code;
    while ((code = chunks_find(tables, txn, partition->id, 0, &chunk)) == MDB_SUCCESS &&
           chunk.last_offset < offset)
        TRY_LMDB(chunks_replace(tables, txn, partition, &chunk, BYTES_ABSENT));
    return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
}
