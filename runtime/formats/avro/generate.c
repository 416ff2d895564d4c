/* The schema that ksqlDB registers for some columns, down to the order of its attributes. All but
 * the outermost type may be null, and a nested type is named after the path that leads to it. */
#include <ctype.h>

#include "base/vector.h"
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/connect.h"

#define DEFAULT_NAMESPACE "io.confluent.ksql.avro_schemas"

typedef struct Generator {
    const char *namespace;
    NameIndex taken_names;
    Arena arena;
    Buffer *out;
} Generator;

static Status check_field_name(const char *name, Arena *arena, Error *err)
{
    if (avro_name_is_valid(bytes_of(avro_field_name(name, arena))))
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0}, "`%s` is not a valid name for an Avro field",
               schema_excerpt(name).text);
    return error_hint(err, "Use a name of letters, digits and underscores that does not start with "
                           "a digit.");
}

static Status check_field_names(const Type *type, Arena *arena, Error *err)
{
    if (type->element != NULL)
        return check_field_names(type->element, arena, err);
    for (size_t i = 0; i < type->field_count; i++) {
        TRY(check_field_name(type->fields[i].name, arena, err));
        TRY(check_field_names(type->fields[i].type, arena, err));
    }
    return STATUS_OK;
}

static Status check_full_name(const char *full_name, Error *err)
{
    for (const char *part = full_name;; part++) {
        Bytes name = {part, strcspn(part, ".")};
        if (!avro_name_is_valid(name))
            break;
        part += name.length;
        if (*part == '\0')
            return STATUS_OK;
    }
    error_fill(err, ERROR_STATEMENT, (Span){0}, "'%s' is not a valid full name for an Avro schema",
               schema_excerpt(full_name).text);
    return error_hint(err, "Give names of letters, digits and underscores, joined by dots.");
}

Status avro_check_columns(const FormatSpec *spec, Schema columns, Error *err)
{
    TRY(schema_check_map_keys("AVRO", columns, err));
    if (spec->full_name != NULL)
        TRY(check_full_name(spec->full_name, err));
    Arena arena = {0};
    Status status =
        check_field_names(schema_payload_type(columns, spec->unwrapped, &arena), &arena, err);
    arena_free(&arena);
    return status;
}

/* Opens a record up to its first field, and returns its full name. The paths to A_B and to A->B
 * spell the same name, so the later one gets a number. */
static const char *open_record(Generator *generator, const char *path)
{
    const char *name = path;
    for (int number = 2; name_index_find(&generator->taken_names, name) >= 0; number++)
        name = arena_format(&generator->arena, "%s%d", path, number);
    buffer_append_format(generator->out, "{\"type\":\"record\",\"name\":\"%s\",", name);
    if (generator->taken_names.names.count == 0 && generator->namespace[0] != '\0')
        buffer_append_format(generator->out, "\"namespace\":\"%s\",", generator->namespace);
    buffer_append_text(generator->out, "\"fields\":[");
    name_index_add(&generator->arena, &generator->taken_names, name);
    return avro_qualify(name, generator->namespace, &generator->arena);
}

static void print_type(Generator *generator, const Type *type, const char *path);

static void print_nullable(Generator *generator, const Type *type, const char *path)
{
    buffer_append_text(generator->out, "[\"null\",");
    print_type(generator, type, path);
    buffer_append_byte(generator->out, ']');
}

static void print_field(Generator *generator, const char *name, const Type *type, const char *path,
                        const char *step)
{
    buffer_append_format(generator->out, "{\"name\":\"%s\",\"type\":", name);
    print_nullable(generator, type, arena_format(&generator->arena, "%s_%s", path, step));
    buffer_append_text(generator->out, ",\"default\":null}");
}

static void print_struct(Generator *generator, const Type *type, const char *path)
{
    const char *full_name = open_record(generator, path);
    for (size_t i = 0; i < type->field_count; i++) {
        const char *name = avro_field_name(type->fields[i].name, &generator->arena);
        buffer_append_text(generator->out, i > 0 ? "," : "");
        print_field(generator, name, type->fields[i].type, path, name);
    }
    buffer_append_format(generator->out, "],\"connect.name\":\"%s\"}", full_name);
}

/* An array of entries, because the key of an Avro map cannot be null. */
static void print_map(Generator *generator, const Type *type, const char *path)
{
    buffer_append_text(generator->out, "{\"type\":\"array\",\"items\":");
    const char *full_name = open_record(generator, path);
    print_field(generator, "key", type->key, path, "MapKey");
    buffer_append_byte(generator->out, ',');
    print_field(generator, "value", type->element, path, "MapValue");
    buffer_append_format(generator->out,
                         "],\"connect.internal.type\":\"MapEntry\"},\"connect.name\":\"%s\"}",
                         full_name);
}

static void print_decimal(Buffer *out, const Type *type)
{
    buffer_append_format(out,
                         "{\"type\":\"bytes\",\"scale\":%d,\"precision\":%d,\"connect.version\":1,",
                         type->scale, type->precision);
    connect_print_decimal_parameters(out, type);
    buffer_append_text(out,
                       ",\"connect.name\":\"" CONNECT_DECIMAL "\",\"logicalType\":\"decimal\"}");
}

static void print_time(Buffer *out, const AvroTime *time)
{
    buffer_append_format(
        out,
        "{\"type\":\"%s\",\"connect.version\":1,\"connect.name\":\"%s\",\"logicalType\":\"%s\"}",
        avro_kind_name(time->kind), time->connect_name, time->name);
}

static void print_type(Generator *generator, const Type *type, const char *path)
{
    static const AvroKind primitives[] = {
        [TYPE_NULL] = AVRO_NULL,   [TYPE_BOOLEAN] = AVRO_BOOLEAN, [TYPE_INT] = AVRO_INT,
        [TYPE_BIGINT] = AVRO_LONG, [TYPE_DOUBLE] = AVRO_DOUBLE,   [TYPE_STRING] = AVRO_STRING,
        [TYPE_BYTES] = AVRO_BYTES,
    };
    switch (type->kind) {
    case TYPE_DECIMAL:
        print_decimal(generator->out, type);
        break;
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        print_time(generator->out, avro_time_for(type->kind));
        break;
    case TYPE_ARRAY:
        buffer_append_text(generator->out, "{\"type\":\"array\",\"items\":");
        print_nullable(generator, type->element, path);
        buffer_append_byte(generator->out, '}');
        break;
    case TYPE_MAP:
        print_map(generator, type, path);
        break;
    case TYPE_STRUCT:
        print_struct(generator, type, path);
        break;
    default:
        buffer_append_format(generator->out, "\"%s\"", avro_kind_name(primitives[type->kind]));
        break;
    }
}

/* PAGE_VIEWS gives PageViewsKey. What an Avro name cannot hold parts words too. */
static const char *default_key_name(const char *source_name, Arena *arena)
{
    char *words = ARENA_ARRAY(arena, char, strlen(source_name) + 1);
    size_t length = 0;
    bool starts_word = true;
    for (const char *at = source_name; *at != '\0'; at++) {
        int character = (uint8_t)*at;
        if (isalnum(character))
            words[length++] = (char)(starts_word ? toupper(character) : tolower(character));
        starts_word = !isalnum(character);
    }
    return arena_format(arena, DEFAULT_NAMESPACE ".%s%sKey", isdigit(words[0]) ? "_" : "", words);
}

Status avro_generate(const FormatSpec *spec, Schema columns, const char *source_name, Buffer *out,
                     Error *err)
{
    TRY(avro_check_columns(spec, columns, err));
    Generator generator = {.out = out};
    const char *full_name = spec->full_name;
    if (full_name == NULL)
        full_name = columns.columns[0].role == COLUMN_KEY
                        ? default_key_name(source_name, &generator.arena)
                        : DEFAULT_NAMESPACE ".KsqlDataSourceSchema";
    generator.namespace = avro_namespace_of(full_name, &generator.arena);
    print_type(&generator, schema_payload_type(columns, spec->unwrapped, &generator.arena),
               avro_short_name(full_name));
    arena_free(&generator.arena);
    return STATUS_OK;
}
