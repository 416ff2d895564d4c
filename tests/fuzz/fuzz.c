#include "tests/fuzz/fuzz.h"

#include "base/decimal.h"
#include "base/utf8.h"
#include "base/vector.h"
#include "parser/parser.h"
#include "runtime/formats/field.h"

typedef struct KnownColumns {
    const char *declaration;
    Schema columns;
} KnownColumns;

Arena fuzz_arena;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input((Bytes){(const char *)data, size});
    arena_free(&fuzz_arena);
    return 0;
}

size_t fuzz_take_choice(Bytes *input, size_t count)
{
    if (input->length == 0)
        return 0;
    uint8_t choice = (uint8_t)(input->data[0] - '0');
    *input = bytes_after(*input, 1);
    return choice % count;
}

static const Type *type_of(const AstType *written, Arena *arena)
{
    switch (written->kind) {
    case TYPE_DECIMAL:
        return type_decimal(arena, written->precision, written->scale);
    case TYPE_ARRAY:
        return type_array(arena, type_of(written->element, arena));
    case TYPE_MAP:
        return type_map(arena, type_of(written->key, arena), type_of(written->element, arena));
    case TYPE_STRUCT: {
        TypeField *fields = ARENA_ARRAY(arena, TypeField, written->fields.count);
        for (size_t i = 0; i < written->fields.count; i++) {
            const AstTypeField *field = &written->fields.items[i];
            fields[i] = (TypeField){field->name.text, type_of(field->type, arena)};
        }
        return type_struct(arena, fields, written->fields.count);
    }
    default:
        return type_simple(written->kind);
    }
}

static Schema parse_columns(const char *declaration, Arena *arena)
{
    const char *sql = arena_format(arena, "CREATE TYPE t AS STRUCT<%s>;", declaration);
    const AstStatement *statement;
    Error err;
    CHECK(parse_statement(bytes_of(sql), arena, &statement, &err) == STATUS_OK);
    const Type *type = type_of(statement->type, arena);
    Column *columns = ARENA_ARRAY(arena, Column, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        columns[i] = (Column){.name = type->fields[i].name, .type = type->fields[i].type};
    return (Schema){columns, type->field_count};
}

Schema fuzz_columns(const char *declaration)
{
    static Arena lasting;
    static VECTOR(KnownColumns) known;
    for (size_t i = 0; i < known.count; i++) {
        if (known.items[i].declaration == declaration)
            return known.items[i].columns;
    }
    Schema columns = parse_columns(declaration, &lasting);
    VECTOR_PUSH_IN(&lasting, &known, (KnownColumns){declaration, columns});
    return columns;
}

/* It has its one representation, and fits its type. */
static void check_decimal(const Type *type, Value value)
{
    Buffer text = {0};
    decimal_print(&text, value, type->scale);
    Value again;
    Error err;
    CHECK(decimal_parse(buffer_bytes(&text), type, DECIMAL_EXACT, &fuzz_arena, &again, &err) ==
          STATUS_OK);
    CHECK(value_equal(type, value, again));
    buffer_free(&text);
}

static void check_value(const Type *type, Value value);

static void check_items(const Type *type, Value value)
{
    CHECK(type->kind != TYPE_STRUCT || value.length == type->field_count);
    size_t count = type->kind == TYPE_MAP ? 2 * (size_t)value.length : value.length;
    for (size_t i = 0; i < count; i++)
        check_value(value_item_type(type, i), value.items[i]);
    for (size_t i = 0; type->kind == TYPE_MAP && i < count; i += 2) {
        for (size_t j = 0; j < i; j += 2)
            CHECK(!value_equal(type->key, value.items[i], value.items[j]));
    }
}

static void check_value(const Type *type, Value value)
{
    if (!value.present)
        return;
    switch (type->kind) {
    case TYPE_BOOLEAN:
        CHECK(value.integer == 0 || value.integer == 1);
        break;
    case TYPE_DOUBLE:
        break;
    case TYPE_DECIMAL:
        check_decimal(type, value);
        break;
    case TYPE_STRING:
        CHECK(utf8_is_valid(value_bytes(value)));
        break;
    case TYPE_BYTES:
        arena_copy_bytes(&fuzz_arena, value_bytes(value)); /* For the sanitizer to see. */
        break;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        check_items(type, value);
        break;
    default:
        CHECK(value.integer >= field_range(type->kind).minimum &&
              value.integer <= field_range(type->kind).maximum);
    }
}

void fuzz_check_row(Schema columns, const Value *row)
{
    for (size_t i = 0; i < columns.count; i++)
        check_value(columns.columns[i].type, row[i]);
}

void fuzz_check_same_row(Schema columns, const Value *a, const Value *b)
{
    for (size_t i = 0; i < columns.count; i++)
        CHECK(value_equal(columns.columns[i].type, a[i], b[i]));
}

void fuzz_check_error(const Error *err)
{
    CHECK(err->message[0] != '\0');
    CHECK(utf8_is_valid(bytes_of(err->message)) && utf8_is_valid(bytes_of(err->hint)));
}

const Value *fuzz_decode(Codec *codec, Schema columns, Bytes bytes)
{
    /* Stale, as in a row that is used again. */
    Value *row = ARENA_ARRAY(&fuzz_arena, Value, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        row[i] = value_from_bytes((Bytes){"\xFF", UINT32_MAX});
    bool is_null;
    Error err;
    if (codec->decode(codec, bytes, &fuzz_arena, row, &is_null, &err) != STATUS_OK) {
        CHECK(err.kind == ERROR_RECORD);
        fuzz_check_error(&err);
        return NULL;
    }
    fuzz_check_row(columns, row);
    return is_null ? NULL : row;
}

void fuzz_codec(Codec *codec, Schema columns, Bytes bytes)
{
    const Value *row = fuzz_decode(codec, columns, bytes);
    const Value *again = fuzz_decode(codec, columns, bytes);
    CHECK((row == NULL) == (again == NULL));
    if (row == NULL)
        return;
    fuzz_check_same_row(columns, row, again);
    if (columns.count == 1 && !row[0].present)
        return; /* Unwrapped, that is no record at all. */

    Buffer out = {0};
    Error err;
    CHECK(codec->encode(codec, row, &out, &err) == STATUS_OK);
    again = fuzz_decode(codec, columns, buffer_bytes(&out));
    CHECK(again != NULL);
    fuzz_check_same_row(columns, row, again);
    buffer_free(&out);
}
