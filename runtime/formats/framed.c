#include "runtime/formats/framed.h"

#include <endian.h>
#include <inttypes.h>

#include "base/check.h"
#include "base/utf8.h"
#include "runtime/formats/recognize.h"
#include "runtime/formats/schema_cache.h"

/* For the records of one schema. */
typedef struct Decoder {
    int32_t id;
    Codec *codec; /* NULL if they cannot be read, because of `failure`. */
    const Error *failure;
} Decoder;

typedef struct Framed {
    Codec base;
    FormatSpec spec;
    Schema columns;
    const bool *needed;
    SchemaCache *schemas;
    Arena *arena;
    VECTOR(Decoder) decoders;
    Codec *encoder; /* NULL until the first row. */
} Framed;

static inline bool take_frame(Bytes *bytes, int32_t *id)
{
    if (!recognize_frame(*bytes))
        return false;
    uint32_t big_endian;
    memcpy(&big_endian, bytes->data + 1, sizeof big_endian);
    *id = (int32_t)be32toh(big_endian);
    *bytes = bytes_after(*bytes, RECOGNIZE_FRAME_BYTES);
    return *id > 0;
}

static void append_frame(Buffer *out, int32_t id)
{
    uint32_t big_endian = htobe32((uint32_t)id);
    buffer_append_byte(out, 0);
    buffer_append(out, &big_endian, sizeof big_endian);
}

static Status refuse_unframed(Bytes bytes, Error *err)
{
    error_fill(err, ERROR_RECORD, (Span){0}, "%s does not start with a schema registry's id",
               bytes.length > 0 ? utf8_excerpt(bytes).text : "an empty text");
    if (recognize_json(bytes)) {
        error_fill_context(err, "it looks like plain JSON");
        return error_hint(err, "If the topic holds plain JSON, declare its format as 'JSON'.");
    }
    if (bytes.length > 0 && bytes.data[0] != 0 && utf8_is_valid(bytes)) {
        error_fill_context(err, "it looks like plain text");
        return error_hint(err, "The formats for text are 'KAFKA' and 'DELIMITED'.");
    }
    return STATUS_ERROR;
}

static Status blame_payload(int32_t id, Error *err)
{
    err->kind = ERROR_RECORD;
    return error_wrap(err, "schema %" PRId32, id);
}

static Status compile_decoder(Framed *framed, const LoadedSchema *writer, Codec **codec, Error *err)
{
    if (schema_check_format(writer, framed->spec.format, err) != STATUS_OK) {
        err->kind = ERROR_RECORD;
        return STATUS_ERROR;
    }
    if (writer->language->compile_decoder(writer->parsed, &framed->spec, framed->columns,
                                          framed->needed, framed->arena, codec, err) != STATUS_OK)
        return blame_payload(writer->id, err);
    return STATUS_OK;
}

static Status add_decoder(Framed *framed, int32_t id, Error *err)
{
    CHECK(framed->schemas != NULL);
    const LoadedSchema *writer;
    TRY(schema_cache_find(framed->schemas, id, &writer, err));
    Decoder decoder = {.id = id};
    if (compile_decoder(framed, writer, &decoder.codec, err) != STATUS_OK) {
        Error *failure = ARENA_NEW(framed->arena, Error);
        *failure = *err;
        decoder = (Decoder){.id = id, .failure = failure};
    }
    VECTOR_PUSH_IN(framed->arena, &framed->decoders, decoder);
    return STATUS_OK;
}

static Status decode(Codec *codec, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                     Error *err)
{
    Framed *framed = (Framed *)codec;
    Bytes payload = bytes;
    int32_t id;
    if (!take_frame(&payload, &id))
        return refuse_unframed(bytes, err);
    /* From the end, since a topic's newest schema is its most likely. */
    size_t count = framed->decoders.count;
    while (count > 0 && framed->decoders.items[count - 1].id != id)
        count--;
    if (count == 0) {
        TRY(add_decoder(framed, id, err));
        count = framed->decoders.count;
    }
    const Decoder *decoder = &framed->decoders.items[count - 1];
    if (decoder->codec == NULL) {
        *err = *decoder->failure;
        return STATUS_ERROR;
    }
    if (decoder->codec->decode(decoder->codec, payload, scratch, columns, is_null, err) !=
        STATUS_OK)
        return blame_payload(id, err);
    return STATUS_OK;
}

static Status encode(Codec *codec, const Value *columns, Buffer *out, Error *err)
{
    Framed *framed = (Framed *)codec;
    const LoadedSchema *writer = framed->spec.writer;
    if (writer == NULL)
        return error_set(err, ERROR_INTERNAL, "no schema was chosen to write with");
    if (framed->encoder == NULL) {
        Codec *encoder;
        if (writer->language->compile_encoder(writer->parsed, &framed->spec, framed->columns,
                                              framed->arena, &encoder, err) != STATUS_OK)
            return blame_payload(writer->id, err);
        framed->encoder = encoder;
    }
    append_frame(out, writer->id);
    if (framed->encoder->encode(framed->encoder, columns, out, err) != STATUS_OK)
        return blame_payload(writer->id, err);
    return STATUS_OK;
}

Codec *framed_compile(const FormatSpec *spec, Schema columns, const bool *needed,
                      SchemaCache *schemas, Arena *arena)
{
    if (columns.count == 0)
        return format_none.ops->compile(spec, columns, needed, arena);
    Framed *framed = ARENA_NEW(arena, Framed);
    *framed = (Framed){{decode, encode}, *spec, columns, needed, schemas, arena};
    return &framed->base;
}

Status framed_read_document(const FormatSpec *spec, struct json_object *document, Arena *scratch,
                            Buffer *out, Error *err)
{
    const LoadedSchema *writer = spec->writer;
    CHECK(writer != NULL);
    append_frame(out, writer->id);
    if (writer->language->read_document(writer->parsed, spec->full_name, document, scratch, out,
                                        err) != STATUS_OK)
        return blame_payload(writer->id, err);
    return STATUS_OK;
}

Status framed_print_document(SchemaCache *schemas, Bytes bytes, Buffer *out,
                             const char **format_name, Error *err)
{
    Bytes payload = bytes;
    int32_t id;
    if (!take_frame(&payload, &id))
        return refuse_unframed(bytes, err);
    const LoadedSchema *schema;
    TRY(schema_cache_await(schemas, id, &schema, err));
    *format_name = schema->language->format_name;
    size_t start = out->length;
    Arena scratch = {0};
    Status status = schema->language->print_document(schema->parsed, payload, &scratch, out, err);
    arena_free(&scratch);
    if (status == STATUS_OK)
        return STATUS_OK;
    out->length = start;
    return blame_payload(id, err);
}
