#include "storage/log/kafka/admin_call.h"

#include "base/check.h"

enum {
    /* How long a broker may spend on a change; less than the client waits for its answer. */
    OPERATION_TIMEOUT_MS = KAFKA_CHANGE_TIMEOUT_MS - 5000
};

Status admin_call_begin(AdminCall *call, KafkaLog *log, Error *err)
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

bool admin_call_await(AdminCall *call)
{
    while (call->result == NULL)
        call->result = rd_kafka_queue_poll(call->queue, KAFKA_CHANGE_TIMEOUT_MS);
    call->code = rd_kafka_event_error(call->result);
    if (call->code != RD_KAFKA_RESP_ERR_NO_ERROR)
        call->detail = rd_kafka_event_error_string(call->result);
    return call->code == RD_KAFKA_RESP_ERR_NO_ERROR;
}

void admin_call_take_topic(AdminCall *call, const rd_kafka_topic_result_t **results, size_t count)
{
    call->code = count == 1 ? rd_kafka_topic_result_error(results[0]) : RD_KAFKA_RESP_ERR__BAD_MSG;
    if (count == 1)
        call->detail = rd_kafka_topic_result_error_string(results[0]);
}

void admin_call_take_error(AdminCall *call, const rd_kafka_error_t *error)
{
    if (error == NULL)
        return;
    call->code = rd_kafka_error_code(error);
    call->detail = rd_kafka_error_string(error);
}

Status admin_call_end(AdminCall *call, const char *action, const char *name, Error *err)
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
