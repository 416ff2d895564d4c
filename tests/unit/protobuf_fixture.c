#include "tests/unit/protobuf_fixture.h"

const ParsedSchema *proto_parsed(const char *text)
{
    const ParsedSchema *schema;
    Error err;
    ASSERT_OK(language_protobuf.parse(&(SchemaText){.text = text}, &format_arena, &schema, &err),
              &err);
    return schema;
}

Schema proto_columns(const ParsedSchema *schema, const char *full_name)
{
    FormatSpec spec = {.full_name = full_name};
    const Type *type;
    Error err;
    ASSERT_OK(language_protobuf.infer_type(schema, &spec, &format_arena, &type, &err), &err);
    return schema_of_fields(type->fields, type->field_count);
}

const char *proto_generated(FormatSpec spec, Schema columns)
{
    Buffer text = {0};
    Error err;
    ASSERT_OK(language_protobuf.generate(&spec, columns, "S", &text, &err), &err);
    return take_text(&text);
}

Codec *proto_decoder(const ParsedSchema *schema, Schema columns, const bool *needed)
{
    Codec *codec;
    Error err;
    ASSERT_OK(language_protobuf.compile_decoder(schema, &(FormatSpec){0}, columns, needed,
                                                &format_arena, &codec, &err),
              &err);
    return codec;
}

Codec *proto_encoder(const ParsedSchema *schema, const char *full_name, Schema columns)
{
    FormatSpec spec = {.full_name = full_name};
    Codec *codec;
    Error err;
    ASSERT_OK(
        language_protobuf.compile_encoder(schema, &spec, columns, &format_arena, &codec, &err),
        &err);
    return codec;
}
