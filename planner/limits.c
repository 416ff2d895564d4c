#include "planner/limits.h"

#include <inttypes.h>

#include "planner/refusal.h"

Status limits_check_parts(size_t count, Span span, Error *err)
{
    if (count <= LIMIT_PARTS)
        return STATUS_OK;
    return refuse(err, span, "Fields and elements count at every level of nesting.",
                  "a row or a type is limited to %d columns and fields in all", LIMIT_PARTS);
}

Status limits_check_key_columns(size_t count, Span span, Error *err)
{
    if (count <= LIMIT_KEY_COLUMNS)
        return STATUS_OK;
    return error_at(err, span, "a key is limited to %d columns, but this one has %zu",
                    LIMIT_KEY_COLUMNS, count);
}

Status limits_check_type(const Type *type, Span span, Error *err)
{
    if (type->levels_inside >= TYPE_MAX_DEPTH)
        return error_at(err, span, "the type is nested more than %d levels deep", TYPE_MAX_DEPTH);
    return limits_check_parts(type->parts_inside, span, err);
}

Status limits_check_row(Schema schema, Span span, Error *err)
{
    size_t parts = schema.count;
    for (size_t i = 0; i < schema.count; i++) {
        TRY(limits_check_type(schema.columns[i].type, span, err));
        parts += schema.columns[i].type->parts_inside;
    }
    TRY(limits_check_parts(parts, span, err));
    return limits_check_key_columns(schema_part(schema, COLUMN_KEY).count, span, err);
}

Status limits_check_duration(const char *name, int64_t duration_ms, Span span, Error *err)
{
    if (duration_ms > 0 && duration_ms <= LIMIT_DURATION_MS)
        return STATUS_OK;
    return error_at(err, span, "%s must be from 1 millisecond to %" PRId64 " days", name,
                    LIMIT_DURATION_MS / DAY_MS);
}
