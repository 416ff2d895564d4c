/* Each value of a key starts with a tag, which is zero for NULL. After it:
 *
 *   integers, times  The fewest big-endian bytes. The tag holds their count and the sign.
 *   DECIMAL          As an integer if it fits one; else eight bytes of length, then its bytes.
 *   DOUBLE           Eight bytes, with bits flipped so that they sort.
 *   STRING, BYTES    The bytes, with 0 and 1 escaped, and then a 0.
 *   ARRAY, MAP       A 1 before each element or entry, and then a 0. Entries are sorted.
 *   STRUCT           The fields. */
#include "runtime/formats/binary.h"

#include <math.h>

#include "base/vector.h"
#include "base/wire.h"

enum {
    TAG_NULL = 0x00,
    TAG_PRESENT = 0x01,
    TAG_WIDE_NEGATIVE = 0x02,
    TAG_NEGATIVE = 0x7F, /* Less the count of bytes. */
    TAG_POSITIVE = 0x80, /* Plus the count of bytes. */
    TAG_WIDE_POSITIVE = 0xFF,

    MARK_END = 0x00,
    MARK_MORE = 0x01,
    MARK_ESCAPE = 0x01, /* Followed by the byte plus one. */

    /* Strings sort by UTF-16 units, as in Java: the characters that start with the bytes EE and EF
     * come after those that start with F0 to F4. So the bytes from EE up are rotated by two. */
    ROTATED_FIRST = 0xEE,
    ROTATED_COUNT = 0x100 - ROTATED_FIRST,
};

#define SIGN_BIT (UINT64_C(1) << 63)

static uint8_t rotate(uint8_t byte, int steps)
{
    return (uint8_t)(ROTATED_FIRST +
                     (byte - ROTATED_FIRST + ROTATED_COUNT + steps) % ROTATED_COUNT);
}

static inline void encode_integer(Buffer *out, int64_t number)
{
    uint64_t magnitude = (uint64_t)(number < 0 ? ~number : number);
    int count = magnitude == 0 ? 0 : 8 - __builtin_clzll(magnitude) / 8;
    uint64_t big_endian = count == 0 ? 0 : htobe64((uint64_t)number << (64 - 8 * count));
    char *end = buffer_reserve(out, 1 + sizeof big_endian);
    end[0] = (char)(number < 0 ? TAG_NEGATIVE - count : TAG_POSITIVE + count);
    memcpy(end + 1, &big_endian, sizeof big_endian);
    out->length += 1 + (size_t)count;
}

static void encode_wide_decimal(Buffer *out, Bytes digits)
{
    bool negative = (digits.data[0] & 0x80) != 0;
    buffer_append_byte(out, negative ? TAG_WIDE_NEGATIVE : TAG_WIDE_POSITIVE);
    wire_put_u64(out, negative ? ~(uint64_t)digits.length : digits.length);
    buffer_append_bytes(out, digits);
}

static void encode_double(Buffer *out, double number)
{
    uint64_t bits = (uint64_t)value_double(isnan(number) ? NAN : number).integer;
    wire_put_u64(out, (bits & SIGN_BIT) != 0 ? ~bits : bits | SIGN_BIT);
}

/* Copies four bytes, and returns 0 if they are ASCII and need no escape. */
static inline uint32_t copy_four(char *out, const char *text)
{
    uint32_t word;
    memcpy(&word, text, sizeof word);
    memcpy(out, &word, sizeof word);
    return (word | (word - UINT32_C(0x01010101) * (MARK_ESCAPE + 1))) & UINT32_C(0x80808080);
}

/* Whether the text stands for itself. The copies overlap, so that up to 12 bytes take no loop,
 * whose end would be mispredicted. */
static inline bool copy_if_plain(char *out, Bytes text)
{
    if (text.length < 4)
        return false;
    size_t last = text.length - 4;
    size_t second = last < 4 ? last : 4;
    uint32_t unusual = copy_four(out, text.data) | copy_four(out + second, text.data + second) |
                       copy_four(out + last, text.data + last);
    for (size_t i = 8; i < last; i += 4)
        unusual |= copy_four(out + i, text.data + i);
    return unusual == 0;
}

static char *escape_text(char *end, Bytes text, bool is_string)
{
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte <= MARK_ESCAPE) {
            *end++ = MARK_ESCAPE;
            byte++;
        } else if (byte >= ROTATED_FIRST && is_string) {
            byte = rotate(byte, -2);
        }
        *end++ = (char)byte;
    }
    return end;
}

static inline void encode_text(Buffer *out, Bytes text, bool is_string)
{
    char *start = buffer_reserve(out, 2 * text.length + 2);
    char *end = start;
    *end++ = TAG_PRESENT;
    end = copy_if_plain(end, text) ? end + text.length : escape_text(end, text, is_string);
    *end++ = MARK_END;
    out->length += (size_t)(end - start);
}

static void encode_value(Buffer *out, const Type *type, Value value);

static int compare_entries(const void *a, const void *b)
{
    return bytes_compare(*(const Bytes *)a, *(const Bytes *)b);
}

static void encode_entries(Buffer *out, const Type *type, Value map)
{
    if (map.length == 0)
        return;
    Arena arena = {0};
    Bytes *entries = ARENA_ARRAY(&arena, Bytes, map.length);
    size_t start = out->length;
    for (size_t i = 0; i < map.length; i++) {
        buffer_append_byte(out, MARK_MORE);
        encode_value(out, type->key, map.items[2 * i]);
        encode_value(out, type->element, map.items[2 * i + 1]);
        entries[i] = arena_copy_bytes(&arena, bytes_after(buffer_bytes(out), start));
        out->length = start;
    }
    qsort(entries, map.length, sizeof *entries, compare_entries);
    for (size_t i = 0; i < map.length; i++)
        buffer_append_bytes(out, entries[i]);
    arena_free(&arena);
}

static void encode_items(Buffer *out, const Type *type, Value value)
{
    if (type->kind == TYPE_STRUCT) {
        for (size_t i = 0; i < value.length; i++)
            encode_value(out, type->fields[i].type, value.items[i]);
        return;
    }
    if (type->kind == TYPE_MAP) {
        encode_entries(out, type, value);
    } else {
        for (size_t i = 0; i < value.length; i++) {
            buffer_append_byte(out, MARK_MORE);
            encode_value(out, type->element, value.items[i]);
        }
    }
    buffer_append_byte(out, MARK_END);
}

static void encode_value(Buffer *out, const Type *type, Value value)
{
    switch (value.present ? type->kind : TYPE_NULL) {
    case TYPE_NULL:
        buffer_append_byte(out, TAG_NULL);
        break;
    case TYPE_DOUBLE:
        buffer_append_byte(out, TAG_PRESENT);
        encode_double(out, value.real);
        break;
    case TYPE_STRING:
    case TYPE_BYTES:
        encode_text(out, value_bytes(value), type->kind == TYPE_STRING);
        break;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        buffer_append_byte(out, TAG_PRESENT);
        encode_items(out, type, value);
        break;
    default:
        if (type->kind == TYPE_DECIMAL && value.length > 0)
            encode_wide_decimal(out, value_bytes(value));
        else
            encode_integer(out, value.integer);
        break;
    }
}

/* The usual kinds are spared the call, which is costly for what the others need. */
void binary_key_encode(Buffer *out, Schema schema, const Value *columns)
{
    for (size_t i = 0; i < schema.count; i++) {
        TypeKind kind = columns[i].present ? schema.columns[i].type->kind : TYPE_NULL;
        if (kind == TYPE_BIGINT || kind == TYPE_INT)
            encode_integer(out, columns[i].integer);
        else if (kind == TYPE_STRING)
            encode_text(out, value_bytes(columns[i]), true);
        else
            encode_value(out, schema.columns[i].type, columns[i]);
    }
}

/* -1 at the end. */
static int take_byte(Bytes *input)
{
    if (input->length == 0)
        return -1;
    int byte = (uint8_t)input->data[0];
    *input = bytes_after(*input, 1);
    return byte;
}

static bool decode_integer(Bytes *input, int tag, Value *value)
{
    size_t count = (size_t)(tag >= TAG_POSITIVE ? tag - TAG_POSITIVE : TAG_NEGATIVE - tag);
    if (count > sizeof(uint64_t) || count > input->length)
        return false;
    uint64_t bits = tag >= TAG_POSITIVE ? 0 : UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        bits = bits << 8 | (uint8_t)input->data[i];
    *input = bytes_after(*input, count);
    *value = value_integer((int64_t)bits);
    return true;
}

static bool decode_wide_decimal(Bytes *input, int tag, Value *value)
{
    uint64_t length;
    if (!wire_get_u64(input, &length))
        return false;
    if (tag == TAG_WIDE_NEGATIVE)
        length = ~length;
    if (length <= sizeof(int64_t) || length > input->length)
        return false;
    *value = value_from_bytes((Bytes){input->data, length});
    *input = bytes_after(*input, length);
    return true;
}

static bool decode_double(Bytes *input, Value *value)
{
    uint64_t bits;
    if (!wire_get_u64(input, &bits))
        return false;
    *value = value_integer((int64_t)((bits & SIGN_BIT) != 0 ? bits ^ SIGN_BIT : ~bits));
    return true;
}

static bool unescape_text(Bytes escaped, bool is_string, Arena *scratch, Value *value)
{
    char *text = arena_allocate(scratch, escaped.length);
    size_t length = 0;
    for (int byte; (byte = take_byte(&escaped)) >= 0;) {
        if (byte == MARK_ESCAPE) {
            byte = take_byte(&escaped) - 1;
            if (byte < 0 || byte > MARK_ESCAPE)
                return false;
        } else if (byte >= ROTATED_FIRST && is_string) {
            byte = rotate((uint8_t)byte, 2);
        }
        text[length++] = (char)byte;
    }
    *value = value_from_bytes((Bytes){text, length});
    return true;
}

static bool decode_text(Bytes *input, bool is_string, Arena *scratch, Value *value)
{
    Bytes text = {input->data, 0};
    bool is_changed = false;
    for (int byte; (byte = take_byte(input)) != MARK_END; text.length++) {
        if (byte < 0)
            return false;
        is_changed |= byte == MARK_ESCAPE || byte >= ROTATED_FIRST;
    }
    *value = value_from_bytes(text);
    return !is_changed || unescape_text(text, is_string, scratch, value);
}

static bool decode_value(Bytes *input, const Type *type, Arena *scratch, Value *value);

static bool decode_collection(Bytes *input, const Type *type, Arena *scratch, Value *value)
{
    VECTOR(Value) items = {0};
    size_t length = 0;
    int mark;
    for (; (mark = take_byte(input)) == MARK_MORE; length++) {
        Value item;
        if (type->kind == TYPE_MAP) {
            if (!decode_value(input, type->key, scratch, &item))
                return false;
            VECTOR_PUSH_IN(scratch, &items, item);
        }
        if (!decode_value(input, type->element, scratch, &item))
            return false;
        VECTOR_PUSH_IN(scratch, &items, item);
    }
    *value = value_from_items(items.items, length);
    return mark == MARK_END;
}

static bool decode_struct(Bytes *input, const Type *type, Arena *scratch, Value *value)
{
    Value *fields = arena_allocate(scratch, type->field_count * sizeof *fields);
    *value = value_from_items(fields, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        if (!decode_value(input, type->fields[i].type, scratch, &fields[i]))
            return false;
    }
    return true;
}

static bool decode_value(Bytes *input, const Type *type, Arena *scratch, Value *value)
{
    int tag = take_byte(input);
    *value = VALUE_NULL;
    if (tag <= TAG_NULL)
        return tag == TAG_NULL;
    switch (type->kind) {
    case TYPE_DOUBLE:
        return tag == TAG_PRESENT && decode_double(input, value);
    case TYPE_STRING:
    case TYPE_BYTES:
        return tag == TAG_PRESENT && decode_text(input, type->kind == TYPE_STRING, scratch, value);
    case TYPE_ARRAY:
    case TYPE_MAP:
        return tag == TAG_PRESENT && decode_collection(input, type, scratch, value);
    case TYPE_STRUCT:
        return tag == TAG_PRESENT && decode_struct(input, type, scratch, value);
    case TYPE_DATE:
    case TYPE_TIME: /* Calendar arithmetic relies on their fitting 32 bits. */
        return decode_integer(input, tag, value) && value->integer == (int32_t)value->integer;
    default:
        if (type->kind == TYPE_DECIMAL && (tag == TAG_WIDE_NEGATIVE || tag == TAG_WIDE_POSITIVE))
            return decode_wide_decimal(input, tag, value);
        return decode_integer(input, tag, value);
    }
}

bool binary_key_decode(Bytes *input, Schema schema, Arena *scratch, Value *columns)
{
    for (size_t i = 0; i < schema.count; i++) {
        if (!decode_value(input, schema.columns[i].type, scratch, &columns[i]))
            return false;
    }
    return true;
}
