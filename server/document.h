/* document.h: builds json-c documents without a check at every step. As everywhere in weir, running
 * out of memory aborts. A parent takes over the children that it is given. */
#pragma once

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

json_object *document_object(void);
json_object *document_array(void);

/* NULL text is JSON's null, which json-c represents as NULL. */
json_object *document_text(const char *text);
json_object *document_number(int64_t number);

void document_put(json_object *object, const char *name, json_object *child);
void document_put_text(json_object *object, const char *name, const char *text);
void document_put_number(json_object *object, const char *name, int64_t number);
void document_put_flag(json_object *object, const char *name, bool flag);
void document_append(json_object *array, json_object *child);

/* These add an empty child, and lend it to be filled. */
json_object *document_put_object(json_object *object, const char *name);
json_object *document_put_array(json_object *object, const char *name);
json_object *document_append_object(json_object *array);

/* Compact text, borrowed until the document changes. */
const char *document_print(json_object *document);
