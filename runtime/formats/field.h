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

static inline bool field_is_time(TypeKind kind)
{
    return kind == TYPE_DATE || kind == TYPE_TIME || kind == TYPE_TIMESTAMP;
}

static inline FieldRange field_range(TypeKind kind)
{
    if (kind == TYPE_INT || kind == TYPE_DATE)
        return (FieldRange){INT32_MIN, INT32_MAX};
    return kind == TYPE_TIME ? (FieldRange){0, DAY_MS - 1} : (FieldRange){INT64_MIN, INT64_MAX};
}

/* Without the white space around it. */
Bytes field_trim(Bytes text);

/* Reads any type but ARRAY, MAP and STRUCT. Times are numbers or ISO 8601 text, and BYTES are
 * base64. White space is ignored around all but a STRING. Nothing is rounded but a DOUBLE and a
 * fraction of a millisecond, so "2.0" is an INT and "2.5" is not. The value borrows from `text` and
 * `scratch`. False if the text is no such value. */
bool field_parse(Bytes text, const Type *type, Arena *scratch, Value *value);

/* Whether this is a DATE whose number of days, such as 20260131, reads as a date too. */
bool field_is_ambiguous_date(const Type *type, Value value);

/* As field_parse, for what a record holds as text rather than as a number. It refuses such a number
 * of days, which is far likelier to mean the date. */
bool field_parse_written(Bytes text, const Type *type, Arena *scratch, Value *value);

/* Says that `shown`, which may be any bytes, is not a value of `type`, and what would be. */
void field_fill_mismatch(Error *err, Bytes shown, const Type *type);
#define field_mismatch(err, shown, type) (field_fill_mismatch(err, shown, type), STATUS_ERROR)

/* Refuses a column that a format cannot carry. */
Status field_refuse_column(const char *format_name, const Column *column, Error *err);
