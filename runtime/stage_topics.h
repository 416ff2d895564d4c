/* stage_topics.h: the topics of a stage whose source is a list or a pattern.
 *
 * They differ in their partitions, and come and go, so equal numbers mean nothing there. In a
 * persistent query such a stage therefore keeps no state, and has a task for each partition of each
 * topic.
 *
 * Threading: a StageTopics is immutable. The coordinator puts a new one in its place. */
#pragma once

#include "runtime/query.h"
#include "runtime/topology.h"

struct StageTopics {
    VECTOR(StageInput) inputs; /* The stage's, each once for every topic that it stands for. */
    int32_t partition_count;
};

/* Asks the log. The result lives in `arena`. */
Status stage_topics_find(const Stage *stage, Runtime *runtime, const QueryOptions *options,
                         Arena *arena, StageTopics *found, Error *err);

/* Looks again for the topics of each such stage, and sets *changed if any has others now. `arena`
 * lasts as long as the topology, and grows only then. */
Status stage_topics_refresh(Topology *topology, Runtime *runtime, const QueryOptions *options,
                            Arena *arena, bool *changed, Error *err);

typedef struct InputList {
    const StageInput *items;
    size_t count;
} InputList;

/* The inputs of any stage, each with one topic, as they were last found. */
InputList stage_topic_inputs(const Stage *stage);

/* How many of those inputs, in all stages, have the topic. */
size_t stage_topics_count_readers(const Topology *topology, const char *topic);

/* Fails if a topic of a list or a pattern has come to be another source's too. */
Status stage_topics_check_apart(const Topology *topology, Error *err);

/* What a persistent query's group shares out. */
const char *const *stage_topics_subscription(const Topology *topology, Arena *arena, size_t *count);
