/* DELIMITED, KAFKA, and round trips through every format. */
#include <math.h>

#include "tests/unit/format_fixture.h"

static void require_round_trip(Codec *codec, Schema schema, const Value *written,
                               const Value *expected)
{
    Bytes bytes = encoded(codec, written);
    char *copy = exact_copy(bytes);
    Value *read = ARENA_ARRAY(&format_arena, Value, schema.count);
    bool is_null;
    Error err;
    ASSERT_OK(
        codec->decode(codec, (Bytes){copy, bytes.length}, &format_arena, read, &is_null, &err),
        &err);
    REQUIRE(!is_null, "%s is a null record", bytes.data);
    require_same_row(schema, expected, read);
    free(copy);
}

static Status check(const FormatDef *format, Schema schema, Error *err)
{
    return format->check_columns(&(FormatSpec){.format = format}, schema, err);
}

START_TEST(json_round_trips_every_type)
{
    uint64_t seed = 7;
    for (int i = 0; i < 600; i++) {
        Schema schema = random_schema(&seed, 2, false);
        Schema lone = {schema.columns, 1};
        Codec *wrapped = codec_for(&format_json, schema, false, NULL);
        Codec *unwrapped = codec_for(&format_json, lone, true, NULL);
        for (int j = 0; j < 5; j++) {
            Value *row = random_row(&seed, schema);
            require_round_trip(wrapped, schema, row, row);
            if (row[0].present)
                require_round_trip(unwrapped, lone, row, row);
        }
        arena_reset(&format_arena);
    }
}
END_TEST

START_TEST(delimited_round_trips_every_scalar_but_empty_text)
{
    uint64_t seed = 8;
    for (int i = 0; i < 10000; i++) {
        Schema schema = random_schema(&seed, 0, false);
        FormatSpec spec = {.format = &format_delimited, .delimiter = ",\t .-1a"[i % 7]};
        Value *row = random_row(&seed, schema);
        Value *expected = ARENA_ARRAY(&format_arena, Value, schema.count);
        for (size_t j = 0; j < schema.count; j++) {
            TypeKind kind = schema.columns[j].type->kind;
            if (row[j].length > 0 || (kind != TYPE_STRING && kind != TYPE_BYTES))
                expected[j] = row[j];
        }
        require_round_trip(format_delimited.ops->compile(&spec, schema, NULL, &format_arena),
                           schema, row, expected);
        arena_reset(&format_arena);
    }
}
END_TEST

START_TEST(kafka_round_trips_its_types)
{
    const Type *types[] = {SIMPLE(INT), SIMPLE(BIGINT), SIMPLE(DOUBLE), SIMPLE(STRING),
                           SIMPLE(BYTES)};
    uint64_t seed = 9;
    for (size_t i = 0; i < 5000; i++) {
        Schema schema = SCHEMA({"V", types[i % COUNT_OF(types)]});
        Value value = random_value(&seed, schema.columns[0].type);
        require_round_trip(codec_for(&format_kafka, schema, true, NULL), schema, &value, &value);
    }
}
END_TEST

START_TEST(delimited_reads_quotes_and_names_what_is_wrong)
{
    Schema schema = SCHEMA({"A", SIMPLE(STRING)}, {"B", SIMPLE(BOOLEAN)}, {"C", SIMPLE(DOUBLE)});
    Codec *codec = codec_for(&format_delimited, schema, false, NULL);
    const char *const cases[][2] = {
        {"a\"b,TRUE, 1.5 \r\n", "\"a\\\"b\",true,1.5"},
        {"\"a,\"\"\n\" ,\"false\",\"\"", "\"a,\\\"\\n\",false,null"},
        {",,", "null,null,null"},
        {"a,true", "expected 3 delimited fields, found 2 in a,true"},
        {",,,", "expected 3 delimited fields, found more in ,,,"},
        {",,\nb", "expected 3 delimited fields, found more in ,,\\x0Ab"},
        {"\"a\"\"", "column A: the quote is never closed in \"a\"\""},
        {"\"a\"b,,", "column A: text follows the closing quote in \"a\"b,,"},
        {"a,yes,1", "column B: cannot read yes as BOOLEAN: expected true or false"},
        {"\xFF,,", "column A: cannot read \\xFF as STRING: expected valid Unicode text"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show_decoded(codec, schema, bytes_of(cases[i][0])), cases[i][1]);
    codec = codec_for(&format_delimited, schema, false, (bool[]){true, false, true});
    ck_assert_str_eq(show_decoded(codec, schema, bytes_of("a,true,1")), "\"a\",null,1.0");
    ck_assert_ptr_nonnull(strstr(show_decoded(codec, schema, bytes_of("a,no,1")), "column B"));
}
END_TEST

START_TEST(delimited_quotes_what_ksqldb_quotes)
{
    Schema schema = SCHEMA({"A", SIMPLE(STRING)}, {"B", SIMPLE(STRING)});
    Codec *codec = codec_for(&format_delimited, schema, false, NULL);
    const char *const cases[][2] = {
        {"a b", "a b,a b"},         {"-1", "\"-1\",-1"},
        {"é", "\"é\",é"},           {"#a", "\"#a\",\"#a\""},
        {"a ", "\"a \",\"a \""},    {"", "\"\","},
        {"a,b", "\"a,b\",\"a,b\""}, {"a\"", "\"a\"\"\",\"a\"\"\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value text = value_from_bytes(bytes_of(cases[i][0]));
        ck_assert_str_eq(encoded(codec, (Value[]){text, text}).data, cases[i][1]);
    }
    ck_assert_str_eq(encoded(codec, (Value[]){VALUE_NULL, VALUE_NULL}).data, ",");
}
END_TEST

static bool kafka_writes(const Type *type, Value value, Bytes expected)
{
    Codec *codec = codec_for(&format_kafka, SCHEMA({"V", type}), true, NULL);
    return bytes_equal(encoded(codec, &value), expected);
}

START_TEST(kafka_writes_the_java_serializers_bytes)
{
    ck_assert(kafka_writes(SIMPLE(INT), value_integer(-2), LITERAL("\xFF\xFF\xFF\xFE")));
    ck_assert(kafka_writes(SIMPLE(BIGINT), value_integer(258), LITERAL("\0\0\0\0\0\0\1\2")));
    ck_assert(kafka_writes(SIMPLE(DOUBLE), value_double(1.5), LITERAL("\x3F\xF8\0\0\0\0\0\0")));
    ck_assert(kafka_writes(SIMPLE(DOUBLE), value_double(-NAN), LITERAL("\x7F\xF8\0\0\0\0\0\0")));
}
END_TEST

START_TEST(kafka_refuses_bytes_of_another_type_even_when_unneeded)
{
    Schema schema = SCHEMA({"V", SIMPLE(INT)});
    Codec *codec = codec_for(&format_kafka, schema, true, (bool[]){false});
    ck_assert_str_eq(show_decoded(codec, schema, LITERAL("\0\0\0\1")), "null");
    ck_assert_str_eq(show_decoded(codec, schema, bytes_of("12345678")),
                     "column V: cannot read 12345678 as INTEGER: the KAFKA format expects 4 bytes, "
                     "not 8");
    ck_assert_ptr_nonnull(
        strstr(show_decoded(codec, schema, LITERAL("\0\0\0\0\1\2")), "it looks like AVRO"));
    schema = SCHEMA({"V", SIMPLE(STRING)});
    ck_assert_str_eq(
        show_decoded(codec_for(&format_kafka, schema, true, NULL), schema, LITERAL("\0\xC3")),
        "column V: cannot read \\x00\\xC3 as STRING: expected valid Unicode text");
}
END_TEST

START_TEST(formats_refuse_columns_they_cannot_carry)
{
    Error err;
    Schema pair = SCHEMA({"A", SIMPLE(INT)}, {"B", type_array(&format_arena, SIMPLE(INT))});
    ASSERT_FAILS(check(&format_delimited, pair, &err), &err, "type ARRAY, which column B");
    ASSERT_FAILS(check(&format_kafka, pair, &err), &err, "only a single column");
    ASSERT_FAILS(check(&format_kafka, SCHEMA({"A", SIMPLE(BOOLEAN)}), &err), &err, "BOOLEAN");
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        json_round_trips_every_type,
        delimited_round_trips_every_scalar_but_empty_text,
        kafka_round_trips_its_types,
        delimited_reads_quotes_and_names_what_is_wrong,
        delimited_quotes_what_ksqldb_quotes,
        kafka_writes_the_java_serializers_bytes,
        kafka_refuses_bytes_of_another_type_even_when_unneeded,
        formats_refuse_columns_they_cannot_carry,
    };
    return format_suite("formats", tests, COUNT_OF(tests));
}
