#include "server/schemas.h"

#include "base/clock.h"
#include "base/thread.h"
#include "server/built_in_registry.h"
#include "storage/registry/confluent.h"

enum {
    CATCH_UP_WAIT_MS = 5000
};

struct Schemas {
    Registry reader;
    Registry *external;
    SchemaCache *cache;
    Log *log;

    Monitor monitor; /* Guards the rest. */
    SchemaBook *book;
    CommandLog *commands;
    const char *command_topic;
};

static BuiltInRegistry open_built_in(Schemas *schemas)
{
    monitor_lock(&schemas->monitor);
    BuiltInRegistry built_in = built_in_registry_open(schemas->book, false);
    monitor_unlock(&schemas->monitor);
    return built_in;
}

static Status find_built_in_id(Schemas *schemas, int32_t id, Arena *arena, RegistrySchema *schema,
                               Error *err)
{
    BuiltInRegistry built_in = open_built_in(schemas);
    Status status = built_in.base.ops->find_id(&built_in.base, id, arena, schema, err);
    built_in_registry_close(&built_in);
    return status;
}

static Status catch_up(Schemas *schemas, Arena *arena, Error *err)
{
    monitor_lock(&schemas->monitor);
    CommandLog *commands = schemas->commands;
    const char *topic = schemas->command_topic;
    monitor_unlock(&schemas->monitor);
    if (commands == NULL)
        return error_set(err, ERROR_UNAVAILABLE, "the server is starting");
    LogPosition *ends;
    size_t count;
    if (log_topic_edges(schemas->log, topic, LOG_COMMITTED_END, arena, &ends, &count, err) !=
        STATUS_OK) {
        err->kind = ERROR_UNAVAILABLE;
        return STATUS_ERROR;
    }
    return command_log_await(commands, ends[0].offset - 1, clock_monotonic_ms() + CATCH_UP_WAIT_MS,
                             err);
}

static Status find_id(Registry *reader, int32_t id, Arena *arena, RegistrySchema *schema,
                      Error *err)
{
    Schemas *schemas = (Schemas *)reader;
    if (find_built_in_id(schemas, id, arena, schema, err) == STATUS_OK)
        return STATUS_OK;
    if (schemas->external != NULL)
        return schemas->external->ops->find_id(schemas->external, id, arena, schema, err);
    if (id < BUILT_IN_FIRST_ID)
        return STATUS_ERROR;
    TRY(catch_up(schemas, arena, err));
    return find_built_in_id(schemas, id, arena, schema, err);
}

static Status find_version(Registry *reader, const char *subject, int32_t version, Arena *arena,
                           RegistrySchema *schema, Error *err)
{
    Schemas *schemas = (Schemas *)reader;
    BuiltInRegistry built_in = open_built_in(schemas);
    Registry *registry = schemas->external != NULL ? schemas->external : &built_in.base;
    Status status = registry->ops->find_version(registry, subject, version, arena, schema, err);
    built_in_registry_close(&built_in);
    return status;
}

static bool is_setting(const Settings *settings, SettingId id, const char *text)
{
    return strcmp(settings_text(settings, id), text) == 0;
}

static Status open_external(const Settings *settings, Registry **external, Error *err)
{
    bool has_user_info = !is_setting(settings, SETTING_REGISTRY_USER_INFO, "");
    if (is_setting(settings, SETTING_REGISTRY_CREDENTIALS_SOURCE,
                   has_user_info ? "URL" : "USER_INFO"))
        return error_set(err, ERROR_REQUEST, "%s is %s, but %s is %s",
                         setting_name(SETTING_REGISTRY_CREDENTIALS_SOURCE),
                         settings_text(settings, SETTING_REGISTRY_CREDENTIALS_SOURCE),
                         setting_name(SETTING_REGISTRY_USER_INFO),
                         has_user_info ? "given" : "missing");
    bool is_pkcs12 = is_setting(settings, SETTING_REGISTRY_KEYSTORE_TYPE, "PKCS12");
    int64_t connect_ms = settings_number(settings, SETTING_REGISTRY_CONNECT_TIMEOUT_MS);
    ConfluentOptions options = {
        .urls = settings_text(settings, SETTING_REGISTRY_URL),
        .user_info = settings_text(settings, SETTING_REGISTRY_USER_INFO),
        .authorities_path = settings_text(settings, SETTING_REGISTRY_TRUSTSTORE),
        .keystore_path = settings_text(settings, SETTING_REGISTRY_KEYSTORE),
        .keystore_is_pkcs12 = is_pkcs12,
        .key_password = settings_text(settings, is_pkcs12 ? SETTING_REGISTRY_KEYSTORE_PASSWORD
                                                          : SETTING_REGISTRY_KEY_PASSWORD),
        .checks_host_name = !is_setting(settings, SETTING_REGISTRY_IDENTIFICATION, ""),
        .connect_timeout_ms = connect_ms,
        .timeout_ms = connect_ms + settings_number(settings, SETTING_REGISTRY_READ_TIMEOUT_MS),
    };
    return confluent_open(&options, external, err);
}

Status schemas_open(const Settings *settings, Log *log, bool single_threaded, Schemas **schemas,
                    Error *err)
{
    static const RegistryOps reader_ops = {.find_id = find_id, .find_version = find_version};
    Schemas *opened = MEMORY_NEW(Schemas);
    opened->reader.ops = &reader_ops;
    opened->log = log;
    monitor_init(&opened->monitor);
    Status status = STATUS_OK;
    if (!is_setting(settings, SETTING_REGISTRY_URL, ""))
        status = open_external(settings, &opened->external, err);
    if (status == STATUS_OK)
        status = schema_cache_start(&opened->reader, single_threaded, &opened->cache, err);
    if (status != STATUS_OK) {
        schemas_close(opened);
        return STATUS_ERROR;
    }
    *schemas = opened;
    return STATUS_OK;
}

void schemas_adopt(Schemas *schemas, const Snapshot *snapshot)
{
    monitor_lock(&schemas->monitor);
    SchemaBook *previous = schemas->book;
    schemas->book = schema_book_retain(snapshot->schemas);
    monitor_unlock(&schemas->monitor);
    schema_book_release(previous);
}

void schemas_follow(Schemas *schemas, CommandLog *commands, const char *command_topic)
{
    monitor_lock(&schemas->monitor);
    schemas->commands = commands;
    schemas->command_topic = command_topic;
    monitor_unlock(&schemas->monitor);
}

void schemas_begin_shutdown(Schemas *schemas)
{
    if (schemas->external != NULL)
        confluent_begin_shutdown(schemas->external);
}

void schemas_stop(Schemas *schemas)
{
    schema_cache_stop(schemas->cache);
}

void schemas_close(Schemas *schemas)
{
    if (schemas->cache != NULL)
        schema_cache_free(schemas->cache);
    if (schemas->external != NULL)
        confluent_close(schemas->external);
    schema_book_release(schemas->book);
    monitor_destroy(&schemas->monitor);
    free(schemas);
}

SchemaCache *schemas_cache(Schemas *schemas)
{
    return schemas->cache;
}

Registry *schemas_external(Schemas *schemas)
{
    return schemas->external;
}

Registry *schemas_reader(Schemas *schemas)
{
    return &schemas->reader;
}
