#include "storage/state/disk.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/logging.h"
#include "base/wire.h"
#include "storage/state/entry.h"
#include "storage/state/tree.h"

enum {
    FORMAT_VERSION = 1
};

typedef struct DiskStore {
    const char *database_name;
    const char *offset_name;
    bool recovered;
    MDB_dbi database;
    uint64_t opened_offset;
} DiskStore;

struct Disk {
    Arena arena;
    LmdbOptions options;
    const char *data_path;
    const char *lock_path;
    uint64_t incarnation;
    DiskStore *stores;
    size_t store_count;
    uint64_t opened_caught_up_ms;

    Lmdb *lmdb;
    MDB_env *env;
    MDB_dbi meta;
    atomic_bool readable; /* Set once `lmdb` and its databases are open. */
};

/* What files that already exist turn out to be. */
typedef enum Finding {
    FINDING_USABLE,
    FINDING_OBSOLETE,
    FINDING_DAMAGED,
    FINDING_REFUSED,
} Finding;

typedef struct Checkpoint {
    Disk *disk;
    const DiskChanges *changes;
    int64_t caught_up_ms;
} Checkpoint;

/* A missing number reads as 0. */
static int get_number(MDB_txn *txn, MDB_dbi meta, const char *name, uint64_t *number)
{
    MDB_val key = lmdb_value(bytes_of(name));
    MDB_val value;
    *number = 0;
    int code = mdb_get(txn, meta, &key, &value);
    if (code != MDB_SUCCESS)
        return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
    Bytes bytes = lmdb_bytes(value);
    return wire_get_u64(&bytes, number) ? MDB_SUCCESS : MDB_CORRUPTED;
}

static int put_number(MDB_txn *txn, MDB_dbi meta, const char *name, uint64_t number)
{
    uint64_t big_endian = htobe64(number);
    MDB_val key = lmdb_value(bytes_of(name));
    MDB_val value = {sizeof big_endian, &big_endian};
    return mdb_put(txn, meta, &key, &value, 0);
}

/* The data file's length, and the length that its last transaction counts on. */
static int measure_file(const Disk *disk, MDB_env *env, off_t *length, off_t *needed)
{
    MDB_envinfo info;
    MDB_stat pages;
    struct stat file;
    if (mdb_env_info(env, &info) != MDB_SUCCESS || mdb_env_stat(env, &pages) != MDB_SUCCESS)
        return EINVAL;
    if (stat(disk->data_path, &file) != 0)
        return errno;
    *length = file.st_size;
    *needed = (off_t)((info.me_last_pgno + 1) * pages.ms_psize);
    return MDB_SUCCESS;
}

/* Reading past the end of a mapped file would kill the process. */
static int check_file_is_whole(const Disk *disk, MDB_env *env)
{
    off_t length = 0;
    off_t needed = 0;
    int code = measure_file(disk, env, &length, &needed);
    return length < needed ? MDB_CORRUPTED : code;
}

/* LMDB does not write final pages that are free, which would look like a file cut short. */
static int pad_file(const Disk *disk)
{
    off_t length = 0;
    off_t needed = 0;
    int code = measure_file(disk, disk->env, &length, &needed);
    return length < needed && truncate(disk->data_path, needed) != 0 ? errno : code;
}

static Status write_transaction(Disk *disk, LmdbWork work, void *context, Error *err)
{
    TRY(lmdb_write(disk->lmdb, work, context, err));
    atomic_store(&disk->readable, true);
    return lmdb_check(disk->lmdb, pad_file(disk), "write to", err);
}

static int open_databases(Disk *disk, MDB_txn *txn)
{
    disk->env = mdb_txn_env(txn);
    int code = mdb_dbi_open(txn, "meta", MDB_CREATE, &disk->meta);
    for (size_t i = 0; i < disk->store_count && code == MDB_SUCCESS; i++) {
        DiskStore *store = &disk->stores[i];
        code = mdb_dbi_open(txn, store->database_name, MDB_CREATE, &store->database);
    }
    return code;
}

static int resume(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    Disk *disk = context;
    int code = open_databases(disk, txn);
    for (size_t i = 0; i < disk->store_count && code == MDB_SUCCESS; i++) {
        DiskStore *store = &disk->stores[i];
        if (store->recovered)
            code = get_number(txn, disk->meta, store->offset_name, &store->opened_offset);
        else
            code = mdb_drop(txn, store->database, 0);
    }
    if (code == MDB_SUCCESS)
        code = get_number(txn, disk->meta, "caught_up_ms", &disk->opened_caught_up_ms);
    return code;
}

/* Both are 0 if the first checkpoint never committed. */
static Status read_identity(Disk *disk, uint64_t *format, uint64_t *incarnation, Error *err)
{
    MDB_txn *txn;
    TRY(lmdb_begin_read(disk->lmdb, &txn, err));
    MDB_dbi meta = 0;
    int code = check_file_is_whole(disk, mdb_txn_env(txn));
    if (code == MDB_SUCCESS)
        code = mdb_dbi_open(txn, "meta", 0, &meta);
    if (code == MDB_SUCCESS)
        code = get_number(txn, meta, "format", format);
    if (code == MDB_SUCCESS && *format == FORMAT_VERSION)
        code = get_number(txn, meta, "incarnation", incarnation);
    lmdb_end_read(disk->lmdb, txn);
    return lmdb_check(disk->lmdb, code == MDB_NOTFOUND ? MDB_SUCCESS : code, "read", err);
}

/* A system that is out of descriptors or memory is no reason to throw good files away. */
static Finding finding_of(const Error *err)
{
    return err->kind == ERROR_INTERNAL ? FINDING_DAMAGED : FINDING_REFUSED;
}

static Finding open_files(Disk *disk, Error *err)
{
    uint64_t format = 0;
    uint64_t incarnation = 0;
    if (lmdb_open(&disk->options, &disk->lmdb, err) != STATUS_OK ||
        read_identity(disk, &format, &incarnation, err) != STATUS_OK)
        return finding_of(err);
    if (format > FORMAT_VERSION) {
        error_fill(err, ERROR_INTERNAL, (Span){0},
                   "the state in %s has format version %" PRIu64 ", but this weir reads up to %d",
                   disk->options.directory, format, FORMAT_VERSION);
        error_fill_hint(err, "Run the newer weir that wrote it.");
        return FINDING_REFUSED;
    }
    if (format != FORMAT_VERSION || incarnation != disk->incarnation)
        return FINDING_OBSOLETE;
    if (write_transaction(disk, resume, disk, err) != STATUS_OK)
        return finding_of(err);
    return FINDING_USABLE;
}

static Status discard_files(Disk *disk, Error *err)
{
    lmdb_close(disk->lmdb);
    disk->lmdb = NULL;
    for (size_t i = 0; i < disk->store_count; i++)
        disk->stores[i].opened_offset = 0;
    TRY(files_remove_tree(disk->lock_path, err));
    return files_remove_tree(disk->data_path, err);
}

static Status load(Disk *disk, Error *err)
{
    TRY(files_make_directory(disk->options.directory, err));
    if (access(disk->data_path, F_OK) != 0 && errno == ENOENT)
        return STATUS_OK;
    Finding finding = open_files(disk, err);
    if (finding == FINDING_USABLE)
        return STATUS_OK;
    if (finding == FINDING_REFUSED)
        return STATUS_ERROR;
    if (finding == FINDING_DAMAGED)
        LOG_WARNING("%s; rebuilding that state from its changelog", err->message);
    return discard_files(disk, err);
}

Status disk_open(const StateOptions *options, Disk **disk, Error *err)
{
    Disk *opened = MEMORY_NEW(Disk);
    Arena *arena = &opened->arena;
    opened->options = (LmdbOptions){
        .directory = arena_copy_text(arena, options->directory),
        .named_databases = (unsigned)options->store_count + 1,
        .unsynced = options->throwaway,
    };
    opened->data_path = arena_format(arena, "%s/data.mdb", options->directory);
    opened->lock_path = arena_format(arena, "%s/lock.mdb", options->directory);
    opened->incarnation = options->incarnation;
    opened->store_count = options->store_count;
    opened->stores = ARENA_ARRAY(arena, DiskStore, options->store_count);
    for (size_t i = 0; i < options->store_count; i++) {
        opened->stores[i] = (DiskStore){
            .database_name = arena_format(arena, "store:%s", options->stores[i].name),
            .offset_name = arena_format(arena, "offset:%s", options->stores[i].name),
            .recovered = options->stores[i].changelog_topic != NULL,
        };
    }
    if (load(opened, err) != STATUS_OK) {
        disk_close(opened);
        return STATUS_ERROR;
    }
    *disk = opened;
    return STATUS_OK;
}

void disk_close(Disk *disk)
{
    lmdb_close(disk->lmdb);
    arena_free(&disk->arena);
    free(disk);
}

int64_t disk_opened_offset(const Disk *disk, size_t store_index)
{
    return (int64_t)disk->stores[store_index].opened_offset;
}

int64_t disk_opened_caught_up_ms(const Disk *disk)
{
    return (int64_t)disk->opened_caught_up_ms;
}

static int write_changes(MDB_txn *txn, MDB_dbi database, const DiskChanges *changes,
                         uint64_t *last_node)
{
    MDB_cursor *cursor;
    int code = mdb_cursor_open(txn, database, &cursor);
    if (code != MDB_SUCCESS)
        return code;
    for (size_t i = 0; i < changes->count && code == MDB_SUCCESS; i++) {
        entries_prefetch(changes->sorted, i, changes->count);
        const StoreEntry *entry = changes->sorted[i];
        code = tree_write(cursor, entry_key(entry), entry_value(entry), last_node);
    }
    mdb_cursor_close(cursor);
    return code;
}

static int write_identity(const Disk *disk, MDB_txn *txn)
{
    int code = put_number(txn, disk->meta, "format", FORMAT_VERSION);
    if (code == MDB_SUCCESS)
        code = put_number(txn, disk->meta, "incarnation", disk->incarnation);
    return code;
}

static int write_checkpoint(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    const Checkpoint *checkpoint = context;
    Disk *disk = checkpoint->disk;
    uint64_t last_node = 0;
    int code = atomic_load(&disk->readable) ? MDB_SUCCESS : open_databases(disk, txn);
    if (code == MDB_SUCCESS)
        code = get_number(txn, disk->meta, "last_node", &last_node);
    for (size_t i = 0; i < disk->store_count && code == MDB_SUCCESS; i++) {
        const DiskStore *store = &disk->stores[i];
        const DiskChanges *changes = &checkpoint->changes[i];
        code = write_changes(txn, store->database, changes, &last_node);
        if (code == MDB_SUCCESS)
            code = put_number(txn, disk->meta, store->offset_name, (uint64_t)changes->next_offset);
    }
    if (code == MDB_SUCCESS)
        code = put_number(txn, disk->meta, "last_node", last_node);
    if (code == MDB_SUCCESS)
        code = put_number(txn, disk->meta, "caught_up_ms", (uint64_t)checkpoint->caught_up_ms);
    return code == MDB_SUCCESS ? write_identity(disk, txn) : code;
}

Status disk_write(Disk *disk, const DiskChanges *changes, int64_t caught_up_ms, Error *err)
{
    if (disk->lmdb == NULL)
        TRY(lmdb_open(&disk->options, &disk->lmdb, err));
    Checkpoint checkpoint = {disk, changes, caught_up_ms};
    return write_transaction(disk, write_checkpoint, &checkpoint, err);
}

static int empty_databases(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    const Disk *disk = context;
    int code = mdb_drop(txn, disk->meta, 0);
    for (size_t i = 0; i < disk->store_count && code == MDB_SUCCESS; i++)
        code = mdb_drop(txn, disk->stores[i].database, 0);
    return code == MDB_SUCCESS ? write_identity(disk, txn) : code;
}

Status disk_wipe(Disk *disk, Error *err)
{
    if (!atomic_load(&disk->readable))
        return STATUS_OK;
    return write_transaction(disk, empty_databases, disk, err);
}

Status disk_begin_snapshot(Disk *disk, MDB_txn **snapshot, Error *err)
{
    *snapshot = NULL;
    return atomic_load(&disk->readable) ? lmdb_begin_read(disk->lmdb, snapshot, err) : STATUS_OK;
}

void disk_end_snapshot(Disk *disk, MDB_txn *snapshot)
{
    if (snapshot != NULL)
        lmdb_end_read(disk->lmdb, snapshot);
}

MDB_dbi disk_database(const Disk *disk, size_t store_index)
{
    return disk->stores[store_index].database;
}

Status disk_check_read(const Disk *disk, int code, Error *err)
{
    return lmdb_check(disk->lmdb, code, "read", err);
}

Status disk_get(const Disk *disk, MDB_txn *snapshot, size_t store_index, Bytes key, Bytes *value,
                Error *err)
{
    *value = BYTES_ABSENT;
    if (snapshot == NULL)
        return STATUS_OK;
    return disk_check_read(disk, tree_get(snapshot, disk_database(disk, store_index), key, value),
                           err);
}
