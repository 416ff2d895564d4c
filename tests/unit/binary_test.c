#include "runtime/formats/binary.h"
#include "tests/unit/format_fixture.h"

typedef struct Encoding {
    void (*encode)(Buffer *out, Schema schema, const Value *columns);
    bool (*decode)(Bytes *input, Schema schema, Arena *scratch, Value *columns);
} Encoding;

static const Encoding rows = {binary_row_encode, binary_row_decode};
static const Encoding keys = {binary_key_encode, binary_key_decode};

static Bytes bytes_in(Encoding encoding, Schema schema, const Value *columns)
{
    Buffer out = {0};
    encoding.encode(&out, schema, columns);
    size_t length = out.length;
    return (Bytes){take_text(&out), length};
}

static bool decodes(Encoding encoding, Schema schema, Bytes bytes)
{
    char *copy = exact_copy(bytes);
    Bytes input = {copy, bytes.length};
    bool is_whole = encoding.decode(&input, schema, &format_arena,
                                    ARENA_ARRAY(&format_arena, Value, schema.count));
    REQUIRE(input.data + input.length == copy + bytes.length && input.length <= bytes.length,
            "the decoder left its input");
    free(copy);
    return is_whole;
}

static void require_round_trips(Encoding encoding, uint64_t seed)
{
    for (int i = 0; i < 3000; i++) {
        Schema schema = random_schema(&seed, 2, true);
        Value *row = random_row(&seed, schema);
        Bytes bytes = bytes_in(encoding, schema, row);
        Bytes input = {bytes.data, bytes.length + 1};
        Value *read = ARENA_ARRAY(&format_arena, Value, schema.count);
        REQUIRE(encoding.decode(&input, schema, &format_arena, read), "row %d is refused", i);
        REQUIRE(input.length == 1, "row %d does not end where it should", i);
        require_same_row(schema, row, read);

        Bytes cut = {bytes.data, random_below(&seed, bytes.length)};
        REQUIRE(!decodes(encoding, schema, cut), "row %d is accepted when cut short", i);
        /* Damage may spell another row, but must not lead the decoder astray. */
        ((char *)bytes.data)[cut.length] = (char)unit_random(&seed);
        decodes(encoding, schema, bytes);
        arena_reset(&format_arena);
    }
}

START_TEST(rows_round_trip_and_damage_is_survived)
{
    require_round_trips(rows, 10);
}
END_TEST

START_TEST(keys_round_trip_and_damage_is_survived)
{
    require_round_trips(keys, 11);
}
END_TEST

/* Text is copied a word at a time unless it has an unusual byte, and a lone byte never is. */
START_TEST(a_byte_of_a_key_is_written_alike_wherever_it_stands)
{
    Schema schema = {&(Column){.name = "K", .type = type_simple(TYPE_STRING)}, 1};
    static const uint8_t bytes[] = {0, 1, 2, 0x7F, 0x80, 0xED, 0xEE, 0xFF};
    for (size_t length = 1; length <= 24; length++) {
        for (size_t i = 0; i < length * COUNT_OF(bytes); i++) {
            size_t place = i / COUNT_OF(bytes);
            char text[24];
            memcpy(text, "abcdefghijklmnopqrstuvwx", sizeof text);
            text[place] = (char)bytes[i % COUNT_OF(bytes)];
            Value lone = value_from_bytes((Bytes){text + place, 1});
            Bytes alone = bytes_in(keys, schema, &lone);
            Buffer expected = {0};
            buffer_append(&expected, alone.data, 1);
            buffer_append(&expected, text, place);
            buffer_append(&expected, alone.data + 1, alone.length - 2);
            buffer_append(&expected, text + place + 1, length - place - 1);
            buffer_append_byte(&expected, 0);
            Value whole = value_from_bytes((Bytes){text, length});
            REQUIRE(bytes_equal(bytes_in(keys, schema, &whole), buffer_bytes(&expected)),
                    "at %zu of %zu", place, length);
            buffer_free(&expected);
        }
    }
}
END_TEST

/* NULL first; arrays and structs item by item, the shorter first. */
static int model_compare(const Type *type, Value a, Value b)
{
    if (!a.present || !b.present)
        return a.present - b.present;
    if (type->kind != TYPE_ARRAY && type->kind != TYPE_STRUCT)
        return value_compare(type, a, b);
    for (size_t i = 0; i < a.length && i < b.length; i++) {
        const Type *item = type->kind == TYPE_ARRAY ? type->element : type->fields[i].type;
        int order = model_compare(item, a.items[i], b.items[i]);
        if (order != 0)
            return order;
    }
    return (int)a.length - (int)b.length;
}

START_TEST(keys_sort_as_their_values_do)
{
    uint64_t seed = 12;
    for (int i = 0; i < 50000; i++) {
        const Type *first = random_scalar_type(&seed);
        Schema schema = SCHEMA({"A", i % 4 == 0 ? type_array(&format_arena, first) : first},
                               {"B", random_scalar_type(&seed)});
        Value *a = random_row(&seed, schema);
        Value *b = random_row(&seed, schema);
        int expected = model_compare(struct_of_schema(schema), value_from_items(a, schema.count),
                                     value_from_items(b, schema.count));
        int actual = bytes_compare(bytes_in(keys, schema, a), bytes_in(keys, schema, b));
        REQUIRE((expected > 0) == (actual > 0) && (expected < 0) == (actual < 0), "%s against %s",
                show_row(schema, a), show_row(schema, b));
        arena_reset(&format_arena);
    }
}
END_TEST

START_TEST(strings_sort_by_utf16_units_and_bytes_by_bytes)
{
    Value astral = value_from_bytes(bytes_of("😀"));
    Value high = value_from_bytes(bytes_of("\xEF\xBF\xBD"));
    Schema text = SCHEMA({"V", SIMPLE(STRING)});
    Schema bytes = SCHEMA({"V", SIMPLE(BYTES)});
    ck_assert_int_lt(bytes_compare(bytes_in(keys, text, &astral), bytes_in(keys, text, &high)), 0);
    ck_assert_int_gt(bytes_compare(bytes_in(keys, bytes, &astral), bytes_in(keys, bytes, &high)),
                     0);
}
END_TEST

START_TEST(the_order_of_a_maps_entries_does_not_change_its_key)
{
    Schema schema = SCHEMA({"M", type_map(&format_arena, SIMPLE(INT), SIMPLE(INT))});
    Value items[] = {value_integer(2), VALUE_NULL,       value_integer(1),
                     value_integer(7), value_integer(2), VALUE_NULL};
    Value falling = value_from_items(items, 2);
    Value rising = value_from_items(items + 2, 2);
    ck_assert(bytes_equal(bytes_in(keys, schema, &falling), bytes_in(keys, schema, &rising)));
}
END_TEST

START_TEST(a_day_or_a_time_beyond_32_bits_is_damage)
{
    const int64_t numbers[] = {INT32_MIN, INT32_MAX, INT32_MIN - 1LL, INT32_MAX + 1LL, INT64_MAX};
    Schema wide = SCHEMA({"V", SIMPLE(BIGINT)});
    for (size_t i = 0; i < 2 * COUNT_OF(numbers); i++) {
        Schema narrow = SCHEMA({"V", i % 2 == 0 ? SIMPLE(DATE) : SIMPLE(TIME)});
        Value value = value_integer(numbers[i / 2]);
        Bytes row = bytes_in(rows, wide, &value);
        Bytes key = bytes_in(keys, wide, &value);
        bool fits = value.integer == (int32_t)value.integer;
        ck_assert(binary_row_decode(&row, narrow, &format_arena, &value) == fits);
        ck_assert(binary_key_decode(&key, narrow, &format_arena, &value) == fits);
    }
}
END_TEST

/* Stores and changelogs hold these bytes, so a change here needs a new format version. */
START_TEST(the_stored_bytes_are_stable)
{
    Schema schema =
        SCHEMA({"A", SIMPLE(BIGINT)}, {"B", SIMPLE(INT)}, {"C", SIMPLE(STRING)},
               {"D", SIMPLE(DOUBLE)}, {"E", type_array(&format_arena, SIMPLE(BOOLEAN))});
    Value flags[] = {value_boolean(true)};
    Value row[] = {value_integer(-300), VALUE_NULL, value_from_bytes(LITERAL("x\0")),
                   value_double(2), value_from_items(flags, 1)};
    ck_assert(bytes_equal(bytes_in(rows, schema, row),
                          LITERAL("\2\x57\2\0\x0Bx\0\x08\0\0\0\0\0\0\0\x40\x0A\x0B")));
    ck_assert(bytes_equal(bytes_in(keys, schema, row),
                          LITERAL("\x7D\xFE\xD4\0\1x\1\1\0\1\xC0\0\0\0\0\0\0\0\1\1\x81\1\0")));
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        rows_round_trip_and_damage_is_survived,
        keys_round_trip_and_damage_is_survived,
        a_byte_of_a_key_is_written_alike_wherever_it_stands,
        keys_sort_as_their_values_do,
        strings_sort_by_utf16_units_and_bytes_by_bytes,
        the_order_of_a_maps_entries_does_not_change_its_key,
        a_day_or_a_time_beyond_32_bits_is_damage,
        the_stored_bytes_are_stable,
    };
    return format_suite("binary", tests, COUNT_OF(tests));
}
