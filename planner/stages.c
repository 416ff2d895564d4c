#include "planner/stages.h"

#include "planner/prune.h"
#include "planner/refusal.h"

/* A task commits the stream time of each such step in its offsets' metadata, which is small. */
enum {
    MOST_TIMED_STEPS = 64
};

/* A PLAN_SOURCE, with the next repartition that its rows meet, or else the plan's root. */
typedef struct Read {
    const Source *source;
    const PlanNode *root;
} Read;

typedef VECTOR(Read) Reads;

static void find_reads(Arena *arena, const PlanNode *node, const PlanNode *root, Reads *reads)
{
    if (node->kind == PLAN_SOURCE)
        VECTOR_PUSH_IN(arena, reads, (Read){node->source.source, root});
    for (size_t i = 0; i < node->input_count; i++)
        find_reads(arena, node->inputs[i], node->kind == PLAN_REPARTITION ? node : root, reads);
}

static bool share_topic(const Source *a, const Source *b)
{
    return a != NULL && b != NULL && strcmp(a->topic, b->topic) == 0;
}

static bool has_several_roots(Reads reads, const Source *source)
{
    const PlanNode *root = NULL;
    for (size_t i = 0; i < reads.count; i++) {
        if (!share_topic(reads.items[i].source, source))
            continue;
        if (root != NULL && root != reads.items[i].root)
            return true;
        root = reads.items[i].root;
    }
    return false;
}

/* A source on the one topic that all the step's rows come from with no repartition, or NULL. */
static const Source *only_source(const PlanNode *node)
{
    if (node->kind == PLAN_SOURCE)
        return node->source.source;
    if (node->kind == PLAN_REPARTITION)
        return NULL;
    const Source *source = only_source(node->inputs[0]);
    return node->input_count == 1 || share_topic(only_source(node->inputs[1]), source) ? source
                                                                                       : NULL;
}

/* A PLAN_TABLE stays with the join that it belongs to. */
static const PlanNode *hand_over(PlanBuilder *builder, const PlanNode *node, const Source *source)
{
    if (node->kind == PLAN_TABLE) {
        PlanNode *table = plan_node_copy(builder->arena, node);
        table->inputs[0] = hand_over(builder, node->inputs[0], source);
        return table;
    }
    Relation relation = {
        .builder = builder,
        .node = node->kind == PLAN_PROJECT ? node : prune_identity_of(builder->arena, node),
    };
    PlanNode *repartition = relation_add_step(&relation, PLAN_REPARTITION);
    repartition->repartition.partitions = source->partitions;
    repartition->repartition.keep_null_keys = true;
    repartition->repartition.keeps_partitions = true;
    return repartition;
}

static const PlanNode *set_apart(PlanBuilder *builder, Reads reads, const PlanNode *node)
{
    PlanNode *copy = plan_node_copy(builder->arena, node);
    bool mixes_inputs = node->input_count > 1 && only_source(node) == NULL;
    for (size_t i = 0; i < node->input_count; i++) {
        const Source *source = mixes_inputs ? only_source(node->inputs[i]) : NULL;
        copy->inputs[i] = source != NULL && has_several_roots(reads, source)
                              ? hand_over(builder, node->inputs[i], source)
                              : set_apart(builder, reads, node->inputs[i]);
    }
    return copy;
}

const PlanNode *stages_set_apart(PlanBuilder *builder, const PlanNode *root)
{
    Reads reads = {0};
    find_reads(builder->arena, root, root, &reads);
    return set_apart(builder, reads, root);
}

typedef VECTOR(PlanStage) PlanStages;

static void add_root(Arena *arena, const PlanNode *root, PlanStages *stages)
{
    const Source *source = root->kind == PLAN_REPARTITION ? only_source(root->inputs[0]) : NULL;
    for (size_t i = 0; source != NULL && i < stages->count; i++) {
        PlanStage *stage = &stages->items[i];
        if (share_topic(only_source(stage->roots.items[0]->inputs[0]), source)) {
            VECTOR_PUSH_IN(arena, &stage->roots, root);
            return;
        }
    }
    PlanStage stage = {0};
    VECTOR_PUSH_IN(arena, &stage.roots, root);
    VECTOR_PUSH_IN(arena, stages, stage);
}

static void add_upstream_stages(Arena *arena, const PlanNode *node, PlanStages *stages)
{
    for (size_t i = 0; i < node->input_count; i++)
        add_upstream_stages(arena, node->inputs[i], stages);
    if (node->kind == PLAN_REPARTITION)
        add_root(arena, node, stages);
}

const PlanStage *stages_cut(Arena *arena, const PlanNode *root, size_t *count)
{
    PlanStages stages = {0};
    add_upstream_stages(arena, root, &stages);
    add_root(arena, root, &stages);
    *count = stages.count;
    return stages.items;
}

static size_t count_timed_steps(const PlanNode *node)
{
    size_t count = node->kind == PLAN_REPARTITION || node->kind == PLAN_DISTINCT ||
                   (node->kind == PLAN_AGGREGATE && node->windowed);
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->kind != PLAN_REPARTITION)
            count += count_timed_steps(node->inputs[i]);
    }
    return count;
}

Status stages_check_size(const Plan *plan, Span span, Error *err)
{
    for (size_t i = 0; i < plan->stage_count; i++) {
        size_t count = 0;
        for (size_t root = 0; root < plan->stages[i].roots.count; root++)
            count += count_timed_steps(plan->stages[i].roots.items[root]);
        if (count > MOST_TIMED_STEPS)
            return refuse(err, span, "Split it into several queries.",
                          "a stage of a query is limited to %d windows, DISTINCT ONs and "
                          "repartitions",
                          MOST_TIMED_STEPS);
    }
    return STATUS_OK;
}
