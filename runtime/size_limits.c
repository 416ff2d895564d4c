#include "runtime/size_limits.h"

#include <inttypes.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/logging.h"

enum {
    FRESH_FOR_MS = 1000
};

static void add_topic(SizeLimits *limits, const char *topic, uint32_t new_topic_bytes, Arena *arena)
{
    if (topic == NULL)
        return;
    TopicLimit *added = ARENA_NEW(arena, TopicLimit);
    added->topic = topic;
    added->new_topic_bytes = new_topic_bytes;
    atomic_init(&added->limit, ((LogSizeLimit){.bytes = new_topic_bytes}));
    VECTOR_PUSH_IN(arena, &limits->topics, added);
}

void size_limits_init(SizeLimits *limits, const Topology *topology, Arena *arena)
{
    add_topic(limits, topology->dead_letter_topic, DEAD_LETTER_MAX_MESSAGE_BYTES, arena);
    for (size_t i = 0; i < topology->stage_count; i++) {
        const Stage *stage = &topology->stages[i];
        for (size_t output = 0; output < stage->outputs.count; output++)
            add_topic(limits, stage->outputs.items[output].topic, INT32_MAX, arena);
        for (size_t store = 0; store < stage->stores.count; store++)
            add_topic(limits, stage->stores.items[store].changelog_topic, INT32_MAX, arena);
    }
}

static Status learn(TopicLimit *topic, Log *log, Error *err)
{
    LogSizeLimit limit;
    topic->is_known = log_topic_size_limit(log, topic->topic, &limit, err) == STATUS_OK;
    if (!topic->is_known && err->kind != ERROR_NOT_FOUND)
        return STATUS_ERROR;
    if (!topic->is_known && limit.bytes > topic->new_topic_bytes)
        limit = (LogSizeLimit){.bytes = topic->new_topic_bytes};
    atomic_store(&topic->limit, limit);
    return STATUS_OK;
}

Status size_limits_learn(SizeLimits *limits, Log *log, Error *err)
{
    Status status = STATUS_OK;
    for (size_t i = 0; i < limits->topics.count && status == STATUS_OK; i++)
        status = learn(limits->topics.items[i], log, err);
    atomic_store(&limits->asked_ms, clock_monotonic_ms());
    atomic_store(&limits->doubted, false);
    return status;
}

Status size_limits_learn_new(SizeLimits *limits, Log *log, Error *err)
{
    for (size_t i = 0; i < limits->topics.count; i++) {
        if (!limits->topics.items[i]->is_known)
            TRY(learn(limits->topics.items[i], log, err));
    }
    return STATUS_OK;
}

void size_limits_refresh(SizeLimits *limits, Log *log)
{
    Error err;
    if (size_limits_learn(limits, log, &err) != STATUS_OK)
        LOG_WARNING("records are judged by earlier size limits: %s", err.message);
}

const TopicLimit *size_limits_find(const SizeLimits *limits, const char *topic)
{
    for (size_t i = 0; topic != NULL && i < limits->topics.count; i++) {
        if (strcmp(limits->topics.items[i]->topic, topic) == 0)
            return limits->topics.items[i];
    }
    CHECK(topic == NULL);
    return NULL;
}

size_t size_limits_smallest(const SizeLimits *limits)
{
    size_t smallest = INT32_MAX;
    for (size_t i = 0; i < limits->topics.count; i++) {
        LogSizeLimit limit = atomic_load(&limits->topics.items[i]->limit);
        if (limit.bytes < smallest)
            smallest = limit.bytes;
    }
    return smallest;
}

bool size_limits_confirm(SizeLimits *limits)
{
    if (clock_monotonic_ms() - atomic_load(&limits->asked_ms) < FRESH_FOR_MS)
        return true;
    atomic_store(&limits->doubted, true);
    return false;
}

Status size_limit_refuse(const char *topic, LogSizeLimit limit, size_t size, Error *err)
{
    const char *setting = limit.is_producers ? "the server's producer.message.max.bytes"
                                             : "the topic's max.message.bytes";
    error_fill(err, ERROR_RECORD, (Span){0},
               "a record of %zu bytes is too large for topic %s: %s is %" PRIu32, size, topic,
               setting, limit.bytes);
    return error_hint(err, "Raise %s to %zu or more.", setting, size);
}
