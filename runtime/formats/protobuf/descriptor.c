#include "runtime/formats/protobuf/descriptor.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text_number.h"

const ProtoTypeInfo proto_types[PROTO_TYPE_COUNT] = {
    [PROTO_DOUBLE] = {"double", WIRE_FIXED64},
    [PROTO_FLOAT] = {"float", WIRE_FIXED32},
    [PROTO_BOOL] = {"bool", WIRE_VARINT},
    [PROTO_STRING] = {"string", WIRE_SIZED},
    [PROTO_BYTES] = {"bytes", WIRE_SIZED},
    [PROTO_INT32] = {"int32", WIRE_VARINT, true, false, INT32_MIN, INT32_MAX},
    [PROTO_INT64] = {"int64", WIRE_VARINT, true, false, INT64_MIN, INT64_MAX},
    [PROTO_UINT32] = {"uint32", WIRE_VARINT, true, false, 0, UINT32_MAX},
    [PROTO_UINT64] = {"uint64", WIRE_VARINT, true, false, 0, UINT64_MAX},
    [PROTO_SINT32] = {"sint32", WIRE_VARINT, true, true, INT32_MIN, INT32_MAX},
    [PROTO_SINT64] = {"sint64", WIRE_VARINT, true, true, INT64_MIN, INT64_MAX},
    [PROTO_FIXED32] = {"fixed32", WIRE_FIXED32, true, false, 0, UINT32_MAX},
    [PROTO_FIXED64] = {"fixed64", WIRE_FIXED64, true, false, 0, UINT64_MAX},
    [PROTO_SFIXED32] = {"sfixed32", WIRE_FIXED32, true, false, INT32_MIN, INT32_MAX},
    [PROTO_SFIXED64] = {"sfixed64", WIRE_FIXED64, true, false, INT64_MIN, INT64_MAX},
    [PROTO_ENUM] = {NULL, WIRE_VARINT, true, false, INT32_MIN, INT32_MAX},
    [PROTO_MESSAGE] = {NULL, WIRE_SIZED},
    [PROTO_GROUP] = {NULL, WIRE_GROUP},
};

void proto_fill_error(Error *err, Span span, const char *format, ...)
{
    char message[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* The Error's own span is left empty, since that is a place in SQL. */
    error_fill(err, ERROR_STATEMENT, (Span){0}, "%s", message);
    if (span.line > 0)
        error_fill_context(err, "line %u, column %u", span.line, span.column);
}

bool proto_is_identifier(Bytes name)
{
    for (size_t i = 0; i < name.length; i++) {
        char letter = (char)(name.data[i] | 0x20);
        if ((letter < 'a' || letter > 'z') && name.data[i] != '_' &&
            (i == 0 || !text_is_digit(name.data[i])))
            return false;
    }
    return name.length > 0 && name.length <= PROTO_NAME_MAX_BYTES;
}

bool proto_is_dotted_name(Bytes name)
{
    if (name.length == 0 || name.length > PROTO_NAME_MAX_BYTES)
        return false;
    for (const char *dot; (dot = memchr(name.data, '.', name.length)) != NULL;) {
        Bytes part = {name.data, (size_t)(dot - name.data)};
        if (!proto_is_identifier(part))
            return false;
        name = bytes_after(name, part.length + 1);
    }
    return proto_is_identifier(name);
}

void proto_field_set_parameter(ProtoField *field, Bytes key, Bytes value)
{
    if (bytes_equal(key, bytes_of("precision")))
        field->precision = value;
    else if (bytes_equal(key, bytes_of("scale")))
        field->scale = value;
}

const char *proto_field_type_name(const ProtoField *field)
{
    if (field->message != NULL)
        return field->message->full_name;
    return field->enumeration != NULL ? field->enumeration->full_name
                                      : proto_types[field->type].keyword;
}

bool proto_field_has_entries(const ProtoField *field)
{
    const ProtoMessage *entry = field->message;
    if (field->label != PROTO_REPEATED || entry == NULL || entry->fields.count != 2 ||
        entry->oneofs.count > 0)
        return false;
    const ProtoField *parts = entry->fields.items;
    size_t length = strlen(entry->name);
    return length >= strlen("Entry") &&
           strcmp(entry->name + length - strlen("Entry"), "Entry") == 0 &&
           strcmp(parts[0].name, "key") == 0 && strcmp(parts[1].name, "value") == 0 &&
           parts[0].label != PROTO_REPEATED;
}

const ProtoConstant *proto_constant_by_number(const ProtoEnum *enumeration, int64_t number)
{
    uint64_t place = (uint64_t)number - (uint64_t)enumeration->constants.items[0].number;
    if (place < enumeration->run_length)
        return &enumeration->constants.items[place];
    for (size_t i = enumeration->run_length; i < enumeration->constants.count; i++) {
        if (enumeration->constants.items[i].number == number)
            return &enumeration->constants.items[i];
    }
    return NULL;
}

const ProtoConstant *proto_constant_by_name(const ProtoEnum *enumeration, Bytes name)
{
    for (size_t i = 0; i < enumeration->constants.count; i++) {
        if (bytes_equal(enumeration->constants.items[i].name, name))
            return &enumeration->constants.items[i];
    }
    return NULL;
}

static const ProtoMessage *find_own_message(const ProtoSchema *schema, const char *name,
                                            size_t skipped)
{
    for (size_t id = 0; id < schema->own_message_count; id++) {
        const ProtoMessage *message = schema->messages.items[id];
        if (!message->is_implied && strcmp(message->full_name + skipped, name) == 0)
            return message;
    }
    return NULL;
}

Status proto_find_message(const ProtoSchema *schema, const char *name, const ProtoMessage **message,
                          Error *err)
{
    if (schema->own_message_count == 0)
        return error_set(err, ERROR_STATEMENT, "the schema declares no message");
    const ProtoMessage *first = schema->messages.items[0];
    *message = first;
    if (name == NULL)
        return STATUS_OK;
    *message = find_own_message(schema, name, 0);
    if (*message == NULL && schema->file->package[0] != '\0')
        *message = find_own_message(schema, name, strlen(schema->file->package) + 1);
    if (*message != NULL)
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0}, "the schema declares no message named %s", name);
    return error_hint(err, "Give a message's full name, such as '%s'.", first->full_name);
}
