#include "runtime/formats/json/scanner.h"
#include "tests/unit/format_fixture.h"

static const char *read_as(Schema schema, const char *json)
{
    return show_decoded(codec_for(&format_json, schema, false, NULL), schema, bytes_of(json));
}

/* The padding lets the decoder take its widest steps, and must not change the answer. */
static const char *read_value_as(const Type *type, const char *json)
{
    Schema schema = SCHEMA({"V", type});
    const char *shown = read_as(schema, arena_format(&format_arena, "{\"v\":%s}", json));
    const char *padded = read_as(schema, arena_format(&format_arena, "{\"v\":%s}%20s", json, ""));
    if (strstr(shown, "invalid JSON") == NULL)
        ck_assert_str_eq(padded, shown);
    else
        ck_assert_ptr_nonnull(strstr(padded, "invalid JSON"));
    return shown;
}

static void assert_contains(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" lacks \"%s\"", text, part);
}

static void assert_mismatch(const Type *type, const char *json)
{
    assert_contains(read_value_as(type, json),
                    arena_format(&format_arena, "column V: cannot read %s as %s", json,
                                 type_text(&format_arena, type)));
}

static const char *rewritten(const Type *type, const char *json)
{
    Codec *codec = codec_for(&format_json, SCHEMA({"V", type}), true, NULL);
    Value value;
    bool is_null;
    Error err;
    ASSERT_OK(codec->decode(codec, bytes_of(json), &format_arena, &value, &is_null, &err), &err);
    return encoded(codec, &value).data;
}

START_TEST(members_come_in_any_order_and_case)
{
    Schema schema = SCHEMA({"ID", SIMPLE(INT)}, {"NAME", SIMPLE(STRING)}, {"OK", SIMPLE(BOOLEAN)});
    Codec *codec = codec_for(&format_json, schema, false, NULL);
    const char *const cases[][2] = {
        {"{\"id\":1,\"name\":\"a\",\"ok\":true}", "1,\"a\",true"},
        {"{\"id\":2,\"name\":\"b\",\"ok\":false}", "2,\"b\",false"},
        {"{\"id\":3,\"names\":\"c\",\"ok\":null}", "3,null,null"},
        {" {\n\"Ok\" : true , \"x\":{\"id\":[9]},\"\\u0069d\":\t4 }\r\n", "4,null,true"},
        {"\xEF\xBB\xBF{\"id\":5,\"id\":6}", "6,null,null"},
        {"{\"ID\":7,\"id\":\"other\"}", "7,null,null"},
        {"{\"id\":0,\"ID\":8}", "8,null,null"},
        {"{}", "null,null,null"},
        {" null ", "no row"},
        {"[1]", "expected a JSON object, found [1]"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++)
        ck_assert_str_eq(show_decoded(codec, schema, bytes_of(cases[i / 2][0])), cases[i / 2][1]);
    ck_assert_str_eq(read_as(SCHEMA({"a", SIMPLE(INT)}, {"A", SIMPLE(INT)}), "{\"A\":1,\"a\":2}"),
                     "2,1");
}
END_TEST

START_TEST(a_value_is_converted_only_when_nothing_is_lost)
{
    const Type *money = type_decimal(&format_arena, 4, 2);
    ck_assert_str_eq(read_value_as(SIMPLE(INT), "-2147483648"), "-2147483648");
    ck_assert_str_eq(read_value_as(SIMPLE(INT), "\"12\""), "12");
    ck_assert_str_eq(read_value_as(SIMPLE(INT), "2.0"), "2");
    ck_assert_str_eq(read_value_as(SIMPLE(BIGINT), "1.5E3"), "1500");
    ck_assert_str_eq(read_value_as(SIMPLE(DOUBLE), "7"), "7.0");
    ck_assert_str_eq(read_value_as(SIMPLE(DOUBLE), "\"-Infinity\""), "\"-Infinity\"");
    ck_assert_str_eq(read_value_as(money, "\"1.5\""), "1.50");
    ck_assert_str_eq(read_value_as(SIMPLE(DATE), "-1"), "\"1969-12-31\"");
    assert_mismatch(SIMPLE(INT), "2147483648");
    assert_mismatch(SIMPLE(INT), "2.5");
    assert_mismatch(SIMPLE(INT), "true");
    assert_mismatch(SIMPLE(INT), "\"\"");
    assert_mismatch(SIMPLE(BIGINT), "9223372036854775808");
    assert_mismatch(SIMPLE(BIGINT), "18446744073709551617");
    assert_mismatch(SIMPLE(BIGINT), "1e999999999999");
    assert_mismatch(SIMPLE(DOUBLE), "1e999");
    assert_mismatch(SIMPLE(BOOLEAN), "1");
    assert_mismatch(SIMPLE(BOOLEAN), "\"true\"");
    assert_mismatch(SIMPLE(BYTES), "1234");
    assert_mismatch(SIMPLE(BYTES), "\"a b\"");
    assert_mismatch(SIMPLE(TIME), "86400000");
    assert_mismatch(money, "100");
    assert_mismatch(money, "1.234");
    assert_mismatch(type_array(&format_arena, money), "{}");
}
END_TEST

START_TEST(a_string_column_takes_any_value_as_text)
{
    ck_assert_str_eq(read_value_as(SIMPLE(STRING), "1.50"), "\"1.50\"");
    ck_assert_str_eq(read_value_as(SIMPLE(STRING), "false"), "\"false\"");
    ck_assert_str_eq(
        read_value_as(SIMPLE(STRING), "{\"b\": 0, \"a\": [1, \"\\u00e9\\n\", {}], \"b\": null}"),
        "\"{\\\"a\\\":[1,\\\"é\\\\n\\\",{}],\\\"b\\\":null}\"");
}
END_TEST

START_TEST(escapes_are_read_and_half_a_pair_is_refused)
{
    ck_assert_str_eq(read_value_as(SIMPLE(STRING), "\"\\/\\b\\u20aC\\ud83d\\ude00é\""),
                     "\"/\\b€😀é\"");
    assert_mismatch(SIMPLE(STRING), "\"\\ud83d\"");
    assert_mismatch(SIMPLE(STRING), "\"\\ud83d\\n\"");
    assert_mismatch(SIMPLE(STRING), "[\"\\ude00\"]");
    ck_assert_str_eq(read_as(SCHEMA({"V", SIMPLE(INT)}), "{\"cut\":\"\\ud83d\",\"v\":1}"), "1");
}
END_TEST

START_TEST(a_plain_string_is_a_slice_of_the_record)
{
    Codec *codec = codec_for(&format_json, SCHEMA({"V", SIMPLE(STRING)}), false, NULL);
    Bytes record = bytes_of("{\"v\":\"río\"}");
    Value value;
    bool is_null;
    Error err;
    ASSERT_OK(codec->decode(codec, record, &format_arena, &value, &is_null, &err), &err);
    ck_assert_ptr_eq(value.data, record.data + 6);
}
END_TEST

START_TEST(bad_syntax_is_refused_in_declared_and_undeclared_members)
{
    const char *const values[] = {"",     "01",     "-",         "1.",       "1.e3",
                                  ".5",   "1e",     "+1",        "1 2",      "1,",
                                  "1x",   "tru",    "NaN",       "truex",    "'a'",
                                  "[1,]", "[1}",    "{a:1}",     "{\"a\"1}", "\"\\x\"",
                                  "\"a",  "\"\t\"", "\"\\u12\"", "\"\xFF\"", "\"\xED\xA0\x80\"",
                                  "1}"};
    const Type *types[] = {SIMPLE(INT), SIMPLE(DOUBLE), SIMPLE(STRING)};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        for (size_t j = 0; j < COUNT_OF(types); j++) {
            if (values[i][0] != 't' || types[j]->kind == TYPE_STRING)
                assert_contains(read_value_as(types[j], values[i]), "invalid JSON");
        }
        const char *record = arena_format(&format_arena, "{\"other\":%s}", values[i]);
        assert_contains(read_as(SCHEMA({"V", SIMPLE(INT)}), record), "invalid JSON");
    }
    ck_assert_str_eq(read_as(SCHEMA({"V", SIMPLE(INT)}), "{\"v\":1;\xFF}"),
                     "invalid JSON at byte 7: expected ',' or '}', found ;\\xFF}");
    ck_assert_str_eq(read_as(SCHEMA({"V", SIMPLE(INT)}), ""),
                     "invalid JSON: the text ends too soon");
}
END_TEST

static const char *nested_in_a_record(size_t levels)
{
    char *brackets = ARENA_ARRAY(&format_arena, char, 2 * levels + 1);
    memset(brackets, '[', levels);
    memset(brackets + levels, ']', levels);
    return arena_format(&format_arena, "{\"deep\":%s,\"v\":1}", brackets);
}

START_TEST(nesting_is_limited)
{
    Schema schema = SCHEMA({"V", SIMPLE(INT)});
    ck_assert_str_eq(read_as(schema, nested_in_a_record(JSON_DEPTH_MAX - 1)), "1");
    assert_contains(read_as(schema, nested_in_a_record(JSON_DEPTH_MAX)), "nested too deeply");
    assert_contains(read_as(schema, nested_in_a_record(1000000)), "nested too deeply");
}
END_TEST

START_TEST(an_error_gives_the_path_to_a_nested_value)
{
    const Type *counts = type_map(&format_arena, SIMPLE(STRING), SIMPLE(INT));
    const Type *type = struct_of_schema(SCHEMA({"DAYS", type_array(&format_arena, counts)}));
    ck_assert_str_eq(
        read_value_as(type, "{\"days\":[{},{\"mon\":\"x\"}]}"),
        "column V: field DAYS: element 2: entry \"mon\": cannot read \"x\" as INTEGER: "
        "expected a whole number that fits 32 bits");
}
END_TEST

START_TEST(a_map_keeps_the_last_value_of_a_repeated_key)
{
    const Type *counts = type_map(&format_arena, SIMPLE(STRING), SIMPLE(INT));
    ck_assert_str_eq(read_value_as(counts, "{\"a\":1,\"A\":2,\"\\u0061\":3,\"b\":4,\"A\":null}"),
                     "{\"a\":3,\"A\":null,\"b\":4}");
}
END_TEST

START_TEST(an_unneeded_column_is_null_but_checked)
{
    Schema schema = SCHEMA({"A", SIMPLE(INT)}, {"B", SIMPLE(INT)});
    Codec *codec = codec_for(&format_json, schema, false, (bool[]){false, true});
    ck_assert_str_eq(show_decoded(codec, schema, bytes_of("{\"a\":1,\"b\":2}")), "null,2");
    assert_contains(show_decoded(codec, schema, bytes_of("{\"a\":\"x\",\"b\":2}")), "column A");
    schema.count = 1;
    codec = codec_for(&format_json, schema, true, (bool[]){false});
    ck_assert_str_eq(show_decoded(codec, schema, bytes_of("1")), "null");
    ck_assert_str_eq(show_decoded(codec, schema, bytes_of("null")), "no row");
}
END_TEST

START_TEST(values_are_written_as_ksqldb_writes_them)
{
    const Type *fine = type_decimal(&format_arena, 12, 9);
    ck_assert_str_eq(rewritten(SIMPLE(STRING), "\"\\u001f\\t\\/é😀\""),
                     "\"\\u001F\\t/é\\uD83D\\uDE00\"");
    ck_assert_str_eq(rewritten(SIMPLE(DOUBLE), "10000000"), "1.0E7");
    ck_assert_str_eq(rewritten(fine, "0.000001"), "0.000001000");
    ck_assert_str_eq(rewritten(fine, "-0.00000012"), "-1.20E-7");
    ck_assert_str_eq(rewritten(fine, "0"), "0E-9");
    ck_assert_str_eq(rewritten(SIMPLE(TIME), "5"), "5");
    Codec *codec = codec_for(&format_json, SCHEMA({"A", SIMPLE(INT)}, {"b\"", fine}), false, NULL);
    ck_assert_str_eq(encoded(codec, (Value[]){value_integer(1), VALUE_NULL}).data,
                     "{\"A\":1,\"b\\\"\":null}");
}
END_TEST

START_TEST(map_keys_must_be_strings)
{
    const Type *map = type_map(&format_arena, SIMPLE(INT), SIMPLE(INT));
    Schema schema = SCHEMA({"V", struct_of_schema(SCHEMA({"F", type_array(&format_arena, map)}))});
    Error err;
    ASSERT_FAILS(format_json.check_columns(&(FormatSpec){.format = &format_json}, schema, &err),
                 &err, "STRING keys");
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        members_come_in_any_order_and_case,
        a_value_is_converted_only_when_nothing_is_lost,
        a_string_column_takes_any_value_as_text,
        escapes_are_read_and_half_a_pair_is_refused,
        a_plain_string_is_a_slice_of_the_record,
        bad_syntax_is_refused_in_declared_and_undeclared_members,
        nesting_is_limited,
        an_error_gives_the_path_to_a_nested_value,
        a_map_keeps_the_last_value_of_a_repeated_key,
        an_unneeded_column_is_null_but_checked,
        values_are_written_as_ksqldb_writes_them,
        map_keys_must_be_strings,
    };
    return format_suite("json_format", tests, COUNT_OF(tests));
}
