/* Escaping, CSV cells, and tables fitted to a screen. */
#include "cli/terminal/csv.h"
#include "cli/terminal/display.h"
#include "cli/terminal/grid.h"
#include "tests/unit/unit.h"

enum {
    MOST_COLUMNS = 8,
    MOST_ROWS = 4,
    TABLES = 400,
};

static const char *const escapes[][2] = {
    {"a\x1B[2J\x7F", "a\\x1B[2J\\u007F"},
    {"\xC2\x9B \x9B", "\\u009B \\x9B"},
    {"\xE2\x80\x8F\xE2\x80\xA8", "\\u200F\\u2028"},
    {"\xED\xA0\x80\xE6\x97", "\\xED\\xA0\\x80\\xE6\\x97"},
    {"é日", "é日"},
};

START_TEST(what_could_drive_a_terminal_is_escaped)
{
    Buffer out = {0};
    display_escape(&out, bytes_of(escapes[_i][0]));
    ck_assert_str_eq(buffer_text(&out), escapes[_i][1]);
    buffer_free(&out);
}
END_TEST

static const char *const csv_cells[][2] = {
    {"=1+1", "'=1+1"},      {"+A1", "'+A1"},
    {"-2+3", "'-2+3"},      {"@SUM(A1)", "'@SUM(A1)"},
    {"  =1", "'  =1"},      {"\t1", "\"'\t1\""},
    {"＝1", "'＝1"},        {"=\"a\",1", "\"'=\"\"a\"\",1\""},
    {"a;=1", "\"a;=1\""},   {"-2.5", "-2.5"},
    {"-1.0E-4", "-1.0E-4"}, {"a=b", "a=b"},
};

START_TEST(no_csv_cell_starts_a_formula)
{
    Buffer out = {0};
    csv_append_cell(&out, bytes_of(csv_cells[_i][0]), false);
    ck_assert_str_eq(buffer_text(&out), csv_cells[_i][1]);
    buffer_free(&out);
}
END_TEST

static const struct {
    const char *text;
    size_t width;
} pieces[] = {{"x", 1}, {"日", 2}, {"😀", 2}, {"e\xCC\x81", 1}, {" ", 1}, {"_", 1}};

static size_t draw_number(unsigned *seed, size_t below)
{
    return (size_t)rand_r(seed) % below;
}

static void add_random_row(Grid *grid, unsigned *seed, size_t *counts)
{
    for (size_t column = 0; column < grid->columns.count; column++) {
        Buffer cell = {0};
        for (size_t left = draw_number(seed, draw_number(seed, 4) == 0 ? 90 : 9); left > 0;
             left--) {
            size_t piece = draw_number(seed, COUNT_OF(pieces));
            buffer_append_text(&cell, pieces[piece].text);
            counts[piece]++;
        }
        grid_add_cell(grid, buffer_bytes(&cell));
        buffer_free(&cell);
    }
}

/* Measures with the table above, and not with the code under test. */
static void check_screen(const char *text, size_t columns, size_t *counts)
{
    for (size_t width = 0; *text != '\0';) {
        size_t piece = 0;
        while (piece < COUNT_OF(pieces) &&
               strncmp(text, pieces[piece].text, strlen(pieces[piece].text)) != 0)
            piece++;
        if (piece == COUNT_OF(pieces)) {
            ck_assert_msg((uint8_t)*text < 0x80, "a character was split at: %.20s", text);
            width = *text++ == '\n' ? 0 : width + 1;
        } else {
            counts[piece]++;
            width += pieces[piece].width;
            text += strlen(pieces[piece].text);
        }
        if (width > columns)
            ck_abort_msg("a line is wider than %zu, before: %.20s", columns, text);
    }
}

START_TEST(a_table_fits_the_screen_and_wrapping_loses_nothing)
{
    for (unsigned table = 0; table < TABLES; table++) {
        unsigned seed = table;
        char *text = NULL;
        size_t length = 0;
        Output output = {.results = open_memstream(&text, &length),
                         .terminal = {.is_present = true, .columns = 20 + draw_number(&seed, 100)},
                         .cuts_cells = table % 4 == 0};
        ck_assert_ptr_nonnull(output.results);
        Grid grid = {.output = &output};
        for (size_t i = 0, count = 1 + draw_number(&seed, MOST_COLUMNS); i < count; i++)
            grid_add_column(&grid, i % 2 == 0 ? "A" : "QUITE A LONG HEADING",
                            (GridColumn){.likely_width = draw_number(&seed, 20),
                                         .is_number = draw_number(&seed, 4) == 0,
                                         .is_prose = i > 0 && draw_number(&seed, 6) == 0});
        size_t given[COUNT_OF(pieces)] = {0};
        for (size_t row = 0; row < MOST_ROWS; row++) {
            add_random_row(&grid, &seed, given);
            if (draw_number(&seed, 2) == 0)
                grid_flush(&grid);
        }
        grid_finish(&grid);
        ck_assert_int_eq(fclose(output.results), 0);
        size_t shown[COUNT_OF(pieces)] = {0};
        check_screen(text, output.terminal.columns, shown);
        for (size_t i = 0; i < COUNT_OF(pieces) && !output.cuts_cells; i++)
            ck_assert_msg(pieces[i].text[0] == ' ' || shown[i] == given[i], "table %u", table);
        free(text);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("terminal");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, what_could_drive_a_terminal_is_escaped, 0, COUNT_OF(escapes));
    tcase_add_loop_test(tests, no_csv_cell_starts_a_formula, 0, COUNT_OF(csv_cells));
    tcase_add_test(tests, a_table_fits_the_screen_and_wrapping_loses_nothing);
    Suite *suite = suite_create("terminal");
    suite_add_tcase(suite, tests);
    return suite;
}
