/* protobuf.c: the two formats that hold Protocol Buffers. README.md maps the folder. A PROTOBUF
 * payload is the indexes of a message in its schema, and then the message. PROTOBUF_NOSR is a bare
 * message, under the schema that would be generated for the columns. */
#include "base/check.h"
#include "runtime/formats/protobuf/compatibility.h"
#include "runtime/formats/protobuf/decoder.h"
#include "runtime/formats/protobuf/document.h"
#include "runtime/formats/protobuf/encoder.h"
#include "runtime/formats/protobuf/generate.h"
#include "runtime/formats/protobuf/indexes.h"
#include "runtime/formats/protobuf/infer.h"
#include "runtime/formats/protobuf/link.h"
#include "runtime/formats/protobuf/print.h"
#include "runtime/formats/recognize.h"
#include "runtime/formats/schema_language.h"
#include "runtime/formats/schema_support.h"

/* How records of one message are read. */
typedef struct Reader {
    const MessageReader *compiled; /* NULL if they cannot be, because of `failure`. */
    const char *failure;
} Reader;

typedef struct ProtobufCodec {
    Codec base;
    const ProtoSchema *schema;
    Reader *readers; /* By message id. */
    VECTOR(size_t) unneeded;
    const MessageWriter *writer;
    Bytes indexes; /* What is written before each message. */
} ProtobufCodec;

static inline Status read_columns(const ProtobufCodec *codec, const MessageReader *reader,
                                  Bytes bytes, Arena *scratch, Value *columns, Error *err)
{
    TRY(proto_read(reader, bytes, scratch, columns, err));
    for (size_t i = 0; i < codec->unneeded.count; i++)
        columns[codec->unneeded.items[i]] = VALUE_NULL;
    return STATUS_OK;
}

static Status decode_indexed(Codec *base, Bytes bytes, Arena *scratch, Value *columns,
                             bool *is_null, Error *err)
{
    const ProtobufCodec *codec = (ProtobufCodec *)base;
    *is_null = false;
    const ProtoMessage *message;
    TRY(proto_take_indexes(codec->schema, &bytes, &message, err));
    const Reader *reader = &codec->readers[message->id];
    if (reader->compiled == NULL)
        return error_set(err, ERROR_RECORD, "%s", reader->failure);
    return read_columns(codec, reader->compiled, bytes, scratch, columns, err);
}

static Status decode_bare(Codec *base, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                          Error *err)
{
    const ProtobufCodec *codec = (ProtobufCodec *)base;
    *is_null = false;
    if (read_columns(codec, codec->readers[0].compiled, bytes, scratch, columns, err) == STATUS_OK)
        return STATUS_OK;
    if (recognize_frame(bytes))
        return recognize_refuse_other_than_text(bytes, format_protobuf_nosr.name, err);
    if (!recognize_json(bytes))
        return STATUS_ERROR;
    error_fill_context(err, "it looks like plain JSON");
    return error_hint(err, "If the topic holds plain JSON, declare its format as 'JSON'.");
}

static Status encode(Codec *base, const Value *columns, Buffer *out, Error *err)
{
    const ProtobufCodec *codec = (ProtobufCodec *)base;
    buffer_append_bytes(out, codec->indexes);
    return proto_write(codec->writer, columns, out, err);
}

/* A record may be any of the schema's messages, and those that do not suit the columns are a
 * failure only if they come. */
static ProtobufCodec *reading_codec(const ProtoSchema *schema, size_t message_count, Schema columns,
                                    const bool *needed, Arena *arena)
{
    ProtobufCodec *codec = ARENA_NEW(arena, ProtobufCodec);
    codec->schema = schema;
    codec->readers = ARENA_ARRAY(arena, Reader, message_count);
    const Type *type = schema_payload_type(columns, false, arena);
    for (size_t id = 0; id < message_count; id++) {
        const MessageReader *reader;
        Error err;
        if (proto_reader_compile(schema, schema->messages.items[id], type, arena, &reader, &err) ==
            STATUS_OK)
            codec->readers[id].compiled = reader;
        else
            codec->readers[id].failure = arena_copy_text(arena, err.message);
    }
    for (size_t i = 0; needed != NULL && i < columns.count; i++) {
        if (!needed[i])
            VECTOR_PUSH_IN(arena, &codec->unneeded, i);
    }
    return codec;
}

/* PROTOBUF */

static const ProtoSchema *own(const ParsedSchema *schema)
{
    return (const ProtoSchema *)schema;
}

static Status parse(const SchemaText *text, Arena *arena, const ParsedSchema **parsed, Error *err)
{
    const ProtoSchema *schema;
    TRY(proto_schema_load(text, arena, &schema, err));
    *parsed = (const ParsedSchema *)schema;
    return STATUS_OK;
}

static void print_canonical(const ParsedSchema *schema, Buffer *out)
{
    proto_print(own(schema)->file, out);
}

static Status check_backward(const ParsedSchema *newer, const ParsedSchema *older, Error *err)
{
    return proto_check_backward(own(newer), own(older), err);
}

static Status infer_type(const ParsedSchema *schema, const FormatSpec *spec, Arena *arena,
                         const Type **type, Error *err)
{
    const ProtoMessage *message;
    TRY(proto_find_message(own(schema), spec->full_name, &message, err));
    return proto_infer_type(own(schema), message, arena, type, err);
}

static Status generate(const FormatSpec *spec, Schema columns, const char *source_name, Buffer *out,
                       Error *err)
{
    (void)source_name;
    return proto_generate(spec, columns, out, err);
}

static Status compile_decoder(const ParsedSchema *writer, const FormatSpec *spec, Schema columns,
                              const bool *needed, Arena *arena, Codec **decoder, Error *err)
{
    (void)spec;
    (void)err;
    ProtobufCodec *codec =
        reading_codec(own(writer), own(writer)->own_message_count, columns, needed, arena);
    codec->base.decode = decode_indexed;
    *decoder = &codec->base;
    return STATUS_OK;
}

static Status compile_encoder(const ParsedSchema *schema, const FormatSpec *spec, Schema columns,
                              Arena *arena, Codec **encoder, Error *err)
{
    ProtobufCodec *codec = ARENA_NEW(arena, ProtobufCodec);
    const ProtoMessage *message;
    TRY(proto_find_message(own(schema), spec->full_name, &message, err));
    TRY(proto_writer_compile(own(schema), message, schema_payload_type(columns, false, arena),
                             arena, &codec->writer, err));
    Buffer indexes = {0};
    proto_put_indexes(&indexes, message);
    codec->indexes = arena_copy_bytes(arena, buffer_bytes(&indexes));
    buffer_free(&indexes);
    codec->base.encode = encode;
    *encoder = &codec->base;
    return STATUS_OK;
}

static Status read_indexed_document(const ParsedSchema *schema, const char *full_name,
                                    struct json_object *document, Arena *scratch, Buffer *out,
                                    Error *err)
{
    const ProtoMessage *message;
    TRY(proto_find_message(own(schema), full_name, &message, err));
    proto_put_indexes(out, message);
    return proto_read_document(own(schema), message, document, scratch, out, err);
}

static Status print_indexed_document(const ParsedSchema *schema, Bytes payload, Arena *scratch,
                                     Buffer *out, Error *err)
{
    const ProtoMessage *message;
    TRY(proto_take_indexes(own(schema), &payload, &message, err));
    return proto_print_document(own(schema), message, payload, scratch, out, err);
}

const SchemaLanguage language_protobuf = {
    .format_name = "PROTOBUF",
    .schema_type = "PROTOBUF",
    .has_nullable_representation = true,
    .check_columns = proto_check_columns,
    .parse = parse,
    .print_canonical = print_canonical,
    .check_backward = check_backward,
    .infer_type = infer_type,
    .generate = generate,
    .compile_decoder = compile_decoder,
    .compile_encoder = compile_encoder,
    .read_document = read_indexed_document,
    .print_document = print_indexed_document,
};

/* PROTOBUF_NOSR */

static Status load_generated(const FormatSpec *spec, Schema columns, Arena *arena,
                             const ProtoSchema **schema, Error *err)
{
    Buffer text = {0};
    Status status = proto_generate(spec, columns, &text, err);
    if (status == STATUS_OK)
        status = proto_schema_load(&(SchemaText){.text = buffer_text(&text)}, arena, schema, err);
    buffer_free(&text);
    return status;
}

static Status check_bare_columns(const FormatSpec *spec, Schema columns, Error *err)
{
    Arena arena = {0};
    const ProtoSchema *schema;
    Status status = load_generated(spec, columns, &arena, &schema, err);
    arena_free(&arena);
    return status;
}

/* For columns that have passed that check. Their message is the schema's first. */
static const ProtoSchema *generated_schema(const FormatSpec *spec, Schema columns, Arena *arena)
{
    const ProtoSchema *schema;
    Error err;
    CHECK(load_generated(spec, columns, arena, &schema, &err) == STATUS_OK);
    return schema;
}

static Codec *compile_bare(const FormatSpec *spec, Schema columns, const bool *needed, Arena *arena)
{
    if (columns.count == 0)
        return format_none.ops->compile(spec, columns, needed, arena);
    const ProtoSchema *schema = generated_schema(spec, columns, arena);
    ProtobufCodec *codec = reading_codec(schema, 1, columns, needed, arena);
    Error err;
    CHECK(codec->readers[0].compiled != NULL);
    CHECK(proto_writer_compile(schema, schema->messages.items[0],
                               schema_payload_type(columns, false, arena), arena, &codec->writer,
                               &err) == STATUS_OK);
    codec->base = (Codec){.decode = decode_bare, .encode = encode};
    return &codec->base;
}

static Status read_bare_document(const FormatSpec *spec, Schema columns,
                                 struct json_object *document, Arena *scratch, Buffer *out,
                                 Error *err)
{
    const ProtoSchema *schema = generated_schema(spec, columns, scratch);
    return proto_read_document(schema, schema->messages.items[0], document, scratch, out, err);
}

static bool print_bare_document(const FormatSpec *spec, Schema columns, Bytes bytes, Buffer *out)
{
    Arena scratch = {0};
    Error unused;
    const ProtoSchema *schema = generated_schema(spec, columns, &scratch);
    Status status =
        proto_print_document(schema, schema->messages.items[0], bytes, &scratch, out, &unused);
    arena_free(&scratch);
    return status == STATUS_OK;
}

static const FormatOps bare_ops = {
    .compile = compile_bare,
    .read_document = read_bare_document,
    .print_document = print_bare_document,
};

const FormatDef format_protobuf_nosr = {
    .name = "PROTOBUF_NOSR",
    .can_wrap = true,
    .has_nullable_representation = true,
    .check_columns = check_bare_columns,
    .ops = &bare_ops,
};
