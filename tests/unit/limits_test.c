/* Long and deep expressions, and the bounds on the work that one row can cause. */
#include "base/hash_index.h"
#include "parser/print.h"
#include "tests/unit/expr_fixture.h"

/* `item` has a %d for its number. */
static const char *listed(const char *item, int count, const char *separator)
{
    Buffer text = {0};
    const char *number = strstr(item, "%d");
    for (int i = 0; i < count; i++)
        buffer_append_format(&text, "%s%.*s%d%s", i > 0 ? separator : "", (int)(number - item),
                             item, i, number + 2);
    const char *copy = arena_copy_text(&expr_test.arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

static const char *nested(const char *opening, const char *inside, const char *closing, int levels)
{
    Buffer text = {0};
    for (int i = 0; i < levels; i++)
        buffer_append_text(&text, opening);
    buffer_append_text(&text, inside);
    for (int i = 0; i < levels; i++)
        buffer_append_text(&text, closing);
    const char *copy = arena_copy_text(&expr_test.arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

#define SQL(...) arena_format(&expr_test.arena, __VA_ARGS__)

static const char *evaluate(const char *sql)
{
    return expr_test_evaluate(expr_test_check(sql));
}

START_TEST(an_index_finds_each_name_and_its_repeats_in_order)
{
    NameIndex index = {0};
    ck_assert_int_eq(name_index_find(&index, "0"), -1);
    for (int i = 0; i < 600; i++)
        name_index_add(&expr_test.arena, &index, SQL("%d", i % 200));
    for (int i = 0; i < 600; i++)
        ck_assert_int_eq(name_index_next(&index, SQL("%d", i % 200), i < 200 ? -1 : i - 200), i);
    ck_assert_int_eq(name_index_next(&index, "7", 407), -1);
    ck_assert(!name_index_add_new(&expr_test.arena, &index, "199"));
    ck_assert(name_index_add_new(&expr_test.arena, &index, "200"));
}
END_TEST

/* A column among the members keeps a list from becoming a set. */
START_TEST(a_long_constant_list_answers_as_a_scan_does)
{
    static const struct {
        const char *subject;
        const char *item;
        const char *extra;
        const char *expected;
    } cases[] = {
        {"19", "%d", "NULL", "true"},
        {"20", "%d", "NULL", "false"},
        {"CAST(NULL AS INT)", "%d", "NULL", "false"},
        {"5", "%d", "5000000000", "true"},
        {"'é7'", "'é%d'", "''", "true"},
        {"''", "'é%d'", "NULL", "false"},
        {"1.50", "%d.5", "0", "true"},
        {"100000000000000000000.7", "100000000000000000000.%d", "1", "true"},
        {"-0E0", "%dE0", "NULL", "true"},
        {"0E0", "1%dE0", "-0E0", "true"},
        {"CAST('NaN' AS DOUBLE)", "%dE0", "CAST('NaN' AS DOUBLE)", "false"},
        {"ARRAY[3, NULL]", "ARRAY[%d, NULL]", "NULL", "true"},
        {"MAP('b' := 0, 'a' := 3)", "MAP('a' := %d, 'b' := 0)", "NULL", "true"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *start =
            SQL("COL(%s) IN (%s", cases[i].subject, listed(cases[i].item, 20, ", "));
        ck_assert_str_eq(evaluate(SQL("%s, %s)", start, cases[i].extra)), cases[i].expected);
        ck_assert_str_eq(
            evaluate(SQL("%s, %s, COL(%s))", start, cases[i].extra, listed(cases[i].item, 1, ""))),
            cases[i].expected);
    }
}
END_TEST

START_TEST(a_long_chain_keeps_three_valued_logic_and_its_order)
{
    const char *no = listed("COL(%d) < 0", 5000, " OR ");
    const char *yes = listed("COL(%d) >= 0", 5000, " AND ");
    ck_assert_str_eq(evaluate(no), "false");
    ck_assert_str_eq(evaluate(SQL("%s OR NULL OR FALSE", no)), "null");
    ck_assert_str_eq(evaluate(SQL("%s OR NULL OR TRUE OR 1 / COL(0) = 1", no)), "true");
    ck_assert_str_eq(evaluate(yes), "true");
    ck_assert_str_eq(evaluate(SQL("%s AND NULL AND TRUE", yes)), "null");
    ck_assert_str_eq(evaluate(SQL("%s AND NULL AND FALSE", yes)), "false");
    const AstExpr *mixed = expr_test_parse(SQL("(%s) AND %s OR (%s)", no, yes, no));
    ck_assert(ast_expr_equal(mixed, expr_test_parse(ast_expr_text(&expr_test.arena, mixed))));
}
END_TEST

START_TEST(the_deepest_expressions_evaluate)
{
    const int levels = AST_MAX_DEPTH - 2;
    ck_assert_str_eq(evaluate(nested("", "COL(2)", " + 1", levels)), "2000");
    ck_assert_str_eq(evaluate(nested("ABS(", "COL(-2)", ")", levels)), "2");
    ck_assert_str_eq(evaluate(nested("CASE WHEN TRUE THEN ", "COL(2)", " END", levels)), "2");
}
END_TEST

START_TEST(lambdas_cannot_multiply_work_without_end)
{
    assert_fails_on_row(
        (ExprCase){"TRANSFORM(GENERATE_SERIES(1, COL(100000)), x => GENERATE_SERIES(1, 100000))",
                   "more than 20000000 steps"});
    assert_fails_on_row((ExprCase){nested("TRANSFORM(", "ARRAY[COL(1)]", ", x => ARRAY[x, x])", 60),
                                   "more than 20000000 steps"});
    assert_fails_on_row((ExprCase){"REDUCE(GENERATE_SERIES(1, COL(100000)), 0, (s, x) => "
                                   "REDUCE(GENERATE_SERIES(1, 100000), 0, (t, y) => y))",
                                   "more than 20000000 steps"});
    assert_gives((ExprCase){"TRANSFORM(ARRAY[COL(1)], x => 7)", "[7]"});
}
END_TEST

START_TEST(a_row_has_a_share_of_memory)
{
    const char *doubling = "REDUCE(GENERATE_SERIES(1, COL(100)), 'x', (s, x) => s + s)";
    assert_fails_on_row((ExprCase){doubling, "longer than 67108864 bytes"});

    /* Memory that is never touched stands in for the results of earlier steps. */
    const Expr *expr = expr_test_check("UCASE(COL('a'))");
    arena_allocate(expr_test.context.scratch, (size_t)600 * 1024 * 1024);
    ck_assert_str_eq(expr_test_evaluate(expr),
                     "failed: the expressions need more than 512 MiB for one row");
    eval_begin_row(&expr_test.context);
    ck_assert_str_eq(expr_test_evaluate(expr), "A");
}
END_TEST

START_TEST(a_regular_expression_has_one_allowance_for_the_whole_text)
{
    /* No one place in these texts takes many steps. */
    const char *text = "COL(RPAD('', 900000, 'aaaaaaaaaaaaaaaaaa!'))";
    assert_fails_on_row((ExprCase){SQL("REGEXP_EXTRACT('(a+)+[bc]', %s)", text), "gave up"});
    assert_fails_on_row((ExprCase){SQL("REGEXP_REPLACE(%s, '(a+)+[bc]|!', '')", text), "gave up"});
    /* One place takes far more than its share. */
    assert_gives((ExprCase){"LEN(REGEXP_EXTRACT('^(?:a|bc)*?!', COL(LPAD('!', 100001, 'abca'))))",
                            "100001"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *tests = expr_test_case(suite);
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, an_index_finds_each_name_and_its_repeats_in_order);
    tcase_add_test(tests, a_long_constant_list_answers_as_a_scan_does);
    tcase_add_test(tests, a_long_chain_keeps_three_valued_logic_and_its_order);
    tcase_add_test(tests, the_deepest_expressions_evaluate);
    tcase_add_test(tests, lambdas_cannot_multiply_work_without_end);
    tcase_add_test(tests, a_row_has_a_share_of_memory);
    tcase_add_test(tests, a_regular_expression_has_one_allowance_for_the_whole_text);
    return suite;
}
