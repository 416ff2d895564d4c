/* text_number.h: integers and doubles as text, read and written as Java does it, in any locale.
 * Parsers take the whole text, with no white space around it. Safe on any thread. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

void text_integer_print(Buffer *out, int64_t number);

/* An optional sign, then digits. False for anything else, or a number outside the bounds. */
bool text_integer_parse(Bytes text, int64_t minimum, int64_t maximum, int64_t *number);

/* The fewest digits that read back as `number`: "3.0", "0.001", "1.25E7", "1.0E-4", "NaN",
 * "-Infinity". */
void text_double_print(Buffer *out, double number);

/* The double nearest to "-1.5", "1.", ".5" or "1e-3"; also "NaN" and a signed "Infinity". A number
 * too large for a double becomes an infinity. False for anything else. */
bool text_double_parse(Bytes text, double *number);

static inline bool text_is_digit(char character)
{
    return character >= '0' && character <= '9';
}
