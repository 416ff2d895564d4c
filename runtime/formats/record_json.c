#include "runtime/formats/record_json.h"

#include <inttypes.h>
#include <strings.h>

#include "base/base64.h"
#include "base/utf8.h"
#include "runtime/formats/client_json.h"
#include "runtime/formats/format.h"
#include "runtime/formats/framed.h"
#include "runtime/formats/window_key.h"

/* How a key or a value is shown. It is text if `spec` is NULL. */
typedef struct Part {
    const FormatSpec *spec;
    Schema columns;
} Part;

static Part part_of(const Source *source, ColumnRole role)
{
    if (source == NULL)
        return (Part){0};
    Schema columns = source_part(source, role);
    const FormatSpec *spec = role == COLUMN_KEY ? &source->key_format : &source->value_format;
    bool has_documents = spec->format->language != NULL || spec->format->ops->read_document != NULL;
    return columns.count > 0 && has_documents ? (Part){spec, columns} : (Part){0};
}

/* NULL if the member is missing or null, or `object` is no object. */
static json_object *member_of(json_object *object, const char *name)
{
    json_object *member;
    return json_object_object_get_ex(object, name, &member) ? member : NULL;
}

static Status read_milliseconds(json_object *object, const char *name, int64_t *time_ms, Error *err)
{
    json_object *number = member_of(object, name);
    if (!json_object_is_type(number, json_type_int) || json_object_get_int64(number) < 0)
        return error_set(err, ERROR_REQUEST,
                         "\"%s\" must be a whole number of milliseconds since 1970, 0 or more",
                         name);
    *time_ms = json_object_get_int64(number);
    return STATUS_OK;
}

/* The source settles the kind. Without one, the window's "type" does. */
static Status read_window_kind(const Source *source, json_object *window, WindowKind *kind,
                               Error *err)
{
    *kind = source != NULL ? source->window_kind : WINDOW_TUMBLING;
    if (*kind == WINDOW_NONE)
        return error_set(err, ERROR_REQUEST, "the keys of %s have no window", source->name);
    json_object *type = member_of(window, "type");
    if (type == NULL)
        return STATUS_OK;
    const char *name = json_object_get_string(type);
    bool is_session = strcasecmp(name, "session") == 0;
    if (!is_session && strcasecmp(name, "time") != 0)
        return error_set(err, ERROR_REQUEST, "\"type\" must be \"time\" or \"session\"");
    if (source == NULL)
        *kind = is_session ? WINDOW_SESSION : WINDOW_TUMBLING;
    else if (is_session != (*kind == WINDOW_SESSION))
        return error_set(err, ERROR_REQUEST, "%s has no %s windows", source->name, name);
    return STATUS_OK;
}

static Status append_window(const Source *source, json_object *document, Buffer *key, Error *err)
{
    if (document == NULL && source != NULL && source->window_kind != WINDOW_NONE)
        return error_set(err, ERROR_REQUEST, "the keys of %s need one", source->name);
    if (document == NULL)
        return STATUS_OK;
    WindowKind kind;
    Window window = {0};
    TRY(read_window_kind(source, document, &kind, err));
    TRY(read_milliseconds(document, "start", &window.start_ms, err));
    if (kind == WINDOW_SESSION) {
        TRY(read_milliseconds(document, "end", &window.end_ms, err));
        if (window.end_ms < window.start_ms)
            return error_set(err, ERROR_REQUEST, "\"end\" is before \"start\"");
    }
    window_key_append(key, kind, window);
    return STATUS_OK;
}

static Status read_part(Part part, json_object *document, Arena *arena, Buffer *out, Error *err)
{
    out->length = 0;
    if (part.spec == NULL) {
        json_document_print_unquoted(out, document);
        return STATUS_OK;
    }
    if (part.spec->format->language != NULL)
        return framed_read_document(part.spec, document, arena, out, err);
    return part.spec->format->ops->read_document(part.spec, part.columns, document, arena, out,
                                                 err);
}

static Status read_key_and_value(const Source *source, json_object *document, Arena *arena,
                                 Buffer *bytes, JsonRecord *result, Error *err)
{
    json_object *key = member_of(document, "key");
    if (key != NULL) {
        if (read_part(part_of(source, COLUMN_KEY), key, arena, bytes, err) != STATUS_OK)
            return error_wrap(err, "key");
        size_t inner_length = bytes->length;
        if (append_window(source, member_of(document, "window"), bytes, err) != STATUS_OK)
            return error_wrap(err, "window");
        result->record.key = arena_copy_bytes(arena, buffer_bytes(bytes));
        result->placement_key = (Bytes){result->record.key.data, inner_length};
    } else if (member_of(document, "window") != NULL) {
        return error_set(err, ERROR_REQUEST, "window: it is part of the key, and the key is null");
    }
    json_object *value = member_of(document, "value");
    if (value != NULL) {
        if (read_part(part_of(source, COLUMN_VALUE), value, arena, bytes, err) != STATUS_OK)
            return error_wrap(err, "value");
        result->record.value = arena_copy_bytes(arena, buffer_bytes(bytes));
    }
    return STATUS_OK;
}

/* ksqlDB's test files spell a header's members in either case. */
static Status read_header(json_object *document, Arena *arena, LogHeader *header, Error *err)
{
    bool is_lower_case = member_of(document, "key") != NULL;
    json_object *key = member_of(document, is_lower_case ? "key" : "KEY");
    json_object *value = member_of(document, is_lower_case ? "value" : "VALUE");
    if (!json_object_is_type(key, json_type_string))
        return error_set(err, ERROR_REQUEST, "\"key\" must be a string");
    header->key = arena_copy_bytes(arena, json_document_string(key));
    if (value != NULL && !(json_object_is_type(value, json_type_string) &&
                           base64_decode(json_document_string(value), arena, &header->value)))
        return error_set(err, ERROR_REQUEST, "\"value\" must be base64 text or null");
    return STATUS_OK;
}

static Status read_headers(json_object *array, Arena *arena, JsonRecord *result, Error *err)
{
    if (array == NULL)
        return STATUS_OK;
    if (!json_object_is_type(array, json_type_array))
        return error_set(err, ERROR_REQUEST,
                         "\"headers\" must be an array of {\"key\", \"value\"}");
    result->header_count = json_object_array_length(array);
    LogHeader *headers = ARENA_ARRAY(arena, LogHeader, result->header_count);
    result->headers = headers;
    for (size_t i = 0; i < result->header_count; i++) {
        if (read_header(json_object_array_get_idx(array, i), arena, &headers[i], err) != STATUS_OK)
            return error_wrap(err, "header %zu", i + 1);
    }
    return STATUS_OK;
}

Status record_json_read(const Source *source, json_object *document, int64_t default_timestamp_ms,
                        Arena *arena, JsonRecord *result, Error *err)
{
    *result = (JsonRecord){.record.timestamp_ms = default_timestamp_ms};
    if (!json_object_is_type(document, json_type_object))
        return error_set(err, ERROR_REQUEST,
                         "a record must be a JSON object, such as {\"key\": ..., \"value\": ...}");
    if (member_of(document, "timestamp") != NULL)
        TRY(read_milliseconds(document, "timestamp", &result->record.timestamp_ms, err));
    TRY(read_headers(member_of(document, "headers"), arena, result, err));
    Buffer bytes = {0};
    Status status = read_key_and_value(source, document, arena, &bytes, result, err);
    buffer_free(&bytes);
    if (status != STATUS_OK)
        err->kind = ERROR_REQUEST;
    return status;
}

static void print_base64(Buffer *out, Bytes bytes)
{
    client_json_value(out, type_simple(TYPE_BYTES),
                      bytes.data != NULL ? value_from_bytes(bytes) : VALUE_NULL);
}

static void print_raw(Buffer *out, Bytes bytes)
{
    if (bytes.data == NULL) {
        buffer_append_text(out, "null");
    } else if (utf8_is_valid(bytes)) {
        client_json_string(out, bytes);
    } else {
        buffer_append_text(out, "{\"base64\":");
        print_base64(out, bytes);
        buffer_append_byte(out, '}');
    }
}

static Status print_part(Buffer *out, Part part, SchemaCache *schemas, Bytes bytes, Error *err)
{
    const FormatDef *format = bytes.data != NULL && part.spec != NULL ? part.spec->format : NULL;
    if (format != NULL && format->language != NULL) {
        const char *format_name;
        if (framed_print_document(schemas, bytes, out, &format_name, err) == STATUS_OK)
            return STATUS_OK;
        if (err->kind == ERROR_UNAVAILABLE)
            return STATUS_ERROR;
    } else if (format != NULL && format->ops->print_document(part.spec, part.columns, bytes, out)) {
        return STATUS_OK;
    }
    print_raw(out, bytes);
    return STATUS_OK;
}

static void print_headers(Buffer *out, const LogHeader *headers, size_t header_count)
{
    buffer_append_text(out, ",\"headers\":[");
    for (size_t i = 0; i < header_count; i++) {
        buffer_append_text(out, i > 0 ? ",{\"key\":" : "{\"key\":");
        print_raw(out, headers[i].key);
        buffer_append_text(out, ",\"value\":");
        print_base64(out, headers[i].value);
        buffer_append_byte(out, '}');
    }
    buffer_append_byte(out, ']');
}

Status record_json_print(Buffer *out, const Source *source, SchemaCache *schemas,
                         const LogRecord *record, const LogHeader *headers, size_t header_count,
                         Error *err)
{
    Bytes key = record->key;
    Window window = {0};
    bool is_windowed = source != NULL && source->window_kind != WINDOW_NONE;
    bool has_window = is_windowed && window_key_split(source, &key, &window);
    buffer_append_text(out, "\"key\":");
    TRY(print_part(out, is_windowed && !has_window ? (Part){0} : part_of(source, COLUMN_KEY),
                   schemas, key, err));
    buffer_append_text(out, ",\"value\":");
    TRY(print_part(out, part_of(source, COLUMN_VALUE), schemas, record->value, err));
    buffer_append_format(out, ",\"timestamp\":%" PRId64, record->timestamp_ms);
    if (has_window)
        buffer_append_format(
            out, ",\"window\":{\"start\":%" PRId64 ",\"end\":%" PRId64 ",\"type\":\"%s\"}",
            window.start_ms, window.end_ms,
            source->window_kind == WINDOW_SESSION ? "session" : "time");
    if (header_count > 0)
        print_headers(out, headers, header_count);
    return STATUS_OK;
}
