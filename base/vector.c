#include "base/vector.h"

#include <string.h>

void *vector_grow(Arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t old_capacity = *capacity;
    *capacity = old_capacity > 0 ? old_capacity * 2 : 4;
    if (arena == NULL)
        return memory_resize(items, *capacity, item_size);
    void *grown = arena_allocate_zeroed(arena, *capacity, item_size);
    if (old_capacity > 0)
        memcpy(grown, items, old_capacity * item_size);
    return grown;
}

void vector_remove(void *items, size_t *count, const void *item, size_t item_size)
{
    char *bytes = items;
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (memcmp(bytes + i * item_size, item, item_size) != 0)
            memmove(bytes + kept++ * item_size, bytes + i * item_size, item_size);
    }
    *count = kept;
}
