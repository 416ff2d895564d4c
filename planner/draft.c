/* Applies the clauses of a SELECT in order. */
#include "planner/draft.h"

#include "planner/clauses/clauses.h"
#include "planner/lookup.h"
#include "planner/refusal.h"
#include "planner/resolved.h"

static Status refuse_in_pull(const char *clause, Span span, Error *err)
{
    return refuse(err, span, "Add EMIT CHANGES to make it a push query.",
                  "weir does not support %s in pull queries", clause);
}

/* A pull query, with its subqueries, is one chain of steps over one source. */
static Status check_pull(const AstSelect *select, Error *err)
{
    if (select->emit != AST_EMIT_NONE)
        return refuse(err, select->emit_span,
                      "For a push query, end the whole query with EMIT CHANGES.",
                      "a subquery of a pull query cannot have an EMIT");
    if (select->union_all.count > 0)
        return refuse_in_pull("UNION ALL", select->union_all.items[0]->span, err);
    if (select->from.kind == AST_RELATION_CALL)
        return refuse_in_pull(select->from.name.text, select->from.span, err);
    if (select->joins.count > 0)
        return refuse_in_pull("JOIN", select->joins.items[0].span, err);
    if (select->window.kind != AST_WINDOW_NONE)
        return refuse_in_pull("WINDOW", select->window.span, err);
    if (select->partition_by.count > 0)
        return refuse_in_pull("PARTITION BY", select->partition_by.items[0]->span, err);
    return STATUS_OK;
}

/* Whether a WHERE here speaks of the keys in a pulled table's store, and is the first to do so. */
static bool reads_stored_keys(const PlanNode *node)
{
    while (node->kind == PLAN_PROJECT && !node->project.changes_key)
        node = node->inputs[0];
    return node->kind == PLAN_SOURCE;
}

static Status plan_rows(PlanBuilder *builder, const AstSelect *select, Draft *draft, Error *err)
{
    Relation *relation = &draft->relation;
    if (plan_purpose_is_pull(builder->purpose))
        TRY(check_pull(select, err));
    TRY(clause_source(builder, &select->from, relation, err));
    TRY(clause_joins(relation, select, err));

    /* A filter deletes a row only if the one before it matched, and a sink is queryable. */
    bool filters = builder->purpose != PLAN_TABLE_PULL && select->where != NULL;
    bool feeds_sink = builder->purpose == PLAN_PERSISTENT && builder->depth == 0;
    if (relation->node->is_table && (filters || feeds_sink))
        relation_remember_rows(relation);
    if (builder->depth == 0)
        relation_expire_rows(relation);
    bool looks_up = builder->purpose == PLAN_TABLE_PULL && reads_stored_keys(relation->node);
    if (select->where != NULL)
        TRY(relation_filter(relation, select->where, "WHERE", err));
    if (looks_up)
        builder->lookup = lookup_from_condition(relation, select->where);
    return STATUS_OK;
}

static bool calls_table_function(const Typer *typer, AstExprList exprs)
{
    for (size_t i = 0; i < exprs.count; i++) {
        if (typer_is_call_of_kind(typer, exprs.items[i], FUNCTION_TABLE) ||
            calls_table_function(typer, exprs.items[i]->operands))
            return true;
    }
    return false;
}

static Status partition_by_results(Relation *relation, const AstSelect *select, Error *err)
{
    size_t columns_before = relation->node->schema.count;
    TRY(clause_partition_by(relation, select, err));
    /* The new key has gone in front of the columns that hold the results. */
    size_t shift = relation->node->schema.count - columns_before;
    for (size_t i = 0; i < relation->scope.results.count; i++) {
        const Expr **column = &relation->scope.results.items[i].column;
        *column = expr_column(relation->builder->arena, (*column)->type, (*column)->column + shift);
    }
    return STATUS_OK;
}

/* The key is computed once for each input row, unless it is made of what a table function gives. */
static Status plan_key_and_table_functions(Relation *relation, const AstSelect *select, Error *err)
{
    Typer typer = scope_typer(&relation->scope, "PARTITION BY");
    if (calls_table_function(&typer, select->partition_by)) {
        TRY(clause_table_functions(relation, select, err));
        return partition_by_results(relation, select, err);
    }
    TRY(clause_partition_by(relation, select, err));
    return clause_table_functions(relation, select, err);
}

Status draft_branch(PlanBuilder *builder, const AstSelect *select, Draft *draft, Error *err)
{
    *draft = (Draft){0};
    TRY(plan_rows(builder, select, draft, err));
    TRY(clause_distinct(&draft->relation, select, err));
    TRY(plan_key_and_table_functions(&draft->relation, select, err));
    TRY(clause_window(select, &draft->window, err));
    TRY(clause_group_by(&draft->relation, select, &draft->window, err));
    TRY(clause_select_list(&draft->relation, select, &draft->items, err));
    resolved_note(builder, select, draft);
    return STATUS_OK;
}

/* A UNION ALL is read as a subquery would be by SELECT *. */
static Status draft_union(PlanBuilder *builder, const AstSelect *select, Draft *draft, Error *err)
{
    *draft = (Draft){0};
    TRY(clause_branches(builder, select, "UNION", &draft->relation, err));
    AstSelectItemList first = resolved_query(builder, select)->items;
    for (size_t i = 0; i < first.count; i++) {
        const Scope *scope = &draft->relation.scope;
        AstSelectItem item = first.items[i];
        item.expr = scope_reference(scope, &scope->columns.items[i], item.span);
        VECTOR_PUSH_IN(builder->arena, &draft->items, item);
    }
    return STATUS_OK;
}

Status draft_query(PlanBuilder *builder, const AstSelect *select, Draft *draft, Error *err)
{
    TRY(clause_check_order(builder, select, err));
    if (select->union_all.count > 0)
        return draft_union(builder, select, draft, err);
    TRY(clause_with_begin(builder, select, err));
    TRY(draft_branch(builder, select, draft, err));
    return clause_with_end(builder, select, err);
}
