#include "cli/client/answer.h"
#include "cli/shell/entities.h"
#include "cli/shell/rows.h"
#include "cli/shell/script.h"
#include "tests/unit/unit.h"

static Output output;
static char *results;
static char *diagnostics;

static void open_output(void)
{
    static size_t lengths[2];
    output = (Output){.results = open_memstream(&results, &lengths[0]),
                      .diagnostics = open_memstream(&diagnostics, &lengths[1])};
    ck_assert(output.results != NULL && output.diagnostics != NULL);
    ck_assert(fflush(output.results) == 0 && fflush(output.diagnostics) == 0);
}

static void close_output(void)
{
    fclose(output.results);
    fclose(output.diagnostics);
    free(results);
    free(diagnostics);
}

#define HEADER \
    "[{\"header\":{\"queryId\":\"q\",\"schema\":\"`K` STRING KEY, `n,\\\"` DECIMAL(5, 2)\"}},\n"

static const char three_rows[] = HEADER "{\"row\":{\"columns\":[\"a\\n\\u001b[0m\",1.50]}},\n"
                                        "{\"row\":{\"columns\":[\"日本\",null]}},\n"
                                        "{\"row\":{\"columns\":[\"\",null],\"tombstone\":true}}]";

/* A byte at a time, as the worst network would. */
static Status show_reply(const char *reply, Error *err)
{
    Rows rows = {.grid.output = &output};
    Buffer body = {0};
    Status status = STATUS_OK;
    for (; *reply != '\0' && status == STATUS_OK; reply++) {
        buffer_append(&body, reply, 1);
        status = rows_take(&rows, &body, reply[1] == '\0', err);
    }
    rows_finish(&rows);
    buffer_free(&body);
    return status;
}

static const char *const three_rows_shown[] = {
    [OUTPUT_TABLE] = " K          |         n,\"\n"
                     "------------+-------------\n"
                     " a\\n\\x1B[0m |        1.50\n"
                     " 日本       |        NULL\n"
                     "            | <TOMBSTONE>\n"
                     "(3 rows)\n",
    [OUTPUT_JSON] = "{\"K\":\"a\\n\\u001B[0m\",\"n,\\\"\":1.50}\n"
                    "{\"K\":\"日本\",\"n,\\\"\":null}\n"
                    "{\"K\":\"\",\"n,\\\"\":null,\"@tombstone\":true}\n",
    [OUTPUT_CSV] = "K,\"n,\"\"\"\n\"a\n\x1B[0m\",1.50\n日本,\n\"\",<TOMBSTONE>\n",
};

START_TEST(rows_are_shown_in_each_format)
{
    Error err;
    output.format = (OutputFormat)_i;
    ASSERT_OK(show_reply(three_rows, &err), &err);
    ck_assert_str_eq(results, three_rows_shown[_i]);
    ck_assert_str_eq(diagnostics, "");
}
END_TEST

START_TEST(live_rows_are_shown_as_they_come)
{
    Error err;
    Rows rows = {.grid.output = &output, .is_live = true};
    Buffer body = {0};
    buffer_append_text(&body, HEADER);
    ASSERT_OK(rows_take(&rows, &body, false, &err), &err);
    ck_assert_ptr_nonnull(strstr(results, "-+-"));
    buffer_append_text(&body, "{\"row\":{\"columns\":[\"much wider than its column\",1]}},\n");
    ASSERT_OK(rows_take(&rows, &body, false, &err), &err);
    ck_assert_ptr_nonnull(strstr(results, " much wider than its column |"));
    rows_finish(&rows);
    buffer_free(&body);
}
END_TEST

static const char *const bad_replies[][2] = {
    {HEADER "{\"errorMessage\":{\"message\":\"the log is gone\"}}]", "the log is gone"},
    {HEADER "{\"row\":{\"columns\":[\"a\",1]}},\n", "ended before the query did"},
    {HEADER "{\"row\":{\"columns\":[\"a\"]}}]", "cannot understand"},
    {"[{\"row\":{\"columns\":[]}}]", "cannot understand"},
    {"<html>", "cannot understand"},
};

START_TEST(a_reply_that_goes_wrong_is_an_error)
{
    Error err;
    ASSERT_FAILS(show_reply(bad_replies[_i][0], &err), &err, bad_replies[_i][1]);
}
END_TEST

static Status show_entity(const char *text, Error *err)
{
    json_object *entity = NULL;
    ASSERT_OK(json_document_parse(bytes_of(text), &entity, err), err);
    Status status = entity_show(&output, entity, err);
    json_object_put(entity);
    return status;
}

static const char *const entities[][2] = {
    {"{\"@type\":\"kafka_topics\",\"topics\":[{\"name\":\"t\",\"replicaInfo\":[3,3]},"
     "{\"name\":\"u\",\"replicaInfo\":[1,2]}]}",
     " t     | 2          | 3\n u     | 2          | 1, 2\n"},
    {"{\"@type\":\"queries\",\"queries\":[{\"queryString\":\"SELECT 'a  b' -- c\\n  FROM s;\"}]}",
     "| SELECT 'a  b' FROM s;\n"},
    {"{\"@type\":\"sourceDescription\",\"sourceDescription\":{\"fields\":[{\"name\":\"A\","
     "\"schema\":"
     "{\"type\":\"STRUCT\",\"fields\":[{\"name\":\"b\",\"schema\":{\"type\":\"ARRAY\","
     "\"memberSchema\":"
     "{\"type\":\"DECIMAL\",\"parameters\":{\"precision\":4,\"scale\":1}}}}]},\"type\":\"KEY\"}]}}",
     " A      | STRUCT<`b` ARRAY<DECIMAL(4, 1)>> | KEY\n"},
    {"{\"@type\":\"streams\",\"streams\":7}", " Name | Topic |"},
    {"{\"@type\":\"novel\",\"n\":1,\"all\":[{\"a\":\"x\"}]}",
     "novel\nn            : 1\n a\n---\n x\n"},
};

START_TEST(entities_are_readable)
{
    Error err;
    ASSERT_OK(show_entity(entities[_i][0], &err), &err);
    ck_assert_msg(strstr(results, entities[_i][1]) != NULL, "it shows:\n%s", results);
}
END_TEST

START_TEST(a_command_that_failed_while_being_applied_is_an_error)
{
    Error err;
    ASSERT_FAILS(show_entity("{\"commandStatus\":{\"status\":\"ERROR\",\"message\":\"no\"}}", &err),
                 &err, "no");
}
END_TEST

START_TEST(messages_stay_out_of_csv)
{
    Error err;
    output.format = OUTPUT_CSV;
    ASSERT_OK(show_entity("{\"@type\":\"warning_entity\",\"message\":\"m\","
                          "\"warnings\":[{\"message\":\"w\"}]}",
                          &err),
              &err);
    ck_assert_str_eq(results, "");
    ck_assert_str_eq(diagnostics, "m\nWarning: w\n");
}
END_TEST

START_TEST(the_caret_stands_under_the_fault)
{
    Error err;
    answer_error("line 2:7: no such column\nDid you mean Y?", &err);
    output_error(&output, &err, "a.sql", bytes_of("SELECT\r\n\t'日', x\r\nFROM s;"));
    ck_assert_str_eq(diagnostics, "Error: a.sql, line 2:7: no such column\n"
                                  "     '日', x\n"
                                  "           ^\n"
                                  "Did you mean Y?\n");
}
END_TEST

START_TEST(an_entry_ends_with_a_semicolon_or_a_command)
{
    ck_assert(shell_script_is_complete(bytes_of("SHOW\nSTREAMS; -- done\n")));
    ck_assert(shell_script_is_complete(bytes_of("FLUSH; output csv\nExit\n")));
    ck_assert(!shell_script_is_complete(bytes_of("FLUSH; SELECT ';\n")));
    ck_assert(!shell_script_is_complete(bytes_of("SELECT\nexit\n")));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("output");
    tcase_add_checked_fixture(tests, open_output, close_output);
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, rows_are_shown_in_each_format, 0, COUNT_OF(three_rows_shown));
    tcase_add_test(tests, live_rows_are_shown_as_they_come);
    tcase_add_loop_test(tests, a_reply_that_goes_wrong_is_an_error, 0, COUNT_OF(bad_replies));
    tcase_add_loop_test(tests, entities_are_readable, 0, COUNT_OF(entities));
    tcase_add_test(tests, a_command_that_failed_while_being_applied_is_an_error);
    tcase_add_test(tests, messages_stay_out_of_csv);
    tcase_add_test(tests, the_caret_stands_under_the_fault);
    tcase_add_test(tests, an_entry_ends_with_a_semicolon_or_a_command);
    Suite *suite = suite_create("shell output");
    suite_add_tcase(suite, tests);
    return suite;
}
