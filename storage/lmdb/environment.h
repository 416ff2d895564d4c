/* environment.h: an LMDB environment whose map grows as it fills. For storage/ only.
 *
 * LMDB may move its map only while no transaction is open, so every transaction goes through here.
 * A write that needs room waits for the open reads to end, and new reads wait for it.
 *
 * Threading: any thread, except for opening and closing. A read transaction belongs to no thread,
 * but to one at a time. Keep reads short, and never hold one while calling lmdb_write or while
 * waiting for a thread that does. A process must not open one directory twice. */
#pragma once

#include <lmdb.h>

#include "base/bytes.h"
#include "base/error.h"

enum {
    LMDB_KEY_MAX_BYTES = 511,
    /* What an LmdbWork returns after filling the Error itself. No LMDB or errno code has it. */
    LMDB_WORK_FAILED = -1,
};

typedef struct Lmdb Lmdb;

typedef struct LmdbOptions {
    const char *directory;    /* Created if it is missing. */
    unsigned named_databases; /* The most that will be open. */
    bool unsynced;            /* Commits survive the process, but not the machine. */
} LmdbOptions;

/* Fails with ERROR_INTERNAL if the files are not LMDB's or are damaged, and with another kind if
 * the system refuses, as when it is out of descriptors. */
Status lmdb_open(const LmdbOptions *options, Lmdb **lmdb, Error *err);

/* Every transaction must have ended. NULL is allowed. */
void lmdb_close(Lmdb *lmdb);

/* Fills `err` with "cannot <action> <directory>: <what LMDB says of the code>". */
void lmdb_fill_error(const Lmdb *lmdb, int code, const char *action, Error *err);

static inline Status lmdb_check(const Lmdb *lmdb, int code, const char *action, Error *err)
{
    if (code == MDB_SUCCESS)
        return STATUS_OK;
    lmdb_fill_error(lmdb, code, action, err);
    return STATUS_ERROR;
}

/* Data read through `txn` is borrowed until lmdb_end_read. Close its cursors first. */
Status lmdb_begin_read(Lmdb *lmdb, MDB_txn **txn, Error *err);
void lmdb_end_read(Lmdb *lmdb, MDB_txn *txn);

/* Returns MDB_SUCCESS to commit. To abort, returns the code of the LMDB call that failed, or
 * LMDB_WORK_FAILED. It may be run again from the start, so it must change nothing outside `txn`
 * that a second run would trip over. Databases that it opens stay open once it commits. */
typedef int (*LmdbWork)(void *context, MDB_txn *txn, Error *err);

/* Runs `work` in a write transaction and commits it, growing the map and starting again whenever
 * the map is full. Writers take turns. */
Status lmdb_write(Lmdb *lmdb, LmdbWork work, void *context, Error *err);

static inline MDB_val lmdb_value(Bytes bytes)
{
    return (MDB_val){bytes.length, (void *)bytes.data};
}

static inline Bytes lmdb_bytes(MDB_val value)
{
    return (Bytes){value.mv_data, value.mv_size};
}
