#include "server/statements/ingestion_time.h"

#include "planner/refusal.h"
#include "storage/log/admin.h"

const LogSetting ingestion_time_setting = {"message.timestamp.type", "LogAppendTime"};

static Status check_topic(Execution *execution, const char *topic, Error *err)
{
    LogSetting wanted = ingestion_time_setting;
    LogTopicSettings settings = {0};
    if (log_topic_settings(execution->engine->log, topic, &execution->arena, &settings, err) !=
        STATUS_OK)
        return err->kind == ERROR_NOT_FOUND ? STATUS_OK : STATUS_ERROR;
    const LogTopicSetting *actual = log_topic_settings_find(settings, wanted.name);
    if (actual != NULL && actual->value != NULL && strcmp(actual->value, wanted.value) == 0)
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, execution->statement->name.span,
               "the topic '%s' keeps its producers' timestamps, so it has no ingestion time",
               topic);
    return error_hint(err, "Run ALTER TOPIC '%s' SET ('%s'='%s'); first.", topic, wanted.name,
                      wanted.value);
}

Status ingestion_time_check(Execution *execution, const Source *source, Error *err)
{
    /* An earlier statement of the request may be about to change the topic. */
    if (source->time_semantics != TIME_INGESTION || execution->rehearsal != NULL)
        return STATUS_OK;
    TopicSet topics = source_topics(source);
    if (topics.pattern != NULL)
        return refuse(err, execution->statement->name.span,
                      "Give those topics message.timestamp.type=LogAppendTime, and leave "
                      "TIME_SEMANTICS out.",
                      "weir cannot tell that every topic of a pattern will have ingestion times");
    for (size_t i = 0; i < topics.name_count; i++)
        TRY(check_topic(execution, topics.names[i], err));
    return STATUS_OK;
}
