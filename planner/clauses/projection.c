#include "parser/print.h"
#include "planner/clauses/clauses.h"
#include "planner/limits.h"
#include "planner/refusal.h"

/* A PLAN_PROJECT in the making. */
typedef struct Projection {
    Relation *relation;
    Arena *arena;
    Column *columns;
    const Expr **expressions;
    bool *survives_deletion;
    size_t count;
    NameIndex names;
} Projection;

static Projection projection_new(Relation *relation, size_t capacity)
{
    Arena *arena = relation->builder->arena;
    return (Projection){.relation = relation,
                        .arena = arena,
                        .columns = ARENA_ARRAY(arena, Column, capacity),
                        .expressions = ARENA_ARRAY(arena, const Expr *, capacity),
                        .survives_deletion = ARENA_ARRAY(arena, bool, capacity)};
}

Status clause_check_item_name(Arena *arena, const AstSelectItem *item, NameIndex *names, Error *err)
{
    const char *name = item->alias.text;
    PseudoColumn pseudo;
    bool keeps_name = item->expr->kind == AST_COLUMN && strcmp(item->expr->name.text, name) == 0;
    if (!keeps_name && pseudo_column_find(name, &pseudo))
        return refuse(err, item->span, "Choose another alias.", "%s is reserved for a pseudocolumn",
                      name);
    if (!name_index_add_new(arena, names, name))
        return refuse(err, item->span, "Rename one of them with AS.",
                      "two columns of the result are named %s", name);
    return STATUS_OK;
}

Status clause_check_item_type(const AstSelectItem *item, const Type *type, Error *err)
{
    if (type->kind == TYPE_NULL)
        return refuse(err, item->span, "Give it one, as in CAST(NULL AS STRING).",
                      "the column %s has no type", item->alias.text);
    return STATUS_OK;
}

static Status projection_add(Projection *projection, const AstSelectItem *item, const Expr *expr,
                             ColumnRole role, bool survives_deletion, Error *err)
{
    const char *name = item->alias.text;
    TRY(clause_check_item_type(item, expr->type, err));
    TRY(clause_check_item_name(projection->arena, item, &projection->names, err));
    size_t index = projection->count++;
    projection->columns[index] =
        (Column){arena_copy_text(projection->arena, name), expr->type, role};
    projection->expressions[index] = expr;
    projection->survives_deletion[index] = survives_deletion;
    return STATUS_OK;
}

static Schema projection_finish(const Projection *projection)
{
    PlanNode *node = relation_add_step(projection->relation, PLAN_PROJECT);
    node->schema = (Schema){projection->columns, projection->count};
    node->project.expressions = projection->expressions;
    node->project.survives_deletion = projection->survives_deletion;
    return node->schema;
}

static const Expr *with_sql(Arena *arena, const Expr *expr, const AstExpr *written)
{
    Expr *copy = ARENA_NEW(arena, Expr);
    *copy = *expr;
    copy->sql = ast_expr_text(arena, written);
    return copy;
}

Status clause_check_items(const Relation *relation, AstSelectItemList items, const Expr ***checked,
                          Error *err)
{
    Typer typer = scope_typer(&relation->scope, "SELECT");
    const Expr **expressions = ARENA_ARRAY(relation->builder->arena, const Expr *, items.count);
    size_t parts = 0;
    for (size_t i = 0; i < items.count; i++) {
        TRY(typer_check(&typer, items.items[i].expr, &expressions[i], err));
        parts += 1 + (size_t)expressions[i]->type->parts_inside;
        TRY(limits_check_parts(parts, items.items[i].span, err));
        if (expressions[i]->operand_count > 0)
            expressions[i] =
                with_sql(relation->builder->arena, expressions[i], items.items[i].expr);
    }
    *checked = expressions;
    return STATUS_OK;
}

/* Finds the one item that selects a key column. */
static Status find_key_item(const Relation *relation, const KeyFacts *key, AstSelectItemList items,
                            size_t *found, Error *err)
{
    Arena *arena = relation->builder->arena;
    for (size_t choice = 0; choice < key->selectable.count; choice++) {
        const AstSelectItem *first = NULL;
        for (size_t i = 0; i < items.count; i++) {
            const AstSelectItem *item = &items.items[i];
            if (!scope_same_expr(&relation->scope, key->selectable.items[choice], item->expr))
                continue;
            if (first != NULL)
                return refuse(err, item->span, "To copy a key into the value, use AS_VALUE.",
                              "the key %s is selected twice, as %s and as %s",
                              ast_expr_text(arena, item->expr), first->alias.text,
                              item->alias.text);
            first = item;
            *found = i;
        }
        if (first != NULL)
            return STATUS_OK;
    }
    const char *choices = expr_list_text(arena, key->selectable);
    error_fill(err, ERROR_STATEMENT, items.items[0].span, "the result's key must be selected");
    if (key->selectable.count == 0)
        return error_hint(err, "Select it in the subquery, and then here.");
    return error_hint(err, "Add %s%s to the select list.",
                      key->selectable.count > 1 ? "one of " : "", choices);
}

/* The sink would have a column that its own pseudocolumn hides. */
static Status check_not_reserved(const AstSelectItem *item, Error *err)
{
    PseudoColumn pseudo;
    if (pseudo_column_find(item->alias.text, &pseudo))
        return refuse(err, item->span, "Give the column another name with AS.",
                      "%s is reserved for a pseudocolumn", item->alias.text);
    return STATUS_OK;
}

/* A table needs a key, even if it has only one row. */
static Status add_constant_key(Projection *projection, size_t key, Span span, Error *err)
{
    static const AstExpr name = {.kind = AST_COLUMN, .depth = 1, .name.text = "ROWKEY"};
    AstSelectItem item = {.span = span, .expr = &name, .alias = name.name};
    const Type *type = projection->relation->node->schema.columns[key].type;
    return projection_add(projection, &item, expr_column(projection->arena, type, key), COLUMN_KEY,
                          true, err);
}

Status clause_project_for_sink(Relation *relation, AstSelectItemList items, Error *err)
{
    Projection projection = projection_new(relation, relation->key_count + items.count);
    const Expr **expressions;
    TRY(clause_check_items(relation, items, &expressions, err));
    bool *is_key = ARENA_ARRAY(projection.arena, bool, items.count);
    for (size_t key = 0; key < relation->key_count; key++) {
        if (relation->keys[key].is_constant) {
            TRY(add_constant_key(&projection, key, items.items[0].span, err));
            continue;
        }
        size_t i = 0;
        TRY(find_key_item(relation, &relation->keys[key], items, &i, err));
        is_key[i] = true;
        /* ksqlDB lets SELECT * ... PARTITION BY ROWTIME name a stream's key so. */
        if (relation->node->is_table)
            TRY(check_not_reserved(&items.items[i], err));
        const Type *type = relation->node->schema.columns[key].type;
        TRY(projection_add(&projection, &items.items[i], expr_column(projection.arena, type, key),
                           COLUMN_KEY, true, err));
    }
    for (size_t i = 0; i < items.count; i++) {
        if (is_key[i])
            continue;
        TRY(check_not_reserved(&items.items[i], err));
        TRY(projection_add(&projection, &items.items[i], expressions[i], COLUMN_VALUE, false, err));
    }
    if (projection.count == relation->key_count)
        return refuse(err, items.items[0].span, "Select another column, or AS_VALUE of the key.",
                      "the result has no value columns");
    projection_finish(&projection);
    return STATUS_OK;
}

/* The key columns and the window's bounds say which row is meant. */
static bool identifies_row(Column column)
{
    PseudoColumn pseudo;
    if (column.role == COLUMN_PSEUDO)
        return pseudo_column_find(column.name, &pseudo) && pseudo >= PSEUDO_WINDOWSTART;
    return column.role == COLUMN_KEY;
}

/* A table pull marks the columns that have the name of a key column or a window bound. */
static Schema mark_keys(Arena *arena, Schema output, Schema table)
{
    Column *columns = ARENA_ARRAY(arena, Column, output.count);
    NameIndex names = schema_index(arena, table);
    for (size_t i = 0; i < output.count; i++) {
        columns[i] = output.columns[i];
        int index = name_index_find(&names, columns[i].name);
        if (index >= 0 && identifies_row(table.columns[index]))
            columns[i].role = COLUMN_KEY;
    }
    return (Schema){columns, output.count};
}

Status clause_project_for_client(Relation *relation, AstSelectItemList items, Schema *output,
                                 Error *err)
{
    Projection projection = projection_new(relation, items.count);
    Schema input = relation->node->schema;
    const Expr **expressions;
    TRY(clause_check_items(relation, items, &expressions, err));
    for (size_t i = 0; i < items.count; i++) {
        const Expr *expr = expressions[i];
        bool survives = expr->kind == EXPR_COLUMN && identifies_row(input.columns[expr->column]);
        TRY(projection_add(&projection, &items.items[i], expr, COLUMN_VALUE, survives, err));
    }
    *output = projection_finish(&projection);
    if (relation->builder->purpose == PLAN_TABLE_PULL)
        *output = mark_keys(projection.arena, *output, input);
    return STATUS_OK;
}
