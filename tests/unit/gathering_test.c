#include "runtime/task/gathering.h"

#include "tests/unit/unit.h"

START_TEST(output_waits_only_in_a_backlog_that_is_not_new)
{
    Gathering gathering = {0};
    ck_assert(!gathering_goes_on(&gathering, false, 1000));
    ck_assert(!gathering_goes_on(&gathering, false, 1001));
    ck_assert(!gathering_goes_on(&gathering, true, 1002));
    ck_assert(gathering_goes_on(&gathering, true, 1003));
    ck_assert(!gathering_goes_on(&gathering, false, 1004));
    ck_assert(!gathering_goes_on(&gathering, true, 1005));
}
END_TEST

START_TEST(output_goes_at_each_tick)
{
    Gathering gathering = {0};
    gathering_goes_on(&gathering, true, 1020);
    ck_assert_int_eq(gathering.due_ms, 1050);
    ck_assert(gathering_goes_on(&gathering, true, 1049));
    ck_assert(!gathering_goes_on(&gathering, true, 1050));
    ck_assert(gathering_goes_on(&gathering, true, 1050));
    ck_assert(!gathering_goes_on(&gathering, true, 1234));
    ck_assert_int_eq(gathering.due_ms, 1250);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("gathering");
    TCase *tests = tcase_create("gathering");
    tcase_add_test(tests, output_waits_only_in_a_backlog_that_is_not_new);
    tcase_add_test(tests, output_goes_at_each_tick);
    suite_add_tcase(suite, tests);
    return suite;
}
