/* The shape of plans. What they compute, and most refusals, are tested in tests/sql. */
#include "base/clock.h"
#include "runtime/expr/eval.h"
#include "tests/unit/planner_fixture.h"

START_TEST(a_source_is_printed_with_every_default)
{
    planning_plan("CREATE STREAM s (v BIGINT, k STRING KEY) WITH (kafka_topic='existing',"
                  " key_format='delimited', timestamp='v', window_type='hopping',"
                  " window_size='2 minutes');");
    const char *expected =
        "CREATE STREAM `S` (`K` STRING KEY, `V` BIGINT) WITH (KAFKA_TOPIC='existing', PARTITIONS=7,"
        " REPLICAS=3, KEY_FORMAT='DELIMITED', KEY_DELIMITER=',', VALUE_FORMAT='JSON',"
        " WRAP_SINGLE_VALUE=true, TIMESTAMP='`V`', WINDOW_TYPE='HOPPING',"
        " WINDOW_SIZE='120000 MILLISECONDS');";
    ck_assert_str_eq(planning.resolved_sql, expected);
    planning.planner.describe_topic = NULL;
    planning.planner.default_value_format = NULL;
    planning_plan(expected);
    ck_assert_str_eq(planning.resolved_sql, expected);
}
END_TEST

START_TEST(awkward_names_and_delimiters_survive_printing)
{
    planning_plan("CREATE TABLE `a-b` (`it's` STRING PRIMARY KEY, `x``y` TIMESTAMP) WITH ("
                  "kafka_topic='t', partitions='2', format='DELIMITED', key_delimiter='TAB',"
                  " value_delimiter='''', timestamp='`x``y`');");
    planning_plan(planning.resolved_sql);
    const Source *source = planning.sources.items[planning.sources.count - 1];
    ck_assert_str_eq(schema_text(source->schema), "it's KEY, x`y");
    ck_assert_int_eq(source->key_format.delimiter, '\t');
    ck_assert_int_eq(source->value_format.delimiter, '\'');
    ck_assert_int_eq(source->timestamp_column, 1);
    ck_assert_int_eq(source->partitions, 2);
}
END_TEST

static const struct {
    const char *properties;
    const char *message;
} topic_faults[] = {
    {"kafka_topic='absent'", "add PARTITIONS"},
    {"kafka_topic='existing', partitions=2", "exists with PARTITIONS=7, not 2"},
    {"kafka_topic='existing', replicas=1", "exists with REPLICAS=3, not 1"},
};

START_TEST(a_statement_must_agree_with_the_log)
{
    const char *sql = arena_format(&planning.arena, "CREATE STREAM s (v INT) WITH (%s);",
                                   topic_faults[_i].properties);
    ASSERT_FAILS(planning_try(sql), &planning.err, topic_faults[_i].message);
}
END_TEST

START_TEST(a_sink_takes_its_shape_from_its_topic_or_else_its_source)
{
    planning.planner.sink_topic_prefix = "team-";
    const Source *sink = planning_plan("CREATE TABLE o AS SELECT * FROM cities;")->sink;
    ck_assert_str_eq(sink->topic, "team-O");
    ck_assert_int_eq(sink->partitions, 2);
    sink = planning_plan("CREATE TABLE o WITH (kafka_topic='existing') AS SELECT * FROM cities;")
               ->sink;
    ck_assert_int_eq(sink->partitions, 7);
    ck_assert_int_eq(sink->replicas, 3);
}
END_TEST

/* Stores and internal topics are named after these ids: changing one needs a new PLAN_VERSION. */
static const struct {
    const char *sql;
    const char *spine;
} spines[] = {
    {"CREATE STREAM o AS SELECT * FROM clicks PARTITION BY page;",
     "source-1 project-1 project-2 sink-1"},
    {"CREATE STREAM o AS SELECT * FROM clicks PARTITION BY id;", "source-1 project-1 sink-1"},
    {"CREATE TABLE o AS SELECT id, COUNT(*) FROM clicks GROUP BY clicks.id;",
     "source-1 aggregate-1 project-1 sink-1"},
    {"CREATE TABLE o AS SELECT page, COUNT(*) FROM clicks WHERE ms > 0 GROUP BY page"
     " HAVING COUNT(*) > 1;",
     "source-1 filter-1 project-1 repartition-1 aggregate-1 filter-2 project-2 sink-1"},
    {"SELECT page, COUNT(*) FROM clicks GROUP BY page EMIT CHANGES;",
     "source-1 project-1 aggregate-1 project-2 output-1"},
    {"CREATE STREAM o AS SELECT * FROM clicks c JOIN people p ON p.id = c.id;",
     "source-1 join-1 project-2 sink-1"},
    {"CREATE STREAM o AS SELECT * FROM clicks JOIN people p ON visitor = p.id;",
     "source-1 project-1 repartition-1 join-1 project-3 sink-1"},
    {"CREATE STREAM o AS SELECT * FROM clicks JOIN cities ON id = code;",
     "source-1 project-1 repartition-1 join-1 project-3 sink-1"},
    {"CREATE STREAM o AS SELECT * FROM clicks JOIN badges ON id = holder;",
     "source-1 project-1 repartition-1 join-1 project-3 sink-1"},
    {"CREATE TABLE o AS SELECT visitor, COUNT(*) FROM clicks JOIN people p ON visitor = p.id"
     " GROUP BY visitor;",
     "source-1 project-1 repartition-1 join-1 aggregate-1 project-3 sink-1"},
    {"CREATE TABLE o AS SELECT * FROM people JOIN badges ON id = holder;",
     "source-1 project-2 table-1 table-join-1 project-3 table-3 project-4 sink-1"},
    {"CREATE TABLE o AS SELECT * FROM people JOIN cities ON city = code;",
     "source-1 project-1 subscribe-1 repartition-1 foreign-key-join-1 repartition-2"
     " latest-answer-1 project-3 table-2 project-4 sink-1"},
    {"SELECT * FROM people JOIN cities ON city = code EMIT CHANGES;",
     "source-1 project-1 subscribe-1 foreign-key-join-1 latest-answer-1 project-3 project-4"
     " output-1"},
    {"CREATE TABLE o AS SELECT * FROM people;", "source-1 table-1 project-1 sink-1"},
    {"SELECT * FROM people EMIT CHANGES;", "source-1 project-1 output-1"},
    {"SELECT * FROM people WHERE city = 1 EMIT CHANGES;",
     "source-1 table-1 filter-1 project-1 output-1"},
    {"SELECT * FROM people WHERE city = 1;", "source-1 filter-1 project-1 output-1"},
};

START_TEST(a_plan_has_only_the_steps_that_it_needs)
{
    ck_assert_str_eq(plan_spine_text(planning_plan(spines[_i].sql)), spines[_i].spine);
}
END_TEST

START_TEST(only_what_is_read_is_decoded_and_repartitioned)
{
    const Plan *plan = planning_plan("CREATE TABLE o AS SELECT page, SUM(ms), COUNT(page)"
                                     " FROM clicks WHERE visitor > 0 GROUP BY page;");
    const bool expected[] = {false, true, true, true, false};
    ck_assert_mem_eq(plan_find_node(plan, "source-1")->source.needed, expected, sizeof expected);
    ck_assert_str_eq(schema_text(plan->stages[0].roots.items[0]->schema), "PAGE KEY, MS");
}
END_TEST

START_TEST(a_stream_is_placed_as_each_table_that_it_joins)
{
    const Plan *plan = planning_plan("CREATE STREAM o AS SELECT id, title, badge FROM clicks"
                                     " LEFT JOIN cities ON id = code JOIN badges ON id = holder;");
    ck_assert_uint_eq(plan->stage_count, 3);
    const PlanNode *first = plan->stages[0].roots.items[0];
    ck_assert_int_eq(first->repartition.partitions, 2);
    ck_assert_str_eq(first->repartition.placement.format->name, "KAFKA");
    ck_assert(first->repartition.keep_null_keys);
    const PlanNode *second = plan->stages[1].roots.items[0];
    ck_assert_int_eq(second->repartition.partitions, 4);
    ck_assert_str_eq(second->repartition.placement.format->name, "JSON");
    ck_assert(!second->repartition.keep_null_keys);
    ck_assert_str_eq(schema_text(second->schema), "ID KEY, TITLE");
    ck_assert_ptr_null(plan->view.store);
}
END_TEST

START_TEST(every_maintained_table_has_a_view)
{
    const Plan *plan = planning_plan(
        "CREATE TABLE o AS SELECT id, COUNT(*) FROM clicks GROUP BY id HAVING SUM(ms) > 0;");
    ck_assert_ptr_eq(plan->view.store, plan_find_node(plan, "aggregate-1"));
    ck_assert_ptr_eq(plan->view.top, plan_root(plan)->inputs[0]);
    plan = plan_local_table(planning.sources.items[1], &planning.arena);
    ck_assert_str_eq(plan_spine_text(plan), "source-1 table-1");
    ck_assert_ptr_eq(plan->view.store, plan_root(plan));
    ck_assert_ptr_eq(plan->view.top, plan_root(plan));
}
END_TEST

static const struct {
    const char *window;
    const char *emit;
    int64_t grace_ms;
    int64_t retention_ms;
} window_defaults[] = {
    {"SIZE 1 HOUR", "CHANGES", 23 * HOUR_MS, DAY_MS},
    {"SIZE 2 DAYS", "CHANGES", 0, 2 * DAY_MS},
    {"SIZE 1 HOUR", "FINAL", 0, HOUR_MS},
    {"SIZE 1 HOUR, GRACE PERIOD 1 MINUTE", "FINAL", MINUTE_MS, 61 * MINUTE_MS},
    {"SIZE 1 HOUR, RETENTION 3 DAYS", "CHANGES", 23 * HOUR_MS, 3 * DAY_MS},
};

START_TEST(grace_and_retention_have_defaults_and_are_spelled_out)
{
    const Plan *plan =
        planning_plan(arena_format(&planning.arena,
                                   "CREATE TABLE o AS SELECT id, COUNT(*) FROM clicks WINDOW "
                                   "TUMBLING (%s) GROUP BY id EMIT %s;",
                                   window_defaults[_i].window, window_defaults[_i].emit));
    PlanWindow window = plan->view.store->aggregate.window;
    ck_assert_int_eq(window.grace_ms, window_defaults[_i].grace_ms);
    ck_assert_int_eq(window.retention_ms, window_defaults[_i].retention_ms);
    ck_assert_ptr_nonnull(strstr(planning.resolved_sql, "GRACE PERIOD"));
    ck_assert_ptr_nonnull(strstr(planning.resolved_sql, "RETENTION"));
}
END_TEST

START_TEST(a_resolved_query_has_no_stars_and_no_defaults)
{
    planning_plan("CREATE TABLE IF NOT EXISTS o AS SELECT *, code + 1 FROM cities;");
    ck_assert_str_eq(planning.resolved_sql,
                     "CREATE TABLE `O` WITH (KAFKA_TOPIC='O', PARTITIONS=2, KEY_FORMAT='KAFKA',"
                     " VALUE_FORMAT='JSON') AS SELECT `CODE` AS `CODE`, `TITLE` AS `TITLE`,"
                     " `CODE` + 1 AS `KSQL_COL_0` FROM `CITIES` EMIT CHANGES;");
}
END_TEST

static const struct {
    const char *sql;
    PlanPurpose purpose;
    const char *columns;
    int64_t limit;
} outputs[] = {
    {"SELECT title, code FROM cities LIMIT 0;", PLAN_TABLE_PULL, "TITLE, CODE KEY", 0},
    {"SELECT code AS c, rowtime FROM cities;", PLAN_TABLE_PULL, "C, ROWTIME", -1},
    {"SELECT * FROM cities EMIT CHANGES LIMIT 3;", PLAN_PUSH, "CODE, TITLE", 3},
    {"SELECT rowoffset, id FROM clicks;", PLAN_STREAM_PULL, "ROWOFFSET, ID", -1},
    {"SELECT COUNT(*) FROM clicks EMIT CHANGES;", PLAN_PUSH, "KSQL_COL_0", -1},
    {"SELECT p.*, page, c.id FROM clicks c JOIN people p ON visitor = p.id EMIT CHANGES;",
     PLAN_PUSH, "P_ID, P_NAME, P_CITY, PAGE, C_ID", -1},
};

START_TEST(a_client_gets_its_columns_in_select_order)
{
    const Plan *plan = planning_plan(outputs[_i].sql);
    ck_assert_int_eq(plan->purpose, outputs[_i].purpose);
    ck_assert_str_eq(schema_text(plan->output), outputs[_i].columns);
    ck_assert_int_eq(plan->limit, outputs[_i].limit);
}
END_TEST

START_TEST(a_deleted_row_shows_a_client_only_its_key_and_window)
{
    const Plan *plan =
        planning_plan("SELECT COUNT(*), page, windowend, UCASE(page) FROM clicks"
                      " WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY page EMIT CHANGES;");
    const bool expected[] = {false, true, true, false};
    ck_assert_mem_eq(plan_root(plan)->inputs[0]->project.survives_deletion, expected,
                     sizeof expected);
}
END_TEST

static const struct {
    const char *condition;
    const char *keys; /* Empty for a scan. */
} lookups[] = {
    {"shop = 'a' AND item = 1", "a1 "},
    {"n > 0 AND 2 - 1 = item AND stock.shop = LCASE('A')", "a1 "},
    {"shop IN ('a', 'b') AND (item = 1 OR item = 2)", "a1 a2 b1 b2 "},
    {"shop = 'a' AND item = 1 OR item = 2 AND shop = 'b'", "a1 b2 "},
    {"shop = 'a'", ""},
    {"shop = 'a' OR item = 1", ""},
    {"shop = 'a' AND item = n", ""},
    {"shop = 'a' AND item NOT IN (1)", ""},
    {"NOT (shop = 'a' AND item = 1)", ""},
    {"shop = 'a' AND item = 1 OR n = 1", ""},
    {"shop = 'a' AND item = 1E0", ""},
};

START_TEST(a_pull_looks_up_keys_only_if_where_fixes_all_their_columns)
{
    Arena *arena = &planning.arena;
    PlanLookup lookup =
        planning_plan(arena_format(arena, "SELECT * FROM stock WHERE %s;", lookups[_i].condition))
            ->lookup;
    const char *keys = "";
    for (size_t i = 0; i < lookup.key_count; i++) {
        Value shop;
        Value item;
        ck_assert_int_eq(lookup.keys[2 * i + 1]->type->kind, TYPE_BIGINT);
        ASSERT_OK(eval_constant(lookup.keys[2 * i], arena, &shop, &planning.err), &planning.err);
        ASSERT_OK(eval_constant(lookup.keys[2 * i + 1], arena, &item, &planning.err),
                  &planning.err);
        keys =
            arena_format(arena, "%s%.*s%d ", keys, (int)shop.length, shop.data, (int)item.integer);
    }
    ck_assert_str_eq(keys, lookups[_i].keys);
    ck_assert((lookup.keys == NULL) == (keys[0] == '\0'));
}
END_TEST

START_TEST(an_insert_has_a_typed_value_for_every_column)
{
    planning_plan("INSERT INTO clicks (ms, rowtime) VALUES (1, 2), (3, 4);");
    ck_assert_uint_eq(planning.insert.row_count, 2);
    const InsertRow *row = &planning.insert.rows[1];
    Schema schema = planning.insert.target->schema;
    Value value;
    for (size_t i = 0; i < schema.count; i++) {
        ck_assert(type_equal(row->columns[i]->type, schema.columns[i].type));
        ASSERT_OK(eval_constant(row->columns[i], &planning.arena, &value, &planning.err),
                  &planning.err);
        ck_assert(value.present == (strcmp(schema.columns[i].name, "MS") == 0));
    }
    ASSERT_OK(eval_constant(row->timestamp, &planning.arena, &value, &planning.err), &planning.err);
    ck_assert_int_eq(value.integer, 4);
}
END_TEST

START_TEST(a_refusal_points_at_its_cause)
{
    ASSERT_FAILS(planning_try("SELECT id,\n  pgae FROM clicks;"), &planning.err, "mean PAGE?");
    ck_assert_uint_eq(planning.err.span.line, 2);
    ck_assert_uint_eq(planning.err.span.column, 3);
}
END_TEST

static bool combines(const char *calls, const char *rest)
{
    const char *sql = arena_format(
        &planning.arena, "CREATE TABLE t AS SELECT page, %s FROM clicks %s;", calls, rest);
    return plan_find_node(planning_plan(sql), "repartition-1")->repartition.partial.count > 0;
}

START_TEST(rows_are_combined_only_where_order_does_not_count)
{
    const char *plain = "GROUP BY page";
    ck_assert(combines("COUNT(*), SUM(ms), AVG(ms), MIN(CAST(ms AS DOUBLE))", plain));
    ck_assert(combines("COUNT(*)", "WINDOW SESSION (1 SECOND) GROUP BY page"));
    ck_assert(!combines("COUNT(*)", "WINDOW SESSION (1 SECOND) GROUP BY page EMIT FINAL"));
    ck_assert(!combines("COUNT(*), SUM(CAST(ms AS DOUBLE))", plain));
    ck_assert(!combines("AVG(CAST(ms AS DOUBLE))", plain));
    ck_assert(!combines("LATEST_BY_OFFSET(ms)", plain));
    ck_assert(!combines("MAX(CAST(ms AS STRING))", plain));
    ck_assert(!combines("COUNT(DISTINCT ms)", plain));
    planning.planner.plan_version = PLAN_VERSION_PARTIAL_ROWS - 1;
    ck_assert(!combines("COUNT(*)", plain));
}
END_TEST

START_TEST(explain_shows_steps_and_stages)
{
    const Plan *plan = planning_plan("CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM clicks"
                                     " WHERE ms > 5 GROUP BY page;");
    ck_assert_str_eq(plan_steps_text(plan),
                     "[sink-1] table HITS (PAGE KEY, N)\n"
                     "  [project-2] (PAGE KEY, N)\n"
                     "    [aggregate-1] COUNT(*) by PAGE\n"
                     "      [repartition-1] 4 partitions, combining a backlog\n"
                     "        [project-1] key by PAGE (PAGE KEY)\n"
                     "          [filter-1] MS > 5\n"
                     "            [source-1] stream CLICKS (PAGE, MS)\n");
    Buffer stages = {0};
    plan_print_stages(&stages, plan);
    ck_assert_str_eq(buffer_text(&stages), "Stage 1\n"
                                           "  reads topic clicks\n"
                                           "  writes internal topic repartition-1\n"
                                           "Stage 2\n"
                                           "  reads internal topic repartition-1\n"
                                           "  keeps store aggregate-1\n"
                                           "  writes topic HITS\n");
    buffer_free(&stages);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("plans");
    tcase_add_checked_fixture(tests, planning_setup, planning_teardown);
    tcase_add_test(tests, a_source_is_printed_with_every_default);
    tcase_add_test(tests, awkward_names_and_delimiters_survive_printing);
    tcase_add_loop_test(tests, a_statement_must_agree_with_the_log, 0, COUNT_OF(topic_faults));
    tcase_add_test(tests, a_sink_takes_its_shape_from_its_topic_or_else_its_source);
    tcase_add_loop_test(tests, a_plan_has_only_the_steps_that_it_needs, 0, COUNT_OF(spines));
    tcase_add_test(tests, only_what_is_read_is_decoded_and_repartitioned);
    tcase_add_test(tests, a_stream_is_placed_as_each_table_that_it_joins);
    tcase_add_test(tests, every_maintained_table_has_a_view);
    tcase_add_loop_test(tests, grace_and_retention_have_defaults_and_are_spelled_out, 0,
                        COUNT_OF(window_defaults));
    tcase_add_test(tests, a_resolved_query_has_no_stars_and_no_defaults);
    tcase_add_loop_test(tests, a_client_gets_its_columns_in_select_order, 0, COUNT_OF(outputs));
    tcase_add_test(tests, a_deleted_row_shows_a_client_only_its_key_and_window);
    tcase_add_loop_test(tests, a_pull_looks_up_keys_only_if_where_fixes_all_their_columns, 0,
                        COUNT_OF(lookups));
    tcase_add_test(tests, an_insert_has_a_typed_value_for_every_column);
    tcase_add_test(tests, a_refusal_points_at_its_cause);
    tcase_add_test(tests, rows_are_combined_only_where_order_does_not_count);
    tcase_add_test(tests, explain_shows_steps_and_stages);
    Suite *suite = suite_create("planner");
    suite_add_tcase(suite, tests);
    return suite;
}
