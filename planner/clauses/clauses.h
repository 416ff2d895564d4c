/* clauses.h: the clauses of a SELECT, a file each, in the order in which they apply. Each takes the
 * relation a step further, and does nothing if the query does not have it. */
#pragma once

#include "planner/relation.h"

/* Whatever stands in FROM or after JOIN: a source, a named query, a subquery or a call. */
Status clause_source(PlanBuilder *builder, const AstRelation *written, Relation *relation,
                     Error *err);

/* A query's WITH is in force between these two. */
Status clause_with_begin(PlanBuilder *builder, const AstSelect *select, Error *err);
Status clause_with_end(PlanBuilder *builder, const AstSelect *select, Error *err);

/* NULL if no WITH in force has the name. */
NamedQuery *clause_with_find(const PlanBuilder *builder, const char *name);
Status clause_with_read(PlanBuilder *builder, NamedQuery *named, const char *qualifier,
                        Relation *relation, Error *err);

/* A query's result, which the outer query calls `qualifier`. */
Status clause_subquery(PlanBuilder *builder, const AstSelect *select, const char *qualifier,
                       Relation *relation, Error *err);

/* The same, but it leaves ORDER BY and LIMIT to the caller. */
Status clause_branches(PlanBuilder *builder, const AstSelect *select, const char *qualifier,
                       Relation *relation, Error *err);

Status clause_changes(Relation *relation, const AstRelation *call, Error *err);
Status clause_processor(Relation *relation, const AstRelation *call, Error *err);

Status clause_joins(Relation *relation, const AstSelect *select, Error *err);
Status clause_distinct(Relation *relation, const AstSelect *select, Error *err);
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

/* What any result asks of an expanded select list. `names` has those of the items before. */
Status clause_check_items(const Relation *relation, AstSelectItemList items, const Expr ***checked,
                          Error *err);
Status clause_check_item_name(Arena *arena, const AstSelectItem *item, NameIndex *names,
                              Error *err);
Status clause_check_item_type(const AstSelectItem *item, const Type *type, Error *err);

/* Refuses an ORDER BY outside a pull query. */
Status clause_check_order(const PlanBuilder *builder, const AstSelect *select, Error *err);

/* Finds each entry of ORDER BY among the items, and adds those that are not there. */
Status clause_order_by(const Relation *relation, const AstSelect *select, AstSelectItemList *items,
                       const PlanOrder **order, Error *err);

/* These project an expanded select list: as a sink's keys and values, or as a client's columns. */
Status clause_project_for_sink(Relation *relation, AstSelectItemList items, Error *err);
Status clause_project_for_client(Relation *relation, AstSelectItemList items, Schema *output,
                                 Error *err);
