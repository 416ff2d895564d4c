#include "runtime/topic_search.h"

static Status add_named(Log *log, const char *name, Arena *arena, FoundTopics *found, Error *err)
{
    LogTopic topic;
    TRY(log_describe_topic(log, name, &topic, err));
    topic.name = name;
    VECTOR_PUSH_IN(arena, found, topic);
    return STATUS_OK;
}

static Status add_matches(Log *log, const TopicSet *set, const Source *sink, Arena *arena,
                          FoundTopics *found, Error *err)
{
    const LogTopic *topics;
    size_t count;
    TopicMatcher *matcher;
    TRY(log_list_topics(log, arena, &topics, &count, err));
    TRY(topic_matcher_new(set->pattern, &matcher, err));
    for (size_t i = 0; i < count; i++) {
        const char *name = topics[i].name;
        /* Kafka lists a topic with no partitions while it is being created or deleted. */
        if (topics[i].partitions > 0 && (sink == NULL || strcmp(name, sink->topic) != 0) &&
            !topic_set_names(set, name) && topic_matcher_matches(matcher, name))
            VECTOR_PUSH_IN(arena, found, topics[i]);
    }
    topic_matcher_free(matcher);
    return STATUS_OK;
}

Status topic_search(Log *log, const Source *source, const Source *sink, Arena *arena,
                    FoundTopics *found, Error *err)
{
    TopicSet set = source_topics(source);
    for (size_t i = 0; i < set.name_count; i++)
        TRY(add_named(log, set.names[i], arena, found, err));
    return set.pattern != NULL ? add_matches(log, &set, sink, arena, found, err) : STATUS_OK;
}
