/* An input is a choice of schema, a choice of how to read, and a payload. PROTOBUF_NOSR takes the
 * first choice for its nullable representation. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/protobuf_checks.h"

typedef struct Subject {
    const char *schema;
    const char *declaration; /* Columns other than the inferred ones. */
} Subject;

static const Subject subjects[] = {
    {"syntax = 'proto3'; enum E { A = 0; B = 1; C = -5; }"
     "message M { int32 a = 1; int64 b = 2; uint32 c = 3; uint64 d = 4; sint32 e = 5; sint64 f = 6;"
     "  fixed32 g = 7; fixed64 h = 8; sfixed32 i = 9; sfixed64 j = 10; float k = 11; double l = 12;"
     "  bool m = 13; string n = 14; bytes o = 15; E p = 16; optional int32 q = 1000; }"
     "message Second { string a = 1; message Third { bytes n = 1; } }",
     "a STRING, b INT, c DOUBLE, d DECIMAL(20, 0), e DATE, f TIMESTAMP, g TIME, h STRING, "
     "i DECIMAL(5, 2), k STRING, l STRING, m STRING, n BYTES, o STRING, p INT"},
    {"syntax = 'proto3';"
     "message M { repeated sint32 a = 1; repeated fixed64 b = 2; repeated string c = 3;"
     "  repeated N d = 4; map<string, N> e = 5; map<int64, bool> f = 6; N g = 7;"
     "  oneof o { int32 h = 8; N i = 9; string j = 10; } map<bool, double> k = 11; }"
     "message N { int32 x = 1; repeated float y = 2; map<string, bytes> z = 3; }",
     "b ARRAY<DECIMAL(20, 0)>, e ARRAY<STRUCT<`key` STRING>>, g STRUCT<x INT>, h INT, "
     "i STRUCT<y ARRAY<DOUBLE>>"},
    {"syntax = 'proto3'; import 'google/protobuf/timestamp.proto';"
     "import 'google/protobuf/wrappers.proto'; import 'google/type/date.proto';"
     "import 'google/type/timeofday.proto'; import 'confluent/type/decimal.proto';"
     "message M { google.protobuf.Timestamp a = 1; google.type.Date b = 2;"
     "  google.type.TimeOfDay c = 3; confluent.type.Decimal d = 4;"
     "  repeated confluent.type.Decimal e = 5 [(confluent.field_meta) = {params: ["
     "    {key: 'precision', value: '30'}, {key: 'scale', value: '4'}]}];"
     "  google.protobuf.UInt64Value f = 6; repeated google.protobuf.StringValue g = 7; }",
     "a STRUCT<nanos INT>, b DATE, c TIME, d DECIMAL(40, 10), e ARRAY<DECIMAL(6, 2)>"},
    {"message M { required int32 a = 1; optional string b = 2 [default = 'b'];"
     "  repeated group C = 3 { optional bool x = 1; optional group Y = 2 { required E e = 1; } }"
     "  repeated E d = 4 [packed = true]; enum E { ONE = 1; } }",
     "b BYTES, d ARRAY<BIGINT>"},
    {"syntax = 'proto3'; import 'google/protobuf/struct.proto';"
     "message M { M a = 1; google.protobuf.Struct b = 2; }",
     "a STRUCT<a STRUCT<b STRUCT<`fields` MAP<STRING, STRUCT<string_value STRING>>>>>"},
};

static const char bare_declaration[] =
    "b BOOLEAN, i INT, l BIGINT, d DOUBLE, s STRING, y BYTES, n DECIMAL(30, 2), day DATE, "
    "t TIME, ts TIMESTAMP, a ARRAY<INT>, m MAP<STRING, ARRAY<STRING>>, r STRUCT<i INT>";

typedef struct Compiled {
    const ParsedSchema *schema;
    ProtobufCodecs inferred;
    ProtobufCodecs declared;
    Codec *bare;
} Compiled;

static void compile(size_t choice, Compiled *compiled)
{
    static const NullableRepresentation representations[] = {NULLABLE_AS_DEFAULT, NULLABLE_OPTIONAL,
                                                             NULLABLE_WRAPPER};
    static Arena lasting;
    Error err;
    CHECK(language_protobuf.parse(&(SchemaText){.text = subjects[choice].schema}, &lasting,
                                  &compiled->schema, &err) == STATUS_OK);
    Schema declared = fuzz_columns(subjects[choice].declaration);
    Schema inferred = fuzz_protobuf_infer(compiled->schema, &lasting);
    compiled->declared = fuzz_protobuf_compile(compiled->schema, declared, &lasting);
    compiled->inferred = inferred.count > 0
                             ? fuzz_protobuf_compile(compiled->schema, inferred, &lasting)
                             : compiled->declared;
    FormatSpec spec = {.format = &format_protobuf_nosr,
                       .nullable = representations[choice % COUNT_OF(representations)]};
    compiled->bare =
        format_protobuf_nosr.ops->compile(&spec, fuzz_columns(bare_declaration), NULL, &lasting);
}

void fuzz_input(Bytes input)
{
    static Compiled all[COUNT_OF(subjects)];
    size_t choice = fuzz_take_choice(&input, COUNT_OF(subjects));
    Compiled *compiled = &all[choice];
    if (compiled->schema == NULL)
        compile(choice, compiled);
    switch (fuzz_take_choice(&input, 4)) {
    case 0:
        fuzz_protobuf_row(&compiled->inferred, input);
        break;
    case 1:
        fuzz_protobuf_row(&compiled->declared, input);
        break;
    case 2:
        fuzz_protobuf_document(compiled->schema, input);
        break;
    default:
        fuzz_codec(compiled->bare, fuzz_columns(bare_declaration), input);
    }
}
