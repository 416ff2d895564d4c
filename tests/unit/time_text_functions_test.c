/* The functions that print and parse dates and times. */
#include "tests/unit/expr_fixture.h"

static const ExprCase each_type_has_its_own_fields_cases[] = {
    {"FORMAT_DATE(COL(CAST('1969-12-31' AS DATE)), 'yyyy-MM-dd[ HH:mm]')", "1969-12-31"},
    {"FORMAT_TIME(COL(CAST('23:59:58.007' AS TIME)), '[yyyy ]K:mm:ss.SSS a')", "11:59:58.007 PM"},
    {"PARSE_TIME(COL('24:00'), 'HH:mm')", "00:00 :: TIME"},
    {"STRINGTODATE(COL('1969'), 'yyyy')", "-365 :: INTEGER"},
    {"TIMESTAMPTOSTRING(COL(-1), 'yyyy HH:mm:ss.SSS z')", "1969 23:59:59.999 UTC"},
    {"STRINGTOTIMESTAMP(COL('01'), 'HH', '+01:00')", "0 :: BIGINT"},
    {"PARSE_TIMESTAMP(COL('01'), 'HH', NULL)", "null :: TIMESTAMP"},
    {"TIMESTAMPTOSTRING(COL(0), 'Z', 'Z')", "+0000"},
    {"CONVERT_TZ(COL(CAST('2021-03-14T03:00' AS TIMESTAMP)), 'America/New_York', 'UTC')",
     "2021-03-14T07:00:00.000"},
};
EXPR_TEST(each_type_has_its_own_fields, assert_gives)

static const ExprCase fields_of_another_type_fail_the_row_cases[] = {
    {"FORMAT_DATE(COL(CAST('2024-01-01' AS DATE)), 'HH')", "a DATE has no hour"},
    {"FORMAT_TIME(COL(CAST('10:00' AS TIME)), 'HH X')", "a TIME has no time zone offset"},
    {"PARSE_DATE(COL('2024 10'), 'yyyy HH')", "a DATE has no time of day"},
    {"PARSE_DATE(COL('99999999'), 'y')", "out of the range of a DATE"},
    {"PARSE_TIME(COL('2024 10'), 'yyyy HH')", "a TIME has no date"},
    {"PARSE_TIME(COL('10:30'), 'hh:mm')", "a TIME needs an hour"},
    {"TIMESTAMPTOSTRING(COL(0), 'HH', 'Nowhere')", "'Nowhere' is not a time zone"},
    {"DATETOSTRING(COL(0), 'bb')", "invalid time pattern 'bb'"},
};
EXPR_TEST(fields_of_another_type_fail_the_row, assert_fails_on_row)

START_TEST(more_patterns_than_are_remembered_all_work)
{
    for (int i = 0; i < 600; i++) {
        assert_gives((ExprCase){
            arena_format(&expr_test.arena, "TIMESTAMPTOSTRING(0, 'mm %d', '+00:%02d')", i, i % 60),
            arena_format(&expr_test.arena, "%02d %d", i % 60, i),
        });
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("time_text_functions");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, each_type_has_its_own_fields);
    tcase_add_test(tests, fields_of_another_type_fail_the_row);
    tcase_add_test(tests, more_patterns_than_are_remembered_all_work);
    return suite;
}
