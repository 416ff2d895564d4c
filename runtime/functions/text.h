/* text.h: what the functions of STRING and BYTES share. Positions count units: the characters of a
 * STRING, or the bytes of a BYTES. */
#pragma once

#include "base/utf8.h"
#include "planner/expr.h"
#include "runtime/expr/text_builder.h"
#include "runtime/functions/families.h"

static inline bool text_argument_is_string(const BoundCall *call, size_t index)
{
    return call->arguments[index]->type->kind == TYPE_STRING;
}

static inline size_t text_unit_count(Bytes text, bool is_string)
{
    return is_string ? utf8_count(text) : text.length;
}

/* The first `count` units, or all if there are fewer. */
Bytes text_first_units(Bytes text, size_t count, bool is_string);

/* Takes the first character of valid, non-empty text. */
uint32_t text_take_character(Bytes *text);
void text_append_character(Buffer *out, uint32_t code_point);

/* Appends bytes as text, with U+FFFD for each that is not valid UTF-8. */
void text_append_repaired(Buffer *out, Bytes bytes);

/* Where `part` first occurs, or NULL. */
const char *text_find(Bytes text, Bytes part);

/* Cuts the text at the first `delimiter`: returns what is before it, and leaves what is after. If
 * there is none, it returns the whole and leaves absent bytes. */
Bytes text_take_until(Bytes *text, Bytes delimiter);

bool text_equal_ignoring_case(Bytes text, const char *ascii);

/* The digit's value, or -1. */
int text_hex_digit(char digit);
