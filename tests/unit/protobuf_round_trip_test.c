/* Random columns and rows, through both Protobuf formats in each way of representing NULL, and
 * random values through the field types that only a user's schema has. */
#include <inttypes.h>

#include "base/clock.h"
#include "runtime/formats/json_document.h"
#include "tests/unit/protobuf_fixture.h"

enum {
    SCHEMAS = 150,
    ROWS = 12,
    YEARS_OF_DAYS = 700000, /* So many days either side of 1970 are within the years 1 to 9999. */
};

static bool is_collection(const Type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_MAP;
}

/* With valid names, and with a STRUCT between an array and a collection in it. */
static const Type *carriable_type(const Type *type)
{
    Arena *arena = &format_arena;
    if (type->kind == TYPE_MAP)
        return type_map(arena, type->key, carriable_type(type->element));
    if (type->kind == TYPE_ARRAY && is_collection(type->element))
        return type_array(arena, struct_of_schema(SCHEMA({"IN", carriable_type(type->element)})));
    if (type->kind == TYPE_ARRAY)
        return type_array(arena, carriable_type(type->element));
    if (type->kind != TYPE_STRUCT)
        return type;
    TypeField *fields = ARENA_ARRAY(arena, TypeField, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = (TypeField){arena_format(arena, "%c%zu", i % 2 == 0 ? 'F' : 'f', i / 2),
                                carriable_type(type->fields[i].type)};
    return type_struct(arena, fields, type->field_count);
}

static size_t item_count(const Type *type, Value value)
{
    return type->kind == TYPE_MAP ? 2 * (size_t)value.length : value.length;
}

/* With times that Protobuf can hold, and no NULL in an array. */
static Value carriable_value(const Type *type, Value value)
{
    if (value.present && type->kind == TYPE_DATE)
        return value_integer(value.integer % YEARS_OF_DAYS);
    if (value.present && type->kind == TYPE_TIMESTAMP)
        return value_integer(value.integer % (YEARS_OF_DAYS * DAY_MS));
    if (!value.present || type->kind < TYPE_ARRAY)
        return value;
    Value *items = ARENA_ARRAY(&format_arena, Value, item_count(type, value));
    size_t kept = 0;
    for (size_t i = 0; i < item_count(type, value); i++) {
        if (value.items[i].present || type->kind != TYPE_ARRAY)
            items[kept++] = carriable_value(value_item_type(type, i), value.items[i]);
    }
    return value_from_items(items, type->kind == TYPE_ARRAY ? kept : value.length);
}

/* The model: NULL becomes an empty collection, and a primitive's default unless it has a form. */
static Value read_back(const Type *type, Value value, NullableRepresentation nullable)
{
    bool is_text = type->kind == TYPE_STRING || type->kind == TYPE_BYTES;
    bool is_primitive = is_text || type->kind <= TYPE_DOUBLE;
    if (!value.present && is_collection(type))
        return value_from_items(NULL, 0);
    if (!value.present && is_primitive && nullable == NULLABLE_AS_DEFAULT)
        return is_text ? value_from_bytes(bytes_of("")) : value_integer(0);
    if (!value.present || type->kind < TYPE_ARRAY)
        return value;
    Value *items = ARENA_ARRAY(&format_arena, Value, item_count(type, value));
    for (size_t i = 0; i < item_count(type, value); i++)
        items[i] = read_back(value_item_type(type, i), value.items[i], nullable);
    return value_from_items(items, value.length);
}

static const Value *decoded(Codec *codec, Schema columns, Bytes bytes)
{
    Value *row = ARENA_ARRAY(&format_arena, Value, columns.count);
    bool is_null = true;
    Error err;
    ASSERT_OK(codec->decode(codec, bytes, &format_arena, row, &is_null, &err), &err);
    REQUIRE(!is_null, "a message is never a null record");
    return row;
}

/* The payload that a payload's document stands for, or nothing if json-c would cut a key short. */
static Bytes through_document(const ParsedSchema *schema, Bytes payload)
{
    Buffer out = {0};
    Error err;
    ASSERT_OK(language_protobuf.print_document(schema, payload, &format_arena, &out, &err), &err);
    const char *text = take_text(&out);
    if (strstr(text, "\\u0000") != NULL)
        return BYTES_ABSENT;
    json_object *document;
    ASSERT_OK(json_document_parse(bytes_of(text), &document, &err), &err);
    ASSERT_OK(language_protobuf.read_document(schema, NULL, document, &format_arena, &out, &err),
              &err);
    json_object_put(document);
    size_t length = out.length;
    return (Bytes){take_text(&out), length};
}

static size_t check_round_trips(uint64_t seed, NullableRepresentation nullable)
{
    const Type *type = carriable_type(struct_of_schema(random_schema(&seed, 3, false)));
    Schema columns = schema_of_fields(type->fields, type->field_count);
    FormatSpec spec = {.format = &format_protobuf_nosr, .nullable = nullable};
    const ParsedSchema *schema = proto_parsed(proto_generated(spec, columns));
    REQUIRE(type_equal(type, struct_of_schema(proto_columns(schema, NULL))),
            "other columns are inferred from the schema of %s", type_text(&format_arena, type));
    Codec *encoder = proto_encoder(schema, NULL, columns);
    Codec *decoder = proto_decoder(schema, columns, NULL);
    Codec *bare = format_protobuf_nosr.ops->compile(&spec, columns, NULL, &format_arena);
    size_t documents = 0;
    for (size_t i = 0; i < ROWS; i++) {
        Value row = carriable_value(type, random_value(&seed, type));
        const Value *expected = read_back(type, row, nullable).items;
        Bytes payload = encoded(encoder, row.items);
        Bytes message = encoded(bare, row.items);
        REQUIRE(payload.data[0] == 0 && bytes_equal(bytes_after(payload, 1), message),
                "the formats differ in more than the index");
        require_same_row(columns, expected, decoded(decoder, columns, payload));
        require_same_row(columns, expected, decoded(bare, columns, message));
        Bytes again = through_document(schema, payload);
        REQUIRE(again.data == NULL || bytes_equal(again, payload), "a document changed the bytes");
        documents += again.data != NULL;
    }
    return documents;
}

static void check_representation(NullableRepresentation nullable)
{
    size_t documents = 0;
    for (uint64_t seed = 1; seed <= SCHEMAS; seed++) {
        documents += check_round_trips(seed, nullable);
        format_fixture_free();
    }
    ck_assert_uint_gt(documents, SCHEMAS * ROWS / 2);
}

START_TEST(every_type_round_trips_with_defaults_for_null)
{
    check_representation(NULLABLE_AS_DEFAULT);
}
END_TEST

START_TEST(every_type_round_trips_with_optional_fields)
{
    check_representation(NULLABLE_OPTIONAL);
}
END_TEST

START_TEST(every_type_round_trips_with_wrappers)
{
    check_representation(NULLABLE_WRAPPER);
}
END_TEST

typedef struct FieldKind {
    const char *type;
    int bits; /* For an integer. */
    bool is_signed;
} FieldKind;

/* As a document has it. Every length of varint comes up. */
static const char *random_literal(uint64_t *seed, FieldKind kind)
{
    static const char *const constants[] = {"ZERO", "LOW", "HIGH", "UNKNOWN_ENUM_VALUE_E_-7"};
    Arena *arena = &format_arena;
    if (strcmp(kind.type, "E") == 0)
        return arena_format(arena, "\"%s\"", constants[random_below(seed, COUNT_OF(constants))]);
    if (strcmp(kind.type, "float") == 0)
        return arena_format(arena, "%zu.25", random_below(seed, 1 << 20));
    int width = kind.bits - kind.is_signed;
    uint64_t bits = unit_random(seed) >> (64 - width);
    bits >>= random_below(seed, (size_t)width);
    if (kind.is_signed && random_below(seed, 2) == 0)
        return arena_format(arena, "%" PRId64, -1 - (int64_t)bits);
    return arena_format(arena, "%" PRIu64, bits);
}

static void check_field_kind(uint64_t seed, FieldKind kind)
{
    const char *type = kind.type;
    const ParsedSchema *schema = proto_parsed(arena_format(
        &format_arena,
        PROTO3 "message M { oneof o { %s choice = 1; } %s lone = 16; repeated %s packed = 2048;"
               "  repeated %s loose = 536870911 [packed = false]; map<%s, %s> pairs = 2; }"
               "enum E { ZERO = 0; LOW = -2147483648; HIGH = 2147483647; }",
        type, type, type, type, kind.bits > 0 ? type : "int32", type));
    const char *a = random_literal(&seed, kind);
    const char *b = random_literal(&seed, kind);
    const char *text = arena_format(&format_arena,
                                    "{\"o_0\":{\"choice\":%s},\"lone\":%s,\"packed\":[%s,%s],"
                                    "\"loose\":[%s,%s],\"pairs\":{\"%s\":%s}}",
                                    a, b, a, b, b, a, kind.bits > 0 ? a : "1", b);
    json_object *document;
    Buffer payload = {0};
    Buffer again = {0};
    Error err;
    ASSERT_OK(json_document_parse(bytes_of(text), &document, &err), &err);
    ASSERT_OK(
        language_protobuf.read_document(schema, NULL, document, &format_arena, &payload, &err),
        &err);
    ASSERT_OK(language_protobuf.print_document(schema, buffer_bytes(&payload), &format_arena,
                                               &again, &err),
              &err);
    ck_assert_str_eq(take_text(&again), text);
    json_object_put(document);
    buffer_free(&payload);
}

START_TEST(every_kind_of_number_round_trips_in_every_kind_of_field)
{
    static const FieldKind kinds[] = {
        {"int32", 32, true},
        {"sint32", 32, true},
        {"sfixed32", 32, true},
        {"uint32", 32},
        {"int64", 64, true},
        {"sint64", 64, true},
        {"sfixed64", 64, true},
        {"uint64", 64},
        {"fixed32", 32},
        {"fixed64", 64},
        {"float"},
        {"E"},
    };
    for (uint64_t seed = 1; seed <= SCHEMAS; seed++) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            check_field_kind(seed, kinds[i]);
        format_fixture_free();
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        every_type_round_trips_with_defaults_for_null,
        every_type_round_trips_with_optional_fields,
        every_type_round_trips_with_wrappers,
        every_kind_of_number_round_trips_in_every_kind_of_field,
    };
    return format_suite("protobuf_round_trip", tests, COUNT_OF(tests));
}
