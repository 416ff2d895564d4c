#include "server/built_in_registry.h"

#include <inttypes.h>

#include "runtime/formats/loaded_schema.h"

static Status find_id(Registry *registry, int32_t id, Arena *arena, RegistrySchema *schema,
                      Error *err)
{
    const RegistrySchema *found = schema_book_find_id(((BuiltInRegistry *)registry)->book, id);
    if (found != NULL) {
        *schema = registry_schema_copy(arena, found);
        return STATUS_OK;
    }
    error_fill(err, ERROR_NOT_FOUND, (Span){0}, "the built-in schema registry has no such id");
    return error_hint(err, "To use another registry, set ksql.schema.registry.url.");
}

static Status find_version(Registry *registry, const char *subject, int32_t version, Arena *arena,
                           RegistrySchema *schema, Error *err)
{
    const RegistrySchema *found =
        schema_book_find_version(((BuiltInRegistry *)registry)->book, subject, version);
    if (found == NULL)
        return error_set(err, ERROR_NOT_FOUND,
                         "the built-in schema registry has no such version of %s", subject);
    *schema = registry_schema_copy(arena, found);
    return STATUS_OK;
}

static void record_change(BuiltInRegistry *built_in, const RegistrySchema *change)
{
    SchemaBook *extended = schema_book_extend(built_in->book, change, 1);
    schema_book_release(built_in->book);
    built_in->book = extended;
}

/* What two registrations of one schema share. */
static const char *identity_of(const LoadedSchema *schema, Arena *arena)
{
    Buffer text = {0};
    schema->language->print_canonical(schema->parsed, &text);
    const RegistrySchema *root = &schema->parts.items[0];
    for (size_t i = 0; i < root->reference_count; i++)
        buffer_append_format(&text, "\n%s\n%s\n%" PRId32, root->references[i].name,
                             root->references[i].subject, root->references[i].version);
    const char *identity = arena_copy_text(arena, buffer_text(&text));
    buffer_free(&text);
    return identity;
}

static bool has_identity(Registry *registry, const RegistrySchema *schema, const char *identity)
{
    Arena arena = {0};
    const LoadedSchema *loaded;
    Error unusable;
    bool same = schema_load(registry, schema, &arena, &loaded, &unusable) == STATUS_OK &&
                strcmp(identity_of(loaded, &arena), identity) == 0;
    arena_free(&arena);
    return same;
}

/* Where a schema stands among those that are there already. */
typedef struct Standing {
    int32_t id;      /* That it has, or else the next. */
    int32_t version; /* The subject's next. */
    bool is_in_subject;
} Standing;

static Standing find_standing(BuiltInRegistry *built_in, const RegistrySchema *schema,
                              const char *identity, Arena *arena)
{
    Standing standing = {.version = 1};
    int32_t next_id = BUILT_IN_FIRST_ID;
    RegistrySchemas changes = schema_book_changes(built_in->book, NULL, arena);
    for (size_t i = 0; i < changes.count; i++) {
        const RegistrySchema *change = &changes.items[i];
        bool of_subject = strcmp(change->subject, schema->subject) == 0;
        if (change->text == NULL) {
            standing.is_in_subject &= !of_subject;
            continue;
        }
        if (change->id >= next_id && change->id < INT32_MAX)
            next_id = change->id + 1;
        if (of_subject)
            standing.version = change->version + 1;
        if ((standing.id == 0 || of_subject) && strcmp(change->type, schema->type) == 0 &&
            has_identity(&built_in->base, change, identity)) {
            standing.id = change->id;
            standing.is_in_subject = of_subject;
        }
    }
    if (standing.id == 0)
        standing.id = next_id;
    return standing;
}

static Status check_compatible(BuiltInRegistry *built_in, const char *subject,
                               const LoadedSchema *newer, Arena *arena, Error *err)
{
    const RegistrySchema *latest =
        schema_book_find_version(built_in->book, subject, REGISTRY_LATEST);
    if (latest == NULL || !built_in->checks_compatibility)
        return STATUS_OK;
    const LoadedSchema *older;
    TRY(schema_load(&built_in->base, latest, arena, &older, err));
    if (older->language != newer->language)
        error_fill(err, ERROR_STATEMENT, (Span){0}, "that is for %s", older->language->format_name);
    else if (newer->language->check_backward(newer->parsed, older->parsed, err) == STATUS_OK)
        return STATUS_OK;
    err->kind = ERROR_STATEMENT;
    error_fill_context(err, "it cannot read what was written with version %" PRId32,
                       latest->version);
    return error_hint(err, "Use another topic, or set weir.schema.compatibility to 'none'.");
}

static Status add_in(BuiltInRegistry *built_in, const RegistrySchema *schema, Arena *arena,
                     int32_t *id, Error *err)
{
    const LoadedSchema *loaded;
    TRY(schema_load(&built_in->base, schema, arena, &loaded, err));
    Standing standing = find_standing(built_in, schema, identity_of(loaded, arena), arena);
    *id = standing.id;
    if (standing.is_in_subject)
        return STATUS_OK;
    TRY(check_compatible(built_in, schema->subject, loaded, arena, err));
    RegistrySchema change = *schema;
    change.id = standing.id;
    change.version = standing.version;
    record_change(built_in, &change);
    return STATUS_OK;
}

static Status add(Registry *registry, const RegistrySchema *schema, int32_t *id, Error *err)
{
    Arena arena = {0};
    Status status = add_in((BuiltInRegistry *)registry, schema, &arena, id, err);
    arena_free(&arena);
    return status;
}

static Status delete_subject(Registry *registry, const char *subject, Error *err)
{
    (void)err;
    BuiltInRegistry *built_in = (BuiltInRegistry *)registry;
    if (schema_book_find_version(built_in->book, subject, REGISTRY_LATEST) != NULL)
        record_change(built_in, &(RegistrySchema){.subject = subject});
    return STATUS_OK;
}

BuiltInRegistry built_in_registry_open(SchemaBook *book, bool checks_compatibility)
{
    static const RegistryOps ops = {find_id, find_version, add, delete_subject};
    return (BuiltInRegistry){{&ops}, schema_book_retain(book), checks_compatibility};
}

void built_in_registry_close(BuiltInRegistry *registry)
{
    schema_book_release(registry->book);
}
