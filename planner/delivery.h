/* delivery.h: the properties with which a query's rows say how they are to be written: ROUTE_BY and
 * HEADERS_FROM. They belong to the query, so only the copy of the sink in its plan has them. */
#pragma once

#include "parser/ast.h"
#include "planner/plan.h"

/* Gives `written` those that the statement has. It also refuses an OUTPUT_MODE that no topic has.
 */
Status delivery_choose(const AstStatement *statement, Arena *arena, Source *written, Error *err);

/* For INSERT INTO: "WITH (...) " with those that `written` has, or nothing. */
void delivery_print(Buffer *out, const Source *written);

static inline bool plan_routes(const Plan *plan)
{
    return plan_root(plan)->kind == PLAN_SINK && plan_root(plan)->sink.source->route_by != NULL;
}
