#include "cli/top/view.h"

#include <math.h>
#include <sys/param.h>

#include "base/clock.h"
#include "cli/terminal/display.h"
#include "cli/terminal/grid.h"

enum {
    HEADER_ROWS = 4,
    STATUS_COLUMNS = 8,
    FIGURE_COLUMNS = 7,
    FEWEST_ID_COLUMNS = 14,
    FEWEST_CHART_COLUMNS = 10,
};

/* Lines that are cut at the terminal's right edge, and left out below its last row. */
typedef struct Canvas {
    const Terminal *terminal;
    Buffer *out;
    size_t row;
    size_t column;
} Canvas;

static void put(Canvas *canvas, Style style, const char *text)
{
    if (canvas->row < canvas->terminal->rows)
        canvas->column += terminal_paint_cut(canvas->terminal, canvas->out, style, bytes_of(text),
                                             canvas->terminal->columns - canvas->column);
}

static void pad_to(Canvas *canvas, size_t column)
{
    while (canvas->row < canvas->terminal->rows &&
           canvas->column < MIN(column, canvas->terminal->columns))
        put(canvas, STYLE_PLAIN, " ");
}

static void end_line(Canvas *canvas)
{
    if (canvas->row++ < canvas->terminal->rows)
        buffer_append_byte(canvas->out, '\n');
    canvas->column = 0;
}

/* Figures */

typedef struct Short {
    char text[32];
} Short;

/* Three digits at most, and a unit. */
static Short scaled(double value, double step, const char *const *units)
{
    Short shown = {"-"};
    if (isnan(value))
        return shown;
    size_t unit = 0;
    for (; value >= 999.5 && units[unit + 1] != NULL; unit++)
        value /= step;
    bool has_tenths = value < 9.95 && (unit > 0 || value != floor(value));
    snprintf(shown.text, sizeof shown.text, "%.*f%s", has_tenths, value, units[unit]);
    return shown;
}

static Short short_count(double value)
{
    return scaled(value, 1000, (const char *[]){"", "k", "M", "G", "T", "P", "E", NULL});
}

static Short short_size(double value)
{
    return scaled(value, 1024, (const char *[]){" B", " KiB", " MiB", " GiB", " TiB", NULL});
}

/* After a space, at the right of its column. */
static void put_figure(Canvas *canvas, Style style, const char *text)
{
    pad_to(canvas, canvas->column + 1 + FIGURE_COLUMNS - MIN(strlen(text), FIGURE_COLUMNS));
    put(canvas, style, text);
}

/* Scaled to its own highest rate. Any rate above nothing stands above the floor. */
static void put_chart(Canvas *canvas, Style style, const double *history, size_t width)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain_bars[] = {"_", ".", ",", ":", "=", "+", "*", "#"};
    const double *rates = history + BOARD_HISTORY - width;
    double highest = 0;
    for (size_t i = 0; i < width; i++)
        highest = fmax(highest, rates[i]);
    size_t top_level = COUNT_OF(bars) - 1;
    for (size_t i = 0; i < width; i++) {
        size_t level =
            rates[i] > 0 ? (size_t)ceil(fmin(rates[i] / highest, 1) * (double)top_level) : 0;
        const char *bar = (canvas->terminal->has_unicode ? bars : plain_bars)[level];
        put(canvas, level > 0 ? style : STYLE_FAINT, isnan(rates[i]) ? " " : bar);
    }
}

/* The list */

typedef struct Widths {
    size_t id;
    size_t chart; /* 0 for none. */
    bool has_output;
} Widths;

/* On a narrow screen the output's rate goes first, and then the chart. */
static Widths choose_widths(const Board *board, size_t columns)
{
    size_t longest = strlen("QUERY");
    for (size_t i = 0; i < board->queries.count; i++)
        longest = MAX(longest, display_width(bytes_of(board->queries.items[i].id)));
    size_t figure = FIGURE_COLUMNS + 1;
    size_t chart = FEWEST_CHART_COLUMNS + 1;
    size_t fixed = 1 + STATUS_COLUMNS + 4 * figure;
    size_t room = columns > fixed + strlen("QUERY") ? columns - fixed : strlen("QUERY");
    Widths widths = {.has_output = room >= longest + chart + figure};
    room -= widths.has_output ? figure : 0;
    bool has_chart = room >= MIN(longest, FEWEST_ID_COLUMNS) + chart;
    widths.id = MIN(longest, room - (has_chart ? chart : 0));
    widths.chart = has_chart ? MIN(room - widths.id - 1, BOARD_HISTORY) : 0;
    return widths;
}

static void put_headings(Canvas *canvas, Widths widths)
{
    put(canvas, STYLE_STRONG, "QUERY");
    pad_to(canvas, widths.id + 1);
    put(canvas, STYLE_STRONG, "STATE   ");
    put_figure(canvas, STYLE_STRONG, "IN/S");
    if (widths.chart > 0) {
        size_t end = canvas->column + 1 + widths.chart;
        put(canvas, STYLE_STRONG, " HISTORY");
        pad_to(canvas, end);
    }
    if (widths.has_output)
        put_figure(canvas, STYLE_STRONG, "OUT/S");
    put_figure(canvas, STYLE_STRONG, "LAG");
    put_figure(canvas, STYLE_STRONG, "ERRORS");
    put_figure(canvas, STYLE_STRONG, "SIZE");
    end_line(canvas);
}

/* Ids differ most at their ends, so a long one loses its middle. */
static void put_id(Canvas *canvas, Style style, const char *id, size_t width)
{
    Bytes text = bytes_of(id);
    size_t whole = display_width(text);
    size_t tail = whole > width ? width / 3 : 0;
    Buffer shown = {0};
    terminal_paint_cut(canvas->terminal, &shown, STYLE_PLAIN, text, width - tail);
    terminal_remove_paint(&shown);
    buffer_append_bytes(&shown, bytes_after(text, display_prefix(text, whole - tail).length));
    put(canvas, style, buffer_text(&shown));
    buffer_free(&shown);
    pad_to(canvas, width + 1);
}

static Style style_of_status(const char *status)
{
    if (strcmp(status, "running") == 0)
        return STYLE_GOOD;
    return strcmp(status, "failed") == 0 ? STYLE_BAD : STYLE_WARNING;
}

static void put_query(Canvas *canvas, const BoardQuery *query, Widths widths, bool is_stale)
{
    Style plain = is_stale ? STYLE_FAINT : STYLE_PLAIN;
    Style status = is_stale ? STYLE_FAINT : style_of_status(query->status);
    put_id(canvas, plain, query->id, widths.id);
    put(canvas, status, query->status);
    pad_to(canvas, widths.id + 1 + STATUS_COLUMNS);
    put_figure(canvas, plain, short_count(is_stale ? NAN : query->rate_in).text);
    put(canvas, plain, widths.chart > 0 ? " " : "");
    put_chart(canvas, is_stale ? plain : STYLE_ACCENT, query->history, widths.chart);
    if (widths.has_output)
        put_figure(canvas, plain, short_count(is_stale ? NAN : query->rate_out).text);
    double errors = query->figures[FIGURE_ERRORS];
    put_figure(canvas, plain, short_count(query->figures[FIGURE_LAG]).text);
    put_figure(canvas, errors > 0 && !is_stale ? STYLE_BAD : plain, short_count(errors).text);
    put_figure(canvas, plain, short_size(query->figures[FIGURE_STATE_BYTES]).text);
    end_line(canvas);
    if (query->note != NULL) {
        pad_to(canvas, 2);
        put(canvas, status, query->note);
        end_line(canvas);
    }
}

static size_t rows_of(const BoardQuery *query)
{
    return query->note != NULL ? 2 : 1;
}

/* Scrolls no further than it takes to show the last query. */
static void choose_page(View *view, const Board *board, size_t room)
{
    const BoardQuery *queries = board->queries.items;
    size_t last_first = board->queries.count;
    for (size_t left = room; last_first > 0 && rows_of(&queries[last_first - 1]) <= left;)
        left -= rows_of(&queries[--last_first]);
    view->first_query = MIN(view->first_query, last_first);
    size_t end = view->first_query;
    for (size_t left = room; end < board->queries.count && rows_of(&queries[end]) <= left;)
        left -= rows_of(&queries[end++]);
    view->page_queries = end - view->first_query;
}

/* Above and below the list */

static void put_formatted(Canvas *canvas, Style style, char *text)
{
    Buffer escaped = {0};
    display_escape(&escaped, bytes_of(text));
    put(canvas, style, buffer_text(&escaped));
    buffer_free(&escaped);
    free(text);
}

static void put_title(Canvas *canvas, const View *view, const Board *board, int64_t now_ms)
{
    put(canvas, STYLE_STRONG, "weir top");
    put_formatted(canvas, STYLE_PLAIN, memory_format("  %s  ", view->server));
    if (view->trouble != NULL)
        put_formatted(canvas, STYLE_BAD,
                      memory_format("no answer for %d s; still trying",
                                    (int)((now_ms - board->read_at_ms) / SECOND_MS)));
    else if (board->figures[SERVER_KAFKA_UP] == 0)
        put(canvas, STYLE_BAD, "Kafka does not answer");
    else if (board->figures[SERVER_READY] == 0)
        put(canvas, STYLE_WARNING, "not ready");
    else
        put(canvas, STYLE_GOOD, "ready");
    end_line(canvas);
}

static void put_summary(Canvas *canvas, const Board *board)
{
    size_t failed = 0;
    double rate = board->readings > 1 ? 0 : NAN;
    for (size_t i = 0; i < board->queries.count; i++) {
        failed += strcmp(board->queries.items[i].status, "failed") == 0;
        rate += fmax(board->queries.items[i].rate_in, 0);
    }
    size_t count = board->queries.count;
    put_formatted(canvas, STYLE_PLAIN,
                  memory_format("%zu %s", count, count == 1 ? "query" : "queries"));
    if (failed > 0)
        put_formatted(canvas, STYLE_BAD, memory_format(" (%zu failed)", failed));
    put_formatted(canvas, STYLE_PLAIN,
                  memory_format("   push %s   in %s/s   CPU %s%%   state in memory %s",
                                short_count(board->figures[SERVER_PUSH_QUERIES]).text,
                                short_count(rate).text,
                                short_count(round(100 * board->cpu_share)).text,
                                short_size(board->figures[SERVER_CACHE_BYTES]).text));
}

static void put_keys(Canvas *canvas, const View *view, const Board *board)
{
    put_formatted(canvas, STYLE_FAINT,
                  memory_format("q quit   s sort (by %s)", board_order_names[view->order]));
    if (view->page_queries < board->queries.count)
        put_formatted(canvas, STYLE_FAINT,
                      memory_format("   arrows scroll (%zu-%zu of %zu)", view->first_query + 1,
                                    view->first_query + view->page_queries, board->queries.count));
    end_line(canvas);
}

void view_draw(View *view, const Board *board, const Terminal *terminal, int64_t now_ms,
               Buffer *out)
{
    Canvas canvas = {terminal, out};
    put_title(&canvas, view, board, now_ms);
    if (view->trouble != NULL)
        put_formatted(&canvas, STYLE_BAD, memory_copy_text(view->trouble->message));
    else
        put_summary(&canvas, board);
    end_line(&canvas);
    end_line(&canvas);
    Widths widths = choose_widths(board, terminal->columns);
    put_headings(&canvas, widths);
    choose_page(view, board, terminal->rows > HEADER_ROWS ? terminal->rows - HEADER_ROWS - 1 : 0);
    for (size_t i = 0; i < view->page_queries; i++)
        put_query(&canvas, &board->queries.items[view->first_query + i], widths,
                  view->trouble != NULL);
    if (board->queries.count == 0 && board->figures[SERVER_READY] > 0) {
        put(&canvas, STYLE_FAINT, "No persistent queries. CREATE ... AS SELECT starts one.");
        end_line(&canvas);
    }
    while (canvas.row + 1 < terminal->rows)
        end_line(&canvas);
    put_keys(&canvas, view, board);
}

/* The plain table */

static void add_figure(Grid *grid, double figure, int decimals)
{
    char *text = isnan(figure) ? memory_copy_text("-") : memory_format("%.*f", decimals, figure);
    grid_add_cell(grid, bytes_of(text));
    free(text);
}

void view_write_table(const Board *board, Output *output)
{
    static const char *const figure_headings[] = {"IN/S", "OUT/S", "LAG", "ERRORS", "BYTES"};
    Grid grid = {.output = output};
    grid_add_column(&grid, "QUERY", (GridColumn){0});
    grid_add_column(&grid, "STATE", (GridColumn){0});
    for (size_t i = 0; i < COUNT_OF(figure_headings); i++)
        grid_add_column(&grid, figure_headings[i], (GridColumn){.is_number = true});
    grid_add_column(&grid, "NOTE", (GridColumn){.is_prose = true});
    for (size_t i = 0; i < board->queries.count; i++) {
        const BoardQuery *query = &board->queries.items[i];
        grid_add_cell(&grid, bytes_of(query->id));
        grid_add_cell(&grid, bytes_of(query->status));
        add_figure(&grid, query->rate_in, 1);
        add_figure(&grid, query->rate_out, 1);
        add_figure(&grid, query->figures[FIGURE_LAG], 0);
        add_figure(&grid, query->figures[FIGURE_ERRORS], 0);
        add_figure(&grid, query->figures[FIGURE_STATE_BYTES], 0);
        grid_add_cell(&grid, bytes_of(query->note != NULL ? query->note : ""));
    }
    grid_finish(&grid);
}
