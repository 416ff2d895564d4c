#include "server/subjects.h"

#include <inttypes.h>

const char *subject_name(Arena *arena, const char *topic, ColumnRole role)
{
    return arena_format(arena, "%s-%s", topic, role == COLUMN_KEY ? "key" : "value");
}

Subject subject_of(Registry *registry, const Source *source, ColumnRole role, Arena *arena)
{
    return (Subject){
        .registry = registry,
        .arena = arena,
        .source = source,
        .spec = role == COLUMN_KEY ? &source->key_format : &source->value_format,
        .columns = source_part(source, role),
        .name = subject_name(arena, source->topic, role),
    };
}

static Status blame_statement(Error *err)
{
    if (err->kind != ERROR_UNAVAILABLE)
        err->kind = ERROR_STATEMENT;
    return STATUS_ERROR;
}

static Status find_latest(const Subject *subject, RegistrySchema *latest, bool *exists, Error *err)
{
    Registry *registry = subject->registry;
    *exists = registry->ops->find_version(registry, subject->name, REGISTRY_LATEST, subject->arena,
                                          latest, err) == STATUS_OK;
    return *exists || err->kind == ERROR_NOT_FOUND ? STATUS_OK : blame_statement(err);
}

static Status load(const Subject *subject, const RegistrySchema *found, const LoadedSchema **schema,
                   Error *err)
{
    if (schema_load(subject->registry, found, subject->arena, schema, err) != STATUS_OK)
        return blame_statement(err);
    return schema_check_format(*schema, subject->spec->format, err);
}

Status subject_current(const Subject *subject, const LoadedSchema **schema, Error *err)
{
    Registry *registry = subject->registry;
    int32_t id = subject->spec->schema_id;
    RegistrySchema found;
    bool exists = true;
    if (id == 0) {
        TRY(find_latest(subject, &found, &exists, err));
    } else if (registry->ops->find_id(registry, id, subject->arena, &found, err) != STATUS_OK) {
        error_fill_context(err, "schema %" PRId32, id);
        return blame_statement(err);
    }
    if (!exists)
        return error_set(err, ERROR_STATEMENT, "the schema registry has no subject '%s'",
                         subject->name);
    return load(subject, &found, schema, err);
}

static Status blame_schema(const LoadedSchema *schema, Error *err)
{
    err->kind = ERROR_STATEMENT;
    return error_wrap(err, "schema %" PRId32, schema->id);
}

Status subject_infer_type(const Subject *subject, const Type **type, Error *err)
{
    const LoadedSchema *schema;
    TRY(subject_current(subject, &schema, err));
    if (schema->language->infer_type(schema->parsed, subject->spec, subject->arena, type, err) !=
        STATUS_OK)
        return blame_schema(schema, err);
    return STATUS_OK;
}

static Status check_carries(const Subject *subject, const LoadedSchema *schema, Error *err)
{
    Codec *encoder;
    if (schema->language->compile_encoder(schema->parsed, subject->spec, subject->columns,
                                          subject->arena, &encoder, err) != STATUS_OK)
        return schema->id != 0 ? blame_schema(schema, err) : blame_statement(err);
    return STATUS_OK;
}

/* It has no id yet, unless the source names it by one. */
static Status own_schema(const Subject *subject, const LoadedSchema **schema, Error *err)
{
    if (subject->spec->schema_id != 0)
        return subject_current(subject, schema, err);
    const SchemaLanguage *language = subject->spec->format->language;
    Buffer text = {0};
    Status status =
        language->generate(subject->spec, subject->columns, subject->source->name, &text, err);
    RegistrySchema generated = {.type = language->schema_type,
                                .text = arena_copy_text(subject->arena, buffer_text(&text))};
    buffer_free(&text);
    return status == STATUS_OK ? load(subject, &generated, schema, err) : blame_statement(err);
}

Status subject_check_sink(const Subject *subject, Error *err)
{
    const LoadedSchema *schema;
    TRY(own_schema(subject, &schema, err));
    return check_carries(subject, schema, err);
}

static Status add_version(const Subject *subject, const LoadedSchema *schema, int32_t *id,
                          Error *err)
{
    RegistrySchema version = schema->parts.items[0];
    version.subject = subject->name;
    if (subject->registry->ops->add(subject->registry, &version, id, err) == STATUS_OK)
        return STATUS_OK;
    error_fill_context(err, "cannot register its schema under '%s'", subject->name);
    return blame_statement(err);
}

Status subject_declare(const Subject *subject, Error *err)
{
    RegistrySchema latest;
    bool exists;
    TRY(find_latest(subject, &latest, &exists, err));
    if (exists)
        return STATUS_OK;
    const LoadedSchema *schema;
    int32_t id;
    TRY(own_schema(subject, &schema, err));
    return add_version(subject, schema, &id, err);
}

static Status refuse_encryption(const Subject *subject, Error *err)
{
    error_fill(err, ERROR_STATEMENT, (Span){0},
               "the schema for '%s' has a rule that encrypts, and weir would write in the clear",
               subject->name);
    return error_hint(err, "Write to a topic whose schema has no such rule.");
}

/* A registry passes the rules of a subject's latest version on to the next. */
static Status check_unencrypted(const Subject *subject, const LoadedSchema *writer, Error *err)
{
    RegistrySchema latest;
    bool exists;
    TRY(find_latest(subject, &latest, &exists, err));
    if (writer->parts.items[0].demands_encryption || (exists && latest.demands_encryption))
        return refuse_encryption(subject, err);
    return STATUS_OK;
}

Status subject_register(const Subject *subject, const LoadedSchema **writer, Error *err)
{
    int32_t id;
    TRY(own_schema(subject, writer, err));
    TRY(check_unencrypted(subject, *writer, err));
    TRY(check_carries(subject, *writer, err));
    TRY(add_version(subject, *writer, &id, err));
    if (subject->spec->schema_id != 0)
        return STATUS_OK;
    RegistrySchema registered = (*writer)->parts.items[0];
    registered.id = id;
    return load(subject, &registered, writer, err);
}

Status subject_choose_writer(const Subject *subject, const LoadedSchema **writer, Error *err)
{
    if (subject_current(subject, writer, err) == STATUS_OK &&
        check_carries(subject, *writer, err) == STATUS_OK)
        return (*writer)->parts.items[0].demands_encryption ? refuse_encryption(subject, err)
                                                            : STATUS_OK;
    if (err->kind == ERROR_UNAVAILABLE || subject->spec->schema_id != 0)
        return STATUS_ERROR;
    return subject_register(subject, writer, err);
}
