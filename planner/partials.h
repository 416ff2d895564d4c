/* partials.h: where an aggregate may be partly computed before its repartition. */
#pragma once

#include "planner/plan.h"

/* The columns of `front`, and then the state of each of the aggregate's calls. */
Schema partials_append_states(Arena *arena, Schema front, const PlanNode *aggregate);

/* A copy of the tree whose repartitions say which partial rows they take. Call it after pruning. */
const PlanNode *partials_allow(Arena *arena, const PlanNode *root);
