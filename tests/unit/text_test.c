#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/base64.h"
#include "base/clock.h"
#include "base/text_number.h"
#include "base/text_time.h"
#include "base/utf8.h"
#include "tests/unit/format_fixture.h"

static const char *printed(void (*print)(Buffer *, int64_t), int64_t number)
{
    Buffer text = {0};
    print(&text, number);
    return take_text(&text);
}

static const char *double_text(double number)
{
    Buffer text = {0};
    text_double_print(&text, number);
    return take_text(&text);
}

static int64_t parsed(bool (*parse)(Bytes, int64_t *), const char *text)
{
    int64_t number;
    ck_assert_msg(parse(bytes_of(text), &number), "%s was refused", text);
    return number;
}

static bool parse_any_integer(Bytes text, int64_t *number)
{
    return text_integer_parse(text, INT64_MIN, INT64_MAX, number);
}

/* `texts` are separated by bars. */
static void assert_all_refused(bool (*parse)(Bytes, int64_t *), const char *texts)
{
    char *rest = (char *)arena_copy_text(&format_arena, texts);
    for (char *text; (text = strsep(&rest, "|")) != NULL;) {
        int64_t number;
        ck_assert_msg(!parse(bytes_of(text), &number), "'%s' was accepted", text);
    }
}

static bool parse_double_bits(Bytes text, int64_t *bits)
{
    double number = 0;
    bool is_number = text_double_parse(text, &number);
    *bits = value_double(number).integer;
    return is_number;
}

START_TEST(integers_print_as_printf_does_and_read_back)
{
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        int64_t number = random_value(&seed, SIMPLE(BIGINT)).integer;
        const char *text = printed(text_integer_print, number);
        int64_t again;
        REQUIRE(strcmp(text, arena_format(&format_arena, "%" PRId64, number)) == 0, "%s", text);
        REQUIRE(parse_any_integer(bytes_of(text), &again) && again == number, "%s", text);
    }
}
END_TEST

START_TEST(integers_are_held_to_their_bounds)
{
    ck_assert_int_eq(parsed(parse_any_integer, "+0000000000000000000000012"), 12);
    assert_all_refused(parse_any_integer, "|-|+-1| 1|1 |1.0|9223372036854775808|"
                                          "-9223372036854775809|18446744073709551617");
    int64_t number;
    ck_assert(text_integer_parse(bytes_of("5"), 5, 5, &number));
    ck_assert(!text_integer_parse(bytes_of("4"), 5, 5, &number));
    ck_assert(!text_integer_parse(bytes_of("6"), 5, 5, &number));
}
END_TEST

START_TEST(doubles_print_in_javas_form)
{
    const struct {
        double number;
        const char *text;
    } cases[] = {{3, "3.0"},
                 {-0.0, "-0.0"},
                 {1e6, "1000000.0"},
                 {9999999.5, "9999999.5"},
                 {1e7, "1.0E7"},
                 {12500000, "1.25E7"},
                 {0.001, "0.001"},
                 {0.00099, "9.9E-4"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {1e23, "1.0E23"},
                 {5e-324, "4.9E-324"},
                 {1e-323, "9.9E-324"},
                 {DBL_MAX, "1.7976931348623157E308"},
                 {-NAN, "NaN"},
                 {DBL_MIN, "2.2250738585072014E-308"},
                 {-INFINITY, "-Infinity"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(double_text(cases[i].number), cases[i].text);
}
END_TEST

static int significant_digits(const char *text)
{
    int seen = 0;
    int significant = 0;
    for (; *text != '\0' && *text != 'E'; text++) {
        seen += text_is_digit(*text) && (seen > 0 || *text != '0');
        if (*text >= '1' && *text <= '9')
            significant = seen;
    }
    return significant;
}

static void require_shortest_round_trip(double number)
{
    const char *text = double_text(number);
    double again;
    REQUIRE(strtod(text, NULL) == number, "%s is not %a", text, number);
    REQUIRE(text_double_parse(bytes_of(text), &again) && again == number, "%s is misread", text);
    int digits = significant_digits(text);
    const char *shorter = arena_format(&format_arena, "%.*e", digits - 2, number);
    REQUIRE(digits <= 2 || strtod(shorter, NULL) != number, "%s could be %s", text, shorter);
}

START_TEST(doubles_print_the_fewest_digits_that_read_back)
{
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        require_shortest_round_trip(ldexp(1, exponent));
        require_shortest_round_trip(nextafter(ldexp(1, exponent), 0));
    }
    uint64_t seed = 2;
    for (int i = 0; i < 50000; i++) {
        double number = random_value(&seed, SIMPLE(DOUBLE)).real;
        if (isfinite(number)) {
            require_shortest_round_trip(number);
            require_shortest_round_trip(number / 7);
        }
    }
}
END_TEST

START_TEST(doubles_are_rounded_as_strtod_rounds_them)
{
    uint64_t seed = 3;
    for (int i = 0; i < 100000; i++) {
        Buffer digits = {0};
        size_t count = 1 + random_below(&seed, 22);
        size_t point = random_below(&seed, count + 1);
        for (size_t j = 0; j < count; j++)
            buffer_append_format(&digits, "%s%zu", j == point ? "." : "", random_below(&seed, 10));
        if (i % 2 == 0)
            buffer_append_format(&digits, "e%d", (int)random_below(&seed, 60) - 30);
        const char *text = take_text(&digits);
        double number;
        REQUIRE(text_double_parse(bytes_of(text), &number) && number == strtod(text, NULL), "%s",
                text);
    }
    double number;
    ck_assert(text_double_parse(bytes_of("9007199254740993"), &number) && number == 0x1p53);
    ck_assert(text_double_parse(bytes_of("1e99999999999999999999"), &number) && isinf(number));
    ck_assert(text_double_parse(bytes_of("1.e-99999999999999999999"), &number) && number == 0);
    assert_all_refused(parse_double_bits, "|.|-|e5|1e|1e+|1.2.3|0x10|nan|inf|1,5| 1|1e5x");
}
END_TEST

START_TEST(timestamps_may_be_partial_and_have_offsets)
{
    const char *const cases[][2] = {
        {"2026", "2026-01-01T00:00:00.000"},
        {"2024-02", "2024-02-01T00:00:00.000"},
        {"2024-02-29T", "2024-02-29T00:00:00.000"},
        {"2024-02-29T09", "2024-02-29T09:00:00.000"},
        {"2024-02-29T09:30Z", "2024-02-29T09:30:00.000"},
        {"2024-02-29T09:30:15.2", "2024-02-29T09:30:15.200"},
        {"2024-02-29T23:30:15.250-0100", "2024-03-01T00:30:15.250"},
        {"2024-02-29T09+05:30", "2024-02-29T03:30:00.000"},
        {"2024-02-29T24", "2024-03-01T00:00:00.000"},
        {"1970-01-01T+2", "1969-12-31T22:00:00.000"},
        {"-0001-12-31", "-0001-12-31T00:00:00.000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(printed(text_timestamp_print, parsed(text_timestamp_parse, cases[i][0])),
                         cases[i][1]);
    assert_all_refused(
        text_timestamp_parse,
        "|26|2026-1-1|2026-13|1900-02-29|2026-04-31|2026-01T09|2026-01-01 09:30|"
        "2026-01-01T24:00:01|2026-01-01T25|2026-01-01T09:60|2026-01-01T09:30:15.2501|"
        "2026-01-01T09+19|2026-01-01T09+05:3|2026-01-01T09Zx|+999999999-01-01");
}
END_TEST

START_TEST(dates_and_times_read_and_print)
{
    ck_assert_int_eq(parsed(text_date_parse, "1969-12-31"), -1);
    ck_assert_int_eq(parsed(text_date_parse, "1970-02"), 31);
    ck_assert_str_eq(printed(text_date_print, INT32_MAX), "+5881580-07-11");
    assert_all_refused(text_date_parse, "2026-01-01T|2026-00-01|2026-01-00|+5881580-07-12|12026");
    ck_assert_int_eq(parsed(text_time_parse, "00:01:02.345678901"), 62345);
    ck_assert_str_eq(printed(text_time_print, 62345), "00:01:02");
    ck_assert_str_eq(printed(text_time_print, parsed(text_time_parse, "23:59")), "23:59");
    assert_all_refused(text_time_parse, "|09|9:30|24:00|09:30:|09:30:60|09:30.5|09:30Z");
}
END_TEST

START_TEST(timestamps_agree_with_gmtime_and_read_back)
{
    uint64_t seed = 4;
    for (int i = 0; i < 20000; i++) {
        time_t seconds = (time_t)random_below(&seed, 280000000000) - 30000000000;
        struct tm parts;
        char expected[40];
        strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%S.007", gmtime_r(&seconds, &parts));
        const char *text = printed(text_timestamp_print, seconds * SECOND_MS + 7);
        REQUIRE(strcmp(text, expected) == 0, "%s is not %s", text, expected);

        int64_t time_ms = random_value(&seed, SIMPLE(TIMESTAMP)).integer;
        text = printed(text_timestamp_print, time_ms);
        int64_t again_ms;
        REQUIRE(text_timestamp_parse(bytes_of(text), &again_ms) && again_ms == time_ms, "%s", text);
    }
}
END_TEST

START_TEST(every_code_point_but_the_surrogates_round_trips)
{
    for (uint32_t code_point = 0; code_point <= 0x110000; code_point++) {
        char bytes[UTF8_MAX_BYTES];
        Bytes text = {bytes, utf8_encode(code_point, bytes)};
        uint32_t again;
        bool is_valid = code_point <= 0x10FFFF && (code_point < 0xD800 || code_point > 0xDFFF);
        REQUIRE(utf8_is_valid(text) == is_valid, "U+%X", code_point);
        REQUIRE(!is_valid || (utf8_decode(text, &again) == text.length && again == code_point),
                "U+%X", code_point);
    }
}
END_TEST

START_TEST(bad_utf8_is_found_and_shown_safely)
{
    const char *const tails[] = {"\x80",     "\xC0\xAF", "\xE0\x9F\xBF", "\xF0\x8F\xBF\xBF",
                                 "\xE2\x82", "\xC3(",    "\xFF"};
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        const char *text = arena_format(&format_arena, "ten bytes é%s", tails[i]);
        ck_assert_uint_eq(utf8_valid_length(bytes_of(text)), 12);
    }
    ck_assert_uint_eq(utf8_count(bytes_of("aé€😀")), 4);
    Utf8Excerpt excerpt = utf8_excerpt(LITERAL("é\0\n\xFF"));
    ck_assert_str_eq(excerpt.text, "é\\x00\\x0A\\xFF");
    excerpt = utf8_excerpt(bytes_of(arena_format(&format_arena, "%63s😀😀", "")));
    ck_assert_str_eq(excerpt.text + 63, "😀...");
}
END_TEST

static bool parse_base64_length(Bytes text, int64_t *length)
{
    Bytes bytes = {0};
    bool is_valid = base64_decode(text, &format_arena, &bytes);
    *length = (int64_t)bytes.length;
    return is_valid;
}

START_TEST(base64_pads_and_refuses_stray_characters)
{
    const char *const cases[][2] = {
        {"", ""}, {"w", "dw=="}, {"we", "d2U="}, {"wei", "d2Vp"}, {"\xFB\xFF\xFEr", "+//+cg=="}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {0};
        base64_encode(&text, bytes_of(cases[i][0]));
        const char *actual = take_text(&text);
        ck_assert_str_eq(actual, cases[i][1]);
        Bytes bytes;
        ck_assert(base64_decode(bytes_of(cases[i][1]), &format_arena, &bytes));
        ck_assert(bytes.data != NULL && bytes_equal(bytes, bytes_of(cases[i][0])));
    }
    ck_assert_int_eq(parsed(parse_base64_length, "d2Vp\r\ncg"), 4);
    assert_all_refused(parse_base64_length, "d|dw=|d2U==|d2Vp=|dw==dw==|d w==|-__-");
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        integers_print_as_printf_does_and_read_back,
        integers_are_held_to_their_bounds,
        doubles_print_in_javas_form,
        doubles_print_the_fewest_digits_that_read_back,
        doubles_are_rounded_as_strtod_rounds_them,
        timestamps_may_be_partial_and_have_offsets,
        dates_and_times_read_and_print,
        timestamps_agree_with_gmtime_and_read_back,
        every_code_point_but_the_surrogates_round_trips,
        bad_utf8_is_found_and_shown_safely,
        base64_pads_and_refuses_stray_characters,
    };
    return format_suite("text", tests, COUNT_OF(tests));
}
