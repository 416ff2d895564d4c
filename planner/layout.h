/* layout.h: what a plan's stores and repartition topics hold. A query that replaces another is
 * planned to the other's layout, so that it reads the rows that are there as they were written.
 *
 * Ownership: a layout lives in an arena, and borrows from the plan that it was taken from. */
#pragma once

#include "planner/plan.h"

/* The rows that one step keeps of one of its inputs. */
typedef struct StepLayout {
    const char *step; /* Its id. */
    size_t input;
    /* In stored order: the lineage_name of each column after the key, or the SQL of each call of an
     * aggregate. */
    const char *const *columns;
    size_t column_count;
    PlanGrowth growth;
} StepLayout;

typedef struct Layout {
    StepLayout *steps;
    size_t step_count;
    /* The filter on a table has changed, so the sink may hold rows that it would not have passed.
     */
    bool refiltered;
} Layout;

/* Whether the step decides which columns of this input are kept. Any other that stores or sends
 * rows takes them as such a step has them. */
bool layout_is_chosen_by(const PlanNode *node, size_t input);

Layout layout_of_plan(const Plan *plan, Arena *arena);

/* Whether the plan that was made to `wanted` had all its columns to give. */
bool layout_is_met(const Layout *wanted, const Layout *actual);

/* NULL if there is none, or no layout. */
StepLayout *layout_find(const Layout *layout, const char *step, size_t input);
