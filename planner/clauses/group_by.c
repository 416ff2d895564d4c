#include "parser/parser.h"
#include "parser/print.h"
#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

/* A misspelt aggregate function is the likely cause, so let the select list report that first. */
static Status refuse_missing_aggregate(const Relation *relation, const AstSelect *select,
                                       Error *err)
{
    Typer typer = scope_typer(&relation->scope, "SELECT");
    for (size_t i = 0; i < select->items.count; i++) {
        const Expr *unused;
        if (select->items.items[i].expr != NULL)
            TRY(typer_check(&typer, select->items.items[i].expr, &unused, err));
    }
    if (select->group_by.count > 0)
        return error_at(err, select->group_by.items[0]->span,
                        "GROUP BY needs an aggregate function in SELECT or HAVING");
    if (select->having != NULL)
        return refuse(err, select->having->span, "Use WHERE to filter rows.",
                      "HAVING needs an aggregate function");
    return error_at(err, select->window.span, "WINDOW needs an aggregate function");
}

static bool is_grouped(const PlanNode *node)
{
    while (node->kind != PLAN_AGGREGATE && node->input_count > 0)
        node = node->inputs[0];
    return node->kind == PLAN_AGGREGATE;
}

static Status check_aggregation(const Relation *relation, const AstSelect *select, Error *err)
{
    if (relation->node->is_table && select->window.kind != AST_WINDOW_NONE)
        return refuse(err, select->window.span,
                      "A table's rows are not events in time, but those of CHANGES(t) are.",
                      "WINDOW applies only to streams");
    if (plan_purpose_is_pull(relation->builder->purpose) && is_grouped(relation->node))
        return refuse(err, select->span,
                      "Keep the inner result with CREATE TABLE ... AS SELECT, and query that.",
                      "a pull query can aggregate only once");
    return STATUS_OK;
}

static Status check_retraction(AstExprList calls, const BoundCall *bound, Error *err)
{
    for (size_t i = 0; i < calls.count; i++) {
        if (bound[i].aggregate->remove == NULL)
            return refuse(err, calls.items[i]->span,
                          "It could not take back a row that is updated or deleted.",
                          "%s cannot aggregate a table", bound[i].function->name);
    }
    return STATUS_OK;
}

/* With no GROUP BY the key is a constant. A pull query's always starts with one, so that no stored
 * key starts with a NULL. */
static AstExprList choose_keys(const PlanBuilder *builder, const AstSelect *select)
{
    static const AstExpr whole_stream = {.kind = AST_INTEGER, .depth = 1, .integer = 1};
    static const AstExpr whole_scan = {.kind = AST_BOOLEAN, .depth = 1, .integer = 1};
    if (!plan_purpose_is_pull(builder->purpose))
        return select->group_by.count > 0 ? select->group_by
                                          : expr_list_of(builder->arena, &whole_stream);
    AstExprList keys = expr_list_of(builder->arena, &whole_scan);
    for (size_t i = 0; i < select->group_by.count; i++)
        VECTOR_PUSH_IN(builder->arena, &keys, select->group_by.items[i]);
    return keys;
}

static Status check_merging(AstExprList calls, const BoundCall *bound, Error *err)
{
    for (size_t i = 0; i < calls.count; i++) {
        if (bound[i].aggregate->merge == NULL)
            return refuse(err, calls.items[i]->span,
                          "Its plug-in gives it no `merge`, to join two sessions that meet.",
                          "%s cannot aggregate a SESSION window", bound[i].function->name);
    }
    return STATUS_OK;
}

/* Brings the rows of each group together, under the group's key. */
static Status gather_groups(Relation *relation, AstExprList keys, Error *err)
{
    if (relation->node->windowed)
        TRY(relation_rekey_without_window(relation, keys, "GROUP BY", err));
    else if (relation_is_keyed_by(relation, keys))
        relation_name_keys(relation, keys);
    else
        TRY(relation_rekey(relation, keys, "GROUP BY", err));
    Placement by_key = {.partitions = relation->placement.partitions, .by_key = true};
    relation_place(relation, by_key, false);
    return STATUS_OK;
}

static bool is_literal(const AstExpr *expr)
{
    return expr->kind <= AST_STRING;
}

/* The bounds of a new window hide those that a windowed source had. */
static void forget_window_bounds(Scope *scope)
{
    for (size_t i = scope->columns.count; i-- > 0;) {
        PseudoColumn pseudo;
        if (pseudo_column_find(scope->columns.items[i].column.name, &pseudo) &&
            pseudo >= PSEUDO_WINDOWSTART)
            scope_remove_column(scope, i);
    }
}

/* From here on the query can read only the groupings, the aggregates and the window's bounds. */
static Schema enter_grouped_scope(Relation *relation, AstExprList keys, AstExprList calls,
                                  const BoundCall *bound, bool windowed)
{
    Arena *arena = relation->builder->arena;
    Scope *scope = &relation->scope;
    if (windowed)
        forget_window_bounds(scope);
    ScopeAccess access = relation->keys[0].is_constant ? SCOPE_NOT_AGGREGATED : SCOPE_NOT_GROUPED;
    for (size_t i = 0; i < scope->columns.count; i++)
        scope->columns.items[i].access = access;

    VECTOR(Column) columns = {0};
    for (size_t i = 0; i < keys.count + calls.count; i++) {
        bool is_key = i < keys.count;
        const AstExpr *written = is_key ? keys.items[i] : calls.items[i - keys.count];
        const Type *type =
            is_key ? relation->node->schema.columns[i].type : bound[i - keys.count].result;
        VECTOR_PUSH_IN(
            arena, &columns,
            (Column){ast_expr_text(arena, written), type, is_key ? COLUMN_KEY : COLUMN_VALUE});
        if (!is_literal(written))
            scope_add_result(scope, written, expr_column(arena, type, i));
    }
    for (PseudoColumn id = PSEUDO_WINDOWSTART; windowed && id <= PSEUDO_WINDOWEND; id++) {
        scope_add_column(scope, (ScopeColumn){scope->qualifiers.items[0], pseudo_column(id),
                                              SCOPE_READABLE, columns.count});
        VECTOR_PUSH_IN(arena, &columns, pseudo_column(id));
    }
    return (Schema){columns.items, columns.count};
}

/* NULL if the query gives the text no meaning, as when an alias has changed. */
static const AstExpr *read_inherited_call(const Scope *scope, const char *text)
{
    const char *sql = arena_format(scope->arena, "SELECT %s FROM T;", text);
    const AstStatement *statement;
    Error unused;
    if (parse_statement(bytes_of(sql), scope->arena, &statement, &unused) != STATUS_OK ||
        statement->kind != AST_SELECT)
        return NULL;
    AstExprList call = scope_selected_calls(scope, statement->select, FUNCTION_AGGREGATE);
    const BoundCall *bound;
    if (call.count != 1 || scope_bind_calls(scope, call, &bound, &unused) != STATUS_OK)
        return NULL;
    return call.items[0];
}

/* The calls whose state the store has come first and in its order, even those that the query no
 * longer reads. */
static AstExprList after_inherited_calls(const Relation *relation, AstExprList calls)
{
    const Scope *scope = &relation->scope;
    const StepLayout *layout = layout_find(relation->builder->planner->layout,
                                           relation_next_id(relation, PLAN_AGGREGATE), 0);
    if (layout == NULL)
        return calls;
    AstExprList all = {0};
    for (size_t i = 0; i < layout->column_count; i++)
        VECTOR_PUSH_IN(scope->arena, &all, read_inherited_call(scope, layout->columns[i]));
    for (size_t i = 0; i < calls.count; i++)
        VECTOR_PUSH_IN(scope->arena, &all, calls.items[i]);
    return scope_calls_in(scope, all, FUNCTION_AGGREGATE);
}

Status clause_group_by(Relation *relation, const AstSelect *select, const PlanWindow *window,
                       Error *err)
{
    Arena *arena = relation->builder->arena;
    bool windowed = window->kind != WINDOW_NONE;
    AstExprList calls = scope_selected_calls(&relation->scope, select, FUNCTION_AGGREGATE);
    bool is_pull = plan_purpose_is_pull(relation->builder->purpose);
    bool groups = calls.count > 0 || (is_pull && select->group_by.count > 0);
    if (!groups && (select->group_by.count > 0 || select->having != NULL || windowed))
        return refuse_missing_aggregate(relation, select, err);
    if (!groups)
        return STATUS_OK;
    TRY(check_aggregation(relation, select, err));

    AstExprList keys = choose_keys(relation->builder, select);
    bool of_table = relation->node->is_table && !is_pull;
    if (of_table)
        relation_remember_rows(relation);
    TRY(gather_groups(relation, keys, err));
    relation->keys[0].is_constant = select->group_by.count == 0;
    calls = after_inherited_calls(relation, calls);
    const BoundCall *bound;
    TRY(scope_bind_calls(&relation->scope, calls, &bound, err));
    if (of_table)
        TRY(check_retraction(calls, bound, err));
    if (window->kind == WINDOW_SESSION)
        TRY(check_merging(calls, bound, err));

    Schema schema = enter_grouped_scope(relation, keys, calls, bound, windowed);
    PlanNode *node = relation_add_step(relation, PLAN_AGGREGATE);
    node->schema = schema;
    node->is_table = true;
    node->windowed = windowed;
    node->aggregate.calls = bound;
    node->aggregate.call_count = calls.count;
    node->aggregate.window = *window;
    node->aggregate.keeps_null_keys = is_pull;
    node->detail =
        arena_format(arena, "%s by %s", expr_list_text(arena, calls), expr_list_text(arena, keys));
    relation->window_kind = window->kind;
    relation->window_size_ms = window->kind == WINDOW_SESSION ? 0 : window->size_ms;
    if (select->having == NULL)
        return STATUS_OK;
    return relation_filter(relation, select->having, "HAVING", err);
}
