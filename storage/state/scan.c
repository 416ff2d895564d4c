#include "storage/state/scan.h"

Bytes store_key_after_prefix(Bytes prefix, Buffer *room)
{
    while (prefix.length > 0 && (uint8_t)prefix.data[prefix.length - 1] == UINT8_MAX)
        prefix.length--;
    if (prefix.length == 0)
        return BYTES_ABSENT;
    room->length = 0;
    buffer_append_bytes(room, prefix);
    room->data[room->length - 1] = (char)((uint8_t)room->data[room->length - 1] + 1);
    return buffer_bytes(room);
}

static bool is_in_range(const Scan *scan, Bytes key)
{
    return key.data != NULL &&
           (scan->range.to.data == NULL || bytes_compare(key, scan->range.to) < 0);
}

/* The entry that deletes `key` in one of the first `table_count` tables, or NULL. */
static StoreEntry *find_deletion(const Scan *scan, size_t table_count, Bytes key)
{
    for (size_t i = 0; i < table_count; i++) {
        const Table *table = scan->tables[i];
        StoreEntry *entry = table->absent_count > 0 ? table_find(table, hashed(key)) : NULL;
        if (entry != NULL && !entry_has_value(entry))
            return entry;
    }
    return NULL;
}

static StoreEntry *end_of_run(StoreEntry *deleted, uint32_t epoch)
{
    EntryShortcut shortcut;
    if (!deleted->has_shortcut)
        return deleted;
    memcpy(&shortcut, entry_room(deleted), sizeof shortcut);
    return shortcut.epoch == epoch ? shortcut.run_end : deleted;
}

/* Leaves the cursor on a key that is not deleted, or out of range. */
static int jump_deleted_run(const Scan *scan)
{
    TreeCursor *cursor = scan->cursor;
    DeletedRuns *runs = scan->runs;
    StoreEntry *last = NULL;
    int code = MDB_SUCCESS;
    runs->passed.count = 0;
    while (code == MDB_SUCCESS && is_in_range(scan, cursor->key)) {
        StoreEntry *deleted = find_deletion(scan, scan->table_count, cursor->key);
        if (deleted == NULL)
            break;
        VECTOR_PUSH(&runs->passed, deleted);
        last = end_of_run(deleted, runs->epoch);
        if (last != deleted)
            code = tree_cursor_seek(cursor, entry_key(last));
        if (code == MDB_SUCCESS)
            code = tree_cursor_next(cursor);
    }
    EntryShortcut shortcut = {last, runs->epoch};
    for (size_t i = 0; i < runs->passed.count; i++) {
        memcpy(entry_room(runs->passed.items[i]), &shortcut, sizeof shortcut);
        runs->passed.items[i]->has_shortcut = true;
    }
    return code;
}

/* The next key of a merge, from the newest layer that has it. The layer after the tables is LMDB.
 */
typedef struct Candidate {
    Bytes key;
    Bytes value;
    size_t layer;
} Candidate;

static void offer(Candidate *least, Candidate other)
{
    if (least->key.data == NULL || bytes_compare(other.key, least->key) < 0)
        *least = other;
}

static Candidate least_key(const Scan *scan, const OrderCursor *heads)
{
    Candidate least = {0};
    for (size_t i = 0; i < scan->table_count; i++) {
        const StoreEntry *entry = heads[i].entry;
        if (entry != NULL)
            offer(&least, (Candidate){entry_key(entry), entry_value(entry), i});
    }
    if (scan->cursor != NULL && scan->cursor->key.data != NULL)
        offer(&least, (Candidate){scan->cursor->key, scan->cursor->value, scan->table_count});
    return least;
}

/* Moves on every layer that is at `key`. LMDB goes last, as the key may be borrowed from it. */
static int pass_key(const Scan *scan, OrderCursor *heads, Bytes key)
{
    for (size_t i = 0; i < scan->table_count; i++) {
        if (heads[i].entry != NULL && bytes_equal(entry_key(heads[i].entry), key))
            order_next(&heads[i]);
    }
    TreeCursor *cursor = scan->cursor;
    if (cursor != NULL && cursor->key.data != NULL && bytes_equal(cursor->key, key))
        return tree_cursor_next(cursor);
    return MDB_SUCCESS;
}

int scan_run(const Scan *scan, StoreVisitor visit, void *context)
{
    Bytes from = scan->range.from.data != NULL ? scan->range.from : bytes_of("");
    OrderCursor heads[SCAN_MAX_TABLES];
    for (size_t i = 0; i < scan->table_count; i++)
        order_seek(&scan->tables[i]->order, from, &heads[i]);
    int code = scan->cursor != NULL ? tree_cursor_seek(scan->cursor, from) : MDB_SUCCESS;

    while (code == MDB_SUCCESS) {
        Candidate least = least_key(scan, heads);
        if (!is_in_range(scan, least.key))
            break;
        bool deleted = find_deletion(scan, least.layer, least.key) != NULL;
        if (!deleted && !visit(context, least.key, least.value))
            break;
        if (deleted && scan->runs != NULL && scan->cursor != NULL &&
            least.layer == scan->table_count)
            code = jump_deleted_run(scan);
        else
            code = pass_key(scan, heads, least.key);
    }
    return code;
}
