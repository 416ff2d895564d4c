/* The whole shell, in a process of its own, against its embedded server. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/shell/shell.h"
#include "tests/unit/unit.h"

#define CREATE_STREAM \
    "CREATE STREAM s (k INT KEY, n INT) WITH (KAFKA_TOPIC='s', FORMAT='JSON', PARTITIONS=1);"

#define START_SHELL(input, ...) start_shell(input, (const char *[]){"shell", __VA_ARGS__, NULL})
#define RUN_SHELL(input, ...) (START_SHELL(input, __VA_ARGS__), finish_shell())

static char *directory; /* The shell's TMPDIR. */
static pid_t shell_id;
static int shell_output;
static Buffer shown; /* Standard output and standard error together. */

static void make_directory(void)
{
    Error err;
    ASSERT_OK(files_make_temporary_directory(&directory, &err), &err);
}

static void remove_directory(void)
{
    Error err;
    ASSERT_OK(files_remove_tree(directory, &err), &err);
    free(directory);
    buffer_free(&shown);
}

static void start_shell(const char *input, const char **argv)
{
    ck_assert_ptr_nonnull(directory);
    int in[2];
    int out[2];
    ck_assert(pipe(in) == 0 && pipe(out) == 0);
    ck_assert_int_eq(write(in[1], input, strlen(input)), strlen(input));
    close(in[1]);
    fflush(NULL);
    shell_id = fork();
    ck_assert_int_ge(shell_id, 0);
    if (shell_id == 0) {
        int argc = 0;
        while (argv[argc] != NULL)
            argc++;
        if (dup2(in[0], STDIN_FILENO) < 0 || dup2(out[1], STDOUT_FILENO) < 0 ||
            dup2(out[1], STDERR_FILENO) < 0 || setenv("TMPDIR", directory, 1) != 0)
            abort();
        exit(shell_main(argc, (char **)argv));
    }
    close(in[0]);
    close(out[1]);
    shell_output = out[0];
    shown.length = 0;
}

static bool read_more(void)
{
    ssize_t length = read(shell_output, buffer_reserve(&shown, BUFSIZ), BUFSIZ);
    ck_assert_int_ge(length, 0);
    shown.length += (size_t)length;
    return length > 0;
}

static void await_text(const char *text)
{
    while (strstr(buffer_text(&shown), text) == NULL) {
        if (!read_more())
            ck_abort_msg("no \"%s\" in:\n%s", text, buffer_text(&shown));
    }
}

static int finish_shell(void)
{
    while (read_more())
        continue;
    close(shell_output);
    int status = 0;
    ck_assert_int_eq(waitpid(shell_id, &status, 0), shell_id);
    ck_assert_msg(WIFEXITED(status), "the shell was killed after:\n%s", buffer_text(&shown));
    return WEXITSTATUS(status);
}

static void assert_shown(const char *text)
{
    ck_assert_msg(strstr(buffer_text(&shown), text) != NULL, "it shows:\n%s", buffer_text(&shown));
}

START_TEST(a_piped_script_runs_with_its_settings_and_no_prompts)
{
    ck_assert_int_eq(RUN_SHELL(CREATE_STREAM "INSERT INTO s VALUES (1, 10), (1, 5);\n"
                                             "SET 'auto.offset.reset' = 'earliest';\n"
                                             "SELECT k, n * 2 AS d FROM s EMIT CHANGES LIMIT 2;\n"
                                             "exit\nnot SQL",
                               "--embedded", "--output", "csv"),
                     0);
    ck_assert_str_eq(buffer_text(&shown), "Stream created\nK,D\n1,20\n1,10\n");
}
END_TEST

START_TEST(a_script_stops_at_a_failure_and_names_its_line)
{
    ck_assert_int_eq(
        RUN_SHELL(CREATE_STREAM "\n\n  SELECT k,\n nope FROM s;\nSHOW TOPICS;", "--embedded"), 1);
    assert_shown("Error: standard input, line 4:2: ");
    assert_shown("\n     nope FROM s;\n     ^\n");
    ck_assert_ptr_null(strstr(buffer_text(&shown), "Partitions"));
}
END_TEST

START_TEST(a_bad_setting_is_refused_when_it_is_set)
{
    ck_assert_int_eq(RUN_SHELL("", "--embedded", "-e", "SET 'auto.offset.rest' = 'earliest'"), 1);
    assert_shown("auto.offset.reset");
}
END_TEST

START_TEST(a_named_directory_keeps_its_data)
{
    ck_assert_int_eq(
        RUN_SHELL(CREATE_STREAM "INSERT INTO s VALUES (1, 2);", "--embedded", directory), 0);
    ck_assert_int_eq(RUN_SHELL("", "--embedded", directory, "-o", "json", "-e", "SELECT * FROM s"),
                     0);
    ck_assert_str_eq(buffer_text(&shown), "{\"K\":1,\"N\":2}\n");
}
END_TEST

static const int endings[] = {SIGINT, SIGTERM};

START_TEST(a_signal_ends_a_push_query_and_leaves_nothing_behind)
{
    START_SHELL(CREATE_STREAM "SELECT * FROM s EMIT CHANGES;", "--embedded");
    await_text("-+-");
    ck_assert_int_eq(kill(shell_id, endings[_i]), 0);
    ck_assert_int_eq(finish_shell(), 0);
    assert_shown("(0 rows)\n");
    ck_assert_int_eq(rmdir(directory), 0);
}
END_TEST

static const char *const misuses[][3] = {
    {"--embedded", "--nope", "unknown option --nope"},
    {"--embedded", "-e", "-e needs a value"},
    {"--embedded", "--output=xml", "table, json and csv"},
    {"--embedded", "--file=no-such.sql", "no-such.sql"},
    {"--embedded", "http://127.0.0.1:0", "takes no URL"},
    {"--embedded=a", "b", "unexpected argument 'b'"},
    {"http://", "--execute=FLUSH", "not the URL of a server"},
};

START_TEST(wrong_usage_is_exit_status_two)
{
    ck_assert_int_eq(RUN_SHELL("", misuses[_i][0], misuses[_i][1]), 2);
    assert_shown(misuses[_i][2]);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("embedded");
    tcase_add_checked_fixture(tests, make_directory, remove_directory);
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, a_piped_script_runs_with_its_settings_and_no_prompts);
    tcase_add_test(tests, a_script_stops_at_a_failure_and_names_its_line);
    tcase_add_test(tests, a_bad_setting_is_refused_when_it_is_set);
    tcase_add_test(tests, a_named_directory_keeps_its_data);
    tcase_add_loop_test(tests, a_signal_ends_a_push_query_and_leaves_nothing_behind, 0,
                        COUNT_OF(endings));
    tcase_add_loop_test(tests, wrong_usage_is_exit_status_two, 0, COUNT_OF(misuses));
    Suite *suite = suite_create("shell");
    suite_add_tcase(suite, tests);
    return suite;
}
