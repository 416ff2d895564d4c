#include "tests/unit/language_fixture.h"

#include "parser/parser.h"
#include "planner/typing.h"
#include "runtime/formats/json_document.h"

const SchemaLanguage *tested_language;

static const char *replaced(const char *text, char old, char new)
{
    char *copy = (char *)arena_copy_text(&format_arena, text);
    for (char *at = copy; (at = strchr(at, old)) != NULL;)
        *at = new;
    return copy;
}

const char *with_quotes(const char *text)
{
    return replaced(text, '\'', '"');
}

const char *with_apostrophes(const char *text)
{
    return replaced(text, '"', '\'');
}

static Bytes take_result(Status status, Buffer *out, const Error *err)
{
    size_t length = out->length;
    const char *text = take_text(out);
    return status == STATUS_OK ? (Bytes){text, length} : bytes_of(with_apostrophes(err->message));
}

const ParsedSchema *parsed_schema(const char *text)
{
    SchemaText *source = ARENA_NEW(&format_arena, SchemaText);
    source->text = with_quotes(text);
    const ParsedSchema *schema;
    Error err;
    ASSERT_OK(tested_language->parse(source, &format_arena, &schema, &err), &err);
    return schema;
}

static bool is_type_alone(const char *declaration)
{
    return declaration[strcspn(declaration, " <(")] != ' ';
}

Schema declared_columns(const char *declaration)
{
    const char *sql = arena_format(&format_arena, "CREATE TYPE t AS STRUCT<%s%s>;",
                                   is_type_alone(declaration) ? "v " : "", declaration);
    const AstStatement *statement;
    const Type *type;
    Error err;
    ASSERT_OK(parse_statement(bytes_of(sql), &format_arena, &statement, &err), &err);
    ASSERT_OK(typer_resolve_type(&format_arena, statement->type, &type, &err), &err);
    return schema_of_fields(type->fields, type->field_count);
}

const char *show_inferred(const char *schema, const SchemaImport *imports, size_t import_count)
{
    SchemaText text = {with_quotes(schema), imports, import_count};
    const ParsedSchema *parsed;
    const Type *type;
    Error err;
    if (tested_language->parse(&text, &format_arena, &parsed, &err) != STATUS_OK ||
        tested_language->infer_type(parsed, &(FormatSpec){0}, &format_arena, &type, &err) !=
            STATUS_OK)
        return with_apostrophes(err.message);
    Buffer shown = {0};
    for (const char *at = type_text(&format_arena, type); *at != '\0'; at++)
        buffer_append(&shown, at, *at != '`');
    return take_text(&shown);
}

const char *show_generated(const char *declaration)
{
    FormatSpec spec = {.unwrapped = is_type_alone(declaration)};
    Buffer out = {0};
    Error err;
    Status status =
        tested_language->generate(&spec, declared_columns(declaration), "S", &out, &err);
    return with_apostrophes(take_result(status, &out, &err).data);
}

const char *show_canonical(const char *schema)
{
    Buffer out = {0};
    tested_language->print_canonical(parsed_schema(schema), &out);
    return with_apostrophes(take_text(&out));
}

const char *show_compatibility(const char *newer, const char *older)
{
    Error err;
    if (tested_language->check_backward(parsed_schema(newer), parsed_schema(older), &err) !=
        STATUS_OK)
        return with_apostrophes(err.message);
    return "compatible";
}

const char *show_read(const char *schema, const char *declaration, Bytes payload)
{
    FormatSpec spec = {.unwrapped = is_type_alone(declaration)};
    Schema columns = declared_columns(declaration);
    const ParsedSchema *writer = parsed_schema(schema);
    const bool *needs[] = {NULL, ARENA_ARRAY(&format_arena, bool, columns.count)};
    Value *row = ARENA_ARRAY(&format_arena, Value, columns.count);
    Codec *decoders[COUNT_OF(needs)];
    Status verdicts[COUNT_OF(needs)];
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        Error err;
        bool is_null;
        if (tested_language->compile_decoder(writer, &spec, columns, needs[i], &format_arena,
                                             &decoders[i], &err) != STATUS_OK)
            return with_apostrophes(err.message);
        verdicts[i] = decoders[i]->decode(decoders[i], payload, &format_arena, row, &is_null, &err);
    }
    ck_assert_int_eq(verdicts[0], verdicts[1]);
    return with_apostrophes(show_decoded(decoders[0], columns, payload));
}

Bytes written_row(const char *schema, const char *declaration, const char *row)
{
    FormatSpec spec = {.unwrapped = is_type_alone(declaration)};
    Schema columns = declared_columns(declaration);
    Codec *json = codec_for(&format_json, columns, spec.unwrapped, NULL);
    Value *values = ARENA_ARRAY(&format_arena, Value, columns.count);
    bool is_null;
    Error err;
    ASSERT_OK(json->decode(json, bytes_of(with_quotes(row)), &format_arena, values, &is_null, &err),
              &err);
    Codec *encoder;
    Buffer out = {0};
    Status status = tested_language->compile_encoder(parsed_schema(schema), &spec, columns,
                                                     &format_arena, &encoder, &err);
    if (status == STATUS_OK)
        status = encoder->encode(encoder, values, &out, &err);
    return take_result(status, &out, &err);
}

static Bytes payload_of(const ParsedSchema *schema, Bytes text)
{
    json_object *document;
    Error err;
    ASSERT_OK(json_document_parse(text, &document, &err), &err);
    Buffer out = {0};
    Status status =
        tested_language->read_document(schema, NULL, document, &format_arena, &out, &err);
    json_object_put(document);
    return take_result(status, &out, &err);
}

static Bytes document_of(const ParsedSchema *schema, Bytes payload)
{
    Buffer out = {0};
    Error err;
    Status status = tested_language->print_document(schema, payload, &format_arena, &out, &err);
    return take_result(status, &out, &err);
}

Bytes written_document(const char *schema, const char *document)
{
    return payload_of(parsed_schema(schema), bytes_of(with_quotes(document)));
}

const char *show_document(const char *schema, Bytes payload)
{
    return with_apostrophes(document_of(parsed_schema(schema), payload).data);
}

/* Properties */

typedef struct Sample {
    FormatSpec spec;
    Schema columns;
    const ParsedSchema *schema;
    Codec *encoder;
} Sample;

/* Names that Avro does not allow become ones that it does. */
static const Type *with_plain_names(const Type *type)
{
    Type *copy = ARENA_NEW(&format_arena, Type);
    *copy = *type;
    if (type->element != NULL)
        copy->element = with_plain_names(type->element);
    TypeField *fields = ARENA_ARRAY(&format_arena, TypeField, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i].name =
            replaced(replaced(replaced(type->fields[i].name, ' ', '_'), '"', '_'), '\t', '_');
        fields[i].type = with_plain_names(type->fields[i].type);
    }
    copy->fields = fields;
    return copy;
}

static Sample random_sample(uint64_t *seed, bool unwrapped)
{
    const Type *type = struct_of_schema(random_schema(seed, 2, false));
    if (tested_language == &language_avro)
        type = with_plain_names(type);
    Sample sample = {
        .spec.unwrapped = unwrapped,
        .columns = schema_of_fields(type->fields, unwrapped ? 1 : type->field_count),
    };
    Buffer text = {0};
    Error err;
    ASSERT_OK(tested_language->generate(&sample.spec, sample.columns, "S", &text, &err), &err);
    sample.schema = parsed_schema(take_text(&text));
    ASSERT_OK(tested_language->compile_encoder(sample.schema, &sample.spec, sample.columns,
                                               &format_arena, &sample.encoder, &err),
              &err);
    return sample;
}

static void require_read(const Sample *sample, Schema columns, const bool *needed, Bytes payload,
                         const Value *expected)
{
    Codec *decoder;
    Error err;
    ASSERT_OK(tested_language->compile_decoder(sample->schema, &sample->spec, columns, needed,
                                               &format_arena, &decoder, &err),
              &err);
    char *copy = exact_copy(payload);
    Value *row = ARENA_ARRAY(&format_arena, Value, columns.count);
    bool is_null;
    ASSERT_OK(
        decoder->decode(decoder, (Bytes){copy, payload.length}, &format_arena, row, &is_null, &err),
        &err);
    REQUIRE(!is_null, "%s came back as a null record", show_row(columns, expected));
    require_same_row(columns, expected, row);
    free(copy);
}

static void require_same_type(const Sample *sample)
{
    const Type *expected = sample->spec.unwrapped ? sample->columns.columns[0].type
                                                  : struct_of_schema(sample->columns);
    const Type *inferred;
    Error err;
    ASSERT_OK(
        tested_language->infer_type(sample->schema, &sample->spec, &format_arena, &inferred, &err),
        &err);
    REQUIRE(type_equal(expected, inferred), "%.900s is inferred as %.900s",
            type_text(&format_arena, expected), type_text(&format_arena, inferred));
}

void require_round_trips(uint64_t seed)
{
    for (int i = 0; i < 600; i++) {
        Sample sample = random_sample(&seed, i % 2 == 0);
        require_same_type(&sample);
        for (int j = 0; j < 3; j++) {
            Value *row = random_row(&seed, sample.columns);
            if (sample.spec.unwrapped && !row[0].present)
                continue;
            Bytes payload = encoded(sample.encoder, row);
            require_read(&sample, sample.columns, NULL, payload, row);
            Bytes document = document_of(sample.schema, payload);
            if (strstr(document.data, "\\u0000") == NULL) /* No member's name can hold that. */
                require_read(&sample, sample.columns, NULL, payload_of(sample.schema, document),
                             row);
        }
        arena_reset(&format_arena);
    }
}

void require_projections(uint64_t seed)
{
    for (int i = 0; i < 300; i++) {
        Sample sample = random_sample(&seed, false);
        Value *row = random_row(&seed, sample.columns);
        size_t most = sample.columns.count + 1;
        Column *columns = ARENA_ARRAY(&format_arena, Column, most);
        bool *needed = ARENA_ARRAY(&format_arena, bool, most);
        Value *expected = ARENA_ARRAY(&format_arena, Value, most);
        columns[0] = (Column){.name = "ADDED", .type = random_scalar_type(&seed)};
        needed[0] = true;
        size_t count = 1;
        for (size_t j = sample.columns.count; j-- > 0;) {
            if (random_below(&seed, 2) == 0)
                continue;
            columns[count] = sample.columns.columns[j];
            needed[count] = random_below(&seed, 3) > 0;
            expected[count] = needed[count] ? row[j] : VALUE_NULL;
            count++;
        }
        require_read(&sample, (Schema){columns, count}, needed, encoded(sample.encoder, row),
                     expected);
        arena_reset(&format_arena);
    }
}
