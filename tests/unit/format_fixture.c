#include "tests/unit/format_fixture.h"

#include <math.h>

#include "base/decimal.h"
#include "base/utf8.h"
#include "runtime/formats/client_json.h"
#include "runtime/formats/field.h"

Arena format_arena;

void format_fixture_free(void)
{
    arena_free(&format_arena);
}

Suite *format_suite(const char *name, const TTest *const *tests, size_t count)
{
    Suite *suite = suite_create(name);
    TCase *only_case = tcase_create(name);
    tcase_add_checked_fixture(only_case, NULL, format_fixture_free);
    for (size_t i = 0; i < count; i++)
        tcase_add_test(only_case, tests[i]);
    suite_add_tcase(suite, only_case);
    return suite;
}

Schema schema_of_fields(const TypeField *fields, size_t count)
{
    Column *columns = ARENA_ARRAY(&format_arena, Column, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = (Column){.name = fields[i].name, .type = fields[i].type};
    return (Schema){columns, count};
}

const Type *struct_of_schema(Schema schema)
{
    TypeField *fields = ARENA_ARRAY(&format_arena, TypeField, schema.count);
    for (size_t i = 0; i < schema.count; i++)
        fields[i] = (TypeField){schema.columns[i].name, schema.columns[i].type};
    return type_struct(&format_arena, fields, schema.count);
}

const char *take_text(Buffer *buffer)
{
    const char *text = arena_copy_bytes(&format_arena, buffer_bytes(buffer)).data;
    buffer_free(buffer);
    return text;
}

const char *show_row(Schema schema, const Value *columns)
{
    Buffer text = {0};
    for (size_t i = 0; i < schema.count; i++) {
        buffer_append_text(&text, i > 0 ? "," : "");
        client_json_value(&text, schema.columns[i].type, columns[i]);
    }
    return take_text(&text);
}

char *exact_copy(Bytes bytes)
{
    return memcpy(memory_allocate(bytes.length, 1), bytes.data, bytes.length);
}

size_t random_below(uint64_t *seed, size_t bound)
{
    return unit_random(seed) % bound;
}

const Type *random_scalar_type(uint64_t *seed)
{
    TypeKind kind = (TypeKind)(TYPE_BOOLEAN + random_below(seed, TYPE_ARRAY - TYPE_BOOLEAN));
    if (kind != TYPE_DECIMAL)
        return type_simple(kind);
    size_t precision = 1 + random_below(seed, 45);
    return type_decimal(&format_arena, (int)precision, (int)random_below(seed, precision + 1));
}

static const Type *random_type(uint64_t *seed, int depth, bool any_map_key)
{
    switch (depth > 0 ? random_below(seed, 8) : SIZE_MAX) {
    case 0:
        return type_array(&format_arena, random_type(seed, depth - 1, any_map_key));
    case 1: {
        const Type *key = any_map_key ? random_scalar_type(seed) : SIMPLE(STRING);
        return type_map(&format_arena, key, random_type(seed, depth - 1, any_map_key));
    }
    case 2:
        return struct_of_schema(random_schema(seed, depth - 1, any_map_key));
    default:
        return random_scalar_type(seed);
    }
}

Schema random_schema(uint64_t *seed, int depth, bool any_map_key)
{
    static const char *const names[] = {
        "A",
        "a",
        "ID",
        "PRICE",
        "with \"quotes\"",
        "né",
        "SIXTEEN_LETTERS_",
        "Z_9",
        "tab\t",
        "A_NAME_THAT_IS_TOO_LONG_FOR_THE_DECODER_TO_REMEMBER_IT_WHOLE"};
    TypeField fields[COUNT_OF(names)];
    size_t count = 1 + random_below(seed, COUNT_OF(names));
    size_t first = random_below(seed, COUNT_OF(names));
    for (size_t i = 0; i < count; i++)
        fields[i] = (TypeField){names[(first + i) % COUNT_OF(names)],
                                random_type(seed, depth, any_map_key)};
    return schema_of_fields(fields, count);
}

static Value random_integer(uint64_t *seed, FieldRange range)
{
    int64_t number = (int64_t)unit_random(seed);
    number >>= (int)random_below(seed, 64);
    if (random_below(seed, 10) == 0)
        return value_integer(number < 0 ? range.minimum : range.maximum);
    return value_integer(number >= range.minimum && number <= range.maximum ? number
                                                                            : number & 0xFFFFFF);
}

static Value random_double(uint64_t *seed)
{
    static const double unusual[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 5e-324, 1e7};
    switch (random_below(seed, 3)) {
    case 0:
        return value_double(unusual[random_below(seed, COUNT_OF(unusual))]);
    case 1:
        return value_double((double)random_integer(seed, field_range(TYPE_INT)).integer / 100);
    default:
        return value_integer((int64_t)unit_random(seed));
    }
}

static Value random_decimal(uint64_t *seed, const Type *type)
{
    Buffer text = {0};
    buffer_append_text(&text, random_below(seed, 2) == 0 ? "-0" : "0");
    for (size_t digits = random_below(seed, (size_t)type->precision + 1); digits > 0; digits--)
        buffer_append_byte(&text, (uint8_t)('0' + random_below(seed, 10)));
    buffer_append_format(&text, "E-%d", type->scale);
    Value value;
    Error err;
    ASSERT_OK(
        decimal_parse(bytes_of(take_text(&text)), type, DECIMAL_EXACT, &format_arena, &value, &err),
        &err);
    return value;
}

static Value random_text(uint64_t *seed, bool is_unicode)
{
    static const uint32_t awkward[] = {0,    1,    2,      '\n',   '\r',   ' ',     '"',
                                       ',',  '\\', 0x7F,   0xE9,   0xEE,   0xEF,    0xF0,
                                       0xFF, '#',  0xD7FF, 0xE000, 0xFFFD, 0x1F600, 0x10FFFF};
    size_t count = random_below(seed, random_below(seed, 3) == 0 ? 40 : 3);
    size_t one_in = 1 + random_below(seed, 2) * 15;
    char *text = arena_allocate(&format_arena, count * UTF8_MAX_BYTES);
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t character = random_below(seed, one_in) == 0
                                 ? awkward[random_below(seed, COUNT_OF(awkward))]
                                 : (uint32_t)('a' + random_below(seed, 2));
        if (is_unicode)
            length += utf8_encode(character, text + length);
        else
            text[length++] = (char)character;
    }
    return value_from_bytes((Bytes){text, length});
}

static Value random_or_null(uint64_t *seed, const Type *type)
{
    return random_below(seed, 6) == 0 ? VALUE_NULL : random_value(seed, type);
}

static Value random_map(uint64_t *seed, const Type *type)
{
    size_t attempts = random_below(seed, 7);
    Value *items = ARENA_ARRAY(&format_arena, Value, 2 * attempts);
    size_t length = 0;
    for (; attempts > 0; attempts--) {
        Value key = random_value(seed, type->key);
        size_t place = 0;
        while (place < length && !value_equal(type->key, items[2 * place], key))
            place++;
        items[2 * place] = key;
        items[2 * place + 1] = random_or_null(seed, type->element);
        length += place == length;
    }
    return value_from_items(items, length);
}

static Value random_items(uint64_t *seed, const Type *type)
{
    bool is_struct = type->kind == TYPE_STRUCT;
    size_t length = is_struct ? type->field_count : random_below(seed, 10);
    Value *items = ARENA_ARRAY(&format_arena, Value, length);
    for (size_t i = 0; i < length; i++)
        items[i] = random_or_null(seed, is_struct ? type->fields[i].type : type->element);
    return value_from_items(items, length);
}

Value random_value(uint64_t *seed, const Type *type)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return value_boolean(random_below(seed, 2) == 0);
    case TYPE_DOUBLE:
        return random_double(seed);
    case TYPE_DECIMAL:
        return random_decimal(seed, type);
    case TYPE_STRING:
    case TYPE_BYTES:
        return random_text(seed, type->kind == TYPE_STRING);
    case TYPE_MAP:
        return random_map(seed, type);
    case TYPE_ARRAY:
    case TYPE_STRUCT:
        return random_items(seed, type);
    default:
        return random_integer(seed, field_range(type->kind));
    }
}

Value *random_row(uint64_t *seed, Schema schema)
{
    Value *columns = ARENA_ARRAY(&format_arena, Value, schema.count);
    for (size_t i = 0; i < schema.count; i++)
        columns[i] = random_or_null(seed, schema.columns[i].type);
    return columns;
}

void require_same_row(Schema schema, const Value *expected, const Value *actual)
{
    for (size_t i = 0; i < schema.count; i++)
        REQUIRE(value_equal(schema.columns[i].type, expected[i], actual[i]),
                "column %zu differs: expected %.900s, got %.900s", i, show_row(schema, expected),
                show_row(schema, actual));
}

Codec *codec_for(const FormatDef *format, Schema columns, bool unwrapped, const bool *needed)
{
    FormatSpec spec = {.format = format, .delimiter = ',', .unwrapped = unwrapped};
    Error err;
    ASSERT_OK(format->check_columns(&spec, columns, &err), &err);
    return format->ops->compile(&spec, columns, needed, &format_arena);
}

const char *show_decoded(Codec *codec, Schema schema, Bytes bytes)
{
    char *copy = exact_copy(bytes);
    Value *columns = arena_allocate(&format_arena, schema.count * sizeof *columns);
    for (size_t i = 0; i < schema.count; i++)
        columns[i] = value_integer(-1); /* Stale, as in a row that is used again. */
    bool is_null;
    Error err;
    const char *shown;
    if (codec->decode(codec, (Bytes){copy, bytes.length}, &format_arena, columns, &is_null, &err) ==
        STATUS_OK) {
        shown = is_null ? "no row" : show_row(schema, columns);
    } else {
        shown = arena_copy_text(&format_arena, err.message);
        REQUIRE(err.kind == ERROR_RECORD && utf8_is_valid(bytes_of(shown)), "bad error: %s", shown);
    }
    free(copy);
    return shown;
}

Bytes encoded(Codec *codec, const Value *columns)
{
    Buffer out = {0};
    Error err;
    ASSERT_OK(codec->encode(codec, columns, &out, &err), &err);
    size_t length = out.length;
    return (Bytes){take_text(&out), length};
}
