/* vector.h: a typed array that grows. A zeroed vector is empty and ready. Growing moves `items`.
 * The macros evaluate their vector argument more than once. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"

#define VECTOR(type)                                                                           \
    struct {                                                                                   \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot be parenthesised. */ \
        size_t count;                                                                          \
        size_t capacity;                                                                       \
    }

/* Appends on the heap; release with VECTOR_FREE. */
#define VECTOR_PUSH(vector, ...) VECTOR_PUSH_IN(NULL, vector, __VA_ARGS__)

/* Appends in an arena, which must be the same one every time. */
#define VECTOR_PUSH_IN(arena, vector, ...)                                                       \
    do {                                                                                         \
        if ((vector)->count == (vector)->capacity)                                               \
            (vector)->items = vector_grow((arena), (void *)(vector)->items, &(vector)->capacity, \
                                          sizeof *(vector)->items);                              \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                                        \
        (vector)->count++;                                                                       \
    } while (0)

/* Removes every item that is the same as the variable `item`, and keeps the order of the rest. */
#define VECTOR_REMOVE(vector, item) \
    vector_remove((void *)(vector)->items, &(vector)->count, &(item), sizeof *(vector)->items)

#define VECTOR_FREE(vector)            \
    do {                               \
        free((void *)(vector)->items); \
        (vector)->items = NULL;        \
        (vector)->count = 0;           \
        (vector)->capacity = 0;        \
    } while (0)

__attribute__((returns_nonnull)) void *vector_grow(Arena *arena, void *items, size_t *capacity,
                                                   size_t item_size);
void vector_remove(void *items, size_t *count, const void *item, size_t item_size);
