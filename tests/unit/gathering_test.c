#include "runtime/task/gathering.h"

#include "base/clock.h"
#include "tests/unit/unit.h"

START_TEST(output_waits_only_in_a_backlog_that_is_not_new)
{
    Gathering gathering = {0};
    ck_assert(!gathering_goes_on(&gathering, false));
    ck_assert(!gathering_goes_on(&gathering, false));
    ck_assert(!gathering_goes_on(&gathering, true));
    while (!gathering_goes_on(&gathering, true)) /* A tick may fall between two calls. */
        continue;
    ck_assert(!gathering_goes_on(&gathering, false));
    ck_assert(!gathering_goes_on(&gathering, true));
}
END_TEST

START_TEST(the_alarm_goes_off_once_when_the_output_is_due)
{
    Doorbell doorbell;
    doorbell_init(&doorbell);
    Gathering gathering = {.coordinator = &doorbell};
    int64_t start_ms = clock_monotonic_ms();
    int64_t due_ms = CLOCK_NEVER;
    gathering_goes_on(&gathering, true);
    ck_assert(!gathering_take_alarm(&gathering, start_ms, &due_ms));
    ck_assert_int_eq(due_ms, CLOCK_NEVER);

    gathering_set_alarm(&gathering);
    doorbell_wait(&doorbell, CLOCK_NEVER);
    ck_assert(!gathering_take_alarm(&gathering, start_ms, &due_ms));
    ck_assert_int_gt(due_ms, start_ms);
    ck_assert_int_le(due_ms, clock_monotonic_ms() + 50);
    while (clock_monotonic_ms() < due_ms)
        doorbell_wait(&doorbell, due_ms);
    ck_assert(gathering_take_alarm(&gathering, due_ms, &due_ms));
    ck_assert(!gathering_take_alarm(&gathering, due_ms, &due_ms));
    ck_assert(!gathering_goes_on(&gathering, true));
    doorbell_destroy(&doorbell);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("gathering");
    TCase *tests = tcase_create("gathering");
    tcase_add_test(tests, output_waits_only_in_a_backlog_that_is_not_new);
    tcase_add_test(tests, the_alarm_goes_off_once_when_the_output_is_due);
    suite_add_tcase(suite, tests);
    return suite;
}
