/* show_queries.c: SHOW QUERIES and EXPLAIN. */
#include <inttypes.h>

#include "server/cluster/peer_queries.h"
#include "server/document.h"
#include "server/names.h"
#include "server/query_options.h"
#include "server/statements/description.h"
#include "server/statements/handlers.h"
#include "server/statements/offsets.h"
#include "server/statements/recount.h"

static void put_printed(json_object *description, const char *name, const Plan *plan,
                        void (*print)(Buffer *out, const Plan *plan))
{
    Buffer text = {0};
    print(&text, plan);
    document_put_text(description, name, buffer_text(&text));
    buffer_free(&text);
}

static WindowKind window_kind_of(const PlanNode *node)
{
    if (!node->windowed)
        return WINDOW_NONE;
    if (node->kind == PLAN_SOURCE)
        return node->source.source->window_kind;
    if (node->kind == PLAN_AGGREGATE && node->aggregate.window.kind != WINDOW_NONE)
        return node->aggregate.window.kind;
    return window_kind_of(node->inputs[0]);
}

/* All of a description, as for a query that is not running. */
static void describe_plan(json_object *description, const char *id, const char *statement,
                          const Plan *plan)
{
    document_put_text(description, "id", id);
    document_put_text(description, "statementText", statement);
    document_put_text(description, "queryType",
                      plan->purpose == PLAN_PERSISTENT ? "PERSISTENT" : "PUSH");
    description_put_window(description, window_kind_of(plan_root(plan)));
    if (plan->purpose == PLAN_PERSISTENT)
        description_put_source_fields(description,
                                      plan->sink != NULL ? plan->sink : plan->sources[0]);
    else
        description_put_fields(description, plan->output);
    json_object *sources = document_put_array(description, "sources");
    for (size_t i = 0; i < plan->source_count; i++)
        document_append(sources, document_text(plan->sources[i]->name));
    json_object *sinks = document_put_array(description, "sinks");
    if (plan->sink != NULL)
        document_append(sinks, document_text(plan->sink->name));
    put_printed(description, "topology", plan, plan_print_stages);
    put_printed(description, "executionPlan", plan, plan_print_steps);
    document_put_object(description, "overriddenProperties");
    document_put_object(description, "ksqlHostQueryStatus");
    document_put_text(description, "consumerGroupId", "");
    document_put_text(description, "state", NULL);
    document_put_array(description, "queryErrors");
    document_put_array(description, "tasksMetadata");
}

static void put_overrides(json_object *description, const LogSetting *settings, size_t count)
{
    json_object *overrides = document_put_object(description, "overriddenProperties");
    for (size_t i = 0; i < count; i++)
        document_put_text(overrides, settings[i].name, settings[i].value);
}

static void put_state(const Engine *engine, json_object *description, const char *state)
{
    document_put_text(document_put_object(description, "ksqlHostQueryStatus"),
                      description_host(engine), state);
    document_put_text(description, "state", description_overall_state(state));
}

static void put_failure(json_object *description, const QueryStatus *status)
{
    if (status->failed_at_ms == 0)
        return;
    json_object *failure = document_append_object(document_put_array(description, "queryErrors"));
    ErrorKind kind = status->failure.kind;
    document_put_number(failure, "timestamp", status->failed_at_ms);
    document_put_text(failure, "errorMessage", error_text(&status->failure).text);
    document_put_text(failure, "type",
                      kind == ERROR_INTERNAL || kind == ERROR_UNAVAILABLE ? "SYSTEM" : "USER");
}

/* One item for each partition that is read, named after it. */
static void put_tasks(Execution *execution, json_object *description, const QueryStatus *status)
{
    size_t count;
    const PartitionProgress *progress = description_progress(execution, status, &count);
    json_object *tasks = document_put_array(description, "tasksMetadata");
    for (size_t i = 0; i < count; i++) {
        json_object *task = document_append_object(tasks);
        document_put_text(task, "taskId",
                          arena_format(&execution->arena, "%s-%" PRId32, progress[i].topic,
                                       progress[i].partition));
        document_put(task, "timeCurrentIdlingStarted", NULL);
        json_object *offsets = document_append_object(document_put_array(task, "topicOffsets"));
        json_object *place = document_put_object(offsets, "topicPartitionEntity");
        document_put_text(place, "topic", progress[i].topic);
        document_put_number(place, "partition", progress[i].partition);
        document_put_number(offsets, "endOffset", progress[i].end_offset);
        document_put_number(offsets, "committedOffset", progress[i].committed_offset);
    }
}

static void describe_persistent(Execution *execution, json_object *description, const Entry *entry)
{
    const Command *command = &entry->command;
    describe_plan(description, entry_query_id(entry), command->statement, entry->plan);
    put_overrides(description, command->settings, command->setting_count);
    document_put_text(description, "consumerGroupId", description_group_id(execution, entry));
    QueryStatus status = description_query_status(execution, entry);
    put_state(execution->engine, description, description_state_name(&status));
    put_failure(description, &status);
    description_put_recovery(description, &status);
    put_tasks(execution, description, &status);
}

typedef struct Listing {
    const Execution *execution;
    json_object *list;
} Listing;

static void list_push_query(void *context, const Result *result, const char *statement)
{
    const Listing *listing = context;
    if (!listing->execution->statement->extended) {
        description_append_push_query(listing->list, result->id, statement);
        return;
    }
    json_object *description = document_append_object(listing->list);
    describe_plan(description, result->id, statement, result->plan);
    put_state(listing->execution->engine, description, "RUNNING");
}

static void add_other_servers(Execution *execution, const char *sql)
{
    peer_queries_merge(execution->engine, execution->snapshot, execution->settings, sql,
                       execution->entity);
}

Status run_show_queries(Execution *execution, Error *err)
{
    (void)err;
    bool extended = execution->statement->extended;
    json_object *entity = execution_answer(execution, extended ? "query_descriptions" : "queries");
    json_object *list = document_put_array(entity, extended ? "queryDescriptions" : "queries");
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        if (extended)
            describe_persistent(execution, document_append_object(list), queries->items[i]);
        else
            description_append_persistent_query(execution, list, queries->items[i]);
    }
    push_queries_visit(execution->engine->push_queries, list_push_query,
                       &(Listing){execution, list});
    add_other_servers(execution, extended ? "SHOW QUERIES EXTENDED;" : "SHOW QUERIES;");
    return STATUS_OK;
}

static json_object *answer_description(Execution *execution)
{
    return document_put_object(execution_answer(execution, "queryDescription"), "queryDescription");
}

Status run_explain_query(Execution *execution, Error *err)
{
    Entry *entry;
    TRY(snapshot_require_query(execution->snapshot, &execution->statement->name, &entry, err));
    if (execution->rehearsal != NULL)
        return STATUS_OK;
    describe_persistent(execution, answer_description(execution), entry);
    add_other_servers(execution,
                      arena_format(&execution->arena, "EXPLAIN `%s`;", entry_query_id(entry)));
    return STATUS_OK;
}

Status run_explain_statement(Execution *execution, Error *err)
{
    const AstStatement *explained = execution->statement->explained;
    Arena *arena = &execution->arena;
    Planner planner = execution_planner(execution);
    int64_t number = execution->snapshot->accepted_offset + 1;
    const Plan *plan;
    const char *id;
    if (explained->kind == AST_SELECT) {
        TRY(plan_select(&planner, explained, arena, &plan, err));
        id = names_client_query(arena, plan);
    } else {
        Command command = {0};
        TRY(recount_plan_query(execution, explained, &command, &plan, err));
        TRY(offsets_check_query(execution, explained, plan, err));
        const Source *created = explained->kind == AST_INSERT_SELECT ? NULL : plan->sink;
        id = command.name != NULL ? command.name : names_persistent_query(arena, created, number);
    }
    json_object *description = answer_description(execution);
    describe_plan(description, id, explained->text, plan);
    size_t count;
    const LogSetting *overrides =
        query_overrides(execution->settings, execution->engine->settings, arena, &count);
    put_overrides(description, overrides, count);
    return STATUS_OK;
}
