#include "runtime/formats/protobuf/document.h"

#include <strings.h>

#include "base/utf8.h"
#include "runtime/formats/field.h"
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_document.h"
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

static bool has_field_named(const ProtoMessage *message, const char *name)
{
    for (size_t i = 0; i < message->fields.count; i++) {
        if (strcmp(message->fields.items[i].name, name) == 0)
            return true;
    }
    return false;
}

/* NULL if it is missing or null. */
static json_object *find_member(const ProtoMessage *message, json_object *object, const char *name)
{
    json_object *exact;
    if (json_object_object_get_ex(object, name, &exact))
        return exact;
    json_object_object_foreach(object, key, member)
    {
        if (strcasecmp(key, name) == 0 && !has_field_named(message, key))
            return member;
    }
    return NULL;
}

/* Reads the fields of `oneof`, or those of none. */
static Status read_fields(const Reading *reading, const ProtoMessage *message,
                          const ProtoOneof *oneof, const TypeField *types, json_object *object,
                          Value *values)
{
    TRY(expect(reading, object, json_type_object));
    for (size_t i = 0; i < message->fields.count; i++) {
        const ProtoField *field = &message->fields.items[i];
        if (field->oneof != oneof)
            continue;
        json_object *member = find_member(message, object, field->name);
        if (read_value(reading, field, types++->type, member, values++) != STATUS_OK)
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
    TRY(read_fields(reading, message, NULL, type->fields + oneof_count, object,
                    values + oneof_count));
    for (size_t i = 0; i < oneof_count; i++) {
        const Type *oneof_type = type->fields[i].type;
        json_object *nested = find_member(message, object, type->fields[i].name);
        Value *choices = ARENA_ARRAY(reading->scratch, Value, oneof_type->field_count);
        values[i] = value_from_items(choices, oneof_type->field_count);
        TRY(read_fields(reading, message, message->oneofs.items[i], oneof_type->fields,
                        nested != NULL ? nested : object, choices));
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
