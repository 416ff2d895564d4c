/* limits.h: the planner's bounds on the shape of rows. docs/limits.md lists every limit. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "base/schema.h"

enum {
    /* In a row or a type, each column, field, element, map key and map value is a part. */
    LIMIT_PARTS = 100000,
    LIMIT_KEY_COLUMNS = 1000,
};

/* Thousands of years, and so far from overflow that durations can be added freely. */
#define LIMIT_DURATION_MS (1000000 * DAY_MS)

Status limits_check_type(const Type *type, Span span, Error *err);
Status limits_check_row(Schema schema, Span span, Error *err);

/* For a count that is known before there is a type or a row to check. */
Status limits_check_parts(size_t count, Span span, Error *err);
Status limits_check_key_columns(size_t count, Span span, Error *err);

/* It must be more than zero, too. */
Status limits_check_duration(const char *name, int64_t duration_ms, Span span, Error *err);
