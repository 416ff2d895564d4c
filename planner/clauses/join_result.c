/* What every kind of join does: prepare its sides, lay out its row, and name its key. */
#include "base/check.h"
#include "parser/print.h"
#include "planner/clauses/join.h"

bool join_is_on_key(const Join *join, JoinSide side)
{
    return relation_is_keyed_by(join->sides[side], join->keys[side]);
}

Status join_key_stream(Join *join, JoinSide side, Error *err)
{
    if (join_is_on_key(join, side))
        return STATUS_OK;
    join->left_rekeyed |= side == JOIN_LEFT;
    return relation_rekey(join->sides[side], join->keys[side], "JOIN ON", err);
}

void join_store_table(Join *join, JoinSide side)
{
    relation_narrow(join->sides[side]);
    relation_add_step(join->sides[side], PLAN_TABLE);
}

Scope join_scope(const Join *join, size_t key_count)
{
    Scope scope = {.arena = join->arena, .functions = join->sides[JOIN_LEFT]->scope.functions};
    size_t start = key_count;
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++) {
        const Scope *part = &join->sides[side]->scope;
        for (size_t i = 0; i < part->qualifiers.count; i++)
            VECTOR_PUSH_IN(join->arena, &scope.qualifiers, part->qualifiers.items[i]);
        for (size_t i = 0; i < part->columns.count; i++) {
            ScopeColumn column = part->columns.items[i];
            column.index += start;
            scope_add_column(&scope, column);
        }
        start += join->sides[side]->node->schema.count;
    }
    return scope;
}

/* Columns that always equal the key are read from it, so that a deleted row still has them. */
static void read_from_key(Relation *relation, size_t start)
{
    for (size_t i = 0; i < relation->scope.columns.count; i++) {
        ScopeColumn *column = &relation->scope.columns.items[i];
        if (column->index >= start && column->index < start + relation->key_count)
            column->index -= start;
    }
}

static Schema joined_schema(const Join *join, size_t key_start)
{
    const Relation *left = join->sides[JOIN_LEFT];
    VECTOR(Column) columns = {0};
    for (size_t i = 0; i < left->key_count; i++)
        VECTOR_PUSH_IN(join->arena, &columns, left->node->schema.columns[key_start + i]);
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++) {
        Schema part = join->sides[side]->node->schema;
        for (size_t i = 0; i < part.count; i++)
            VECTOR_PUSH_IN(join->arena, &columns, part.columns[i]);
    }
    for (size_t i = 0; i < columns.count; i++)
        columns.items[i].role = i < left->key_count ? COLUMN_KEY : COLUMN_VALUE;
    return (Schema){columns.items, columns.count};
}

/* It was checked with the condition, before the sides' columns had found their places. */
static const Expr *bind_filter(const Join *join, const Scope *scope)
{
    if (join->filter == NULL)
        return NULL;
    Typer typer = scope_typer(scope, "JOIN ON");
    const Expr *filter;
    Error unused;
    Status status = typer_check_condition(&typer, join->filter, &filter, &unused);
    CHECK(status == STATUS_OK);
    return filter;
}

PlanNode *join_add_step(Join *join, PlanKind kind, size_t key_start)
{
    static const char *const kind_names[] = {
        [AST_JOIN_INNER] = "inner",
        [AST_JOIN_LEFT] = "left",
        [AST_JOIN_RIGHT] = "right",
        [AST_JOIN_FULL] = "full",
    };
    Relation *relation = join->sides[JOIN_LEFT];
    Schema schema = joined_schema(join, key_start);
    relation->scope = join_scope(join, relation->key_count);
    const Expr *filter = bind_filter(join, &relation->scope);
    if (!join->keeps_unmatched[JOIN_RIGHT])
        read_from_key(relation, relation->key_count + key_start);

    PlanNode *node = relation_add_step(relation, kind);
    node->inputs[node->input_count++] = join->sides[JOIN_RIGHT]->node;
    node->schema = schema;
    node->join.filter = filter;
    memcpy(node->join.keeps_unmatched, join->keeps_unmatched, sizeof join->keeps_unmatched);
    node->join.key_window_size_ms =
        relation->window_kind == WINDOW_SESSION ? 0 : relation->window_size_ms;
    node->detail = arena_format(join->arena, "%s on %s", kind_names[join->written->kind],
                                ast_expr_text(join->arena, join->written->condition));
    return node;
}

/* Only a plain column can be selected as the key. It is qualified, so that it keeps its meaning
 * when further sources bring columns of the same name. */
static void learn_name(Relation *relation, size_t key, const AstExpr *expr)
{
    const Scope *scope = &relation->scope;
    KeyFacts *facts = &relation->keys[key];
    const ScopeColumn *column = expr->kind == AST_COLUMN ? scope_find(scope, expr) : NULL;
    if (column != NULL) {
        expr = scope_reference(scope, column, expr->span);
        VECTOR_PUSH_IN(scope->arena, &facts->selectable, expr);
    }
    VECTOR_PUSH_IN(scope->arena, &facts->equal, expr);
}

static void drop_unknown_columns(const Scope *scope, AstExprList *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i]->kind != AST_COLUMN || scope_find(scope, list->items[i]) != NULL)
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

/* Where the column is in the join's key, or past the end of that. */
static size_t place_in_key(const Join *join, const ScopeColumn *column)
{
    AstExprList key = join->keys[JOIN_LEFT];
    size_t place = 0;
    while (place < key.count &&
           (key.items[place]->kind != AST_COLUMN ||
            scope_find(&join->sides[JOIN_LEFT]->scope, key.items[place]) != column))
        place++;
    return place;
}

/* An earlier join's synthetic key lives on only if this one is on it, and keeps it as the key. */
static void retire_synthetic_keys(const Join *join)
{
    Relation *relation = join->sides[JOIN_LEFT];
    Scope *scope = &relation->scope;
    for (size_t i = scope->columns.count; i-- > 0;) {
        ScopeColumn *column = &scope->columns.items[i];
        if (strcmp(column->qualifier, SCOPE_SYNTHETIC) != 0)
            continue;
        column->index = place_in_key(join, column);
        if (join->written->kind != AST_JOIN_FULL && column->index < relation->key_count)
            continue;
        scope_remove_column(scope, i);
        for (size_t key = 0; key < relation->key_count; key++) {
            drop_unknown_columns(scope, &relation->keys[key].equal);
            drop_unknown_columns(scope, &relation->keys[key].selectable);
        }
    }
}

/* It is ROWKEY, or else the first of ROWKEY_1, ROWKEY_2 and so on that is free. */
static void add_synthetic_key(const Join *join, size_t key)
{
    Relation *relation = join->sides[JOIN_LEFT];
    Scope *scope = &relation->scope;
    const char *name = "ROWKEY";
    for (unsigned number = 1;
         name_index_find(join->taken_names, name) >= 0 || scope_count_sources_with(scope, name) > 0;
         number++)
        name = arena_format(join->arena, "ROWKEY_%u", number);
    Column declared = {name, relation->node->schema.columns[key].type, COLUMN_KEY};
    ScopeColumn column = {SCOPE_SYNTHETIC, declared, SCOPE_READABLE, key};
    scope_add_column(scope, column);
    learn_name(relation, key, scope_reference(scope, &column, join->written->span));
}

/* Either half of an equality names the key, except in a full join, where each may be NULL. */
static void name_key(const Join *join, size_t key)
{
    Relation *relation = join->sides[JOIN_LEFT];
    bool is_full = join->written->kind == AST_JOIN_FULL;
    if (is_full || join->left_rekeyed)
        relation->keys[key] = (KeyFacts){0};
    if (!is_full && join->left_rekeyed)
        learn_name(relation, key, join->keys[JOIN_LEFT].items[key]);
    if (!is_full)
        learn_name(relation, key, join->keys[JOIN_RIGHT].items[key]);
    if (relation->keys[key].selectable.count == 0)
        add_synthetic_key(join, key);
}

PlanNode *join_add_keyed_step(Join *join, PlanKind kind)
{
    Relation *relation = join->sides[JOIN_LEFT];
    size_t right_start = relation->key_count + relation->node->schema.count;
    PlanNode *node = join_add_step(join, kind, 0);
    if (!join->keeps_unmatched[JOIN_LEFT])
        read_from_key(relation, right_start);
    retire_synthetic_keys(join);
    for (size_t key = 0; key < relation->key_count; key++)
        name_key(join, key);
    return node;
}
