/* Writes a JSON document as Avro: a record that a client or a test gave, or a field's default. */
#include "base/check.h"
#include "base/wire.h"
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/avro/scalar.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/loose_names.h"

typedef struct Writing {
    bool is_default; /* In a default, bytes are the characters U+0000 to U+00FF, not base64. */
    bool is_strict;  /* A branch is being tried, so nothing may be converted or dropped. */
    int depth;
    /* Trying branches, and filling in defaults, can multiply the work that a document asks for. */
    int visits_left;
    Arena *scratch;
    Buffer *out;
    size_t start; /* Of this value in `out`. */
    Error *err;
} Writing;

enum {
    VISITS_MAX = 4000000,
    OUTPUT_MAX_BYTES = 64 << 20, /* Defaults within defaults can multiply the output too. */
};

static Status write_value(Writing *writing, const AvroNode *node, json_object *document);

static Status refuse(Writing *writing, const AvroNode *node, json_object *document)
{
    return error_set(writing->err, ERROR_RECORD, "cannot write %s as an Avro %s",
                     json_document_excerpt(document).text, avro_node_name(node));
}

static bool is_natural(const Type *type, json_object *document)
{
    switch (json_object_get_type(document)) {
    case json_type_boolean:
        return type->kind == TYPE_BOOLEAN;
    case json_type_int:
    case json_type_double:
        return type->kind >= TYPE_INT && type->kind <= TYPE_DECIMAL;
    case json_type_string:
        return type->kind == TYPE_STRING || type->kind == TYPE_BYTES;
    default:
        return false;
    }
}

static bool parse_default_bytes(json_object *document, Arena *scratch, Value *value)
{
    if (!json_object_is_type(document, json_type_string))
        return false;
    Bytes text = json_document_string(document);
    char *bytes = arena_allocate(scratch, text.length);
    size_t length = 0;
    while (text.length > 0) {
        uint32_t code_point;
        size_t taken = utf8_decode(text, &code_point);
        if (taken == 0 || code_point > UINT8_MAX)
            return false;
        bytes[length++] = (char)code_point;
        text = bytes_after(text, taken);
    }
    *value = value_from_bytes((Bytes){bytes, length});
    return true;
}

static Status write_scalar(Writing *writing, const AvroNode *node, json_object *document)
{
    const Type *type = avro_scalar_type(node);
    Value value;
    if (writing->is_default && (node->kind == AVRO_BYTES || node->kind == AVRO_FIXED)) {
        type = type_simple(TYPE_BYTES);
        if (!parse_default_bytes(document, writing->scratch, &value))
            return refuse(writing, node, document);
    } else if (document == NULL || (writing->is_strict && !is_natural(type, document))) {
        return refuse(writing, node, document);
    } else {
        TRY(json_document_to_value(document, type, writing->scratch, &value, writing->err));
    }
    return avro_write_scalar(node, type, value, writing->out, writing->err);
}

static Status write_missing(Writing *writing, const AvroField *field)
{
    if (field->default_json == NULL && avro_null_branch(field->node) < 0 &&
        field->node->kind != AVRO_NULL)
        return error_set(writing->err, ERROR_RECORD,
                         "the field %s needs a value, since it has no default and cannot be null",
                         schema_excerpt(field->name).text);
    if (field->default_json == NULL)
        return write_value(writing, field->node, NULL);
    json_object *document;
    TRY(json_document_parse(bytes_of(field->default_json), &document, writing->err));
    Writing of_default = *writing;
    of_default.is_default = true;
    of_default.is_strict = false;
    Status status = write_value(&of_default, field->node, document);
    writing->visits_left = of_default.visits_left;
    json_object_put(document);
    return status == STATUS_OK ? STATUS_OK
                               : schema_wrap_place(writing->err, "the default of", field->name);
}

static Status write_fields(Writing *writing, const AvroNode *node, json_object *object,
                           const MatchedMember *members)
{
    int unused_members = json_object_object_length(object);
    for (size_t i = 0; i < node->field_count; i++) {
        const AvroField *field = &node->fields[i];
        if (!members[i].is_found) {
            TRY(write_missing(writing, field));
            continue;
        }
        unused_members--;
        if (write_value(writing, field->node, members[i].json) != STATUS_OK)
            return schema_wrap_place(writing->err, "field", field->name);
    }
    return writing->is_strict && unused_members > 0 ? refuse(writing, node, object) : STATUS_OK;
}

static Status write_record(Writing *writing, const AvroNode *node, json_object *object)
{
    /* One object may be tried against many branches, so each try counts in full and keeps nothing.
     */
    writing->visits_left -= writing->is_strict ? (int)node->field_count : 0;
    Arena arena = {0};
    Status status = write_fields(
        writing, node, object,
        loose_names_match_members(&node->field_names, object, avro_names_are_alike, &arena));
    arena_free(&arena);
    return status;
}

static Status write_array(Writing *writing, const AvroNode *node, json_object *array)
{
    size_t count = json_object_array_length(array);
    if (count > 0)
        wire_put_signed(writing->out, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        if (write_value(writing, node->element, json_object_array_get_idx(array, i)) != STATUS_OK)
            return error_wrap(writing->err, "element %zu", i + 1);
    }
    buffer_append_byte(writing->out, 0);
    return STATUS_OK;
}

static Status write_map_key(Writing *writing, const AvroNode *node, const char *name)
{
    json_object *key = json_object_new_string(name);
    CHECK(key != NULL);
    bool was_strict = writing->is_strict;
    writing->is_strict = false;
    Status status = write_value(writing, avro_map_key(node), key);
    writing->is_strict = was_strict;
    json_object_put(key);
    return status;
}

static Status write_map(Writing *writing, const AvroNode *node, json_object *object)
{
    if (json_object_object_length(object) > 0)
        wire_put_signed(writing->out, json_object_object_length(object));
    JSON_DOCUMENT_EACH_MEMBER(object, member) {
        if (write_map_key(writing, node, member.key) != STATUS_OK ||
            write_value(writing, avro_map_value(node), member.val) != STATUS_OK)
            return schema_wrap_place(writing->err, "entry", member.key);
    }
    buffer_append_byte(writing->out, 0);
    return STATUS_OK;
}

static Status write_branch(Writing *writing, const AvroNode *node, size_t index,
                           json_object *document)
{
    wire_put_signed(writing->out, (int64_t)index);
    return write_value(writing, node->fields[index].node, document);
}

/* For {"int": 7}, and for the STRUCT of a union, whose other members are null. Else -1. */
static int find_named_branch(const AvroNode *node, json_object *document, json_object **value)
{
    int found = -1;
    if (!json_object_is_type(document, json_type_object))
        return found;
    JSON_DOCUMENT_EACH_MEMBER(document, member) {
        if (member.val == NULL)
            continue;
        if (found >= 0)
            return -1;
        for (size_t i = 0; i < node->field_count && found < 0; i++) {
            const char *full_name = node->fields[i].node->full_name;
            if (avro_names_are_alike(member.key, node->fields[i].name) ||
                (full_name != NULL && strcmp(member.key, full_name) == 0))
                found = (int)i;
        }
        if (found < 0)
            return -1;
        *value = member.val;
    }
    return found;
}

static bool try_branches(Writing *writing, const AvroNode *node, json_object *document,
                         bool is_strict)
{
    size_t start = writing->out->length;
    bool was_strict = writing->is_strict;
    writing->is_strict = is_strict;
    Status status = STATUS_ERROR;
    bool is_nested = json_object_is_type(document, json_type_object) ||
                     json_object_is_type(document, json_type_array);
    for (size_t i = 0; i < node->field_count && status != STATUS_OK; i++) {
        if (is_nested && node->fields[i].node->kind == AVRO_STRING)
            continue; /* It would take the text, even if a later branch is meant. */
        status = write_branch(writing, node, i, document);
        if (status != STATUS_OK)
            writing->out->length = start;
    }
    writing->is_strict = was_strict;
    return status == STATUS_OK;
}

/* The first branch that takes the document as it is; else the one that it names; else the first
 * that can convert it. */
static Status write_union(Writing *writing, const AvroNode *node, json_object *document)
{
    int null_branch = avro_null_branch(node);
    if (document == NULL && null_branch >= 0)
        return write_branch(writing, node, (size_t)null_branch, NULL);
    if (avro_without_null(node) != node)
        return write_branch(writing, node, null_branch == 0 ? 1 : 0, document);
    if (try_branches(writing, node, document, true))
        return STATUS_OK;
    json_object *value = NULL;
    int named = find_named_branch(node, document, &value);
    if (named >= 0)
        return write_branch(writing, node, (size_t)named, value);
    if (!writing->is_strict && try_branches(writing, node, document, false))
        return STATUS_OK;
    return writing->visits_left < 0 ? STATUS_ERROR : refuse(writing, node, document);
}

static Status write_contents(Writing *writing, const AvroNode *node, json_object *document)
{
    bool is_object = json_object_is_type(document, json_type_object);
    if (node->kind == AVRO_NULL && document == NULL)
        return STATUS_OK;
    if (node->kind == AVRO_RECORD && is_object)
        return write_record(writing, node, document);
    if (node->kind == AVRO_ARRAY && json_object_is_type(document, json_type_array))
        return write_array(writing, node, document);
    if (is_object && (node->kind == AVRO_MAP || avro_is_entry_array(node)))
        return write_map(writing, node, document);
    return avro_scalar_type(node) != NULL ? write_scalar(writing, node, document)
                                          : refuse(writing, node, document);
}

static Status write_value(Writing *writing, const AvroNode *node, json_object *document)
{
    if (--writing->visits_left < 0 || writing->depth == AVRO_DEPTH_MAX ||
        writing->out->length - writing->start > OUTPUT_MAX_BYTES)
        return error_set(writing->err, ERROR_RECORD, "the value is too large or too deeply nested");
    if (node->kind == AVRO_UNION)
        return write_union(writing, node, document);
    writing->depth++;
    Status status = write_contents(writing, node, document);
    writing->depth--;
    return status;
}

Status avro_write_missing(const AvroField *field, Arena *scratch, Buffer *out, Error *err)
{
    Writing writing = {.visits_left = SCHEMA_VISITS_MAX,
                       .scratch = scratch,
                       .out = out,
                       .start = out->length,
                       .err = err};
    return write_missing(&writing, field);
}

Status avro_read_document(const AvroNode *root, json_object *document, Arena *scratch, Buffer *out,
                          Error *err)
{
    Writing writing = {.visits_left = VISITS_MAX,
                       .scratch = scratch,
                       .out = out,
                       .start = out->length,
                       .err = err};
    TRY(write_value(&writing, root, document));
    if (root->kind == AVRO_BYTES)
        avro_make_bytes_bare(out, writing.start);
    return STATUS_OK;
}
