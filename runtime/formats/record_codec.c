#include "runtime/formats/record_codec.h"

#include <inttypes.h>

#include "base/utf8.h"
#include "runtime/formats/format.h"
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
    Arena arena;
};

static Part compile_part(const FormatSpec *spec, Schema columns, size_t first_column,
                         const bool *needed, Arena *arena)
{
    return (Part){
        .codec = spec->format->ops->compile(spec, columns, needed + first_column, arena),
        .first_column = first_column,
        .column_count = columns.count,
        .stands_alone = columns.count == 1 && spec->unwrapped,
    };
}

RecordCodec *record_codec_new(const Source *source, const bool *needed)
{
    RecordCodec *codec = MEMORY_NEW(RecordCodec);
    codec->source = source;
    bool *wanted = ARENA_ARRAY(&codec->arena, bool, source->schema.count);
    for (size_t i = 0; i < source->schema.count; i++)
        wanted[i] = needed == NULL || needed[i] || (int)i == source->timestamp_column;
    Schema keys = schema_part(source->schema, COLUMN_KEY);
    if (keys.count > 0)
        codec->key = compile_part(&source->key_format, keys, 0, wanted, &codec->arena);
    codec->value = compile_part(&source->value_format, schema_part(source->schema, COLUMN_VALUE),
                                keys.count, wanted, &codec->arena);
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

/* *timestamp_ms comes in as the record's or the row's own. */
static inline Status choose_timestamp(const Source *source, const Row *row, int64_t *timestamp_ms,
                                      Error *err)
{
    if (source->timestamp_column < 0 || row->no_value) {
        if (*timestamp_ms >= 0)
            return STATUS_OK;
        return error_set(err, ERROR_RECORD, "the timestamp %" PRId64 " is negative", *timestamp_ms);
    }
    const char *name = source->schema.columns[source->timestamp_column].name;
    Value time = row->columns[source->timestamp_column];
    if (!time.present)
        return error_set(err, ERROR_RECORD, "timestamp column %s is NULL", name);
    if (time.integer < 0)
        return error_set(err, ERROR_RECORD, "timestamp column %s is negative: %" PRId64, name,
                         time.integer);
    *timestamp_ms = time.integer;
    return STATUS_OK;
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
    return choose_timestamp(source, row, &row->timestamp_ms, err);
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
    TRY(choose_timestamp(codec->source, row, &record->timestamp_ms, err));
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
