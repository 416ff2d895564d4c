#include "server/engine.h"

#include <strings.h>

#include "base/clock.h"
#include "server/cluster/peer_flush.h"
#include "server/cluster/peer_queries.h"
#include "server/monitoring/metrics.h"
#include "server/names.h"
#include "server/processing_log_setup.h"

enum {
    START_UP_WAIT_MS = 10000
};

static bool is_embedded(const Engine *engine)
{
    return settings_text(engine->settings, SETTING_BOOTSTRAP_SERVERS)[0] == '\0';
}

static int32_t internal_topic_replicas(const Engine *engine)
{
    return (int32_t)settings_number(engine->settings, SETTING_INTERNAL_TOPIC_REPLICAS);
}

static Status open_directory(Engine *engine, Error *err)
{
    DataDirectoryOptions options = {
        .path = settings_text(engine->settings, SETTING_DATA_DIRECTORY),
        .service_id = settings_text(engine->settings, SETTING_SERVICE_ID),
        .embedded_log = is_embedded(engine),
        .throwaway = engine->single_threaded,
    };
    return data_directory_open(&options, &engine->directory, err);
}

static Status open_kafka(Engine *engine, const char *instance_id, Log **log, Error *err)
{
    const Settings *settings = engine->settings;
    size_t count = settings_client_count(settings);
    LogSetting *client_settings = ARENA_ARRAY(&engine->arena, LogSetting, count);
    for (size_t i = 0; i < count; i++)
        client_settings[i] =
            (LogSetting){settings_client_name(settings, i), settings_client_value(settings, i)};
    KafkaLogOptions options = {
        .bootstrap_servers = settings_text(settings, SETTING_BOOTSTRAP_SERVERS),
        .client_id =
            arena_format(&engine->arena, "weir-%s", settings_text(settings, SETTING_SERVICE_ID)),
        .client_settings = client_settings,
        .client_setting_count = count,
        .instance_id = instance_id,
        .broker_assigns = strcmp(settings_text(settings, SETTING_GROUP_PROTOCOL), "consumer") == 0,
    };
    return log_open_kafka(&options, log, err);
}

static Status open_log_and_cluster(Engine *engine, const char *listener_url, Error *err)
{
    const char *instance_id = settings_text(engine->settings, SETTING_INSTANCE_ID);
    if (instance_id[0] == '\0' && !is_embedded(engine))
        TRY(data_directory_instance_id(&engine->directory, &instance_id, err));
    EmbeddedLogOptions embedded = {engine->directory.log_path, engine->single_threaded};
    Log *log;
    TRY(is_embedded(engine) ? log_open_embedded(&embedded, &log, err)
                            : open_kafka(engine, instance_id, &log, err));
    engine->log = log;
    ClusterOptions options = {engine->settings, is_embedded(engine) ? NULL : log, instance_id,
                              listener_url != NULL ? listener_url : "http://localhost:0"};
    return cluster_open(&options, &engine->cluster, err);
}

static Status start_runtime(Engine *engine, Error *err)
{
    engine->processing_log = processing_log_for_engine(engine);
    RuntimeOptions options = {
        .processing_log = engine->processing_log,
        .log = engine->log,
        .schemas = schemas_cache(engine->schemas),
        .state_directory = engine->directory.state_path,
        .worker_count = (size_t)settings_number(engine->settings, SETTING_WORKERS),
        .memory_limit_bytes = (size_t)settings_number(engine->settings, SETTING_MEMORY_LIMIT),
        .verifies_stores = settings_flag(engine->settings, SETTING_VERIFY_STORES),
        .internal_topic_replicas = internal_topic_replicas(engine),
        .single_threaded = engine->single_threaded,
    };
    Runtime *runtime;
    TRY(runtime_start(&options, &runtime, err));
    engine->runtime = runtime;

    TRY(reaper_start(engine->single_threaded, &engine->reaper, err));
    engine->queries = queries_new(runtime, engine->reaper, engine->settings);
    engine->key_plans = key_plans_new();
    engine->push_queries = push_queries_new(&(PushQueriesOptions){
        .runtime = runtime,
        .reaper = engine->reaper,
        .limit = (size_t)settings_number(engine->settings, SETTING_MAX_PUSH_QUERIES),
        .single_threaded = engine->single_threaded,
    });
    return STATUS_OK;
}

static Status adopt(void *context, Snapshot *snapshot, Error *err)
{
    Engine *engine = context;
    EnginePhase starting = ENGINE_STARTING;
    atomic_compare_exchange_strong(&engine->phase, &starting, ENGINE_SERVING);
    cluster_enrol(engine->cluster);
    schemas_adopt(engine->schemas, snapshot);
    return queries_adopt(engine->queries, snapshot, err);
}

static Status open_commands(Engine *engine, Error *err)
{
    const char *service_id = settings_text(engine->settings, SETTING_SERVICE_ID);
    CommandLogOptions options = {
        .log = engine->log,
        .topic = names_command_topic(&engine->arena, service_id),
        .replicas = internal_topic_replicas(engine),
        .catalog_path = engine->directory.catalog_path,
        .replay_at_open = is_embedded(engine),
        .single_threaded = engine->single_threaded,
        .adopt = adopt,
        .context = engine,
    };
    TRY(command_log_open(&options, &engine->commands, err));
    schemas_follow(engine->schemas, engine->commands, options.topic);
    return STATUS_OK;
}

static Status open_parts(Engine *engine, const char *listener_url, Error *err)
{
    if (engine->single_threaded && !is_embedded(engine))
        return error_set(err, ERROR_REQUEST, "SQL tests run on the embedded log, not on Kafka");
    TRY(open_directory(engine, err));
    TRY(open_log_and_cluster(engine, listener_url, err));
    TRY(schemas_open(engine->settings, engine->log, engine->single_threaded, &engine->schemas,
                     err));
    TRY(start_runtime(engine, err));
    TRY(open_commands(engine, err));
    return processing_log_begin(engine, err);
}

static Status ping_log(void *context, Buffer *findings, Error *err)
{
    (void)findings;
    const Engine *engine = context;
    Arena arena = {0};
    const char *id;
    Status status = log_cluster_id(engine->log, &arena, &id, err);
    arena_free(&arena);
    return status;
}

Status engine_open(const EngineOptions *options, Engine **engine, Error *err)
{
    Engine *opened = MEMORY_NEW(Engine);
    opened->settings = settings_copy(options->settings);
    opened->single_threaded = options->single_threaded;
    opened->directory = DATA_DIRECTORY_CLOSED;
    opened->statuses = command_statuses_new();
    opened->log_probe = probe_new(&(ProbeOptions){"weir-health", ping_log, opened});
    opened->lag_probe = metrics_lag_probe(opened);
    if (open_parts(opened, options->listener_url, err) != STATUS_OK) {
        engine_close(opened);
        return STATUS_ERROR;
    }
    *engine = opened;
    return STATUS_OK;
}

void engine_begin_shutdown(Engine *engine)
{
    atomic_store(&engine->phase, ENGINE_STOPPING);
    if (engine->cluster != NULL)
        cluster_begin_shutdown(engine->cluster);
    if (engine->schemas != NULL)
        schemas_begin_shutdown(engine->schemas);
    if (engine->commands != NULL)
        command_log_begin_shutdown(engine->commands);
    if (engine->queries != NULL) {
        push_queries_begin_shutdown(engine->push_queries);
        queries_begin_shutdown(engine->queries);
    }
}

void engine_close(Engine *engine)
{
    engine_begin_shutdown(engine);
    probe_free(engine->lag_probe);
    probe_free(engine->log_probe);
    if (engine->processing_log != NULL)
        processing_log_stop(engine->processing_log);
    if (engine->schemas != NULL)
        schemas_stop(engine->schemas);
    if (engine->commands != NULL)
        command_log_close(engine->commands);
    if (engine->queries != NULL) {
        queries_free(engine->queries);
        reaper_stop(engine->reaper);
        push_queries_free(engine->push_queries);
        if (engine->key_plans != NULL)
            key_plans_free(engine->key_plans);
    }
    if (engine->runtime != NULL)
        runtime_stop(engine->runtime);
    if (engine->processing_log != NULL)
        processing_log_free(engine->processing_log);
    if (engine->schemas != NULL)
        schemas_close(engine->schemas);
    if (engine->cluster != NULL)
        cluster_close(engine->cluster);
    if (engine->log != NULL)
        log_close(engine->log);
    data_directory_close(&engine->directory);
    command_statuses_free(engine->statuses);
    settings_free(engine->settings);
    arena_free(&engine->arena);
    free(engine);
}

const Settings *engine_settings(const Engine *engine)
{
    return engine->settings;
}

const char *engine_instance_id(const Engine *engine)
{
    return cluster_self(engine->cluster)->instance_id;
}

Log *engine_log(const Engine *engine)
{
    return engine->log;
}

SchemaCache *engine_schema_cache(const Engine *engine)
{
    return schemas_cache(engine->schemas);
}

Status engine_preset_schemas(Engine *engine, RegistrySchemas schemas, Error *err)
{
    Command command = {.kind = COMMAND_CHANGE_SCHEMAS,
                       .id = names_random_id(),
                       .validated_against = -1,
                       .statement = "",
                       .schemas.changes = schemas};
    int64_t offset;
    TRY(command_log_submit(engine->commands, &command, CLOCK_NEVER, &offset, err));
    if (offset == COMMAND_OUTDATED)
        return error_set(err, ERROR_REQUEST, "schemas can be preset only in an empty catalog");
    return STATUS_OK;
}

EnginePhase engine_phase(const Engine *engine)
{
    return atomic_load(&engine->phase);
}

Status engine_check_ready(Engine *engine, Error *err)
{
    Snapshot *snapshot;
    TRY(command_log_snapshot(engine->commands, 0, &snapshot, err));
    snapshot_release(snapshot);
    return STATUS_OK;
}

Status engine_check_commands(Engine *engine, Error *err)
{
    return command_log_check(engine->commands, err);
}

Status engine_check_log(Engine *engine, Error *err)
{
    return probe_read(engine->log_probe, NULL, err);
}

const char *engine_cluster_id(Engine *engine)
{
    return command_log_cluster_id(engine->commands);
}

Status engine_run_queries_file(Engine *engine, Bytes sql, Error *err)
{
    TRY(engine_check_ready(engine, err));
    if (engine->processing_log != NULL) /* The file may read its stream. */
        TRY(processing_log_set_up(engine, err));
    TRY(engine_declare(engine, sql, DECLARE_ALL_QUERIES, err));
    atomic_store(&engine->has_run_queries_file, true);
    return STATUS_OK;
}

bool engine_awaits_queries_file(Engine *engine)
{
    return settings_text(engine->settings, SETTING_QUERIES_FILE)[0] != '\0' &&
           !atomic_load(&engine->has_run_queries_file);
}

Status engine_await_command(Engine *engine, int64_t sequence_number, int64_t deadline_ms,
                            Error *err)
{
    return command_log_await(engine->commands, sequence_number, deadline_ms, err);
}

void engine_catch_up(Engine *engine)
{
    if (cluster_has_peers(engine->cluster) && cluster_hears_kafka(engine->cluster))
        command_log_catch_up(engine->commands);
}

Status engine_snapshot(Engine *engine, Snapshot **snapshot, Error *err)
{
    return command_log_snapshot(engine->commands, clock_monotonic_ms() + START_UP_WAIT_MS, snapshot,
                                err);
}

Status engine_command_statuses(Engine *engine, json_object **statuses, Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    *statuses = command_statuses_list(engine->statuses, snapshot);
    snapshot_release(snapshot);
    return STATUS_OK;
}

Status engine_flush(Engine *engine, int64_t deadline_ms, Error *err)
{
    Snapshot *snapshot;
    TRY(engine_snapshot(engine, &snapshot, err));
    PeerFlush flush;
    peer_flush_init(&flush, engine, snapshot, engine->settings);
    snapshot_release(snapshot);
    return queries_flush(engine->queries, FLUSH_UNPAUSED, &flush.peers, deadline_ms, err);
}

typedef struct Claim {
    const char *query_id;
    const char *reader;
    bool is_anothers;
} Claim;

static void check_claim(void *context, const Result *result, const char *statement)
{
    (void)statement;
    Claim *claim = context;
    if (strcasecmp(result->id, claim->query_id) == 0)
        claim->is_anothers = result->reader == NULL || strcmp(result->reader, claim->reader) != 0;
}

Status engine_end_query(Engine *engine, const char *query_id, const Settings *settings, Error *err)
{
    const char *reader = settings_reader(settings);
    Claim claim = {query_id, reader};
    if (reader != NULL)
        push_queries_visit(engine->push_queries, check_claim, &claim);
    if (claim.is_anothers)
        return error_set(err, ERROR_FORBIDDEN, "the user %s may not end another user's query",
                         reader);
    if (push_queries_end(engine->push_queries, query_id))
        return STATUS_OK;
    return peer_queries_end(engine, settings, query_id, err);
}
