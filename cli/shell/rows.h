/* rows.h: shows the reply to a SELECT as it arrives. The reply is a JSON array with one element to
 * a line: a header, the rows, and perhaps a last message. The reply to PRINT is lines of text. */
#pragma once

#include "cli/terminal/grid.h"
#include "parser/ast.h"

/* Start with {.grid.output = ..., .is_live = ...}. */
typedef struct Rows {
    Grid grid;
    bool is_live; /* A push query, whose rows are shown without waiting for more. */
    bool is_text; /* The reply to PRINT. */
    Arena arena;
    AstColumnList columns; /* Empty until the header has come. */
    Buffer lines;          /* Results that need no grid, until they are written. */
    size_t count;
    size_t limit;    /* It takes no more rows than this, unless it is 0. */
    size_t searched; /* So much of the caller's buffer is known to hold no line break. */
    bool is_closed;  /* The array's closing bracket has come. */
} Rows;

/* Takes the whole lines out of `body`, or all of it once the reply is complete. */
Status rows_take(Rows *rows, Buffer *body, bool is_complete, Error *err);

static inline bool rows_are_at_limit(const Rows *rows)
{
    return rows->limit > 0 && rows->count == rows->limit;
}

/* Shows what was held back and, after a table, how many rows there were. Frees the rest. */
void rows_finish(Rows *rows);
