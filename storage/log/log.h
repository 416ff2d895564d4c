/* log.h: topics of ordered, durable records, kept by Kafka or by the embedded log. This header
 * administers topics and appends to them; session.h reads and commits.
 *
 * Threading: every call is safe on any thread. Calls block, for a bounded time, and fail with
 * ERROR_UNAVAILABLE and the broker's address when Kafka does not answer. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "storage/log/record.h"

typedef struct Log Log;

/* A topic's or a Kafka client's setting, by Kafka's name for it. */
typedef struct LogSetting {
    const char *name;
    const char *value;
} LogSetting;

typedef struct KafkaLogOptions {
    const char *bootstrap_servers;
    const char *client_id;
    /* Passed to librdkafka. "consumer." or "producer." in front confines one to those clients. */
    const LogSetting *client_settings;
    size_t client_setting_count;
    /* Tells this server from others, and stays the same when it restarts, so that it takes over its
     * own group memberships and transactions. Exactly-once needs it; else it may be NULL. */
    const char *instance_id;
    bool broker_assigns; /* Groups speak the protocol "consumer" of KIP-848, and not "classic". */
} KafkaLogOptions;

typedef struct EmbeddedLogOptions {
    const char *directory;
    bool throwaway; /* Skips syncing to disk, for a log that does not outlive its process. */
} EmbeddedLogOptions;

/* Options are copied. Opening Kafka does not wait for a broker. */
Status log_open_kafka(const KafkaLogOptions *options, Log **log, Error *err);
Status log_open_embedded(const EmbeddedLogOptions *options, Log **log, Error *err);

/* Close every session first. */
void log_close(Log *log);

/* Asks the cluster, so it is also the health check. */
Status log_cluster_id(Log *log, Arena *arena, const char **id, Error *err);

typedef struct LogTopic {
    const char *name;
    int32_t partitions;
    int32_t replicas; /* When creating, 0 takes the cluster's default. */
} LogTopic;

/* Returns once the topic can be written and read. ERROR_EXISTS if the name is taken. */
Status log_create_topic(Log *log, const LogTopic *topic, const LogSetting *settings,
                        size_t setting_count, Error *err);

/* These fail with ERROR_NOT_FOUND if there is no such topic, and never create one. */
Status log_describe_topic(Log *log, const char *name, LogTopic *topic, Error *err);
Status log_delete_topic(Log *log, const char *name, Error *err);

/* Whether Kafka allows a topic this name. */
bool log_topic_name_is_valid(const char *name);

/* The largest record that can be written, as log_record_size measures it. */
typedef struct LogSizeLimit {
    uint32_t bytes;
    bool is_producers; /* The producer's message.max.bytes, since the topic would take more. */
} LogSizeLimit;

/* *limit is the producer's if the topic's settings may not be read, and also after a failure. */
Status log_topic_size_limit(Log *log, const char *name, LogSizeLimit *limit, Error *err);

/* Sorted by name. */
Status log_list_topics(Log *log, Arena *arena, const LogTopic **topics, size_t *count, Error *err);

/* A place in one partition. */
typedef struct LogPosition {
    const char *topic;
    int32_t partition;
    int64_t offset;       /* Of the next record to read. */
    const char *metadata; /* Text that is committed with the offset; may be NULL. */
} LogPosition;

typedef enum LogEdge {
    LOG_START,
    LOG_COMMITTED_END, /* Where a reader stops: before any open transaction. */
    LOG_WRITTEN_END,   /* Past open transactions too. */
} LogEdge;

/* One position for each of the topic's partitions, in order. */
Status log_topic_edges(Log *log, const char *topic, LogEdge edge, Arena *arena,
                       LogPosition **positions, size_t *count, Error *err);

/* The same for each partition's first record whose timestamp is `timestamp_ms` or later. The offset
 * is LOG_NO_OFFSET where there is none. */
Status log_topic_offsets_at(Log *log, const char *topic, int64_t timestamp_ms, Arena *arena,
                            LogPosition **positions, size_t *count, Error *err);

/* Returns once every in-sync replica has the records, and sets the end_offset of each batch that
 * has any. On Kafka, a failure may leave some of them written. */
Status log_append(Log *log, LogBatch *batches, size_t count, Error *err);

/* Deletes the records before each position. */
Status log_purge(Log *log, const LogPosition *positions, size_t count, Error *err);

/* Forgets a consumer group's offsets. An unknown group is no error. */
Status log_delete_group(Log *log, const char *group, Error *err);
