#include "cli/shell/script.h"

#include <errno.h>

#include "cli/terminal/signals.h"
#include "parser/lexer.h"

static const char help[] =
    "End each statement with a semicolon; it may take several lines.\n"
    "  SHOW STREAMS | TABLES | QUERIES | TOPICS | FUNCTIONS | PROPERTIES | TYPES | VARIABLES;\n"
    "  DESCRIBE name [EXTENDED];   DESCRIBE FUNCTION name;   EXPLAIN query_id;\n"
    "  CREATE STREAM s (id INT KEY, n INT) WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON', "
    "PARTITIONS=1);\n"
    "  CREATE TABLE t AS SELECT id, SUM(n) AS total FROM s GROUP BY id;\n"
    "  INSERT INTO s VALUES (1, 10), (1, 20);\n"
    "  SELECT * FROM t;                 the rows as they are now\n"
    "  SELECT * FROM s EMIT CHANGES;    rows as they come, until Ctrl-C\n"
    "  PRINT 's' FROM BEGINNING;        a topic's records, in whatever format\n"
    "  SET 'auto.offset.reset' = 'earliest';    later queries start from the oldest record\n"
    "  DEFINE name = 'value';           later statements may use ${name}\n"
    "The shell's own commands need no semicolon:\n"
    "  output table|json|csv    choose how results are written\n"
    "  help                     show this text\n"
    "  exit                     leave; so do quit and Ctrl-D\n";

typedef enum StepKind {
    STEP_END,
    STEP_STATEMENT,
    STEP_INCOMPLETE,
    STEP_EXIT,
    STEP_HELP,
    STEP_OUTPUT,
} StepKind;

typedef struct Step {
    StepKind kind;
    SqlPiece piece;
    Bytes argument; /* STEP_OUTPUT */
} Step;

static StepKind command_named(Token word)
{
    if (token_is_spelt(word, bytes_of("exit")) || token_is_spelt(word, bytes_of("quit")))
        return STEP_EXIT;
    if (token_is_spelt(word, bytes_of("help")))
        return STEP_HELP;
    return token_is_spelt(word, bytes_of("output")) ? STEP_OUTPUT : STEP_STATEMENT;
}

static bool is_at_end_of_command(Lexer lexer)
{
    uint32_t line = lexer.rest.line;
    Token next = lexer_next(&lexer);
    return next.kind == TOKEN_SEMICOLON || next.kind == TOKEN_END_OF_TEXT || next.span.line > line;
}

/* A command ends with its line, or at a semicolon. */
static bool take_command(SqlPiece *rest, Step *step)
{
    Lexer lexer = lexer_of(*rest);
    lexer_skip_to_statement(&lexer);
    *step = (Step){.piece = lexer.rest, .argument = bytes_of("")};
    step->kind = command_named(lexer_next(&lexer));
    if (step->kind == STEP_OUTPUT && !is_at_end_of_command(lexer))
        step->argument = token_bytes(lexer_next(&lexer));
    if (step->kind == STEP_STATEMENT || !is_at_end_of_command(lexer))
        return false;
    *rest = lexer.rest;
    return true;
}

static Step take_step(SqlPiece *rest)
{
    Step step;
    if (!take_command(rest, &step)) {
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

static Status run_step(Session *session, const Step *step, Error *err)
{
    if (signals_interrupted())
        return error_set(err, ERROR_UNAVAILABLE, "interrupted; the rest was not run");
    switch (step->kind) {
    case STEP_HELP:
        output_remark(session->output, "%s", help);
        return STATUS_OK;
    case STEP_OUTPUT:
        return output_format_parse(step->argument, &session->output->format, err);
    case STEP_INCOMPLETE:
        return explain_incomplete(session, step->piece.text, err);
    default:
        return session_run(session, step->piece.text, err);
    }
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
        if (step.kind == STEP_EXIT)
            return SCRIPT_EXITED;
        Error error;
        Status status = run_step(session, &step, &error);
        /* A reader such as `head` may leave early, if that keeps no statement from running. */
        if (output->write_errno == EPIPE &&
            take_step(&(SqlPiece){rest.text, 1, 1}).kind == STEP_END)
            return SCRIPT_EXITED;
        if (output->write_errno != 0)
            status = error_set(&error, ERROR_INTERNAL, "cannot write the results: %s",
                               strerror(output->write_errno));
        if (status != STATUS_OK) {
            error.span = locate(error.span, step.piece, path);
            output_error(output, &error, path, text);
            return SCRIPT_FAILED;
        }
    }
    return SCRIPT_SUCCEEDED;
}
