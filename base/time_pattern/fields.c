/* The fields of a date or time: their bounds, names and values. */
#include "base/check.h"
#include "base/clock.h"
#include "base/time_pattern/internal.h"

enum {
    YEAR_MAX = 999999999
};

const TimeFieldInfo time_fields[FIELD_COUNT] = {
    [FIELD_ERA] = {"era", 0, 1},
    [FIELD_YEAR_OF_ERA] = {"year", 1, YEAR_MAX},
    [FIELD_YEAR] = {"year", -YEAR_MAX, YEAR_MAX},
    [FIELD_QUARTER] = {"quarter", 1, 4},
    [FIELD_MONTH] = {"month", 1, 12},
    [FIELD_DAY_OF_MONTH] = {"day of the month", 1, 31},
    [FIELD_DAY_OF_YEAR] = {"day of the year", 1, 366},
    [FIELD_MODIFIED_JULIAN_DAY] = {"modified Julian day", INT64_C(-365) * YEAR_MAX,
                                   INT64_C(365) * YEAR_MAX},
    [FIELD_DAY_OF_WEEK] = {"day of the week", 1, 7},
    [FIELD_WEEK_BASED_YEAR] = {"week-based year", -YEAR_MAX, YEAR_MAX},
    [FIELD_WEEK_OF_YEAR] = {"week of the year", 1, 53},
    [FIELD_WEEK_OF_MONTH] = {"week of the month", 1, 6},
    [FIELD_ALIGNED_DAY_OF_WEEK] = {"day of the week", 1, 7},
    [FIELD_HOUR] = {"hour", 0, 24},
    [FIELD_CLOCK_HOUR] = {"hour", 0, 24},
    [FIELD_HALF_DAY] = {"AM or PM", 0, 1},
    [FIELD_HOUR_OF_HALF_DAY] = {"hour", 0, 11},
    [FIELD_CLOCK_HOUR_OF_HALF_DAY] = {"hour", 0, 12},
    [FIELD_MINUTE] = {"minute", 0, 59},
    [FIELD_SECOND] = {"second", 0, 59},
    [FIELD_NANOSECOND] = {"fraction of a second", 0, 999999999},
    [FIELD_MILLISECOND_OF_DAY] = {"millisecond of the day", 0, DAY_MS - 1},
    [FIELD_NANOSECOND_OF_DAY] = {"nanosecond of the day", 0, INT64_C(86399999999999)},
    [FIELD_OFFSET_SECONDS] = {"time zone offset", -TIME_ZONE_MAX_OFFSET_SECONDS,
                              TIME_ZONE_MAX_OFFSET_SECONDS},
};

/* By NameStyle. */
typedef const char *const Names[3];

static Names eras[] = {{"BC", "Before Christ", "B"}, {"AD", "Anno Domini", "A"}};
static Names half_days[] = {{"AM", "AM", "a"}, {"PM", "PM", "p"}};
static Names quarters[] = {
    {"Q1", "1st quarter", "1"},
    {"Q2", "2nd quarter", "2"},
    {"Q3", "3rd quarter", "3"},
    {"Q4", "4th quarter", "4"},
};
static Names months[] = {
    {"Jan", "January", "J"}, {"Feb", "February", "F"}, {"Mar", "March", "M"},
    {"Apr", "April", "A"},   {"May", "May", "M"},      {"Jun", "June", "J"},
    {"Jul", "July", "J"},    {"Aug", "August", "A"},   {"Sep", "September", "S"},
    {"Oct", "October", "O"}, {"Nov", "November", "N"}, {"Dec", "December", "D"},
};
static Names weekdays[] = {
    {"Sun", "Sunday", "S"},    {"Mon", "Monday", "M"},   {"Tue", "Tuesday", "T"},
    {"Wed", "Wednesday", "W"}, {"Thu", "Thursday", "T"}, {"Fri", "Friday", "F"},
    {"Sat", "Saturday", "S"},
};

const char *time_field_name(TimeField field, NameStyle style, int64_t value)
{
    static Names *const names[FIELD_COUNT] = {
        [FIELD_ERA] = eras,           [FIELD_QUARTER] = quarters,     [FIELD_MONTH] = months,
        [FIELD_HALF_DAY] = half_days, [FIELD_DAY_OF_WEEK] = weekdays,
    };
    return names[field][value - time_fields[field].minimum][style];
}

int64_t time_week_start(int64_t days)
{
    return days - floor_remainder(days + 4, 7); /* 1970 began on a Thursday. */
}

static int64_t day_of_year(int64_t days, int64_t year)
{
    return days - days_of_date((CivilDate){year, 1, 1}) + 1;
}

int64_t time_field_of_date(TimeField field, int64_t days, CivilDate date)
{
    switch (field) {
    case FIELD_ERA:
        return date.year > 0;
    case FIELD_YEAR_OF_ERA:
        return date.year > 0 ? date.year : 1 - date.year;
    case FIELD_YEAR:
        return date.year;
    case FIELD_QUARTER:
        return (date.month + 2) / 3;
    case FIELD_MONTH:
        return date.month;
    case FIELD_DAY_OF_MONTH:
        return date.day;
    case FIELD_DAY_OF_YEAR:
        return day_of_year(days, date.year);
    case FIELD_MODIFIED_JULIAN_DAY:
        return days + MODIFIED_JULIAN_DAY_OF_1970;
    case FIELD_DAY_OF_WEEK:
        return days - time_week_start(days) + 1;
    case FIELD_WEEK_BASED_YEAR:
        return date_of_days(time_week_start(days) + 6).year;
    case FIELD_WEEK_OF_YEAR: {
        int64_t saturday = time_week_start(days) + 6;
        return (day_of_year(saturday, date_of_days(saturday).year) + 6) / 7;
    }
    case FIELD_WEEK_OF_MONTH:
        return (days - time_week_start(days - date.day + 1)) / 7 + 1;
    case FIELD_ALIGNED_DAY_OF_WEEK:
        return (date.day - 1) % 7 + 1;
    default:
        UNREACHABLE();
    }
}

int64_t time_field_of_time(TimeField field, int64_t time_ms)
{
    int64_t hour = time_ms / HOUR_MS;
    switch (field) {
    case FIELD_HOUR:
        return hour;
    case FIELD_CLOCK_HOUR:
        return (hour + 23) % 24 + 1;
    case FIELD_HALF_DAY:
        return hour / 12;
    case FIELD_HOUR_OF_HALF_DAY:
        return hour % 12;
    case FIELD_CLOCK_HOUR_OF_HALF_DAY:
        return (hour + 11) % 12 + 1;
    case FIELD_MINUTE:
        return time_ms / MINUTE_MS % 60;
    case FIELD_SECOND:
        return time_ms / SECOND_MS % 60;
    case FIELD_NANOSECOND:
        return time_ms % SECOND_MS * MILLISECOND_NS;
    case FIELD_MILLISECOND_OF_DAY:
        return time_ms;
    case FIELD_NANOSECOND_OF_DAY:
        return time_ms * MILLISECOND_NS;
    default:
        UNREACHABLE();
    }
}
