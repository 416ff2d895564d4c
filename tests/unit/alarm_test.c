#include "runtime/task/alarm.h"

#include "base/clock.h"
#include "runtime/task/hold.h"
#include "tests/unit/unit.h"

static Doorbell doorbell;
static Alarm task_alarm;

static void set_up(void)
{
    doorbell_init(&doorbell);
    task_alarm = (Alarm){.coordinator = &doorbell};
}

static void tear_down(void)
{
    doorbell_destroy(&doorbell);
}

static int64_t awaited_ms(void)
{
    int64_t next_ms = CLOCK_NEVER;
    ck_assert(!alarm_take(&task_alarm, 1, &next_ms));
    return next_ms;
}

static bool goes_off_at(int64_t now_ms)
{
    int64_t next_ms = CLOCK_NEVER;
    return alarm_take(&task_alarm, now_ms, &next_ms);
}

START_TEST(it_goes_off_once_at_the_earliest_time)
{
    ck_assert_int_eq(awaited_ms(), CLOCK_NEVER);
    alarm_set(&task_alarm, 200);
    doorbell_wait(&doorbell, CLOCK_NEVER);
    alarm_set(&task_alarm, 100);
    doorbell_wait(&doorbell, CLOCK_NEVER);
    alarm_set(&task_alarm, 300);
    ck_assert_int_eq(awaited_ms(), 100);

    ck_assert(!goes_off_at(99));
    ck_assert(goes_off_at(100));
    ck_assert(!goes_off_at(300));
}
END_TEST

START_TEST(a_hold_outlasts_an_earlier_alarm)
{
    Hold hold = {.query_id = "held"};
    hold_set_alarm(&hold, &task_alarm);
    ck_assert_int_eq(awaited_ms(), CLOCK_NEVER);

    hold_for(&hold, 60000);
    alarm_set(&task_alarm, 100);
    hold_set_alarm(&hold, &task_alarm);
    ck_assert(goes_off_at(100));
    hold_set_alarm(&hold, &task_alarm);
    ck_assert_int_eq(awaited_ms(), hold.until_ms);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("alarm");
    TCase *tests = tcase_create("alarm");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, it_goes_off_once_at_the_earliest_time);
    tcase_add_test(tests, a_hold_outlasts_an_earlier_alarm);
    suite_add_tcase(suite, tests);
    return suite;
}
