/* Whether a new version takes all that was written under the old. Unlike Confluent's registry, this
 * lets an object that allows other members gain an optional property, as a new column needs. */
#include "runtime/formats/json_schema/json_schema.h"

enum {
    DEPTH_MAX = 200
};

typedef struct Pair {
    const JsonShape *newer;
    const JsonShape *older;
} Pair;

typedef struct Comparison {
    /* The shapes whose contents are being compared. A pair that comes again inside itself adds no
     * way to fail. */
    Pair open[DEPTH_MAX];
    int depth;
    int visits;
    Error *err;
} Comparison;

static Status compare(Comparison *comparison, const JsonShape *newer, const JsonShape *older);

static Status compare_properties(Comparison *comparison, const JsonShape *newer,
                                 const JsonShape *older)
{
    Error *err = comparison->err;
    if (newer->is_closed && !older->is_closed)
        return error_set(err, ERROR_REQUEST, "other members are no longer allowed");
    for (size_t i = 0; i < older->property_count && newer->is_closed; i++) {
        if (json_shape_property(newer, bytes_of(older->properties[i].name)) == NULL)
            return error_set(err, ERROR_REQUEST, "the property %s is no longer allowed",
                             schema_excerpt(older->properties[i].name).text);
    }
    for (size_t i = 0; i < newer->property_count; i++) {
        const JsonProperty *property = &newer->properties[i];
        const JsonProperty *old = json_shape_property(older, bytes_of(property->name));
        if (property->is_required && property->default_json == NULL &&
            (old == NULL || !old->is_required))
            return error_set(err, ERROR_REQUEST, "the property %s is now required, with no default",
                             schema_excerpt(property->name).text);
        if (old != NULL && compare(comparison, property->shape, old->shape) != STATUS_OK)
            return schema_wrap_place(err, "property", property->name);
    }
    return STATUS_OK;
}

static Status compare_contents(Comparison *comparison, const JsonShape *newer,
                               const JsonShape *older)
{
    for (int i = 0; i < comparison->depth; i++) {
        if (comparison->open[i].newer == newer && comparison->open[i].older == older)
            return STATUS_OK;
    }
    if (comparison->depth == DEPTH_MAX)
        return schema_refuse_size(comparison->err);
    comparison->open[comparison->depth++] = (Pair){newer, older};
    Status status = newer->kind == SHAPE_OBJECT
                        ? compare_properties(comparison, newer, older)
                        : compare(comparison, newer->element, older->element);
    if (status == STATUS_OK && newer->key != NULL)
        status = compare(comparison, newer->key, older->key);
    comparison->depth--;
    return status;
}

static Status compare_symbols(const JsonShape *newer, const JsonShape *older, Error *err)
{
    if (newer->symbol_count > 0 && older->symbol_count == 0)
        return error_set(err, ERROR_REQUEST, "only some strings are allowed now");
    for (size_t i = 0; i < older->symbol_count; i++) {
        if (!json_shape_allows_symbol(newer, older->symbols[i]))
            return error_set(err, ERROR_REQUEST, "the value %s is no longer allowed",
                             utf8_excerpt(older->symbols[i]).text);
    }
    return STATUS_OK;
}

static Status compare_with_branches(Comparison *comparison, const JsonShape *newer,
                                    const JsonShape *older)
{
    for (size_t i = 0; i < newer->branch_count; i++) {
        if (compare(comparison, newer->branches[i], older) == STATUS_OK)
            return STATUS_OK;
        if (newer->branch_count == 1 || comparison->visits > SCHEMA_VISITS_MAX)
            return STATUS_ERROR;
    }
    return error_set(comparison->err, ERROR_REQUEST, "no new branch can read the old %s",
                     json_shape_kind_name(older));
}

static Status compare(Comparison *comparison, const JsonShape *newer, const JsonShape *older)
{
    Error *err = comparison->err;
    if (++comparison->visits > SCHEMA_VISITS_MAX)
        return schema_refuse_size(err);
    if (newer->kind == SHAPE_ANY)
        return STATUS_OK;
    if (older->kind == SHAPE_UNION) {
        if (older->is_nullable && !newer->is_nullable)
            return error_set(err, ERROR_REQUEST, "null is no longer allowed");
        for (size_t i = 0; i < older->branch_count; i++)
            TRY(compare(comparison, newer, older->branches[i]));
        return STATUS_OK;
    }
    if (newer->kind == SHAPE_UNION)
        return compare_with_branches(comparison, newer, older);
    if (newer->kind != older->kind && (newer->kind != SHAPE_NUMBER || older->kind != SHAPE_INTEGER))
        return error_set(err, ERROR_REQUEST, "the new %s cannot read the old %s",
                         json_shape_kind_name(newer), json_shape_kind_name(older));
    if (newer->scalar != NULL)
        return compare_symbols(newer, older, err);
    return compare_contents(comparison, newer, older);
}

Status json_schema_check_backward(const JsonShape *newer, const JsonShape *older, Error *err)
{
    Comparison comparison = {.err = err};
    return compare(&comparison, newer, older);
}
