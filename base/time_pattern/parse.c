/* Works out the date and time that a text's fields mean, by the rules of Java's SMART resolver. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/time_pattern/internal.h"

typedef struct Resolved {
    ParsedTime parsed;
    int64_t days;
    int64_t time_ms; /* A whole day for 24:00. */
} Resolved;

static int64_t value_or(const ParsedTime *parsed, TimeField field, int64_t otherwise)
{
    return parsed_has(parsed, field) ? parsed->values[field] : otherwise;
}

static Status check_bounds(const ParsedTime *parsed, Error *err)
{
    for (uint32_t rest = parsed->given; rest != 0; rest &= rest - 1) {
        int field = __builtin_ctz(rest);
        const TimeFieldInfo *info = &time_fields[field];
        if (parsed->values[field] < info->minimum || parsed->values[field] > info->maximum)
            return error_set(err, ERROR_RECORD, "the %s cannot be %" PRId64, info->name,
                             parsed->values[field]);
    }
    return STATUS_OK;
}

static Status refuse_conflict(TimeField field, Error *err)
{
    return error_set(err, ERROR_RECORD, "the %s disagrees with the rest", time_fields[field].name);
}

static Status derive(ParsedTime *parsed, TimeField field, int64_t value, Error *err)
{
    return parsed_put(parsed, field, value) ? STATUS_OK : refuse_conflict(field, err);
}

static Status derive_clock(ParsedTime *parsed, int64_t time_ms, Error *err)
{
    TRY(derive(parsed, FIELD_HOUR, time_field_of_time(FIELD_HOUR, time_ms), err));
    TRY(derive(parsed, FIELD_MINUTE, time_field_of_time(FIELD_MINUTE, time_ms), err));
    return derive(parsed, FIELD_SECOND, time_field_of_time(FIELD_SECOND, time_ms), err);
}

static Status derive_hour(ParsedTime *parsed, Error *err)
{
    const int64_t *values = parsed->values;
    if (parsed_has(parsed, FIELD_CLOCK_HOUR))
        TRY(derive(parsed, FIELD_HOUR, values[FIELD_CLOCK_HOUR] % 24, err));
    if (parsed_has(parsed, FIELD_CLOCK_HOUR_OF_HALF_DAY))
        TRY(derive(parsed, FIELD_HOUR_OF_HALF_DAY, values[FIELD_CLOCK_HOUR_OF_HALF_DAY] % 12, err));
    if (parsed_has(parsed, FIELD_HOUR)) {
        TRY(derive(parsed, FIELD_HALF_DAY, values[FIELD_HOUR] % 24 / 12, err));
        return derive(parsed, FIELD_HOUR_OF_HALF_DAY, values[FIELD_HOUR] % 12, err);
    }
    if (parsed_has(parsed, FIELD_HALF_DAY) && parsed_has(parsed, FIELD_HOUR_OF_HALF_DAY))
        return derive(parsed, FIELD_HOUR,
                      values[FIELD_HALF_DAY] * 12 + values[FIELD_HOUR_OF_HALF_DAY], err);
    return STATUS_OK;
}

static Status resolve_time(ParsedTime *parsed, int64_t *time_ms, Error *err)
{
    const int64_t *values = parsed->values; /* Zero where not given. */
    if (parsed_has(parsed, FIELD_NANOSECOND_OF_DAY))
        TRY(derive(parsed, FIELD_MILLISECOND_OF_DAY,
                   values[FIELD_NANOSECOND_OF_DAY] / MILLISECOND_NS, err));
    int64_t millisecond = values[FIELD_NANOSECOND] / MILLISECOND_NS;
    if (parsed_has(parsed, FIELD_MILLISECOND_OF_DAY)) {
        TRY(derive_clock(parsed, values[FIELD_MILLISECOND_OF_DAY], err));
        millisecond = values[FIELD_MILLISECOND_OF_DAY] % SECOND_MS;
    }
    TRY(derive_hour(parsed, err));

    int64_t hour =
        value_or(parsed, FIELD_HOUR, values[FIELD_HALF_DAY] * 12 + values[FIELD_HOUR_OF_HALF_DAY]);
    *time_ms = hour * HOUR_MS + values[FIELD_MINUTE] * MINUTE_MS +
               values[FIELD_SECOND] * SECOND_MS + millisecond;
    if (*time_ms > DAY_MS)
        return error_set(err, ERROR_RECORD, "the hour can be 24 only at midnight");
    return STATUS_OK;
}

static bool has_all(const ParsedTime *parsed, TimeField a, TimeField b, TimeField c)
{
    return parsed_has(parsed, a) && parsed_has(parsed, b) && parsed_has(parsed, c);
}

static int64_t day_in_week(const ParsedTime *parsed, CivilDate in_first_week, TimeField week)
{
    return time_week_start(days_of_date(in_first_week)) + (parsed->values[week] - 1) * 7 +
           parsed->values[FIELD_DAY_OF_WEEK] - 1;
}

/* A day past the end of its month becomes the last. */
static int64_t day_in_month(ParsedTime *parsed, CivilDate date)
{
    int64_t days = days_of_date(date);
    int64_t excess = date.day > 28 ? date_of_days(days).day % date.day : 0;
    parsed->values[FIELD_DAY_OF_MONTH] -= excess;
    return days - excess;
}

/* Returns the fields that the day has to agree with: all of them if they fix it. */
static uint32_t choose_day(ParsedTime *parsed, int64_t *days)
{
    const int64_t *values = parsed->values;
    CivilDate date = {value_or(parsed, FIELD_YEAR, 1970), value_or(parsed, FIELD_MONTH, 1),
                      value_or(parsed, FIELD_DAY_OF_MONTH, 1)};
    if (has_all(parsed, FIELD_YEAR, FIELD_MONTH, FIELD_DAY_OF_MONTH)) {
        *days = day_in_month(parsed, date);
        return DATE_FIELDS & ~(1U << FIELD_YEAR | 1U << FIELD_MONTH | 1U << FIELD_DAY_OF_MONTH);
    }
    if (parsed_has(parsed, FIELD_MODIFIED_JULIAN_DAY)) {
        *days = values[FIELD_MODIFIED_JULIAN_DAY] - MODIFIED_JULIAN_DAY_OF_1970;
    } else if (has_all(parsed, FIELD_WEEK_BASED_YEAR, FIELD_WEEK_OF_YEAR, FIELD_DAY_OF_WEEK)) {
        *days = day_in_week(parsed, (CivilDate){values[FIELD_WEEK_BASED_YEAR], 1, 1},
                            FIELD_WEEK_OF_YEAR);
    } else if (has_all(parsed, FIELD_YEAR, FIELD_WEEK_OF_MONTH, FIELD_DAY_OF_WEEK)) {
        *days = day_in_week(parsed, (CivilDate){date.year, date.month, 1}, FIELD_WEEK_OF_MONTH);
    } else if (parsed_has(parsed, FIELD_DAY_OF_YEAR)) {
        *days = days_of_date((CivilDate){date.year, 1, values[FIELD_DAY_OF_YEAR]});
        return parsed_has(parsed, FIELD_YEAR) ? DATE_FIELDS : 1U << FIELD_DAY_OF_YEAR;
    } else {
        *days = day_in_month(parsed, date);
        return 0;
    }
    return DATE_FIELDS;
}

static Status resolve_date(ParsedTime *parsed, int64_t *days, Error *err)
{
    if (parsed_has(parsed, FIELD_YEAR_OF_ERA)) {
        int64_t year = parsed->values[FIELD_YEAR_OF_ERA];
        bool is_common_era = value_or(parsed, FIELD_ERA, value_or(parsed, FIELD_YEAR, 1)) > 0;
        TRY(derive(parsed, FIELD_YEAR, is_common_era ? year : 1 - year, err));
        parsed->given &= ~(1U << FIELD_YEAR_OF_ERA);
    }
    for (uint32_t rest = choose_day(parsed, days) & parsed->given; rest != 0; rest &= rest - 1) {
        TimeField field = (TimeField)__builtin_ctz(rest);
        if (time_field_of_date(field, *days, date_of_days(*days)) != parsed->values[field])
            return refuse_conflict(field, err);
    }
    return STATUS_OK;
}

static Status resolve(const TimePattern *pattern, Bytes text, Resolved *resolved, Error *err)
{
    TRY(time_pattern_scan(pattern, text, &resolved->parsed, err));
    TRY(check_bounds(&resolved->parsed, err));
    TRY(resolve_date(&resolved->parsed, &resolved->days, err));
    return resolve_time(&resolved->parsed, &resolved->time_ms, err);
}

static Status to_timestamp(const Resolved *resolved, TimeZone zone, int64_t *timestamp_ms,
                           Error *err)
{
    const ParsedTime *parsed = &resolved->parsed;
    if (parsed_has(parsed, FIELD_OFFSET_SECONDS))
        zone = (TimeZone){.offset_seconds = (int32_t)parsed->values[FIELD_OFFSET_SECONDS]};
    else if (parsed->has_zone)
        zone = parsed->zone;

    __int128 local_ms = (__int128)resolved->days * (__int128)DAY_MS + resolved->time_ms;
    int64_t offset_ms = time_zone_local_offset_seconds(zone, (int64_t)local_ms) * SECOND_MS;
    if (__builtin_sub_overflow(local_ms, offset_ms, timestamp_ms))
        return error_set(err, ERROR_RECORD, "it is out of the range of a TIMESTAMP");
    return STATUS_OK;
}

static Status to_date(const Resolved *resolved, int64_t *days, Error *err)
{
    if ((resolved->parsed.given & TIME_FIELDS) != 0)
        return error_set(err, ERROR_RECORD, "a DATE has no time of day");
    if (resolved->days < INT32_MIN || resolved->days > INT32_MAX)
        return error_set(err, ERROR_RECORD, "it is out of the range of a DATE");
    *days = resolved->days;
    return STATUS_OK;
}

static Status to_time(const Resolved *resolved, int64_t *time_ms, Error *err)
{
    if ((resolved->parsed.given & DATE_FIELDS) != 0)
        return error_set(err, ERROR_RECORD, "a TIME has no date");
    if (!parsed_has(&resolved->parsed, FIELD_HOUR))
        return error_set(err, ERROR_RECORD, "a TIME needs an hour: H, or h with AM or PM");
    *time_ms = resolved->time_ms % DAY_MS;
    return STATUS_OK;
}

static Status explain(const TimePattern *pattern, Bytes text, Error *err)
{
    return error_wrap(err, "cannot parse '%s' with the pattern '%s'", utf8_excerpt(text).text,
                      utf8_excerpt(pattern->text).text);
}

Status time_pattern_parse_timestamp(const TimePattern *pattern, Bytes text, TimeZone zone,
                                    int64_t *timestamp_ms, Error *err)
{
    Resolved resolved;
    if (resolve(pattern, text, &resolved, err) != STATUS_OK ||
        to_timestamp(&resolved, zone, timestamp_ms, err) != STATUS_OK)
        return explain(pattern, text, err);
    return STATUS_OK;
}

Status time_pattern_parse_date(const TimePattern *pattern, Bytes text, int64_t *days, Error *err)
{
    Resolved resolved;
    if (resolve(pattern, text, &resolved, err) != STATUS_OK ||
        to_date(&resolved, days, err) != STATUS_OK)
        return explain(pattern, text, err);
    return STATUS_OK;
}

Status time_pattern_parse_time(const TimePattern *pattern, Bytes text, int64_t *time_ms, Error *err)
{
    Resolved resolved;
    if (resolve(pattern, text, &resolved, err) != STATUS_OK ||
        to_time(&resolved, time_ms, err) != STATUS_OK)
        return explain(pattern, text, err);
    return STATUS_OK;
}
