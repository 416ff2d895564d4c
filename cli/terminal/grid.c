#include "cli/terminal/grid.h"

#include "cli/terminal/csv.h"
#include "cli/terminal/display.h"
#include "cli/terminal/grid_widths.h"

enum {
    MOST_HELD_ROWS = 1000,
    PROSE_INDENT = 3,
};

static const char null_text[] = "NULL";

/* Holding cells */

/* The result is in the scratch buffer. */
static Bytes prepare(Grid *grid, Bytes text)
{
    grid->scratch.length = 0;
    if (grid->output->format == OUTPUT_CSV)
        csv_append_cell(&grid->scratch, text, grid->output->terminal.is_present);
    else
        display_escape(&grid->scratch, text.data != NULL ? text : bytes_of(null_text));
    return buffer_bytes(&grid->scratch);
}

void grid_add_column(Grid *grid, const char *heading, GridColumn layout)
{
    layout.heading = arena_copy_bytes(&grid->headings, prepare(grid, bytes_of(heading)));
    VECTOR_PUSH(&grid->columns, layout);
}

void grid_add_cell(Grid *grid, Bytes text)
{
    GridColumn *column = &grid->columns.items[grid->cells.count % grid->columns.count];
    Bytes shown = prepare(grid, text);
    size_t width = display_width(shown);
    if (width > column->widest_cell)
        column->widest_cell = width;
    VECTOR_PUSH(&grid->cells, text.data != NULL ? arena_copy_bytes(&grid->held, shown) : text);
    if (grid->cells.count == MOST_HELD_ROWS * grid->columns.count)
        grid_flush(grid);
}

/* Drawing */

/* What is left to draw of a cell. */
typedef struct Piece {
    Bytes text;
    Style style;
} Piece;

static Piece piece_of(Bytes cell)
{
    return cell.data != NULL ? (Piece){cell, STYLE_PLAIN}
                             : (Piece){bytes_of(null_text), STYLE_FAINT};
}

static void draw_glyphs(const Grid *grid, Buffer *out, const char *glyph, size_t count)
{
    Buffer line = {0};
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&line, glyph);
    terminal_paint(&grid->output->terminal, out, STYLE_FAINT, buffer_bytes(&line));
    buffer_free(&line);
}

/* Draws one line's worth of the piece, and returns the padding still owed after it. */
static size_t draw_piece(const Grid *grid, Buffer *out, Piece *piece, size_t width,
                         bool is_right_aligned)
{
    const Output *output = grid->output;
    bool has_edge = output->terminal.is_present || output->column_width > 0;
    Bytes line = piece->text;
    if (has_edge && !output->cuts_cells)
        line = display_take_line(&piece->text, width);
    else
        piece->text.length = 0;
    size_t used = display_width(line);
    if (used > width && has_edge && output->cuts_cells)
        return width - terminal_paint_cut(&output->terminal, out, piece->style, line, width);
    size_t padding = width > used ? width - used : 0;
    display_repeat(out, ' ', is_right_aligned ? padding : 0);
    terminal_paint(&output->terminal, out, piece->style, line);
    return is_right_aligned ? 0 : padding;
}

static void draw_divider(const Grid *grid, Buffer *out, size_t padding)
{
    display_repeat(out, ' ', padding + 1);
    draw_glyphs(grid, out, terminal_glyphs(&grid->output->terminal)->vertical, 1);
}

static void draw_pieces(const Grid *grid, Buffer *out, Piece *pieces)
{
    for (bool has_more = true; has_more; buffer_append_byte(out, '\n')) {
        has_more = false;
        size_t padding = 0;
        for (size_t i = 0; i < grid->columns.count; i++) {
            const GridColumn *column = &grid->columns.items[i];
            if (column->width == 0)
                continue;
            if (i > 0)
                draw_divider(grid, out, padding);
            buffer_append_byte(out, ' ');
            padding = draw_piece(grid, out, &pieces[i], column->width, column->is_number);
            has_more = has_more || pieces[i].text.length > 0;
        }
    }
}

static void draw_headings(const Grid *grid, Buffer *out, Piece *pieces)
{
    const Glyphs *glyphs = terminal_glyphs(&grid->output->terminal);
    for (size_t i = 0; i < grid->columns.count; i++)
        pieces[i] = (Piece){grid->columns.items[i].heading, STYLE_STRONG};
    draw_pieces(grid, out, pieces);
    for (size_t i = 0; i < grid->columns.count; i++) {
        size_t width = grid->columns.items[i].width;
        if (width == 0)
            continue;
        draw_glyphs(grid, out, glyphs->cross, i > 0);
        draw_glyphs(grid, out, glyphs->horizontal, width + 2);
    }
    buffer_append_byte(out, '\n');
}

static size_t room_after(const Grid *grid, size_t used)
{
    return grid->screen_columns > used + 2 ? grid->screen_columns - used : 2;
}

static void draw_row(const Grid *grid, Buffer *out, const Bytes *cells, Piece *pieces)
{
    for (size_t i = 0; i < grid->columns.count; i++)
        pieces[i] = piece_of(cells[i]);
    draw_pieces(grid, out, pieces);
    for (size_t i = 0; i < grid->columns.count; i++) {
        Piece prose = {cells[i], STYLE_FAINT};
        while (grid->columns.items[i].width == 0 && prose.text.length > 0) {
            display_repeat(out, ' ', PROSE_INDENT);
            draw_piece(grid, out, &prose, room_after(grid, PROSE_INDENT), false);
            buffer_append_byte(out, '\n');
        }
    }
}

static void draw_upright_row(const Grid *grid, Buffer *out, const Bytes *cells, size_t number)
{
    const Terminal *terminal = &grid->output->terminal;
    const char *dash = terminal_glyphs(terminal)->horizontal;
    char *title = memory_format("%s Row %zu ", dash, number);
    terminal_paint(terminal, out, STYLE_FAINT, bytes_of(title));
    draw_glyphs(grid, out, dash, room_after(grid, display_width(bytes_of(title))));
    buffer_append_byte(out, '\n');
    free(title);
    size_t name_width = grid_widths_of_names(grid);
    for (size_t i = 0; i < grid->columns.count; i++) {
        Piece name = {grid->columns.items[i].heading, STYLE_STRONG};
        Piece value = piece_of(cells[i]);
        do {
            buffer_append_byte(out, ' ');
            draw_divider(grid, out, draw_piece(grid, out, &name, name_width, false));
            buffer_append_byte(out, ' ');
            draw_piece(grid, out, &value, room_after(grid, name_width + strlen("  | ")), false);
            buffer_append_byte(out, '\n');
        } while (name.text.length > 0 || value.text.length > 0);
    }
}

static void draw_table(Grid *grid, Buffer *out)
{
    Piece *pieces = ARENA_ARRAY(&grid->held, Piece, grid->columns.count);
    bool has_moved = grid_widths_choose(grid);
    if (!grid->is_upright && (has_moved || !grid->has_headings)) {
        buffer_append_text(out, grid->has_headings ? "\n" : "");
        draw_headings(grid, out, pieces);
    }
    for (size_t at = 0; at < grid->cells.count; at += grid->columns.count) {
        grid->written_rows++;
        if (grid->is_upright)
            draw_upright_row(grid, out, &grid->cells.items[at], grid->written_rows);
        else
            draw_row(grid, out, &grid->cells.items[at], pieces);
    }
}

static void draw_csv(const Grid *grid, Buffer *out)
{
    size_t count = grid->columns.count;
    for (size_t i = 0; i < count && !grid->has_headings; i++) {
        buffer_append_bytes(out, grid->columns.items[i].heading);
        buffer_append_byte(out, i + 1 < count ? ',' : '\n');
    }
    for (size_t i = 0; i < grid->cells.count; i++) {
        buffer_append_bytes(out, grid->cells.items[i]);
        buffer_append_byte(out, (i + 1) % count != 0 ? ',' : '\n');
    }
}

void grid_flush(Grid *grid)
{
    if (grid->columns.count == 0 || (grid->has_headings && grid->cells.count == 0))
        return;
    Buffer text = {0};
    output_measure(grid->output);
    if (grid->output->format == OUTPUT_CSV)
        draw_csv(grid, &text);
    else
        draw_table(grid, &text);
    output_write(grid->output, &text);
    buffer_free(&text);
    arena_reset(&grid->held);
    grid->cells.count = 0;
    grid->has_headings = true;
}

void grid_finish(Grid *grid)
{
    grid_flush(grid);
    VECTOR_FREE(&grid->columns);
    VECTOR_FREE(&grid->cells);
    arena_free(&grid->headings);
    arena_free(&grid->held);
    buffer_free(&grid->scratch);
}
