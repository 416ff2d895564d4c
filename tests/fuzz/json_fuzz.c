/* An input is a choice of columns, and then records with a zero byte between them. One decoder
 * reads them all, so that what it learns from one is tried on the next. */
#include "runtime/formats/json_document.h"
#include "tests/fuzz/fuzz.h"

static const char *const declarations[] = {
    "b BOOLEAN, i INT, l BIGINT, d DOUBLE, s STRING, y BYTES, n DECIMAL(6, 2), w DECIMAL(40, 10), "
    "day DATE, t TIME, ts TIMESTAMP, `s` STRING, a_name_of_twenty_bytes INT",
    "a ARRAY<INT>, m MAP<STRING, ARRAY<DOUBLE>>, r STRUCT<s STRING, r STRUCT<b BOOLEAN, e "
    "STRUCT<>>>,"
    " rs ARRAY<STRUCT<i INT, m MAP<STRING, STRING>>>",
    /* These stand by themselves. */
    "s STRING",
    "l BIGINT",
    "d DOUBLE",
    "ts TIMESTAMP",
    "m MAP<STRING, DECIMAL(30, 5)>",
};

static Codec *new_codec(Schema columns)
{
    FormatSpec spec = {.format = &format_json, .unwrapped = columns.count == 1};
    return format_json.ops->compile(&spec, columns, NULL, &fuzz_arena);
}

/* What a decoder has learnt must not change its answer. */
static void check_record(Codec *seasoned, Schema columns, Bytes record)
{
    const Value *row = fuzz_decode(seasoned, columns, record);
    Codec *fresh = new_codec(columns);
    const Value *expected = fuzz_decode(fresh, columns, record);
    CHECK((row == NULL) == (expected == NULL));
    if (row == NULL)
        return;
    fuzz_check_same_row(columns, expected, row);
    fuzz_codec(fresh, columns, record);
}

/* Requests and test files are read by this. */
static void check_document(Bytes text)
{
    json_object *document;
    Error err;
    if (json_document_parse(text, &document, &err) != STATUS_OK)
        fuzz_check_error(&err);
    json_object_put(document);
}

void fuzz_input(Bytes input)
{
    Schema columns = fuzz_columns(declarations[fuzz_take_choice(&input, COUNT_OF(declarations))]);
    Codec *codec = new_codec(columns);
    check_document(input);
    for (const char *end; (end = memchr(input.data, '\0', input.length)) != NULL;) {
        size_t length = (size_t)(end - input.data);
        check_record(codec, columns, (Bytes){input.data, length});
        input = bytes_after(input, length + 1);
    }
    check_record(codec, columns, input);
}
