#include "runtime/formats/protobuf/link.h"

#include <math.h>
#include <stdio.h>

#include "base/base64.h"
#include "base/text_number.h"
#include "base/utf8.h"
#include "runtime/formats/protobuf/lexer.h"
#include "runtime/formats/protobuf/parser.h"
#include "runtime/formats/protobuf/well_known.h"

enum {
    FILES_MAX = 1000
};

typedef struct LoadedFile {
    const char *path; /* NULL for the schema's own. */
    const SchemaText *text;
    ProtoFile file;
    size_t end_message_id;
} LoadedFile;

typedef struct Symbol {
    const char *full_name;
    const ProtoMessage *message;
    const ProtoEnum *enumeration;
} Symbol;

typedef struct Linker {
    ProtoSchema *schema;
    VECTOR(LoadedFile *) files;
    VECTOR(Symbol) symbols;  /* Sorted by name, once all are declared. */
    VECTOR(size_t) used_ids; /* Of the schema's own messages, and of those that they lead to. */
    bool *is_used;           /* By message id. */
    Arena *arena;
    Error *err;
} Linker;

/* Files */

static Status parse_file(Linker *linker, LoadedFile *loaded)
{
    /* A text that declares anything has a character that base64 has not. */
    Bytes text = bytes_of(loaded->text->text);
    Bytes binary;
    if (strpbrk(text.data, ";{") == NULL && base64_decode(text, linker->arena, &binary))
        return proto_parse_binary(binary, linker->arena, &loaded->file, linker->err);
    return proto_parse_text(text, linker->arena, &loaded->file, linker->err);
}

static void add_file(Linker *linker, const char *path, const SchemaText *text)
{
    LoadedFile *loaded = ARENA_NEW(linker->arena, LoadedFile);
    *loaded = (LoadedFile){.path = path, .text = text};
    VECTOR_PUSH_IN(linker->arena, &linker->files, loaded);
}

/* Some clients list every file with the first, rather than with the one that imports it. */
static const SchemaText *find_import(Linker *linker, const char *path)
{
    for (size_t i = 0; i < linker->files.count; i++) {
        const SchemaText *importer = linker->files.items[i]->text;
        for (size_t j = 0; j < importer->import_count; j++) {
            if (strcmp(importer->imports[j].name, path) == 0)
                return importer->imports[j].schema;
        }
    }
    SchemaText *built_in = ARENA_NEW(linker->arena, SchemaText);
    built_in->text = proto_well_known_file(path);
    return built_in->text != NULL ? built_in : NULL;
}

static Status add_import(Linker *linker, const char *path)
{
    for (size_t i = 1; i < linker->files.count; i++) {
        if (strcmp(linker->files.items[i]->path, path) == 0)
            return STATUS_OK;
    }
    const SchemaText *text = find_import(linker, path);
    if (text == NULL)
        return error_set(linker->err, ERROR_STATEMENT,
                         "the import %s is not among the schema's references",
                         utf8_excerpt(bytes_of(path)).text);
    if (linker->files.count == FILES_MAX)
        return error_set(linker->err, ERROR_STATEMENT, "the schema has more than %d files",
                         FILES_MAX);
    add_file(linker, path, text);
    return STATUS_OK;
}

/* Names */

static Status declare(Linker *linker, const char *prefix, const char *name, Span span,
                      Symbol symbol, const char **full_name)
{
    *full_name = prefix[0] != '\0' ? arena_format(linker->arena, "%s.%s", prefix, name) : name;
    if (strlen(*full_name) >= PROTO_NAME_MAX_BYTES)
        return proto_error(linker->err, span, "the full name of %.64s is too long", name);
    symbol.full_name = *full_name;
    VECTOR_PUSH_IN(linker->arena, &linker->symbols, symbol);
    return STATUS_OK;
}

static size_t run_length(const ProtoEnum *enumeration)
{
    const ProtoConstant *constants = enumeration->constants.items;
    size_t length = 1;
    while (length < enumeration->constants.count &&
           constants[length].number == (int64_t)constants[length - 1].number + 1)
        length++;
    return length;
}

static Status declare_scope(Linker *linker, const ProtoScope *scope, const char *prefix,
                            const ProtoMessage *parent)
{
    for (size_t i = 0; i < scope->enums.count; i++) {
        ProtoEnum *enumeration = scope->enums.items[i];
        if (enumeration->constants.count == 0)
            return proto_error(linker->err, enumeration->span, "enum %s has no values",
                               enumeration->name);
        enumeration->run_length = run_length(enumeration);
        TRY(declare(linker, prefix, enumeration->name, enumeration->span,
                    (Symbol){.enumeration = enumeration}, &enumeration->full_name));
    }
    size_t index = 0;
    for (size_t i = 0; i < scope->messages.count; i++) {
        ProtoMessage *message = scope->messages.items[i];
        message->parent = parent;
        message->index = index;
        index += !message->is_implied;
        message->id = linker->schema->messages.count;
        VECTOR_PUSH_IN(linker->arena, &linker->schema->messages, message);
        TRY(declare(linker, prefix, message->name, message->span, (Symbol){.message = message},
                    &message->full_name));
        TRY(declare_scope(linker, &message->scope, message->full_name, message));
    }
    return STATUS_OK;
}

static Status load_file(Linker *linker, LoadedFile *loaded)
{
    TRY(parse_file(linker, loaded));
    TRY(declare_scope(linker, &loaded->file.scope, loaded->file.package, NULL));
    loaded->end_message_id = linker->schema->messages.count;
    for (size_t i = 0; i < loaded->file.imports.count; i++)
        TRY(add_import(linker, loaded->file.imports.items[i]));
    return STATUS_OK;
}

static int compare_symbols(const void *a, const void *b)
{
    return strcmp(((const Symbol *)a)->full_name, ((const Symbol *)b)->full_name);
}

static Status sort_symbols(Linker *linker)
{
    Symbol *symbols = linker->symbols.items;
    if (symbols == NULL)
        return STATUS_OK;
    qsort(symbols, linker->symbols.count, sizeof *symbols, compare_symbols);
    for (size_t i = 1; i < linker->symbols.count; i++) {
        if (compare_symbols(&symbols[i - 1], &symbols[i]) == 0)
            return error_set(linker->err, ERROR_STATEMENT, "%s is declared twice",
                             symbols[i].full_name);
    }
    return STATUS_OK;
}

static const Symbol *find_symbol(const Linker *linker, const char *full_name)
{
    return bsearch(&(Symbol){.full_name = full_name}, linker->symbols.items, linker->symbols.count,
                   sizeof(Symbol), compare_symbols);
}

/* Looks in the scope, and then in each that encloses it. */
static const Symbol *resolve(const Linker *linker, const char *scope, const char *name)
{
    if (name[0] == '.')
        return find_symbol(linker, name + 1);
    for (size_t length = strlen(scope); length > 0; length--) {
        if (scope[length] != '.' && scope[length] != '\0')
            continue;
        char candidate[2 * PROTO_NAME_MAX_BYTES + 16];
        snprintf(candidate, sizeof candidate, "%.*s.%s", (int)length, scope, name);
        const Symbol *symbol = find_symbol(linker, candidate);
        if (symbol != NULL)
            return symbol;
    }
    return find_symbol(linker, name);
}

/* Fields */

static bool parse_integer_default(Bytes text, const ProtoTypeInfo *type, uint64_t *bits)
{
    bool is_negative = text.length > 0 && text.data[0] == '-';
    uint64_t magnitude;
    if (!proto_parse_unsigned(bytes_after(text, is_negative), &magnitude) ||
        magnitude > (is_negative ? 0 - (uint64_t)type->minimum : type->maximum))
        return false;
    *bits = is_negative ? 0 - magnitude : magnitude;
    if (type->is_zigzag)
        *bits = proto_zigzag((int64_t)*bits);
    return true;
}

static bool parse_real_default(Bytes text, WireType wire_type, uint64_t *bits)
{
    bool is_negative = text.length > 0 && text.data[0] == '-';
    text = bytes_after(text, is_negative);
    uint64_t whole;
    double real;
    if (bytes_equal(text, bytes_of("inf")))
        real = INFINITY;
    else if (bytes_equal(text, bytes_of("nan")))
        real = NAN;
    else if (proto_parse_unsigned(text, &whole))
        real = (double)whole;
    else if (!text_double_parse(text, &real))
        return false;
    *bits = proto_real_to_bits(is_negative ? -real : real, wire_type);
    return true;
}

static bool parse_default(const ProtoField *field, WireValue *value)
{
    Bytes text = field->default_text;
    const ProtoConstant *constant;
    switch (field->type) {
    case PROTO_STRING:
    case PROTO_BYTES:
        value->bytes = text;
        return field->type == PROTO_BYTES || utf8_is_valid(text);
    case PROTO_BOOL:
        value->bits = bytes_equal(text, bytes_of("true"));
        return value->bits != 0 || bytes_equal(text, bytes_of("false"));
    case PROTO_ENUM:
        constant = proto_constant_by_name(field->enumeration, text);
        value->bits = constant != NULL ? (uint64_t)constant->number : 0;
        return constant != NULL;
    case PROTO_DOUBLE:
    case PROTO_FLOAT:
        return parse_real_default(text, proto_field_wire_type(field), &value->bits);
    default:
        return field->message == NULL &&
               parse_integer_default(text, &proto_types[field->type], &value->bits);
    }
}

static Status link_default(Linker *linker, ProtoField *field)
{
    field->default_value = (WireValue){.bytes = bytes_of("")};
    if (field->enumeration != NULL && proto_field_has_presence(field))
        field->default_value.bits = (uint64_t)field->enumeration->constants.items[0].number;
    if (field->default_text.data == NULL)
        return STATUS_OK;
    if (field->label == PROTO_REPEATED || !proto_field_has_presence(field) ||
        !parse_default(field, &field->default_value))
        return proto_error(linker->err, field->span, "field %s cannot have the default %s",
                           field->name, utf8_excerpt(field->default_text).text);
    return STATUS_OK;
}

static void use_message(Linker *linker, size_t id)
{
    if (!linker->is_used[id])
        VECTOR_PUSH_IN(linker->arena, &linker->used_ids, id);
    linker->is_used[id] = true;
}

static Status link_field(Linker *linker, const ProtoMessage *owner, ProtoField *field)
{
    if (field->type_name != NULL) {
        const Symbol *symbol = resolve(linker, owner->full_name, field->type_name);
        if (symbol == NULL || (field->type == PROTO_GROUP && symbol->message == NULL))
            return proto_error(linker->err, field->span, "field %s has the unknown type %s",
                               field->name, field->type_name);
        field->message = symbol->message;
        field->enumeration = symbol->enumeration;
        if (field->message != NULL)
            use_message(linker, field->message->id);
        if (field->type == PROTO_NAMED)
            field->type = symbol->message != NULL ? PROTO_MESSAGE : PROTO_ENUM;
    }
    if (field->oneof != NULL && field->label != PROTO_UNLABELLED)
        return proto_error(linker->err, field->span, "field %s of a oneof can have no label",
                           field->name);
    if (owner->is_map_entry && field->label == PROTO_OPTIONAL)
        field->label = PROTO_UNLABELLED;
    field->is_packed = field->is_packed && proto_field_can_pack(field);
    return link_default(linker, field);
}

static int compare_field_names(const void *a, const void *b)
{
    return strcmp((*(const ProtoField *const *)a)->name, (*(const ProtoField *const *)b)->name);
}

static int compare_field_numbers(const void *a, const void *b)
{
    return (int)(*(const ProtoField *const *)a)->number -
           (int)(*(const ProtoField *const *)b)->number;
}

static Status check_distinct(Linker *linker, const ProtoMessage *message, const char *what,
                             int (*compare)(const void *, const void *))
{
    size_t count = message->fields.count;
    const ProtoField **sorted = ARENA_ARRAY(linker->arena, const ProtoField *, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &message->fields.items[i];
    qsort(sorted, count, sizeof *sorted, compare);
    for (size_t i = 1; i < count; i++) {
        const ProtoField *later = sorted[i] > sorted[i - 1] ? sorted[i] : sorted[i - 1];
        if (compare(&sorted[i - 1], &sorted[i]) == 0)
            return proto_error(linker->err, later->span,
                               "field %s has the same %s as another of %s", later->name, what,
                               message->full_name);
    }
    return STATUS_OK;
}

static void drop_empty_oneofs(ProtoMessage *message)
{
    for (size_t i = 0; i < message->fields.count; i++) {
        if (message->fields.items[i].oneof != NULL)
            message->fields.items[i].oneof->field_count++;
    }
    size_t kept = 0;
    for (size_t i = 0; i < message->oneofs.count; i++) {
        ProtoOneof *oneof = message->oneofs.items[i];
        oneof->index = kept;
        if (oneof->field_count > 0)
            message->oneofs.items[kept++] = oneof;
    }
    message->oneofs.count = kept;
}

static bool is_entry_part(const ProtoField *field, const char *name, uint32_t number)
{
    return strcmp(field->name, name) == 0 && field->number == number &&
           field->label == PROTO_UNLABELLED && field->oneof == NULL;
}

static Status check_map_entry(Linker *linker, const ProtoMessage *entry)
{
    const ProtoField *fields = entry->fields.items;
    if (entry->fields.count == 2 && is_entry_part(&fields[0], "key", 1) &&
        is_entry_part(&fields[1], "value", 2))
        return STATUS_OK;
    return proto_error(linker->err, entry->span,
                       "the map entry %s must have just the fields key = 1 and value = 2",
                       entry->name);
}

static Status link_message(Linker *linker, ProtoMessage *message)
{
    for (size_t i = 0; i < message->fields.count; i++)
        TRY(link_field(linker, message, &message->fields.items[i]));
    TRY(check_distinct(linker, message, "name", compare_field_names));
    TRY(check_distinct(linker, message, "number", compare_field_numbers));
    if (message->is_map_entry)
        TRY(check_map_entry(linker, message));
    drop_empty_oneofs(message);
    message->meaning = proto_meaning_of(message);
    return STATUS_OK;
}

static Status blame_file(const Linker *linker, const LoadedFile *loaded)
{
    if (loaded->path == NULL)
        return STATUS_ERROR;
    return error_wrap(linker->err, "in the import %s", utf8_excerpt(bytes_of(loaded->path)).text);
}

/* A file that is imported for its options may use types from Google's that are not built in. No
 * record holds those, so an import's messages are linked only if a field leads to them. */
static Status link_used_messages(Linker *linker)
{
    linker->is_used = ARENA_ARRAY(linker->arena, bool, linker->schema->messages.count);
    for (size_t id = 0; id < linker->schema->own_message_count; id++)
        use_message(linker, id);
    for (size_t i = 0; i < linker->used_ids.count; i++) {
        size_t id = linker->used_ids.items[i];
        if (link_message(linker, linker->schema->messages.items[id]) == STATUS_OK)
            continue;
        LoadedFile **owner = linker->files.items;
        while ((*owner)->end_message_id <= id)
            owner++;
        return blame_file(linker, *owner);
    }
    return STATUS_OK;
}

Status proto_schema_load(const SchemaText *text, Arena *arena, const ProtoSchema **schema,
                         Error *err)
{
    Linker linker = {.schema = ARENA_NEW(arena, ProtoSchema), .arena = arena, .err = err};
    add_file(&linker, NULL, text);
    /* Loading a file adds its imports. */
    for (size_t i = 0; i < linker.files.count; i++) {
        if (load_file(&linker, linker.files.items[i]) != STATUS_OK)
            return blame_file(&linker, linker.files.items[i]);
    }
    linker.schema->file = &linker.files.items[0]->file;
    linker.schema->own_message_count = linker.files.items[0]->end_message_id;
    TRY(sort_symbols(&linker));
    TRY(link_used_messages(&linker));
    *schema = linker.schema;
    return STATUS_OK;
}
