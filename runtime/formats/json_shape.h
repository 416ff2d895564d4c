/* json_shape.h: works out one SQL type that fits many JSON documents. It lives in an arena. */
#pragma once

#include <json-c/json.h>

#include "base/type.h"

typedef struct JsonShape JsonShape;

JsonShape *json_shape_new(Arena *arena);

/* Widens the shape to take in the document, which may be NULL for `null`. */
void json_shape_add(JsonShape *shape, json_object *document);

/* Integers are BIGINT, and DOUBLE beside any other number. Whatever conflicts, or was only ever
 * null, is STRING, which any JSON value can be read as. An object is a STRUCT whose names are in
 * upper case, or a MAP if it has no fields, or is nested and has very many. */
const Type *json_shape_type(const JsonShape *shape);
