/* view.h: draws a board as a screenful, or as a plain table. */
#pragma once

#include "cli/terminal/output.h"
#include "cli/top/board.h"

typedef struct View {
    const char *server;
    BoardOrder order;
    size_t first_query;   /* The one at the top. Drawing keeps it within the list. */
    size_t page_queries;  /* How many the last drawing had room for. */
    const Error *trouble; /* Why the board is out of date, or NULL. */
} View;

/* Appends exactly as many lines as the terminal has, none wider than it. */
void view_draw(View *view, const Board *board, const Terminal *terminal, int64_t now_ms,
               Buffer *out);

/* With whole figures, for a pipe. */
void view_write_table(const Board *board, Output *output);
