#include "cli/top/top.h"

#include <errno.h>
#include <poll.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/text_number.h"
#include "cli/client/connection.h"
#include "cli/exit_status.h"
#include "cli/terminal/screen.h"
#include "cli/terminal/signals.h"
#include "cli/top/view.h"
#include "cli/top/watch.h"

enum {
    LONGEST_WAIT_MS = 200, /* The longest that a signal goes unnoticed. */
    SHORTEST_INTERVAL_MS = 100,
};

static const char help[] =
    "Usage: weir top [URL] [OPTION]...\n"
    "\n"
    "Shows each persistent query's state, rate, lag, errors and state size, live,\n"
    "for the server at URL, by default " CONNECTION_DEFAULT_URL ". The key s changes\n"
    "the order, the arrows scroll, and q leaves. Piped, it prints one plain table.\n"
    "\n"
    "Options:\n"
    "  -i, --interval SECONDS\n"
    "                        the time between readings, from 0.1 to 3600; default 1\n"
    "  -n, --count N         print N plain tables, even on a terminal, and leave\n"
    "  -s, --sort id|rate|lag|errors|size\n"
    "                        the order of the queries; default id\n" CONNECTION_HELP
    "  -h, --help            show this text\n"
    "\n"
    "Exit status: 0 for success, 1 if the server cannot be reached at the start or\n"
    "for a plain table, 2 for wrong usage.\n";

typedef struct Arguments {
    Connection connection;
    int64_t interval_ms;
    int64_t count; /* 0 if it was not given. */
    BoardOrder order;
    bool wants_help;
} Arguments;

static Status read_interval(int64_t *interval_ms, Error *err)
{
    double seconds;
    if (!text_double_parse(bytes_of(optarg), &seconds) ||
        !(seconds * SECOND_MS >= SHORTEST_INTERVAL_MS && seconds * SECOND_MS <= HOUR_MS))
        return error_set(err, ERROR_REQUEST, "--interval takes seconds, from 0.1 to 3600, not '%s'",
                         optarg);
    *interval_ms = (int64_t)(seconds * SECOND_MS);
    return STATUS_OK;
}

static Status read_order(BoardOrder *order, Error *err)
{
    for (*order = 0; *order < ORDER_COUNT; (*order)++) {
        if (strcasecmp(optarg, board_order_names[*order]) == 0)
            return STATUS_OK;
    }
    return error_set(err, ERROR_REQUEST, "--sort takes id, rate, lag, errors or size, not '%s'",
                     optarg);
}

static Status take_option(void *context, int option, Error *err)
{
    Arguments *arguments = context;
    switch (option) {
    case 'i':
        return read_interval(&arguments->interval_ms, err);
    case 'n':
        if (!text_integer_parse(bytes_of(optarg), 1, INT64_MAX, &arguments->count))
            return error_set(err, ERROR_REQUEST, "--count takes a number from 1, not '%s'", optarg);
        return STATUS_OK;
    case 's':
        return read_order(&arguments->order, err);
    default:
        UNREACHABLE();
    }
}

static Status parse_arguments(int argc, char **argv, Arguments *arguments, Error *err)
{
    static const struct option options[] = {
        {"interval", required_argument, NULL, 'i'},
        {"count", required_argument, NULL, 'n'},
        {"sort", required_argument, NULL, 's'},
        {0},
    };
    OwnOptions own = {"i:n:s:", options, take_option, arguments};
    TRY(connection_read_options(&arguments->connection, argc, argv, own, &arguments->wants_help,
                                err));
    if (optind + 1 < argc)
        return error_set(err, ERROR_REQUEST, "unexpected argument '%s'", argv[optind + 1]);
    arguments->connection.url = optind < argc ? argv[optind] : NULL;
    return STATUS_OK;
}

/* A signal ends the wait, and is no failure. */
static Status await_reading(Watch *watch, Error *err)
{
    while (!signals_interrupted() && !watch_advance(watch))
        poll(NULL, 0, MIN(watch_rest_ms(watch), LONGEST_WAIT_MS));
    if (!watch->has_trouble)
        return STATUS_OK;
    *err = watch->trouble;
    return STATUS_ERROR;
}

static Status print_tables(Watch *watch, const Arguments *arguments, Output *output, Error *err)
{
    for (int64_t i = 0; i < MAX(arguments->count, 1) && output->write_errno == 0; i++) {
        TRY(await_reading(watch, err));
        if (signals_interrupted())
            break;
        if (i > 0)
            output_remark(output, "\n");
        board_sort(&watch->board, arguments->order);
        view_write_table(&watch->board, output);
    }
    if (output->write_errno != 0 && output->write_errno != EPIPE)
        return error_set(err, ERROR_INTERNAL, "cannot write the table: %s",
                         strerror(output->write_errno));
    return STATUS_OK;
}

static void apply_key(View *view, int key)
{
    size_t step = key == KEY_PAGE_UP || key == KEY_PAGE_DOWN ? view->page_queries : 1;
    if (key == 's') {
        view->order = (view->order + 1) % ORDER_COUNT;
        view->first_query = 0;
    } else if (key == KEY_UP || key == KEY_PAGE_UP || key == 'k') {
        view->first_query -= MIN(step, view->first_query);
    } else if (key == KEY_DOWN || key == KEY_PAGE_DOWN || key == 'j') {
        view->first_query += step;
    }
}

static bool draw(View *view, Watch *watch)
{
    Terminal terminal = terminal_of(STDOUT_FILENO);
    view->trouble = watch->has_trouble ? &watch->trouble : NULL;
    board_sort(&watch->board, view->order);
    Buffer lines = {0};
    view_draw(view, &watch->board, &terminal, clock_monotonic_ms(), &lines);
    bool is_drawn = screen_draw(buffer_bytes(&lines));
    buffer_free(&lines);
    return is_drawn;
}

static Status show_live(Watch *watch, BoardOrder order, Error *err)
{
    View view = {.server = client_name(watch->client), .order = order};
    TRY(screen_open(err));
    for (int key = KEY_NONE; key != 'q' && key != KEY_GONE && !signals_interrupted();) {
        apply_key(&view, key);
        bool has_news = watch_advance(watch) || key != KEY_NONE || screen_is_stale();
        if (has_news && !draw(&view, watch))
            break;
        key = screen_read_key(MIN(watch_rest_ms(watch), LONGEST_WAIT_MS));
    }
    screen_close();
    return STATUS_OK;
}

/* The first reading gives no rates, but shows a wrong URL or password before the screen is taken.
 */
static Status watch_server(Watch *watch, const Arguments *arguments, Output *output, Error *err)
{
    TRY(await_reading(watch, err));
    if (arguments->count == 0 && output->terminal.takes_escapes && isatty(STDIN_FILENO))
        return show_live(watch, arguments->order, err);
    return print_tables(watch, arguments, output, err);
}

static int run(int argc, char **argv, Arguments *arguments)
{
    Error error;
    Output output = output_standard();
    if (parse_arguments(argc, argv, arguments, &error) != STATUS_OK) {
        error_fill_hint(&error, "See weir top --help.");
        return output_give_up(&output, &error, EXIT_REFUSED);
    }
    if (arguments->wants_help)
        return fputs(help, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILED;
    Watch watch = {.interval_ms = arguments->interval_ms};
    if (connection_open(&arguments->connection, &watch.client, &error) != STATUS_OK)
        return output_give_up(&output, &error, EXIT_REFUSED);
    signals_catch();
    Status status = watch_server(&watch, arguments, &output, &error);
    watch_free(&watch);
    client_close(watch.client);
    return status == STATUS_OK ? EXIT_SUCCESS : output_give_up(&output, &error, EXIT_FAILED);
}

int top_main(int argc, char **argv)
{
    Arguments arguments = {.interval_ms = SECOND_MS};
    int exit_status = run(argc, argv, &arguments);
    connection_free(&arguments.connection);
    return exit_status;
}
