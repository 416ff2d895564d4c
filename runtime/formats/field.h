/* field.h: what the formats share about one column's value: its range, its reading from text, and
 * the wording of a value that does not fit. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "base/schema.h"
#include "base/value.h"

typedef struct FieldRange {
    int64_t minimum;
    int64_t maximum;
} FieldRange;

/* The types that records hold as whole numbers. */
static inline bool field_is_integer(TypeKind kind)
{
    return kind == TYPE_INT || kind == TYPE_BIGINT || kind == TYPE_DATE || kind == TYPE_TIME ||
           kind == TYPE_TIMESTAMP;
}

static inline FieldRange field_range(TypeKind kind)
{
    if (kind == TYPE_INT || kind == TYPE_DATE)
        return (FieldRange){INT32_MIN, INT32_MAX};
    return kind == TYPE_TIME ? (FieldRange){0, DAY_MS - 1} : (FieldRange){INT64_MIN, INT64_MAX};
}

/* Reads any type but ARRAY, MAP and STRUCT. Times are numbers and BYTES are base64. Nothing is
 * rounded but a DOUBLE, so "2.0" is an INT and "2.5" is not. The value borrows from `text` and
 * `scratch`. False if the text is no such value. */
bool field_parse(Bytes text, const Type *type, Arena *scratch, Value *value);

/* Says that `shown`, which may be any bytes, is not a value of `type`, and what would be. */
void field_fill_mismatch(Error *err, Bytes shown, const Type *type);
#define field_mismatch(err, shown, type) (field_fill_mismatch(err, shown, type), STATUS_ERROR)

/* Refuses a column that a format cannot carry. */
Status field_refuse_column(const char *format_name, const Column *column, Error *err);
