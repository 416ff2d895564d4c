/* decimal.h: exact DECIMAL values of any precision (see value.h for the representation). Those
 * that fit 64 bits never leave machine arithmetic; wider ones live in the arena. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/value.h"

typedef enum DecimalRounding {
    DECIMAL_EXACT, /* Dropping a non-zero digit is an error. */
    DECIMAL_HALF_UP,
} DecimalRounding;

/* Reads "-12.50" or "1.25E+3" as a value of `type`. Fails with ERROR_RECORD if the text is no
 * number or does not fit. */
Status decimal_parse(Bytes text, const Type *type, DecimalRounding rounding, Arena *arena,
                     Value *value, Error *err);

/* Plain notation with exactly `scale` fraction digits: "-12.50". */
void decimal_print(Buffer *out, Value value, int scale);
