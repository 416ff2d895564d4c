/* Admin requests: creating and deleting topics, records and groups. */
#include "base/check.h"
#include "base/clock.h"
#include "base/text_number.h"
#include "storage/log/kafka/admin_call.h"

static Status request_topic(KafkaLog *log, rd_kafka_NewTopic_t *request, const char *name,
                            Error *err)
{
    AdminCall call;
    TRY(admin_call_begin(&call, log, err));
    rd_kafka_CreateTopics(call.client->handle, &request, 1, call.options, call.queue);
    if (admin_call_await(&call)) {
        size_t count;
        const rd_kafka_topic_result_t **results = rd_kafka_CreateTopics_result_topics(
            rd_kafka_event_CreateTopics_result(call.result), &count);
        admin_call_take_topic(&call, results, count);
    }
    return admin_call_end(&call, "create topic", name, err);
}

/* A topic can be used once each of its leaders answers for it. */
static Status await_leaders(Log *log, const char *name, Error *err)
{
    Arena arena = {0};
    LogPosition *positions;
    size_t count;
    Status status =
        kafka_topic_edges(log, name, LOG_COMMITTED_END, &arena, &positions, &count, err);
    arena_free(&arena);
    return status;
}

Status kafka_create_topic(Log *base, const LogTopic *topic, const LogSetting *settings,
                          size_t setting_count, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    char reason[256];
    rd_kafka_NewTopic_t *request =
        rd_kafka_NewTopic_new(topic->name, topic->partitions,
                              topic->replicas > 0 ? topic->replicas : -1, reason, sizeof reason);
    if (request == NULL)
        return error_set(err, ERROR_REQUEST, "cannot create topic '%s': %s", topic->name, reason);
    for (size_t i = 0; i < setting_count; i++)
        CHECK(!rd_kafka_NewTopic_set_config(request, settings[i].name, settings[i].value));
    Status status = request_topic(log, request, topic->name, err);
    rd_kafka_NewTopic_destroy(request);
    if (status != STATUS_OK && err->kind != ERROR_EXISTS)
        return STATUS_ERROR;

    /* If it exists, another server may have created it a moment ago. */
    kafka_note_topic(log, topic->name, true);
    if (status != STATUS_OK)
        return log_error_topic_exists(err, topic->name);
    return await_leaders(base, topic->name, err);
}

static LogSizeLimit producer_limit(KafkaLog *log)
{
    char text[32];
    size_t size = sizeof text;
    CHECK(pthread_rwlock_rdlock(&log->appender_lock) == 0);
    CHECK(rd_kafka_conf_get(rd_kafka_conf(log->appender->handle), "message.max.bytes", text,
                            &size) == RD_KAFKA_CONF_OK);
    CHECK(pthread_rwlock_unlock(&log->appender_lock) == 0);
    int64_t bytes;
    CHECK(text_integer_parse(bytes_of(text), 0, INT32_MAX, &bytes));
    return (LogSizeLimit){(uint32_t)bytes, true};
}

Status kafka_size_limit(Log *base, const char *name, LogSizeLimit *limit, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    *limit = producer_limit(log);
    Arena arena = {0};
    LogTopicSettings settings;
    Status status = kafka_read_settings(log, name, true, &arena, &settings, err);
    const LogTopicSetting *setting = log_topic_settings_find(settings, "max.message.bytes");
    int64_t bytes;
    if (setting != NULL && setting->value != NULL &&
        text_integer_parse(bytes_of(setting->value), 0, limit->bytes, &bytes))
        *limit = (LogSizeLimit){(uint32_t)bytes, false};
    arena_free(&arena);
    return status;
}

Status kafka_delete_topic(Log *base, const char *name, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    AdminCall call;
    TRY(admin_call_begin(&call, log, err));
    kafka_note_topic(log, name, false);
    rd_kafka_DeleteTopic_t *request = rd_kafka_DeleteTopic_new(name);
    rd_kafka_DeleteTopics(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_DeleteTopic_destroy(request);
    if (admin_call_await(&call)) {
        size_t count;
        const rd_kafka_topic_result_t **results = rd_kafka_DeleteTopics_result_topics(
            rd_kafka_event_DeleteTopics_result(call.result), &count);
        admin_call_take_topic(&call, results, count);
    }
    if (admin_call_end(&call, "delete topic", name, err) != STATUS_OK)
        return err->kind == ERROR_NOT_FOUND ? log_error_no_topic(err, name) : STATUS_ERROR;

    /* The brokers hear of it after the controller has answered. */
    int64_t deadline_ms = clock_monotonic_ms() + KAFKA_LOOKUP_TIMEOUT_MS;
    LogTopic topic;
    Error gone;
    while (kafka_client_describe(log->admin, name, &topic, &gone) == STATUS_OK &&
           kafka_pause_before_retry(deadline_ms))
        continue;
    return STATUS_OK;
}

Status kafka_purge(Log *base, const LogPosition *positions, size_t count, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    /* librdkafka would wait out the whole timeout for a missing topic's leaders. */
    LogTopic found = {0};
    for (size_t i = 0; i < count; i++)
        TRY(kafka_find_partition(log, log->admin, positions[i].topic, positions[i].partition,
                                 &found, err));
    AdminCall call;
    TRY(admin_call_begin(&call, log, err));
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, positions[i].topic, positions[i].partition)
            ->offset = positions[i].offset;
    rd_kafka_DeleteRecords_t *request = rd_kafka_DeleteRecords_new(list);
    rd_kafka_DeleteRecords(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_DeleteRecords_destroy(request);
    rd_kafka_topic_partition_list_destroy(list);

    const char *topic = positions[0].topic;
    if (admin_call_await(&call)) {
        const rd_kafka_topic_partition_list_t *results =
            rd_kafka_DeleteRecords_result_offsets(rd_kafka_event_DeleteRecords_result(call.result));
        for (int i = 0; i < results->cnt && call.code == RD_KAFKA_RESP_ERR_NO_ERROR; i++) {
            call.code = results->elems[i].err;
            topic = results->elems[i].topic;
        }
    }
    return admin_call_end(&call, "purge topic", topic, err);
}

Status kafka_delete_group(Log *base, const char *group, Error *err)
{
    AdminCall call;
    TRY(admin_call_begin(&call, (KafkaLog *)base, err));
    rd_kafka_DeleteGroup_t *request = rd_kafka_DeleteGroup_new(group);
    rd_kafka_DeleteGroups(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_DeleteGroup_destroy(request);
    if (admin_call_await(&call)) {
        size_t count;
        const rd_kafka_group_result_t **results = rd_kafka_DeleteGroups_result_groups(
            rd_kafka_event_DeleteGroups_result(call.result), &count);
        const rd_kafka_error_t *error = count == 1 ? rd_kafka_group_result_error(results[0]) : NULL;
        if (error != NULL && rd_kafka_error_code(error) != RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND)
            call.code = rd_kafka_error_code(error);
    }
    return admin_call_end(&call, "delete group", group, err);
}
