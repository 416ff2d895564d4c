/* binary.h: weir's own encodings of values, for stores, changelogs and repartition topics. They do
 * not depend on any source's format, and hold no types: the plan supplies those. Whatever contains
 * them carries the format version.
 *
 * Decoders advance `input`, and return false if it is damaged. Values borrow from the input and
 * from `scratch`. */
#pragma once

#include "base/schema.h"
#include "base/value.h"

/* Compact. */
void binary_row_encode(Buffer *out, Schema schema, const Value *columns);
bool binary_row_decode(Bytes *input, Schema schema, Arena *scratch, Value *columns);

/* Equal keys get equal bytes, and bytes_compare orders them as SQL does, column by column, with
 * NULL first. No key is a prefix of another. */
void binary_key_encode(Buffer *out, Schema schema, const Value *columns);
bool binary_key_decode(Bytes *input, Schema schema, Arena *scratch, Value *columns);
