#include "runtime/topology.h"

#include <inttypes.h>

#include "runtime/stage_topics.h"

#define TEXT_OF(macro) TEXT_OF_EXPANDED(macro)
#define TEXT_OF_EXPANDED(token) #token

typedef struct Layout {
    Topology *topology;
    const char *application_id;
    uint64_t incarnation;
    Arena *arena;
} Layout;

/* With the incarnation in its name, a topic can never hold an earlier query's records. */
static const char *internal_topic(const Layout *layout, const char *step, const char *purpose)
{
    const char *name = arena_format(layout->arena, "%s-%s-%08" PRIx32 "-%s", layout->application_id,
                                    step, (uint32_t)layout->incarnation, purpose);
    VECTOR_PUSH_IN(layout->arena, &layout->topology->internal_topics, name);
    return name;
}

StageOutput *stage_find_output(const Stage *stage, const PlanNode *node)
{
    for (size_t i = 0; i < stage->outputs.count; i++) {
        if (stage->outputs.items[i].node == node)
            return &stage->outputs.items[i];
    }
    return NULL;
}

static StageOutput *find_output(const Topology *topology, const PlanNode *node)
{
    StageOutput *output = NULL;
    for (size_t i = 0; output == NULL; i++)
        output = stage_find_output(&topology->stages[i], node);
    return output;
}

/* False if this is the stage's first read of the topic. */
static bool share_input(Stage *stage, const PlanNode *read, Arena *arena)
{
    for (size_t i = 0; i < stage->inputs.count; i++) {
        StageInput *input = &stage->inputs.items[i];
        if (!plan_nodes_read_alike(input->node, read))
            continue;
        if (input->node->source.source != read->source.source) {
            stage->decodes_twice = true;
            return true;
        }
        if (plan_source_has_topic_column(read))
            input->node = read; /* Its row is the other's, and one column more. */
        size_t declared_count = read->source.source->schema.count;
        bool *needed = ARENA_ARRAY(arena, bool, declared_count);
        for (size_t column = 0; column < declared_count; column++)
            needed[column] = input->needed[column] || read->source.needed[column];
        input->needed = needed;
        return true;
    }
    return false;
}

static void add_input(const Layout *layout, Stage *stage, const PlanNode *node, bool needs_time)
{
    const Plan *plan = layout->topology->plan;
    StageInput input = {.node = node};
    if (node->kind == PLAN_SOURCE) {
        if (share_input(stage, node, layout->arena))
            return;
        input.topic = node->source.source->topic;
        input.needed = node->source.needed;
        stage->reads_topic_set |= source_has_topic_set(node->source.source);
        while (strcmp(plan->sources[input.source]->name, node->source.source->name) != 0)
            input.source++;
    } else {
        StageOutput *upstream = find_output(layout->topology, node);
        upstream->topic = internal_topic(layout, node->id, "repartition");
        upstream->sends_marks = needs_time;
        input.topic = upstream->topic;
        input.has_marks = needs_time;
    }
    VECTOR_PUSH_IN(layout->arena, &stage->inputs, input);
}

static void add_store(const Layout *layout, Stage *stage, const PlanNode *node, const char *name)
{
    StoreOptions store = {.name = name};
    if (layout->topology->plan->purpose == PLAN_PERSISTENT)
        store.changelog_topic = internal_topic(layout, name, "changelog");
    VECTOR_PUSH_IN(layout->arena, &stage->store_nodes, node);
    VECTOR_PUSH_IN(layout->arena, &stage->stores, store);
}

static bool follows_time(const PlanNode *node)
{
    return node->input_count > 1 || node->kind == PLAN_PROCESSOR ||
           (node->kind == PLAN_AGGREGATE && node->windowed) || node->kind == PLAN_DISTINCT ||
           node->state_ttl_ms > 0;
}

/* `needs_time` is whether a step downstream of `node` depends on the progress of event time. */
static void add_node(const Layout *layout, Stage *stage, const PlanNode *node, bool needs_time)
{
    if (stage_reads(stage, node)) {
        add_input(layout, stage, node, needs_time);
        return;
    }
    if (node->state_ttl_ms > 0)
        add_store(layout, stage, node, arena_format(layout->arena, "%s-expiry", node->id));
    if (plan_node_has_store(node))
        add_store(layout, stage, node, node->id);
    stage->has_expiry |= node->state_ttl_ms > 0;
    needs_time |= follows_time(node);
    for (size_t i = 0; i < node->input_count; i++)
        add_node(layout, stage, node->inputs[i], needs_time);
}

static void add_outputs(Stage *stage, const PlanStage *steps, Arena *arena)
{
    stage->steps = steps;
    stage->root = steps->roots.items[0];
    if (stage->root->kind == PLAN_REPARTITION)
        stage->convoy = ARENA_NEW(arena, Convoy);
    for (size_t i = 0; i < steps->roots.count; i++) {
        const PlanNode *root = steps->roots.items[i];
        if (root->kind == PLAN_SINK)
            VECTOR_PUSH_IN(arena, &stage->outputs,
                           (StageOutput){.node = root, .topic = root->sink.source->topic});
        else if (root->kind == PLAN_REPARTITION)
            VECTOR_PUSH_IN(arena, &stage->outputs, (StageOutput){.node = root});
    }
}

void topology_init(Topology *topology, const Plan *plan, const char *application_id,
                   uint64_t incarnation, const char *dead_letter_topic, Arena *arena)
{
    *topology = (Topology){
        .plan = plan,
        .stages = ARENA_ARRAY(arena, Stage, plan->stage_count),
        .stage_count = plan->stage_count,
    };
    if (plan->purpose == PLAN_PERSISTENT)
        topology->dead_letter_topic =
            dead_letter_topic != NULL && !plan_uses_topic(plan, dead_letter_topic)
                ? dead_letter_topic
                : arena_format(arena, "%s-dlt", application_id);
    for (size_t i = 0; i < plan->stage_count; i++)
        add_outputs(&topology->stages[i], &plan->stages[i], arena);

    /* Downstream first, since a stage learns from its reader whether to send marks. */
    Layout layout = {topology, application_id, incarnation, arena};
    for (size_t i = plan->stage_count; i-- > 0;) {
        Stage *stage = &topology->stages[i];
        for (size_t j = 0; j < stage->steps->roots.count; j++) {
            bool needs_time = j < stage->outputs.count && stage->outputs.items[j].sends_marks;
            add_node(&layout, stage, stage->steps->roots.items[j], needs_time);
        }
    }
}

/* Only marks tell a stage that those before it have finished. */
static void send_all_marks(Stage *stage)
{
    for (size_t i = 0; i < stage->outputs.count; i++)
        stage->outputs.items[i].sends_marks = stage->root->kind == PLAN_REPARTITION;
    for (size_t i = 0; i < stage->inputs.count; i++)
        stage->inputs.items[i].has_marks = stage->inputs.items[i].node->kind == PLAN_REPARTITION;
}

void topology_note_bounds(Topology *topology, const Bounds *bounds)
{
    topology->is_batch = true;
    for (size_t i = 0; i < topology->stage_count; i++) {
        const Stage *stage = &topology->stages[i];
        for (size_t j = 0; j < stage->inputs.count; j++) {
            const PlanNode *node = stage->inputs.items[j].node;
            if (node->kind != PLAN_SOURCE || bounds_end_source(bounds, node->source.source))
                continue;
            topology->is_batch = false;
            topology->follows_topics |= stage->reads_topic_set;
        }
    }
    for (size_t i = 0; topology->is_batch && i < topology->stage_count; i++)
        send_all_marks(&topology->stages[i]);
}

static Status create_unless_present(Runtime *runtime, const char *name, int32_t partitions,
                                    const LogSetting *settings, size_t setting_count, Error *err)
{
    LogTopic topic = {name, runtime->single_threaded ? 1 : partitions,
                      runtime->internal_topic_replicas};
    if (log_create_topic(runtime->log, &topic, settings, setting_count, err) != STATUS_OK &&
        err->kind != ERROR_EXISTS)
        return STATUS_ERROR;
    return STATUS_OK;
}

Status topology_create_repartition_topics(Topology *topology, Runtime *runtime, Error *err)
{
    /* Nothing may expire unread. Records leave by purging, which frees whole segments. */
    static const LogSetting settings[] = {
        {"cleanup.policy", "delete"},
        {"retention.ms", "-1"},
        {"retention.bytes", "-1"},
        {"segment.bytes", "52428800"},
    };
    for (size_t i = 0; i < topology->stage_count; i++) {
        const Stage *stage = &topology->stages[i];
        for (size_t j = 0; stage->root->kind == PLAN_REPARTITION && j < stage->outputs.count; j++) {
            const StageOutput *output = &stage->outputs.items[j];
            TRY(create_unless_present(runtime, output->topic, output->node->repartition.partitions,
                                      settings, COUNT_OF(settings), err));
        }
    }
    return STATUS_OK;
}

static Status count_partitions(Runtime *runtime, const char *name, int32_t *count, Error *err)
{
    LogTopic topic;
    TRY(log_describe_topic(runtime->log, name, &topic, err));
    *count = runtime->single_threaded ? 1 : topic.partitions;
    return STATUS_OK;
}

static Status partitions_differ(const char *topic, int32_t count, const char *other_topic,
                                int32_t other_count, Error *err)
{
    error_fill(err, ERROR_INTERNAL, (Span){0},
               "topic %s has %d partitions and topic %s has %d, but the query needs them to match",
               topic, count, other_topic, other_count);
    return error_hint(err, "Adding partitions moves keys away from their state. Drop the query "
                           "and its sources, and create them again.");
}

static Status count_inputs(Stage *stage, Runtime *runtime, bool task_for_each_partition, Error *err)
{
    const StageInput *first = &stage->inputs.items[0];
    for (size_t i = 0; i < stage->inputs.count; i++) {
        StageInput *input = &stage->inputs.items[i];
        TRY(count_partitions(runtime, input->topic, &input->partitions, err));
        if (task_for_each_partition && input->partitions != first->partitions)
            return partitions_differ(input->topic, input->partitions, first->topic,
                                     first->partitions, err);
    }
    stage->task_count = task_for_each_partition ? first->partitions : 1;
    return STATUS_OK;
}

static Status count_output(const Stage *stage, StageOutput *output, Runtime *runtime, Error *err)
{
    TRY(count_partitions(runtime, output->topic, &output->partitions, err));
    bool must_match = output->node->kind == PLAN_REPARTITION &&
                      output->node->repartition.keeps_partitions && !stage->reads_topic_set;
    if (must_match && output->partitions != stage->task_count)
        return partitions_differ(stage->inputs.items[0].topic, stage->task_count, output->topic,
                                 output->partitions, err);
    return STATUS_OK;
}

static Status count_stage(Stage *stage, Runtime *runtime, bool task_for_each_partition, Error *err)
{
    if (stage->reads_topic_set) {
        /* With no topic there is still a task, to tell the next stage not to wait. */
        int32_t count = atomic_load(&stage->topics)->partition_count;
        stage->task_count = task_for_each_partition && count > 0 ? count : 1;
    } else {
        TRY(count_inputs(stage, runtime, task_for_each_partition, err));
    }
    for (size_t i = 0; i < stage->outputs.count; i++)
        TRY(count_output(stage, &stage->outputs.items[i], runtime, err));
    return STATUS_OK;
}

Status topology_count_partitions(Topology *topology, Runtime *runtime, Error *err)
{
    bool persistent = topology->plan->purpose == PLAN_PERSISTENT;
    for (size_t i = 0; i < topology->stage_count; i++)
        TRY(count_stage(&topology->stages[i], runtime, persistent, err));
    return STATUS_OK;
}

size_t topology_task_count(const Topology *topology)
{
    size_t count = 0;
    for (size_t i = 0; i < topology->stage_count; i++)
        count += (size_t)topology->stages[i].task_count;
    return count;
}

static Status prepare_changelog(const Stage *stage, const char *topic, Runtime *runtime,
                                bool has_committed, Error *err)
{
    static const LogSetting settings[] = {
        {"cleanup.policy", "compact"},
        {"delete.retention.ms", TEXT_OF(CHANGELOG_DELETE_RETENTION_MS)},
    };
    if (!has_committed)
        TRY(create_unless_present(runtime, topic, stage->task_count, settings, COUNT_OF(settings),
                                  err));
    int32_t partitions;
    if (count_partitions(runtime, topic, &partitions, err) != STATUS_OK) {
        if (err->kind != ERROR_NOT_FOUND)
            return STATUS_ERROR;
        error_fill_context(err, "the query's state is lost");
        return error_hint(err, "Drop the query and create it again, to recompute it.");
    }
    if (partitions != stage->task_count)
        return partitions_differ(stage->inputs.items[0].topic, stage->task_count, topic, partitions,
                                 err);
    return STATUS_OK;
}

Status topology_prepare_changelogs(Topology *topology, Runtime *runtime, bool has_committed,
                                   Error *err)
{
    for (size_t i = 0; i < topology->stage_count; i++) {
        const Stage *stage = &topology->stages[i];
        for (size_t store = 0; store < stage->stores.count; store++)
            TRY(prepare_changelog(stage, stage->stores.items[store].changelog_topic, runtime,
                                  has_committed, err));
    }
    return STATUS_OK;
}

Status topology_create_dead_letter_topic(const Topology *topology, Runtime *runtime, Error *err)
{
    /* A letter keeps its record's timestamp, however old, so it must not expire by it. */
    static const LogSetting settings[] = {
        {"cleanup.policy", "delete"},
        {"retention.ms", "-1"},
        {"max.message.bytes", TEXT_OF(DEAD_LETTER_MAX_MESSAGE_BYTES)},
    };
    /* The server may have the right to write a user's topic, and not to create one. */
    LogTopic existing;
    if (log_describe_topic(runtime->log, topology->dead_letter_topic, &existing, err) == STATUS_OK)
        return STATUS_OK;
    return create_unless_present(runtime, topology->dead_letter_topic, 1, settings,
                                 COUNT_OF(settings), err);
}

int stage_find_store(const Stage *stage, const PlanNode *node)
{
    for (size_t i = stage->store_nodes.count; i-- > 0;) {
        if (stage->store_nodes.items[i] == node)
            return (int)i;
    }
    return -1;
}
