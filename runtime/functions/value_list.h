/* value_list.h: sorting, searching and thinning out the elements of an ARRAY or the keys of a MAP.
 *
 * Ownership: everything lives in the arena given, and borrows the values. One thread at a time. */
#pragma once

#include "base/error.h"
#include "base/value.h"

/* Distinct values, by value_equal, in the order they came. */
typedef struct DistinctList {
    const Type *type;
    Value *items;
    size_t count;
    uint32_t *slots; /* One more than an index in `items`, or 0. NULL for a short list. */
    size_t slot_mask;
} DistinctList;

/* An empty list, to which at most `capacity` values may be added. */
DistinctList distinct_list_new(Arena *arena, const Type *type, size_t capacity);

/* The value's index in `items`, where it is put if it is new. */
size_t distinct_list_add(DistinctList *list, Value value);

bool distinct_list_has(const DistinctList *list, Value value);

/* A MAP in the making. Entries keep the order in which their keys first came. */
typedef struct MapBuilder {
    DistinctList keys;
    Value *entries;
} MapBuilder;

/* `type` is the map's. At most `capacity` entries may be put. */
MapBuilder map_builder_new(Arena *arena, const Type *type, size_t capacity);

/* Adds an entry, or replaces the one with its key. */
void map_builder_put(MapBuilder *map, Value key, Value value);

static inline Value map_builder_value(const MapBuilder *map)
{
    return value_from_items(map->entries, map->keys.count);
}

typedef int ValueOrder(const Type *type, Value a, Value b);

/* Stable. Unlike qsort, it takes its working space from the arena. */
void value_list_sort(Arena *arena, const Type *type, ValueOrder *order, Value *items, size_t count);

/* The greatest of those present if `sign` is 1, or the least if it is -1. NULL if none is. */
Value value_list_extreme(const Type *type, const Value *items, size_t count, int sign);

/* Refuses, on behalf of the function named, a type that value_compare does not take. */
Status value_list_require_order(const char *function, const Type *type, Error *err);
