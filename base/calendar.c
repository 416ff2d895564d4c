#include "base/calendar.h"

/* The arithmetic counts years from March, which puts the leap day last, in eras of 400 years. */
enum {
    ERA_DAYS = 146097,
    DAYS_BEFORE_1970 = 719468, /* Since the first of March of the year 0. */
};

static int64_t days_before_year(int64_t year_of_era)
{
    return year_of_era * 365 + year_of_era / 4 - year_of_era / 100;
}

static int64_t days_before_month(int64_t months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

int64_t days_of_date(CivilDate date)
{
    int64_t year = date.year - (date.month <= 2);
    return floor_divide(year, 400) * ERA_DAYS + days_before_year(floor_remainder(year, 400)) +
           days_before_month((date.month + 9) % 12) + date.day - 1 - DAYS_BEFORE_1970;
}

CivilDate date_of_days(int64_t days)
{
    int64_t era = floor_divide(days + DAYS_BEFORE_1970, ERA_DAYS);
    int64_t day = floor_remainder(days + DAYS_BEFORE_1970, ERA_DAYS);
    int64_t leap_days = day / 1460 - day / 36524 + day / (ERA_DAYS - 1);
    int64_t year = (day - leap_days) / 365;
    day -= days_before_year(year);
    int64_t months_since_march = (5 * day + 2) / 153;
    int64_t month = (months_since_march + 2) % 12 + 1;
    return (CivilDate){era * 400 + year + (month <= 2), month,
                       day - days_before_month(months_since_march) + 1};
}
