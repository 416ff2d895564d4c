#include "tests/fuzz/protobuf_checks.h"

#include "runtime/formats/json_document.h"
#include "tests/fuzz/fuzz.h"

static const FormatSpec spec;

/* The payload of a row, or nothing if the schema cannot carry it. */
static Bytes write_row(Codec *encoder, const Value *row)
{
    Buffer out = {0};
    Error err;
    Bytes payload = BYTES_ABSENT;
    if (encoder->encode(encoder, row, &out, &err) == STATUS_OK)
        payload = arena_copy_bytes(&fuzz_arena, buffer_bytes(&out));
    else
        fuzz_check_error(&err);
    buffer_free(&out);
    return payload;
}

Schema fuzz_protobuf_infer(const ParsedSchema *schema, Arena *arena)
{
    const Type *type;
    Error err;
    if (language_protobuf.infer_type(schema, &spec, arena, &type, &err) != STATUS_OK) {
        fuzz_check_error(&err);
        return (Schema){0};
    }
    Column *columns = ARENA_ARRAY(arena, Column, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        columns[i] = (Column){.name = type->fields[i].name, .type = type->fields[i].type};
    return (Schema){columns, type->field_count};
}

ProtobufCodecs fuzz_protobuf_compile(const ParsedSchema *schema, Schema columns, Arena *arena)
{
    ProtobufCodecs codecs = {.columns = columns};
    Error err;
    CHECK(language_protobuf.compile_decoder(schema, &spec, columns, NULL, arena, &codecs.decoder,
                                            &err) == STATUS_OK);
    if (language_protobuf.compile_encoder(schema, &spec, columns, arena, &codecs.encoder, &err) !=
        STATUS_OK) {
        fuzz_check_error(&err);
        codecs.encoder = NULL;
    }
    return codecs;
}

void fuzz_protobuf_row(const ProtobufCodecs *codecs, Bytes payload)
{
    const Value *row = fuzz_decode(codecs->decoder, codecs->columns, payload);
    if (row == NULL || codecs->encoder == NULL)
        return;
    Bytes written = write_row(codecs->encoder, row);
    /* Rows are written as the first message, whose index is a zero byte. */
    if (written.data == NULL || payload.data[0] != 0)
        return;
    const Value *again = fuzz_decode(codecs->decoder, codecs->columns, written);
    CHECK(again != NULL);
    fuzz_check_same_row(codecs->columns, row, again);
    CHECK(bytes_equal(written, write_row(codecs->encoder, again)));
}

void fuzz_protobuf_document(const ParsedSchema *schema, Bytes payload)
{
    Buffer text = {0};
    json_object *document = NULL;
    Error err;
    if (language_protobuf.print_document(schema, payload, &fuzz_arena, &text, &err) != STATUS_OK)
        fuzz_check_error(&err);
    else if (json_document_parse(buffer_bytes(&text), &document, &err) != STATUS_OK)
        CHECK(strstr(err.message, "deep") != NULL || strstr(err.message, "NUL char") != NULL);
    text.length = 0;
    if (document != NULL && language_protobuf.read_document(schema, NULL, document, &fuzz_arena,
                                                            &text, &err) != STATUS_OK)
        fuzz_check_error(&err);
    json_object_put(document);
    buffer_free(&text);
}
