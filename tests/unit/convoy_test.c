#include "runtime/task/convoy.h"

#include "tests/unit/unit.h"

enum {
    NOW_MS = 1000,
    ROWS_PER_TURN = 512,
    MANY_ROWS = 20000,
};

static Convoy convoy;
static ConvoyPlace leader;
static ConvoyPlace laggard;

/* A row for each millisecond. */
static void read_rows(ConvoyPlace *place, int64_t count)
{
    for (int64_t done = 0; done < count; done += ROWS_PER_TURN)
        convoy_move(&convoy, place, place->time_ms + ROWS_PER_TURN, ROWS_PER_TURN);
}

static void set_up(void)
{
    convoy = (Convoy){0};
    leader = (ConvoyPlace){0};
    laggard = (ConvoyPlace){0};
    read_rows(&laggard, MANY_ROWS);
    read_rows(&leader, MANY_ROWS + ROWS_PER_TURN);
}

START_TEST(a_task_is_ahead_only_of_those_in_the_convoy)
{
    ck_assert(convoy_is_ahead(&convoy, &leader));
    ck_assert(!convoy_is_ahead(&convoy, &laggard));
    convoy_leave(&convoy, &laggard);
    ck_assert(!convoy_is_ahead(&convoy, &leader));
}
END_TEST

START_TEST(a_short_lead_calls_for_no_rest)
{
    convoy_note_dry(&convoy, &laggard, NOW_MS);
    ck_assert(!convoy_calls_for_rest(&convoy, &leader, NOW_MS));
}
END_TEST

START_TEST(a_long_lead_calls_for_rest_just_after_another_has_run_dry)
{
    read_rows(&leader, MANY_ROWS);
    ck_assert(!convoy_calls_for_rest(&convoy, &leader, NOW_MS));
    convoy_note_dry(&convoy, &leader, NOW_MS);
    ck_assert(!convoy_calls_for_rest(&convoy, &leader, NOW_MS));

    convoy_note_dry(&convoy, &laggard, NOW_MS);
    convoy_note_dry(&convoy, &leader, NOW_MS);
    ck_assert(convoy_calls_for_rest(&convoy, &leader, NOW_MS + CONVOY_REST_MS));
    ck_assert(!convoy_calls_for_rest(&convoy, &laggard, NOW_MS));
    ck_assert(!convoy_calls_for_rest(&convoy, &leader, NOW_MS + 3 * CONVOY_REST_MS));
}
END_TEST

START_TEST(a_task_that_has_just_joined_does_not_rest)
{
    ConvoyPlace newcomer = {0};
    convoy_move(&convoy, &newcomer, 10 * leader.time_ms, ROWS_PER_TURN);
    convoy_note_dry(&convoy, &laggard, NOW_MS);
    ck_assert(convoy_is_ahead(&convoy, &newcomer));
    ck_assert(!convoy_calls_for_rest(&convoy, &newcomer, NOW_MS));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("convoy");
    TCase *tests = tcase_create("convoy");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_task_is_ahead_only_of_those_in_the_convoy);
    tcase_add_test(tests, a_short_lead_calls_for_no_rest);
    tcase_add_test(tests, a_long_lead_calls_for_rest_just_after_another_has_run_dry);
    tcase_add_test(tests, a_task_that_has_just_joined_does_not_rest);
    suite_add_tcase(suite, tests);
    return suite;
}
