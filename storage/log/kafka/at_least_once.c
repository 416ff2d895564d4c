/* at_least_once.c: a commit as steps that never wait.
 *
 * It awaits the output, then writes and awaits the changelogs, then stores the offsets. In any
 * other order, state could remember a record whose output a crash then lost, and swallow it on
 * replay. A store can feed another, so the same goes for one changelog topic after the other. */
#include "base/check.h"
#include "base/clock.h"
#include "storage/log/kafka/guarantee.h"

enum {
    RETRY_PAUSE_MS = 100
};

typedef enum CommitStep {
    COMMIT_IDLE,
    COMMIT_AWAITING_OUTPUT,
    COMMIT_AWAITING_CHANGELOGS,
    COMMIT_SENDING_OFFSETS,
    COMMIT_AWAITING_OFFSETS,
    COMMIT_DONE,
} CommitStep;

typedef struct AtLeastOnce {
    Guarantee base;
    CommitStep step;
    /* One takes what is being sent, while the other's records are awaited. */
    Receipt outputs[2];
    atomic_uint epoch;
    int64_t retry_ms; /* When offsets that could not be stored are sent again. */
} AtLeastOnce;

static Status send_batch(Guarantee *base, const LogBatch *batch, Error *err)
{
    AtLeastOnce *commit = (AtLeastOnce *)base;
    return kafka_produce(base->producer, batch, &commit->outputs[commit->epoch % 2],
                         &base->held_bytes, err);
}

static void begin_commit(Guarantee *base)
{
    AtLeastOnce *commit = (AtLeastOnce *)base;
    CHECK(commit->step == COMMIT_IDLE);
    commit->epoch++;
    commit->step = COMMIT_AWAITING_OUTPUT;
}

static Status send_offsets(AtLeastOnce *commit, Error *err)
{
    KafkaClient *consumer = commit->base.consumer;
    rd_kafka_topic_partition_list_t *list = guarantee_list_offsets(&commit->base);
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    commit->step = list->cnt > 0 ? COMMIT_AWAITING_OFFSETS : COMMIT_DONE;
    if (list->cnt > 0)
        code = rd_kafka_commit_queue(consumer->handle, list, consumer->events, NULL, NULL);
    rd_kafka_topic_partition_list_destroy(list);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return kafka_error(consumer, code, NULL, err, "cannot commit offsets");
    return STATUS_OK;
}

/* Sends the next topic's changelogs, or moves on if there is none. */
static Status follow_changelogs(AtLeastOnce *commit, Error *err)
{
    Guarantee *base = &commit->base;
    const LogCommit *request = &base->request;
    size_t end = base->sent_changelog_count;
    if (end == request->changelog_count) {
        guarantee_settle_changelogs(base);
        commit->step = COMMIT_SENDING_OFFSETS;
        return STATUS_OK;
    }
    const char *topic = request->changelogs[end]->topic;
    while (end < request->changelog_count && strcmp(request->changelogs[end]->topic, topic) == 0)
        end++;
    return guarantee_send_changelogs(base, end, err);
}

static Status advance(Guarantee *base, bool *finished, Error *err)
{
    AtLeastOnce *commit = (AtLeastOnce *)base;
    if (commit->step == COMMIT_AWAITING_OUTPUT &&
        receipt_is_delivered(&commit->outputs[(commit->epoch - 1) % 2]))
        commit->step = COMMIT_AWAITING_CHANGELOGS;
    if (commit->step == COMMIT_AWAITING_CHANGELOGS && guarantee_changelogs_are_delivered(base))
        TRY(follow_changelogs(commit, err));
    if (commit->step == COMMIT_SENDING_OFFSETS && clock_monotonic_ms() >= commit->retry_ms)
        TRY(send_offsets(commit, err));
    *finished = commit->step == COMMIT_DONE;
    if (*finished)
        commit->step = COMMIT_IDLE;
    return STATUS_OK;
}

static Status take_offsets_answer(AtLeastOnce *commit, rd_kafka_event_t *answer, Error *err)
{
    CHECK(commit->step == COMMIT_AWAITING_OFFSETS);
    /* The event as a whole succeeds if any one partition does. */
    rd_kafka_resp_err_t code = rd_kafka_event_error(answer);
    const rd_kafka_topic_partition_list_t *list = rd_kafka_event_topic_partition_list(answer);
    const char *topic = commit->base.request.positions[0].topic;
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
    return kafka_error(commit->base.consumer, code, NULL, err,
                       "cannot commit offsets in topic '%s'", topic);
}

static Status take_answer(Guarantee *base, rd_kafka_event_t *answer, Error *err)
{
    if (rd_kafka_event_type(answer) == RD_KAFKA_EVENT_DR)
        return guarantee_take_report(base, answer, err);
    return take_offsets_answer((AtLeastOnce *)base, answer, err);
}

Guarantee *at_least_once_new(KafkaClient *consumer, KafkaClient *producer)
{
    static const GuaranteeOps ops = {
        .send = send_batch,
        .begin_commit = begin_commit,
        .advance = advance,
        .take_answer = take_answer,
    };
    AtLeastOnce *commit = MEMORY_NEW(AtLeastOnce);
    commit->base = (Guarantee){.ops = &ops, .consumer = consumer, .producer = producer};
    return &commit->base;
}
