/* Records under schemas that people wrote. The bytes are worked out from Protobuf's encoding guide.
 * A payload's first byte, 00, is the index of the schema's first message. */
#include "base/wire.h"
#include "runtime/formats/json_document.h"
#include "tests/unit/protobuf_fixture.h"

#define DECIMAL(precision, scale) type_decimal(&format_arena, precision, scale)
#define ARRAY_OF(type) type_array(&format_arena, type)
#define STRUCT_OF(...) struct_of_schema(SCHEMA(__VA_ARGS__))

#define TIMES                                                                           \
    PROTO3 "import 'google/protobuf/timestamp.proto'; import 'google/type/date.proto';" \
           "import 'google/type/timeofday.proto';"                                      \
           "message M { google.protobuf.Timestamp ts = 1; google.type.Date d = 2;"      \
           "  google.type.TimeOfDay t = 3; }"

#define DECIMALS                                                                     \
    PROTO3 "import 'confluent/type/decimal.proto';"                                  \
           "message M { confluent.type.Decimal any = 1;"                             \
           "  confluent.type.Decimal money = 2 [(confluent.field_meta) = {params: [" \
           "    {key: 'precision', value: '6'}, {key: 'scale', value: '2'}]}]; }"

static Bytes from_hex(const char *hex)
{
    char *bytes = arena_allocate(&format_arena, strlen(hex));
    size_t length = 0;
    for (char *end; *hex != '\0'; hex = end)
        bytes[length++] = (char)strtoul(hex, &end, 16);
    return (Bytes){bytes, length};
}

static const char *to_hex(Bytes bytes)
{
    Buffer text = {0};
    for (size_t i = 0; i < bytes.length; i++)
        buffer_append_format(&text, "%s%02X", i > 0 ? " " : "", (uint8_t)bytes.data[i]);
    return take_text(&text);
}

/* These four give a result, or else the error. */

static const char *read_as(const char *schema, Schema columns, const char *hex)
{
    return show_decoded(proto_decoder(proto_parsed(schema), columns, NULL), columns, from_hex(hex));
}

static const char *written_as(const char *schema, Schema columns, const Value *row)
{
    Codec *codec;
    Buffer out = {0};
    Error err;
    Status status = language_protobuf.compile_encoder(proto_parsed(schema), &(FormatSpec){0},
                                                      columns, &format_arena, &codec, &err);
    if (status == STATUS_OK)
        status = codec->encode(codec, row, &out, &err);
    const char *shown = status == STATUS_OK ? to_hex(buffer_bytes(&out))
                                            : arena_copy_text(&format_arena, err.message);
    buffer_free(&out);
    return shown;
}

static const char *document_of(const char *schema, Bytes payload)
{
    Buffer out = {0};
    Error err;
    if (language_protobuf.print_document(proto_parsed(schema), payload, &format_arena, &out,
                                         &err) != STATUS_OK)
        buffer_append_text(&out, err.message);
    return take_text(&out);
}

static const char *payload_of(const char *schema, const char *full_name, const char *json)
{
    json_object *document;
    Buffer out = {0};
    Error err;
    ASSERT_OK(json_document_parse(bytes_of(json), &document, &err), &err);
    Status status = language_protobuf.read_document(proto_parsed(schema), full_name, document,
                                                    &format_arena, &out, &err);
    const char *shown = status == STATUS_OK ? to_hex(buffer_bytes(&out))
                                            : arena_copy_text(&format_arena, err.message);
    json_object_put(document);
    buffer_free(&out);
    return shown;
}

static const char *read_inferred(const char *schema, const char *hex)
{
    return read_as(schema, proto_columns(proto_parsed(schema), NULL), hex);
}

static void check_both_ways(const char *schema, const char *json, const char *hex)
{
    ck_assert_str_eq(payload_of(schema, NULL, json), hex);
    ck_assert_str_eq(document_of(schema, from_hex(hex)), json);
}

static const char *one_field(const char *type)
{
    return arena_format(&format_arena, PROTO3 "message M { %s v = 1; }", type);
}

START_TEST(each_scalar_has_its_encoding_up_to_its_limits)
{
    static const char *const cases[][3] = {
        {"int32", "150", "08 96 01"},
        {"int32", "-2147483648", "08 80 80 80 80 F8 FF FF FF FF 01"},
        {"int64", "9223372036854775807", "08 FF FF FF FF FF FF FF FF 7F"},
        {"uint32", "4294967295", "08 FF FF FF FF 0F"},
        {"uint64", "18446744073709551615", "08 FF FF FF FF FF FF FF FF FF 01"},
        {"sint32", "-2147483648", "08 FF FF FF FF 0F"},
        {"sint64", "-2", "08 03"},
        {"fixed32", "4294967295", "0D FF FF FF FF"},
        {"sfixed32", "-2", "0D FE FF FF FF"},
        {"fixed64", "9223372036854775808", "09 00 00 00 00 00 00 00 80"},
        {"sfixed64", "-2", "09 FE FF FF FF FF FF FF FF"},
        {"float", "1.5", "0D 00 00 C0 3F"},
        {"double", "-0.0", "09 00 00 00 00 00 00 00 80"},
        {"bool", "true", "08 01"},
        {"string", "\"é\"", "0A 02 C3 A9"},
        {"bytes", "\"/w==\"", "0A 01 FF"},
        {"optional int32", "0", "08 00"},
        {"repeated sint32", "[0,-1]", "0A 02 00 01"},
        {"repeated float", "[0.0,1.5]", "0A 08 00 00 00 00 00 00 C0 3F"},
        {"repeated string", "[\"\",\"a\"]", "0A 00 0A 01 61"},
        {"map<sint32, bool>", "{\"-1\":false}", "0A 04 08 01 10 00"},
        {"map<bool, string>", "{\"true\":\"\"}", "0A 04 08 01 12 00"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_both_ways(one_field(cases[i][0]),
                        arena_format(&format_arena, "{\"v\":%s}", cases[i][1]),
                        arena_format(&format_arena, "00 %s", cases[i][2]));
    check_both_ways(one_field("int32"), "{\"v\":0}", "00");
    check_both_ways(one_field("optional int32"), "{\"v\":null}", "00");
}
END_TEST

START_TEST(a_number_that_does_not_fit_is_an_error)
{
    const char *huge = "00 08 FF FF FF FF FF FF FF FF FF 01";
    ASSERT_HAS(read_inferred(one_field("uint64"), huge),
               "column v: cannot read 18446744073709551615 as BIGINT");
    ck_assert_str_eq(read_as(one_field("uint64"), SCHEMA({"V", DECIMAL(20, 0)}), huge),
                     "18446744073709551615");
    ASSERT_HAS(read_inferred(one_field("int32"), "00 08 80 80 80 80 10"),
               "column v: 4294967296 is out of range for the schema's int32");
    ASSERT_HAS(read_as(one_field("uint32"), SCHEMA({"V", SIMPLE(INT)}), "00 08 80 80 80 80 08"),
               "column V: cannot read 2147483648 as INTEGER");
    ASSERT_HAS(payload_of(one_field("uint32"), NULL, "{\"v\": -1}"), "cannot write -1");
    ASSERT_HAS(payload_of(one_field("uint32"), NULL, "{\"v\": 4294967296}"), "cannot write 429");
    ASSERT_HAS(payload_of(one_field("uint64"), NULL, "{\"v\": 18446744073709551616}"),
               "cannot write 18446744073709551616");
    ASSERT_HAS(payload_of(one_field("float"), NULL, "{\"v\": 1e39}"), "cannot write 1.0E39");
    ASSERT_HAS(payload_of(one_field("map<int32, bool>"), NULL, "{\"v\": {\"x\": true}}"),
               "entry 1: field key: cannot write x as the schema's int32");
}
END_TEST

START_TEST(columns_are_found_by_name_and_may_be_wider)
{
    const char *schema = PROTO3 "message M { int32 a = 1; int32 A = 2; bool b = 3; float f = 600;"
                                "  string skipped = 5; }";
    const char *payload = "00 C5 25 00 00 C0 3F 2A 01 FF 10 02 08 01 18 01 78 07 7B 08 01 7C";
    Schema columns = SCHEMA({"A", SIMPLE(DOUBLE)}, {"a", SIMPLE(STRING)}, {"B", SIMPLE(STRING)},
                            {"F", SIMPLE(DOUBLE)}, {"NEW", SIMPLE(INT)});
    ck_assert_str_eq(read_as(schema, columns, payload), "2.0,\"1\",\"true\",1.5,null");
    ASSERT_HAS(read_as(schema, SCHEMA({"B", SIMPLE(INT)}), payload),
               "column B: type INTEGER does not go with the field `bool b`");
    ASSERT_HAS(read_as(PROTO3 "message M { int32 id = 1; int32 Id = 2; }",
                       SCHEMA({"ID", SIMPLE(INT)}), "00"),
               "ID could be either of the fields `Id` and `id`");
}
END_TEST

START_TEST(an_unneeded_column_is_null_but_still_checked)
{
    const ParsedSchema *schema = proto_parsed(PROTO3 "message M { string s = 1; int32 i = 2; }");
    Schema columns = proto_columns(schema, NULL);
    Codec *codec = proto_decoder(schema, columns, (bool[]){false, true});
    ck_assert_str_eq(show_decoded(codec, columns, from_hex("00 0A 01 61 10 05")), "null,5");
    ASSERT_HAS(show_decoded(codec, columns, from_hex("00 0A 01 FF")),
               "column s: cannot read \\xFF as STRING");
}
END_TEST

START_TEST(bad_bytes_are_refused_even_in_unknown_fields)
{
    static const char *const payloads[] = {
        "00 08",       "00 08 80",       "00 08 80 80 80 80 80 80 80 80 80 02",
        "00 12 02 61", "00 11 00",       "00 15 00 00 00",
        "00 00 00",    "00 14",          "00 13 08 01",
        "00 13 1C",    "00 16 00",       "00 80 80 80 80 10 00",
        "00 80",       "00 13 03 04 14",
    };
    for (size_t i = 0; i < COUNT_OF(payloads); i++)
        ASSERT_HAS(read_inferred(one_field("int64"), payloads[i]), "invalid Protobuf");
    ASSERT_HAS(read_inferred(one_field("int64"), "00 0A 00"), "column v: field number 1 has wire");
    ASSERT_HAS(read_inferred(one_field("repeated fixed32"), "00 0A 03 00 00 00"), "invalid");
}
END_TEST

START_TEST(repeats_may_be_packed_or_not)
{
    ck_assert_str_eq(read_inferred(one_field("repeated int32"),
                                   "00 08 01 0A 04 02 03 04 05 0A 00 08 06 0A 03 07 08 09"),
                     "[1,2,3,4,5,6,7,8,9]");
    check_both_ways(PROTO2
                    "message M { repeated int32 a = 1; repeated int32 b = 2 [packed=true]; }",
                    "{\"a\":[0,1],\"b\":[0,1]}", "00 08 00 08 01 12 02 00 01");
    ASSERT_HAS(payload_of(one_field("repeated int32"), NULL, "{\"v\": [1, null]}"),
               "column v: element 2: Protobuf cannot hold NULL");
}
END_TEST

START_TEST(the_last_value_wins_and_messages_merge)
{
    const char *schema = PROTO3 "message M { int32 i = 1; N n = 2; map<string, N> m = 3; }"
                                "message N { int32 a = 1; int32 b = 2; repeated int32 r = 3; }";
    ck_assert_str_eq(
        document_of(schema,
                    from_hex("00 08 01 12 06 08 01 10 02 18 07 08 02 12 02 10 03 12 02 18 08")),
        "{\"i\":2,\"n\":{\"a\":1,\"b\":3,\"r\":[7,8]},\"m\":{}}");
    ck_assert_str_eq(
        document_of(schema,
                    from_hex("00 1A 07 0A 01 6B 12 02 08 01 1A 00 1A 07 12 02 10 02 0A 01 6B")),
        "{\"i\":0,\"n\":null,\"m\":{\"k\":{\"a\":0,\"b\":2,\"r\":[]},"
        "\"\":{\"a\":0,\"b\":0,\"r\":[]}}}");
    ASSERT_HAS(read_inferred(schema, "00 12 01 08 12 01 05"), "column n: invalid Protobuf");
}
END_TEST

START_TEST(a_oneof_holds_its_last_field)
{
    const char *schema =
        PROTO3 "message M { int32 id = 1; oneof pay { int32 cash = 2; N card = 3; } }"
               "message N { int32 a = 1; int32 b = 2; }";
    check_both_ways(schema, "{\"pay_0\":{\"cash\":0,\"card\":null},\"id\":1}", "00 08 01 10 00");
    check_both_ways(schema, "{\"pay_0\":null,\"id\":0}", "00");
    ck_assert_str_eq(payload_of(schema, NULL, "{\"CASH\": \"5\", \"extra\": 1}"), "00 10 05");
    ck_assert_str_eq(read_inferred(schema, "00 1A 02 08 01 10 05 1A 02 10 02"),
                     "{\"cash\":null,\"card\":{\"a\":0,\"b\":2}},0");
    Schema flat = SCHEMA({"CASH", SIMPLE(INT)});
    ck_assert_str_eq(read_as(schema, flat, "00 1A 00 10 05"), "5");
    ck_assert_str_eq(read_as(schema, flat, "00 10 05 1A 00"), "null");
    ASSERT_HAS(payload_of(schema, NULL, "{\"cash\": 1, \"card\": {}}"), "oneof pay holds only one");
}
END_TEST

START_TEST(a_oneof_keeps_its_column_when_another_comes_before_it)
{
    const char *schema = PROTO3 "message M { oneof who { int32 user = 1; }"
                                "  oneof pay { int32 cash = 2; } }";
    const Type *choices = STRUCT_OF({"CASH", SIMPLE(INT)});
    ck_assert_str_eq(read_as(schema, SCHEMA({"PAY_0", choices}), "00 10 05"), "{\"CASH\":5}");
    ck_assert_str_eq(read_as(schema, SCHEMA({"PAY_0", choices}, {"PAY_1", choices}), "00 10 05"),
                     "null,{\"CASH\":5}");
    ck_assert_str_eq(read_as(schema, SCHEMA({"PAY_X", choices}), "00 10 05"), "null");
}
END_TEST

START_TEST(an_enum_is_its_name_even_when_unknown)
{
    const char *schema = PROTO3 "enum E { option allow_alias = true; A = 0; B = 2; C = 2; D = -1; }"
                                "message M { E e = 1; }";
    check_both_ways(schema, "{\"e\":\"A\"}", "00");
    check_both_ways(schema, "{\"e\":\"B\"}", "00 08 02");
    check_both_ways(schema, "{\"e\":\"D\"}", "00 08 FF FF FF FF FF FF FF FF FF 01");
    check_both_ways(schema, "{\"e\":\"UNKNOWN_ENUM_VALUE_E_1\"}", "00 08 01");
    ck_assert_str_eq(payload_of(schema, NULL, "{\"e\": 2}"), "00 08 02");
    ck_assert_str_eq(read_as(schema, SCHEMA({"E", SIMPLE(INT)}), "00 08 02"), "2");
    ASSERT_HAS(payload_of(schema, NULL, "{\"e\": \"Z\"}"), "column e: cannot write Z");
}
END_TEST

START_TEST(proto2_has_defaults_required_fields_and_groups)
{
    const char *schema = PROTO2 "message M { required int32 id = 1; optional int32 plain = 2;"
                                "  optional sint32 n = 3 [default = -0x10];"
                                "  optional string s = 4 [default = 'a\\142' \"\\x63\\u00e9\"];"
                                "  repeated group Item = 5 { optional bool b = 1; } }";
    ck_assert_str_eq(read_inferred(schema, "00 08 00 2B 08 01 2C 2B 2C"),
                     "0,null,-16,\"abcé\",[{\"b\":true},{\"b\":null}]");
    ck_assert_str_eq(payload_of(schema, NULL, "{\"id\": 0, \"item\": [{\"b\": false}]}"),
                     "00 08 00 2B 08 00 2C");
    ASSERT_HAS(read_inferred(schema, "00"), "column id: the required field is missing");
    ASSERT_HAS(payload_of(schema, NULL, "{}"), "column id: it is NULL, but the schema requires it");
}
END_TEST

START_TEST(times_are_googles_messages)
{
    check_both_ways(TIMES, "{\"ts\":-1,\"d\":11016,\"t\":3723004}",
                    "00 0A 11 08 FF FF FF FF FF FF FF FF FF 01 10 C0 8F AE DC 03 "
                    "12 07 08 D0 0F 10 02 18 1D 1A 0B 08 01 10 02 18 03 20 80 92 F4 01");
    check_both_ways(TIMES, "{\"ts\":0,\"d\":null,\"t\":0}", "00 0A 00 1A 00");
    ck_assert_str_eq(
        read_as(TIMES, SCHEMA({"TS", STRUCT_OF({"NANOS", SIMPLE(INT)})}), "00 0A 02 10 07"),
        "{\"NANOS\":7}");
    ASSERT_HAS(read_inferred(TIMES, "00 12 07 08 D1 0F 10 02 18 1D"),
               "column d: year 2001, month 2 and day 29 are not a DATE");
    ASSERT_HAS(read_inferred(TIMES, "00 1A 02 08 18"), "column t: 24:00:00");
    ASSERT_HAS(read_inferred(TIMES, "00 0A 0A 08 FF FF FF FF FF FF FF FF 7F"), "valid Timestamp");
    ASSERT_HAS(payload_of(TIMES, NULL, "{\"ts\": 253402300800000}"), "outside Protobuf's years");
}
END_TEST

START_TEST(decimals_change_scale_only_exactly)
{
    check_both_ways(DECIMALS, "{\"any\":\"1.28\",\"money\":-1.29}",
                    "00 0A 08 0A 02 00 80 10 03 18 02 12 08 0A 02 FF 7F 10 03 18 02");
    Schema tenths = SCHEMA({"ANY", DECIMAL(4, 1)});
    ck_assert_str_eq(read_as(DECIMALS, tenths, "00 0A 07 0A 03 00 00 78 18 02"), "1.2");
    ck_assert_str_eq(
        read_as(DECIMALS, tenths, "00 0A 0E 0A 01 07 18 FE FF FF FF FF FF FF FF FF 01"), "700.0");
    Schema real = SCHEMA({"ANY", SIMPLE(DOUBLE)});
    ck_assert_str_eq(read_as(DECIMALS, real, "00 0A 05 0A 01 79 18 02"), "1.21");
    ASSERT_HAS(read_as(DECIMALS, real, "00 0A 0E 0A 01 07 18 80 FC FF FF FF FF FF FF FF 01"),
               "too large for a DOUBLE");
    ASSERT_HAS(read_as(DECIMALS, tenths, "00 0A 05 0A 01 79 18 02"), "1.21");
    ASSERT_HAS(read_as(DECIMALS, tenths, "00 0A 04 0A 02 03 E8"), "1000");
    ck_assert_str_eq(
        written_as(DECIMALS, SCHEMA({"MONEY", DECIMAL(2, 1)}), (Value[]){value_integer(12)}),
        "00 12 07 0A 01 78 10 03 18 02");
    ASSERT_HAS(written_as(DECIMALS, SCHEMA({"MONEY", DECIMAL(4, 3)}), NULL),
               "DECIMAL(4, 3) does not fit the schema's DECIMAL(6, 2)");
}
END_TEST

START_TEST(a_given_schema_must_carry_the_columns)
{
    const char *schema = PROTO2 "message M { optional int64 b = 2; optional int32 a = 1;"
                                "  required bool c = 3 [default = true]; optional bool d = 4; }";
    ck_assert_str_eq(written_as(schema, SCHEMA({"B", SIMPLE(INT)}, {"A", SIMPLE(INT)}),
                                (Value[]){value_integer(2), value_integer(1)}),
                     "00 08 01 10 02 18 01");
    ck_assert_str_eq(
        written_as(PROTO3 "message E { option map_entry = true; bool key = 1; E value = 2; }",
                   SCHEMA({"VALUE", STRUCT_OF({"KEY", SIMPLE(BOOLEAN)})}), (Value[]){VALUE_NULL}),
        "00");
    ASSERT_HAS(written_as(schema, SCHEMA({"Z", SIMPLE(INT)}), NULL), "M has no field for Z");
    ASSERT_HAS(written_as(schema, SCHEMA({"A", SIMPLE(BIGINT)}), NULL), "`int32 a`");
    ASSERT_HAS(written_as(schema, SCHEMA({"A", ARRAY_OF(SIMPLE(INT))}), NULL), "`int32 a`");
    ASSERT_HAS(written_as(PROTO2 "message M { optional int32 a = 1; required int32 b = 2; }",
                          SCHEMA({"A", SIMPLE(INT)}), NULL),
               "column b: the schema requires it");
}
END_TEST

START_TEST(indexes_say_which_message_a_record_is)
{
    const char *schema = PROTO3 "package p; message A { string v = 1; }"
                                "message B { map<string, bool> m = 2; message C { int32 v = 1; } }";
    ck_assert_str_eq(payload_of(schema, "p.A", "{}"), "00");
    ck_assert_str_eq(payload_of(schema, "B", "{}"), "02 02");
    ck_assert_str_eq(payload_of(schema, "p.B.C", "{\"v\": 1}"), "04 02 00 08 01");
    Schema columns = SCHEMA({"V", SIMPLE(INT)});
    ck_assert_str_eq(read_as(schema, columns, "04 02 00 08 01"), "1");
    ck_assert_str_eq(read_as(schema, columns, "02 02"), "null");
    ASSERT_HAS(read_as(schema, columns, "02 00"), "`string v`");
    ASSERT_HAS(read_as(schema, columns, "02 04"), "no message for the record's index 2");
    ASSERT_HAS(read_as(schema, columns, "02 01"), "no message for the record's index -1");
    ASSERT_HAS(read_as(schema, columns, "04 02"), "cut short");
    ASSERT_HAS(read_as(schema, columns, ""), "does not start with message indexes");
}
END_TEST

static Bytes nested_payload(size_t depth)
{
    Bytes message = bytes_of("");
    for (size_t i = 1; i <= depth; i++) {
        Buffer outer = {0};
        buffer_append_byte(&outer, i < depth ? 0x0A : 0x00);
        if (i < depth)
            wire_put_varint(&outer, message.length);
        buffer_append_bytes(&outer, message);
        message.length = outer.length;
        message.data = take_text(&outer);
    }
    return message;
}

START_TEST(a_message_that_contains_itself_is_read_to_a_depth)
{
    const char *schema = one_field("M");
    check_both_ways(schema, "{\"v\":{\"v\":{\"v\":null}}}", "00 0A 02 0A 00");
    ck_assert_str_eq(
        read_as(schema, SCHEMA({"V", STRUCT_OF({"OTHER", SIMPLE(INT)})}), "00 0A 02 0A 00"),
        "{\"OTHER\":null}");
    ASSERT_HAS(document_of(schema, nested_payload(100)), "{\"v\":null}");
    ASSERT_HAS(document_of(schema, nested_payload(101)), "nested more than 100 deep");
}
END_TEST

START_TEST(the_bare_format_says_what_other_bytes_look_like)
{
    Schema columns = SCHEMA({"V", SIMPLE(INT)});
    Codec *codec = codec_for(&format_protobuf_nosr, columns, false, NULL);
    ck_assert_str_eq(show_decoded(codec, columns, LITERAL("")), "0");
    ASSERT_HAS(show_decoded(codec, columns, from_hex("00 00 00 00 07 00 08 01")), "id 7");
    ASSERT_HAS(show_decoded(codec, columns, LITERAL("{\"V\": 1}")), "looks like plain JSON");
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        each_scalar_has_its_encoding_up_to_its_limits,
        a_number_that_does_not_fit_is_an_error,
        columns_are_found_by_name_and_may_be_wider,
        an_unneeded_column_is_null_but_still_checked,
        bad_bytes_are_refused_even_in_unknown_fields,
        repeats_may_be_packed_or_not,
        the_last_value_wins_and_messages_merge,
        a_oneof_holds_its_last_field,
        a_oneof_keeps_its_column_when_another_comes_before_it,
        an_enum_is_its_name_even_when_unknown,
        proto2_has_defaults_required_fields_and_groups,
        times_are_googles_messages,
        decimals_change_scale_only_exactly,
        a_given_schema_must_carry_the_columns,
        indexes_say_which_message_a_record_is,
        a_message_that_contains_itself_is_read_to_a_depth,
        the_bare_format_says_what_other_bytes_look_like,
    };
    return format_suite("protobuf_codec", tests, COUNT_OF(tests));
}
