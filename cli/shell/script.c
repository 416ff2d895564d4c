#include "cli/shell/script.h"

#include <errno.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/utf8.h"
#include "cli/shell/commands.h"
#include "cli/terminal/signals.h"

enum {
    DEEPEST_SCRIPT = 16
};

typedef enum StepKind {
    STEP_END,
    STEP_STATEMENT,
    STEP_INCOMPLETE,
    STEP_COMMAND,
} StepKind;

typedef struct Step {
    StepKind kind;
    SqlPiece piece;
    CommandCall call; /* STEP_COMMAND */
} Step;

static Step take_step(SqlPiece *rest)
{
    Step step = {.kind = STEP_COMMAND};
    if (!command_take(rest, &step.piece, &step.call)) {
        SqlSplit split = sql_split(rest, &step.piece);
        step.kind = split == SQL_SPLIT_STATEMENT    ? STEP_STATEMENT
                    : split == SQL_SPLIT_INCOMPLETE ? STEP_INCOMPLETE
                                                    : STEP_END;
    }
    return step;
}

bool shell_script_is_complete(Bytes text)
{
    SqlPiece rest = sql_piece_of(text);
    StepKind kind;
    do {
        kind = take_step(&rest).kind;
    } while (kind != STEP_END && kind != STEP_INCOMPLETE);
    return kind == STEP_END;
}

/* Without its semicolon, no statement parses. */
static Status explain_incomplete(const Session *session, Bytes sql, Error *err)
{
    Arena arena = {0};
    const AstStatement *statement = NULL;
    Status status =
        parse_piece(sql_piece_of(sql), (SqlDefinitions){.variables = session->variables}, &arena,
                    &statement, err);
    arena_free(&arena);
    return status;
}

/* A failure inside the script has been shown, and is only in *outcome. */
static Status run_script_file(Session *session, const char *path, ScriptOutcome *outcome,
                              Error *err)
{
    if (session->script_depth == DEEPEST_SCRIPT) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "scripts are nested %d deep", DEEPEST_SCRIPT);
        return error_hint(err, "Does %s run itself?", path);
    }
    Buffer text = {0};
    Status status = files_read_text(path, &text, err);
    session->script_depth++;
    if (status == STATUS_OK)
        *outcome = shell_script_run(session, path, buffer_bytes(&text));
    session->script_depth--;
    buffer_free(&text);
    return status;
}

static Status run_call(Session *session, const CommandCall *call, ScriptOutcome *outcome,
                       Error *err)
{
    Buffer argument = {0};
    Status status = command_read_argument(call, &argument, err);
    if (status == STATUS_OK && call->command->effect == COMMAND_EXITS)
        *outcome = SCRIPT_EXITED;
    else if (status == STATUS_OK && call->command->effect == COMMAND_RUNS_SCRIPT)
        status = run_script_file(session, buffer_text(&argument), outcome, err);
    else if (status == STATUS_OK)
        status = call->command->run(session, buffer_text(&argument), err);
    buffer_free(&argument);
    return status;
}

static Status run_step(Session *session, const Step *step, ScriptOutcome *outcome, Error *err)
{
    if (signals_interrupted())
        return error_set(err, ERROR_UNAVAILABLE, "interrupted; the rest was not run");
    output_measure(session->output);
    session->output->started_ms = clock_monotonic_ms();
    switch (step->kind) {
    case STEP_COMMAND:
        return run_call(session, &step->call, outcome, err);
    case STEP_INCOMPLETE:
        return explain_incomplete(session, step->piece.text, err);
    default:
        return session_run(session, step->piece.text, err);
    }
}

/* The value of the ${name} that starts the text, or NULL. */
static const char *find_reference(const Settings *variables, Bytes text, Bytes *reference)
{
    if (text.length < 2 || memcmp(text.data, "${", 2) != 0)
        return NULL;
    const char *end = memchr(text.data, '}', text.length);
    if (end == NULL)
        return NULL;
    *reference = (Bytes){text.data, (size_t)(end - text.data) + 1};
    return settings_find_variable(variables,
                                  (Bytes){text.data + 2, reference->length - strlen("${}")});
}

static void pass_over(Span *place, Bytes text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\n')
            *place = (Span){.line = place->line + 1, .column = 1};
        else
            place->column += utf8_count((Bytes){&text.data[i], 1});
    }
}

/* The server counts in the text with its variables replaced, and the user sees it as written. */
static Span undo_variables(Span span, Bytes sql, const Settings *variables)
{
    Span written = {.line = 1, .column = 1};
    Span replaced = written;
    while (span.line > 0 && sql.length > 0) {
        Bytes reference;
        const char *value = find_reference(variables, sql, &reference);
        Bytes taken = value != NULL ? reference : (Bytes){sql.data, 1};
        pass_over(&replaced, value != NULL ? bytes_of(value) : taken);
        if (replaced.line > span.line ||
            (replaced.line == span.line && replaced.column > span.column))
            return written;
        pass_over(&written, taken);
        sql = bytes_after(sql, taken.length);
    }
    return span.line > 0 ? written : span;
}

/* From a position in a piece to one in the whole text. With none, a file still gives the line. */
static Span locate(Span span, SqlPiece piece, const char *path)
{
    if (span.line == 0)
        return (Span){.line = path != NULL ? piece.line : 0};
    return (Span){.line = piece.line + span.line - 1,
                  .column = span.line == 1 ? piece.column + span.column - 1 : span.column};
}

ScriptOutcome shell_script_run(Session *session, const char *path, Bytes text)
{
    Output *output = session->output;
    SqlPiece rest = sql_piece_of(text);
    for (Step step; (step = take_step(&rest)).kind != STEP_END;) {
        Error error;
        ScriptOutcome outcome = SCRIPT_SUCCEEDED;
        Status status = run_step(session, &step, &outcome, &error);
        if (outcome != SCRIPT_SUCCEEDED)
            return outcome;
        if (status == STATUS_OK && output->spool_errno != 0)
            status = command_end_spool(output, &error);
        /* A reader such as `head` may leave early, if that keeps no statement from running. */
        if (output->write_errno == EPIPE &&
            take_step(&(SqlPiece){rest.text, 1, 1}).kind == STEP_END)
            return SCRIPT_EXITED;
        if (output->write_errno != 0)
            status = error_set(&error, ERROR_INTERNAL, "cannot write the results: %s",
                               strerror(output->write_errno));
        if (status != STATUS_OK) {
            if (step.kind != STEP_COMMAND)
                error.span = undo_variables(error.span, step.piece.text, session->variables);
            error.span = locate(error.span, step.piece, path);
            output_error(output, &error, path, text);
            return SCRIPT_FAILED;
        }
    }
    return SCRIPT_SUCCEEDED;
}
