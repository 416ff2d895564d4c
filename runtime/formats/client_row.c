#include "runtime/formats/client_row.h"

#include <ctype.h>

#include "runtime/formats/field.h"
#include "runtime/formats/map_entries.h"

const char *client_name_fold(Arena *arena, Bytes name)
{
    if (name.length >= 2 && (name.data[0] == '`' || name.data[0] == '"') &&
        name.data[name.length - 1] == name.data[0])
        return arena_copy_bytes(arena, (Bytes){name.data + 1, name.length - 2}).data;
    char *folded = ARENA_ARRAY(arena, char, name.length + 1);
    for (size_t i = 0; i < name.length; i++)
        folded[i] = (char)toupper((unsigned char)name.data[i]);
    return folded;
}

static Status read_value(json_object *json, const Type *type, Arena *arena, Value *value,
                         Error *err);

static Status read_array(json_object *json, const Type *type, Arena *arena, Value *value,
                         Error *err)
{
    size_t count = json_object_array_length(json);
    Value *items = ARENA_ARRAY(arena, Value, count);
    for (size_t i = 0; i < count; i++)
        TRY(read_value(json_object_array_get_idx(json, i), type->element, arena, &items[i], err));
    *value = value_from_items(items, count);
    return STATUS_OK;
}

static Status read_map(json_object *json, const Type *type, Arena *arena, Value *value, Error *err)
{
    size_t count = (size_t)json_object_object_length(json);
    Value *items = ARENA_ARRAY(arena, Value, 2 * count);
    Value *entry = items;
    JSON_DOCUMENT_EACH_MEMBER(json, member) {
        Bytes key = arena_copy_bytes(arena, bytes_of(member.key));
        if (!field_parse(key, type->key, arena, &entry[0]))
            return field_mismatch(err, key, type->key);
        TRY(read_value(member.val, type->element, arena, &entry[1], err));
        entry += 2;
    }
    if (type->key->kind == TYPE_BYTES) /* Two texts may stand for the same bytes. */
        count = map_drop_repeated_keys(items, count, arena);
    *value = value_from_items(items, count);
    return STATUS_OK;
}

static Status read_struct(json_object *json, const Type *type, Arena *arena, Value *value,
                          Error *err)
{
    Value *fields = ARENA_ARRAY(arena, Value, type->field_count);
    JSON_DOCUMENT_EACH_MEMBER(json, member) {
        int at = type_find_field(type, client_name_fold(arena, bytes_of(member.key)));
        if (at >= 0 &&
            read_value(member.val, type->fields[at].type, arena, &fields[at], err) != STATUS_OK)
            return error_wrap(err, "field %s", type->fields[at].name);
    }
    *value = value_from_items(fields, type->field_count);
    return STATUS_OK;
}

static Status read_value(json_object *json, const Type *type, Arena *arena, Value *value,
                         Error *err)
{
    *value = VALUE_NULL;
    if (json == NULL)
        return STATUS_OK;
    bool is_array = json_object_is_type(json, json_type_array);
    bool is_object = json_object_is_type(json, json_type_object);
    if (is_array && type->kind == TYPE_ARRAY)
        return read_array(json, type, arena, value, err);
    if (is_object && type->kind == TYPE_MAP)
        return read_map(json, type, arena, value, err);
    if (is_object && type->kind == TYPE_STRUCT)
        return read_struct(json, type, arena, value, err);
    if (is_array || is_object)
        return field_mismatch(err, json_document_to_text(json, arena), type);
    return json_document_to_value(json, type, arena, value, err);
}

Status client_row_read(json_object *row, Schema schema, const NameIndex *index, Arena *arena,
                       Value *values, bool *is_named, Error *err)
{
    if (!json_object_is_type(row, json_type_object))
        return error_set(err, ERROR_RECORD, "a row must be a JSON object");
    JSON_DOCUMENT_EACH_MEMBER(row, member) {
        int at = name_index_find(index, client_name_fold(arena, bytes_of(member.key)));
        if (at < 0)
            continue;
        is_named[at] = true;
        if (read_value(member.val, schema.columns[at].type, arena, &values[at], err) != STATUS_OK)
            return error_wrap(err, "column %s", schema.columns[at].name);
    }
    return STATUS_OK;
}
