#include "runtime/formats/json_shape.h"

#include <ctype.h>

#include "base/hash_index.h"
#include "base/vector.h"
#include "runtime/formats/json_document.h"

enum {
    MOST_DEPTH = 16,          /* What lies deeper is read as text. */
    MOST_NESTED_FIELDS = 200, /* An object with more has data for its names. */
};

typedef enum ShapeKind {
    SHAPE_UNKNOWN,
    SHAPE_BOOLEAN,
    SHAPE_INTEGER,
    SHAPE_NUMBER,
    SHAPE_TEXT,
    SHAPE_ARRAY,
    SHAPE_OBJECT,
} ShapeKind;

typedef struct ShapeField {
    const char *name;
    JsonShape *shape;
} ShapeField;

struct JsonShape {
    Arena *arena;
    int depth;
    ShapeKind kind;
    JsonShape *element;
    VECTOR(ShapeField) fields; /* In the order in which they were first seen. */
    NameIndex names;
};

JsonShape *json_shape_new(Arena *arena)
{
    JsonShape *shape = ARENA_NEW(arena, JsonShape);
    shape->arena = arena;
    return shape;
}

static JsonShape *new_child(const JsonShape *parent)
{
    JsonShape *child = json_shape_new(parent->arena);
    child->depth = parent->depth + 1;
    return child;
}

static ShapeKind kind_of(json_object *document, int depth)
{
    switch (json_object_get_type(document)) {
    case json_type_null:
        return SHAPE_UNKNOWN;
    case json_type_boolean:
        return SHAPE_BOOLEAN;
    case json_type_int:
        return json_object_get_uint64(document) > INT64_MAX ? SHAPE_NUMBER : SHAPE_INTEGER;
    case json_type_double:
        return SHAPE_NUMBER;
    case json_type_array:
        return depth < MOST_DEPTH ? SHAPE_ARRAY : SHAPE_TEXT;
    case json_type_object:
        return depth < MOST_DEPTH ? SHAPE_OBJECT : SHAPE_TEXT;
    default:
        return SHAPE_TEXT;
    }
}

static bool is_numeric(ShapeKind kind)
{
    return kind == SHAPE_INTEGER || kind == SHAPE_NUMBER;
}

static ShapeKind widen(ShapeKind known, ShapeKind seen)
{
    if (known == SHAPE_UNKNOWN || known == seen)
        return seen;
    return is_numeric(known) && is_numeric(seen) ? SHAPE_NUMBER : SHAPE_TEXT;
}

static JsonShape *field_shape(JsonShape *object, const char *key, Buffer *name)
{
    name->length = 0;
    for (const char *next = key; *next != '\0'; next++)
        buffer_append_byte(name, (char)toupper((unsigned char)*next));
    int index = name_index_find(&object->names, buffer_text(name));
    if (index >= 0)
        return object->fields.items[index].shape;
    ShapeField field = {arena_copy_text(object->arena, buffer_text(name)), new_child(object)};
    name_index_add(object->arena, &object->names, field.name);
    VECTOR_PUSH_IN(object->arena, &object->fields, field);
    return field.shape;
}

static void add_members(JsonShape *shape, json_object *object)
{
    Buffer name = {0};
    JSON_DOCUMENT_EACH_MEMBER(object, member) {
        if (member.key[0] != '\0')
            json_shape_add(field_shape(shape, member.key, &name), member.val);
    }
    buffer_free(&name);
}

void json_shape_add(JsonShape *shape, json_object *document)
{
    ShapeKind seen = kind_of(document, shape->depth);
    if (seen == SHAPE_UNKNOWN)
        return;
    shape->kind = widen(shape->kind, seen);
    if (shape->kind == SHAPE_OBJECT)
        add_members(shape, document);
    if (shape->kind != SHAPE_ARRAY)
        return;
    if (shape->element == NULL)
        shape->element = new_child(shape);
    for (size_t i = 0; i < json_object_array_length(document); i++)
        json_shape_add(shape->element, json_object_array_get_idx(document, i));
}

static const Type *object_type(const JsonShape *shape)
{
    size_t count = shape->fields.count;
    if (count == 0 || (shape->depth > 0 && count > MOST_NESTED_FIELDS))
        return type_map(shape->arena, type_simple(TYPE_STRING), type_simple(TYPE_STRING));
    TypeField *fields = ARENA_ARRAY(shape->arena, TypeField, count);
    for (size_t i = 0; i < count; i++)
        fields[i] =
            (TypeField){shape->fields.items[i].name, json_shape_type(shape->fields.items[i].shape)};
    return type_struct(shape->arena, fields, count);
}

const Type *json_shape_type(const JsonShape *shape)
{
    switch (shape->kind) {
    case SHAPE_BOOLEAN:
        return type_simple(TYPE_BOOLEAN);
    case SHAPE_INTEGER:
        return type_simple(TYPE_BIGINT);
    case SHAPE_NUMBER:
        return type_simple(TYPE_DOUBLE);
    case SHAPE_ARRAY:
        return type_array(shape->arena, json_shape_type(shape->element));
    case SHAPE_OBJECT:
        return object_type(shape);
    default:
        return type_simple(TYPE_STRING);
    }
}
