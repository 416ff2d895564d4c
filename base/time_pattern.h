/* time_pattern.h: dates and times as text, in the patterns of Java's DateTimeFormatter, such as
 * "yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX". Names are English, and the calendar is Gregorian.
 *
 * Ownership: a pattern lives in the arena it was compiled in, and borrows nothing.
 * Threading: a pattern never changes, so any thread may use it.
 *
 * Every failure is ERROR_RECORD, with a message that quotes the pattern. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/time_zone.h"

typedef struct TimePattern TimePattern;

Status time_pattern_compile(Bytes text, Arena *arena, const TimePattern **pattern, Error *err);

/* Parsers take the whole text, in upper or lower case. What it leaves out is taken from
 * 1970-01-01T00:00, and `zone` counts only if the text names no zone or offset of its own. */
Status time_pattern_parse_timestamp(const TimePattern *pattern, Bytes text, TimeZone zone,
                                    int64_t *timestamp_ms, Error *err);
/* Fails if the text gives a time of day. */
Status time_pattern_parse_date(const TimePattern *pattern, Bytes text, int64_t *days, Error *err);
/* Fails if the text gives a part of a date, or no hour. */
Status time_pattern_parse_time(const TimePattern *pattern, Bytes text, int64_t *time_ms,
                               Error *err);

/* Printers append to `out`. They fail if the pattern asks, outside an optional section, for what
 * the value lacks, such as the hour of a date. */
Status time_pattern_print_timestamp(const TimePattern *pattern, int64_t timestamp_ms, TimeZone zone,
                                    Buffer *out, Error *err);
Status time_pattern_print_date(const TimePattern *pattern, int64_t days, Buffer *out, Error *err);
Status time_pattern_print_time(const TimePattern *pattern, int64_t time_ms, Buffer *out,
                               Error *err);
