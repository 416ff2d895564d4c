/* utf8.h: checking, reading and writing UTF-8. Overlong forms, surrogates and code points past
 * U+10FFFF are not valid. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum {
    UTF8_MAX_BYTES = 4,
    UTF8_EXCERPT_BYTES = 64,
};

/* Reads the first character and returns its length, or 0 if `text` is empty or starts badly. */
size_t utf8_decode(Bytes text, uint32_t *code_point);

/* Writes up to UTF8_MAX_BYTES and returns how many. */
size_t utf8_encode(uint32_t code_point, char *out);

/* The length of the longest prefix that is valid. */
size_t utf8_valid_length(Bytes text);

static inline bool utf8_is_valid(Bytes text)
{
    return utf8_valid_length(text) == text.length;
}

/* What follows the byte order mark, if the text starts with one. */
static inline Bytes utf8_without_mark(Bytes text)
{
    bool has_mark = text.length >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0;
    return has_mark ? bytes_after(text, 3) : text;
}

/* The number of characters in valid text. */
size_t utf8_count(Bytes text);

/* Whether the character could act on a terminal: it is a control, breaks a line, or reorders text.
 */
bool utf8_is_control(uint32_t code_point);

typedef struct Utf8Excerpt {
    char text[UTF8_EXCERPT_BYTES + sizeof "\\xFF..."];
} Utf8Excerpt;

/* Any bytes, made fit for an error message: one line of valid UTF-8, with control characters and
 * bad bytes as \xFF, and "..." in place of a long tail. */
Utf8Excerpt utf8_excerpt(Bytes bytes);

/* The same, in full. */
void utf8_print_escaped(Buffer *out, Bytes bytes);
