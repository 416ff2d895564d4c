/* resolved.h: a query as it is stored, with stars expanded and defaults spelled out at every depth,
 * so that it means the same after its sources have gained columns. */
#pragma once

#include "planner/draft.h"

void resolved_note(PlanBuilder *builder, const AstSelect *written, const Draft *draft);

/* A copy made from those notes. It leaves out the named queries that nothing reads. */
AstSelect *resolved_query(const PlanBuilder *builder, const AstSelect *written);
