#include "runtime/formats/loaded_schema.h"

#include <inttypes.h>

#include "base/utf8.h"

enum {
    MOST_PARTS = 1000,
    DEEPEST_REFERENCE = 100,
};

typedef struct Loader {
    Registry *registry; /* NULL if `parts` has them all. */
    Arena *arena;
    RegistrySchemas parts;
    const SchemaText **texts; /* For each part; NULL until all that it refers to is gathered. */
} Loader;

static Status find_part(Loader *loader, const RegistryReference *reference, size_t *index,
                        Error *err)
{
    for (*index = 0; *index < loader->parts.count; (*index)++) {
        const RegistrySchema *part = &loader->parts.items[*index];
        if (part->subject != NULL && strcmp(part->subject, reference->subject) == 0 &&
            part->version == reference->version)
            return STATUS_OK;
    }
    if (loader->registry == NULL)
        return error_set(err, ERROR_STATEMENT, "it is missing");
    if (loader->parts.count == MOST_PARTS)
        return error_set(err, ERROR_STATEMENT, "there are more than %d references", MOST_PARTS);
    RegistrySchema part;
    TRY(loader->registry->ops->find_version(loader->registry, reference->subject,
                                            reference->version, loader->arena, &part, err));
    part.version = reference->version;
    VECTOR_PUSH_IN(loader->arena, &loader->parts, part);
    return STATUS_OK;
}

static Status gather(Loader *loader, size_t index, size_t depth, Error *err)
{
    if (loader->texts[index] != NULL)
        return STATUS_OK;
    if (depth > DEEPEST_REFERENCE)
        return error_set(err, ERROR_STATEMENT, "its references form a cycle, or nest over %d deep",
                         DEEPEST_REFERENCE);
    RegistrySchema part = loader->parts.items[index];
    SchemaImport *imports = ARENA_ARRAY(loader->arena, SchemaImport, part.reference_count);
    for (size_t i = 0; i < part.reference_count; i++) {
        const char *name = part.references[i].name;
        size_t imported;
        if (find_part(loader, &part.references[i], &imported, err) != STATUS_OK)
            return error_wrap(err, "reference %s", utf8_excerpt(bytes_of(name)).text);
        TRY(gather(loader, imported, depth + 1, err));
        imports[i] = (SchemaImport){name, loader->texts[imported]};
    }
    SchemaText *text = ARENA_NEW(loader->arena, SchemaText);
    *text = (SchemaText){part.text, imports, part.reference_count};
    loader->texts[index] = text;
    return STATUS_OK;
}

static Status find_language(const char *type, const SchemaLanguage **found, Error *err)
{
    for (const SchemaLanguage *const *language = schema_languages(); *language != NULL;
         language++) {
        *found = *language;
        if (strcmp((*language)->schema_type, type) == 0)
            return STATUS_OK;
    }
    return error_set(err, ERROR_STATEMENT, "weir does not support schemas of the type %s",
                     utf8_excerpt(bytes_of(type)).text);
}

static Status gather_and_parse(Loader *loader, LoadedSchema *schema, Error *err)
{
    TRY(find_language(loader->parts.items[0].type, &schema->language, err));
    TRY(gather(loader, 0, 0, err));
    schema->parts = loader->parts;
    if (schema->language->parse(loader->texts[0], loader->arena, &schema->parsed, err) == STATUS_OK)
        return STATUS_OK;
    err->kind = ERROR_STATEMENT;
    err->span = (Span){0};
    return STATUS_ERROR;
}

static Status load(Loader *loader, const LoadedSchema **loaded, Error *err)
{
    LoadedSchema *schema = ARENA_NEW(loader->arena, LoadedSchema);
    schema->id = loader->parts.items[0].id;
    loader->texts = MEMORY_ARRAY(const SchemaText *, loader->parts.count + MOST_PARTS);
    Status status = gather_and_parse(loader, schema, err);
    free((void *)loader->texts);
    if (status != STATUS_OK)
        return schema->id != 0 ? error_wrap(err, "schema %" PRId32, schema->id) : STATUS_ERROR;
    *loaded = schema;
    return STATUS_OK;
}

Status schema_load(Registry *registry, const RegistrySchema *schema, Arena *arena,
                   const LoadedSchema **loaded, Error *err)
{
    Loader loader = {registry, arena};
    VECTOR_PUSH_IN(arena, &loader.parts, *schema);
    return load(&loader, loaded, err);
}

Status schema_load_parts(RegistrySchemas parts, Arena *arena, const LoadedSchema **loaded,
                         Error *err)
{
    return load(&(Loader){.arena = arena, .parts = parts}, loaded, err);
}

Status schema_check_format(const LoadedSchema *schema, const FormatDef *format, Error *err)
{
    if (schema->language == format->language)
        return STATUS_OK;
    const char *actual = schema->language->format_name;
    error_fill(err, ERROR_STATEMENT, (Span){0}, "schema %" PRId32 " is for %s, not for %s",
               schema->id, actual, format->name);
    return error_hint(err, "Declare the format as '%s'.", actual);
}
