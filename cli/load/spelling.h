/* spelling.h: small steps over text that people typed. */
#pragma once

#include <strings.h>

#include "base/bytes.h"

/* Without white space at either end, no-break spaces and stray byte order marks included. */
Bytes spelling_trim(Bytes text);

/* Each takes the first of `choices`, which end with NULL, that the text starts or ends with in any
 * letter case, and returns it. NULL if there is none. */
const char *spelling_take_first(Bytes *text, const char *const *choices);
const char *spelling_take_last(Bytes *text, const char *const *choices);

/* Whether the whole text is one of them. */
bool spelling_is_one_of(Bytes text, const char *const *choices);

#define SPELLINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SPELLING_WIDE_SPACES "\u00A0", "\u202F", "\u2009", "\u3000"
