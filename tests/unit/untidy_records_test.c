/* JSON and DELIMITED records as producers write them. Each must give what the clean record gives,
 * or an error that names the column and the value. */
#include <ctype.h>

#include "base/text_time.h"
#include "runtime/formats/json/writer.h"
#include "tests/unit/format_fixture.h"

static const char *read_as(const FormatDef *format, Schema schema, Bytes record)
{
    return show_decoded(codec_for(format, schema, false, NULL), schema, record);
}

static void assert_contains(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" lacks \"%s\"", text, part);
}

/* In a JSON string, and in a DELIMITED field. */
static void assert_text_reads(const Type *type, const char *text, const char *expected)
{
    Schema schema = SCHEMA({"V", type});
    const char *json = arena_format(&format_arena, "{\"v\":\"%s\"}", text);
    ck_assert_str_eq(read_as(&format_json, schema, bytes_of(json)), expected);
    ck_assert_str_eq(read_as(&format_delimited, schema, bytes_of(text)), expected);
}

static void assert_text_refused(const Type *type, const char *text)
{
    Schema schema = SCHEMA({"V", type});
    const char *quoted = arena_format(&format_arena, "\"%s\"", text);
    const char *json = arena_format(&format_arena, "{\"v\":%s}", quoted);
    assert_contains(read_as(&format_json, schema, bytes_of(json)),
                    arena_format(&format_arena, "column V: cannot read %s as", quoted));
    assert_contains(read_as(&format_delimited, schema, bytes_of(quoted)),
                    arena_format(&format_arena, "column V: cannot read %s as", text));
}

START_TEST(a_timestamp_may_be_iso_text)
{
    const char *const spellings[] = {
        "1769851815250",
        "2026-01-31T09:30:15.250",
        "2026-01-31T09:30:15.25Z",
        "2026-01-31t09:30:15.250z",
        "2026-01-31 09:30:15.250999+00:00",
        "2026-01-31T09:30:15.250000001Z",
        "2026-01-31T15:00:15.250+05:30",
        "2026-01-30 23:30:15.250 -1000",
        "2026-01-31 11:30:15.25+02",
        " 2026-01-31 09:30:15.250 UTC ",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_text_reads(SIMPLE(TIMESTAMP), spellings[i], "\"2026-01-31T09:30:15.250\"");
    assert_text_reads(SIMPLE(TIMESTAMP), "2026-01-31", "\"2026-01-31T00:00:00.000\"");
    assert_text_reads(SIMPLE(TIMESTAMP), "1969-12-31T23:59Z", "\"1969-12-31T23:59:00.000\"");
    const char *const refused[] = {
        "2026-01",
        "2026-02-30T00:00:00",
        "2026-01-31T24:00:00",
        "2026-01-31T09",
        "01/02/2026 09:30",
        "2026-01-31T09:30:15 CST",
        "2026-01-31T09:30+19",
        "1769851815.25",
        "2026-01-31 09:30 PM",
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_text_refused(SIMPLE(TIMESTAMP), refused[i]);
}
END_TEST

START_TEST(dates_and_times_may_be_iso_text)
{
    const char *const dates[] = {"20484", "2026-01-31", "2026-01-31T00:00:00Z",
                                 "2026-01-31 00:00:00.000+00:00"};
    for (size_t i = 0; i < COUNT_OF(dates); i++)
        assert_text_reads(SIMPLE(DATE), dates[i], "\"2026-01-31\"");
    const char *const refused[] = {"2026-01",    "2026-02-29",       "20260131",
                                   "31.01.2026", "2026-01-31T09:30", "2026-01-31T19:00-05:00"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_text_refused(SIMPLE(DATE), refused[i]);
    assert_text_reads(SIMPLE(TIME), "09:30:15.250000", "\"09:30:15\"");
    assert_text_reads(SIMPLE(TIME), "23:59", "\"23:59\"");
    assert_text_refused(SIMPLE(TIME), "24:00:00");
    assert_text_refused(SIMPLE(TIME), "09:30:15+02:00");
    assert_text_refused(SIMPLE(BIGINT), "2026-01-31");
}
END_TEST

START_TEST(days_that_look_like_a_date_are_written_so_that_they_read_back)
{
    Schema schema = SCHEMA({"V", SIMPLE(DATE)});
    const FormatDef *formats[] = {&format_json, &format_delimited};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        Value far = value_integer(20260131);
        Bytes record = encoded(codec_for(formats[i], schema, false, NULL), &far);
        ck_assert_str_eq(read_as(formats[i], schema, record), show_row(schema, &far));
    }
}
END_TEST

START_TEST(numbers_may_be_padded_but_not_localised)
{
    const Type *types[] = {SIMPLE(INT), SIMPLE(BIGINT), SIMPLE(DOUBLE),
                           type_decimal(&format_arena, 5, 1)};
    const char *const spellings[] = {"1200", " 1200 ", "+1200", "001200", "1200.00", "1.2E3"};
    const char *const refused[] = {"1,200", "1 200", "1200x", "0x10", "$12", "12%", "1e999"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (size_t j = 0; j < COUNT_OF(spellings); j++)
            assert_text_reads(types[i], spellings[j], i < 2 ? "1200" : "1200.0");
        for (size_t j = 0; j < COUNT_OF(refused); j++)
            assert_text_refused(types[i], refused[j]);
    }
    assert_text_reads(SIMPLE(STRING), " 12 ", "\" 12 \"");
}
END_TEST

START_TEST(two_spellings_of_a_name_must_agree_unless_one_is_exact)
{
    const Type *inner = struct_of_schema(SCHEMA({"ID", SIMPLE(INT)}));
    Schema schema = SCHEMA({"ID", SIMPLE(INT)}, {"ÉTÉ", inner});
    Codec *codec = codec_for(&format_json, schema, false, NULL);
    const char *const cases[][2] = {
        {"{\"id\":1,\"Id\":2}",
         "column ID: the value is ambiguous, as \"id\" is 1 but \"Id\" is 2"},
        {"{\"id\":1,\"Id\":1 }", "1,null"},
        {"{\"id\":1,\"id\":2}", "2,null"},
        {"{\"id\":1,\"Id\":2,\"ID\":3,\"iD\":4}", "3,null"},
        {"{\"été\":{\"id\":1},\"id\":2}", "2,{\"ID\":1}"},
        {"{\"\\u00c9té\":{\"iD\":1,\"id\":null}}",
         "column ÉTÉ: field ID: the value is ambiguous, as \"iD\" is 1 but \"id\" is null"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++)
        ck_assert_str_eq(show_decoded(codec, schema, bytes_of(cases[i / 2][0])), cases[i / 2][1]);
}
END_TEST

START_TEST(delimited_takes_a_mark_padding_and_any_line_end)
{
    Schema schema = SCHEMA({"A", SIMPLE(STRING)}, {"B", SIMPLE(INT)}, {"C", SIMPLE(STRING)});
    const char *const records[] = {"a,1,c",
                                   "\xEF\xBB\xBF"
                                   "a,1,c\r",
                                   "\xEF\xBB\xBF\"a\",\"1\",\"c\"\r\n", "a,\t1 ,c\n"};
    for (size_t i = 0; i < COUNT_OF(records); i++)
        ck_assert_str_eq(read_as(&format_delimited, schema, bytes_of(records[i])), "\"a\",1,\"c\"");
    ck_assert_str_eq(read_as(&format_delimited, schema, bytes_of(" , ,\"\r\n\"\r")),
                     "\" \",null,\"\\r\\n\"");
}
END_TEST

static Status decode(const FormatDef *format, Schema schema, Bytes record, Error *err)
{
    Codec *codec = codec_for(format, schema, schema.count == 1, NULL);
    bool is_null;
    return codec->decode(codec, record, &format_arena,
                         ARENA_ARRAY(&format_arena, Value, schema.count), &is_null, err);
}

START_TEST(the_likely_delimiter_is_suggested)
{
    Schema schema = SCHEMA({"A", SIMPLE(INT)}, {"B", SIMPLE(STRING)}, {"C", SIMPLE(DOUBLE)});
    Error err;
    ASSERT_FAILS(decode(&format_delimited, schema, bytes_of("1;\"a;b\";2,5"), &err), &err,
                 "VALUE_DELIMITER=';'");
    ASSERT_FAILS(decode(&format_delimited, schema, bytes_of("1\ta\t2"), &err), &err,
                 "VALUE_DELIMITER='TAB'");
    ASSERT_FAILS(decode(&format_delimited, schema, bytes_of("x,a;b;c,2"), &err), &err, "column A");
    ck_assert_str_eq(err.hint, "");
}
END_TEST

START_TEST(bytes_of_another_format_are_named)
{
    const struct {
        Bytes record;
        const char *expected;
    } cases[] = {
        {LITERAL("\0\0\0\1\2{\"a\":\"x\",\"b\":1}"),
         "like JSON_SR with the Schema Registry's id 258"},
        {LITERAL("\0\0\0\0\7\0\x0A\2hi\x10\x05"), "looks like PROTOBUF"},
        {LITERAL("\0\0\0\0\7\2\2\x08\x01"), "looks like PROTOBUF"},
        {LITERAL("\0\0\0\0\7\2\4hi\2\x0A"), "looks like AVRO"},
        {LITERAL("\xFF\xFE{\0}\0"), "looks like UTF-16"},
    };
    Schema schema = SCHEMA({"A", SIMPLE(STRING)}, {"B", SIMPLE(STRING)});
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        Schema columns = {schema.columns, 1 + i % 2};
        Error err;
        ASSERT_FAILS(decode(&format_json, columns, cases[i / 2].record, &err), &err,
                     cases[i / 2].expected);
        ASSERT_FAILS(decode(&format_delimited, columns, cases[i / 2].record, &err), &err,
                     cases[i / 2].expected);
    }
}
END_TEST

static void append_space(uint64_t *seed, Buffer *out)
{
    static const char *const spaces[] = {"", "", " ", "\r\n\t"};
    buffer_append_text(out, spaces[random_below(seed, COUNT_OF(spaces))]);
}

static void append_in_any_case(uint64_t *seed, Buffer *out, const char *name)
{
    for (; *name != '\0'; name++) {
        int letter = random_below(seed, 2) == 0 ? tolower(*name) : *name;
        buffer_append_format(out, random_below(seed, 8) == 0 ? "\\u%04x" : "%c", letter);
    }
}

static void append_any_spelling(uint64_t *seed, Buffer *out, const Type *type, Value value)
{
    bool is_number =
        type->kind >= TYPE_INT && type->kind <= TYPE_DECIMAL && type->kind != TYPE_DOUBLE;
    bool is_time = type->kind == TYPE_DATE || type->kind == TYPE_TIMESTAMP;
    if (!value.present || !(is_number || is_time) || random_below(seed, 2) == 0) {
        json_write_value(out, type, value, JSON_STYLE_RECORD);
        return;
    }
    buffer_append_byte(out, '"');
    if (type->kind == TYPE_DATE)
        text_date_print(out, value.integer);
    else if (type->kind == TYPE_TIMESTAMP)
        text_timestamp_print(out, value.integer);
    else
        json_write_value(out, type, value, JSON_STYLE_RECORD);
    buffer_append_byte(out, '"');
}

static const char *untidy_json(uint64_t *seed, Schema schema, const Value *row)
{
    Buffer out = {0};
    buffer_append_text(&out, random_below(seed, 4) == 0 ? "\xEF\xBB\xBF{" : "{");
    size_t *order = ARENA_ARRAY(&format_arena, size_t, schema.count);
    for (size_t i = 0; i < schema.count; i++) {
        size_t place = random_below(seed, i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    for (size_t i = 0; i < schema.count; i++) {
        size_t column = order[i];
        if (!row[column].present && random_below(seed, 2) == 0)
            continue;
        append_space(seed, &out);
        buffer_append_byte(&out, '"');
        append_in_any_case(seed, &out, schema.columns[column].name);
        buffer_append_text(&out, "\":");
        append_space(seed, &out);
        append_any_spelling(seed, &out, schema.columns[column].type, row[column]);
        append_space(seed, &out);
        buffer_append_text(&out, random_below(seed, 4) == 0 ? ",\"x\":[{\"COL_0\":1}]," : ",");
    }
    buffer_append_text(&out, "\"last\":0}");
    append_space(seed, &out);
    return take_text(&out);
}

START_TEST(untidy_json_gives_the_clean_records_row)
{
    uint64_t seed = 11;
    for (int i = 0; i < 300; i++) {
        TypeField fields[12];
        for (size_t j = 0; j < COUNT_OF(fields); j++)
            fields[j] =
                (TypeField){arena_format(&format_arena, "COL_%zu", j), random_scalar_type(&seed)};
        Schema schema = schema_of_fields(fields, COUNT_OF(fields));
        Codec *codec = codec_for(&format_json, schema, false, NULL);
        for (int j = 0; j < 10; j++) {
            const Value *row = random_row(&seed, schema);
            const char *record = untidy_json(&seed, schema, row);
            const char *shown = show_decoded(codec, schema, bytes_of(record));
            REQUIRE(strcmp(shown, show_row(schema, row)) == 0, "%.900s gave %.900s", record, shown);
        }
        arena_reset(&format_arena);
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        a_timestamp_may_be_iso_text,
        dates_and_times_may_be_iso_text,
        days_that_look_like_a_date_are_written_so_that_they_read_back,
        numbers_may_be_padded_but_not_localised,
        two_spellings_of_a_name_must_agree_unless_one_is_exact,
        delimited_takes_a_mark_padding_and_any_line_end,
        the_likely_delimiter_is_suggested,
        bytes_of_another_format_are_named,
        untidy_json_gives_the_clean_records_row,
    };
    return format_suite("untidy_records", tests, COUNT_OF(tests));
}
