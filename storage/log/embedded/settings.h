/* settings.h: the topic settings that the embedded log honours, under Kafka's names. */
#pragma once

#include "storage/log/admin.h"

/* Topics store their settings in this order. */
typedef enum TopicSettingId {
    TOPIC_CLEANUP_POLICY,      /* TOPIC_DELETES, TOPIC_COMPACTS or both; and TOPIC_STAMPS. */
    TOPIC_RETENTION_MS,        /* By append time; -1 for no limit. */
    TOPIC_RETENTION_BYTES,     /* For each partition; -1 for no limit. */
    TOPIC_DELETE_RETENTION_MS, /* How long a tombstone outlives its first compaction. */
    TOPIC_SEGMENT_BYTES,       /* How much a partition gathers, at least, between compactions. */
    TOPIC_MAX_MESSAGE_BYTES,
    TOPIC_SETTING_COUNT,
} TopicSettingId;

enum {
    TOPIC_DELETES = 1,
    TOPIC_COMPACTS = 2,
    TOPIC_STAMPS = 4, /* message.timestamp.type is LogAppendTime. */
};

/* Sets every value, to its default if it is not given. Fails with ERROR_REQUEST for a bad value,
 * and for a setting that the embedded log cannot honour. */
Status topic_settings_parse(const LogSetting *given, size_t count,
                            int64_t values[TOPIC_SETTING_COUNT], Error *err);

/* The same, but a value that is not given stays as it is. */
Status topic_settings_change(const LogSetting *given, size_t count,
                             int64_t values[TOPIC_SETTING_COUNT], Error *err);

/* Adds them as text. A value that equals the default counts as that. */
void topic_settings_list(const int64_t values[TOPIC_SETTING_COUNT], Arena *arena,
                         LogTopicSettings *list);
