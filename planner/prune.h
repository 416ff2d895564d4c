/* prune.h: removes from a plan the columns that nothing reads, so that they are neither decoded nor
 * sent through a repartition topic, and settles which columns each store and such topic holds. */
#pragma once

#include "planner/layout.h"

typedef struct Pruning {
    Arena *arena;
    /* What the steps must go on holding, or NULL. Further columns that are read come after. */
    const Layout *layout;
    /* A join stores all of a table's declared columns, for an upgrade to find. */
    bool keeps_joined_tables_whole;
    /* The filters after the last store pass every deletion on. */
    bool passes_deletions;
} Pruning;

/* A copy of the tree whose projections are narrowed and whose sources have `needed` set. The root's
 * row stays as it is. */
const PlanNode *prune_columns(const Pruning *pruning, const PlanNode *root);

/* A step that changes nothing, until pruning narrows its row or puts it in another order. */
const PlanNode *prune_identity_of(Arena *arena, const PlanNode *input);
