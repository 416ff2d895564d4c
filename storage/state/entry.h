/* entry.h: a key and its value in memory. Private to storage/state.
 *
 * Ownership and threading: those of the Table that holds it. An entry never moves. */
#pragma once

#include <stdint.h>

#include "storage/state/store.h"

#define ENTRY_NO_VALUE UINT32_MAX

struct StoreEntry {
    union {
        /* While `ordered`: its subtrees in the table's index. */
        struct {
            StoreEntry *left;
            StoreEntry *right;
        };
        /* While deleted: a shortcut for scans, explained at DeletedRuns. */
        struct {
            StoreEntry *run_end;
            uint64_t run_epoch;
        };
    };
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

/* For a loop that has reached `index`: the entries are scattered, so it would stall on each. */
static inline void entries_prefetch(StoreEntry *const *entries, size_t index, size_t count)
{
    const size_t ahead = index + 8;
    if (ahead < count) {
        __builtin_prefetch(entries[ahead]);
        __builtin_prefetch(entries[ahead]->key);
    }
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
