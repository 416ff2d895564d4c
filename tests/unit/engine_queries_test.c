/* Push and pull queries, FLUSH, and records in and out of topics. */
#include <stdatomic.h>

#include "base/clock.h"
#include "tests/unit/engine_fixture.h"

enum {
    MANY_ROWS = 30000,
    REDEFINITIONS = 15,
};

static Error err;

static void set_up(void)
{
    engine_fixture_set_up();
    execute_sql("CREATE STREAM rides (bike STRING KEY, km INT) WITH "
                "(kafka_topic='rides', partitions=3, value_format='JSON');"
                "CREATE TABLE bikes (bike STRING PRIMARY KEY, owner STRING) WITH "
                "(kafka_topic='bikes', partitions=3, value_format='JSON');");
}

static Status append(const char *topic, const char *lines)
{
    size_t count;
    return engine_append_records(fixture.engine, topic, bytes_of(lines), &count, &err);
}

static const char *read_topic(const char *topic)
{
    TopicReader *reader = NULL;
    ASSERT_OK(engine_read_topic(fixture.engine, topic, &reader, &err), &err);
    Buffer lines = {0};
    for (bool done = false; !done;)
        ASSERT_OK(topic_reader_next(reader, &lines, &done, &err), &err);
    topic_reader_close(reader);
    const char *text = arena_copy_text(&fixture.arena, buffer_text(&lines));
    buffer_free(&lines);
    return text;
}

static void assert_ends(Result *result, ResultState expected_state, const char *expected_rows)
{
    const char *rows;
    ck_assert_int_eq(read_to_end(result, &rows, &err), expected_state);
    ck_assert_str_eq(rows, expected_rows);
    result_close(result);
}

static size_t count_of(const char *text, char character)
{
    size_t count = 0;
    for (; *text != '\0'; text++)
        count += *text == character;
    return count;
}

static void append_many_rides(void)
{
    Buffer lines = {0};
    for (int i = 0; i < MANY_ROWS; i++)
        buffer_append_format(&lines, "{\"key\":\"a rather long name %d\",\"value\":{\"km\":1}}\n",
                             i);
    ASSERT_OK(append("rides", buffer_text(&lines)), &err);
    buffer_free(&lines);
}

START_TEST(a_push_query_starts_at_the_end_of_a_stream)
{
    execute_sql("INSERT INTO rides VALUES ('before', 1);");
    Result *result = open_query("SELECT * FROM rides EMIT CHANGES LIMIT 2;");
    ck_assert_int_eq(result_purpose(result), PLAN_PUSH);
    execute_sql("INSERT INTO rides VALUES ('a', 2), ('a', 3), ('a', 4);");
    assert_ends(result, RESULT_LIMIT_REACHED, "\"a\",2 \"a\",3");
}
END_TEST

START_TEST(a_push_query_starts_at_the_beginning_of_a_table_and_shows_deletions)
{
    set_setting("cache.max.bytes.buffering", "0");
    ASSERT_OK(append("bikes", "{\"key\":\"a\",\"value\":{\"owner\":\"x\"}}\n{\"key\":\"a\"}"),
              &err);
    assert_ends(open_query("SELECT * FROM bikes EMIT CHANGES LIMIT 2;"), RESULT_LIMIT_REACHED,
                "\"a\",\"x\" deleted:\"a\",null");
}
END_TEST

START_TEST(the_table_of_a_join_is_read_from_its_beginning)
{
    set_setting("auto.offset.reset", "latest");
    execute_sql("INSERT INTO bikes (rowtime, bike, owner) VALUES (1, 'a', 'x');"
                "INSERT INTO rides VALUES ('a', 1);"
                "CREATE STREAM owned AS SELECT r.bike, km, owner FROM rides r "
                "JOIN bikes b ON r.bike = b.bike;"
                "INSERT INTO rides VALUES ('a', 2); FLUSH;");
    ck_assert_str_eq(query_rows("SELECT km, owner FROM owned;"), "2,\"x\"");
}
END_TEST

START_TEST(a_stream_pull_ends_where_the_stream_did)
{
    assert_ends(open_query("SELECT km FROM rides;"), RESULT_COMPLETED, "");
    execute_sql("INSERT INTO rides VALUES ('a', 1), ('b', 2);");
    Result *result = open_query("SELECT km FROM rides;");
    execute_sql("INSERT INTO rides VALUES ('a', 3);");
    assert_ends(result, RESULT_COMPLETED, "1 2");
    assert_ends(open_query("SELECT km FROM rides LIMIT 0;"), RESULT_LIMIT_REACHED, "");
}
END_TEST

START_TEST(a_full_buffer_holds_the_query_back_and_loses_nothing)
{
    append_many_rides();
    Result *result = open_query("SELECT bike FROM rides;");
    /* Another reader finishes meanwhile, so the first has had the time to fill its buffer. */
    ck_assert_uint_eq(count_of(query_rows("SELECT bike FROM rides;"), '"'), (size_t)2 * MANY_ROWS);
    ResultChunk chunk;
    ResultState state = result_read(result, &chunk, &err);
    ck_assert(state == RESULT_MORE || state == RESULT_WAIT);
    ck_assert_uint_lt(chunk.count, MANY_ROWS / 2);
    const char *rest;
    ck_assert_int_eq(read_to_end(result, &rest, &err), RESULT_COMPLETED);
    ck_assert_uint_eq(chunk.count + count_of(rest, '"') / 2, MANY_ROWS);
    result_close(result);
}
END_TEST

START_TEST(push_queries_are_listed_capped_and_terminated)
{
    set_setting("ksql.max.push.queries", "1");
    restart_engine();
    const char *sql = "SELECT * FROM rides EMIT CHANGES;";
    Result *first = open_query(sql);
    ck_assert_str_eq(query_ids(), result_id(first));
    Result *second = NULL;
    ASSERT_FAILS(engine_open_query(fixture.engine, bytes_of(sql), fixture.settings, &second, &err),
                 &err, "ksql.max.push.queries");

    execute_sql(arena_format(&fixture.arena, "TERMINATE %s;", result_id(first)));
    ck_assert_str_eq(answer_at("/0/@type"), "terminate_query");
    second = open_query(sql);
    assert_ends(first, RESULT_COMPLETED, "");
    ASSERT_OK(engine_end_query(fixture.engine, result_id(second), fixture.settings, &err), &err);
    ASSERT_FAILS(engine_end_query(fixture.engine, result_id(second), fixture.settings, &err), &err,
                 "no push query");
    assert_ends(second, RESULT_COMPLETED, "");
    ck_assert_str_eq(query_ids(), "");
}
END_TEST

START_TEST(shutting_down_fails_push_queries_and_new_calls)
{
    Result *result = open_query("SELECT * FROM rides EMIT CHANGES;");
    engine_begin_shutdown(fixture.engine);
    assert_ends(result, RESULT_FAILED, "");
    ck_assert_str_eq(err.message, "the server is shutting down");
    ck_assert_int_eq(refuse_sql("SHOW STREAMS;", "shutting down").error.kind, ERROR_UNAVAILABLE);
    ASSERT_FAILS(engine_check_ready(fixture.engine, &err), &err, "shutting down");
}
END_TEST

START_TEST(a_table_with_no_query_is_loaded_on_first_use_and_kept_up)
{
    execute_sql("INSERT INTO bikes VALUES ('a', 'x'), ('b', 'y'), ('a', 'z');");
    ck_assert_str_eq(query_rows("SELECT owner FROM bikes WHERE bike = 'a';"), "\"z\"");
    execute_sql("INSERT INTO bikes VALUES ('c', 'w'); FLUSH;");
    ck_assert_str_eq(query_rows("SELECT owner FROM bikes;"), "\"w\" \"y\" \"z\"");
    ck_assert_uint_eq(count_of(query_rows("SELECT owner FROM bikes LIMIT 2;"), ' '), 1);
    ck_assert_str_eq(query_ids(), "");

    execute_sql("DROP TABLE bikes DELETE TOPIC;"
                "CREATE TABLE bikes (id INT PRIMARY KEY, n INT) WITH "
                "(kafka_topic='bikes', partitions=1, value_format='JSON');"
                "INSERT INTO bikes VALUES (1, 2);");
    ck_assert_str_eq(query_rows("SELECT * FROM bikes;"), "1,2");
}
END_TEST

START_TEST(a_table_stays_queryable_after_its_query_ends)
{
    execute_sql("CREATE TABLE totals AS SELECT bike, SUM(km) AS km FROM rides GROUP BY bike;"
                "INSERT INTO rides VALUES ('a', 1), ('a', 2); FLUSH;");
    Result *opened_before = open_query("SELECT * FROM totals;");
    ck_assert_int_eq(result_purpose(opened_before), PLAN_TABLE_PULL);
    execute_sql("TERMINATE ALL;");
    assert_ends(opened_before, RESULT_FAILED, "");
    ck_assert_str_eq(query_rows("SELECT * FROM totals;"), "\"a\",3");
}
END_TEST

static void check_flush_follows_topics(void)
{
    /* The reader of the topic `middle` is older than its writer. */
    execute_sql("CREATE STREAM middle_in (bike STRING KEY, km INT) WITH "
                "(kafka_topic='middle', partitions=3, value_format='JSON');"
                "CREATE TABLE counts AS SELECT km, COUNT(*) AS n FROM middle_in GROUP BY km;"
                "CREATE STREAM middle_out WITH (kafka_topic='middle') AS SELECT * FROM rides;");
    append_many_rides();
    ASSERT_OK(engine_flush(fixture.engine, CLOCK_NEVER, &err), &err);
    ck_assert_str_eq(query_rows("SELECT * FROM counts;"),
                     arena_format(&fixture.arena, "1,%d", MANY_ROWS));
}

START_TEST(flush_follows_topics_downstream)
{
    check_flush_follows_topics();
}
END_TEST

START_TEST(one_thread_runs_every_kind_of_query)
{
    fixture.single_threaded = true;
    restart_engine();
    check_flush_follows_topics();
    ck_assert_uint_eq(count_of(query_rows("SELECT bike FROM rides;"), '"'), (size_t)2 * MANY_ROWS);
    Result *push = open_query("SELECT km FROM rides EMIT CHANGES LIMIT 1;");
    execute_sql("INSERT INTO rides VALUES ('a', 7); INSERT INTO bikes VALUES ('a', 'x');");
    assert_ends(push, RESULT_LIMIT_REACHED, "7");
    ck_assert_str_eq(query_rows("SELECT owner FROM bikes;"), "\"x\"");
}
END_TEST

static void *pull_until_told(void *stop)
{
    while (!atomic_load((atomic_bool *)stop)) {
        Result *result;
        Error failure;
        (void)engine_flush(fixture.engine, CLOCK_NEVER, &failure);
        if (engine_open_query(fixture.engine, bytes_of("SELECT * FROM totals;"), fixture.settings,
                              &result, &failure) != STATUS_OK)
            continue;
        ResultChunk chunk;
        while (result_read(result, &chunk, &failure) == RESULT_MORE)
            continue;
        result_close(result);
    }
    return NULL;
}

START_TEST(a_table_can_be_redefined_under_pulls_and_flushes)
{
    set_setting("auto.offset.reset", "earliest");
    execute_sql("INSERT INTO rides VALUES ('a', 1), ('a', 2);");
    atomic_bool stop = false;
    pthread_t puller;
    ASSERT_OK(thread_start(&puller, "puller", pull_until_told, &stop, &err), &err);
    for (int i = 0; i < REDEFINITIONS; i++) {
        execute_sql("CREATE TABLE totals AS SELECT bike, SUM(km) FROM rides GROUP BY bike; FLUSH;");
        ck_assert_str_eq(query_rows("SELECT * FROM totals;"), "\"a\",3");
        execute_sql(i % 2 == 0 ? "TERMINATE ALL; DROP TABLE totals;" : "DROP TABLE totals;");
    }
    atomic_store(&stop, true);
    thread_join(puller);
}
END_TEST

START_TEST(records_are_read_as_they_were_appended)
{
    size_t count = 0;
    const char *lines = "\r\n{\"key\":\"a\",\"value\":{\"KM\":1},\"timestamp\":5}\r\n\n";
    ASSERT_OK(engine_append_records(fixture.engine, "rides", bytes_of(lines), &count, &err), &err);
    ck_assert_uint_eq(count, 1);
    ck_assert_str_eq(read_topic("rides"),
                     arena_format(&fixture.arena,
                                  "{\"key\":\"a\",\"value\":{\"KM\":1},\"timestamp\":5,"
                                  "\"partition\":%d,\"offset\":0}\n",
                                  log_partition_for_key(bytes_of("a"), 3)));
    ASSERT_OK(append("rides", read_topic("rides")), &err);
    append_many_rides();
    ck_assert_uint_eq(count_of(read_topic("rides"), '\n'), MANY_ROWS + 2);
}
END_TEST

START_TEST(records_without_a_key_are_spread)
{
    for (int i = 0; i < 3; i++)
        ASSERT_OK(append("rides", "{\"value\":{\"km\":1}}"), &err);
    ck_assert_str_eq(query_rows("SELECT rowpartition AS p FROM rides;"), "0 1 2");
}
END_TEST

START_TEST(one_bad_line_keeps_all_from_being_written)
{
    ASSERT_FAILS(append("rides", "{\"value\":{}}\n\n{\"value\":"), &err, "line 3");
    ck_assert_int_eq(err.kind, ERROR_RECORD);
    ASSERT_FAILS(append("rides", "{\"value\":{}}\n{\"km\":1}"), &err, "no member \"km\"");
    ASSERT_FAILS(append("rides", "[]"), &err, "must be a JSON object");
    ck_assert_str_eq(read_topic("rides"), "");
    ASSERT_FAILS(append("missing", "{}"), &err, "missing");
    ck_assert_int_eq(err.kind, ERROR_NOT_FOUND);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("engine queries");
    TCase *tests = tcase_create("engine queries");
    tcase_add_checked_fixture(tests, set_up, engine_fixture_tear_down);
    tcase_add_test(tests, a_push_query_starts_at_the_end_of_a_stream);
    tcase_add_test(tests, a_push_query_starts_at_the_beginning_of_a_table_and_shows_deletions);
    tcase_add_test(tests, the_table_of_a_join_is_read_from_its_beginning);
    tcase_add_test(tests, a_stream_pull_ends_where_the_stream_did);
    tcase_add_test(tests, a_full_buffer_holds_the_query_back_and_loses_nothing);
    tcase_add_test(tests, push_queries_are_listed_capped_and_terminated);
    tcase_add_test(tests, shutting_down_fails_push_queries_and_new_calls);
    tcase_add_test(tests, a_table_with_no_query_is_loaded_on_first_use_and_kept_up);
    tcase_add_test(tests, a_table_stays_queryable_after_its_query_ends);
    tcase_add_test(tests, flush_follows_topics_downstream);
    tcase_add_test(tests, one_thread_runs_every_kind_of_query);
    tcase_add_test(tests, a_table_can_be_redefined_under_pulls_and_flushes);
    tcase_add_test(tests, records_are_read_as_they_were_appended);
    tcase_add_test(tests, records_without_a_key_are_spread);
    tcase_add_test(tests, one_bad_line_keeps_all_from_being_written);
    suite_add_tcase(suite, tests);
    return suite;
}
