/* protobuf_checks.h: what the two Protobuf targets require of any payload under any schema. */
#pragma once

#include "runtime/formats/schema_language.h"

typedef struct ProtobufCodecs {
    Schema columns;
    Codec *decoder;
    Codec *encoder; /* NULL if the schema cannot carry the columns. */
} ProtobufCodecs;

/* Those of the first message; none if it has no SQL type. */
Schema fuzz_protobuf_infer(const ParsedSchema *schema, Arena *arena);

ProtobufCodecs fuzz_protobuf_compile(const ParsedSchema *schema, Schema columns, Arena *arena);

/* A row that is read, and can be written again, must then read the same. */
void fuzz_protobuf_row(const ProtobufCodecs *codecs, Bytes payload);

/* If it can be printed, the result is JSON, though json-c cannot hold a NUL in a map's key. */
void fuzz_protobuf_document(const ParsedSchema *schema, Bytes payload);
