#include "runtime/formats/record_codec.h"

#include <inttypes.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/time_pattern.h"
#include "base/utf8.h"
#include "runtime/formats/format.h"
#include "runtime/formats/framed.h"
#include "runtime/formats/window_key.h"

/* The key or the value. */
typedef struct Part {
    Codec *codec;
    size_t first_column;
    size_t column_count;
    bool stands_alone; /* Its only column is unwrapped, so NULL is written as an absent part. */
    Buffer encoded;
} Part;

struct RecordCodec {
    const Source *source;
    Part key;
    Part value;
    const TimePattern *timestamp_pattern;
    bool needs_headers;
    Arena arena;
};

static Part compile_part(const FormatSpec *spec, Schema columns, size_t first_column,
                         const bool *needed, SchemaCache *schemas, Arena *arena)
{
    needed += first_column;
    return (Part){
        .codec = spec->format->language != NULL
                     ? framed_compile(spec, columns, needed, schemas, arena)
                     : spec->format->ops->compile(spec, columns, needed, arena),
        .first_column = first_column,
        .column_count = columns.count,
        .stands_alone = columns.count == 1 && spec->unwrapped,
    };
}

RecordCodec *record_codec_new(const Source *source, const bool *needed)
{
    return record_codec_new_reader(source, needed, NULL);
}

RecordCodec *record_codec_new_reader(const Source *source, const bool *needed, SchemaCache *schemas)
{
    RecordCodec *codec = MEMORY_NEW(RecordCodec);
    codec->source = source;
    bool *wanted = ARENA_ARRAY(&codec->arena, bool, source->schema.count);
    for (size_t i = 0; i < source->schema.count; i++)
        wanted[i] = needed == NULL || needed[i] || (int)i == source->timestamp_column;
    Schema keys = schema_part(source->schema, COLUMN_KEY);
    if (keys.count > 0)
        codec->key = compile_part(&source->key_format, keys, 0, wanted, schemas, &codec->arena);
    codec->value = compile_part(&source->value_format, source_part(source, COLUMN_VALUE),
                                keys.count, wanted, schemas, &codec->arena);
    for (size_t i = source_first_header(source); i < source->schema.count; i++)
        codec->needs_headers |= wanted[i];
    Error err;
    if (source->timestamp_format != NULL)
        CHECK(time_pattern_compile(bytes_of(source->timestamp_format), &codec->arena,
                                   &codec->timestamp_pattern, &err) == STATUS_OK);
    return codec;
}

void record_codec_free(RecordCodec *codec)
{
    if (codec == NULL)
        return;
    buffer_free(&codec->key.encoded);
    buffer_free(&codec->value.encoded);
    arena_free(&codec->arena);
    free(codec);
}

static Status read_timestamp_column(const RecordCodec *codec, const Row *row, int64_t *timestamp_ms,
                                    Error *err)
{
    const Source *source = codec->source;
    const char *name = source->schema.columns[source->timestamp_column].name;
    Value time = row->columns[source->timestamp_column];
    if (!time.present)
        return error_set(err, ERROR_RECORD, "timestamp column %s is NULL", name);
    if (codec->timestamp_pattern == NULL)
        *timestamp_ms = time.integer;
    else if (time_pattern_parse_timestamp(codec->timestamp_pattern, value_bytes(time),
                                          TIME_ZONE_UTC, timestamp_ms, err) != STATUS_OK)
        return error_wrap(err, "timestamp column %s", name);
    if (*timestamp_ms < 0)
        return error_set(err, ERROR_RECORD, "timestamp column %s is negative: %" PRId64, name,
                         *timestamp_ms);
    return STATUS_OK;
}

Status record_timestamp(const RecordCodec *codec, const Row *row, int64_t *timestamp_ms, Error *err)
{
    int column = codec->source->timestamp_column;
    if (column >= 0 && (!row->no_value || (size_t)column < codec->key.column_count))
        return read_timestamp_column(codec, row, timestamp_ms, err);
    *timestamp_ms = row->timestamp_ms;
    if (*timestamp_ms >= 0)
        return STATUS_OK;
    return error_set(err, ERROR_RECORD, "the timestamp %" PRId64 " is negative", *timestamp_ms);
}

static inline Status decode_part(const Part *part, Bytes bytes, Arena *scratch, Value *columns,
                                 bool *is_null, Error *err)
{
    columns += part->first_column;
    if (bytes.data != NULL)
        return part->codec->decode(part->codec, bytes, scratch, columns, is_null, err);
    for (size_t i = 0; i < part->column_count; i++)
        columns[i] = VALUE_NULL;
    *is_null = true;
    return STATUS_OK;
}

Status record_decode(RecordCodec *codec, const LogRecord *record, Arena *scratch, Value *columns,
                     Row *row, Error *err)
{
    const Source *source = codec->source;
    *row = (Row){.columns = columns, .timestamp_ms = record->timestamp_ms};
    if (source->time_semantics == TIME_PROCESSING)
        row->timestamp_ms = clock_wall_ms();
    Bytes key = codec->key.codec != NULL ? record->key : BYTES_ABSENT;
    if (source->window_kind != WINDOW_NONE && key.data != NULL &&
        !window_key_split(source, &key, &row->window))
        return error_set(err, ERROR_RECORD, "key: %s is too short to end in a window",
                         utf8_excerpt(key).text);
    if (decode_part(&codec->key, key, scratch, columns, &row->no_key, err) != STATUS_OK)
        return error_wrap(err, "key");
    if (decode_part(&codec->value, record->value, scratch, columns, &row->no_value, err) !=
        STATUS_OK)
        return error_wrap(err, "value");
    for (size_t i = source_first_header(source); i < source->schema.count; i++)
        columns[i] = VALUE_NULL;
    if (record_timestamp(codec, row, &row->timestamp_ms, err) == STATUS_OK)
        return STATUS_OK;
    if (source->fails_on_bad_timestamp) {
        err->kind = ERROR_REQUEST;
        error_fill_hint(err,
                        "Such a record is set aside if ksql.timestamp.throw.on.invalid is false.");
    }
    return STATUS_ERROR;
}

bool record_codec_needs_headers(const RecordCodec *codec)
{
    return codec->needs_headers;
}

static Value header_value(const LogHeader *header)
{
    return header->value.data != NULL ? value_from_bytes(header->value) : VALUE_NULL;
}

static Value all_headers(const LogHeader *headers, size_t count, Arena *scratch)
{
    Value *structs = ARENA_ARRAY(scratch, Value, count);
    Value *fields = ARENA_ARRAY(scratch, Value, 2 * count);
    for (size_t i = 0; i < count; i++) {
        /* Kafka does not check that a key is text, and a STRING must be. */
        fields[2 * i] =
            utf8_is_valid(headers[i].key) ? value_from_bytes(headers[i].key) : VALUE_NULL;
        fields[2 * i + 1] = header_value(&headers[i]);
        structs[i] = value_from_items(&fields[2 * i], 2);
    }
    return value_from_items(structs, count);
}

static Value last_header(const LogHeader *headers, size_t count, Bytes key)
{
    while (count-- > 0) {
        if (bytes_equal(headers[count].key, key))
            return header_value(&headers[count]);
    }
    return VALUE_NULL;
}

void record_decode_headers(const RecordCodec *codec, const LogHeader *headers, size_t header_count,
                           Arena *scratch, Value *columns)
{
    const Source *source = codec->source;
    columns += source_first_header(source);
    for (size_t i = 0; i < source->header_count; i++) {
        const char *key = source->header_keys[i];
        columns[i] = key == NULL ? all_headers(headers, header_count, scratch)
                                 : last_header(headers, header_count, bytes_of(key));
    }
}

static inline Status encode_part(Part *part, const Row *row, bool is_null, Bytes *bytes, Error *err)
{
    *bytes = BYTES_ABSENT;
    if (is_null || part->codec == NULL)
        return STATUS_OK;
    const Value *columns = row->columns + part->first_column;
    if (part->stands_alone && !columns[0].present)
        return STATUS_OK;
    part->encoded.length = 0;
    TRY(part->codec->encode(part->codec, columns, &part->encoded, err));
    *bytes = buffer_bytes(&part->encoded);
    return STATUS_OK;
}

Status record_encode(RecordCodec *codec, const Row *row, LogRecord *record, Bytes *placement_key,
                     Error *err)
{
    *record = (LogRecord){.timestamp_ms = row->timestamp_ms};
    if (encode_part(&codec->key, row, row->no_key, &record->key, err) != STATUS_OK)
        return error_wrap(err, "key");
    if (encode_part(&codec->value, row, row->no_value, &record->value, err) != STATUS_OK)
        return error_wrap(err, "value");
    size_t inner_length = record->key.length;
    if (codec->source->window_kind != WINDOW_NONE && record->key.data != NULL) {
        window_key_append(&codec->key.encoded, codec->source->window_kind, row->window);
        record->key = buffer_bytes(&codec->key.encoded);
    }
    *placement_key = (Bytes){record->key.data, inner_length};
    return STATUS_OK;
}
