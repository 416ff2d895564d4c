/* json_document.h: reads a JSON document that a person or a client wrote into a json-c tree.
 * Safe on any thread. */
#pragma once

#include <json-c/json.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/utf8.h"
#include "base/value.h"

/* Takes exactly one RFC 8259 value in valid UTF-8, nested no deeper than JSON_DEPTH_MAX
 * (json/scanner.h). A fraction, or an integer beyond 64 bits, is a json_type_double that keeps its
 * text. Release *document with json_object_put; it is NULL for `null` and after a failure, which is
 * an ERROR_REQUEST with the line and column in its span. */
Status json_document_parse(Bytes text, json_object **document, Error *err);

/* The same for a client's text, since a value can take hundreds of times more memory than text.
 * Values count at every level. */
Status json_document_parse_bounded(Bytes text, size_t most_values, json_object **document,
                                   Error *err);

/* The bytes of a json_type_string, borrowed from it. */
static inline Bytes json_document_string(json_object *string)
{
    return (Bytes){json_object_get_string(string), (size_t)json_object_get_string_len(string)};
}

/* Appends the document with no white space, and with strings escaped as ksqlDB writes them. */
void json_document_print(Buffer *out, json_object *document);

/* Appends a string's own text, and any other document as JSON. */
void json_document_print_unquoted(Buffer *out, json_object *document);

/* What json_document_print appends, in the arena and followed by a NUL. */
Bytes json_document_to_text(json_object *document, Arena *arena);

/* The same, cut down for a message. */
Utf8Excerpt json_document_excerpt(json_object *document);

/* Reads a document other than `null` as field_parse reads its text. The value is in the arena. */
Status json_document_to_value(json_object *document, const Type *type, Arena *arena, Value *value,
                              Error *err);

/* The text of a member, borrowed from it. NULL unless `object` is one, and the member a string. */
const char *json_document_text(json_object *object, const char *name);

/* A loop over an object, in which `member` has a `key` and a `val`. */
#define JSON_DOCUMENT_EACH_MEMBER(object, member)                                              \
    for (struct json_object_iter member = {.entry =                                            \
                                               lh_table_head(json_object_get_object(object))}; \
         json_document_next_member(&(member));)

bool json_document_next_member(struct json_object_iter *member);
