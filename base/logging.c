#include "base/logging.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"

enum {
    THROTTLE_PERIOD_MS = 10000,
    THROTTLE_LINES_PER_PERIOD = 10,
};

static _Atomic LoggingLevel least_level = LOGGING_INFO;

void logging_set_level(LoggingLevel level)
{
    least_level = level;
}

void logging_write(LoggingLevel level, const char *format, ...)
{
    static const char *const level_names[] = {"DEBUG", "INFO", "WARN", "ERROR"};
    if (level < least_level)
        return;

    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at != '\0'; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7F)
            *at = ' ';
    }

    int64_t now_ms = clock_wall_ms();
    time_t seconds = now_ms / SECOND_MS;
    struct tm utc;
    char date[32] = "";
    if (gmtime_r(&seconds, &utc) != NULL)
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &utc);
    fprintf(stderr, "%s.%03dZ %-5s %s\n", date, (int)(now_ms % SECOND_MS), level_names[level],
            message);
}

bool logging_throttle_admit(LoggingThrottle *throttle)
{
    int64_t now_ms = clock_monotonic_ms();
    if (now_ms >= throttle->period_end_ms)
        *throttle = (LoggingThrottle){.period_end_ms = now_ms + THROTTLE_PERIOD_MS};
    if (throttle->count > THROTTLE_LINES_PER_PERIOD)
        return false;
    throttle->count++;
    if (throttle->count <= THROTTLE_LINES_PER_PERIOD)
        return true;
    LOG_WARNING("more messages like the last are left out for %d ms",
                (int)(throttle->period_end_ms - now_ms));
    return false;
}
