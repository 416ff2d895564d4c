#include "runtime/stage_topics.h"

#include "runtime/topic_search.h"

static void add_input(StageTopics *topics, StageInput input, Arena *arena)
{
    input.topic = arena_copy_text(arena, input.topic);
    input.first_task = topics->partition_count;
    topics->partition_count += input.partitions;
    VECTOR_PUSH_IN(arena, &topics->inputs, input);
}

/* The ends are in order, and have every partition that their topics had. */
static void recall_topics(const Source *source, PositionList ends, Arena *arena, FoundTopics *found)
{
    for (size_t i = 0; i < ends.count; i++) {
        const LogPosition *end = &ends.items[i];
        bool is_last = i + 1 == ends.count || strcmp(end->topic, end[1].topic) != 0;
        if (is_last && source_reads_topic(source, end->topic))
            VECTOR_PUSH_IN(arena, found,
                           (LogTopic){.name = end->topic, .partitions = end->partition + 1});
    }
}

/* A source that ends keeps the topics that it had, and its tasks keep their numbers. */
static Status search(const StageInput *input, Log *log, const QueryOptions *options, Arena *arena,
                     FoundTopics *found, Error *err)
{
    if (input->node->kind != PLAN_SOURCE)
        return topic_search(log, &(Source){.topic = input->topic}, NULL, arena, found, err);
    const Source *source = input->node->source.source;
    if (!bounds_end_source(&options->bounds, source))
        return topic_search(log, source, options->plan->sink, arena, found, err);
    recall_topics(source, options->bounds.ends, arena, found);
    return STATUS_OK;
}

Status stage_topics_find(const Stage *stage, Runtime *runtime, const QueryOptions *options,
                         Arena *arena, StageTopics *found, Error *err)
{
    *found = (StageTopics){0};
    for (size_t i = 0; i < stage->inputs.count; i++) {
        StageInput input = stage->inputs.items[i];
        FoundTopics topics = {0};
        TRY(search(&input, runtime->log, options, arena, &topics, err));
        for (size_t j = 0; j < topics.count; j++) {
            input.topic = topics.items[j].name;
            input.partitions = runtime->single_threaded ? 1 : topics.items[j].partitions;
            add_input(found, input, arena);
        }
    }
    return STATUS_OK;
}

static bool are_equal(const StageTopics *a, const StageTopics *b)
{
    bool equal = a->inputs.count == b->inputs.count;
    for (size_t i = 0; equal && i < a->inputs.count; i++)
        equal = a->inputs.items[i].partitions == b->inputs.items[i].partitions &&
                strcmp(a->inputs.items[i].topic, b->inputs.items[i].topic) == 0;
    return equal;
}

static void publish(Stage *stage, const StageTopics *found, Arena *arena)
{
    StageTopics *copy = ARENA_NEW(arena, StageTopics);
    for (size_t i = 0; i < found->inputs.count; i++)
        add_input(copy, found->inputs.items[i], arena);
    atomic_store(&stage->topics, copy);
}

Status stage_topics_refresh(Topology *topology, Runtime *runtime, const QueryOptions *options,
                            Arena *arena, bool *changed, Error *err)
{
    Arena scratch = {0};
    Status status = STATUS_OK;
    *changed = false;
    for (size_t i = 0; i < topology->stage_count && status == STATUS_OK; i++) {
        Stage *stage = &topology->stages[i];
        if (!stage->reads_topic_set)
            continue;
        StageTopics found;
        status = stage_topics_find(stage, runtime, options, &scratch, &found, err);
        const StageTopics *known = atomic_load(&stage->topics);
        if (status == STATUS_OK && (known == NULL || !are_equal(known, &found))) {
            publish(stage, &found, arena);
            *changed = true;
        }
    }
    arena_free(&scratch);
    return status;
}

InputList stage_topic_inputs(const Stage *stage)
{
    if (!stage->reads_topic_set)
        return (InputList){stage->inputs.items, stage->inputs.count};
    const StageTopics *topics = atomic_load(&stage->topics);
    if (topics == NULL)
        return (InputList){0};
    return (InputList){topics->inputs.items, topics->inputs.count};
}

const char *const *stage_topics_subscription(const Topology *topology, Arena *arena, size_t *count)
{
    VECTOR(const char *) names = {0};
    for (size_t i = 0; i < topology->stage_count; i++) {
        InputList inputs = stage_topic_inputs(&topology->stages[i]);
        for (size_t j = 0; j < inputs.count; j++)
            VECTOR_PUSH_IN(arena, &names, inputs.items[j].topic);
    }
    *count = names.count;
    return names.items;
}

size_t stage_topics_count_readers(const Topology *topology, const char *topic)
{
    size_t count = 0;
    for (size_t i = 0; i < topology->stage_count; i++) {
        InputList inputs = stage_topic_inputs(&topology->stages[i]);
        for (size_t j = 0; j < inputs.count; j++)
            count += strcmp(inputs.items[j].topic, topic) == 0;
    }
    return count;
}

Status stage_topics_check_apart(const Topology *topology, Error *err)
{
    for (size_t i = 0; i < topology->stage_count; i++) {
        InputList inputs = stage_topic_inputs(&topology->stages[i]);
        for (size_t j = 0; topology->stages[i].reads_topic_set && j < inputs.count; j++) {
            if (stage_topics_count_readers(topology, inputs.items[j].topic) == 1)
                continue;
            error_fill(err, ERROR_STATEMENT, (Span){0},
                       "the topic %s belongs to two of the query's sources", inputs.items[j].topic);
            return error_hint(err, "Delete it, or give the sources patterns that do not overlap.");
        }
    }
    return STATUS_OK;
}
