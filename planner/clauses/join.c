/* Reads each JOIN's condition, refuses what no kind of join allows, and chooses the kind. */
#include "planner/clauses/join.h"

#include "parser/print.h"
#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

/* Plans are walked by recursion, and each join deepens one. */
enum {
    MOST_JOINS = 64
};

/* False if the expression reads several sources. *qualifier stays NULL if it reads none. */
static bool find_only_source(const Scope *scope, const AstExpr *expr, const char **qualifier)
{
    const ScopeColumn *column = expr->kind == AST_COLUMN ? scope_find(scope, expr) : NULL;
    if (column != NULL && *qualifier != NULL)
        return strcmp(*qualifier, column->qualifier) == 0;
    if (column != NULL)
        *qualifier = column->qualifier;
    for (size_t i = 0; i < expr->operands.count; i++) {
        if (!find_only_source(scope, expr->operands.items[i], qualifier))
            return false;
    }
    return true;
}

/* ON left = right, whichever way round it was written. */
static Status read_condition(Join *join, Error *err)
{
    const AstExpr *condition = join->written->condition;
    const Scope *right = &join->sides[JOIN_RIGHT]->scope;
    if (condition->kind != AST_EQUAL)
        return refuse_unsupported(err, condition->span, "join conditions other than one equality");
    Scope scope = join_scope(join, 0);
    Typer typer = scope_typer(&scope, "JOIN ON");
    const Expr *checked[JOIN_SIDE_COUNT];
    for (size_t i = 0; i < JOIN_SIDE_COUNT; i++) {
        const AstExpr *operand = condition->operands.items[i];
        const char *qualifier = NULL;
        TRY(typer_check(&typer, operand, &checked[i], err));
        if (!find_only_source(&scope, operand, &qualifier) || qualifier == NULL)
            return error_at(err, operand->span,
                            "each side of a join condition must read exactly one source");
        join->keys[scope_has_qualifier(right, qualifier) ? JOIN_RIGHT : JOIN_LEFT] = operand;
    }
    if (join->keys[JOIN_LEFT] == NULL || join->keys[JOIN_RIGHT] == NULL)
        return error_at(err, condition->span,
                        "the join condition must compare %s with a source before it",
                        right->qualifiers.items[0]);
    if (!type_equal(checked[0]->type, checked[1]->type))
        return refuse(err, condition->span, "CAST a side that is not a table's primary key.",
                      "the join compares %s with %s, but its sides must have the same type",
                      type_text(join->arena, checked[0]->type),
                      type_text(join->arena, checked[1]->type));
    return STATUS_OK;
}

/* A window is part of the key, so both sides need windows that can be equal. */
static Status check_windows(const Join *join, Error *err)
{
    const Relation *left = join->sides[JOIN_LEFT];
    const Relation *right = join->sides[JOIN_RIGHT];
    Span span = join->written->span;
    if (left->node->windowed != right->node->windowed)
        return error_at(err, span, "a windowed source cannot join one that is not windowed");
    if ((left->window_kind == WINDOW_SESSION) != (right->window_kind == WINDOW_SESSION))
        return error_at(err, span, "a source with session windows can join only another such");
    if (right->node->is_table && left->window_size_ms != right->window_size_ms)
        return error_at(err, span, "a windowed table can join only windows of its own size");
    for (JoinSide side = JOIN_LEFT; left->node->windowed && side < JOIN_SIDE_COUNT; side++) {
        if (!join_is_on_key(join, side))
            return error_at(err, join->keys[side]->span,
                            "a windowed source can join only on its key, which %s is not",
                            ast_expr_text(join->arena, join->keys[side]));
    }
    return STATUS_OK;
}

static Status check_right_table(const Join *join, Error *err)
{
    const Relation *table = join->sides[JOIN_RIGHT];
    const AstExpr *key = join->keys[JOIN_RIGHT];
    if (join->written->within.present)
        return refuse(err, join->written->within.span,
                      "A row meets the table as it is at that moment.",
                      "WITHIN does not apply to a join with a table");
    if (join_is_on_key(join, JOIN_RIGHT))
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, key->span,
               "a %s must join a table on its whole primary key, which %s is not",
               join->sides[JOIN_LEFT]->node->is_table ? "table" : "stream",
               ast_expr_text(join->arena, key));
    if (table->key_count != 1 || table->keys[0].equal.count == 0)
        return STATUS_ERROR;
    return error_hint(err, "Join on %s.", expr_list_text(join->arena, table->keys[0].equal));
}

static Status plan_join(Relation *left, Relation right, const AstJoin *written,
                        const char *synthetic_key_name, Error *err)
{
    const char *qualifier = right.scope.qualifiers.items[0];
    if (scope_has_qualifier(&left->scope, qualifier))
        return refuse(err, written->right.span, "Give each its own alias.",
                      "two sources in this query are called %s", qualifier);
    if (left->node->is_table && !right.node->is_table)
        return refuse(err, written->span, "Put the stream first.", "a table cannot join a stream");

    bool is_full = written->kind == AST_JOIN_FULL;
    Join join = {
        .written = written,
        .arena = left->builder->arena,
        .sides = {left, &right},
        .keeps_unmatched = {is_full || written->kind == AST_JOIN_LEFT,
                            is_full || written->kind == AST_JOIN_RIGHT},
        .synthetic_key_name = synthetic_key_name,
    };
    if (join_is_to_global_table(&join))
        return join_stream_to_global_table(&join, err);
    TRY(read_condition(&join, err));
    TRY(check_windows(&join, err));
    if (!right.node->is_table)
        return join_streams(&join, err);
    TRY(check_right_table(&join, err));
    if (!left->node->is_table)
        return join_stream_to_table(&join, err);
    if (!join_is_on_key(&join, JOIN_LEFT))
        return join_by_foreign_key(&join, err);
    join_tables(&join);
    return STATUS_OK;
}

/* ROWKEY, or else the first of ROWKEY_1, ROWKEY_2 and so on that no source has. */
static const char *name_synthetic_key(const Relation *first, const Relation *others, size_t count)
{
    const char *name = "ROWKEY";
    for (unsigned number = 1;; number++) {
        bool taken = scope_count_sources_with(&first->scope, name) > 0;
        for (size_t i = 0; i < count; i++)
            taken |= scope_count_sources_with(&others[i].scope, name) > 0;
        if (!taken)
            return name;
        name = arena_format(first->builder->arena, "ROWKEY_%u", number);
    }
}

/* An outer join's missing side is NULL rather than the key, and a table is grouped accordingly. */
static void forget_nullable_keys(Relation *relation)
{
    for (size_t key = 0; key < relation->key_count; key++) {
        AstExprList *equal = &relation->keys[key].equal;
        size_t kept = 0;
        for (size_t i = 0; i < equal->count; i++) {
            if (scope_find(&relation->scope, equal->items[i])->index == key)
                equal->items[kept++] = equal->items[i];
        }
        equal->count = kept;
    }
}

Status clause_joins(Relation *relation, const AstSelect *select, Error *err)
{
    if (select->joins.count == 0)
        return STATUS_OK;
    if (select->joins.count > MOST_JOINS)
        return error_at(err, select->joins.items[MOST_JOINS].span, "a query is limited to %d joins",
                        MOST_JOINS);
    size_t count = select->joins.count;
    Relation *rights = ARENA_ARRAY(relation->builder->arena, Relation, count);
    for (size_t i = 0; i < count; i++)
        TRY(clause_source(relation->builder, &select->joins.items[i].right, &rights[i], err));
    const char *synthetic_key_name = name_synthetic_key(relation, rights, count);
    for (size_t i = 0; i < count; i++)
        TRY(plan_join(relation, rights[i], &select->joins.items[i], synthetic_key_name, err));
    if (relation->node->is_table) {
        forget_nullable_keys(relation);
        relation_narrow(relation); /* For the store of the result. */
    }
    return STATUS_OK;
}
