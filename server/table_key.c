#include "server/table_key.h"

#include "runtime/formats/client_json.h"
#include "runtime/formats/format.h"
#include "runtime/formats/json/decoder.h"

static bool is_written_as_json_string(const Type *type)
{
    return type->kind == TYPE_BYTES || type->kind == TYPE_DATE || type->kind == TYPE_TIME ||
           type->kind == TYPE_TIMESTAMP;
}

static Status decode(Schema columns, Bytes text, Arena *arena, Value *key, Error *err)
{
    bool is_lone = columns.count == 1;
    if (is_lone && columns.columns[0].type->kind == TYPE_STRING) {
        key[0] = value_from_bytes(text);
        return STATUS_OK;
    }
    if (is_lone && is_written_as_json_string(columns.columns[0].type)) {
        Buffer quoted = {0};
        client_json_string(&quoted, text);
        text = arena_copy_bytes(arena, buffer_bytes(&quoted));
        buffer_free(&quoted);
    }
    bool is_null;
    TRY(json_decode(json_decoder_new(columns, is_lone, NULL, arena), text, arena, key, &is_null,
                    err));
    for (size_t i = 0; i < columns.count; i++) {
        if (is_null || !key[i].present)
            return error_set(err, ERROR_REQUEST, "it has no %s", columns.columns[i].name);
    }
    return STATUS_OK;
}

Status table_key_read(const Source *table, Bytes text, Arena *arena, const Value **key, Error *err)
{
    Schema columns = source_part(table, COLUMN_KEY);
    if (columns.count == 0) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "the table %s has no key", table->name);
        return error_hint(err, "Read it with SELECT.");
    }
    Value *values = ARENA_ARRAY(arena, Value, columns.count);
    *key = values;
    if (decode(columns, text, arena, values, err) == STATUS_OK)
        return STATUS_OK;
    err->kind = ERROR_REQUEST;
    if (columns.count > 1)
        error_fill_hint(err, "Give a JSON object with a member for each key column.");
    return error_wrap(err, "the key does not fit the table %s", table->name);
}

bool table_key_partition(const Source *table, const Value *key, int32_t partition_count,
                         Arena *arena, int32_t *partition)
{
    const FormatSpec *spec = &table->key_format;
    if (spec->format->ops == NULL)
        return false;
    Codec *codec = spec->format->ops->compile(spec, source_part(table, COLUMN_KEY), NULL, arena);
    Buffer encoded = {0};
    Error unwritable;
    bool is_encoded = codec->encode(codec, key, &encoded, &unwritable) == STATUS_OK;
    if (is_encoded)
        *partition = log_partition_for_key(buffer_bytes(&encoded), partition_count);
    buffer_free(&encoded);
    return is_encoded;
}
