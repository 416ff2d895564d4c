/* The DELIMITED format: one line of CSV with a field for each column. An empty field is NULL, times
 * are written as numbers and BYTES are base64. */
#include "base/base64.h"
#include "base/check.h"
#include "base/decimal.h"
#include "base/text_number.h"
#include "base/text_time.h"
#include "base/utf8.h"
#include "runtime/formats/field.h"
#include "runtime/formats/format.h"
#include "runtime/formats/recognize.h"

typedef struct DelimitedCodec {
    Codec base;
    Schema columns;
    char delimiter;
    bool *unneeded;
} DelimitedCodec;

static bool is_line_break(char byte)
{
    return byte == '\n' || byte == '\r';
}

static bool at_field_end(Bytes line, size_t index, char delimiter)
{
    return index == line.length || line.data[index] == delimiter || is_line_break(line.data[index]);
}

static Bytes undouble_quotes(Bytes text, Arena *scratch)
{
    char *copy = arena_allocate(scratch, text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i += text.data[i] == '"' ? 2 : 1)
        copy[length++] = text.data[i];
    return (Bytes){copy, length};
}

static Status take_quoted_field(Bytes *line, char delimiter, Arena *scratch, Bytes *field,
                                Error *err)
{
    bool has_quotes = false;
    size_t end = 1;
    for (;; end += 2) {
        const char *quote = memchr(line->data + end, '"', line->length - end);
        if (quote == NULL)
            return error_set(err, ERROR_RECORD, "the quote is never closed in %s",
                             utf8_excerpt(*line).text);
        end = (size_t)(quote - line->data);
        if (end + 1 == line->length || quote[1] != '"')
            break;
        has_quotes = true;
    }
    *field = (Bytes){line->data + 1, end - 1};
    if (has_quotes)
        *field = undouble_quotes(*field, scratch);
    for (end++; !at_field_end(*line, end, delimiter); end++) {
        if (line->data[end] != ' ' && line->data[end] != '\t')
            return error_set(err, ERROR_RECORD, "text follows the closing quote in %s",
                             utf8_excerpt(*line).text);
    }
    *line = bytes_after(*line, end);
    return STATUS_OK;
}

/* Leaves `line` at the delimiter, at a line break or at its end. */
static Status take_field(Bytes *line, char delimiter, Arena *scratch, Bytes *field, Error *err)
{
    if (line->length > 0 && line->data[0] == '"')
        return take_quoted_field(line, delimiter, scratch, field, err);
    size_t length = 0;
    while (!at_field_end(*line, length, delimiter))
        length++;
    *field = (Bytes){line->data, length};
    *line = bytes_after(*line, length);
    return STATUS_OK;
}

static Status read_column(const DelimitedCodec *codec, size_t index, Bytes *line, Arena *scratch,
                          Value *value, Error *err)
{
    const Type *type = codec->columns.columns[index].type;
    Bytes field;
    TRY(take_field(line, codec->delimiter, scratch, &field, err));
    if (type->kind != TYPE_STRING)
        field = field_trim(field);
    if (field.length > 0 && !field_parse_written(field, type, scratch, value))
        return field_mismatch(err, field, type);
    if (field.length == 0 || codec->unneeded[index])
        *value = VALUE_NULL;
    return STATUS_OK;
}

static bool take_delimiter(Bytes *line, char delimiter)
{
    if (line->length == 0 || line->data[0] != delimiter)
        return false;
    *line = bytes_after(*line, 1);
    return true;
}

static Status read_line(const DelimitedCodec *codec, Bytes bytes, Arena *scratch, Value *columns,
                        Error *err)
{
    size_t count = codec->columns.count;
    Bytes line = bytes;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && !take_delimiter(&line, codec->delimiter))
            return error_set(err, ERROR_RECORD, "expected %zu delimited fields, found %zu in %s",
                             count, i, utf8_excerpt(bytes).text);
        if (read_column(codec, i, &line, scratch, &columns[i], err) != STATUS_OK)
            return error_wrap(err, "column %s", codec->columns.columns[i].name);
    }
    while (line.length > 0 && is_line_break(line.data[0]))
        line = bytes_after(line, 1);
    if (line.length > 0)
        return error_set(err, ERROR_RECORD, "expected %zu delimited field%s, found more in %s",
                         count, count == 1 ? "" : "s", utf8_excerpt(bytes).text);
    return STATUS_OK;
}

static size_t count_outside_quotes(Bytes line, char wanted)
{
    size_t count = 0;
    bool is_quoted = false;
    for (size_t i = 0; i < line.length; i++) {
        is_quoted ^= line.data[i] == '"';
        count += !is_quoted && line.data[i] == wanted;
    }
    return count;
}

/* Where another common delimiter would give the right number of fields. */
static Status suggest_delimiter(const DelimitedCodec *codec, Bytes line, Error *err)
{
    size_t wanted = codec->columns.count - 1;
    if (wanted == 0 || count_outside_quotes(line, codec->delimiter) == wanted)
        return STATUS_ERROR;
    for (const char *other = ",;\t|"; *other != '\0'; other++) {
        if (count_outside_quotes(line, *other) == wanted)
            return error_hint(err, "The record looks as if the source needs %s_DELIMITER='%s'.",
                              codec->columns.columns[0].role == COLUMN_KEY ? "KEY" : "VALUE",
                              *other == '\t' ? "TAB" : (char[]){*other, '\0'});
    }
    return STATUS_ERROR;
}

static Status decode(Codec *base, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                     Error *err)
{
    const DelimitedCodec *codec = (DelimitedCodec *)base;
    *is_null = false;
    if (codec->columns.count == 0)
        return STATUS_OK;
    /* Beforehand, since a STRING column could take a frame for text. */
    TRY(recognize_refuse_other_than_text(bytes, format_delimited.name, err));
    Bytes line = utf8_without_mark(bytes);
    if (read_line(codec, line, scratch, columns, err) != STATUS_OK)
        return suggest_delimiter(codec, line, err);
    return STATUS_OK;
}

static void write_unquoted(Buffer *out, const Type *type, Value value)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        buffer_append_text(out, value.integer != 0 ? "true" : "false");
        break;
    case TYPE_DOUBLE:
        text_double_print(out, value.real);
        break;
    case TYPE_DECIMAL:
        decimal_print(out, value, type->scale);
        break;
    case TYPE_STRING:
        buffer_append_bytes(out, value_bytes(value));
        break;
    case TYPE_BYTES:
        base64_encode(out, value_bytes(value));
        break;
    default:
        if (field_is_ambiguous_date(type, value))
            text_date_print(out, value.integer);
        else
            text_integer_print(out, value.integer);
        break;
    }
}

static bool is_letter_or_digit(uint8_t byte)
{
    return text_is_digit((char)byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* ksqlDB quotes more than CSV asks, and a key's bytes choose its partition. */
static bool needs_quotes(Bytes field, bool is_first, char delimiter)
{
    if (field.length == 0)
        return is_first;
    uint8_t first = (uint8_t)field.data[0];
    uint8_t last = (uint8_t)field.data[field.length - 1];
    if (first <= '#' || last <= ' ' || (is_first && !is_letter_or_digit(first)))
        return true;
    for (size_t i = 0; i < field.length; i++) {
        if (field.data[i] == '"' || at_field_end(field, i, delimiter))
            return true;
    }
    return false;
}

/* Quotes the end of `out`, from `start` on, where it lies. */
static void add_quotes(Buffer *out, size_t start)
{
    Bytes field = bytes_after(buffer_bytes(out), start);
    size_t added = 2;
    for (size_t i = 0; i < field.length; i++)
        added += field.data[i] == '"';
    char *from = buffer_reserve(out, added);
    CHECK(from != NULL);
    char *to = from + added;
    *--to = '"';
    for (size_t i = 0; i < field.length; i++) {
        *--to = *--from;
        if (*to == '"')
            *--to = '"';
    }
    *--to = '"';
    out->length += added;
}

static Status encode(Codec *base, const Value *columns, Buffer *out, Error *err)
{
    (void)err;
    const DelimitedCodec *codec = (DelimitedCodec *)base;
    for (size_t i = 0; i < codec->columns.count; i++) {
        if (i > 0)
            buffer_append_byte(out, (uint8_t)codec->delimiter);
        if (!columns[i].present)
            continue;
        size_t start = out->length;
        write_unquoted(out, codec->columns.columns[i].type, columns[i]);
        if (needs_quotes(bytes_after(buffer_bytes(out), start), i == 0, codec->delimiter))
            add_quotes(out, start);
    }
    return STATUS_OK;
}

static Codec *compile(const FormatSpec *spec, Schema columns, const bool *needed, Arena *arena)
{
    DelimitedCodec *codec = ARENA_NEW(arena, DelimitedCodec);
    codec->base = (Codec){.decode = decode, .encode = encode};
    codec->columns = columns;
    codec->delimiter = spec->delimiter;
    codec->unneeded = ARENA_ARRAY(arena, bool, columns.count);
    for (size_t i = 0; needed != NULL && i < columns.count; i++)
        codec->unneeded[i] = !needed[i];
    return &codec->base;
}

static Status check_columns(const FormatSpec *spec, Schema columns, Error *err)
{
    (void)spec;
    for (size_t i = 0; i < columns.count; i++) {
        TypeKind kind = columns.columns[i].type->kind;
        if (kind == TYPE_ARRAY || kind == TYPE_MAP || kind == TYPE_STRUCT)
            return field_refuse_column(format_delimited.name, &columns.columns[i], err);
    }
    return STATUS_OK;
}

static const FormatOps ops = {.compile = compile};

const FormatDef format_delimited = {
    .name = "DELIMITED",
    .can_unwrap = true,
    .has_delimiter = true,
    .check_columns = check_columns,
    .ops = &ops,
};
