/* disk.h: tier 3, a State's files. Private to storage/state.
 *
 * The LMDB environment has a database "store:NAME" for each store (see tree.h), and the numbers of
 * meta.h: "format", "incarnation", "caught_up_ms", "last_node", and "offset:NAME" and "digest:NAME"
 * for each store. The files are created by the first checkpoint.
 *
 * Threading: one writer at a time, and snapshots on any thread. */
#pragma once

#include "storage/lmdb/environment.h"
#include "storage/state/state.h"

typedef struct Disk Disk;

/* As state_open. Stores with no changelog are emptied. */
Status disk_open(const StateOptions *options, Disk **disk, Error *err);
void disk_close(Disk *disk);

/* As they were found at opening. */
int64_t disk_opened_offset(const Disk *disk, size_t store_index);
int64_t disk_opened_caught_up_ms(const Disk *disk);

/* What a checkpoint writes to one store. */
typedef struct DiskChanges {
    StoreEntry **sorted;
    size_t count;
    int64_t next_offset;
} DiskChanges;

/* Takes one DiskChanges for each store. LMDB holds a transaction's pages in memory, and keeps that
 * memory afterwards, so this takes as many as it needs of about `transaction_bytes`. The offsets
 * move in the last. After a crash before that, replaying the changelog writes the same values.
 * Adds to *rewritten_bytes as tree_rewritten_bytes counts. */
Status disk_write(Disk *disk, const DiskChanges *changes, int64_t caught_up_ms,
                  size_t transaction_bytes, size_t *rewritten_bytes, Error *err);
Status disk_wipe(Disk *disk, Error *err);

/* *snapshot is NULL while there are no files, which reads as empty. A snapshot holds off the
 * growth of the map, so its holder must not wait for a checkpoint. */
Status disk_begin_snapshot(Disk *disk, MDB_txn **snapshot, Error *err);
void disk_end_snapshot(Disk *disk, MDB_txn *snapshot);

/* These two are for the holder of a snapshot that is not NULL. */
MDB_dbi disk_database(const Disk *disk, size_t store_index);
Status disk_check_read(const Disk *disk, int code, Error *err);

/* *value is absent, or borrowed from the snapshot. */
Status disk_get(const Disk *disk, MDB_txn *snapshot, size_t store_index, Bytes key, Bytes *value,
                Error *err);
