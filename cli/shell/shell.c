#include "cli/shell/shell.h"

#include <getopt.h>
#include <unistd.h>

#include "base/check.h"
#include "base/files.h"
#include "base/text_number.h"
#include "base/utf8.h"
#include "base/vector.h"
#include "cli/client/connection.h"
#include "cli/exit_status.h"
#include "cli/shell/commands.h"
#include "cli/shell/embedded.h"
#include "cli/shell/prompt.h"
#include "cli/shell/script.h"
#include "cli/terminal/signals.h"

enum {
    OPTION_EMBEDDED = 256,
    OPTION_EXTENSION_DIRECTORY,
    OPTION_ROW_LIMIT,
    OPTION_TIMEOUT,
    OPTION_CONFLUENT,
};

static const char help[] =
    "Usage: weir shell [URL] [OPTION]...\n"
    "       weir shell --embedded [DIR] [OPTION]...\n"
    "\n"
    "Runs SQL on the server at URL, by default " CONNECTION_DEFAULT_URL ". With no\n"
    "-e or -f it prompts for statements, or reads them from standard input if that\n"
    "is not a terminal. A script stops at the first statement that fails. Ctrl-C\n"
    "ends a push query. At the prompt, `help` lists the shell's own commands.\n"
    "\n"
    "Options:\n"
    "  -e, --execute SQL     run these statements; the last semicolon is optional\n"
    "  -f, --file FILE       run this script, or standard input for -; both -e and\n"
    "                        -f may be repeated, and run in the order given\n"
    "  -d, --define NAME=VALUE\n"
    "                        define a variable for ${NAME}; may be repeated\n"
    "  -o, --output table|json|csv\n"
    "                        table is the default; json has a line for each row;\n"
    "                        with json and csv, messages go to standard error\n"
    "      --query-row-limit N\n"
    "                        stop reading each query after N rows\n"
    "      --query-timeout MS\n"
    "                        stop reading each query after so many milliseconds\n" CONNECTION_HELP
    "      --embedded [DIR]  run a private server for as long as the shell lasts;\n"
    "                        its data is kept in DIR, or else thrown away\n"
    "      --extension-dir DIR\n"
    "                        with --embedded, load the plug-ins in this directory\n"
    "  -h, --help            show this text\n"
    "\n"
    "The config file's other properties apply to every statement, as SET does. The\n"
    "prompt keeps its history in $WEIR_HISTORY, or else in ~/.weir_history. Setting\n"
    "NO_COLOR turns colour off.\n"
    "\n"
    "Exit status: 0 for success, 1 if a statement failed or the server cannot be\n"
    "reached, 2 for wrong usage or a script that cannot be read.\n";

typedef struct Input {
    const char *path; /* NULL for -e. */
    Buffer text;
} Input;

typedef struct Arguments {
    const char *place; /* The URL or, with --embedded, the directory. May be NULL. */
    Connection connection;
    const char *extension_directory;
    VECTOR(Input) inputs;
    Settings *variables;
    OutputFormat format;
    QueryLimits limits;
    bool is_embedded;
    bool wants_help;
} Arguments;

static Status set_place(Arguments *arguments, const char *place, Error *err)
{
    if (arguments->place != NULL)
        return error_set(err, ERROR_REQUEST, "unexpected argument '%s'", place);
    arguments->place = place;
    return STATUS_OK;
}

static void add_statements(Arguments *arguments, const char *sql)
{
    Input input = {0};
    buffer_append_text(&input.text, sql);
    if (!shell_script_is_complete(buffer_bytes(&input.text)))
        buffer_append_text(&input.text, ";");
    VECTOR_PUSH(&arguments->inputs, input);
}

static Status define_variable(Arguments *arguments, const char *definition, Error *err)
{
    const char *equals = strchr(definition, '=');
    if (equals == NULL || equals == definition || !utf8_is_valid(bytes_of(definition)))
        return error_set(err, ERROR_REQUEST, "-d takes NAME=VALUE, not '%s'",
                         utf8_excerpt(bytes_of(definition)).text);
    char *name = memory_format("%.*s", (int)(equals - definition), definition);
    settings_define(arguments->variables, name, equals + 1);
    free(name);
    return STATUS_OK;
}

static Status read_limit(const char *flag, int64_t *limit, Error *err)
{
    if (!text_integer_parse(bytes_of(optarg), 0, INT64_MAX, limit))
        return error_set(err, ERROR_REQUEST, "%s takes a whole number, or 0 for no limit, not '%s'",
                         flag, utf8_excerpt(bytes_of(optarg)).text);
    return STATUS_OK;
}

static Status take_option(void *context, int option, Error *err)
{
    Arguments *arguments = context;
    switch (option) {
    case 'd':
        return define_variable(arguments, optarg, err);
    case 'e':
        add_statements(arguments, optarg);
        return STATUS_OK;
    case 'f':
        VECTOR_PUSH(&arguments->inputs, (Input){.path = optarg});
        return STATUS_OK;
    case 'o':
        return output_format_parse(bytes_of(optarg), &arguments->format, err);
    case OPTION_EMBEDDED:
        arguments->is_embedded = true;
        return optarg != NULL ? set_place(arguments, optarg, err) : STATUS_OK;
    case OPTION_EXTENSION_DIRECTORY:
        arguments->extension_directory = optarg;
        return STATUS_OK;
    case OPTION_ROW_LIMIT:
        return read_limit("--query-row-limit", &arguments->limits.rows, err);
    case OPTION_TIMEOUT:
        return read_limit("--query-timeout", &arguments->limits.timeout_ms, err);
    case OPTION_CONFLUENT:
        error_fill(err, ERROR_REQUEST, (Span){0},
                   "a Confluent API key is for managing connectors, which weir does not do");
        return error_hint(err, "Leave out --confluent-api-key and --confluent-api-secret.");
    default:
        UNREACHABLE();
    }
}

static Status parse_arguments(int argc, char **argv, Arguments *arguments, Error *err)
{
    static const struct option options[] = {
        {"define", required_argument, NULL, 'd'},
        {"execute", required_argument, NULL, 'e'},
        {"file", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"embedded", optional_argument, NULL, OPTION_EMBEDDED},
        {"extension-dir", required_argument, NULL, OPTION_EXTENSION_DIRECTORY},
        {"query-row-limit", required_argument, NULL, OPTION_ROW_LIMIT},
        {"query-timeout", required_argument, NULL, OPTION_TIMEOUT},
        {"confluent-api-key", required_argument, NULL, OPTION_CONFLUENT},
        {"confluent-api-secret", required_argument, NULL, OPTION_CONFLUENT},
        {0},
    };
    OwnOptions own = {"d:e:f:o:", options, take_option, arguments};
    TRY(connection_read_options(&arguments->connection, argc, argv, own, &arguments->wants_help,
                                err));
    for (int i = optind; i < argc; i++)
        TRY(set_place(arguments, argv[i], err));
    if (arguments->is_embedded && arguments->place != NULL &&
        strstr(arguments->place, "://") != NULL)
        return error_set(err, ERROR_REQUEST, "--embedded runs its own server, so it takes no URL");
    if (arguments->extension_directory != NULL && !arguments->is_embedded)
        return error_set(err, ERROR_REQUEST,
                         "--extension-dir needs --embedded, since a server loads its own plug-ins");
    const ClientCredentials *credentials = &arguments->connection.credentials;
    if ((credentials->user != NULL || credentials->token != NULL) && arguments->is_embedded)
        return error_set(err, ERROR_REQUEST,
                         "--embedded runs its own server, so it takes no user or token");
    return STATUS_OK;
}

/* Every script is read before any runs, so that a mistyped name changes nothing. */
static Status read_inputs(Arguments *arguments, Error *err)
{
    if (arguments->inputs.count == 0 && !isatty(STDIN_FILENO))
        VECTOR_PUSH(&arguments->inputs, (Input){.path = "-"});
    for (size_t i = 0; i < arguments->inputs.count; i++) {
        Input *input = &arguments->inputs.items[i];
        if (input->path != NULL)
            TRY(files_read_text(input->path, &input->text, err));
    }
    return STATUS_OK;
}

static int run_inputs(Session *session, const Arguments *arguments)
{
    ScriptOutcome outcome = SCRIPT_SUCCEEDED;
    for (size_t i = 0; i < arguments->inputs.count && outcome == SCRIPT_SUCCEEDED; i++) {
        const Input *input = &arguments->inputs.items[i];
        bool is_piped = input->path != NULL && strcmp(input->path, "-") == 0;
        outcome = shell_script_run(session, is_piped ? "standard input" : input->path,
                                   buffer_bytes(&input->text));
    }
    return outcome == SCRIPT_FAILED ? EXIT_FAILED : EXIT_SUCCESS;
}

static int run_on_server(const char *url, Arguments *arguments, Output *output)
{
    Error error;
    Session session = {.connection = &arguments->connection,
                       .output = output,
                       .variables = arguments->variables,
                       .limits = arguments->limits};
    arguments->connection.url = url;
    if (connection_open(&arguments->connection, &session.client, &error) != STATUS_OK)
        return output_give_up(output, &error, EXIT_REFUSED);
    signals_catch();
    int exit_status = EXIT_SUCCESS;
    if (arguments->inputs.count > 0)
        exit_status = run_inputs(&session, arguments);
    else if (session_run(&session, bytes_of(""), &error) != STATUS_OK ||
             prompt_run(&session, &error) != STATUS_OK)
        exit_status = output_give_up(output, &error, EXIT_FAILED);
    if (command_end_spool(output, &error) != STATUS_OK)
        exit_status = output_give_up(output, &error, EXIT_FAILED);
    session_free(&session);
    return exit_status;
}

static int run_embedded(Arguments *arguments, Output *output)
{
    Error error;
    Embedded *embedded = NULL;
    signals_catch();
    signals_hold(true);
    Status status =
        embedded_start(arguments->place, arguments->extension_directory, &embedded, &error);
    signals_hold(false);
    if (status != STATUS_OK)
        return output_give_up(output, &error, EXIT_FAILED);
    int exit_status = run_on_server(embedded_url(embedded), arguments, output);
    embedded_stop(embedded);
    return exit_status;
}

static int run(int argc, char **argv, Arguments *arguments)
{
    Error error;
    Output output = output_standard();
    if (parse_arguments(argc, argv, arguments, &error) != STATUS_OK) {
        if (error.hint[0] == '\0')
            error_fill_hint(&error, "See weir shell --help.");
        return output_give_up(&output, &error, EXIT_REFUSED);
    }
    if (arguments->wants_help)
        return fputs(help, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILED;
    if (read_inputs(arguments, &error) != STATUS_OK)
        return output_give_up(&output, &error, EXIT_REFUSED);
    output.format = arguments->format;
    if (arguments->is_embedded)
        return run_embedded(arguments, &output);
    return run_on_server(arguments->place, arguments, &output);
}

int shell_main(int argc, char **argv)
{
    Arguments arguments = {.variables = settings_new()};
    int exit_status = run(argc, argv, &arguments);
    for (size_t i = 0; i < arguments.inputs.count; i++)
        buffer_free(&arguments.inputs.items[i].text);
    VECTOR_FREE(&arguments.inputs);
    connection_free(&arguments.connection);
    settings_free(arguments.variables);
    return exit_status;
}
