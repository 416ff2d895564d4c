/* A topic's settings, and changes to them and to its partitions. */
#include "base/check.h"
#include "base/clock.h"
#include "storage/log/kafka/admin_call.h"

enum {
    SETTINGS_PATIENCE_MS = 2000
};

static rd_kafka_ConfigResource_t *topic_resource(const char *topic)
{
    rd_kafka_ConfigResource_t *resource =
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic);
    CHECK(resource != NULL);
    return resource;
}

static bool take_resource(AdminCall *call, const rd_kafka_ConfigResource_t **resources,
                          size_t count)
{
    call->code =
        count == 1 ? rd_kafka_ConfigResource_error(resources[0]) : RD_KAFKA_RESP_ERR__BAD_MSG;
    if (count == 1)
        call->detail = rd_kafka_ConfigResource_error_string(resources[0]);
    return call->code == RD_KAFKA_RESP_ERR_NO_ERROR;
}

static void take_settings(AdminCall *call, Arena *arena, LogTopicSettings *settings)
{
    size_t count;
    const rd_kafka_ConfigResource_t **topics = rd_kafka_DescribeConfigs_result_resources(
        rd_kafka_event_DescribeConfigs_result(call->result), &count);
    if (!take_resource(call, topics, count))
        return;
    const rd_kafka_ConfigEntry_t **entries = rd_kafka_ConfigResource_configs(topics[0], &count);
    for (size_t i = 0; i < count; i++) {
        LogTopicSetting setting = {
            .name = arena_copy_text(arena, rd_kafka_ConfigEntry_name(entries[i])),
            .value = arena_copy_text(arena, rd_kafka_ConfigEntry_value(entries[i])),
            .is_default = rd_kafka_ConfigEntry_source(entries[i]) !=
                          RD_KAFKA_CONFIG_SOURCE_DYNAMIC_TOPIC_CONFIG,
        };
        VECTOR_PUSH_IN(arena, settings, setting);
    }
}

Status kafka_read_settings(KafkaLog *log, const char *topic, bool may_be_denied, Arena *arena,
                           LogTopicSettings *settings, Error *err)
{
    *settings = (LogTopicSettings){0};
    AdminCall call;
    TRY(admin_call_begin(&call, log, err));
    rd_kafka_ConfigResource_t *request = topic_resource(topic);
    rd_kafka_DescribeConfigs(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_ConfigResource_destroy(request);
    if (admin_call_await(&call))
        take_settings(&call, arena, settings);
    if (may_be_denied && call.code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)
        call.code = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (admin_call_end(&call, "read the settings of topic", topic, err) != STATUS_OK)
        return err->kind == ERROR_NOT_FOUND ? log_error_no_topic(err, topic) : STATUS_ERROR;
    return STATUS_OK;
}

Status kafka_topic_settings(Log *base, const char *topic, Arena *arena, LogTopicSettings *settings,
                            Error *err)
{
    return kafka_read_settings((KafkaLog *)base, topic, false, arena, settings, err);
}

static bool is_changed(const LogTopicChange *change, const char *name)
{
    for (size_t i = 0; i < change->setting_count; i++) {
        if (strcmp(change->settings[i].name, name) == 0)
            return true;
    }
    return false;
}

/* AlterConfigs resets whatever it is not given, and librdkafka 2.0 has nothing better. */
static Status fill_request(rd_kafka_ConfigResource_t *request, const LogTopicChange *change,
                           LogTopicSettings current, Error *err)
{
    for (size_t i = 0; i < current.count; i++) {
        LogTopicSetting kept = current.items[i];
        if (kept.is_default || is_changed(change, kept.name))
            continue;
        if (kept.value == NULL) {
            error_fill(err, ERROR_REQUEST, (Span){0},
                       "cannot alter topic '%s' without losing its secret setting %s",
                       change->topic, kept.name);
            return error_hint(err, "Give that setting again too.");
        }
        CHECK(!rd_kafka_ConfigResource_set_config(request, kept.name, kept.value));
    }
    for (size_t i = 0; i < change->setting_count; i++) {
        LogSetting given = change->settings[i];
        if (rd_kafka_ConfigResource_set_config(request, given.name, given.value))
            return error_set(err, ERROR_REQUEST, "'%s' is not a topic setting", given.name);
    }
    return STATUS_OK;
}

static Status send_settings(KafkaLog *log, rd_kafka_ConfigResource_t *request, const char *topic,
                            Error *err)
{
    AdminCall call;
    TRY(admin_call_begin(&call, log, err));
    rd_kafka_AlterConfigs(call.client->handle, &request, 1, call.options, call.queue);
    if (admin_call_await(&call)) {
        size_t count;
        const rd_kafka_ConfigResource_t **topics = rd_kafka_AlterConfigs_result_resources(
            rd_kafka_event_AlterConfigs_result(call.result), &count);
        take_resource(&call, topics, count);
    }
    return admin_call_end(&call, "alter topic", topic, err);
}

/* A broker may respell a value, so one that differs from before counts too. */
static bool shows_setting(LogTopicSettings before, LogTopicSettings now, LogSetting wanted)
{
    const LogTopicSetting *old = log_topic_settings_find(before, wanted.name);
    const LogTopicSetting *shown = log_topic_settings_find(now, wanted.name);
    if (shown == NULL || shown->is_default)
        return false;
    if (shown->value == NULL || old == NULL || old->is_default || old->value == NULL)
        return true;
    return strcmp(shown->value, wanted.value) == 0 || strcmp(shown->value, old->value) != 0;
}

/* The brokers hear of a change after the controller has answered. Until then, the next change
 * would read the old settings and put them back. */
static void await_settings(KafkaLog *log, const LogTopicChange *change, LogTopicSettings before)
{
    int64_t deadline_ms = clock_monotonic_ms() + SETTINGS_PATIENCE_MS;
    bool shown;
    do {
        Arena scratch = {0};
        LogTopicSettings now;
        Error ignored; /* The change is made in any case. */
        shown =
            kafka_read_settings(log, change->topic, false, &scratch, &now, &ignored) == STATUS_OK;
        for (size_t i = 0; shown && i < change->setting_count; i++)
            shown = shows_setting(before, now, change->settings[i]);
        arena_free(&scratch);
    } while (!shown && kafka_pause_before_retry(deadline_ms));
}

static Status change_settings(KafkaLog *log, const LogTopicChange *change, Arena *arena, Error *err)
{
    LogTopicSettings current;
    TRY(kafka_read_settings(log, change->topic, false, arena, &current, err));
    rd_kafka_ConfigResource_t *request = topic_resource(change->topic);
    Status status = fill_request(request, change, current, err);
    if (status == STATUS_OK)
        status = send_settings(log, request, change->topic, err);
    rd_kafka_ConfigResource_destroy(request);
    if (status == STATUS_OK)
        await_settings(log, change, current);
    return status;
}

static Status request_partitions(KafkaLog *log, rd_kafka_NewPartitions_t *request,
                                 const char *topic, Error *err)
{
    AdminCall call;
    TRY(admin_call_begin(&call, log, err));
    rd_kafka_CreatePartitions(call.client->handle, &request, 1, call.options, call.queue);
    if (admin_call_await(&call)) {
        size_t count;
        const rd_kafka_topic_result_t **results = rd_kafka_CreatePartitions_result_topics(
            rd_kafka_event_CreatePartitions_result(call.result), &count);
        admin_call_take_topic(&call, results, count);
    }
    return admin_call_end(&call, "add partitions to topic", topic, err);
}

/* Returns once the new partitions can be written and read. */
static Status add_partitions(KafkaLog *log, const LogTopicChange *change, Arena *arena, Error *err)
{
    char reason[256];
    rd_kafka_NewPartitions_t *request = rd_kafka_NewPartitions_new(
        change->topic, (size_t)change->partitions, reason, sizeof reason);
    if (request == NULL)
        return error_set(err, ERROR_REQUEST, "cannot add partitions to topic '%s': %s",
                         change->topic, reason);
    Status status = request_partitions(log, request, change->topic, err);
    rd_kafka_NewPartitions_destroy(request);
    TRY(status);

    int64_t deadline_ms = clock_monotonic_ms() + KAFKA_LOOKUP_TIMEOUT_MS;
    size_t count;
    do {
        LogPosition *ends;
        TRY(kafka_topic_edges(&log->base, change->topic, LOG_COMMITTED_END, arena, &ends, &count,
                              err));
    } while (count < (size_t)change->partitions && kafka_pause_before_retry(deadline_ms));
    return STATUS_OK;
}

Status kafka_alter_topic(Log *base, const LogTopicChange *change, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    Arena arena = {0};
    Status status = STATUS_OK;
    if (change->setting_count > 0) {
        CHECK(pthread_mutex_lock(&log->altering) == 0);
        status = change_settings(log, change, &arena, err);
        CHECK(pthread_mutex_unlock(&log->altering) == 0);
    }
    if (status == STATUS_OK && change->partitions > 0) {
        status = add_partitions(log, change, &arena, err);
        if (status != STATUS_OK && change->setting_count > 0)
            error_fill_context(err, "only the settings were changed");
    }
    arena_free(&arena);
    return status;
}
