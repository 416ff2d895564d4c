/* prune.h: removes from a plan the columns that nothing reads, so that they are neither decoded nor
 * sent through a repartition topic. */
#pragma once

#include "planner/plan.h"

/* A copy of the tree whose projections are narrowed and whose sources have `needed` set. The root's
 * row stays as it is. */
const PlanNode *prune_columns(Arena *arena, const PlanNode *root);
