/* display.h: makes any bytes safe to show on a terminal, and measures them there. */
#pragma once

#include "base/buffer.h"

/* Appends the text on one line. Control characters, those that reorder text, and bytes that are
 * not UTF-8 become escapes such as \n, \x1B and \u202E. */
void display_escape(Buffer *out, Bytes text);

/* The same, but line breaks are kept. */
void display_escape_lines(Buffer *out, Bytes text);

/* The terminal columns that escaped text takes. */
size_t display_width(Bytes text);

/* The most of the escaped text that fits in so many columns. */
Bytes display_prefix(Bytes text, size_t width);

/* Takes a line off the front of escaped text: up to a line break, or else as much as fits, ending
 * between words if it can. It takes at least one character. */
Bytes display_take_line(Bytes *text, size_t width);

void display_repeat(Buffer *out, char character, size_t count);
