/* logging.h: the server's diagnostics, one line each on standard error. Safe on any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

typedef enum LoggingLevel {
    LOGGING_DEBUG,
    LOGGING_INFO,
    LOGGING_WARNING,
    LOGGING_ERROR,
} LoggingLevel;

#define LOG_DEBUG(...) logging_write(LOGGING_DEBUG, __VA_ARGS__)
#define LOG_INFO(...) logging_write(LOGGING_INFO, __VA_ARGS__)
#define LOG_WARNING(...) logging_write(LOGGING_WARNING, __VA_ARGS__)
#define LOG_ERROR(...) logging_write(LOGGING_ERROR, __VA_ARGS__)

/* The least level that is written; LOGGING_INFO at start. */
void logging_set_level(LoggingLevel level);

/* Whether each line is an object with "time", "level" and "message"; false at start. */
void logging_set_json(bool is_json);

/* Control characters become spaces, so that record data cannot forge a line. */
void logging_write(LoggingLevel level, const char *format, ...) PRINTF_LIKE(2, 3);

/* Keeps a recurring fault from flooding the log. Zeroed is ready; one thread at a time. */
typedef struct LoggingThrottle {
    int64_t period_end_ms;
    unsigned count;
} LoggingThrottle;

/* True for the first few calls in each period. Says so in the log when it starts refusing. */
bool logging_throttle_admit(LoggingThrottle *throttle);
