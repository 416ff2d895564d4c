#include "storage/state/table.h"

#include <malloc.h>

#include "base/check.h"
#include "storage/state/sort.h"

enum {
    LEAST_CAPACITY = 16,
    SWEEP_BLOCK_SLOTS = LEAST_CAPACITY,
    /* A larger value gets a block of its own, which can be given back when it is replaced. */
    IN_PLACE_MAX_BYTES = 512,
};

/* Odd, so that it reaches every block. Sweeping the blocks in order would empty one part of the
 * table while the probe sequences in the rest grew long. */
static const size_t SWEEP_STRIDE = 0x9E3779B1;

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
    TableSlot *old_slots = table->slots;
    size_t old_capacity = table->capacity;
    table->slots = MEMORY_ARRAY(TableSlot, capacity);
    table->capacity = capacity;
    table->bytes += capacity * sizeof(TableSlot);
    table->bytes -= old_capacity * sizeof(TableSlot);
    /* Addresses are randomised, so keys cannot be chosen to collide. */
    if (old_capacity == 0)
        table->seed = (uintptr_t)table->slots;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old_slots[i].entry != NULL)
            place(table, old_slots[i]);
    }
    free(old_slots);
}

static bool value_is_in_place(const StoreEntry *entry)
{
    return entry->value == entry->key + entry->key_length;
}

static void release_value_block(Table *table, StoreEntry *entry)
{
    if (value_is_in_place(entry))
        return;
    table->bytes -= malloc_usable_size(entry->value);
    free(entry->value);
    entry->value = entry->key + entry->key_length;
    entry->value_capacity = 0;
}

static void copy_value(Table *table, StoreEntry *entry, Bytes value)
{
    bool wasteful =
        entry->value_capacity > 2 * IN_PLACE_MAX_BYTES && value.length < entry->value_capacity / 4;
    if (value.length > entry->value_capacity || wasteful) {
        size_t capacity = value.length + value.length / 4;
        CHECK(capacity < ENTRY_NO_VALUE);
        release_value_block(table, entry);
        entry->value = memory_resize(NULL, capacity, 1);
        entry->value_capacity = (uint32_t)capacity;
        table->bytes += malloc_usable_size(entry->value);
    }
    memcpy(entry->value, value.data, value.length);
    table->absent_count -= !entry_has_value(entry);
    entry->value_length = (uint32_t)value.length;
}

StoreEntry *table_add(Table *table, Bytes key, Bytes value, size_t room)
{
    CHECK(key.length < UINT32_MAX);
    if (table->count >= table->capacity / 4 * 3)
        resize(table, table->capacity > 0 ? 2 * table->capacity : LEAST_CAPACITY);

    size_t value_start = sizeof(StoreEntry) + key.length;
    size_t size = value_start + (room <= IN_PLACE_MAX_BYTES ? room : 0);
    size = (size + 15) & ~(size_t)15; /* The allocator would round it up anyway. */
    StoreEntry *entry = memory_resize(NULL, size, 1);
    *entry = (StoreEntry){
        .value = entry->key + key.length,
        .key_length = (uint32_t)key.length,
        .value_length = ENTRY_NO_VALUE,
        .value_capacity = (uint32_t)(size - value_start),
    };
    if (key.length > 0)
        memcpy(entry->key, key.data, key.length);
    table->count++;
    table->absent_count++;
    table->bytes += malloc_usable_size(entry);
    if (value.data != NULL)
        copy_value(table, entry, value);
    place(table, (TableSlot){table_hash(table, key), entry});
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
    entry->run_epoch = 0;
}

void table_write(Table *table, StoreEntry *entry, Bytes value)
{
    if (value.data != NULL) {
        copy_value(table, entry, value);
        if (table->ordered && !entry->ordered)
            add_to_index(table, entry);
        return;
    }
    if (entry->ordered)
        remove_from_index(table, entry);
    release_value_block(table, entry);
    table->absent_count += entry_has_value(entry);
    entry->value_length = ENTRY_NO_VALUE;
}

StoreEntry *table_put(Table *table, Bytes key, Bytes value)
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
    for (size_t i = 0; i < table->capacity; i++) {
        StoreEntry *entry = table->slots[i].entry;
        if (entry != NULL && (with_absent || entry_has_value(entry)))
            entries[(*count)++] = entry;
    }
    entries_sort(entries, *count);
    return entries;
}

void table_order(Table *table)
{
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
    release_value_block(table, entry);
    table->count--;
    table->absent_count -= !entry_has_value(entry);
    table->bytes -= malloc_usable_size(entry);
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

/* Offers each entry whose home slot is in the block, wherever probing has put it. */
static void sweep_block(Table *table, size_t block, TableDoomed doomed, void *context)
{
    size_t mask = table->capacity - 1;
    size_t step = 0;
    while (step < table->capacity) {
        size_t i = (block * SWEEP_BLOCK_SLOTS + step) & mask;
        TableSlot slot = table->slots[i];
        if (slot.entry == NULL && step >= SWEEP_BLOCK_SLOTS)
            return;
        if (slot.entry == NULL || (slot.hash & mask) / SWEEP_BLOCK_SLOTS != block ||
            !doomed(context, slot.entry)) {
            step++;
            continue;
        }
        if (slot.entry->ordered)
            remove_from_index(table, slot.entry);
        vacate_slot(table, i);
        free_entry(table, slot.entry);
    }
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

/* Asks for the entries of the block after this one, and for the slots of the block after that. */
static void prefetch_sweep(const Table *table, size_t block_count)
{
    size_t next = (table->sweep_block + SWEEP_STRIDE) & (block_count - 1);
    size_t later = (next + SWEEP_STRIDE) & (block_count - 1);
    for (size_t i = 0; i < SWEEP_BLOCK_SLOTS; i++) {
        const StoreEntry *entry = table->slots[next * SWEEP_BLOCK_SLOTS + i].entry;
        if (entry != NULL)
            entry_prefetch(entry);
        __builtin_prefetch(&table->slots[later * SWEEP_BLOCK_SLOTS + i]);
    }
}

void table_sweep(Table *table, size_t target_bytes, TableDoomed doomed, void *context)
{
    size_t block_count = table->capacity / SWEEP_BLOCK_SLOTS;
    for (size_t i = 0; i < block_count && table->bytes > target_bytes; i++) {
        table->sweep_block = (table->sweep_block + SWEEP_STRIDE) & (block_count - 1);
        prefetch_sweep(table, block_count);
        sweep_block(table, table->sweep_block, doomed, context);
    }
    shrink(table);
}

void table_free(Table *table)
{
    for (size_t i = 0; i < table->capacity; i++) {
        const StoreEntry *ahead =
            table->slots[(i + 2 * (size_t)ENTRIES_AHEAD) & (table->capacity - 1)].entry;
        if (ahead != NULL)
            __builtin_prefetch(ahead);
        if (table->slots[i].entry != NULL)
            free_entry(table, table->slots[i].entry);
    }
    order_free(&table->order);
    free(table->slots);
    *table = (Table){0};
}
