/* lookup.h: finds the keys to which a pull query's WHERE confines it. */
#pragma once

#include "planner/relation.h"

/* `table` is the table as read, and `where`, which may be NULL, has been checked against it. */
PlanLookup lookup_from_condition(const Relation *table, const AstExpr *where);
