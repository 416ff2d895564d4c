/* stages.h: cuts a tree of steps into stages at its repartitions.
 *
 * A query has one place in each partition, so one stage reads a topic for all the steps that want
 * it. If those steps end in several repartitions, the stage has several roots. It then reads
 * nothing else, so that stages never feed each other in a circle. */
#pragma once

#include "planner/relation.h"

/* A copy of the tree with the repartitions that keep such a stage apart. Call it before pruning. */
const PlanNode *stages_set_apart(PlanBuilder *builder, const PlanNode *root);

/* Upstream first. */
const PlanStage *stages_cut(Arena *arena, const PlanNode *root, size_t *count);

Status stages_check_size(const Plan *plan, Span span, Error *err);
