/* json_schema.h: the parts of the JSON_SR format, a file each. They are the functions of a
 * SchemaLanguage, with shapes in place of a ParsedSchema, and schema_language.h describes them. */
#pragma once

#include "runtime/formats/json_schema/schema.h"
#include "runtime/formats/schema_language.h"
#include "runtime/formats/schema_support.h"

typedef struct JsonSchema {
    const JsonShape *root;
    Bytes canonical;
} JsonSchema;

/* parse.c */
Status json_schema_parse(const SchemaText *text, Arena *arena, JsonSchema *schema, Error *err);

/* canonical.c */
Bytes json_schema_canonical(struct json_object *schema, Arena *arena);

/* compatibility.c */
Status json_schema_check_backward(const JsonShape *newer, const JsonShape *older, Error *err);

/* infer.c */
Status json_schema_infer_type(const JsonShape *root, Arena *arena, const Type **type, Error *err);

/* generate.c */
void json_schema_generate(const FormatSpec *spec, Schema columns, Buffer *out);

/* decoder.c */
Status json_schema_compile_decoder(const JsonShape *writer, bool unwrapped, Schema columns,
                                   const bool *needed, Arena *arena, Codec **codec, Error *err);

/* encoder.c */
Status json_schema_compile_encoder(const JsonShape *root, bool unwrapped, Schema columns,
                                   Arena *arena, Codec **codec, Error *err);

/* document.c */
Status json_schema_read_document(const JsonShape *root, struct json_object *document,
                                 Arena *scratch, Buffer *out, Error *err);
Status json_schema_print_document(const JsonShape *root, Bytes payload, Arena *scratch, Buffer *out,
                                  Error *err);
