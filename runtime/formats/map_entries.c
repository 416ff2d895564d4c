#include "runtime/formats/map_entries.h"

#include "base/hash.h"

static bool is_same_key(Value a, Value b)
{
    return a.present == b.present && bytes_equal(value_bytes(a), value_bytes(b));
}

size_t map_drop_repeated_keys(Value *items, size_t entry_count, Arena *scratch)
{
    if (entry_count < 2)
        return entry_count;
    size_t size = 4;
    while (size < 2 * entry_count)
        size *= 2;
    Value **table = ARENA_ARRAY(scratch, Value *, size);
    size_t kept = 0;
    for (size_t i = 0; i < entry_count; i++) {
        Value key = items[2 * i];
        size_t slot = hash_key(value_bytes(key)) & (size - 1);
        while (table[slot] != NULL && !is_same_key(*table[slot], key))
            slot = (slot + 1) & (size - 1);
        if (table[slot] == NULL)
            table[slot] = &items[2 * kept++];
        table[slot][0] = key;
        table[slot][1] = items[2 * i + 1];
    }
    return kept;
}
