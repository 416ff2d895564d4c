#include "cli/shell/session.h"

#include <unistd.h>

#include "base/check.h"
#include "base/utf8.h"
#include "cli/client/answer.h"
#include "cli/shell/entities.h"
#include "cli/shell/rows.h"
#include "cli/terminal/signals.h"
#include "parser/lexer.h"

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
    buffer_append_text(out, "}");
    json_object_put(text);
}

/* Reads until the reply is complete or the user gives up. `rows`, which may be NULL, takes the body
 * of a successful reply as it comes. */
static Status exchange(Session *session, Bytes sql, Rows *rows, Reply *reply, Error *err)
{
    Buffer request = {0};
    print_request(&request, session, sql);
    client_start(session->client, rows != NULL ? "/query" : "/ksql", buffer_bytes(&request), reply);
    Status status = STATUS_OK;
    while (status == STATUS_OK && !reply->complete && !signals_interrupted() &&
           session->output->write_errno == 0) {
        status = client_receive(session->client, err);
        /* Rows that came before a broken connection still count, as does a last word on why. */
        if (rows != NULL && reply->http_status == CLIENT_HTTP_OK &&
            rows_take(rows, &reply->body, reply->complete, err) != STATUS_OK)
            status = STATUS_ERROR;
    }
    client_finish(session->client);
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

static Status run_query(Session *session, Bytes sql, bool is_print, Error *err)
{
    Rows rows = {.grid.output = session->output,
                 .is_live = is_print || is_push_query(sql),
                 .is_text = is_print};
    Reply reply = {0};
    Status status = exchange(session, sql, &rows, &reply, err);
    if (status == STATUS_OK && reply.complete && reply.http_status != CLIENT_HTTP_OK)
        status = client_explain_reply(session->client, &reply, err);
    else if (status == STATUS_OK && !reply.complete && !rows.is_live)
        status = error_set(err, ERROR_UNAVAILABLE, "interrupted before the last row");
    rows_finish(&rows);
    buffer_free(&reply.body);
    return status;
}

static Status show_entities(Session *session, const Reply *reply, Error *err)
{
    if (!reply->complete)
        return error_set(err, ERROR_UNAVAILABLE,
                         "interrupted; the statement may still take effect");
    json_object *entities = NULL;
    Status status = json_document_parse(buffer_bytes(&reply->body), &entities, err);
    if (reply->http_status != CLIENT_HTTP_OK || !json_object_is_type(entities, json_type_array))
        status = client_explain_reply(session->client, reply, err);
    for (size_t i = 0; status == STATUS_OK && i < answer_count(entities); i++)
        status = entity_show(session->output, json_object_array_get_idx(entities, i), err);
    json_object_put(entities);
    return status;
}

static Status run_command(Session *session, Bytes sql, Error *err)
{
    Reply reply = {0};
    Status status = exchange(session, sql, NULL, &reply, err);
    if (status == STATUS_OK)
        status = show_entities(session, &reply, err);
    buffer_free(&reply.body);
    return status;
}

static void keep_property(Session *session, const AstStatement *statement)
{
    /* A property has the same meaning with this prefix as without it. */
    static const char prefix[] = "ksql.streams.";
    const char *name = statement->name.text;
    const char *short_name =
        strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
    char *long_name = memory_format("%s%s", prefix, short_name);
    json_object_object_del(session->properties, short_name);
    json_object_object_del(session->properties, long_name);
    free(long_name);
    if (statement->kind == AST_SET)
        CHECK(json_object_object_add(session->properties, name,
                                     json_object_new_string(statement->value)) == 0);
}

static void keep(Session *session, const AstStatement *statement)
{
    if (statement->kind == AST_DEFINE)
        settings_define(session->variables, statement->name.text, statement->value);
    else if (statement->kind == AST_UNDEFINE)
        settings_undefine(session->variables, statement->name.text);
    else
        keep_property(session, statement);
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

/* Only the first word decides where a statement goes, so SQL that this shell's grammar lacks still
 * reaches a server that knows it. */
Status session_run(Session *session, Bytes sql, Error *err)
{
    if (session->properties == NULL)
        session->properties = json_object_new_object();
    CHECK(session->properties != NULL);
    Lexer lexer = lexer_of(sql_piece_of(sql));
    TRY(lexer_check_text(lexer.rest, err));
    switch (lexer_next(&lexer).kind) {
    case TOKEN_SELECT:
        return run_query(session, sql, false, err);
    case TOKEN_PRINT:
        return run_query(session, sql, true, err);
    case TOKEN_SET:
    case TOKEN_UNSET:
    case TOKEN_DEFINE:
    case TOKEN_UNDEFINE:
        return run_setting(session, sql, err);
    default:
        return run_command(session, sql, err);
    }
}

void session_free(Session *session)
{
    json_object_put(session->properties);
    session->properties = NULL;
}
