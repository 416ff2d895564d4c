/* grid_widths.h: shares a screen's width among the columns of a grid. For grid.c alone. */
#pragma once

#include "cli/terminal/grid.h"

/* Sets each column's width, and is_upright. True if columns on a terminal have moved. */
bool grid_widths_choose(Grid *grid);

/* The room for the headings of an upright grid. */
size_t grid_widths_of_names(const Grid *grid);
