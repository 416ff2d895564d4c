/* internal.h: a compiled pattern, as the files that compile, print and parse it share it. */
#pragma once

#include "base/calendar.h"
#include "base/time_pattern.h"
#include "base/utf8.h"

typedef enum TimeField {
    FIELD_ERA,
    FIELD_YEAR_OF_ERA,
    FIELD_YEAR,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_DAY_OF_MONTH,
    FIELD_DAY_OF_YEAR,
    FIELD_MODIFIED_JULIAN_DAY,
    /* As in the United States, a week starts on Sunday, which is day 1, and week 1 is the one with
     * the first day of the year or month in it. */
    FIELD_DAY_OF_WEEK,
    FIELD_WEEK_BASED_YEAR,
    FIELD_WEEK_OF_YEAR,
    FIELD_WEEK_OF_MONTH,
    FIELD_ALIGNED_DAY_OF_WEEK, /* In weeks that start on the first of the month. */

    FIELD_HOUR,
    FIELD_CLOCK_HOUR,
    FIELD_HALF_DAY,
    FIELD_HOUR_OF_HALF_DAY,
    FIELD_CLOCK_HOUR_OF_HALF_DAY,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_NANOSECOND,
    FIELD_MILLISECOND_OF_DAY,
    FIELD_NANOSECOND_OF_DAY,

    FIELD_OFFSET_SECONDS,
    FIELD_COUNT,
} TimeField;

enum {
    DATE_FIELDS = (1 << FIELD_HOUR) - 1,
    TIME_FIELDS = (1 << FIELD_OFFSET_SECONDS) - (1 << FIELD_HOUR),
    ALL_FIELDS = (1 << FIELD_COUNT) - 1,

    MODIFIED_JULIAN_DAY_OF_1970 = 40587,
    MILLISECOND_NS = 1000000,
    FRACTION_DIGITS = 9,
};

typedef struct TimeFieldInfo {
    const char *name;
    int64_t minimum;
    int64_t maximum;
} TimeFieldInfo;

extern const TimeFieldInfo time_fields[FIELD_COUNT];

typedef enum NameStyle {
    NAME_SHORT,
    NAME_FULL,
    NAME_NARROW,
} NameStyle;

/* For a value, within its bounds, of a field that has names. */
const char *time_field_name(TimeField field, NameStyle style, int64_t value);

/* `date` is that of `days`. */
int64_t time_field_of_date(TimeField field, int64_t days, CivilDate date);
int64_t time_field_of_time(TimeField field, int64_t time_ms);

/* The Sunday on or before that day. */
int64_t time_week_start(int64_t days);

/* "PDT" for "Pacific Daylight Time". NULL if there is none. */
const char *time_zone_abbreviation(const char *long_name);
/* The length of the longest name that `text` starts with; 0 if there is none. */
size_t time_zone_match_name(Bytes text, NameStyle style, TimeZone *zone);

typedef enum ItemKind {
    ITEM_LITERAL,
    ITEM_SECTION, /* Makes the next `section_length` items optional. */
    ITEM_NUMBER,
    ITEM_SHORT_YEAR, /* Two digits, read as 2000 to 2099. */
    ITEM_FRACTION,
    ITEM_NAME,
    ITEM_OFFSET,
    ITEM_GMT_OFFSET, /* "GMT+8" or "GMT+08:00". */
    ITEM_ZONE_ID,
    ITEM_ZONE_NAME,
} ItemKind;

typedef enum SignRule {
    SIGN_NEVER,
    SIGN_IF_NEGATIVE,
    SIGN_IF_WIDE, /* Also a plus, on a number with more than `least` digits. */
} SignRule;

typedef struct PatternItem {
    ItemKind kind;
    TimeField field;
    Bytes literal;
    size_t section_length;
    size_t padded_width; /* Spaces go before the item to make it this wide. */
    NameStyle style;

    /* The digits of a number; or how many of hours, minutes and seconds an offset has. */
    size_t least;
    size_t most;
    SignRule sign;
    size_t reserved_digits; /* Left for the numbers of fixed width that directly follow. */
    bool has_colons;
    bool zero_is_z;
} PatternItem;

struct TimePattern {
    Bytes text;
    const PatternItem *items;
    size_t item_count;
};

/* What a text says. */
typedef struct ParsedTime {
    uint32_t given; /* A bit for each field. */
    int64_t values[FIELD_COUNT];
    bool has_zone;
    TimeZone zone;
} ParsedTime;

static inline bool parsed_has(const ParsedTime *parsed, TimeField field)
{
    return (parsed->given >> field & 1) != 0;
}

/* False if the field has another value already. */
static inline bool parsed_put(ParsedTime *parsed, TimeField field, int64_t value)
{
    if (parsed_has(parsed, field))
        return parsed->values[field] == value;
    parsed->given |= 1U << field;
    parsed->values[field] = value;
    return true;
}

Status time_pattern_scan(const TimePattern *pattern, Bytes text, ParsedTime *parsed, Error *err);
