#include "server/statements/source_topic.h"

#include <inttypes.h>

#include "base/clock.h"
#include "planner/properties.h"
#include "planner/refusal.h"
#include "server/statements/ingestion_time.h"

#define KAFKA_DEFAULT_RETENTION_MS (7 * DAY_MS)

static const char *const policy_names[] = {
    [CLEANUP_DELETES] = "delete",
    [CLEANUP_COMPACTS] = "compact",
    [CLEANUP_DELETES | CLEANUP_COMPACTS] = "compact,delete",
};

/* It comes before planning, which a statement that is to do nothing need not pass. */
Status source_topic_check_mode(Execution *execution, bool *is_answered, Error *err)
{
    *is_answered = false;
    Properties properties;
    const Property *mode = &properties.of[PROPERTY_OUTPUT_MODE];
    Error left_to_planner;
    if (properties_read(execution->statement, &properties, &left_to_planner) != STATUS_OK ||
        (mode->number != OUTPUT_MODE_ERROR_IF_EXISTS &&
         mode->number != OUTPUT_MODE_IGNORE_IF_EXISTS) ||
        execution->has_created_topic)
        return STATUS_OK;

    Arena *arena = &execution->arena;
    const char *topic = properties.of[PROPERTY_KAFKA_TOPIC].text;
    if (topic == NULL)
        topic = arena_format(arena, "%s%s",
                             settings_text(execution->settings, SETTING_SINK_TOPIC_PREFIX),
                             execution->statement->name.text);
    TopicShape shape;
    TRY(execution_describe_topic(execution, topic, &shape, err));
    if (shape.partitions == 0)
        return STATUS_OK;
    if (mode->number == OUTPUT_MODE_ERROR_IF_EXISTS)
        return refuse(err, mode->span, "Choose another KAFKA_TOPIC, or DROP TOPIC first.",
                      "the topic '%s' exists, and OUTPUT_MODE is 'error_if_exists'", topic);
    execution_answer_warning(
        execution, arena_format(arena,
                                "Nothing was done: the topic `%s` exists, and OUTPUT_MODE is "
                                "'ignore_if_exists'.",
                                topic));
    *is_answered = true;
    return STATUS_OK;
}

static int64_t window_retention_ms(const Plan *plan)
{
    const PlanNode *store = plan != NULL ? plan->view.store : NULL;
    return store != NULL && store->kind == PLAN_AGGREGATE ? store->aggregate.window.retention_ms
                                                          : 0;
}

/* The retention.ms for a source's new topic, or 0 for the broker's default. */
static Status choose_retention(Execution *execution, const Source *source, const Plan *plan,
                               const Property *stated, bool topic_exists, int64_t *retention_ms,
                               Error *err)
{
    bool windowed = source->window_kind != WINDOW_NONE;
    if (!property_is_set(stated)) {
        bool outlives_default = windowed && window_retention_ms(plan) > KAFKA_DEFAULT_RETENTION_MS;
        *retention_ms = outlives_default ? window_retention_ms(plan) : 0;
        return STATUS_OK;
    }
    if (topic_exists && snapshot_find_source(execution->snapshot, source->name) != NULL) {
        execution_warn(execution,
                       arena_format(&execution->arena,
                                    "RETENTION_MS applies only to a new topic, so '%s' keeps the "
                                    "retention that it has.",
                                    source->topic));
        return STATUS_OK;
    }
    if (topic_exists)
        return refuse(err, stated->span, "Leave the property out, and ALTER TOPIC if need be.",
                      "RETENTION_MS applies only to a new topic, and '%s' exists", source->topic);
    *retention_ms = stated->number;
    return STATUS_OK;
}

/* A rehearsal knows no settings, so there the check is left to the real run. */
static Status check_policy(Execution *execution, const char *topic, const Property *stated,
                           Error *err)
{
    if (execution->rehearsal != NULL)
        return STATUS_OK;
    LogTopicSettings settings;
    TRY(log_topic_settings(execution->engine->log, topic, &execution->arena, &settings, err));
    const LogTopicSetting *actual = log_topic_settings_find(settings, "cleanup.policy");
    const char *text = actual != NULL && actual->value != NULL ? actual->value : "";
    if (cleanup_policy_parse(text) == stated->number)
        return STATUS_OK;
    return refuse(err, stated->span,
                  "Leave the property out to use the topic as it is, or ALTER TOPIC first.",
                  "the topic '%s' exists with CLEANUP_POLICY='%s', not '%s'", topic, text,
                  stated->text);
}

/* The cleanup.policy for a source's new topic, or 0 for the broker's default. */
static Status choose_policy(Execution *execution, const Source *source, const Property *stated,
                            bool topic_exists, int *policy, Error *err)
{
    *policy = (int)stated->number;
    if (!property_is_set(stated)) {
        if (source->kind == SOURCE_TABLE)
            *policy = CLEANUP_COMPACTS | (source->window_kind != WINDOW_NONE ? CLEANUP_DELETES : 0);
        return STATUS_OK;
    }
    if (topic_exists)
        return check_policy(execution, source->topic, stated, err);
    if ((*policy & CLEANUP_COMPACTS) != 0 && source_part(source, COLUMN_KEY).count == 0)
        return refuse(err, stated->span, "Give it a KEY column, or use 'delete'.",
                      "compaction needs a key, and %s has none", source->name);
    return STATUS_OK;
}

Status source_topic_ensure(Execution *execution, const Source *source, const Plan *plan, Error *err)
{
    TopicShape shape;
    TRY(execution_describe_topic(execution, source->topic, &shape, err));
    Properties properties;
    TRY(properties_read(execution->statement, &properties, err));
    int policy;
    TRY(choose_policy(execution, source, &properties.of[PROPERTY_CLEANUP_POLICY],
                      shape.partitions > 0, &policy, err));
    const Property *retention = &properties.of[PROPERTY_RETENTION_MS];
    if (property_is_set(retention) && policy == CLEANUP_COMPACTS)
        return refuse(err, retention->span,
                      "Its topic is compacted, and keeps each key's last row.",
                      "RETENTION_MS does not apply to a %s",
                      source->kind == SOURCE_TABLE && source->window_kind == WINDOW_NONE
                          ? "table without windows"
                          : "topic that is only compacted");
    int64_t retention_ms = 0;
    TRY(choose_retention(execution, source, plan, retention, shape.partitions > 0, &retention_ms,
                         err));
    if (shape.partitions > 0)
        return STATUS_OK;
    TRY(engine_check_commands(execution->engine, err));

    LogSetting settings[3];
    size_t count = 0;
    if (source->time_semantics == TIME_INGESTION)
        settings[count++] = ingestion_time_setting;
    if (policy != 0)
        settings[count++] = (LogSetting){"cleanup.policy", policy_names[policy]};
    if (retention_ms != 0)
        settings[count++] =
            (LogSetting){"retention.ms", arena_format(&execution->arena, "%" PRId64, retention_ms)};
    LogTopic topic = {source->topic, source->partitions, source->replicas};
    return execution_create_topic(execution, &topic, settings, count, err);
}
