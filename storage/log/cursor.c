#include "storage/log/cursor.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/clock.h"

enum {
    CURSOR_BUFFER_BYTES = 4 << 20
};

typedef struct Lane {
    LogReader *reader;
    int32_t partition;
    int64_t end_offset; /* The committed end when the cursor was opened. */
    LogFetch fetch;
    size_t taken; /* How many of the fetch's records were given out. */
} Lane;

struct LogCursor {
    Arena arena;
    LogSession *session;
    Lane *lanes;
    size_t lane_count;
    size_t current;
    bool follow;
    bool ended;
    Waker waker;
    Doorbell doorbell;
    atomic_bool interrupted;
};

static void on_activity(void *context)
{
    LogCursor *cursor = context;
    doorbell_ring(&cursor->doorbell);
    waker_wake(cursor->waker);
}

static Status open_lanes(LogCursor *cursor, const LogCursorOptions *options,
                         const LogPosition *ends, size_t partition_count, Error *err)
{
    size_t count = options->start_count > 0 ? options->start_count : partition_count;
    LogReaderOptions *wanted = ARENA_ARRAY(&cursor->arena, LogReaderOptions, count);
    LogReader **readers = ARENA_ARRAY(&cursor->arena, LogReader *, count);
    for (size_t i = 0; i < count; i++) {
        LogPosition start = {.partition = (int32_t)i, .offset = LOG_NO_OFFSET};
        if (options->start_count > 0)
            start = options->starts[i];
        if (start.partition < 0 || (size_t)start.partition >= partition_count)
            return error_set(err, ERROR_NOT_FOUND, "topic '%s' has no partition %" PRId32,
                             options->topic, start.partition);
        start.topic = options->topic;
        wanted[i] = (LogReaderOptions){start, options->strict, {on_activity, cursor}};
    }
    TRY(log_session_start_reading(cursor->session, wanted, count, readers, err));

    cursor->lanes = ARENA_ARRAY(&cursor->arena, Lane, count);
    cursor->lane_count = count;
    for (size_t i = 0; i < count; i++) {
        LogPosition start = wanted[i].start;
        int64_t end_offset = ends[start.partition].offset;
        /* With nothing before the end there is no need to wait for the reader to say so. */
        bool at_end = end_offset == (start.offset == LOG_NO_OFFSET ? 0 : start.offset);
        cursor->lanes[i] = (Lane){.reader = readers[i],
                                  .partition = start.partition,
                                  .end_offset = end_offset,
                                  .fetch = {.next_offset = LOG_NO_OFFSET, .at_end = at_end}};
    }
    return STATUS_OK;
}

static Status start(LogCursor *cursor, Log *log, const LogCursorOptions *options, Error *err)
{
    LogPosition *ends;
    size_t count;
    TRY(log_topic_edges(log, options->topic, LOG_COMMITTED_END, &cursor->arena, &ends, &count,
                        err));
    LogSessionOptions session = {.buffer_bytes = CURSOR_BUFFER_BYTES,
                                 .waker = {on_activity, cursor}};
    TRY(log_session_open(log, &session, &cursor->session, err));
    return open_lanes(cursor, options, ends, count, err);
}

Status log_cursor_open(Log *log, const LogCursorOptions *options, LogCursor **cursor, Error *err)
{
    LogCursor *opened = MEMORY_NEW(LogCursor);
    opened->follow = options->follow;
    opened->waker = options->waker;
    doorbell_init(&opened->doorbell);
    if (start(opened, log, options, err) != STATUS_OK) {
        log_cursor_close(opened);
        return STATUS_ERROR;
    }
    *cursor = opened;
    return STATUS_OK;
}

void log_cursor_close(LogCursor *cursor)
{
    if (cursor->session != NULL)
        log_session_close(cursor->session);
    doorbell_destroy(&cursor->doorbell);
    arena_free(&cursor->arena);
    free(cursor);
}

static bool has_record(const Lane *lane)
{
    return lane->taken < lane->fetch.count;
}

static bool reached_end(const Lane *lane)
{
    if (has_record(lane))
        return lane->fetch.records[lane->taken].offset >= lane->end_offset;
    return lane->fetch.at_end || lane->fetch.next_offset >= lane->end_offset;
}

static Status refill(Lane *lane, Error *err)
{
    lane->taken = 0;
    return log_reader_fetch(lane->reader, &lane->fetch, err);
}

static Status give_record(Lane *lane, LogCursorItem *item)
{
    *item = (LogCursorItem){LOG_CURSOR_RECORD, lane->partition, lane->fetch.records[lane->taken]};
    lane->taken++;
    return STATUS_OK;
}

static Status step_to_end(LogCursor *cursor, LogCursorItem *item, Error *err)
{
    for (; cursor->current < cursor->lane_count; cursor->current++) {
        Lane *lane = &cursor->lanes[cursor->current];
        if (!has_record(lane) && !reached_end(lane))
            TRY(refill(lane, err));
        if (!reached_end(lane))
            return has_record(lane) ? give_record(lane, item) : STATUS_OK;
    }
    cursor->ended = true;
    item->step = LOG_CURSOR_END;
    return STATUS_OK;
}

/* Partitions take turns, a fetch each. */
static Status step_along_tail(LogCursor *cursor, LogCursorItem *item, Error *err)
{
    cursor->current %= cursor->lane_count;
    if (has_record(&cursor->lanes[cursor->current]))
        return give_record(&cursor->lanes[cursor->current], item);
    for (size_t tried = 0; tried < cursor->lane_count; tried++) {
        cursor->current = (cursor->current + 1) % cursor->lane_count;
        Lane *lane = &cursor->lanes[cursor->current];
        if (!has_record(lane))
            TRY(refill(lane, err));
        if (has_record(lane))
            return give_record(lane, item);
    }
    return STATUS_OK;
}

static Status step(LogCursor *cursor, LogCursorItem *item, Error *err)
{
    *item = (LogCursorItem){.step = LOG_CURSOR_IDLE};
    if (cursor->ended && cursor->follow)
        return step_along_tail(cursor, item, err);
    return step_to_end(cursor, item, err);
}

Status log_cursor_next(LogCursor *cursor, int64_t deadline_ms, LogCursorItem *item, Error *err)
{
    for (;;) {
        TRY(step(cursor, item, err));
        if (item->step != LOG_CURSOR_IDLE)
            return STATUS_OK;

        LogEvent event; /* A session with no group has none to report. */
        TRY(log_session_poll(cursor->session, &event, err));
        int64_t now_ms = clock_monotonic_ms();
        if (atomic_exchange(&cursor->interrupted, false) || now_ms >= deadline_ms)
            return STATUS_OK;
        int64_t next_poll_ms = now_ms + SECOND_MS;
        doorbell_wait(&cursor->doorbell, deadline_ms < next_poll_ms ? deadline_ms : next_poll_ms);
    }
}

Status log_cursor_headers(LogCursor *cursor, Arena *arena, const LogHeader **headers, size_t *count,
                          Error *err)
{
    const Lane *lane = &cursor->lanes[cursor->current];
    return log_reader_headers(lane->reader, lane->taken - 1, arena, headers, count, err);
}

void log_cursor_wake(LogCursor *cursor)
{
    atomic_store(&cursor->interrupted, true);
    doorbell_ring(&cursor->doorbell);
}
