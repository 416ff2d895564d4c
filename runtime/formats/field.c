#include "runtime/formats/field.h"

#include <math.h>
#include <strings.h>

#include "base/base64.h"
#include "base/calendar.h"
#include "base/decimal.h"
#include "base/text_number.h"
#include "base/text_time.h"
#include "base/utf8.h"

static bool parse_boolean(Bytes text, Value *value)
{
    bool truth = text.length == strlen("true");
    const char *word = truth ? "true" : "false";
    *value = value_boolean(truth);
    return text.length == strlen(word) && strncasecmp(text.data, word, text.length) == 0;
}

static bool parse_decimal(Bytes text, const Type *type, Arena *scratch, Value *value)
{
    Error unused; /* The caller words the failure, the same way for every type. */
    return decimal_parse(text, type, DECIMAL_EXACT, scratch, value, &unused) == STATUS_OK;
}

static bool parse_integer(Bytes text, FieldRange range, Arena *scratch, Value *value)
{
    static const Type whole_number = {.kind = TYPE_DECIMAL, .precision = 19};
    int64_t number;
    if (text_integer_parse(text, range.minimum, range.maximum, &number)) {
        *value = value_integer(number);
        return true;
    }
    return parse_decimal(text, &whole_number, scratch, value) && value->length == 0 &&
           value->integer >= range.minimum && value->integer <= range.maximum;
}

static bool parse_double(Bytes text, Value *value)
{
    double number;
    if (!text_double_parse(text, &number))
        return false;
    *value = value_double(number);
    bool overflowed = isinf(number) && memchr(text.data, 'I', text.length) == NULL;
    return !overflowed;
}

/* Some programs have only timestamps, and write a date as its midnight. */
static bool parse_iso_date(Bytes text, int64_t *days)
{
    int64_t midnight_ms;
    if (!text_timestamp_parse_foreign(text, &midnight_ms) || midnight_ms % DAY_MS != 0)
        return false;
    *days = midnight_ms / DAY_MS;
    /* With an offset, the day that is written need not be the day in UTC. */
    size_t length = 0;
    while (length < text.length && text.data[length] != ' ' && (text.data[length] | 0x20) != 't')
        length++;
    int64_t written;
    return text_date_parse((Bytes){text.data, length}, &written) && written == *days;
}

static bool parse_iso(Bytes text, TypeKind kind, Value *value)
{
    *value = value_integer(0);
    if (kind == TYPE_DATE)
        return parse_iso_date(text, &value->integer);
    if (kind == TYPE_TIME)
        return text_time_parse(text, &value->integer);
    return kind == TYPE_TIMESTAMP && text_timestamp_parse_foreign(text, &value->integer);
}

static bool is_blank(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

Bytes field_trim(Bytes text)
{
    while (text.length > 0 && is_blank(text.data[0]))
        text = bytes_after(text, 1);
    while (text.length > 0 && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

bool field_parse(Bytes text, const Type *type, Arena *scratch, Value *value)
{
    if (type->kind != TYPE_STRING)
        text = field_trim(text);
    if (field_is_integer(type->kind))
        return parse_integer(text, field_range(type->kind), scratch, value) ||
               parse_iso(text, type->kind, value);
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return parse_boolean(text, value);
    case TYPE_DOUBLE:
        return parse_double(text, value);
    case TYPE_DECIMAL:
        return parse_decimal(text, type, scratch, value);
    case TYPE_STRING:
        *value = value_from_bytes(text);
        return utf8_is_valid(text);
    case TYPE_BYTES:
        if (!base64_decode(text, scratch, &text))
            return false;
        *value = value_from_bytes(text);
        return true;
    default:
        return false;
    }
}

bool field_is_ambiguous_date(const Type *type, Value value)
{
    if (type->kind != TYPE_DATE)
        return false;
    CivilDate date = {
        .year = value.integer / 10000,
        .month = value.integer / 100 % 100,
        .day = value.integer % 100,
    };
    return date.year >= 1900 && date.year < 2200 && date.month >= 1 && date.month <= 12 &&
           date.day >= 1 && date.day <= 31;
}

bool field_parse_written(Bytes text, const Type *type, Arena *scratch, Value *value)
{
    return field_parse(text, type, scratch, value) &&
           (!field_is_ambiguous_date(type, *value) || memchr(text.data, '-', text.length) != NULL);
}

static const char *const expectations[] = {
    [TYPE_NULL] = "null",
    [TYPE_BOOLEAN] = "true or false",
    [TYPE_INT] = "a whole number that fits 32 bits",
    [TYPE_BIGINT] = "a whole number that fits 64 bits",
    [TYPE_DOUBLE] = "a number such as -1234.5, no larger than about 1.8E308",
    [TYPE_DECIMAL] = "a number that fits the precision and scale without rounding",
    [TYPE_STRING] = "valid Unicode text",
    [TYPE_BYTES] = "base64 text",
    [TYPE_DATE] = "text such as 2026-01-31, or days since 1970 that do not look like yyyymmdd",
    [TYPE_TIME] = "text such as 09:30:15.250, or milliseconds since midnight, less than a day",
    [TYPE_TIMESTAMP] = "text such as 2026-01-31T09:30:15.250Z, or milliseconds since 1970",
    [TYPE_ARRAY] = "an array",
    [TYPE_MAP] = "an object",
    [TYPE_STRUCT] = "an object",
};

void field_fill_mismatch(Error *err, Bytes shown, const Type *type)
{
    Buffer type_name = {0};
    type_print(&type_name, type);
    error_fill(err, ERROR_RECORD, (Span){0}, "cannot read %s as %s: expected %s",
               utf8_excerpt(shown).text, utf8_excerpt(buffer_bytes(&type_name)).text,
               expectations[type->kind]);
    buffer_free(&type_name);
}

Status field_refuse_column(const char *format_name, const Column *column, Error *err)
{
    error_fill(err, ERROR_STATEMENT, (Span){0},
               "the %s format does not support type %s, which column %s has", format_name,
               type_kind_name(column->type->kind), column->name);
    return error_hint(err, "Set %s to a format that does, such as 'JSON'.",
                      column->role == COLUMN_KEY ? "KEY_FORMAT" : "VALUE_FORMAT");
}
