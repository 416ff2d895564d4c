/* references.h: the documents of a JSON Schema and of those that it imports, and the places in them
 * that a "$ref" names. Nothing is ever fetched: a URL is only the name of an import.
 *
 * Ownership: places borrow from the library, which lives in an arena until it is closed. */
#pragma once

#include <json-c/json.h>

#include "base/vector.h"
#include "runtime/formats/schema_language.h"

typedef struct JsonPlace {
    json_object *json;
    size_t document; /* Its index in the library. */
} JsonPlace;

typedef struct JsonSchemaDocument {
    const SchemaText *text;
    json_object *root;
} JsonSchemaDocument;

/* It starts zeroed but for the arena. */
typedef struct JsonLibrary {
    Arena *arena;
    VECTOR(JsonSchemaDocument) documents;
} JsonLibrary;

/* Parses a text, unless it has been already, and gives the place of its root. */
Status json_library_open(JsonLibrary *library, const SchemaText *text, JsonPlace *root, Error *err);

/* Follows "#/definitions/a", "#anchor", "other.json" or "other.json#/$defs/a". A registry may
 * accept a web address that is not among the references; then `target->json` is NULL. */
Status json_library_resolve(JsonLibrary *library, JsonPlace from, const char *reference,
                            JsonPlace *target, Error *err);

void json_library_close(JsonLibrary *library);
