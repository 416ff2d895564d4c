#include "storage/lmdb/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/thread.h"
#include "storage/lmdb/guard.h"

enum {
    FIRST_MAP_BYTES = 16 << 20,
    READER_SLOTS = 1024,
    LOCK_FILE_BYTES = (READER_SLOTS + 4) * 64, /* A cache line for each, after a header. */
    NEARLY_FULL_BYTES = 1 << 20,
    /* How long a new read gives way to growth. The limit lets a thread that already holds a read,
     * which growth is waiting for, begin another. */
    READER_PATIENCE_MS = 1000,
};

/* A map costs only address space, while each growth repeats a transaction. */
static const size_t QUADRUPLE_BELOW_BYTES = (size_t)1 << 30;

struct Lmdb {
    MDB_env *env;
    char *directory;
    Monitor writer; /* Held for the whole of lmdb_write. */

    Monitor gate; /* Guards what follows, and is held while the map moves. */
    size_t reader_count;
    bool wants_growth;
    int map_failure; /* A failed growth leaves no map, so nothing can be done after it. */
};

static bool disk_is_full(const Lmdb *lmdb)
{
    struct statvfs disk;
    return statvfs(lmdb->directory, &disk) == 0 &&
           disk.f_bavail * disk.f_frsize < NEARLY_FULL_BYTES;
}

void lmdb_fill_error(const Lmdb *lmdb, int code, const char *action, Error *err)
{
    /* LMDB reports a write that only partly fitted as EIO. */
    if (code == EIO && disk_is_full(lmdb))
        code = ENOSPC;
    bool from_system = code > 0 || code == MDB_READERS_FULL;
    error_fill(err, from_system ? ERROR_UNAVAILABLE : ERROR_INTERNAL, (Span){0}, "cannot %s %s: %s",
               action, lmdb->directory, mdb_strerror(code));
    if (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO)
        error_fill_hint(err,
                        "Check that the disk has room, within any quota or limit on file size.");
}

/* LMDB maps its lock file with holes in it, and on a full disk would fault on reaching one. */
static int reserve_lock_file(const Lmdb *lmdb)
{
    char *path = memory_format("%s/lock.mdb", lmdb->directory);
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    int code = descriptor < 0 ? errno : posix_fallocate(descriptor, 0, LOCK_FILE_BYTES);
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return code;
}

typedef struct Opening {
    Lmdb *lmdb;
    unsigned flags;
} Opening;

static int open_files(void *context)
{
    const Opening *opening = context;
    int code = mdb_env_open(opening->lmdb->env, opening->lmdb->directory, opening->flags, 0666);
    /* These come of mapping the size that a damaged header claims. */
    return code == EINVAL || code == ENOMEM ? MDB_INVALID : code;
}

static int open_environment(Lmdb *lmdb, const LmdbOptions *options)
{
    int code = reserve_lock_file(lmdb);
    if (code == MDB_SUCCESS)
        code = mdb_env_create(&lmdb->env);
    if (code == MDB_SUCCESS)
        code = mdb_env_set_assert(lmdb->env, lmdb_guard_assertion);
    if (code == MDB_SUCCESS)
        code = mdb_env_set_maxdbs(lmdb->env, options->named_databases);
    if (code == MDB_SUCCESS)
        code = mdb_env_set_maxreaders(lmdb->env, READER_SLOTS);
    /* LMDB raises this to what an existing file needs. */
    if (code == MDB_SUCCESS)
        code = mdb_env_set_mapsize(lmdb->env, FIRST_MAP_BYTES);
    Opening opening = {lmdb, MDB_NOTLS | (options->unsynced ? MDB_NOSYNC : 0)};
    return code == MDB_SUCCESS ? lmdb_guard(open_files, &opening) : code;
}

Status lmdb_open(const LmdbOptions *options, Lmdb **lmdb, Error *err)
{
    if (files_make_directory(options->directory, err) != STATUS_OK) {
        err->kind = ERROR_UNAVAILABLE;
        return STATUS_ERROR;
    }
    Lmdb *opened = MEMORY_NEW(Lmdb);
    opened->directory = memory_copy_text(options->directory);
    monitor_init(&opened->writer);
    monitor_init(&opened->gate);
    if (lmdb_check(opened, open_environment(opened, options), "open", err) != STATUS_OK) {
        lmdb_close(opened);
        return STATUS_ERROR;
    }
    *lmdb = opened;
    return STATUS_OK;
}

void lmdb_close(Lmdb *lmdb)
{
    if (lmdb == NULL)
        return;
    if (lmdb->env != NULL)
        mdb_env_close(lmdb->env);
    monitor_destroy(&lmdb->gate);
    monitor_destroy(&lmdb->writer);
    free(lmdb->directory);
    free(lmdb);
}

static int enter_gate(Lmdb *lmdb)
{
    monitor_lock(&lmdb->gate);
    if (lmdb->wants_growth) {
        int64_t deadline_ms = clock_monotonic_ms() + READER_PATIENCE_MS;
        while (lmdb->wants_growth && monitor_wait(&lmdb->gate, deadline_ms))
            continue;
    }
    lmdb->reader_count++;
    int code = lmdb->map_failure;
    monitor_unlock(&lmdb->gate);
    return code;
}

static void leave_gate(Lmdb *lmdb)
{
    monitor_lock(&lmdb->gate);
    lmdb->reader_count--;
    if (lmdb->reader_count == 0 && lmdb->wants_growth)
        monitor_wake_all(&lmdb->gate);
    monitor_unlock(&lmdb->gate);
}

Status lmdb_begin_read(Lmdb *lmdb, MDB_txn **txn, Error *err)
{
    int code = enter_gate(lmdb);
    if (code == MDB_SUCCESS)
        code = mdb_txn_begin(lmdb->env, NULL, MDB_RDONLY, txn);
    if (code != MDB_SUCCESS)
        leave_gate(lmdb);
    return lmdb_check(lmdb, code, "read", err);
}

void lmdb_end_read(Lmdb *lmdb, MDB_txn *txn)
{
    mdb_txn_abort(txn);
    leave_gate(lmdb);
}

static int grow_map(Lmdb *lmdb)
{
    MDB_envinfo info;
    int code = mdb_env_info(lmdb->env, &info);
    if (code != MDB_SUCCESS)
        return code;
    size_t factor = info.me_mapsize < QUADRUPLE_BELOW_BYTES ? 4 : 2;

    monitor_lock(&lmdb->gate);
    lmdb->wants_growth = true;
    while (lmdb->reader_count > 0)
        monitor_wait(&lmdb->gate, CLOCK_NEVER);
    code = mdb_env_set_mapsize(lmdb->env, factor * info.me_mapsize);
    lmdb->map_failure = code;
    lmdb->wants_growth = false;
    monitor_wake_all(&lmdb->gate);
    monitor_unlock(&lmdb->gate);
    return code;
}

static int try_write(Lmdb *lmdb, LmdbWork work, void *context, Error *err)
{
    MDB_txn *txn;
    int code = mdb_txn_begin(lmdb->env, NULL, 0, &txn);
    if (code != MDB_SUCCESS)
        return code;
    code = work(context, txn, err);
    if (code == MDB_SUCCESS)
        return mdb_txn_commit(txn);
    mdb_txn_abort(txn);
    return code;
}

Status lmdb_write(Lmdb *lmdb, LmdbWork work, void *context, Error *err)
{
    monitor_lock(&lmdb->writer);
    int code = lmdb->map_failure; /* Only a writer changes it. */
    while (code == MDB_SUCCESS) {
        code = try_write(lmdb, work, context, err);
        if (code != MDB_MAP_FULL)
            break;
        code = grow_map(lmdb);
    }
    monitor_unlock(&lmdb->writer);
    return code == LMDB_WORK_FAILED ? STATUS_ERROR : lmdb_check(lmdb, code, "write to", err);
}
