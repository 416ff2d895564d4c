/* A scalar on the wire as a SQL value. As in ksqlDB, numbers widen and any of them may be read as a
 * STRING. They may also narrow, as long as the value at hand stays the same. */
#include <inttypes.h>

#include "base/decimal.h"
#include "base/utf8.h"
#include "runtime/expr/value_text.h"
#include "runtime/formats/protobuf/reader.h"

typedef __int128 Int128;

bool proto_scalar_converts(ProtoType from, TypeKind to)
{
    switch (from) {
    case PROTO_STRING:
    case PROTO_BYTES:
        return to == TYPE_STRING || to == TYPE_BYTES;
    case PROTO_BOOL:
        return to == TYPE_STRING || to == TYPE_BOOLEAN;
    case PROTO_DOUBLE:
    case PROTO_FLOAT:
        return to == TYPE_STRING || to == TYPE_DOUBLE;
    case PROTO_ENUM:
        return to == TYPE_STRING || to == TYPE_INT || to == TYPE_BIGINT;
    default:
        return to == TYPE_STRING || to == TYPE_DOUBLE || to == TYPE_DECIMAL || field_is_integer(to);
    }
}

static Int128 integer_of(ProtoType type, uint64_t bits)
{
    if (proto_types[type].is_zigzag)
        return proto_unzigzag(bits);
    if (type == PROTO_SFIXED32)
        return (int32_t)bits;
    return proto_types[type].minimum < 0 ? (Int128)(int64_t)bits : (Int128)bits;
}

static Bytes integer_text(Int128 number, Arena *scratch)
{
    return bytes_of(number < 0 ? arena_format(scratch, "%" PRId64, (int64_t)number)
                               : arena_format(scratch, "%" PRIu64, (uint64_t)number));
}

static Bytes constant_name(const ProtoEnum *enumeration, int64_t number, Arena *scratch)
{
    const ProtoConstant *constant = proto_constant_by_number(enumeration, number);
    if (constant != NULL)
        return constant->name;
    return bytes_of(
        arena_format(scratch, PROTO_UNKNOWN_CONSTANT "%" PRId64, enumeration->name, number));
}

static Status convert_integer(const FieldReader *reader, uint64_t bits, Arena *scratch,
                              Value *value, Error *err)
{
    const ProtoField *field = reader->binding.field;
    const Type *type = reader->element;
    Int128 number = integer_of(field->type, bits);
    /* Google's readers would drop the high bits, and go on with another number. */
    if (number < proto_types[field->type].minimum || number > proto_types[field->type].maximum)
        return error_set(err, ERROR_RECORD, "%s is out of range for the schema's %s",
                         integer_text(number, scratch).data, proto_field_type_name(field));
    bool fits;
    if (type->kind == TYPE_STRING) {
        *value = value_from_bytes(field->enumeration != NULL
                                      ? constant_name(field->enumeration, (int64_t)number, scratch)
                                      : integer_text(number, scratch));
        fits = true;
    } else if (type->kind == TYPE_DECIMAL) {
        fits = field_parse(integer_text(number, scratch), type, scratch, value);
    } else if (type->kind == TYPE_DOUBLE) {
        *value = value_double((double)number);
        fits = true;
    } else {
        *value = value_integer((int64_t)number);
        fits = number >= reader->range.minimum && number <= reader->range.maximum;
    }
    if (fits)
        return STATUS_OK;
    field_fill_mismatch(err, integer_text(number, scratch), type);
    if (number > INT64_MAX)
        error_fill_hint(err, "DECIMAL(20, 0) holds any unsigned 64-bit number.");
    return STATUS_ERROR;
}

Status proto_convert_scalar(const FieldReader *reader, WireValue wire, Arena *scratch, Value *value,
                            Error *err)
{
    const ProtoField *field = reader->binding.field;
    bool as_text = reader->element->kind == TYPE_STRING;
    switch (field->type) {
    case PROTO_STRING:
    case PROTO_BYTES:
        *value = value_from_bytes(wire.bytes);
        if (as_text && !utf8_is_valid(wire.bytes))
            return field_mismatch(err, wire.bytes, reader->element);
        return STATUS_OK;
    case PROTO_BOOL:
        *value = as_text ? value_from_bytes(bytes_of(wire.bits != 0 ? "true" : "false"))
                         : value_boolean(wire.bits != 0);
        return STATUS_OK;
    case PROTO_DOUBLE:
    case PROTO_FLOAT:
        *value = value_double(proto_bits_to_real(wire.bits, proto_field_wire_type(field)));
        if (as_text)
            *value = value_from_bytes(
                arena_copy_bytes(scratch, value_text(type_simple(TYPE_DOUBLE), *value)));
        return STATUS_OK;
    default:
        return convert_integer(reader, wire.bits, scratch, value, err);
    }
}
