#include "cli/test/test.h"

#include <errno.h>
#include <getopt.h>
#include <strings.h>

#include "base/files.h"
#include "base/logging.h"
#include "cli/exit_status.h"
#include "cli/test/expectations.h"
#include "cli/test/published.h"
#include "cli/test/scenario.h"
#include "cli/test/script.h"
#include "runtime/plugins/plugins.h"

enum {
    OPTION_EXTENSION_DIRECTORY = 256
};

static const char help[] =
    "Usage: weir test FILE...\n"
    "       weir test -s STATEMENTS [-i INPUT] [-o EXPECTED]\n"
    "\n"
    "Runs SQL against given records, with no broker and no server. Every record is on\n"
    "partition 0 and is processed to the end before the next, and tables emit every update.\n"
    "A CREATE makes its topic if it is missing.\n"
    "\n"
    "FILE.sql is a script of tests, each on an engine of its own:\n"
    "  --@test: NAME                     starts a test\n"
    "  --@expected.error                 a later statement or assertion must fail\n"
    "  --@expected.message: TEXT         the same, with TEXT in its message\n"
    "  --@restart                        stops the engine and recovers it\n"
    "  --@advance 10 SECONDS             moves the wall clock on\n"
    "  ASSERT VALUES s (a, b) VALUES (1, 'x');   the next record of s has these values\n"
    "  ASSERT NULL VALUES s (k) KEY (1);         the next record of s is a tombstone\n"
    "  ASSERT STREAM s (a INT) WITH (...);       s is declared so; also ASSERT TABLE\n"
    "  ASSERT QUERY (SELECT ...) VALUES (1), (2);   a pull query's rows, in any order\n"
    "\n"
    "FILE.json holds {\"tests\": [...]} as ksqlDB publishes them. An expectedException is met\n"
    "by any refusal. Of \"post\", the name, type and schema of \"sources\" are checked.\n"
    "\n"
    "Options:\n"
    "  -s, --sql-file FILE      statements, which all run before the first input\n"
    "  -i, --input-file FILE    {\"inputs\": [RECORD, ...]}, and optionally \"properties\"\n"
    "                           and \"topics\": [{\"name\": ..., \"partitions\": ...}]\n"
    "  -o, --output-file FILE   {\"outputs\": [RECORD, ...]} to compare with; without it,\n"
    "                           the records written and the sources are printed as JSON\n"
    "      --extension-dir DIR  load the native plug-ins in this directory\n"
    "  -h, --help               show this text\n"
    "\n"
    "A RECORD is {\"topic\": \"t\", \"key\": \"k\", \"value\": {\"N\": 1}, \"timestamp\": 0}, and\n"
    "may have a \"window\" and \"headers\".\n"
    "\n"
    "Exit status: 0 if all passed, 1 if a test failed, 2 for wrong usage, a file that cannot\n"
    "be read or, with -s, a refused statement or a failed query.\n";

typedef struct Arguments {
    const char *sql_path;
    const char *input_path;
    const char *expected_path;
    const char *extension_directory;
    char **files;
    size_t file_count;
    bool wants_help;
} Arguments;

static Status set_path(const char **path, int option, Error *err)
{
    if (*path != NULL)
        return error_set(err, ERROR_REQUEST, "-%c is given twice", option);
    *path = optarg;
    return STATUS_OK;
}

static Status take_option(int option, const char *word, Arguments *arguments, Error *err)
{
    switch (option) {
    case 's':
        return set_path(&arguments->sql_path, option, err);
    case 'i':
        return set_path(&arguments->input_path, option, err);
    case 'o':
        return set_path(&arguments->expected_path, option, err);
    case OPTION_EXTENSION_DIRECTORY:
        arguments->extension_directory = optarg;
        return STATUS_OK;
    case 'h':
        arguments->wants_help = true;
        return STATUS_OK;
    case ':':
        return error_set(err, ERROR_REQUEST, "%s needs a file", word);
    default:
        if (optopt != 0)
            return error_set(err, ERROR_REQUEST, "unknown option -%c", optopt);
        return error_set(err, ERROR_REQUEST, "unknown option %s", word);
    }
}

static Status parse_arguments(int argc, char **argv, Arguments *arguments, Error *err)
{
    static const struct option options[] = {
        {"sql-file", required_argument, NULL, 's'},
        {"input-file", required_argument, NULL, 'i'},
        {"output-file", required_argument, NULL, 'o'},
        {"extension-dir", required_argument, NULL, OPTION_EXTENSION_DIRECTORY},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, ":s:i:o:h", options, NULL)) != -1;)
        TRY(take_option(option, argv[optind - 1], arguments, err));
    arguments->files = argv + optind;
    arguments->file_count = (size_t)(argc - optind);
    if (arguments->wants_help)
        return STATUS_OK;
    if (arguments->sql_path != NULL && arguments->file_count > 0)
        return error_set(err, ERROR_REQUEST, "%s cannot be run together with -s",
                         arguments->files[0]);
    if (arguments->sql_path == NULL &&
        (arguments->input_path != NULL || arguments->expected_path != NULL))
        return error_set(err, ERROR_REQUEST, "-i and -o need the statements of -s");
    if (arguments->sql_path == NULL && arguments->file_count == 0)
        return error_set(err, ERROR_REQUEST, "no test is given");
    return STATUS_OK;
}

/* weir test FILE... */

static Status run_file(const char *path, Tally *tally, Failure *failure)
{
    Buffer text = {0};
    Status status = files_read_text(path, &text, &failure->error);
    const char *extension = strrchr(path, '.');
    if (status == STATUS_OK && extension != NULL && strcasecmp(extension, ".json") == 0)
        status = published_run(path, buffer_bytes(&text), tally, failure);
    else if (status == STATUS_OK)
        script_run(path, buffer_bytes(&text), tally);
    buffer_free(&text);
    return status;
}

static int run_files(const Arguments *arguments)
{
    Tally tally = {0};
    bool refused = false;
    for (size_t i = 0; i < arguments->file_count; i++) {
        Failure failure = {0};
        if (run_file(arguments->files[i], &tally, &failure) != STATUS_OK) {
            failure_print(stderr, "", &failure);
            tally.failed++;
            refused = true;
        }
        failure_free(&failure);
    }
    tally_print(&tally);
    if (refused)
        return EXIT_REFUSED;
    return tally.failed > 0 ? EXIT_FAILED : EXIT_SUCCESS;
}

/* weir test -s ... */

typedef struct SingleRun {
    Buffer sql;
    Buffer input_text;
    Buffer expected_text;
    Document input;
    Document expected;
    Sandbox sandbox;
    Failure failure;
} SingleRun;

/* One file may serve as both -i and -o, and what is printed without -o may serve as -o. */
static Status read_document(const char *path, Buffer *text, Document *document, Failure *failure)
{
    static const char *const known[] = {"inputs",  "properties", "topics",
                                        "outputs", "sources",    NULL};
    if (path == NULL)
        return STATUS_OK;
    TRY(files_read_text(path, text, &failure->error));
    TRY(document_parse((Excerpt){path, buffer_bytes(text), 1}, document, failure));
    if (members_check(document->root, known, &failure->error) != STATUS_OK)
        return failure_place(failure, path, (Span){0});
    return STATUS_OK;
}

static Status play(const Arguments *arguments, SingleRun *run)
{
    Failure *failure = &run->failure;
    TRY(sandbox_open(&run->sandbox, SANDBOX_FROM_EARLIEST, &failure->error));
    TRY(files_read_text(arguments->sql_path, &run->sql, &failure->error));
    TRY(read_document(arguments->input_path, &run->input_text, &run->input, failure));
    TRY(read_document(arguments->expected_path, &run->expected_text, &run->expected, failure));
    if (run->expected.root != NULL &&
        json_object_object_get(run->expected.root, "outputs") == NULL) {
        error_fill(&failure->error, ERROR_REQUEST, (Span){0}, "there are no \"outputs\" to expect");
        return failure_place(failure, arguments->expected_path, (Span){0});
    }
    TRY(scenario_prepare(&run->sandbox, &run->input, failure));
    if (scenario_execute(&run->sandbox, buffer_bytes(&run->sql), &failure->error) != STATUS_OK)
        return failure_place(failure, arguments->sql_path, (Span){0});
    bool query_failed;
    return scenario_feed(&run->sandbox, &run->input, &query_failed, failure);
}

static int print_results(Sandbox *sandbox)
{
    Buffer json = {0};
    scenario_print(&json, sandbox);
    fwrite(json.data, 1, json.length, stdout);
    buffer_free(&json);
    return EXIT_SUCCESS;
}

static int compare_results(const Arguments *arguments, SingleRun *run)
{
    Verdict verdict = expect_outputs(&run->sandbox, &run->expected, &run->failure);
    if (verdict == VERDICT_MET)
        verdict = expect_sources(&run->sandbox, &run->expected, &run->failure);
    if (verdict == VERDICT_MALFORMED)
        return EXIT_REFUSED;
    Tally tally = {0};
    if (verdict == VERDICT_MET)
        tally_pass(&tally, arguments->sql_path, arguments->expected_path, NULL);
    else
        tally_fail(&tally, arguments->sql_path, arguments->expected_path, &run->failure);
    tally_print(&tally);
    return verdict == VERDICT_MET ? EXIT_SUCCESS : EXIT_FAILED;
}

static int run_single(const Arguments *arguments)
{
    SingleRun run = {0};
    int status = EXIT_REFUSED;
    if (play(arguments, &run) == STATUS_OK)
        status = arguments->expected_path != NULL ? compare_results(arguments, &run)
                                                  : print_results(&run.sandbox);
    if (status == EXIT_REFUSED)
        failure_print(stderr, "", &run.failure);
    failure_free(&run.failure);
    sandbox_close(&run.sandbox);
    json_object_put(run.input.root);
    json_object_put(run.expected.root);
    buffer_free(&run.sql);
    buffer_free(&run.input_text);
    buffer_free(&run.expected_text);
    return status;
}

int test_main(int argc, char **argv)
{
    Arguments arguments = {0};
    Error err;
    if (parse_arguments(argc, argv, &arguments, &err) != STATUS_OK) {
        fprintf(stderr, "weir test: %s\nSee `weir test --help`.\n", err.message);
        return EXIT_REFUSED;
    }
    logging_set_level(LOGGING_WARNING);
    if (plugins_load(arguments.extension_directory, &err) != STATUS_OK) {
        fprintf(stderr, "weir test: %s\n", error_text(&err).text);
        return EXIT_REFUSED;
    }
    int status = EXIT_SUCCESS;
    if (arguments.wants_help)
        fputs(help, stdout);
    else
        status = arguments.sql_path != NULL ? run_single(&arguments) : run_files(&arguments);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "weir test: cannot write the results: %s\n", strerror(errno));
    return EXIT_REFUSED;
}
