/* framed.h: the formats whose records name their schema in a registry, as Confluent frames them: a
 * zero byte, the schema's id as four big-endian bytes, and a payload in the schema's language. They
 * are those whose FormatDef has a `language`. */
#pragma once

#include "runtime/formats/format.h"

/* As FormatOps.compile. Decoding compiles a decoder for each schema that it meets, and fails with
 * ERROR_UNAVAILABLE until `schemas` has that schema. Encoding needs `spec->writer`, and never fails
 * that way. `schemas` may be NULL if nothing is decoded. */
Codec *framed_compile(const FormatSpec *spec, Schema columns, const bool *needed,
                      SchemaCache *schemas, Arena *arena);

/* As FormatOps.read_document, under `spec->writer`. */
Status framed_read_document(const FormatSpec *spec, struct json_object *document, Arena *scratch,
                            Buffer *out, Error *err);

/* Appends a key or a value as JSON, under the schema that it names, and gives the name of its
 * format. It may wait for the registry. After a failure nothing is appended: ERROR_UNAVAILABLE
 * if the registry is away, and else ERROR_RECORD. */
Status framed_print_document(SchemaCache *schemas, Bytes bytes, Buffer *out,
                             const char **format_name, Error *err);
