#include "server/snapshot.h"

#include <strings.h>

#include "base/suggest.h"
#include "runtime/formats/format.h"
#include "runtime/functions/functions.h"
#include "runtime/plugins/plugins.h"
#include "server/entries.h"

Snapshot *snapshot_new(void)
{
    Snapshot *snapshot = MEMORY_NEW(Snapshot);
    atomic_init(&snapshot->references, 1);
    snapshot->accepted_offset = -1;
    FunctionList native = plugins_functions();
    for (size_t i = 0; i < native.count; i++)
        VECTOR_PUSH(&snapshot->functions, native.items[i]);
    return snapshot;
}

Snapshot *snapshot_retain(Snapshot *snapshot)
{
    atomic_fetch_add(&snapshot->references, 1);
    return snapshot;
}

void snapshot_release(Snapshot *snapshot)
{
    if (snapshot == NULL || atomic_fetch_sub(&snapshot->references, 1) > 1)
        return;
    for (size_t i = 0; i < snapshot->entries.count; i++)
        entry_release(snapshot->entries.items[i]);
    VECTOR_FREE(&snapshot->entries);
    VECTOR_FREE(&snapshot->paused);
    VECTOR_FREE(&snapshot->types);
    VECTOR_FREE(&snapshot->functions);
    VECTOR_FREE(&snapshot->sources);
    VECTOR_FREE(&snapshot->queries);
    VECTOR_FREE(&snapshot->planner_sources);
    schema_book_release(snapshot->schemas);
    free(snapshot);
}

Entry *snapshot_source_entry(const Snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        if (strcmp(snapshot->sources.items[i]->source->name, name) == 0)
            return snapshot->sources.items[i];
    }
    return NULL;
}

Entry *snapshot_query_entry(const Snapshot *snapshot, const char *query_id)
{
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        if (strcasecmp(entry_query_id(snapshot->queries.items[i]), query_id) == 0)
            return snapshot->queries.items[i];
    }
    return NULL;
}

const CustomType *snapshot_find_type(const Snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->types.count; i++) {
        if (strcasecmp(snapshot->types.items[i].name, name) == 0)
            return &snapshot->types.items[i];
    }
    return NULL;
}

Status snapshot_require_query(const Snapshot *snapshot, const AstName *query_id, Entry **entry,
                              Error *err)
{
    *entry = snapshot_query_entry(snapshot, query_id->text);
    if (*entry != NULL)
        return STATUS_OK;
    Suggestion suggestion = {.typed = query_id->text};
    for (size_t i = 0; i < snapshot->queries.count; i++)
        suggestion_offer(&suggestion, entry_query_id(snapshot->queries.items[i]));
    error_fill(err, ERROR_STATEMENT, query_id->span, "there is no persistent query with the id %s",
               query_id->text);
    error_fill_hint(err, "SHOW QUERIES lists the ids.");
    return suggestion_hint(&suggestion, err);
}

const Source *snapshot_find_source(const Snapshot *snapshot, const char *name)
{
    const Entry *entry = snapshot_source_entry(snapshot, name);
    return entry != NULL ? entry->source : NULL;
}

const Source *snapshot_find_source_on_topic(const Snapshot *snapshot, const char *topic)
{
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        const Source *source = snapshot->sources.items[i]->source;
        if (strcmp(source->topic, topic) == 0)
            return source;
    }
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        const Source *source = snapshot->sources.items[i]->source;
        if (topic_set_has(&source->topic_set, topic))
            return source;
    }
    return NULL;
}

Status snapshot_parse(const Snapshot *snapshot, const Settings *settings, SqlPiece piece,
                      Arena *arena, const AstStatement **statement, Error *err)
{
    SqlDefinitions definitions = {settings, snapshot->types.items, snapshot->types.count};
    return parse_piece(piece, definitions, arena, statement, err);
}

Planner snapshot_planner(const Snapshot *snapshot, const Settings *settings, Arena *arena)
{
    FunctionTable *functions = ARENA_NEW(arena, FunctionTable);
    *functions = *functions_built_in();
    functions->declared = snapshot->functions;
    functions->uses = ARENA_NEW(arena, FunctionUses);
    functions->uses->arena = arena;
    functions->collect_list_limit = (size_t)settings_number(settings, SETTING_COLLECT_LIST_LIMIT);
    functions->collect_set_limit = (size_t)settings_number(settings, SETTING_COLLECT_SET_LIMIT);
    const char *value_format = settings_text(settings, SETTING_DEFAULT_VALUE_FORMAT);
    return (Planner){
        .sources = snapshot->planner_sources.items,
        .source_count = snapshot->planner_sources.count,
        .functions = functions,
        .formats = formats_built_in(),
        .default_key_format = settings_text(settings, SETTING_DEFAULT_KEY_FORMAT),
        .default_value_format = value_format[0] != '\0' ? value_format : NULL,
        .sink_topic_prefix = settings_text(settings, SETTING_SINK_TOPIC_PREFIX),
        .unwrap_single_values =
            strcmp(settings_text(settings, SETTING_WRAP_SINGLE_VALUES), "false") == 0,
        .fail_on_bad_timestamp = settings_flag(settings, SETTING_FAIL_ON_BAD_TIMESTAMP),
    };
}
