#include "server/command_statuses.h"

#include "base/thread.h"
#include "server/document.h"
#include "server/entries.h"

enum {
    REMEMBERED_COUNT = 1000
};

typedef struct Outcome {
    char *command_id; /* NULL in a place that has not been used. */
    char *message;
    char *query_id;
} Outcome;

struct CommandStatuses {
    Monitor monitor; /* Guards the rest. */
    Outcome ring[REMEMBERED_COUNT];
    size_t oldest;
};

CommandStatuses *command_statuses_new(void)
{
    CommandStatuses *statuses = MEMORY_NEW(CommandStatuses);
    monitor_init(&statuses->monitor);
    return statuses;
}

static void free_outcome(Outcome *outcome)
{
    free(outcome->command_id);
    free(outcome->message);
    free(outcome->query_id);
}

void command_statuses_free(CommandStatuses *statuses)
{
    for (size_t i = 0; i < REMEMBERED_COUNT; i++)
        free_outcome(&statuses->ring[i]);
    monitor_destroy(&statuses->monitor);
    free(statuses);
}

static char *copy_member(json_object *object, const char *name)
{
    const char *text = json_object_get_string(json_object_object_get(object, name));
    return text != NULL ? memory_copy_text(text) : NULL;
}

void command_statuses_note(CommandStatuses *statuses, json_object *entity)
{
    json_object *status = json_object_object_get(entity, "commandStatus");
    if (status == NULL)
        return;
    monitor_lock(&statuses->monitor);
    Outcome *outcome = &statuses->ring[statuses->oldest];
    free_outcome(outcome);
    *outcome = (Outcome){copy_member(entity, "commandId"), copy_member(status, "message"),
                         copy_member(status, "queryId")};
    statuses->oldest = (statuses->oldest + 1) % REMEMBERED_COUNT;
    monitor_unlock(&statuses->monitor);
}

static void put_success(json_object *list, const char *command_id, const char *message,
                        const char *query_id)
{
    json_object *status = document_put_object(list, command_id);
    document_put_text(status, "status", "SUCCESS");
    document_put_text(status, "message", message);
    document_put_text(status, "queryId", query_id);
}

static void put_creation(json_object *list, const Entry *entry, Arena *arena)
{
    const Source *source = entry->source;
    const char *query_id = entry->plan != NULL ? entry_query_id(entry) : NULL;
    const char *message = source->kind == SOURCE_TABLE ? "Table created" : "Stream created";
    if (query_id != NULL && !entry_keeps_source_table(entry))
        message = arena_format(arena, "Created query with ID %s", query_id);
    put_success(list,
                arena_format(arena, "%s/`%s`/create", source_kind_name(source->kind), source->name),
                message, query_id);
}

json_object *command_statuses_list(CommandStatuses *statuses, const Snapshot *snapshot)
{
    json_object *list = document_object();
    Arena arena = {0};
    for (size_t i = 0; i < snapshot->sources.count; i++)
        put_creation(list, snapshot->sources.items[i], &arena);
    for (size_t i = 0; i < snapshot->types.count; i++)
        put_success(list, arena_format(&arena, "type/%s/create", snapshot->types.items[i].name),
                    "Type created", NULL);
    arena_free(&arena);

    monitor_lock(&statuses->monitor);
    for (size_t i = 0; i < REMEMBERED_COUNT; i++) {
        const Outcome *outcome = &statuses->ring[(statuses->oldest + i) % REMEMBERED_COUNT];
        if (outcome->command_id != NULL)
            put_success(list, outcome->command_id, outcome->message, outcome->query_id);
    }
    monitor_unlock(&statuses->monitor);
    return list;
}
