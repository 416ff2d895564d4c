/* The functions of arrays and maps. */
#include "tests/unit/expr_fixture.h"

static const ExprCase null_is_an_element_like_any_other_cases[] = {
    {"ARRAY_CONTAINS(COL(ARRAY[1, NULL]), NULL)", "true"},
    {"ARRAY_CONTAINS(CAST(NULL AS ARRAY<INT>), 1)", "false"},
    {"ARRAY_REMOVE(COL(ARRAY[NULL, 1, NULL]), NULL)", "[1]"},
    {"ARRAY_DISTINCT(COL(ARRAY[NULL, 0, NULL, 0, 1, 2, 3, 4, 4]))", "[null, 0, 1, 2, 3, 4]"},
    {"ARRAY_EXCEPT(COL(ARRAY[1, NULL]), ARRAY[NULL, 2])", "[1]"},
    {"ARRAY_SORT(COL(ARRAY[NULL, 'b', 'B', 'a']))", "[B, a, b, null]"},
    {"ARRAY_JOIN(COL(ARRAY[1.50, NULL]), NULL)", "1.50null"},
    {"ARRAY_JOIN(COL(ARRAY['a', '', NULL]))", "a,,null"},
    {"ARRAY_CONCAT(NULL, COL(ARRAY[1]))", "[1]"},
    {"ARRAY_UNION(NULL, COL(ARRAY[1]))", "null"},
};
EXPR_TEST(null_is_an_element_like_any_other, assert_gives)

static const ExprCase slices_and_series_keep_to_their_bounds_cases[] = {
    {"SLICE(COL(ARRAY[1, 2, 3]), 2, NULL)", "[2, 3]"},
    {"SLICE(COL(ARRAY[1, 2, 3]), 4, 3)", "[]"},
    {"SLICE(COL(ARRAY[1, 2, 3]), 0, 2)", "null"},
    {"SLICE(COL(ARRAY[1, 2, 3]), 1, 4)", "null"},
    {"GENERATE_SERIES(COL(2), 0)", "[2, 1, 0] :: ARRAY<INTEGER>"},
    {"GENERATE_SERIES(COL(5), 5, -3)", "[5]"},
    {"GENERATE_SERIES(COL(9223372036854775805), 9223372036854775807, 2)",
     "[9223372036854775805, 9223372036854775807] :: ARRAY<BIGINT>"},
};
EXPR_TEST(slices_and_series_keep_to_their_bounds, assert_gives)

static const ExprCase long_arrays_are_sets_too_cases[] = {
    {"ARRAY_LENGTH(ARRAY_UNION(GENERATE_SERIES(COL(1), 60000, 2), GENERATE_SERIES(1, 60000, 3)))",
     "40000"},
    {"ARRAY_INTERSECT(GENERATE_SERIES(COL(0), 60000, 101), GENERATE_SERIES(60000, 0, -200))",
     "[0, 20200, 40400]"},
    {"ARRAY_SORT(GENERATE_SERIES(COL(1), 1001), 'descending') = GENERATE_SERIES(1001, 1)", "true"},
    {"ARRAY_DISTINCT(COL(ARRAY[MAP(1 := 'a', 2 := 'b'), MAP(2 := 'b', 1 := 'a'), NULL, NULL, NULL, "
     "NULL, NULL, NULL, NULL]))",
     "[{1=a, 2=b}, null]"},
    {"ARRAY_DISTINCT(COL(ARRAY[SQRT(-1), -SQRT(-1), 1, 1, 1, 1, 1, 1, 1]))", "[NaN, 1.0]"},
};
EXPR_TEST(long_arrays_are_sets_too, assert_gives)

static const ExprCase maps_keep_the_last_value_of_a_key_cases[] = {
    {"AS_MAP(COL(ARRAY['a', 'b', 'a', 'c']), ARRAY[1, 2, 3])", "{a=3, b=2}"},
    {"MAP_UNION(COL(MAP('a' := 1)), MAP('a' := CAST(NULL AS INT)))", "{a=null}"},
    {"MAP_UNION(COL(MAP('a' := 1)), NULL)", "{a=1}"},
    {"ENTRIES(COL(MAP('b' := 2, 'a' := 1)), false)[1]",
     "Struct{K=b,V=2} :: STRUCT<`K` STRING, `V` INTEGER>"},
};
EXPR_TEST(maps_keep_the_last_value_of_a_key, assert_gives)

static const ExprCase bad_arguments_fail_their_row_cases[] = {
    {"GENERATE_SERIES(COL(1), 5, 0)", "in steps of 0"},
    {"GENERATE_SERIES(COL(1), 5, -1)", "in steps of -1"},
    {"GENERATE_SERIES(COL(0), 1000000)", "more than 1000000"},
    {"GENERATE_SERIES(COL(-9223372036854775807), 9223372036854775807)", "more than 1000000"},
    {"ARRAY_JOIN(GENERATE_SERIES(COL(1), 9000), ARRAY_JOIN(GENERATE_SERIES(1, 9000)))",
     "would give more than"},
    {"ARRAY_SORT(COL(ARRAY[1]), 'up')", "not 'up'"},
    {"FILTER(ARRAY[5, NULL], x => x % COL(5) = 0)", "the arithmetic in a lambda met a NULL"},
};
EXPR_TEST(bad_arguments_fail_their_row, assert_fails_on_row)

static const ExprCase only_ordered_elements_are_sorted_cases[] = {
    {"ARRAY_SORT(ARRAY[ARRAY[1]])", "cannot put ARRAY values in order"},
    {"ARRAY_MAX(ARRAY[MAP('a' := 1)])", "cannot put MAP values in order"},
};
EXPR_TEST(only_ordered_elements_are_sorted, assert_refused)

static const ExprCase lambdas_cases[] = {
    {"TRANSFORM(ARRAY[1, 2], x => x * COL(10))", "[10, 20]"},
    {"TRANSFORM(ARRAY[1, 2], x => REDUCE(ARRAY[10, 20], x, (s, y) => s + x * y))", "[31, 62]"},
    {"FILTER(ARRAY[1, NULL, 3], x => x > COL(1))", "[3]"},
    {"FILTER(ARRAY[1, NULL, 3], x => x IS NOT NULL AND x % 3 = 0)", "[3]"},
    {"FILTER(ARRAY[1, NULL, 3], x => x + 1 IS NULL)", "[null]"},
    {"TRANSFORM(ARRAY[1, NULL], x => COALESCE(x + 1, 0))", "[2, 0]"},
    {"FILTER(MAP('a' := 1, 'b' := 2), (k, v) => v = COL(2))", "{b=2}"},
    {"TRANSFORM(MAP('a' := COL(1)), (k, v) => UCASE(k), (k, v) => v + 1)", "{A=2}"},
    {"REDUCE(FILTER(ARRAY[1], x => x > 1), COL(7), (s, x) => s + x)", "7"},
};
EXPR_TEST(lambdas, assert_gives)

Suite *test_suite(void)
{
    Suite *suite = suite_create("collection_functions");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, null_is_an_element_like_any_other);
    tcase_add_test(tests, slices_and_series_keep_to_their_bounds);
    tcase_add_test(tests, long_arrays_are_sets_too);
    tcase_add_test(tests, maps_keep_the_last_value_of_a_key);
    tcase_add_test(tests, bad_arguments_fail_their_row);
    tcase_add_test(tests, only_ordered_elements_are_sorted);
    tcase_add_test(tests, lambdas);
    return suite;
}
