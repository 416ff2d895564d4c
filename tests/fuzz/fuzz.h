/* fuzz.h: what the fuzz targets share. Each NAME_fuzz.c is a libFuzzer program of its own, which
 * reports a finding by crashing. docs/development.md says how to add one and run it. */
#pragma once

#include <stdint.h>

#include "base/check.h"
#include "runtime/formats/format.h"

/* Defined by the target. Nothing may be read past the end of `input`. */
void fuzz_input(Bytes input);

/* Emptied after each input. */
extern Arena fuzz_arena;

/* Takes the first byte off `input`, as a number below `count`. The digit '0' stands for 0, '1' for
 * 1 and so on, to keep seeds readable. */
size_t fuzz_take_choice(Bytes *input, size_t count);

/* Value columns from their declaration: "a INT, b ARRAY<STRING>". They are parsed once, and last as
 * long as the program, which `declaration` must too. */
Schema fuzz_columns(const char *declaration);

/* Requires every value to be what value.h says a value of its type is. */
void fuzz_check_row(Schema columns, const Value *row);
void fuzz_check_same_row(Schema columns, const Value *a, const Value *b);

/* Requires a message that can be shown to a client. */
void fuzz_check_error(const Error *err);

/* Decodes `bytes`. Returns a row that has passed fuzz_check_row, or NULL for a null record or a
 * refusal that has passed fuzz_check_error. */
const Value *fuzz_decode(Codec *codec, Schema columns, Bytes bytes);

/* Decodes `bytes` twice, since a codec may learn from a record, and requires the same answer. A row
 * must then encode, and decode to itself. */
void fuzz_codec(Codec *codec, Schema columns, Bytes bytes);
