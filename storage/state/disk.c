#include "storage/state/disk.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/logging.h"
#include "storage/lmdb/guard.h"
#include "storage/state/digest.h"
#include "storage/state/entry.h"
#include "storage/state/meta.h"
#include "storage/state/tree.h"

enum {
    FORMAT_VERSION = 2, /* Version 1 has no digests, so nothing can vouch for its records. */
    HIGHEST_CREDIBLE_FORMAT = 255, /* Any higher is damage, not the future. */
};

typedef struct DiskStore {
    const char *database_name;
    const char *offset_name;
    const char *digest_name;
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
    bool verify;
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
    int code = mdb_dbi_open(txn, META_DATABASE, MDB_CREATE, &disk->meta);
    for (size_t i = 0; i < disk->store_count && code == MDB_SUCCESS; i++) {
        DiskStore *store = &disk->stores[i];
        code = mdb_dbi_open(txn, store->database_name, MDB_CREATE, &store->database);
    }
    return code;
}

static int empty_store(const DiskStore *store, Meta meta)
{
    int code = mdb_drop(meta.txn, store->database, 0);
    return code == MDB_SUCCESS ? meta_put(meta, store->digest_name, 0) : code;
}

static int resume(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    Disk *disk = context;
    int code = open_databases(disk, txn);
    Meta meta = {txn, disk->meta};
    for (size_t i = 0; i < disk->store_count && code == MDB_SUCCESS; i++) {
        DiskStore *store = &disk->stores[i];
        code = store->recovered ? meta_get(meta, store->offset_name, &store->opened_offset)
                                : empty_store(store, meta);
    }
    return code == MDB_SUCCESS ? meta_get(meta, "caught_up_ms", &disk->opened_caught_up_ms) : code;
}

/* A first look at files that may be damaged. */
typedef struct Inspection {
    const Disk *disk;
    Meta meta;
    MDB_cursor *cursor;
    /* Both are 0 if the first checkpoint never committed. */
    uint64_t format;
    uint64_t incarnation;
} Inspection;

static void close_cursor(Inspection *inspection)
{
    if (inspection->cursor != NULL)
        mdb_cursor_close(inspection->cursor);
    inspection->cursor = NULL;
}

static int turn_to(Inspection *inspection, MDB_dbi database)
{
    close_cursor(inspection);
    return mdb_cursor_open(inspection->meta.txn, database, &inspection->cursor);
}

static int verify_store(Inspection *inspection, const DiskStore *store)
{
    MDB_dbi database;
    uint64_t found = 0;
    uint64_t expected = 0;
    int code = mdb_dbi_open(inspection->meta.txn, store->database_name, 0, &database);
    if (code == MDB_SUCCESS)
        code = turn_to(inspection, database);
    if (code == MDB_SUCCESS)
        code = digest_database(inspection->cursor, BYTES_ABSENT, &found);
    if (code == MDB_SUCCESS || code == MDB_NOTFOUND)
        code = meta_get(inspection->meta, store->digest_name, &expected);
    return code == MDB_SUCCESS && found != expected ? MDB_CORRUPTED : code;
}

static int verify(Inspection *inspection)
{
    const Disk *disk = inspection->disk;
    int code = turn_to(inspection, inspection->meta.database);
    if (code == MDB_SUCCESS)
        code = meta_check(inspection->meta, inspection->cursor);
    if (code != MDB_SUCCESS || !disk->verify)
        return code;
    code = turn_to(inspection, DIGEST_FREE_PAGES);
    if (code == MDB_SUCCESS)
        code = digest_check_free_pages(inspection->cursor);
    for (size_t i = 0; i < disk->store_count && code == MDB_SUCCESS; i++)
        code = verify_store(inspection, &disk->stores[i]);
    return code;
}

static int inspect(void *context)
{
    Inspection *inspection = context;
    Meta *meta = &inspection->meta;
    int code = check_file_is_whole(inspection->disk, mdb_txn_env(meta->txn));
    if (code == MDB_SUCCESS)
        code = mdb_dbi_open(meta->txn, META_DATABASE, 0, &meta->database);
    if (code == MDB_SUCCESS)
        code = meta_get(*meta, "format", &inspection->format);
    if (inspection->format > HIGHEST_CREDIBLE_FORMAT)
        return MDB_CORRUPTED;
    if (code != MDB_SUCCESS || inspection->format != FORMAT_VERSION)
        return code == MDB_NOTFOUND ? MDB_SUCCESS : code;
    code = meta_get(*meta, "incarnation", &inspection->incarnation);
    bool is_wanted = inspection->incarnation == inspection->disk->incarnation;
    return code == MDB_SUCCESS && is_wanted ? verify(inspection) : code;
}

static Status inspect_files(Disk *disk, Inspection *inspection, Error *err)
{
    TRY(lmdb_begin_read(disk->lmdb, &inspection->meta.txn, err));
    int code = lmdb_guard(inspect, inspection);
    close_cursor(inspection);
    lmdb_end_read(disk->lmdb, inspection->meta.txn);
    return lmdb_check(disk->lmdb, code == EINVAL ? MDB_CORRUPTED : code, "read", err);
}

/* A system that is out of descriptors or memory is no reason to throw good files away. */
static Finding finding_of(const Error *err)
{
    return err->kind == ERROR_INTERNAL ? FINDING_DAMAGED : FINDING_REFUSED;
}

static Finding open_files(Disk *disk, Error *err)
{
    Inspection found = {.disk = disk};
    if (lmdb_open(&disk->options, &disk->lmdb, err) != STATUS_OK ||
        inspect_files(disk, &found, err) != STATUS_OK)
        return finding_of(err);
    if (found.format > FORMAT_VERSION) {
        error_fill(err, ERROR_INTERNAL, (Span){0},
                   "the state in %s has format version %" PRIu64 ", but this weir reads up to %d",
                   disk->options.directory, found.format, FORMAT_VERSION);
        error_fill_hint(err, "Run the newer weir that wrote it.");
        return FINDING_REFUSED;
    }
    if (found.format != 0 && found.format < FORMAT_VERSION)
        LOG_INFO("the state in %s has the older format version %" PRIu64
                 ", and is rebuilt from its changelog",
                 disk->options.directory, found.format);
    if (found.format != FORMAT_VERSION || found.incarnation != disk->incarnation)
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
    opened->verify = options->verify;
    opened->store_count = options->store_count;
    opened->stores = ARENA_ARRAY(arena, DiskStore, options->store_count);
    for (size_t i = 0; i < options->store_count; i++) {
        opened->stores[i] = (DiskStore){
            .database_name = arena_format(arena, "store:%s", options->stores[i].name),
            .offset_name = arena_format(arena, "offset:%s", options->stores[i].name),
            .digest_name = arena_format(arena, "digest:%s", options->stores[i].name),
            .recovered = options->stores[i].changelog_topic != NULL,
        };
    }
    Status status =
        options->in_memory ? files_remove_tree(options->directory, err) : load(opened, err);
    if (status != STATUS_OK) {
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

/* A place among a checkpoint's changes. */
typedef struct Progress {
    size_t store;
    size_t entry;
} Progress;

typedef struct Checkpoint {
    Disk *disk;
    const DiskChanges *changes;
    int64_t caught_up_ms;
    size_t transaction_bytes;
    Progress committed;
    Progress written; /* By the transaction in hand, as is the next. */
    size_t rewritten_bytes;
} Checkpoint;

/* Goes on in the store that is in hand, until that is done or the transaction is full. */
static int write_changes(Checkpoint *checkpoint, Meta meta, TreeWriter *writer)
{
    Progress *at = &checkpoint->written;
    const DiskStore *store = &checkpoint->disk->stores[at->store];
    const DiskChanges *changes = &checkpoint->changes[at->store];
    int code = meta_get(meta, store->digest_name, &writer->digest);
    if (code == MDB_SUCCESS)
        code = mdb_cursor_open(meta.txn, store->database, &writer->cursor);
    if (code != MDB_SUCCESS)
        return code;
    while (code == MDB_SUCCESS && at->entry < changes->count &&
           writer->dirty_bytes < checkpoint->transaction_bytes) {
        entries_prefetch_values(changes->sorted, at->entry, changes->count);
        const StoreEntry *entry = changes->sorted[at->entry++];
        code = tree_write(writer, entry_key(entry), entry_value(entry));
    }
    mdb_cursor_close(writer->cursor);
    if (at->entry == changes->count)
        *at = (Progress){.store = at->store + 1};
    return code == MDB_SUCCESS ? meta_put(meta, store->digest_name, writer->digest) : code;
}

static int write_stores(Checkpoint *checkpoint, Meta meta)
{
    MDB_stat pages = {0};
    int code = mdb_env_stat(checkpoint->disk->env, &pages);
    TreeWriter writer = {.page_bytes = pages.ms_psize};
    if (code == MDB_SUCCESS)
        code = meta_get(meta, "last_node", &writer.last_node);
    while (code == MDB_SUCCESS && checkpoint->written.store < checkpoint->disk->store_count &&
           writer.dirty_bytes < checkpoint->transaction_bytes)
        code = write_changes(checkpoint, meta, &writer);
    checkpoint->rewritten_bytes = tree_rewritten_bytes(&writer);
    return code == MDB_SUCCESS ? meta_put(meta, "last_node", writer.last_node) : code;
}

/* Files with any data in them have a time, by which to tell whether they have grown stale. */
static int write_progress(const Checkpoint *checkpoint, Meta meta)
{
    const Disk *disk = checkpoint->disk;
    bool is_last = checkpoint->written.store == disk->store_count;
    uint64_t caught_up_ms;
    int code = meta_get(meta, "caught_up_ms", &caught_up_ms);
    if (code == MDB_SUCCESS && (is_last || caught_up_ms == 0))
        code = meta_put(meta, "caught_up_ms", (uint64_t)checkpoint->caught_up_ms);
    for (size_t i = 0; is_last && i < disk->store_count && code == MDB_SUCCESS; i++)
        code = meta_put(meta, disk->stores[i].offset_name,
                        (uint64_t)checkpoint->changes[i].next_offset);
    return code;
}

static int write_identity(const Disk *disk, Meta meta)
{
    int code = meta_put(meta, "format", FORMAT_VERSION);
    return code == MDB_SUCCESS ? meta_put(meta, "incarnation", disk->incarnation) : code;
}

static int write_checkpoint(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    Checkpoint *checkpoint = context;
    Disk *disk = checkpoint->disk;
    checkpoint->written = checkpoint->committed;
    int code = atomic_load(&disk->readable) ? MDB_SUCCESS : open_databases(disk, txn);
    Meta meta = {txn, disk->meta};
    if (code == MDB_SUCCESS)
        code = write_stores(checkpoint, meta);
    if (code == MDB_SUCCESS)
        code = write_progress(checkpoint, meta);
    return code == MDB_SUCCESS ? write_identity(disk, meta) : code;
}

Status disk_write(Disk *disk, const DiskChanges *changes, int64_t caught_up_ms,
                  size_t transaction_bytes, size_t *rewritten_bytes, Error *err)
{
    if (disk->lmdb == NULL)
        TRY(lmdb_open(&disk->options, &disk->lmdb, err));
    Checkpoint checkpoint = {disk, changes, caught_up_ms, transaction_bytes};
    while (checkpoint.committed.store < disk->store_count) {
        TRY(write_transaction(disk, write_checkpoint, &checkpoint, err));
        checkpoint.committed = checkpoint.written;
        *rewritten_bytes += checkpoint.rewritten_bytes;
    }
    return STATUS_OK;
}

static int empty_databases(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    const Disk *disk = context;
    int code = mdb_drop(txn, disk->meta, 0);
    for (size_t i = 0; i < disk->store_count && code == MDB_SUCCESS; i++)
        code = mdb_drop(txn, disk->stores[i].database, 0);
    return code == MDB_SUCCESS ? write_identity(disk, (Meta){txn, disk->meta}) : code;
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
