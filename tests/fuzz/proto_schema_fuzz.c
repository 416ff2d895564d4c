/* An input is a choice of form and a schema. A text may be followed by a second schema and a
 * payload, with a zero byte before each; the second serves as the import "other" and as an older
 * version. A descriptor is a payload's length in one byte, the payload, and the bytes that are put
 * in base64 here. */
#include "base/base64.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/protobuf_checks.h"

static Bytes take(Bytes *input, size_t length)
{
    Bytes taken = {input->data, length < input->length ? length : input->length};
    *input = bytes_after(*input, taken.length);
    return arena_copy_bytes(&fuzz_arena, taken);
}

static const char *take_text(Bytes *input)
{
    Bytes text = take(input, strnlen(input->data, input->length));
    take(input, 1);
    return text.data;
}

static const ParsedSchema *parse(const SchemaText *text)
{
    const ParsedSchema *schema;
    Error err;
    if (language_protobuf.parse(text, &fuzz_arena, &schema, &err) == STATUS_OK)
        return schema;
    fuzz_check_error(&err);
    return NULL;
}

static void check_schema(const SchemaText *text, const SchemaText *older_text, Bytes payload)
{
    const ParsedSchema *schema = parse(text);
    if (schema == NULL)
        return;
    Buffer canonical = {0};
    language_protobuf.print_canonical(schema, &canonical);
    CHECK(strlen(buffer_text(&canonical)) == canonical.length);
    buffer_free(&canonical);

    Error err;
    CHECK(language_protobuf.check_backward(schema, schema, &err) == STATUS_OK);
    const ParsedSchema *older = parse(older_text);
    if (older != NULL && language_protobuf.check_backward(schema, older, &err) != STATUS_OK)
        fuzz_check_error(&err);

    Schema columns = fuzz_protobuf_infer(schema, &fuzz_arena);
    if (columns.count > 0) {
        ProtobufCodecs codecs = fuzz_protobuf_compile(schema, columns, &fuzz_arena);
        fuzz_protobuf_row(&codecs, payload);
    }
    fuzz_protobuf_document(schema, payload);
}

void fuzz_input(Bytes input)
{
    if (fuzz_take_choice(&input, 2) == 0) {
        SchemaText text = {.text = take_text(&input)};
        SchemaText other = {.text = take_text(&input)};
        text.imports = &(SchemaImport){"other", &other};
        text.import_count = 1;
        check_schema(&text, &other, input);
        return;
    }
    Bytes payload = take(&input, (uint8_t)take(&input, 1).data[0]);
    Buffer base64 = {0};
    base64_encode(&base64, input);
    check_schema(&(SchemaText){.text = buffer_text(&base64)}, &(SchemaText){.text = ""}, payload);
    buffer_free(&base64);
}
