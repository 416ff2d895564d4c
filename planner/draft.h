/* draft.h: a query, or a subquery, planned up to its projection. What is made of the select list
 * depends on who reads it: a sink, a client or an outer query.
 *
 * Ownership: it lives in the builder's arena, and borrows from the syntax tree. */
#pragma once

#include "planner/relation.h"

typedef struct Draft {
    Relation relation;
    PlanWindow window;
    AstSelectItemList items; /* With stars expanded, and an alias on each. */
} Draft;

/* The whole of a statement's query, with its WITH and its UNION ALL. */
Status draft_query(PlanBuilder *builder, const AstSelect *select, Draft *draft, Error *err);

/* One SELECT of a query, with neither. */
Status draft_branch(PlanBuilder *builder, const AstSelect *select, Draft *draft, Error *err);
