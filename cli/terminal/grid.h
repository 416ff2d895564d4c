/* grid.h: writes rows under headings, as a table for people or as CSV.
 *
 * A table holds rows back until grid_flush, so that its columns fit them. In a pipe, a later cell
 * that is wider widens its column from there on. On a terminal the table is fitted to the screen,
 * and its headings come again whenever its columns move. */
#pragma once

#include "base/vector.h"
#include "cli/terminal/output.h"

typedef struct GridColumn {
    size_t likely_width; /* Left for rows yet to come, if there is room. */
    bool is_number;
    bool is_prose; /* Goes on a line below its row, if the table is too wide with it. */

    /* The grid's own. */
    Bytes heading;
    size_t widest_cell;
    size_t width; /* 0 for prose that is below its row. */
} GridColumn;

/* Start with {.output = ...}. */
typedef struct Grid {
    Output *output;
    VECTOR(GridColumn) columns;
    VECTOR(Bytes) cells; /* Those held back, ready to show. */
    Arena headings;
    Arena held;
    Buffer scratch;
    size_t written_rows;
    size_t screen_columns; /* What the widths were chosen for. */
    bool has_headings;     /* They have been written. */
    bool is_upright;       /* Too many columns for the screen, so each cell gets a line. */
} Grid;

/* Add every column before the first cell. */
void grid_add_column(Grid *grid, const char *heading, GridColumn layout);

/* Cells fill each row from the left. Absent text is NULL. */
void grid_add_cell(Grid *grid, Bytes text);

/* Call between rows. */
void grid_flush(Grid *grid);

/* Flushes and frees. */
void grid_finish(Grid *grid);
