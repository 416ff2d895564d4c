/* drop_topic.c: DROP TOPIC. CASCADE runs the TERMINATEs and DROPs that a user would, one by one. */
#include "planner/refusal.h"
#include "runtime/letters/letters.h"
#include "server/statements/handlers.h"
#include "server/statements/topic_statement.h"

typedef struct Dependants {
    EntryList sources;
    EntryList queries;
} Dependants;

static void add_source(Execution *execution, Entry *entry, Dependants *dependants)
{
    if (entry_list_contains(&dependants->sources, entry))
        return;
    VECTOR_PUSH_IN(&execution->arena, &dependants->sources, entry);
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        Entry *query = queries->items[i];
        if (!entry_needs(query, entry->source) || entry_list_contains(&dependants->queries, query))
            continue;
        VECTOR_PUSH_IN(&execution->arena, &dependants->queries, query);
        if (query->source != NULL)
            add_source(execution, query, dependants);
    }
}

/* The first source, if there is one, is on the topic itself. */
static Dependants find_dependants(Execution *execution, const char *topic)
{
    Dependants dependants = {0};
    const EntryList *sources = &execution->snapshot->sources;
    for (size_t i = 0; i < sources->count; i++) {
        if (source_names_topic(sources->items[i]->source, topic))
            add_source(execution, sources->items[i], &dependants);
    }
    return dependants;
}

static bool has_dead_letter_topic(Execution *execution, const Entry *query, const char *topic)
{
    RunningQuery *running = queries_find(execution->engine->queries, query);
    if (running == NULL)
        return false;
    bool has = strcmp(letters_topic(running_query_handle(running)), topic) == 0;
    running_query_release(running);
    return has;
}

/* A query remembers how far it has replayed its letters, by offset. */
static Status check_no_letters(Execution *execution, const Dependants *dependants, Error *err)
{
    AstName name = execution->statement->name;
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        const Entry *query = queries->items[i];
        if (!entry_list_contains(&dependants->queries, query) &&
            has_dead_letter_topic(execution, query, name.text))
            return refuse(
                err, name.span, "End that query first.",
                "cannot drop the topic '%s', because query %s puts its dead letters there",
                name.text, entry_query_id(query));
    }
    return STATUS_OK;
}

static Status remove_dependants(Execution *execution, const Dependants *dependants, Buffer *removed,
                                Error *err)
{
    AstStatement step = {.text = execution->statement->text, .if_exists = true};
    for (size_t i = 0; i < dependants->queries.count; i++) {
        step.kind = AST_TERMINATE;
        step.name.text = entry_query_id(dependants->queries.items[i]);
        TRY(execution_run_step(execution, &step, err));
        buffer_append_format(removed, "%squery %s", removed->length > 0 ? ", " : "",
                             step.name.text);
    }
    for (size_t i = 0; i < dependants->sources.count; i++) {
        const Source *source = dependants->sources.items[i]->source;
        step.kind = AST_DROP_SOURCE;
        step.source_kind = source->kind == SOURCE_TABLE ? AST_TABLE : AST_STREAM;
        step.name.text = source->name;
        TRY(execution_run_step(execution, &step, err));
        buffer_append_format(removed, "%s%s %s", removed->length > 0 ? ", " : "",
                             source_kind_name(source->kind), source->name);
    }
    return STATUS_OK;
}

static Status drop_with(Execution *execution, const Dependants *dependants, Error *err)
{
    Buffer removed = {0};
    Status status = remove_dependants(execution, dependants, &removed, err);
    if (status == STATUS_OK)
        status = execution_delete_topic(execution, execution->statement->name.text, err);
    if (status == STATUS_OK)
        topic_statement_answer(execution, "drop",
                               arena_format(&execution->arena, "Topic dropped%s%s",
                                            removed.length > 0 ? ", after " : "",
                                            buffer_text(&removed)));
    else if (removed.length > 0)
        error_fill_context(err, "the topic remains, but these are gone: %s", buffer_text(&removed));
    buffer_free(&removed);
    return status;
}

Status run_drop_topic(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    AstName name = statement->name;
    TRY(topic_statement_check_owner(execution, "drop", err));
    TopicShape shape;
    TRY(statement->if_exists ? execution_describe_topic(execution, name.text, &shape, err)
                             : topic_statement_find(execution, &shape, err));
    if (shape.partitions == 0) {
        topic_statement_answer(
            execution, "drop",
            arena_format(&execution->arena, "Topic `%s` does not exist.", name.text));
        return STATUS_OK;
    }
    Dependants dependants = find_dependants(execution, name.text);
    if (dependants.sources.count > 0 && !statement->cascade) {
        const Source *user = dependants.sources.items[0]->source;
        return refuse(err, name.span,
                      "Drop that first, or add CASCADE to remove all that depends on the topic.",
                      "cannot drop the topic '%s', because the %s %s uses it", name.text,
                      source_kind_name(user->kind), user->name);
    }
    TRY(check_no_letters(execution, &dependants, err));
    return drop_with(execution, &dependants, err);
}
