#include "tests/unit/expr_fixture.h"

static const ExprCase literals_have_the_narrowest_type_cases[] = {
    {"2147483647", "2147483647 :: INTEGER"}, {"-2147483648", "-2147483648 :: INTEGER"},
    {"2147483648", "2147483648 :: BIGINT"},  {"-12.50", "-12.50 :: DECIMAL(4, 2)"},
    {".005", "0.005 :: DECIMAL(4, 3)"},      {"15e-1", "1.5 :: DOUBLE"},
    {"'it''s'", "it's :: STRING"},           {"NULL", "null :: NULL"},
};
EXPR_TEST(literals_have_the_narrowest_type, assert_gives)

static const ExprCase integers_wrap_around_cases[] = {
    {"COL(2147483647) + 1", "-2147483648 :: INTEGER"},
    {"COL(-2147483648) - COL(1)", "2147483647"},
    {"65536 * COL(65536)", "0"},
    {"COL(2147483647) + 2147483648", "4294967295 :: BIGINT"},
    {"COL(9223372036854775807) * 2", "-2"},
    {"COL(-2147483648) / -1", "-2147483648"},
    {"COL(-9223372036854775808) / COL(-1)", "-9223372036854775808"},
    {"COL(-9223372036854775808) % -1", "0"},
    {"-COL(-2147483648)", "-2147483648"},
    {"-COL(-9223372036854775808)", "-9223372036854775808"},
};
EXPR_TEST(integers_wrap_around, assert_gives)

static const ExprCase arithmetic_follows_java_cases[] = {
    {"COL(-7) / 2", "-3"},
    {"COL(-7) % 2", "-1"},
    {"10 - COL(3)", "7"},
    {"12 / COL(4)", "3"},
    {"COL(7) / 2e0", "3.5 :: DOUBLE"},
    {"COL(-7.5e0) % 2", "-1.5"},
    {"COL(1e0) - COL(0.25)", "0.75 :: DOUBLE"},
    {"COL(1e0) / 0", "Infinity"},
    {"-COL(0e0)", "-0.0"},
    {"+COL(4)", "4"},
    {"COL(4) + NULL", "null :: INTEGER"},
    {"COL(CAST(NULL AS DOUBLE)) * 2", "null"},
    {"COL(CAST(NULL AS INT)) / 0", "null"},
};
EXPR_TEST(arithmetic_follows_java, assert_gives)

static const ExprCase decimal_results_have_room_cases[] = {
    {"COL(99.9) + 0.15", "100.05 :: DECIMAL(5, 2)"},
    {"COL(1.5) - 2", "-0.5 :: DECIMAL(12, 1)"},
    {"COL(1.5) * -0.25", "-0.375 :: DECIMAL(6, 3)"},
    {"COL(2.0) / 3.0", "0.666667 :: DECIMAL(8, 6)"},
    {"COL(-1.00) / 8", "-0.1250000000000 :: DECIMAL(14, 13)"},
    {"COL(-17.25) % 4.0", "-1.25 :: DECIMAL(3, 2)"},
    {"COL(9223372036854775807) * 10.0", "92233720368547758070.0"},
    {"-COL(-922337203685477580.8)", "922337203685477580.8"},
    {"COL(CAST(NULL AS DECIMAL(2, 1))) + 1", "null"},
};
EXPR_TEST(decimal_results_have_room, assert_gives)

static const ExprCase division_by_zero_fails_the_row_cases[] = {
    {"COL(1) / 0", "division by zero"},
    {"COL(5000000000) % COL(0)", "division by zero"},
    {"1.5 / 0", "division by zero"},
    {"COL(1.5) % 0.0", "division by zero"},
};
EXPR_TEST(division_by_zero_fails_the_row, assert_fails_on_row)

static const ExprCase strings_join_cases[] = {
    {"COL('a') || 'b' || 'c'", "abc"},
    {"COL('a') + 'b'", "ab"},
    {"COL('a') || NULL", "a"},
    {"NULL || COL('b')", "b"},
    {"(COL(CAST(NULL AS STRING)) || NULL) = ''", "true"},
    {"COL('a') + NULL", "null"},
};
EXPR_TEST(strings_join, assert_gives)

static const ExprCase comparisons_convert_their_sides_cases[] = {
    {"COL(3) < 3.5", "true"},
    {"3.5 < COL(3)", "false"},
    {"4 >= COL(4)", "true"},
    {"COL(1.10) = 1.1", "true"},
    {"COL(9007199254740993) > 9007199254740992.5", "true"},
    {"COL(99999999999999999999.5) > COL(-99999999999999999999.5)", "true"},
    {"COL(0.1e0) = 0.1", "true"},
    {"COL(-0e0) = 0", "true"},
    {"COL(0e0 / 0) >= 0", "false"},
    {"COL('b') > 'ab'", "true"},
    {"COL('b') <> 'b'", "false"},
    {"COL('😀') < 'Ａ'", "true"},
    {"COL(TRUE) <> FALSE", "true"},
    {"COL(CAST('2026-03-01' AS DATE)) < CAST('2026-03-01T00:01' AS TIMESTAMP)", "true"},
    {"COL(CAST('09:30' AS TIME)) = COL('09:30:00')", "true"},
    {"COL(ARRAY[1, 2]) = ARRAY[1.0, 2.0]", "true"},
    {"COL(MAP('a' := 1, 'b' := 2)) = MAP('b' := 2, 'a' := 1)", "true"},
    {"COL(STRUCT(a := 1)) <> STRUCT(a := 2)", "true"},
};
EXPR_TEST(comparisons_convert_their_sides, assert_gives)

static const ExprCase a_comparison_with_null_is_false_cases[] = {
    {"COL(CAST(NULL AS INT)) = 1", "false"},
    {"COL(CAST(NULL AS INT)) <> 1", "false"},
    {"COL(1) < CAST(NULL AS INT)", "false"},
    {"COL(CAST(NULL AS INT)) BETWEEN 1 AND 2", "false"},
    {"COL(CAST(NULL AS INT)) IN (1, NULL)", "false"},
    {"COL(1) NOT IN (2, NULL)", "true"},
};
EXPR_TEST(a_comparison_with_null_is_false, assert_gives)

static const ExprCase null_tests_tell_nulls_apart_cases[] = {
    {"COL(CAST(NULL AS INT)) IS NULL", "true"},
    {"COL('') IS NOT NULL", "true"},
    {"COL(1) IS DISTINCT FROM NULL", "true"},
    {"COL(CAST(NULL AS INT)) IS DISTINCT FROM NULL", "false"},
    {"COL(1) IS NOT DISTINCT FROM 1.0", "true"},
    {"COL(0e0 / 0) IS DISTINCT FROM 0e0 / 0", "false"},
};
EXPR_TEST(null_tests_tell_nulls_apart, assert_gives)

static const ExprCase logic_has_three_values_cases[] = {
    {"COL(TRUE) AND NULL", "null"},
    {"NULL AND COL(TRUE)", "null"},
    {"NULL AND COL(FALSE)", "false"},
    {"COL(TRUE) AND TRUE", "true"},
    {"COL(FALSE) OR NULL", "null"},
    {"NULL OR COL(FALSE)", "null"},
    {"NULL OR COL(TRUE)", "true"},
    {"COL(FALSE) OR FALSE", "false"},
    {"NOT NULL", "null"},
    {"COL(FALSE) AND 1 / 0 = 1", "false"},
    {"COL(TRUE) OR 1 / 0 = 1", "true"},
};
EXPR_TEST(logic_has_three_values, assert_gives)

static const ExprCase ranges_and_lists_match_cases[] = {
    {"COL(2) BETWEEN 2 AND 2.5", "true"},
    {"COL(3) BETWEEN 2 AND 2.5", "false"},
    {"COL('c') NOT BETWEEN 'a' AND 'b'", "true"},
    {"COL(3) IN (1, 3.0)", "true"},
    {"COL(3) IN (3.5, '3')", "true"},
    {"COL(0) IN (4294967296)", "false"},
    {"COL('2.50') IN (2.5, TRUE)", "false"},
    {"COL('2.50') IN (2.50)", "true"},
    {"COL(FALSE) IN ('No')", "true"},
    {"COL(ARRAY[1, NULL]) IN (ARRAY['1', NULL])", "true"},
    {"COL(STRUCT(a := 1, b := 2)) IN (STRUCT(b := '2', a := 1))", "true"},
    {"COL(STRUCT(a := 1)) IN (STRUCT(a := 1, b := 2))", "false"},
};
EXPR_TEST(ranges_and_lists_match, assert_gives)

static const ExprCase rowtime_compares_with_text_cases[] = {
    {"ROWTIME = '1970-01-02T00:00:01'", "true"},
    {"'1970-01-02T01:00+0100' < ROWTIME", "true"},
    {"ROWTIME BETWEEN '1970' AND '1970-01-02'", "false"},
    {"ROWTIME IN (5, '1970-01-02T00:00:01')", "true"},
};
EXPR_TEST(rowtime_compares_with_text, assert_gives)

static const ExprCase case_takes_the_first_match_cases[] = {
    {"CASE WHEN COL(FALSE) THEN 1 WHEN TRUE THEN 2 WHEN TRUE THEN 3 END", "2"},
    {"CASE WHEN COL(FALSE) THEN 1 END", "null :: INTEGER"},
    {"CASE WHEN NULL THEN NULL ELSE 'x' END", "x :: STRING"},
    {"CASE WHEN COL(TRUE) THEN 1 ELSE 0.5 END", "1.0 :: DECIMAL(11, 1)"},
    {"CASE WHEN COL(TRUE) THEN 1 ELSE 1 / 0 END", "1"},
    {"CASE COL(2) WHEN 1 THEN 'a' WHEN 2.0 THEN 'b' ELSE 'c' END", "b"},
    {"CASE COL('z') WHEN 'a' THEN 1 ELSE 9 END", "9"},
    {"CASE COL(CAST(NULL AS INT)) WHEN 0 THEN 'a' END", "null"},
};
EXPR_TEST(case_takes_the_first_match, assert_gives)

static const ExprCase collections_are_built_and_read_cases[] = {
    {"ARRAY[NULL, COL(1), 5000000000]", "[null, 1, 5000000000] :: ARRAY<BIGINT>"},
    {"ARRAY[1, '2.5']", "[1.0, 2.5] :: ARRAY<DECIMAL(11, 1)>"},
    {"ARRAY[STRUCT(a := 1), COL(STRUCT(b := 2))]", "[Struct{A=1}, Struct{B=2}]"},
    {"MAP('a' := 1, 'b' := 2, COL('a') := 3)", "{a=3, b=2} :: MAP<STRING, INTEGER>"},
    {"COL(ARRAY[4, 5, 6])[1]", "4"},
    {"COL(ARRAY[4, 5, 6])[-1]", "6"},
    {"COL(ARRAY[4, 5, 6])[0]", "null"},
    {"COL(ARRAY[4, 5, 6])[4]", "null"},
    {"COL(ARRAY[4, 5, 6])[-9223372036854775808]", "null"},
    {"COL(MAP('a' := 1, 'b' := 2))['b']", "2"},
    {"COL(MAP('a' := 1))['A']", "null"},
    {"COL(STRUCT(a := 1, b := STRUCT(c := 'x')))->b->c", "x :: STRING"},
    {"COL(CAST(NULL AS STRUCT<a INT>))->a", "null"},
};
EXPR_TEST(collections_are_built_and_read, assert_gives)

static const ExprCase mistakes_are_refused_with_their_cause_cases[] = {
    {"TRUE + 1", "cannot apply + to TRUE (BOOLEAN) and 1 (INTEGER)"},
    {"'a' - 'b'", "cannot apply -"},
    {"'a' || 1", "make both strings"},
    {"-'a'", "a sign needs a number"},
    {"1 = '1'", "cannot compare 1 (INTEGER) with '1' (STRING)"},
    {"1 = NULL", "Use IS NULL"},
    {"TRUE < FALSE", "has no order"},
    {"ARRAY[1] BETWEEN ARRAY[0] AND ARRAY[2]", "has no order"},
    {"1 AND TRUE", "AND needs a BOOLEAN, not 1 (INTEGER)"},
    {"1 IN (2, 'x')", "'x' is not a valid INTEGER"},
    {"1 IN (COL('1'))", "does not go with the INTEGER before it"},
    {"1 LIKE 'a'", "LIKE needs a STRING"},
    {"'a' LIKE 'a' ESCAPE 'xy'", "exactly one character"},
    {"ROWTIME > 'noon'", "'noon' is not a valid TIMESTAMP"},
    {"COL(5000000000) > '2026'", "cannot compare"},
    {"CASE WHEN 1 THEN 2 END", "WHEN needs a BOOLEAN"},
    {"CASE WHEN TRUE THEN 1 ELSE 'a' END", "gives both INTEGER and 'a' (STRING)"},
    {"CASE WHEN TRUE THEN NULL END", "type is unknown"},
    {"CASE 1 WHEN 'a' THEN 2 END", "cannot compare"},
    {"ARRAY[]", "at least one element"},
    {"ARRAY[NULL]", "type is unknown"},
    {"MAP()", "at least one entry"},
    {"MAP('a' := NULL)", "every value of this MAP"},
    {"STRUCT(a := 1, A := 2)", "two fields named A"},
    {"STRUCT(colour := 1)->color", "Did you mean COLOUR?"},
    {"ARRAY[1]['a']", "index must be an integer"},
    {"MAP('a' := 1)[1]", "expected STRING"},
    {"STRUCT(a := 1)['a']", "with ->"},
    {"MAP('a' := 1)->a", "-> needs a STRUCT"},
    {"CAST(1 AS DECIMAL(600, 0)) * CAST(1 AS DECIMAL(600, 0))", "needs 1201 digits"},
    {"price", "WHERE cannot read a column such as PRICE"},
};
EXPR_TEST(mistakes_are_refused_with_their_cause, assert_refused)

START_TEST(a_condition_must_be_boolean)
{
    const Expr *expr;
    Error err;
    ASSERT_OK(typer_check_condition(&expr_test.typer, expr_test_parse("1 < 2"), &expr, &err), &err);
    ASSERT_FAILS(typer_check_condition(&expr_test.typer, expr_test_parse("1 + 2"), &expr, &err),
                 &err, "WHERE needs a BOOLEAN, not 1 + 2 (INTEGER)");
}
END_TEST

START_TEST(deep_nesting_does_not_multiply_the_work)
{
    const char *sql = "COL(1)";
    for (int i = 0; i < 60; i++)
        sql = arena_format(&expr_test.arena,
                           "CASE %s BETWEEN 0 AND 2 WHEN FALSE THEN 5 WHEN TRUE THEN 1 END", sql);
    assert_gives((ExprCase){sql, "1"});
}
END_TEST

START_TEST(columns_are_found_and_renumbered)
{
    const Expr *expr = expr_test_check("LCASE(COL('A')) || COL('b')");
    bool used[3] = {false};
    const Expr *swapped = expr_renumber_columns(&expr_test.arena, expr, (size_t[]){1, 0});
    expr_mark_columns(swapped->operands[0]->call->arguments[0], used);
    ck_assert(!used[0] && used[1] && !used[2]);
    ck_assert_str_eq(expr_test_evaluate(swapped), "bA");
    ck_assert_str_eq(expr_test_evaluate(expr), "ab");
    ck_assert(expr_reads_columns(expr));
    ck_assert(!expr_reads_columns(expr_test_check("LCASE('A')")));
    ck_assert(!expr_equal(expr, swapped));
}
END_TEST

START_TEST(expressions_are_equal_only_in_every_detail)
{
    static const char *const sql[] = {
        "1 < 2",
        "1 <= 2",
        "1 < 3",
        "1.0",
        "1.00",
        "LCASE('a')",
        "UCASE('a')",
        "'a' LIKE 'b'",
        "'a' LIKE 'b' ESCAPE '!'",
        "STRUCT(a := 1, b := 1)->a",
        "STRUCT(a := 1, b := 1)->b",
    };
    for (size_t i = 0; i < COUNT_OF(sql); i++) {
        for (size_t j = 0; j < COUNT_OF(sql); j++)
            ck_assert_int_eq(expr_equal(expr_test_check(sql[i]), expr_test_check(sql[j])), i == j);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("expr_operators");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, literals_have_the_narrowest_type);
    tcase_add_test(tests, integers_wrap_around);
    tcase_add_test(tests, arithmetic_follows_java);
    tcase_add_test(tests, decimal_results_have_room);
    tcase_add_test(tests, division_by_zero_fails_the_row);
    tcase_add_test(tests, strings_join);
    tcase_add_test(tests, comparisons_convert_their_sides);
    tcase_add_test(tests, a_comparison_with_null_is_false);
    tcase_add_test(tests, null_tests_tell_nulls_apart);
    tcase_add_test(tests, logic_has_three_values);
    tcase_add_test(tests, ranges_and_lists_match);
    tcase_add_test(tests, rowtime_compares_with_text);
    tcase_add_test(tests, case_takes_the_first_match);
    tcase_add_test(tests, collections_are_built_and_read);
    tcase_add_test(tests, mistakes_are_refused_with_their_cause);
    tcase_add_test(tests, a_condition_must_be_boolean);
    tcase_add_test(tests, deep_nesting_does_not_multiply_the_work);
    tcase_add_test(tests, columns_are_found_and_renumbered);
    tcase_add_test(tests, expressions_are_equal_only_in_every_detail);
    return suite;
}
