#include "base/vector.h"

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
