#include "runtime/formats/protobuf/document.h"

#include "base/utf8.h"
#include "runtime/formats/field.h"
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/loose_names.h"
#include "runtime/formats/protobuf/decoder.h"
#include "runtime/formats/protobuf/encoder.h"
#include "runtime/formats/protobuf/infer.h"
#include "runtime/formats/schema_support.h"

typedef struct Reading {
    Arena *scratch;
    Error *err;
} Reading;

static Status read_value(const Reading *reading, const ProtoField *field, const Type *type,
                         json_object *document, Value *value);

static Bytes text_of(json_object *document, Arena *scratch)
{
    Buffer buffer = {0};
    json_document_print_unquoted(&buffer, document);
    Bytes text = arena_copy_bytes(scratch, buffer_bytes(&buffer));
    buffer_free(&buffer);
    return text;
}

static Status expect(const Reading *reading, json_object *document, json_type wanted)
{
    if (json_object_is_type(document, wanted))
        return STATUS_OK;
    return error_set(reading->err, ERROR_RECORD, "expected an %s, found %s",
                     json_type_to_name(wanted),
                     utf8_excerpt(text_of(document, reading->scratch)).text);
}

/* The members for the message's fields, and then for its oneofs. */
static Status match_members(const Reading *reading, const ProtoMessage *message, const Type *type,
                            json_object *object, const MatchedMember **members)
{
    TRY(expect(reading, object, json_type_object));
    NameIndex names = {0};
    for (size_t i = 0; i < message->fields.count; i++)
        name_index_add(reading->scratch, &names, message->fields.items[i].name);
    for (size_t i = 0; i < message->oneofs.count; i++)
        name_index_add(reading->scratch, &names, type->fields[i].name);
    *members = loose_names_match_members(&names, object, loose_names_differ_only_in_case,
                                         reading->scratch);
    return STATUS_OK;
}

/* Reads the fields of `oneof`, or those of none. */
static Status read_fields(const Reading *reading, const ProtoMessage *message,
                          const ProtoOneof *oneof, const TypeField *types,
                          const MatchedMember *members, Value *values)
{
    for (size_t i = 0; i < message->fields.count; i++) {
        const ProtoField *field = &message->fields.items[i];
        if (field->oneof != oneof)
            continue;
        if (read_value(reading, field, types++->type, members[i].json, values++) != STATUS_OK)
            return schema_wrap_place(reading->err, "field", field->name);
    }
    return STATUS_OK;
}

static Status read_struct(const Reading *reading, const ProtoMessage *message, const Type *type,
                          json_object *object, Value *value)
{
    size_t oneof_count = message->oneofs.count;
    Value *values = ARENA_ARRAY(reading->scratch, Value, type->field_count);
    *value = value_from_items(values, type->field_count);
    const MatchedMember *members;
    TRY(match_members(reading, message, type, object, &members));
    TRY(read_fields(reading, message, NULL, type->fields + oneof_count, members,
                    values + oneof_count));
    for (size_t i = 0; i < oneof_count; i++) {
        const Type *oneof_type = type->fields[i].type;
        json_object *nested = members[message->fields.count + i].json;
        const MatchedMember *given = members;
        if (nested != NULL)
            TRY(match_members(reading, message, type, nested, &given));
        Value *choices = ARENA_ARRAY(reading->scratch, Value, oneof_type->field_count);
        values[i] = value_from_items(choices, oneof_type->field_count);
        TRY(read_fields(reading, message, message->oneofs.items[i], oneof_type->fields, given,
                        choices));
    }
    return STATUS_OK;
}

static Status read_array(const Reading *reading, const ProtoField *field, const Type *type,
                         json_object *array, Value *value)
{
    TRY(expect(reading, array, json_type_array));
    size_t length = json_object_array_length(array);
    Value *items = ARENA_ARRAY(reading->scratch, Value, length);
    *value = value_from_items(items, length);
    for (size_t i = 0; i < length; i++) {
        json_object *element = json_object_array_get_idx(array, i);
        if (read_value(reading, field, type->element, element, &items[i]) != STATUS_OK)
            return schema_wrap_place(reading->err, "element",
                                     arena_format(reading->scratch, "%zu", i + 1));
    }
    return STATUS_OK;
}

static Status read_map(const Reading *reading, const ProtoField *field, const Type *type,
                       json_object *object, Value *value)
{
    TRY(expect(reading, object, json_type_object));
    size_t length = (size_t)json_object_object_length(object);
    Value *items = ARENA_ARRAY(reading->scratch, Value, 2 * length);
    *value = value_from_items(items, length);
    json_object_object_foreach(object, key, member)
    {
        items[0] = value_from_bytes(bytes_of(key));
        if (read_value(reading, &field->message->fields.items[1], type->element, member,
                       &items[1]) != STATUS_OK)
            return schema_wrap_place(reading->err, "entry", key);
        items += 2;
    }
    return STATUS_OK;
}

static Status read_value(const Reading *reading, const ProtoField *field, const Type *type,
                         json_object *document, Value *value)
{
    *value = VALUE_NULL;
    if (document == NULL)
        return STATUS_OK;
    if (type->kind == TYPE_STRUCT)
        return read_struct(reading, field->message, type, document, value);
    if (type->kind == TYPE_ARRAY)
        return read_array(reading, field, type, document, value);
    if (type->kind == TYPE_MAP)
        return read_map(reading, field, type, document, value);
    Bytes text = text_of(document, reading->scratch);
    if (field->enumeration != NULL && json_object_is_type(document, json_type_int))
        text = bytes_of(arena_format(reading->scratch, PROTO_UNKNOWN_CONSTANT "%s",
                                     field->enumeration->name, text.data));
    if (!field_parse(text, type, reading->scratch, value))
        return field_mismatch(reading->err, text, type);
    return STATUS_OK;
}

Status proto_read_document(const ProtoSchema *schema, const ProtoMessage *message,
                           json_object *document, Arena *scratch, Buffer *out, Error *err)
{
    const Type *type;
    const MessageWriter *writer;
    Value value;
    TRY(proto_document_type(schema, message, scratch, &type, err));
    TRY(proto_writer_compile(schema, message, type, scratch, &writer, err));
    TRY(read_struct(&(Reading){scratch, err}, message, type, document, &value));
    return proto_write(writer, value.items, out, err);
}

Status proto_print_document(const ProtoSchema *schema, const ProtoMessage *message, Bytes bytes,
                            Arena *scratch, Buffer *out, Error *err)
{
    const Type *type;
    const MessageReader *reader;
    TRY(proto_document_type(schema, message, scratch, &type, err));
    TRY(proto_reader_compile(schema, message, type, scratch, &reader, err));
    Value *values = ARENA_ARRAY(scratch, Value, type->field_count);
    TRY(proto_read(reader, bytes, scratch, values, err));
    json_write_value(out, type, value_from_items(values, type->field_count), JSON_STYLE_RECORD);
    return STATUS_OK;
}
