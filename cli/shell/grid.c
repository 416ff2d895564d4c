#include "cli/shell/grid.h"

#include "cli/terminal/display.h"

enum {
    MOST_HELD_ROWS = 1000,
    WIDEST_COLUMN = 100, /* One huge cell should not pad every other row. */
};

/* As RFC 4180. An empty string is quoted, to tell it from NULL. */
static void append_csv(Buffer *out, Bytes text)
{
    if (text.data == NULL)
        return;
    bool quoted = text.length == 0;
    for (size_t i = 0; i < text.length; i++)
        quoted =
            quoted || text.data[i] == ',' || text.data[i] == '"' || (uint8_t)text.data[i] < ' ';
    buffer_append_text(out, quoted ? "\"" : "");
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '"')
            buffer_append_byte(out, '"');
        buffer_append_byte(out, (uint8_t)text.data[i]);
    }
    buffer_append_text(out, quoted ? "\"" : "");
}

static void hold_cell(Grid *grid, size_t index, Bytes text)
{
    if (grid->output->format == OUTPUT_CSV) {
        buffer_append_text(&grid->cells, index > 0 ? "," : "");
        append_csv(&grid->cells, text);
        return;
    }
    size_t start = grid->cells.length;
    display_escape(&grid->cells, text.data != NULL ? text : bytes_of("NULL"));
    size_t width = display_width(bytes_after(buffer_bytes(&grid->cells), start));
    GridColumn *column = &grid->columns.items[index];
    if (width > column->width)
        column->width = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
    buffer_append_byte(&grid->cells, '\n');
}

static void end_row(Grid *grid)
{
    if (grid->output->format == OUTPUT_CSV)
        buffer_append_byte(&grid->cells, '\n');
    grid->held_rows++;
    grid->next_column = 0;
}

/* The headings are the first row, which ends only when no more columns can come. */
static void end_headings(Grid *grid)
{
    if (!grid->has_headings && grid->held_rows == 0 && grid->columns.count > 0)
        end_row(grid);
}

void grid_add_column(Grid *grid, const char *heading, GridColumn layout)
{
    VECTOR_PUSH(&grid->columns, layout);
    hold_cell(grid, grid->columns.count - 1, bytes_of(heading));
}

void grid_add_cell(Grid *grid, Bytes text)
{
    end_headings(grid);
    hold_cell(grid, grid->next_column++, text);
    if (grid->next_column < grid->columns.count)
        return;
    end_row(grid);
    if (grid->held_rows >= MOST_HELD_ROWS)
        grid_flush(grid);
}

/* Takes one row off the front of `cells`. */
static void lay_out_row(const Grid *grid, Bytes *cells, Buffer *out)
{
    for (size_t i = 0; i < grid->columns.count; i++) {
        GridColumn column = grid->columns.items[i];
        Bytes cell = {cells->data,
                      (size_t)((const char *)rawmemchr(cells->data, '\n') - cells->data)};
        *cells = bytes_after(*cells, cell.length + 1);
        size_t width = display_width(cell);
        size_t padding = column.width > width ? column.width - width : 0;
        bool is_last = i + 1 == grid->columns.count;
        display_repeat(out, ' ', column.right_aligned ? padding + 1 : 1);
        buffer_append_bytes(out, cell);
        display_repeat(out, ' ', column.right_aligned || is_last ? 0 : padding);
        buffer_append_text(out, is_last ? "\n" : " |");
    }
}

static void lay_out_rule(const Grid *grid, Buffer *out)
{
    for (size_t i = 0; i < grid->columns.count; i++) {
        display_repeat(out, '-', grid->columns.items[i].width + 2);
        buffer_append_byte(out, i + 1 == grid->columns.count ? '\n' : '+');
    }
}

static void write_table(Grid *grid)
{
    Buffer text = {0};
    Bytes cells = buffer_bytes(&grid->cells);
    for (size_t row = 0; row < grid->held_rows; row++) {
        lay_out_row(grid, &cells, &text);
        if (row == 0 && !grid->has_headings)
            lay_out_rule(grid, &text);
    }
    output_write(grid->output, &text);
    buffer_free(&text);
}

void grid_flush(Grid *grid)
{
    end_headings(grid);
    if (grid->held_rows == 0)
        return;
    if (grid->output->format == OUTPUT_CSV)
        output_write(grid->output, &grid->cells);
    else
        write_table(grid);
    grid->cells.length = 0;
    grid->held_rows = 0;
    grid->has_headings = true;
}

void grid_finish(Grid *grid)
{
    grid_flush(grid);
    VECTOR_FREE(&grid->columns);
    buffer_free(&grid->cells);
}
