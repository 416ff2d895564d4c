#include "runtime/formats/json_schema/schema.h"

#include <strings.h>

#include "base/text_number.h"
#include "runtime/formats/field.h"
#include "runtime/formats/loose_names.h"

#define BRANCH_PREFIX "io.confluent.connect.json.OneOf.field."
/* What Kafka Connect uses instead under generalized.sum.type.support. */
#define GENERAL_BRANCH_PREFIX "connect_union_field_"

const char *json_shape_kind_name(const JsonShape *shape)
{
    static const char *const names[] = {
        [SHAPE_ANY] = "value",     [SHAPE_BOOLEAN] = "boolean", [SHAPE_INTEGER] = "integer",
        [SHAPE_NUMBER] = "number", [SHAPE_STRING] = "string",   [SHAPE_ARRAY] = "array",
        [SHAPE_OBJECT] = "object", [SHAPE_MAP] = "map",         [SHAPE_ENTRIES] = "map",
        [SHAPE_UNION] = "union",
    };
    if (shape->kind == SHAPE_UNION && shape->branch_count == 0)
        return "null";
    return names[json_shape_without_null(shape)->kind];
}

bool json_shape_counts_otherwise(const JsonShape *shape, const Type *type)
{
    return shape->time != NULL && field_is_time(type->kind) &&
           (shape->time->meaning != type->kind || shape->time->ticks != 1);
}

bool json_shape_allows_symbol(const JsonShape *shape, Bytes text)
{
    for (size_t i = 0; i < shape->symbol_count; i++) {
        if (bytes_equal(shape->symbols[i], text))
            return true;
    }
    for (size_t i = 0; i < shape->branch_count; i++) {
        if (json_shape_allows_symbol(shape->branches[i], text))
            return true;
    }
    return shape->kind == SHAPE_STRING && shape->symbol_count == 0;
}

void json_shape_fill_symbol_error(Bytes text, Error *err)
{
    error_fill(err, ERROR_RECORD, (Span){0}, "%s is not among the values that the schema lists",
               utf8_excerpt(text).text);
}

const JsonProperty *json_shape_property(const JsonShape *shape, Bytes name)
{
    int index = name_index_find_bytes(&shape->property_names, name);
    return index >= 0 ? &shape->properties[index] : NULL;
}

int json_shape_next_in_any_case(const JsonShape *shape, const char *name, int previous)
{
    uint64_t hash = loose_name_hash(name);
    int index = previous;
    do {
        index = hash_index_next(&shape->loose_property_names, hash, index);
    } while (index >= 0 && strcasecmp(shape->property_names.names.items[index], name) != 0);
    return index;
}

int *json_shape_match_properties(const JsonShape *shape, const Type *type, Arena *arena)
{
    int *partners = ARENA_ARRAY(arena, int, type->field_count);
    bool *is_taken = ARENA_ARRAY(arena, bool, shape->property_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const JsonProperty *same = json_shape_property(shape, bytes_of(type->fields[i].name));
        partners[i] = same != NULL ? (int)(same - shape->properties) : -1;
        if (same != NULL)
            is_taken[partners[i]] = true;
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const char *name = type->fields[i].name;
        for (int j = -1;
             partners[i] < 0 && (j = json_shape_next_in_any_case(shape, name, j)) >= 0;) {
            if (is_taken[j])
                continue;
            partners[i] = j;
            is_taken[j] = true;
        }
    }
    return partners;
}

const char *json_shape_branch_name(size_t index, Arena *arena)
{
    return arena_format(arena, BRANCH_PREFIX "%zu", index);
}

/* The number in the name of a branch's field, or -1. */
static int branch_number(const char *name)
{
    static const char *const prefixes[] = {BRANCH_PREFIX, GENERAL_BRANCH_PREFIX};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        int64_t number;
        if (strncasecmp(name, prefixes[i], length) == 0 &&
            text_integer_parse(bytes_of(name + length), 0, INT32_MAX, &number))
            return (int)number;
    }
    return -1;
}

int json_shape_named_branch(const JsonShape *shape, const char *name)
{
    int number = branch_number(name);
    return shape->branch_count > 1 && number < (int)shape->branch_count ? number : -1;
}

static size_t count_properties_in(const JsonShape *shape, const Type *type, Arena *arena)
{
    const int *partners = json_shape_match_properties(shape, type, arena);
    size_t count = 0;
    for (size_t i = 0; i < type->field_count; i++)
        count += partners[i] >= 0;
    return count;
}

static size_t count_branch_fields(const Type *type)
{
    size_t count = 0;
    for (size_t i = 0; i < type->field_count; i++)
        count += branch_number(type->fields[i].name) >= 0;
    return count;
}

bool json_shape_fills_branch_fields(const JsonShape *shape, const Type *type, Arena *arena)
{
    size_t count = count_branch_fields(type);
    if (shape->kind == SHAPE_UNION)
        return count > 0;
    return count > 1 && shape->kind != SHAPE_ANY && count_properties_in(shape, type, arena) == 0;
}

static bool is_number(TypeKind kind)
{
    return kind >= TYPE_INT && kind <= TYPE_DECIMAL;
}

/* The higher, the more likely that the type was inferred from the shape, or from a later one. */
static size_t likeness(const JsonShape *shape, const Type *type, Arena *arena)
{
    if (shape->scalar != NULL && shape->scalar->kind == type->kind)
        return 2;
    if (shape->scalar != NULL)
        return is_number(shape->scalar->kind) && is_number(type->kind);
    if (shape->kind == SHAPE_OBJECT)
        return type->kind == TYPE_STRUCT ? 1 + count_properties_in(shape, type, arena) : 0;
    return shape->key != NULL ? type->kind == TYPE_MAP
                              : shape->kind == SHAPE_ARRAY && type->kind == TYPE_ARRAY;
}

int json_shape_field_for_branch(const JsonShape *shape, size_t index, const Type *type,
                                Arena *arena)
{
    bool may_move = count_branch_fields(type) >= shape->branch_count;
    int chosen = -1;
    size_t best = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        int number = branch_number(type->fields[i].name);
        bool is_own = number == (int)index;
        if (!is_own && (number < 0 || !may_move))
            continue;
        size_t score = 2 * likeness(shape->branches[index], type->fields[i].type, arena) + is_own;
        if (score > best) {
            best = score;
            chosen = (int)i;
        }
    }
    return chosen;
}

/* Looks no deeper than the value's own kind. */
static bool takes_kind(const JsonShape *shape, JsonToken value, Arena *scratch)
{
    Value unused;
    Bytes text;
    switch (shape->kind) {
    case SHAPE_ANY:
        return true;
    case SHAPE_BOOLEAN:
        return value.kind == JSON_BOOLEAN;
    case SHAPE_INTEGER:
        return value.kind == JSON_NUMBER &&
               field_parse(value.text, shape->scalar, scratch, &unused);
    case SHAPE_NUMBER:
        return value.kind == JSON_NUMBER;
    case SHAPE_STRING:
        return value.kind == JSON_STRING && json_token_string(value, scratch, &text) &&
               json_shape_allows_symbol(shape, text);
    case SHAPE_ARRAY:
    case SHAPE_ENTRIES:
        return value.kind == JSON_ARRAY;
    case SHAPE_OBJECT:
    case SHAPE_MAP:
        return value.kind == JSON_OBJECT;
    default:
        for (size_t i = 0; i < shape->branch_count; i++) {
            if (takes_kind(shape->branches[i], value, scratch))
                return true;
        }
        return value.kind == JSON_NULL && shape->is_nullable;
    }
}

enum {
    SCORE_NO_FIT = -2,
    SCORE_POOR_FIT = -1, /* The kind is right, and something in the value is not. */
};

/* How many members are the object's properties. */
static int score_object(const JsonShape *shape, JsonToken object, Arena *scratch)
{
    int score = 0;
    int missing = 0;
    for (size_t i = 0; i < shape->property_count; i++)
        missing += shape->properties[i].is_required;
    JsonScanner scanner = json_scanner(object.text);
    json_scan_open(&scanner, '{');
    JsonToken token;
    for (bool is_first = true; json_scan_member(&scanner, is_first, &token); is_first = false) {
        Bytes name;
        JsonToken value;
        if (!json_token_string(token, scratch, &name) || !json_scan_value(&scanner, &value))
            return SCORE_POOR_FIT;
        const JsonProperty *property = json_shape_property(shape, name);
        if (property == NULL
                ? shape->is_closed
                : value.kind != JSON_NULL && !takes_kind(property->shape, value, scratch))
            return SCORE_POOR_FIT;
        score += property != NULL;
        missing -= property != NULL && property->is_required;
    }
    return missing > 0 ? SCORE_POOR_FIT : score;
}

static int score_array(const JsonShape *shape, JsonToken array, Arena *scratch)
{
    JsonScanner scanner = json_scanner(array.text);
    json_scan_open(&scanner, '[');
    JsonToken element;
    for (bool is_first = true; json_scan_element(&scanner, is_first); is_first = false) {
        if (!json_scan_value(&scanner, &element) ||
            !(shape->kind == SHAPE_ENTRIES ? element.kind == JSON_OBJECT
                                           : takes_kind(shape->element, element, scratch)))
            return SCORE_POOR_FIT;
    }
    return 0;
}

static int score_branch(const JsonShape *branch, JsonToken value, Arena *scratch)
{
    if (!takes_kind(branch, value, scratch))
        return SCORE_NO_FIT;
    if (branch->kind == SHAPE_ARRAY || branch->kind == SHAPE_ENTRIES)
        return score_array(branch, value, scratch);
    return branch->kind == SHAPE_OBJECT ? score_object(branch, value, scratch) : 0;
}

int json_shape_choose_branch(const JsonShape *shape, JsonToken value, Arena *scratch)
{
    int chosen = -1;
    int best = SCORE_NO_FIT;
    for (size_t i = 0; i < shape->branch_count; i++) {
        int score = score_branch(shape->branches[i], value, scratch);
        if (score > best) {
            best = score;
            chosen = (int)i;
        }
    }
    return chosen;
}
