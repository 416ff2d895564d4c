#include "storage/log/embedded/compaction.h"

#include <xxhash.h>

#include "base/clock.h"
#include "storage/log/embedded/chunks.h"

enum {
    STEP_BYTES = 4 << 20, /* What one transaction reads. */
    FEWEST_SLOTS = 1 << 11,
    MOST_SLOTS = 1 << 21,
};

/* Keys are told apart by a 128-bit hash, so their length does not matter. */
typedef struct Slot {
    XXH128_hash_t hash;
    int64_t end_offset; /* One past the key's latest record, or 0 in a free slot. */
} Slot;

typedef struct Pass {
    const Tables *tables;
    const Topic *topic;
    uint64_t partition_id;
    int64_t now_ms;

    Slot *slots;
    size_t slot_count; /* A power of two. */
    size_t key_count;
    int64_t noted_offset; /* The slots know the records before this. */
    int64_t limit_offset; /* The pass leaves the records from here on alone. */

    int64_t rewritten_offset;
    int64_t step_end_offset; /* What rewritten_offset becomes if the transaction commits. */
    Buffer kept;
} Pass;

bool compaction_is_due(const Topic *topic, const Partition *partition)
{
    return (topic->settings[TOPIC_CLEANUP_POLICY] & TOPIC_COMPACTS) != 0 &&
           partition->dirty_bytes >= topic->settings[TOPIC_SEGMENT_BYTES] &&
           partition->dirty_bytes >= partition->bytes - partition->dirty_bytes;
}

/* The key's slot, or the free one where it belongs. */
static Slot *find_slot(const Pass *pass, XXH128_hash_t hash)
{
    for (size_t i = hash.low64;; i++) {
        Slot *slot = &pass->slots[i & (pass->slot_count - 1)];
        if (slot->end_offset == 0 || XXH128_isEqual(slot->hash, hash))
            return slot;
    }
}

static int note_chunk(Pass *pass, Chunk chunk)
{
    while (chunk.records.length > 0) {
        LogRecord record;
        Bytes headers;
        TRY_LMDB(chunks_take_record(&chunk.records, &record, &headers));
        if (record.key.data == NULL)
            continue;
        XXH128_hash_t hash = XXH3_128bits(record.key.data, record.key.length);
        Slot *slot = find_slot(pass, hash);
        pass->key_count += slot->end_offset == 0;
        *slot = (Slot){hash, record.offset + 1};
    }
    pass->noted_offset = chunk.last_offset + 1;
    return MDB_SUCCESS;
}

static int note_step(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    Pass *pass = context;
    Chunk chunk;
    for (int64_t bytes = 0; bytes < STEP_BYTES && pass->noted_offset < pass->limit_offset;
         bytes += chunk.stored_bytes) {
        int code = chunks_find(pass->tables, txn, pass->partition_id, pass->noted_offset, &chunk);
        /* The quarter of the slots that stays free is more than any chunk needs. */
        if (code == MDB_NOTFOUND || pass->key_count > pass->slot_count / 4 * 3) {
            pass->limit_offset = pass->noted_offset;
            break;
        }
        TRY_LMDB(code);
        TRY_LMDB(note_chunk(pass, chunk));
    }
    return MDB_SUCCESS;
}

static bool is_replaced(const Pass *pass, const LogRecord *record)
{
    XXH128_hash_t hash = XXH3_128bits(record->key.data, record->key.length);
    return find_slot(pass, hash)->end_offset > record->offset + 1;
}

/* A tombstone's time runs from the pass that removed what it deletes. A reader that saw the deleted
 * record thus has delete.retention.ms to reach the tombstone. */
static int rewrite_chunk(Pass *pass, MDB_txn *txn, Partition *partition, Chunk chunk)
{
    bool stamped = chunk.compacted_ms != 0;
    bool tombstones_expired = stamped && pass->now_ms - chunk.compacted_ms >=
                                             pass->topic->settings[TOPIC_DELETE_RETENTION_MS];
    bool needs_stamp = false;
    pass->kept.length = 0;
    for (Bytes rest = chunk.records; rest.length > 0;) {
        const char *start = rest.data;
        LogRecord record;
        Bytes headers;
        TRY_LMDB(chunks_take_record(&rest, &record, &headers));
        bool tombstone = record.value.data == NULL;
        if (record.key.data != NULL &&
            ((tombstone && tombstones_expired) || is_replaced(pass, &record)))
            continue;
        needs_stamp |= tombstone && !stamped;
        buffer_append(&pass->kept, start, (size_t)(rest.data - start));
    }

    if (chunk.last_offset >= partition->dirty_offset) {
        partition->dirty_offset = chunk.last_offset + 1;
        partition->dirty_bytes -= chunk.stored_bytes;
    }
    if (needs_stamp)
        chunk.compacted_ms = pass->now_ms;
    else if (pass->kept.length == chunk.records.length)
        return MDB_SUCCESS;
    return chunks_replace(pass->tables, txn, partition, &chunk, buffer_bytes(&pass->kept));
}

static int rewrite_step(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    Pass *pass = context;
    Partition partition;
    pass->step_end_offset = pass->limit_offset;
    int code = tables_get_partition(pass->tables, txn, pass->partition_id, &partition);
    if (code != MDB_SUCCESS)
        return code == MDB_NOTFOUND ? MDB_SUCCESS : code;

    int64_t offset = pass->rewritten_offset;
    int64_t bytes = 0;
    Chunk chunk;
    while ((code = chunks_find(pass->tables, txn, partition.id, offset, &chunk)) == MDB_SUCCESS &&
           chunk.last_offset < pass->limit_offset) {
        TRY_LMDB(rewrite_chunk(pass, txn, &partition, chunk));
        offset = chunk.last_offset + 1;
        bytes += chunk.stored_bytes;
        if (bytes >= STEP_BYTES) {
            pass->step_end_offset = offset;
            break;
        }
    }
    if (code != MDB_NOTFOUND)
        TRY_LMDB(code);
    return tables_put_partition(pass->tables, txn, &partition);
}

Status compaction_run(const Tables *tables, const Topic *topic, const Partition *partition,
                      const atomic_bool *stopping, Error *err)
{
    Pass pass = {.tables = tables,
                 .topic = topic,
                 .partition_id = partition->id,
                 .now_ms = clock_wall_ms(),
                 .slot_count = FEWEST_SLOTS,
                 .noted_offset = partition->dirty_offset,
                 .limit_offset = partition->end_offset};
    size_t dirty_records = (size_t)(partition->end_offset - partition->dirty_offset);
    while (pass.slot_count < MOST_SLOTS && pass.slot_count / 4 * 3 < dirty_records)
        pass.slot_count *= 2;
    pass.slots = memory_allocate_sparse(pass.slot_count, sizeof(Slot));

    Status status = STATUS_OK;
    while (status == STATUS_OK && !*stopping && pass.noted_offset < pass.limit_offset)
        status = tables_read(tables, note_step, &pass, err);
    while (status == STATUS_OK && !*stopping && pass.rewritten_offset < pass.limit_offset) {
        status = lmdb_write(tables->lmdb, rewrite_step, &pass, err);
        pass.rewritten_offset = pass.step_end_offset;
    }
    buffer_free(&pass.kept);
    free(pass.slots);
    return status;
}
