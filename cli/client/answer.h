/* answer.h: reads the JSON that a server sends. Whatever is missing or has the wrong type reads as
 * empty, so no reply can upset a client. */
#pragma once

#include "runtime/formats/json_document.h"

/* NULL if there is no such member. */
json_object *answer_member(json_object *object, const char *name);
const char *answer_text(json_object *object, const char *name);
size_t answer_count(json_object *array);

/* How far a query that SHOW QUERIES lists has restored its state, or -1 if it is not restoring. */
double answer_restored_percent(json_object *query);

/* Turns "line L:C: message", with its hint on later lines, back into an Error. It always returns
 * STATUS_ERROR. */
Status answer_error(const char *message, Error *err);
