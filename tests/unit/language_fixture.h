/* language_fixture.h: checks for the schema languages whose schemas are JSON. In every text here,
 * given or returned, an apostrophe stands for a double quote. A failure's text is returned in place
 * of the result. Everything lives in `format_arena`. */
#pragma once

#include "runtime/formats/schema_language.h"
#include "tests/unit/format_fixture.h"

/* Set by the test file. */
extern const SchemaLanguage *tested_language;

const char *with_quotes(const char *text);
const char *with_apostrophes(const char *text);

const ParsedSchema *parsed_schema(const char *text);

/* "a INT, b STRING" gives the fields of a record, and a type alone gives an unwrapped column V. */
Schema declared_columns(const char *declaration);

/* The schema's SQL type, without backticks. The schema may use `imports`. */
const char *show_inferred(const char *schema, const SchemaImport *imports, size_t import_count);

const char *show_generated(const char *declaration);
const char *show_canonical(const char *schema);

/* "compatible", or why not. */
const char *show_compatibility(const char *newer, const char *older);

/* As show_decoded. It also requires the same verdict when no column is needed. */
const char *show_read(const char *schema, const char *declaration, Bytes payload);

/* The payload for a row that is given as JSON. */
Bytes written_row(const char *schema, const char *declaration, const char *row);

Bytes written_document(const char *schema, const char *document);
const char *show_document(const char *schema, Bytes payload);

/* Seeded rows of every type, wrapped and not, must come back from their generated schema. So must
 * their types, by inference, and their payloads, by way of a document. */
void require_round_trips(uint64_t seed);

/* Seeded rows must be read rightly by any part of their columns, in another order, beside a column
 * that the schema lacks, and whichever are needed. */
void require_projections(uint64_t seed);
