/* calendar.h: the Gregorian calendar, extended back through the year 0. Days count from 1970-01-01.
 * Safe on any thread. */
#pragma once

#include <stdint.h>

typedef struct CivilDate {
    int64_t year;
    int64_t month;
    int64_t day;
} CivilDate;

static inline int64_t floor_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static inline int64_t floor_remainder(int64_t number, int64_t divisor)
{
    return (number % divisor + divisor) % divisor;
}

/* A day past the end of its month runs on into the next. */
int64_t days_of_date(CivilDate date);
CivilDate date_of_days(int64_t days);
