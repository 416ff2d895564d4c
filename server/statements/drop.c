/* drop.c: DROP and TERMINATE, and the clean-up that falls to the server that sent them. */
#include "server/statements/drop.h"

#include "base/clock.h"
#include "base/logging.h"
#include "server/cluster/peer_queries.h"
#include "server/document.h"
#include "server/names.h"
#include "server/statements/description.h"
#include "server/statements/handlers.h"
#include "server/statements/registration.h"

enum {
    /* Longer than a group keeps a member that has failed. */
    EMPTY_GROUP_PATIENCE_MS = 12000,
    EMPTY_GROUP_POLL_MS = 20,
};

/* A server that still ran the query would create its internal topics again. */
static void await_other_servers(Execution *execution, const Entry *entry)
{
    Engine *engine = execution->engine;
    const char *name = description_group_id(execution, entry);
    int64_t deadline_ms = clock_monotonic_ms() + EMPTY_GROUP_PATIENCE_MS;
    bool has_members = cluster_has_had_peers(engine->cluster);
    while (has_members && clock_monotonic_ms() < deadline_ms) {
        Arena arena = {0};
        LogGroup group;
        Error ignored; /* Deleting will fail in the same way. */
        has_members =
            log_describe_group(engine->log, name, &arena, &group, &ignored) == STATUS_OK &&
            group.members.count > 0;
        arena_free(&arena);
        if (has_members)
            clock_sleep_ms(EMPTY_GROUP_POLL_MS);
    }
}

static void delete_internal_topics(Execution *execution, const Entry *entry,
                                   const RunningQuery *running)
{
    Query *query = running_query_handle(running);
    query_stop(query);
    await_other_servers(execution, entry);
    Error err;
    if (query_delete_topics(query, &err) == STATUS_OK)
        return;
    error_fill_context(&err,
                       "query %s has ended, but some of its internal topics or its group remain",
                       entry_query_id(entry));
    LOG_WARNING("%s", err.message);
    execution_warn(execution, err.message);
}

/* The queries are held from before, since the command takes them off the list of those that run. */
Status drop_submit_and_clean_up(Execution *execution, Command *command, Entry *const *entries,
                                size_t count, const CommandStatus *answer, Error *err)
{
    RunningQuery **running = ARENA_ARRAY(&execution->arena, RunningQuery *, count);
    for (size_t i = 0; i < count && execution->rehearsal == NULL; i++)
        running[i] = queries_find(execution->engine->queries, entries[i]);

    command->statement = execution->statement->text;
    Status status = execution_submit_and_answer(execution, command, *answer, err);
    for (size_t i = 0; i < count; i++) {
        if (running[i] == NULL)
            continue;
        if (status == STATUS_OK)
            delete_internal_topics(execution, entries[i], running[i]);
        running_query_release(running[i]);
    }
    return status;
}

static Status check_topic_is_its_alone(const Snapshot *snapshot, const Source *source, Error *err)
{
    TRY(names_refuse_internal_topic(source->topic, "delete", err));
    if (source_has_topic_set(source)) {
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "cannot delete the topics of %s, because it reads a list or a pattern",
                   source->name);
        return error_hint(err, "Leave out DELETE TOPIC, and use DROP TOPIC for each.");
    }
    if (source->read_only) {
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "cannot delete the topic of the read-only %s %s", source_kind_name(source->kind),
                   source->name);
        return error_hint(err, "Leave out DELETE TOPIC.");
    }
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        const Source *other = snapshot->sources.items[i]->source;
        if (other == source || !source_names_topic(other, source->topic))
            continue;
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "cannot delete the topic '%s', because the %s %s uses it too", source->topic,
                   source_kind_name(other->kind), other->name);
        return error_hint(err, "Drop that first, or leave out DELETE TOPIC.");
    }
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        const Entry *query = snapshot->queries.items[i];
        /* One that reads this very source keeps it from being dropped at all. */
        if (!bounds_end_topic(&query->command.bounds, source->topic) ||
            entry_reads(query, source->name))
            continue;
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "cannot delete the topic '%s', because query %s has an END_OFFSET in it",
                   source->topic, entry_query_id(query));
        return error_hint(err, "TERMINATE that first, or leave out DELETE TOPIC.");
    }
    return STATUS_OK;
}

Status run_drop_source(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    const char *name = statement->name.text;
    Arena *arena = &execution->arena;
    SourceKind kind = statement->source_kind == AST_TABLE ? SOURCE_TABLE : SOURCE_STREAM;
    CommandStatus answer = {
        .command_id = arena_format(arena, "%s/%s/drop", source_kind_name(kind), name),
        .sequence_number = execution->snapshot->accepted_offset,
    };
    if (statement->if_exists && snapshot_find_source(execution->snapshot, name) == NULL) {
        answer.message = arena_format(arena, "Source `%s` does not exist.", name);
        execution_answer_status(execution, &answer);
        return STATUS_OK;
    }

    Entry *entry;
    TRY(execution_find_source(execution, &entry, err));
    const Source *source = entry->source;
    if (source->kind != kind) {
        error_fill(err, ERROR_STATEMENT, statement->name.span, "%s is a %s, not a %s", name,
                   source_kind_name(source->kind), source_kind_name(kind));
        return error_hint(err, "Use DROP %s.", names_source_keyword(source->kind));
    }
    if (statement->delete_topic) {
        TRY(check_topic_is_its_alone(execution->snapshot, source, err));
        TRY(registration_delete_built_in(execution, source, err));
    }

    answer.message =
        arena_format(arena, "Source `%s` (topic: %s) was dropped.", name, source->topic);
    Command command = {.kind = COMMAND_DROP_SOURCE, .name = name};
    TRY(drop_submit_and_clean_up(execution, &command, &entry, 1, &answer, err));
    if (statement->delete_topic &&
        execution_delete_topic(execution, source->topic, err) != STATUS_OK)
        return error_wrap(err, "%s was dropped, but its topic was not deleted", name);
    if (statement->delete_topic &&
        registration_delete_external(execution, source, err) != STATUS_OK)
        return error_wrap(err, "%s was dropped with its topic, but its subjects remain", name);
    return STATUS_OK;
}

/* False if no push query has the id. A rehearsal takes another server's on trust. */
static bool terminate_push_query(Execution *execution, const char *id)
{
    Engine *engine = execution->engine;
    bool may_be_elsewhere = names_is_client_query(id) && cluster_has_peers(engine->cluster);
    if (execution->rehearsal != NULL)
        return push_queries_contain(engine->push_queries, id) || may_be_elsewhere;
    Error not_found;
    if (!push_queries_end(engine->push_queries, id) &&
        (!may_be_elsewhere ||
         peer_queries_end(engine, execution->settings, id, &not_found) != STATUS_OK))
        return false;
    json_object *entity = execution_answer(execution, "terminate_query");
    document_put_text(entity, "queryId", id);
    document_put_flag(entity, "wasTerminated", true);
    return true;
}

static EntryList terminable_queries(Execution *execution)
{
    const EntryList *queries = &execution->snapshot->queries;
    EntryList terminable = {0};
    for (size_t i = 0; i < queries->count; i++) {
        if (!entry_keeps_source_table(queries->items[i]))
            VECTOR_PUSH_IN(&execution->arena, &terminable, queries->items[i]);
    }
    return terminable;
}

Status run_terminate(Execution *execution, Error *err)
{
    const AstName *id = &execution->statement->name;
    CommandStatus answer = {.command_id = "terminate/ALL/execute", .message = "Query terminated."};
    if (id->text == NULL) {
        EntryList all = terminable_queries(execution);
        Command command = {.kind = COMMAND_TERMINATE_ALL};
        return drop_submit_and_clean_up(execution, &command, all.items, all.count, &answer, err);
    }
    if (terminate_push_query(execution, id->text))
        return STATUS_OK;

    Entry *entry;
    TRY(snapshot_require_query(execution->snapshot, id, &entry, err));
    if (entry_keeps_source_table(entry)) {
        error_fill(err, ERROR_STATEMENT, id->span,
                   "cannot terminate %s, which keeps the SOURCE table %s queryable",
                   entry_query_id(entry), entry->source->name);
        return error_hint(err, "DROP the table to end its query.");
    }
    Command command = {.kind = COMMAND_TERMINATE, .name = entry_query_id(entry)};
    answer.command_id = arena_format(&execution->arena, "terminate/%s/execute", command.name);
    return drop_submit_and_clean_up(execution, &command, &entry, 1, &answer, err);
}
