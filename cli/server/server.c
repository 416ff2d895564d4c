#include "cli/server/server.h"

#include <getopt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/logging.h"
#include "base/thread.h"
#include "base/vector.h"
#include "cli/exit_status.h"
#include "cli/server/environment.h"
#include "parser/parser.h"
#include "runtime/plugins/plugins.h"
#include "server/server.h"

enum {
    PATIENCE_MS = 10000 /* Between warnings that the queries file waits. */
};

typedef struct Override {
    const char *name;
    const char *value;
} Override;

typedef struct Arguments {
    bool wants_help;
    bool wants_settings;
    const char *config_path;
    const char *extension_directory;
    VECTOR(Override) overrides;
} Arguments;

static void print_help(void)
{
    puts("Usage: weir server [OPTION]...\n\n"
         "Serves SQL over HTTP, and runs its queries, until SIGTERM or Ctrl-C.\n\n"
         "Options:\n"
         "  --bootstrap-servers LIST  Kafka's brokers, as HOST:PORT,...; without them,\n"
         "                            topics are kept in the embedded log\n"
         "  --listen HOST:PORT        where to serve; by default 127.0.0.1:8088\n"
         "  --data-dir DIR            where to keep local data; by default weir-data\n"
         "  --queries-file FILE       run these statements at start-up, unless they have\n"
         "                            been run, and let no client change the catalog\n"
         "  --extension-dir DIR       load the native plug-ins in this directory\n"
         "  --config FILE             read settings from a .properties file, which may be\n"
         "                            a ksqlDB server's\n"
         "  --set NAME=VALUE          set one setting; may be repeated\n"
         "  --show-settings           print every setting, with its meaning and the value\n"
         "                            that it would have, and do not start\n"
         "  -h, --help                show this text\n\n"
         "Options override WEIR_* and KSQL_* environment variables, which override the\n"
         "file.\n\n"
         "Exit status: 0 after a signal, 2 if the server cannot start.");
}

static Status usage_error(const char *problem, const char *argument, Error *err)
{
    error_fill(err, ERROR_REQUEST, (Span){0}, "%s: %s", problem, argument);
    return error_hint(err, "See 'weir server --help'.");
}

static Status add_assignment(Arguments *arguments, const char *assignment, Arena *arena, Error *err)
{
    const char *equals = strchr(assignment, '=');
    if (equals == NULL)
        return usage_error("--set takes NAME=VALUE", assignment, err);
    Bytes name = arena_copy_bytes(arena, (Bytes){assignment, (size_t)(equals - assignment)});
    VECTOR_PUSH_IN(arena, &arguments->overrides, (Override){name.data, equals + 1});
    return STATUS_OK;
}

static Status parse_arguments(int argc, char **argv, Arena *arena, Arguments *arguments, Error *err)
{
    /* An option that stands for a setting is known by this plus the setting's id. */
    enum {
        SETTING_OPTION = 256
    };
    static const struct option options[] = {
        {"bootstrap-servers", required_argument, NULL, SETTING_OPTION + SETTING_BOOTSTRAP_SERVERS},
        {"listen", required_argument, NULL, SETTING_OPTION + SETTING_LISTENERS},
        {"data-dir", required_argument, NULL, SETTING_OPTION + SETTING_DATA_DIRECTORY},
        {"queries-file", required_argument, NULL, SETTING_OPTION + SETTING_QUERIES_FILE},
        {"extension-dir", required_argument, NULL, 'x'},
        {"config", required_argument, NULL, 'c'},
        {"set", required_argument, NULL, 's'},
        {"show-settings", no_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option >= SETTING_OPTION)
            VECTOR_PUSH_IN(arena, &arguments->overrides,
                           (Override){setting_name(option - SETTING_OPTION), optarg});
        else if (option == 's')
            TRY(add_assignment(arguments, optarg, arena, err));
        else if (option == 'c')
            arguments->config_path = optarg;
        else if (option == 'x')
            arguments->extension_directory = optarg;
        else if (option == 'p')
            arguments->wants_settings = true;
        else if (option == 'h')
            arguments->wants_help = true;
        else
            return usage_error(option == ':' ? "this option needs a value" : "unknown option",
                               argv[optind - 1], err);
    }
    if (optind < argc)
        return usage_error("unexpected argument", argv[optind], err);
    return STATUS_OK;
}

static Status gather_settings(const Arguments *arguments, Configuration *configuration, Error *err)
{
    if (arguments->config_path != NULL)
        TRY(configuration_read_file(configuration, arguments->config_path, err));
    TRY(environment_read(configuration, environ, err));
    for (size_t i = 0; i < arguments->overrides.count; i++) {
        const Override *override = &arguments->overrides.items[i];
        TRY(configuration_set(configuration, override->name, override->value, err));
    }
    configuration_finish(configuration);
    return STATUS_OK;
}

static void set_up_logging(const Settings *settings)
{
    static const char *const names[] = {
        [LOGGING_DEBUG] = "debug",
        [LOGGING_INFO] = "info",
        [LOGGING_WARNING] = "warn",
        [LOGGING_ERROR] = "error",
    };
    for (LoggingLevel level = 0; level < COUNT_OF(names); level++) {
        if (strcmp(names[level], settings_text(settings, SETTING_LOG_LEVEL)) == 0)
            logging_set_level(level);
    }
    logging_set_json(strcmp(settings_text(settings, SETTING_LOG_FORMAT), "json") == 0);
}

enum {
    LONGEST_STOP_MS = 4500
};

/* All that is acknowledged or committed is safe whenever the process ends. So a broker that does
 * not answer, or a long checkpoint, need not keep it from ending on time. */
static void *end_process_in_time(void *context)
{
    (void)context;
    clock_sleep_ms(LONGEST_STOP_MS);
    LOG_WARNING("stopped without waiting any longer; the next start recovers from the last commit");
    _exit(EXIT_SUCCESS);
}

static void limit_time_to_stop(void)
{
    pthread_t thread;
    Error err;
    if (thread_start(&thread, "weir-deadline", end_process_in_time, NULL, &err) == STATUS_OK)
        CHECK(pthread_detach(thread) == 0);
    else
        LOG_WARNING("stopping may take long: %s", err.message);
}

static Status read_queries_file(const char *path, Buffer *sql, Error *err)
{
    TRY(files_read_text(path, sql, err));
    SqlPiece rest = sql_piece_of(buffer_bytes(sql));
    SqlPiece first;
    if (sql_split(&rest, &first) == SQL_SPLIT_END)
        return error_set(err, ERROR_REQUEST, "the queries file %s has no statements", path);
    return STATUS_OK;
}

static Status blame_file(const char *path, Error *err)
{
    Span span = err->span;
    err->span = (Span){0};
    if (span.line == 0)
        return error_wrap(err, "%s", path);
    return error_wrap(err, "%s, line %u:%u", path, span.line, span.column);
}

/* It waits for Kafka and the schema registry for as long as they take, or until a signal. */
static Status run_queries_file(Server *server, const char *path, Bytes sql, const sigset_t *signals,
                               bool *is_signalled, Error *err)
{
    const struct timespec pause = {.tv_nsec = 200000000};
    int64_t next_warning_ms = clock_monotonic_ms() + PATIENCE_MS;
    while (server_run_queries_file(server, sql, err) != STATUS_OK) {
        if (err->kind != ERROR_UNAVAILABLE)
            return blame_file(path, err);
        if (clock_monotonic_ms() >= next_warning_ms) {
            LOG_WARNING("still waiting to run %s: %s", path, error_line(err).text);
            next_warning_ms = clock_monotonic_ms() + PATIENCE_MS;
        }
        *is_signalled = sigtimedwait(signals, NULL, &pause) > 0;
        if (*is_signalled)
            return STATUS_OK;
    }
    LOG_INFO("running the queries of %s", path);
    return STATUS_OK;
}

static Status serve_until_signalled(const Arguments *arguments, const Settings *settings,
                                    Bytes queries, Error *err)
{
    /* Blocked before any thread starts, so that every thread inherits the mask. */
    sigset_t signals;
    CHECK(sigemptyset(&signals) == 0);
    CHECK(sigaddset(&signals, SIGINT) == 0);
    CHECK(sigaddset(&signals, SIGTERM) == 0);
    CHECK(pthread_sigmask(SIG_BLOCK, &signals, NULL) == 0);

    TRY(plugins_load(arguments->extension_directory, err));
    Server *server;
    TRY(server_start(settings, &server, err));
    const char *brokers = settings_text(settings, SETTING_BOOTSTRAP_SERVERS);
    LOG_INFO("listening on %s with %s%s, data in %s", server_url(server),
             brokers[0] != '\0' ? "Kafka at " : "the embedded log", brokers,
             settings_text(settings, SETTING_DATA_DIRECTORY));

    const char *path = settings_text(settings, SETTING_QUERIES_FILE);
    bool is_signalled = false;
    if (path[0] != '\0' &&
        run_queries_file(server, path, queries, &signals, &is_signalled, err) != STATUS_OK) {
        server_stop(server);
        return STATUS_ERROR;
    }
    int received;
    if (!is_signalled)
        CHECK(sigwait(&signals, &received) == 0);
    /* A second signal now ends the process at once, which loses nothing. */
    CHECK(pthread_sigmask(SIG_UNBLOCK, &signals, NULL) == 0);
    LOG_INFO("stopping");
    limit_time_to_stop();
    server_stop(server);
    LOG_INFO("stopped");
    return STATUS_OK;
}

static Status run(int argc, char **argv, Arena *arena, Settings *settings, Error *err)
{
    Arguments arguments = {0};
    TRY(parse_arguments(argc, argv, arena, &arguments, err));
    if (arguments.wants_help) {
        print_help();
        return STATUS_OK;
    }
    Configuration configuration = {settings, arena};
    TRY(gather_settings(&arguments, &configuration, err));
    set_up_logging(settings);
    for (size_t i = 0; i < configuration.notes.count; i++)
        LOG_WARNING("%s", configuration.notes.items[i]);
    if (arguments.wants_settings) {
        configuration_print(&configuration);
        return STATUS_OK;
    }
    const char *path = settings_text(settings, SETTING_QUERIES_FILE);
    Buffer queries = {0};
    Status status = path[0] != '\0' ? read_queries_file(path, &queries, err) : STATUS_OK;
    if (status == STATUS_OK)
        status = serve_until_signalled(&arguments, settings, buffer_bytes(&queries), err);
    buffer_free(&queries);
    return status;
}

int server_main(int argc, char **argv)
{
    Arena arena = {0};
    Settings *settings = settings_new();
    Error err;
    Status status = run(argc, argv, &arena, settings, &err);
    if (status != STATUS_OK)
        fprintf(stderr, "weir server: %s\n", error_text(&err).text);
    settings_free(settings);
    arena_free(&arena);
    return status == STATUS_OK ? EXIT_SUCCESS : EXIT_REFUSED;
}
