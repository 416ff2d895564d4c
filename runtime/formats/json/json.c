/* The JSON format: an object with a member for each column, or a lone column by itself. */
#include "runtime/formats/format.h"
#include "runtime/formats/json/decoder.h"
#include "runtime/formats/json/scanner.h"
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/schema_support.h"

enum {
    PREFIX_BLOCK_BYTES = 16
};

typedef struct JsonCodec {
    Codec base;
    JsonDecoder *decoder;
    Schema columns;
    /* What precedes each column, such as `,"PRICE":`. Each is padded to whole blocks, since
     * copying a fixed size needs no call. */
    Bytes *prefixes;
} JsonCodec;

static Status decode(Codec *codec, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                     Error *err)
{
    return json_decode(((JsonCodec *)codec)->decoder, bytes, scratch, columns, is_null, err);
}

static void append_prefix(Buffer *out, Bytes prefix)
{
    char *end = buffer_reserve(out, prefix.length + PREFIX_BLOCK_BYTES);
    out->length += prefix.length;
    for (size_t i = 0; i < prefix.length; i += PREFIX_BLOCK_BYTES)
        memcpy(end + i, prefix.data + i, PREFIX_BLOCK_BYTES);
}

static Status encode_wrapped(Codec *base, const Value *columns, Buffer *out, Error *err)
{
    (void)err;
    const JsonCodec *codec = (JsonCodec *)base;
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < codec->columns.count; i++) {
        append_prefix(out, codec->prefixes[i]);
        json_write_value(out, codec->columns.columns[i].type, columns[i], JSON_STYLE_RECORD);
    }
    buffer_append_byte(out, '}');
    return STATUS_OK;
}

static Status encode_unwrapped(Codec *base, const Value *columns, Buffer *out, Error *err)
{
    (void)err;
    const JsonCodec *codec = (JsonCodec *)base;
    json_write_value(out, codec->columns.columns[0].type, columns[0], JSON_STYLE_RECORD);
    return STATUS_OK;
}

static Bytes make_prefix(const char *name, bool is_first, Arena *arena)
{
    Buffer text = {0};
    buffer_append_text(&text, is_first ? "" : ",");
    json_write_string(&text, bytes_of(name), JSON_STYLE_RECORD);
    buffer_append_byte(&text, ':');
    char *padded = ARENA_ARRAY(arena, char, text.length + PREFIX_BLOCK_BYTES);
    Bytes prefix = {memcpy(padded, text.data, text.length), text.length};
    buffer_free(&text);
    return prefix;
}

static Codec *compile(const FormatSpec *spec, Schema columns, const bool *needed, Arena *arena)
{
    bool unwrapped = spec->unwrapped && columns.count == 1;
    JsonCodec *codec = ARENA_NEW(arena, JsonCodec);
    codec->base =
        (Codec){.decode = decode, .encode = unwrapped ? encode_unwrapped : encode_wrapped};
    codec->decoder = json_decoder_new(columns, unwrapped, needed, arena);
    codec->columns = columns;
    codec->prefixes = ARENA_ARRAY(arena, Bytes, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        codec->prefixes[i] = make_prefix(columns.columns[i].name, i == 0, arena);
    return &codec->base;
}

static Status check_columns(const FormatSpec *spec, Schema columns, Error *err)
{
    (void)spec;
    return schema_check_map_keys("JSON", columns, err);
}

static Status read_document(const FormatSpec *spec, Schema columns, json_object *document,
                            Arena *scratch, Buffer *out, Error *err)
{
    (void)spec;
    (void)columns;
    (void)scratch;
    (void)err;
    json_document_print(out, document);
    return STATUS_OK;
}

/* Copies valid JSON without the white space between its tokens. */
static void append_on_one_line(Buffer *out, Bytes json)
{
    JsonScanner scanner = json_scanner(json);
    for (int next; (next = json_scan_peek(&scanner)) >= 0;) {
        JsonToken string;
        if (next == '"' && json_scan_value(&scanner, &string))
            buffer_append_bytes(out, string.text);
        else
            buffer_append(out, scanner.at++, 1);
    }
}

static bool print_document(const FormatSpec *spec, Schema columns, Bytes bytes, Buffer *out)
{
    (void)spec;
    (void)columns;
    JsonScanner scanner = json_scanner(bytes);
    JsonToken document;
    if (!json_scan_value(&scanner, &document) || !json_scan_finish(&scanner))
        return false;
    append_on_one_line(out, document.text);
    return true;
}

static const FormatOps ops = {
    .compile = compile,
    .read_document = read_document,
    .print_document = print_document,
};

const FormatDef format_json = {
    .name = "JSON",
    .can_wrap = true,
    .can_unwrap = true,
    .check_columns = check_columns,
    .ops = &ops,
};
