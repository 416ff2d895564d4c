/* kafka.h: the log on Apache Kafka, through librdkafka. This header joins the files that make up
 * the backend. The clients here serve log.h; each session has its own. */
#pragma once

#include "storage/log/backend.h"
#include "storage/log/kafka/client.h"
#include "storage/log/kafka/counts.h"

typedef struct NewTopic {
    char name[LOG_TOPIC_NAME_MAX_BYTES + 1];
    int64_t known_everywhere_ms;
} NewTopic;

typedef struct KafkaLog {
    Log base;
    Arena arena;
    KafkaLogOptions options;

    KafkaClient *admin;
    /* A client has one isolation level, and this one sees past open transactions. */
    KafkaClient *uncommitted;
    KafkaClient *appender;
    pthread_rwlock_t appender_lock; /* Shared to use the appender, exclusive to replace it. */

    pthread_mutex_t altering; /* Held from reading a topic's settings until they are written. */

    PartitionCounts counts;
    atomic_int consumer_count; /* Of its sessions. */

    Monitor monitor; /* Guards what follows, and the receipts of appends. */
    bool awaiting_reports;
    VECTOR(NewTopic) new_topics;
} KafkaLog;

/* topics.c */

/* As kafka_client_describe, but patient with a broker that has yet to hear of a new topic. */
Status kafka_find_topic(KafkaLog *log, KafkaClient *client, const char *name, LogTopic *topic,
                        Error *err);
/* The same for one of its partitions. Start with a zeroed `*topic`, which spares asking again when
 * the next call names the same one. */
Status kafka_find_partition(KafkaLog *log, KafkaClient *client, const char *name, int32_t partition,
                            LogTopic *topic, Error *err);
/* Says that the topic has just been created, or no longer has. */
void kafka_note_topic(KafkaLog *log, const char *name, bool is_new);
/* Sleeps briefly before another try. False once the deadline has passed. */
bool kafka_pause_before_retry(int64_t deadline_ms);

Status kafka_cluster_id(Log *base, Arena *arena, const char **id, Error *err);
Status kafka_describe_topic(Log *base, const char *name, LogTopic *topic, Error *err);
Status kafka_list_topics(Log *base, Arena *arena, LogTopic **topics, size_t *count, Error *err);
Status kafka_offsets_at(Log *base, const char *name, int64_t timestamp_ms, Arena *arena,
                        LogPosition **positions, size_t *count, Error *err);
Status kafka_topic_edges(Log *base, const char *name, LogEdge edge, Arena *arena,
                         LogPosition **positions, size_t *count, Error *err);
Status kafka_describe_partitions(Log *base, const char *name, Arena *arena,
                                 LogPartitions *partitions, Error *err);
Status kafka_count_partitions(Log *base, const char *name, int64_t max_age_ms, int32_t *count,
                              Error *err);

/* admin.c */

Status kafka_create_topic(Log *base, const LogTopic *topic, const LogSetting *settings,
                          size_t setting_count, Error *err);
Status kafka_size_limit(Log *base, const char *name, LogSizeLimit *limit, Error *err);
Status kafka_delete_topic(Log *base, const char *name, Error *err);
Status kafka_purge(Log *base, const LogPosition *positions, size_t count, Error *err);
Status kafka_delete_group(Log *base, const char *group, Error *err);

/* alter.c */

/* With `may_be_denied`, settings that this client has no right to read are an empty list. */
Status kafka_read_settings(KafkaLog *log, const char *topic, bool may_be_denied, Arena *arena,
                           LogTopicSettings *settings, Error *err);
Status kafka_topic_settings(Log *base, const char *topic, Arena *arena, LogTopicSettings *settings,
                            Error *err);
Status kafka_alter_topic(Log *base, const LogTopicChange *change, Error *err);

/* groups.c */

Status kafka_list_groups(Log *base, Arena *arena, LogGroups *groups, Error *err);
Status kafka_describe_group(Log *base, Arena *arena, LogGroup *group, Error *err);
Status kafka_group_offsets(Log *base, const char *group, LogPosition *positions, size_t count,
                           Error *err);

/* append.c */

Status kafka_open_appender(KafkaLog *log, KafkaClient **appender, Error *err);
Status kafka_append(Log *base, LogBatch *batches, size_t count, Error *err);

/* session.c */

Status kafka_session_open(Log *base, const LogSessionOptions *options, LogSession **session,
                          Error *err);
void kafka_session_close(LogSession *base);
Status kafka_poll(LogSession *base, LogEvent *event, Error *err);
Status kafka_start_reading(LogSession *base, const LogReaderOptions *options, size_t count,
                           LogReader **readers, Error *err);
Status kafka_stop_reading(LogSession *base, Error *err);
Status kafka_find_place(LogSession *base, LogPlace *place, Error *err);
Status kafka_send(LogSession *base, const LogBatch *batch, Error *err);
bool kafka_congested(LogSession *base);
Status kafka_begin_commit(LogSession *base, const LogCommit *commit, Error *err);
