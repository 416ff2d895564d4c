/* The AVRO format, as a schema language. */
#include "runtime/formats/avro/avro.h"

static const AvroNode *root_of(const ParsedSchema *schema)
{
    return ((const AvroSchema *)schema)->root;
}

static Status parse(const SchemaText *text, Arena *arena, const ParsedSchema **schema, Error *err)
{
    AvroSchema *parsed = ARENA_NEW(arena, AvroSchema);
    *schema = (const ParsedSchema *)parsed;
    return avro_parse(text, arena, parsed, err);
}

static void print_canonical(const ParsedSchema *schema, Buffer *out)
{
    buffer_append_bytes(out, ((const AvroSchema *)schema)->canonical);
}

static Status check_backward(const ParsedSchema *newer, const ParsedSchema *older, Error *err)
{
    return avro_check_backward(root_of(newer), root_of(older), err);
}

static Status infer_type(const ParsedSchema *schema, const FormatSpec *spec, Arena *arena,
                         const Type **type, Error *err)
{
    (void)spec;
    return avro_infer_type(root_of(schema), arena, type, err);
}

static Status compile_decoder(const ParsedSchema *writer, const FormatSpec *spec, Schema columns,
                              const bool *needed, Arena *arena, Codec **decoder, Error *err)
{
    return avro_compile_decoder(root_of(writer), spec->unwrapped, columns, needed, arena, decoder,
                                err);
}

static Status compile_encoder(const ParsedSchema *schema, const FormatSpec *spec, Schema columns,
                              Arena *arena, Codec **encoder, Error *err)
{
    return avro_compile_encoder(root_of(schema), spec->unwrapped, columns, arena, encoder, err);
}

static Status read_document(const ParsedSchema *schema, const char *full_name,
                            struct json_object *document, Arena *scratch, Buffer *out, Error *err)
{
    (void)full_name;
    return avro_read_document(root_of(schema), document, scratch, out, err);
}

static Status print_document(const ParsedSchema *schema, Bytes payload, Arena *scratch, Buffer *out,
                             Error *err)
{
    (void)scratch;
    return avro_print_document(root_of(schema), payload, out, err);
}

const SchemaLanguage language_avro = {
    .format_name = "AVRO",
    .schema_type = "AVRO",
    .can_unwrap = true,
    .check_columns = avro_check_columns,
    .parse = parse,
    .print_canonical = print_canonical,
    .check_backward = check_backward,
    .infer_type = infer_type,
    .generate = avro_generate,
    .compile_decoder = compile_decoder,
    .compile_encoder = compile_encoder,
    .read_document = read_document,
    .print_document = print_document,
};
