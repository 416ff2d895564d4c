/* backend.h: what Kafka and the embedded log each supply. Private to storage/log.
 *
 * A backend's log, session and reader each begin with the struct of that name here. Every operation
 * has the contract of the public function that it is named after. */
#pragma once

#include <stdatomic.h>

#include "storage/log/admin.h"
#include "storage/log/session.h"

typedef struct LogOps {
    void (*close)(Log *log);
    Status (*cluster_id)(Log *log, Arena *arena, const char **id, Error *err);
    Status (*create_topic)(Log *log, const LogTopic *topic, const LogSetting *settings,
                           size_t setting_count, Error *err);
    Status (*describe_topic)(Log *log, const char *name, LogTopic *topic, Error *err);
    Status (*size_limit)(Log *log, const char *name, LogSizeLimit *limit, Error *err);
    Status (*delete_topic)(Log *log, const char *name, Error *err);
    /* In any order. */
    Status (*list_topics)(Log *log, Arena *arena, LogTopic **topics, size_t *count, Error *err);
    Status (*topic_edges)(Log *log, const char *topic, LogEdge edge, Arena *arena,
                          LogPosition **positions, size_t *count, Error *err);
    Status (*offsets_at)(Log *log, const char *topic, int64_t timestamp_ms, Arena *arena,
                         LogPosition **positions, size_t *count, Error *err);
    Status (*append)(Log *log, LogBatch *batches, size_t count, Error *err);
    Status (*purge)(Log *log, const LogPosition *positions, size_t count, Error *err);
    Status (*delete_group)(Log *log, const char *group, Error *err);

    /* Lists start empty and need no sorting. A group or an offset starts as an unknown one. */
    Status (*describe_partitions)(Log *log, const char *topic, Arena *arena,
                                  LogPartitions *partitions, Error *err);
    Status (*count_partitions)(Log *log, const char *topic, int64_t max_age_ms, int32_t *count,
                               Error *err);
    Status (*topic_settings)(Log *log, const char *topic, Arena *arena, LogTopicSettings *settings,
                             Error *err);
    Status (*alter_topic)(Log *log, const LogTopicChange *change, Error *err);
    Status (*list_groups)(Log *log, Arena *arena, LogGroups *groups, Error *err);
    Status (*describe_group)(Log *log, Arena *arena, LogGroup *group, Error *err);
    Status (*group_offsets)(Log *log, const char *group, LogPosition *positions, size_t count,
                            Error *err);

    Status (*session_open)(Log *log, const LogSessionOptions *options, LogSession **session,
                           Error *err);
    void (*session_close)(LogSession *session);
    Status (*poll)(LogSession *session, LogEvent *event, Error *err);
    Status (*start_reading)(LogSession *session, const LogReaderOptions *options, size_t count,
                            LogReader **readers, Error *err);
    Status (*stop_reading)(LogSession *session, Error *err);
    Status (*find_place)(LogSession *session, LogPlace *place, Error *err); /* Optional. */
    Status (*send)(LogSession *session, const LogBatch *batch, Error *err);
    bool (*congested)(LogSession *session);
    Status (*begin_commit)(LogSession *session, const LogCommit *commit, Error *err);

    Status (*fetch)(LogReader *reader, LogFetch *fetch, Error *err);
    Status (*headers)(LogReader *reader, size_t index, Arena *arena, const LogHeader **headers,
                      size_t *count, Error *err);
} LogOps;

struct Log {
    const LogOps *ops;
    _Atomic uint64_t topic_creations;
};

struct LogSession {
    const LogOps *ops;
};

struct LogReader {
    const LogOps *ops;
};

enum {
    LOG_FETCH_RECORDS = 256,
    LOG_TOPIC_NAME_MAX_BYTES = 249,
};

/* Failures that both logs word alike. Like error_set, each is worth STATUS_ERROR. */
#define log_error_no_topic(err, topic) \
    error_set(err, ERROR_NOT_FOUND, "topic '%s' does not exist", topic)
#define log_error_no_partition(err, topic, partition) \
    error_set(err, ERROR_NOT_FOUND, "topic '%s' has no partition %d", topic, (int)(partition))
#define log_error_topic_exists(err, topic) \
    error_set(err, ERROR_EXISTS, "topic '%s' already exists", topic)

/* A reader wants an offset that its partition does not hold. This fails if the reader is strict,
 * and otherwise warns that it goes on from the partition's start. */
Status log_report_out_of_range(LogPosition wanted, bool strict, Error *err);
