#include "runtime/functions/value_list.h"

#include <math.h>

#include "base/hash.h"

enum {
    SHORT_LIST = 8 /* Up to this many values are searched faster than they are hashed. */
};

static uint64_t hash_value(const Type *type, Value value, uint64_t seed);

static uint64_t hash_word(uint64_t word, uint64_t seed)
{
    return hash_bytes((Bytes){(const char *)&word, sizeof word}, seed);
}

static uint64_t hash_items(const Type *type, Value value, uint64_t seed)
{
    uint64_t hash = hash_word(value.length, seed);
    for (size_t i = 0; i < value.length; i++) {
        if (type->kind == TYPE_MAP) /* A sum, since the order of entries does not count. */
            hash += hash_value(type->element, value.items[2 * i + 1],
                               hash_value(type->key, value.items[2 * i], seed));
        else
            hash = hash_value(value_item_type(type, i), value.items[i], hash);
    }
    return hash;
}

/* The same for any two values that value_equal finds equal. */
static uint64_t hash_value(const Type *type, Value value, uint64_t seed)
{
    if (!value.present || (type->kind == TYPE_DOUBLE && isnan(value.real)))
        return hash_word(0, ~seed);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_MAP || type->kind == TYPE_STRUCT)
        return hash_items(type, value, seed);
    if (type->kind == TYPE_STRING || type->kind == TYPE_BYTES ||
        (type->kind == TYPE_DECIMAL && value.length > 0))
        return hash_bytes((Bytes){value.data, value.length}, seed);
    return hash_word((uint64_t)value.integer, seed);
}

DistinctList distinct_list_new(Arena *arena, const Type *type, size_t capacity)
{
    DistinctList list = {.type = type, .items = arena_allocate(arena, capacity * sizeof(Value))};
    if (capacity > SHORT_LIST) {
        size_t slot_count = SHORT_LIST;
        while (slot_count < 2 * capacity)
            slot_count *= 2;
        list.slots = ARENA_ARRAY(arena, uint32_t, slot_count);
        list.slot_mask = slot_count - 1;
    }
    return list;
}

/* The value's index, or `count`. */
static size_t find(const DistinctList *list, Value value, size_t *slot)
{
    if (list->slots == NULL) {
        size_t index = 0;
        while (index < list->count && !value_equal(list->type, list->items[index], value))
            index++;
        return index;
    }
    *slot = hash_value(list->type, value, 0) & list->slot_mask;
    for (; list->slots[*slot] != 0; *slot = (*slot + 1) & list->slot_mask) {
        size_t index = list->slots[*slot] - 1;
        if (value_equal(list->type, list->items[index], value))
            return index;
    }
    return list->count;
}

size_t distinct_list_add(DistinctList *list, Value value)
{
    size_t slot = 0;
    size_t index = find(list, value, &slot);
    if (index == list->count) {
        list->items[list->count++] = value;
        if (list->slots != NULL)
            list->slots[slot] = (uint32_t)list->count;
    }
    return index;
}

bool distinct_list_has(const DistinctList *list, Value value)
{
    size_t slot;
    return find(list, value, &slot) < list->count;
}

MapBuilder map_builder_new(Arena *arena, const Type *type, size_t capacity)
{
    return (MapBuilder){distinct_list_new(arena, type->key, capacity),
                        arena_allocate(arena, 2 * capacity * sizeof(Value))};
}

void map_builder_put(MapBuilder *map, Value key, Value value)
{
    size_t index = distinct_list_add(&map->keys, key);
    map->entries[2 * index] = key;
    map->entries[2 * index + 1] = value;
}

static void merge_sort(const Type *type, ValueOrder *order, Value *items, size_t count,
                       Value *spare)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(type, order, items, half, spare);
    merge_sort(type, order, items + half, count - half, spare);
    memcpy(spare, items, half * sizeof *items);
    size_t right = half;
    for (size_t left = 0, next = 0; left < half; next++) {
        bool right_first = right < count && order(type, items[right], spare[left]) < 0;
        items[next] = right_first ? items[right++] : spare[left++];
    }
}

void value_list_sort(Arena *arena, const Type *type, ValueOrder *order, Value *items, size_t count)
{
    merge_sort(type, order, items, count, arena_allocate(arena, count / 2 * sizeof *items));
}

Value value_list_extreme(const Type *type, const Value *items, size_t count, int sign)
{
    Value best = VALUE_NULL;
    for (size_t i = 0; i < count; i++) {
        if (!items[i].present)
            continue;
        int order = best.present ? value_compare(type, items[i], best) : sign;
        if (sign > 0 ? order > 0 : order < 0)
            best = items[i];
    }
    return best;
}

Status value_list_require_order(const char *function, const Type *type, Error *err)
{
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_MAP && type->kind != TYPE_STRUCT)
        return STATUS_OK;
    return error_set(err, ERROR_STATEMENT, "%s cannot put %s values in order", function,
                     type_kind_name(type->kind));
}
