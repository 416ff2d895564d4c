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

static bool reads_ingestion_time(const Source *source, const char *topic)
{
    TopicSet topics = source_topics(source);
    return source->time_semantics == TIME_INGESTION && topic_set_names(&topics, topic);
}

/* The name of a source or the id of a query, or NULL. */
static const char *find_reader(const Snapshot *snapshot, const char *topic)
{
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        if (reads_ingestion_time(snapshot->sources.items[i]->source, topic))
            return snapshot->sources.items[i]->source->name;
    }
    for (size_t i = 0; i < snapshot->queries.count; i++) {
        const Plan *plan = snapshot->queries.items[i]->plan;
        for (size_t source = 0; source < plan->source_count; source++) {
            if (reads_ingestion_time(plan->sources[source], topic))
                return entry_query_id(snapshot->queries.items[i]);
        }
    }
    return NULL;
}

Status ingestion_time_check_change(const Execution *execution, LogSetting setting, Error *err)
{
    if (strcmp(setting.name, ingestion_time_setting.name) != 0 ||
        strcmp(setting.value, ingestion_time_setting.value) == 0)
        return STATUS_OK;
    AstName topic = execution->statement->name;
    const char *reader = find_reader(execution->snapshot, topic.text);
    if (reader == NULL)
        return STATUS_OK;
    return refuse(err, topic.span, "Drop or end that reader first.",
                  "cannot change %s of '%s': %s reads it with TIME_SEMANTICS='ingestion'",
                  setting.name, topic.text, reader);
}
