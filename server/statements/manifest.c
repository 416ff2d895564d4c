#include "server/statements/manifest.h"

#include "parser/print.h"

/* The same whatever the statement's spacing, comments and letter case. */
static const char *plain_form(const AstStatement *statement, Arena *arena)
{
    Buffer sql = {0};
    ast_print_statement(&sql, statement);
    const char *form = arena_copy_text(arena, buffer_text(&sql));
    buffer_free(&sql);
    return form;
}

/* NULL if it makes no entry in the catalog. */
static const char *subject_of(const AstStatement *statement, Arena *arena)
{
    switch (statement->kind) {
    case AST_CREATE_SOURCE:
    case AST_CREATE_AS_SELECT:
        return arena_format(arena, "source %s", statement->name.text);
    case AST_CREATE_TYPE:
        return arena_format(arena, "type %s", statement->name.text);
    case AST_CREATE_FUNCTION:
        return arena_format(arena, "function %s", statement->name.text);
    case AST_INSERT_SELECT:
        return plain_form(statement, arena);
    default:
        return NULL;
    }
}

/* The statement that made the entry, or NULL if a type that it names has since been dropped. */
static const AstStatement *origin_of(const Entry *entry, const Snapshot *snapshot, Arena *arena)
{
    SqlDefinitions definitions = {NULL, snapshot->types.items, snapshot->types.count};
    const AstStatement *statement;
    Error ignored;
    Status status = parse_piece(sql_piece_of(bytes_of(entry->command.statement)), definitions,
                                arena, &statement, &ignored);
    return status == STATUS_OK ? statement : NULL;
}

static bool catalog_holds(const Snapshot *snapshot, const AstStatement *statement)
{
    Arena arena = {0};
    const char *form = plain_form(statement, &arena);
    bool is_held = false;
    for (size_t i = 0; i < snapshot->entries.count && !is_held; i++) {
        const Entry *entry = snapshot->entries.items[i];
        bool is_terminated = entry->plan != NULL && !entry_list_contains(&snapshot->queries, entry);
        const AstStatement *origin = is_terminated ? NULL : origin_of(entry, snapshot, &arena);
        is_held = origin != NULL && strcmp(plain_form(origin, &arena), form) == 0;
    }
    arena_free(&arena);
    return is_held;
}

static const ManifestItem *find_item(const Manifest *manifest, const char *subject)
{
    for (size_t i = 0; i < manifest->items.count; i++) {
        if (strcmp(manifest->items.items[i].subject, subject) == 0)
            return &manifest->items.items[i];
    }
    return NULL;
}

/* Two definitions of one thing would undo each other at every start. */
static Status add_item(Manifest *manifest, const char *subject, Span span, Error *err)
{
    const ManifestItem *earlier = find_item(manifest, subject);
    if (earlier != NULL) {
        error_fill(err, ERROR_STATEMENT, span, "line %u already defines this", earlier->line);
        return error_hint(err, "Keep only the definition that is to hold.");
    }
    ManifestItem item = {arena_copy_text(&manifest->arena, subject), span.line};
    VECTOR_PUSH_IN(&manifest->arena, &manifest->items, item);
    return STATUS_OK;
}

static Status screen_other(Execution *execution, Error *err)
{
    const AstStatement *statement = execution->statement;
    switch (statement->kind) {
    case AST_SET:
    case AST_UNSET:
    case AST_DEFINE:
    case AST_UNDEFINE:
        return STATUS_OK;
    case AST_CREATE_TOPIC: {
        AstStatement *lenient = ARENA_ARRAY(&execution->arena, AstStatement, 1);
        *lenient = *statement;
        lenient->if_not_exists = true;
        execution->statement = lenient;
        return STATUS_OK;
    }
    default:
        error_fill(err, ERROR_STATEMENT, statement->span,
                   "a queries file runs at every start, so it holds only CREATE, INSERT INTO ... "
                   "SELECT, SET, UNSET, DEFINE and UNDEFINE");
        return error_hint(err, "Run this statement with `weir shell`.");
    }
}

Status manifest_screen(Execution *execution, bool *is_done, Error *err)
{
    const AstStatement *statement = execution->statement;
    const char *subject = subject_of(statement, &execution->arena);
    *is_done = subject != NULL && catalog_holds(execution->snapshot, statement);
    if (subject == NULL)
        return screen_other(execution, err);
    if (execution->rehearsal == NULL)
        return STATUS_OK;
    return add_item(execution->manifest, subject, statement->span, err);
}

Status manifest_check_queries(Manifest *manifest, const Snapshot *snapshot, Error *err)
{
    Arena *arena = &manifest->arena;
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        const Entry *query = snapshot->queries.items[i];
        const AstStatement *origin = origin_of(query, snapshot, arena);
        const char *subject = origin != NULL ? subject_of(origin, arena) : NULL;
        if (subject != NULL && find_item(manifest, subject) != NULL)
            continue;
        error_fill(err, ERROR_STATEMENT, (Span){0},
                   "the service has the query %s, which the file does not: %s",
                   entry_query_id(query), query->command.statement);
        return error_hint(err,
                          "Put that statement in the file, or start once without the file and "
                          "%s.",
                          entry_keeps_source_table(query) ? "DROP its table" : "TERMINATE it");
    }
    return STATUS_OK;
}
