#include "base/logging.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/utf8.h"

enum {
    MESSAGE_BYTES = 2048,
    THROTTLE_PERIOD_MS = 10000,
    THROTTLE_LINES_PER_PERIOD = 10,
};

static _Atomic LoggingLevel least_level = LOGGING_INFO;
static atomic_bool writes_json;

void logging_set_level(LoggingLevel level)
{
    least_level = level;
}

void logging_set_json(bool is_json)
{
    writes_json = is_json;
}

/* A message may quote a record, and may be read on a terminal. */
static void make_harmless(char *text)
{
    char *out = text;
    for (Bytes rest = bytes_of(text); rest.length > 0;) {
        uint32_t code_point;
        size_t length = utf8_decode(rest, &code_point);
        if (length == 0 || utf8_is_control(code_point)) {
            *out++ = length == 0 ? '?' : ' ';
        } else {
            memmove(out, rest.data, length);
            out += length;
        }
        rest = bytes_after(rest, length > 0 ? length : 1);
    }
    *out = '\0';
}

/* For harmless text. `out` has room for twice as much. */
static void escape_for_json(const char *text, char *out)
{
    for (; *text != '\0'; text++) {
        if (*text == '"' || *text == '\\')
            *out++ = '\\';
        *out++ = *text;
    }
    *out = '\0';
}

void logging_write(LoggingLevel level, const char *format, ...)
{
    static const char *const level_names[] = {"DEBUG", "INFO", "WARN", "ERROR"};
    if (level < least_level)
        return;

    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    make_harmless(message);

    int64_t now_ms = clock_wall_ms();
    time_t seconds = now_ms / SECOND_MS;
    struct tm utc;
    char date[32] = "";
    if (gmtime_r(&seconds, &utc) != NULL)
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &utc);
    int milliseconds = (int)(now_ms % SECOND_MS);
    if (!writes_json) {
        fprintf(stderr, "%s.%03dZ %-5s %s\n", date, milliseconds, level_names[level], message);
        return;
    }
    char escaped[2 * MESSAGE_BYTES];
    escape_for_json(message, escaped);
    fprintf(stderr, "{\"time\":\"%s.%03dZ\",\"level\":\"%s\",\"message\":\"%s\"}\n", date,
            milliseconds, level_names[level], escaped);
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
