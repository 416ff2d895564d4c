/* Guessing the format of keys and values that need no registry. */
#include "base/utf8.h"
#include "runtime/formats/record_text.h"
#include "tests/unit/format_fixture.h"

#define AT_1000 "\0\0\0\0\0\0\x03\xE8"
#define AT_2000 "\0\0\0\0\0\0\x07\xD0"

static const char *show(RecordText *text, Bytes bytes)
{
    Buffer out = {0};
    Error err;
    ASSERT_OK(record_text_print(text, bytes, &out, &err), &err);
    buffer_append_format(&out, " is %s", buffer_text(&text->formats));
    buffer_free(&text->formats);
    return take_text(&out);
}

START_TEST(a_key_is_known_by_its_bytes)
{
    const struct {
        Bytes key;
        const char *expected;
    } cases[] = {
        {LITERAL(""), " is KAFKA_STRING"},
        {LITERAL("été"), "été is KAFKA_STRING"},
        {LITERAL("home"), "home is KAFKA_STRING or KAFKA_INT"},
        {LITERAL("[1,\n 2]"), "[1,2] is JSON or KAFKA_STRING"},
        {LITERAL("a;b"), "a;b is DELIMITED or KAFKA_STRING"},
        {LITERAL("\xFF\xFF\xFF\xFE"), "-2 is KAFKA_INT"},
        {LITERAL(AT_1000), "1000 is KAFKA_BIGINT or KAFKA_DOUBLE"},
        {LITERAL("\x3F\xF8\0\0\0\0\0\0"), "1.5 is KAFKA_BIGINT or KAFKA_DOUBLE"},
        {LITERAL("b-7" AT_1000), "[b-7@1000/-] is HOPPING(KAFKA_STRING) or TUMBLING(KAFKA_STRING)"},
        {LITERAL("b-7" AT_2000 AT_1000), "[b-7@1000/2000] is SESSION(KAFKA_STRING)"},
        {LITERAL("\0\0\0\0" AT_1000), "[0@1000/-] is HOPPING(KAFKA_INT) or TUMBLING(KAFKA_INT)"},
        {LITERAL("\x08\x01"), "\\x08\\x01 is PROTOBUF_NOSR"},
        {LITERAL("\xFF\x1B["), "\\xFF\\x1B[ is KAFKA_BYTES"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show(&(RecordText){.role = COLUMN_KEY}, cases[i].key), cases[i].expected);
}
END_TEST

START_TEST(a_guess_narrows_and_starts_again_when_nothing_fits)
{
    RecordText text = {.role = COLUMN_VALUE};
    ck_assert_str_eq(show(&text, LITERAL("\0\0\0\1")), "1 is KAFKA_INT");
    ck_assert_str_eq(show(&text, LITERAL("home")), "1752132965 is KAFKA_INT");
    ck_assert_str_eq(show(&text, LITERAL("\xFF")), "\\xFF is KAFKA_BYTES");
    ck_assert_str_eq(show(&text, LITERAL("12")), "12 is JSON or KAFKA_STRING");
    ck_assert_str_eq(show(&text, LITERAL("home")), "home is KAFKA_STRING");
}
END_TEST

START_TEST(a_declared_format_comes_first)
{
    Column key = {"K", SIMPLE(DOUBLE), COLUMN_KEY};
    Source source = {.schema = {&key, 1},
                     .key_format.format = &format_kafka,
                     .window_kind = WINDOW_HOPPING,
                     .window_size_ms = 500};
    RecordText text = {&source, COLUMN_KEY};
    ck_assert_str_eq(show(&text, LITERAL("\x80\0\0\0\0\0\0\0" AT_1000)),
                     "[-0.0@1000/1500] is HOPPING(KAFKA_DOUBLE)");
    ck_assert_str_eq(show(&text, LITERAL("b-7")), "b-7 is KAFKA_STRING");
}
END_TEST

START_TEST(any_bytes_give_one_line_of_text)
{
    static const char alphabet[] = "\0\1\n\r\x1B\"[]1,a\xC3\xA9\xFF";
    uint64_t seed = 12;
    RecordText text = {.role = COLUMN_KEY};
    for (int i = 0; i < 20000; i++) {
        char key[24] = {'['};
        size_t length = 1 + random_below(&seed, sizeof key);
        for (size_t j = 1; j < length; j++)
            key[j] = alphabet[random_below(&seed, sizeof alphabet - 1)];
        const char *shown = show(&text, (Bytes){key, length});
        REQUIRE(utf8_is_valid(bytes_of(shown)) && strpbrk(shown, "\n\r\x1B") == NULL, "%s", shown);
        arena_reset(&format_arena);
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        a_key_is_known_by_its_bytes,
        a_guess_narrows_and_starts_again_when_nothing_fits,
        a_declared_format_comes_first,
        any_bytes_give_one_line_of_text,
    };
    return format_suite("record_text", tests, COUNT_OF(tests));
}
