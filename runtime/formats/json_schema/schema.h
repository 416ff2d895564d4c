/* schema.h: what a JSON Schema says about the shape of its values, as a graph of nodes. Keywords
 * that only restrict values, such as "pattern" and "minimum", are not in it. References are
 * resolved, so the graph may have cycles, though only through an object or an array. Whatever walks
 * it bounds its depth and its work.
 *
 * Ownership: nodes live in the arena that they were parsed into, and never change afterwards. */
#pragma once

#include "base/error.h"
#include "base/type.h"
#include "runtime/formats/connect.h"
#include "runtime/formats/json/scanner.h"

typedef enum ShapeKind {
    SHAPE_ANY,
    SHAPE_BOOLEAN,
    SHAPE_INTEGER,
    SHAPE_NUMBER,
    SHAPE_STRING,
    SHAPE_ARRAY,
    SHAPE_OBJECT,
    SHAPE_MAP,     /* An object whose members all have one schema. */
    SHAPE_ENTRIES, /* Kafka Connect's other map: an array of {"key": ..., "value": ...}. */
    SHAPE_UNION,   /* Also null alone, and a type that may be null. */
} ShapeKind;

typedef struct JsonShape JsonShape;

typedef struct JsonProperty {
    const char *name;
    const JsonShape *shape;
    bool is_required;
    const char *default_json; /* NULL if there is no default. */
} JsonProperty;

struct JsonShape {
    ShapeKind kind;
    const char *name;     /* For messages: the title, or the reference to it, or NULL. */
    const Type *scalar;   /* The SQL type of a boolean, a number or a string. */
    const Bytes *symbols; /* The only strings allowed, if there are any. */
    size_t symbol_count;
    const ConnectTime *time;        /* INTEGER, if its title names one. */
    const JsonProperty *properties; /* OBJECT, in the order of their columns. */
    size_t property_count;
    NameIndex property_names;
    HashIndex loose_property_names;
    bool is_closed;                   /* OBJECT: it may have no other members. */
    const JsonShape *key;             /* MAP and ENTRIES */
    const JsonShape *element;         /* ARRAY; or the values of MAP and ENTRIES. */
    const JsonShape *const *branches; /* UNION: none of them is one itself. */
    size_t branch_count;
    bool is_nullable; /* UNION and ANY */
};

/* "integer", "object" or "union". */
const char *json_shape_kind_name(const JsonShape *shape);

/* The only branch of a union that has one besides null; any other shape is returned as it is. */
static inline const JsonShape *json_shape_without_null(const JsonShape *shape)
{
    return shape->branch_count == 1 ? shape->branches[0] : shape;
}

/* Whether the shape is a time whose numbers would mean another in a column of this type. */
bool json_shape_counts_otherwise(const JsonShape *shape, const Type *type);

/* Whether the shape, or one of its branches, is a string that may be `text`. */
bool json_shape_allows_symbol(const JsonShape *shape, Bytes text);

void json_shape_fill_symbol_error(Bytes text, Error *err);
#define json_shape_refuse_symbol(text, err) (json_shape_fill_symbol_error(text, err), STATUS_ERROR)

/* The property of exactly this name, or NULL. */
const JsonProperty *json_shape_property(const JsonShape *shape, Bytes name);

/* The first property after `previous` that has the name in any case, or -1. Start with -1. */
int json_shape_next_in_any_case(const JsonShape *shape, const char *name, int previous);

/* For each of a STRUCT's fields, the index of the property of the same name, or else of the same
 * name in another letter case, or else -1. */
int *json_shape_match_properties(const JsonShape *shape, const Type *type, Arena *arena);

/* As in ksqlDB, a union of several types is a STRUCT with a field of this name for each. */
const char *json_shape_branch_name(size_t index, Arena *arena);

/* The branch that a field of such a STRUCT stands for, or -1. */
int json_shape_named_branch(const JsonShape *shape, const char *name);

/* Whether a value of the shape is read into one field of such a STRUCT. The shape need not be a
 * union, since an earlier version of a schema may have had only one of the branches. */
bool json_shape_fills_branch_fields(const JsonShape *shape, const Type *type, Arena *arena);

/* The field that a union's branch is read into, or -1. It is the one of its number, unless another
 * fits it better, since versions of a schema may number their branches differently. */
int json_shape_field_for_branch(const JsonShape *shape, size_t index, const Type *type,
                                Arena *arena);

/* The index of the branch that a value other than null belongs to, or -1. Among objects, it is the
 * one whose properties fit the members best. */
int json_shape_choose_branch(const JsonShape *shape, JsonToken value, Arena *scratch);
