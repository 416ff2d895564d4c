#include "storage/log/roll.h"

#include "storage/log/kafka/kafka.h"
#include "storage/log/kafka/membership.h"

struct LogRoll {
    Arena arena;
    Membership membership;
};

Status log_roll_join(Log *kafka_log, const LogRollOptions *options, LogRoll **roll, Error *err)
{
    LogRoll *joined = MEMORY_NEW(LogRoll);
    Membership *membership = &joined->membership;
    membership->group = arena_copy_text(&joined->arena, options->group);
    KafkaLogOptions client_options =
        kafka_options_with(((KafkaLog *)kafka_log)->options,
                           &(LogSetting){"consumer.client.id", options->card}, 1, &joined->arena);
    client_options.broker_assigns = false; /* Only so does every member hear of every change. */
    KafkaRole role = {RD_KAFKA_CONSUMER, &(LogSetting){"group.id", options->group}, 1, 0};
    if (kafka_client_open(&client_options, &role, options->waker, &membership->consumer, err) !=
            STATUS_OK ||
        membership_join(membership, &options->topic, 1, err) != STATUS_OK) {
        log_roll_leave(joined);
        return STATUS_ERROR;
    }
    *roll = joined;
    return STATUS_OK;
}

static Status take_event(Membership *membership, rd_kafka_event_t *event, bool *changed, Error *err)
{
    if (rd_kafka_event_type(event) == RD_KAFKA_EVENT_ERROR)
        return kafka_check_error_event(membership->consumer, event, err);
    if (rd_kafka_event_type(event) != RD_KAFKA_EVENT_REBALANCE)
        return STATUS_OK;
    *changed = true;
    bool assigns = rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    rd_kafka_topic_partition_list_t *none = assigns ? rd_kafka_topic_partition_list_new(0) : NULL;
    Status status = membership_accept(membership, none, err);
    if (none != NULL)
        rd_kafka_topic_partition_list_destroy(none);
    return status;
}

Status log_roll_poll(LogRoll *roll, bool *changed, Error *err)
{
    *changed = false;
    rd_kafka_event_t *event;
    while ((event = rd_kafka_queue_poll(roll->membership.consumer->events, 0)) != NULL) {
        Status status = take_event(&roll->membership, event, changed, err);
        rd_kafka_event_destroy(event);
        TRY(status);
    }
    return STATUS_OK;
}

void log_roll_leave(LogRoll *roll)
{
    kafka_clients_close(&roll->membership.consumer, 1);
    arena_free(&roll->arena);
    free(roll);
}
