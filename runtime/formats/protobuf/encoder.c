/* One pass. A message's length comes before it but is known only after, so one byte is left for
 * it, and the few messages that need more are moved. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text_number.h"
#include "base/utf8.h"
#include "runtime/formats/field.h"
#include "runtime/formats/protobuf/logical.h"
#include "runtime/formats/protobuf/writer.h"
#include "runtime/formats/schema_support.h"

enum {
    HEAD_MAX_BYTES = 2 * WIRE_VARINT_MAX_BYTES /* A tag, and a number or a length. */
};

typedef struct Output {
    Buffer *out;
    int depth;
    Arena scratch; /* Empty, unless a number wider than 64 bits is converted. */
    Error *err;
} Output;

static Status write_message(Output *output, const MessageWriter *writer, const Value *slots);

static inline char *put_varint(char *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    return at;
}

/* There must be room for eight bytes, even for WIRE_FIXED32. */
static inline char *put_bits(char *at, WireType type, uint64_t bits)
{
    if (type == WIRE_VARINT)
        return put_varint(at, bits);
    bits = htole64(bits);
    memcpy(at, &bits, sizeof bits);
    return at + (type == WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t));
}

static inline void put_field(Buffer *out, uint32_t tag, WireValue wire)
{
    char *at = put_varint(buffer_reserve(out, HEAD_MAX_BYTES + wire.bytes.length), tag);
    if (proto_tag_type(tag) != WIRE_SIZED) {
        at = put_bits(at, proto_tag_type(tag), wire.bits);
    } else {
        at = put_varint(at, wire.bytes.length);
        if (wire.bytes.length > 0)
            at = mempcpy(at, wire.bytes.data, wire.bytes.length);
    }
    out->length = (size_t)(at - out->data);
}

/* Returns where the contents start. */
static size_t open_nested(Buffer *out, uint32_t tag)
{
    char *at = put_varint(buffer_reserve(out, HEAD_MAX_BYTES), tag);
    out->length = (size_t)(at - out->data) + (proto_tag_type(tag) == WIRE_SIZED);
    return out->length;
}

static void close_nested(Buffer *out, uint32_t tag, size_t start)
{
    if (proto_tag_type(tag) == WIRE_GROUP) {
        wire_put_varint(out, proto_tag((uint32_t)proto_tag_number(tag), WIRE_GROUP_END));
        return;
    }
    size_t length = out->length - start;
    size_t more = 0;
    for (size_t rest = length >> 7; rest > 0; rest >>= 7)
        more++;
    if (more > 0) {
        buffer_reserve(out, more);
        memmove(out->data + start + more, out->data + start, length);
        out->length += more;
    }
    put_varint(out->data + start - 1, length);
}

static Status refuse_value(const Output *output, const FieldWriter *writer, Value value)
{
    Buffer text = {0};
    if (writer->element->kind == TYPE_STRING)
        buffer_append_bytes(&text, value_bytes(value));
    else if (writer->element->kind == TYPE_DOUBLE)
        text_double_print(&text, value.real);
    else
        decimal_print(&text, value, 0);
    error_fill(output->err, ERROR_RECORD, (Span){0}, "cannot write %s as the schema's %s",
               utf8_excerpt(buffer_bytes(&text)).text,
               proto_field_type_name(writer->binding.field));
    buffer_free(&text);
    return STATUS_ERROR;
}

static bool parse_constant(const ProtoEnum *enumeration, Bytes name, Value *number)
{
    const ProtoConstant *constant = proto_constant_by_name(enumeration, name);
    *number = value_integer(constant != NULL ? constant->number : 0);
    if (constant != NULL)
        return true;
    char prefix[sizeof PROTO_UNKNOWN_CONSTANT + PROTO_NAME_MAX_BYTES];
    size_t length =
        (size_t)snprintf(prefix, sizeof prefix, PROTO_UNKNOWN_CONSTANT, enumeration->name);
    return name.length > length && memcmp(name.data, prefix, length) == 0 &&
           text_integer_parse(bytes_after(name, length), INT32_MIN, INT32_MAX, &number->integer);
}

/* An enum's constant, or a map's key that is no string in the schema. */
static bool parse_text(const ProtoField *field, Bytes text, Arena *scratch, Value *number)
{
    static const Type whole_number = {.kind = TYPE_DECIMAL, .precision = 20};
    if (field->enumeration != NULL)
        return parse_constant(field->enumeration, text, number);
    return field_parse(text, field->type == PROTO_BOOL ? type_simple(TYPE_BOOLEAN) : &whole_number,
                       scratch, number);
}

/* `number` is an integer, or a DECIMAL of scale 0. */
static bool integer_to_bits(const ProtoTypeInfo *type, Value number, uint64_t *bits)
{
    if (number.length > 0) {
        *bits = (uint64_t)decimal_to_integer((Decimal){number, 0});
        return type->maximum == UINT64_MAX && number.length == sizeof *bits + 1 &&
               number.data[0] == 0;
    }
    *bits = type->is_zigzag ? proto_zigzag(number.integer) : (uint64_t)number.integer;
    return number.integer < 0 ? number.integer >= type->minimum
                              : (uint64_t)number.integer <= type->maximum;
}

static bool convert(Output *output, const FieldWriter *writer, Value value, uint64_t *bits)
{
    const ProtoField *field = writer->binding.field;
    if (field->type == PROTO_FLOAT) {
        *bits = proto_real_to_bits(value.real, WIRE_FIXED32);
        return isinf(value.real) || !isinf(proto_bits_to_real(*bits, WIRE_FIXED32));
    }
    if (writer->element->kind == TYPE_STRING &&
        !parse_text(field, value_bytes(value), &output->scratch, &value))
        return false;
    *bits = (uint64_t)value.integer;
    return field->type == PROTO_BOOL || integer_to_bits(&proto_types[field->type], value, bits);
}

static inline WireValue simple_to_wire(Writing writing, Value value)
{
    if (writing == WRITE_BYTES)
        return (WireValue){.bytes = value_bytes(value)};
    if (writing == WRITE_DOUBLE && isnan(value.real))
        return (WireValue){.bits = proto_real_to_bits(value.real, WIRE_FIXED64)};
    return (WireValue){.bits = (uint64_t)value.integer};
}

static Status scalar_to_wire(Output *output, const FieldWriter *writer, Value value,
                             WireValue *wire)
{
    *wire = simple_to_wire(writer->writing, value);
    if (writer->writing == WRITE_CONVERTED && !convert(output, writer, value, &wire->bits))
        return refuse_value(output, writer, value);
    return STATUS_OK;
}

static inline void put_unless_default(Buffer *out, const FieldWriter *writer, WireValue wire)
{
    if (wire.bits != 0 || wire.bytes.length > 0 || writer->writes_default)
        put_field(out, writer->tag, wire);
}

static Status write_decimal(Output *output, const FieldWriter *writer, Value value)
{
    const Type *type = writer->element;
    Decimal number = {value, type->scale};
    if (type->kind == TYPE_STRING) {
        type = decimal_type_of_text(value_bytes(value), &output->scratch);
        if (type == NULL ||
            !field_parse(value_bytes(value), type, &output->scratch, &number.unscaled))
            return refuse_value(output, writer, value);
        number.scale = type->scale;
    } else if (writer->decimal_type != NULL) {
        TRY(decimal_convert(number, writer->decimal_type, DECIMAL_EXACT, &output->scratch,
                            &number.unscaled, output->err));
        number.scale = writer->decimal_type->scale;
    }
    ProtoDigits room;
    Value parts[PROTO_PARTS_MAX];
    proto_decimal_to_parts(number, &room, output->out, parts);
    return write_message(output, writer->message, parts);
}

/* A MAP's entry is two values. */
static Status write_nested(Output *output, const FieldWriter *writer, const Value *value)
{
    size_t start = open_nested(output->out, writer->tag);
    Value parts[PROTO_PARTS_MAX];
    if (writer->writing == WRITE_DECIMAL) {
        TRY(write_decimal(output, writer, *value));
    } else if (writer->writing == WRITE_TIME) {
        TRY(proto_time_to_parts(writer->binding.field->message->meaning, *value, parts,
                                output->err));
        TRY(write_message(output, writer->message, parts));
    } else {
        TRY(write_message(output, writer->message,
                          writer->writing == WRITE_STRUCT ? value->items : value));
    }
    close_nested(output->out, writer->tag, start);
    return STATUS_OK;
}

static Status write_element(Output *output, const FieldWriter *writer, const Value *value)
{
    if (!value->present) {
        error_fill(output->err, ERROR_RECORD, (Span){0},
                   "Protobuf cannot hold NULL as an array's element or a map's key");
        return error_hint(output->err, "Leave it out with FILTER, or replace it with TRANSFORM.");
    }
    if (writer->message != NULL)
        return write_nested(output, writer, value);
    WireValue wire;
    TRY(scalar_to_wire(output, writer, *value, &wire));
    Buffer *out = output->out;
    if (writer->binding.field->is_packed) {
        char *at = buffer_reserve(out, HEAD_MAX_BYTES);
        out->length += (size_t)(put_bits(at, proto_tag_type(writer->tag), wire.bits) - at);
    } else {
        put_unless_default(out, writer, wire);
    }
    return STATUS_OK;
}

static Status write_repeated(Output *output, const FieldWriter *writer, Value collection)
{
    const ProtoField *field = writer->binding.field;
    bool is_map = writer->binding.type->kind == TYPE_MAP;
    bool is_packed = field->is_packed && collection.length > 0;
    uint32_t packed_tag = proto_tag(field->number, WIRE_SIZED);
    size_t start = is_packed ? open_nested(output->out, packed_tag) : 0;
    for (size_t i = 0; i < collection.length; i++) {
        if (write_element(output, writer, &collection.items[is_map ? 2 * i : i]) != STATUS_OK)
            return schema_wrap_place(output->err, is_map ? "entry" : "element",
                                     arena_format(&output->scratch, "%zu", i + 1));
    }
    if (is_packed)
        close_nested(output->out, packed_tag, start);
    return STATUS_OK;
}

static Value bound_value(const ProtoBinding *binding, const Value *slots)
{
    Value value = binding->type != NULL ? slots[binding->slot] : VALUE_NULL;
    return binding->oneof_type != NULL && value.present ? value.items[binding->choice] : value;
}

static Status check_only_choice(const Output *output, const MessageWriter *owner,
                                const FieldWriter *writer, const Value *slots)
{
    const ProtoOneof *oneof = writer->binding.field->oneof;
    for (const FieldWriter *other = owner->fields; other < writer; other++) {
        if (other->binding.field->oneof == oneof && bound_value(&other->binding, slots).present)
            return error_set(output->err, ERROR_RECORD,
                             "%s is not NULL either, but the oneof %s holds only one of them",
                             other->binding.name, oneof->name);
    }
    return STATUS_OK;
}

static Status write_field(Output *output, const MessageWriter *owner, const FieldWriter *writer,
                          const Value *slots)
{
    const ProtoField *field = writer->binding.field;
    Value value = bound_value(&writer->binding, slots);
    if (value.present) {
        if (field->oneof != NULL)
            TRY(check_only_choice(output, owner, writer, slots));
        return field->label == PROTO_REPEATED ? write_repeated(output, writer, value)
                                              : write_element(output, writer, &value);
    }
    if (writer->fills_null && field->message != NULL)
        close_nested(output->out, writer->tag, open_nested(output->out, writer->tag));
    else if (writer->fills_null)
        put_field(output->out, writer->tag, field->default_value);
    else if (field->label == PROTO_REQUIRED)
        return error_set(output->err, ERROR_RECORD, "it is NULL, but the schema requires it");
    return STATUS_OK;
}

static Status write_message(Output *output, const MessageWriter *writer, const Value *slots)
{
    int depth = ++output->depth;
    if (depth > PROTO_DEPTH_MAX)
        return error_set(output->err, ERROR_RECORD, "messages are nested more than %d deep",
                         PROTO_DEPTH_MAX);
    for (size_t i = 0; i < writer->field_count; i++) {
        const FieldWriter *field = &writer->fields[i];
        if (field->is_simple) {
            Value value = slots[field->binding.slot];
            if (value.present)
                put_unless_default(output->out, field, simple_to_wire(field->writing, value));
        } else if (write_field(output, writer, field, slots) != STATUS_OK) {
            return schema_wrap_place(output->err, depth == 1 ? "column" : "field",
                                     field->binding.name);
        }
    }
    output->depth--;
    return STATUS_OK;
}

Status proto_write(const MessageWriter *writer, const Value *columns, Buffer *out, Error *err)
{
    Output output = {.out = out, .err = err};
    Status status = write_message(&output, writer, columns);
    if (output.scratch.blocks != NULL)
        arena_free(&output.scratch);
    return status;
}
