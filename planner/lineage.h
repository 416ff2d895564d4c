/* lineage.h: where a step's columns come from, so that a column can be known again in another plan
 * of the same query, whatever its place and its name are there. */
#pragma once

#include "planner/plan.h"

/* The step that first had a column, below all those that merely pass it on. */
typedef struct Lineage {
    const PlanNode *node;
    size_t column;
    bool is_idle_copy; /* On the way a key came to repeat it, and queries read that instead. */
} Lineage;

Lineage lineage_of(const PlanNode *node, size_t column);

/* "ORDERS.AMOUNT" for a source's column, and "KEY(...)" for a key that a step made. Commands store
 * these names, so they are part of PLAN_VERSION. */
const char *lineage_name(const PlanNode *node, size_t column, Arena *arena);

/* Whether two columns, or two expressions over the rows of these steps, are computed alike from the
 * same columns of the same sources. */
bool lineage_same_column(const PlanNode *a, size_t a_column, const PlanNode *b, size_t b_column);
bool lineage_same_expr(const PlanNode *a, const Expr *a_expr, const PlanNode *b,
                       const Expr *b_expr);
bool lineage_same_call(const PlanNode *a, const BoundCall *a_call, const PlanNode *b,
                       const BoundCall *b_call);
