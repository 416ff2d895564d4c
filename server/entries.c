#include "server/entries.h"

#include "parser/parser.h"

Entry *entry_retain(Entry *entry)
{
    atomic_fetch_add(&entry->references, 1);
    return entry;
}

void entry_release(Entry *entry)
{
    if (atomic_fetch_sub(&entry->references, 1) > 1)
        return;
    arena_free(&entry->arena);
    free(entry);
}

bool entry_reads(const Entry *entry, const char *name)
{
    for (size_t i = 0; i < entry->plan->source_count; i++) {
        if (strcmp(entry->plan->sources[i]->name, name) == 0)
            return true;
    }
    return false;
}

bool entry_list_contains(const EntryList *list, const Entry *entry)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == entry)
            return true;
    }
    return false;
}

static Status plan_statement(const Planner *planner, const AstStatement *statement, Entry *entry,
                             Error *err)
{
    bool is_query = entry->command.kind == COMMAND_CREATE_QUERY;
    if (statement->kind != (is_query ? AST_CREATE_AS_SELECT : AST_CREATE_SOURCE))
        return error_set(err, ERROR_INTERNAL, "it is not the kind of statement that was expected");
    if (!is_query)
        return plan_create_source(planner, statement, &entry->arena, &entry->source, err);
    const char *resolved_sql;
    TRY(plan_create_as_select(planner, statement, &entry->arena, &entry->plan, &resolved_sql, err));
    entry->source = entry->plan->sink;
    return STATUS_OK;
}

static Status plan_entry(const Snapshot *snapshot, Entry *entry, Error *err)
{
    /* Resolved SQL leaves nothing to the settings, so any will do. */
    Settings *defaults = settings_new();
    Planner planner = snapshot_planner(snapshot, defaults);
    Arena tree = {0};
    const AstStatement *statement;
    Status status = parse_statement(bytes_of(entry->command.sql), &tree, &statement, err);
    if (status == STATUS_OK)
        status = plan_statement(&planner, statement, entry, err);
    arena_free(&tree);
    settings_free(defaults);
    if (status != STATUS_OK)
        return error_set(err, ERROR_INTERNAL, "cannot plan a resolved statement: %s: %s",
                         err->message, entry->command.sql);
    if (snapshot_source_entry(snapshot, entry->source->name) != NULL)
        return error_set(err, ERROR_EXISTS, "%s already exists", entry->source->name);
    return STATUS_OK;
}

/* `next` takes over a reference to the entry. */
static void add_entry(Snapshot *next, Entry *entry, bool has_query)
{
    VECTOR_PUSH(&next->sources, entry);
    VECTOR_PUSH(&next->planner_sources, entry->source);
    if (has_query)
        VECTOR_PUSH(&next->queries, entry);
}

static Status add_created(Snapshot *next, const Command *command, Error *err)
{
    Entry *entry = MEMORY_NEW(Entry);
    atomic_init(&entry->references, 1);
    entry->command_offset = next->accepted_offset;
    /* The round trip is a deep copy. */
    Bytes encoded = bytes_of(command_encode(command, &entry->arena));
    if (command_decode(encoded, &entry->arena, &entry->command, err) != STATUS_OK ||
        plan_entry(next, entry, err) != STATUS_OK) {
        entry_release(entry);
        return STATUS_ERROR;
    }
    add_entry(next, entry, entry->plan != NULL);
    return STATUS_OK;
}

static Status check_unread(const Snapshot *snapshot, const char *name, Error *err)
{
    Buffer readers = {0};
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        const Entry *query = snapshot->queries.items[i];
        if (entry_reads(query, name))
            buffer_append_format(&readers, "%s%s (query %s)", readers.length > 0 ? ", " : "",
                                 query->source->name, entry_query_id(query));
    }
    if (readers.length == 0)
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0}, "cannot drop %s, because it is read by %s", name,
               buffer_text(&readers));
    buffer_free(&readers);
    return error_hint(err, "Drop what reads it, or TERMINATE those queries, first.");
}

static bool drops_source(const Command *command, const Entry *entry)
{
    return command->kind == COMMAND_DROP_SOURCE && strcmp(command->name, entry->source->name) == 0;
}

static bool ends_query(const Command *command, const Entry *entry)
{
    if (command->kind == COMMAND_TERMINATE)
        return strcmp(command->name, entry_query_id(entry)) == 0;
    return command->kind == COMMAND_TERMINATE_ALL;
}

static Status build_next(const Snapshot *current, const Command *command, Snapshot *next,
                         Error *err)
{
    if (command->kind == COMMAND_DROP_SOURCE)
        TRY(check_unread(current, command->name, err));
    for (size_t i = 0; i < current->sources.count; i++) {
        Entry *entry = current->sources.items[i];
        if (drops_source(command, entry))
            continue;
        bool has_query = entry_list_contains(&current->queries, entry);
        add_entry(next, entry_retain(entry), has_query && !ends_query(command, entry));
    }
    if (command->kind == COMMAND_CREATE_SOURCE || command->kind == COMMAND_CREATE_QUERY)
        return add_created(next, command, err);
    return STATUS_OK;
}

Status snapshot_apply(Snapshot **snapshot, const Command *command, int64_t offset, Error *err)
{
    Snapshot *next = snapshot_new();
    next->accepted_offset = offset;
    if (build_next(*snapshot, command, next, err) != STATUS_OK) {
        snapshot_release(next);
        return STATUS_ERROR;
    }
    snapshot_release(*snapshot);
    *snapshot = next;
    return STATUS_OK;
}

/* A source outlives its query, and may outlive what that query read. */
static Command declaration_of(const Entry *entry, Arena *arena)
{
    Buffer sql = {0};
    source_print(&sql, entry->source);
    Command declaration = entry->command;
    declaration.kind = COMMAND_CREATE_SOURCE;
    declaration.sql = arena_copy_text(arena, buffer_text(&sql));
    buffer_free(&sql);
    return declaration;
}

const CatalogRow *snapshot_to_rows(const Snapshot *snapshot, Arena *arena, size_t *count)
{
    *count = snapshot->sources.count;
    CatalogRow *rows = ARENA_ARRAY(arena, CatalogRow, *count);
    for (size_t i = 0; i < *count; i++) {
        const Entry *entry = snapshot->sources.items[i];
        bool has_query = entry_list_contains(&snapshot->queries, entry);
        Command command = has_query ? entry->command : declaration_of(entry, arena);
        rows[i] = (CatalogRow){
            .command_offset = entry->command_offset,
            .name = entry->source->name,
            .topic = entry->source->topic,
            .command = command_encode(&command, arena),
        };
    }
    return rows;
}

Status snapshot_from_catalog(const Catalog *catalog, Snapshot **snapshot, Error *err)
{
    Snapshot *restored = snapshot_new();
    Arena arena = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < catalog->row_count && status == STATUS_OK; i++) {
        Command command;
        status = command_decode(bytes_of(catalog->rows[i].command), &arena, &command, err);
        if (status == STATUS_OK)
            status = snapshot_apply(&restored, &command, catalog->rows[i].command_offset, err);
        arena_reset(&arena);
    }
    arena_free(&arena);
    if (status != STATUS_OK) {
        snapshot_release(restored);
        return STATUS_ERROR;
    }
    restored->accepted_offset = catalog->position.accepted_offset;
    *snapshot = restored;
    return STATUS_OK;
}
