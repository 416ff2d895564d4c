#include "runtime/formats/avro/scalar.h"

#include <ctype.h>
#include <math.h>

#include "base/check.h"
#include "base/decimal.h"
#include "base/utf8.h"
#include "runtime/expr/value_text.h"
#include "runtime/formats/avro/reader.h"
#include "runtime/formats/field.h"

static const char uuid_layout[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
static const char hex_digits[] = "0123456789abcdef";

enum {
    UUID_TEXT_BYTES = sizeof uuid_layout - 1
};

static bool is_whole(TypeKind kind)
{
    return kind == TYPE_INT || kind == TYPE_BIGINT;
}

static bool is_in_range(int64_t number, TypeKind kind)
{
    return number >= field_range(kind).minimum && number <= field_range(kind).maximum;
}

static Utf8Excerpt show(const Type *type, Value value)
{
    return utf8_excerpt(value_text(type, value));
}

/* Reading */

static Value uuid_to_text(Bytes bytes, Arena *scratch)
{
    char *text = arena_allocate(scratch, UUID_TEXT_BYTES);
    for (size_t i = 0, digit = 0; i < UUID_TEXT_BYTES; i++) {
        text[i] = uuid_layout[i];
        if (text[i] == '-')
            continue;
        text[i] = hex_digits[(uint8_t)bytes.data[digit / 2] >> (digit % 2 == 0 ? 4 : 0) & 0xF];
        digit++;
    }
    return value_from_bytes((Bytes){text, UUID_TEXT_BYTES});
}

static bool convert_to_string(const AvroNode *node, const Type *from, Arena *scratch, Value *value)
{
    if (from->kind == TYPE_STRING)
        return true;
    if (from->kind == TYPE_BYTES && !node->is_uuid)
        return utf8_is_valid(value_bytes(*value));
    if (node->kind == AVRO_FLOAT)
        value->real = avro_float_as_written((float)value->real);
    *value = node->is_uuid ? uuid_to_text(value_bytes(*value), scratch)
                           : value_from_bytes(arena_copy_bytes(scratch, value_text(from, *value)));
    return true;
}

/* A plain number is taken to be in the SQL type's own unit. */
static bool convert_to_integer(const AvroNode *node, TypeKind kind, Value *value)
{
    if (node->time != NULL && !is_whole(kind)) {
        if (node->time->meaning != kind)
            return false;
        int64_t ticks = node->time->ticks;
        value->integer = value->integer / ticks - (value->integer % ticks < 0);
    }
    return is_in_range(value->integer, kind);
}

static bool convert(const AvroNode *node, const Type *type, Arena *scratch, Value *value)
{
    const Type *from = avro_scalar_type(node);
    bool is_exact_number = is_whole(from->kind) || from->kind == TYPE_DECIMAL;
    Decimal number = {*value, from->scale};
    Error unused; /* The caller words the failure, the same way for every type. */
    switch (type->kind) {
    case TYPE_STRING:
        return convert_to_string(node, from, scratch, value);
    case TYPE_BYTES:
        return from->kind == TYPE_BYTES || node->kind == AVRO_STRING;
    case TYPE_DOUBLE:
        if (is_exact_number)
            *value = value_double(decimal_to_double(number));
        return is_exact_number ? isfinite(value->real) : from->kind == TYPE_DOUBLE;
    case TYPE_DECIMAL:
        return is_exact_number &&
               decimal_convert(number, type, DECIMAL_EXACT, scratch, value, &unused) == STATUS_OK;
    case TYPE_BOOLEAN:
        return from->kind == TYPE_BOOLEAN;
    default:
        if (node->kind == AVRO_STRING && field_is_time(type->kind))
            return field_parse_written(value_bytes(*value), type, scratch, value);
        return field_is_integer(type->kind) && is_whole(from->kind) &&
               convert_to_integer(node, type->kind, value);
    }
}

Status avro_convert_read(const AvroNode *node, Value read, const Type *type, Arena *scratch,
                         Value *value, Error *err)
{
    *value = read;
    if (convert(node, type, scratch, value))
        return STATUS_OK;
    return error_set(err, ERROR_RECORD, "cannot read the Avro %s %s as %s", avro_node_name(node),
                     show(avro_scalar_type(node), read).text,
                     utf8_excerpt(bytes_of(type_text(scratch, type))).text);
}

/* Writing */

static AvroFit fit_integer(TypeKind kind, const AvroNode *node)
{
    if (node->kind == AVRO_DOUBLE)
        return kind == TYPE_INT ? AVRO_FIT_WIDER : AVRO_FIT_NONE;
    if (node->kind != AVRO_INT && node->kind != AVRO_LONG)
        return AVRO_FIT_NONE;
    if (node->time != NULL && !is_whole(kind))
        return node->time->meaning == kind ? AVRO_FIT_EXACT : AVRO_FIT_NONE;
    bool is_long = kind == TYPE_BIGINT || kind == TYPE_TIMESTAMP;
    if (is_long && node->kind == AVRO_INT)
        return AVRO_FIT_SOME_VALUES;
    bool is_same = is_whole(kind) && node->time == NULL && is_long == (node->kind == AVRO_LONG);
    return is_same ? AVRO_FIT_EXACT : AVRO_FIT_WIDER;
}

AvroFit avro_fit(const Type *type, const AvroNode *node)
{
    const Type *written = avro_scalar_type(node);
    if (written == NULL)
        return AVRO_FIT_NONE;
    if (field_is_integer(type->kind))
        return fit_integer(type->kind, node);
    if (type->kind == TYPE_STRING && node->is_uuid)
        return AVRO_FIT_SOME_VALUES;
    if (type->kind != written->kind)
        return AVRO_FIT_NONE;
    bool is_narrow =
        node->kind == AVRO_FLOAT || node->kind == AVRO_ENUM || node->kind == AVRO_FIXED;
    return is_narrow || !type_equal(type, written) ? AVRO_FIT_SOME_VALUES : AVRO_FIT_EXACT;
}

static void write_sized(Bytes bytes, Buffer *out)
{
    wire_put_signed(out, (int64_t)bytes.length);
    buffer_append_bytes(out, bytes);
}

static bool write_integer(const AvroNode *node, TypeKind kind, int64_t number, Buffer *out)
{
    if (node->time != NULL && !is_whole(kind) &&
        __builtin_mul_overflow(number, node->time->ticks, &number))
        return false;
    wire_put_signed(out, number);
    return node->kind == AVRO_LONG || is_in_range(number, TYPE_INT);
}

/* Every NaN is written alike, so that equal keys have equal bytes. */
static bool write_real(const AvroNode *node, double number, Buffer *out)
{
    if (isnan(number))
        number = NAN;
    if (node->kind == AVRO_DOUBLE) {
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        bits = htole64(bits);
        buffer_append(out, &bits, sizeof bits);
        return true;
    }
    float narrow = (float)number;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    bits = htole32(bits);
    buffer_append(out, &bits, sizeof bits);
    return !isinf(narrow) || isinf(number);
}

static bool write_unscaled(const AvroNode *node, Value unscaled, Buffer *out)
{
    uint64_t big_endian = htobe64((uint64_t)unscaled.integer);
    Bytes bytes = value_bytes(unscaled);
    if (unscaled.length == 0) {
        size_t spare_bytes = (size_t)__builtin_clrsbll(unscaled.integer) / 8;
        bytes = bytes_after((Bytes){(const char *)&big_endian, sizeof big_endian}, spare_bytes);
    }
    if (node->kind == AVRO_BYTES) {
        write_sized(bytes, out);
        return true;
    }
    for (size_t length = bytes.length; length < node->size; length++)
        buffer_append_byte(out, decimal_sign(unscaled) < 0 ? 0xFF : 0);
    buffer_append_bytes(out, bytes);
    return bytes.length <= node->size;
}

static bool write_decimal(const AvroNode *node, const Type *type, Value value, Buffer *out)
{
    if (type->scale == node->decimal->scale && type->precision <= node->decimal->precision)
        return write_unscaled(node, value, out);
    Arena wide = {0}; /* Stays empty for a number that fits 64 bits. */
    Error unused;
    bool fits = decimal_convert((Decimal){value, type->scale}, node->decimal, DECIMAL_EXACT, &wide,
                                &value, &unused) == STATUS_OK &&
                write_unscaled(node, value, out);
    arena_free(&wide);
    return fits;
}

static bool write_uuid(const AvroNode *node, Bytes text, Buffer *out)
{
    if (text.length != UUID_TEXT_BYTES)
        return false;
    uint8_t bytes[AVRO_UUID_BYTES] = {0};
    for (size_t i = 0, digit = 0; i < UUID_TEXT_BYTES; i++) {
        if (uuid_layout[i] == '-' && text.data[i] == '-')
            continue;
        const char *found = strchrnul(hex_digits, tolower((uint8_t)text.data[i]));
        if (uuid_layout[i] == '-' || *found == '\0')
            return false;
        bytes[digit / 2] = (uint8_t)(bytes[digit / 2] << 4 | (found - hex_digits));
        digit++;
    }
    if (node->kind == AVRO_FIXED)
        buffer_append(out, bytes, sizeof bytes);
    else
        write_sized(text, out);
    return true;
}

static bool write_symbol(const AvroNode *node, Bytes symbol, Buffer *out)
{
    int index = avro_find_symbol(node, symbol);
    wire_put_signed(out, index);
    return index >= 0;
}

/* After a failure, what was appended is of no use. */
static bool write_value(const AvroNode *node, const Type *type, Value value, Buffer *out)
{
    if (node->decimal != NULL && type->kind == TYPE_DECIMAL)
        return write_decimal(node, type, value, out);
    if (node->is_uuid && type->kind == TYPE_STRING)
        return write_uuid(node, value_bytes(value), out);
    switch (node->kind) {
    case AVRO_BOOLEAN:
        buffer_append_byte(out, value.integer != 0);
        return true;
    case AVRO_INT:
    case AVRO_LONG:
        return write_integer(node, type->kind, value.integer, out);
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        return write_real(node, type->kind == TYPE_INT ? (double)value.integer : value.real, out);
    case AVRO_ENUM:
        return write_symbol(node, value_bytes(value), out);
    case AVRO_FIXED:
        buffer_append_bytes(out, value_bytes(value));
        return value.length == node->size;
    default:
        write_sized(value_bytes(value), out);
        return true;
    }
}

Status avro_write_scalar(const AvroNode *node, const Type *type, Value value, Buffer *out,
                         Error *err)
{
    if (write_value(node, type, value, out))
        return STATUS_OK;
    Utf8Excerpt shown = show(type, value);
    if (node->decimal != NULL)
        return error_set(err, ERROR_RECORD,
                         "%s does not fit an Avro decimal of precision %d and scale %d", shown.text,
                         node->decimal->precision, node->decimal->scale);
    if (node->kind == AVRO_ENUM)
        return error_set(err, ERROR_RECORD, "%s is not a symbol of the Avro enum %s", shown.text,
                         utf8_excerpt(bytes_of(node->full_name)).text);
    if (node->kind == AVRO_FIXED && type->kind == TYPE_BYTES)
        return error_set(err, ERROR_RECORD, "%s does not have the %zu bytes of the Avro fixed %s",
                         shown.text, node->size, utf8_excerpt(bytes_of(node->full_name)).text);
    return error_set(err, ERROR_RECORD, "%s does not fit an Avro %s", shown.text,
                     avro_node_name(node));
}

void avro_make_bytes_bare(Buffer *out, size_t start)
{
    int64_t length;
    const char *bytes = avro_take_long(out->data + start, out->data + out->length, &length);
    CHECK(bytes != NULL);
    memmove(out->data + start, bytes, (size_t)length);
    out->length = start + (size_t)length;
}
