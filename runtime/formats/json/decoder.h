/* decoder.h: reads JSON text straight into columns, in one pass that the columns' types direct.
 *
 * Names match in any letter case. An exact match wins; other spellings must agree on the value. Of
 * a name that is repeated, the last counts. As in ksqlDB, a number may be written as a string, and
 * a STRING column takes any value as its text. Where the type is TYPE_NULL, the value is the JSON
 * as it is written, for a caller that will read it in a way of its own.
 *
 * Ownership: the decoder lives in the arena and borrows the columns.
 * Threading: one thread at a time, since it learns the order of the members that it sees. */
#pragma once

#include "base/error.h"
#include "base/schema.h"
#include "base/value.h"

typedef struct JsonDecoder JsonDecoder;

/* The parameters and the results are those of FormatOps and Codec in format.h. */
JsonDecoder *json_decoder_new(Schema columns, bool unwrapped, const bool *needed, Arena *arena);
Status json_decode(JsonDecoder *decoder, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                   Error *err);

/* For one value that is not a column. */
JsonDecoder *json_decoder_of_value(const Type *type, Arena *arena);
Status json_decode_value(JsonDecoder *decoder, Bytes text, Arena *scratch, Value *value,
                         Error *err);
