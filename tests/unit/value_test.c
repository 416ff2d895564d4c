#include <math.h>

#include "tests/unit/expr_fixture.h"

static Value evaluate(const char *sql, Arena *arena)
{
    Value value;
    Error err;
    ASSERT_OK(eval_constant(expr_test_check(sql), arena, &value, &err), &err);
    return value;
}

START_TEST(a_copy_outlives_its_original)
{
    const char *sql = "STRUCT(m := MAP(LCASE('K') := ARRAY[99999999999999999999.5 + 1, NULL]))";
    const Type *type = expr_test_check(sql)->type;
    Arena source = {0};
    Value original = evaluate(sql, &source);
    Value copy = value_copy(&expr_test.arena, type, original);
    ck_assert(value_equal(type, original, copy));

    const Value *old_entry = original.items[0].items;
    const Value *new_entry = copy.items[0].items;
    ck_assert_ptr_ne(new_entry[0].data, old_entry[0].data);
    ck_assert_ptr_ne(new_entry[1].items[0].data, old_entry[1].items[0].data);
    arena_free(&source);
    ck_assert_str_eq(expr_test_text(type, copy), "Struct{M={k=[100000000000000000000.5, null]}}");
}
END_TEST

static bool same(const char *a, const char *b)
{
    return value_equal(expr_test_check(a)->type, evaluate(a, &expr_test.arena),
                       evaluate(b, &expr_test.arena));
}

START_TEST(sameness_ignores_only_the_order_of_a_map)
{
    ck_assert(same("MAP('a' := 1, 'b' := NULL)", "MAP('b' := NULL, 'a' := 1)"));
    ck_assert(!same("MAP('a' := 1, 'b' := NULL)", "MAP('c' := NULL, 'a' := 1)"));
    ck_assert(!same("MAP('a' := 1)", "MAP('a' := 1, 'b' := 2)"));
    ck_assert(!same("ARRAY[1, 2]", "ARRAY[2, 1]"));
    ck_assert(!same("ARRAY[1, NULL]", "ARRAY[1, 0]"));
    ck_assert(!same("99999999999999999999.5", "0.5"));
    ck_assert(same("0e0 / 0", "-(0e0 / 0)"));
}
END_TEST

static void assert_ascending(TypeKind kind, const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            int order = value_compare(type_simple(kind), values[i], values[j]);
            ck_assert((order < 0) == (i < j) && (order > 0) == (i > j));
        }
    }
}

START_TEST(doubles_have_a_total_order)
{
    const Value values[] = {
        value_double(-INFINITY), value_double(-0.0), value_double(0.0),
        value_double(INFINITY),  value_double(NAN),
    };
    assert_ascending(TYPE_DOUBLE, values, COUNT_OF(values));
}
END_TEST

START_TEST(strings_are_ordered_by_utf16_code_units)
{
    static const char *const texts[] = {"",       "Z",          "a",      "ab",    "\u00E9",
                                        "\uD7FF", "\U00010000", "\uE000", "\uFFFD"};
    Value values[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        values[i] = value_from_bytes(bytes_of(texts[i]));
    assert_ascending(TYPE_STRING, values, COUNT_OF(values));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("value");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, a_copy_outlives_its_original);
    tcase_add_test(tests, sameness_ignores_only_the_order_of_a_map);
    tcase_add_test(tests, doubles_have_a_total_order);
    tcase_add_test(tests, strings_are_ordered_by_utf16_code_units);
    return suite;
}
