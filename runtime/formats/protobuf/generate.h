/* generate.h: the schema that ksqlDB makes for a set of columns. Safe on any thread. */
#pragma once

#include "planner/source.h"

/* Refuses the names and types that no such schema can have. */
Status proto_check_columns(const FormatSpec *spec, Schema columns, Error *err);

/* Appends a .proto text, or fails as above. */
Status proto_generate(const FormatSpec *spec, Schema columns, Buffer *out, Error *err);
