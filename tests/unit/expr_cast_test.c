#include "tests/unit/expr_fixture.h"

static const ExprCase numbers_narrow_as_in_java_cases[] = {
    {"CAST(COL(4294967297) AS INT)", "1 :: INTEGER"},
    {"CAST(COL(-2.9e0) AS INT)", "-2"},
    {"CAST(COL(1e10) AS INT)", "2147483647"},
    {"CAST(COL(9223372036854775808e0) AS BIGINT)", "9223372036854775807"},
    {"CAST(COL(-1e300) AS BIGINT)", "-9223372036854775808"},
    {"CAST(COL(0e0 / 0) AS BIGINT)", "0"},
    {"CAST(COL(-2.9) AS INT)", "-2"},
    {"CAST(COL(18446744073709551617.5) AS BIGINT)", "1"},
    {"CAST(COL(3) AS DOUBLE)", "3.0"},
    {"CAST(COL(0.1) AS DOUBLE)", "0.1"},
};
EXPR_TEST(numbers_narrow_as_in_java, assert_gives)

static const ExprCase decimals_round_half_up_cases[] = {
    {"CAST(COL(2.345) AS DECIMAL(3, 2))", "2.35"},
    {"CAST(COL(-2.345) AS DECIMAL(3, 2))", "-2.35"},
    {"CAST(COL(2.344) AS DECIMAL(3, 2))", "2.34"},
    {"CAST(COL(1.005e0) AS DECIMAL(3, 2))", "1.01"},
    {"CAST(COL(7) AS DECIMAL(3, 2))", "7.00"},
    {"CAST(COL(' 125e-2 ') AS DECIMAL(2, 1))", "1.3"},
};
EXPR_TEST(decimals_round_half_up, assert_gives)

static const ExprCase text_converts_both_ways_cases[] = {
    {"CAST(COL(' -12 ') AS INT)", "-12"},
    {"CAST(COL('5000000000') AS BIGINT)", "5000000000"},
    {"CAST(COL('1e3') AS DOUBLE)", "1000.0"},
    {"CAST(COL('Yes') AS BOOLEAN)", "true"},
    {"CAST(COL('maybe') AS BOOLEAN)", "false"},
    {"CAST(COL(12500000e0) AS STRING)", "1.25E7 :: STRING"},
    {"CAST(COL(MAP('k' := ARRAY[1, NULL])) AS STRING)", "{k=[1, null]}"},
    {"CAST(COL(STRUCT(a := 1, b := CAST(NULL AS INT), c := 'x')) AS STRING)", "Struct{A=1,C=x}"},
    {"CAST(COL(CAST(NULL AS INT)) AS STRING) IS NULL", "true"},
};
EXPR_TEST(text_converts_both_ways, assert_gives)

static const ExprCase times_convert_in_utc_cases[] = {
    {"CAST(COL('2026-02-03T04:05:06+01:00') AS TIMESTAMP)", "2026-02-03T03:05:06.000"},
    {"CAST(CAST(COL('1969-12-31T23:59:58') AS TIMESTAMP) AS DATE)", "1969-12-31"},
    {"CAST(CAST(COL('1969-12-31T23:59:58') AS TIMESTAMP) AS TIME)", "23:59:58"},
    {"CAST(CAST(COL('2026-02-03') AS DATE) AS TIMESTAMP)", "2026-02-03T00:00:00.000"},
};
EXPR_TEST(times_convert_in_utc, assert_gives)

static const ExprCase collections_convert_their_parts_cases[] = {
    {"CAST(COL(ARRAY['1', NULL]) AS ARRAY<DOUBLE>)", "[1.0, null]"},
    {"CAST(COL(MAP('a' := 1.5, 'b' := 2.5)) AS MAP<STRING, INT>)", "{a=1, b=2}"},
    {"CAST(COL(MAP('1' := 1, '01' := 2)) AS MAP<INT, INT>)", "{1=2}"},
    {"CAST(COL(STRUCT(a := 1, b := '2')) AS STRUCT<c INT, b DOUBLE>)", "Struct{B=2.0}"},
};
EXPR_TEST(collections_convert_their_parts, assert_gives)

static const ExprCase a_value_that_does_not_convert_fails_the_row_cases[] = {
    {"CAST(COL('1x') AS INT)", "cannot cast '1x' to INTEGER"},
    {"CAST('2147483648' AS INT)", "cannot cast"},
    {"CAST(COL('2026-02-30') AS DATE)", "cannot cast"},
    {"CAST(COL(9.95) AS DECIMAL(2, 1))", "9.95 has too many digits before the point"},
    {"CAST(COL(1e0 / 0) AS DECIMAL(2, 1))", "'Infinity'"},
    {"CAST(COL(ARRAY['a']) AS ARRAY<INT>)", "cannot cast 'a'"},
};
EXPR_TEST(a_value_that_does_not_convert_fails_the_row, assert_fails_on_row)

static const ExprCase casts_with_no_meaning_are_refused_cases[] = {
    {"CAST(TRUE AS INT)", "cannot cast TRUE (BOOLEAN) to INTEGER"},
    {"CAST(1 AS TIMESTAMP)", "cannot cast"},
    {"CAST('a' AS ARRAY<STRING>)", "cannot cast"},
    {"CAST(ARRAY[1] AS ARRAY<BOOLEAN>)", "cannot cast"},
    {"CAST(STRUCT(a := 1) AS STRUCT<a DATE>)", "cannot cast"},
    {"CAST(1 AS DECIMAL(0, 0))", "precision must be from 1 to 1000"},
    {"CAST(1 AS DECIMAL(1001, 0))", "precision must be from 1 to 1000"},
    {"CAST(1 AS DECIMAL(2, 3))", "scale must be from 0"},
    {"CAST(NULL AS STRUCT<a INT, a INT>)", "two fields named A"},
};
EXPR_TEST(casts_with_no_meaning_are_refused, assert_refused)

/* `sql` is a CAST, whose operand is assigned to its type instead. */
static Status assign(const char *sql, const char **text, Error *err)
{
    const AstExpr *cast = expr_test_parse(sql);
    const Type *type;
    const Expr *expr;
    Value value;
    TRY(typer_resolve_type(&expr_test.arena, cast->type, &type, err));
    TRY(typer_check_as(&expr_test.typer, cast->operands.items[0], type, &expr, err));
    ck_assert(type_equal(expr->type, type));
    TRY(eval_constant(expr, &expr_test.arena, &value, err));
    *text = expr_test_text(type, value);
    return STATUS_OK;
}

static void assert_assigns(ExprCase test)
{
    const char *text = NULL;
    Error err;
    ASSERT_OK(assign(test.sql, &text, &err), &err);
    ck_assert_str_eq(text, test.expected);
}

static void assert_does_not_assign(ExprCase test)
{
    const char *text;
    Error err = {0};
    ASSERT_FAILS(assign(test.sql, &text, &err), &err, test.expected);
    ck_assert_int_eq(err.kind, ERROR_STATEMENT);
}

static const ExprCase assignment_widens_cases[] = {
    {"CAST(1 AS DOUBLE)", "1.0"},
    {"CAST(1.50 AS DECIMAL(2, 1))", "1.5"},
    {"CAST(1 + 1 AS DECIMAL(2, 1))", "2.0"},
    {"CAST(NULL AS DATE)", "null"},
    {"CAST('2026-02' AS DATE)", "2026-02-01"},
    {"CAST('aGk=' AS BYTES)", "aGk="},
    {"CAST(ARRAY[] AS ARRAY<INT>)", "[]"},
    {"CAST(MAP('a' := NULL, 'b' := 1) AS MAP<STRING, DOUBLE>)", "{a=null, b=1.0}"},
    {"CAST(STRUCT(c := 1, a := NULL) AS STRUCT<a INT, b INT, c DOUBLE>)", "Struct{C=1.0}"},
    {"CAST(SPLIT('2026 2027', ' ') AS ARRAY<DATE>)", "[2026-01-01, 2027-01-01]"},
};
EXPR_TEST(assignment_widens, assert_assigns)

static const ExprCase assignment_loses_nothing_cases[] = {
    {"CAST(5000000000 AS INT)", "expected INTEGER, not 5000000000 (BIGINT)"},
    {"CAST(1.5 AS BIGINT)", "Use CAST"},
    {"CAST('1' AS INT)", "expected INTEGER"},
    {"CAST(1 AS STRING)", "expected STRING"},
    {"CAST(1.55 AS DECIMAL(2, 1))", "too many digits after the point"},
    {"CAST(1.5 + 0.05 AS DECIMAL(2, 1))", "too many digits after the point"},
    {"CAST(10 AS DECIMAL(2, 1))", "too many digits before the point"},
    {"CAST('soon' AS TIMESTAMP)", "not a valid TIMESTAMP"},
    {"CAST(STRUCT(b := 1) AS STRUCT<a INT>)", "no field B"},
    {"CAST(AS_VALUE(STRUCT(b := 1)) AS STRUCT<a INT>)", "expected STRUCT"},
};
EXPR_TEST(assignment_loses_nothing, assert_does_not_assign)

Suite *test_suite(void)
{
    Suite *suite = suite_create("expr_cast");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, numbers_narrow_as_in_java);
    tcase_add_test(tests, decimals_round_half_up);
    tcase_add_test(tests, text_converts_both_ways);
    tcase_add_test(tests, times_convert_in_utc);
    tcase_add_test(tests, collections_convert_their_parts);
    tcase_add_test(tests, a_value_that_does_not_convert_fails_the_row);
    tcase_add_test(tests, casts_with_no_meaning_are_refused);
    tcase_add_test(tests, assignment_widens);
    tcase_add_test(tests, assignment_loses_nothing);
    return suite;
}
