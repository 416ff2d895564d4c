/* fellows.h: the other members of a session's group: their names, their order, and what to do when
 * one has gone. A zeroed Fellows knows of none.
 *
 * Threading: the session's owner. */
#pragma once

#include "storage/log/kafka/kafka.h"

typedef struct Fellows {
    Arena arena;
    LogGroup group; /* As it stood at the latest assignment that was shared. */
} Fellows;

/* A hash, a dash and the instance id. The assignor goes by name and favours the first members, so
 * the hash gives each group an order of its own. `subscription` is mixed in because a member that
 * comes back under its name gets its old partitions at once, though they may now be the wrong ones.
 */
const char *fellows_member_name(const char *instance_id, const char *group, uint32_t subscription,
                                Arena *arena);

const char *fellows_transactional_id(const char *instance_id, const char *group, Arena *arena);

Status fellows_find_place(KafkaLog *log, KafkaClient *consumer, const char *group, LogPlace *place,
                          Error *err);

/* Aborts the open transactions of members that have gone and left partitions to `offered`. The
 * brokers would take up to twice the transaction timeout, and until then nobody could read on.
 *
 * Call it before answering the offer. A member that comes back meanwhile then has no assignment
 * yet, and so no producer to be fenced by mistake. */
void fellows_fence_departed(Fellows *fellows, KafkaLog *log, const char *group,
                            const rd_kafka_topic_partition_list_t *offered, bool is_shared);

void fellows_free(Fellows *fellows);
