/* document.h: a JSON object from a test file, kept with its text so that a failure can name a line,
 * which json-c does not remember. */
#pragma once

#include "cli/test/report.h"
#include "runtime/formats/json_document.h"

/* A JSON value as it is written. It borrows the path and the text. */
typedef struct Excerpt {
    const char *path;
    Bytes text;
    uint32_t line;
} Excerpt;

typedef struct Document {
    Excerpt excerpt;
    json_object *root; /* Release it with json_object_put. NULL reads as an empty object. */
} Document;

/* The text must be an object. */
Status document_parse(Excerpt excerpt, Document *document, Failure *failure);

/* These take valid JSON. If there is no such member or element, they return what they were given.
 */
Excerpt excerpt_member(Excerpt object, const char *name);
Excerpt excerpt_element(Excerpt array, size_t index);

/* Places the failure at a member of the document, or an element of one. Return STATUS_ERROR. */
Status document_blame(const Document *document, const char *member, Failure *failure);
Status document_blame_element(const Document *document, const char *member, size_t index,
                              Failure *failure);

/* *value is NULL if the member is missing or null. Fails if it has another type. */
Status member_optional(json_object *object, const char *name, json_type type, json_object **value,
                       Error *err);
Status member_text(json_object *object, const char *name, const char **text, Error *err);

/* `known` ends with NULL. A misspelt member would otherwise weaken a test unnoticed. Comments and
 * descriptions are always allowed. */
Status members_check(json_object *object, const char *const *known, Error *err);

/* 0 for anything but an array. */
size_t element_count(json_object *array);
