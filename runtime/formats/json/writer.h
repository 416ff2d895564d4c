/* writer.h: values as JSON text, with no white space. Safe on any thread. */
#pragma once

#include "base/value.h"

typedef enum JsonStyle {
    JSON_STYLE_RECORD,           /* Byte for byte as ksqlDB writes to a topic. */
    JSON_STYLE_CLIENT,           /* As the REST API shows a column. */
    JSON_STYLE_CLIENT_IN_STRUCT, /* The REST API follows Kafka Connect inside a STRUCT. */
} JsonStyle;

enum {
    JSON_ESCAPE_MAX_BYTES = 6
};

void json_write_value(Buffer *out, const Type *type, Value value, JsonStyle style);

/* A byte that is not valid UTF-8 becomes U+FFFD. */
void json_write_string(Buffer *out, Bytes text, JsonStyle style);

/* Writes the shortest escape for a UTF-16 unit, and returns its end. */
char *json_write_escape(char *out, uint32_t unit);
