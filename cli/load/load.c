/* load.c: reads the input twice. The survey sends nothing: it learns how the file writes its
 * values, and finds what would stop the load. It covers all of a file, but only the start of a
 * pipe. */
#include "cli/load/load.h"

#include <inttypes.h>

#include "base/clock.h"
#include "cli/exit_status.h"
#include "cli/load/sender.h"
#include "cli/terminal/signals.h"

enum {
    PIPE_SURVEY_BYTES = 4 << 20,
    PIPE_SURVEY_PAUSE_MS = 1000,
    PIPE_SURVEY_MS = 3000,
};

typedef struct Load {
    LoadOptions options;
    Conventions *conventions;
    Console console;
    Arena arena;
    Client *client;
    Target target;
    Input input;
    RowReader *reader;
    Rejects rejects;
    Sender sender;
    bool is_surveying;
    bool has_surveyed_enough;
    bool expects_rejects;
    int64_t first_row_ms;
    int64_t row_count; /* Read in this pass. */
} Load;

static Status check_signals(Error *err)
{
    return signals_interrupted() ? error_set(err, ERROR_UNAVAILABLE, "interrupted") : STATUS_OK;
}

static Status watch_input(void *context, int64_t idle_ms, Error *err)
{
    Load *load = context;
    TRY(check_signals(err));
    int64_t size_bytes = text_reader_size_bytes(load->input.reader);
    int64_t position_bytes = text_reader_position_bytes(load->input.reader);
    console_progress(&load->console, load->is_surveying ? "Checking" : "Loading",
                     size_bytes > 0 ? (double)position_bytes / (double)size_bytes : -1,
                     load->row_count);
    if (size_bytes >= 0)
        return STATUS_OK;
    if (!load->is_surveying)
        return sender_flush_overdue(&load->sender, err);
    load->has_surveyed_enough =
        position_bytes >= PIPE_SURVEY_BYTES ||
        (load->row_count > 0 && (idle_ms >= PIPE_SURVEY_PAUSE_MS ||
                                 clock_monotonic_ms() - load->first_row_ms >= PIPE_SURVEY_MS));
    return load->has_surveyed_enough ? error_set(err, ERROR_INTERNAL, "the survey is over")
                                     : STATUS_OK;
}

static Status take_rows(Load *load, LoadRow *row, Error *err)
{
    for (;;) {
        bool is_found;
        TRY(load->reader->next(load->reader, row, &is_found, err));
        /* Ctrl-C also ends what writes to the pipe, perhaps in the middle of this row. */
        TRY(check_signals(err));
        if (!is_found)
            return STATUS_OK;
        if (load->row_count++ == 0)
            load->first_row_ms = clock_monotonic_ms();
        load->expects_rejects |= row->is_rejected;
        if (load->is_surveying || load->row_count <= load->options.skipped_rows)
            continue;
        TRY(conventions_check(load->conventions, err));
        TRY(sender_add(&load->sender, row, err));
    }
}

static Status read_input(Load *load, Error *err)
{
    if (load->reader != NULL)
        row_reader_close(load->reader);
    load->reader = NULL;
    load->row_count = 0;
    TRY(row_reader_open(&load->input, &load->target, load->conventions, &load->reader, err));
    load->rejects.reader = load->reader;
    Buffer *notes = &load->reader->notes;
    if (!load->is_surveying && notes->length > 0)
        console_say(&load->console, "%.*s", (int)notes->length - 1, notes->data);
    LoadRow row = load_row_new(&load->target, load->conventions);
    Status status = take_rows(load, &row, err);
    load_row_free(&row);
    if (status == STATUS_OK && load->row_count < load->options.skipped_rows)
        return error_set(err, ERROR_REQUEST,
                         "--skip is %" PRId64 ", but the file has %" PRId64 " row%s",
                         load->options.skipped_rows, load->row_count, plural(load->row_count));
    return status;
}

static Status survey(Load *load, Error *err)
{
    load->is_surveying = true;
    load->input.keeps_start = text_reader_size_bytes(load->input.reader) < 0;
    if (read_input(load, err) != STATUS_OK && !load->has_surveyed_enough)
        return STATUS_ERROR;
    load->is_surveying = false;
    conventions_end_survey(load->conventions);
    TRY(conventions_check(load->conventions, err));
    if (load->expects_rejects || load->options.rejects_path != NULL)
        TRY(rejects_check_place(&load->options, err));
    return input_rewind(&load->input, err);
}

/* The rows before a stop are sent too, so that a pipe's are not lost. */
static Status send_input(Load *load, Error *err)
{
    Status status = read_input(load, err);
    if (load->sender.has_failed)
        return STATUS_ERROR;
    Error failure;
    if (sender_flush(&load->sender, &failure) == STATUS_OK)
        return status;
    *err = failure;
    return STATUS_ERROR;
}

/* What this file showed, as flags for a later load of only a part of it. */
static const char *learnt_flags(Load *load)
{
    const Question *questions[] = {&load->conventions->decimal_mark,
                                   &load->conventions->date_order};
    const char *flags = "";
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        Reading answer = question_answer(questions[i]);
        if (questions[i]->given == READING_NONE && answer != READING_NONE)
            flags = arena_format(&load->arena, "%s %s %s", flags, questions[i]->flag,
                                 reading_names[answer]);
    }
    return flags;
}

static void explain_reading(Load *load, const Question *question)
{
    const Sighting *proof = &question->proof[question->used == question->answers[1]];
    if (question->used != READING_NONE && question->used != question->usual)
        console_say(&load->console,
                    "read '%s' on line %" PRId64 " as by %s %s, because of '%s' on line %" PRId64,
                    question->ambiguous.text.text, question->ambiguous.line, question->flag,
                    reading_names[question->used], proof->text.text, proof->line);
}

static void report_counts(Load *load, int64_t elapsed_ms)
{
    const Sighting *finer = &load->conventions->finer_time;
    explain_reading(load, &load->conventions->decimal_mark);
    explain_reading(load, &load->conventions->date_order);
    if (finer->line > 0)
        console_say(&load->console, "times were cut to the millisecond, from '%s' on line %" PRId64,
                    finer->text.text, finer->line);
    console_clear(&load->console);
    int64_t loaded = load->sender.loaded_count;
    if (load->options.is_dry_run)
        console_say(&load->console, "Would load %" PRId64 " row%s into %s.", loaded, plural(loaded),
                    load->target.name);
    else
        printf("Loaded %" PRId64 " row%s into %s in %.1f s.\n", loaded, plural(loaded),
               load->target.name, (double)elapsed_ms / SECOND_MS);
    fflush(stdout);
    int64_t rejected = load->rejects.count;
    const char *flags = learnt_flags(load);
    if (rejected > 0 && load->rejects.file != NULL)
        console_say(&load->console,
                    "Rejected %" PRId64 " row%s. Mend %s, and load it with the same options%s%s.",
                    rejected, plural(rejected), load->rejects.path, flags[0] != '\0' ? " and" : "",
                    flags);
    else if (rejected > 0)
        console_say(&load->console, "Rejected %" PRId64 " row%s.", rejected, plural(rejected));
}

static void report_stop(Load *load)
{
    const Sender *sender = &load->sender;
    int64_t done = load->options.skipped_rows + sender->loaded_count + load->rejects.count;
    if (sender->doubtful_count == 0) {
        console_say(&load->console,
                    "Nothing after row %" PRId64 " was written. To go on, load the same input with "
                    "--skip %" PRId64 ".",
                    done, done);
        return;
    }
    const PendingRow *first = &sender->rows.items[sender->settled_count];
    console_say(&load->console,
                "Rows %" PRId64 " to %" PRId64 " (lines %" PRId64 " to %" PRId64
                ") may or may not have been written, and none after them was. To go on, load the "
                "same input with --skip %" PRId64 ", which %s.",
                done + 1, done + (int64_t)sender->doubtful_count, first->line,
                first[sender->doubtful_count - 1].line, done,
                load->target.is_table ? "leaves the table as one load would"
                                      : "may write some of them twice");
}

static int give_up(Load *load, Error *err, int exit_status)
{
    err->span = (Span){0};
    console_say(&load->console, "weir load: %s", error_text(err).text);
    return exit_status;
}

static int send_and_report(Load *load)
{
    Error err;
    int64_t start_ms = clock_monotonic_ms();
    load->rejects = (Rejects){&load->target, &load->console};
    load->sender = (Sender){load->client, &load->target, &load->rejects};
    if (survey(load, &err) == STATUS_OK && send_input(load, &err) == STATUS_OK) {
        report_counts(load, clock_monotonic_ms() - start_ms);
        return load->rejects.count > 0 ? EXIT_FAILED : EXIT_SUCCESS;
    }
    give_up(load, &err, EXIT_FAILED);
    const Sender *sender = &load->sender;
    if (sender->loaded_count == 0 && sender->doubtful_count == 0 && load->rejects.count == 0) {
        console_say(&load->console, "Nothing was written.");
        return sender->has_failed || signals_interrupted() ? EXIT_FAILED : EXIT_REFUSED;
    }
    report_counts(load, clock_monotonic_ms() - start_ms);
    if (!load->options.is_dry_run)
        report_stop(load);
    return EXIT_FAILED;
}

static int run(Load *load, int argc, char **argv)
{
    Error err;
    LoadOptions *options = &load->options;
    if (load_options_parse(argc, argv, options, &err) != STATUS_OK) {
        if (err.hint[0] == '\0')
            error_fill_hint(&err, "See weir load --help.");
        return give_up(load, &err, EXIT_REFUSED);
    }
    if (options->wants_help)
        return fputs(load_help, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILED;
    if (text_reader_open(options->path, options->encoding, &load->input.reader, &err) !=
            STATUS_OK ||
        connection_open(&options->connection, &load->client, &err) != STATUS_OK)
        return give_up(load, &err, EXIT_REFUSED);
    if (target_describe(load->client, options, &load->arena, &load->target, &err) != STATUS_OK)
        return give_up(load, &err, EXIT_FAILED);
    if (target_check_renamings(&load->target, &err) != STATUS_OK)
        return give_up(load, &err, EXIT_REFUSED);
    signals_catch();
    return send_and_report(load);
}

int load_main(int argc, char **argv)
{
    Load load = {.conventions = &load.options.conventions,
                 .input = {.watch = watch_input, .context = &load}};
    int exit_status = run(&load, argc, argv);
    sender_free(&load.sender);
    rejects_close(&load.rejects);
    if (load.reader != NULL)
        row_reader_close(load.reader);
    if (load.input.reader != NULL)
        text_reader_close(load.input.reader);
    buffer_free(&load.input.text);
    if (load.client != NULL)
        client_close(load.client);
    arena_free(&load.arena);
    load_options_free(&load.options);
    return exit_status;
}
