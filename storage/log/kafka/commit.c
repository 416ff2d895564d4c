#include "storage/log/kafka/commit.h"

#include "base/check.h"
#include "base/clock.h"

enum {
    RETRY_PAUSE_MS = 100
};

void kafka_commit_free(KafkaCommit *commit)
{
    free(commit->changelogs);
    commit->changelogs = NULL;
}

Receipt *kafka_commit_receipt(KafkaCommit *commit)
{
    return &commit->outputs[commit->epoch % 2];
}

void kafka_commit_begin(KafkaCommit *commit, const LogCommit *request)
{
    CHECK(commit->step == COMMIT_IDLE);
    commit->request = *request;
    commit->epoch++;
    commit->step = COMMIT_AWAITING_OUTPUT;
}

static bool is_delivered(const Receipt *receipt)
{
    return receipt->pending_records == 0 && receipt->failure == RD_KAFKA_RESP_ERR_NO_ERROR;
}

static Status await_output(KafkaCommit *commit, Error *err)
{
    if (!is_delivered(&commit->outputs[(commit->epoch - 1) % 2]))
        return STATUS_OK;
    const LogCommit *request = &commit->request;
    commit->changelogs = MEMORY_ARRAY(Receipt, request->changelog_count);
    commit->step = COMMIT_AWAITING_CHANGELOGS;
    for (size_t i = 0; i < request->changelog_count; i++)
        TRY(kafka_produce(commit->producer, request->changelogs[i], &commit->changelogs[i],
                          commit->held_bytes, err));
    return STATUS_OK;
}

static void await_changelogs(KafkaCommit *commit)
{
    const LogCommit *request = &commit->request;
    for (size_t i = 0; i < request->changelog_count; i++) {
        if (!is_delivered(&commit->changelogs[i]))
            return;
    }
    for (size_t i = 0; i < request->changelog_count; i++)
        request->changelogs[i]->end_offset = commit->changelogs[i].end_offset;
    kafka_commit_free(commit);
    commit->step = COMMIT_SENDING_OFFSETS;
}

static rd_kafka_topic_partition_list_t *list_offsets(const LogCommit *request)
{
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

static Status send_offsets(KafkaCommit *commit, Error *err)
{
    KafkaClient *consumer = commit->consumer;
    rd_kafka_topic_partition_list_t *list = list_offsets(&commit->request);
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    commit->step = list->cnt > 0 ? COMMIT_AWAITING_OFFSETS : COMMIT_DONE;
    if (list->cnt > 0)
        code = rd_kafka_commit_queue(consumer->handle, list, consumer->events, NULL, NULL);
    rd_kafka_topic_partition_list_destroy(list);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return kafka_error(consumer, code, NULL, err, "cannot commit offsets");
    return STATUS_OK;
}

Status kafka_commit_advance(KafkaCommit *commit, bool *finished, Error *err)
{
    if (commit->step == COMMIT_AWAITING_OUTPUT)
        TRY(await_output(commit, err));
    if (commit->step == COMMIT_AWAITING_CHANGELOGS)
        await_changelogs(commit);
    if (commit->step == COMMIT_SENDING_OFFSETS && clock_monotonic_ms() >= commit->retry_ms)
        TRY(send_offsets(commit, err));
    *finished = commit->step == COMMIT_DONE;
    if (*finished)
        commit->step = COMMIT_IDLE;
    return STATUS_OK;
}

Status kafka_commit_take_answer(KafkaCommit *commit, rd_kafka_event_t *answer, Error *err)
{
    CHECK(commit->step == COMMIT_AWAITING_OFFSETS);
    /* The event as a whole succeeds if any one partition does. */
    rd_kafka_resp_err_t code = rd_kafka_event_error(answer);
    const rd_kafka_topic_partition_list_t *list = rd_kafka_event_topic_partition_list(answer);
    const char *topic = commit->request.positions[0].topic;
    for (int i = 0; list != NULL && i < list->cnt; i++) {
        if (list->elems[i].err != RD_KAFKA_RESP_ERR_NO_ERROR) {
            code = list->elems[i].err;
            topic = list->elems[i].topic;
        }
    }

    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
        commit->step = COMMIT_DONE;
        return STATUS_OK;
    }
    if (kafka_is_transient(code)) {
        commit->step = COMMIT_SENDING_OFFSETS;
        commit->retry_ms = clock_monotonic_ms() + RETRY_PAUSE_MS;
        return STATUS_OK;
    }
    if (code == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS)
        return error_set(err, ERROR_UNAVAILABLE,
                         "the commit was refused only because a rebalance is in progress");
    return kafka_error(commit->consumer, code, NULL, err, "cannot commit offsets in topic '%s'",
                       topic);
}
