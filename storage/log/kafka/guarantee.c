#include "storage/log/kafka/guarantee.h"

void guarantee_free(Guarantee *guarantee)
{
    if (guarantee != NULL)
        free(guarantee->changelogs);
    free(guarantee);
}

Status guarantee_send_changelogs(Guarantee *guarantee, size_t end, Error *err)
{
    const LogCommit *request = &guarantee->request;
    if (guarantee->changelogs == NULL)
        guarantee->changelogs = MEMORY_ARRAY(Receipt, request->changelog_count);
    for (; guarantee->sent_changelog_count < end; guarantee->sent_changelog_count++) {
        size_t i = guarantee->sent_changelog_count;
        TRY(kafka_produce(guarantee->producer, request->changelogs[i], &guarantee->changelogs[i],
                          &guarantee->held_bytes, err));
    }
    return STATUS_OK;
}

bool guarantee_changelogs_are_delivered(const Guarantee *guarantee)
{
    for (size_t i = 0; i < guarantee->sent_changelog_count; i++) {
        if (!receipt_is_delivered(&guarantee->changelogs[i]))
            return false;
    }
    return true;
}

void guarantee_settle_changelogs(Guarantee *guarantee)
{
    const LogCommit *request = &guarantee->request;
    for (size_t i = 0; i < request->changelog_count; i++)
        request->changelogs[i]->end_offset = guarantee->changelogs[i].end_offset;
    free(guarantee->changelogs);
    guarantee->changelogs = NULL;
    guarantee->sent_changelog_count = 0;
}

Status guarantee_take_report(Guarantee *guarantee, rd_kafka_event_t *report, Error *err)
{
    rd_kafka_resp_err_t code = rd_kafka_event_error(report);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        guarantee->held_bytes -= kafka_settle(report);
        return STATUS_OK;
    }
    const rd_kafka_message_t *first = rd_kafka_event_message_next(report);
    return kafka_refusal(guarantee->producer, code, rd_kafka_topic_name(first->rkt), err);
}

rd_kafka_topic_partition_list_t *guarantee_list_offsets(const Guarantee *guarantee)
{
    const LogCommit *request = &guarantee->request;
    rd_kafka_topic_partition_list_t *list =
        rd_kafka_topic_partition_list_new((int)request->position_count);
    for (size_t i = 0; i < request->position_count; i++) {
        const LogPosition *position = &request->positions[i];
        if (position->offset == LOG_NO_OFFSET)
            continue;
        rd_kafka_topic_partition_t *entry =
            rd_kafka_topic_partition_list_add(list, position->topic, position->partition);
        entry->offset = position->offset;
        if (position->metadata != NULL) { /* The list frees it. */
            entry->metadata = memory_copy_text(position->metadata);
            entry->metadata_size = strlen(position->metadata);
        }
    }
    return list;
}
