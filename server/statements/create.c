/* create.c: CREATE STREAM and CREATE TABLE, on a topic or AS SELECT, and INSERT INTO ... SELECT. */
#include <strings.h>

#include "server/document.h"
#include "server/error_settings.h"
#include "server/names.h"
#include "server/query_options.h"
#include "server/statements/feedback.h"
#include "server/statements/handlers.h"
#include "server/statements/ingestion_time.h"
#include "server/statements/offsets.h"
#include "server/statements/recount.h"
#include "server/statements/replace.h"
#include "server/statements/source_topic.h"

enum {
    TEST_TOPIC_PARTITIONS = 4
};

static const char *statement_noun(const AstStatement *statement)
{
    return source_kind_name(statement->source_kind == AST_TABLE ? SOURCE_TABLE : SOURCE_STREAM);
}

static Status answer_name_taken(Execution *execution, const Source *holder, Error *err)
{
    const AstStatement *statement = execution->statement;
    if (!statement->if_not_exists) {
        error_fill(err, ERROR_STATEMENT, statement->name.span, "a %s named %s already exists",
                   source_kind_name(holder->kind), holder->name);
        return error_hint(
            err, "DROP it first, choose another name, or add OR REPLACE or IF NOT EXISTS.");
    }
    /* ksqlDB's Java client looks for the first two words. */
    execution_answer_warning(
        execution,
        arena_format(&execution->arena,
                     "Cannot add %s `%s`: A %s with the same name already exists.",
                     statement_noun(statement), holder->name, source_kind_name(holder->kind)));
    return STATUS_OK;
}

static bool may_replace(const AstStatement *statement)
{
    return statement->or_replace && !statement->if_not_exists;
}

static Status check_or_replace(const Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    if (statement->or_replace && statement->read_only)
        return error_at(err, statement->name.span,
                        "OR REPLACE does not apply to a SOURCE %s, which is read-only",
                        statement_noun(statement));
    if (statement->or_replace && !settings_flag(execution->settings, SETTING_CREATE_OR_REPLACE))
        return error_at(err, statement->name.span, "CREATE OR REPLACE is turned off by %s",
                        setting_name(SETTING_CREATE_OR_REPLACE));
    return STATUS_OK;
}

static const char *command_id(Execution *execution, const Source *source)
{
    return arena_format(&execution->arena, "%s/`%s`/create", source_kind_name(source->kind),
                        source->name);
}

static bool gives_partitions(const AstStatement *statement)
{
    for (size_t i = 0; i < statement->properties.count; i++) {
        if (strcasecmp(statement->properties.items[i].name.text, "PARTITIONS") == 0)
            return true;
    }
    return false;
}

/* In a SQL test, a source's topic is taken to exist. */
static Status describe_test_topic(void *execution, const char *topic, TopicShape *shape, Error *err)
{
    TRY(execution_describe_topic(execution, topic, shape, err));
    if (shape->partitions == 0)
        *shape = (TopicShape){.partitions = TEST_TOPIC_PARTITIONS};
    return STATUS_OK;
}

/* Completes a command that has its SQL, and the query's id if the statement chose one. `created` is
 * the source that comes with the query, if there is one. */
static Status prepare_query(Execution *execution, const Plan *plan, const Source *created,
                            Command *command, Error *err)
{
    Arena *arena = &execution->arena;
    Engine *engine = execution->engine;
    size_t limit = (size_t)settings_number(engine->settings, SETTING_MAX_PERSISTENT_QUERIES);
    if (execution->snapshot->queries.count >= limit) {
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "the service has reached its limit of %zu persistent queries", limit);
        return error_hint(err, "TERMINATE one, or raise %s.",
                          setting_name(SETTING_MAX_PERSISTENT_QUERIES));
    }
    command->kind = COMMAND_CREATE_QUERY;
    if (command->name == NULL)
        command->name =
            names_persistent_query(arena, created, execution->snapshot->accepted_offset + 1);
    command->plan_version = PLAN_VERSION;
    command->incarnation = names_random_id();
    command->settings =
        query_overrides(execution->settings, engine->settings, arena, &command->setting_count);
    TRY(error_settings_add_properties(execution->statement, plan, arena, command, err));
    return offsets_settle_query(execution, plan, command, err);
}

static Status submit_declaration(Execution *execution, const Planner *planner, const Source *source,
                                 const char *sql, CommandStatus *status, Error *err)
{
    TopicSet topics = source_topics(source);
    for (size_t i = 0; i < topics.name_count; i++)
        TRY(source_topic_ensure(
            execution, source_on_topic(source, topics.names[i], &execution->arena), NULL, err));
    Command command = {
        .kind = COMMAND_CREATE_SOURCE,
        /* A manifest knows its statements again by their text. */
        .statement = execution->manifest != NULL ? execution->statement->text : sql,
        .sql = sql,
        .replaces = snapshot_find_source(execution->snapshot, source->name) != NULL,
    };
    if (source->read_only && source->kind == SOURCE_TABLE) {
        const Plan *plan = plan_source_table(planner, source, &execution->arena);
        TRY(prepare_query(execution, plan, source, &command, err));
        status->query_id = command.name;
    }
    return execution_submit(execution, &command, &status->sequence_number, err);
}

Status create_or_replace_source(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    Arena *arena = &execution->arena;
    Planner planner = execution_planner(execution);
    if (execution->engine->single_threaded && !gives_partitions(statement))
        planner.describe_topic = describe_test_topic;
    const Source *source;
    TRY(plan_create_source(&planner, statement, arena, &source, err));
    const Entry *holder = snapshot_source_entry(execution->snapshot, source->name);
    if (holder != NULL)
        TRY(replace_check_declaration(execution, holder, source, err));

    TRY(offsets_settle_source(execution, &source, err));
    TRY(ingestion_time_check(execution, source, err));

    const char *sql = source_sql(source, arena);
    CommandStatus status = {
        .command_id = command_id(execution, source),
        .message = source->kind == SOURCE_TABLE ? "Table created" : "Stream created",
        .sequence_number = execution->snapshot->accepted_offset,
    };
    /* A global table passes the check only if it stays as it is, but for its topic's shape. */
    if (holder == NULL ||
        (!source->is_global && strcmp(sql, source_sql(holder->source, arena)) != 0))
        TRY(submit_declaration(execution, &planner, source, sql, &status, err));
    execution_answer_status(execution, &status);
    document_put_text(execution->entity, "statementText", sql);
    return STATUS_OK;
}

Status run_create_source(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    TRY(check_or_replace(execution, err));
    const Source *holder = snapshot_find_source(execution->snapshot, statement->name.text);
    if (holder != NULL && !may_replace(statement))
        return answer_name_taken(execution, holder, err);
    return create_or_replace_source(execution, err);
}

static Status check_topics(Execution *execution, const Plan *plan, Error *err)
{
    for (size_t i = 0; i < plan->source_count; i++) {
        TopicShape shape;
        TRY(execution_describe_source_topic(execution, plan->sources[i], &shape, err));
        TRY(ingestion_time_check(execution, plan->sources[i], err));
    }
    TRY(feedback_check(execution, plan, err));
    return names_refuse_internal_topic(plan->sink->topic, "write to", err);
}

static Status submit_query(Execution *execution, const Plan *plan, Command *command, Error *err)
{
    command->statement = execution->statement->text;
    CommandStatus status = {
        .command_id = command_id(execution, plan->sink),
        .message = arena_format(&execution->arena, "Created query with ID %s", command->name),
        .query_id = command->name,
    };
    return execution_submit_and_answer(execution, command, status, err);
}

static Status upgrade_query(Execution *execution, const Entry *holder, Error *err)
{
    Command command;
    const Plan *plan;
    Upgrade upgrade;
    TRY(replace_plan_query(execution, holder, &command, &plan, &upgrade, err));
    TRY(offsets_settle_upgrade(execution, plan, &command, err));
    TRY(check_topics(execution, plan, err));
    TRY(source_topic_ensure(execution, plan->sink, plan, err));
    TRY(replace_await_columns(execution, holder, &upgrade, err));
    return submit_query(execution, plan, &command, err);
}

Status run_create_as_select(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    TRY(check_or_replace(execution, err));
    bool is_answered;
    TRY(source_topic_check_mode(execution, &is_answered, err));
    if (is_answered)
        return STATUS_OK;
    const Entry *holder = snapshot_source_entry(execution->snapshot, statement->name.text);
    if (holder != NULL && !may_replace(statement))
        return answer_name_taken(execution, holder->source, err);
    if (holder != NULL && entry_list_contains(&execution->snapshot->queries, holder))
        return upgrade_query(execution, holder, err);

    Command command = {.replaces = holder != NULL};
    const Plan *plan;
    TRY(recount_plan_query(execution, execution->statement, &command, &plan, err));
    if (holder != NULL)
        TRY(replace_check_sink(execution, holder, plan->sink, err));
    TRY(check_topics(execution, plan, err));
    TRY(prepare_query(execution, plan, plan->sink, &command, err));
    TRY(source_topic_ensure(execution, plan->sink, plan, err));
    return submit_query(execution, plan, &command, err);
}

Status run_insert_select(Execution *execution, Error *err)
{
    Command command = {0};
    const Plan *plan;
    TRY(recount_plan_query(execution, execution->statement, &command, &plan, err));
    TRY(check_topics(execution, plan, err));
    TopicShape shape;
    TRY(execution_describe_source_topic(execution, plan->sink, &shape, err));
    TRY(prepare_query(execution, plan, NULL, &command, err));
    return submit_query(execution, plan, &command, err);
}
