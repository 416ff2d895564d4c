/* membership.h: a consumer's place in its group, as whole assignments that are given and taken
 * back. That is how the classic protocol speaks. When the broker assigns, only the differences are
 * told, and each becomes the end of one whole assignment and the offer of the next.
 *
 * Threading: the session's owner. */
#pragma once

#include "storage/log/kafka/client.h"
#include "storage/log/session.h"

typedef enum MemberStep {
    MEMBER_OUTSIDE,
    MEMBER_JOINING,
    MEMBER_OFFERED,
    MEMBER_READING,
    MEMBER_AWAITING_STOP,
} MemberStep;

/* Start with the fields down to `is_incremental`. */
typedef struct Membership {
    KafkaClient *consumer;
    const char *group;
    bool is_incremental;

    MemberStep step;
    rd_kafka_topic_partition_list_t *offered; /* What to read next, or what is being read. */
    /* If it is incremental: what librdkafka fetches, and the change that awaits an answer. */
    rd_kafka_topic_partition_list_t *held;
    rd_kafka_topic_partition_list_t *added;
    rd_kafka_topic_partition_list_t *removed;
} Membership;

Status membership_join(Membership *membership, const char *const *topics, size_t count, Error *err);

/* Takes an RD_KAFKA_EVENT_REBALANCE. Sets `event` if reading must stop first. */
Status membership_rebalance(Membership *membership, rd_kafka_event_t *rebalance, LogEvent *event,
                            Error *err);

/* Fetches the partitions of the offer, each from its offset in `starts`. */
Status membership_accept(Membership *membership, rd_kafka_topic_partition_list_t *starts,
                         Error *err);

/* For an incremental one that is reading: once it is released, it offers the same again. */
void membership_interrupt(Membership *membership);

/* The readers have been closed. */
Status membership_release(Membership *membership, Error *err);

/* Before the consumer closes. A member with a name would otherwise keep its place, and its
 * partitions. When the broker assigns, none has a name. */
void membership_leave(Membership *membership);
