/* A row, and likewise the items of an ARRAY, MAP or STRUCT, is a bitmap of which values are present
 * and then those values:
 *
 *   integers, times  a signed varint
 *   DOUBLE           eight bytes
 *   STRING, BYTES    a varint length, then the bytes
 *   DECIMAL          as BYTES if it is wide, else a zero length and a signed varint
 *   ARRAY, MAP       a varint length, then the items
 *   STRUCT           the items */
#include "runtime/formats/binary.h"

#include "base/wire.h"

static size_t bitmap_bytes(size_t count)
{
    return (count + 7) / 8;
}

static size_t item_count(const Type *type, size_t length)
{
    return type->kind == TYPE_MAP ? 2 * length : length;
}

static const Type *item_type(const Type *type, size_t index)
{
    if (type->kind == TYPE_STRUCT)
        return type->fields[index].type;
    return type->kind == TYPE_MAP && index % 2 == 0 ? type->key : type->element;
}

static inline void encode_bitmap(Buffer *out, const Value *values, size_t count)
{
    for (size_t first = 0; first < count; first += 8) {
        unsigned bits = 0;
        for (size_t i = first; i < count && i < first + 8; i++)
            bits |= (unsigned)values[i].present << (i - first);
        buffer_append_byte(out, (uint8_t)bits);
    }
}

static void encode_items(Buffer *out, const Type *type, Value value);

static inline void encode_value(Buffer *out, const Type *type, Value value)
{
    switch (value.present ? type->kind : TYPE_NULL) {
    case TYPE_NULL:
        break;
    case TYPE_DOUBLE:
        wire_put_u64(out, (uint64_t)value.integer);
        break;
    case TYPE_DECIMAL:
    case TYPE_STRING:
    case TYPE_BYTES:
        wire_put_varint(out, value.length);
        if (type->kind == TYPE_DECIMAL && value.length == 0)
            wire_put_signed(out, value.integer);
        else
            buffer_append_bytes(out, value_bytes(value));
        break;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        encode_items(out, type, value);
        break;
    default:
        wire_put_signed(out, value.integer);
        break;
    }
}

static void encode_items(Buffer *out, const Type *type, Value value)
{
    if (type->kind != TYPE_STRUCT)
        wire_put_varint(out, value.length);
    size_t count = item_count(type, value.length);
    encode_bitmap(out, value.items, count);
    for (size_t i = 0; i < count; i++)
        encode_value(out, item_type(type, i), value.items[i]);
}

void binary_row_encode(Buffer *out, Schema schema, const Value *columns)
{
    encode_bitmap(out, columns, schema.count);
    for (size_t i = 0; i < schema.count; i++)
        encode_value(out, schema.columns[i].type, columns[i]);
}

static inline bool take_bytes(Bytes *input, uint64_t length, Bytes *taken)
{
    if (length > input->length || length > UINT32_MAX)
        return false;
    *taken = (Bytes){input->data, length};
    *input = bytes_after(*input, length);
    return true;
}

/* TYPE_NULL if the value is not there. */
static inline TypeKind kind_if_present(Bytes bitmap, size_t index, const Type *type)
{
    return (bitmap.data[index / 8] >> (index % 8) & 1) != 0 ? type->kind : TYPE_NULL;
}

static inline bool decode_integer(Bytes *input, Value *value)
{
    *value = value_integer(0);
    return wire_get_signed(input, &value->integer);
}

static bool decode_items(Bytes *input, const Type *type, Arena *scratch, Value *value);

static inline bool decode_value(Bytes *input, TypeKind kind, const Type *type, Arena *scratch,
                                Value *value)
{
    uint64_t number;
    Bytes bytes;
    switch (kind) {
    case TYPE_NULL:
        *value = VALUE_NULL;
        return true;
    case TYPE_DOUBLE:
        if (!wire_get_u64(input, &number))
            return false;
        *value = value_integer((int64_t)number); /* A DOUBLE shares these bits. */
        return true;
    case TYPE_DECIMAL:
    case TYPE_STRING:
    case TYPE_BYTES:
        if (!wire_get_varint(input, &number) || !take_bytes(input, number, &bytes))
            return false;
        if (kind == TYPE_DECIMAL && number == 0)
            return decode_integer(input, value);
        *value = value_from_bytes(bytes);
        return true;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return decode_items(input, type, scratch, value);
    default:
        return decode_integer(input, value);
    }
}

static bool decode_items(Bytes *input, const Type *type, Arena *scratch, Value *value)
{
    uint64_t length = type->field_count;
    if (type->kind != TYPE_STRUCT && (!wire_get_varint(input, &length) || length > UINT32_MAX))
        return false;
    size_t count = item_count(type, length);
    Bytes bitmap; /* Taken first, so that a damaged length cannot ask for much memory. */
    if (!take_bytes(input, bitmap_bytes(count), &bitmap))
        return false;
    Value *items = arena_allocate(scratch, count * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        const Type *item = item_type(type, i);
        if (!decode_value(input, kind_if_present(bitmap, i, item), item, scratch, &items[i]))
            return false;
    }
    *value = value_from_items(items, length);
    return true;
}

bool binary_row_decode(Bytes *input, Schema schema, Arena *scratch, Value *columns)
{
    Bytes bitmap;
    if (!take_bytes(input, bitmap_bytes(schema.count), &bitmap))
        return false;
    for (size_t i = 0; i < schema.count; i++) {
        const Type *type = schema.columns[i].type;
        if (!decode_value(input, kind_if_present(bitmap, i, type), type, scratch, &columns[i]))
            return false;
    }
    return true;
}
