/* units.h: the units of a duration, as the parser reads them and the printer writes them. */
#pragma once

#include "base/clock.h"

typedef struct TimeUnit {
    const char *singular;
    const char *plural;
    int64_t ms;
} TimeUnit;

/* Longest first. */
static const TimeUnit time_units[] = {
    {"DAY", "DAYS", DAY_MS},
    {"HOUR", "HOURS", HOUR_MS},
    {"MINUTE", "MINUTES", MINUTE_MS},
    {"SECOND", "SECONDS", SECOND_MS},
    {"MILLISECOND", "MILLISECONDS", 1},
};
