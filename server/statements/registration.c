#include "server/statements/registration.h"

#include "server/statements/topic_survey.h"
#include "server/subjects.h"

static const ColumnRole roles[] = {COLUMN_KEY, COLUMN_VALUE};

/* A rehearsal reads the external registry, and only remembers what it would add to it. */

static Registry *external_of(Registry *rehearsed)
{
    return ((RehearsedRegistry *)rehearsed)->external;
}

static Status rehearse_find_id(Registry *registry, int32_t id, Arena *arena, RegistrySchema *schema,
                               Error *err)
{
    return external_of(registry)->ops->find_id(external_of(registry), id, arena, schema, err);
}

static Status rehearse_find_version(Registry *registry, const char *subject, int32_t version,
                                    Arena *arena, RegistrySchema *schema, Error *err)
{
    const RegistrySchemas *changes = &((RehearsedRegistry *)registry)->changes;
    for (size_t i = changes->count; version == REGISTRY_LATEST && i-- > 0;) {
        if (strcmp(changes->items[i].subject, subject) != 0)
            continue;
        *schema = registry_schema_copy(arena, &changes->items[i]);
        return schema->text != NULL ? STATUS_OK
                                    : error_set(err, ERROR_NOT_FOUND, "%s is deleted", subject);
    }
    Registry *external = external_of(registry);
    return external->ops->find_version(external, subject, version, arena, schema, err);
}

static Status rehearse_add(Registry *registry, const RegistrySchema *schema, int32_t *id,
                           Error *err)
{
    (void)err;
    RehearsedRegistry *rehearsed = (RehearsedRegistry *)registry;
    *id = schema->id;
    VECTOR_PUSH_IN(rehearsed->arena, &rehearsed->changes,
                   registry_schema_copy(rehearsed->arena, schema));
    return STATUS_OK;
}

static Status rehearse_deletion(Registry *registry, const char *subject, Error *err)
{
    int32_t id;
    return rehearse_add(registry, &(RegistrySchema){.subject = subject}, &id, err);
}

static Registry *built_in_of(Execution *execution)
{
    if (execution->built_in.base.ops == NULL) {
        const char *level = settings_text(execution->settings, SETTING_SCHEMA_COMPATIBILITY);
        execution->built_in =
            built_in_registry_open(execution->snapshot->schemas, strcmp(level, "none") != 0);
    }
    return &execution->built_in.base;
}

Registry *registration_registry(Execution *execution)
{
    static const RegistryOps rehearsed_ops = {rehearse_find_id, rehearse_find_version, rehearse_add,
                                              rehearse_deletion};
    Registry *external = schemas_external(execution->engine->schemas);
    if (external == NULL)
        return built_in_of(execution);
    if (execution->rehearsal == NULL)
        return external;
    RehearsedRegistry *rehearsed = &execution->rehearsal->registry;
    rehearsed->base.ops = &rehearsed_ops;
    rehearsed->external = external;
    rehearsed->arena = &execution->rehearsal->arena;
    return &rehearsed->base;
}

static Subject subject_in(Execution *execution, const Source *source, ColumnRole role)
{
    return subject_of(registration_registry(execution), source, role, &execution->arena);
}

/* The schemas of a set of topics are those of the first that it names, or else matches. */
static Status choose_topic(Execution *execution, const Source **source, Error *err)
{
    const TopicSet *set = &(*source)->topic_set;
    FoundTopics found;
    TRY(topic_survey_find(execution, *source, &found, err));
    if (set->name_count == 0 && found.count == 0)
        return error_set(err, ERROR_STATEMENT, "no topic matches '%s' yet", set->pattern);
    *source = source_on_topic(*source, set->name_count > 0 ? set->names[0] : found.items[0].name,
                              &execution->arena);
    return STATUS_OK;
}

Status registration_infer_type(void *execution, const Source *source, ColumnRole role,
                               const Type **type, Error *err)
{
    if (source_has_topic_set(source))
        TRY(choose_topic(execution, &source, err));
    Subject subject = subject_in(execution, source, role);
    return subject_infer_type(&subject, type, err);
}

Status registration_check_sink(void *execution, const Source *sink, ColumnRole role, Error *err)
{
    Subject subject = subject_in(execution, sink, role);
    return subject_check_sink(&subject, err);
}

static Status blame_part(const Source *source, ColumnRole role, Error *err)
{
    return error_wrap(err, "the %s of %s", role == COLUMN_KEY ? "key" : "value", source->name);
}

static Status declare_subjects(Execution *execution, const Source *source, Error *err)
{
    /* The schemas of a topic that is only read are its producers' to choose. */
    if (source_has_topic_set(source) ||
        (source->read_only && schemas_external(execution->engine->schemas) != NULL))
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        Subject subject = subject_in(execution, source, roles[i]);
        if (subject_is_used(&subject) && subject_declare(&subject, err) != STATUS_OK)
            return blame_part(source, roles[i], err);
    }
    return STATUS_OK;
}

typedef Status WriterChoice(const Subject *subject, const LoadedSchema **writer, Error *err);

static Status choose_writers(Execution *execution, const Source *source, WriterChoice *choose,
                             const Source **writable, Error *err)
{
    Source *copy = ARENA_NEW(&execution->arena, Source);
    *copy = *source;
    *writable = copy;
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        Subject subject = subject_in(execution, source, roles[i]);
        FormatSpec *spec = roles[i] == COLUMN_KEY ? &copy->key_format : &copy->value_format;
        if (subject_is_used(&subject) && choose(&subject, &spec->writer, err) != STATUS_OK)
            return blame_part(source, roles[i], err);
    }
    return STATUS_OK;
}

Status registration_choose_writers(Execution *execution, const Source *source,
                                   const Source **writable, Error *err)
{
    return choose_writers(execution, source, subject_choose_writer, writable, err);
}

static Status register_for(Execution *execution, const Entry *entry, CommandSchemas *schemas,
                           Error *err)
{
    if (entry->plan == NULL || entry->plan->sink == NULL)
        return entry->source != NULL ? declare_subjects(execution, entry->source, err) : STATUS_OK;
    const Source *sink;
    TRY(choose_writers(execution, entry->plan->sink,
                       entry->source != NULL ? subject_register : subject_choose_writer, &sink,
                       err));
    if (sink->key_format.writer != NULL)
        schemas->key_writer = sink->key_format.writer->parts;
    if (sink->value_format.writer != NULL)
        schemas->value_writer = sink->value_format.writer->parts;
    return STATUS_OK;
}

/* Trying the command shows both what it makes, and that nothing else would refuse it. */
static Status register_for_command(Execution *execution, Command *command, Error *err)
{
    Snapshot *trial = snapshot_retain(execution->snapshot);
    Status status = snapshot_apply(&trial, command, trial->accepted_offset + 1, err);
    for (size_t i = 0; i < trial->entries.count && status == STATUS_OK; i++) {
        if (trial->entries.items[i]->command.id == command->id)
            status = register_for(execution, trial->entries.items[i], &command->schemas, err);
    }
    snapshot_release(trial);
    return status;
}

static RegistrySchemas built_in_changes(Execution *execution)
{
    (void)built_in_of(execution);
    return schema_book_changes(execution->built_in.book, execution->snapshot->schemas,
                               &execution->arena);
}

Status registration_complete_command(Execution *execution, Command *command, Error *err)
{
    if (command->sql != NULL)
        TRY(register_for_command(execution, command, err));
    command->schemas.changes = built_in_changes(execution);
    return STATUS_OK;
}

Status registration_submit(Execution *execution, Error *err)
{
    if (built_in_changes(execution).count == 0)
        return STATUS_OK;
    Command command = {.kind = COMMAND_CHANGE_SCHEMAS, .statement = ""};
    int64_t offset;
    return execution_submit(execution, &command, &offset, err);
}

static Status delete_subjects(Execution *execution, Registry *registry, const Source *source,
                              Error *err)
{
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        Subject subject = subject_of(registry, source, roles[i], &execution->arena);
        if (subject_is_used(&subject))
            TRY(registry->ops->delete_subject(registry, subject.name, err));
    }
    return STATUS_OK;
}

Status registration_delete_built_in(Execution *execution, const Source *source, Error *err)
{
    return delete_subjects(execution, built_in_of(execution), source, err);
}

Status registration_delete_external(Execution *execution, const Source *source, Error *err)
{
    if (schemas_external(execution->engine->schemas) == NULL)
        return STATUS_OK;
    return delete_subjects(execution, registration_registry(execution), source, err);
}
