/* The KAFKA format: one column as the serializers of Kafka's Java client write it. Numbers are
 * big-endian, and strings and bytes stand as they are. */
#include <math.h>

#include "base/utf8.h"
#include "base/wire.h"
#include "runtime/formats/client_json.h"
#include "runtime/formats/field.h"
#include "runtime/formats/format.h"
#include "runtime/formats/json_document.h"
#include "runtime/formats/recognize.h"

typedef struct KafkaCodec {
    Codec base;
    const Column *column; /* NULL if there is none. */
    bool needed;
} KafkaCodec;

static Status read_number(Bytes bytes, TypeKind kind, Value *value, Error *err)
{
    uint32_t narrow;
    uint64_t wide;
    if (kind == TYPE_INT && bytes.length == sizeof narrow) {
        memcpy(&narrow, bytes.data, sizeof narrow);
        *value = value_integer((int32_t)be32toh(narrow));
        return STATUS_OK;
    }
    if (kind != TYPE_INT && bytes.length == sizeof wide && wire_get_u64(&bytes, &wide)) {
        *value = value_integer((int64_t)wide); /* A DOUBLE shares these bits. */
        return STATUS_OK;
    }
    error_fill(err, ERROR_RECORD, (Span){0},
               "cannot read %s as %s: the KAFKA format expects %zu bytes, not %zu",
               utf8_excerpt(bytes).text, type_kind_name(kind),
               kind == TYPE_INT ? sizeof narrow : sizeof wide, bytes.length);
    if (recognize_frame(bytes) && bytes.length != sizeof wide) {
        const char *format_name = recognize_framed_format(bytes);
        error_fill_context(err, "it looks like %s", format_name);
        return error_hint(err, "If it is, declare its format as '%s'.", format_name);
    }
    return error_hint(err, "A number written as text needs the DELIMITED or JSON format.");
}

static Status read_value(Bytes bytes, const Type *type, Value *value, Error *err)
{
    if (type->kind != TYPE_STRING && type->kind != TYPE_BYTES)
        return read_number(bytes, type->kind, value, err);
    if (type->kind == TYPE_STRING && !utf8_is_valid(bytes))
        return field_mismatch(err, bytes, type);
    *value = value_from_bytes(bytes);
    return STATUS_OK;
}

static void write_value(Buffer *out, TypeKind kind, Value value)
{
    if (kind == TYPE_STRING || kind == TYPE_BYTES) {
        buffer_append_bytes(out, value_bytes(value));
    } else if (kind == TYPE_INT) {
        uint32_t big_endian = htobe32((uint32_t)value.integer);
        buffer_append(out, &big_endian, sizeof big_endian);
    } else {
        if (kind == TYPE_DOUBLE && isnan(value.real))
            value.real = NAN; /* Java writes every NaN alike. */
        wire_put_u64(out, (uint64_t)value.integer);
    }
}

static Status decode(Codec *base, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                     Error *err)
{
    (void)scratch;
    const KafkaCodec *codec = (KafkaCodec *)base;
    *is_null = false;
    if (codec->column == NULL)
        return STATUS_OK;
    if (read_value(bytes, codec->column->type, &columns[0], err) != STATUS_OK)
        return error_wrap(err, "column %s", codec->column->name);
    if (!codec->needed)
        columns[0] = VALUE_NULL;
    return STATUS_OK;
}

static Status encode(Codec *base, const Value *columns, Buffer *out, Error *err)
{
    (void)err;
    const KafkaCodec *codec = (KafkaCodec *)base;
    if (codec->column != NULL)
        write_value(out, codec->column->type->kind, columns[0]);
    return STATUS_OK;
}

static Codec *compile(const FormatSpec *spec, Schema columns, const bool *needed, Arena *arena)
{
    (void)spec;
    KafkaCodec *codec = ARENA_NEW(arena, KafkaCodec);
    codec->base = (Codec){.decode = decode, .encode = encode};
    if (columns.count > 0) {
        codec->column = &columns.columns[0];
        codec->needed = needed == NULL || needed[0];
    }
    return &codec->base;
}

static Status check_columns(const FormatSpec *spec, Schema columns, Error *err)
{
    (void)spec;
    if (columns.count == 0)
        return STATUS_OK;
    const Column *column = &columns.columns[0];
    if (columns.count > 1) {
        bool is_key = column->role == COLUMN_KEY;
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "the KAFKA format supports only a single column, but the %s has %zu",
                   is_key ? "key" : "value", columns.count);
        return error_hint(err, "Set %s to a format that supports several, such as 'JSON'.",
                          is_key ? "KEY_FORMAT" : "VALUE_FORMAT");
    }
    switch (column->type->kind) {
    case TYPE_INT:
    case TYPE_BIGINT:
    case TYPE_DOUBLE:
    case TYPE_STRING:
    case TYPE_BYTES:
        return STATUS_OK;
    default:
        return field_refuse_column(format_kafka.name, column, err);
    }
}

static Status read_document(const FormatSpec *spec, Schema columns, json_object *document,
                            Arena *scratch, Buffer *out, Error *err)
{
    (void)spec;
    const Column *column = &columns.columns[0];
    size_t start = out->length;
    json_document_print_unquoted(out, document);
    Bytes text = arena_copy_bytes(scratch, bytes_after(buffer_bytes(out), start));
    out->length = start;
    bool is_base64 = column->type->kind == TYPE_BYTES;
    Value value;
    if ((is_base64 && !json_object_is_type(document, json_type_string)) ||
        !field_parse(text, column->type, scratch, &value)) {
        field_fill_mismatch(err, text, column->type);
        return error_wrap(err, "column %s", column->name);
    }
    write_value(out, column->type->kind, value);
    return STATUS_OK;
}

static bool print_document(const FormatSpec *spec, Schema columns, Bytes bytes, Buffer *out)
{
    (void)spec;
    Value value;
    Error unused;
    if (read_value(bytes, columns.columns[0].type, &value, &unused) != STATUS_OK)
        return false;
    client_json_value(out, columns.columns[0].type, value);
    return true;
}

static const FormatOps ops = {
    .compile = compile,
    .read_document = read_document,
    .print_document = print_document,
};

const FormatDef format_kafka = {
    .name = "KAFKA",
    .can_unwrap = true,
    .check_columns = check_columns,
    .ops = &ops,
};
