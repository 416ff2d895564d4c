#include "parser/print.h"
#include "planner/clauses/clauses.h"
#include "planner/refusal.h"

/* ON left = right, whichever way round it was written. */
typedef struct JoinKeys {
    const AstExpr *left;
    const AstExpr *right;
    const Type *left_type;
    const Type *right_type;
} JoinKeys;

/* The names of both sides, laid out as the joined row. */
static Scope joined_scope(const Relation *left, const Relation *right)
{
    Arena *arena = left->builder->arena;
    Scope scope = {.arena = arena, .functions = left->scope.functions};
    const Relation *sides[] = {left, right};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        const Scope *part = &sides[side]->scope;
        for (size_t i = 0; i < part->qualifiers.count; i++)
            VECTOR_PUSH_IN(arena, &scope.qualifiers, part->qualifiers.items[i]);
        for (size_t i = 0; i < part->columns.count; i++) {
            ScopeColumn column = part->columns.items[i];
            column.index += side > 0 ? left->node->schema.count : 0;
            VECTOR_PUSH_IN(arena, &scope.columns, column);
        }
    }
    return scope;
}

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

static Status read_condition(const Relation *left, const Relation *right, const AstExpr *condition,
                             JoinKeys *keys, Error *err)
{
    if (condition->kind != AST_EQUAL)
        return refuse_unsupported(err, condition->span, "join conditions other than one equality");
    Scope scope = joined_scope(left, right);
    Typer typer = scope_typer(&scope, "JOIN ON");
    const Expr *checked[2];
    bool reads_right[2];
    for (size_t i = 0; i < 2; i++) {
        const AstExpr *operand = condition->operands.items[i];
        const char *qualifier = NULL;
        TRY(typer_check(&typer, operand, &checked[i], err));
        if (!find_only_source(&scope, operand, &qualifier) || qualifier == NULL)
            return error_at(err, operand->span,
                            "each side of a join condition must read exactly one source");
        reads_right[i] = scope_has_qualifier(&right->scope, qualifier);
    }
    if (reads_right[0] == reads_right[1])
        return error_at(err, condition->span,
                        "the join condition must compare %s with a source before it",
                        right->scope.qualifiers.items[0]);
    size_t first = reads_right[0] ? 1 : 0;
    *keys = (JoinKeys){condition->operands.items[first], condition->operands.items[1 - first],
                       checked[first]->type, checked[1 - first]->type};
    return STATUS_OK;
}

static Status check_stream_table_join(const Relation *stream, const Relation *table,
                                      const AstJoin *join, const JoinKeys *keys, Error *err)
{
    Arena *arena = stream->builder->arena;
    if (join->kind != AST_JOIN_INNER && join->kind != AST_JOIN_LEFT)
        return error_at(err, join->span, "a stream joins a table only by INNER or LEFT JOIN");
    if (join->within.present)
        return refuse(err, join->within.span, "A row meets the table as it is at that moment.",
                      "WITHIN does not apply to a join with a table");
    if (stream->node->windowed || table->node->windowed)
        return refuse_unsupported(err, join->span, "joins of windowed sources");
    if (!relation_is_keyed_by(table, expr_list_of(arena, keys->right))) {
        error_fill(err, ERROR_STATEMENT, keys->right->span,
                   "a stream must join a table on its whole primary key, which %s is not",
                   ast_expr_text(arena, keys->right));
        if (table->key_count != 1)
            return STATUS_ERROR;
        return error_hint(err, "Join on %s.", expr_list_text(arena, table->keys[0].equal));
    }
    if (!type_equal(keys->left_type, keys->right_type))
        return refuse(err, join->condition->span, "CAST the stream's side to the table's key type.",
                      "the join compares %s with %s, but its sides must have the same type",
                      type_text(arena, keys->left_type), type_text(arena, keys->right_type));
    return STATUS_OK;
}

/* A reference that keeps its meaning when further sources bring columns of the same name. */
static const AstExpr *pinned(const Scope *scope, const AstExpr *expr)
{
    const ScopeColumn *column = expr->kind == AST_COLUMN ? scope_find(scope, expr) : NULL;
    return column != NULL ? scope_reference(scope, column, expr->span) : expr;
}

/* Either side names the key. Only a plain column can be selected as it. */
static void learn_key(Relation *relation, const JoinKeys *keys, bool rekeyed)
{
    Arena *arena = relation->builder->arena;
    KeyFacts *facts = &relation->keys[0];
    if (rekeyed) {
        const AstExpr *left = pinned(&relation->scope, keys->left);
        *facts = (KeyFacts){.equal = expr_list_of(arena, left)};
        if (left->kind == AST_COLUMN)
            facts->selectable = expr_list_of(arena, left);
    }
    const AstExpr *right = pinned(&relation->scope, keys->right);
    VECTOR_PUSH_IN(arena, &facts->equal, right);
    VECTOR_PUSH_IN(arena, &facts->selectable, right);
}

static Status join_stream_to_table(Relation *stream, Relation *table, const AstJoin *join,
                                   Error *err)
{
    Arena *arena = stream->builder->arena;
    JoinKeys keys;
    TRY(read_condition(stream, table, join->condition, &keys, err));
    TRY(check_stream_table_join(stream, table, join, &keys, err));

    bool keep_unmatched = join->kind == AST_JOIN_LEFT;
    AstExprList key = expr_list_of(arena, keys.left);
    bool rekeyed = !relation_is_keyed_by(stream, key);
    if (rekeyed)
        TRY(relation_rekey(stream, key, "JOIN ON", err));
    relation_place(stream, table->placement, keep_unmatched);
    relation_add_step(table, PLAN_TABLE);

    Schema looked_up = table->node->schema;
    size_t stream_count = stream->node->schema.count;
    size_t count = stream_count + looked_up.count;
    Column *columns = relation_copy_columns(stream, looked_up.count);
    memcpy(columns + stream_count, looked_up.columns, looked_up.count * sizeof *columns);
    for (size_t i = stream->key_count; i < count; i++)
        columns[i].role = COLUMN_VALUE;
    stream->scope = joined_scope(stream, table);
    learn_key(stream, &keys, rekeyed);

    PlanNode *node = relation_add_step(stream, PLAN_STREAM_TABLE_JOIN);
    node->inputs[node->input_count++] = table->node;
    node->schema = (Schema){columns, count};
    node->join.keep_unmatched = keep_unmatched;
    node->detail = arena_format(arena, "%s on %s", keep_unmatched ? "left" : "inner",
                                ast_expr_text(arena, join->condition));
    return STATUS_OK;
}

Status clause_join(Relation *relation, const AstJoin *join, Error *err)
{
    Relation right;
    TRY(clause_source(relation->builder, &join->right, &right, err));
    const char *qualifier = right.scope.qualifiers.items[0];
    if (scope_has_qualifier(&relation->scope, qualifier))
        return refuse(err, join->right.name.span, "Give each its own alias.",
                      "two sources in this query are called %s", qualifier);
    if (relation->node->is_table && right.node->is_table)
        return refuse_unsupported(err, join->span, "joins of two tables");
    if (relation->node->is_table)
        return refuse(err, join->span, "Put the stream first.", "a table cannot join a stream");
    if (!right.node->is_table)
        return refuse_unsupported(err, join->span, "joins of two streams");
    return join_stream_to_table(relation, &right, join, err);
}
