/* entry.h: a key and its value in memory. Private to storage/state.
 *
 * Ownership and threading: those of the Table that holds it. An entry never moves. */
#pragma once

#include <endian.h>
#include <stdint.h>

#include "storage/state/store.h"

#define ENTRY_NO_VALUE UINT32_MAX

struct StoreEntry {
    /* While deleted: a shortcut for scans, explained at DeletedRuns. */
    StoreEntry *run_end;
    uint64_t run_epoch;
    uint64_t generation; /* Tier 1: the seal or replay that last carried it, or 0. */
    char *value;         /* Just after the key if it fits there, or else a block of its own. */
    uint32_t key_length;
    uint32_t value_length; /* Or ENTRY_NO_VALUE. */
    uint32_t value_capacity;
    bool ordered;
    bool changed;    /* Tier 1: written since the last seal. */
    bool had_value;  /* Tier 1, while `changed`: whether it had a value at the last seal. */
    bool referenced; /* Tier 1: found since eviction last passed it. */
    char key[];
};

enum {
    ENTRIES_AHEAD = 8
};

static inline void entry_prefetch(const StoreEntry *entry)
{
    __builtin_prefetch(entry);
    __builtin_prefetch((const char *)entry + CACHE_LINE_BYTES);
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

static inline Bytes entry_value(const StoreEntry *entry)
{
    return entry_has_value(entry) ? (Bytes){entry->value, entry->value_length} : BYTES_ABSENT;
}
