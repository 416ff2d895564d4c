#include "runtime/coordinator/census.h"

#include "storage/log/admin.h"

/* `known` unless the topic has more. */
static int32_t recount(Runtime *runtime, const char *topic, int32_t known, int64_t max_age_ms)
{
    int32_t count;
    Error ignored;
    if (runtime->single_threaded ||
        log_count_partitions(runtime->log, topic, max_age_ms, &count, &ignored) != STATUS_OK)
        return known;
    return count > known ? count : known;
}

/* NULL if none has grown. A list of topics or a pattern is stage_topics.h's to follow. */
static const StageInput *find_grown_source(const Stage *stage, Runtime *runtime, int64_t max_age_ms,
                                           int32_t *count)
{
    for (size_t i = 0; i < stage->inputs.count && !stage->reads_topic_set; i++) {
        const StageInput *input = &stage->inputs.items[i];
        if (input->node->kind != PLAN_SOURCE)
            continue;
        *count = recount(runtime, input->topic, input->partitions, max_age_ms);
        if (*count != input->partitions)
            return input;
    }
    return NULL;
}

/* Unlike a sink's topic, a branch may also go, and then its rows follow the error policy. */
static bool has_route_changed(Routes *routes, Runtime *runtime, int64_t max_age_ms)
{
    Arena arena = {0};
    RoutedTopics topics = routes_list(routes, &arena);
    bool has_changed = false;
    for (size_t i = 0; i < topics.count && !has_changed; i++) {
        int32_t count;
        Error err;
        if (log_count_partitions(runtime->log, topics.items[i].name, max_age_ms, &count, &err) ==
            STATUS_OK)
            has_changed = !runtime->single_threaded && count != topics.items[i].partitions;
        else
            has_changed = err.kind == ERROR_NOT_FOUND;
    }
    arena_free(&arena);
    return has_changed;
}

bool census_finds_change(const Topology *topology, Routes *routes, Runtime *runtime,
                         int64_t max_age_ms)
{
    for (size_t i = 0; i < topology->stage_count; i++) {
        const Stage *stage = &topology->stages[i];
        int32_t count;
        if (find_grown_source(stage, runtime, max_age_ms, &count) != NULL)
            return true;
        const StageOutput *sink = stage->outputs.items;
        if (stage->root->kind == PLAN_SINK &&
            recount(runtime, sink->topic, sink->partitions, max_age_ms) != sink->partitions)
            return true;
    }
    return has_route_changed(routes, runtime, max_age_ms);
}

/* The state may also be a later stage's, to which it hands its rows in their own partitions. */
static bool has_state_by_partition(const Stage *stage)
{
    for (size_t i = 0; i < stage->outputs.count; i++) {
        const PlanNode *node = stage->outputs.items[i].node;
        if (node->kind == PLAN_REPARTITION && node->repartition.keeps_partitions)
            return true;
    }
    return stage->stores.count > 0;
}

Status census_check_state(const Topology *topology, Runtime *runtime, Error *err)
{
    for (size_t i = 0; i < topology->stage_count; i++) {
        const Stage *stage = &topology->stages[i];
        int32_t count;
        const StageInput *grown =
            has_state_by_partition(stage) ? find_grown_source(stage, runtime, 0, &count) : NULL;
        if (grown == NULL)
            continue;
        error_fill(err, ERROR_INTERNAL, (Span){0},
                   "topic %s has %d partitions now, but the query keeps its state by %d",
                   grown->topic, count, grown->partitions);
        return error_hint(err, "Adding partitions moves keys away from their state. Drop the query "
                               "and create it again.");
    }
    return STATUS_OK;
}
