#include "tests/unit/log_fixture.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/logging.h"

enum {
    PATIENCE_MS = 60000
};

LogFixture log_test;

static void prepare(void)
{
    log_test = (LogFixture){0};
    doorbell_init(&log_test.doorbell);
    if (getenv("WEIR_TEST_VERBOSE") == NULL)
        logging_set_level(LOGGING_ERROR);
}

void fixture_open_embedded(void)
{
    prepare();
    MUST(files_make_temporary_directory(&log_test.directory, &log_test.err));
    EmbeddedLogOptions options = {.directory = log_test.directory, .throwaway = true};
    MUST(log_open_embedded(&options, &log_test.log, &log_test.err));
}

const char *fixture_kafka_address(void)
{
    const char *address = getenv("WEIR_TEST_KAFKA");
    ck_assert_msg(address != NULL, "WEIR_TEST_KAFKA is not set; use `tests/kafka/broker run`");
    return address;
}

void fixture_open_kafka(void)
{
    prepare();
    KafkaLogOptions options = {.bootstrap_servers = fixture_kafka_address(), .client_id = "test"};
    MUST(log_open_kafka(&options, &log_test.log, &log_test.err));
}

void fixture_close(void)
{
    if (log_test.log != NULL)
        log_close(log_test.log);
    if (log_test.directory != NULL)
        MUST(files_remove_tree(log_test.directory, &log_test.err));
    free(log_test.directory);
    arena_free(&log_test.arena);
    doorbell_destroy(&log_test.doorbell);
}

const char *fixture_name(const char *stem)
{
    static int serial;
    return arena_format(&log_test.arena, "%s-%" PRId64 "-%d-%d", stem, clock_wall_ms(),
                        (int)getpid(), serial++);
}

const char *fixture_topic(int32_t partitions, const LogSetting *settings, size_t setting_count)
{
    LogTopic topic = {.name = fixture_name("topic"), .partitions = partitions};
    MUST(log_create_topic(log_test.log, &topic, settings, setting_count, &log_test.err));
    return topic.name;
}

static Bytes bytes_or_absent(const char *text)
{
    return text != NULL ? bytes_of(text) : BYTES_ABSENT;
}

void fixture_add(LogBatch *batch, const char *key, const char *value)
{
    LogRecord record = {bytes_or_absent(key), bytes_or_absent(value), clock_wall_ms(), 0};
    log_batch_append(batch, &record, NULL, 0);
}

int64_t fixture_append(const char *topic, int32_t partition, int first, int count)
{
    LogBatch batch = {.topic = topic, .partition = partition};
    for (int n = first; n < first + count; n++)
        fixture_add(&batch, arena_format(&log_test.arena, "k%d", n),
                    arena_format(&log_test.arena, "v%d", n));
    MUST(log_append(log_test.log, &batch, 1, &log_test.err));
    log_batch_free(&batch);
    return batch.end_offset;
}

int64_t fixture_edge(const char *topic, int32_t partition, LogEdge edge)
{
    LogPosition *positions;
    size_t count;
    MUST(log_topic_edges(log_test.log, topic, edge, &log_test.arena, &positions, &count,
                         &log_test.err));
    ck_assert_uint_gt(count, (size_t)partition);
    ck_assert_int_eq(positions[partition].partition, partition);
    return positions[partition].offset;
}

static void dump_bytes(Buffer *out, Bytes bytes, char after)
{
    buffer_append_bytes(out, bytes.data != NULL ? bytes : bytes_of("null"));
    buffer_append_byte(out, (uint8_t)after);
}

const char *fixture_dump(const char *topic)
{
    LogCursor *cursor;
    MUST(
        log_cursor_open(log_test.log, &(LogCursorOptions){.topic = topic}, &cursor, &log_test.err));
    Buffer text = {0};
    LogCursorItem item;
    for (;;) {
        MUST(log_cursor_next(cursor, CLOCK_NEVER, &item, &log_test.err));
        if (item.step != LOG_CURSOR_RECORD)
            break;
        buffer_append_format(&text, "%" PRId32 "@%" PRId64 " ", item.partition, item.record.offset);
        dump_bytes(&text, item.record.key, '=');
        dump_bytes(&text, item.record.value, ';');
    }
    ck_assert_int_eq(item.step, LOG_CURSOR_END);
    log_cursor_close(cursor);
    const char *copy = arena_copy_text(&log_test.arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

void fixture_await_waker(void)
{
    ck_assert_msg(doorbell_wait(&log_test.doorbell, clock_monotonic_ms() + PATIENCE_MS),
                  "no waker was called");
}

LogSession *fixture_session(const char *group, const char *topic, size_t buffer_bytes)
{
    LogSessionOptions options = {.group = group,
                                 .topics = &topic,
                                 .topic_count = topic != NULL,
                                 .buffer_bytes = buffer_bytes,
                                 .waker = doorbell_waker(&log_test.doorbell)};
    LogSession *session;
    MUST(log_session_open(log_test.log, &options, &session, &log_test.err));
    return session;
}

/* A session is owed a poll every second, woken or not. */
static Status await_event(LogSession *session, LogEvent *event)
{
    int64_t deadline_ms = clock_monotonic_ms() + PATIENCE_MS;
    for (;;) {
        TRY(log_session_poll(session, event, &log_test.err));
        if (event->kind != LOG_EVENT_NONE)
            return STATUS_OK;
        ck_assert_msg(clock_monotonic_ms() < deadline_ms, "the session has nothing to report");
        doorbell_wait(&log_test.doorbell, clock_monotonic_ms() + SECOND_MS);
    }
}

LogEvent fixture_await_event(LogSession *session, LogEventKind kind)
{
    LogEvent event;
    MUST(await_event(session, &event));
    ck_assert_int_eq(event.kind, kind);
    return event;
}

Status fixture_await_failure(LogSession *session)
{
    LogEvent event;
    return await_event(session, &event);
}

LogReader **fixture_accept(LogSession *session, LogEvent assigned)
{
    size_t count = assigned.position_count;
    LogReaderOptions *options = ARENA_ARRAY(&log_test.arena, LogReaderOptions, count);
    LogReader **readers = ARENA_ARRAY(&log_test.arena, LogReader *, count);
    for (size_t i = 0; i < count; i++)
        options[i] =
            (LogReaderOptions){assigned.positions[i], true, doorbell_waker(&log_test.doorbell)};
    MUST(log_session_start_reading(session, options, count, readers, &log_test.err));
    return readers;
}

void fixture_commit(LogSession *session, const LogCommit *commit)
{
    MUST(log_session_begin_commit(session, commit, &log_test.err));
    fixture_await_event(session, LOG_EVENT_COMMITTED);
}

LogReader *fixture_reader(LogSession *session, LogPosition start, bool strict)
{
    LogReaderOptions options = {start, strict, doorbell_waker(&log_test.doorbell)};
    LogReader *reader;
    MUST(log_session_start_reading(session, &options, 1, &reader, &log_test.err));
    return reader;
}

Status fixture_fetch(LogReader *reader, LogFetch *fetch)
{
    for (;;) {
        TRY(log_reader_fetch(reader, fetch, &log_test.err));
        if (fetch->count > 0 || fetch->at_end)
            return STATUS_OK;
        fixture_await_waker();
    }
}
