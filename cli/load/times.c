#include "cli/load/times.h"

#include <ctype.h>
#include <math.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/text_number.h"
#include "cli/load/spelling.h"

enum {
    MONTH_COUNT = 12,
    SHORTEST_NAME = 3,
    COMPACT_DATE_DIGITS = 8,
    COMPACT_TIME_DIGITS = 6,
    EXCEL_DAYS_TO_1970 = 25569,
    EXCEL_FIRST_TRUE_DAY = 61, /* Before it, spreadsheets count a 29 February 1900. */
    FIRST_DAY = -719528,       /* 0000-01-01 */
    LAST_DAY = 2932896,        /* 9999-12-31 */
    LONGEST_CLOCK_CHANGE_HOURS = 3,
};

static const char *const month_names[] = {"january",  "february", "march",  "april",     "may",
                                          "june",     "july",     "august", "september", "october",
                                          "november", "december", NULL};
static const char *const day_names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday",    NULL};

/* A month's name has no digits. */
typedef struct DatePart {
    int64_t number;
    int digits;
} DatePart;

typedef struct Written {
    DatePart parts[3];
    bool has_dots;
    int64_t time_ms;
    bool is_finer; /* Than a millisecond. */
    bool has_zone;
    TimeZone zone;
} Written;

static bool take_byte(Bytes *text, const char *choices)
{
    if (text->length == 0 || text->data[0] == '\0' || strchr(choices, text->data[0]) == NULL)
        return false;
    *text = bytes_after(*text, 1);
    return true;
}

static DatePart take_number(Bytes *text, int most_digits)
{
    DatePart part = {0};
    for (; part.digits < most_digits && text->length > 0 && text_is_digit(text->data[0]);
         part.digits++) {
        part.number = part.number * 10 + (text->data[0] - '0');
        *text = bytes_after(*text, 1);
    }
    return part;
}

/* Takes a name or its first letters, and returns its number from 1, or else 0. */
static int take_name(Bytes *text, const char *const *names)
{
    size_t length = 0;
    while (length < text->length && isalpha((unsigned char)text->data[length]))
        length++;
    for (int i = 0; length >= SHORTEST_NAME && names[i] != NULL; i++) {
        if (strncasecmp(text->data, names[i], length) == 0) {
            *text = bytes_after(*text, length);
            return i + 1;
        }
    }
    return 0;
}

static void skip_separators(Bytes *text, const char *separators)
{
    while (take_byte(text, separators))
        continue;
    *text = spelling_trim(*text);
}

static bool take_date(Bytes *text, Written *written)
{
    Bytes after = *text;
    DatePart compact = take_number(&after, COMPACT_DATE_DIGITS);
    if (compact.digits == COMPACT_DATE_DIGITS) {
        written->parts[0] = (DatePart){compact.number / 10000, 4};
        written->parts[1] = (DatePart){compact.number / 100 % 100, 2};
        written->parts[2] = (DatePart){compact.number % 100, 2};
        *text = after;
        return true;
    }
    if (take_name(text, day_names) > 0)
        skip_separators(text, ".,");
    for (size_t i = 0; i < COUNT_OF(written->parts); i++) {
        DatePart *part = &written->parts[i];
        if (i > 0) {
            written->has_dots = text->length > 0 && text->data[0] == '.';
            skip_separators(text, "-/.,");
        }
        *part = take_number(text, 4);
        if (part->digits == 0 && (part->number = take_name(text, month_names)) == 0)
            return false;
        if (part->digits > 0 && text->length > 0 && text_is_digit(text->data[0]))
            return false;
        if (text->length > 0 && (unsigned char)text->data[0] > 'Z')
            spelling_take_first(text, SPELLINGS("st", "nd", "rd", "th", "年", "月", "日"));
    }
    return true;
}

static void take_fraction(Bytes *text, Written *written)
{
    DatePart fraction = take_number(text, 3);
    for (; fraction.digits < 3; fraction.digits++)
        fraction.number *= 10;
    written->time_ms += fraction.number;
    written->is_finer = take_number(text, 9).number != 0;
}

static bool take_time(Bytes *text, bool may_be_compact, Written *written)
{
    DatePart hour = take_number(text, may_be_compact ? COMPACT_TIME_DIGITS : 2);
    DatePart minute = {0};
    DatePart second = {0};
    if (hour.digits == COMPACT_TIME_DIGITS) {
        minute = (DatePart){hour.number / 100 % 100, 2};
        second = (DatePart){hour.number % 100, 2};
        hour = (DatePart){hour.number / 10000, 2};
    } else if (take_byte(text, ":")) {
        if ((minute = take_number(text, 2)).digits != 2 ||
            (take_byte(text, ":") && (second = take_number(text, 2)).digits != 2))
            return false;
    }
    if (second.digits > 0 && take_byte(text, ".,"))
        take_fraction(text, written);
    *text = spelling_trim(*text);
    const char *half = NULL;
    if (text->length < strlen("America") || memcmp(text->data, "America", strlen("America")) != 0)
        half = spelling_take_first(text, SPELLINGS("am", "pm", "a.m.", "p.m."));
    if (half != NULL && (hour.number < 1 || hour.number > 12))
        return false;
    if (half != NULL)
        hour.number = hour.number % 12 + (half[0] == 'p' ? 12 : 0);
    written->time_ms +=
        hour.number * HOUR_MS + minute.number * MINUTE_MS + second.number * SECOND_MS;
    return hour.digits > 0 && hour.digits <= 2 && (minute.digits > 0 || half != NULL) &&
           hour.number < 24 && minute.number < 60 && second.number < 60;
}

/* Abbreviations such as CST and IST stand for several zones each, so they are refused. */
static bool read_zone(Bytes text, Written *written)
{
    written->has_zone = text.length > 0;
    if (!written->has_zone || spelling_is_one_of(text, SPELLINGS("z", "utc", "gmt")))
        return true;
    Error unused;
    return (memchr(text.data, '/', text.length) != NULL ||
            text_is_digit(text.data[text.length - 1])) &&
           time_zone_find(text, &written->zone, &unused) == STATUS_OK;
}

static bool scan(Bytes text, TypeKind kind, Written *written)
{
    if (kind == TYPE_TIME)
        return take_time(&text, false, written) && text.length == 0;
    if (!take_date(&text, written))
        return false;
    if (text.length == 0)
        return true;
    skip_separators(&text, "Tt,");
    return take_time(&text, true, written) && read_zone(spelling_trim(text), written);
}

static Status mismatch(Bytes text, TypeKind kind, Error *err)
{
    const char *example = kind == TYPE_TIME   ? "a time of day, such as 21:30:15"
                          : kind == TYPE_DATE ? "a day that exists, such as 2026-01-31"
                                              : "a moment that exists, such as 2026-01-31 21:30:15";
    return error_set(err, ERROR_RECORD, "cannot read %s as %s: expected %s",
                     utf8_excerpt(text).text, type_kind_name(kind), example);
}

static bool exists(DatePart year, DatePart month, DatePart day, int64_t *days)
{
    if (year.digits != 4 || month.digits > 2 || day.digits < 1 || day.digits > 2 ||
        month.number < 1 || month.number > MONTH_COUNT || day.number < 1)
        return false;
    *days = days_of_date((CivilDate){year.number, month.number, day.number});
    return date_of_days(*days).day == day.number;
}

static Status widen_year(const Conventions *conventions, Bytes text, Written *written, Error *err)
{
    DatePart *parts = written->parts;
    Reading order = conventions->date_order.given;
    DatePart *year = &parts[order == READING_YEAR_FIRST ? 0 : 2];
    if (parts[0].digits > 2 || parts[1].digits > 2 || parts[2].digits > 2 || year->digits != 2)
        return STATUS_OK;
    if (conventions->first_year == 0 || order == READING_NONE) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "'%s' has a year of two digits",
                   utf8_excerpt(text).text);
        return error_hint(err, "Give --date-order dmy, mdy or ymd, and the earliest year that it "
                               "may mean, as in --years-from 1970.");
    }
    int64_t first = conventions->first_year;
    *year = (DatePart){first + floor_remainder(year->number - first, 100), 4};
    return STATUS_OK;
}

static bool find_day(Conventions *conventions, Bytes text, const Written *written, int64_t *days)
{
    const DatePart *parts = written->parts;
    if (parts[0].digits == 4)
        return exists(parts[0], parts[1], parts[2], days);
    int64_t day_first = 0;
    int64_t month_first = 0;
    bool fits_day_first = exists(parts[2], parts[1], parts[0], &day_first);
    bool fits_month_first = exists(parts[2], parts[0], parts[1], &month_first);
    if (!fits_day_first && !fits_month_first)
        return false;
    Question *question = &conventions->date_order;
    Reading order = fits_day_first ? READING_DAY_FIRST : READING_MONTH_FIRST;
    if (fits_day_first != fits_month_first) {
        bool names_month = parts[0].digits == 0 || parts[1].digits == 0;
        if (!names_month && !question_prove(question, order, conventions->line, text))
            return false;
    } else if (day_first != month_first) {
        /* No country puts the month first between dots. */
        order = question_choose(question, written->has_dots ? READING_DAY_FIRST : READING_NONE,
                                conventions->line, text);
    }
    *days = order == READING_DAY_FIRST ? day_first : month_first;
    return order != READING_YEAR_FIRST;
}

static Status place_in_zone(TimeZone zone, int64_t local_ms, Bytes text, Value *value, Error *err)
{
    int32_t offset = time_zone_local_offset_seconds(zone, local_ms);
    int64_t instant_ms = local_ms - offset * SECOND_MS;
    int32_t later =
        time_zone_offset_seconds(zone, instant_ms + LONGEST_CLOCK_CHANGE_HOURS * HOUR_MS);
    bool is_skipped = time_zone_offset_seconds(zone, instant_ms) != offset;
    if (is_skipped ||
        (later < offset && time_zone_offset_seconds(zone, local_ms - later * SECOND_MS) == later))
        return error_set(err, ERROR_RECORD, "the clocks in %s %s %s; add its offset, as in +01:00",
                         time_zone_id_stem(zone), is_skipped ? "skip" : "repeat",
                         utf8_excerpt(text).text);
    *value = value_integer(instant_ms);
    return STATUS_OK;
}

static void note_finer_time(Conventions *conventions, Bytes text)
{
    if (conventions->finer_time.line == 0)
        conventions->finer_time = (Sighting){conventions->line, utf8_excerpt(text)};
}

/* Seconds, microseconds and a spreadsheet's days all make valid, and wrong, milliseconds. */
static bool has_own_units(double number, TypeKind kind, bool expects_number)
{
    double size = fabs(number);
    if (number != floor(number))
        return false;
    if (kind != TYPE_TIMESTAMP)
        return expects_number;
    bool starts_as_year = number >= 1.9e11 && number < 2.1e11; /* As 202601312130 does. */
    return (size >= 1e11 && size < 1e13 && !starts_as_year) || (expects_number && size < 1e7);
}

static Status read_count(Conventions *conventions, Bytes text, double number, TypeKind kind,
                         bool expects_number, Value *value, Error *err)
{
    Epoch epoch = conventions->epoch;
    if (epoch == EPOCH_UNKNOWN && !has_own_units(number, kind, expects_number)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "'%s' is a %s as a number, in unknown units",
                   utf8_excerpt(text).text, type_kind_name(kind));
        return error_hint(err, "Give --epoch seconds, millis or micros if it counts from 1970 (in "
                               "days for a DATE), or --epoch excel for a spreadsheet's days.");
    }
    double day_ms = (double)DAY_MS;
    double count_ms = number;
    if (epoch == EPOCH_EXCEL && kind != TYPE_TIME && number < EXCEL_FIRST_TRUE_DAY)
        return mismatch(text, kind, err);
    if (epoch == EPOCH_EXCEL)
        count_ms = round((kind == TYPE_TIME ? number : number - EXCEL_DAYS_TO_1970) * day_ms);
    else if (kind == TYPE_DATE)
        count_ms = number * day_ms;
    else if (epoch == EPOCH_SECONDS)
        count_ms = round(number * 1e6) / 1e3;
    else if (epoch == EPOCH_MICROS)
        count_ms = number / 1e3;
    if (count_ms < (kind == TYPE_TIME ? 0 : FIRST_DAY * day_ms) ||
        count_ms >= (kind == TYPE_TIME ? 1 : LAST_DAY + 1) * day_ms ||
        (kind == TYPE_DATE && fmod(count_ms, day_ms) != 0))
        return mismatch(text, kind, err);
    if (count_ms != floor(count_ms))
        note_finer_time(conventions, text);
    int64_t whole_ms = (int64_t)floor(count_ms);
    if (epoch == EPOCH_EXCEL && kind == TYPE_TIMESTAMP)
        return place_in_zone(conventions->zone, whole_ms, text, value, err);
    *value = value_integer(kind == TYPE_DATE ? whole_ms / DAY_MS : whole_ms);
    return STATUS_OK;
}

/* 20260131 and 20260131213015 are dates, unless a flag says that they are counts. */
static bool is_count(const Conventions *conventions, Bytes text, TypeKind kind, bool expects_number,
                     double *number)
{
    if (!text_double_parse(text, number) || !isfinite(*number))
        return false;
    if (kind == TYPE_TIME ||
        (kind == TYPE_TIMESTAMP && (conventions->epoch != EPOCH_UNKNOWN || expects_number)))
        return true;
    Written written = {0};
    return !scan(text, kind, &written) || written.parts[0].number < 1000 ||
           written.parts[0].number >= 2200;
}

Status time_read(Conventions *conventions, Bytes text, TypeKind kind, bool expects_number,
                 Value *value, Error *err)
{
    double number;
    if (is_count(conventions, text, kind, expects_number, &number))
        return read_count(conventions, text, number, kind, expects_number, value, err);
    Written written = {0};
    int64_t days = 0;
    if (!scan(text, kind, &written))
        return mismatch(text, kind, err);
    if (kind != TYPE_TIME) {
        TRY(widen_year(conventions, text, &written, err));
        if (!find_day(conventions, text, &written, &days)) {
            Reading given = conventions->date_order.given;
            (void)mismatch(text, kind, err);
            if (given != READING_NONE)
                return error_wrap(err, "with --date-order %s", reading_names[given]);
            return STATUS_ERROR;
        }
    }
    if (kind == TYPE_DATE && written.time_ms != 0)
        return error_set(err, ERROR_RECORD, "%s has a time of day, which a DATE cannot hold",
                         utf8_excerpt(text).text);
    if (written.is_finer)
        note_finer_time(conventions, text);
    if (kind == TYPE_TIMESTAMP)
        return place_in_zone(written.has_zone ? written.zone : conventions->zone,
                             days * DAY_MS + written.time_ms, text, value, err);
    *value = value_integer(kind == TYPE_DATE ? days : written.time_ms);
    return STATUS_OK;
}
