/* A row is its values, one after another. Each is a zero byte for NULL, or else starts with a
 * number: one byte for a small one, and otherwise a count and so many little-endian bytes. Unlike a
 * varint, that is read and written without a branch on its length.
 *
 *   integers, times     the number, zigzag
 *   DOUBLE              the number is its bits
 *   STRING, BYTES       the length, then the bytes
 *   DECIMAL             as BYTES if it is wide, else a zero length and an integer
 *   ARRAY, MAP, STRUCT  the length, then the items */
#include "runtime/formats/binary.h"

#include <endian.h>

enum {
    TAG_NULL = 0,
    TAG_SMALL = 9, /* Plus the number. The tags below it are counts of bytes. */
    SMALL_MAX = UINT8_MAX - TAG_SMALL,
};

/* The loops over columns keep their position in registers only if these become part of them. */
#define PER_VALUE static inline __attribute__((always_inline))

static size_t item_count(const Type *type, size_t length)
{
    return type->kind == TYPE_MAP ? 2 * length : length;
}

/* Writes `number`, and then `tail`. */
PER_VALUE void encode_number(Buffer *out, uint64_t number, Bytes tail)
{
    size_t count = number <= SMALL_MAX ? 0 : 8 - (size_t)__builtin_clzll(number) / 8;
    uint64_t little_endian = htole64(number);
    char *end = buffer_reserve(out, 1 + sizeof number + tail.length);
    out->length += 1 + count + tail.length;
    end[0] = (char)(count == 0 ? TAG_SMALL + number : count);
    memcpy(end + 1, &little_endian, sizeof little_endian);
    if (tail.length > 0)
        memcpy(end + 1 + count, tail.data, tail.length);
}

PER_VALUE void encode_integer(Buffer *out, int64_t number)
{
    encode_number(out, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0), BYTES_ABSENT);
}

static void encode_items(Buffer *out, const Type *type, Value value);

PER_VALUE void encode_value(Buffer *out, const Type *type, Value value)
{
    if (!value.present) {
        buffer_append_byte(out, TAG_NULL);
        return;
    }
    switch (type->kind) {
    case TYPE_DOUBLE:
        encode_number(out, (uint64_t)value.integer, BYTES_ABSENT);
        break;
    case TYPE_DECIMAL:
    case TYPE_STRING:
    case TYPE_BYTES:
        encode_number(out, value.length, value_bytes(value));
        if (type->kind == TYPE_DECIMAL && value.length == 0)
            encode_integer(out, value.integer);
        break;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        encode_items(out, type, value);
        break;
    default:
        encode_integer(out, value.integer);
        break;
    }
}

static void encode_items(Buffer *out, const Type *type, Value value)
{
    encode_number(out, value.length, BYTES_ABSENT);
    for (size_t i = 0; i < item_count(type, value.length); i++)
        encode_value(out, value_item_type(type, i), value.items[i]);
}

void binary_row_encode(Buffer *out, Schema schema, const Value *columns)
{
    for (size_t i = 0; i < schema.count; i++)
        encode_value(out, schema.columns[i].type, columns[i]);
}

/* Each decoder returns where it stopped, or NULL if the input is damaged. */

PER_VALUE const char *decode_number(const char *at, const char *end, uint64_t *number)
{
    if (at == end || *at == TAG_NULL)
        return NULL;
    size_t tag = (uint8_t)*at++;
    size_t count = tag < TAG_SMALL ? tag : 0;
    uint64_t bits = 0;
    if (end - at >= (ptrdiff_t)sizeof bits) {
        memcpy(&bits, at, sizeof bits);
        bits = le64toh(bits) & UINT64_MAX >> (64 - 8 * count) % 64;
    } else if (count <= (size_t)(end - at)) {
        for (size_t i = 0; i < count; i++)
            bits |= (uint64_t)(uint8_t)at[i] << 8 * i;
    } else {
        return NULL;
    }
    *number = count == 0 ? tag - TAG_SMALL : bits;
    return at + count;
}

PER_VALUE Value integer_of_zigzag(uint64_t zigzag)
{
    return value_integer((int64_t)(zigzag >> 1 ^ (0 - (zigzag & 1))));
}

/* Every byte or item takes at least a byte, so a damaged length cannot ask for much memory. */
PER_VALUE bool length_is_possible(uint64_t length, const char *at, const char *end)
{
    return length <= (size_t)(end - at) && length <= UINT32_MAX;
}

static const char *decode_items(const char *at, const char *end, const Type *type, uint64_t length,
                                Arena *scratch, Value *value);

PER_VALUE const char *decode_value(const char *at, const char *end, const Type *type,
                                   Arena *scratch, Value *value)
{
    if (at != end && *at == TAG_NULL) {
        *value = VALUE_NULL;
        return at + 1;
    }
    uint64_t number = 0;
    at = decode_number(at, end, &number);
    if (at == NULL)
        return NULL;
    switch (type->kind) {
    case TYPE_DOUBLE:
        *value = value_integer((int64_t)number); /* A DOUBLE shares these bits. */
        return at;
    case TYPE_DECIMAL:
    case TYPE_STRING:
    case TYPE_BYTES:
        if (type->kind == TYPE_DECIMAL && number == 0) {
            at = decode_number(at, end, &number);
            *value = integer_of_zigzag(number);
            return at;
        }
        *value = value_from_bytes((Bytes){at, number});
        return length_is_possible(number, at, end) ? at + number : NULL;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return decode_items(at, end, type, number, scratch, value);
    case TYPE_DATE:
    case TYPE_TIME: /* Calendar arithmetic relies on their fitting 32 bits. */
        *value = integer_of_zigzag(number);
        return number <= UINT32_MAX ? at : NULL;
    default:
        *value = integer_of_zigzag(number);
        return at;
    }
}

static const char *decode_items(const char *at, const char *end, const Type *type, uint64_t length,
                                Arena *scratch, Value *value)
{
    if (!length_is_possible(length, at, end) ||
        (type->kind == TYPE_STRUCT && length != type->field_count))
        return NULL;
    size_t count = item_count(type, length);
    Value *items = arena_allocate(scratch, count * sizeof *items);
    for (size_t i = 0; i < count && at != NULL; i++)
        at = decode_value(at, end, value_item_type(type, i), scratch, &items[i]);
    *value = value_from_items(items, length);
    return at;
}

bool binary_row_decode(Bytes *input, Schema schema, Arena *scratch, Value *columns)
{
    if (input->length == 0)
        return schema.count == 0;
    const char *at = input->data;
    const char *end = at + input->length;
    for (size_t i = 0; i < schema.count; i++) {
        at = decode_value(at, end, schema.columns[i].type, scratch, &columns[i]);
        if (at == NULL)
            return false;
    }
    *input = (Bytes){at, (size_t)(end - at)};
    return true;
}
