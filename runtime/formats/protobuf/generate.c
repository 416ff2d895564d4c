#include "runtime/formats/protobuf/generate.h"

#include "runtime/formats/protobuf/print.h"

typedef struct Mapping {
    ProtoType scalar;    /* PROTO_NAMED if there is only the message. */
    const char *message; /* For a scalar, its wrapper. */
    const char *import;
} Mapping;

#define WRAPPERS "google/protobuf/wrappers.proto"

static const Mapping mappings[] = {
    [TYPE_BOOLEAN] = {PROTO_BOOL, "google.protobuf.BoolValue", WRAPPERS},
    [TYPE_INT] = {PROTO_INT32, "google.protobuf.Int32Value", WRAPPERS},
    [TYPE_BIGINT] = {PROTO_INT64, "google.protobuf.Int64Value", WRAPPERS},
    [TYPE_DOUBLE] = {PROTO_DOUBLE, "google.protobuf.DoubleValue", WRAPPERS},
    [TYPE_STRING] = {PROTO_STRING, "google.protobuf.StringValue", WRAPPERS},
    [TYPE_BYTES] = {PROTO_BYTES, "google.protobuf.BytesValue", WRAPPERS},
    [TYPE_DECIMAL] = {PROTO_NAMED, "confluent.type.Decimal", "confluent/type/decimal.proto"},
    [TYPE_DATE] = {PROTO_NAMED, "google.type.Date", "google/type/date.proto"},
    [TYPE_TIME] = {PROTO_NAMED, "google.type.TimeOfDay", "google/type/timeofday.proto"},
    [TYPE_TIMESTAMP] = {PROTO_NAMED, "google.protobuf.Timestamp",
                        "google/protobuf/timestamp.proto"},
};

typedef struct Generator {
    ProtoFile file;
    NullableRepresentation nullable;
    const char *type_prefix; /* For imported types. */
    size_t names_given;
    Arena arena;
} Generator;

static void add_import(Generator *generator, const char *path)
{
    for (size_t i = 0; i < generator->file.imports.count; i++) {
        if (strcmp(generator->file.imports.items[i], path) == 0)
            return;
    }
    VECTOR_PUSH_IN(&generator->arena, &generator->file.imports, path);
}

static const char *next_name(Generator *generator, const char *suffix)
{
    return arena_format(&generator->arena, PROTO_GENERATED_NAME "%zu%s", ++generator->names_given,
                        suffix);
}

static ProtoMessage *add_message(Generator *generator, ProtoScope *scope, const char *name)
{
    ProtoMessage *message = ARENA_NEW(&generator->arena, ProtoMessage);
    message->name = name;
    VECTOR_PUSH_IN(&generator->arena, &scope->messages, message);
    return message;
}

static void set_simple_type(Generator *generator, const Type *type, ProtoField *field)
{
    const Mapping *mapping = &mappings[type->kind];
    if (mapping->scalar != PROTO_NAMED && generator->nullable != NULLABLE_WRAPPER) {
        field->type = mapping->scalar;
        return;
    }
    if (type->kind == TYPE_DECIMAL) {
        add_import(generator, "confluent/meta.proto");
        field->precision = bytes_of(arena_format(&generator->arena, "%d", type->precision));
        field->scale = bytes_of(arena_format(&generator->arena, "%d", type->scale));
    }
    add_import(generator, mapping->import);
    field->type_name =
        arena_format(&generator->arena, "%s%s", generator->type_prefix, mapping->message);
}

static void add_field(Generator *generator, ProtoMessage *owner, const char *name, const Type *type)
{
    ProtoField field = {.name = name, .number = (uint32_t)owner->fields.count + 1};
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_MAP)
        field.label = PROTO_REPEATED;
    else if (generator->nullable == NULLABLE_OPTIONAL)
        field.label = PROTO_OPTIONAL;
    if (type->kind == TYPE_ARRAY)
        type = type->element;

    if (type->kind == TYPE_MAP) {
        field.type_name = next_name(generator, "Entry");
        ProtoMessage *entry = add_message(generator, &owner->scope, field.type_name);
        add_field(generator, entry, "key", type->key);
        add_field(generator, entry, "value", type->element);
    } else if (type->kind == TYPE_STRUCT) {
        field.type_name = next_name(generator, "");
        ProtoMessage *nested = add_message(generator, &owner->scope, field.type_name);
        for (size_t i = 0; i < type->field_count; i++)
            add_field(generator, nested, type->fields[i].name, type->fields[i].type);
    } else {
        set_simple_type(generator, type, &field);
    }
    field.is_packed = proto_field_can_pack(&field);
    VECTOR_PUSH_IN(&generator->arena, &owner->fields, field);
}

/* Inside io.confluent, "confluent.type.Decimal" would be looked for in io.confluent.type. */
static bool hides_imported_types(const char *full_name, Arena *arena)
{
    const char *parts = arena_format(arena, ".%s.", full_name);
    return strstr(parts, ".google.") != NULL || strstr(parts, ".confluent.") != NULL;
}

Status proto_generate(const FormatSpec *spec, Schema columns, Buffer *out, Error *err)
{
    TRY(proto_check_columns(spec, columns, err));
    Generator generator = {.file = {.package = "", .is_proto3 = true}, .nullable = spec->nullable};
    const char *name = spec->full_name != NULL ? spec->full_name : next_name(&generator, "");
    generator.type_prefix = hides_imported_types(name, &generator.arena) ? "." : "";
    const char *last_dot = strrchr(name, '.');
    if (last_dot != NULL) {
        generator.file.package =
            arena_copy_bytes(&generator.arena, (Bytes){name, (size_t)(last_dot - name)}).data;
        name = last_dot + 1;
    }
    ProtoMessage *message = add_message(&generator, &generator.file.scope, name);
    for (size_t i = 0; i < columns.count; i++)
        add_field(&generator, message, columns.columns[i].name, columns.columns[i].type);
    proto_print(&generator.file, out);
    arena_free(&generator.arena);
    return STATUS_OK;
}

static Status check_name(const char *name, Error *err)
{
    if (proto_is_identifier(bytes_of(name)))
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0}, "a Protobuf field cannot be named `%s`", name);
    return error_hint(err, "Use ASCII letters, digits and underscores, and no digit first.");
}

static Status check_type(const Type *type, int depth, Error *err)
{
    if (depth >= PROTO_DEPTH_MAX)
        return error_set(err, ERROR_STATEMENT, "Protobuf cannot nest so deeply");
    if (type->kind == TYPE_MAP && type->key->kind != TYPE_STRING) {
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "the Protobuf formats support only maps with STRING keys");
        return error_hint(err, "Declare or cast the map's keys as STRING.");
    }
    if (type->kind == TYPE_ARRAY &&
        (type->element->kind == TYPE_ARRAY || type->element->kind == TYPE_MAP)) {
        error_fill(err, ERROR_STATEMENT, (Span){0}, "Protobuf has no ARRAY of %s",
                   type_kind_name(type->element->kind));
        return error_hint(err, "Put each element in a STRUCT.");
    }
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_MAP)
        return check_type(type->element, depth + 1, err);
    for (size_t i = 0; i < type->field_count; i++) {
        TRY(check_name(type->fields[i].name, err));
        TRY(check_type(type->fields[i].type, depth + 1, err));
    }
    return STATUS_OK;
}

Status proto_check_columns(const FormatSpec *spec, Schema columns, Error *err)
{
    if (spec->full_name != NULL && !proto_is_dotted_name(bytes_of(spec->full_name))) {
        error_fill(err, ERROR_STATEMENT, (Span){0}, "a Protobuf message cannot be named '%s'",
                   spec->full_name);
        return error_hint(err, "Write its package and its name, as in 'com.acme.Order'.");
    }
    for (size_t i = 0; i < columns.count; i++) {
        const Column *column = &columns.columns[i];
        if (check_name(column->name, err) != STATUS_OK ||
            check_type(column->type, 1, err) != STATUS_OK)
            return error_wrap(err, "column %s", column->name);
    }
    return STATUS_OK;
}
