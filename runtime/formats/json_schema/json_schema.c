/* The JSON_SR format, as a schema language. */
#include "runtime/formats/json_schema/json_schema.h"

static const JsonShape *root_of(const ParsedSchema *schema)
{
    return ((const JsonSchema *)schema)->root;
}

static Status check_columns(const FormatSpec *spec, Schema columns, Error *err)
{
    (void)spec;
    return schema_check_map_keys("JSON_SR", columns, err);
}

static Status parse(const SchemaText *text, Arena *arena, const ParsedSchema **schema, Error *err)
{
    JsonSchema *parsed = ARENA_NEW(arena, JsonSchema);
    *schema = (const ParsedSchema *)parsed;
    return json_schema_parse(text, arena, parsed, err);
}

static void print_canonical(const ParsedSchema *schema, Buffer *out)
{
    buffer_append_bytes(out, ((const JsonSchema *)schema)->canonical);
}

static Status check_backward(const ParsedSchema *newer, const ParsedSchema *older, Error *err)
{
    return json_schema_check_backward(root_of(newer), root_of(older), err);
}

static Status infer_type(const ParsedSchema *schema, const FormatSpec *spec, Arena *arena,
                         const Type **type, Error *err)
{
    (void)spec;
    return json_schema_infer_type(root_of(schema), arena, type, err);
}

static Status generate(const FormatSpec *spec, Schema columns, const char *source_name, Buffer *out,
                       Error *err)
{
    (void)source_name;
    TRY(check_columns(spec, columns, err));
    json_schema_generate(spec, columns, out);
    return STATUS_OK;
}

static Status compile_decoder(const ParsedSchema *writer, const FormatSpec *spec, Schema columns,
                              const bool *needed, Arena *arena, Codec **decoder, Error *err)
{
    return json_schema_compile_decoder(root_of(writer), spec->unwrapped, columns, needed, arena,
                                       decoder, err);
}

static Status compile_encoder(const ParsedSchema *schema, const FormatSpec *spec, Schema columns,
                              Arena *arena, Codec **encoder, Error *err)
{
    return json_schema_compile_encoder(root_of(schema), spec->unwrapped, columns, arena, encoder,
                                       err);
}

static Status read_document(const ParsedSchema *schema, const char *full_name,
                            struct json_object *document, Arena *scratch, Buffer *out, Error *err)
{
    (void)full_name;
    return json_schema_read_document(root_of(schema), document, scratch, out, err);
}

static Status print_document(const ParsedSchema *schema, Bytes payload, Arena *scratch, Buffer *out,
                             Error *err)
{
    return json_schema_print_document(root_of(schema), payload, scratch, out, err);
}

const SchemaLanguage language_json_schema = {
    .format_name = "JSON_SR",
    .schema_type = "JSON",
    .can_unwrap = true,
    .check_columns = check_columns,
    .parse = parse,
    .print_canonical = print_canonical,
    .check_backward = check_backward,
    .infer_type = infer_type,
    .generate = generate,
    .compile_decoder = compile_decoder,
    .compile_encoder = compile_encoder,
    .read_document = read_document,
    .print_document = print_document,
};
