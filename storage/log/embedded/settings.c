#include "storage/log/embedded/settings.h"

#include <errno.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/suggest.h"

typedef struct TopicSetting {
    const char *name;
    int64_t fallback;
    int64_t least;
    int64_t most;
} TopicSetting;

/* The defaults are Kafka's, but for a smaller segment and no limit on a record's size. */
static const TopicSetting topic_settings[TOPIC_SETTING_COUNT] = {
    [TOPIC_CLEANUP_POLICY] = {"cleanup.policy", TOPIC_DELETES, 0, 0},
    [TOPIC_RETENTION_MS] = {"retention.ms", 7 * DAY_MS, -1, INT64_MAX},
    [TOPIC_RETENTION_BYTES] = {"retention.bytes", -1, -1, INT64_MAX},
    [TOPIC_DELETE_RETENTION_MS] = {"delete.retention.ms", DAY_MS, 0, INT64_MAX},
    [TOPIC_SEGMENT_BYTES] = {"segment.bytes", 8 << 20, 1 << 20, INT32_MAX},
    [TOPIC_MAX_MESSAGE_BYTES] = {"max.message.bytes", INT32_MAX, 0, INT32_MAX},
};

/* Settings with just one value that is true of the embedded log. */
static const LogSetting fixed_settings[] = {
    {"compression.type", "producer"},
    {"min.compaction.lag.ms", "0"},
    {"min.insync.replicas", "1"},
    {"unclean.leader.election.enable", "false"},
};

static Status parse_policy(const char *text, int64_t *policy, Error *err)
{
    *policy &= TOPIC_STAMPS;
    const char *word = text;
    do {
        word += strspn(word, " ");
        Bytes name = {word, strcspn(word, ", ")};
        word += name.length + strspn(word + name.length, " ");
        bool compacts = bytes_equal(name, bytes_of("compact"));
        if ((!compacts && !bytes_equal(name, bytes_of("delete"))) || strchr(",", *word) == NULL)
            return error_set(err, ERROR_REQUEST,
                             "cleanup.policy must be 'delete', 'compact' or 'compact,delete', "
                             "not '%s'",
                             text);
        *policy |= compacts ? TOPIC_COMPACTS : TOPIC_DELETES;
    } while (*word++ == ',');
    return STATUS_OK;
}

static const char timestamp_type[] = "message.timestamp.type";
static const char *const timestamp_types[] = {"CreateTime", "LogAppendTime"};

static Status parse_timestamp_type(const char *text, int64_t *flags, Error *err)
{
    bool stamps = strcmp(text, timestamp_types[true]) == 0;
    if (!stamps && strcmp(text, timestamp_types[false]) != 0)
        return error_set(err, ERROR_REQUEST, "%s must be '%s' or '%s', not '%s'", timestamp_type,
                         timestamp_types[false], timestamp_types[true], text);
    *flags = stamps ? *flags | TOPIC_STAMPS : *flags & ~TOPIC_STAMPS;
    return STATUS_OK;
}

static Status parse_number(const TopicSetting *setting, const char *text, int64_t *value,
                           Error *err)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (errno == 0 && end != text && *end == '\0' && *value >= setting->least &&
        *value <= setting->most)
        return STATUS_OK;
    return error_set(err, ERROR_REQUEST,
                     "%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                     setting->name, setting->least, setting->most, text);
}

static Status parse_setting(LogSetting given, int64_t *values, Error *err)
{
    if (strcmp(given.name, timestamp_type) == 0)
        return parse_timestamp_type(given.value, &values[TOPIC_CLEANUP_POLICY], err);
    Suggestion suggestion = {.typed = given.name};
    suggestion_offer(&suggestion, timestamp_type);
    for (size_t i = 0; i < TOPIC_SETTING_COUNT; i++) {
        suggestion_offer(&suggestion, topic_settings[i].name);
        if (strcmp(given.name, topic_settings[i].name) != 0)
            continue;
        if (i == TOPIC_CLEANUP_POLICY)
            return parse_policy(given.value, &values[i], err);
        return parse_number(&topic_settings[i], given.value, &values[i], err);
    }
    for (size_t i = 0; i < COUNT_OF(fixed_settings); i++) {
        if (strcmp(given.name, fixed_settings[i].name) != 0)
            continue;
        if (strcmp(given.value, fixed_settings[i].value) == 0)
            return STATUS_OK;
        return error_set(err, ERROR_REQUEST, "the embedded log supports only %s=%s, not '%s'",
                         given.name, fixed_settings[i].value, given.value);
    }
    error_fill(err, ERROR_REQUEST, (Span){0},
               "the embedded log does not support the topic setting '%s'", given.name);
    return suggestion_hint(&suggestion, err);
}

Status topic_settings_parse(const LogSetting *given, size_t count,
                            int64_t values[TOPIC_SETTING_COUNT], Error *err)
{
    for (size_t i = 0; i < TOPIC_SETTING_COUNT; i++)
        values[i] = topic_settings[i].fallback;
    return topic_settings_change(given, count, values, err);
}

Status topic_settings_change(const LogSetting *given, size_t count,
                             int64_t values[TOPIC_SETTING_COUNT], Error *err)
{
    for (size_t i = 0; i < count; i++)
        TRY(parse_setting(given[i], values, err));
    return STATUS_OK;
}

void topic_settings_list(const int64_t values[TOPIC_SETTING_COUNT], Arena *arena,
                         LogTopicSettings *list)
{
    static const char *const policies[] = {
        [TOPIC_DELETES] = "delete",
        [TOPIC_COMPACTS] = "compact",
        [TOPIC_DELETES | TOPIC_COMPACTS] = "compact,delete",
    };
    bool stamps = (values[TOPIC_CLEANUP_POLICY] & TOPIC_STAMPS) != 0;
    VECTOR_PUSH_IN(arena, list,
                   (LogTopicSetting){timestamp_type, timestamp_types[stamps], !stamps});
    for (size_t i = 0; i < TOPIC_SETTING_COUNT; i++) {
        int64_t value = i == TOPIC_CLEANUP_POLICY ? values[i] & ~TOPIC_STAMPS : values[i];
        LogTopicSetting setting = {
            .name = topic_settings[i].name,
            .value = i == TOPIC_CLEANUP_POLICY ? policies[value & (TOPIC_DELETES | TOPIC_COMPACTS)]
                                               : arena_format(arena, "%" PRId64, value),
            .is_default = value == topic_settings[i].fallback,
        };
        VECTOR_PUSH_IN(arena, list, setting);
    }
    for (size_t i = 0; i < COUNT_OF(fixed_settings); i++)
        VECTOR_PUSH_IN(arena, list,
                       (LogTopicSetting){fixed_settings[i].name, fixed_settings[i].value, true});
}
