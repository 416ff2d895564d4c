#include "base/hash_index.h"

#include "base/hash.h"

enum {
    FIRST_SLOT_COUNT = 16
};

/* Items are placed in order, so a search meets those of one hash in order too. */
static void place(HashIndex *index, size_t item)
{
    size_t mask = index->slot_count - 1;
    size_t slot = index->hashes.items[item] & mask;
    while (index->slots[slot] != 0)
        slot = (slot + 1) & mask;
    index->slots[slot] = (uint32_t)item + 1;
}

void hash_index_add(Arena *arena, HashIndex *index, uint64_t hash)
{
    size_t unplaced = index->hashes.count;
    VECTOR_PUSH_IN(arena, &index->hashes, hash);
    if (2 * index->hashes.count > index->slot_count) {
        index->slot_count = index->slot_count > 0 ? 2 * index->slot_count : FIRST_SLOT_COUNT;
        index->slots = ARENA_ARRAY(arena, uint32_t, index->slot_count);
        unplaced = 0;
    }
    for (; unplaced < index->hashes.count; unplaced++)
        place(index, unplaced);
}

int hash_index_next(const HashIndex *index, uint64_t hash, int previous)
{
    if (index->slot_count == 0)
        return -1;
    size_t mask = index->slot_count - 1;
    for (size_t slot = hash & mask; index->slots[slot] != 0; slot = (slot + 1) & mask) {
        int item = (int)index->slots[slot] - 1;
        if (item > previous && index->hashes.items[item] == hash)
            return item;
    }
    return -1;
}

void name_index_add(Arena *arena, NameIndex *index, const char *name)
{
    hash_index_add(arena, &index->by_hash, hash_bytes(bytes_of(name), 0));
    VECTOR_PUSH_IN(arena, &index->names, name);
}

bool name_index_add_new(Arena *arena, NameIndex *index, const char *name)
{
    if (name_index_find(index, name) >= 0)
        return false;
    name_index_add(arena, index, name);
    return true;
}

static int next_named(const NameIndex *index, Bytes name, int previous)
{
    uint64_t hash = hash_bytes(name, 0);
    int item = previous;
    do {
        item = hash_index_next(&index->by_hash, hash, item);
    } while (item >= 0 && !bytes_equal(bytes_of(index->names.items[item]), name));
    return item;
}

int name_index_next(const NameIndex *index, const char *name, int previous)
{
    return next_named(index, bytes_of(name), previous);
}

int name_index_find_bytes(const NameIndex *index, Bytes name)
{
    return next_named(index, name, -1);
}
