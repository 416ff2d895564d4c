#include "cli/shell/session.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "cli/client/answer.h"
#include "cli/shell/entities.h"
#include "cli/shell/rows.h"
#include "cli/terminal/signals.h"
#include "parser/lexer.h"

enum {
    HTTP_UNAVAILABLE = 503
};

static void print_variables(Buffer *out, const Settings *variables)
{
    json_object *object = json_object_new_object();
    CHECK(object != NULL);
    for (size_t i = 0; i < settings_variable_count(variables); i++) {
        json_object *value = json_object_new_string(settings_variable_value(variables, i));
        CHECK(json_object_object_add(object, settings_variable_name(variables, i), value) == 0);
    }
    json_document_print(out, object);
    json_object_put(object);
}

static void print_request(Buffer *out, const Session *session, Bytes sql)
{
    json_object *text = json_object_new_string_len(sql.data, (int)sql.length);
    CHECK(text != NULL);
    buffer_append_text(out, "{\"ksql\":");
    json_document_print(out, text);
    buffer_append_text(out, ",\"streamsProperties\":");
    json_document_print(out, session->properties);
    buffer_append_text(out, ",\"sessionVariables\":");
    print_variables(out, session->variables);
    if (session->has_last_command && !session->is_pipelining)
        buffer_append_format(out, ",\"commandSequenceNumber\":%" PRId64, session->last_command);
    buffer_append_text(out, "}");
    json_object_put(text);
}

static bool is_out_of_time(const Session *session)
{
    int64_t timeout_ms = session->limits.timeout_ms;
    return timeout_ms > 0 && clock_monotonic_ms() - session->output->started_ms >= timeout_ms;
}

static bool wants_more(const Session *session, const Rows *rows)
{
    return !signals_interrupted() && session->output->write_errno == 0 &&
           (rows == NULL || !(rows_are_at_limit(rows) || is_out_of_time(session)));
}

/* Reads until the reply is complete or no more is wanted. `rows`, which may be NULL, takes the body
 * of a successful reply as it comes. */
static Status exchange(Session *session, Bytes sql, Rows *rows, Reply *reply, Error *err)
{
    Buffer request = {0};
    print_request(&request, session, sql);
    client_start(session->client, rows != NULL ? "/query" : "/ksql", buffer_bytes(&request), reply);
    Status status = STATUS_OK;
    while (status == STATUS_OK && !reply->complete && wants_more(session, rows)) {
        status = client_receive(session->client, err);
        /* Rows that came before a broken connection still count, as does a last word on why. */
        if (rows != NULL && reply->http_status == CLIENT_HTTP_OK &&
            rows_take(rows, &reply->body, reply->complete, err) != STATUS_OK)
            status = STATUS_ERROR;
    }
    client_finish(session->client);
    /* A server that has lost its log would never reach the command, and so never answer again. */
    if (reply->http_status == HTTP_UNAVAILABLE)
        session->has_last_command = false;
    if (signals_interrupted() && isatty(STDERR_FILENO))
        fputs("\n", stderr); /* The terminal has echoed ^C. */
    buffer_free(&request);
    return status;
}

static bool is_push_query(Bytes sql)
{
    Lexer lexer = lexer_of(sql_piece_of(sql));
    bool follows_emit = false;
    for (int kind; (kind = lexer_next(&lexer).kind) != TOKEN_END_OF_TEXT;) {
        if (follows_emit && (kind == TOKEN_CHANGES || kind == TOKEN_FINAL))
            return true;
        follows_emit = kind == TOKEN_EMIT;
    }
    return false;
}

/* Why the shell stopped reading, if that is not plain to see. */
static Status explain_stop(Session *session, const Rows *rows, Error *err)
{
    bool is_late = !signals_interrupted() && is_out_of_time(session);
    if (rows->is_live && is_late)
        output_remark(session->output, "Stopped by --query-timeout.");
    if (rows->is_live)
        return STATUS_OK;
    return error_set(err, ERROR_UNAVAILABLE, "%s before the last row",
                     is_late ? "--query-timeout ran out" : "interrupted");
}

static Status run_query(Session *session, Bytes sql, bool is_print, Error *err)
{
    Rows rows = {.grid.output = session->output,
                 .is_live = is_print || is_push_query(sql),
                 .is_text = is_print,
                 .limit = (size_t)session->limits.rows};
    Reply reply = {0};
    Status status = exchange(session, sql, &rows, &reply, err);
    rows_finish(&rows);
    if (status == STATUS_OK && reply.complete && reply.http_status != CLIENT_HTTP_OK)
        status = client_explain_reply(session->client, &reply, err);
    else if (status == STATUS_OK && rows_are_at_limit(&rows))
        output_remark(session->output, "Stopped by --query-row-limit.");
    else if (status == STATUS_OK && !reply.complete)
        status = explain_stop(session, &rows, err);
    buffer_free(&reply.body);
    return status;
}

static void note_command(Session *session, json_object *entity)
{
    json_object *number = answer_member(entity, "commandSequenceNumber");
    if (number != NULL && json_object_get_int64(number) >= 0) {
        session->last_command = json_object_get_int64(number);
        session->has_last_command = true;
    }
}

static Status show_entities(Session *session, Bytes sql, const Reply *reply, Error *err)
{
    if (!reply->complete)
        return error_set(err, ERROR_UNAVAILABLE,
                         "interrupted; the statement may still take effect");
    json_object *entities = NULL;
    Status status = json_document_parse(buffer_bytes(&reply->body), &entities, err);
    if (reply->http_status != CLIENT_HTTP_OK || !json_object_is_type(entities, json_type_array))
        status = client_explain_reply(session->client, reply, err);
    for (size_t i = 0; status == STATUS_OK && i < answer_count(entities); i++) {
        note_command(session, json_object_array_get_idx(entities, i));
        status = entity_show(session->output, json_object_array_get_idx(entities, i), err);
    }
    if (status == STATUS_OK && answer_count(entities) == 0 && sql.length > 0 &&
        session->history != NULL)
        output_outcome(session->output, "Done");
    json_object_put(entities);
    return status;
}

static Status run_command(Session *session, Bytes sql, Error *err)
{
    Reply reply = {0};
    Status status = exchange(session, sql, NULL, &reply, err);
    if (status == STATUS_OK)
        status = show_entities(session, sql, &reply, err);
    buffer_free(&reply.body);
    return status;
}

/* A NULL value unsets it. */
static void keep_property(Session *session, const char *name, const char *value)
{
    /* A property has the same meaning with this prefix as without it. */
    static const char prefix[] = "ksql.streams.";
    const char *short_name =
        strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
    char *long_name = memory_format("%s%s", prefix, short_name);
    json_object_object_del(session->properties, short_name);
    json_object_object_del(session->properties, long_name);
    free(long_name);
    if (value != NULL)
        CHECK(json_object_object_add(session->properties, name, json_object_new_string(value)) ==
              0);
}

static void keep(Session *session, const AstStatement *statement)
{
    if (statement->kind == AST_DEFINE)
        settings_define(session->variables, statement->name.text, statement->value);
    else if (statement->kind == AST_UNDEFINE)
        settings_undefine(session->variables, statement->name.text);
    else
        keep_property(session, statement->name.text,
                      statement->kind == AST_SET ? statement->value : NULL);
}

/* The server sees these too, so that it refuses a bad one now and not with each later statement. */
static Status run_setting(Session *session, Bytes sql, Error *err)
{
    Arena arena = {0};
    const AstStatement *statement = NULL;
    Status status =
        parse_piece(sql_piece_of(sql), (SqlDefinitions){.variables = session->variables}, &arena,
                    &statement, err);
    if (status == STATUS_OK)
        status = run_command(session, sql, err);
    if (status == STATUS_OK)
        keep(session, statement);
    arena_free(&arena);
    return status;
}

static void start_properties(Session *session)
{
    session->properties = json_object_new_object();
    CHECK(session->properties != NULL);
    for (size_t i = 0; i < session->connection->overrides.count; i++) {
        Override override = session->connection->overrides.items[i];
        keep_property(session, override.name, override.value);
    }
}

/* Only the first word decides where a statement goes, so SQL that this shell's grammar lacks still
 * reaches a server that knows it. */
Status session_run(Session *session, Bytes sql, Error *err)
{
    if (session->properties == NULL)
        start_properties(session);
    Lexer lexer = lexer_of(sql_piece_of(sql));
    TRY(lexer_check_text(lexer.rest, err));
    switch (lexer_next(&lexer).kind) {
    case TOKEN_SELECT:
        return run_query(session, sql, false, err);
    case TOKEN_PRINT:
        return run_query(session, sql, true, err);
    case TOKEN_SET:
        if (!token_is_spelt(lexer_next(&lexer), bytes_of("cli")))
            return run_setting(session, sql, err);
        return error_set(err, ERROR_REQUEST, "the options of SET CLI are WRAP and COLUMN-WIDTH");
    case TOKEN_UNSET:
    case TOKEN_DEFINE:
    case TOKEN_UNDEFINE:
        return run_setting(session, sql, err);
    default:
        return run_command(session, sql, err);
    }
}

Status session_move(Session *session, const char *url, Error *err)
{
    Client *client = NULL;
    TRY(connection_reach(session->connection, url, &client, err));
    json_object *entities = NULL;
    if (client_ask_sql(client, "", CLOCK_NEVER, &entities, err) != STATUS_OK) {
        client_close(client);
        return STATUS_ERROR;
    }
    json_object_put(entities);
    client_close(session->client);
    session->client = client;
    session->has_last_command = false;
    return STATUS_OK;
}

void session_free(Session *session)
{
    client_close(session->client);
    json_object_put(session->properties);
    session->properties = NULL;
}
