/* Reading, inferring from, generating and comparing Protobuf schemas. */
#include "tests/unit/protobuf_fixture.h"

/* The type of the first message, or the error. */
static const char *inferred_from(const SchemaText *text, const char *full_name)
{
    const ParsedSchema *schema;
    const Type *type;
    Error err;
    if (language_protobuf.parse(text, &format_arena, &schema, &err) != STATUS_OK ||
        language_protobuf.infer_type(schema, &(FormatSpec){.full_name = full_name}, &format_arena,
                                     &type, &err) != STATUS_OK)
        return arena_copy_text(&format_arena, err.message);
    return type_text(&format_arena, type);
}

static const char *canonical(const char *text)
{
    Buffer out = {0};
    language_protobuf.print_canonical(proto_parsed(text), &out);
    return take_text(&out);
}

START_TEST(a_binary_descriptor_is_the_same_schema_as_its_text)
{
    const char *text =
        "syntax = 'proto3'; package shop;"
        "import 'confluent/meta.proto'; import 'confluent/type/decimal.proto';"
        "message Order { optional int32 id = 1; map<string, sint64> counts = 2; oneof pay { "
        "bool cash = 3; State state = 4; } repeated int32 sizes = 5 [packed = false];"
        "confluent.type.Decimal total = 6 [(confluent.field_meta) = {params: [{key: "
        "'precision', value: '6'}, {key: 'scale', value: '2'}]}]; enum State { NEW = 0; } }";
    /* What protoc makes of that. */
    const char *binary =
        "CgdzLnByb3RvEgRzaG9wGhRjb25mbHVlbnQvbWV0YS5wcm90bxocY29uZmx1ZW50L3R5cGUvZGVjaW1hbC5wcm90"
        "byLTAgoFT3JkZXISEwoCaWQYASABKAVIAVICaWSIAQESLwoGY291bnRzGAIgAygLMhcuc2hvcC5PcmRlci5Db3Vu"
        "dHNFbnRyeVIGY291bnRzEhQKBGNhc2gYAyABKAhIAFIEY2FzaBIpCgVzdGF0ZRgEIAEoDjIRLnNob3AuT3JkZXIu"
        "U3RhdGVIAFIFc3RhdGUSGAoFc2l6ZXMYBSADKAVCAhAAUgVzaXplcxJOCgV0b3RhbBgGIAEoCzIXLmNvbmZsdWVu"
        "dC50eXBlLkRlY2ltYWxCH4JEHBIOCglwcmVjaXNpb24SATYSCgoFc2NhbGUSATJSBXRvdGFsGjkKC0NvdW50c0Vu"
        "dHJ5EhAKA2tleRgBIAEoCVIDa2V5EhQKBXZhbHVlGAIgASgSUgV2YWx1ZToCOAEiEAoFU3RhdGUSBwoDTkVXEABC"
        "BQoDcGF5QgUKA19pZGIGcHJvdG8z";
    ck_assert_str_eq(canonical(binary), canonical(text));
    ck_assert_str_eq(
        inferred_from(&(SchemaText){.text = binary}, NULL),
        "STRUCT<`pay_0` STRUCT<`cash` BOOLEAN, `state` STRING>, `id` INTEGER, "
        "`counts` MAP<STRING, BIGINT>, `sizes` ARRAY<INTEGER>, `total` DECIMAL(6, 2)>");
    ck_assert_str_ne(canonical(PROTO3 "message M { int32 a = 1; }"),
                     canonical(PROTO3 "message M { optional int32 a = 1; }"));
    ck_assert_str_ne(canonical(PROTO2 "message M { optional int32 a = 1 [default = 1]; }"),
                     canonical(PROTO2 "message M { optional int32 a = 1 [default = 2]; }"));
}
END_TEST

static const char *inferred(const char *text)
{
    return inferred_from(&(SchemaText){.text = text}, NULL);
}

START_TEST(what_does_not_bear_on_records_is_passed_over)
{
    const char *text =
        "// A comment\n/* and * another */ syntax = 'proto2'; package a.b;;"
        "import public 'google/protobuf/descriptor.proto';"
        "option java_package = \"com.\" \"acme\"; option (my.file).x = -1.5e-3;"
        "extend google.protobuf.FieldOptions { optional int32 rank = 5000; }"
        "service S { rpc Get(M) returns (stream M) { option (http) = { get: '/{x}}' }; } }"
        "message M { option deprecated = true; reserved 2, 9 to max; reserved 'old';"
        "  extensions 4 to 8 [(d) = { n: 1 }];"
        "  optional int32 message = 1 [(rank) = 3, (r).s = { in: [1, 2] [x.y] < z: inf > }];"
        "  enum E { reserved 5; option = 1 [deprecated = true]; } optional .a.b.M.E map = 03; }";
    ck_assert_str_eq(inferred(text), "STRUCT<`message` INTEGER, `map` STRING>");
}
END_TEST

START_TEST(types_are_inferred_as_ksqldb_does)
{
    static const char *const cases[][2] = {
        {"sfixed32", "INTEGER"},
        {"uint32", "BIGINT"},
        {"fixed32", "BIGINT"},
        {"uint64", "BIGINT"},
        {"float", "DOUBLE"},
        {"repeated bytes", "ARRAY<BYTES>"},
        {"map<int64, bool>", "MAP<STRING, BOOLEAN>"},
        {"repeated PairEntry", "MAP<STRING, DOUBLE>"},
        {"PairEntry", "STRUCT<`key` STRING, `value` DOUBLE>"},
        {"google.protobuf.UInt32Value", "BIGINT"},
        {"google.protobuf.Timestamp", "TIMESTAMP"},
        {"google.protobuf.Duration", "STRUCT<`seconds` BIGINT, `nanos` INTEGER>"},
        {"google.type.Date", "DATE"},
        {"google.type.TimeOfDay", "TIME"},
        {"confluent.type.Decimal", "DECIMAL(64, 0)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_format(
            &format_arena,
            PROTO3
            "import 'google/protobuf/wrappers.proto'; import 'google/type/datetime.proto';"
            "import 'google/type/interval.proto'; import 'google/type/date.proto';"
            "import 'google/type/timeofday.proto'; import 'confluent/type/decimal.proto';"
            "message M { %s v = 1; } message PairEntry { string key = 1; double value = 2; }",
            cases[i][0]);
        ck_assert_str_eq(inferred(text),
                         arena_format(&format_arena, "STRUCT<`v` %s>", cases[i][1]));
    }
    ck_assert_str_eq(inferred(PROTO3 "package google.type; message M { Date d = 1; }"
                                     "message Date { string text = 1; }"),
                     "STRUCT<`d` STRUCT<`text` STRING>>");
}
END_TEST

START_TEST(names_resolve_from_the_innermost_scope_and_through_imports)
{
    SchemaText base = {PROTO3 "package p; message T { bool base = 1; }"};
    SchemaText middle = {PROTO3 "package p.q; import 'base.proto'; message U { T t = 1; }",
                         (SchemaImport[]){{"base.proto", &base}}, 1};
    SchemaText top = {PROTO3 "package p; import 'middle.proto'; import 'base.proto';"
                             "message M { message T { bool inner = 1; } T a = 1; .p.T b = 2; }"
                             "message N { q.U u = 1; }",
                      (SchemaImport[]){{"middle.proto", &middle}, {"base.proto", &base}}, 2};
    ck_assert_str_eq(inferred_from(&top, NULL),
                     "STRUCT<`a` STRUCT<`inner` BOOLEAN>, `b` STRUCT<`base` BOOLEAN>>");
    ck_assert_str_eq(inferred_from(&top, "p.N"), "STRUCT<`u` STRUCT<`t` STRUCT<`base` BOOLEAN>>>");
    ASSERT_HAS(inferred_from(&top, "p.T"), "no message named p.T");
    base.text = "message {";
    ASSERT_HAS(inferred_from(&top, NULL), "in the import base.proto: line 1, column 9: expected");
}
END_TEST

START_TEST(an_import_need_be_complete_only_where_it_is_used)
{
    SchemaText rules = {PROTO2 "package rules; import 'google/protobuf/descriptor.proto';"
                               "import 'google/protobuf/go_features.proto';"
                               "message Rule { optional google.protobuf.FieldOptions on = 1; }"};
    SchemaText text = {PROTO3 "import 'rules.proto'; import 'confluent/types/decimal.proto';"
                              "message M { confluent.type.Decimal n = 1 [(rules.rule).min = 1]; }",
                       (SchemaImport[]){{"rules.proto", &rules}}, 1};
    ck_assert_str_eq(inferred_from(&text, NULL), "STRUCT<`n` DECIMAL(64, 0)>");
    text.text = PROTO3 "import 'rules.proto'; message M { rules.Rule rule = 1; }";
    ASSERT_HAS(inferred_from(&text, NULL), "in the import rules.proto: line 1");
    ASSERT_HAS(inferred_from(&text, NULL), "unknown type google.protobuf.FieldOptions");
}
END_TEST

START_TEST(schemas_whose_message_indexes_differ_are_not_the_same)
{
    ck_assert_str_ne(canonical(PROTO3 "message M { map<string, bool> m = 1; message N {} }"),
                     canonical(PROTO3 "message M { repeated MEntry m = 1;"
                                      "  message MEntry { option map_entry = true;"
                                      "    string key = 1; bool value = 2; }"
                                      "  message N {} }"));
}
END_TEST

START_TEST(a_bad_schema_is_refused_with_its_place)
{
    static const char *const cases[][2] = {
        {PROTO3 "\nmessage M {\n  int32 a = 1\n}", "line 4, column 1: expected ';', found '}'"},
        {PROTO3 "\nmessage M { /* é */ Nope a = 1; }",
         "line 2, column 21: field a has the unknown"},
        {PROTO3 "message M { int32 a = 1;", "but the schema ends"},
        {PROTO3 "message M { int32 a = 0; }", "a whole number from 1 to 536870911"},
        {PROTO3 "message M { int32 a = 1; bool b = 1; }", "field b has the same number"},
        {PROTO3 "message M { int32 a = 1; bool a = 2; }", "field a has the same name"},
        {PROTO3 "message M {} enum M { A = 0; }", "M is declared twice"},
        {PROTO3 "message M { map<double, bool> m = 1; }", "a map's key must be"},
        {PROTO3 "message M { oneof o { repeated bool a = 1; } }", "can have no label"},
        {PROTO3 "message M { option map_entry = true; bool a = 1; }", "must have just the fields"},
        {PROTO3 "message M { M m = 1; }", "M contains itself"},
        {PROTO3 "enum E {}", "enum E has no values"},
        {PROTO3 "import 'gone.proto';", "gone.proto is not among the schema's references"},
        {PROTO3 "/* open", "line 1, column 19: the comment never ends"},
        {PROTO3 "import 'open;", "the string never ends"},
        {PROTO3 "import '\\q';", "bad escape"},
        {PROTO3, "declares no message"},
        {"message M { int32 a = 1; }", "needs a label in proto2"},
        {"message M { optional uint32 a = 1 [default = -1]; }", "cannot have the default -1"},
        {"edition = '2023';", "not editions"},
        {"{\"type\": \"record\"}", "line 1, column 1: expected a declaration"},
        {"AAAA", "neither a .proto text nor a descriptor"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_HAS(inferred(cases[i][0]), cases[i][1]);
}
END_TEST

static const char *repeated_text(const char *start, const char *part, size_t count)
{
    Buffer text = {0};
    buffer_append_text(&text, start);
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&text, part);
    return take_text(&text);
}

START_TEST(depth_and_size_are_bounded)
{
    ASSERT_HAS(inferred(repeated_text(PROTO3, "message M {", 10000)), "more than 100 levels");
    ASSERT_HAS(inferred(repeated_text("option o = ", "{a: [", 10000)), "more than 100 levels");
    Buffer doubling = {0};
    buffer_append_text(&doubling, PROTO3);
    for (int i = 0; i < 40; i++)
        buffer_append_format(&doubling, "message M%d { M%d a = 1; M%d b = 2; }", i, i + 1, i + 1);
    buffer_append_text(&doubling, "message M40 {}");
    ASSERT_HAS(inferred(take_text(&doubling)), "too large");
}
END_TEST

START_TEST(schemas_are_generated_with_ksqldbs_names)
{
    const Type *point = struct_of_schema(SCHEMA({"X", SIMPLE(DOUBLE)}));
    Schema columns = SCHEMA({"M", type_map(&format_arena, SIMPLE(STRING), point)},
                            {"A", type_array(&format_arena, SIMPLE(INT))},
                            {"N", type_decimal(&format_arena, 4, 1)});
    ck_assert_str_eq(proto_generated((FormatSpec){0}, columns),
                     "syntax = \"proto3\";\n\n"
                     "import \"confluent/meta.proto\";\n"
                     "import \"confluent/type/decimal.proto\";\n\n"
                     "message ConnectDefault1 {\n"
                     "  repeated ConnectDefault2Entry M = 1;\n"
                     "  repeated int32 A = 2;\n"
                     "  confluent.type.Decimal N = 3 [(confluent.field_meta) = {params: "
                     "[{key: \"precision\", value: \"4\"}, {key: \"scale\", value: \"1\"}]}];\n\n"
                     "  message ConnectDefault2Entry {\n"
                     "    string key = 1;\n"
                     "    ConnectDefault3 value = 2;\n\n"
                     "    message ConnectDefault3 {\n"
                     "      double X = 1;\n"
                     "    }\n  }\n}\n");
    const char *named = proto_generated((FormatSpec){.full_name = "com.acme.Order"}, columns);
    ASSERT_HAS(named, "package com.acme;");
    ASSERT_HAS(named, "message Order {\n  repeated ConnectDefault1Entry M = 1;");
    ASSERT_HAS(proto_generated((FormatSpec){.full_name = "io.confluent.Order"}, columns),
               " .confluent.type.Decimal N");
    ASSERT_HAS(proto_generated((FormatSpec){.nullable = NULLABLE_OPTIONAL}, columns),
               "optional double X = 1;");
    ASSERT_HAS(proto_generated((FormatSpec){.nullable = NULLABLE_WRAPPER}, columns),
               "repeated google.protobuf.Int32Value A = 2;");
}
END_TEST

static Status check_column(const char *name, const Type *type, const char *full_name, Error *err)
{
    return language_protobuf.check_columns(&(FormatSpec){.full_name = full_name},
                                           SCHEMA({name, type}), err);
}

START_TEST(columns_that_no_schema_can_carry_are_refused)
{
    Error err;
    const Type *numbers = type_array(&format_arena, SIMPLE(INT));
    const Type *by_number = type_map(&format_arena, SIMPLE(INT), SIMPLE(INT));
    ASSERT_FAILS(check_column("A", type_array(&format_arena, numbers), NULL, &err), &err,
                 "column A: Protobuf has no ARRAY of ARRAY");
    ASSERT_FAILS(check_column("A", struct_of_schema(SCHEMA({"M", by_number})), NULL, &err), &err,
                 "only maps with STRING keys");
    ASSERT_FAILS(check_column("a b", numbers, NULL, &err), &err, "cannot be named `a b`");
    ASSERT_FAILS(check_column("A", numbers, "com..Order", &err), &err, "cannot be named");
}
END_TEST

START_TEST(compatibility_follows_field_numbers)
{
    static const char *const cases[][3] = {
        {"optional int32 a = 1;", "optional uint64 b = 1; optional bool c = 2;", NULL},
        {"optional string a = 1; optional bool b = 2;", "repeated bytes a = 1;", NULL},
        {"optional bool a = 1;", "oneof o { bool a = 1; bool b = 2; }", NULL},
        {"map<string, int32> a = 1;", "map<string, int64> b = 1;", NULL},
        {"map<string, int32> a = 1;", "map<string, string> a = 1;", "from int32 to string"},
        {"optional int32 a = 1;", "optional sint32 a = 1;", "which was a: its type changes"},
        {"optional int32 a = 1;", "repeated int32 a = 1;", "one number and repeated"},
        {"optional M a = 1;", "optional N a = 1; message N {}", "from M to M.N"},
        {"message N {}", "", "message M.N is gone"},
        {"", "required bool a = 1;", "newly required"},
        {"required bool a = 1;", "", "it was required"},
        {"oneof o { bool a = 1; bool b = 2; }", "oneof o { bool a = 1; }", "in a oneof"},
        {"optional bool a = 1; optional bool b = 2;", "oneof o { bool a = 1; bool b = 2; }",
         "move into one oneof"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const ParsedSchema *older =
            proto_parsed(arena_format(&format_arena, "message M { %s }", cases[i][0]));
        const ParsedSchema *newer =
            proto_parsed(arena_format(&format_arena, "message M { %s }", cases[i][1]));
        Error err;
        ASSERT_OK(language_protobuf.check_backward(older, older, &err), &err);
        if (cases[i][2] == NULL)
            ASSERT_OK(language_protobuf.check_backward(newer, older, &err), &err);
        else
            ASSERT_FAILS(language_protobuf.check_backward(newer, older, &err), &err, cases[i][2]);
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        a_binary_descriptor_is_the_same_schema_as_its_text,
        what_does_not_bear_on_records_is_passed_over,
        types_are_inferred_as_ksqldb_does,
        names_resolve_from_the_innermost_scope_and_through_imports,
        an_import_need_be_complete_only_where_it_is_used,
        schemas_whose_message_indexes_differ_are_not_the_same,
        a_bad_schema_is_refused_with_its_place,
        depth_and_size_are_bounded,
        schemas_are_generated_with_ksqldbs_names,
        columns_that_no_schema_can_carry_are_refused,
        compatibility_follows_field_numbers,
    };
    return format_suite("protobuf_schema", tests, COUNT_OF(tests));
}
