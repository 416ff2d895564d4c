#include "planner/inference.h"

#include <ctype.h>

#include "planner/refusal.h"

static const char *upper_case(Arena *arena, const char *name)
{
    size_t length = strlen(name);
    char *upper = ARENA_ARRAY(arena, char, length + 1);
    for (size_t i = 0; i < length; i++)
        upper[i] = (char)toupper((unsigned char)name[i]);
    return upper;
}

static Status upper_case_names(const Type *type, Arena *arena, const Type **result, Error *err)
{
    Type *copy = ARENA_NEW(arena, Type);
    *copy = *type;
    *result = copy;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_MAP)
        return upper_case_names(type->element, arena, &copy->element, err);
    if (type->kind != TYPE_STRUCT)
        return STATUS_OK;
    TypeField *fields = ARENA_ARRAY(arena, TypeField, type->field_count);
    copy->fields = fields;
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i].name = upper_case(arena, type->fields[i].name);
        TRY(upper_case_names(type->fields[i].type, arena, &fields[i].type, err));
        for (size_t j = 0; j < i; j++) {
            if (strcmp(fields[j].name, fields[i].name) == 0)
                return refuse(err, (Span){0},
                              "With KEY_SCHEMA_ID or VALUE_SCHEMA_ID, names keep their case.",
                              "the fields %s and %s differ only in case", type->fields[j].name,
                              type->fields[i].name);
        }
    }
    return STATUS_OK;
}

Status inference_columns(const Type *type, const FormatSpec *spec, ColumnRole role, Arena *arena,
                         Schema *columns, Error *err)
{
    type = type_copy(arena, type);
    if (spec->schema_id == 0)
        TRY(upper_case_names(type, arena, &type, err));
    if (!spec->unwrapped && type->kind != TYPE_STRUCT)
        return refuse(err, (Span){0}, "WRAP_SINGLE_VALUE=false makes it the only value column.",
                      "its schema is a bare %s, and not a record", type_text(arena, type));
    size_t count = spec->unwrapped ? 1 : type->field_count;
    if (count == 0)
        return error_set(err, ERROR_STATEMENT, "its schema has no fields");
    Column *made = ARENA_ARRAY(arena, Column, count);
    for (size_t i = 0; i < count; i++) {
        made[i] = spec->unwrapped ? (Column){role == COLUMN_KEY ? "ROWKEY" : "ROWVAL", type, role}
                                  : (Column){type->fields[i].name, type->fields[i].type, role};
    }
    *columns = (Schema){made, count};
    return STATUS_OK;
}

Status inference_check_sink(Schema registered, Schema columns, const FormatSpec *spec, Arena *arena,
                            Error *err)
{
    static const char hint[] = "Select the schema's fields in its order, with their names in "
                               "backticks, using AS and CAST as needed.";
    for (size_t i = 0; i < columns.count; i++) {
        const Column *given = &columns.columns[i];
        const char *type = type_text(arena, given->type);
        if (i >= registered.count)
            return refuse(err, (Span){0}, hint, "its schema has no field left for `%s` %s",
                          given->name, type);
        const Column *wanted = &registered.columns[i];
        if (!type_equal(given->type, wanted->type) ||
            (!spec->unwrapped && strcmp(given->name, wanted->name) != 0))
            return refuse(err, (Span){0}, hint,
                          "the query has `%s` %s where the schema has `%s` %s", given->name, type,
                          wanted->name, type_text(arena, wanted->type));
    }
    return STATUS_OK;
}
