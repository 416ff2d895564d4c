/* Questions about the cluster and its topics. */
#include <stdio.h>

#include "base/clock.h"
#include "storage/log/kafka/kafka.h"

enum {
    RETRY_PAUSE_MS = 10,
    PROPAGATION_MS = 5000, /* How long a broker may take to hear of a new topic. */
};

bool kafka_pause_before_retry(int64_t deadline_ms)
{
    if (clock_monotonic_ms() + RETRY_PAUSE_MS >= deadline_ms)
        return false;
    clock_sleep_ms(RETRY_PAUSE_MS);
    return true;
}

void kafka_note_topic(KafkaLog *log, const char *name, bool is_new)
{
    int64_t now_ms = clock_monotonic_ms();
    monitor_lock(&log->monitor);
    size_t kept = 0;
    for (size_t i = 0; i < log->new_topics.count; i++) {
        NewTopic other = log->new_topics.items[i];
        if (other.known_everywhere_ms > now_ms && strcmp(other.name, name) != 0)
            log->new_topics.items[kept++] = other;
    }
    log->new_topics.count = kept;
    if (is_new) {
        NewTopic topic = {.known_everywhere_ms = now_ms + PROPAGATION_MS};
        snprintf(topic.name, sizeof topic.name, "%s", name);
        VECTOR_PUSH(&log->new_topics, topic);
    }
    monitor_unlock(&log->monitor);
}

static int64_t known_everywhere_ms(KafkaLog *log, const char *name)
{
    int64_t deadline_ms = 0;
    monitor_lock(&log->monitor);
    for (size_t i = 0; i < log->new_topics.count; i++) {
        if (strcmp(log->new_topics.items[i].name, name) == 0)
            deadline_ms = log->new_topics.items[i].known_everywhere_ms;
    }
    monitor_unlock(&log->monitor);
    return deadline_ms;
}

Status kafka_find_topic(KafkaLog *log, KafkaClient *client, const char *name, LogTopic *topic,
                        Error *err)
{
    while (kafka_client_describe(client, name, topic, err) != STATUS_OK) {
        if (err->kind == ERROR_REQUEST || !kafka_pause_before_retry(known_everywhere_ms(log, name)))
            return STATUS_ERROR;
    }
    return STATUS_OK;
}

Status kafka_find_partition(KafkaLog *log, KafkaClient *client, const char *name, int32_t partition,
                            LogTopic *topic, Error *err)
{
    if (topic->name == NULL || strcmp(topic->name, name) != 0)
        TRY(kafka_find_topic(log, client, name, topic, err));
    if (partition < 0 || partition >= topic->partitions)
        return log_error_no_partition(err, name, partition);
    return STATUS_OK;
}

/* Nothing waits on these clients' events, which only repeat what was logged. */
static KafkaClient *drained(KafkaClient *client)
{
    rd_kafka_event_t *event;
    while ((event = rd_kafka_queue_poll(client->events, 0)) != NULL)
        rd_kafka_event_destroy(event);
    return client;
}

Status kafka_cluster_id(Log *base, Arena *arena, const char **id, Error *err)
{
    KafkaClient *admin = drained(((KafkaLog *)base)->admin);
    TRY(kafka_client_ping(admin, err));
    char *text = rd_kafka_clusterid(admin->handle, KAFKA_LOOKUP_TIMEOUT_MS);
    if (text == NULL)
        return error_set(err, ERROR_UNAVAILABLE, "Kafka at %s gives no cluster id",
                         admin->bootstrap_servers);
    *id = arena_copy_text(arena, text);
    rd_kafka_mem_free(admin->handle, text);
    return STATUS_OK;
}

Status kafka_describe_topic(Log *base, const char *name, LogTopic *topic, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    return kafka_find_topic(log, drained(log->admin), name, topic, err);
}

Status kafka_count_partitions(Log *base, const char *name, int64_t max_age_ms, int32_t *count,
                              Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    return partition_counts_get(&log->counts, drained(log->admin), name, max_age_ms, count, err);
}

static LogBrokerIds copy_ids(const int32_t *ids, int count, Arena *arena)
{
    LogBrokerIds copy = {0};
    for (int i = 0; i < count; i++)
        VECTOR_PUSH_IN(arena, &copy, ids[i]);
    return copy;
}

Status kafka_describe_partitions(Log *base, const char *name, Arena *arena,
                                 LogPartitions *partitions, Error *err)
{
    const rd_kafka_metadata_t *metadata;
    TRY(kafka_client_metadata(drained(((KafkaLog *)base)->admin), name, KAFKA_LOOKUP_TIMEOUT_MS,
                              &metadata, err));
    const rd_kafka_metadata_topic_t *topic = &metadata->topics[0];
    for (int i = 0; i < topic->partition_cnt; i++)
        VECTOR_PUSH_IN(arena, partitions, (LogPartition){.leader = -1});
    for (int i = 0; i < topic->partition_cnt; i++) { /* They come in any order. */
        const rd_kafka_metadata_partition_t *found = &topic->partitions[i];
        if (found->id >= 0 && found->id < topic->partition_cnt)
            partitions->items[found->id] = (LogPartition){
                .leader = found->leader,
                .replicas = copy_ids(found->replicas, found->replica_cnt, arena),
                .in_sync = copy_ids(found->isrs, found->isr_cnt, arena),
            };
    }
    rd_kafka_metadata_destroy(metadata);
    return STATUS_OK;
}

Status kafka_list_topics(Log *base, Arena *arena, LogTopic **topics, size_t *count, Error *err)
{
    KafkaClient *admin = drained(((KafkaLog *)base)->admin);
    TRY(kafka_client_ping(admin, err));
    const rd_kafka_metadata_t *metadata;
    rd_kafka_resp_err_t code =
        rd_kafka_metadata(admin->handle, 1, NULL, &metadata, KAFKA_CHANGE_TIMEOUT_MS);
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR)
        return kafka_error(admin, code, NULL, err, "cannot list topics");

    *count = (size_t)metadata->topic_cnt;
    *topics = ARENA_ARRAY(arena, LogTopic, *count);
    for (size_t i = 0; i < *count; i++) {
        (*topics)[i] = kafka_topic_from_metadata(&metadata->topics[i]);
        (*topics)[i].name = arena_copy_text(arena, metadata->topics[i].topic);
    }
    rd_kafka_metadata_destroy(metadata);
    return STATUS_OK;
}

/* `time` is a timestamp, or what Kafka has for an edge. Asked for this way, every partition of a
 * broker is answered in one request. */
static rd_kafka_resp_err_t list_offsets(KafkaClient *client, const LogTopic *topic, int64_t time,
                                        LogPosition *positions)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(topic->partitions);
    for (int32_t i = 0; i < topic->partitions; i++)
        rd_kafka_topic_partition_list_add(list, topic->name, i)->offset = time;
    rd_kafka_resp_err_t code =
        rd_kafka_offsets_for_times(client->handle, list, KAFKA_LOOKUP_TIMEOUT_MS);
    for (int i = 0; i < list->cnt && code == RD_KAFKA_RESP_ERR_NO_ERROR; i++) {
        const rd_kafka_topic_partition_t *found = &list->elems[i];
        positions[found->partition] = (LogPosition){
            topic->name, found->partition, found->offset < 0 ? LOG_NO_OFFSET : found->offset, NULL};
        code = found->err;
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR && found->offset < 0 && time < 0)
            code = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    }
    rd_kafka_topic_partition_list_destroy(list);
    return code;
}

static Status find_offsets(KafkaLog *log, KafkaClient *client, const char *name, int64_t time,
                           Arena *arena, LogPosition **positions, size_t *count, Error *err)
{
    int64_t deadline_ms = clock_monotonic_ms() + 2 * (int64_t)KAFKA_LOOKUP_TIMEOUT_MS;
    *count = 0;
    for (;;) { /* Leaders move, and a new topic's take a moment to start. */
        LogTopic topic;
        TRY(kafka_find_topic(log, client, name, &topic, err));
        if (*count != (size_t)topic.partitions) {
            *count = (size_t)topic.partitions;
            *positions = ARENA_ARRAY(arena, LogPosition, *count);
        }
        rd_kafka_resp_err_t code = list_offsets(client, &topic, time, *positions);
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
            return STATUS_OK;
        kafka_fill_error(client, code, NULL, err, "cannot get the offsets of topic '%s'", name);
        if (err->kind == ERROR_REQUEST || !kafka_pause_before_retry(deadline_ms))
            return STATUS_ERROR;
    }
}

Status kafka_topic_edges(Log *base, const char *name, LogEdge edge, Arena *arena,
                         LogPosition **positions, size_t *count, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    KafkaClient *client = drained(edge == LOG_WRITTEN_END ? log->uncommitted : log->admin);
    int64_t time = edge == LOG_START ? RD_KAFKA_OFFSET_BEGINNING : RD_KAFKA_OFFSET_END;
    return find_offsets(log, client, name, time, arena, positions, count, err);
}

Status kafka_offsets_at(Log *base, const char *name, int64_t timestamp_ms, Arena *arena,
                        LogPosition **positions, size_t *count, Error *err)
{
    KafkaLog *log = (KafkaLog *)base;
    return find_offsets(log, drained(log->admin), name, timestamp_ms, arena, positions, count, err);
}
