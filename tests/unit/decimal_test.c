#include <gmp.h>

#include "base/decimal.h"
#include "tests/unit/unit.h"

static Arena arena;

static void free_arena(void)
{
    arena_free(&arena);
}

static const char *print(Value value, int scale)
{
    Buffer out = {0};
    decimal_print(&out, value, scale);
    const char *text = arena_copy_bytes(&arena, buffer_bytes(&out)).data;
    buffer_free(&out);
    return text;
}

/* The number as it prints, or the reason why it was refused. */
static const char *parse(const char *text, int precision, int scale, DecimalRounding rounding)
{
    Value value;
    Error err;
    const Type *type = type_decimal(&arena, precision, scale);
    if (decimal_parse(bytes_of(text), type, rounding, &arena, &value, &err) != STATUS_OK)
        return arena_copy_text(&arena, err.message);
    return print(value, scale);
}

START_TEST(every_spelling_of_a_number_is_read)
{
    static const char *const cases[][2] = {
        {"+001.5", "1.50"},    {"-.05", "-0.05"},     {"7.", "7.00"},
        {"-0.0", "0.00"},      {"1.25E+1", "12.50"},  {"1500e-3", "1.50"},
        {"0.00001e5", "1.00"}, {"1.5000000", "1.50"}, {"0e99999999999999999999", "0.00"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(parse(cases[i][0], 4, 2, DECIMAL_EXACT), cases[i][1]);
}
END_TEST

START_TEST(text_that_is_no_number_is_refused)
{
    static const char *const cases[] = {"",    "-",   ".",     "e1", "1e",
                                        "1e+", "+-1", "1.2.3", " 1", "NaN"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_ptr_nonnull(strstr(parse(cases[i], 4, 2, DECIMAL_HALF_UP), "not a decimal"));
        ck_assert_ptr_null(decimal_type_of_text(bytes_of(cases[i]), &arena));
    }
}
END_TEST

START_TEST(a_number_must_fit_its_type)
{
    ck_assert_ptr_nonnull(strstr(parse("100", 4, 2, DECIMAL_HALF_UP), "before the point"));
    ck_assert_ptr_nonnull(strstr(parse("99.995", 4, 2, DECIMAL_HALF_UP), "before the point"));
    ck_assert_ptr_nonnull(strstr(parse("0.001", 4, 2, DECIMAL_EXACT), "after the point"));
    ck_assert_str_eq(parse("-0.005", 4, 2, DECIMAL_HALF_UP), "-0.01");
    ck_assert_str_eq(parse("0.0009", 4, 2, DECIMAL_HALF_UP), "0.00");
}
END_TEST

START_TEST(huge_exponents_are_never_expanded)
{
    const char *huge = "1e99999999999999999999999";
    const char *tiny = "1e-99999999999999999999999";
    ck_assert_ptr_nonnull(strstr(parse(huge, 4, 2, DECIMAL_HALF_UP), "before the point"));
    ck_assert_ptr_nonnull(strstr(parse(tiny, 4, 2, DECIMAL_EXACT), "after the point"));
    ck_assert_str_eq(parse(tiny, 4, 2, DECIMAL_HALF_UP), "0.00");
    ck_assert_ptr_null(decimal_type_of_text(bytes_of(huge), &arena));
    ck_assert_ptr_null(decimal_type_of_text(bytes_of(tiny), &arena));
}
END_TEST

/* The model is GMP's rationals, which weir does not use. */
typedef struct Sample {
    Decimal decimal;
    const char *text;
    mpq_t exact;
} Sample;

static void set_scaled(mpq_t exact, const mpz_t unscaled, int scale)
{
    mpq_set_z(exact, unscaled);
    mpz_ui_pow_ui(mpq_denref(exact), 10, (unsigned long)scale);
    mpq_canonicalize(exact);
}

/* Most lie next to a power of two or ten, where representations and paths change. */
static void draw_unscaled(mpz_t number, uint64_t *seed)
{
    uint64_t shape = unit_random(seed) % 4;
    if (shape == 0)
        mpz_ui_pow_ui(number, 2, 8 * (unit_random(seed) % 20) + 7);
    else if (shape == 1)
        mpz_ui_pow_ui(number, 10, unit_random(seed) % 45);
    else
        mpz_set_ui(number, unit_random(seed) >> unit_random(seed) % 64);
    if (shape == 3)
        mpz_mul_ui(number, number, unit_random(seed));
    mpz_add_ui(number, number, unit_random(seed) % 3);
    mpz_sub_ui(number, number, 1);
    if (unit_random(seed) % 2 == 0)
        mpz_neg(number, number);
}

static void draw(Sample *sample, uint64_t *seed)
{
    mpz_t unscaled;
    mpz_init(unscaled);
    draw_unscaled(unscaled, seed);
    int scale = (int)(unit_random(seed) % (unit_random(seed) % 2 == 0 ? 4 : 45));
    mpq_init(sample->exact);
    set_scaled(sample->exact, unscaled, scale);

    char digits[64];
    sample->text = arena_format(&arena, "%se-%d", mpz_get_str(digits, 10, unscaled), scale);
    sample->decimal.scale = scale;
    Error err;
    ASSERT_OK(decimal_parse(bytes_of(sample->text), type_decimal(&arena, 100, scale), DECIMAL_EXACT,
                            &arena, &sample->decimal.unscaled, &err),
              &err);
    mpz_clear(unscaled);
}

/* exact * 10^scale, rounded half away from zero. */
static void round_scaled(mpz_t rounded, const mpq_t exact, int scale)
{
    mpz_ui_pow_ui(rounded, 10, (unsigned long)scale);
    mpz_mul(rounded, rounded, mpq_numref(exact));
    mpz_mul_si(rounded, rounded, 2L * mpq_sgn(exact));
    mpz_add(rounded, rounded, mpq_denref(exact));
    mpz_fdiv_q(rounded, rounded, mpq_denref(exact));
    mpz_fdiv_q_ui(rounded, rounded, 2);
    mpz_mul_si(rounded, rounded, mpq_sgn(exact));
}

/* Checks the representation too: equal numbers must have equal bytes. */
static void assert_holds(Value value, const mpq_t exact, int scale)
{
    mpz_t expected;
    mpz_init(expected);
    round_scaled(expected, exact, scale);
    char digits[256];
    ck_assert_str_eq(print(value, 0), mpz_get_str(digits, 10, expected));

    bool narrow = mpz_fits_slong_p(expected);
    if (mpz_sgn(expected) < 0)
        mpz_com(expected, expected);
    ck_assert_uint_eq(value.length, narrow ? 0 : mpz_sizeinbase(expected, 2) / 8 + 1);
    mpz_clear(expected);
}

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static void check_arithmetic(const Sample *a, const Sample *b)
{
    int scale = a->decimal.scale > b->decimal.scale ? a->decimal.scale : b->decimal.scale;
    mpq_t exact;
    mpq_init(exact);
    mpq_add(exact, a->exact, b->exact);
    assert_holds(decimal_add(a->decimal, b->decimal, &arena), exact, scale);
    mpq_sub(exact, a->exact, b->exact);
    assert_holds(decimal_subtract(a->decimal, b->decimal, &arena), exact, scale);
    ck_assert_int_eq(sign(decimal_compare(a->decimal, b->decimal)), mpq_sgn(exact));
    mpq_mul(exact, a->exact, b->exact);
    assert_holds(decimal_multiply(a->decimal, b->decimal, &arena), exact,
                 a->decimal.scale + b->decimal.scale);
    if (mpq_sgn(b->exact) != 0) {
        mpq_div(exact, a->exact, b->exact);
        assert_holds(decimal_divide(a->decimal, b->decimal, scale, &arena), exact, scale);
        mpz_tdiv_q(mpq_numref(exact), mpq_numref(exact), mpq_denref(exact));
        mpz_set_ui(mpq_denref(exact), 1);
        mpq_mul(exact, exact, b->exact);
        mpq_sub(exact, a->exact, exact);
        assert_holds(decimal_remainder(a->decimal, b->decimal, &arena), exact, scale);
    }
    mpq_clear(exact);
}

static void check_conversion(const Sample *sample, const Type *type)
{
    mpz_t number;
    mpz_t limit;
    mpz_inits(number, limit, NULL);
    round_scaled(number, sample->exact, type->scale);
    mpz_ui_pow_ui(limit, 10, (unsigned long)type->precision);
    Status expected = mpz_cmpabs(number, limit) < 0 ? STATUS_OK : STATUS_ERROR;

    Value converted = VALUE_NULL;
    Value parsed = VALUE_NULL;
    Error err;
    Bytes printed = bytes_of(print(sample->decimal.unscaled, sample->decimal.scale));
    ck_assert_int_eq(
        decimal_convert(sample->decimal, type, DECIMAL_HALF_UP, &arena, &converted, &err),
        expected);
    ck_assert_int_eq(decimal_parse(printed, type, DECIMAL_HALF_UP, &arena, &parsed, &err),
                     expected);
    if (expected == STATUS_OK) {
        assert_holds(converted, sample->exact, type->scale);
        assert_holds(parsed, sample->exact, type->scale);
    }

    mpz_tdiv_q(number, mpq_numref(sample->exact), mpq_denref(sample->exact));
    uint64_t low_bits = mpz_get_ui(number);
    ck_assert_uint_eq(decimal_to_integer(sample->decimal),
                      mpz_sgn(number) < 0 ? 0 - low_bits : low_bits);
    ck_assert(decimal_to_double(sample->decimal) == strtod(sample->text, NULL));
    mpz_clears(number, limit, NULL);
}

START_TEST(decimals_agree_with_exact_rationals)
{
    uint64_t seed = 1;
    for (int round = 0; round < 10000; round++) {
        Sample a;
        Sample b;
        draw(&a, &seed);
        draw(&b, &seed);
        check_arithmetic(&a, &b);
        int scale = b.decimal.scale;
        check_conversion(&a,
                         type_decimal(&arena, scale + 1 + (int)(unit_random(&seed) % 45), scale));
        mpq_clears(a.exact, b.exact, NULL);
        arena_reset(&arena);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("decimal");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_test(tests, every_spelling_of_a_number_is_read);
    tcase_add_test(tests, text_that_is_no_number_is_refused);
    tcase_add_test(tests, a_number_must_fit_its_type);
    tcase_add_test(tests, huge_exponents_are_never_expanded);
    tcase_add_test(tests, decimals_agree_with_exact_rationals);
    suite_add_tcase(suite, tests);
    return suite;
}
