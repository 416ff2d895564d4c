#include "server/entries.h"

#include <strings.h>

#include "base/logging.h"
#include "planner/typing.h"
#include "runtime/plugins/plugins.h"
#include "server/dependants.h"
#include "server/query_options.h"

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

bool entry_writes(const Entry *entry, const char *name)
{
    return entry->plan->sink != NULL && strcmp(entry->plan->sink->name, name) == 0;
}

bool entry_needs(const Entry *entry, const Source *source)
{
    return entry->source != source &&
           (entry_reads(entry, source->name) || entry_writes(entry, source->name));
}

bool entry_list_contains(const EntryList *list, const Entry *entry)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == entry)
            return true;
    }
    return false;
}

static bool carries(CommandKind kind, const AstStatement *statement)
{
    if (statement->kind == AST_CREATE_SOURCE) {
        bool has_query = statement->read_only && statement->source_kind == AST_TABLE;
        return kind == (has_query ? COMMAND_CREATE_QUERY : COMMAND_CREATE_SOURCE);
    }
    if (statement->kind == AST_CREATE_TYPE)
        return kind == COMMAND_CREATE_TYPE;
    if (statement->kind == AST_CREATE_FUNCTION)
        return kind == COMMAND_CREATE_FUNCTION;
    return kind == COMMAND_CREATE_QUERY &&
           (statement->kind == AST_CREATE_AS_SELECT || statement->kind == AST_INSERT_SELECT);
}

/* Its body is checked where it is called, since it may call a function that comes later. */
static Status declare_function(const AstStatement *statement, Entry *entry, Error *err)
{
    const FunctionDef *written; /* It borrows from the statement. */
    TRY(declared_function_from_statement(statement, &entry->arena, &written, err));
    FunctionDef *function;
    DeclaredFunction *declared;
    TRY(declared_function_new(&written->declared->declaration, &entry->arena, &function, &declared,
                              err));
    entry->function = function;
    const FunctionDef *hidden = plugins_find_function(function->name);
    if (hidden != NULL)
        LOG_WARNING("the SQL function %s hides that of the plug-in '%s' until it is dropped",
                    function->name, hidden->declared->declaration.plugin);
    return STATUS_OK;
}

static Status plan_statement(const Planner *planner, const AstStatement *statement, Entry *entry,
                             Error *err)
{
    if (!carries(entry->command.kind, statement))
        return error_set(err, ERROR_INTERNAL, "it is not the kind of statement that was expected");
    Arena *arena = &entry->arena;
    const char *resolved_sql;
    const char *query_id;
    switch (statement->kind) {
    case AST_CREATE_TYPE:
        entry->type.name = arena_copy_text(arena, statement->name.text);
        return typer_resolve_type(arena, statement->type, &entry->type.type, err);
    case AST_CREATE_FUNCTION:
        return declare_function(statement, entry, err);
    case AST_CREATE_SOURCE:
        TRY(plan_create_source(planner, statement, arena, &entry->source, err));
        if (entry->command.kind == COMMAND_CREATE_QUERY)
            entry->plan = plan_source_table(planner, entry->source, arena);
        return STATUS_OK;
    case AST_CREATE_AS_SELECT:
        TRY(plan_create_as_select(planner, statement, arena, &entry->plan, &resolved_sql, err));
        entry->source = entry->plan->sink;
        return STATUS_OK;
    default:
        return plan_insert_select(planner, statement, arena, &entry->plan, &resolved_sql, &query_id,
                                  err);
    }
}

/* Puts the sources that the query was made with ahead of those that have replaced them. */
static Status recall_former_sources(const Command *command, Planner *planner, Arena *arena,
                                    Error *err)
{
    size_t count = command->former_source_count;
    if (count == 0)
        return STATUS_OK;
    const Source **sources = ARENA_ARRAY(arena, const Source *, count + planner->source_count);
    for (size_t i = 0; i < count; i++) {
        const AstStatement *statement;
        TRY(parse_statement(bytes_of(command->former_sources[i]), arena, &statement, err));
        TRY(plan_create_source(planner, statement, arena, &sources[i], err));
    }
    for (size_t i = 0; i < planner->source_count; i++)
        sources[count + i] = planner->sources[i];
    planner->sources = sources;
    planner->source_count += count;
    return STATUS_OK;
}

static Status plan_command(Planner planner, Entry *entry, Arena *tree, Error *err)
{
    const Command *command = &entry->command;
    planner.plan_version = command->plan_version;
    planner.layout = command->layout;
    TRY(command_functions_pin(command->functions, &entry->arena, &planner.functions,
                              &entry->obstacle, err));
    entry->functions = planner.functions;
    TRY(recall_former_sources(command, &planner, tree, err));
    TRY(command_schemas_lend_writers(&command->schemas, &entry->arena, &planner, err));
    const AstStatement *statement;
    TRY(parse_statement(bytes_of(command->sql), tree, &statement, err));
    return plan_statement(&planner, statement, entry, err);
}

/* The command holds all that the plan depends on, so this server's own settings have no say. */
static Status plan_entry(const Snapshot *snapshot, Entry *entry, Error *err)
{
    const Command *command = &entry->command;
    Settings *settings = settings_new();
    Arena tree = {0};
    Status status = query_apply_overrides(settings, command->settings, command->setting_count, err);
    if (status == STATUS_OK)
        status = plan_command(snapshot_planner(snapshot, settings, &tree), entry, &tree, err);
    arena_free(&tree);
    settings_free(settings);
    if (status != STATUS_OK)
        return error_set(err, ERROR_INTERNAL, "cannot plan a resolved statement: %s: %s",
                         err->message, command->sql);
    return STATUS_OK;
}

static Status check_replaceable(const Snapshot *snapshot, const Entry *entry, Error *err)
{
    const Entry *old =
        entry->source != NULL ? snapshot_source_entry(snapshot, entry->source->name) : NULL;
    if (old == NULL)
        return error_set(err, ERROR_INTERNAL, "there is nothing for it to replace");
    if (entry_list_contains(&snapshot->queries, old) &&
        (entry->plan == NULL || entry->command.incarnation != old->command.incarnation))
        return error_set(err, ERROR_INTERNAL, "it would abandon the query %s", entry_query_id(old));
    return STATUS_OK;
}

static Status check_names_are_free(const Snapshot *snapshot, const Entry *entry, Error *err)
{
    const Entry *holder =
        entry->source != NULL ? snapshot_source_entry(snapshot, entry->source->name) : NULL;
    if (holder != NULL && !entry->command.replaces)
        return error_set(err, ERROR_EXISTS, "%s already exists", entry->source->name);
    if (entry->type.name != NULL && snapshot_find_type(snapshot, entry->type.name) != NULL)
        return error_set(err, ERROR_EXISTS, "the type %s already exists", entry->type.name);
    const Entry *namesake =
        entry->plan != NULL ? snapshot_query_entry(snapshot, entry_query_id(entry)) : NULL;
    if (namesake == NULL || namesake == holder)
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0}, "a query with the id %s already exists",
               entry_query_id(entry));
    return error_hint(err, "TERMINATE it first, or choose another QUERY_ID.");
}

/* `next` takes a reference to the entry, unless nothing is left of it. */
static void add_entry(Snapshot *next, Entry *entry, bool has_query, bool is_paused)
{
    if (entry->source == NULL && entry->type.name == NULL && entry->function == NULL && !has_query)
        return;
    VECTOR_PUSH(&next->entries, entry_retain(entry));
    if (entry->type.name != NULL)
        VECTOR_PUSH(&next->types, entry->type);
    if (entry->function != NULL)
        VECTOR_PUSH(&next->functions, entry->function);
    if (entry->source != NULL) {
        VECTOR_PUSH(&next->sources, entry);
        VECTOR_PUSH(&next->planner_sources, entry->source);
    }
    if (has_query)
        VECTOR_PUSH(&next->queries, entry);
    if (has_query && is_paused)
        VECTOR_PUSH(&next->paused, entry);
}

static Status fill_entry(const Snapshot *snapshot, const Command *command, Entry *entry, Error *err)
{
    /* The round trip is a deep copy. */
    Bytes encoded = bytes_of(command_encode(command, &entry->arena));
    TRY(command_decode(encoded, &entry->arena, &entry->command, err));
    entry->command.schemas.changes.count = 0; /* They outlive the entry, in the book. */
    TRY(plan_entry(snapshot, entry, err));
    if (command->replaces)
        TRY(check_replaceable(snapshot, entry, err));
    return check_names_are_free(snapshot, entry, err);
}

static void list_dependant(Buffer *list, const Entry *query, const char *name)
{
    buffer_append_text(list, list->length > 0 ? ", and " : "");
    if (entry_writes(query, name))
        buffer_append_format(list, "written by query %s", entry_query_id(query));
    else
        buffer_append_format(list, "read by %s (query %s)", query->plan->sink->name,
                             entry_query_id(query));
}

static Status check_unused(const Snapshot *snapshot, const char *name, Error *err)
{
    const Source *source = snapshot_find_source(snapshot, name);
    Buffer uses = {0};
    for (size_t i = 0; source != NULL && i < snapshot->queries.count; i++) {
        if (entry_needs(snapshot->queries.items[i], source))
            list_dependant(&uses, snapshot->queries.items[i], name);
    }
    if (uses.length == 0)
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, (Span){0}, "cannot drop %s, because it is %s", name,
               buffer_text(&uses));
    buffer_free(&uses);
    return error_hint(err, "Drop what reads it, or TERMINATE those queries, first.");
}

static bool drops(const Command *command, const Entry *entry)
{
    if (command->kind == COMMAND_DROP_FUNCTION || command->kind == COMMAND_CREATE_FUNCTION)
        return entry->function != NULL && strcasecmp(command->name, entry->function->name) == 0;
    if (command->kind == COMMAND_DROP_TYPE)
        return entry->type.name != NULL && strcasecmp(command->name, entry->type.name) == 0;
    return command->kind == COMMAND_DROP_SOURCE && entry->source != NULL &&
           strcmp(command->name, entry->source->name) == 0;
}

/* Whether the command is of the kind `one` and names the entry's query, or is of the kind `all`. */
static bool applies(const Command *command, CommandKind one, CommandKind all, const Entry *entry)
{
    return command->kind == all ||
           (command->kind == one && strcmp(command->name, entry_query_id(entry)) == 0);
}

static void carry_over(const Snapshot *current, const Command *command, Entry *entry,
                       Snapshot *next)
{
    if (!entry_list_contains(&current->queries, entry)) {
        add_entry(next, entry, false, false);
        return;
    }
    bool ends = applies(command, COMMAND_TERMINATE, COMMAND_TERMINATE_ALL, entry) &&
                !entry_keeps_source_table(entry);
    bool is_paused = entry_list_contains(&current->paused, entry)
                         ? !applies(command, COMMAND_RESUME, COMMAND_RESUME_ALL, entry)
                         : applies(command, COMMAND_PAUSE, COMMAND_PAUSE_ALL, entry);
    add_entry(next, entry, !ends, is_paused);
}

/* A replacement keeps the old entry's place in the order, and stays paused if that was. */
static void add_created(const Snapshot *current, Entry *created, Snapshot *next)
{
    const Command *command = &created->command;
    const Entry *old =
        command->replaces ? snapshot_source_entry(current, created->source->name) : NULL;
    created->command_offset = old != NULL ? old->command_offset : next->accepted_offset;
    for (size_t i = 0; i < current->entries.count; i++) {
        if (current->entries.items[i] == old)
            add_entry(next, created, created->plan != NULL,
                      entry_list_contains(&current->paused, old));
        else if (!drops(command, current->entries.items[i]))
            carry_over(current, command, current->entries.items[i], next);
    }
    if (old == NULL)
        add_entry(next, created, created->plan != NULL, command->starts_paused);
}

static Status create_entry(const Snapshot *current, const Command *command, Snapshot *next,
                           Error *err)
{
    Entry *entry = MEMORY_NEW(Entry);
    atomic_init(&entry->references, 1);
    Status status = fill_entry(current, command, entry, err);
    if (status == STATUS_OK)
        add_created(current, entry, next);
    entry_release(entry);
    return status;
}

static Status build_next(const Snapshot *current, const Command *command, Snapshot *next,
                         Error *err)
{
    if (command->kind == COMMAND_CREATE_SOURCE || command->kind == COMMAND_CREATE_QUERY ||
        command->kind == COMMAND_CREATE_TYPE || command->kind == COMMAND_CREATE_FUNCTION)
        return create_entry(current, command, next, err);
    if (command->kind == COMMAND_DROP_SOURCE)
        TRY(check_unused(current, command->name, err));
    Arena arena = {0};
    EntryList dependants = {0};
    if (command->kind == COMMAND_DROP_CASCADE)
        dependants = dependants_find(current, command->name, &arena);
    for (size_t i = 0; i < current->entries.count; i++) {
        Entry *entry = current->entries.items[i];
        if (!drops(command, entry) && !entry_list_contains(&dependants, entry))
            carry_over(current, command, entry, next);
    }
    arena_free(&arena);
    return STATUS_OK;
}

Status snapshot_apply(Snapshot **snapshot, const Command *command, int64_t offset, Error *err)
{
    Snapshot *next = snapshot_new();
    next->accepted_offset = offset;
    RegistrySchemas changes = command->schemas.changes;
    next->schemas = schema_book_extend((*snapshot)->schemas, changes.items, changes.count);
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
    Command declaration = entry->command;
    declaration.kind = COMMAND_CREATE_SOURCE;
    declaration.sql = source_sql(entry->source, arena);
    return declaration;
}

/* Whether the rows before the entry's own declare `source` as its query knows it. */
static bool is_declared_before(const Snapshot *snapshot, const Entry *entry, const Source *source,
                               Arena *arena)
{
    const Entry *now = snapshot_source_entry(snapshot, source->name);
    return now != NULL && now->command_offset < entry->command_offset &&
           strcmp(source_sql(now->source, arena), source_sql(source, arena)) == 0;
}

static Command query_of(const Snapshot *snapshot, const Entry *entry, Arena *arena)
{
    const Plan *plan = entry->plan;
    VECTOR(const char *) former = {0};
    for (size_t i = 0; i <= plan->source_count && !entry_keeps_source_table(entry); i++) {
        const Source *source = i < plan->source_count ? plan->sources[i] : plan->sink;
        if (source != entry->source && !is_declared_before(snapshot, entry, source, arena))
            VECTOR_PUSH_IN(arena, &former, source_sql(source, arena));
    }
    Command query = entry->command;
    query.starts_paused = entry_list_contains(&snapshot->paused, entry);
    query.former_sources = former.items;
    query.former_source_count = former.count;
    return query;
}

static CatalogRow row_of(const Snapshot *snapshot, const Entry *entry, Arena *arena)
{
    Command command = entry->command;
    if (entry_list_contains(&snapshot->queries, entry))
        command = query_of(snapshot, entry, arena);
    else if (entry->plan != NULL)
        command = declaration_of(entry, arena);
    command.replaces = false;
    CatalogRow row = {entry->command_offset, entry->type.name, "", command_encode(&command, arena)};
    if (entry->source != NULL) {
        row.name = entry->source->name;
        row.topic = entry->source->topic;
    } else if (entry->plan != NULL) {
        row.name = entry_query_id(entry);
        row.topic = entry->plan->sink->topic;
    } else if (entry->function != NULL) {
        row.name = entry->function->name;
    }
    return row;
}

/* The whole of the built-in registry, at an offset that no entry has. */
static CatalogRow row_of_schemas(const Snapshot *snapshot, Arena *arena)
{
    Command command = {.kind = COMMAND_CHANGE_SCHEMAS, .statement = ""};
    command.schemas.changes = schema_book_changes(snapshot->schemas, NULL, arena);
    return (CatalogRow){INT64_MAX, "", "", command_encode(&command, arena)};
}

const CatalogRow *snapshot_to_rows(const Snapshot *snapshot, Arena *arena, size_t *count)
{
    *count = snapshot->entries.count;
    CatalogRow *rows = ARENA_ARRAY(arena, CatalogRow, *count + 1);
    for (size_t i = 0; i < *count; i++)
        rows[i] = row_of(snapshot, snapshot->entries.items[i], arena);
    if (snapshot->schemas != NULL)
        rows[(*count)++] = row_of_schemas(snapshot, arena);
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
