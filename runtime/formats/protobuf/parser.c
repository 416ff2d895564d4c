/* Recursive descent over the tokens of a .proto text. */
#include "runtime/formats/protobuf/parser.h"

#include <ctype.h>

#include "base/utf8.h"
#include "runtime/formats/protobuf/lexer.h"

typedef struct Parser {
    const ProtoToken *next;
    int depth;
    ProtoFile *file;
    Arena *arena;
    Error *err;
} Parser;

static bool token_is(const ProtoToken *token, const char *text)
{
    return token->kind != PROTO_TOKEN_STRING && bytes_equal(token->text, bytes_of(text));
}

static bool accept(Parser *parser, const char *text)
{
    bool found = token_is(parser->next, text);
    parser->next += found;
    return found;
}

static Status unexpected(const Parser *parser, const char *wanted)
{
    const ProtoToken *token = parser->next;
    if (token->kind == PROTO_TOKEN_END)
        return proto_error(parser->err, token->span, "expected %s, but the schema ends", wanted);
    return proto_error(parser->err, token->span, "expected %s, found '%s'", wanted,
                       utf8_excerpt(token->text).text);
}

static Status expect(Parser *parser, const char *text)
{
    if (accept(parser, text))
        return STATUS_OK;
    return unexpected(parser, arena_format(parser->arena, "'%s'", text));
}

static Status descend(Parser *parser)
{
    if (++parser->depth <= PROTO_DECLARATION_DEPTH_MAX)
        return STATUS_OK;
    return proto_error(parser->err, parser->next->span, "nested more than %d levels deep",
                       PROTO_DECLARATION_DEPTH_MAX);
}

static Status parse_name(Parser *parser, const char **name)
{
    if (parser->next->kind != PROTO_TOKEN_WORD)
        return unexpected(parser, "a name");
    *name = arena_copy_bytes(parser->arena, parser->next++->text).data;
    return STATUS_OK;
}

/* "a.b.c", or ".a.b.c". */
static Status parse_dotted_name(Parser *parser, const char **name)
{
    const ProtoToken *first = parser->next;
    accept(parser, ".");
    do {
        if (parser->next->kind != PROTO_TOKEN_WORD)
            return unexpected(parser, "a name");
        parser->next++;
    } while (accept(parser, "."));
    char text[PROTO_NAME_MAX_BYTES];
    size_t length = 0;
    for (const ProtoToken *part = first; part < parser->next; length += part++->text.length) {
        if (length + part->text.length > sizeof text)
            return proto_error(parser->err, first->span, "the name is longer than %zu characters",
                               sizeof text);
        memcpy(text + length, part->text.data, part->text.length);
    }
    *name = arena_copy_bytes(parser->arena, (Bytes){text, length}).data;
    return STATUS_OK;
}

/* Strings that follow each other are one. The result is followed by a NUL. */
static Status parse_string(Parser *parser, Bytes *text)
{
    if (parser->next->kind != PROTO_TOKEN_STRING)
        return unexpected(parser, "a string");
    size_t room = 1;
    for (const ProtoToken *part = parser->next; part->kind == PROTO_TOKEN_STRING; part++)
        room += part->text.length;
    char *start = ARENA_ARRAY(parser->arena, char, room);
    char *end = start;
    for (; parser->next->kind == PROTO_TOKEN_STRING; parser->next++) {
        end = proto_unescape(parser->next->text, end);
        if (end == NULL)
            return proto_error(parser->err, parser->next->span, "the string has a bad escape");
    }
    *text = (Bytes){start, (size_t)(end - start)};
    return STATUS_OK;
}

static Status parse_integer(Parser *parser, int64_t minimum, int64_t maximum, int64_t *number)
{
    bool is_negative = minimum < 0 && accept(parser, "-");
    uint64_t magnitude;
    if (parser->next->kind == PROTO_TOKEN_NUMBER &&
        proto_parse_unsigned(parser->next->text, &magnitude) && magnitude <= UINT32_MAX) {
        *number = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
        if (*number >= minimum && *number <= maximum) {
            parser->next++;
            return STATUS_OK;
        }
    }
    return unexpected(parser, arena_format(parser->arena, "a whole number from %lld to %lld",
                                           (long long)minimum, (long long)maximum));
}

/* Options */

static Status parse_option_value(Parser *parser, ProtoField *described, Bytes *text);

/* A field's name in the text format: `name`, `[an.extension]` or `[host/a.Type]`. */
static Status parse_member_name(Parser *parser, const char **name)
{
    if (!accept(parser, "["))
        return parse_name(parser, name);
    do {
        TRY(parse_dotted_name(parser, name));
    } while (accept(parser, "/"));
    return expect(parser, "]");
}

/* A message in the text format. One with a `key` and a `value` is a parameter of `described`. */
static Status parse_option_message(Parser *parser, ProtoField *described, const char *closer)
{
    Bytes key = BYTES_ABSENT;
    Bytes value = BYTES_ABSENT;
    while (!accept(parser, closer)) {
        const char *name;
        Bytes text;
        TRY(parse_member_name(parser, &name));
        accept(parser, ":");
        TRY(parse_option_value(parser, described, &text));
        if (strcmp(name, "key") == 0)
            key = text;
        else if (strcmp(name, "value") == 0)
            value = text;
        if (!accept(parser, ","))
            accept(parser, ";");
    }
    if (described != NULL)
        proto_field_set_parameter(described, key, value);
    return STATUS_OK;
}

static Status parse_option_list(Parser *parser, ProtoField *described)
{
    while (!accept(parser, "]")) {
        Bytes unused;
        TRY(parse_option_value(parser, described, &unused));
        if (!accept(parser, ","))
            return expect(parser, "]");
    }
    return STATUS_OK;
}

static Status parse_constant(Parser *parser, Bytes *text)
{
    if (parser->next->kind == PROTO_TOKEN_STRING)
        return parse_string(parser, text);
    bool is_negative = accept(parser, "-");
    if (!is_negative)
        accept(parser, "+");
    const char *magnitude;
    if (parser->next->kind == PROTO_TOKEN_NUMBER)
        magnitude = arena_copy_bytes(parser->arena, parser->next++->text).data;
    else if (parser->next->kind == PROTO_TOKEN_WORD)
        TRY(parse_dotted_name(parser, &magnitude));
    else
        return unexpected(parser, "a value");
    *text = bytes_of(is_negative ? arena_format(parser->arena, "-%s", magnitude) : magnitude);
    return STATUS_OK;
}

/* *text is absent for a message or a list. */
static Status parse_option_value(Parser *parser, ProtoField *described, Bytes *text)
{
    *text = BYTES_ABSENT;
    TRY(descend(parser));
    if (accept(parser, "{"))
        TRY(parse_option_message(parser, described, "}"));
    else if (accept(parser, "<"))
        TRY(parse_option_message(parser, described, ">"));
    else if (accept(parser, "["))
        TRY(parse_option_list(parser, described));
    else
        TRY(parse_constant(parser, text));
    parser->depth--;
    return STATUS_OK;
}

typedef struct Option {
    const char *name; /* The first part, or NULL if that is an extension. */
    Bytes value;
} Option;

/* `name = value` or `(an.extension).name = value`. `field` is what it is an option of, if any. */
static Status parse_option(Parser *parser, ProtoField *field, Option *option)
{
    const char *extension = "";
    *option = (Option){0};
    for (bool is_first = true; is_first || accept(parser, "."); is_first = false) {
        const char *later_part;
        if (accept(parser, "(")) {
            TRY(parse_dotted_name(parser, is_first ? &extension : &later_part));
            TRY(expect(parser, ")"));
        } else {
            TRY(parse_name(parser, is_first ? &option->name : &later_part));
        }
    }
    TRY(expect(parser, "="));
    bool is_meta = strcmp(extension + (extension[0] == '.'), "confluent.field_meta") == 0;
    return parse_option_value(parser, is_meta ? field : NULL, &option->value);
}

static bool option_is(Option option, const char *name)
{
    return option.name != NULL && strcmp(option.name, name) == 0;
}

static bool option_is_true(Option option)
{
    return bytes_equal(option.value, bytes_of("true"));
}

static Status parse_option_statement(Parser *parser, Option *option)
{
    TRY(parse_option(parser, NULL, option));
    return expect(parser, ";");
}

static Status parse_bracketed_options(Parser *parser, ProtoField *field)
{
    if (!accept(parser, "["))
        return STATUS_OK;
    do {
        Option option;
        TRY(parse_option(parser, field, &option));
        if (field != NULL && option_is(option, "default"))
            field->default_text = option.value;
        else if (field != NULL && option_is(option, "packed"))
            field->is_packed = option_is_true(option);
    } while (accept(parser, ","));
    return expect(parser, "]");
}

/* Passes over a declaration, up to its semicolon or the brace that closes it. */
static Status skip_declaration(Parser *parser, const char *last)
{
    size_t open_braces = 0;
    for (;;) {
        const ProtoToken *token = parser->next;
        if (token->kind == PROTO_TOKEN_END || (token_is(token, "}") && open_braces == 0))
            return expect(parser, token->kind == PROTO_TOKEN_END ? last : ";");
        parser->next++;
        open_braces += token_is(token, "{");
        open_braces -= token_is(token, "}");
        if (open_braces == 0 && token_is(token, last))
            return STATUS_OK;
    }
}

/* Declarations */

static Status parse_enum_constant(Parser *parser, ProtoEnum *enumeration)
{
    const char *name = "";
    int64_t number;
    TRY(parse_name(parser, &name));
    TRY(expect(parser, "="));
    TRY(parse_integer(parser, INT32_MIN, INT32_MAX, &number));
    TRY(parse_bracketed_options(parser, NULL));
    VECTOR_PUSH_IN(parser->arena, &enumeration->constants,
                   (ProtoConstant){bytes_of(name), (int32_t)number});
    return expect(parser, ";");
}

static Status parse_enum(Parser *parser, ProtoScope *scope)
{
    ProtoEnum *enumeration = ARENA_NEW(parser->arena, ProtoEnum);
    enumeration->span = parser->next->span;
    VECTOR_PUSH_IN(parser->arena, &scope->enums, enumeration);
    TRY(parse_name(parser, &enumeration->name));
    TRY(expect(parser, "{"));
    while (!accept(parser, "}")) {
        Option unused;
        bool is_constant =
            parser->next->kind == PROTO_TOKEN_WORD && token_is(parser->next + 1, "=");
        if (!is_constant && accept(parser, "option"))
            TRY(parse_option_statement(parser, &unused));
        else if (!is_constant && accept(parser, "reserved"))
            TRY(skip_declaration(parser, ";"));
        else if (!accept(parser, ";"))
            TRY(parse_enum_constant(parser, enumeration));
    }
    return STATUS_OK;
}

static ProtoMessage *add_message(Parser *parser, ProtoScope *scope, const char *name, Span span)
{
    ProtoMessage *message = ARENA_NEW(parser->arena, ProtoMessage);
    message->name = name;
    message->span = span;
    VECTOR_PUSH_IN(parser->arena, &scope->messages, message);
    return message;
}

static Status parse_type(Parser *parser, ProtoField *field)
{
    field->span = parser->next->span;
    const char *name;
    TRY(parse_dotted_name(parser, &name));
    for (ProtoType type = 0; type < PROTO_TYPE_COUNT; type++) {
        if (proto_types[type].keyword != NULL && strcmp(proto_types[type].keyword, name) == 0)
            field->type = type;
    }
    field->type_name = field->type == PROTO_NAMED ? name : NULL;
    return STATUS_OK;
}

/* `name = 1 [options]` */
static Status parse_name_and_number(Parser *parser, ProtoField *field)
{
    int64_t number;
    TRY(parse_name(parser, &field->name));
    TRY(expect(parser, "="));
    TRY(parse_integer(parser, 1, PROTO_NUMBER_MAX, &number));
    field->number = (uint32_t)number;
    return parse_bracketed_options(parser, field);
}

/* "unit_prices" has entries of type "UnitPricesEntry". */
static const char *entry_name(const char *field_name, Arena *arena)
{
    char *name = arena_allocate(arena, strlen(field_name) + sizeof "Entry");
    char *end = name;
    for (const char *at = field_name; *at != '\0'; at++) {
        if (*at != '_')
            *end++ = (char)(at == field_name || at[-1] == '_' ? toupper(*at) : *at);
    }
    memcpy(end, "Entry", sizeof "Entry");
    return name;
}

static Status parse_map(Parser *parser, ProtoMessage *owner, ProtoField *field)
{
    ProtoField key = {.name = "key", .number = 1};
    ProtoField value = {.name = "value", .number = 2};
    TRY(expect(parser, "<"));
    TRY(parse_type(parser, &key));
    TRY(expect(parser, ","));
    TRY(parse_type(parser, &value));
    TRY(expect(parser, ">"));
    TRY(parse_name_and_number(parser, field));
    if (field->label != PROTO_UNLABELLED || field->oneof != NULL)
        return proto_error(parser->err, field->span,
                           "map %s can have no label, and cannot be in a oneof", field->name);
    if (key.type != PROTO_STRING && key.type != PROTO_BOOL && !proto_types[key.type].is_integer)
        return proto_error(parser->err, key.span,
                           "a map's key must be a string, a bool or an integer");
    field->label = PROTO_REPEATED;
    field->type_name = entry_name(field->name, parser->arena);
    ProtoMessage *entry = add_message(parser, &owner->scope, field->type_name, field->span);
    entry->is_map_entry = true;
    entry->is_implied = true;
    VECTOR_PUSH_IN(parser->arena, &entry->fields, key);
    VECTOR_PUSH_IN(parser->arena, &entry->fields, value);
    return expect(parser, ";");
}

static Status parse_message_body(Parser *parser, ProtoMessage *message);

static Status parse_group(Parser *parser, ProtoMessage *owner, ProtoField *field)
{
    TRY(parse_name_and_number(parser, field));
    field->type = PROTO_GROUP;
    field->type_name = field->name;
    char *lower_case = ARENA_ARRAY(parser->arena, char, strlen(field->name) + 1);
    for (size_t i = 0; field->name[i] != '\0'; i++)
        lower_case[i] = (char)tolower(field->name[i]);
    field->name = lower_case;
    return parse_message_body(parser,
                              add_message(parser, &owner->scope, field->type_name, field->span));
}

static Status parse_field(Parser *parser, ProtoMessage *owner, ProtoOneof *oneof)
{
    bool is_proto3 = parser->file->is_proto3;
    ProtoField field = {.oneof = oneof, .is_packed = is_proto3, .span = parser->next->span};
    field.label = accept(parser, "optional")   ? PROTO_OPTIONAL
                  : accept(parser, "required") ? PROTO_REQUIRED
                  : accept(parser, "repeated") ? PROTO_REPEATED
                                               : PROTO_UNLABELLED;
    if (parser->next->kind != PROTO_TOKEN_WORD && !token_is(parser->next, "."))
        return unexpected(parser, "a field");
    if (token_is(parser->next, "map") && token_is(parser->next + 1, "<")) {
        parser->next++;
        TRY(parse_map(parser, owner, &field));
    } else if (!is_proto3 && accept(parser, "group")) {
        TRY(parse_group(parser, owner, &field));
    } else {
        TRY(parse_type(parser, &field));
        TRY(parse_name_and_number(parser, &field));
        TRY(expect(parser, ";"));
    }
    if (field.label == PROTO_UNLABELLED && !is_proto3 && oneof == NULL) {
        proto_fill_error(parser->err, field.span, "field %s needs a label in proto2", field.name);
        return error_hint(parser->err, "Start the schema with syntax = \"proto3\"; if it is that.");
    }
    VECTOR_PUSH_IN(parser->arena, &owner->fields, field);
    return STATUS_OK;
}

static Status parse_oneof(Parser *parser, ProtoMessage *owner)
{
    ProtoOneof *oneof = ARENA_NEW(parser->arena, ProtoOneof);
    VECTOR_PUSH_IN(parser->arena, &owner->oneofs, oneof);
    TRY(parse_name(parser, &oneof->name));
    TRY(expect(parser, "{"));
    while (!accept(parser, "}")) {
        Option unused;
        if (accept(parser, "option"))
            TRY(parse_option_statement(parser, &unused));
        else if (!accept(parser, ";"))
            TRY(parse_field(parser, owner, oneof));
    }
    return STATUS_OK;
}

static Status parse_message(Parser *parser, ProtoScope *scope)
{
    ProtoMessage *message = add_message(parser, scope, NULL, parser->next->span);
    TRY(parse_name(parser, &message->name));
    return parse_message_body(parser, message);
}

static Status parse_message_body(Parser *parser, ProtoMessage *message)
{
    TRY(descend(parser));
    TRY(expect(parser, "{"));
    while (!accept(parser, "}")) {
        if (accept(parser, "message")) {
            TRY(parse_message(parser, &message->scope));
        } else if (accept(parser, "enum")) {
            TRY(parse_enum(parser, &message->scope));
        } else if (accept(parser, "oneof")) {
            TRY(parse_oneof(parser, message));
        } else if (accept(parser, "option")) {
            Option option;
            TRY(parse_option_statement(parser, &option));
            message->is_map_entry |= option_is(option, "map_entry") && option_is_true(option);
        } else if (accept(parser, "reserved") || accept(parser, "extensions")) {
            TRY(skip_declaration(parser, ";"));
        } else if (accept(parser, "extend")) {
            TRY(skip_declaration(parser, "}"));
        } else if (!accept(parser, ";")) {
            TRY(parse_field(parser, message, NULL));
        }
    }
    parser->depth--;
    return STATUS_OK;
}

static Status parse_syntax(Parser *parser)
{
    Span span = parser->next->span;
    if (accept(parser, "edition"))
        return proto_error(parser->err, span, "weir reads proto2 and proto3, but not editions");
    if (!accept(parser, "syntax"))
        return STATUS_OK;
    Bytes syntax;
    TRY(expect(parser, "="));
    TRY(parse_string(parser, &syntax));
    parser->file->is_proto3 = bytes_equal(syntax, bytes_of("proto3"));
    if (!parser->file->is_proto3 && !bytes_equal(syntax, bytes_of("proto2")))
        return proto_error(parser->err, span, "the syntax must be proto2 or proto3, not %s",
                           utf8_excerpt(syntax).text);
    return expect(parser, ";");
}

static Status parse_import(Parser *parser)
{
    if (!accept(parser, "public"))
        accept(parser, "weak");
    Bytes path;
    TRY(parse_string(parser, &path));
    VECTOR_PUSH_IN(parser->arena, &parser->file->imports, path.data);
    return expect(parser, ";");
}

static Status parse_package(Parser *parser)
{
    if (parser->file->package[0] != '\0')
        return proto_error(parser->err, parser->next->span, "the file has a package already");
    if (token_is(parser->next, "."))
        return unexpected(parser, "a name");
    TRY(parse_dotted_name(parser, &parser->file->package));
    return expect(parser, ";");
}

static Status parse_file(Parser *parser)
{
    TRY(parse_syntax(parser));
    while (parser->next->kind != PROTO_TOKEN_END) {
        Option unused;
        if (accept(parser, "message"))
            TRY(parse_message(parser, &parser->file->scope));
        else if (accept(parser, "enum"))
            TRY(parse_enum(parser, &parser->file->scope));
        else if (accept(parser, "import"))
            TRY(parse_import(parser));
        else if (accept(parser, "package"))
            TRY(parse_package(parser));
        else if (accept(parser, "option"))
            TRY(parse_option_statement(parser, &unused));
        else if (accept(parser, "service") || accept(parser, "extend"))
            TRY(skip_declaration(parser, "}"));
        else if (!accept(parser, ";"))
            return unexpected(parser, "a declaration such as 'message'");
    }
    return STATUS_OK;
}

Status proto_parse_text(Bytes text, Arena *arena, ProtoFile *file, Error *err)
{
    *file = (ProtoFile){.package = ""};
    Parser parser = {.file = file, .arena = arena, .err = err};
    Arena token_arena = {0};
    Status status = proto_tokenize(text, &token_arena, &parser.next, err);
    if (status == STATUS_OK)
        status = parse_file(&parser);
    arena_free(&token_arena);
    return status;
}
