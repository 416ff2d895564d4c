/* admin.h: looks into topics and consumer groups, and changes topics that exist.
 *
 * Ownership: results live in the caller's arena. Threading and failures: as in log.h. */
#pragma once

#include "storage/log/log.h"

typedef VECTOR(int32_t) LogBrokerIds;

typedef struct LogPartition {
    int32_t leader; /* -1 if it has none. The embedded log is broker 0. */
    LogBrokerIds replicas;
    LogBrokerIds in_sync;
} LogPartition;

typedef VECTOR(LogPartition) LogPartitions;

/* In order. */
Status log_describe_partitions(Log *log, const char *topic, Arena *arena, LogPartitions *partitions,
                               Error *err);

/* For a caller that asks often, and must not be held up: it may repeat an answer that is up to
 * `max_age_ms` old, and fails with ERROR_UNAVAILABLE after a moment. */
Status log_count_partitions(Log *log, const char *topic, int64_t max_age_ms, int32_t *count,
                            Error *err);

/* How many topics have been created through this Log. A topic that was missing may exist once this
 * has risen. */
uint64_t log_topic_creations(Log *log);

typedef struct LogTopicSetting {
    const char *name;
    const char *value; /* NULL if the broker keeps it secret. */
    bool is_default;   /* The topic has no value of its own. */
} LogTopicSetting;

typedef VECTOR(LogTopicSetting) LogTopicSettings;

/* Sorted by name. */
Status log_topic_settings(Log *log, const char *topic, Arena *arena, LogTopicSettings *settings,
                          Error *err);

/* NULL if it is not among them. */
const LogTopicSetting *log_topic_settings_find(LogTopicSettings settings, const char *name);

typedef struct LogTopicChange {
    const char *topic;
    int32_t partitions;         /* More than it has, or 0 to leave them. */
    const LogSetting *settings; /* Those that are left out keep their values. */
    size_t setting_count;
} LogTopicChange;

/* A setting that is refused leaves the partitions as they were too. Sessions that are open do not
 * follow the new partitions. */
Status log_alter_topic(Log *log, const LogTopicChange *change, Error *err);

typedef struct LogMember {
    const char *name; /* Its group.instance.id if it has one, or else its client.id. */
    const char *id;   /* What the group calls it until it leaves. */
    const char *host;
    VECTOR(LogPosition) assignment; /* With no offsets. */
} LogMember;

/* The instance_id of the server whose session this is; NULL if the name does not tell. */
const char *log_member_instance_id(const LogMember *member);

typedef struct LogGroup {
    const char *name;
    const char *state; /* In Kafka's words, such as "Stable" or "Empty". */
    VECTOR(LogMember) members;
} LogGroup;

typedef VECTOR(LogGroup) LogGroups;

/* Sorted by name. The embedded log knows only the groups that have a session. */
Status log_list_groups(Log *log, Arena *arena, LogGroups *groups, Error *err);

/* An unknown group has no members. */
Status log_describe_group(Log *log, const char *name, Arena *arena, LogGroup *group, Error *err);

/* Sets the offset of each position to what the group has committed there, or to LOG_NO_OFFSET. */
Status log_group_offsets(Log *log, const char *group, LogPosition *positions, size_t count,
                         Error *err);
