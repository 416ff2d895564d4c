#include "cli/load/cells.h"

#include <inttypes.h>

#include "base/check.h"
#include "base/decimal.h"
#include "base/text_number.h"
#include "base/text_time.h"
#include "cli/load/numbers.h"
#include "cli/load/spelling.h"
#include "cli/load/times.h"
#include "runtime/formats/client_json.h"
#include "runtime/formats/field.h"

static Status write_null(const CellWriter *writer)
{
    buffer_append_text(writer->out, "null");
    return STATUS_OK;
}

void cell_write_name(Buffer *out, const char *name, Arena *scratch)
{
    bool is_folded = strpbrk(name, "abcdefghijklmnopqrstuvwxyz`\"") != NULL;
    client_json_string(out, bytes_of(is_folded ? arena_format(scratch, "`%s`", name) : name));
    buffer_append_byte(out, ':');
}

Status cell_read_string(JsonToken token, Arena *scratch, Bytes *text, Error *err)
{
    if (json_token_string(token, scratch, text))
        return STATUS_OK;
    return error_set(err, ERROR_RECORD, "%s holds half of a surrogate pair",
                     utf8_excerpt(token.text).text);
}

static Status read_boolean(Bytes text, Value *value, Error *err)
{
    static const char *const truths[] = {"true",      "t",          "yes",  "y",    "1",
                                         "on",        "wahr",       "vrai", "vero", "waar",
                                         "verdadero", "verdadeiro", NULL};
    static const char *const falsehoods[] = {"false",  "f",    "no",    "n",      "0", "off",
                                             "falsch", "faux", "falso", "onwaar", NULL};
    *value = value_boolean(spelling_is_one_of(text, truths));
    if (value->integer != 0 || spelling_is_one_of(text, falsehoods))
        return STATUS_OK;
    return field_mismatch(err, text, type_simple(TYPE_BOOLEAN));
}

static Status write_time(const CellWriter *writer, TypeKind kind, Bytes text, bool is_number,
                         Error *err)
{
    Value value;
    TRY(time_read(writer->conventions, text, kind, is_number || writer->is_rowtime, &value, err));
    if (writer->is_rowtime) {
        if (value.integer < 0)
            return error_set(err, ERROR_RECORD, "%s is before 1970", utf8_excerpt(text).text);
        text_integer_print(writer->out, value.integer);
        return STATUS_OK;
    }
    buffer_append_byte(writer->out, '"');
    if (kind == TYPE_DATE)
        text_date_print(writer->out, value.integer);
    else if (kind == TYPE_TIMESTAMP)
        text_timestamp_print(writer->out, value.integer);
    else
        buffer_append_format(writer->out, "%02" PRId64 ":%02" PRId64 ":%02" PRId64 ".%03" PRId64,
                             value.integer / HOUR_MS, value.integer / MINUTE_MS % 60,
                             value.integer / SECOND_MS % 60, value.integer % SECOND_MS);
    buffer_append_byte(writer->out, '"');
    return STATUS_OK;
}

/* A JSON number has one meaning, whatever the file's other values are like. */
static Status write_scalar(const CellWriter *writer, const Type *type, Bytes text, bool is_number,
                           Error *err)
{
    if (field_is_time(type->kind))
        return write_time(writer, type->kind, text, is_number, err);
    Value value;
    if (type->kind == TYPE_BOOLEAN)
        TRY(read_boolean(text, &value, err));
    else if (type->kind != TYPE_BYTES && !is_number)
        TRY(number_read(writer->conventions, text, type, writer->currency, writer->scratch, &value,
                        err));
    else if (!field_parse(text, type, writer->scratch, &value))
        return field_mismatch(err, text, type);
    if (type->kind == TYPE_DECIMAL)
        decimal_print(writer->out, value, type->scale);
    else
        client_json_value(writer->out, type, value);
    return STATUS_OK;
}

static Status write_array(const CellWriter *writer, const Type *type, JsonScanner *scanner,
                          Error *err)
{
    for (bool is_first = true; json_scan_element(scanner, is_first); is_first = false) {
        JsonToken token;
        CHECK(json_scan_value(scanner, &token));
        buffer_append_text(writer->out, is_first ? "" : ",");
        TRY(cell_write_json(writer, type->element, token, err));
    }
    return STATUS_OK;
}

static int compare_keys(const void *a, const void *b)
{
    return bytes_compare(*(const Bytes *)a, *(const Bytes *)b);
}

static Status write_map(const CellWriter *writer, const Type *type, JsonScanner *scanner,
                        Error *err)
{
    VECTOR(Bytes) keys = {0};
    for (JsonToken token; json_scan_member(scanner, keys.count == 0, &token);) {
        Bytes key;
        TRY(cell_read_string(token, writer->scratch, &key, err));
        buffer_append_text(writer->out, keys.count == 0 ? "" : ",");
        VECTOR_PUSH_IN(writer->scratch, &keys, key);
        client_json_string(writer->out, key);
        buffer_append_byte(writer->out, ':');
        CHECK(json_scan_value(scanner, &token));
        TRY(cell_write_json(writer, type->element, token, err));
    }
    if (keys.count > 1)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    for (size_t i = 1; i < keys.count; i++) {
        if (bytes_equal(keys.items[i - 1], keys.items[i]))
            return error_set(err, ERROR_RECORD, "the key '%s' comes twice",
                             utf8_excerpt(keys.items[i]).text);
    }
    return STATUS_OK;
}

static Status write_struct(const CellWriter *writer, const Type *type, JsonScanner *scanner,
                           Error *err)
{
    bool *is_named = ARENA_ARRAY(writer->scratch, bool, type->field_count);
    const char *separator = "";
    JsonToken token;
    for (bool is_first = true; json_scan_member(scanner, is_first, &token); is_first = false) {
        Bytes name;
        TRY(cell_read_string(token, writer->scratch, &name, err));
        CHECK(json_scan_value(scanner, &token));
        int at = fields_find(type->fields, type->field_count, name);
        if (at < 0 && writer->options->ignores_unknown)
            continue;
        if (at < 0)
            return error_set(err, ERROR_RECORD,
                             "there is no field '%s'; --ignore-unknown would leave it out",
                             utf8_excerpt(name).text);
        const TypeField *field = &type->fields[at];
        if (is_named[at])
            return error_set(err, ERROR_RECORD, "the field %s comes twice", field->name);
        is_named[at] = true;
        buffer_append_text(writer->out, separator);
        separator = ",";
        cell_write_name(writer->out, field->name, writer->scratch);
        if (cell_write_json(writer, field->type, token, err) != STATUS_OK)
            return error_wrap(err, "field %s", field->name);
    }
    return STATUS_OK;
}

static bool is_nested(const Type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_MAP || type->kind == TYPE_STRUCT;
}

/* The token has been scanned once, so its text is valid JSON. */
static Status write_nested(const CellWriter *writer, const Type *type, JsonToken token, Error *err)
{
    bool is_array = type->kind == TYPE_ARRAY;
    JsonScanner scanner = json_scanner(token.text);
    if (!is_nested(type) || !json_scan_open(&scanner, is_array ? '[' : '{'))
        return field_mismatch(err, token.text, type);
    buffer_append_text(writer->out, is_array ? "[" : "{");
    if (is_array)
        TRY(write_array(writer, type, &scanner, err));
    else if (type->kind == TYPE_MAP)
        TRY(write_map(writer, type, &scanner, err));
    else
        TRY(write_struct(writer, type, &scanner, err));
    buffer_append_text(writer->out, is_array ? "]" : "}");
    return STATUS_OK;
}

Status cell_write_text(const CellWriter *writer, const Type *type, Bytes text, bool is_quoted,
                       Error *err)
{
    static const char *const missing[] = {"null", "\\N", "NA", "N/A", "#N/A", "None", NULL};
    const char *null_text = writer->options->null_text;
    bool is_text = type->kind == TYPE_STRING || type->kind == TYPE_BYTES;
    if (!is_quoted &&
        (text.length == 0 || (null_text != NULL && bytes_equal(text, bytes_of(null_text)))))
        return write_null(writer);
    if (type->kind == TYPE_STRING) {
        client_json_string(writer->out, text);
        return STATUS_OK;
    }
    text = spelling_trim(text);
    if (!is_text &&
        (text.length == 0 || (!text_is_digit(text.data[0]) && spelling_is_one_of(text, missing))))
        return write_null(writer);
    if (!is_nested(type))
        return write_scalar(writer, type, text, false, err);
    JsonScanner scanner = json_scanner(text);
    JsonToken token;
    if (!json_scan_value(&scanner, &token) || !json_scan_finish(&scanner))
        return error_set(err, ERROR_RECORD, "%s is not JSON: %s", utf8_excerpt(text).text,
                         scanner.problem);
    return write_nested(writer, type, token, err);
}

Status cell_write_json(const CellWriter *writer, const Type *type, JsonToken token, Error *err)
{
    if (token.kind == JSON_NULL)
        return write_null(writer);
    Bytes text = token.text;
    if (token.kind == JSON_STRING)
        TRY(cell_read_string(token, writer->scratch, &text, err));
    if (token.kind == JSON_STRING || type->kind == TYPE_STRING)
        return cell_write_text(writer, type, text, true, err);
    if (token.kind == JSON_ARRAY || token.kind == JSON_OBJECT)
        return write_nested(writer, type, token, err);
    if (is_nested(type) || type->kind == TYPE_BYTES)
        return field_mismatch(err, text, type);
    return write_scalar(writer, type, text, true, err);
}
