/* Reads the parts of a FileDescriptorProto that bear on records. The numbers are those of
 * google/protobuf/descriptor.proto. */
#include "base/utf8.h"
#include "runtime/formats/protobuf/lexer.h"
#include "runtime/formats/protobuf/parser.h"

enum {
    ANY_NAME = 1,
    FILE_PACKAGE = 2,
    FILE_DEPENDENCY = 3,
    FILE_MESSAGE = 4,
    FILE_ENUM = 5,
    FILE_SYNTAX = 12,
    MESSAGE_FIELD = 2,
    MESSAGE_NESTED = 3,
    MESSAGE_ENUM = 4,
    MESSAGE_OPTIONS = 7,
    MESSAGE_ONEOF = 8,
    MESSAGE_OPTION_MAP_ENTRY = 7,
    FIELD_NUMBER = 3,
    FIELD_LABEL = 4,
    FIELD_TYPE = 5,
    FIELD_TYPE_NAME = 6,
    FIELD_DEFAULT = 7,
    FIELD_OPTIONS = 8,
    FIELD_ONEOF_INDEX = 9,
    FIELD_PROTO3_OPTIONAL = 17,
    FIELD_OPTION_PACKED = 2,
    FIELD_OPTION_CONFLUENT_META = 1088,
    META_PARAMETER = 2,
    PARAMETER_KEY = 1,
    PARAMETER_VALUE = 2,
    ENUM_CONSTANT = 2,
    CONSTANT_NUMBER = 2,
};

typedef struct Parser {
    bool is_proto3;
    Arena *arena;
    Error *err;
} Parser;

/* Takes fields off `rest` up to the next one with this tag. */
static bool next_with_tag(Bytes *rest, uint32_t wanted, WireValue *value)
{
    for (uint64_t tag; rest->length > 0 && proto_next_field(rest, &tag, value);) {
        if (tag == wanted)
            return true;
    }
    return false;
}

static bool next_part(Bytes *rest, uint32_t number, Bytes *part)
{
    WireValue value;
    if (!next_with_tag(rest, proto_tag(number, WIRE_SIZED), &value))
        return false;
    *part = value.bytes;
    return true;
}

/* Absent if the message has no such field. */
static Bytes get_bytes(Bytes message, uint32_t number)
{
    Bytes last = BYTES_ABSENT;
    for (Bytes part; next_part(&message, number, &part);)
        last = part;
    return last;
}

static uint64_t get_number(Bytes message, uint32_t number, uint64_t fallback)
{
    for (WireValue value; next_with_tag(&message, proto_tag(number, WIRE_VARINT), &value);)
        fallback = value.bits;
    return fallback;
}

static Status refuse(const Parser *parser, const char *what)
{
    return error_set(parser->err, ERROR_STATEMENT, "the binary descriptor has a bad %s", what);
}

/* Checks a declaration's framing too, so that what reads it afterwards need not. */
static Status parse_name(const Parser *parser, Bytes declaration, const char **name)
{
    Bytes text = get_bytes(declaration, ANY_NAME);
    if (!proto_is_well_formed(declaration) || !proto_is_identifier(text))
        return refuse(parser, "declaration");
    *name = arena_copy_bytes(parser->arena, text).data;
    return STATUS_OK;
}

static Status parse_enum(const Parser *parser, Bytes bytes, ProtoScope *scope)
{
    ProtoEnum *enumeration = ARENA_NEW(parser->arena, ProtoEnum);
    VECTOR_PUSH_IN(parser->arena, &scope->enums, enumeration);
    TRY(parse_name(parser, bytes, &enumeration->name));
    for (Bytes part; next_part(&bytes, ENUM_CONSTANT, &part);) {
        const char *name;
        TRY(parse_name(parser, part, &name));
        ProtoConstant constant = {bytes_of(name), (int32_t)get_number(part, CONSTANT_NUMBER, 0)};
        VECTOR_PUSH_IN(parser->arena, &enumeration->constants, constant);
    }
    return STATUS_OK;
}

static Status parse_field_options(const Parser *parser, Bytes options, ProtoField *field)
{
    Bytes meta = get_bytes(options, FIELD_OPTION_CONFLUENT_META);
    if (!proto_is_well_formed(options) || !proto_is_well_formed(meta))
        return refuse(parser, "field option");
    field->is_packed = get_number(options, FIELD_OPTION_PACKED, parser->is_proto3) != 0;
    for (Bytes part; next_part(&meta, META_PARAMETER, &part);)
        proto_field_set_parameter(
            field, get_bytes(part, PARAMETER_KEY),
            arena_copy_bytes(parser->arena, get_bytes(part, PARAMETER_VALUE)));
    return STATUS_OK;
}

static Status parse_field_type(const Parser *parser, Bytes bytes, ProtoField *field)
{
    uint64_t type = get_number(bytes, FIELD_TYPE, PROTO_NAMED);
    if (type >= PROTO_TYPE_COUNT)
        return refuse(parser, "field type");
    field->type = type == PROTO_MESSAGE || type == PROTO_ENUM ? PROTO_NAMED : (ProtoType)type;
    if (proto_types[type].keyword != NULL)
        return STATUS_OK;
    Bytes name = get_bytes(bytes, FIELD_TYPE_NAME);
    if (name.length == 0 || !proto_is_dotted_name(bytes_after(name, name.data[0] == '.')))
        return refuse(parser, "type name");
    field->type_name = arena_copy_bytes(parser->arena, name).data;
    return STATUS_OK;
}

static Status parse_field_default(const Parser *parser, Bytes text, ProtoField *field)
{
    if (text.data == NULL || field->type != PROTO_BYTES) {
        field->default_text = arena_copy_bytes(parser->arena, text);
        return STATUS_OK;
    }
    char *start = arena_allocate(parser->arena, text.length);
    char *end = proto_unescape(text, start);
    if (end == NULL)
        return refuse(parser, "default");
    field->default_text = (Bytes){start, (size_t)(end - start)};
    return STATUS_OK;
}

static Status parse_field(const Parser *parser, Bytes bytes, ProtoMessage *owner)
{
    ProtoField field = {0};
    TRY(parse_name(parser, bytes, &field.name));
    TRY(parse_field_type(parser, bytes, &field));
    TRY(parse_field_default(parser, get_bytes(bytes, FIELD_DEFAULT), &field));
    TRY(parse_field_options(parser, get_bytes(bytes, FIELD_OPTIONS), &field));
    uint64_t number = get_number(bytes, FIELD_NUMBER, 0);
    uint64_t label = get_number(bytes, FIELD_LABEL, PROTO_OPTIONAL);
    uint64_t oneof = get_number(bytes, FIELD_ONEOF_INDEX, UINT64_MAX);
    if (number - 1 >= PROTO_NUMBER_MAX || label == PROTO_UNLABELLED || label > PROTO_REPEATED ||
        (oneof != UINT64_MAX && oneof >= owner->oneofs.count))
        return refuse(parser, "field");
    field.number = (uint32_t)number;
    field.label = (ProtoLabel)label;
    /* A descriptor calls every lone field optional, and puts those that a proto3 text calls so in
     * oneofs of their own, which linking drops once they are empty. */
    if (get_number(bytes, FIELD_PROTO3_OPTIONAL, false) == 0) {
        field.oneof = oneof != UINT64_MAX ? owner->oneofs.items[oneof] : NULL;
        if (label == PROTO_OPTIONAL && (parser->is_proto3 || field.oneof != NULL))
            field.label = PROTO_UNLABELLED;
    }
    VECTOR_PUSH_IN(parser->arena, &owner->fields, field);
    return STATUS_OK;
}

static Status parse_message(const Parser *parser, Bytes bytes, int depth, ProtoScope *scope)
{
    if (depth > PROTO_DECLARATION_DEPTH_MAX)
        return error_set(parser->err, ERROR_STATEMENT, "nested more than %d levels deep",
                         PROTO_DECLARATION_DEPTH_MAX);
    ProtoMessage *message = ARENA_NEW(parser->arena, ProtoMessage);
    VECTOR_PUSH_IN(parser->arena, &scope->messages, message);
    TRY(parse_name(parser, bytes, &message->name));
    message->is_map_entry =
        get_number(get_bytes(bytes, MESSAGE_OPTIONS), MESSAGE_OPTION_MAP_ENTRY, false) != 0;
    Bytes part;
    for (Bytes rest = bytes; next_part(&rest, MESSAGE_ONEOF, &part);) {
        ProtoOneof *oneof = ARENA_NEW(parser->arena, ProtoOneof);
        VECTOR_PUSH_IN(parser->arena, &message->oneofs, oneof);
        TRY(parse_name(parser, part, &oneof->name));
    }
    for (Bytes rest = bytes; next_part(&rest, MESSAGE_FIELD, &part);)
        TRY(parse_field(parser, part, message));
    for (Bytes rest = bytes; next_part(&rest, MESSAGE_NESTED, &part);)
        TRY(parse_message(parser, part, depth + 1, &message->scope));
    for (Bytes rest = bytes; next_part(&rest, MESSAGE_ENUM, &part);)
        TRY(parse_enum(parser, part, &message->scope));
    return STATUS_OK;
}

Status proto_parse_binary(Bytes bytes, Arena *arena, ProtoFile *file, Error *err)
{
    Bytes syntax = get_bytes(bytes, FILE_SYNTAX);
    Bytes package = get_bytes(bytes, FILE_PACKAGE);
    Parser parser = {bytes_equal(syntax, bytes_of("proto3")), arena, err};
    if (!proto_is_well_formed(bytes))
        return error_set(err, ERROR_STATEMENT,
                         "the schema is neither a .proto text nor a descriptor in base64");
    if (!parser.is_proto3 && syntax.length > 0 && !bytes_equal(syntax, bytes_of("proto2")))
        return error_set(err, ERROR_STATEMENT, "the syntax must be proto2 or proto3, not %s",
                         utf8_excerpt(syntax).text);
    if (package.length > 0 && !proto_is_dotted_name(package))
        return refuse(&parser, "package");
    *file = (ProtoFile){.package = package.length > 0 ? arena_copy_bytes(arena, package).data : "",
                        .is_proto3 = parser.is_proto3};
    Bytes part;
    for (Bytes rest = bytes; next_part(&rest, FILE_DEPENDENCY, &part);)
        VECTOR_PUSH_IN(arena, &file->imports, arena_copy_bytes(arena, part).data);
    for (Bytes rest = bytes; next_part(&rest, FILE_MESSAGE, &part);)
        TRY(parse_message(&parser, part, 1, &file->scope));
    for (Bytes rest = bytes; next_part(&rest, FILE_ENUM, &part);)
        TRY(parse_enum(&parser, part, &file->scope));
    return STATUS_OK;
}
