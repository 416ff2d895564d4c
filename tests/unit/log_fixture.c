#include "tests/unit/log_fixture.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/logging.h"

enum {
    PATIENCE_MS = 60000
};

LogFixture fixture;

static void prepare(void)
{
    fixture = (LogFixture){0};
    doorbell_init(&fixture.doorbell);
    if (getenv("WEIR_TEST_VERBOSE") == NULL)
        logging_set_level(LOGGING_ERROR);
}

void fixture_open_embedded(void)
{
    prepare();
    MUST(files_make_temporary_directory(&fixture.directory, &fixture.err));
    EmbeddedLogOptions options = {.directory = fixture.directory, .throwaway = true};
    MUST(log_open_embedded(&options, &fixture.log, &fixture.err));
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
    MUST(log_open_kafka(&options, &fixture.log, &fixture.err));
}

void fixture_close(void)
{
    if (fixture.log != NULL)
        log_close(fixture.log);
    if (fixture.directory != NULL)
        MUST(files_remove_tree(fixture.directory, &fixture.err));
    free(fixture.directory);
    arena_free(&fixture.arena);
    doorbell_destroy(&fixture.doorbell);
}

const char *fixture_name(const char *stem)
{
    static int serial;
    return arena_format(&fixture.arena, "%s-%" PRId64 "-%d-%d", stem, clock_wall_ms(),
                        (int)getpid(), serial++);
}

const char *fixture_topic(int32_t partitions, const LogSetting *settings, size_t setting_count)
{
    LogTopic topic = {.name = fixture_name("topic"), .partitions = partitions};
    MUST(log_create_topic(fixture.log, &topic, settings, setting_count, &fixture.err));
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
        fixture_add(&batch, arena_format(&fixture.arena, "k%d", n),
                    arena_format(&fixture.arena, "v%d", n));
    MUST(log_append(fixture.log, &batch, 1, &fixture.err));
    log_batch_free(&batch);
    return batch.end_offset;
}

int64_t fixture_edge(const char *topic, int32_t partition, LogEdge edge)
{
    LogPosition *positions;
    size_t count;
    MUST(log_topic_edges(fixture.log, topic, edge, &fixture.arena, &positions, &count,
                         &fixture.err));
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
    MUST(log_cursor_open(fixture.log, &(LogCursorOptions){.topic = topic}, &cursor, &fixture.err));
    Buffer text = {0};
    LogCursorItem item;
    for (;;) {
        MUST(log_cursor_next(cursor, CLOCK_NEVER, &item, &fixture.err));
        if (item.step != LOG_CURSOR_RECORD)
            break;
        buffer_append_format(&text, "%" PRId32 "@%" PRId64 " ", item.partition, item.record.offset);
        dump_bytes(&text, item.record.key, '=');
        dump_bytes(&text, item.record.value, ';');
    }
    ck_assert_int_eq(item.step, LOG_CURSOR_END);
    log_cursor_close(cursor);
    const char *copy = arena_copy_text(&fixture.arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

void fixture_await_waker(void)
{
    ck_assert_msg(doorbell_wait(&fixture.doorbell, clock_monotonic_ms() + PATIENCE_MS),
                  "no waker was called");
}

LogSession *fixture_session(const char *group, const char *topic, size_t buffer_bytes)
{
    LogSessionOptions options = {.group = group,
                                 .topics = &topic,
                                 .topic_count = topic != NULL,
                                 .buffer_bytes = buffer_bytes,
                                 .waker = doorbell_waker(&fixture.doorbell)};
    LogSession *session;
    MUST(log_session_open(fixture.log, &options, &session, &fixture.err));
    return session;
}

/* A session is owed a poll every second, woken or not. */
static Status await_event(LogSession *session, LogEvent *event)
{
    int64_t deadline_ms = clock_monotonic_ms() + PATIENCE_MS;
    for (;;) {
        TRY(log_session_poll(session, event, &fixture.err));
        if (event->kind != LOG_EVENT_NONE)
            return STATUS_OK;
        ck_assert_msg(clock_monotonic_ms() < deadline_ms, "the session has nothing to report");
        doorbell_wait(&fixture.doorbell, clock_monotonic_ms() + SECOND_MS);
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
    LogReaderOptions *options = ARENA_ARRAY(&fixture.arena, LogReaderOptions, count);
    LogReader **readers = ARENA_ARRAY(&fixture.arena, LogReader *, count);
    for (size_t i = 0; i < count; i++)
        options[i] =
            (LogReaderOptions){assigned.positions[i], true, doorbell_waker(&fixture.doorbell)};
    MUST(log_session_start_reading(session, options, count, readers, &fixture.err));
    return readers;
}

void fixture_commit(LogSession *session, const LogCommit *commit)
{
    MUST(log_session_begin_commit(session, commit, &fixture.err));
    fixture_await_event(session, LOG_EVENT_COMMITTED);
}

LogReader *fixture_reader(LogSession *session, LogPosition start, bool strict)
{
    LogReaderOptions options = {start, strict, doorbell_waker(&fixture.doorbell)};
    LogReader *reader;
    MUST(log_session_start_reading(session, &options, 1, &reader, &fixture.err));
    return reader;
}

Status fixture_fetch(LogReader *reader, LogFetch *fetch)
{
    for (;;) {
        TRY(log_reader_fetch(reader, fetch, &fixture.err));
        if (fetch->count > 0 || fetch->at_end)
            return STATUS_OK;
        fixture_await_waker();
    }
}
