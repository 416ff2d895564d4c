/* table_key.h: a table's key as a path gives it, and its place in the table's topic. */
#pragma once

#include "server/engine.h"

/* A lone key column is its text, as a JSON record would hold it but with no quotes. Several are a
 * JSON object. *key has a value for each, and may borrow from `text`. Failures are ERROR_REQUEST.
 */
Status table_key_read(const Source *table, Bytes text, Arena *arena, const Value **key, Error *err);

/* Where the Java client would put it. False if that depends on a registered schema. */
bool table_key_partition(const Source *table, const Value *key, int32_t partition_count,
                         Arena *arena, int32_t *partition);
