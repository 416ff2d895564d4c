#include "storage/state/table.h"

#include "base/check.h"
#include "storage/state/sort.h"

enum {
    LEAST_CAPACITY = 16,
    BYTES_PER_SLOT = sizeof(TableSlot) + sizeof(StoreEntry *),
    SWEPT_AT_ONCE = 32,
    LEAST_INDEX_LIFE = 4096, /* In insertions. */
    /* A larger value gets a block of its own, which can be given back when it is replaced. */
    IN_PLACE_MAX_BYTES = 512,
    LEAST_ROOM_BYTES = sizeof(ValueBlock),
};

_Static_assert(sizeof(EntryShortcut) <= LEAST_ROOM_BYTES, "every entry has room for a shortcut");

/* What jemalloc gives for a request: a multiple of 16, and one of four sizes in each doubling. */
static size_t allocated_bytes(size_t size)
{
    size_t step = size <= 128 ? 16 : (size_t)1 << (61 - __builtin_clzll(size - 1));
    return (size + step - 1) & ~(step - 1);
}

size_t table_entry_bytes(const StoreEntry *entry)
{
    size_t own_bytes = allocated_bytes(sizeof *entry + entry->key_length + entry->room_bytes);
    return own_bytes + (entry->has_block ? entry_block(entry).capacity : 0);
}

static void place(Table *table, TableSlot slot)
{
    size_t mask = table->capacity - 1;
    size_t i = slot.hash & mask;
    while (table->slots[i].entry != NULL)
        i = (i + 1) & mask;
    table->slots[i] = slot;
}

static void resize(Table *table, size_t capacity)
{
    StoreEntry **line = memory_resize(NULL, capacity, sizeof(StoreEntry *));
    for (size_t i = 0; i < table->count; i++)
        line[i] = table_entry(table, i);
    free((void *)table->line);
    table->line = line;
    table->line_start = 0;

    TableSlot *old_slots = table->slots;
    size_t old_capacity = table->capacity;
    table->slots = MEMORY_ARRAY(TableSlot, capacity);
    table->capacity = capacity;
    table->bytes += capacity * BYTES_PER_SLOT;
    table->bytes -= old_capacity * BYTES_PER_SLOT;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old_slots[i].entry != NULL)
            place(table, old_slots[i]);
    }
    free(old_slots);
}

static void join_line(Table *table, StoreEntry *entry)
{
    table->line[(table->line_start + table->count++) & (table->capacity - 1)] = entry;
}

static StoreEntry *leave_line(Table *table)
{
    if (table->count > 2 * (size_t)ENTRIES_AHEAD)
        entry_prefetch(table_entry(table, 2 * (size_t)ENTRIES_AHEAD));
    StoreEntry *entry = table_entry(table, 0);
    table->line_start++;
    table->count--;
    return entry;
}

static void release_block(Table *table, StoreEntry *entry)
{
    if (!entry->has_block)
        return;
    ValueBlock block = entry_block(entry);
    table->bytes -= block.capacity;
    free(block.data);
    entry->has_block = false;
}

static bool block_suits(ValueBlock block, size_t length)
{
    bool is_wasteful = block.capacity > 2 * IN_PLACE_MAX_BYTES && length < block.capacity / 4;
    return length <= block.capacity && !is_wasteful;
}

/* Where a value of this length is to be written. */
static char *make_room(Table *table, StoreEntry *entry, size_t length)
{
    if (entry->has_block && block_suits(entry_block(entry), length))
        return entry_block(entry).data;
    release_block(table, entry);
    if (length <= entry->room_bytes)
        return entry_room(entry);
    size_t capacity = allocated_bytes(length + length / 8);
    CHECK(capacity < ENTRY_NO_VALUE);
    ValueBlock block = {memory_resize(NULL, capacity, 1), (uint32_t)capacity};
    memcpy(entry_room(entry), &block, sizeof block);
    entry->has_block = true;
    table->bytes += capacity;
    return block.data;
}

static void copy_value(Table *table, StoreEntry *entry, Bytes value)
{
    memcpy(make_room(table, entry, value.length), value.data, value.length);
    table->absent_count -= !entry_has_value(entry);
    entry->value_length = (uint32_t)value.length;
    entry->has_shortcut = false;
}

StoreEntry *table_add(Table *table, HashedKey key, Bytes value, size_t room)
{
    CHECK(key.bytes.length < UINT32_MAX);
    if (table->count >= table->capacity / 4 * 3)
        resize(table, table->capacity > 0 ? 2 * table->capacity : LEAST_CAPACITY);

    size_t room_start = sizeof(StoreEntry) + key.bytes.length;
    bool is_in_place = room > LEAST_ROOM_BYTES && room <= IN_PLACE_MAX_BYTES;
    size_t size = allocated_bytes(room_start + (is_in_place ? room : LEAST_ROOM_BYTES));
    StoreEntry *entry = memory_resize(NULL, size, 1);
    *entry = (StoreEntry){
        .key_length = (uint32_t)key.bytes.length,
        .value_length = ENTRY_NO_VALUE,
        .room_bytes = size - room_start < UINT16_MAX ? (uint16_t)(size - room_start) : UINT16_MAX,
    };
    if (key.bytes.length > 0)
        memcpy(entry->key, key.bytes.data, key.bytes.length);
    join_line(table, entry);
    table->absent_count++;
    table->bytes += size;
    if (value.data != NULL)
        copy_value(table, entry, value);
    place(table, (TableSlot){key.hash, entry});
    return entry;
}

static void add_to_index(Table *table, StoreEntry *entry)
{
    table->bytes -= table->order.bytes;
    order_insert(&table->order, entry);
    table->bytes += table->order.bytes;
    entry->ordered = true;
}

static void remove_from_index(Table *table, StoreEntry *entry)
{
    table->bytes -= table->order.bytes;
    order_remove(&table->order, entry);
    table->bytes += table->order.bytes;
    entry->ordered = false;
}

static void drop_index(Table *table)
{
    for (size_t i = 0; i < table->count; i++)
        table_entry(table, i)->ordered = false;
    table->bytes -= table->order.bytes;
    order_free(&table->order);
    table->ordered = false;
}

void table_write(Table *table, StoreEntry *entry, Bytes value)
{
    if (value.data != NULL) {
        copy_value(table, entry, value);
        if (!table->ordered || entry->ordered)
            return;
        if (table->insertions_left-- > 0)
            add_to_index(table, entry);
        else
            drop_index(table);
        return;
    }
    if (entry->ordered)
        remove_from_index(table, entry);
    release_block(table, entry);
    table->absent_count += entry_has_value(entry);
    entry->value_length = ENTRY_NO_VALUE;
}

StoreEntry *table_put(Table *table, HashedKey key, Bytes value)
{
    StoreEntry *entry = table_find(table, key);
    if (entry == NULL)
        entry = table_add(table, key, BYTES_ABSENT, value.length);
    table_write(table, entry, value);
    return entry;
}

static StoreEntry **sort_entries(const Table *table, bool with_absent, size_t *count)
{
    StoreEntry **entries = MEMORY_ARRAY(StoreEntry *, table->count);
    *count = 0;
    for (size_t i = 0; i < table->count; i++) {
        StoreEntry *entry = table_entry(table, i);
        if (with_absent || entry_has_value(entry))
            entries[(*count)++] = entry;
    }
    entries_sort(entries, *count);
    return entries;
}

void table_order(Table *table)
{
    table->insertions_left = 2 * table->count + LEAST_INDEX_LIFE;
    if (table->ordered)
        return;
    size_t count;
    StoreEntry **entries = sort_entries(table, false, &count);
    for (size_t i = 0; i < count; i++) {
        entries_prefetch(entries, i, count);
        add_to_index(table, entries[i]);
    }
    table->ordered = true;
    free((void *)entries);
}

StoreEntry **table_sorted(const Table *table)
{
    size_t count;
    return sort_entries(table, true, &count);
}

static void free_entry(Table *table, StoreEntry *entry)
{
    release_block(table, entry);
    table->absent_count -= !entry_has_value(entry);
    table->bytes -= table_entry_bytes(entry);
    free(entry);
}

/* Moves later entries of the probe sequence back, so that none is cut off from its home slot. */
static void vacate_slot(Table *table, size_t hole)
{
    size_t mask = table->capacity - 1;
    for (size_t i = (hole + 1) & mask; table->slots[i].entry != NULL; i = (i + 1) & mask) {
        size_t from_home = (i - table->slots[i].hash) & mask;
        if (from_home >= ((i - hole) & mask)) {
            table->slots[hole] = table->slots[i];
            hole = i;
        }
    }
    table->slots[hole].entry = NULL;
}

static void remove_entry(Table *table, TableSlot slot)
{
    size_t mask = table->capacity - 1;
    size_t i = slot.hash & mask;
    while (table->slots[i].entry != slot.entry)
        i = (i + 1) & mask;
    vacate_slot(table, i);
    if (slot.entry->ordered)
        remove_from_index(table, slot.entry);
    free_entry(table, slot.entry);
}

/* Picks a few entries, and only then removes them, so that their slots are fetched together.
 * Returns how many it offered. */
static size_t sweep_some(Table *table, size_t most, size_t wanted_bytes, TableDoomed doomed,
                         void *context)
{
    TableSlot picked[SWEPT_AT_ONCE];
    size_t picked_count = 0;
    size_t offered = 0;
    for (size_t bytes = 0; offered < most && picked_count < SWEPT_AT_ONCE && bytes < wanted_bytes;
         offered++) {
        StoreEntry *entry = leave_line(table);
        if (!doomed(context, entry)) {
            join_line(table, entry);
            continue;
        }
        bytes += table_entry_bytes(entry);
        picked[picked_count] = (TableSlot){hash_key(entry_key(entry)), entry};
        table_prefetch_slot(table, picked[picked_count++].hash);
    }
    for (size_t i = 0; i < picked_count; i++)
        remove_entry(table, picked[i]);
    return offered;
}

static void shrink(Table *table)
{
    size_t capacity = table->capacity;
    while (capacity > LEAST_CAPACITY && table->count < capacity / 8)
        capacity /= 2;
    if (table->count == 0)
        table_free(table);
    else if (capacity < table->capacity)
        resize(table, capacity);
}

void table_sweep(Table *table, size_t target_bytes, TableDoomed doomed, void *context)
{
    for (size_t left = table->count; left > 0 && table->bytes > target_bytes;)
        left -= sweep_some(table, left, table->bytes - target_bytes, doomed, context);
    shrink(table);
}

void table_free(Table *table)
{
    while (table->count > 0)
        free_entry(table, leave_line(table));
    order_free(&table->order);
    free(table->slots);
    free((void *)table->line);
    *table = (Table){0};
}
