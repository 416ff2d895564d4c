/* Finds offsets by their records' timestamps. There is no index of those, so it reads. */
#include "base/clock.h"
#include "storage/log/cursor.h"
#include "storage/log/embedded/embedded.h"

static Status find_offset(Log *log, int64_t timestamp_ms, LogPosition *position, Error *err)
{
    position->offset = LOG_NO_OFFSET;
    LogCursorOptions options = {.topic = position->topic, .starts = position, .start_count = 1};
    LogCursor *cursor;
    TRY(log_cursor_open(log, &options, &cursor, err));
    LogCursorItem item = {.step = LOG_CURSOR_IDLE};
    Status status = STATUS_OK;
    while (status == STATUS_OK && item.step != LOG_CURSOR_END &&
           position->offset == LOG_NO_OFFSET) {
        status = log_cursor_next(cursor, CLOCK_NEVER, &item, err);
        if (status == STATUS_OK && item.step == LOG_CURSOR_RECORD &&
            item.record.timestamp_ms >= timestamp_ms)
            position->offset = item.record.offset;
    }
    log_cursor_close(cursor);
    return status;
}

Status embedded_offsets_at(Log *log, const char *topic, int64_t timestamp_ms, Arena *arena,
                           LogPosition **positions, size_t *count, Error *err)
{
    TRY(log_topic_edges(log, topic, LOG_START, arena, positions, count, err));
    for (size_t i = 0; i < *count; i++)
        TRY(find_offset(log, timestamp_ms, &(*positions)[i], err));
    return STATUS_OK;
}
