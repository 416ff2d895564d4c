#include "base/text_time.h"

#include <inttypes.h>
#include <strings.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/text_number.h"

enum {
    YEAR_DIGITS_MAX = 9,
    OFFSET_HOURS_MAX = 18,
};

static bool take(Bytes *text, char expected)
{
    if (text->length == 0 || text->data[0] != expected)
        return false;
    *text = bytes_after(*text, 1);
    return true;
}

/* Reads up to `most` digits, and returns how many there were. */
static int take_number(Bytes *text, int most, int64_t *number)
{
    int count = 0;
    for (*number = 0; count < most && text->length > 0 && text_is_digit(text->data[0]); count++) {
        *number = *number * 10 + (text->data[0] - '0');
        *text = bytes_after(*text, 1);
    }
    return count;
}

static bool take_pair(Bytes *text, int64_t minimum, int64_t maximum, int64_t *number)
{
    return take_number(text, 2, number) == 2 && *number >= minimum && *number <= maximum;
}

static bool take_date(Bytes *text, int64_t *days, bool *is_whole)
{
    CivilDate date = {.month = 1, .day = 1};
    bool negative = take(text, '-');
    bool has_sign = negative || take(text, '+');
    if (take_number(text, has_sign ? YEAR_DIGITS_MAX : 4, &date.year) < 4)
        return false;
    if (negative)
        date.year = -date.year;
    if (take(text, '-') && !take_pair(text, 1, 12, &date.month))
        return false;
    *is_whole = take(text, '-');
    if (*is_whole && !take_pair(text, 1, 31, &date.day))
        return false;
    *days = days_of_date(date);
    return date_of_days(*days).day == date.day;
}

/* Returns how many of hour, minute and second were given, or -1. The time may be the end of the
 * day, which is 24:00. */
static int take_time(Bytes *text, int fraction_digits_max, int64_t *time_ms)
{
    static const int64_t unit_ms[] = {HOUR_MS, MINUTE_MS, SECOND_MS};
    *time_ms = 0;
    if (text->length == 0 || !text_is_digit(text->data[0]))
        return 0;
    int parts = 0;
    int64_t number;
    do {
        if (!take_pair(text, 0, parts == 0 ? 24 : 59, &number))
            return -1;
        *time_ms += number * unit_ms[parts++];
    } while (parts < 3 && take(text, ':'));
    if (parts == 3 && take(text, '.')) {
        for (int digits = take_number(text, 3, &number); digits < 3; digits++)
            number *= 10;
        *time_ms += number;
        take_number(text, fraction_digits_max - 3, &number);
    }
    return *time_ms <= DAY_MS ? parts : -1;
}

static bool parse_offset(Bytes text, int64_t *offset_ms)
{
    *offset_ms = 0;
    if (text.length == 0 || take(&text, 'Z'))
        return text.length == 0;
    bool negative = take(&text, '-');
    if (!negative && !take(&text, '+'))
        return false;
    int64_t number;
    int hour_digits = text.length == 1 ? 1 : 2;
    if (take_number(&text, 2, &number) != hour_digits)
        return false;
    int64_t total_ms = number * HOUR_MS;
    bool has_colons = text.length > 0 && text.data[0] == ':';
    for (int64_t unit_ms = MINUTE_MS; unit_ms >= SECOND_MS && text.length > 0; unit_ms /= 60) {
        if ((has_colons && !take(&text, ':')) || !take_pair(&text, 0, 59, &number))
            return false;
        total_ms += number * unit_ms;
    }
    *offset_ms = negative ? -total_ms : total_ms;
    return text.length == 0 && total_ms <= OFFSET_HOURS_MAX * HOUR_MS;
}

bool text_date_parse(Bytes text, int64_t *days)
{
    bool is_whole;
    return take_date(&text, days, &is_whole) && text.length == 0 && *days >= INT32_MIN &&
           *days <= INT32_MAX;
}

bool text_time_parse(Bytes text, int64_t *time_ms)
{
    return take_time(&text, 9, time_ms) >= 2 && text.length == 0 && *time_ms < DAY_MS;
}

static bool join_timestamp(int64_t days, int64_t time_ms, int64_t *timestamp_ms)
{
    /* The midnight before the earliest timestamp does not fit 64 bits. */
    __int128 midnight_ms = (__int128)days * (__int128)DAY_MS;
    return !__builtin_add_overflow(midnight_ms, time_ms, timestamp_ms);
}

bool text_timestamp_parse(Bytes text, int64_t *timestamp_ms)
{
    int64_t days;
    bool is_whole;
    if (!take_date(&text, &days, &is_whole))
        return false;
    if (text.length > 0 && !(is_whole && take(&text, 'T')))
        return false;
    int64_t time_ms;
    int64_t offset_ms;
    if (take_time(&text, 3, &time_ms) < 0 || !parse_offset(text, &offset_ms))
        return false;
    return join_timestamp(days, time_ms - offset_ms, timestamp_ms);
}

static bool is_word(Bytes text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.data, word, text.length) == 0;
}

bool text_timestamp_parse_foreign(Bytes text, int64_t *timestamp_ms)
{
    int64_t days;
    bool is_whole;
    if (!take_date(&text, &days, &is_whole) || !is_whole)
        return false;
    int64_t time_ms = 0;
    if (text.length > 0) {
        bool has_separator = take(&text, 'T') || take(&text, 't') || take(&text, ' ');
        if (!has_separator || take_time(&text, 9, &time_ms) < 2 || time_ms == DAY_MS)
            return false;
    }
    take(&text, ' ');
    int64_t offset_ms = 0;
    if (!is_word(text, "Z") && !is_word(text, "UTC") && !parse_offset(text, &offset_ms))
        return false;
    return join_timestamp(days, time_ms - offset_ms, timestamp_ms);
}

static void print_pair(Buffer *out, const char *before, int64_t number)
{
    buffer_append_text(out, before);
    buffer_append_byte(out, (uint8_t)('0' + number / 10));
    buffer_append_byte(out, (uint8_t)('0' + number % 10));
}

void text_date_print(Buffer *out, int64_t days)
{
    CivilDate date = date_of_days(days);
    if (date.year < 0 || date.year > 9999) {
        buffer_append_format(out, "%+05" PRId64, date.year);
    } else {
        print_pair(out, "", date.year / 100);
        print_pair(out, "", date.year % 100);
    }
    print_pair(out, "-", date.month);
    print_pair(out, "-", date.day);
}

void text_time_print(Buffer *out, int64_t time_ms)
{
    int64_t seconds = floor_remainder(time_ms, DAY_MS) / SECOND_MS;
    print_pair(out, "", seconds / 3600);
    print_pair(out, ":", seconds / 60 % 60);
    if (seconds % 60 != 0)
        print_pair(out, ":", seconds % 60);
}

void text_timestamp_print(Buffer *out, int64_t timestamp_ms)
{
    int64_t time_ms = floor_remainder(timestamp_ms, DAY_MS);
    text_date_print(out, floor_divide(timestamp_ms, DAY_MS));
    print_pair(out, "T", time_ms / HOUR_MS);
    print_pair(out, ":", time_ms / MINUTE_MS % 60);
    print_pair(out, ":", time_ms / SECOND_MS % 60);
    print_pair(out, ".", time_ms % SECOND_MS / 10);
    buffer_append_byte(out, (uint8_t)('0' + time_ms % 10));
}
