#include "cli/terminal/grid_widths.h"

#include <sys/param.h>

#include "cli/terminal/display.h"

enum {
    WIDEST_PIPED_COLUMN = 100, /* One huge cell should not pad every other row. */
    NARROWEST_WRAPPED = 12,    /* Text wrapped more tightly is harder to read than upright rows. */
    WIDEST_WHOLE_NUMBER = 24,
    GAP = 3, /* " | " */
};

/* Limits to try, from which each column's width follows. */
typedef struct Limits {
    size_t widest;
    size_t widest_likely;
    bool has_prose_below;
    bool wraps_headings;
} Limits;

static size_t needed_width(const GridColumn *column, bool wraps_heading)
{
    size_t needed = MAX(column->widest_cell, 1);
    if (!wraps_heading)
        return MAX(needed, display_width(column->heading));
    for (const char *word = column->heading.data; *word != '\0'; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        needed = MAX(needed, display_width((Bytes){word, length}));
        word += length;
    }
    return needed;
}

static size_t width_within(const GridColumn *column, Limits limits)
{
    if (column->is_prose && (limits.has_prose_below || column->widest_cell == 0))
        return 0;
    size_t widest = column->is_number ? MAX(limits.widest, WIDEST_WHOLE_NUMBER) : limits.widest;
    size_t needed = MIN(needed_width(column, limits.wraps_headings), widest);
    return MAX(needed, MIN(column->likely_width, limits.widest_likely));
}

static bool fits(const Grid *grid, Limits limits)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->columns.count; i++) {
        size_t width = width_within(&grid->columns.items[i], limits);
        total += width > 0 ? width + GAP : 0;
    }
    return total <= grid->screen_columns + 1; /* The last column has no divider. */
}

/* The widest columns give way first, and room for likely values is only what is left over. */
static Limits find_limits(const Grid *grid)
{
    Limits limits = {.widest = grid->screen_columns};
    limits.has_prose_below = !fits(grid, limits);
    limits.wraps_headings = !fits(grid, limits);
    while (limits.widest > NARROWEST_WRAPPED && !fits(grid, limits))
        limits.widest--;
    limits.widest_likely = limits.widest;
    while (limits.widest_likely > 0 && !fits(grid, limits))
        limits.widest_likely--;
    return limits;
}

static bool still_suits(const Grid *grid)
{
    bool suits = grid->has_headings && grid->screen_columns == grid->output->terminal.columns;
    for (size_t i = 0; i < grid->columns.count && suits; i++)
        suits = grid->columns.items[i].widest_cell <= grid->columns.items[i].width;
    return suits;
}

static bool fit_to_screen(Grid *grid)
{
    if (still_suits(grid))
        return false;
    grid->screen_columns = grid->output->terminal.columns;
    Limits limits = find_limits(grid);
    bool has_moved = grid->is_upright;
    grid->is_upright = !fits(grid, limits);
    for (size_t i = 0; i < grid->columns.count; i++) {
        GridColumn *column = &grid->columns.items[i];
        size_t width = width_within(column, limits);
        has_moved = has_moved || width != column->width;
        column->width = width;
    }
    return has_moved;
}

bool grid_widths_choose(Grid *grid)
{
    size_t fixed_width = grid->output->column_width;
    if (grid->output->terminal.is_present && fixed_width == 0)
        return fit_to_screen(grid);
    for (size_t i = 0; i < grid->columns.count; i++) {
        GridColumn *column = &grid->columns.items[i];
        size_t wanted = MAX(needed_width(column, false), column->likely_width);
        column->width = fixed_width > 0 ? fixed_width : MIN(wanted, WIDEST_PIPED_COLUMN);
    }
    return false;
}

size_t grid_widths_of_names(const Grid *grid)
{
    size_t widest = 0;
    for (size_t i = 0; i < grid->columns.count; i++)
        widest = MAX(widest, display_width(grid->columns.items[i].heading));
    return MAX(MIN(widest, grid->screen_columns / 3), 2);
}
