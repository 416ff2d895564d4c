/* Admin requests: creating and deleting topics, records and groups, and reading settings. */
#include "base/check.h"
#include "base/clock.h"
#include "base/text_number.h"
#include "storage/log/kafka/kafka.h"

enum {
    /* How long a broker may spend on a change; less than the client waits for its answer. */
    OPERATION_TIMEOUT_MS = KAFKA_CHANGE_TIMEOUT_MS - 5000
};

/* One request, with a queue of its own for the result. */
typedef struct AdminCall {
    KafkaClient *client;
    rd_kafka_AdminOptions_t *options;
    rd_kafka_queue_t *queue;
    rd_kafka_event_t *result;
    rd_kafka_resp_err_t code;
    const char *detail; /* Borrowed from the result. */
} AdminCall;

/* Finds out first whether any broker answers, which is much quicker than a request timing out. */
static Status call_begin(AdminCall *call, KafkaLog *log, Error *err)
{
    TRY(kafka_client_ping(log->admin, err));
    *call = (AdminCall){
        .client = log->admin,
        .options = rd_kafka_AdminOptions_new(log->admin->handle, RD_KAFKA_ADMIN_OP_ANY),
        .queue = rd_kafka_queue_new(log->admin->handle),
    };
    char reason[128];
    CHECK(!rd_kafka_AdminOptions_set_request_timeout(call->options, KAFKA_CHANGE_TIMEOUT_MS, reason,
                                                     sizeof reason));
    CHECK(!rd_kafka_AdminOptions_set_operation_timeout(call->options, OPERATION_TIMEOUT_MS, reason,
                                                       sizeof reason));
    return STATUS_OK;
}

/* True if there is an answer to look into. A request that times out also gives a result. */
static bool call_await(AdminCall *call)
{
    while (call->result == NULL)
        call->result = rd_kafka_queue_poll(call->queue, KAFKA_CHANGE_TIMEOUT_MS);
    call->code = rd_kafka_event_error(call->result);
    if (call->code != RD_KAFKA_RESP_ERR_NO_ERROR)
        call->detail = rd_kafka_event_error_string(call->result);
    return call->code == RD_KAFKA_RESP_ERR_NO_ERROR;
}

static void call_take_topic_result(AdminCall *call, const rd_kafka_topic_result_t **results,
                                   size_t count)
{
    call->code = count == 1 ? rd_kafka_topic_result_error(results[0]) : RD_KAFKA_RESP_ERR__BAD_MSG;
    if (count == 1)
        call->detail = rd_kafka_topic_result_error_string(results[0]);
}

static Status call_end(AdminCall *call, const char *action, const char *name, Error *err)
{
    Status status = STATUS_OK;
    if (call->code != RD_KAFKA_RESP_ERR_NO_ERROR)
        status = kafka_error(call->client, call->code, call->detail, err, "cannot %s '%s'", action,
                             name);
    rd_kafka_event_destroy(call->result);
    rd_kafka_queue_destroy(call->queue);
    rd_kafka_AdminOptions_destroy(call->options);
    return status;
}

static Status request_topic(KafkaLog *log, rd_kafka_NewTopic_t *request, const char *name,
                            Error *err)
{
    AdminCall call;
    TRY(call_begin(&call, log, err));
    rd_kafka_CreateTopics(call.client->handle, &request, 1, call.options, call.queue);
    if (call_await(&call)) {
        size_t count;
        const rd_kafka_topic_result_t **results = rd_kafka_CreateTopics_result_topics(
            rd_kafka_event_CreateTopics_result(call.result), &count);
        call_take_topic_result(&call, results, count);
    }
    return call_end(&call, "create topic", name, err);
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

static void take_topic_limit(AdminCall *call, LogSizeLimit *limit)
{
    size_t count;
    const rd_kafka_ConfigResource_t **topics = rd_kafka_DescribeConfigs_result_resources(
        rd_kafka_event_DescribeConfigs_result(call->result), &count);
    call->code = count == 1 ? rd_kafka_ConfigResource_error(topics[0]) : RD_KAFKA_RESP_ERR__BAD_MSG;
    if (call->code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return;
    const rd_kafka_ConfigEntry_t **entries = rd_kafka_ConfigResource_configs(topics[0], &count);
    for (size_t i = 0; i < count; i++) {
        const char *value = rd_kafka_ConfigEntry_value(entries[i]);
        int64_t bytes;
        if (strcmp(rd_kafka_ConfigEntry_name(entries[i]), "max.message.bytes") == 0 &&
            value != NULL && text_integer_parse(bytes_of(value), 0, limit->bytes, &bytes))
            *limit = (LogSizeLimit){(uint32_t)bytes, false};
    }
}

Status kafka_size_limit(Log *base, const char *name, LogSizeLimit *limit, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    *limit = producer_limit(log);
    AdminCall call;
    TRY(call_begin(&call, log, err));
    rd_kafka_ConfigResource_t *request = rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, name);
    CHECK(request != NULL);
    rd_kafka_DescribeConfigs(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_ConfigResource_destroy(request);
    if (call_await(&call))
        take_topic_limit(&call, limit);
    if (call.code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)
        call.code = RD_KAFKA_RESP_ERR_NO_ERROR;
    if (call_end(&call, "read the settings of topic", name, err) != STATUS_OK)
        return err->kind == ERROR_NOT_FOUND ? log_error_no_topic(err, name) : STATUS_ERROR;
    return STATUS_OK;
}

Status kafka_delete_topic(Log *base, const char *name, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    AdminCall call;
    TRY(call_begin(&call, log, err));
    kafka_note_topic(log, name, false);
    rd_kafka_DeleteTopic_t *request = rd_kafka_DeleteTopic_new(name);
    rd_kafka_DeleteTopics(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_DeleteTopic_destroy(request);
    if (call_await(&call)) {
        size_t count;
        const rd_kafka_topic_result_t **results = rd_kafka_DeleteTopics_result_topics(
            rd_kafka_event_DeleteTopics_result(call.result), &count);
        call_take_topic_result(&call, results, count);
    }
    if (call_end(&call, "delete topic", name, err) != STATUS_OK)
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
    TRY(call_begin(&call, log, err));
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, positions[i].topic, positions[i].partition)
            ->offset = positions[i].offset;
    rd_kafka_DeleteRecords_t *request = rd_kafka_DeleteRecords_new(list);
    rd_kafka_DeleteRecords(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_DeleteRecords_destroy(request);
    rd_kafka_topic_partition_list_destroy(list);

    const char *topic = positions[0].topic;
    if (call_await(&call)) {
        const rd_kafka_topic_partition_list_t *results =
            rd_kafka_DeleteRecords_result_offsets(rd_kafka_event_DeleteRecords_result(call.result));
        for (int i = 0; i < results->cnt && call.code == RD_KAFKA_RESP_ERR_NO_ERROR; i++) {
            call.code = results->elems[i].err;
            topic = results->elems[i].topic;
        }
    }
    return call_end(&call, "purge topic", topic, err);
}

Status kafka_delete_group(Log *base, const char *group, Error *err)
{
    AdminCall call;
    TRY(call_begin(&call, (KafkaLog *)base, err));
    rd_kafka_DeleteGroup_t *request = rd_kafka_DeleteGroup_new(group);
    rd_kafka_DeleteGroups(call.client->handle, &request, 1, call.options, call.queue);
    rd_kafka_DeleteGroup_destroy(request);
    if (call_await(&call)) {
        size_t count;
        const rd_kafka_group_result_t **results = rd_kafka_DeleteGroups_result_groups(
            rd_kafka_event_DeleteGroups_result(call.result), &count);
        const rd_kafka_error_t *error = count == 1 ? rd_kafka_group_result_error(results[0]) : NULL;
        if (error != NULL && rd_kafka_error_code(error) != RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND)
            call.code = rd_kafka_error_code(error);
    }
    return call_end(&call, "delete group", group, err);
}
