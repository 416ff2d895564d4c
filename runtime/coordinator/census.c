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

bool census_finds_growth(const Topology *topology, Routes *routes, Runtime *runtime,
                         int64_t max_age_ms)
{
    Arena arena = {0};
    RoutedTopics written = routes_list(routes, &arena);
    bool has_grown = false;
    for (size_t i = 0; i < topology->stage_count; i++) {
        const Stage *stage = &topology->stages[i];
        int32_t count;
        has_grown |= find_grown_source(stage, runtime, max_age_ms, &count) != NULL;
        if (stage->root->kind == PLAN_SINK)
            VECTOR_PUSH_IN(
                &arena, &written,
                (LogTopic){stage->outputs.items[0].topic, stage->outputs.items[0].partitions, 0});
    }
    for (size_t i = 0; i < written.count && !has_grown; i++) {
        const LogTopic *topic = &written.items[i];
        has_grown =
            recount(runtime, topic->name, topic->partitions, max_age_ms) != topic->partitions;
    }
    arena_free(&arena);
    return has_grown;
}

Status census_check_state(const Topology *topology, Runtime *runtime, Error *err)
{
    for (size_t i = 0; i < topology->stage_count; i++) {
        const Stage *stage = &topology->stages[i];
        int32_t count;
        const StageInput *grown =
            stage->stores.count > 0 ? find_grown_source(stage, runtime, 0, &count) : NULL;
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
