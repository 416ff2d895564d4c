#include "cli/shell/commands.h"

#include <errno.h>
#include <strings.h>

#include "base/clock.h"
#include "base/text_number.h"
#include "cli/client/answer.h"
#include "cli/version.h"
#include "parser/lexer.h"

enum {
    WIDEST_COLUMN = 10000
};

static const char examples[] =
    "A statement ends with a semicolon, and may take several lines.\n"
    "  SHOW STREAMS | TABLES | QUERIES | TOPICS | FUNCTIONS | PROPERTIES;\n"
    "  DESCRIBE name [EXTENDED];   DESCRIBE FUNCTION name;   EXPLAIN query_id;\n"
    "  CREATE STREAM s (id INT KEY, n INT)\n"
    "    WITH (KAFKA_TOPIC='s', VALUE_FORMAT='JSON', PARTITIONS=1);\n"
    "  CREATE TABLE t AS SELECT id, SUM(n) AS total FROM s GROUP BY id;\n"
    "  INSERT INTO s VALUES (1, 10), (1, 20);\n"
    "  SELECT * FROM t;                       the rows as they are now\n"
    "  SELECT * FROM s EMIT CHANGES;          rows as they come, until Ctrl-C\n"
    "  PRINT 's' FROM BEGINNING;              a topic's records, in any format\n"
    "  SET 'auto.offset.reset' = 'earliest';  start later queries from the oldest\n"
    "  DEFINE name = 'value';                 later statements may use ${name}\n"
    "\n"
    "Keys: Tab completes. Up and Down move through lines, then through history.\n"
    "  Ctrl-R searches history. Alt-Enter adds a line. Ctrl-C drops what is typed.\n"
    "\n"
    "The shell's own commands need no semicolon:";

static Status run_help(Session *session, const char *argument, Error *err)
{
    (void)argument;
    (void)err;
    output_remark(session->output, "%s", examples);
    for (const LocalCommand *command = local_commands; command->name != NULL; command++) {
        char *usage = memory_format("%s %s", command->name, command->argument);
        output_remark(session->output, "  %-29s%s", usage, command->summary);
        free(usage);
    }
    return STATUS_OK;
}

static Status run_clear(Session *session, const char *argument, Error *err)
{
    (void)argument;
    (void)err;
    Output *output = session->output;
    if (output->terminal.takes_escapes && /* Not through output_write, which would spool it. */
        (fputs("\033[H\033[2J", output->results) < 0 || fflush(output->results) != 0))
        output->write_errno = errno;
    return STATUS_OK;
}

static Status run_history(Session *session, const char *argument, Error *err)
{
    (void)argument;
    if (session->history == NULL)
        return error_set(err, ERROR_REQUEST, "there is a history only at the prompt");
    shell_history_show(session->history);
    return STATUS_OK;
}

static Status run_version(Session *session, const char *argument, Error *err)
{
    (void)argument;
    output_remark(session->output, "weir " WEIR_VERSION);
    json_object *info = NULL;
    TRY(client_ask(session->client, "/info", BYTES_ABSENT, CLOCK_NEVER, &info, err));
    json_object *server = answer_member(info, "KsqlServerInfo");
    output_remark(session->output, "%s is %s, with the API of ksqlDB %s.",
                  client_name(session->client), answer_text(server, "serverStatus"),
                  answer_text(server, "version"));
    json_object_put(info);
    return STATUS_OK;
}

static Status run_output(Session *session, const char *argument, Error *err)
{
    Output *output = session->output;
    if (argument[0] != '\0')
        return output_format_parse(bytes_of(argument), &output->format, err);
    output_remark(output, "The output format is %s.", output_format_name(output->format));
    return STATUS_OK;
}

static Status run_server(Session *session, const char *argument, Error *err)
{
    if (argument[0] != '\0')
        TRY(session_move(session, argument, err));
    output_remark(session->output, "The server is %s.", client_name(session->client));
    return STATUS_OK;
}

Status command_end_spool(Output *output, Error *err)
{
    int failure = output->spool_errno;
    if (output->spool != NULL && fclose(output->spool) != 0 && failure == 0)
        failure = errno;
    output->spool = NULL;
    output->spool_errno = 0;
    if (failure != 0)
        return error_set(err, ERROR_INTERNAL, "cannot write to the spool, which is now off: %s",
                         strerror(failure));
    return STATUS_OK;
}

static Status run_spool(Session *session, const char *argument, Error *err)
{
    Output *output = session->output;
    TRY(command_end_spool(output, err));
    if (strcasecmp(argument, "off") == 0)
        return STATUS_OK;
    FILE *spool = fopen(argument, "we");
    if (spool == NULL)
        return error_set(err, ERROR_REQUEST, "cannot write to %s: %s", argument, strerror(errno));
    if (output_remark_terminal(output).is_present)
        output_remark(output, "Copying to %s, until `spool off`.", argument);
    output->spool = spool;
    return STATUS_OK;
}

static Status read_switch(const char *argument, bool *is_on, Error *err)
{
    if (strcasecmp(argument, "on") != 0 && strcasecmp(argument, "off") != 0)
        return error_set(err, ERROR_REQUEST, "expected ON or OFF, not '%s'", argument);
    *is_on = strcasecmp(argument, "on") == 0;
    return STATUS_OK;
}

static Status run_pipelining(Session *session, const char *argument, Error *err)
{
    if (argument[0] != '\0')
        return read_switch(argument, &session->is_pipelining, err);
    output_remark(session->output, "Request pipelining is %s.",
                  session->is_pipelining ? "ON" : "OFF");
    return STATUS_OK;
}

static Status run_wrap(Session *session, const char *argument, Error *err)
{
    bool wraps = false;
    TRY(read_switch(argument, &wraps, err));
    session->output->cuts_cells = !wraps;
    return STATUS_OK;
}

static Status run_column_width(Session *session, const char *argument, Error *err)
{
    int64_t width = 0;
    if (!text_integer_parse(bytes_of(argument), 0, WIDEST_COLUMN, &width))
        return error_set(err, ERROR_REQUEST, "expected a width from 0 to %d, not '%s'",
                         WIDEST_COLUMN, argument);
    session->output->column_width = (size_t)width;
    return STATUS_OK;
}

const LocalCommand local_commands[] = {
    {"output", "[table|json|csv]", "show or choose how results are written", run_output},
    {"set cli wrap", "ON|OFF", "wrap a cell that is too wide, or cut it", run_wrap},
    {"set cli column-width", "N", "make every column N wide; 0 fits them", run_column_width},
    {"run script", "FILE", "run the statements in a file", .effect = COMMAND_RUNS_SCRIPT},
    {"spool", "FILE|OFF", "copy statements and results to a file", run_spool},
    {"server", "[URL]", "show or change the server", run_server},
    {"request-pipelining", "[ON|OFF]", "if ON, do not wait for earlier commands", run_pipelining},
    {"history", "", "list what was typed", run_history},
    {"clear", "", "clear the screen", run_clear},
    {"version", "", "show the shell's and the server's", run_version},
    {"help", "", "show this text", run_help},
    {"exit", "", "leave, as Ctrl-D does", .effect = COMMAND_EXITS},
    {"quit", "", "the same", .effect = COMMAND_EXITS},
    {0},
};

/* Reading a command */

static size_t span_of(Bytes text, const char *set, bool is_in_set)
{
    size_t length = 0;
    while (length < text.length && (strchr(set, text.data[length]) != NULL) == is_in_set)
        length++;
    return length;
}

static void skip_blanks(Lexer *lexer)
{
    lexer_skip(lexer, span_of(lexer->rest.text, " \t", true));
}

/* A path or a URL is not made of SQL's tokens. */
static Bytes take_word(Lexer *lexer)
{
    skip_blanks(lexer);
    Bytes word = {lexer->rest.text.data, span_of(lexer->rest.text, " \t\r\n;", false)};
    Lexer after_quotes = *lexer;
    Token token = lexer_next(&after_quotes);
    if (token.kind == TOKEN_STRING && token.start == word.data)
        word = token_bytes(token);
    lexer_skip(lexer, word.length);
    return word;
}

static bool take_name(Lexer *lexer, const char *name)
{
    for (size_t length; (length = strcspn(name, " ")) > 0; name += length + (name[length] == ' ')) {
        Bytes word = take_word(lexer);
        if (word.length != length || strncasecmp(word.data, name, length) != 0)
            return false;
    }
    return true;
}

static bool is_at_end_of_command(Lexer lexer)
{
    uint32_t line = lexer.rest.line;
    Token next = lexer_next(&lexer);
    return next.kind == TOKEN_SEMICOLON || next.kind == TOKEN_END_OF_TEXT || next.span.line > line;
}

bool command_take(SqlPiece *rest, SqlPiece *piece, CommandCall *call)
{
    Lexer start = lexer_of(*rest);
    lexer_skip_to_statement(&start);
    for (const LocalCommand *command = local_commands; command->name != NULL; command++) {
        Lexer lexer = start;
        if (!take_name(&lexer, command->name))
            continue;
        *call =
            (CommandCall){command, is_at_end_of_command(lexer) ? bytes_of("") : take_word(&lexer)};
        call->has_more = !is_at_end_of_command(lexer);
        if (call->has_more)
            lexer_skip(&lexer, span_of(lexer.rest.text, "\n;", false));
        *piece = start.rest;
        *rest = lexer.rest;
        return true;
    }
    return false;
}

Status command_read_argument(const CommandCall *call, Buffer *argument, Error *err)
{
    const LocalCommand *command = call->command;
    Bytes text = call->argument;
    bool takes_one = command->argument[0] != '\0';
    bool needs_one = takes_one && command->argument[0] != '[';
    if (call->has_more || (text.length > 0 ? !takes_one : needs_one)) {
        error_fill(err, ERROR_REQUEST, (Span){0}, "%s takes %s", command->name,
                   takes_one ? command->argument : "nothing after it");
        if (call->has_more && takes_one)
            error_fill_hint(err, "Put a name that has spaces in single quotes.");
        return STATUS_ERROR;
    }
    bool is_quoted = text.length >= 2 && text.data[0] == '\'' && text.data[text.length - 1] == '\'';
    for (size_t i = is_quoted; i < text.length - is_quoted; i++) {
        buffer_append(argument, &text.data[i], 1);
        i += is_quoted && text.data[i] == '\'';
    }
    return STATUS_OK;
}
