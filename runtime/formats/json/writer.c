#include "runtime/formats/json/writer.h"

#include <math.h>

#include "base/base64.h"
#include "base/decimal.h"
#include "base/text_number.h"
#include "base/text_time.h"
#include "base/utf8.h"
#include "runtime/formats/json/scanner.h"

enum {
    PLAIN_EXPONENT_MIN = -6 /* Java gives a smaller decimal an exponent. */
};

char *json_write_escape(char *out, uint32_t unit)
{
    static const char letters[0x80] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                       ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    *out++ = '\\';
    if (unit < sizeof letters && letters[unit] != '\0') {
        *out++ = letters[unit];
        return out;
    }
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4)
        *out++ = "0123456789ABCDEF"[unit >> shift & 0xF];
    return out;
}

/* Writes the character that json_skip_plain stopped at, and returns its length. */
static size_t write_special(Buffer *out, Bytes text, JsonStyle style)
{
    char *end = buffer_reserve(out, 2 * (size_t)JSON_ESCAPE_MAX_BYTES);
    uint32_t code_point;
    size_t length = utf8_decode(text, &code_point);
    if (length == 0) {
        end += utf8_encode(0xFFFD, end);
        length = 1;
    } else if (length == 1) {
        end = json_write_escape(end, code_point);
    } else if (code_point >= 0x10000 && style == JSON_STYLE_RECORD) {
        /* ksqlDB escapes these, and a key's bytes choose its partition. */
        end = json_write_escape(end, 0xD800 + ((code_point - 0x10000) >> 10));
        end = json_write_escape(end, 0xDC00 + (code_point & 0x3FF));
    } else {
        end = mempcpy(end, text.data, length);
    }
    out->length = (size_t)(end - out->data);
    return length;
}

static inline size_t plain_length(Bytes text)
{
    if (text.length == 0)
        return 0;
    return (size_t)(json_skip_plain(text.data, text.data + text.length) - text.data);
}

static void write_plain_string(Buffer *out, Bytes text)
{
    char *end = buffer_reserve(out, text.length + 2);
    out->length += text.length + 2;
    end[0] = '"';
    end[text.length + 1] = '"';
    if (text.length > 0)
        memcpy(end + 1, text.data, text.length);
}

void json_write_string(Buffer *out, Bytes text, JsonStyle style)
{
    if (plain_length(text) == text.length) {
        write_plain_string(out, text);
        return;
    }
    buffer_append_byte(out, '"');
    while (text.length > 0) {
        size_t done = plain_length(text);
        buffer_append(out, text.data, done);
        if (done < text.length)
            done += write_special(out, bytes_after(text, done), style);
        text = bytes_after(text, done);
    }
    buffer_append_byte(out, '"');
}

static void write_double(Buffer *out, double number)
{
    if (isfinite(number))
        text_double_print(out, number);
    else if (isnan(number))
        buffer_append_text(out, "\"NaN\"");
    else
        buffer_append_text(out, number > 0 ? "\"Infinity\"" : "\"-Infinity\"");
}

/* Turns the "0.000000120" that ends `out`, from `start` on, into "1.20E-7", if it is so small. */
static void give_exponent_if_tiny(Buffer *out, size_t start)
{
    char *number = out->data + start + (out->data[start] == '-');
    char *end = out->data + out->length;
    if (end - number <= 2 || number[0] != '0')
        return;
    char *first = number + 2;
    while (first < end - 1 && *first == '0')
        first++;
    int64_t exponent = number + 1 - first;
    if (exponent >= PLAIN_EXPONENT_MIN)
        return;
    size_t further_digits = (size_t)(end - first - 1);
    number[0] = *first;
    memmove(number + 2, first + 1, further_digits);
    out->length = (size_t)(number - out->data) + (further_digits > 0 ? 2 + further_digits : 1);
    buffer_append_byte(out, 'E');
    text_integer_print(out, exponent);
}

static void write_decimal(Buffer *out, Value unscaled, int scale, JsonStyle style)
{
    if (style == JSON_STYLE_CLIENT_IN_STRUCT) {
        write_double(out, decimal_to_double((Decimal){unscaled, scale}));
        return;
    }
    size_t start = out->length;
    decimal_print(out, unscaled, scale);
    if (style == JSON_STYLE_RECORD && -scale < PLAIN_EXPONENT_MIN)
        give_exponent_if_tiny(out, start);
}

static void write_time(Buffer *out, TypeKind kind, int64_t number, JsonStyle style)
{
    if (style != JSON_STYLE_CLIENT) {
        text_integer_print(out, number);
        return;
    }
    buffer_append_byte(out, '"');
    if (kind == TYPE_DATE)
        text_date_print(out, number);
    else if (kind == TYPE_TIME)
        text_time_print(out, number);
    else
        text_timestamp_print(out, number);
    buffer_append_byte(out, '"');
}

static void write_comma(Buffer *out, size_t index)
{
    if (index > 0)
        buffer_append_byte(out, ',');
}

static void write_array(Buffer *out, const Type *type, Value array, JsonStyle style)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < array.length; i++) {
        write_comma(out, i);
        json_write_value(out, type->element, array.items[i], style);
    }
    buffer_append_byte(out, ']');
}

/* A key that would not be a string is put in one. */
static void write_map_key(Buffer *out, const Type *type, Value key, JsonStyle style)
{
    size_t start = out->length;
    json_write_value(out, type, key, style);
    if (out->data[start] == '"')
        return;
    Buffer text = {0};
    buffer_append_bytes(&text, bytes_after(buffer_bytes(out), start));
    out->length = start;
    json_write_string(out, buffer_bytes(&text), style);
    buffer_free(&text);
}

static void write_map(Buffer *out, const Type *type, Value map, JsonStyle style)
{
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < map.length; i++) {
        write_comma(out, i);
        write_map_key(out, type->key, map.items[2 * i], style);
        buffer_append_byte(out, ':');
        json_write_value(out, type->element, map.items[2 * i + 1], style);
    }
    buffer_append_byte(out, '}');
}

static void write_map_as_pairs(Buffer *out, const Type *type, Value map, JsonStyle style)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < map.length; i++) {
        buffer_append_text(out, i > 0 ? ",[" : "[");
        json_write_value(out, type->key, map.items[2 * i], style);
        buffer_append_byte(out, ',');
        json_write_value(out, type->element, map.items[2 * i + 1], style);
        buffer_append_byte(out, ']');
    }
    buffer_append_byte(out, ']');
}

static void write_struct(Buffer *out, const Type *type, Value fields, JsonStyle style)
{
    if (style == JSON_STYLE_CLIENT)
        style = JSON_STYLE_CLIENT_IN_STRUCT;
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < type->field_count; i++) {
        write_comma(out, i);
        json_write_string(out, bytes_of(type->fields[i].name), style);
        buffer_append_byte(out, ':');
        json_write_value(out, type->fields[i].type, fields.items[i], style);
    }
    buffer_append_byte(out, '}');
}

void json_write_value(Buffer *out, const Type *type, Value value, JsonStyle style)
{
    switch (value.present ? type->kind : TYPE_NULL) {
    case TYPE_NULL:
        buffer_append_text(out, "null");
        break;
    case TYPE_BOOLEAN:
        buffer_append_text(out, value.integer != 0 ? "true" : "false");
        break;
    case TYPE_INT:
    case TYPE_BIGINT:
        text_integer_print(out, value.integer);
        break;
    case TYPE_DOUBLE:
        write_double(out, value.real);
        break;
    case TYPE_DECIMAL:
        write_decimal(out, value, type->scale, style);
        break;
    case TYPE_STRING:
        json_write_string(out, value_bytes(value), style);
        break;
    case TYPE_BYTES:
        buffer_append_byte(out, '"');
        base64_encode(out, value_bytes(value));
        buffer_append_byte(out, '"');
        break;
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        write_time(out, type->kind, value.integer, style);
        break;
    case TYPE_ARRAY:
        write_array(out, type, value, style);
        break;
    case TYPE_MAP:
        if (style == JSON_STYLE_CLIENT_IN_STRUCT && type->key->kind != TYPE_STRING)
            write_map_as_pairs(out, type, value, style);
        else
            write_map(out, type, value, style);
        break;
    case TYPE_STRUCT:
        write_struct(out, type, value, style);
        break;
    }
}
