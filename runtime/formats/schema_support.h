/* schema_support.h: what the implementations of schema_language.h share: limits, and the wording of
 * the failures that they have in common. */
#pragma once

#include "base/error.h"
#include "base/schema.h"
#include "base/utf8.h"

enum {
    SCHEMA_TYPE_DEPTH_MAX = 64, /* Of an inferred type. */
    /* A schema may use one part many times, and so stand for a tree of any size. This is how many
     * parts a walk over it may visit. */
    SCHEMA_VISITS_MAX = 200000,
};

/* The type of a whole payload: the lone column's, or a STRUCT of the columns. */
const Type *schema_payload_type(Schema columns, bool unwrapped, Arena *arena);

/* Refuses a column that holds a MAP whose keys are not STRING. */
Status schema_check_map_keys(const char *format_name, Schema columns, Error *err);

/* Turns the JSON value that ends `out`, from `start` on, into a string unless it is one. */
void schema_quote_map_key(Buffer *out, size_t start);

/* A name from a schema, made fit for a message. */
static inline Utf8Excerpt schema_excerpt(const char *name)
{
    return utf8_excerpt(bytes_of(name));
}

/* Puts "field PRICE: " or the like before the message, unless it would push the cause out. */
void schema_fill_place(Error *err, const char *noun, const char *name);
#define schema_wrap_place(err, noun, name) (schema_fill_place(err, noun, name), STATUS_ERROR)

static inline Status schema_refuse_size(Error *err)
{
    return error_set(err, ERROR_STATEMENT, "the schema is too large or too deeply nested");
}

static inline Status schema_refuse_recursion(const char *name, Error *err)
{
    error_fill(err, ERROR_STATEMENT, (Span){0}, "%s contains itself, which no SQL type can",
               schema_excerpt(name).text);
    return error_hint(err, "Declare the columns, as deep as they are needed.");
}

static inline Status schema_refuse_unwrapped(const char *type_name, Error *err)
{
    error_fill(err, ERROR_STATEMENT, (Span){0},
               "the schema is of type %s, which has no fields for the columns", type_name);
    return error_hint(err, "Declare one column, and for a value set WRAP_SINGLE_VALUE=false.");
}

static inline Status schema_refuse_two_branches(const char *first, const char *second, Error *err)
{
    return error_set(err, ERROR_RECORD,
                     "both %s and %s have a value, and a union can hold only one",
                     schema_excerpt(first).text, schema_excerpt(second).text);
}
