/* cursor.h: reads one topic a record at a time, outside any consumer group.
 *
 * A cursor first gives what was committed when it was opened, one partition after another, and then
 * LOG_CURSOR_END. If it follows, it goes on from there with records as they arrive.
 *
 * Threading: one thread at a time, except for log_cursor_wake. */
#pragma once

#include "storage/log/session.h"

typedef struct LogCursor LogCursor;

typedef struct LogCursorOptions {
    const char *topic;
    /* The partitions to read and where to start in each; their `topic` is not looked at, and
     * LOG_NO_OFFSET is the first record. With none, every partition is read from its start. */
    const LogPosition *starts;
    size_t start_count;
    bool follow;
    /* An offset outside the log is a failure, rather than a warning and a jump to its start. */
    bool strict;
    /* For a caller that sleeps elsewhere: woken when, after LOG_CURSOR_IDLE, it is worth calling
     * log_cursor_next again. */
    Waker waker;
} LogCursorOptions;

/* Options are copied. ERROR_NOT_FOUND if there is no such topic or partition. */
Status log_cursor_open(Log *log, const LogCursorOptions *options, LogCursor **cursor, Error *err);

/* The waker is not called after it returns. */
void log_cursor_close(LogCursor *cursor);

typedef enum LogCursorStep {
    LOG_CURSOR_RECORD,
    LOG_CURSOR_IDLE, /* The deadline came, or log_cursor_wake was called. */
    LOG_CURSOR_END,  /* Given once to a cursor that follows, and ever after to any other. */
} LogCursorStep;

typedef struct LogCursorItem {
    LogCursorStep step;
    int32_t partition;
    LogRecord record; /* Its bytes are borrowed until the next call of log_cursor_next. */
} LogCursorItem;

/* A deadline that has always passed. */
#define LOG_CURSOR_NO_WAIT INT64_C(0)

/* Waits until `deadline_ms` on the monotonic clock, which may be CLOCK_NEVER. After a failure,
 * close the cursor. */
Status log_cursor_next(LogCursor *cursor, int64_t deadline_ms, LogCursorItem *item, Error *err);

/* The headers of the record that log_cursor_next just gave. They borrow as the record does. */
Status log_cursor_headers(LogCursor *cursor, Arena *arena, const LogHeader **headers, size_t *count,
                          Error *err);

/* Any thread. Ends the wait in progress, or else the next one, with LOG_CURSOR_IDLE. */
void log_cursor_wake(LogCursor *cursor);
