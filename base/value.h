/* value.h: one SQL value in 16 bytes, passed in registers. Types are settled at planning, so a
 * Value does not carry its own. A zeroed Value is NULL.
 *
 * Ownership: a Value borrows what it points to, usually from a fetched record or a scratch arena.
 *
 *   BOOLEAN        `integer`, 0 or 1
 *   INT, BIGINT    `integer`
 *   DATE           `integer`, days since 1970
 *   TIME           `integer`, milliseconds since midnight
 *   TIMESTAMP      `integer`, milliseconds since 1970
 *   DOUBLE         `real`
 *   DECIMAL        The number times 10^scale. In `integer`, with `length` 0, whenever it fits;
 *                  else the fewest big-endian two's complement bytes, `length` of them at `data`.
 *   STRING, BYTES  `length` bytes at `data`, not terminated. A STRING is valid UTF-8.
 *   ARRAY          `length` elements at `items`
 *   MAP            `length` entries at `items`: key, value, key, value. No key appears twice.
 *   STRUCT         `length` fields at `items`, in the type's order */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/type.h"

typedef struct Value {
    union {
        int64_t integer;
        double real;
        const char *data;
        const struct Value *items;
    };
    uint32_t length;
    int32_t present; /* 0 or 1. A bool's padding would send a Value through memory, and stall. */
} Value;

#define VALUE_NULL ((Value){.present = false})

static inline Value value_integer(int64_t integer)
{
    return (Value){.integer = integer, .present = true};
}

static inline Value value_boolean(bool truth)
{
    return value_integer(truth);
}

static inline Value value_double(double real)
{
    return (Value){.real = real, .present = true};
}

/* A STRING or BYTES. */
static inline Value value_from_bytes(Bytes bytes)
{
    return (Value){.data = bytes.data, .length = (uint32_t)bytes.length, .present = true};
}

static inline Bytes value_bytes(Value value)
{
    return (Bytes){value.data, value.length};
}

/* An ARRAY, MAP or STRUCT. */
static inline Value value_from_items(const Value *items, size_t length)
{
    return (Value){.items = items, .length = (uint32_t)length, .present = true};
}

/* The type of items[index] in an ARRAY, MAP or STRUCT. */
static inline const Type *value_item_type(const Type *type, size_t index)
{
    if (type->kind == TYPE_STRUCT)
        return type->fields[index].type;
    return type->kind == TYPE_MAP && index % 2 == 0 ? type->key : type->element;
}

/* A copy that borrows nothing but the arena. */
Value value_copy(Arena *arena, const Type *type, Value value);

/* Sameness, not SQL's `=`: NULL equals NULL, NaN equals NaN, and a map's order does not count. */
bool value_equal(const Type *type, Value a, Value b);

/* Orders two present values of a type other than ARRAY, MAP and STRUCT, as Java does. */
int value_compare(const Type *type, Value a, Value b);
