/* phrases.h: puts parts of a server's entities into words. Each appends unescaped text. */
#pragma once

#include <json-c/json.h>

#include "base/buffer.h"

/* A list reads better as "a, b" than as JSON. */
void phrase_value(Buffer *out, json_object *value);

void phrase_query_ids(Buffer *out, json_object *queries);
void phrase_count(Buffer *out, json_object *array);

/* On one line, however it was laid out. */
void phrase_statement(Buffer *out, json_object *sql);

void phrase_query_state(Buffer *out, json_object *query);
void phrase_owner(Buffer *out, json_object *partition);
void phrase_query_error(Buffer *out, json_object *error);
void phrase_query_state_and_error(Buffer *out, json_object *query);

/* Nothing for an empty object. */
void phrase_settings(Buffer *out, json_object *settings);

/* One count for each partition, which are nearly always the same. */
void phrase_replicas(Buffer *out, json_object *counts);

void phrase_type(Buffer *out, json_object *schema);
void phrase_arguments(Buffer *out, json_object *arguments);
