#include "planner/scope.h"

#include "base/check.h"
#include "base/suggest.h"
#include "planner/refusal.h"

typedef struct Resolver {
    const Scope *scope;
    const char *clause;
} Resolver;

void scope_add_column(Scope *scope, ScopeColumn column)
{
    VECTOR_PUSH_IN(scope->arena, &scope->columns, column);
    name_index_add(scope->arena, &scope->column_index, column.column.name);
}

void scope_remove_column(Scope *scope, size_t position)
{
    size_t count = scope->columns.count;
    scope->columns.count = 0;
    scope->column_index = (NameIndex){0};
    for (size_t i = 0; i < count; i++) {
        if (i != position)
            scope_add_column(scope, scope->columns.items[i]);
    }
}

bool scope_has_qualifier(const Scope *scope, const char *qualifier)
{
    for (size_t i = 0; i < scope->qualifiers.count; i++) {
        if (strcmp(scope->qualifiers.items[i], qualifier) == 0)
            return true;
    }
    return false;
}

Status scope_check_qualifier(const Scope *scope, AstName qualifier, Error *err)
{
    if (qualifier.text == NULL || scope_has_qualifier(scope, qualifier.text))
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, qualifier.span, "%s is not a source or an alias in this query",
               qualifier.text);
    if (scope_count_sources_with(scope, qualifier.text) > 0)
        return error_hint(err, "To read a field of the column %s, write -> in place of the dot.",
                          qualifier.text);
    Suggestion suggestion = {.typed = qualifier.text};
    for (size_t i = 0; i < scope->qualifiers.count; i++)
        suggestion_offer(&suggestion, scope->qualifiers.items[i]);
    if (scope->qualifiers.count == 1)
        suggestion.best = scope->qualifiers.items[0];
    return suggestion_hint(&suggestion, err);
}

static bool in_source(const ScopeColumn *column, const char *qualifier)
{
    return qualifier == NULL || strcmp(column->qualifier, qualifier) == 0;
}

/* Wherever a column is declared as ROWTOPIC, the bare name means that one. */
static bool is_hidden_topic(const Scope *scope, const ScopeColumn *column)
{
    if (!column_is_topic(column->column))
        return false;
    for (int i = -1; (i = name_index_next(&scope->column_index, TOPIC_COLUMN_NAME, i)) >= 0;) {
        if (!column_is_topic(scope->columns.items[i].column))
            return true;
    }
    return false;
}

/* The first match in the first source after `previous`'s that has one, so that a declared column
 * hides a pseudocolumn of its own source. */
static const ScopeColumn *next_match(const Scope *scope, const char *qualifier, const char *name,
                                     const ScopeColumn *previous)
{
    CHECK(scope->columns.items != NULL);
    int position = previous != NULL ? (int)(previous - scope->columns.items) : -1;
    while ((position = name_index_next(&scope->column_index, name, position)) >= 0) {
        const ScopeColumn *column = &scope->columns.items[position];
        if (in_source(column, qualifier) &&
            (qualifier != NULL || !is_hidden_topic(scope, column)) &&
            (previous == NULL || !in_source(column, previous->qualifier)))
            return column;
    }
    return NULL;
}

const ScopeColumn *scope_find(const Scope *scope, const AstExpr *reference)
{
    const char *qualifier = reference->qualifier.text;
    const ScopeColumn *first = next_match(scope, qualifier, reference->name.text, NULL);
    if (first == NULL || next_match(scope, qualifier, reference->name.text, first) != NULL)
        return NULL;
    return first;
}

size_t scope_count_sources_with(const Scope *scope, const char *name)
{
    size_t count = 0;
    for (const ScopeColumn *match = next_match(scope, NULL, name, NULL); match != NULL;
         match = next_match(scope, NULL, name, match))
        count++;
    return count;
}

const AstExpr *scope_reference(const Scope *scope, const ScopeColumn *column, Span span)
{
    AstExpr *reference = ARENA_NEW(scope->arena, AstExpr);
    *reference = (AstExpr){
        .kind = AST_COLUMN, .span = span, .depth = 1, .name = {column->column.name, span}};
    if (scope->qualifiers.count > 1 && !in_source(column, SCOPE_SYNTHETIC))
        reference->qualifier = (AstName){column->qualifier, span};
    return reference;
}

const AstExpr *scope_qualified_reference(const Scope *scope, const ScopeColumn *column)
{
    AstExpr *reference = ARENA_NEW(scope->arena, AstExpr);
    *reference = (AstExpr){.kind = AST_COLUMN,
                           .depth = 1,
                           .qualifier.text = column->qualifier,
                           .name.text = column->column.name};
    return reference;
}

/* A copy in which every known column names its source. */
static const AstExpr *qualified(const Scope *scope, const AstExpr *expr)
{
    AstExpr *copy = ARENA_NEW(scope->arena, AstExpr);
    *copy = *expr;
    const ScopeColumn *column = expr->kind == AST_COLUMN ? scope_find(scope, expr) : NULL;
    if (column != NULL)
        copy->qualifier.text = column->qualifier;
    copy->operands = (AstExprList){0};
    for (size_t i = 0; i < expr->operands.count; i++)
        VECTOR_PUSH_IN(scope->arena, &copy->operands, qualified(scope, expr->operands.items[i]));
    return copy;
}

/* False only if no qualifying could make them equal. It spares most comparisons the copies. */
static bool same_outline(const AstExpr *a, const AstExpr *b)
{
    if (a->kind != b->kind || a->operands.count != b->operands.count)
        return false;
    if (a->kind == AST_COLUMN)
        return strcmp(a->name.text, b->name.text) == 0;
    for (size_t i = 0; i < a->operands.count; i++) {
        if (!same_outline(a->operands.items[i], b->operands.items[i]))
            return false;
    }
    return a->operands.count > 0 || ast_expr_equal(a, b);
}

bool scope_same_expr(const Scope *scope, const AstExpr *a, const AstExpr *b)
{
    return same_outline(a, b) && ast_expr_equal(qualified(scope, a), qualified(scope, b));
}

void scope_add_result(Scope *scope, const AstExpr *written, const Expr *column)
{
    VECTOR_PUSH_IN(scope->arena, &scope->results, (ScopeResult){written, column});
    hash_index_add(scope->arena, &scope->result_index, ast_expr_hash(written));
}

static const Expr *find_result(const Scope *scope, const AstExpr *expr)
{
    if (scope->results.count == 0)
        return NULL;
    uint64_t hash = ast_expr_hash(expr);
    for (int i = -1; (i = hash_index_next(&scope->result_index, hash, i)) >= 0;) {
        if (scope_same_expr(scope, scope->results.items[i].written, expr))
            return scope->results.items[i].column;
    }
    return NULL;
}

bool scope_list_contains(const Scope *scope, AstExprList list, const AstExpr *expr)
{
    for (size_t i = 0; i < list.count; i++) {
        if (scope_same_expr(scope, list.items[i], expr))
            return true;
    }
    return false;
}

static Status refuse_reference(const Resolver *resolver, const AstExpr *reference, Error *err)
{
    const Scope *scope = resolver->scope;
    const char *qualifier = reference->qualifier.text;
    const char *name = reference->name.text;
    TRY(scope_check_qualifier(scope, reference->qualifier, err));
    const ScopeColumn *first = next_match(scope, qualifier, name, NULL);
    const ScopeColumn *second = first != NULL ? next_match(scope, qualifier, name, first) : NULL;
    if (second != NULL) {
        error_fill(err, ERROR_STATEMENT, reference->span, "the column %s is ambiguous", name);
        return error_hint(err, "Write %s.%s or %s.%s.", first->qualifier, name, second->qualifier,
                          name);
    }

    error_fill(err, ERROR_STATEMENT, reference->span, "unknown column %s%s%s in %s",
               qualifier != NULL ? qualifier : "", qualifier != NULL ? "." : "", name,
               resolver->clause);
    PseudoColumn pseudo;
    if (pseudo_column_find(name, &pseudo) && pseudo < PSEUDO_WINDOWSTART)
        return error_hint(err, "A subquery that joins or aggregates has only the columns that it "
                               "selects.");
    if (pseudo_column_find(name, &pseudo))
        return error_hint(err, "Window bounds belong to windowed sources, and to the SELECT and "
                               "HAVING of a windowed aggregation.");
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < scope->columns.count; i++) {
        if (in_source(&scope->columns.items[i], qualifier))
            suggestion_offer(&suggestion, scope->columns.items[i].column.name);
    }
    return suggestion_hint(&suggestion, err);
}

static Status resolve(void *context, const AstExpr *node, const Expr **expr, Error *err)
{
    const Resolver *resolver = context;
    const Scope *scope = resolver->scope;
    *expr = find_result(scope, node);
    if (*expr != NULL || node->kind != AST_COLUMN)
        return STATUS_OK;

    const ScopeColumn *column = scope_find(scope, node);
    if (column == NULL)
        return refuse_reference(resolver, node, err);
    if (column->access == SCOPE_NOT_GROUPED)
        return refuse(err, node->span, "Group by it, or put it inside an aggregate function.",
                      "the column %s in %s is not part of GROUP BY", node->name.text,
                      resolver->clause);
    if (column->access == SCOPE_NOT_AGGREGATED)
        return refuse(
            err, node->span, "Add a GROUP BY for it, or put it inside an aggregate function.",
            "the column %s in %s has no one value: with no GROUP BY, all rows are one group",
            node->name.text, resolver->clause);
    if (column->access == SCOPE_NOT_IN_VIEW)
        return refuse(err, node->span, "Add EMIT CHANGES to read the table's records.",
                      "%s is not available in a pull query on a table", node->name.text);
    *expr = expr_column(scope->arena, column->column.type, column->index);
    return STATUS_OK;
}

Typer scope_typer(const Scope *scope, const char *clause)
{
    Resolver *resolver = ARENA_NEW(scope->arena, Resolver);
    *resolver = (Resolver){scope, clause};
    return (Typer){.arena = scope->arena,
                   .functions = scope->functions,
                   .clause = clause,
                   .resolve = resolve,
                   .context = resolver};
}

typedef struct CallSearch {
    const Scope *scope;
    FunctionKind kind;
    AstExprList calls;
    HashIndex index;
} CallSearch;

static void note_call(CallSearch *search, const AstExpr *call)
{
    uint64_t hash = ast_expr_hash(call);
    for (int i = -1; (i = hash_index_next(&search->index, hash, i)) >= 0;) {
        CHECK((size_t)i < search->calls.count);
        if (scope_same_expr(search->scope, search->calls.items[i], call))
            return;
    }
    VECTOR_PUSH_IN(search->scope->arena, &search->calls, call);
    hash_index_add(search->scope->arena, &search->index, hash);
}

static void collect_calls(CallSearch *search, const AstExpr *expr)
{
    if (expr == NULL)
        return;
    Typer typer = {.arena = search->scope->arena, .functions = search->scope->functions};
    if (typer_is_call_of_kind(&typer, expr, search->kind)) {
        note_call(search, expr);
        return;
    }
    for (size_t i = 0; i < expr->operands.count; i++)
        collect_calls(search, expr->operands.items[i]);
}

AstExprList scope_calls_in(const Scope *scope, AstExprList expressions, FunctionKind kind)
{
    CallSearch search = {.scope = scope, .kind = kind};
    for (size_t i = 0; i < expressions.count; i++)
        collect_calls(&search, expressions.items[i]);
    return search.calls;
}

AstExprList scope_selected_calls(const Scope *scope, const AstSelect *select, FunctionKind kind)
{
    AstExprList selected = {0};
    for (size_t i = 0; i < select->items.count; i++)
        VECTOR_PUSH_IN(scope->arena, &selected, select->items.items[i].expr);
    if (kind == FUNCTION_AGGREGATE)
        VECTOR_PUSH_IN(scope->arena, &selected, select->having);
    for (size_t i = 0; kind == FUNCTION_AGGREGATE && i < select->order_by.count; i++)
        VECTOR_PUSH_IN(scope->arena, &selected, select->order_by.items[i].expr);
    return scope_calls_in(scope, selected, kind);
}

Status scope_bind_calls(const Scope *scope, AstExprList calls, const BoundCall **bound, Error *err)
{
    BoundCall *results = ARENA_ARRAY(scope->arena, BoundCall, calls.count);
    for (size_t i = 0; i < calls.count; i++) {
        const AstExpr *call = calls.items[i];
        Typer typer =
            scope_typer(scope, arena_format(scope->arena, "the arguments of %s", call->name.text));
        TRY(typer_bind_call(&typer, call, &results[i], err));
    }
    *bound = results;
    return STATUS_OK;
}
