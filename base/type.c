#include "base/type.h"

#include "base/check.h"

enum {
    FEW_FIELDS = 16 /* So many are searched as fast as they are looked up. */
};

const Type *type_simple(TypeKind kind)
{
    static const Type simple[] = {
        [TYPE_NULL] = {.kind = TYPE_NULL},     [TYPE_BOOLEAN] = {.kind = TYPE_BOOLEAN},
        [TYPE_INT] = {.kind = TYPE_INT},       [TYPE_BIGINT] = {.kind = TYPE_BIGINT},
        [TYPE_DOUBLE] = {.kind = TYPE_DOUBLE}, [TYPE_STRING] = {.kind = TYPE_STRING},
        [TYPE_BYTES] = {.kind = TYPE_BYTES},   [TYPE_DATE] = {.kind = TYPE_DATE},
        [TYPE_TIME] = {.kind = TYPE_TIME},     [TYPE_TIMESTAMP] = {.kind = TYPE_TIMESTAMP},
    };
    CHECK(kind < COUNT_OF(simple) && simple[kind].kind == kind);
    return &simple[kind];
}

static void count_inner(Type *type, const Type *inner)
{
    if (inner == NULL)
        return;
    uint64_t parts = (uint64_t)type->parts_inside + 1 + inner->parts_inside;
    type->parts_inside = parts < UINT32_MAX ? (uint32_t)parts : UINT32_MAX;
    if (inner->levels_inside >= type->levels_inside)
        type->levels_inside = inner->levels_inside + 1;
}

static const NameIndex *index_fields(Arena *arena, const Type *type)
{
    NameIndex *index = ARENA_NEW(arena, NameIndex);
    for (size_t i = 0; i < type->field_count; i++)
        name_index_add(arena, index, type->fields[i].name);
    return index;
}

static const Type *type_new(Arena *arena, Type parts)
{
    Type *type = ARENA_NEW(arena, Type);
    *type = parts;
    count_inner(type, type->key);
    count_inner(type, type->element);
    for (size_t i = 0; i < type->field_count; i++)
        count_inner(type, type->fields[i].type);
    if (type->field_count > FEW_FIELDS)
        type->field_index = index_fields(arena, type);
    return type;
}

const Type *type_decimal(Arena *arena, int precision, int scale)
{
    return type_new(arena, (Type){.kind = TYPE_DECIMAL, .precision = precision, .scale = scale});
}

const Type *type_array(Arena *arena, const Type *element)
{
    return type_new(arena, (Type){.kind = TYPE_ARRAY, .element = element});
}

const Type *type_map(Arena *arena, const Type *key, const Type *value)
{
    return type_new(arena, (Type){.kind = TYPE_MAP, .key = key, .element = value});
}

const Type *type_struct(Arena *arena, const TypeField *fields, size_t field_count)
{
    return type_new(arena,
                    (Type){.kind = TYPE_STRUCT, .fields = fields, .field_count = field_count});
}

int type_find_field(const Type *type, const char *name)
{
    if (type->field_index != NULL)
        return name_index_find(type->field_index, name);
    for (size_t i = 0; i < type->field_count; i++) {
        if (strcmp(type->fields[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

const Type *type_copy(Arena *arena, const Type *type)
{
    switch (type->kind) {
    case TYPE_DECIMAL:
        return type_decimal(arena, type->precision, type->scale);
    case TYPE_ARRAY:
        return type_array(arena, type_copy(arena, type->element));
    case TYPE_MAP:
        return type_map(arena, type_copy(arena, type->key), type_copy(arena, type->element));
    case TYPE_STRUCT: {
        TypeField *fields = ARENA_ARRAY(arena, TypeField, type->field_count);
        for (size_t i = 0; i < type->field_count; i++) {
            fields[i].name = arena_copy_text(arena, type->fields[i].name);
            fields[i].type = type_copy(arena, type->fields[i].type);
        }
        return type_struct(arena, fields, type->field_count);
    }
    default:
        return type_simple(type->kind);
    }
}

static bool same_fields(const Type *a, const Type *b)
{
    if (a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++) {
        if (strcmp(a->fields[i].name, b->fields[i].name) != 0 ||
            !type_equal(a->fields[i].type, b->fields[i].type))
            return false;
    }
    return true;
}

bool type_equal(const Type *a, const Type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TYPE_DECIMAL:
        return a->precision == b->precision && a->scale == b->scale;
    case TYPE_ARRAY:
        return type_equal(a->element, b->element);
    case TYPE_MAP:
        return type_equal(a->key, b->key) && type_equal(a->element, b->element);
    case TYPE_STRUCT:
        return same_fields(a, b);
    default:
        return true;
    }
}

const char *type_kind_name(TypeKind kind)
{
    static const char *const names[] = {
        [TYPE_NULL] = "NULL",     [TYPE_BOOLEAN] = "BOOLEAN",     [TYPE_INT] = "INTEGER",
        [TYPE_BIGINT] = "BIGINT", [TYPE_DOUBLE] = "DOUBLE",       [TYPE_DECIMAL] = "DECIMAL",
        [TYPE_STRING] = "STRING", [TYPE_BYTES] = "BYTES",         [TYPE_DATE] = "DATE",
        [TYPE_TIME] = "TIME",     [TYPE_TIMESTAMP] = "TIMESTAMP", [TYPE_ARRAY] = "ARRAY",
        [TYPE_MAP] = "MAP",       [TYPE_STRUCT] = "STRUCT",
    };
    return names[kind];
}

void name_print_quoted(Buffer *out, const char *name)
{
    buffer_append_byte(out, '`');
    for (; *name != '\0'; name++) {
        if (*name == '`')
            buffer_append_byte(out, '`');
        buffer_append_byte(out, (uint8_t)*name);
    }
    buffer_append_byte(out, '`');
}

void type_print(Buffer *out, const Type *type)
{
    buffer_append_text(out, type_kind_name(type->kind));
    if (type->kind == TYPE_DECIMAL)
        buffer_append_format(out, "(%d, %d)", type->precision, type->scale);
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_MAP && type->kind != TYPE_STRUCT)
        return;

    buffer_append_byte(out, '<');
    if (type->key != NULL) {
        type_print(out, type->key);
        buffer_append_text(out, ", ");
    }
    if (type->element != NULL)
        type_print(out, type->element);
    for (size_t i = 0; i < type->field_count; i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        name_print_quoted(out, type->fields[i].name);
        buffer_append_byte(out, ' ');
        type_print(out, type->fields[i].type);
    }
    buffer_append_byte(out, '>');
}

const char *type_text(Arena *arena, const Type *type)
{
    Buffer printed = {0};
    type_print(&printed, type);
    const char *text = arena_copy_bytes(arena, buffer_bytes(&printed)).data;
    buffer_free(&printed);
    return text;
}
