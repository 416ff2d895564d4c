#include "tests/unit/engine_fixture.h"

enum {
    RACERS = 6
};

static const char create_rides[] = "CREATE STREAM rides (bike STRING KEY, km INT) WITH "
                                   "(kafka_topic='rides', partitions=3, value_format='JSON');";
static const char create_totals[] =
    "CREATE TABLE totals AS SELECT km, COUNT(*) AS n FROM rides GROUP BY km;";

static Error err;

static void assert_contains(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" lacks \"%s\"", text, part);
}

static void assert_blames(StatementFailure failure, const char *statement)
{
    ck_assert_str_eq(arena_copy_bytes(&fixture.arena, failure.statement).data, statement);
}

START_TEST(create_answers_with_its_command)
{
    execute_sql(create_rides);
    ck_assert_str_eq(answer_at("/0/@type"), "currentStatus");
    ck_assert_str_eq(answer_at("/0/commandId"), "stream/`RIDES`/create");
    ck_assert_str_eq(answer_at("/0/commandStatus"),
                     "{\"status\":\"SUCCESS\",\"message\":\"Stream created\",\"queryId\":null}");
    assert_contains(answer_at("/0/statementText"), "KEY_FORMAT='KAFKA'");

    execute_sql(create_totals);
    ck_assert_str_eq(answer_at("/0/commandId"), "table/`TOTALS`/create");
    ck_assert_str_eq(answer_at("/0/commandStatus/queryId"), "CTAS_TOTALS_1");
    ck_assert_str_eq(answer_at("/0/commandSequenceNumber"), "1");
    ck_assert_str_eq(topic_names(), "TOTALS rides");
}
END_TEST

START_TEST(a_taken_name_is_an_error_or_a_warning)
{
    execute_sql(create_rides);
    refuse_sql(create_rides, "a stream named RIDES already exists");
    execute_sql("CREATE TABLE IF NOT EXISTS rides AS SELECT km, COUNT(*) FROM rides GROUP BY km;");
    ck_assert_str_eq(answer_at("/0/@type"), "warning_entity");
    assert_contains(answer_at("/0/message"), "Cannot add table `RIDES`: ");
}
END_TEST

START_TEST(a_text_with_one_bad_statement_runs_nothing)
{
    const char *sql =
        arena_format(&fixture.arena,
                     "%s INSERT INTO rides VALUES ('b', 1);\nDESCRIBE ridez; FLUSH;", create_rides);
    StatementFailure failure = refuse_sql(sql, "Did you mean RIDES?");
    assert_blames(failure, "DESCRIBE ridez;");
    ck_assert_uint_eq(failure.error.span.line, 2);
    ck_assert(!failure.is_query);
    ck_assert_str_eq(stream_names(), "");
    ck_assert_str_eq(topic_names(), "");

    assert_blames(refuse_sql("SHOW STREAMS; SHOW ME;", "line 1:"), "SHOW ME;");
}
END_TEST

START_TEST(a_rehearsal_sees_the_topics_of_earlier_statements)
{
    execute_sql("CREATE TOPIC 't' WITH (PARTITIONS=2, 'retention.ms'=5000);"
                "CREATE STREAM s (n INT) WITH (kafka_topic='t', value_format='JSON');");
    refuse_sql("DROP STREAM s DELETE TOPIC;"
               "CREATE STREAM s (n INT) WITH (kafka_topic='t', value_format='JSON');",
               "'t' does not exist");
    execute_sql("SHOW TOPICS;");
    ck_assert_str_eq(answer_at("/0/topics"), "[{\"name\":\"t\",\"replicaInfo\":[1,1]}]");
}
END_TEST

START_TEST(create_topic_checks_what_it_is_given)
{
    refuse_sql("CREATE TOPIC 't' WITH (PARTITONS=2);", "Did you mean PARTITIONS?");
    refuse_sql("CREATE TOPIC 't' WITH (PARTITIONS=0);", "from 1 to");
    refuse_sql("CREATE TOPIC 't' WITH (PARTITIONS=1, partitions=2);", "given twice");
    refuse_sql("CREATE TOPIC 't' WITH ('retention.ms'='soon');", "retention.ms");
    execute_sql("CREATE TOPIC 't'; CREATE TOPIC IF NOT EXISTS 't';");
    ck_assert_str_eq(answer_members("", "@type"), "currentStatus warning_entity");
    refuse_sql("CREATE TOPIC 't';", "already exists");
}
END_TEST

START_TEST(selects_and_asserts_are_sent_elsewhere)
{
    execute_sql(create_rides);
    ck_assert(refuse_sql("SHOW STREAMS; SELECT * FROM rides;", "/query").is_query);
    refuse_sql("ASSERT VALUES rides (bike, km) VALUES ('b', 1);", "weir test");
    Result *result;
    ASSERT_FAILS(engine_open_query(fixture.engine, bytes_of("SHOW STREAMS;"), fixture.settings,
                                   &result, &err),
                 &err, "only a SELECT");
}
END_TEST

START_TEST(set_lasts_for_the_request)
{
    execute_sql("SET 'auto.offset.reset'='earliest'; SHOW PROPERTIES;"
                "UNSET 'auto.offset.reset'; SHOW PROPERTIES; SET 'commit.interval.ms'='1';");
    ck_assert_str_eq(answer_members("", "overwrittenProperties"), "[\"auto.offset.reset\"] []");
    execute_sql("SHOW PROPERTIES;");
    ck_assert_str_eq(answer_at("/0/overwrittenProperties"), "[]");
    refuse_sql("SET 'auto.offset.rest'='earliest';", "auto.offset.reset");
}
END_TEST

START_TEST(secrets_are_not_shown)
{
    set_setting("sasl.password", "hunter2");
    execute_sql("SHOW PROPERTIES;");
    assert_contains(answer_at(""), "sasl.password");
    ck_assert_ptr_null(strstr(answer_at(""), "hunter2"));
}
END_TEST

START_TEST(an_insert_with_one_bad_row_writes_none)
{
    execute_sql(create_rides);
    refuse_sql("INSERT INTO rides VALUES ('a', 1), ('b', 1 / 0);", "zero");
    refuse_sql("INSERT INTO rides (rowtime, bike) VALUES (1, 'a'), (-1, 'b');", "negative");
    execute_sql("INSERT INTO rides (rowtime, bike) VALUES (5, 'c');");
    ck_assert_str_eq(answer_at(""), "[]");
    ck_assert_str_eq(query_rows("SELECT rowtime, bike, km FROM rides;"), "5,\"c\",null");
}
END_TEST

START_TEST(internal_topics_can_only_be_read)
{
    execute_sql(create_rides);
    execute_sql("CREATE STREAM commands (kind STRING) WITH "
                "(kafka_topic='_weir-default__command_topic', value_format='JSON');");
    ck_assert_str_eq(query_rows("SELECT * FROM commands;"), "\"create_source\" \"create_source\"");
    refuse_sql("INSERT INTO commands VALUES ('x');", "reserved");
    refuse_sql("DROP STREAM commands DELETE TOPIC;", "reserved");
    refuse_sql("CREATE STREAM c WITH (kafka_topic='_weir-default__command_topic') AS "
               "SELECT * FROM rides;",
               "reserved");
    refuse_sql("CREATE TOPIC '_weir-mine';", "reserved");
    size_t count;
    ASSERT_FAILS(engine_append_records(fixture.engine, "_weir-default__command_topic",
                                       bytes_of("{}"), &count, &err),
                 &err, "reserved");
}
END_TEST

START_TEST(drop_waits_for_readers_and_ends_the_writer)
{
    execute_sql(create_rides);
    execute_sql(create_totals);
    execute_sql("FLUSH; SHOW ALL TOPICS;");
    assert_contains(answer_members("/1/topics", "name"), "_weir-default_query_CTAS_TOTALS_1");
    refuse_sql("DROP STREAM rides;", "read by TOTALS");
    refuse_sql("DROP STREAM totals;", "Use DROP TABLE.");

    execute_sql("DROP TABLE totals DELETE TOPIC; DROP STREAM rides; DROP STREAM IF EXISTS rides;");
    ck_assert_str_eq(answer_members("", "commandStatus/message"),
                     "Source `TOTALS` (topic: TOTALS) was dropped. "
                     "Source `RIDES` (topic: rides) was dropped. Source `RIDES` does not exist.");
    ck_assert_str_eq(query_ids(), "");
    execute_sql("SHOW ALL TOPICS;");
    ck_assert_str_eq(answer_members("/0/topics", "name"), "_weir-default__command_topic rides");
}
END_TEST

START_TEST(terminate_stops_the_query_and_keeps_its_sink)
{
    execute_sql(create_rides);
    execute_sql("CREATE STREAM a AS SELECT * FROM rides; CREATE STREAM b AS SELECT * FROM rides;");
    refuse_sql("TERMINATE CSAS_A_2;", "Did you mean");
    execute_sql("TERMINATE csas_a_1; INSERT INTO rides VALUES ('x', 1); FLUSH;");
    ck_assert_str_eq(answer_at("/0/commandId"), "terminate/CSAS_A_1/execute");
    ck_assert_str_eq(query_rows("SELECT km FROM a;"), "");
    ck_assert_str_eq(query_rows("SELECT km FROM b;"), "1");
    execute_sql("TERMINATE ALL;");
    ck_assert_str_eq(query_ids(), "");
    ck_assert_str_eq(stream_names(), "A B RIDES");
}
END_TEST

START_TEST(describe_gives_columns_queries_and_progress)
{
    execute_sql("CREATE STREAM s (k INT KEY, d DECIMAL(6, 2), l ARRAY<STRUCT<x INT>>) WITH "
                "(kafka_topic='s', partitions=1, value_format='JSON');"
                "CREATE STREAM copy AS SELECT * FROM s; INSERT INTO s (k) VALUES (1); FLUSH;");
    execute_sql("DESCRIBE s; DESCRIBE copy EXTENDED;");
    ck_assert_str_eq(answer_at("/0/sourceDescription/fields/0"),
                     "{\"name\":\"K\",\"schema\":{\"type\":\"INTEGER\",\"fields\":null,"
                     "\"memberSchema\":null},\"type\":\"KEY\"}");
    ck_assert_str_eq(answer_at("/0/sourceDescription/fields/1/schema/parameters"),
                     "{\"precision\":6,\"scale\":2}");
    ck_assert_str_eq(answer_at("/0/sourceDescription/fields/2/schema/memberSchema/fields/0/name"),
                     "X");
    ck_assert_str_eq(answer_at("/0/sourceDescription/sourceConstraints"), "[\"COPY\"]");
    ck_assert_str_eq(answer_at("/1/sourceDescription/writeQueries/0/id"), "CSAS_COPY_1");
    ck_assert_str_eq(
        answer_at("/1/sourceDescription/queryOffsetSummaries/0/topicSummaries/0/offsets"),
        "[{\"partition\":0,\"logStartOffset\":0,\"logEndOffset\":1,\"consumerOffset\":1}]");
}
END_TEST

START_TEST(explain_describes_a_query_without_starting_it)
{
    execute_sql(create_rides);
    execute_sql("EXPLAIN SELECT km, COUNT(*) AS n FROM rides WINDOW TUMBLING (SIZE 1 HOUR) "
                "GROUP BY km EMIT CHANGES;"
                "EXPLAIN CREATE STREAM copy AS SELECT * FROM rides;");
    ck_assert_str_eq(answer_members("", "queryDescription/windowType"), "TUMBLING null");
    ck_assert_str_eq(answer_members("", "queryDescription/sinks"), "[] [\"COPY\"]");
    ck_assert_str_eq(answer_at("/1/queryDescription/state"), "null");
    ck_assert_str_eq(topic_names(), "rides");
    ck_assert_str_eq(query_ids(), "");
}
END_TEST

START_TEST(functions_are_listed_and_described)
{
    execute_sql("SHOW FUNCTIONS; DESCRIBE FUNCTION split;");
    assert_contains(answer_at("/0/functions"), "{\"name\":\"COUNT\",\"type\":\"AGGREGATE\"");
    ck_assert_str_eq(answer_at("/1/functions/0/argumentTypes"), "[\"STRING\",\"STRING\"]");
    refuse_sql("DESCRIBE FUNCTION splot;", "Did you mean SPLIT?");
}
END_TEST

START_TEST(sql_tests_get_their_topics_made)
{
    const char *sql = "CREATE STREAM s (n INT) WITH (kafka_topic='t', value_format='JSON');";
    refuse_sql(sql, "'t' does not exist");
    fixture.single_threaded = true;
    restart_engine();
    execute_sql(sql);
    execute_sql(create_rides);
    execute_sql("DESCRIBE STREAMS;");
    ck_assert_str_eq(answer_members("/0/sourceDescriptions", "partitions"), "3 4");
}
END_TEST

typedef struct Racer {
    pthread_t thread;
    const char *own_sql;
    Status own_status;
    Status contested_status;
} Racer;

static Status execute_on_any_thread(const char *sql)
{
    json_object *entities;
    StatementFailure failure;
    TRY(engine_execute(fixture.engine, bytes_of(sql), fixture.settings, &entities, &failure));
    json_object_put(entities);
    return STATUS_OK;
}

static void *race(void *context)
{
    Racer *racer = context;
    racer->contested_status = execute_on_any_thread(create_rides);
    racer->own_status = execute_on_any_thread(racer->own_sql);
    return NULL;
}

START_TEST(of_racing_statements_only_those_that_conflict_lose)
{
    Racer racers[RACERS];
    for (int i = 0; i < RACERS; i++) {
        racers[i].own_sql =
            arena_format(&fixture.arena, "CREATE STREAM s%d AS SELECT * FROM rides;", i);
        ASSERT_OK(thread_start(&racers[i].thread, "racer", race, &racers[i], &err), &err);
    }
    int winners = 0;
    for (int i = 0; i < RACERS; i++) {
        thread_join(racers[i].thread);
        winners += racers[i].contested_status == STATUS_OK;
        ck_assert_int_eq(racers[i].own_status, STATUS_OK);
    }
    ck_assert_int_eq(winners, 1);
    ck_assert_str_eq(stream_names(), "RIDES S0 S1 S2 S3 S4 S5");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("engine statements");
    TCase *tests = tcase_create("engine statements");
    tcase_add_checked_fixture(tests, engine_fixture_set_up, engine_fixture_tear_down);
    tcase_add_test(tests, create_answers_with_its_command);
    tcase_add_test(tests, a_taken_name_is_an_error_or_a_warning);
    tcase_add_test(tests, a_text_with_one_bad_statement_runs_nothing);
    tcase_add_test(tests, a_rehearsal_sees_the_topics_of_earlier_statements);
    tcase_add_test(tests, create_topic_checks_what_it_is_given);
    tcase_add_test(tests, selects_and_asserts_are_sent_elsewhere);
    tcase_add_test(tests, set_lasts_for_the_request);
    tcase_add_test(tests, secrets_are_not_shown);
    tcase_add_test(tests, an_insert_with_one_bad_row_writes_none);
    tcase_add_test(tests, internal_topics_can_only_be_read);
    tcase_add_test(tests, drop_waits_for_readers_and_ends_the_writer);
    tcase_add_test(tests, terminate_stops_the_query_and_keeps_its_sink);
    tcase_add_test(tests, describe_gives_columns_queries_and_progress);
    tcase_add_test(tests, explain_describes_a_query_without_starting_it);
    tcase_add_test(tests, functions_are_listed_and_described);
    tcase_add_test(tests, sql_tests_get_their_topics_made);
    tcase_add_test(tests, of_racing_statements_only_those_that_conflict_lose);
    suite_add_tcase(suite, tests);
    return suite;
}
