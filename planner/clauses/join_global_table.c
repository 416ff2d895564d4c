/* A stream joins a global table: each row looks it up where it is, and keeps its key. */
#include "parser/print.h"
#include "planner/clauses/join.h"
#include "planner/refusal.h"

/* The condition, sorted into what finds the table's row and what is then asked of the pair. */
typedef struct Terms {
    const Join *join;
    Scope scope; /* Of the joined row. */
    size_t table_start;
    const Expr **keys;
    AstExprList rest;
} Terms;

static bool reads_table(const Terms *terms, const Expr *expr)
{
    bool reads = expr->kind == EXPR_COLUMN && expr->column >= terms->table_start;
    for (size_t i = 0; !reads && i < expr->operand_count; i++)
        reads = reads_table(terms, expr->operands[i]);
    return reads;
}

/* The table's key column that `expr` names, unless it has a value already. */
static const ScopeColumn *open_key(const Terms *terms, const AstExpr *expr)
{
    const ScopeColumn *column = expr->kind == AST_COLUMN ? scope_find(&terms->scope, expr) : NULL;
    if (column == NULL || column->index < terms->table_start || column->column.role != COLUMN_KEY)
        return NULL;
    return terms->keys[column->index - terms->table_start] == NULL ? column : NULL;
}

static Status set_key(Terms *terms, const ScopeColumn *key, const AstExpr *written, Error *err)
{
    Arena *arena = terms->join->arena;
    Typer typer = scope_typer(&terms->scope, "JOIN ON");
    const Type *type = key->column.type;
    const Expr **value = &terms->keys[key->index - terms->table_start];
    TRY(typer_check(&typer, written, value, err));
    if (type_equal((*value)->type, type))
        return STATUS_OK;
    if (!expr_reads_columns(*value))
        return typer_check_as(&typer, written, type, value, err);
    error_fill(err, ERROR_STATEMENT, written->span,
               "the join compares %s with %s, but its sides must have the same type",
               type_text(arena, (*value)->type), type_text(arena, type));
    return error_hint(err, "Write CAST(%s AS %s).", ast_expr_text(arena, written),
                      type_text(arena, type));
}

static Status sort_terms(Terms *terms, const AstExpr *condition, Error *err)
{
    const AstExpr *const *operands = condition->operands.items;
    if (condition->kind == AST_AND) {
        for (size_t i = 0; i < condition->operands.count; i++)
            TRY(sort_terms(terms, operands[i], err));
        return STATUS_OK;
    }
    for (size_t side = 0; condition->kind == AST_EQUAL && side < 2; side++) {
        const ScopeColumn *key = open_key(terms, operands[side]);
        if (key == NULL)
            continue;
        Typer typer = scope_typer(&terms->scope, "JOIN ON");
        const Expr *other;
        TRY(typer_check(&typer, operands[1 - side], &other, err));
        if (!reads_table(terms, other))
            return set_key(terms, key, operands[1 - side], err);
    }
    VECTOR_PUSH_IN(terms->join->arena, &terms->rest, condition);
    return STATUS_OK;
}

static Status check_rest(const Terms *terms, const Expr **condition, Error *err)
{
    const AstExpr *whole = terms->join->written->condition;
    Typer typer = scope_typer(&terms->scope, "JOIN ON");
    AstExpr all = {
        .kind = AST_AND, .span = whole->span, .depth = whole->depth, .operands = terms->rest};
    *condition = NULL;
    if (terms->rest.count == 0)
        return STATUS_OK;
    return typer_check_condition(&typer, terms->rest.count > 1 ? &all : terms->rest.items[0],
                                 condition, err);
}

static Status check_whole_key(const Terms *terms, Error *err)
{
    const Join *join = terms->join;
    const Relation *table = join->sides[JOIN_RIGHT];
    for (size_t i = 0; i < table->key_count; i++) {
        if (terms->keys[i] != NULL)
            continue;
        error_fill(err, ERROR_STATEMENT, join->written->condition->span,
                   "a stream must join a global table on its whole primary key");
        return error_hint(err, "Set %s equal to an expression of the stream's row.",
                          expr_list_text(join->arena, table->keys[i].equal));
    }
    return STATUS_OK;
}

static Schema joined_schema(const Relation *stream, Schema table)
{
    size_t start = stream->node->schema.count;
    Column *columns = relation_copy_columns(stream, table.count);
    for (size_t i = 0; i < table.count; i++)
        columns[start + i] = (Column){table.columns[i].name, table.columns[i].type, COLUMN_PSEUDO};
    return (Schema){columns, start + table.count};
}

bool join_is_to_global_table(const Join *join)
{
    const PlanNode *right = join->sides[JOIN_RIGHT]->node;
    return !join->sides[JOIN_LEFT]->node->is_table && right->kind == PLAN_SOURCE &&
           right->is_table && right->source.source->is_global;
}

Status join_stream_to_global_table(Join *join, Error *err)
{
    const AstJoin *written = join->written;
    Relation *stream = join->sides[JOIN_LEFT];
    const Relation *table = join->sides[JOIN_RIGHT];
    if (join->keeps_unmatched[JOIN_RIGHT])
        return error_at(err, written->span, "a stream joins a table only by INNER or LEFT JOIN");
    if (written->within.present)
        return refuse(err, written->within.span, "A row meets the table as it is at that moment.",
                      "WITHIN does not apply to a join with a table");
    Terms terms = {
        .join = join,
        .scope = join_scope(join, 0),
        .table_start = stream->node->schema.count,
        .keys = ARENA_ARRAY(join->arena, const Expr *, table->key_count),
    };
    const Expr *condition;
    TRY(sort_terms(&terms, written->condition, err));
    TRY(check_rest(&terms, &condition, err));
    TRY(check_whole_key(&terms, err));

    Schema schema = joined_schema(stream, table->node->schema);
    PlanNode *node = relation_add_step(stream, PLAN_GLOBAL_JOIN);
    node->schema = schema;
    node->global_join.table = table->node;
    node->global_join.keys = terms.keys;
    node->global_join.condition = condition;
    node->global_join.keeps_unmatched = join->keeps_unmatched[JOIN_LEFT];
    node->detail = arena_format(join->arena, "%s with global table %s on %s",
                                node->global_join.keeps_unmatched ? "left" : "inner",
                                table->node->source.source->name,
                                ast_expr_text(join->arena, written->condition));
    stream->scope = terms.scope;
    return STATUS_OK;
}
