/* weir's own encodings. An input is a choice of encoding, a choice of columns, and then the bytes.
 * The decoders check structure and not meaning, as only weir writes what they read. So a row need
 * not pass fuzz_check_row, but it must be safe to use. */
#include "runtime/formats/binary.h"
#include "runtime/formats/client_json.h"
#include "runtime/pack.h"
#include "tests/fuzz/fuzz.h"

static const char *const declarations[] = {
    "i INT, s STRING",
    "b BOOLEAN, l BIGINT, d DOUBLE, y BYTES, w DECIMAL(40, 10), day DATE, t TIME, ts TIMESTAMP",
    "a ARRAY<STRING>, m MAP<INT, ARRAY<DOUBLE>>, r STRUCT<s STRING, r STRUCT<n DECIMAL(4, 2)>>",
};

static void use_row(Schema columns, const Value *row)
{
    Buffer out = {0};
    binary_key_encode(&out, columns, row);
    for (size_t i = 0; i < columns.count; i++)
        client_json_value(&out, columns.columns[i].type, row[i]);
    buffer_free(&out);
}

typedef struct Encoding {
    void (*encode)(Buffer *out, Schema schema, const Value *columns);
    bool (*decode)(Bytes *input, Schema schema, Arena *scratch, Value *columns);
} Encoding;

static void check_encoding(Encoding encoding, Schema columns, Bytes input)
{
    Value *row = ARENA_ARRAY(&fuzz_arena, Value, columns.count);
    if (!encoding.decode(&input, columns, &fuzz_arena, row))
        return;
    use_row(columns, row);
    Buffer first = {0};
    Buffer second = {0};
    encoding.encode(&first, columns, row);
    input = buffer_bytes(&first);
    CHECK(encoding.decode(&input, columns, &fuzz_arena, row) && input.length == 0);
    encoding.encode(&second, columns, row);
    CHECK(bytes_equal(buffer_bytes(&first), buffer_bytes(&second)));
    buffer_free(&first);
    buffer_free(&second);
}

static Status read_pack(PackLayout layout, Bytes input, Error *err)
{
    Value *columns = ARENA_ARRAY(&fuzz_arena, Value, layout.schema.count);
    PackReader reader;
    TRY(pack_open(&reader, input, err));
    while (reader.rest.length > 0) {
        PackEntry entry;
        Row row;
        TRY(pack_read(&reader, &layout, &fuzz_arena, &entry, columns, &row, err));
        if (!entry.is_mark)
            use_row(layout.schema, row.previous != NULL ? row.previous : row.columns);
    }
    return STATUS_OK;
}

typedef enum Subject {
    SUBJECT_ROW,
    SUBJECT_KEY,
    SUBJECT_PACK,
    SUBJECT_WINDOWED_PACK,
    SUBJECT_COUNT,
} Subject;

void fuzz_input(Bytes input)
{
    Subject subject = (Subject)fuzz_take_choice(&input, SUBJECT_COUNT);
    Schema columns = fuzz_columns(declarations[fuzz_take_choice(&input, COUNT_OF(declarations))]);
    PackLayout layout = {.schema = columns, .windowed = subject == SUBJECT_WINDOWED_PACK};
    Error err;
    if (subject == SUBJECT_ROW)
        check_encoding((Encoding){binary_row_encode, binary_row_decode}, columns, input);
    else if (subject == SUBJECT_KEY)
        check_encoding((Encoding){binary_key_encode, binary_key_decode}, columns, input);
    else if (read_pack(layout, input, &err) != STATUS_OK)
        fuzz_check_error(&err);
}
