#include "storage/log/kafka/counts.h"

#include <stdio.h>

#include "base/clock.h"

enum {
    REQUEST_TIMEOUT_MS = 250,
    KEPT_MS = 10000,
    /* librdkafka asks for one topic or for all. All is worth it if a fair share is wanted. */
    LEAST_WANTED_FOR_LISTING = 8,
    MOST_LISTED_FOR_EACH_WANTED = 16,
    LISTING_REST_MS = 300000, /* After one that was too long, or failed. */
};

typedef struct Request {
    uint64_t number;
    int64_t began_ms;
} Request;

void partition_counts_init(PartitionCounts *counts)
{
    *counts = (PartitionCounts){0};
    monitor_init(&counts->monitor);
}

void partition_counts_destroy(PartitionCounts *counts)
{
    VECTOR_FREE(&counts->topics);
    monitor_destroy(&counts->monitor);
}

/* The static functions are called with the lock held. Those that ask let it go meanwhile. */

static CountedTopic *find(PartitionCounts *counts, const char *name)
{
    for (size_t i = 0; i < counts->topics.count; i++) {
        if (strcmp(counts->topics.items[i].name, name) == 0)
            return &counts->topics.items[i];
    }
    return NULL;
}

static void forget_unwanted(PartitionCounts *counts)
{
    int64_t oldest_ms = clock_monotonic_ms() - KEPT_MS;
    for (size_t i = counts->topics.count; i-- > 0;) {
        if (counts->topics.items[i].wanted_ms < oldest_ms)
            counts->topics.items[i] = counts->topics.items[--counts->topics.count];
    }
}

/* It stays where it is until the lock is let go. */
static CountedTopic *want(PartitionCounts *counts, const char *name)
{
    CountedTopic *topic = find(counts, name);
    if (topic == NULL) {
        VECTOR_PUSH(&counts->topics, (CountedTopic){0});
        topic = &counts->topics.items[counts->topics.count - 1];
        snprintf(topic->name, sizeof topic->name, "%s", name);
    }
    topic->wanted_ms = clock_monotonic_ms();
    return topic;
}

static Request begin_request(PartitionCounts *counts)
{
    Request request = {++counts->requests, clock_monotonic_ms()};
    monitor_unlock(&counts->monitor);
    return request;
}

static void end_request(PartitionCounts *counts)
{
    monitor_lock(&counts->monitor);
    monitor_wake_all(&counts->monitor);
}

static void note(CountedTopic *topic, Request request, int32_t partitions)
{
    if (topic == NULL || topic->request > request.number)
        return;
    topic->partitions = partitions;
    topic->request = request.number;
    topic->asked_ms = request.began_ms;
}

static Status ask_for_one(PartitionCounts *counts, KafkaClient *client, const char *name,
                          int32_t *count, Error *err)
{
    want(counts, name)->is_being_asked = true;
    const rd_kafka_metadata_t *metadata;
    Request request = begin_request(counts);
    Status status = kafka_client_metadata(client, name, REQUEST_TIMEOUT_MS, &metadata, err);
    end_request(counts);
    *count = 0;
    if (status == STATUS_OK) {
        *count = metadata->topics[0].partition_cnt;
        rd_kafka_metadata_destroy(metadata);
    }
    CountedTopic *topic = want(counts, name);
    topic->is_being_asked = false;
    note(topic, request, *count);
    return status;
}

static void ask_for_all(PartitionCounts *counts, KafkaClient *client)
{
    counts->is_listing = true;
    const rd_kafka_metadata_t *metadata;
    Request request = begin_request(counts);
    bool is_answered = rd_kafka_metadata(client->handle, 1, NULL, &metadata, REQUEST_TIMEOUT_MS) ==
                       RD_KAFKA_RESP_ERR_NO_ERROR;
    end_request(counts);
    counts->is_listing = false;
    if (!is_answered ||
        (size_t)metadata->topic_cnt > counts->topics.count * MOST_LISTED_FOR_EACH_WANTED)
        counts->next_listing_ms = request.began_ms + LISTING_REST_MS;
    if (!is_answered)
        return;
    for (size_t i = 0; i < counts->topics.count; i++)
        note(&counts->topics.items[i], request, 0);
    for (int i = 0; i < metadata->topic_cnt; i++) {
        const rd_kafka_metadata_topic_t *listed = &metadata->topics[i];
        if (listed->err == RD_KAFKA_RESP_ERR_NO_ERROR)
            note(find(counts, listed->topic), request, listed->partition_cnt);
    }
    rd_kafka_metadata_destroy(metadata);
}

/* A topic that the last request did not find is asked for by name, which also tells why. */
static bool is_worth_listing(const PartitionCounts *counts, const CountedTopic *topic)
{
    return topic->partitions > 0 && counts->topics.count >= LEAST_WANTED_FOR_LISTING &&
           clock_monotonic_ms() >= counts->next_listing_ms;
}

static Status get(PartitionCounts *counts, KafkaClient *client, const char *name,
                  int64_t max_age_ms, int32_t *count, Error *err)
{
    int64_t called_ms = clock_monotonic_ms();
    uint64_t earlier_requests = counts->requests;
    bool can_be_old = max_age_ms > 0;
    for (;;) {
        const CountedTopic *topic = want(counts, name);
        *count = topic->partitions;
        if (*count > 0 && (topic->request > earlier_requests ||
                           (can_be_old && topic->asked_ms > called_ms - max_age_ms)))
            return STATUS_OK;
        if (topic->is_being_asked || (can_be_old && counts->is_listing)) {
            /* Time for the request under way, and for the next. */
            if (!monitor_wait(&counts->monitor, called_ms + 2 * (int64_t)REQUEST_TIMEOUT_MS))
                return error_set(err, ERROR_UNAVAILABLE,
                                 "timed out counting the partitions of '%s'", name);
        } else if (can_be_old && is_worth_listing(counts, topic)) {
            ask_for_all(counts, client);
        } else {
            return ask_for_one(counts, client, name, count, err);
        }
    }
}

Status partition_counts_get(PartitionCounts *counts, KafkaClient *client, const char *name,
                            int64_t max_age_ms, int32_t *count, Error *err)
{
    monitor_lock(&counts->monitor);
    forget_unwanted(counts);
    Status status = get(counts, client, name, max_age_ms, count, err);
    monitor_unlock(&counts->monitor);
    return status;
}
