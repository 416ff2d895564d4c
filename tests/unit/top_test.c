/* The figures that `weir top` works out, and how it draws them. */
#include <math.h>

#include "base/clock.h"
#include "cli/terminal/display.h"
#include "cli/top/view.h"
#include "tests/unit/unit.h"

static Board board;
static Buffer drawn;

static void release(void)
{
    board_free(&board);
    buffer_free(&drawn);
}

static void take_reading(int64_t second, int records)
{
    char *metrics = memory_format("# TYPE weir_ready gauge\nweir_ready 1\n"
                                  "weir_query_status{query=\"A\x1B\",status=\"failed\"} 1\n"
                                  "weir_query_lag{query=\"A\x1B\"} 999600\n"
                                  "weir_query_status{query=\"B\",status=\"running\"} 1\n"
                                  "weir_query_status{query=\"B\",status=\"paused\"} 0\n"
                                  "weir_query_records_in_total{query=\"B\"} %d\n"
                                  "weir_query_bad_records_total{query=\"B\"} 2\n"
                                  "weir_query_failures_total{query=\"B\"} 1\n"
                                  "weir_query_state_bytes{query=\"B\"} 1572864\n",
                                  records);
    Error err;
    ASSERT_OK(board_read(&board, bytes_of(metrics), second * SECOND_MS, &err), &err);
    free(metrics);
}

static const char *draw(size_t columns, size_t rows)
{
    Terminal terminal = {.is_present = true, .has_unicode = true, .columns = columns, .rows = rows};
    drawn.length = 0;
    view_draw(&(View){.server = "http://server"}, &board, &terminal, 0, &drawn);
    return buffer_text(&drawn);
}

START_TEST(a_rate_is_unknown_at_first_and_after_a_restart)
{
    take_reading(1, 500);
    ck_assert(isnan(board.queries.items[1].rate_in));
    take_reading(3, 800);
    ck_assert_double_eq(board.queries.items[1].rate_in, 150);
    take_reading(4, 10);
    ck_assert(isnan(board.queries.items[1].rate_in));
}
END_TEST

START_TEST(figures_are_short_and_the_chart_is_to_scale)
{
    static const int totals[] = {0, 0, 1, 7001, 10501};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        take_reading((int64_t)i + 1, totals[i]);
    board_sort(&board, ORDER_BY_RATE);
    const char *screen = draw(66, 7);
    ck_assert_msg(strstr(screen,
                         "B     running     3.5k        ▁▂█▅       -       -       3 1.5 MiB\n"
                         "A\\x1B failed         -                   -    1.0M       -       -\n") !=
                      NULL,
                  "it shows:\n%s", screen);
}
END_TEST

START_TEST(the_view_fills_any_screen_and_no_more)
{
    take_reading(1, 0);
    take_reading(2, 5);
    board.queries.items[0].id = "A_QUERY_WITH_A_LONG_NAME_日本語_17";
    board.queries.items[0].note = "it failed, for a reason that takes many words to tell in full";
    for (size_t columns = 1; columns < 150; columns++) {
        size_t rows = 1 + columns % 9;
        size_t lines = 0;
        for (const char *line = draw(columns, rows); *line != '\0'; lines++) {
            size_t length = strcspn(line, "\n");
            ck_assert_uint_le(display_width((Bytes){line, length}), columns);
            line += length + 1;
        }
        ck_assert_uint_eq(lines, rows);
    }
}
END_TEST

START_TEST(other_text_is_not_taken_for_metrics)
{
    Error err;
    take_reading(1, 0);
    ASSERT_FAILS(board_read(&board, bytes_of("<html>"), 0, &err), &err, "none of weir's metrics");
    ck_assert_uint_eq(board.queries.count, 2);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("top");
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, a_rate_is_unknown_at_first_and_after_a_restart);
    tcase_add_test(tests, figures_are_short_and_the_chart_is_to_scale);
    tcase_add_test(tests, the_view_fills_any_screen_and_no_more);
    tcase_add_test(tests, other_text_is_not_taken_for_metrics);
    Suite *suite = suite_create("top");
    suite_add_tcase(suite, tests);
    return suite;
}
