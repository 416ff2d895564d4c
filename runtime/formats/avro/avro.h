/* avro.h: the parts of the AVRO format, a file each. They are the functions of a SchemaLanguage,
 * with nodes in place of a ParsedSchema, and schema_language.h describes them. */
#pragma once

#include "runtime/formats/avro/schema.h"
#include "runtime/formats/schema_language.h"
#include "runtime/formats/schema_support.h"

typedef struct AvroSchema {
    const AvroNode *root;
    Bytes canonical;
} AvroSchema;

/* parse.c */
Status avro_parse(const SchemaText *text, Arena *arena, AvroSchema *schema, Error *err);

/* canonical.c: for the JSON of a schema that has been found valid. */
Bytes avro_canonical(struct json_object *schema, Arena *arena);

/* compatibility.c */
Status avro_check_backward(const AvroNode *newer, const AvroNode *older, Error *err);

/* infer.c */
Status avro_infer_type(const AvroNode *root, Arena *arena, const Type **type, Error *err);

/* generate.c */
Status avro_check_columns(const FormatSpec *spec, Schema columns, Error *err);
Status avro_generate(const FormatSpec *spec, Schema columns, const char *source_name, Buffer *out,
                     Error *err);

/* decoder.c */
Status avro_compile_decoder(const AvroNode *writer, bool unwrapped, Schema columns,
                            const bool *needed, Arena *arena, Codec **codec, Error *err);

/* encoder.c */
Status avro_compile_encoder(const AvroNode *root, bool unwrapped, Schema columns, Arena *arena,
                            Codec **codec, Error *err);

/* from_document.c */
Status avro_read_document(const AvroNode *root, struct json_object *document, Arena *scratch,
                          Buffer *out, Error *err);
/* Appends what is written for a field that is given no value: its default, or else null. */
Status avro_write_missing(const AvroField *field, Arena *scratch, Buffer *out, Error *err);

/* to_document.c */
Status avro_print_document(const AvroNode *root, Bytes payload, Buffer *out, Error *err);
