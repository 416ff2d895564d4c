#include "base/value.h"

#include <math.h>

#include "base/check.h"
#include "base/decimal.h"

static size_t item_count(const Type *type, Value value)
{
    return type->kind == TYPE_MAP ? 2 * (size_t)value.length : value.length;
}

static Value copy_items(Arena *arena, const Type *type, Value value)
{
    size_t count = item_count(type, value);
    Value *items = arena_allocate(arena, count * sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = value_copy(arena, value_item_type(type, i), value.items[i]);
    return value_from_items(items, value.length);
}

static Value copy_bytes(Arena *arena, Value value)
{
    return value_from_bytes(arena_copy_bytes(arena, value_bytes(value)));
}

Value value_copy(Arena *arena, const Type *type, Value value)
{
    if (!value.present)
        return VALUE_NULL;
    switch (type->kind) {
    case TYPE_DECIMAL:
        return value.length > 0 ? copy_bytes(arena, value) : value;
    case TYPE_STRING:
    case TYPE_BYTES:
        return copy_bytes(arena, value);
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return copy_items(arena, type, value);
    default:
        return value;
    }
}

static bool same_items(const Type *type, Value a, Value b)
{
    for (size_t i = 0; i < a.length; i++) {
        if (!value_equal(value_item_type(type, i), a.items[i], b.items[i]))
            return false;
    }
    return true;
}

/* The search starts at `guess`, so that maps in the same order are compared in linear time. */
static bool has_entry(const Type *type, Value map, const Value *entry, size_t guess)
{
    for (size_t i = 0; i < map.length; i++) {
        const Value *candidate = &map.items[2 * ((guess + i) % map.length)];
        if (value_equal(type->key, candidate[0], entry[0]))
            return value_equal(type->element, candidate[1], entry[1]);
    }
    return false;
}

static bool same_entries(const Type *type, Value a, Value b)
{
    for (size_t i = 0; i < a.length; i++) {
        if (!has_entry(type, b, &a.items[2 * i], i))
            return false;
    }
    return true;
}

/* NaN is above everything, and -0.0 is below 0.0. */
static int compare_doubles(double a, double b)
{
    if (a < b)
        return -1;
    if (a > b)
        return 1;
    if (isnan(a) || isnan(b))
        return (isnan(a) != 0) - (isnan(b) != 0);
    return (signbit(b) != 0) - (signbit(a) != 0);
}

bool value_equal(const Type *type, Value a, Value b)
{
    if (!a.present || !b.present)
        return a.present == b.present;
    switch (type->kind) {
    case TYPE_DOUBLE:
        return compare_doubles(a.real, b.real) == 0;
    case TYPE_DECIMAL:
        if (a.length == 0 && b.length == 0)
            return a.integer == b.integer;
        return bytes_equal(value_bytes(a), value_bytes(b));
    case TYPE_STRING:
    case TYPE_BYTES:
        return bytes_equal(value_bytes(a), value_bytes(b));
    case TYPE_ARRAY:
    case TYPE_STRUCT:
        return a.length == b.length && same_items(type, a, b);
    case TYPE_MAP:
        return a.length == b.length && same_entries(type, a, b);
    default:
        return a.integer == b.integer;
    }
}

/* Java orders UTF-16 code units, which puts U+E000 to U+FFFF (UTF-8 lead bytes EE and EF) after
 * the supplementary planes (F0 to F4). */
static int utf16_rank(uint8_t byte)
{
    return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
}

static int compare_strings(Bytes a, Bytes b)
{
    size_t shared = a.length < b.length ? a.length : b.length;
    for (size_t i = 0; i < shared; i++) {
        if (a.data[i] != b.data[i])
            return utf16_rank((uint8_t)a.data[i]) - utf16_rank((uint8_t)b.data[i]);
    }
    return (a.length > b.length) - (a.length < b.length);
}

int value_compare(const Type *type, Value a, Value b)
{
    switch (type->kind) {
    case TYPE_DOUBLE:
        return compare_doubles(a.real, b.real);
    case TYPE_DECIMAL:
        return decimal_compare((Decimal){a, type->scale}, (Decimal){b, type->scale});
    case TYPE_STRING:
        return compare_strings(value_bytes(a), value_bytes(b));
    case TYPE_BYTES:
        return bytes_compare(value_bytes(a), value_bytes(b));
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        UNREACHABLE();
    default:
        return (a.integer > b.integer) - (a.integer < b.integer);
    }
}
