#include <inttypes.h>

#include "parser/print.h"
#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

Status clause_check_order(const PlanBuilder *builder, const AstSelect *select, Error *err)
{
    if (select->order_by.count == 0 || plan_purpose_is_pull(builder->purpose))
        return STATUS_OK;
    bool is_push = builder->purpose == PLAN_PUSH;
    error_fill(err, ERROR_STATEMENT, select->order_by.items[0].expr->span,
               "a %s query cannot have an ORDER BY, because it never has all of its rows",
               is_push ? "push" : "persistent");
    return error_hint(err, is_push ? "Leave out EMIT to sort the rows that there are now."
                                   : "Put ORDER BY in the pull queries that read its result.");
}

/* The item that has this name or, failing that, this expression. Their count if there is none. */
static size_t find_item(const Scope *scope, AstSelectItemList items, const AstExpr *expr)
{
    bool is_bare_name = expr->kind == AST_COLUMN && expr->qualifier.text == NULL;
    for (size_t i = 0; is_bare_name && i < items.count; i++) {
        if (strcmp(items.items[i].alias.text, expr->name.text) == 0)
            return i;
    }
    size_t index = 0;
    while (index < items.count && !scope_same_expr(scope, items.items[index].expr, expr))
        index++;
    return index;
}

static Status choose_column(const Scope *scope, const AstExpr *expr, size_t selected_count,
                            AstSelectItemList *items, size_t *column, Error *err)
{
    if (expr->kind == AST_INTEGER) {
        if (expr->integer < 1 || (uint64_t)expr->integer > selected_count)
            return refuse(err, expr->span, "A number there is a place in the select list, from 1.",
                          "ORDER BY %" PRId64 " names no column, as the result has %zu",
                          expr->integer, selected_count);
        *column = (size_t)expr->integer - 1;
        return STATUS_OK;
    }
    *column = find_item(scope, *items, expr);
    if (*column < items->count)
        return STATUS_OK;
    Typer typer = scope_typer(scope, "ORDER BY");
    const Expr *checked;
    TRY(typer_check(&typer, expr, &checked, err));
    const char *name = arena_format(scope->arena, "ORDER BY %s", ast_expr_text(scope->arena, expr));
    VECTOR_PUSH_IN(scope->arena, items,
                   (AstSelectItem){.kind = AST_ITEM_EXPRESSION,
                                   .span = expr->span,
                                   .expr = expr,
                                   .alias = {name, expr->span}});
    return STATUS_OK;
}

Status clause_order_by(const Relation *relation, const AstSelect *select, AstSelectItemList *items,
                       const PlanOrder **order, Error *err)
{
    size_t selected_count = items->count;
    PlanOrder *entries = ARENA_ARRAY(relation->builder->arena, PlanOrder, select->order_by.count);
    for (size_t i = 0; i < select->order_by.count; i++) {
        const AstOrder *written = &select->order_by.items[i];
        TRY(choose_column(&relation->scope, written->expr, selected_count, items,
                          &entries[i].column, err));
        entries[i].descending = written->descending;
        entries[i].nulls_first = written->nulls == AST_NULLS_DEFAULT
                                     ? written->descending
                                     : written->nulls == AST_NULLS_FIRST;
    }
    *order = entries;
    return STATUS_OK;
}
