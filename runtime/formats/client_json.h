/* client_json.h: values as the REST API shows them to clients. Safe on any thread. */
#pragma once

#include "base/value.h"

/* Times are ISO text, BYTES are base64 and a map is an object. Anywhere inside a STRUCT, as in
 * ksqlDB, times are numbers and a map whose keys are not strings is an array of pairs. */
void client_json_value(Buffer *out, const Type *type, Value value);

/* In quotes and escaped. A byte that is not valid UTF-8 becomes U+FFFD. */
void client_json_string(Buffer *out, Bytes text);
