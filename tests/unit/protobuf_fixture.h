/* protobuf_fixture.h: schemas and codecs for the tests of Protobuf, made in `format_arena`. */
#pragma once

#include "runtime/formats/schema_language.h"
#include "tests/unit/format_fixture.h"

#define PROTO2 "syntax = \"proto2\";"
#define PROTO3 "syntax = \"proto3\";"

#define ASSERT_HAS(text, part) \
    ck_assert_msg(strstr((text), (part)) != NULL, "'%s' lacks '%s'", (text), (part))

const ParsedSchema *proto_parsed(const char *text);

/* The columns inferred from a message; NULL names the first. */
Schema proto_columns(const ParsedSchema *schema, const char *full_name);

const char *proto_generated(FormatSpec spec, Schema columns);

Codec *proto_decoder(const ParsedSchema *schema, Schema columns, const bool *needed);
Codec *proto_encoder(const ParsedSchema *schema, const char *full_name, Schema columns);
