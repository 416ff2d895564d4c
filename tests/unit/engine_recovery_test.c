/* The command log, the catalog file and the data directory, across restarts and other servers. */
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "server/command.h"
#include "tests/unit/engine_fixture.h"

#define COMMAND_TOPIC "_weir-default__command_topic"

static Error err;

static const char *create_stream_sql(const char *name)
{
    return arena_format(&fixture.arena,
                        "CREATE STREAM %s (k STRING KEY, n INT) WITH (kafka_topic='t', "
                        "partitions=2, key_format='KAFKA', value_format='JSON');",
                        name);
}

/* As another server would. Returns the offset. */
static int64_t append_to_commands(Log *log, const char *text)
{
    LogBatch batch = {.topic = COMMAND_TOPIC};
    log_batch_append(&batch, &(LogRecord){.value = bytes_of(text)}, NULL, 0);
    ASSERT_OK(log_append(log, &batch, 1, &err), &err);
    int64_t offset = batch.end_offset - 1;
    log_batch_free(&batch);
    return offset;
}

static const char *create_stream_command(const char *name, int64_t validated_against)
{
    const char *sql = create_stream_sql(name);
    Command command = {COMMAND_CREATE_SOURCE, 1, validated_against, .statement = sql, .sql = sql};
    return command_encode(&command, &fixture.arena);
}

static Status deliver(const char *text)
{
    int64_t offset = append_to_commands(engine_log(fixture.engine), text);
    return engine_await_command(fixture.engine, offset, clock_monotonic_ms() + MINUTE_MS, &err);
}

static Log *close_engine_and_open_log(void)
{
    close_engine();
    Log *log = NULL;
    ASSERT_OK(log_open_embedded(&(EmbeddedLogOptions){.directory = data_path("log")}, &log, &err),
              &err);
    return log;
}

static void write_file(const char *name, const char *text)
{
    FILE *file = fopen(data_path(name), "w");
    ck_assert_ptr_nonnull(file);
    ck_assert_int_ge(fputs(text, file), 0);
    ck_assert_int_eq(fclose(file), 0);
}

static void declare_a_history(void)
{
    execute_sql(create_stream_sql("a"));
    execute_sql("CREATE TABLE totals AS SELECT k, SUM(n) AS n FROM a GROUP BY k;"
                "CREATE STREAM b AS SELECT * FROM a;"
                "CREATE STREAM c AS SELECT * FROM b;"
                "TERMINATE CSAS_C_3;"
                "DROP STREAM b;"
                "INSERT INTO a VALUES ('x', 1), ('y', 2), ('x', 4);"
                "FLUSH;");
    close_engine();
}

static void assert_the_history_is_back(void)
{
    restart_engine();
    ck_assert_str_eq(stream_names(), "A C");
    ck_assert_str_eq(query_ids(), "CTAS_TOTALS_1");
    execute_sql("INSERT INTO a VALUES ('y', 10); FLUSH; CREATE STREAM d AS SELECT * FROM c;");
    ck_assert_str_eq(answer_at("/1/commandStatus/queryId"), "CSAS_D_6");
    ck_assert_str_eq(query_rows("SELECT * FROM totals;"), "\"x\",5 \"y\",12");
}

START_TEST(a_restart_resumes_from_the_catalog_file)
{
    declare_a_history();
    /* With all but the last command gone, only the file can know. */
    Log *log = close_engine_and_open_log();
    ASSERT_OK(log_purge(log, &(LogPosition){COMMAND_TOPIC, .offset = 5}, 1, &err), &err);
    log_close(log);
    assert_the_history_is_back();

    close_engine();
    ck_assert_int_eq(unlink(data_path("catalog.db")), 0);
    ASSERT_FAILS(open_engine(&err), &err, "before offset 5 were deleted");
}
END_TEST

START_TEST(a_lost_catalog_and_lost_state_are_rebuilt)
{
    declare_a_history();
    ck_assert_int_eq(unlink(data_path("catalog.db")), 0);
    ASSERT_OK(files_remove_tree(data_path("state"), &err), &err);
    assert_the_history_is_back();
}
END_TEST

START_TEST(a_damaged_catalog_is_rebuilt)
{
    declare_a_history();
    write_file("catalog.db", "This is long enough to be read as a header, and is no database.");
    assert_the_history_is_back();
}
END_TEST

START_TEST(a_catalog_from_a_deleted_command_topic_is_discarded)
{
    execute_sql(create_stream_sql("a"));
    Log *log = close_engine_and_open_log();
    ASSERT_OK(log_delete_topic(log, COMMAND_TOPIC, &err), &err);
    log_close(log);
    restart_engine();
    ck_assert_str_eq(stream_names(), "");
    ck_assert_int_eq(access(data_path("catalog.db.discarded"), F_OK), 0);
}
END_TEST

START_TEST(a_catalog_from_another_topic_of_the_same_length_is_discarded)
{
    execute_sql(create_stream_sql("a"));
    Log *log = close_engine_and_open_log();
    ASSERT_OK(log_delete_topic(log, COMMAND_TOPIC, &err), &err);
    ASSERT_OK(log_create_topic(log, &(LogTopic){COMMAND_TOPIC, .partitions = 1}, NULL, 0, &err),
              &err);
    append_to_commands(log, create_stream_command("other", -1));
    log_close(log);
    restart_engine();
    ck_assert_str_eq(stream_names(), "OTHER");
}
END_TEST

START_TEST(a_command_validated_against_an_older_catalog_is_skipped)
{
    ASSERT_OK(deliver(create_stream_command("first", -1)), &err);
    ASSERT_OK(deliver(create_stream_command("loser", -1)), &err);
    ASSERT_OK(deliver("not a command"), &err);
    ASSERT_OK(deliver(create_stream_command("after_loser", 1)), &err);
    ASSERT_OK(deliver(create_stream_command("second", 0)), &err);
    ck_assert_str_eq(stream_names(), "FIRST SECOND");

    close_engine();
    ck_assert_int_eq(unlink(data_path("catalog.db")), 0);
    restart_engine();
    ck_assert_str_eq(stream_names(), "FIRST SECOND");
}
END_TEST

/* With no follower thread, the engine learns of the rival only after it has appended its own. */
START_TEST(a_sender_that_loses_validates_again)
{
    fixture.single_threaded = true;
    restart_engine();
    append_to_commands(engine_log(fixture.engine), create_stream_command("rival", -1));
    execute_sql(create_stream_sql("mine"));
    ck_assert_str_eq(answer_at("/0/commandSequenceNumber"), "2");

    append_to_commands(engine_log(fixture.engine), create_stream_command("wanted", 2));
    refuse_sql(create_stream_sql("wanted"), "WANTED already exists");
    ck_assert_str_eq(stream_names(), "MINE RIVAL WANTED");
}
END_TEST

START_TEST(a_drop_that_loses_deletes_no_topic)
{
    fixture.single_threaded = true;
    restart_engine();
    execute_sql(create_stream_sql("a"));
    append_to_commands(engine_log(fixture.engine), create_stream_command("rival", 0));
    refuse_sql("DROP STREAM a DELETE TOPIC;", "RIVAL uses it too");
    ck_assert_str_eq(stream_names(), "A RIVAL");
    ck_assert_str_eq(topic_names(), "t");
}
END_TEST

START_TEST(replay_does_not_delete_a_topic_again)
{
    execute_sql(create_stream_sql("a"));
    execute_sql("DROP STREAM a DELETE TOPIC; CREATE TOPIC 't' WITH (PARTITIONS=1);");
    close_engine();
    ck_assert_int_eq(unlink(data_path("catalog.db")), 0);
    restart_engine();
    ck_assert_str_eq(topic_names(), "t");
}
END_TEST

START_TEST(a_newer_command_stops_changes_but_not_reads)
{
    execute_sql(create_stream_sql("a"));
    ASSERT_FAILS(deliver("{\"version\":99}"), &err, "version 99");
    ASSERT_FAILS(engine_check_commands(fixture.engine, &err), &err, "Upgrade");
    refuse_sql(create_stream_sql("b"), "offset 1 cannot be applied");
    ck_assert_str_eq(stream_names(), "A");
    close_engine();
    ASSERT_FAILS(open_engine(&err), &err, "version 99");
}
END_TEST

START_TEST(waiting_for_a_command_that_does_not_come_times_out)
{
    ASSERT_OK(engine_await_command(fixture.engine, -1, 0, &err), &err);
    ASSERT_FAILS(engine_await_command(fixture.engine, 0, clock_monotonic_ms() + 1, &err), &err,
                 "gave up waiting for command 0");
    ck_assert_int_eq(err.kind, ERROR_UNAVAILABLE);
}
END_TEST

START_TEST(a_query_keeps_its_start_offsets_and_settings)
{
    execute_sql(create_stream_sql("a"));
    execute_sql("INSERT INTO a VALUES ('before', 1);"
                "SET 'commit.interval.ms'='7';"
                "CREATE STREAM b AS SELECT * FROM a;");
    Log *log = close_engine_and_open_log();
    ASSERT_OK(log_delete_group(log, "_weir-default_query_CSAS_B_1", &err), &err);
    log_close(log);
    /* With no offsets and no local files, it is as if the query had never run. */
    ASSERT_OK(files_remove_tree(data_path("state"), &err), &err);
    restart_engine();
    execute_sql("INSERT INTO a VALUES ('after', 2); FLUSH; EXPLAIN CSAS_B_1;");
    ck_assert_str_eq(answer_at("/1/queryDescription/overriddenProperties"),
                     "{\"commit.interval.ms\":\"7\"}");
    ck_assert_str_eq(query_rows("SELECT k FROM b;"), "\"after\"");
}
END_TEST

START_TEST(a_second_server_is_told_who_has_the_directory)
{
    Engine *second;
    ASSERT_FAILS(engine_open(&(EngineOptions){.settings = fixture.settings}, &second, &err), &err,
                 arena_format(&fixture.arena, "%s is in use by another weir (pid %ld)",
                              fixture.directory, (long)getpid()));
    ck_assert_str_eq(stream_names(), "");
}
END_TEST

START_TEST(a_directory_that_belongs_elsewhere_is_refused)
{
    close_engine();
    set_setting("ksql.service.id", "other_");
    ASSERT_FAILS(open_engine(&err), &err, "belongs to the service id 'default_', not 'other_'");
    write_file("identity", "version=1\nservice.id=other_\nlog=kafka\n");
    ASSERT_FAILS(open_engine(&err), &err, "belongs to a server on Kafka");
    write_file("identity", "version=2\n");
    ASSERT_FAILS(open_engine(&err), &err, "format version '2'");
    ck_assert_int_eq(unlink(data_path("identity")), 0);
    ASSERT_FAILS(open_engine(&err), &err, "no identity file");
}
END_TEST

/* The port stays ours, and refuses connections because nothing listens on it. */
static const char *reserve_dead_address(int socket_descriptor)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    ck_assert_int_eq(bind(socket_descriptor, (struct sockaddr *)&address, length), 0);
    ck_assert_int_eq(getsockname(socket_descriptor, (struct sockaddr *)&address, &length), 0);
    return arena_format(&fixture.arena, "127.0.0.1:%d", ntohs(address.sin_port));
}

START_TEST(an_engine_whose_kafka_is_away_opens_and_says_why_it_is_not_ready)
{
    int socket_descriptor = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_ge(socket_descriptor, 0);
    const char *address = reserve_dead_address(socket_descriptor);
    set_setting("bootstrap.servers", address);
    set_setting("ksql.streams.state.dir", data_path("on-kafka"));
    restart_engine();
    ASSERT_FAILS(engine_check_ready(fixture.engine, &err), &err, "not ready");
    ck_assert_int_eq(refuse_sql("SHOW STREAMS;", address).error.kind, ERROR_UNAVAILABLE);
    ck_assert_str_eq(engine_cluster_id(fixture.engine), "");
    close_engine();
    close(socket_descriptor);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("engine recovery");
    TCase *tests = tcase_create("engine recovery");
    tcase_add_checked_fixture(tests, engine_fixture_set_up, engine_fixture_tear_down);
    tcase_add_test(tests, a_restart_resumes_from_the_catalog_file);
    tcase_add_test(tests, a_lost_catalog_and_lost_state_are_rebuilt);
    tcase_add_test(tests, a_damaged_catalog_is_rebuilt);
    tcase_add_test(tests, a_catalog_from_a_deleted_command_topic_is_discarded);
    tcase_add_test(tests, a_catalog_from_another_topic_of_the_same_length_is_discarded);
    tcase_add_test(tests, a_command_validated_against_an_older_catalog_is_skipped);
    tcase_add_test(tests, a_sender_that_loses_validates_again);
    tcase_add_test(tests, a_drop_that_loses_deletes_no_topic);
    tcase_add_test(tests, replay_does_not_delete_a_topic_again);
    tcase_add_test(tests, a_newer_command_stops_changes_but_not_reads);
    tcase_add_test(tests, waiting_for_a_command_that_does_not_come_times_out);
    tcase_add_test(tests, a_query_keeps_its_start_offsets_and_settings);
    tcase_add_test(tests, a_second_server_is_told_who_has_the_directory);
    tcase_add_test(tests, a_directory_that_belongs_elsewhere_is_refused);
    tcase_add_test(tests, an_engine_whose_kafka_is_away_opens_and_says_why_it_is_not_ready);
    suite_add_tcase(suite, tests);
    return suite;
}
