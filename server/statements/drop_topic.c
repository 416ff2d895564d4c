/* drop_topic.c: DROP TOPIC. CASCADE is one command, after which the topic is deleted. */
#include "planner/refusal.h"
#include "runtime/letters/letters.h"
#include "server/dependants.h"
#include "server/statements/drop.h"
#include "server/statements/handlers.h"
#include "server/statements/topic_statement.h"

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
static Status check_no_letters(Execution *execution, const EntryList *dependants, Error *err)
{
    AstName name = execution->statement->name;
    const EntryList *queries = &execution->snapshot->queries;
    for (size_t i = 0; i < queries->count; i++) {
        const Entry *query = queries->items[i];
        if (!entry_list_contains(dependants, query) &&
            has_dead_letter_topic(execution, query, name.text))
            return refuse(
                err, name.span, "End that query first.",
                "cannot drop the topic '%s', because query %s puts its dead letters there",
                name.text, entry_query_id(query));
    }
    return STATUS_OK;
}

static const char *list_dependants(Execution *execution, const EntryList *dependants)
{
    Buffer list = {0};
    for (size_t i = 0; i < dependants->count; i++) {
        const Entry *entry = dependants->items[i];
        if (entry_list_contains(&execution->snapshot->queries, entry))
            buffer_append_format(&list, "%squery %s", list.length > 0 ? ", " : "",
                                 entry_query_id(entry));
    }
    for (size_t i = 0; i < dependants->count; i++) {
        const Source *source = dependants->items[i]->source;
        if (source != NULL)
            buffer_append_format(&list, "%s%s %s", list.length > 0 ? ", " : "",
                                 source_kind_name(source->kind), source->name);
    }
    const char *text = arena_copy_text(&execution->arena, buffer_text(&list));
    buffer_free(&list);
    return text;
}

static Status drop_with(Execution *execution, const EntryList *dependants, Error *err)
{
    const char *topic = execution->statement->name.text;
    const char *removed = list_dependants(execution, dependants);
    CommandStatus answer = topic_statement_status(
        execution, "drop", arena_format(&execution->arena, "Topic dropped, after %s", removed));
    Command command = {.kind = COMMAND_DROP_CASCADE, .name = topic};
    TRY(drop_submit_and_clean_up(execution, &command, dependants->items, dependants->count, &answer,
                                 err));
    if (execution_delete_topic(execution, topic, err) != STATUS_OK)
        return error_wrap(err, "the topic remains, but these are gone: %s", removed);
    return STATUS_OK;
}

static Status refuse_in_use(AstName topic, const Entry *user, Error *err)
{
    if (user->source == NULL || !source_names_topic(user->source, topic.text))
        return refuse(
            err, topic.span,
            "TERMINATE that first, or add CASCADE to remove all that depends on the topic.",
            "cannot drop the topic '%s', because query %s has an END_OFFSET in it", topic.text,
            entry_query_id(user));
    return refuse(err, topic.span,
                  "Drop that first, or add CASCADE to remove all that depends on the topic.",
                  "cannot drop the topic '%s', because the %s %s uses it", topic.text,
                  source_kind_name(user->source->kind), user->source->name);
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
    EntryList dependants = dependants_find(execution->snapshot, name.text, &execution->arena);
    if (dependants.count > 0 && !statement->cascade)
        return refuse_in_use(name, dependants.items[0], err);
    TRY(check_no_letters(execution, &dependants, err));
    if (dependants.count > 0)
        return drop_with(execution, &dependants, err);
    TRY(execution_delete_topic(execution, name.text, err));
    topic_statement_answer(execution, "drop", "Topic dropped");
    return STATUS_OK;
}
