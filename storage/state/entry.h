/* entry.h: a key and its value in memory. Private to storage/state.
 *
 * Ownership and threading: those of the Table that holds it. An entry never moves. */
#pragma once

#include <endian.h>
#include <stdint.h>

#include "storage/state/store.h"

#define ENTRY_NO_VALUE UINT32_MAX

/* The key is followed by `room_bytes` of room, at any alignment. That holds the value if it fits,
 * or else a ValueBlock, or while there is no value an EntryShortcut. */
struct StoreEntry {
    uint32_t key_length;
    uint32_t value_length; /* Or ENTRY_NO_VALUE. */
    uint32_t generation;   /* Tier 1: the low bits of the seal or replay that last carried it. */
    uint16_t room_bytes;
    bool has_block; /* A byte of its own, since a checkpoint reads it while an index is built. */
    bool has_shortcut : 1;
    bool ordered : 1;
    bool changed : 1;    /* Tier 1: written since the last seal. */
    bool had_value : 1;  /* Tier 1, while `changed`: whether it had a value at the last seal. */
    bool referenced : 1; /* Tier 1: found since eviction last passed it. */
    char key[];
};

typedef struct ValueBlock {
    char *data;
    uint32_t capacity;
} __attribute__((packed)) ValueBlock;

/* Explained at DeletedRuns. */
typedef struct EntryShortcut {
    StoreEntry *run_end;
    uint32_t epoch;
} __attribute__((packed)) EntryShortcut;

enum {
    ENTRIES_AHEAD = 8
};

static inline void entry_prefetch(const StoreEntry *entry)
{
    memory_prefetch(entry);
    memory_prefetch((const char *)entry + CACHE_LINE_BYTES);
}

/* For a loop that has reached `index`: the entries are scattered, so it would stall on each. */
static inline void entries_prefetch(StoreEntry *const *entries, size_t index, size_t count)
{
    if (index + ENTRIES_AHEAD < count)
        entry_prefetch(entries[index + ENTRIES_AHEAD]);
}

/* The eight bytes after the first `skipped`, as a number, with zeros past the key's end. Of keys
 * that start alike, the one with the lesser head is the lesser. */
static inline uint64_t key_head(Bytes key, size_t skipped)
{
    uint64_t head = 0;
    if (skipped >= key.length)
        return 0;
    if (key.length < sizeof head) {
        for (size_t i = skipped; i < key.length; i++)
            head |= (uint64_t)(uint8_t)key.data[i] << 8 * (sizeof head - 1 - (i - skipped));
        return head;
    }
    size_t start = skipped < key.length - sizeof head ? skipped : key.length - sizeof head;
    memcpy(&head, key.data + start, sizeof head);
    return be64toh(head) << 8 * (skipped - start);
}

static inline Bytes entry_key(const StoreEntry *entry)
{
    return (Bytes){entry->key, entry->key_length};
}

static inline bool entry_has_value(const StoreEntry *entry)
{
    return entry->value_length != ENTRY_NO_VALUE;
}

static inline char *entry_room(StoreEntry *entry)
{
    return entry->key + entry->key_length;
}

static inline ValueBlock entry_block(const StoreEntry *entry)
{
    ValueBlock block;
    memcpy(&block, entry->key + entry->key_length, sizeof block);
    return block;
}

static inline Bytes entry_value(const StoreEntry *entry)
{
    if (!entry_has_value(entry))
        return BYTES_ABSENT;
    return (Bytes){entry->has_block ? entry_block(entry).data : entry->key + entry->key_length,
                   entry->value_length};
}

/* In a long run most values get a block, since counts and sums outgrow their first room. This reads
 * the entry, so it comes some time after entry_prefetch. */
static inline void entry_prefetch_block(const StoreEntry *entry)
{
    if (!entry->has_block)
        return;
    const char *value = entry_block(entry).data;
    memory_prefetch(value);
    memory_prefetch(value + entry->value_length);
}

/* Like entries_prefetch, for a loop that reads the values too. */
static inline void entries_prefetch_values(StoreEntry *const *entries, size_t index, size_t count)
{
    entries_prefetch(entries, index + ENTRIES_AHEAD, count);
    if (index + ENTRIES_AHEAD < count)
        entry_prefetch_block(entries[index + ENTRIES_AHEAD]);
}
