/* dispatch.c: takes a text of statements through parsing, rehearsal and execution. */
#include "base/clock.h"
#include "base/logging.h"
#include "parser/parser.h"
#include "server/cluster/peer_flush.h"
#include "server/document.h"
#include "server/statements/handlers.h"
#include "server/statements/manifest.h"
#include "server/statements/permission.h"

#define COMMAND_TIMEOUT_MS (30 * SECOND_MS)
#define DEFAULT_FLUSH_TIMEOUT_MS (2 * MINUTE_MS)

static Status run_flush(Execution *execution, Error *err)
{
    AstDuration timeout = execution->statement->timeout;
    int64_t timeout_ms = timeout.present ? timeout.ms : DEFAULT_FLUSH_TIMEOUT_MS;
    int64_t deadline_ms;
    if (__builtin_add_overflow(clock_monotonic_ms(), timeout_ms, &deadline_ms))
        deadline_ms = CLOCK_NEVER;
    PeerFlush flush;
    peer_flush_init(&flush, execution->engine, execution->snapshot, execution->settings);
    TRY(queries_flush(execution->engine->queries, FLUSH_ALL, &flush.peers, deadline_ms, err));
    TRY(peer_flush_own_tables(&flush, deadline_ms, err));
    execution_answer_status(execution, &(CommandStatus){
                                           .command_id = "flush/ALL/execute",
                                           .message = "Queries flushed.",
                                           .sequence_number = execution->snapshot->accepted_offset,
                                       });
    return STATUS_OK;
}

static Status refuse_query(Execution *execution, Error *err)
{
    error_fill(err, ERROR_STATEMENT, execution->statement->span,
               "a %s cannot be run among other statements",
               execution->statement->kind == AST_PRINT ? "PRINT" : "SELECT");
    return error_hint(err, "Send it on its own to /query or /query-stream.");
}

static Status refuse_assert(Execution *execution, Error *err)
{
    error_fill(err, ERROR_STATEMENT, execution->statement->span,
               "a server runs no ASSERT statements but ASSERT TOPIC and ASSERT SCHEMA");
    return error_hint(err, "Put it in a test script, and run that with `weir test`.");
}

static const struct {
    StatementHandler *run;
    bool needs_no_rehearsal; /* It cannot be wrong, and changes nothing that a later one sees. */
} handlers[] = {
    [AST_CREATE_SOURCE] = {.run = run_create_source},
    [AST_CREATE_AS_SELECT] = {.run = run_create_as_select},
    [AST_CREATE_TOPIC] = {.run = run_create_topic},
    [AST_CREATE_TYPE] = {.run = run_create_type},
    [AST_ALTER_SOURCE] = {.run = run_alter_source},
    [AST_SELECT] = {.run = refuse_query},
    [AST_PRINT] = {.run = refuse_query},
    [AST_INSERT_VALUES] = {.run = run_insert_values},
    [AST_INSERT_SELECT] = {.run = run_insert_select},
    [AST_DROP_TYPE] = {.run = run_drop_type},
    [AST_DROP_SOURCE] = {.run = run_drop_source},
    [AST_TERMINATE] = {.run = run_terminate},
    [AST_PAUSE] = {.run = run_pause_or_resume},
    [AST_RESUME] = {.run = run_pause_or_resume},
    [AST_FLUSH] = {.run = run_flush, .needs_no_rehearsal = true},
    [AST_SET] = {.run = run_set},
    [AST_UNSET] = {.run = run_set},
    [AST_DEFINE] = {.run = run_define},
    [AST_UNDEFINE] = {.run = run_undefine},
    [AST_SHOW_SOURCES] = {.run = run_show_sources, .needs_no_rehearsal = true},
    [AST_SHOW_QUERIES] = {.run = run_show_queries, .needs_no_rehearsal = true},
    [AST_SHOW_TOPICS] = {.run = run_show_topics, .needs_no_rehearsal = true},
    [AST_SHOW_FUNCTIONS] = {.run = run_show_functions, .needs_no_rehearsal = true},
    [AST_SHOW_PROPERTIES] = {.run = run_show_properties, .needs_no_rehearsal = true},
    [AST_SHOW_TYPES] = {.run = run_show_types, .needs_no_rehearsal = true},
    [AST_SHOW_VARIABLES] = {.run = run_show_variables, .needs_no_rehearsal = true},
    [AST_SHOW_DEAD_LETTERS] = {.run = run_show_dead_letters},
    [AST_REPLAY_DEAD_LETTERS] = {.run = run_replay_dead_letters},
    [AST_DESCRIBE_SOURCE] = {.run = run_describe_source},
    [AST_DESCRIBE_SOURCES] = {.run = run_describe_sources, .needs_no_rehearsal = true},
    [AST_DESCRIBE_FUNCTION] = {.run = run_describe_function},
    [AST_EXPLAIN_QUERY] = {.run = run_explain_query},
    [AST_EXPLAIN_STATEMENT] = {.run = run_explain_statement},
    [AST_CREATE_FUNCTION] = {.run = run_create_function},
    [AST_DROP_FUNCTION] = {.run = run_drop_function},
    [AST_DELETE] = {.run = run_delete},
    [AST_ALTER_TOPIC] = {.run = run_alter_topic},
    [AST_DROP_TOPIC] = {.run = run_drop_topic},
    [AST_DESCRIBE_TOPIC] = {.run = run_describe_topic},
    [AST_SHOW_CONSUMER_GROUPS] = {.run = run_show_consumer_groups, .needs_no_rehearsal = true},
    [AST_SHOW_LAG] = {.run = run_show_lag},
    [AST_ASSERT_TOPIC] = {.run = run_assert_topic},
    [AST_ASSERT_SCHEMA] = {.run = run_assert_schema},
    [AST_ASSERT_VALUES] = {.run = refuse_assert},
    [AST_ASSERT_NULL_VALUES] = {.run = refuse_assert},
    [AST_ASSERT_SOURCE] = {.run = refuse_assert},
    [AST_ASSERT_QUERY] = {.run = refuse_assert},
};

/* Releases the execution's snapshot and all else but the entity of a success, if that is wanted. */
static Status run_handler(Execution *execution, json_object **entity, Error *err)
{
    bool is_done = false;
    Status status = execution->manifest != NULL
                        ? manifest_screen(execution, &is_done, err)
                        : permission_check(execution->settings, execution->statement, err);
    if (status == STATUS_OK && !is_done)
        status = handlers[execution->statement->kind].run(execution, err);
    if (status == STATUS_OK && execution->rehearsal == NULL)
        command_statuses_note(execution->engine->statuses, execution->entity);
    if (status == STATUS_OK && entity != NULL)
        *entity = execution->entity;
    else
        json_object_put(execution->entity);
    built_in_registry_close(&execution->built_in);
    snapshot_release(execution->snapshot);
    arena_free(&execution->arena);
    return status;
}

static Status execute(Engine *engine, const AstStatement *statement, Settings *settings,
                      Manifest *manifest, json_object **entity, Error *err)
{
    int64_t deadline_ms = clock_monotonic_ms() + COMMAND_TIMEOUT_MS;
    bool has_created_topic = false;
    for (;;) {
        Execution execution = {engine,
                               statement,
                               settings,
                               .deadline_ms = deadline_ms,
                               .manifest = manifest,
                               .has_created_topic = has_created_topic};
        TRY(engine_snapshot(engine, &execution.snapshot, err));
        Status status = run_handler(&execution, entity, err);
        if (!execution.outdated || clock_monotonic_ms() >= deadline_ms)
            return status;
        has_created_topic = execution.has_created_topic;
    }
}

Status engine_execute_statement(Engine *engine, const AstStatement *statement, Settings *settings,
                                json_object **entity, Error *err)
{
    return execute(engine, statement, settings, NULL, entity, err);
}

/* One pass over a text. Each statement is parsed when its turn comes, since it may use the
 * variables and types of those before it. */
typedef struct Pass {
    Engine *engine;
    Settings *settings;
    Rehearsal *rehearsal; /* NULL when it runs for real. */
    Manifest *manifest;   /* NULL for a client's text. */
    DeclarationScope scope;
    json_object *entities;
    Arena tree;
} Pass;

static Status parse_in_pass(Pass *pass, SqlPiece piece, const AstStatement **statement, Error *err)
{
    Snapshot *snapshot;
    if (pass->rehearsal != NULL)
        snapshot = snapshot_retain(pass->rehearsal->snapshot);
    else
        TRY(engine_snapshot(pass->engine, &snapshot, err));
    arena_reset(&pass->tree);
    Status status = snapshot_parse(snapshot, pass->settings, piece, &pass->tree, statement, err);
    snapshot_release(snapshot);
    return status;
}

static Status rehearse(const Pass *pass, const AstStatement *statement, Error *err)
{
    if (handlers[statement->kind].needs_no_rehearsal && pass->manifest == NULL)
        return STATUS_OK;
    Execution execution = {pass->engine,
                           statement,
                           pass->settings,
                           pass->rehearsal,
                           .snapshot = snapshot_retain(pass->rehearsal->snapshot),
                           .manifest = pass->manifest};
    return run_handler(&execution, NULL, err);
}

static Status perform(const Pass *pass, const AstStatement *statement, Error *err)
{
    json_object *entity = NULL;
    TRY(execute(pass->engine, statement, pass->settings, pass->manifest, &entity, err));
    if (entity != NULL)
        document_append(pass->entities, entity);
    return STATUS_OK;
}

static Status take_statement(Pass *pass, SqlPiece piece, StatementFailure *failure)
{
    Error *err = &failure->error;
    failure->statement = piece.text;
    const AstStatement *statement;
    TRY(parse_in_pass(pass, piece, &statement, err));
    if ((pass->rehearsal != NULL ? rehearse : perform)(pass, statement, err) == STATUS_OK)
        return STATUS_OK;
    if (pass->manifest != NULL && err->span.line == 0)
        err->span = statement->span;
    failure->is_query =
        handlers[statement->kind].run == refuse_query && err->kind == ERROR_STATEMENT;
    failure->is_unmet = err->kind == ERROR_NOT_FOUND && (statement->kind == AST_ASSERT_TOPIC ||
                                                         statement->kind == AST_ASSERT_SCHEMA);
    return STATUS_ERROR;
}

static Status run_pass(Pass *pass, Bytes sql, const Settings *settings, StatementFailure *failure)
{
    pass->settings = settings_copy(settings);
    Status status = STATUS_OK;
    SqlPiece rest = sql_piece_of(sql);
    for (SqlPiece piece; status == STATUS_OK && sql_split(&rest, &piece) != SQL_SPLIT_END;)
        status = take_statement(pass, piece, failure);
    settings_free(pass->settings);
    arena_free(&pass->tree);
    return status;
}

static Status rehearse_all(Pass pass, Bytes sql, const Settings *settings,
                           StatementFailure *failure)
{
    Rehearsal rehearsal = {0};
    TRY(engine_snapshot(pass.engine, &rehearsal.snapshot, &failure->error));
    pass.rehearsal = &rehearsal;
    Status status = run_pass(&pass, sql, settings, failure);
    if (status == STATUS_OK && pass.scope == DECLARE_ALL_QUERIES)
        status = manifest_check_queries(pass.manifest, rehearsal.snapshot, &failure->error);
    snapshot_release(rehearsal.snapshot);
    arena_free(&rehearsal.arena);
    return status;
}

static bool has_several_statements(Bytes sql)
{
    SqlPiece rest = sql_piece_of(sql);
    SqlPiece piece;
    sql_split(&rest, &piece);
    return sql_split(&rest, &piece) != SQL_SPLIT_END;
}

Status engine_execute(Engine *engine, Bytes sql, const Settings *settings, json_object **entities,
                      StatementFailure *failure)
{
    *entities = NULL;
    failure->statement = sql;
    failure->is_query = false;
    failure->is_unmet = false;
    if (!settings_are_forwarded(settings))
        engine_catch_up(engine);
    /* A lone statement checks everything before it changes anything. */
    if (has_several_statements(sql))
        TRY(rehearse_all((Pass){engine}, sql, settings, failure));
    Pass pass = {engine, .entities = document_array()};
    if (run_pass(&pass, sql, settings, failure) != STATUS_OK) {
        json_object_put(pass.entities);
        return STATUS_ERROR;
    }
    *entities = pass.entities;
    return STATUS_OK;
}

static void log_warnings(json_object *entities)
{
    for (size_t i = 0; i < json_object_array_length(entities); i++) {
        json_object *warnings =
            json_object_object_get(json_object_array_get_idx(entities, i), "warnings");
        for (size_t j = 0; j < json_object_array_length(warnings); j++) {
            json_object *warning = json_object_array_get_idx(warnings, j);
            LOG_WARNING("%s", json_object_get_string(json_object_object_get(warning, "message")));
        }
    }
}

Status engine_declare(Engine *engine, Bytes sql, DeclarationScope scope, Error *err)
{
    Manifest manifest = {0};
    StatementFailure failure;
    Pass pass = {engine, .manifest = &manifest, .scope = scope, .entities = document_array()};
    engine_catch_up(engine);
    Status status = rehearse_all(pass, sql, engine->settings, &failure);
    if (status == STATUS_OK)
        status = run_pass(&pass, sql, engine->settings, &failure);
    if (status != STATUS_OK)
        *err = failure.error;
    log_warnings(pass.entities);
    json_object_put(pass.entities);
    arena_free(&manifest.arena);
    return status;
}
