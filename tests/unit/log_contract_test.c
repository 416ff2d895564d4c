/* What log.h, session.h and cursor.h promise, run against the embedded log and against Kafka. */
#include "base/clock.h"
#include "tests/unit/log_fixture.h"

enum {
    BUFFER_BYTES = 1 << 20
};

#define MUST_FAIL(call, expected_kind, part)                \
    do {                                                    \
        ASSERT_FAILS(call, &log_test.err, part);            \
        ck_assert_int_eq(log_test.err.kind, expected_kind); \
    } while (0)

static const LogSetting compacted = {"cleanup.policy", "compact"};

START_TEST(the_cluster_has_a_steady_id)
{
    const char *first;
    const char *second;
    MUST(log_cluster_id(log_test.log, &log_test.arena, &first, &log_test.err));
    MUST(log_cluster_id(log_test.log, &log_test.arena, &second, &log_test.err));
    ck_assert_str_ne(first, "");
    ck_assert_str_eq(first, second);
}

static bool is_listed(const char *name)
{
    const LogTopic *topics;
    size_t count;
    MUST(log_list_topics(log_test.log, &log_test.arena, &topics, &count, &log_test.err));
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        ck_assert(i == 0 || strcmp(topics[i - 1].name, topics[i].name) < 0);
        found |= strcmp(topics[i].name, name) == 0;
    }
    return found;
}

START_TEST(topics_are_created_described_listed_and_deleted)
{
    const char *other = fixture_topic(1, NULL, 0);
    const char *name = fixture_topic(3, &compacted, 1);
    LogTopic topic;
    MUST(log_describe_topic(log_test.log, name, &topic, &log_test.err));
    ck_assert_str_eq(topic.name, name);
    ck_assert_int_eq(topic.partitions, 3);
    ck_assert_int_eq(topic.replicas, 1);
    ck_assert(is_listed(name));
    MUST_FAIL(log_create_topic(log_test.log, &topic, NULL, 0, &log_test.err), ERROR_EXISTS, name);

    MUST(log_delete_topic(log_test.log, name, &log_test.err));
    MUST_FAIL(log_describe_topic(log_test.log, name, &topic, &log_test.err), ERROR_NOT_FOUND, name);
    ck_assert(!is_listed(name));
    ck_assert(is_listed(other));
}

START_TEST(a_recreated_topic_starts_empty)
{
    LogTopic topic = {.name = fixture_topic(1, NULL, 0), .partitions = 2};
    fixture_append(topic.name, 0, 0, 5);
    MUST(log_delete_topic(log_test.log, topic.name, &log_test.err));
    MUST(log_create_topic(log_test.log, &topic, NULL, 0, &log_test.err));
    ck_assert_int_eq(fixture_append(topic.name, 0, 7, 1), 1);
    ck_assert_int_eq(fixture_append(topic.name, 1, 8, 1), 1);
    ck_assert_str_eq(fixture_dump(topic.name), "0@0 k7=v7;1@0 k8=v8;");
}

static Status create(const char *name, int32_t partitions, int32_t replicas, LogSetting setting)
{
    LogTopic topic = {name, partitions, replicas};
    return log_create_topic(log_test.log, &topic, &setting, 1, &log_test.err);
}

START_TEST(bad_topics_are_refused)
{
    const char *name = fixture_name("bad");
    MUST_FAIL(create("no spaces", 1, 1, compacted), ERROR_REQUEST, "not a valid topic name");
    MUST_FAIL(create("..", 1, 1, compacted), ERROR_REQUEST, "not a valid topic name");
    MUST_FAIL(create(arena_format(&log_test.arena, "%0250d", 0), 1, 1, compacted), ERROR_REQUEST,
              "not a valid topic name");
    MUST_FAIL(create(name, 0, 1, compacted), ERROR_REQUEST, "at least 1 partition");
    MUST_FAIL(create(name, 1, 50, compacted), ERROR_REQUEST, "50");
    MUST_FAIL(create(name, 1, 1, (LogSetting){"retention.mz", "1"}), ERROR_REQUEST, "retention.mz");
    MUST_FAIL(create(name, 1, 1, (LogSetting){"retention.ms", "soon"}), ERROR_REQUEST, "soon");
    MUST_FAIL(create(name, 1, 1, (LogSetting){"cleanup.policy", "tidy"}), ERROR_REQUEST, "tidy");
    ck_assert(!is_listed(name));

    MUST(create(arena_format(&log_test.arena, "%s.x", name), 1, 1, compacted));
    MUST_FAIL(create(arena_format(&log_test.arena, "%s_x", name), 1, 1, compacted), ERROR_REQUEST,
              "collides");
}

START_TEST(a_missing_topic_is_named_and_never_created)
{
    const char *name = fixture_name("missing");
    LogPosition *positions;
    size_t count;
    LogCursor *cursor;
    LogBatch batch = {.topic = name};
    fixture_add(&batch, "k", "v");
    Log *log = log_test.log;
    Error *err = &log_test.err;
    MUST_FAIL(log_append(log, &batch, 1, err), ERROR_NOT_FOUND, name);
    MUST_FAIL(log_topic_edges(log, name, LOG_START, &log_test.arena, &positions, &count, err),
              ERROR_NOT_FOUND, name);
    MUST_FAIL(log_purge(log, &(LogPosition){.topic = name}, 1, err), ERROR_NOT_FOUND, name);
    MUST_FAIL(log_cursor_open(log, &(LogCursorOptions){.topic = name}, &cursor, err),
              ERROR_NOT_FOUND, name);
    MUST_FAIL(log_delete_topic(log, name, err), ERROR_NOT_FOUND, name);
    ck_assert(!is_listed(name));

    batch.topic = fixture_topic(1, NULL, 0);
    batch.partition = 1;
    MUST_FAIL(log_append(log, &batch, 1, err), ERROR_NOT_FOUND, "has no partition 1");
    log_batch_free(&batch);
}

START_TEST(appends_keep_order_and_tell_absent_from_empty)
{
    const char *topic = fixture_topic(3, NULL, 0);
    LogBatch batches[] = {{.topic = topic, .partition = 2}, {.topic = topic, .partition = 0}};
    fixture_add(&batches[0], NULL, "");
    fixture_add(&batches[0], "", NULL);
    fixture_add(&batches[1], "a", "1");
    MUST(log_append(log_test.log, batches, 2, &log_test.err));
    ck_assert_int_eq(batches[0].end_offset, 2);
    ck_assert_int_eq(batches[1].end_offset, 1);
    ck_assert_int_eq(fixture_append(topic, 0, 0, 1), 2);

    ck_assert_str_eq(fixture_dump(topic), "0@0 a=1;0@1 k0=v0;2@0 null=;2@1 =null;");
    ck_assert_int_eq(fixture_edge(topic, 0, LOG_START), 0);
    ck_assert_int_eq(fixture_edge(topic, 1, LOG_COMMITTED_END), 0);
    ck_assert_int_eq(fixture_edge(topic, 2, LOG_WRITTEN_END), 2);
    log_batch_free(&batches[0]);
    log_batch_free(&batches[1]);
}

static LogCursorItem next_item(LogCursor *cursor, int64_t deadline_ms, LogCursorStep expected)
{
    LogCursorItem item;
    MUST(log_cursor_next(cursor, deadline_ms, &item, &log_test.err));
    ck_assert_int_eq(item.step, expected);
    return item;
}

START_TEST(timestamps_headers_and_long_keys_survive)
{
    LogBatch batch = {.topic = fixture_topic(1, NULL, 0)};
    LogRecord record = {.key = bytes_of(arena_format(&log_test.arena, "%070000d", 7)),
                        .value = {"a\0b", 3},
                        .timestamp_ms = 1234};
    LogHeader sent[] = {{bytes_of("h"), {"\0x", 2}}, {bytes_of("h"), BYTES_ABSENT}};
    log_batch_append(&batch, &record, sent, 2);
    fixture_add(&batch, "plain", "v");
    MUST(log_append(log_test.log, &batch, 1, &log_test.err));

    LogCursor *cursor;
    MUST(log_cursor_open(log_test.log, &(LogCursorOptions){.topic = batch.topic}, &cursor,
                         &log_test.err));
    LogRecord read = next_item(cursor, CLOCK_NEVER, LOG_CURSOR_RECORD).record;
    ck_assert(bytes_equal(read.key, record.key) && bytes_equal(read.value, record.value));
    ck_assert_int_eq(read.timestamp_ms, 1234);
    const LogHeader *headers;
    size_t count;
    MUST(log_cursor_headers(cursor, &log_test.arena, &headers, &count, &log_test.err));
    ck_assert_uint_eq(count, 2);
    ck_assert(bytes_equal(headers[0].key, sent[0].key));
    ck_assert(bytes_equal(headers[0].value, sent[0].value));
    ck_assert_ptr_null(headers[1].value.data);

    next_item(cursor, CLOCK_NEVER, LOG_CURSOR_RECORD);
    MUST(log_cursor_headers(cursor, &log_test.arena, &headers, &count, &log_test.err));
    ck_assert_uint_eq(count, 0);
    log_cursor_close(cursor);
    log_batch_free(&batch);
}

enum {
    APPENDERS = 4,
    APPENDS_EACH = 25,
};

static void *append_repeatedly(void *context)
{
    LogBatch *batch = context;
    Error err;
    for (int i = 0; i < APPENDS_EACH; i++) {
        if (log_append(log_test.log, batch, 1, &err) != STATUS_OK || batch->end_offset != i + 1)
            break;
    }
    return NULL;
}

START_TEST(threads_append_side_by_side)
{
    const char *topic = fixture_topic(APPENDERS, NULL, 0);
    pthread_t threads[APPENDERS];
    LogBatch batches[APPENDERS];
    for (int32_t i = 0; i < APPENDERS; i++) {
        batches[i] = (LogBatch){.topic = topic, .partition = i};
        fixture_add(&batches[i], "k", "v");
        MUST(thread_start(&threads[i], "appender", append_repeatedly, &batches[i], &log_test.err));
    }
    for (int32_t i = 0; i < APPENDERS; i++) {
        thread_join(threads[i]);
        ck_assert_int_eq(batches[i].end_offset, APPENDS_EACH);
        log_batch_free(&batches[i]);
    }
}

START_TEST(a_cursor_stops_at_the_end_it_saw)
{
    const char *topic = fixture_topic(2, NULL, 0);
    fixture_append(topic, 0, 0, 1);
    fixture_append(topic, 1, 0, 3);
    LogCursorOptions options = {
        .topic = topic, .starts = &(LogPosition){.partition = 1, .offset = 2}, .start_count = 1};
    LogCursor *cursor;
    MUST(log_cursor_open(log_test.log, &options, &cursor, &log_test.err));
    fixture_append(topic, 1, 3, 1);
    LogCursorItem item = next_item(cursor, CLOCK_NEVER, LOG_CURSOR_RECORD);
    ck_assert_int_eq(item.partition, 1);
    ck_assert_int_eq(item.record.offset, 2);
    next_item(cursor, CLOCK_NEVER, LOG_CURSOR_END);
    next_item(cursor, CLOCK_NEVER, LOG_CURSOR_END);
    log_cursor_close(cursor);
}

START_TEST(a_cursor_follows_the_tail_and_can_be_woken)
{
    const char *topic = fixture_topic(2, NULL, 0);
    fixture_append(topic, 0, 0, 1);
    LogCursorOptions options = {
        .topic = topic, .follow = true, .waker = doorbell_waker(&log_test.doorbell)};
    LogCursor *cursor;
    MUST(log_cursor_open(log_test.log, &options, &cursor, &log_test.err));
    next_item(cursor, CLOCK_NEVER, LOG_CURSOR_RECORD);
    next_item(cursor, CLOCK_NEVER, LOG_CURSOR_END);
    next_item(cursor, clock_monotonic_ms() + 5, LOG_CURSOR_IDLE);
    log_cursor_wake(cursor);
    next_item(cursor, CLOCK_NEVER, LOG_CURSOR_IDLE);

    fixture_append(topic, 1, 5, 1);
    LogCursorItem item;
    do {
        fixture_await_waker();
        MUST(log_cursor_next(cursor, LOG_CURSOR_NO_WAIT, &item, &log_test.err));
    } while (item.step == LOG_CURSOR_IDLE);
    ck_assert_int_eq(item.partition, 1);
    ck_assert(bytes_equal(item.record.key, bytes_of("k5")));
    log_cursor_close(cursor);
}

/* Reads to the end, checking that no offset from `first` on is missed. */
static int64_t read_to_end(LogReader *reader, int64_t first)
{
    LogFetch fetch;
    do {
        MUST(fixture_fetch(reader, &fetch));
        for (size_t i = 0; i < fetch.count; i++, first++) {
            if (fetch.records[i].offset != first)
                ck_abort_msg("offset %ld is missing", (long)first);
        }
    } while (!fetch.at_end);
    ck_assert_int_eq(fetch.next_offset, first);
    return first;
}

START_TEST(a_backlog_far_beyond_the_buffer_is_read_in_order)
{
    const char *topic = fixture_topic(3, NULL, 0);
    fixture_append(topic, 0, 0, 60000);
    fixture_append(topic, 1, 0, 20000);
    LogSession *session = fixture_session(fixture_name("group"), topic, 1);
    LogEvent assigned = fixture_await_event(session, LOG_EVENT_ASSIGNED);
    ck_assert_uint_eq(assigned.position_count, 3);
    LogReader **readers = fixture_accept(session, assigned);
    static const int64_t ends[] = {60000, 20000, 0};
    for (size_t i = 0; i < 3; i++)
        ck_assert_int_eq(read_to_end(readers[i], 0), ends[assigned.positions[i].partition]);
    log_session_close(session);
}

START_TEST(a_session_reads_again_after_stopping)
{
    const char *topic = fixture_topic(1, NULL, 0);
    fixture_append(topic, 0, 0, 5000);
    LogSession *session = fixture_session(NULL, NULL, BUFFER_BYTES);
    LogFetch fetch;
    MUST(fixture_fetch(fixture_reader(session, (LogPosition){topic, 0, 100, NULL}, true), &fetch));
    ck_assert_int_eq(fetch.records[0].offset, 100);
    MUST(log_session_stop_reading(session, &log_test.err));
    LogReader *reader = fixture_reader(session, (LogPosition){topic, 0, 7, NULL}, true);
    ck_assert_int_eq(read_to_end(reader, 7), 5000);
    log_session_close(session);
}

static Status fetch_from(const char *topic, int64_t offset, bool strict, int64_t *first)
{
    LogSession *session = fixture_session(NULL, NULL, BUFFER_BYTES);
    LogReader *reader = fixture_reader(session, (LogPosition){topic, 0, offset, NULL}, strict);
    LogFetch fetch;
    Status status = fixture_fetch(reader, &fetch);
    if (status == STATUS_OK)
        *first = fetch.count > 0 ? fetch.records[0].offset : fetch.next_offset;
    log_session_close(session);
    return status;
}

START_TEST(an_offset_outside_the_log_fails_only_a_strict_reader)
{
    const char *topic = fixture_topic(1, NULL, 0);
    fixture_append(topic, 0, 0, 10);
    MUST(log_purge(log_test.log, &(LogPosition){topic, 0, 4, NULL}, 1, &log_test.err));
    ck_assert_int_eq(fixture_edge(topic, 0, LOG_START), 4);

    int64_t first = 0;
    ASSERT_FAILS(fetch_from(topic, 3, true, &first), &log_test.err, "offset 3 is outside");
    ASSERT_FAILS(fetch_from(topic, 11, true, &first), &log_test.err, topic);
    static const int64_t lenient_starts[] = {3, 11, LOG_NO_OFFSET};
    for (size_t i = 0; i < COUNT_OF(lenient_starts); i++) {
        MUST(fetch_from(topic, lenient_starts[i], false, &first));
        ck_assert_int_eq(first, 4);
    }

    MUST(log_purge(log_test.log, &(LogPosition){topic, 0, 10, NULL}, 1, &log_test.err));
    ASSERT_FAILS(fetch_from(topic, 9, true, &first), &log_test.err, "offset 9 is outside");
    MUST(fetch_from(topic, LOG_NO_OFFSET, true, &first));
    ck_assert_int_eq(first, 10);
    ck_assert_str_eq(fixture_dump(topic), "");
}

START_TEST(purging_respects_the_end_and_the_policy)
{
    LogPosition past_end = {fixture_topic(1, NULL, 0), 0, 1, NULL};
    MUST_FAIL(log_purge(log_test.log, &past_end, 1, &log_test.err), ERROR_REQUEST, past_end.topic);
    LogPosition kept = {fixture_topic(1, &compacted, 1), 0, 1, NULL};
    fixture_append(kept.topic, 0, 0, 1);
    MUST_FAIL(log_purge(log_test.log, &kept, 1, &log_test.err), ERROR_REQUEST, kept.topic);
}

static LogSession *join(const char *group, const char *topic, LogPosition *committed)
{
    LogSession *session = fixture_session(group, topic, BUFFER_BYTES);
    LogEvent assigned = fixture_await_event(session, LOG_EVENT_ASSIGNED);
    ck_assert_uint_eq(assigned.position_count, 1);
    ck_assert_str_eq(assigned.positions[0].topic, topic);
    if (committed != NULL) {
        *committed = assigned.positions[0];
        committed->metadata = arena_copy_text(&log_test.arena, committed->metadata);
    }
    fixture_accept(session, assigned);
    return session;
}

static Status send_one(LogSession *session, const char *topic, const char *key, const char *value)
{
    LogBatch batch = {.topic = topic};
    fixture_add(&batch, key, value);
    Status status = log_session_send(session, &batch, &log_test.err);
    log_batch_free(&batch);
    return status;
}

START_TEST(a_commit_keeps_output_changelogs_and_offsets)
{
    const char *group = fixture_name("group");
    const char *input = fixture_topic(1, NULL, 0);
    const char *output = fixture_topic(1, NULL, 0);
    LogBatch changelog = {.topic = fixture_topic(1, &compacted, 1)};
    fixture_append(input, 0, 0, 3);
    fixture_append(changelog.topic, 0, 0, 1);
    LogPosition committed;
    LogSession *session = join(group, input, &committed);
    ck_assert_int_eq(committed.offset, LOG_NO_OFFSET);
    ck_assert_ptr_null(committed.metadata);

    MUST(send_one(session, output, "a", "1"));
    MUST(send_one(session, output, "b", "2"));
    fixture_add(&changelog, "state", "s");
    LogCommit commit = {(LogBatch *[]){&changelog}, 1, &(LogPosition){input, 0, 2, "time=9"}, 1};
    fixture_commit(session, &commit);
    ck_assert_int_eq(changelog.end_offset, 2);
    ck_assert_str_eq(fixture_dump(output), "0@0 a=1;0@1 b=2;");
    ck_assert_str_eq(fixture_dump(changelog.topic), "0@0 k0=v0;0@1 state=s;");
    MUST_FAIL(log_delete_group(log_test.log, group, &log_test.err), ERROR_EXISTS, group);
    log_session_close(session);

    log_session_close(join(group, input, &committed));
    ck_assert_int_eq(committed.offset, 2);
    ck_assert_pstr_eq(committed.metadata, "time=9");

    MUST(log_delete_group(log_test.log, group, &log_test.err));
    MUST(log_delete_group(log_test.log, fixture_name("unknown"), &log_test.err));
    log_session_close(join(group, input, &committed));
    ck_assert_int_eq(committed.offset, LOG_NO_OFFSET);
    log_batch_free(&changelog);
}

START_TEST(sends_during_a_commit_belong_to_the_next)
{
    const char *output = fixture_topic(1, NULL, 0);
    LogSession *session = join(fixture_name("group"), fixture_topic(1, NULL, 0), NULL);
    LogCommit nothing_else = {0};
    for (int round = 0; round < 5; round++) {
        MUST(send_one(session, output, "before", "v"));
        MUST(log_session_begin_commit(session, &nothing_else, &log_test.err));
        MUST(send_one(session, output, "during", "v"));
        fixture_await_event(session, LOG_EVENT_COMMITTED);
        ck_assert_int_ge(fixture_edge(output, 0, LOG_COMMITTED_END), 2 * round + 1);
    }
    fixture_commit(session, &nothing_else);
    ck_assert_int_eq(fixture_edge(output, 0, LOG_COMMITTED_END), 10);
    log_session_close(session);
}

START_TEST(congestion_loses_nothing_and_a_commit_clears_it)
{
    const char *output = fixture_topic(1, NULL, 0);
    LogSession *session = join(fixture_name("group"), fixture_topic(1, NULL, 0), NULL);
    const char *value = arena_format(&log_test.arena, "%01000d", 0);
    ck_assert(!log_session_congested(session));
    for (int i = 0; i < 3000; i++)
        MUST(send_one(session, output, "k", value));
    ck_assert(log_session_congested(session));
    fixture_commit(session, &(LogCommit){0});
    ck_assert(!log_session_congested(session));
    ck_assert_int_eq(fixture_edge(output, 0, LOG_COMMITTED_END), 3000);
    log_session_close(session);
}

START_TEST(a_refused_record_fails_the_commit_before_state_or_offsets_move)
{
    const char *group = fixture_name("group");
    const char *input = fixture_topic(1, NULL, 0);
    const char *output = fixture_topic(1, &(LogSetting){"max.message.bytes", "500"}, 1);
    LogBatch changelog = {.topic = fixture_topic(1, &compacted, 1)};
    fixture_add(&changelog, "state", "s");
    LogSession *session = join(group, input, NULL);
    MUST(send_one(session, output, "k", arena_format(&log_test.arena, "%01000d", 0)));
    LogCommit commit = {(LogBatch *[]){&changelog}, 1, &(LogPosition){input, 0, 0, NULL}, 1};
    MUST(log_session_begin_commit(session, &commit, &log_test.err));
    MUST_FAIL(fixture_await_failure(session), ERROR_RECORD, output);
    log_session_close(session);

    LogPosition committed;
    log_session_close(join(group, input, &committed));
    ck_assert_int_eq(committed.offset, LOG_NO_OFFSET);
    ck_assert_str_eq(fixture_dump(changelog.topic), "");
    log_batch_free(&changelog);
}

START_TEST(writing_to_a_deleted_topic_fails)
{
    const char *output = fixture_topic(1, NULL, 0);
    LogSession *session = join(fixture_name("group"), fixture_topic(1, NULL, 0), NULL);
    MUST(send_one(session, output, "k", "v"));
    fixture_commit(session, &(LogCommit){0});
    MUST(log_delete_topic(log_test.log, output, &log_test.err));
    Status status = send_one(session, output, "k", "v");
    if (status == STATUS_OK) {
        MUST(log_session_begin_commit(session, &(LogCommit){0}, &log_test.err));
        status = fixture_await_failure(session);
    }
    MUST_FAIL(status, ERROR_NOT_FOUND, output);
    log_session_close(session);
}

START_TEST(reading_a_deleted_topic_fails)
{
    const char *topic = fixture_topic(1, NULL, 0);
    fixture_append(topic, 0, 0, 1);
    LogSession *session = fixture_session(NULL, NULL, BUFFER_BYTES);
    LogReader *reader = fixture_reader(session, (LogPosition){topic, 0, 0, NULL}, false);
    read_to_end(reader, 0);
    MUST(log_delete_topic(log_test.log, topic, &log_test.err));
    LogFetch fetch;
    Status status;
    while ((status = log_reader_fetch(reader, &fetch, &log_test.err)) == STATUS_OK)
        fixture_await_waker();
    MUST_FAIL(status, ERROR_NOT_FOUND, topic);
    log_session_close(session);
}

static TCase *contract(const char *name, SFun open_log)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, open_log, fixture_close);
    tcase_add_test(tests, the_cluster_has_a_steady_id);
    tcase_add_test(tests, topics_are_created_described_listed_and_deleted);
    tcase_add_test(tests, a_recreated_topic_starts_empty);
    tcase_add_test(tests, bad_topics_are_refused);
    tcase_add_test(tests, a_missing_topic_is_named_and_never_created);
    tcase_add_test(tests, appends_keep_order_and_tell_absent_from_empty);
    tcase_add_test(tests, timestamps_headers_and_long_keys_survive);
    tcase_add_test(tests, threads_append_side_by_side);
    tcase_add_test(tests, a_cursor_stops_at_the_end_it_saw);
    tcase_add_test(tests, a_cursor_follows_the_tail_and_can_be_woken);
    tcase_add_test(tests, a_backlog_far_beyond_the_buffer_is_read_in_order);
    tcase_add_test(tests, a_session_reads_again_after_stopping);
    tcase_add_test(tests, an_offset_outside_the_log_fails_only_a_strict_reader);
    tcase_add_test(tests, purging_respects_the_end_and_the_policy);
    tcase_add_test(tests, a_commit_keeps_output_changelogs_and_offsets);
    tcase_add_test(tests, sends_during_a_commit_belong_to_the_next);
    tcase_add_test(tests, congestion_loses_nothing_and_a_commit_clears_it);
    tcase_add_test(tests, a_refused_record_fails_the_commit_before_state_or_offsets_move);
    tcase_add_test(tests, writing_to_a_deleted_topic_fails);
    tcase_add_test(tests, reading_a_deleted_topic_fails);
    return tests;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("log contract");
    suite_add_tcase(suite, contract("embedded", fixture_open_embedded));
    suite_add_tcase(suite, contract("kafka", fixture_open_kafka));
    return suite;
}
