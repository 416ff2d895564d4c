/* Between payloads and the documents that clients and tests see. Both are JSON, but a document has
 * every property and shows every map as an object, and a payload has the schema's spellings. */
#include "base/check.h"
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/json_schema/json_schema.h"
#include "runtime/formats/loose_names.h"

typedef struct Copying {
    Arena *scratch;
    Buffer *out;
    Error *err;
} Copying;

typedef Status Copier(Copying *copying, const JsonShape *shape, json_object *json);

/* The branch that the value belongs to; or the shape itself, if it is no union or none fits. */
static const JsonShape *branch_for(const JsonShape *shape, json_object *json, Arena *scratch)
{
    if (shape->branch_count < 2)
        return json_shape_without_null(shape);
    JsonScanner scanner = json_scanner(json_document_to_text(json, scratch));
    JsonToken token;
    int index =
        json_scan_value(&scanner, &token) ? json_shape_choose_branch(shape, token, scratch) : -1;
    return index >= 0 ? shape->branches[index] : shape;
}

/* Anything but the first in its brackets follows a comma. */
static void separate(Buffer *out)
{
    char last = out->data[out->length - 1];
    if (last != '{' && last != '[')
        buffer_append_byte(out, ',');
}

static void append_name(Buffer *out, const char *name)
{
    separate(out);
    json_write_string(out, bytes_of(name), JSON_STYLE_RECORD);
    buffer_append_byte(out, ':');
}

static Status copy_array(Copying *copying, const JsonShape *shape, json_object *array, Copier *copy)
{
    buffer_append_byte(copying->out, '[');
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        separate(copying->out);
        if (copy(copying, shape->element, json_object_array_get_idx(array, i)) != STATUS_OK)
            return error_wrap(copying->err, "element %zu", i + 1);
    }
    buffer_append_byte(copying->out, ']');
    return STATUS_OK;
}

static Status copy_map(Copying *copying, const JsonShape *shape, json_object *object, Copier *copy)
{
    buffer_append_byte(copying->out, '{');
    JSON_DOCUMENT_EACH_MEMBER(object, member) {
        append_name(copying->out, member.key);
        if (copy(copying, shape->element, member.val) != STATUS_OK)
            return schema_wrap_place(copying->err, "entry", member.key);
    }
    buffer_append_byte(copying->out, '}');
    return STATUS_OK;
}

/* From a document */

static Status write_value(Copying *copying, const JsonShape *shape, json_object *json);

static Status write_object(Copying *copying, const JsonShape *shape, json_object *object)
{
    const MatchedMember *members = loose_names_match_members(
        &shape->property_names, object, loose_names_differ_only_in_case, copying->scratch);
    buffer_append_byte(copying->out, '{');
    for (size_t i = 0; i < shape->property_count; i++) {
        const JsonProperty *property = &shape->properties[i];
        json_object *member = members[i].json;
        if (members[i].is_found && (member != NULL || property->shape->is_nullable)) {
            append_name(copying->out, property->name);
            if (write_value(copying, property->shape, member) != STATUS_OK)
                return schema_wrap_place(copying->err, "property", property->name);
        } else if (property->default_json != NULL || property->shape->is_nullable) {
            append_name(copying->out, property->name);
            buffer_append_text(copying->out,
                               property->default_json != NULL ? property->default_json : "null");
        } else if (property->is_required) {
            return error_set(copying->err, ERROR_RECORD, "the property %s needs a value",
                             schema_excerpt(property->name).text);
        }
    }
    buffer_append_byte(copying->out, '}');
    return STATUS_OK;
}

static Status write_entry(Copying *copying, const JsonShape *shape, json_object *key,
                          json_object *value)
{
    separate(copying->out);
    buffer_append_text(copying->out, "{\"key\":");
    TRY(write_value(copying, shape->key, key));
    buffer_append_text(copying->out, ",\"value\":");
    TRY(write_value(copying, shape->element, value));
    buffer_append_byte(copying->out, '}');
    return STATUS_OK;
}

static Status write_entries_of_object(Copying *copying, const JsonShape *shape, json_object *object)
{
    buffer_append_byte(copying->out, '[');
    JSON_DOCUMENT_EACH_MEMBER(object, member) {
        json_object *key = json_object_new_string(member.key);
        CHECK(key != NULL);
        Status status = write_entry(copying, shape, key, member.val);
        json_object_put(key);
        if (status != STATUS_OK)
            return schema_wrap_place(copying->err, "entry", member.key);
    }
    buffer_append_byte(copying->out, ']');
    return STATUS_OK;
}

static bool is_entry_list(json_object *json)
{
    if (!json_object_is_type(json, json_type_array))
        return false;
    for (size_t i = 0; i < json_object_array_length(json); i++) {
        if (!json_object_object_get_ex(json_object_array_get_idx(json, i), "key", NULL))
            return false;
    }
    return true;
}

static Status write_entry_list(Copying *copying, const JsonShape *shape, json_object *array)
{
    buffer_append_byte(copying->out, '[');
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        json_object *entry = json_object_array_get_idx(array, i);
        if (write_entry(copying, shape, json_object_object_get(entry, "key"),
                        json_object_object_get(entry, "value")) != STATUS_OK)
            return error_wrap(copying->err, "entry %zu", i + 1);
    }
    buffer_append_byte(copying->out, ']');
    return STATUS_OK;
}

/* A plain number keeps its digits, since a DECIMAL column may read it. */
static Status write_scalar(Copying *copying, const JsonShape *shape, json_object *json)
{
    Value value;
    TRY(json_document_to_value(json, shape->scalar, copying->scratch, &value, copying->err));
    if (shape->symbol_count > 0 && !json_shape_allows_symbol(shape, value_bytes(value)))
        return json_shape_refuse_symbol(value_bytes(value), copying->err);
    if (shape->scalar->kind == TYPE_DOUBLE && !json_object_is_type(json, json_type_string))
        json_document_print(copying->out, json);
    else
        json_write_value(copying->out, shape->scalar, value, JSON_STYLE_RECORD);
    return STATUS_OK;
}

static Status write_value(Copying *copying, const JsonShape *shape, json_object *json)
{
    if (json != NULL)
        shape = branch_for(shape, json, copying->scratch);
    bool is_object = json_object_is_type(json, json_type_object);
    bool is_free_object =
        is_object && shape->kind == SHAPE_OBJECT && shape->property_count == 0 && !shape->is_closed;
    if (shape->kind == SHAPE_ANY || is_free_object || (json == NULL && shape->is_nullable)) {
        json_document_print(copying->out, json);
        return STATUS_OK;
    }
    if (shape->scalar != NULL && json != NULL)
        return write_scalar(copying, shape, json);
    if (shape->kind == SHAPE_OBJECT && is_object)
        return write_object(copying, shape, json);
    if (shape->kind == SHAPE_MAP && is_object)
        return copy_map(copying, shape, json, write_value);
    if (shape->kind == SHAPE_ENTRIES && is_object)
        return write_entries_of_object(copying, shape, json);
    if (shape->kind == SHAPE_ENTRIES && is_entry_list(json))
        return write_entry_list(copying, shape, json);
    if (shape->kind == SHAPE_ARRAY && json_object_is_type(json, json_type_array))
        return copy_array(copying, shape, json, write_value);
    return error_set(copying->err, ERROR_RECORD, "cannot write %s as the schema's %s",
                     json_document_excerpt(json).text, json_shape_kind_name(shape));
}

Status json_schema_read_document(const JsonShape *root, json_object *document, Arena *scratch,
                                 Buffer *out, Error *err)
{
    return write_value(&(Copying){scratch, out, err}, root, document);
}

/* To a document. What does not fit the schema is shown as it is. */

static Status print_value(Copying *copying, const JsonShape *shape, json_object *json);

static Status print_object(Copying *copying, const JsonShape *shape, json_object *object)
{
    buffer_append_byte(copying->out, '{');
    for (size_t i = 0; i < shape->property_count; i++) {
        const JsonProperty *property = &shape->properties[i];
        append_name(copying->out, property->name);
        TRY(print_value(copying, property->shape, json_object_object_get(object, property->name)));
    }
    JSON_DOCUMENT_EACH_MEMBER(object, member) {
        if (json_shape_property(shape, bytes_of(member.key)) != NULL)
            continue;
        append_name(copying->out, member.key);
        json_document_print(copying->out, member.val);
    }
    buffer_append_byte(copying->out, '}');
    return STATUS_OK;
}

static Status print_entries(Copying *copying, const JsonShape *shape, json_object *array)
{
    buffer_append_byte(copying->out, '{');
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        json_object *entry = json_object_array_get_idx(array, i);
        separate(copying->out);
        size_t start = copying->out->length;
        json_document_print(copying->out, json_object_object_get(entry, "key"));
        schema_quote_map_key(copying->out, start);
        buffer_append_byte(copying->out, ':');
        TRY(print_value(copying, shape->element, json_object_object_get(entry, "value")));
    }
    buffer_append_byte(copying->out, '}');
    return STATUS_OK;
}

static Status print_value(Copying *copying, const JsonShape *shape, json_object *json)
{
    shape = branch_for(shape, json, copying->scratch);
    bool is_object = json_object_is_type(json, json_type_object);
    if (shape->kind == SHAPE_OBJECT && is_object)
        return print_object(copying, shape, json);
    if (shape->key != NULL && is_object)
        return copy_map(copying, shape, json, print_value);
    if (shape->kind == SHAPE_ENTRIES && is_entry_list(json))
        return print_entries(copying, shape, json);
    if (shape->kind == SHAPE_ARRAY && json_object_is_type(json, json_type_array))
        return copy_array(copying, shape, json, print_value);
    json_document_print(copying->out, json);
    return STATUS_OK;
}

Status json_schema_print_document(const JsonShape *root, Bytes payload, Arena *scratch, Buffer *out,
                                  Error *err)
{
    json_object *json;
    TRY(json_document_parse(payload, &json, err));
    Status status = print_value(&(Copying){scratch, out, err}, root, json);
    json_object_put(json);
    return status;
}
