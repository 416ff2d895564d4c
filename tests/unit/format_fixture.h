/* format_fixture.h: columns, seeded values and codecs for the tests of formats and encodings.
 * Everything lives in `format_arena`, which format_fixture_free empties. */
#pragma once

#include "runtime/formats/format.h"
#include "tests/unit/unit.h"

extern Arena format_arena;

void format_fixture_free(void);

/* A suite of one case whose tests each end with format_fixture_free. */
Suite *format_suite(const char *name, const TTest *const *tests, size_t count);

/* As ck_assert_msg, which is too slow for long loops because it reports every pass. */
#define REQUIRE(condition, ...)        \
    do {                               \
        if (!(condition))              \
            ck_abort_msg(__VA_ARGS__); \
    } while (0)

/* A string literal that may hold NUL bytes. */
#define LITERAL(text) ((Bytes){(text), sizeof(text) - 1})

#define SIMPLE(kind) type_simple(TYPE_##kind)

/* SCHEMA({"A", SIMPLE(INT)}, {"B", SIMPLE(STRING)}) makes value columns. */
#define SCHEMA(...) \
    schema_of_fields((TypeField[]){__VA_ARGS__}, COUNT_OF(((TypeField[]){__VA_ARGS__})))
Schema schema_of_fields(const TypeField *fields, size_t count);

/* The STRUCT with a field for each column. */
const Type *struct_of_schema(Schema schema);

/* The columns as clients see them, joined by commas. */
const char *show_row(Schema schema, const Value *columns);

/* Moves the buffer's text into the arena. */
const char *take_text(Buffer *buffer);

/* A heap copy with nothing after it, so that the sanitizer sees a read past the end. Free it. */
char *exact_copy(Bytes bytes);

size_t random_below(uint64_t *seed, size_t bound);

/* Up to ten columns, with types nested up to `depth` levels. */
Schema random_schema(uint64_t *seed, int depth, bool any_map_key);
const Type *random_scalar_type(uint64_t *seed);

/* Never NULL itself, and drawn so that extremes and equal values are common. */
Value random_value(uint64_t *seed, const Type *type);
Value *random_row(uint64_t *seed, Schema schema);

void require_same_row(Schema schema, const Value *expected, const Value *actual);

/* Checks the columns and compiles. The delimiter is a comma. */
Codec *codec_for(const FormatDef *format, Schema columns, bool unwrapped, const bool *needed);

/* What show_row gives for the decoded bytes, "no row" for a null record, or the error's text. */
const char *show_decoded(Codec *codec, Schema schema, Bytes bytes);

/* Followed by a NUL. */
Bytes encoded(Codec *codec, const Value *columns);
