/* A schema's JSON into nodes. As the specification asks, a logical type that is unknown or does not
 * fit is ignored. Defaults are checked only when they are used, as registries hold many bad ones.
 */
#include "base/check.h"
#include "base/decimal.h"
#include "base/utf8.h"
#include "base/vector.h"
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/connect.h"
#include "runtime/formats/json_document.h"

typedef struct Parser {
    struct lh_table *named; /* Nodes by their full names. */
    VECTOR(const char *) imported_texts;
    Arena *arena;
    Error *err;
} Parser;

#define refuse(parser, ...) error_set((parser)->err, ERROR_REQUEST, __VA_ARGS__)

static Status parse_node(Parser *parser, json_object *json, const char *namespace,
                         const AvroNode **node);

static bool text_is(const char *text, const char *wanted)
{
    return text != NULL && strcmp(text, wanted) == 0;
}

static Status get_array(Parser *parser, json_object *json, const char *name, json_object **array)
{
    *array = json_object_object_get(json, name);
    if (!json_object_is_type(*array, json_type_array))
        return refuse(parser, "\"%s\" must be an array", name);
    return STATUS_OK;
}

/* Only some writers and registries hold names to the specification, and no payload depends on it.
 */
static Status check_name(Parser *parser, const char *name)
{
    if (name[0] != '\0' && utf8_is_valid(bytes_of(name)))
        return STATUS_OK;
    return refuse(parser, "\"%s\" is not a valid name", schema_excerpt(name).text);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorts the names. NULL if they all differ. */
static const char *find_repeated(const char **names, size_t count)
{
    qsort((void *)names, count, sizeof *names, compare_texts);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(names[i - 1], names[i]) == 0)
            return names[i];
    }
    return NULL;
}

static const char *find_repeated_field(const AvroField *fields, size_t count, Arena *arena)
{
    const char **names = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = fields[i].name;
    return find_repeated(names, count);
}

static Status parse_names(Parser *parser, json_object *json, const char *member,
                          const char *namespace, AvroNames *names)
{
    json_object *array;
    TRY(get_array(parser, json, member, &array));
    names->count = json_object_array_length(array);
    names->items = ARENA_ARRAY(parser->arena, const char *, names->count);
    for (size_t i = 0; i < names->count; i++) {
        json_object *name = json_object_array_get_idx(array, i);
        if (!json_object_is_type(name, json_type_string))
            return refuse(parser, "\"%s\" must hold only strings", member);
        names->items[i] = avro_qualify(json_object_get_string(name), namespace, parser->arena);
    }
    return STATUS_OK;
}

static Status parse_aliases(Parser *parser, json_object *json, const char *namespace,
                            AvroNames *aliases)
{
    if (json_object_object_get(json, "aliases") == NULL)
        return STATUS_OK;
    return parse_names(parser, json, "aliases", namespace, aliases);
}

static const AvroNode *find_named(const Parser *parser, const char *full_name)
{
    void *node;
    return lh_table_lookup_ex(parser->named, full_name, &node) ? node : NULL;
}

static bool find_kind(const char *name, AvroKind last, AvroKind *kind)
{
    for (*kind = AVRO_NULL; *kind <= last; (*kind)++) {
        if (strcmp(name, avro_kind_name(*kind)) == 0)
            return true;
    }
    return false;
}

/* Enters the node under its name, and makes *namespace the one for what it holds. */
static Status define(Parser *parser, json_object *json, const char **namespace, AvroNode *node)
{
    const char *name = json_document_text(json, "name");
    if (name == NULL)
        return refuse(parser, "every %s needs a \"name\"", avro_kind_name(node->kind));
    TRY(check_name(parser, avro_short_name(name)));
    const char *own_namespace = json_document_text(json, "namespace");
    node->full_name =
        avro_qualify(name, own_namespace != NULL ? own_namespace : *namespace, parser->arena);
    AvroKind primitive;
    if (find_named(parser, node->full_name) != NULL ||
        find_kind(node->full_name, AVRO_STRING, &primitive))
        return refuse(parser, "the type %s is already defined",
                      schema_excerpt(node->full_name).text);
    CHECK(lh_table_insert(parser->named, node->full_name, node) == 0);
    *namespace = avro_namespace_of(node->full_name, parser->arena);
    return parse_aliases(parser, json, *namespace, &node->aliases);
}

static Status parse_member(Parser *parser, json_object *json, const char *member,
                           const char *namespace, const AvroNode **node)
{
    json_object *type = json_object_object_get(json, member);
    if (type == NULL)
        return refuse(parser, "\"%s\" is missing", member);
    return parse_node(parser, type, namespace, node);
}

static Status parse_field(Parser *parser, json_object *json, const char *namespace,
                          AvroField *field)
{
    field->name = arena_copy_text(parser->arena, json_document_text(json, "name"));
    if (field->name == NULL)
        return refuse(parser, "every field needs a \"name\"");
    TRY(check_name(parser, field->name));
    if (parse_member(parser, json, "type", namespace, &field->node) != STATUS_OK ||
        parse_aliases(parser, json, "", &field->aliases) != STATUS_OK)
        return schema_wrap_place(parser->err, "field", field->name);
    json_object *default_value;
    if (json_object_object_get_ex(json, "default", &default_value))
        field->default_json = json_document_to_text(default_value, parser->arena).data;
    return STATUS_OK;
}

static Status parse_record(Parser *parser, json_object *json, const char *namespace, AvroNode *node)
{
    TRY(define(parser, json, &namespace, node));
    json_object *array;
    TRY(get_array(parser, json, "fields", &array));
    size_t count = json_object_array_length(array);
    AvroField *fields = ARENA_ARRAY(parser->arena, AvroField, count);
    bool is_empty = true;
    for (size_t i = 0; i < count; i++) {
        TRY(parse_field(parser, json_object_array_get_idx(array, i), namespace, &fields[i]));
        is_empty = is_empty && fields[i].node->is_empty;
    }
    for (size_t i = 0; i < count; i++) {
        if (!name_index_add_new(parser->arena, &node->field_names, fields[i].name))
            return refuse(parser, "there are two fields named %s",
                          schema_excerpt(fields[i].name).text);
    }
    node->fields = fields;
    node->field_count = count;
    node->is_empty = is_empty;
    node->is_map_entry = text_is(node->full_name, "io.confluent.connect.avro.MapEntry") ||
                         text_is(json_document_text(json, "connect.internal.type"), "MapEntry");
    return STATUS_OK;
}

static Status parse_enum(Parser *parser, json_object *json, const char *namespace, AvroNode *node)
{
    TRY(define(parser, json, &namespace, node));
    AvroNames names;
    TRY(parse_names(parser, json, "symbols", "", &names));
    Bytes *symbols = ARENA_ARRAY(parser->arena, Bytes, names.count);
    for (size_t i = 0; i < names.count; i++) {
        TRY(check_name(parser, names.items[i]));
        symbols[i] = bytes_of(names.items[i]);
    }
    const char *repeated = find_repeated(names.items, names.count);
    if (repeated != NULL)
        return refuse(parser, "there are two symbols named %s", schema_excerpt(repeated).text);
    node->symbols = symbols;
    node->symbol_count = names.count;
    node->has_default_symbol = json_document_text(json, "default") != NULL;
    return STATUS_OK;
}

static Status parse_fixed(Parser *parser, json_object *json, const char *namespace, AvroNode *node)
{
    TRY(define(parser, json, &namespace, node));
    json_object *size = json_object_object_get(json, "size");
    if (!json_object_is_type(size, json_type_int) || json_object_get_int64(size) < 0 ||
        json_object_get_int64(size) > AVRO_FIXED_MAX_BYTES)
        return refuse(parser, "\"size\" must be a whole number from 0 to %d", AVRO_FIXED_MAX_BYTES);
    node->size = (size_t)json_object_get_int64(size);
    node->is_empty = node->size == 0;
    return STATUS_OK;
}

/* Debezium's times are inferred as plain numbers, but a column of a time needs their unit. */
static const AvroTime *foreign_time(const char *connect_name, AvroKind kind, Arena *arena)
{
    const ConnectTime *known = connect_time_named(connect_name);
    if (known == NULL || (kind != AVRO_INT && kind != AVRO_LONG))
        return NULL;
    AvroTime *time = ARENA_NEW(arena, AvroTime);
    *time = (AvroTime){known->name, kind, known->meaning, known->ticks};
    return time;
}

/* Early versions of Kafka Connect wrote only their own name for a logical type. */
static void note_logical_type(json_object *json, Arena *arena, AvroNode *node)
{
    const char *name = json_document_text(json, "logicalType");
    const char *connect_name = name == NULL ? json_document_text(json, "connect.name") : NULL;
    bool holds_bytes = node->kind == AVRO_BYTES || (node->kind == AVRO_FIXED && node->size > 0 &&
                                                    node->size <= DECIMAL_MAX_PRECISION / 2);
    if (holds_bytes && text_is(name, "decimal"))
        node->decimal = connect_decimal_of(json_object_object_get(json, "precision"),
                                           json_object_object_get(json, "scale"), arena);
    else if (holds_bytes && text_is(connect_name, CONNECT_DECIMAL))
        node->decimal = connect_decimal_of_parameters(json, arena);
    node->is_uuid =
        text_is(name, "uuid") && (node->kind == AVRO_STRING || node->size == AVRO_UUID_BYTES);
    for (const AvroTime *time = avro_times; time->name != NULL; time++) {
        bool is_named = text_is(name, time->name) ||
                        (time->connect_name != NULL && text_is(connect_name, time->connect_name));
        if (is_named && time->kind == node->kind)
            node->time = time;
    }
    if (node->time == NULL)
        node->time = foreign_time(connect_name, node->kind, arena);
}

static Status parse_attributes(Parser *parser, json_object *json, const char *namespace,
                               AvroNode *node)
{
    switch (node->kind) {
    case AVRO_RECORD:
        return parse_record(parser, json, namespace, node);
    case AVRO_ENUM:
        return parse_enum(parser, json, namespace, node);
    case AVRO_FIXED:
        return parse_fixed(parser, json, namespace, node);
    case AVRO_ARRAY:
        return parse_member(parser, json, "items", namespace, &node->element);
    case AVRO_MAP:
        return parse_member(parser, json, "values", namespace, &node->element);
    default:
        node->is_empty = node->kind == AVRO_NULL;
        return STATUS_OK;
    }
}

static Status parse_union(Parser *parser, json_object *json, const char *namespace, AvroNode *node)
{
    size_t count = json_object_array_length(json);
    AvroField *branches = ARENA_ARRAY(parser->arena, AvroField, count);
    AvroField *shortened = ARENA_ARRAY(parser->arena, AvroField, count);
    for (size_t i = 0; i < count; i++) {
        const AvroNode *branch;
        TRY(parse_node(parser, json_object_array_get_idx(json, i), namespace, &branch));
        if (branch->kind == AVRO_UNION)
            return refuse(parser, "a union cannot be a branch of another");
        const char *name =
            branch->full_name != NULL ? branch->full_name : avro_kind_name(branch->kind);
        branches[i] = (AvroField){avro_field_name(name, parser->arena), branch};
        shortened[i] = (AvroField){avro_short_name(name), branch};
    }
    const char *repeated = find_repeated_field(branches, count, parser->arena);
    if (repeated != NULL)
        return refuse(parser, "a union has two branches of type %s", schema_excerpt(repeated).text);
    node->kind = AVRO_UNION;
    node->fields =
        find_repeated_field(shortened, count, parser->arena) == NULL ? shortened : branches;
    node->field_count = count;
    return STATUS_OK;
}

static Status resolve_name(Parser *parser, const char *name, const char *namespace,
                           const AvroNode **node)
{
    *node = find_named(parser, avro_qualify(name, namespace, parser->arena));
    if (*node == NULL)
        *node = find_named(parser, name);
    if (*node == NULL)
        return refuse(parser, "the type \"%s\" is not defined", schema_excerpt(name).text);
    return STATUS_OK;
}

static Status parse_node(Parser *parser, json_object *json, const char *namespace,
                         const AvroNode **node)
{
    AvroNode *made = ARENA_NEW(parser->arena, AvroNode);
    *node = made;
    if (json_object_is_type(json, json_type_array))
        return parse_union(parser, json, namespace, made);
    bool is_name = json_object_is_type(json, json_type_string);
    const char *type = is_name ? json_object_get_string(json) : json_document_text(json, "type");
    if (type == NULL)
        return refuse(parser,
                      "a type must be a name, an array, or an object that names a \"type\"");
    if (!is_name && strcmp(type, "error") == 0)
        made->kind = AVRO_RECORD;
    else if (!find_kind(type, is_name ? AVRO_STRING : AVRO_MAP, &made->kind))
        return resolve_name(parser, type, namespace, node);
    TRY(parse_attributes(parser, json, namespace, made));
    note_logical_type(json, parser->arena, made);
    return STATUS_OK;
}

static Status parse_text(Parser *parser, const SchemaText *text, AvroSchema *schema);

static Status parse_import(Parser *parser, const SchemaImport *import)
{
    for (size_t i = 0; i < parser->imported_texts.count; i++) {
        if (strcmp(parser->imported_texts.items[i], import->schema->text) == 0)
            return STATUS_OK;
    }
    VECTOR_PUSH_IN(parser->arena, &parser->imported_texts, import->schema->text);
    AvroSchema unused;
    if (parse_text(parser, import->schema, &unused) != STATUS_OK)
        return schema_wrap_place(parser->err, "reference", import->name);
    return STATUS_OK;
}

static Status parse_text(Parser *parser, const SchemaText *text, AvroSchema *schema)
{
    for (size_t i = 0; i < text->import_count; i++)
        TRY(parse_import(parser, &text->imports[i]));
    json_object *json;
    TRY(json_document_parse(bytes_of(text->text), &json, parser->err));
    Status status = parse_node(parser, json, "", &schema->root);
    if (status == STATUS_OK)
        schema->canonical = avro_canonical(json, parser->arena);
    json_object_put(json);
    return status;
}

Status avro_parse(const SchemaText *text, Arena *arena, AvroSchema *schema, Error *err)
{
    Parser parser = {
        .named = lh_kchar_table_new(JSON_OBJECT_DEF_HASH_ENTRIES, NULL),
        .arena = arena,
        .err = err,
    };
    CHECK(parser.named != NULL);
    Status status = parse_text(&parser, text, schema);
    lh_table_free(parser.named);
    return status;
}
