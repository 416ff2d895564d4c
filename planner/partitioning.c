#include "planner/partitioning.h"

typedef struct StageSurvey {
    bool reads_topic;
    bool reads_another;
    bool has_store;
    bool keeps_partitions;
} StageSurvey;

static void survey_step(const PlanNode *node, const char *topic, StageSurvey *survey)
{
    survey->has_store |= plan_node_has_store(node);
    survey->keeps_partitions |=
        node->kind == PLAN_REPARTITION && node->repartition.keeps_partitions;
    if (node->kind == PLAN_SOURCE && !node->source.source->is_global) {
        bool is_topic = strcmp(node->source.source->topic, topic) == 0;
        survey->reads_topic |= is_topic;
        survey->reads_another |= !is_topic;
    }
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->kind == PLAN_REPARTITION)
            survey->reads_another = true;
        else
            survey_step(node->inputs[i], topic, survey);
    }
}

static StageSurvey survey_stage(const PlanStage *stage, const char *topic)
{
    StageSurvey survey = {0};
    for (size_t root = 0; root < stage->roots.count; root++)
        survey_step(stage->roots.items[root], topic, &survey);
    return survey;
}

bool plan_keeps_state_by_partition(const Plan *plan, const char *topic)
{
    for (size_t i = 0; i < plan->stage_count; i++) {
        StageSurvey survey = survey_stage(&plan->stages[i], topic);
        if (survey.reads_topic && survey.has_store)
            return true;
    }
    return false;
}

bool plan_relies_on_partitions(const Plan *plan, const char *topic)
{
    const Source *sink = plan->sink;
    if (sink != NULL && sink->kind == SOURCE_TABLE && strcmp(sink->topic, topic) == 0)
        return true;
    for (size_t i = 0; i < plan->stage_count; i++) {
        StageSurvey survey = survey_stage(&plan->stages[i], topic);
        if (survey.reads_topic &&
            (survey.has_store || survey.reads_another || survey.keeps_partitions))
            return true;
    }
    return false;
}
