#include "server/processing_log_setup.h"

#include "parser/print.h"

ProcessingLog *processing_log_for_engine(Engine *engine)
{
    const Settings *settings = engine->settings;
    const char *topic = settings_text(settings, SETTING_PROCESSING_LOG_TOPIC);
    if (topic[0] == '\0' && !settings_flag(settings, SETTING_PROCESSING_LOG_CREATES_TOPIC) &&
        !settings_flag(settings, SETTING_PROCESSING_LOG_CREATES_STREAM))
        return NULL;
    if (topic[0] == '\0')
        topic = arena_format(&engine->arena, "%sksql_processing_log",
                             settings_text(settings, SETTING_SERVICE_ID));
    return processing_log_new(&(ProcessingLogOptions){
        .log = engine->log,
        .topic = topic,
        .includes_rows = settings_flag(settings, SETTING_PROCESSING_LOG_INCLUDES_ROWS),
    });
}

static Status create_topic(Engine *engine, Error *err)
{
    LogTopic topic = {
        processing_log_topic(engine->processing_log),
        (int32_t)settings_number(engine->settings, SETTING_PROCESSING_LOG_PARTITIONS),
        (int32_t)settings_number(engine->settings, SETTING_PROCESSING_LOG_REPLICAS),
    };
    if (log_create_topic(engine->log, &topic, NULL, 0, err) != STATUS_OK &&
        err->kind != ERROR_EXISTS)
        return STATUS_ERROR;
    return STATUS_OK;
}

static Status create_stream(Engine *engine, Error *err)
{
    Buffer sql = {0};
    buffer_append_format(&sql, "CREATE STREAM IF NOT EXISTS %s %s WITH (KAFKA_TOPIC=",
                         settings_text(engine->settings, SETTING_PROCESSING_LOG_STREAM),
                         processing_log_columns);
    ast_print_string(&sql, processing_log_topic(engine->processing_log));
    buffer_append_text(&sql, ", KEY_FORMAT='KAFKA', VALUE_FORMAT='JSON');");
    Status status = engine_declare(engine, buffer_bytes(&sql), DECLARE_SOME, err);
    buffer_free(&sql);
    if (status != STATUS_OK)
        err->span = (Span){0};
    return status;
}

Status processing_log_set_up(Engine *engine, Error *err)
{
    TRY(engine_check_ready(engine, err));
    if (settings_flag(engine->settings, SETTING_PROCESSING_LOG_CREATES_TOPIC))
        TRY(create_topic(engine, err));
    if (settings_flag(engine->settings, SETTING_PROCESSING_LOG_CREATES_STREAM))
        TRY(create_stream(engine, err));
    return STATUS_OK;
}

static Status set_up(void *engine, Error *err)
{
    return processing_log_set_up(engine, err);
}

Status processing_log_begin(Engine *engine, Error *err)
{
    if (engine->processing_log == NULL)
        return STATUS_OK;
    /* The embedded log is ready at once, so the first client already finds the stream. Whatever
     * fails here is tried again, and reported, by the log's thread. */
    if (engine_check_ready(engine, err) == STATUS_OK)
        set_up(engine, err);
    return processing_log_start(engine->processing_log, set_up, engine, err);
}
