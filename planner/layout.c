#include "planner/layout.h"

#include "base/vector.h"
#include "planner/lineage.h"

typedef struct Survey {
    Arena *arena;
    VECTOR(StepLayout) steps;
    bool refiltered;
} Survey;

bool layout_is_chosen_by(const PlanNode *node, size_t input)
{
    PlanKind below = node->inputs[input]->kind;
    if (node->kind == PLAN_TABLE && below == PLAN_SOURCE)
        return true;
    return below == PLAN_PROJECT &&
           (node->kind == PLAN_TABLE || node->kind == PLAN_REPARTITION ||
            node->kind == PLAN_STREAM_JOIN || node->kind == PLAN_SUBSCRIBE);
}

static void add_rows(Survey *survey, const PlanNode *node, size_t input)
{
    const PlanNode *rows = node->inputs[input];
    size_t key_count = schema_part(rows->schema, COLUMN_KEY).count;
    size_t count = rows->schema.count - key_count;
    const char **names = ARENA_ARRAY(survey->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        names[i] = lineage_name(rows, key_count + i, survey->arena);
    VECTOR_PUSH_IN(survey->arena, &survey->steps,
                   (StepLayout){node->id, input, names, count, node->growth});
}

static void add_calls(Survey *survey, const PlanNode *node)
{
    Schema calls = schema_part(node->schema, COLUMN_VALUE);
    const char **names = ARENA_ARRAY(survey->arena, const char *, calls.count);
    for (size_t i = 0; i < calls.count; i++)
        names[i] = calls.columns[i].name;
    VECTOR_PUSH_IN(survey->arena, &survey->steps,
                   (StepLayout){.step = node->id, .columns = names, .column_count = calls.count});
}

static void add_steps(Survey *survey, const PlanNode *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        add_steps(survey, node->inputs[i]);
        if (layout_is_chosen_by(node, i))
            add_rows(survey, node, i);
    }
    if (node->kind == PLAN_AGGREGATE)
        add_calls(survey, node);
    if (node->kind == PLAN_FILTER)
        survey->refiltered |= node->filter.passes_deletions;
}

Layout layout_of_plan(const Plan *plan, Arena *arena)
{
    Survey survey = {.arena = arena};
    add_steps(&survey, plan_root(plan));
    return (Layout){survey.steps.items, survey.steps.count, survey.refiltered};
}

bool layout_is_met(const Layout *wanted, const Layout *actual)
{
    for (size_t i = 0; i < wanted->step_count; i++) {
        const StepLayout *step = &wanted->steps[i];
        const StepLayout *found = layout_find(actual, step->step, step->input);
        if (found == NULL || found->column_count < step->column_count)
            return false;
    }
    return true;
}

StepLayout *layout_find(const Layout *layout, const char *step, size_t input)
{
    for (size_t i = 0; layout != NULL && i < layout->step_count; i++) {
        if (layout->steps[i].input == input && strcmp(layout->steps[i].step, step) == 0)
            return &layout->steps[i];
    }
    return NULL;
}
