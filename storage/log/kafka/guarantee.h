/* guarantee.h: how a session's output, changelogs and offsets reach Kafka. at_least_once.c and
 * exactly_once.c each keep one processing guarantee; guarantee.c has what they share.
 *
 * Threading: the session's owner, except where an operation says otherwise. */
#pragma once

#include "storage/log/kafka/producer.h"
#include "storage/log/session.h"

typedef struct Guarantee Guarantee;

typedef struct GuaranteeOps {
    /* Optional. Before the offsets of each assignment are read; called again until *ready. */
    Status (*prepare)(Guarantee *guarantee, bool *ready, Error *err);
    /* Any thread. */
    Status (*send)(Guarantee *guarantee, const LogBatch *batch, Error *err);
    /* Of `request`. No send is under way. */
    void (*begin_commit)(Guarantee *guarantee);
    /* Takes every step that it can. It never passes a record that was refused. */
    Status (*advance)(Guarantee *guarantee, bool *finished, Error *err);
    /* Takes an RD_KAFKA_EVENT_DR or an RD_KAFKA_EVENT_OFFSET_COMMIT. */
    Status (*take_answer)(Guarantee *guarantee, rd_kafka_event_t *answer, Error *err);
    /* Optional. The producer is about to close, with its queue purged; only freeing follows. */
    void (*abandon)(Guarantee *guarantee);
} GuaranteeOps;

/* Each guarantee's own struct starts with this. */
struct Guarantee {
    const GuaranteeOps *ops;
    KafkaClient *consumer;
    KafkaClient *producer;
    atomic_size_t held_bytes; /* Of the records that await sending or delivery. */
    /* `advance` failed only because the group had moved this member on to another epoch. */
    bool was_overtaken;
    LogCommit request;
    Receipt *changelogs; /* For each of the request's, once they are sent. */
    size_t sent_changelog_count;
};

/* The clients are borrowed. The second needs a producer with a transactional id. */
Guarantee *at_least_once_new(KafkaClient *consumer, KafkaClient *producer);
Guarantee *exactly_once_new(KafkaClient *consumer, KafkaClient *producer, bool broker_assigns);

/* After the producer has been closed, since it holds the receipts. NULL is allowed. */
void guarantee_free(Guarantee *guarantee);

/* Those of the request's that come before `end` and are not yet sent. */
Status guarantee_send_changelogs(Guarantee *guarantee, size_t end, Error *err);

/* Of those that are sent. */
bool guarantee_changelogs_are_delivered(const Guarantee *guarantee);

/* Once all are delivered. Sets their end offsets. */
void guarantee_settle_changelogs(Guarantee *guarantee);

/* Credits an RD_KAFKA_EVENT_DR. Refused records stay pending, so no commit can pass them. */
Status guarantee_take_report(Guarantee *guarantee, rd_kafka_event_t *report, Error *err);

/* The request's positions, in a list that the caller destroys. */
rd_kafka_topic_partition_list_t *guarantee_list_offsets(const Guarantee *guarantee);
