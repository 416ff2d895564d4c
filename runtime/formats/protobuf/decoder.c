/* One pass over a message, finding each field's reader by its number. A lone message may come in
 * several pieces that are to be merged, and the last field of a oneof displaces the others, so both
 * are only noted on the way and read at the end. */
#include <inttypes.h>
#include <math.h>

#include "base/utf8.h"
#include "runtime/expr/value_text.h"
#include "runtime/formats/map_entries.h"
#include "runtime/formats/protobuf/logical.h"
#include "runtime/formats/protobuf/reader.h"
#include "runtime/formats/schema_support.h"

enum {
    STACK_DEFERRALS = 8,
    FIRST_ITEMS = 4,
};

typedef struct Reading {
    int depth;
    Arena *scratch;
    Error *err;
} Reading;

static Status read_message(Reading *reading, const MessageReader *reader, Bytes bytes,
                           Value *slots);

static Status refuse_bytes(const Reading *reading, const char *at, const char *end)
{
    return error_set(reading->err, ERROR_RECORD,
                     "invalid Protobuf: a field is cut short or badly formed at %s",
                     utf8_excerpt((Bytes){at, (size_t)(end - at)}).text);
}

static Status name_failure(const Reading *reading, const FieldReader *reader)
{
    return schema_wrap_place(reading->err, reading->depth == 1 ? "column" : "field",
                             reader->binding.name);
}

static Status convert_decimal(const Reading *reading, const Value *parts, const Type *type,
                              Value *value)
{
    Decimal number;
    TRY(proto_decimal_from_parts(parts, reading->scratch, &number, reading->err));
    if (type->kind == TYPE_DECIMAL)
        return decimal_convert(number, type, DECIMAL_EXACT, reading->scratch, value, reading->err);
    if (type->kind == TYPE_DOUBLE) {
        *value = value_double(decimal_to_double(number));
        if (!isfinite(value->real))
            return error_set(reading->err, ERROR_RECORD, "the decimal is too large for a DOUBLE");
        return STATUS_OK;
    }
    Type written = {.kind = TYPE_DECIMAL, .scale = number.scale};
    *value =
        value_from_bytes(arena_copy_bytes(reading->scratch, value_text(&written, number.unscaled)));
    return STATUS_OK;
}

/* A MAP's entry fills two values. */
static Status read_element(Reading *reading, const FieldReader *reader, WireValue wire,
                           Value *value)
{
    const MessageReader *message = reader->message;
    if (message == NULL)
        return proto_convert_scalar(reader, wire, reading->scratch, value, reading->err);
    if (reader->element->kind == TYPE_STRUCT) {
        Value *fields = arena_allocate(reading->scratch, message->slot_count * sizeof *fields);
        *value = value_from_items(fields, message->slot_count);
        return read_message(reading, message, wire.bytes, fields);
    }
    ProtoMeaning meaning = reader->binding.field->message->meaning;
    if (meaning == PROTO_PLAIN || meaning == PROTO_WRAPPER)
        return read_message(reading, message, wire.bytes, value);
    Value parts[PROTO_PARTS_MAX];
    TRY(read_message(reading, message, wire.bytes, parts));
    if (meaning == PROTO_DECIMAL)
        return convert_decimal(reading, parts, reader->element, value);
    return proto_time_from_parts(meaning, parts, value, reading->err);
}

/* Adds one element of `width` values. The room is not noted anywhere: it is full when the length is
 * a power of two. */
static Value *extend(Value *collection, size_t width, Arena *scratch)
{
    size_t length = collection->length++;
    Value *items = (Value *)collection->items;
    if (length == 0 || (length >= FIRST_ITEMS && (length & (length - 1)) == 0)) {
        size_t room = length == 0 ? FIRST_ITEMS : 2 * length;
        items = arena_allocate(scratch, room * width * sizeof *items);
        memcpy(items, collection->items, length * width * sizeof *items);
        collection->items = items;
    }
    return items + length * width;
}

static Status append(Reading *reading, const FieldReader *reader, WireValue wire, Value *collection)
{
    bool is_map = reader->collection == COLLECT_MAP;
    Value *added = extend(collection, is_map ? 2 : 1, reading->scratch);
    if (read_element(reading, reader, wire, added) == STATUS_OK)
        return STATUS_OK;
    return schema_wrap_place(reading->err, is_map ? "entry" : "element",
                             arena_format(reading->scratch, "%" PRIu32, collection->length));
}

static Status append_packed(Reading *reading, const FieldReader *reader, Bytes packed, Value *array)
{
    const char *end = packed.data + packed.length;
    for (const char *at = packed.data; at < end;) {
        WireValue wire = {0};
        const char *next = proto_read_value(at, end, reader->tag, &wire);
        if (next == NULL)
            return refuse_bytes(reading, at, end);
        TRY(append(reading, reader, wire, array));
        at = next;
    }
    return STATUS_OK;
}

/* Merging two messages is reading one after the other. */
static Status merge(const Reading *reading, Deferral *deferral, Bytes more)
{
    Bytes *whole = &deferral->value.bytes;
    if (more.length == 0)
        return STATUS_OK;
    /* A piece that is cut short must not be completed by the next. */
    if (deferral->capacity == 0 && !proto_is_well_formed(*whole))
        return refuse_bytes(reading, whole->data, whole->data + whole->length);
    if (!proto_is_well_formed(more))
        return refuse_bytes(reading, more.data, more.data + more.length);
    if (whole->length + more.length > deferral->capacity) {
        deferral->capacity = 2 * (whole->length + more.length);
        whole->data = memcpy(arena_allocate(reading->scratch, deferral->capacity), whole->data,
                             whole->length);
    }
    memcpy((char *)whole->data + whole->length, more.data, more.length);
    whole->length += more.length;
    return STATUS_OK;
}

static Status read_field(Reading *reading, const FieldReader *reader, uint64_t tag, WireValue wire,
                         Value *slots, Deferral *deferrals)
{
    const ProtoField *field = reader->binding.field;
    Value *slot = &slots[reader->binding.slot];
    if (tag != reader->tag && proto_tag_type(tag) == WIRE_SIZED && proto_field_can_pack(field))
        return append_packed(reading, reader, wire.bytes, slot);
    /* Google's readers would skip such a field, and the column would quietly take its default. */
    if (tag != reader->tag)
        return error_set(reading->err, ERROR_RECORD,
                         "field number %" PRIu32 " has wire type %d, which is not that of %s",
                         field->number, proto_tag_type(tag), proto_field_type_name(field));
    if (reader->collection == COLLECT_LAST)
        return proto_convert_scalar(reader, wire, reading->scratch, slot, reading->err);
    if (reader->collection != COLLECT_DEFERRED)
        return append(reading, reader, wire, slot);
    Deferral *deferral = &deferrals[reader->deferral];
    if (deferral->reader == reader && reader->message != NULL && deferral->value.bytes.length > 0)
        return merge(reading, deferral, wire.bytes);
    *deferral = (Deferral){reader, wire};
    return STATUS_OK;
}

static Status read_deferred(Reading *reading, const Deferral *deferral, Value *slots)
{
    const ProtoBinding *binding = &deferral->reader->binding;
    Value *value = &slots[binding->slot];
    if (binding->oneof_type != NULL) {
        Value *choices = ARENA_ARRAY(reading->scratch, Value, binding->oneof_type->field_count);
        *value = value_from_items(choices, binding->oneof_type->field_count);
        value = &choices[binding->choice];
    }
    return read_element(reading, deferral->reader, deferral->value, value);
}

static Status finish(Reading *reading, const MessageReader *reader, const Deferral *deferrals,
                     Value *slots)
{
    for (size_t i = 0; i < reader->deferrals.count; i++) {
        const FieldReader *field = deferrals[i].reader;
        if (field != NULL && field->binding.type != NULL &&
            read_deferred(reading, &deferrals[i], slots) != STATUS_OK)
            return name_failure(reading, field);
    }
    for (size_t i = 0; i < reader->finished.count; i++) {
        const FieldReader *field = reader->finished.items[i];
        Value *value = &slots[field->binding.slot];
        if (!value->present) {
            error_fill(reading->err, ERROR_RECORD, (Span){0}, "the required field is missing");
            return name_failure(reading, field);
        }
        if (field->collection == COLLECT_MAP)
            value->length = (uint32_t)map_drop_repeated_keys((Value *)value->items, value->length,
                                                             reading->scratch);
    }
    return STATUS_OK;
}

static const FieldReader *find_high_numbered(const MessageReader *reader, uint64_t number)
{
    size_t low = 0;
    size_t high = reader->high_numbered.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const FieldReader *field = reader->high_numbered.items[middle];
        if (proto_tag_number(field->tag) == number)
            return field;
        if (proto_tag_number(field->tag) < number)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static inline bool is_text(Bytes bytes)
{
    enum {
        SHORT_BYTES = 16
    };
    if (bytes.length > SHORT_BYTES)
        return utf8_is_valid(bytes);
    uint8_t all = 0;
    for (size_t i = 0; i < bytes.length; i++)
        all |= (uint8_t)bytes.data[i];
    return all < 0x80 || utf8_is_valid(bytes);
}

/* NULL leaves the field to the general path, which also words any failure. */
static inline const char *take_short_cut(const FieldReader *reader, const char *at, const char *end,
                                         Value *value)
{
    uint64_t bits = 0;
    Bytes bytes = {0};
    int64_t number;
    switch (reader->short_cut) {
    case SHORT_CUT_VARINT:
    case SHORT_CUT_ZIGZAG:
        at = proto_read_varint(at, end, &bits);
        number = reader->short_cut == SHORT_CUT_ZIGZAG ? proto_unzigzag(bits) : (int64_t)bits;
        *value = value_integer(number);
        return number >= reader->range.minimum && number <= reader->range.maximum ? at : NULL;
    case SHORT_CUT_BOOLEAN:
        at = proto_read_varint(at, end, &bits);
        *value = value_boolean(bits != 0);
        return at;
    case SHORT_CUT_DOUBLE:
        at = proto_read_fixed(at, end, sizeof(double), &bits);
        *value = value_integer((int64_t)bits);
        return at;
    case SHORT_CUT_STRING:
    case SHORT_CUT_BYTES:
        at = proto_read_sized(at, end, &bytes);
        *value = value_from_bytes(bytes);
        return reader->short_cut == SHORT_CUT_BYTES || is_text(bytes) ? at : NULL;
    default:
        return NULL;
    }
}

static inline Status read_fields(Reading *reading, const MessageReader *reader, Bytes bytes,
                                 Value *slots, Deferral *deferrals)
{
    const char *end = bytes.data + bytes.length;
    for (const char *at = bytes.data, *next; at < end; at = next) {
        uint64_t tag;
        const char *after_tag = proto_read_varint(at, end, &tag);
        if (after_tag == NULL)
            return refuse_bytes(reading, at, end);
        uint64_t number = proto_tag_number(tag);
        const FieldReader *field = number < reader->by_number_count
                                       ? reader->by_number[number]
                                       : find_high_numbered(reader, number);
        if (field != NULL && field->tag == tag) {
            next = take_short_cut(field, after_tag, end, &slots[field->binding.slot]);
            if (next != NULL)
                continue;
        }
        WireValue wire = {0};
        next = proto_read_value(after_tag, end, tag, &wire);
        if (next == NULL) {
            refuse_bytes(reading, at, end);
            return field != NULL ? name_failure(reading, field) : STATUS_ERROR;
        }
        if (field != NULL && read_field(reading, field, tag, wire, slots, deferrals) != STATUS_OK)
            return name_failure(reading, field);
    }
    return STATUS_OK;
}

static Status read_message(Reading *reading, const MessageReader *reader, Bytes bytes, Value *slots)
{
    if (++reading->depth > PROTO_DEPTH_MAX) {
        reading->depth--;
        return error_set(reading->err, ERROR_RECORD, "messages are nested more than %d deep",
                         PROTO_DEPTH_MAX);
    }
    for (size_t i = 0; i < reader->slot_count; i++)
        slots[i] = reader->defaults[i];
    Deferral on_stack[STACK_DEFERRALS];
    Deferral *deferrals = on_stack;
    if (reader->deferrals.count > STACK_DEFERRALS)
        deferrals = arena_allocate(reading->scratch, reader->deferrals.count * sizeof *deferrals);
    for (size_t i = 0; i < reader->deferrals.count; i++)
        deferrals[i] = reader->deferrals.items[i];

    Status status = read_fields(reading, reader, bytes, slots, deferrals);
    if (status == STATUS_OK && reader->deferrals.count + reader->finished.count > 0)
        status = finish(reading, reader, deferrals, slots);
    reading->depth--;
    return status;
}

Status proto_read(const MessageReader *reader, Bytes bytes, Arena *scratch, Value *columns,
                  Error *err)
{
    Reading reading = {.scratch = scratch, .err = err};
    return read_message(&reading, reader, bytes, columns);
}
