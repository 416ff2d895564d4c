/* The functions of numbers, and those that choose among their arguments. */
#include "tests/unit/expr_fixture.h"

static const ExprCase decimals_round_exactly_cases[] = {
    {"ROUND(COL(-12.5))", "-12 :: DECIMAL(2, 0)"},
    {"ROUND(COL(12.5))", "13"},
    {"ROUND(COL(-12.51))", "-13"},
    {"ROUND(COL(149.99), -2)", "100.00 :: DECIMAL(5, 2)"},
    {"ROUND(COL(1.25), 2147483647)", "1.25"},
    {"ROUND(COL(1.25), -2147483647 - 1)", "0.00"},
    {"ROUND(COL(-123456789012345678901234567890123456789012.55), 1)",
     "-123456789012345678901234567890123456789012.50"},
    {"TRUNC(COL(-19.99))", "-19 :: DECIMAL(2, 0)"},
    {"CEIL(COL(-0.01))", "0.00"},
    {"FLOOR(COL(-0.01))", "-1.00"},
    {"CEIL(COL(7))", "7 :: INTEGER"},
    {"ROUND(COL(7))", "7 :: BIGINT"},
    {"ABS(COL(-9223372036854775808.5))", "9223372036854775808.5"},
    {"SIGN(COL(-9223372036854775808.5))", "-1 :: INTEGER"},
};
EXPR_TEST(decimals_round_exactly, assert_gives)

static const ExprCase doubles_round_as_they_print_cases[] = {
    {"ROUND(COL(1.005e0), 2)", "1.01 :: DOUBLE"},
    {"ROUND(COL(-1.005e0), 2)", "-1.0"},
    {"ROUND(COL(-0.004e0), 2)", "0.0"},
    {"ROUND(COL(1.2345e20), -17)", "1.235E20"},
    {"ROUND(COL(1.5e-300), 300)", "2.0E-300"},
    {"TRUNC(COL(0.29e0), 2)", "0.29"},
    {"TRUNC(COL(-7.899e0), 1)", "-7.8"},
    {"ROUND(COL(0.49999999999999994e0))", "0 :: BIGINT"},
    {"ROUND(COL(-2.5e0))", "-2"},
    {"ROUND(COL(1e300))", "9223372036854775807"},
    {"TRUNC(COL(-1e300))", "-9223372036854775808"},
    {"ROUND(SQRT(COL(-1)))", "0"},
};
EXPR_TEST(doubles_round_as_they_print, assert_gives)

static const ExprCase edges_are_as_in_java_cases[] = {
    {"ABS(COL(-2147483647 - 1))", "-2147483648 :: INTEGER"},
    {"ABS(COL(-9223372036854775807 - 1))", "-9223372036854775808"},
    {"SIGN(SQRT(COL(-1)))", "0"},
    {"LOG(COL(1), 5)", "NaN"},
    {"LOG(COL(0), 5)", "NaN"},
    {"POWER(COL(1), LN(0))", "NaN"},
    {"CBRT(COL(3))", "1.4422495703074083"},
    {"ROUND(GEO_DISTANCE(COL(90), 0, 0, 0, 'Miles'))", "6219"},
    {"ROUND(GEO_DISTANCE(COL(90), 0, 0, 0, NULL))", "10008"},
    {"GEO_DISTANCE(COL(90), NULL, 0, 0)", "null"},
    {"RANDOM() = RANDOM() AND RANDOM() = RANDOM()", "false"},
};
EXPR_TEST(edges_are_as_in_java, assert_gives)

static const ExprCase choices_skip_nulls_and_widen_cases[] = {
    {"GREATEST(COL(1), NULL, 2.5)", "2.5"},
    {"LEAST(COL(1), 1e0, 5000000000)", "1.0 :: DOUBLE"},
    {"LEAST(CAST(NULL AS INT), NULL)", "null :: INTEGER"},
    {"COALESCE(NULL, COL(ARRAY[1]), ARRAY[2])", "[1]"},
    {"NULLIF(COL(1), NULL)", "1"},
    {"NULLIF(COL(ARRAY[1]), ARRAY[1])", "null"},
};
EXPR_TEST(choices_skip_nulls_and_widen, assert_gives)

static const ExprCase bad_values_fail_their_row_cases[] = {
    {"CEIL(COL(9.5))", "CAST its argument to a wider DECIMAL"},
    {"ROUND(LN(COL(0)), 1)", "an infinity"},
    {"GEO_DISTANCE(COL(91), 0, 0, 0)", "latitude from -90 to 90"},
    {"GEO_DISTANCE(COL(0), 0, 0, 0, 'ft')", "not 'ft'"},
};
EXPR_TEST(bad_values_fail_their_row, assert_fails_on_row)

static const ExprCase only_ordered_types_have_a_greatest_cases[] = {
    {"GREATEST(ARRAY[1], ARRAY[2])", "cannot put ARRAY values in order"},
    {"LEAST(1, 'a')", "LEAST does not take"},
};
EXPR_TEST(only_ordered_types_have_a_greatest, assert_refused)

Suite *test_suite(void)
{
    Suite *suite = suite_create("math_functions");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, decimals_round_exactly);
    tcase_add_test(tests, doubles_round_as_they_print);
    tcase_add_test(tests, edges_are_as_in_java);
    tcase_add_test(tests, choices_skip_nulls_and_widen);
    tcase_add_test(tests, bad_values_fail_their_row);
    tcase_add_test(tests, only_ordered_types_have_a_greatest);
    return suite;
}
