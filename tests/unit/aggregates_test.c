/* Sessions merge aggregates and tables take rows back. Either must give what plain adding does. */
#include <math.h>
#include <stdlib.h>

#include "tests/unit/expr_fixture.h"

enum {
    ROUNDS = 200,
    MOST_ROWS = 12,
};

typedef struct State {
    Value values[FUNCTION_MAX_STATE_VALUES];
} State;

static State start(const BoundCall *call)
{
    State state = {0};
    call->aggregate->start(call, state.values);
    return state;
}

/* `value` is the first argument. The others are the constants that the call was written with. */
static void apply(AggregateStep *step, const BoundCall *call, State *state, Value value)
{
    if (value.present && call->arguments[0]->type->kind == TYPE_DOUBLE)
        value = value_double((double)value.integer);
    Value arguments[FUNCTION_MAX_PARAMETERS] = {value};
    Error err;
    for (size_t i = 1; i < call->argument_count; i++)
        ASSERT_OK(eval_constant(call->arguments[i], &expr_test.arena, &arguments[i], &err), &err);
    step(call, state->values, arguments, &expr_test.context);
}

static State add_all(const BoundCall *call, const Value *rows, size_t count)
{
    State state = start(call);
    for (size_t i = 0; i < count; i++)
        apply(call->aggregate->add, call, &state, rows[i]);
    return state;
}

static Value result_of(const BoundCall *call, const State *state)
{
    Value result = call->aggregate->result(call, state->values, &expr_test.context);
    ck_assert(!expr_test.context.failed);
    return result;
}

static void assert_same_result(const BoundCall *call, const State *actual, const State *expected)
{
    Value got = result_of(call, actual);
    Value wanted = result_of(call, expected);
    if (call->result->kind == TYPE_DOUBLE && got.present && wanted.present && !isnan(wanted.real))
        ck_assert_double_eq_tol(got.real, wanted.real, 1e-6);
    else
        ck_assert_str_eq(expr_test_text(call->result, got), expr_test_text(call->result, wanted));
}

static size_t fill_rows(Value *rows, uint64_t *seed)
{
    size_t count = 1 + unit_random(seed) % MOST_ROWS;
    for (size_t i = 0; i < count; i++) {
        int64_t number = (int64_t)(unit_random(seed) % 9) - 4;
        rows[i] = number == 4 ? VALUE_NULL : value_integer(number);
    }
    return count;
}

static const char *const mergeable[] = {
    "COUNT(1)",
    "SUM(1)",
    "AVG(1)",
    "MIN(1)",
    "MAX(1)",
    "STDDEV_SAMPLE(1)",
    "COUNT_DISTINCT(1)",
    "COLLECT_LIST(1)",
    "COLLECT_SET(1)",
    "TOPK(1, 3)",
    "TOPKDISTINCT(1, 3)",
    "EARLIEST_BY_OFFSET(1)",
    "LATEST_BY_OFFSET(1)",
    "LATEST_BY_OFFSET(1, FALSE)",
    "EARLIEST_BY_OFFSET(1, 3)",
    "LATEST_BY_OFFSET(1, 3, FALSE)",
};

START_TEST(merging_two_halves_gives_the_whole)
{
    BoundCall call = expr_test_bind(mergeable[_i]);
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        Value rows[MOST_ROWS];
        size_t count = fill_rows(rows, &seed);
        size_t cut = unit_random(&seed) % (count + 1);
        State merged = add_all(&call, rows, cut);
        State later = add_all(&call, rows + cut, count - cut);
        call.aggregate->merge(&call, merged.values, later.values, &expr_test.context);
        State whole = add_all(&call, rows, count);
        assert_same_result(&call, &merged, &whole);
    }
}
END_TEST

static const char *const retractable[] = {
    "COUNT(1)", "SUM(1)", "AVG(1)", "STDDEV_SAMPLE(1)", "COLLECT_LIST(1)",
};

START_TEST(taking_rows_back_leaves_the_rest)
{
    BoundCall call = expr_test_bind(retractable[_i]);
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        Value rows[MOST_ROWS];
        size_t count = fill_rows(rows, &seed);
        size_t kept = unit_random(&seed) % (count + 1);
        State state = add_all(&call, rows, count);
        while (count > kept)
            apply(call.aggregate->remove, &call, &state, rows[--count]);
        State rest = add_all(&call, rows, kept);
        assert_same_result(&call, &state, &rest);
    }
}
END_TEST

static State add_range(const BoundCall *call, int64_t first, int64_t end)
{
    State state = start(call);
    for (int64_t number = first; number < end; number++)
        apply(call->aggregate->add, call, &state, value_integer(number));
    return state;
}

START_TEST(distinct_counts_are_exact_and_then_close)
{
    BoundCall call = expr_test_bind("COUNT_DISTINCT(1)");
    State few = add_range(&call, 0, 1024);
    ck_assert_int_eq(result_of(&call, &few).integer, 1024);

    State many = add_range(&call, 500, 10000);
    ck_assert_int_lt(llabs(result_of(&call, &many).integer - 9500), 250);
    call.aggregate->merge(&call, few.values, many.values, &expr_test.context);
    ck_assert_int_lt(llabs(result_of(&call, &few).integer - 10000), 250);
}
END_TEST

START_TEST(collections_stop_at_their_limit)
{
    BoundCall call = expr_test_bind(_i == 0 ? "COLLECT_LIST(1)" : "COLLECT_SET(1)");
    State state = add_range(&call, 0, 700);
    State later = add_range(&call, 700, 1800);
    ck_assert_uint_eq(result_of(&call, &later).length, 1000);
    call.aggregate->merge(&call, state.values, later.values, &expr_test.context);
    Value collected = result_of(&call, &state);
    ck_assert_uint_eq(collected.length, 1000);
    ck_assert_int_eq(collected.items[999].integer, 999);
}
END_TEST

START_TEST(arrival_order_outlasts_a_clock_that_went_back)
{
    BoundCall call =
        expr_test_bind(_i == 0 ? "LATEST_BY_OFFSET(1, 3)" : "EARLIEST_BY_OFFSET(1, 5)");
    expr_test.context.arrivals = 1000;
    State state = add_range(&call, 0, 3);
    expr_test.context.arrivals = 0;
    apply(call.aggregate->add, &call, &state, value_integer(3));
    State expected = add_range(&call, 0, 4);
    assert_same_result(&call, &state, &expected);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("aggregates");
    TCase *tests = expr_test_case(suite);
    tcase_add_loop_test(tests, merging_two_halves_gives_the_whole, 0, COUNT_OF(mergeable));
    tcase_add_loop_test(tests, taking_rows_back_leaves_the_rest, 0, COUNT_OF(retractable));
    tcase_add_test(tests, distinct_counts_are_exact_and_then_close);
    tcase_add_loop_test(tests, collections_stop_at_their_limit, 0, 2);
    tcase_add_loop_test(tests, arrival_order_outlasts_a_clock_that_went_back, 0, 2);
    return suite;
}
