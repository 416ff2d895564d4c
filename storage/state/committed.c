/* committed.c: tier 2: what fills it, what reads it, and the checkpoint that empties it. */
#include <inttypes.h>

#include "base/check.h"
#include "storage/state/tiers.h"

enum {
    /* All States' LMDB transactions together may take this part of the budget again. */
    TRANSACTION_SHARE = 4,
    SMALLEST_TRANSACTION_BYTES = 256 << 10,
    LARGEST_TRANSACTION_BYTES = 8 << 20,
    PUBLISHED_AT_ONCE = 32,
};

static void lock_to_read(State *state)
{
    CHECK(pthread_rwlock_rdlock(&state->lock) == 0);
}

static void lock_to_write(State *state)
{
    CHECK(pthread_rwlock_wrlock(&state->lock) == 0);
}

static void unlock(State *state)
{
    CHECK(pthread_rwlock_unlock(&state->lock) == 0);
}

static void report_bytes_and_unlock(State *state)
{
    size_t bytes = 0;
    for (size_t i = 0; i < state->store_count; i++)
        bytes += state->stores[i].recent.table.bytes + state->stores[i].frozen.table.bytes;
    /* A fall wraps round to the right sum. */
    atomic_fetch_add(&state->budget->used_bytes,
                     bytes - atomic_exchange(&state->committed_bytes, bytes));
    unlock(state);
}

void committed_init(State *state)
{
    /* Otherwise a stream of pull queries could keep a commit waiting for ever. */
    const int kind = PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
    pthread_rwlockattr_t attributes;
    CHECK(pthread_rwlockattr_init(&attributes) == 0);
    CHECK(pthread_rwlockattr_setkind_np(&attributes, kind) == 0);
    CHECK(pthread_rwlock_init(&state->lock, &attributes) == 0);
    CHECK(pthread_rwlockattr_destroy(&attributes) == 0);
    monitor_init(&state->disk_writer);

    atomic_store(&state->caught_up_ms, disk_opened_caught_up_ms(state->disk));
    for (size_t i = 0; i < state->store_count; i++) {
        Store *store = &state->stores[i];
        store->checkpointed_offset = disk_opened_offset(state->disk, i);
        store->recent.next_offset = store->checkpointed_offset;
    }
}

static void drop_everything(State *state)
{
    lock_to_write(state);
    for (size_t i = 0; i < state->store_count; i++) {
        Store *store = &state->stores[i];
        table_free(&store->recent.table);
        table_free(&store->frozen.table);
        store->recent.next_offset = 0;
        store->checkpointed_offset = 0;
    }
    atomic_fetch_add(&state->drop_count, 1);
    report_bytes_and_unlock(state);
}

void committed_destroy(State *state)
{
    drop_everything(state);
    monitor_destroy(&state->disk_writer);
    CHECK(pthread_rwlock_destroy(&state->lock) == 0);
}

Status state_wipe(State *state, Error *err)
{
    working_drop(state);
    monitor_lock(&state->disk_writer);
    drop_everything(state);
    atomic_store(&state->caught_up_ms, 0);
    Status status = disk_wipe(state->disk, err);
    atomic_fetch_add(&state->drop_count, 1);
    monitor_unlock(&state->disk_writer);
    return status;
}

int64_t state_changelog_offset(State *state, size_t index)
{
    lock_to_read(state);
    int64_t offset = state_store(state, index)->recent.next_offset;
    unlock(state);
    return offset;
}

static bool is_absent(void *context, StoreEntry *entry)
{
    (void)context;
    return !entry_has_value(entry);
}

/* With no tier below, a deleted entry hides nothing. The sweep waits until it pays. */
static void forget_deletions(Store *store)
{
    Table *recent = &store->recent.table;
    if (store->state->in_memory && recent->absent_count > recent->count / 4)
        table_sweep(recent, 0, is_absent, NULL);
}

void committed_purge_absent(State *state)
{
    lock_to_write(state);
    for (size_t i = 0; i < state->store_count; i++) {
        if (state->stores[i].recent.table.absent_count > 0)
            table_sweep(&state->stores[i].recent.table, 0, is_absent, NULL);
    }
    report_bytes_and_unlock(state);
}

static Status check_changelog_record(const Store *store, const LogRecord *record, Error *err)
{
    unsigned version = record->key.length > 0 ? (uint8_t)record->key.data[0] : 0;
    if (version == CHANGELOG_VERSION)
        return STATUS_OK;
    if (version == 0) {
        error_fill(err, ERROR_INTERNAL, (Span){0}, "its key has no format version");
        error_fill_hint(err, "Only weir may write to a changelog topic.");
    } else {
        error_fill(err, ERROR_INTERNAL, (Span){0},
                   "it has format version %u, but this weir reads up to %d", version,
                   CHANGELOG_VERSION);
        error_fill_hint(err, "Run the newer weir that wrote it.");
    }
    return error_wrap(err, "cannot replay offset %" PRId64 " of partition %" PRId32 " of %s",
                      record->offset, store->sealed.partition,
                      store->sealed.topic != NULL ? store->sealed.topic : "a changelog");
}

Status state_replay(State *state, size_t index, const LogRecord *records, size_t count,
                    int64_t next_offset, Error *err)
{
    Store *store = state_store(state, index);
    for (size_t i = 0; i < count; i++)
        TRY(check_changelog_record(store, &records[i], err));

    store->working.generation++;
    for (size_t i = 0; i < count; i++)
        working_replay(store, bytes_after(records[i].key, 1), records[i].value);

    lock_to_write(state);
    for (size_t i = 0; i < count; i++)
        table_put(&store->recent.table, hashed(bytes_after(records[i].key, 1)), records[i].value);
    forget_deletions(store);
    store->recent.generation = store->working.generation;
    store->recent.next_offset = next_offset;
    report_bytes_and_unlock(state);
    return STATUS_OK;
}

/* Takes records off the front of `rest`. It fetches their slots together, and then their entries.
 */
static void publish_some(Table *table, Bytes *rest)
{
    LogRecord records[PUBLISHED_AT_ONCE];
    HashedKey keys[PUBLISHED_AT_ONCE];
    Bytes headers;
    size_t count = 0;
    for (; count < PUBLISHED_AT_ONCE && log_batch_next(rest, &records[count], &headers); count++) {
        keys[count] = hashed(bytes_after(records[count].key, 1));
        if (table->count > 0)
            table_prefetch_slot(table, keys[count].hash);
    }
    for (size_t i = 0; i < count && table->count > 0; i++)
        table_prefetch_entry(table, keys[i].hash);
    for (size_t i = 0; i < count; i++)
        table_put(table, keys[i], records[i].value);
}

static void publish_store(Store *store)
{
    LogBatch *batch = &store->sealed;
    for (Bytes rest = buffer_bytes(&batch->encoded); rest.length > 0;)
        publish_some(&store->recent.table, &rest);
    forget_deletions(store);
    store->recent.generation = store->sealed_generation;
    if (batch->topic != NULL)
        store->recent.next_offset = batch->end_offset;
    log_batch_clear(batch);
}

void state_publish(State *state)
{
    lock_to_write(state);
    for (size_t i = 0; i < state->store_count; i++) {
        if (state->stores[i].sealed.record_count > 0)
            publish_store(&state->stores[i]);
    }
    report_bytes_and_unlock(state);
}

bool state_needs_checkpoint(State *state)
{
    bool needed = false;
    lock_to_read(state);
    for (size_t i = 0; i < state->store_count && !needed; i++) {
        const Store *store = &state->stores[i];
        needed = store->recent.table.count > 0 || store->frozen.table.count > 0 ||
                 store->recent.next_offset != store->checkpointed_offset;
    }
    unlock(state);
    return needed;
}

static void freeze(Store *store)
{
    Table *recent = &store->recent.table;
    Table *frozen = &store->frozen.table;
    if (frozen->count == 0) {
        *frozen = *recent;
        *recent = (Table){0};
    }
    /* After a failed checkpoint, the newer changes join those that it left. */
    for (size_t i = 0; i < recent->count; i++) {
        const StoreEntry *entry = table_entry(recent, i);
        table_put(frozen, hashed(entry_key(entry)), entry_value(entry));
    }
    table_free(recent);
    store->frozen.generation = store->recent.generation;
    store->frozen.next_offset = store->recent.next_offset;
}

static size_t transaction_bytes(StateBudget *budget)
{
    size_t share = budget->limit_bytes / TRANSACTION_SHARE / atomic_load(&budget->state_count);
    if (share < SMALLEST_TRANSACTION_BYTES)
        return SMALLEST_TRANSACTION_BYTES;
    return share < LARGEST_TRANSACTION_BYTES ? share : LARGEST_TRANSACTION_BYTES;
}

/* Needs no lock: the most that others do to a frozen table is to link its index. */
static Status write_frozen(State *state, int64_t caught_up_ms, Error *err)
{
    DiskChanges *changes = MEMORY_ARRAY(DiskChanges, state->store_count);
    for (size_t i = 0; i < state->store_count; i++) {
        const Layer *frozen = &state->stores[i].frozen;
        changes[i] =
            (DiskChanges){table_sorted(&frozen->table), frozen->table.count, frozen->next_offset};
    }
    size_t rewritten_bytes = 0;
    Status status = disk_write(state->disk, changes, caught_up_ms, transaction_bytes(state->budget),
                               &rewritten_bytes, err);
    need_follow_checkpoint(state, rewritten_bytes);
    for (size_t i = 0; i < state->store_count; i++)
        free((void *)changes[i].sorted);
    free(changes);
    return status;
}

static void drop_frozen(State *state)
{
    Table *dropped = MEMORY_ARRAY(Table, state->store_count);
    lock_to_write(state);
    for (size_t i = 0; i < state->store_count; i++) {
        Store *store = &state->stores[i];
        dropped[i] = store->frozen.table;
        store->frozen.table = (Table){0};
        store->checkpointed_offset = store->frozen.next_offset;
        atomic_store(&store->checkpointed_generation, store->frozen.generation);
    }
    atomic_fetch_add(&state->drop_count, 1);
    report_bytes_and_unlock(state);
    for (size_t i = 0; i < state->store_count; i++)
        table_free(&dropped[i]);
    free(dropped);
}

Status state_checkpoint(State *state, int64_t caught_up_ms, Error *err)
{
    if (state->in_memory)
        return STATUS_OK;
    monitor_lock(&state->disk_writer);
    lock_to_write(state);
    for (size_t i = 0; i < state->store_count; i++)
        freeze(&state->stores[i]);
    report_bytes_and_unlock(state);

    Status status = write_frozen(state, caught_up_ms, err);
    if (status == STATUS_OK) {
        drop_frozen(state);
        atomic_store(&state->caught_up_ms, caught_up_ms);
    }
    monitor_unlock(&state->disk_writer);
    return status;
}

static const StoreEntry *find_committed(const Store *store, Bytes key)
{
    HashedKey wanted = hashed(key);
    const StoreEntry *entry = table_find(&store->recent.table, wanted);
    return entry != NULL ? entry : table_find(&store->frozen.table, wanted);
}

static void copy_out(Bytes found_value, Buffer *value, bool *found)
{
    *found = found_value.data != NULL;
    if (*found)
        buffer_append_bytes(value, found_value);
}

Status store_read_key(Store *store, Bytes key, Buffer *value, bool *found, Error *err)
{
    State *state = store->state;
    value->length = 0;
    lock_to_read(state);
    const StoreEntry *entry = find_committed(store, key);
    if (entry != NULL)
        copy_out(entry_value(entry), value, found);
    unlock(state);
    if (entry != NULL)
        return STATUS_OK;

    /* LMDB was up to date for this key a moment ago, and only ever gains committed changes. */
    MDB_txn *snapshot;
    TRY(disk_begin_snapshot(state->disk, &snapshot, err));
    Bytes stored;
    Status status = disk_get(state->disk, snapshot, store->index, key, &stored, err);
    if (status == STATUS_OK)
        copy_out(stored, value, found);
    disk_end_snapshot(state->disk, snapshot);
    return status;
}

static bool can_be_scanned(const Table *table)
{
    return table->ordered || table->count == 0;
}

/* Takes the read lock, with the store's tables ordered if it is `to_scan`, and a snapshot that
 * holds all that has left them. The snapshot comes first, since beginning one may wait for LMDB's
 * writer. */
static Status pin_committed(Store *store, bool to_scan, MDB_txn **snapshot, Error *err)
{
    State *state = store->state;
    for (;;) {
        uint64_t drop_count = atomic_load(&state->drop_count);
        TRY(disk_begin_snapshot(state->disk, snapshot, err));
        lock_to_read(state);
        bool ordered = !to_scan || (can_be_scanned(&store->recent.table) &&
                                    can_be_scanned(&store->frozen.table));
        if (ordered && drop_count == atomic_load(&state->drop_count))
            return STATUS_OK;
        unlock(state);
        disk_end_snapshot(state->disk, *snapshot);
        if (!ordered) {
            lock_to_write(state);
            table_order(&store->recent.table);
            table_order(&store->frozen.table);
            unlock(state);
        }
    }
}

Status store_read_range(Store *store, StoreRange range, StoreVisitor visit, void *context,
                        Error *err)
{
    State *state = store->state;
    MDB_txn *snapshot;
    TRY(pin_committed(store, true, &snapshot, err));
    TreeCursor cursor = {0};
    Scan scan = {
        .tables = {&store->recent.table, &store->frozen.table}, .table_count = 2, .range = range};
    int code = MDB_SUCCESS;
    if (snapshot != NULL) {
        scan.cursor = &cursor;
        code = tree_cursor_open(&cursor, snapshot, disk_database(state->disk, store->index));
    }
    if (code == MDB_SUCCESS)
        code = scan_run(&scan, visit, context);
    unlock(state);
    tree_cursor_close(&cursor);
    disk_end_snapshot(state->disk, snapshot);
    return code == MDB_SUCCESS ? STATUS_OK : disk_check_read(state->disk, code, err);
}

Status store_view_open(Store *store, StoreView *view, Error *err)
{
    view->store = store;
    return pin_committed(store, false, &view->snapshot, err);
}

void store_view_close(StoreView *view)
{
    unlock(view->store->state);
    disk_end_snapshot(view->store->state->disk, view->snapshot);
}

Status store_view_get(const StoreView *view, Bytes key, Bytes *value, Error *err)
{
    const Store *store = view->store;
    const StoreEntry *entry = find_committed(store, key);
    if (entry == NULL)
        return disk_get(store->state->disk, view->snapshot, store->index, key, value, err);
    *value = entry_value(entry);
    return STATUS_OK;
}
