/* What only Kafka has: rebalances, others' transactions, client settings and absent brokers. */
#include <netinet/in.h>
#include <unistd.h>

#include "base/clock.h"
#include "storage/log/admin.h"
#include "storage/log/kafka/kafka.h"
#include "storage/log/kafka/producer.h"
#include "tests/unit/log_fixture.h"

enum {
    BUFFER_BYTES = 1 << 20,
    TIMEOUT_MS = 60000,
};

static LogSession *join_both(const char *group, const char *const topics[2])
{
    LogSessionOptions options = {group, topics, 2, BUFFER_BYTES,
                                 doorbell_waker(&log_test.doorbell)};
    LogSession *session;
    MUST(log_session_open(log_test.log, &options, &session, &log_test.err));
    return session;
}

/* Takes one partition number of both topics, reads from the first, and returns the number. */
static int32_t accept_half(LogSession *session, const char *topic)
{
    LogEvent assigned = fixture_await_event(session, LOG_EVENT_ASSIGNED);
    ck_assert_uint_eq(assigned.position_count, 2);
    ck_assert_int_eq(assigned.positions[0].partition, assigned.positions[1].partition);
    size_t index = strcmp(assigned.positions[0].topic, topic) == 0 ? 0 : 1;
    LogPosition position = assigned.positions[index];
    ck_assert_int_eq(position.offset, 10 + position.partition);

    LogFetch fetch;
    MUST(fixture_fetch(fixture_accept(session, assigned)[index], &fetch));
    ck_assert_uint_gt(fetch.count, 0);
    ck_assert_int_eq(fetch.records[0].offset, position.offset);
    return position.partition;
}

START_TEST(a_member_commits_as_it_is_revoked_and_partitions_stay_paired)
{
    const char *group = fixture_name("group");
    const char *topics[] = {fixture_topic(2, NULL, 0), fixture_topic(2, NULL, 0)};
    fixture_append(topics[0], 0, 0, 5000);
    fixture_append(topics[0], 1, 0, 5000);
    LogSession *first = join_both(group, topics);
    LogEvent assigned = fixture_await_event(first, LOG_EVENT_ASSIGNED);
    ck_assert_uint_eq(assigned.position_count, 4);
    LogReader **readers = fixture_accept(first, assigned);
    LogFetch fetch;
    for (size_t i = 0; i < 4; i++)
        MUST(fixture_fetch(readers[i], &fetch));

    LogSession *second = join_both(group, topics);
    fixture_await_event(first, LOG_EVENT_REVOKED);
    LogBatch changelog = {.topic = topics[1]};
    fixture_add(&changelog, "k", "v");
    LogPosition positions[] = {{topics[0], 0, 10, NULL}, {topics[0], 1, 11, NULL}};
    fixture_commit(first, &(LogCommit){(LogBatch *[]){&changelog}, 1, positions, 2});
    MUST(log_session_stop_reading(first, &log_test.err));
    int32_t kept = accept_half(first, topics[0]);
    ck_assert_int_ne(accept_half(second, topics[0]), kept);

    log_session_close(second);
    fixture_await_event(first, LOG_EVENT_REVOKED);
    MUST(log_session_stop_reading(first, &log_test.err));
    ck_assert_uint_eq(fixture_await_event(first, LOG_EVENT_ASSIGNED).position_count, 4);
    log_session_close(first);
    MUST(log_delete_group(log_test.log, group, &log_test.err)); /* Both have left it. */
    log_batch_free(&changelog);
}

START_TEST(a_member_may_be_assigned_nothing)
{
    const char *group = fixture_name("group");
    const char *topic = fixture_topic(1, NULL, 0);
    LogSession *members[2] = {fixture_session(group, topic, BUFFER_BYTES)};
    fixture_accept(members[0], fixture_await_event(members[0], LOG_EVENT_ASSIGNED));
    members[1] = fixture_session(group, topic, BUFFER_BYTES);
    fixture_await_event(members[0], LOG_EVENT_REVOKED);
    MUST(log_session_stop_reading(members[0], &log_test.err));
    size_t total = 0;
    for (size_t i = 0; i < 2; i++) {
        LogEvent assigned = fixture_await_event(members[i], LOG_EVENT_ASSIGNED);
        total += assigned.position_count;
        fixture_accept(members[i], assigned);
    }
    ck_assert_uint_eq(total, 1);
    log_session_close(members[0]);
    log_session_close(members[1]);
}

static void write_in_transaction(KafkaClient *producer, const char *topic, const char *key)
{
    ck_assert_ptr_null(rd_kafka_begin_transaction(producer->handle));
    LogBatch batch = {.topic = topic};
    fixture_add(&batch, key, "v");
    Receipt receipt = {0};
    MUST(kafka_produce(producer, &batch, &receipt, NULL, &log_test.err));
    while (receipt.pending_records > 0) {
        rd_kafka_event_t *event = rd_kafka_queue_poll(producer->events, TIMEOUT_MS);
        if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_DR)
            kafka_settle(event);
        rd_kafka_event_destroy(event);
    }
    ck_assert_int_eq(receipt.failure, RD_KAFKA_RESP_ERR_NO_ERROR);
    log_batch_free(&batch);
}

START_TEST(readers_see_committed_transactions_only_and_pass_their_markers)
{
    const char *topic = fixture_topic(1, NULL, 0);
    KafkaLogOptions options = {.bootstrap_servers = fixture_kafka_address()};
    KafkaRole role = {RD_KAFKA_PRODUCER, &(LogSetting){"transactional.id", topic}, 1};
    KafkaClient *producer;
    MUST(kafka_client_open(&options, &role, (Waker){0}, &producer, &log_test.err));
    ck_assert_ptr_null(rd_kafka_init_transactions(producer->handle, TIMEOUT_MS));
    write_in_transaction(producer, topic, "aborted");
    ck_assert_ptr_null(rd_kafka_abort_transaction(producer->handle, TIMEOUT_MS));
    write_in_transaction(producer, topic, "committed");
    ck_assert_ptr_null(rd_kafka_commit_transaction(producer->handle, TIMEOUT_MS));
    write_in_transaction(producer, topic, "open");

    ck_assert_int_eq(fixture_edge(topic, 0, LOG_WRITTEN_END), 5);
    while (fixture_edge(topic, 0, LOG_COMMITTED_END) < 4)
        continue;
    ck_assert_int_eq(fixture_edge(topic, 0, LOG_COMMITTED_END), 4);
    ck_assert_str_eq(fixture_dump(topic), "0@2 committed=v;");

    LogSession *session = fixture_session(NULL, NULL, BUFFER_BYTES);
    LogReader *reader = fixture_reader(session, (LogPosition){topic, 0, 0, NULL}, true);
    LogFetch fetch;
    do
        MUST(fixture_fetch(reader, &fetch));
    while (!fetch.at_end);
    ck_assert_int_eq(fetch.next_offset, 4);
    log_session_close(session);
    kafka_clients_close(&producer, 1);
}

static Status open_with(const char *name, const char *value)
{
    KafkaLogOptions options = {fixture_kafka_address(), "test", &(LogSetting){name, value}, 1};
    Log *log;
    TRY(log_open_kafka(&options, &log, &log_test.err));
    log_close(log);
    return STATUS_OK;
}

START_TEST(client_settings_are_vetted_at_opening)
{
    MUST(open_with("producer.compression.type", "lz4"));
    MUST(open_with("consumer.session.timeout.ms", "6000"));
    MUST(open_with("producer.acks", "-1"));
    Error *err = &log_test.err;
    ASSERT_FAILS(open_with("producer.acks", "1"), err, "producer.acks=1");
    ASSERT_FAILS(open_with("producer.topic.request.required.acks", "0"), err, "in-sync replica");
    ASSERT_FAILS(open_with("consumer.enable.auto.commit", "true"), err, "does not support");
    ASSERT_FAILS(open_with("isolation.level", "read_uncommitted"), err, "committed records only");
    ASSERT_FAILS(open_with("consumer.group.id", ""), err, "a group of its own");
    ASSERT_FAILS(open_with("consumer.max.poll.recordz", "1"), err, "max.poll.recordz");
    ASSERT_FAILS(open_with("producer.linger.ms", "soon"), err, "linger.ms");
    ASSERT_FAILS(open_with("producer.max.in.flight", "50"), err, "max.in.flight");
    ck_assert_int_eq(err->kind, ERROR_REQUEST);
}

START_TEST(a_user_may_shorten_the_bound_on_delivery_but_not_lift_it)
{
    static const struct {
        LogSetting given;
        const char *timeout_ms;
    } cases[] = {
        {{"producer.linger.ms", "5"}, "20000"},
        {{"producer.delivery.timeout.ms", "2147483647"}, "20000"},
        {{"producer.message.timeout.ms", "0"}, "20000"},
        {{"producer.delivery.timeout.ms", "3000"}, "3000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        KafkaLogOptions options = {fixture_kafka_address(), "test", &cases[i].given, 1};
        KafkaRole role = {RD_KAFKA_PRODUCER, .longest_delivery_ms = 20000};
        rd_kafka_conf_t *config;
        MUST(kafka_config_new(&options, &role, &config, &log_test.err));
        char text[32];
        size_t size = sizeof text;
        ck_assert_int_eq(rd_kafka_conf_get(config, "message.timeout.ms", text, &size),
                         RD_KAFKA_CONF_OK);
        ck_assert_str_eq(text, cases[i].timeout_ms);
        rd_kafka_conf_destroy(config);
    }
}

static int32_t count_partitions(const char *topic, int64_t max_age_ms)
{
    int32_t count;
    while (log_count_partitions(log_test.log, topic, max_age_ms, &count, &log_test.err) !=
           STATUS_OK)
        ck_assert_int_eq(log_test.err.kind, ERROR_UNAVAILABLE);
    return count;
}

static void add_partitions(const char *topic, int32_t count)
{
    MUST(log_alter_topic(log_test.log, &(LogTopicChange){topic, count}, &log_test.err));
}

START_TEST(a_count_is_repeated_only_if_allowed_and_one_request_renews_many)
{
    const char *topics[8];
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        topics[i] = fixture_topic(1, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        ck_assert_int_eq(count_partitions(topics[i], TIMEOUT_MS), 1);

    add_partitions(topics[0], 2);
    ck_assert_int_eq(count_partitions(topics[0], TIMEOUT_MS), 1);
    ck_assert_int_eq(count_partitions(topics[0], 0), 2);

    /* A listing that a busy broker is slow to answer is given up on, for a while. */
    bool is_renewed = false;
    for (int32_t count = 3; count < 8 && !is_renewed; count++) {
        ((KafkaLog *)log_test.log)->counts.next_listing_ms = 0;
        add_partitions(topics[0], count);
        ck_assert_int_eq(count_partitions(topics[1], 1), 1);
        is_renewed = count_partitions(topics[0], TIMEOUT_MS) == count;
    }
    ck_assert(is_renewed);
}

START_TEST(a_broker_that_does_not_answer_is_named)
{
    /* The port is this test's own, and refuses connections because nothing listens on it. */
    int reserved = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    ck_assert_int_eq(bind(reserved, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(getsockname(reserved, (struct sockaddr *)&address, &size), 0);
    const char *servers = arena_format(&log_test.arena, "127.0.0.1:%d", ntohs(address.sin_port));

    Log *log;
    MUST(log_open_kafka(&(KafkaLogOptions){.bootstrap_servers = servers}, &log, &log_test.err));
    const char *id;
    ASSERT_FAILS(log_cluster_id(log, &log_test.arena, &id, &log_test.err), &log_test.err, servers);
    ck_assert_int_eq(log_test.err.kind, ERROR_UNAVAILABLE);
    ck_assert_ptr_nonnull(strstr(log_test.err.message, "Connection refused"));
    log_close(log);
    close(reserved);
}

Suite *test_suite(void)
{
    TCase *tests = tcase_create("kafka");
    tcase_add_checked_fixture(tests, fixture_open_kafka, fixture_close);
    tcase_add_test(tests, a_member_commits_as_it_is_revoked_and_partitions_stay_paired);
    tcase_add_test(tests, a_member_may_be_assigned_nothing);
    tcase_add_test(tests, readers_see_committed_transactions_only_and_pass_their_markers);
    tcase_add_test(tests, client_settings_are_vetted_at_opening);
    tcase_add_test(tests, a_user_may_shorten_the_bound_on_delivery_but_not_lift_it);
    tcase_add_test(tests, a_count_is_repeated_only_if_allowed_and_one_request_renews_many);
    tcase_add_test(tests, a_broker_that_does_not_answer_is_named);
    Suite *suite = suite_create("log on Kafka");
    suite_add_tcase(suite, tests);
    return suite;
}
