/* Exactly-once sessions on Kafka: what commits, what aborts, and who is fenced. */
#include "storage/log/kafka/allowance.h"
#include "tests/unit/log_fixture.h"

enum {
    BUFFER_BYTES = 1 << 20
};

static const char *group;
static const char *input;
static const char *output;
static LogBatch changelog;
static Log *server;
static size_t session_bytes;

static void open_server(void)
{
    fixture_open_kafka();
    session_bytes = BUFFER_BYTES;
    group = fixture_name("group");
    input = fixture_topic(1, NULL, 0);
    output = fixture_topic(1, &(LogSetting){"max.message.bytes", "500"}, 1);
    changelog = (LogBatch){.topic = fixture_topic(1, NULL, 0)};
    fixture_append(input, 0, 0, 10);
    /* With timeouts this long, a test that waited for one would fail. */
    LogSetting settings[] = {{"consumer.session.timeout.ms", "280000"},
                             {"producer.transaction.timeout.ms", "280000"}};
    KafkaLogOptions options = {fixture_kafka_address(), "test", settings, COUNT_OF(settings),
                               "one"};
    MUST(log_open_kafka(&options, &server, &log_test.err));
}

static void close_server(void)
{
    log_batch_free(&changelog);
    log_close(server);
    fixture_close();
}

static LogSession *join(int64_t expected_offset, const char *expected_metadata)
{
    LogSessionOptions options = {
        group, &input, 1, session_bytes, doorbell_waker(&log_test.doorbell), .exactly_once = true};
    LogSession *session;
    MUST(log_session_open(server, &options, &session, &log_test.err));
    LogEvent assigned = fixture_await_event(session, LOG_EVENT_ASSIGNED);
    ck_assert_uint_eq(assigned.position_count, 1);
    ck_assert_int_eq(assigned.positions[0].offset, expected_offset);
    ck_assert_pstr_eq(assigned.positions[0].metadata, expected_metadata);
    fixture_accept(session, assigned);
    return session;
}

static void send_one(LogSession *session, const char *key, const char *value)
{
    LogBatch batch = {.topic = output};
    fixture_add(&batch, key, value);
    MUST(log_session_send(session, &batch, &log_test.err));
    log_batch_free(&batch);
}

/* Of one change to the store, and of the input up to `offset`. */
static void begin_commit(LogSession *session, int64_t offset)
{
    static LogBatch *const changelogs[] = {&changelog};
    static LogPosition position;
    static LogCommit commit = {changelogs, 1, &position, 1};
    position = (LogPosition){input, 0, offset, "time=9"};
    log_batch_clear(&changelog);
    fixture_add(&changelog, "state", arena_format(&log_test.arena, "%d", (int)offset));
    MUST(log_session_begin_commit(session, &commit, &log_test.err));
}

static void commit(LogSession *session, int64_t offset)
{
    begin_commit(session, offset);
    fixture_await_event(session, LOG_EVENT_COMMITTED);
}

static void await_written(int64_t end_offset)
{
    while (fixture_edge(output, 0, LOG_WRITTEN_END) < end_offset)
        continue;
}

/* Once no transaction is open in the topic. */
static const char *settled_dump(const char *topic)
{
    while (fixture_edge(topic, 0, LOG_COMMITTED_END) < fixture_edge(topic, 0, LOG_WRITTEN_END))
        continue;
    return fixture_dump(topic);
}

START_TEST(a_commit_has_what_came_before_it_and_closing_aborts_the_rest)
{
    LogSession *session = join(LOG_NO_OFFSET, NULL);
    send_one(session, "before", "1");
    begin_commit(session, 3);
    send_one(session, "during", "2");
    fixture_await_event(session, LOG_EVENT_COMMITTED);
    ck_assert_int_eq(changelog.end_offset, 1);
    send_one(session, "after", "3");
    begin_commit(session, 5);
    send_one(session, "never", "4");
    fixture_await_event(session, LOG_EVENT_COMMITTED);
    await_written(6);
    log_session_close(session);

    ck_assert_str_eq(settled_dump(output), "0@0 before=1;0@2 during=2;0@3 after=3;");
    ck_assert_str_eq(settled_dump(changelog.topic), "0@0 state=3;0@2 state=5;");
    log_session_close(join(5, "time=9"));
    MUST(log_delete_group(log_test.log, group, &log_test.err)); /* Both have left it. */
}

START_TEST(a_successor_takes_over_at_once_and_fences_its_old_self)
{
    LogSession *zombie = join(LOG_NO_OFFSET, NULL);
    send_one(zombie, "kept", "1");
    commit(zombie, 1);
    send_one(zombie, "lost", "2");
    await_written(3);

    LogSession *successor = join(1, "time=9");
    ck_assert_str_eq(settled_dump(output), "0@0 kept=1;");
    send_one(zombie, "late", "3");
    begin_commit(zombie, 9);
    ck_assert_int_eq(fixture_await_failure(zombie), STATUS_ERROR);
    ck_assert_int_eq(log_test.err.kind, ERROR_UNAVAILABLE);
    log_session_close(zombie);

    send_one(successor, "again", "2");
    commit(successor, 2);
    log_session_close(successor);
    ck_assert_str_eq(settled_dump(output), "0@0 kept=1;0@4 again=2;");
    log_session_close(join(2, "time=9"));
}

START_TEST(a_refused_record_names_its_topic_and_takes_the_whole_transaction_with_it)
{
    LogSession *session = join(LOG_NO_OFFSET, NULL);
    send_one(session, "small", "1");
    await_written(1);
    send_one(session, "large", arena_format(&log_test.arena, "%01000d", 0));
    begin_commit(session, 2);
    ASSERT_FAILS(fixture_await_failure(session), &log_test.err, output);
    ck_assert_int_eq(log_test.err.kind, ERROR_RECORD);
    log_session_close(session);

    log_session_close(join(LOG_NO_OFFSET, NULL));
    ck_assert_str_eq(settled_dump(output), "");
    ck_assert_str_eq(settled_dump(changelog.topic), "");
}

/* Returns how many records of 1000 bytes that took. */
static int congest(LogSession *session)
{
    int sent = 0;
    for (; !log_session_congested(session); sent++)
        send_one(session, "k", arena_format(&log_test.arena, "%01000d", 0));
    return sent;
}

START_TEST(what_is_sent_during_a_commit_counts_towards_congestion)
{
    output = fixture_topic(1, NULL, 0);
    LogSession *session = join(LOG_NO_OFFSET, NULL);
    begin_commit(session, 1);
    int sent = congest(session);
    ck_assert_int_le(sent, BUFFER_BYTES / 1000);
    fixture_await_event(session, LOG_EVENT_COMMITTED);
    commit(session, 2);
    ck_assert(!log_session_congested(session));
    log_session_close(session);
    await_written(sent + 1);
    ck_assert_int_eq(fixture_edge(output, 0, LOG_WRITTEN_END), sent + 1);
}

START_TEST(a_first_transaction_takes_little_however_large_the_buffer)
{
    session_bytes = (size_t)32 * BUFFER_BYTES;
    output = fixture_topic(1, NULL, 0);
    LogSession *session = join(LOG_NO_OFFSET, NULL);
    ck_assert_int_le(congest(session), BUFFER_BYTES / 1000);
    log_session_close(session);
}

START_TEST(the_allowance_follows_the_pace_of_commits)
{
    static const struct {
        bool was_reached;
        int64_t duration_ms;
        size_t megabytes_after;
    } commits[] = {
        {false, 10, 1}, {true, 10, 2},   {true, 1500, 2}, {true, 10, 4},    {true, 10, 6},
        {true, 10, 6},  {true, 3000, 3}, {true, 10, 6},   {false, 3000, 3},
    };
    Allowance allowance;
    allowance_init(&allowance, 6 << 20, true);
    for (size_t i = 0; i < COUNT_OF(commits); i++) {
        allowance.was_reached = commits[i].was_reached;
        allowance_follow_commit(&allowance, commits[i].duration_ms);
        ck_assert_uint_eq(allowance.bytes, commits[i].megabytes_after << 20);
    }
    for (int i = 0; i < 3; i++)
        allowance_follow_commit(&allowance, 3000);
    ck_assert_uint_eq(allowance.bytes, 1 << 20);
}

Suite *test_suite(void)
{
    TCase *tests = tcase_create("transactions");
    tcase_add_checked_fixture(tests, open_server, close_server);
    tcase_add_test(tests, a_commit_has_what_came_before_it_and_closing_aborts_the_rest);
    tcase_add_test(tests, a_successor_takes_over_at_once_and_fences_its_old_self);
    tcase_add_test(tests, a_refused_record_names_its_topic_and_takes_the_whole_transaction_with_it);
    tcase_add_test(tests, what_is_sent_during_a_commit_counts_towards_congestion);
    tcase_add_test(tests, a_first_transaction_takes_little_however_large_the_buffer);
    tcase_add_test(tests, the_allowance_follows_the_pace_of_commits);
    Suite *suite = suite_create("transactions on Kafka");
    suite_add_tcase(suite, tests);
    return suite;
}
