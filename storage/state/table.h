/* table.h: a hash table of entries, of which tiers 1 and 2 are made. An entry with no value stays
 * in the table, where it hides the key in the tiers below. Private to storage/state.
 *
 * A zeroed Table is empty and ready. Threading: one writer, or any number of readers. */
#pragma once

#include "base/hash.h"
#include "storage/state/order.h"

typedef struct TableSlot {
    uint64_t hash;
    StoreEntry *entry;
} TableSlot;

typedef struct Table {
    TableSlot *slots; /* Probed linearly. */
    size_t capacity;  /* Zero or a power of two. */
    size_t count;
    size_t absent_count; /* Of entries with no value. */
    size_t bytes;        /* All the memory that it holds. */

    /* A ring of the entries, from the one that was added, or spared by a sweep, longest ago. Walks
     * go by this, since entries that were added together lie together in memory. */
    StoreEntry **line;
    size_t line_start;

    /* While `ordered`, indexes every entry that has been given a value. */
    bool ordered;
    Order order;
    size_t insertions_left; /* Before the index is dropped, unless table_order is called again. */
} Table;

/* A key, ready to be looked up in any number of tables. */
typedef struct HashedKey {
    Bytes bytes;
    uint64_t hash;
} HashedKey;

static inline HashedKey hashed(Bytes key)
{
    return (HashedKey){key, hash_key(key)};
}

/* For an `index` below `table->count`. */
static inline StoreEntry *table_entry(const Table *table, size_t index)
{
    return table->line[(table->line_start + index) & (table->capacity - 1)];
}

/* The prefetches need a table that is not empty. Each looks at what the one before it fetches. */
static inline void table_prefetch_slot(const Table *table, uint64_t hash)
{
    memory_prefetch(&table->slots[hash & (table->capacity - 1)]);
}

/* The first entry with this hash, or NULL. It reads only slots. */
static inline const StoreEntry *table_guess(const Table *table, uint64_t hash)
{
    size_t mask = table->capacity - 1;
    size_t i = hash & mask;
    while (table->slots[i].entry != NULL && table->slots[i].hash != hash)
        i = (i + 1) & mask;
    return table->slots[i].entry;
}

static inline void table_prefetch_entry(const Table *table, uint64_t hash)
{
    const StoreEntry *entry = table_guess(table, hash);
    if (entry != NULL)
        entry_prefetch(entry);
}

static inline void table_prefetch_block(const Table *table, uint64_t hash)
{
    const StoreEntry *entry = table_guess(table, hash);
    if (entry != NULL)
        entry_prefetch_block(entry);
}

/* NULL if the table has no entry for the key. */
static inline StoreEntry *table_find(const Table *table, HashedKey key)
{
    if (table->count == 0)
        return NULL;
    size_t mask = table->capacity - 1;
    for (size_t i = key.hash & mask;; i = (i + 1) & mask) {
        const TableSlot *slot = &table->slots[i];
        if (slot->entry == NULL)
            return NULL;
        if (slot->hash == key.hash && bytes_equal_as_keys(entry_key(slot->entry), key.bytes))
            return slot->entry;
    }
}

/* Adds a key that the table lacks, with room in place for a value of `room` bytes. The value is a
 * copy of what a lower tier holds, so the index leaves it out. */
StoreEntry *table_add(Table *table, HashedKey key, Bytes value, size_t room);

/* The memory that it takes, apart from its slot. */
size_t table_entry_bytes(const StoreEntry *entry);

/* An absent value deletes. */
void table_write(Table *table, StoreEntry *entry, Bytes value);

/* Finds or adds the key, and writes it. */
StoreEntry *table_put(Table *table, HashedKey key, Bytes value);

/* Builds the index, unless it is built already. It lasts until it has cost more to keep up than it
 * would to build again. */
void table_order(Table *table);

/* All `table->count` entries in key order. The caller frees the array. */
StoreEntry **table_sorted(const Table *table);

typedef bool (*TableDoomed)(void *context, StoreEntry *entry);

/* Frees the entries that `doomed` picks, going on from the last sweep, until the table holds no
 * more than `target_bytes` or every entry has been offered. */
void table_sweep(Table *table, size_t target_bytes, TableDoomed doomed, void *context);

/* Leaves it empty and ready. */
void table_free(Table *table);
