#include "tests/fuzz/json_language.h"

#include "runtime/formats/json_document.h"
#include "tests/fuzz/fuzz.h"

/* Declared columns, which need not agree with the schema. */
static const char *const declarations[] = {
    "a STRING, b BIGINT, c DOUBLE, d DECIMAL(30, 2), e TIMESTAMP, f BYTES",
    "a INT, b DATE, c TIME, d BOOLEAN, e DECIMAL(6, 2), f STRING",
    "a ARRAY<STRING>, b MAP<STRING, DOUBLE>, c STRUCT<a STRING, b STRUCT<a INT>>, "
    "d STRUCT<`int` INT, `string` STRING, r STRUCT<a INT>>, "
    "e STRUCT<connect_union_field_0 STRING, connect_union_field_1 BIGINT>",
    "a STRING",
};

typedef struct Subject {
    const SchemaLanguage *language;
    const ParsedSchema *schema;
} Subject;

static bool succeeded(Status status, const Error *err)
{
    if (status != STATUS_OK)
        fuzz_check_error(err);
    return status == STATUS_OK;
}

/* For what can fail only at one of the limits: on size, on depth, and on NUL in a member's name. */
static bool is_within_limits(Status status, const Error *err)
{
    if (succeeded(status, err))
        return true;
    CHECK(strstr(err->message, "too ") != NULL || strstr(err->message, "more than") != NULL ||
          strstr(err->message, "a NUL character") != NULL);
    return false;
}

static Bytes keep(Buffer *buffer)
{
    Bytes bytes = arena_copy_bytes(&fuzz_arena, buffer_bytes(buffer));
    buffer_free(buffer);
    return bytes;
}

static const char *take_text(Bytes *input)
{
    Bytes text = {input->data, strnlen(input->data, input->length)};
    *input = bytes_after(*input, text.length + (text.length < input->length));
    return arena_copy_bytes(&fuzz_arena, text).data;
}

static Bytes canonical_text(Subject subject)
{
    Buffer text = {0};
    subject.language->print_canonical(subject.schema, &text);
    return keep(&text);
}

static void check_canonical(Subject subject, SchemaText text)
{
    Bytes canonical = canonical_text(subject);
    text.text = canonical.data;
    Error err;
    if (succeeded(subject.language->parse(&text, &fuzz_arena, &subject.schema, &err), &err))
        CHECK(bytes_equal(canonical, canonical_text(subject)));
}

static void check_versions(Subject subject, const SchemaText *older_text)
{
    const SchemaLanguage *language = subject.language;
    Error err;
    is_within_limits(language->check_backward(subject.schema, subject.schema, &err), &err);
    const ParsedSchema *older;
    if (succeeded(language->parse(older_text, &fuzz_arena, &older, &err), &err))
        succeeded(language->check_backward(subject.schema, older, &err), &err);
}

static const Value *decode(Subject subject, const FormatSpec *spec, Schema columns,
                           const bool *needed, Bytes payload)
{
    Codec *decoder;
    Error err;
    if (!succeeded(subject.language->compile_decoder(subject.schema, spec, columns, needed,
                                                     &fuzz_arena, &decoder, &err),
                   &err))
        return NULL;
    return fuzz_decode(decoder, columns, payload);
}

static Status encode(Subject subject, const FormatSpec *spec, Schema columns, const Value *row,
                     Bytes *payload, Error *err)
{
    Codec *encoder;
    TRY(subject.language->compile_encoder(subject.schema, spec, columns, &fuzz_arena, &encoder,
                                          err));
    Buffer out = {0};
    Status status = encoder->encode(encoder, row, &out, err);
    *payload = keep(&out);
    return status;
}

static Status print_document(Subject subject, Bytes payload, Error *err)
{
    Buffer out = {0};
    Status status =
        subject.language->print_document(subject.schema, payload, &fuzz_arena, &out, err);
    Bytes text = keep(&out);
    TRY(status);
    json_object *document;
    is_within_limits(json_document_parse(text, &document, err), err);
    json_object_put(document);
    return STATUS_OK;
}

/* Any row must survive the schema that is generated for its columns. */
static void check_round_trip(Subject subject, const FormatSpec *spec, Schema columns,
                             const Value *row)
{
    Buffer out = {0};
    Error err;
    Status status = subject.language->generate(spec, columns, "S", &out, &err);
    SchemaText text = {.text = keep(&out).data};
    Bytes payload = {0};
    if (!succeeded(status, &err) ||
        !is_within_limits(subject.language->parse(&text, &fuzz_arena, &subject.schema, &err),
                          &err) ||
        !is_within_limits(encode(subject, spec, columns, row, &payload, &err), &err))
        return;
    const Value *again = decode(subject, spec, columns, NULL, payload);
    CHECK(again != NULL);
    fuzz_check_same_row(columns, row, again);
}

static void check_columns(Subject subject, Schema columns, bool unwrapped, Bytes payload)
{
    FormatSpec spec = {.unwrapped = unwrapped};
    const Value *row = decode(subject, &spec, columns, NULL, payload);
    const bool *none_needed = ARENA_ARRAY(&fuzz_arena, bool, columns.count);
    CHECK((row == NULL) == (decode(subject, &spec, columns, none_needed, payload) == NULL));
    if (row == NULL || (unwrapped && !row[0].present))
        return;
    check_round_trip(subject, &spec, columns, row);
    Error err;
    if (succeeded(encode(subject, &spec, columns, row, &payload, &err), &err))
        is_within_limits(print_document(subject, payload, &err), &err);
}

static void check_inferred_columns(Subject subject, Bytes payload)
{
    const Type *type;
    Error err;
    if (!succeeded(subject.language->infer_type(subject.schema, &(FormatSpec){0}, &fuzz_arena,
                                                &type, &err),
                   &err))
        return;
    Column *columns = ARENA_ARRAY(&fuzz_arena, Column, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        columns[i] = (Column){.name = type->fields[i].name, .type = type->fields[i].type};
    if (type->field_count > 0)
        check_columns(subject, (Schema){columns, type->field_count}, false, payload);
    else
        check_columns(subject, (Schema){&(Column){.name = "V", .type = type}, 1}, true, payload);
}

static void check_payload(Subject subject, Bytes payload)
{
    check_inferred_columns(subject, payload);
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        Schema columns = fuzz_columns(declarations[i]);
        check_columns(subject, columns, columns.count == 1, payload);
    }
}

static void check_document(Subject subject, Bytes text)
{
    json_object *document;
    Error err;
    if (json_document_parse(text, &document, &err) != STATUS_OK || document == NULL)
        return;
    Buffer out = {0};
    Status status =
        subject.language->read_document(subject.schema, NULL, document, &fuzz_arena, &out, &err);
    json_object_put(document);
    Bytes payload = keep(&out);
    if (succeeded(status, &err) && is_within_limits(print_document(subject, payload, &err), &err))
        check_payload(subject, payload);
}

void fuzz_json_language(const SchemaLanguage *language, Bytes input)
{
    SchemaText text = {.text = take_text(&input)};
    SchemaText other = {.text = take_text(&input)};
    text.imports = &(SchemaImport){"other", &other};
    text.import_count = other.text[0] != '\0';
    Subject subject = {.language = language};
    Error err;
    if (!succeeded(language->parse(&text, &fuzz_arena, &subject.schema, &err), &err))
        return;
    check_canonical(subject, text);
    check_versions(subject, &other);
    check_payload(subject, input);
    succeeded(print_document(subject, input, &err), &err);
    check_document(subject, input);
}
