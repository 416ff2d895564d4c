#include "runtime/formats/avro/schema.h"

#include <ctype.h>
#include <strings.h>

#include "base/text_number.h"
#include "runtime/formats/connect.h"
#include "runtime/formats/loose_names.h"

const AvroTime avro_times[] = {
    {"date", AVRO_INT, TYPE_DATE, 1, CONNECT_DATE},
    {"time-millis", AVRO_INT, TYPE_TIME, 1, CONNECT_TIME},
    {"time-micros", AVRO_LONG, TYPE_TIME, 1000, NULL},
    {"timestamp-millis", AVRO_LONG, TYPE_TIMESTAMP, 1, CONNECT_TIMESTAMP},
    {"timestamp-micros", AVRO_LONG, TYPE_TIMESTAMP, 1000, NULL},
    {"timestamp-nanos", AVRO_LONG, TYPE_TIMESTAMP, 1000000, NULL},
    {"local-timestamp-millis", AVRO_LONG, TYPE_TIMESTAMP, 1, NULL},
    {"local-timestamp-micros", AVRO_LONG, TYPE_TIMESTAMP, 1000, NULL},
    {"local-timestamp-nanos", AVRO_LONG, TYPE_TIMESTAMP, 1000000, NULL},
    {0},
};

const AvroTime *avro_time_for(TypeKind kind)
{
    const AvroTime *time = avro_times;
    while (time->meaning != kind)
        time++;
    return time;
}

const char *avro_kind_name(AvroKind kind)
{
    static const char *const names[] = {
        [AVRO_NULL] = "null",   [AVRO_BOOLEAN] = "boolean", [AVRO_INT] = "int",
        [AVRO_LONG] = "long",   [AVRO_FLOAT] = "float",     [AVRO_DOUBLE] = "double",
        [AVRO_BYTES] = "bytes", [AVRO_STRING] = "string",   [AVRO_RECORD] = "record",
        [AVRO_ENUM] = "enum",   [AVRO_FIXED] = "fixed",     [AVRO_ARRAY] = "array",
        [AVRO_MAP] = "map",     [AVRO_UNION] = "union",
    };
    return names[kind];
}

const char *avro_node_name(const AvroNode *node)
{
    if (node->decimal != NULL)
        return "decimal";
    if (node->is_uuid)
        return "uuid";
    return node->time != NULL ? node->time->name : avro_kind_name(node->kind);
}

const char *avro_short_name(const char *full_name)
{
    const char *dot = strrchr(full_name, '.');
    return dot != NULL ? dot + 1 : full_name;
}

const char *avro_qualify(const char *name, const char *namespace, Arena *arena)
{
    if (strchr(name, '.') != NULL || namespace[0] == '\0')
        return arena_copy_text(arena, name);
    return arena_format(arena, "%s.%s", namespace, name);
}

const char *avro_namespace_of(const char *full_name, Arena *arena)
{
    size_t prefix = (size_t)(avro_short_name(full_name) - full_name);
    return arena_copy_bytes(arena, (Bytes){full_name, prefix > 0 ? prefix - 1 : 0}).data;
}

bool avro_name_is_valid(Bytes name)
{
    for (size_t i = 0; i < name.length; i++) {
        /* The specification allows only ASCII, but Java takes the letters of any script. */
        uint8_t lower = (uint8_t)name.data[i] | 0x20;
        bool is_letter = (lower >= 'a' && lower <= 'z') || lower >= 0x80 || name.data[i] == '_';
        if (!is_letter && (i == 0 || !text_is_digit(name.data[i])))
            return false;
    }
    return name.length > 0;
}

const Type *avro_scalar_type(const AvroNode *node)
{
    switch (node->kind) {
    case AVRO_BOOLEAN:
        return type_simple(TYPE_BOOLEAN);
    case AVRO_INT:
        return type_simple(TYPE_INT);
    case AVRO_LONG:
        return type_simple(TYPE_BIGINT);
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        return type_simple(TYPE_DOUBLE);
    case AVRO_BYTES:
    case AVRO_FIXED:
        return node->decimal != NULL ? node->decimal : type_simple(TYPE_BYTES);
    case AVRO_STRING:
    case AVRO_ENUM:
        return type_simple(TYPE_STRING);
    default:
        return NULL;
    }
}

int avro_null_branch(const AvroNode *node)
{
    for (size_t i = 0; node->kind == AVRO_UNION && i < node->field_count; i++) {
        if (node->fields[i].node->kind == AVRO_NULL)
            return (int)i;
    }
    return -1;
}

const AvroNode *avro_without_null(const AvroNode *node)
{
    int null_branch = avro_null_branch(node);
    return null_branch >= 0 && node->field_count == 2 ? node->fields[1 - null_branch].node : node;
}

bool avro_is_entry_array(const AvroNode *node)
{
    const AvroNode *entry = node->element;
    return node->kind == AVRO_ARRAY && entry->kind == AVRO_RECORD && entry->field_count == 2 &&
           strcmp(entry->fields[0].name, "key") == 0 && strcmp(entry->fields[1].name, "value") == 0;
}

bool avro_is_map(const AvroNode *node)
{
    return node->kind == AVRO_MAP || (avro_is_entry_array(node) && node->element->is_map_entry);
}

const AvroNode *avro_map_key(const AvroNode *node)
{
    static const AvroNode string = {.kind = AVRO_STRING};
    return node->kind == AVRO_MAP ? &string : node->element->fields[0].node;
}

const AvroNode *avro_map_value(const AvroNode *node)
{
    return node->kind == AVRO_MAP ? node->element : node->element->fields[1].node;
}

int avro_find_symbol(const AvroNode *node, Bytes symbol)
{
    for (size_t i = 0; i < node->symbol_count; i++) {
        if (bytes_equal(node->symbols[i], symbol))
            return (int)i;
    }
    return -1;
}

const char *avro_field_name(const char *column_name, Arena *arena)
{
    char *name = (char *)arena_copy_text(arena, column_name);
    for (char *at = name; (at = strpbrk(at, ".-")) != NULL;)
        *at = '_';
    return name;
}

bool avro_names_are_alike(const char *given, const char *field_name)
{
    for (; *given != '\0'; given++, field_name++) {
        bool is_replaced = (*given == '.' || *given == '-') && *field_name == '_';
        if (!is_replaced && tolower((uint8_t)*given) != tolower((uint8_t)*field_name))
            return false;
    }
    return *field_name == '\0';
}

typedef enum Likeness {
    SAME_SPELLING,
    SAME_AS_GENERATED,
    SAME_IN_ANY_CASE,
    SAME_BUT_FOR_SEPARATORS,
    SAME_AS_ALIAS,
} Likeness;

static bool names_match(const char *field_name, const char *name, const char *generated_name,
                        Likeness likeness)
{
    if (likeness <= SAME_AS_GENERATED)
        return strcmp(field_name, likeness == SAME_SPELLING ? name : generated_name) == 0;
    if (likeness == SAME_IN_ANY_CASE)
        return strcasecmp(field_name, name) == 0;
    return avro_names_are_alike(name, field_name);
}

/* The fields of a STRUCT. */
typedef struct Unpaired {
    const TypeField *fields;
    const char **generated_names; /* NULL for one that has been paired. */
    HashIndex index;
} Unpaired;

static int take_named(Unpaired *unpaired, const char *wanted, Likeness likeness)
{
    uint64_t hash = loose_name_hash(wanted);
    for (int i = -1; (i = hash_index_next(&unpaired->index, hash, i)) >= 0;) {
        const char *generated = unpaired->generated_names[i];
        if (generated != NULL &&
            names_match(wanted, unpaired->fields[i].name, generated, likeness)) {
            unpaired->generated_names[i] = NULL;
            return i;
        }
    }
    return -1;
}

static int take_partner(Unpaired *unpaired, const AvroField *field, Likeness likeness)
{
    if (likeness != SAME_AS_ALIAS)
        return take_named(unpaired, field->name, likeness);
    int partner = -1;
    for (size_t i = 0; i < field->aliases.count && partner < 0; i++)
        partner = take_named(unpaired, field->aliases.items[i], likeness);
    return partner;
}

int *avro_match_fields(const AvroNode *node, const Type *type, Arena *arena)
{
    int *partners = ARENA_ARRAY(arena, int, node->field_count);
    for (size_t i = 0; i < node->field_count; i++)
        partners[i] = -1;
    Unpaired unpaired = {type->fields, ARENA_ARRAY(arena, const char *, type->field_count)};
    for (size_t j = 0; j < type->field_count; j++) {
        unpaired.generated_names[j] = avro_field_name(type->fields[j].name, arena);
        hash_index_add(arena, &unpaired.index, loose_name_hash(type->fields[j].name));
    }

    for (Likeness likeness = SAME_SPELLING; likeness <= SAME_AS_ALIAS; likeness++) {
        for (size_t i = 0; i < node->field_count; i++) {
            if (partners[i] < 0)
                partners[i] = take_partner(&unpaired, &node->fields[i], likeness);
        }
    }
    return partners;
}
