/* counts.h: counts topics' partitions for queries, which ask before their commits and every few
 * seconds. Those who ask together share a request, and one request renews many counts.
 *
 * Threading: any thread. */
#pragma once

#include "storage/log/backend.h"
#include "storage/log/kafka/client.h"

typedef struct CountedTopic {
    char name[LOG_TOPIC_NAME_MAX_BYTES + 1];
    int32_t partitions; /* 0 while it is not known. */
    uint64_t request;   /* The number of the request that told. */
    int64_t asked_ms;   /* When that began. */
    int64_t wanted_ms;  /* When a caller last came for it. */
    bool is_being_asked;
} CountedTopic;

typedef struct PartitionCounts {
    Monitor monitor; /* Guards the rest. */
    VECTOR(CountedTopic) topics;
    uint64_t requests;
    bool is_listing;
    int64_t next_listing_ms;
} PartitionCounts;

void partition_counts_init(PartitionCounts *counts);
void partition_counts_destroy(PartitionCounts *counts);

/* As log_count_partitions. With no `max_age_ms`, the answer is to a request that began after the
 * call did. */
Status partition_counts_get(PartitionCounts *counts, KafkaClient *client, const char *name,
                            int64_t max_age_ms, int32_t *count, Error *err);
