/* clauses.h: the clauses of a SELECT, a file each, in the order in which they apply. Each takes the
 * relation a step further, and does nothing if the query does not have it. */
#pragma once

#include "planner/relation.h"

/* One source of FROM or JOIN. */
Status clause_source(PlanBuilder *builder, const AstRelation *written, Relation *relation,
                     Error *err);

Status clause_joins(Relation *relation, const AstSelect *select, Error *err);
Status clause_partition_by(Relation *relation, const AstSelect *select, Error *err);
Status clause_table_functions(Relation *relation, const AstSelect *select, Error *err);

/* Checks WINDOW and EMIT FINAL, and fills in the defaults. It adds no step of its own. */
Status clause_window(const AstSelect *select, PlanWindow *window, Error *err);

/* GROUP BY, the aggregate functions and HAVING. */
Status clause_group_by(Relation *relation, const AstSelect *select, const PlanWindow *window,
                       Error *err);

/* The select list with every star expanded, and an alias on every item. It adds no step. */
Status clause_select_list(const Relation *relation, const AstSelect *select,
                          AstSelectItemList *items, Error *err);

/* These project an expanded select list: as a sink's keys and values, or as a client's columns. */
Status clause_project_for_sink(Relation *relation, AstSelectItemList items, Error *err);
Status clause_project_for_client(Relation *relation, AstSelectItemList items, Schema *output,
                                 Error *err);
