#include "cli/test/likeness.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/decimal.h"
#include "base/text_number.h"
#include "cli/test/document.h"

static const double ABSOLUTE_TOLERANCE = 1e-6;
static const double RELATIVE_TOLERANCE = 1e-14;

/* The types among a source's columns. JSON alone does not say which column a value came from. */
typedef struct Rules {
    bool has_decimal;
    bool has_double;
    bool has_bytes;
} Rules;

static void note_type(Rules *rules, const Type *type)
{
    rules->has_decimal |= type->kind == TYPE_DECIMAL;
    rules->has_double |= type->kind == TYPE_DOUBLE;
    rules->has_bytes |= type->kind == TYPE_BYTES;
    if (type->element != NULL)
        note_type(rules, type->element);
    for (size_t i = 0; i < type->field_count; i++)
        note_type(rules, type->fields[i].type);
}

static bool is_number(json_object *value)
{
    return json_object_is_type(value, json_type_int) ||
           json_object_is_type(value, json_type_double);
}

static bool read_decimal(Bytes text, Arena *arena, Decimal *number)
{
    const Type *type = decimal_type_of_text(text, arena);
    if (type == NULL)
        return false;
    Error ignored;
    number->scale = type->scale;
    return decimal_parse(text, type, DECIMAL_EXACT, arena, &number->unscaled, &ignored) ==
           STATUS_OK;
}

static bool decimals_alike(Bytes expected, Bytes actual)
{
    Arena arena = {0};
    Decimal a;
    Decimal b;
    bool alike = read_decimal(expected, &arena, &a) && read_decimal(actual, &arena, &b) &&
                 a.scale == b.scale && decimal_compare(a, b) == 0;
    arena_free(&arena);
    return alike;
}

static bool numbers_alike(const Rules *rules, json_object *expected, json_object *actual)
{
    if (json_object_is_type(expected, json_type_int) && json_object_is_type(actual, json_type_int))
        return json_object_equal(expected, actual);
    Bytes expected_text = bytes_of(json_object_get_string(expected));
    Bytes actual_text = bytes_of(json_object_get_string(actual));
    if (bytes_equal(expected_text, actual_text))
        return true;
    if (rules->has_decimal && !rules->has_double)
        return decimals_alike(expected_text, actual_text);
    double a;
    double b;
    return text_double_parse(expected_text, &a) && text_double_parse(actual_text, &b) &&
           isfinite(a) && fabs(a - b) <= fmax(ABSOLUTE_TOLERANCE, fabs(a) * RELATIVE_TOLERANCE);
}

static bool values_alike(const Rules *rules, json_object *expected, json_object *actual);

static bool find_field(json_object *object, const char *name, json_object **value)
{
    if (json_object_object_get_ex(object, name, value))
        return true;
    char *upper = memory_copy_text(name);
    for (char *next = upper; *next != '\0'; next++)
        *next = (char)toupper((unsigned char)*next);
    bool found = json_object_object_get_ex(object, upper, value);
    free(upper);
    return found;
}

static bool objects_alike(const Rules *rules, json_object *expected, json_object *actual)
{
    if (json_object_object_length(expected) != json_object_object_length(actual))
        return false;
    struct json_object_iterator end = json_object_iter_end(expected);
    for (struct json_object_iterator member = json_object_iter_begin(expected);
         !json_object_iter_equal(&member, &end); json_object_iter_next(&member)) {
        json_object *field;
        if (!find_field(actual, json_object_iter_peek_name(&member), &field) ||
            !values_alike(rules, json_object_iter_peek_value(&member), field))
            return false;
    }
    return true;
}

static bool arrays_alike(const Rules *rules, json_object *expected, json_object *actual)
{
    size_t count = element_count(expected);
    bool alike = count == element_count(actual);
    for (size_t i = 0; i < count && alike; i++)
        alike = values_alike(rules, json_object_array_get_idx(expected, i),
                             json_object_array_get_idx(actual, i));
    return alike;
}

static bool values_alike(const Rules *rules, json_object *expected, json_object *actual)
{
    json_type type = json_object_get_type(expected);
    if (is_number(actual) &&
        (is_number(expected) || (type == json_type_string && rules->has_decimal)))
        return numbers_alike(rules, expected, actual);
    if (expected == NULL && json_object_is_type(actual, json_type_string))
        return rules->has_bytes && json_object_get_string_len(actual) == 0;
    if (type != json_object_get_type(actual))
        return false;
    if (type == json_type_object)
        return objects_alike(rules, expected, actual);
    if (type == json_type_array)
        return arrays_alike(rules, expected, actual);
    return json_object_equal(expected, actual);
}

static bool members_equal(json_object *expected, json_object *actual, const char *name)
{
    json_object *wanted = NULL;
    find_field(expected, name, &wanted);
    return json_object_equal(wanted, json_object_object_get(actual, name));
}

static bool windows_alike(json_object *expected, json_object *actual)
{
    const char *wanted_type = json_object_get_string(json_object_object_get(expected, "type"));
    const char *type = json_object_get_string(json_object_object_get(actual, "type"));
    return type != NULL && (wanted_type == NULL || strcasecmp(wanted_type, type) == 0) &&
           members_equal(expected, actual, "start") && members_equal(expected, actual, "end");
}

static bool headers_alike(json_object *expected, json_object *actual)
{
    if (expected != NULL && !json_object_is_type(expected, json_type_array))
        return false;
    size_t count = element_count(expected);
    bool alike = count == element_count(actual);
    for (size_t i = 0; i < count && alike; i++) {
        json_object *wanted = json_object_array_get_idx(expected, i);
        json_object *header = json_object_array_get_idx(actual, i);
        alike = members_equal(wanted, header, "key") && members_equal(wanted, header, "value");
    }
    return alike;
}

bool records_alike(const Source *source, json_object *expected, json_object *actual)
{
    Rules rules = {0};
    for (size_t i = 0; i < source->schema.count; i++)
        note_type(&rules, source->schema.columns[i].type);
    json_object *window = json_object_object_get(expected, "window");
    return values_alike(&rules, json_object_object_get(expected, "key"),
                        json_object_object_get(actual, "key")) &&
           values_alike(&rules, json_object_object_get(expected, "value"),
                        json_object_object_get(actual, "value")) &&
           (json_object_object_get(expected, "timestamp") == NULL ||
            members_equal(expected, actual, "timestamp")) &&
           (window == NULL || windows_alike(window, json_object_object_get(actual, "window"))) &&
           headers_alike(json_object_object_get(expected, "headers"),
                         json_object_object_get(actual, "headers"));
}
