/* normalize.h: the text that a STRING column gets when the record holds an object or an array.
 * As in ksqlDB, it has no white space or needless escape, and members are sorted by name. */
#pragma once

#include "runtime/formats/json/scanner.h"

/* The text lives in the arena. False if a string in the token holds half a surrogate pair. */
bool json_normalize(JsonToken token, Arena *arena, Bytes *text);
