#include "runtime/operators/encoder_probe.h"

/* Not NULL, since a lone NULL column is written without asking the codec. */
static Value blank_value(const Type *type, Arena *scratch)
{
    if (type->kind == TYPE_STRING || type->kind == TYPE_BYTES)
        return value_from_bytes(bytes_of(""));
    if (type->kind == TYPE_STRUCT)
        return value_from_items(ARENA_ARRAY(scratch, Value, type->field_count), type->field_count);
    return value_integer(0);
}

static Status probe_part(RecordCodec *codec, const Row *row, Error *err)
{
    LogRecord record;
    Bytes placement_key;
    if (record_encode(codec, row, &record, &placement_key, err) != STATUS_OK &&
        err->kind == ERROR_UNAVAILABLE)
        return STATUS_ERROR;
    return STATUS_OK;
}

Status encoder_probe(RecordCodec *codec, const Source *source, bool key_only, Arena *scratch,
                     Error *err)
{
    Value *columns = ARENA_ARRAY(scratch, Value, source->schema.count);
    for (size_t i = 0; i < source->schema.count; i++)
        columns[i] = blank_value(source->schema.columns[i].type, scratch);
    /* Apart, because a blank key that its schema refuses would keep the value from being tried. */
    TRY(probe_part(codec, &(Row){.columns = columns, .no_value = true}, err));
    if (key_only)
        return STATUS_OK;
    return probe_part(codec, &(Row){.columns = columns, .no_key = true}, err);
}
