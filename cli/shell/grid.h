/* grid.h: writes rows under headings, as a table for people or as CSV.
 *
 * A table holds rows back until grid_flush, so that its columns fit them. A later cell that is
 * wider widens its column from there on: nothing is ever cut short. */
#pragma once

#include "base/vector.h"
#include "cli/shell/output.h"

typedef struct GridColumn {
    size_t width;
    bool right_aligned;
} GridColumn;

/* Start with {.output = ...}. */
typedef struct Grid {
    Output *output;
    VECTOR(GridColumn) columns;
    Buffer cells; /* The cells held back, headings first, each ready to show and ended by '\n'. */
    size_t held_rows;
    size_t next_column;
    bool has_headings; /* They have been written. */
} Grid;

/* Add every column before the first cell. */
void grid_add_column(Grid *grid, const char *heading, GridColumn layout);

/* Cells fill each row from the left. Absent text is NULL. */
void grid_add_cell(Grid *grid, Bytes text);

/* Call between rows. */
void grid_flush(Grid *grid);

/* Flushes and frees. */
void grid_finish(Grid *grid);
