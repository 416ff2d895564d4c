#include "runtime/formats/json_document.h"

#include <limits.h>

#include "base/check.h"
#include "base/text_number.h"
#include "runtime/formats/field.h"
#include "runtime/formats/json/scanner.h"
#include "runtime/formats/json/writer.h"

/* The tree is built from weir's scanner because json-c's own parser, even when told to be strict,
 * takes NaN, single quotes and overlong UTF-8, and clamps large integers. */
typedef struct Builder {
    JsonScanner scanner;
    Arena scratch;
    size_t values_left;
    bool has_too_many;
} Builder;

/* json-c's constructors fail only when memory runs out. */
static json_object *allocated(json_object *object)
{
    CHECK(object != NULL);
    return object;
}

static bool fail_at(Builder *builder, JsonToken token, const char *problem)
{
    builder->scanner.at = token.text.data;
    builder->scanner.problem = problem;
    return false;
}

static bool read_string(Builder *builder, JsonToken token, Bytes *text)
{
    return json_token_string(token, &builder->scratch, text) ||
           fail_at(builder, token, "a string holds half of a surrogate pair");
}

static json_object *build_number(Builder *builder, Bytes text)
{
    int64_t integer;
    if (text_integer_parse(text, INT64_MIN, INT64_MAX, &integer))
        return allocated(json_object_new_int64(integer));
    double real;
    CHECK(text_double_parse(text, &real));
    return allocated(
        json_object_new_double_s(real, arena_copy_bytes(&builder->scratch, text).data));
}

/* Each builder leaves what it made in *result, even on failure, for the root's release to find. */
static bool build_value(Builder *builder, json_object **result);

static bool build_array(Builder *builder, json_object **result)
{
    *result = allocated(json_object_new_array());
    for (bool is_first = true; json_scan_element(&builder->scanner, is_first); is_first = false) {
        json_object *element;
        bool is_valid = build_value(builder, &element);
        CHECK(json_object_array_add(*result, element) == 0);
        if (!is_valid)
            return false;
    }
    return builder->scanner.problem == NULL;
}

static bool build_object(Builder *builder, json_object **result)
{
    *result = allocated(json_object_new_object());
    JsonToken token;
    for (bool is_first = true; json_scan_member(&builder->scanner, is_first, &token);
         is_first = false) {
        Bytes name;
        if (!read_string(builder, token, &name))
            return false;
        if (memchr(name.data, '\0', name.length) != NULL)
            return fail_at(builder, token, "a name must not hold a NUL character");
        const char *terminated = arena_copy_bytes(&builder->scratch, name).data;
        json_object *member;
        bool is_valid = build_value(builder, &member);
        CHECK(json_object_object_add(*result, terminated, member) == 0);
        if (!is_valid)
            return false;
    }
    return builder->scanner.problem == NULL;
}

static bool build_value(Builder *builder, json_object **result)
{
    *result = NULL;
    if (builder->values_left == 0) {
        builder->has_too_many = true;
        return false;
    }
    builder->values_left--;
    if (json_scan_open(&builder->scanner, '['))
        return build_array(builder, result);
    if (json_scan_open(&builder->scanner, '{'))
        return build_object(builder, result);
    JsonToken token;
    if (!json_scan_value(&builder->scanner, &token))
        return false;
    if (token.kind == JSON_BOOLEAN) {
        *result = allocated(json_object_new_boolean(token.text.data[0] == 't'));
    } else if (token.kind == JSON_NUMBER) {
        *result = build_number(builder, token.text);
    } else if (token.kind == JSON_STRING) {
        Bytes text;
        if (!read_string(builder, token, &text))
            return false;
        *result = allocated(json_object_new_string_len(text.data, (int)text.length));
    }
    return true;
}

static Span span_at(Bytes text, const char *at)
{
    Span span = {.line = 1, .offset = (uint32_t)(at - text.data)};
    const char *line = json_scanner(text).at;
    for (const char *end; (end = memchr(line, '\n', (size_t)(at - line))) != NULL; line = end + 1)
        span.line++;
    span.column = 1 + (uint32_t)utf8_count((Bytes){line, (size_t)(at - line)});
    return span;
}

Status json_document_parse_bounded(Bytes text, size_t most_values, json_object **document,
                                   Error *err)
{
    *document = NULL;
    if (text.length == 0)
        text = bytes_of("");
    if (text.length >= INT_MAX / 2)
        return error_set(err, ERROR_REQUEST, "a JSON document of %zu bytes is too large",
                         text.length);
    Builder builder = {.scanner = json_scanner(text), .values_left = most_values};
    bool is_valid = build_value(&builder, document) && json_scan_finish(&builder.scanner);
    arena_free(&builder.scratch);
    if (is_valid)
        return STATUS_OK;
    json_object_put(*document);
    *document = NULL;
    if (builder.has_too_many)
        return error_set(err, ERROR_REQUEST,
                         "the JSON text has more than %zu values, which is the limit", most_values);
    error_fill(err, ERROR_REQUEST, span_at(text, builder.scanner.at), "invalid JSON: %s",
               builder.scanner.problem);
    return STATUS_ERROR;
}

Status json_document_parse(Bytes text, json_object **document, Error *err)
{
    return json_document_parse_bounded(text, SIZE_MAX, document, err);
}

static void print_array(Buffer *out, json_object *array)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        buffer_append_text(out, i > 0 ? "," : "");
        json_document_print(out, json_object_array_get_idx(array, i));
    }
    buffer_append_byte(out, ']');
}

static void print_object(Buffer *out, json_object *object)
{
    buffer_append_byte(out, '{');
    struct json_object_iterator member = json_object_iter_begin(object);
    for (int i = 0; i < json_object_object_length(object); i++) {
        buffer_append_text(out, i > 0 ? "," : "");
        json_write_string(out, bytes_of(json_object_iter_peek_name(&member)), JSON_STYLE_RECORD);
        buffer_append_byte(out, ':');
        json_document_print(out, json_object_iter_peek_value(&member));
        json_object_iter_next(&member);
    }
    buffer_append_byte(out, '}');
}

void json_document_print(Buffer *out, json_object *document)
{
    json_type type = json_object_get_type(document);
    if (type == json_type_array) {
        print_array(out, document);
    } else if (type == json_type_object) {
        print_object(out, document);
    } else if (type == json_type_string) {
        json_write_string(out, json_document_string(document), JSON_STYLE_RECORD);
    } else {
        const char *text = json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN);
        CHECK(text != NULL);
        buffer_append_text(out, text);
    }
}

void json_document_print_unquoted(Buffer *out, json_object *document)
{
    if (json_object_is_type(document, json_type_string))
        buffer_append_bytes(out, json_document_string(document));
    else
        json_document_print(out, document);
}

Bytes json_document_to_text(json_object *document, Arena *arena)
{
    Buffer text = {0};
    json_document_print(&text, document);
    Bytes copy = arena_copy_bytes(arena, buffer_bytes(&text));
    buffer_free(&text);
    return copy;
}

Utf8Excerpt json_document_excerpt(json_object *document)
{
    Buffer text = {0};
    json_document_print(&text, document);
    Utf8Excerpt excerpt = utf8_excerpt(buffer_bytes(&text));
    buffer_free(&text);
    return excerpt;
}

Status json_document_to_value(json_object *document, const Type *type, Arena *arena, Value *value,
                              Error *err)
{
    bool is_string = json_object_is_type(document, json_type_string);
    Bytes text = is_string ? arena_copy_bytes(arena, json_document_string(document))
                           : json_document_to_text(document, arena);
    if ((is_string || type->kind != TYPE_BYTES) && field_parse(text, type, arena, value))
        return STATUS_OK;
    return field_mismatch(err, json_document_to_text(document, arena), type);
}

const char *json_document_text(json_object *object, const char *name)
{
    json_object *member = json_object_object_get(object, name);
    return json_object_is_type(member, json_type_string) ? json_object_get_string(member) : NULL;
}

bool json_document_next_member(struct json_object_iter *member)
{
    if (member->entry == NULL)
        return false;
    member->key = lh_entry_k(member->entry);
    member->val = lh_entry_v(member->entry);
    member->entry = lh_entry_next(member->entry);
    return true;
}
