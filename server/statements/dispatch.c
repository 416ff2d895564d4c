/* dispatch.c: takes a text of statements through parsing, rehearsal and execution. */
#include "base/clock.h"
#include "parser/parser.h"
#include "server/document.h"
#include "server/statements/handlers.h"

#define COMMAND_TIMEOUT_MS (30 * SECOND_MS)
#define DEFAULT_FLUSH_TIMEOUT_MS (2 * MINUTE_MS)

static Status run_set(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    const char *name = statement->name.text;
    Status status =
        statement->kind == AST_SET
            ? settings_set(execution->settings, SETTING_LEVEL_QUERY, name, statement->value, err)
            : settings_unset(execution->settings, execution->engine->settings, name, err);
    if (status != STATUS_OK) {
        err->kind = ERROR_STATEMENT;
        err->span = statement->name.span;
    }
    return status;
}

static Status run_flush(Execution *execution, Error *err)
{
    AstDuration timeout = execution->statement->timeout;
    int64_t timeout_ms = timeout.present ? timeout.ms : DEFAULT_FLUSH_TIMEOUT_MS;
    int64_t deadline_ms;
    if (__builtin_add_overflow(clock_monotonic_ms(), timeout_ms, &deadline_ms))
        deadline_ms = CLOCK_NEVER;
    TRY(queries_flush(execution->engine->queries, deadline_ms, err));
    execution_answer_status(execution, &(CommandStatus){
                                           .command_id = "flush/ALL/execute",
                                           .message = "Queries flushed.",
                                           .sequence_number = execution->snapshot->accepted_offset,
                                       });
    return STATUS_OK;
}

static Status refuse_select(Execution *execution, Error *err)
{
    error_fill(err, ERROR_STATEMENT, execution->statement->span,
               "a SELECT cannot be run among other statements");
    return error_hint(err, "Send it on its own to /query or /query-stream.");
}

static Status refuse_assert(Execution *execution, Error *err)
{
    error_fill(err, ERROR_STATEMENT, execution->statement->span,
               "a server does not run ASSERT statements");
    return error_hint(err, "Put it in a test script, and run that with `weir test`.");
}

static const struct {
    StatementHandler *run;
    bool needs_no_rehearsal; /* It cannot be wrong, and changes nothing that a later one sees. */
} handlers[] = {
    [AST_CREATE_SOURCE] = {.run = run_create_source},
    [AST_CREATE_AS_SELECT] = {.run = run_create_as_select},
    [AST_CREATE_TOPIC] = {.run = run_create_topic},
    [AST_SELECT] = {.run = refuse_select},
    [AST_INSERT_VALUES] = {.run = run_insert_values},
    [AST_DROP_SOURCE] = {.run = run_drop_source},
    [AST_TERMINATE] = {.run = run_terminate},
    [AST_FLUSH] = {.run = run_flush, .needs_no_rehearsal = true},
    [AST_SET] = {.run = run_set},
    [AST_UNSET] = {.run = run_set},
    [AST_SHOW_SOURCES] = {.run = run_show_sources, .needs_no_rehearsal = true},
    [AST_SHOW_QUERIES] = {.run = run_show_queries, .needs_no_rehearsal = true},
    [AST_SHOW_TOPICS] = {.run = run_show_topics},
    [AST_SHOW_FUNCTIONS] = {.run = run_show_functions, .needs_no_rehearsal = true},
    [AST_SHOW_PROPERTIES] = {.run = run_show_properties, .needs_no_rehearsal = true},
    [AST_DESCRIBE_SOURCE] = {.run = run_describe_source},
    [AST_DESCRIBE_SOURCES] = {.run = run_describe_sources, .needs_no_rehearsal = true},
    [AST_DESCRIBE_FUNCTION] = {.run = run_describe_function},
    [AST_EXPLAIN_QUERY] = {.run = run_explain_query},
    [AST_EXPLAIN_STATEMENT] = {.run = run_explain_statement},
    [AST_ASSERT_VALUES] = {.run = refuse_assert},
    [AST_ASSERT_NULL_VALUES] = {.run = refuse_assert},
    [AST_ASSERT_SOURCE] = {.run = refuse_assert},
    [AST_ASSERT_QUERY] = {.run = refuse_assert},
};

/* Releases the execution's snapshot and all else but the entity of a success, if that is wanted. */
static Status run_handler(Execution *execution, json_object **entity, Error *err)
{
    Status status = handlers[execution->statement->kind].run(execution, err);
    if (status == STATUS_OK && entity != NULL)
        *entity = execution->entity;
    else
        json_object_put(execution->entity);
    snapshot_release(execution->snapshot);
    arena_free(&execution->arena);
    return status;
}

Status engine_execute_statement(Engine *engine, const AstStatement *statement, Settings *settings,
                                json_object **entity, Error *err)
{
    int64_t deadline_ms = clock_monotonic_ms() + COMMAND_TIMEOUT_MS;
    for (;;) {
        Execution execution = {engine, statement, settings, .deadline_ms = deadline_ms};
        TRY(engine_snapshot(engine, &execution.snapshot, err));
        Status status = run_handler(&execution, entity, err);
        if (!execution.outdated || clock_monotonic_ms() >= deadline_ms)
            return status;
    }
}

/* These two leave *culprit at the statement that failed. */

static Status rehearse_all(Engine *engine, const AstStatementList *statements,
                           const Settings *request_settings, const AstStatement **culprit,
                           Error *err)
{
    Rehearsal rehearsal = {0};
    TRY(engine_snapshot(engine, &rehearsal.snapshot, err));
    Settings *settings = settings_copy(request_settings);
    Status status = STATUS_OK;
    for (size_t i = 0; i < statements->count && status == STATUS_OK; i++) {
        *culprit = statements->items[i];
        if (handlers[(*culprit)->kind].needs_no_rehearsal)
            continue;
        Execution execution = {engine, *culprit, settings, &rehearsal,
                               .snapshot = snapshot_retain(rehearsal.snapshot)};
        status = run_handler(&execution, NULL, err);
    }
    settings_free(settings);
    snapshot_release(rehearsal.snapshot);
    arena_free(&rehearsal.arena);
    return status;
}

static Status run_all(Engine *engine, const AstStatementList *statements,
                      const Settings *request_settings, json_object *entities,
                      const AstStatement **culprit, Error *err)
{
    Settings *settings = settings_copy(request_settings);
    Status status = STATUS_OK;
    for (size_t i = 0; i < statements->count && status == STATUS_OK; i++) {
        *culprit = statements->items[i];
        json_object *entity = NULL;
        status = engine_execute_statement(engine, *culprit, settings, &entity, err);
        if (entity != NULL)
            document_append(entities, entity);
    }
    settings_free(settings);
    return status;
}

Status engine_execute(Engine *engine, Bytes sql, const Settings *settings, json_object **entities,
                      StatementFailure *failure)
{
    Arena tree = {0};
    AstStatementList statements = {0};
    const AstStatement *culprit = NULL;
    Error *err = &failure->error;
    *entities = document_array();
    Status status = parse_statements(sql, &tree, &statements, err);
    /* A lone statement checks everything before it changes anything. */
    if (status == STATUS_OK && statements.count > 1)
        status = rehearse_all(engine, &statements, settings, &culprit, err);
    if (status == STATUS_OK)
        status = run_all(engine, &statements, settings, *entities, &culprit, err);

    if (status != STATUS_OK) {
        json_object_put(*entities);
        *entities = NULL;
        failure->statement =
            culprit != NULL ? (Bytes){sql.data + culprit->span.offset, culprit->span.length} : sql;
        failure->is_query =
            culprit != NULL && culprit->kind == AST_SELECT && err->kind == ERROR_STATEMENT;
    }
    arena_free(&tree);
    return status;
}
