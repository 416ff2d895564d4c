/* chunks.h: a partition's records, stored a few hundred to an LMDB value.
 *
 * A chunk is keyed by the last offset that it was written with, so the first key at or after an
 * offset finds that offset's chunk. Compaction takes records out, and leaves the key alone. The
 * value is two times and then records: offset, timestamp, key, value, headers.
 *
 * Functions that change chunks keep the Partition's figures true; the caller stores it. */
#pragma once

#include "storage/log/embedded/tables.h"

typedef struct Chunk {
    int64_t last_offset;
    int64_t appended_ms;
    int64_t compacted_ms; /* When compaction first kept a tombstone in it, or 0. */
    int64_t stored_bytes;
    Bytes records; /* Borrowed until the transaction next writes or ends. */
} Chunk;

/* The first chunk that ends at or after `offset`, or MDB_NOTFOUND. */
int chunks_find(const Tables *tables, MDB_txn *txn, uint64_t partition_id, int64_t offset,
                Chunk *chunk);

/* Takes a record from the front of a chunk's records, of which there must be one. */
int chunks_take_record(Bytes *records, LogRecord *record, Bytes *headers);

/* Appends the batch to its partition, stores the Partition, and sets the batch's end_offset. */
int chunks_append(const Tables *tables, MDB_txn *txn, LogBatch *batch, int64_t now_ms, Error *err);

/* Stores the chunk with other records, which must not be borrowed from the transaction. With none,
 * it removes the chunk. */
int chunks_replace(const Tables *tables, MDB_txn *txn, Partition *partition, const Chunk *chunk,
                   Bytes records);

/* Moves the partition's start up to `offset`, and removes the chunks that end before it. */
int chunks_trim(const Tables *tables, MDB_txn *txn, Partition *partition, int64_t offset);
