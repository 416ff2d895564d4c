/* Refuses what no kind of join allows, and chooses the kind of each JOIN. */
#include "planner/clauses/join.h"

#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

/* Plans are walked by recursion, and each join deepens one. */
enum {
    MOST_JOINS = 64
};

/* A window is part of the key, so both sides need windows that can be equal. */
static Status check_windows(const Join *join, Error *err)
{
    const Relation *left = join->sides[JOIN_LEFT];
    const Relation *right = join->sides[JOIN_RIGHT];
    Span span = join->written->span;
    if (left->node->windowed != right->node->windowed)
        return refuse(err, span,
                      "Group the windowed side by WINDOWSTART, which makes that a plain column.",
                      "a windowed source cannot join one that is not windowed");
    if ((left->window_kind == WINDOW_SESSION) != (right->window_kind == WINDOW_SESSION))
        return refuse(err, span, "Give both sides the same WINDOW.",
                      "a source with session windows can join only another such");
    if (right->node->is_table && left->window_size_ms != right->window_size_ms)
        return refuse(err, span, "Give both sides the same WINDOW.",
                      "a windowed table can join only windows of its own size");
    for (JoinSide side = JOIN_LEFT; left->node->windowed && side < JOIN_SIDE_COUNT; side++) {
        if (!join_is_on_key(join, side))
            return refuse(err, join->keys[side].items[0]->span,
                          "Join on the key of each side, and add other conditions with AND.",
                          "a windowed source can join only on its key, which %s is not",
                          expr_list_text(join->arena, join->keys[side]));
    }
    return STATUS_OK;
}

static Status check_right_table(const Join *join, Error *err)
{
    const Relation *table = join->sides[JOIN_RIGHT];
    AstExprList key = join->keys[JOIN_RIGHT];
    if (join->written->within.present)
        return refuse(err, join->written->within.span,
                      "A row meets the table as it is at that moment.",
                      "WITHIN does not apply to a join with a table");
    if (join_is_on_key(join, JOIN_RIGHT))
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, key.items[0]->span,
               "a %s must join a table on its whole primary key, which %s is not",
               join->sides[JOIN_LEFT]->node->is_table ? "table" : "stream",
               expr_list_text(join->arena, key));
    AstExprList names = relation_key_names(table);
    if (names.count == 0)
        return error_hint(err, "Select its key in the subquery, and join on that.");
    return error_hint(err, "Join on %s.", expr_list_text(join->arena, names));
}

static Status plan_join(Relation *left, Relation right, const AstJoin *written,
                        const NameIndex *taken_names, Error *err)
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
        .taken_names = taken_names,
    };
    if (join_is_to_global_table(&join))
        return join_stream_to_global_table(&join, err);
    TRY(join_read_condition(&join, err));
    TRY(check_windows(&join, err));
    for (JoinSide side = JOIN_LEFT; side < JOIN_SIDE_COUNT; side++) {
        if (join_is_on_key(&join, side))
            relation_doubt_named_keys(join.sides[side]);
    }
    if (!right.node->is_table)
        return join_streams(&join, err);
    TRY(check_right_table(&join, err));
    if (!left->node->is_table)
        return join_stream_to_table(&join, err);
    if (!join_is_on_key(&join, JOIN_LEFT))
        return join_by_foreign_key(&join, err);
    return join_tables(&join, err);
}

static void note_names(const Scope *scope, NameIndex *names)
{
    for (size_t i = 0; i < scope->columns.count; i++)
        name_index_add(scope->arena, names, scope->columns.items[i].column.name);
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
        return refuse(err, select->joins.items[MOST_JOINS].span, "Split it into several queries.",
                      "a query is limited to %d joins", MOST_JOINS);
    size_t count = select->joins.count;
    Relation *rights = ARENA_ARRAY(relation->builder->arena, Relation, count);
    for (size_t i = 0; i < count; i++)
        TRY(clause_source(relation->builder, &select->joins.items[i].right, &rights[i], err));
    NameIndex taken_names = {0};
    note_names(&relation->scope, &taken_names);
    for (size_t i = 0; i < count; i++)
        note_names(&rights[i].scope, &taken_names);
    for (size_t i = 0; i < count; i++)
        TRY(plan_join(relation, rights[i], &select->joins.items[i], &taken_names, err));
    if (relation->node->is_table) {
        forget_nullable_keys(relation);
        relation_narrow(relation); /* For the store of the result. */
    }
    return STATUS_OK;
}
