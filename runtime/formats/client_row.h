/* client_row.h: reads the rows that REST clients insert, as JSON objects. Safe on any thread. */
#pragma once

#include "base/schema.h"
#include "runtime/formats/json_document.h"

/* As in SQL: in upper case, unless it is in backticks or double quotes. */
const char *client_name_fold(Arena *arena, Bytes name);

/* Fills `values`, which start as NULL, for the columns of `schema`, whose `index` this is. The
 * names of columns and fields are folded, and unknown ones are passed over. The values live in the
 * arena. `is_named` is set for each column that the row names, even as null. Failures are
 * ERROR_RECORD. */
Status client_row_read(json_object *row, Schema schema, const NameIndex *index, Arena *arena,
                       Value *values, bool *is_named, Error *err);
