#include "runtime/functions/functions.h"
#include "tests/unit/expr_fixture.h"

static const Value *evaluate_arguments(const BoundCall *call)
{
    Value *arguments = ARENA_ARRAY(&expr_test.arena, Value, call->argument_count);
    Error err;
    for (size_t i = 0; i < call->argument_count; i++)
        ASSERT_OK(eval_constant(call->arguments[i], &expr_test.arena, &arguments[i], &err), &err);
    return arguments;
}

static const char *aggregate_rows(const BoundCall *call, const Value *rows, size_t row_count)
{
    Value state[FUNCTION_MAX_STATE_VALUES];
    call->aggregate->start(call, state);
    for (size_t i = 0; i < row_count; i++)
        call->aggregate->add(call, state, &rows[i * call->argument_count], &expr_test.context);
    return expr_test_text(call->result, call->aggregate->result(call, state, &expr_test.context));
}

static const char *run_example(const FunctionDef *function)
{
    if (function->is_volatile) { /* Its example says something that holds for every result. */
        ck_assert_ptr_nonnull(strstr(function->example.call, function->name));
        return expr_test_evaluate(expr_test_check(function->example.call));
    }
    BoundCall call = expr_test_bind(function->example.call);
    ck_assert_ptr_eq(call.function, function);
    if (function->kind == FUNCTION_SCALAR)
        return expr_test_evaluate(expr_test_check(function->example.call));
    if (function->kind == FUNCTION_AGGREGATE)
        return aggregate_rows(&call, evaluate_arguments(&call), 1);
    return expr_test_text(type_array(&expr_test.arena, call.result),
                          call.evaluate(&call, evaluate_arguments(&call), &expr_test.context));
}

START_TEST(every_function_gives_the_result_of_its_example)
{
    size_t count;
    const FunctionDef *const *functions =
        function_table_list(functions_built_in(), &expr_test.arena, &count);
    ck_assert_uint_gt(count, 0);
    for (size_t i = 0; i < count; i++) {
        ck_assert(i == 0 || strcmp(functions[i - 1]->name, functions[i]->name) < 0);
        ck_assert(functions[i]->category != NULL && functions[i]->description != NULL);
        ck_assert_str_eq(run_example(functions[i]), functions[i]->example.result);
    }
}
END_TEST

static const ExprCase case_changes_by_unicode_rules_cases[] = {
    {"LCASE(COL('@AZ[`az{'))", "@az[`az{"},
    {"UCASE(COL('@AZ[`az{'))", "@AZ[`AZ{"},
    {"LCASE(COL('ΟΔΟΣ'))", "οδος"},
    {"UCASE(COL('ŉ'))", "ʼN"},
    {"LCASE(COL(''))", ""},
    {"UCASE(NULL)", "null :: STRING"},
};
EXPR_TEST(case_changes_by_unicode_rules, assert_gives)

static const ExprCase split_keeps_empty_pieces_cases[] = {
    {"SPLIT(COL(',a,,b,'), ',')", "[, a, , b, ] :: ARRAY<STRING>"},
    {"SPLIT(COL('a---b'), '--')", "[a, -b]"},
    {"SPLIT(COL('año'), '')", "[a, ñ, o]"},
    {"SPLIT(COL(''), ',') = ARRAY['']", "true"},
    {"SPLIT(COL(''), '') = ARRAY['']", "true"},
    {"SPLIT(COL('a'), NULL)", "null"},
    {"SPLIT(CAST(NULL AS BYTES), NULL)", "null :: ARRAY<BYTES>"},
};
EXPR_TEST(split_keeps_empty_pieces, assert_gives)

START_TEST(bytes_split_with_no_regard_for_characters)
{
    BoundCall call = expr_test_bind("SPLIT(CAST(NULL AS BYTES), NULL)");
    Value arguments[] = {value_from_bytes((Bytes){"\xC3\xB1\0", 3}),
                         value_from_bytes(bytes_of(""))};
    Value pieces = call.evaluate(&call, arguments, &expr_test.context);
    ck_assert_str_eq(expr_test_text(call.result, pieces), "[ww==, sQ==, AA==]");

    arguments[1] = value_from_bytes(bytes_of("\xB1"));
    pieces = call.evaluate(&call, arguments, &expr_test.context);
    ck_assert_str_eq(expr_test_text(call.result, pieces), "[ww==, AA==]");
}
END_TEST

static const ExprCase wrong_calls_are_explained_cases[] = {
    {"LCSAE('a')", "Did you mean LCASE?"},
    {"FROBNICATE(1)", "no function named FROBNICATE"},
    {"SPLIT('a', 1)", "SPLIT does not take (STRING, INTEGER); its forms are SPLIT(text STRING, "
                      "delimiter STRING), SPLIT(bytes BYTES, delimiter BYTES)"},
    {"LCASE()", "does not take ()"},
    {"LCASE('a', 'b')", "does not take (STRING, STRING)"},
    {"LCASE(*)", "does not take (*)"},
    {"AS_VALUE(NULL)", "type is unknown"},
    {"1 + SUM(1)", "the aggregate SUM cannot be used in WHERE"},
    {"EXPLODE(ARRAY[1])", "the table function EXPLODE cannot be used in WHERE"},
};
EXPR_TEST(wrong_calls_are_explained, assert_refused)

/* The argument is an ARRAY, with an element for each row. */
static const char *aggregate_array(const char *sql)
{
    const char *array = strchr(sql, '(');
    BoundCall call = expr_test_bind(
        arena_format(&expr_test.arena, "%.*s(%s[1])", (int)(array - sql), sql, array));
    Value rows;
    Error err;
    ASSERT_OK(eval_constant(expr_test_check(array), &expr_test.arena, &rows, &err), &err);
    return aggregate_rows(&call, rows.items, rows.length);
}

static void assert_aggregates(ExprCase test)
{
    const char *got = aggregate_array(test.sql);
    ck_assert_msg(strcmp(got, test.expected) == 0, "%s gave %s, not %s", test.sql, got,
                  test.expected);
}

static const ExprCase aggregates_skip_nulls_cases[] = {
    {"COUNT(ARRAY['a', NULL, ''])", "2"},
    {"SUM(ARRAY[1, NULL, 2])", "3"},
    {"SUM(ARRAY[CAST(NULL AS DOUBLE)])", "0.0"},
    {"SUM(ARRAY[0.5e0, NULL, 2])", "2.5"},
    {"SUM(ARRAY[1.25, NULL, -0.5])", "0.75"},
    {"AVG(ARRAY[1, NULL, 2])", "1.5"},
    {"AVG(ARRAY[0.10, 0.20])", "0.15"},
    {"AVG(ARRAY[1e0, NULL, 4])", "2.5"},
    {"AVG(ARRAY[CAST(NULL AS INT)])", "0.0"},
    {"MIN(ARRAY[NULL, 3, -1, 2])", "-1"},
    {"MAX(ARRAY[-3.5, NULL, -1.5])", "-1.5"},
    {"MAX(ARRAY['pear', 'plum', 'fig'])", "plum"},
    {"MIN(ARRAY[CAST('2026' AS DATE), '1999'])", "1999-01-01"},
    {"MIN(ARRAY[CAST(NULL AS TIME)])", "null"},
};
EXPR_TEST(aggregates_skip_nulls, assert_aggregates)

static const ExprCase large_sums_wrap_but_averages_do_not_cases[] = {
    {"SUM(ARRAY[2147483647, 1])", "-2147483648"},
    {"SUM(ARRAY[9223372036854775807, 1])", "-9223372036854775808"},
    {"AVG(ARRAY[2147483647, 2147483647])", "2.147483647E9"},
    {"AVG(ARRAY[9000000000000000000, 9000000000000000000])", "9.0E18"},
};
EXPR_TEST(large_sums_wrap_but_averages_do_not, assert_aggregates)

START_TEST(a_decimal_sum_fails_only_while_it_does_not_fit)
{
    ck_assert_str_eq(aggregate_array("SUM(ARRAY[9.9, 0.1, -5.0])"), "5.0");
    ck_assert(!expr_test.context.failed);
    ck_assert_str_eq(aggregate_array("SUM(ARRAY[9.9, 0.1])"), "null");
    ck_assert(expr_test.context.failed);
    ck_assert_ptr_nonnull(strstr(expr_test.context.error.message, "wider DECIMAL"));
}
END_TEST

static Value count_calls(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    static int64_t calls;
    (void)call;
    (void)arguments;
    (void)context;
    return value_integer(++calls);
}

static Value last_argument(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    return arguments[call->argument_count - 1];
}

/* Rows that use what the built-in functions leave out. */
static const FunctionDef test_functions[] = {
    {.name = "STEADY",
     .overloads = FUNCTION_OVERLOADS({.result = "BIGINT", .evaluate = count_calls})},
    {.name = "TICK",
     .is_volatile = true,
     .overloads = FUNCTION_OVERLOADS({.result = "BIGINT", .evaluate = count_calls})},
    {.name = "FINAL_OF",
     .sees_nulls = true,
     .overloads = FUNCTION_OVERLOADS({.parameters = {{"first", "T", false}, {"rest", "T", true}},
                                      .result = "T",
                                      .evaluate = last_argument})},
    {.name = "WIDEN",
     .overloads = FUNCTION_OVERLOADS({.parameters = {{"number", "DOUBLE", false}},
                                      .result = "DOUBLE",
                                      .evaluate = last_argument},
                                     {.parameters = {{"number", "BIGINT", false}},
                                      .result = "BIGINT",
                                      .evaluate = last_argument})},
    {.name = "FALLBACK",
     .overloads = FUNCTION_OVERLOADS(
         {.parameters = {{"map", "MAP<K, ARRAY<V>>", false}, {"value", "V", false}},
          .result = "V",
          .evaluate = last_argument})},
    {.name = NULL},
};

static void use_test_functions(void)
{
    static const FunctionDef *const families[] = {test_functions, NULL};
    static const FunctionTable table = {.families = families};
    expr_test.typer.functions = &table;
}

START_TEST(patterns_bind_and_widen)
{
    use_test_functions();
    assert_gives((ExprCase){"WIDEN(COL(1))", "1 :: BIGINT"});
    assert_gives((ExprCase){"WIDEN(COL(1.5))", "1.5 :: DOUBLE"});
    assert_gives((ExprCase){"FINAL_OF('a')", "a :: STRING"});
    assert_gives((ExprCase){"FINAL_OF(NULL, 2e0, 3, 4, 5, 6, 7, 8, 9, COL(10))", "10.0 :: DOUBLE"});
    assert_gives((ExprCase){"FALLBACK(COL(MAP('a' := ARRAY[1e0])), 2)", "2.0 :: DOUBLE"});
    assert_refused((ExprCase){"FINAL_OF()", "FINAL_OF(first T, rest T...)"});
    assert_refused((ExprCase){"FINAL_OF(1, 'a')", "does not take"});
    assert_refused((ExprCase){"FALLBACK(MAP('a' := 1), 2)", "does not take"});
}
END_TEST

static int64_t change_between_rows(const char *sql)
{
    const Eval *eval = eval_compile(expr_test_check(sql), &expr_test.arena);
    int64_t first = eval_run(eval, NULL, &expr_test.context).integer;
    return eval_run(eval, NULL, &expr_test.context).integer - first;
}

START_TEST(constants_are_folded_unless_volatile)
{
    use_test_functions();
    ck_assert_int_eq(change_between_rows("STEADY() * 2"), 0);
    ck_assert_int_eq(change_between_rows("TICK() * 2"), 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("functions");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, every_function_gives_the_result_of_its_example);
    tcase_add_test(tests, case_changes_by_unicode_rules);
    tcase_add_test(tests, split_keeps_empty_pieces);
    tcase_add_test(tests, bytes_split_with_no_regard_for_characters);
    tcase_add_test(tests, wrong_calls_are_explained);
    tcase_add_test(tests, aggregates_skip_nulls);
    tcase_add_test(tests, large_sums_wrap_but_averages_do_not);
    tcase_add_test(tests, a_decimal_sum_fails_only_while_it_does_not_fit);
    tcase_add_test(tests, patterns_bind_and_widen);
    tcase_add_test(tests, constants_are_folded_unless_volatile);
    return suite;
}
