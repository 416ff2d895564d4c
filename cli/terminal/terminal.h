/* terminal.h: what a stream can show, and how to draw on it. */
#pragma once

#include "base/buffer.h"

/* A zeroed Terminal is a pipe or a file: plain ASCII drawing, with no colour and no edge. */
typedef struct Terminal {
    bool is_present;
    bool takes_escapes; /* TERM names something better than a teletype. */
    bool has_colour;
    bool has_unicode;
    size_t columns;
    size_t rows;
} Terminal;

/* As it is now: call again to follow a change of size. */
Terminal terminal_of(int descriptor);

typedef enum Style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_ACCENT,
} Style;

/* The text must be escaped already. */
void terminal_paint(const Terminal *terminal, Buffer *out, Style style, Bytes text);

/* Takes out what terminal_paint added. */
void terminal_remove_paint(Buffer *text);

typedef struct Glyphs {
    const char *vertical;
    const char *horizontal;
    const char *cross;
    const char *branch;
    const char *last_branch;
    const char *ellipsis;
} Glyphs;

/* Each is one column wide. */
const Glyphs *terminal_glyphs(const Terminal *terminal);

/* Paints as much of the escaped text as fits, with an ellipsis if that is not all of it. Returns
 * the columns used. */
size_t terminal_paint_cut(const Terminal *terminal, Buffer *out, Style style, Bytes text,
                          size_t width);

/* Escapes and paints lines of prose, broken between words at the terminal's edge. The first goes
 * on from `start_column`, and the others start with `margin`, which is appended as it is and is
 * `margin_width` columns wide. Each ends with a line break. */
typedef struct Paragraph {
    Style style;
    size_t start_column;
    const char *margin; /* NULL for spaces. */
    size_t margin_width;
} Paragraph;

void terminal_paint_prose(const Terminal *terminal, Buffer *out, Paragraph paragraph, Bytes text);
