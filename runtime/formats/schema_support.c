#include "runtime/formats/schema_support.h"

#include "runtime/formats/json/writer.h"

const Type *schema_payload_type(Schema columns, bool unwrapped, Arena *arena)
{
    if (unwrapped)
        return columns.columns[0].type;
    TypeField *fields = ARENA_ARRAY(arena, TypeField, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        fields[i] = (TypeField){columns.columns[i].name, columns.columns[i].type};
    return type_struct(arena, fields, columns.count);
}

static bool map_keys_are_strings(const Type *type)
{
    if (type->kind == TYPE_MAP && type->key->kind != TYPE_STRING)
        return false;
    if (type->kind == TYPE_MAP || type->kind == TYPE_ARRAY)
        return map_keys_are_strings(type->element);
    for (size_t i = 0; i < type->field_count; i++) {
        if (!map_keys_are_strings(type->fields[i].type))
            return false;
    }
    return true;
}

Status schema_check_map_keys(const char *format_name, Schema columns, Error *err)
{
    for (size_t i = 0; i < columns.count; i++) {
        if (map_keys_are_strings(columns.columns[i].type))
            continue;
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "the %s format supports only maps with STRING keys, but column %s has another",
                   format_name, columns.columns[i].name);
        return error_hint(err, "Declare or cast the map's keys as STRING.");
    }
    return STATUS_OK;
}

void schema_quote_map_key(Buffer *out, size_t start)
{
    if (out->data[start] == '"')
        return;
    Buffer text = {0};
    buffer_append_bytes(&text, bytes_after(buffer_bytes(out), start));
    out->length = start;
    json_write_string(out, buffer_bytes(&text), JSON_STYLE_RECORD);
    buffer_free(&text);
}

void schema_fill_place(Error *err, const char *noun, const char *name)
{
    if (strlen(err->message) < sizeof err->message / 2)
        error_fill_context(err, "%s %s", noun, schema_excerpt(name).text);
}
