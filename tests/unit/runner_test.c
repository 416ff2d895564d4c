/* `weir test` as its user sees it: files in, text and an exit status out. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/test/test.h"
#include "tests/unit/unit.h"

#define CLICKS                                           \
    "CREATE STREAM clicks (page STRING KEY, ms INT) "    \
    "WITH (kafka_topic='clicks', value_format='JSON'); " \
    "CREATE TABLE hits AS SELECT page, COUNT(*) AS n FROM clicks GROUP BY page;"
#define SCRIPT "--@test: hits\n" CLICKS "\n"
#define ONE_CLICK SCRIPT "INSERT INTO clicks (rowtime, page) VALUES (5, 'a');\n"
#define CLICK "{\"topic\": \"clicks\", \"key\": \"a\", \"value\": {\"ms\": 1}}"
#define HIT(count) "{\"topic\": \"HITS\", \"key\": \"a\", \"value\": {\"n\": " #count "}}"
#define INPUTS "\"inputs\": [" CLICK ",\n" CLICK "]"
#define PUBLISHED(members) \
    "{\"tests\": [\n{\"name\": \"hits\", \"statements\": [\"" CLICKS "\"],\n" members "}]}"

typedef struct Example {
    const char *text;
    int status;
    const char *shown; /* Part of what is printed. */
} Example;

static char *directory;

static void enter_directory(void)
{
    Error err;
    ASSERT_OK(files_make_temporary_directory(&directory, &err), &err);
    ck_assert_int_eq(chdir(directory), 0);
}

static void remove_directory(void)
{
    Error err;
    ASSERT_OK(files_remove_tree(directory, &err), &err);
    free(directory);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    ck_assert_int_ge(fputs(text, file), 0);
    ck_assert_int_eq(fclose(file), 0);
}

/* Runs the command, whose words are separated by spaces, with its output going to "printed". */
static int run(const char *command)
{
    char *words = memory_copy_text(command);
    char *argv[16] = {0};
    int argc = 0;
    for (char *rest = words; rest != NULL;)
        argv[argc++] = strsep(&rest, " ");

    fflush(stdout);
    int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    int printed = open("printed", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ck_assert(dup2(printed, STDOUT_FILENO) >= 0 && dup2(printed, STDERR_FILENO) >= 0);
    int status = test_main(argc, argv);
    ck_assert(dup2(saved[0], STDOUT_FILENO) >= 0 && dup2(saved[1], STDERR_FILENO) >= 0);
    close(printed);
    close(saved[0]);
    close(saved[1]);
    free(words);
    return status;
}

static void assert_outcome(const char *command, const Example *example)
{
    int status = run(command);
    Error err;
    Buffer printed = {0};
    ASSERT_OK(files_read_text("printed", &printed, &err), &err);
    ck_assert_msg(status == example->status && strstr(buffer_text(&printed), example->shown),
                  "expected status %d and \"%s\", but got %d and:\n%s", example->status,
                  example->shown, status, buffer_text(&printed));
    buffer_free(&printed);
}

static const Example scripts[] = {
    {ONE_CLICK "ASSERT VALUES hits (rowtime, page, n) VALUES (5, 'a', 1);", 0, "1 passed, 0"},
    {ONE_CLICK "ASSERT VALUES hits (n) VALUES (2);", 1,
     "t.sql:4:1: record 1 of HITS is not as asserted\n        expected: (N=2)\n"
     "        actual:   (PAGE=\"a\", N=1, ROWTIME=5)"},
    {ONE_CLICK "ASSERT VALUES hits (n) VALUES (1); ASSERT VALUES hits (n) VALUES (1);", 1,
     "HITS has no record 2"},
    {ONE_CLICK "ASSERT VALUES hits (pag) VALUES ('a');", 1, "Did you mean PAGE?"},
    {ONE_CLICK "ASSERT NULL VALUES hits (page) KEY ('a');", 1, "expected: a null value for"},
    {ONE_CLICK "--@restart\nINSERT INTO clicks (page) VALUES ('a'), ('b');\n"
               "ASSERT VALUES hits (n) VALUES (1); ASSERT VALUES hits (n) VALUES (2);\n"
               "ASSERT QUERY (SELECT * FROM hits) VALUES ('b', 1), ('a', 2);",
     0, "ok    t.sql: hits"},
    {ONE_CLICK "ASSERT QUERY (SELECT n FROM hits) VALUES (1), (1);", 1, "actual:   (N=1)\n"},
    {ONE_CLICK "ASSERT QUERY (SELECT n FROM hits);", 1, "expected: no rows"},
    {ONE_CLICK "ASSERT QUERY (SELECT n FROM hits EMIT CHANGES);", 1, "takes a pull query"},
    {SCRIPT "ASSERT TABLE hits (page STRING PRIMARY KEY, n BIGINT) WITH (kafka_topic='HITS');", 0,
     "ok  "},
    {SCRIPT "ASSERT TABLE hits (page STRING PRIMARY KEY, n INT);", 1, "HITS is not as asserted"},
    {SCRIPT "ASSERT TABLE hits WITH (format='JSON');", 1, "HITS is not as asserted"},
    {SCRIPT "--@expected.message: Did you mean CLICKS?\nDROP STREAM clickz;", 0, "ok  "},
    {SCRIPT "--@expected.message: other\nDROP STREAM clickz;", 1, "t.sql:3:1: the error has"},
    {SCRIPT "--@expected.error\nFLUSH;", 1, "every statement succeeded"},
    {SCRIPT "DROP STREAM clickz;\n--@expected.error\n", 1, "CLICKZ"},
    {SCRIPT "--@expected.error\nDROP STREAM clickz;\nFLUSH;", 0, "rest of the test did not run"},
    {SCRIPT "--@expected.error\n--@advance 1 WEEK\nDROP STREAM clickz;", 1, "takes a duration"},
    {SCRIPT "--@restrat\n", 1, "Did you mean --@restart?"},
    {"--@test: open quote\n--@expected.error\nSELECT 'a;\n--@test: next\nDROP STREAM s;", 1,
     "1 passed, 1 failed"},
    {SCRIPT "/*\n--@test: hidden\n*/ INSERT INTO clicks (page) VALUES ('--@x');", 0, "1 passed"},
    {SCRIPT, 0, "asserts nothing"},
    {"--@test: empty\n", 0, "1 skipped\n0 passed"},
    {CLICKS, 1, "belongs to no test"},
    {"-- Only a comment.\n", 1, "has no tests"},
};

START_TEST(a_script_passes_only_if_it_holds)
{
    write_file("t.sql", scripts[_i].text);
    assert_outcome("test t.sql", &scripts[_i]);
}
END_TEST

static const Example inputs[] = {
    {"{" INPUTS "}", 0, "{\"topic\":\"HITS\",\"key\":\"a\",\"value\":{\"N\":2},\"timestamp\":0}]"},
    {"{}", 0, "\"table\",\"topic\":\"HITS\",\"schema\":\"`PAGE` STRING KEY, `N` BIGINT\""},
    {"{\"input\": []}", 2, "Did you mean inputs?"},
    {"{\"inputs\": [" CLICK ",\n\n{\"topic\": \"click\"}]}", 2, "i.json:3: input 2: no stream"},
    {"{\"inputs\":\n[,]}", 2, "i.json:2:2:"},
    {"{\"properties\": {\"no.such\": 1}}", 2, "no.such"},
    {"{\"topics\": [{\"name\": \"clicks\", \"partitions\": 0}]}", 2, "at least 1"},
};

START_TEST(inputs_are_run_or_refused_with_their_line)
{
    write_file("s.sql", CLICKS);
    write_file("i.json", inputs[_i].text);
    assert_outcome("test -s s.sql -i i.json", &inputs[_i]);
}
END_TEST

#define TOPIC(members) "{\"name\": \"t\", \"valueFormat\": \"PROTOBUF\", " members "}"
#define MESSAGE(field) "\"syntax = 'proto3'; message M { " field " = 1; }\""

static const Example schemas[] = {
    {"{\"topics\": [" TOPIC("\"partitions\": 2, \"replicas\": 3, "
                            "\"valueSchema\": " MESSAGE("int32 n")) "]}",
     0, "`n` INTEGER"},
    /* The id 1 is taken by the later entry. */
    {"{\"topics\": [" TOPIC("\"valueSchema\": " MESSAGE("int32 n")) ", " TOPIC(
         "\"valueSchemaId\": 1, \"valueSchema\": " MESSAGE("bool b")) "]}",
     0, "`b` BOOLEAN"},
    {"{\"topics\": [" TOPIC(
         "\"valueSchema\": \"syntax = 'proto3'; import 'm'; message Outer { M m = 1; }\", "
         "\"valueSchemaReferences\": [{\"name\": \"m\", \"format\": \"PROTOBUF\", "
         "\"schema\": " MESSAGE("bool b") "}]") "]}",
     0, "`m` STRUCT<`b` BOOLEAN>"},
    {"{\"topics\": [" TOPIC("\"valueSchema\": " MESSAGE("Missing m")) "]}", 2, "Missing"},
    {"{\"topics\": [" TOPIC("\"keyFormat\": \"KAFKA\", \"keySchema\": \"int\"") "]}", 2,
     "KAFKA, which has no registered schemas"},
};

START_TEST(the_schemas_of_topics_are_registered_first)
{
    write_file("s.sql", "CREATE STREAM s WITH (kafka_topic='t', value_format='PROTOBUF', "
                        "value_schema_id=1);");
    write_file("i.json", schemas[_i].text);
    assert_outcome("test -s s.sql -i i.json", &schemas[_i]);
}
END_TEST

static const Example expectations[] = {
    {"{\"outputs\": [" HIT(1) ",\n" HIT(2) "]}", 0, "1 passed, 0 failed"},
    {"{\"outputs\": [" HIT(1) ",\n" HIT(3) "]}", 1, "o.json:2: record 2 of topic HITS is not"},
    {"{\"outputs\": [" HIT(1) "]}", 1, "more records than expected: 2, not 1"},
    {"{\"outputs\": [" HIT(1) "," HIT(2) "," HIT(3) "]}", 1, "has no record 3"},
    {"{\"outputs\": []}", 1, "more records than expected"},
    {"{\"outputs\": [{\"key\": 1}]}", 2, "\"topic\""},
    {"{}", 2, "no \"outputs\""},
};

START_TEST(outputs_are_compared_in_full)
{
    write_file("s.sql", CLICKS);
    write_file("i.json", "{" INPUTS "}");
    write_file("o.json", expectations[_i].text);
    assert_outcome("test -s s.sql -i i.json -o o.json", &expectations[_i]);
}
END_TEST

START_TEST(printed_results_serve_as_expectations)
{
    write_file("s.sql", CLICKS);
    write_file("i.json", "{" INPUTS "}");
    ck_assert_int_eq(run("test -s s.sql -i i.json"), 0);
    ck_assert_int_eq(rename("printed", "o.json"), 0);
    ck_assert_int_eq(run("test -s s.sql -i i.json -o o.json"), 0);
}
END_TEST

static const Example published[] = {
    {PUBLISHED(INPUTS ", \"outputs\": [" HIT(1) "," HIT(2) "]"), 0, "ok    t.json: hits"},
    {PUBLISHED(INPUTS ", \"outputs\": [" HIT(1) ",\n" HIT(1) "]"), 1, "t.json:5: record 2"},
    {PUBLISHED("\"post\": {\"sources\": [{\"name\": \"HITS\", \"type\": \"TABLE\", "
               "\"schema\": \"n BIGINT, page VARCHAR KEY\"}]}"),
     0, "ok  "},
    {PUBLISHED("\"post\": {\"sources\": [{\"name\": \"HITS\", \"type\": \"stream\"}]}"), 1,
     "t.json:3: HITS is not as expected"},
    {PUBLISHED("\"expectedException\": {}"), 1, "there was none"},
    {PUBLISHED("\"expectedException\": {}, \"inputs\": [3]"), 1, "expected a JSON object"},
    {PUBLISHED("\"comment\": \"none\""), 0, "expects nothing"},
    {PUBLISHED("\"enabled\": false"), 0, "1 skipped\n0 passed"},
    {"{\"tests\": [{\"name\": \"f\", \"format\": [\"JSON\", \"NO\"], \"expectedException\": {}, "
     "\"statements\": [\"CREATE STREAM s (a INT) WITH (kafka_topic='s', format='{FORMAT}');\"]}]}",
     1, "ok    t.json: f - NO\n1 passed, 1 failed"},
    {"{\"tests\": []}", 2, "has no tests"},
};

START_TEST(a_published_test_passes_only_if_it_holds)
{
    write_file("t.json", published[_i].text);
    assert_outcome("test t.json", &published[_i]);
}
END_TEST

static const Example commands[] = {
    {"test --help", 0, "Usage: weir test"},
    {"test", 2, "no test is given"},
    {"test --fast t.sql", 2, "unknown option --fast"},
    {"test -s", 2, "-s needs a file"},
    {"test -i i.json", 2, "need the statements"},
    {"test missing.sql", 2, "cannot read missing.sql"},
    {"test -s bad.sql", 2, "bad.sql:2:"},
};

START_TEST(wrong_usage_and_refused_sql_exit_with_2)
{
    write_file("bad.sql", CLICKS "\nCREATE STREAM s AS SELECT * FROM nowhere;");
    assert_outcome(commands[_i].text, &commands[_i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("weir test");
    TCase *tests = tcase_create("command");
    tcase_add_checked_fixture(tests, enter_directory, remove_directory);
    tcase_add_loop_test(tests, a_script_passes_only_if_it_holds, 0, COUNT_OF(scripts));
    tcase_add_loop_test(tests, inputs_are_run_or_refused_with_their_line, 0, COUNT_OF(inputs));
    tcase_add_loop_test(tests, the_schemas_of_topics_are_registered_first, 0, COUNT_OF(schemas));
    tcase_add_loop_test(tests, outputs_are_compared_in_full, 0, COUNT_OF(expectations));
    tcase_add_test(tests, printed_results_serve_as_expectations);
    tcase_add_loop_test(tests, a_published_test_passes_only_if_it_holds, 0, COUNT_OF(published));
    tcase_add_loop_test(tests, wrong_usage_and_refused_sql_exit_with_2, 0, COUNT_OF(commands));
    suite_add_tcase(suite, tests);
    return suite;
}
