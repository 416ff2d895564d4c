/* working.c: tier 1, where the task reads and writes. */
#include "base/check.h"
#include "base/clock.h"
#include "storage/state/tiers.h"

enum {
    /* What a changelog record costs on its way, apart from its key and value. */
    CHANGE_OVERHEAD_BYTES = 64,
    LEAST_COUNT_TO_PREFETCH = 2048,
};

static Status hold_snapshot(State *state, Error *err)
{
    if (state->snapshot != NULL)
        return STATUS_OK;
    TRY(disk_begin_snapshot(state->disk, &state->snapshot, err));
    if (state->snapshot != NULL && mdb_txn_id(state->snapshot) != state->snapshot_id) {
        state->snapshot_id = mdb_txn_id(state->snapshot);
        for (size_t i = 0; i < state->store_count; i++)
            state->stores[i].working.runs.epoch++;
    }
    return STATUS_OK;
}

void working_release_snapshot(State *state)
{
    if (state->snapshot == NULL)
        return;
    for (size_t i = 0; i < state->store_count; i++)
        tree_cursor_close(&state->stores[i].working.cursor);
    disk_end_snapshot(state->disk, state->snapshot);
    state->snapshot = NULL;
}

/* Tier 1 keeps every key that LMDB is behind on, so a miss need not look in tier 2. */
__attribute__((noinline)) static Status load_entry(Store *store, HashedKey key, StoreEntry **entry,
                                                   Error *err)
{
    State *state = store->state;
    Bytes value;
    TRY(hold_snapshot(state, err));
    TRY(disk_get(state->disk, state->snapshot, store->index, key.bytes, &value, err));
    size_t room = value.data != NULL ? value.length : store->working.last_value_length;
    *entry = table_add(&store->working.table, key, value, room);
    state->turn_bytes += key.bytes.length + value.length;
    if (value.data != NULL)
        state->loaded_bytes += table_entry_bytes(*entry);
    return STATUS_OK;
}

static inline StoreEntry *find_in_memory(Working *working, HashedKey key)
{
    StoreEntry *entry = table_find(&working->table, key);
    if (entry != NULL)
        entry->referenced = true;
    return entry;
}

Status store_find(Store *store, Bytes key, StoreEntry **entry, Error *err)
{
    HashedKey wanted = hashed(key);
    *entry = find_in_memory(&store->working, wanted);
    return *entry != NULL ? STATUS_OK : load_entry(store, wanted, entry, err);
}

Status store_find_new(Store *store, Bytes key, StoreEntry **entry, Error *err)
{
    Working *working = &store->working;
    HashedKey wanted = hashed(key);
    *entry = find_in_memory(working, wanted);
    if (*entry != NULL)
        return STATUS_OK;
    if (working->journal != NULL)
        return load_entry(store, wanted, entry, err);
    *entry = table_add(&working->table, wanted, BYTES_ABSENT, working->last_value_length);
    return STATUS_OK;
}

bool store_prefetch(Store *store, Bytes key)
{
    Working *working = &store->working;
    const Table *table = &working->table;
    if (table->count < LEAST_COUNT_TO_PREFETCH)
        return false;
    PrefetchedKeys *keys = &working->prefetched[working->prefetch_count++ % STORE_PREFETCH_LAG];
    table_prefetch_block(table, keys->earlier_hash);
    table_prefetch_entry(table, keys->later_hash);
    *keys = (PrefetchedKeys){.earlier_hash = keys->later_hash, .later_hash = hash_key(key)};
    table_prefetch_slot(table, keys->later_hash);
    return true;
}

void store_entry_prefetch(const StoreEntry *entry)
{
    entry_prefetch(entry);
}

void store_entry_prefetch_value(const StoreEntry *entry)
{
    entry_prefetch_block(entry);
}

Bytes store_entry_key(const StoreEntry *entry)
{
    return entry_key(entry);
}

Bytes store_entry_value(const StoreEntry *entry)
{
    return entry_value(entry);
}

bool store_entry_changed(const StoreEntry *entry)
{
    return entry->changed;
}

struct StoreUndo {
    Working *working;
    StoreEntry *entry;
    size_t value_start; /* In the journal's old values, which it ends. */
    bool had_value;
    bool was_changed;
};

__attribute__((noinline)) static void note_write(Working *working, StoreEntry *entry)
{
    StoreJournal *journal = working->journal;
    VECTOR_PUSH(&journal->writes, (StoreUndo){working, entry, journal->old_values.length,
                                              entry_has_value(entry), entry->changed});
    buffer_append_bytes(&journal->old_values, entry_value(entry));
}

void store_set_journal(Store *store, StoreJournal *journal)
{
    store->working.journal = journal;
}

void store_journal_roll_back(StoreJournal *journal, size_t count)
{
    while (journal->writes.count > count) {
        const StoreUndo *undo = &journal->writes.items[--journal->writes.count];
        Bytes value = bytes_after(buffer_bytes(&journal->old_values), undo->value_start);
        table_write(&undo->working->table, undo->entry, undo->had_value ? value : BYTES_ABSENT);
        journal->old_values.length = undo->value_start;
        undo->entry->changed = undo->was_changed;
        undo->working->changed.count -= !undo->was_changed;
    }
}

void store_journal_clear(StoreJournal *journal)
{
    journal->writes.count = 0;
    journal->old_values.length = 0;
}

void store_journal_free(StoreJournal *journal)
{
    VECTOR_FREE(&journal->writes);
    buffer_free(&journal->old_values);
}

void store_seal_later(Store *store, Bytes prefix)
{
    store->working.later_prefix = prefix;
}

size_t store_take_longest_write(Store *store)
{
    size_t length = store->working.longest_write;
    store->working.longest_write = 0;
    return length;
}

static void count_change(State *state, size_t bytes)
{
    state->turn_bytes += bytes;
    state->changed_bytes += bytes;
}

void store_write(Store *store, StoreEntry *entry, Bytes value)
{
    Working *working = &store->working;
    if (__builtin_expect(working->journal != NULL, 0))
        note_write(working, entry);
    size_t length = sizeof(uint8_t) + entry->key_length + value.length; /* With the version. */
    if (length > working->longest_write)
        working->longest_write = length;
    if (!entry->changed) {
        entry->changed = true;
        entry->had_value = entry_has_value(entry);
        VECTOR_PUSH(&working->changed, entry);
        count_change(store->state, length + CHANGE_OVERHEAD_BYTES);
    } else if (value.length > entry_value(entry).length) {
        count_change(store->state, value.length - entry_value(entry).length);
    }
    if (value.data != NULL)
        working->last_value_length = value.length;
    table_write(&working->table, entry, value);
}

Status store_scan(Store *store, StoreRange range, StoreVisitor visit, void *context, Error *err)
{
    State *state = store->state;
    Working *working = &store->working;
    TRY(hold_snapshot(state, err));
    table_order(&working->table);
    Scan scan = {
        .tables = {&working->table}, .table_count = 1, .runs = &working->runs, .range = range};
    int code = MDB_SUCCESS;
    if (state->snapshot != NULL) {
        scan.cursor = &working->cursor;
        if (scan.cursor->position == NULL)
            code = tree_cursor_open(scan.cursor, state->snapshot,
                                    disk_database(state->disk, store->index));
    }
    if (code == MDB_SUCCESS)
        code = scan_run(&scan, visit, context);
    return code == MDB_SUCCESS ? STATUS_OK : disk_check_read(state->disk, code, err);
}

static void seal_entry(Store *store, StoreEntry *entry, int64_t now_ms)
{
    Buffer *key = &store->state->changelog_key;
    entry->generation = (uint32_t)store->working.generation;
    key->length = 0;
    buffer_append_byte(key, CHANGELOG_VERSION);
    buffer_append_bytes(key, entry_key(entry));
    LogRecord record = {
        .key = buffer_bytes(key), .value = entry_value(entry), .timestamp_ms = now_ms};
    log_batch_append(&store->sealed, &record, NULL, 0);
}

static bool is_sealed_later(const Working *working, const StoreEntry *entry)
{
    Bytes prefix = working->later_prefix;
    return prefix.length > 0 && entry->key_length >= prefix.length &&
           memcmp(entry->key, prefix.data, prefix.length) == 0;
}

/* Deletions go last. At least once, a crash can cut the batch short, and what has moved to another
 * key, as a session does when it grows, must not then be under neither. */
static void seal_store(Store *store, int64_t now_ms)
{
    Working *working = &store->working;
    CHECK(store->sealed.record_count == 0);
    store->sealed_generation = ++working->generation;
    size_t later_count = 0;
    for (size_t i = 0; i < working->changed.count; i++) {
        entries_prefetch_values(working->changed.items, i, working->changed.count);
        StoreEntry *entry = working->changed.items[i];
        entry->changed = false;
        /* A key that came and went between two seals is no news to the changelog. */
        if (entry_has_value(entry) && !is_sealed_later(working, entry))
            seal_entry(store, entry, now_ms);
        else if (entry_has_value(entry) || entry->had_value)
            working->changed.items[later_count++] = entry;
    }
    for (size_t i = 0; working->later_prefix.length > 0 && i < later_count; i++) {
        if (entry_has_value(working->changed.items[i]))
            seal_entry(store, working->changed.items[i], now_ms);
    }
    for (size_t i = 0; i < later_count; i++) {
        entries_prefetch(working->changed.items, i, later_count);
        if (!entry_has_value(working->changed.items[i]))
            seal_entry(store, working->changed.items[i], now_ms);
    }
    working->changed.count = 0;
    working->pinned_bytes = 0;
}

void state_seal(State *state)
{
    working_release_snapshot(state);
    int64_t now_ms = clock_wall_ms();
    for (size_t i = 0; i < state->store_count; i++) {
        if (state->stores[i].working.changed.count > 0)
            seal_store(&state->stores[i], now_ms);
    }
    state->changed_bytes = 0;
}

void working_replay(Store *store, Bytes key, Bytes value)
{
    StoreEntry *entry = table_put(&store->working.table, hashed(key), value);
    CHECK(!entry->changed);
    store->state->turn_bytes += key.length + value.length + CHANGE_OVERHEAD_BYTES;
    store->state->turn_has_replayed = true;
    entry->generation = (uint32_t)store->working.generation;
}

void working_drop(State *state)
{
    working_release_snapshot(state);
    for (size_t i = 0; i < state->store_count; i++) {
        Working *working = &state->stores[i].working;
        table_free(&working->table);
        VECTOR_FREE(&working->changed);
        VECTOR_FREE(&working->runs.passed);
        working->absent_after_purge = 0;
        working->pinned_bytes = 0;
        log_batch_clear(&state->stores[i].sealed);
    }
    state->changed_bytes = 0;
    eviction_report_bytes(state);
}
