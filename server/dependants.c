#include "server/dependants.h"

static void add_with_users(const Snapshot *snapshot, Entry *entry, Arena *arena, EntryList *found)
{
    if (entry_list_contains(found, entry))
        return;
    VECTOR_PUSH_IN(arena, found, entry);
    for (size_t i = 0; entry->source != NULL && i < snapshot->queries.count; i++) {
        if (entry_needs(snapshot->queries.items[i], entry->source))
            add_with_users(snapshot, snapshot->queries.items[i], arena, found);
    }
}

EntryList dependants_find(const Snapshot *snapshot, const char *topic, Arena *arena)
{
    EntryList found = {0};
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        if (source_names_topic(snapshot->sources.items[i]->source, topic))
            add_with_users(snapshot, snapshot->sources.items[i], arena, &found);
    }
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        if (bounds_end_topic(&snapshot->queries.items[i]->command.bounds, topic))
            add_with_users(snapshot, snapshot->queries.items[i], arena, &found);
    }
    return found;
}
