/* The JSON format: an object with a member for each column, or a lone column by itself. */
#include "base/digits.h"
#include "runtime/formats/field.h"
#include "runtime/formats/format.h"
#include "runtime/formats/json/decoder.h"
#include "runtime/formats/json/scanner.h"
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/schema_support.h"

enum {
    PREFIX_BLOCK_BYTES = 16
};

typedef struct Member {
    /* What precedes the value, such as `,"PRICE":`. It is padded to whole blocks, since copying a
     * fixed size needs no call. */
    Bytes prefix;
    const Type *type;
    bool is_integer;
    bool is_string;
} Member;

typedef struct JsonCodec {
    Codec base;
    JsonDecoder *decoder;
    Member *members; /* For each column. */
    size_t member_count;
} JsonCodec;

static Status decode(Codec *codec, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                     Error *err)
{
    return json_decode(((JsonCodec *)codec)->decoder, bytes, scratch, columns, is_null, err);
}

/* Integers and strings with nothing to escape are written here, and the rest by the writer. */
static inline void append_member(Buffer *out, const Member *member, Value value)
{
    Bytes text = member->is_string && value.present ? value_bytes(value) : BYTES_ABSENT;
    size_t room = member->prefix.length + PREFIX_BLOCK_BYTES + DIGITS_ROOM + text.length;
    char *end = buffer_reserve(out, room);
    for (size_t i = 0; i < member->prefix.length; i += PREFIX_BLOCK_BYTES)
        memcpy(end + i, member->prefix.data + i, PREFIX_BLOCK_BYTES);
    end += member->prefix.length;

    const char *text_end = text.length > 0 ? text.data + text.length : NULL;
    if (member->is_integer && value.present) {
        out->length = (size_t)(digits_write_signed(end, value.integer) - out->data);
    } else if (text_end != NULL && json_skip_plain(text.data, text_end) == text_end) {
        *end++ = '"';
        end = mempcpy(end, text.data, text.length);
        *end++ = '"';
        out->length = (size_t)(end - out->data);
    } else {
        out->length = (size_t)(end - out->data);
        json_write_value(out, member->type, value, JSON_STYLE_RECORD);
    }
}

static Status encode_wrapped(Codec *base, const Value *columns, Buffer *out, Error *err)
{
    (void)err;
    const JsonCodec *codec = (JsonCodec *)base;
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < codec->member_count; i++)
        append_member(out, &codec->members[i], columns[i]);
    buffer_append_byte(out, '}');
    return STATUS_OK;
}

static Status encode_unwrapped(Codec *base, const Value *columns, Buffer *out, Error *err)
{
    (void)err;
    json_write_value(out, ((JsonCodec *)base)->members[0].type, columns[0], JSON_STYLE_RECORD);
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
    codec->members = ARENA_ARRAY(arena, Member, columns.count);
    codec->member_count = columns.count;
    for (size_t i = 0; i < columns.count; i++) {
        const Type *type = columns.columns[i].type;
        codec->members[i] = (Member){
            .prefix = make_prefix(columns.columns[i].name, i == 0, arena),
            .type = type,
            .is_integer = field_is_integer(type->kind),
            .is_string = type->kind == TYPE_STRING,
        };
    }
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
