#include "server/statements/permission.h"

/* A kind that is not listed is taken to change something. FLUSH does: it forces commits. */
static bool only_reads(AstStatementKind kind)
{
    switch (kind) {
    case AST_SELECT:
    case AST_PRINT:
    case AST_SET:
    case AST_UNSET:
    case AST_DEFINE:
    case AST_UNDEFINE:
    case AST_SHOW_SOURCES:
    case AST_SHOW_QUERIES:
    case AST_SHOW_TOPICS:
    case AST_SHOW_FUNCTIONS:
    case AST_SHOW_PROPERTIES:
    case AST_SHOW_TYPES:
    case AST_SHOW_VARIABLES:
    case AST_SHOW_CONSUMER_GROUPS:
    case AST_SHOW_LAG:
    case AST_SHOW_DEAD_LETTERS:
    case AST_DESCRIBE_SOURCE:
    case AST_DESCRIBE_SOURCES:
    case AST_DESCRIBE_TOPIC:
    case AST_DESCRIBE_FUNCTION:
    case AST_EXPLAIN_QUERY:
    case AST_EXPLAIN_STATEMENT:
    case AST_ASSERT_TOPIC:
    case AST_ASSERT_SCHEMA:
        return true;
    default:
        return false;
    }
}

/* It neither makes nor removes anything that a queries file describes. */
static bool keeps_definitions(AstStatementKind kind)
{
    switch (kind) {
    case AST_INSERT_VALUES:
    case AST_DELETE:
    case AST_FLUSH:
    case AST_PAUSE:
    case AST_RESUME:
    case AST_REPLAY_DEAD_LETTERS:
        return true;
    default:
        return only_reads(kind);
    }
}

Status permission_check(const Settings *settings, const AstStatement *statement, Error *err)
{
    if (settings_text(settings, SETTING_QUERIES_FILE)[0] != '\0' &&
        !keeps_definitions(statement->kind)) {
        error_fill(err, ERROR_FORBIDDEN, statement->span,
                   "this server takes its definitions from a queries file");
        return error_hint(err, "Change the file and restart the server, or start it without one.");
    }
    const char *reader = settings_reader(settings);
    if (reader == NULL || only_reads(statement->kind))
        return STATUS_OK;
    error_fill(err, ERROR_FORBIDDEN, statement->span, "the user %s may only read", reader);
    return error_hint(err, "This statement needs the admin role.");
}
