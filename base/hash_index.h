/* hash_index.h: finds the items of a list in constant time, so that planning a wide statement stays
 * linear. An index grows with its list, and numbers items from 0 in the order they were added.
 *
 * A zeroed index is empty. Ownership: it lives in an arena, the same one every time, and borrows
 * names. Threading: any number of threads may search one that is no longer added to. */
#pragma once

#include <stdint.h>

#include "base/vector.h"

/* For any kind of item. Those with one hash are only candidates, which the caller compares. */
typedef struct HashIndex {
    VECTOR(uint64_t) hashes;
    uint32_t *slots; /* One more than an item's number, or 0. */
    size_t slot_count;
} HashIndex;

void hash_index_add(Arena *arena, HashIndex *index, uint64_t hash);

/* The first item after `previous` that has the hash, or -1. Start with -1. */
int hash_index_next(const HashIndex *index, uint64_t hash, int previous);

typedef struct NameIndex {
    HashIndex by_hash;
    VECTOR(const char *) names;
} NameIndex;

void name_index_add(Arena *arena, NameIndex *index, const char *name);

/* Adds the name unless the index has it, and says whether it did. */
bool name_index_add_new(Arena *arena, NameIndex *index, const char *name);

/* As hash_index_next, for items with exactly this name. */
int name_index_next(const NameIndex *index, const char *name, int previous);

static inline int name_index_find(const NameIndex *index, const char *name)
{
    return name_index_next(index, name, -1);
}

int name_index_find_bytes(const NameIndex *index, Bytes name);
