/* DELETE: works out the keys that its WHERE lists. It reads no row, so unlike a pull query's lookup
 * it has no filter to fall back on, and must refuse whatever is more than a list of keys. */
#include "planner/insert.h"
#include "planner/refusal.h"
#include "planner/typing.h"

enum {
    MOST_KEYS = 100000
};

/* Each has a constant for the key columns that are fixed so far, and NULL for the other columns. */
typedef VECTOR(const Expr **) Keys;

typedef struct Deletion {
    Typer typer;
    const Source *table;
    Schema key;
} Deletion;

static Status refuse_condition(const Deletion *deletion, Span span, const char *problem, Error *err)
{
    Arena *arena = deletion->typer.arena;
    const char *example = "";
    for (size_t i = 0; i < deletion->key.count; i++)
        example = arena_format(arena, "%s%s%s = ...", example, i > 0 ? " AND " : "",
                               deletion->key.columns[i].name);
    error_fill(err, ERROR_STATEMENT, span, "DELETE needs whole primary keys, but %s", problem);
    return error_hint(err, "Write WHERE %s, with IN or OR for several rows.", example);
}

/* The index of the key column that `expr` names, or -1. */
static int key_column(const Deletion *deletion, const AstExpr *expr)
{
    if (expr->kind != AST_COLUMN ||
        (expr->qualifier.text != NULL && strcmp(expr->qualifier.text, deletion->table->name) != 0))
        return -1;
    return schema_find(deletion->key, expr->name.text);
}

static const Expr **add_key(const Deletion *deletion, Keys *keys)
{
    Arena *arena = deletion->typer.arena;
    const Expr **key = ARENA_ARRAY(arena, const Expr *, deletion->table->schema.count);
    VECTOR_PUSH_IN(arena, keys, key);
    return key;
}

static Status list_values(const Deletion *deletion, const AstExpr *subject,
                          const AstExpr *const *values, size_t count, Keys *keys, Error *err)
{
    int column = key_column(deletion, subject);
    if (column < 0)
        return refuse_condition(deletion, subject->span, "this is not a key column", err);
    const Column *key = &deletion->key.columns[column];
    for (size_t i = 0; i < count; i++) {
        const Expr **value = &add_key(deletion, keys)[column];
        if (typer_check_as(&deletion->typer, values[i], key->type, value, err) != STATUS_OK)
            return error_wrap(err, "the value for %s", key->name);
    }
    return STATUS_OK;
}

static Status combine(const Deletion *deletion, Keys left, Keys right, Span span, Keys *both,
                      Error *err)
{
    if (left.count * right.count > MOST_KEYS)
        return refuse(err, span, "Split it into several statements.",
                      "a DELETE can list at most %d keys", MOST_KEYS);
    *both = (Keys){0};
    for (size_t i = 0; i < left.count * right.count; i++) {
        const Expr **a = left.items[i / right.count];
        const Expr **b = right.items[i % right.count];
        const Expr **key = add_key(deletion, both);
        for (size_t column = 0; column < deletion->key.count; column++) {
            if (a[column] != NULL && b[column] != NULL)
                return refuse_condition(deletion, span, "this gives a key column again", err);
            key[column] = a[column] != NULL ? a[column] : b[column];
        }
    }
    return STATUS_OK;
}

static Status list_keys(const Deletion *deletion, const AstExpr *condition, Keys *keys, Error *err);

static Status list_conjunction(const Deletion *deletion, AstExprList terms, Keys *keys, Error *err)
{
    Keys all = {0};
    add_key(deletion, &all);
    for (size_t i = 0; i < terms.count; i++) {
        Keys next = {0};
        TRY(list_keys(deletion, terms.items[i], &next, err));
        TRY(combine(deletion, all, next, terms.items[i]->span, &all, err));
    }
    for (size_t i = 0; i < all.count; i++)
        VECTOR_PUSH_IN(deletion->typer.arena, keys, all.items[i]);
    return STATUS_OK;
}

/* Adds to `keys`. */
static Status list_keys(const Deletion *deletion, const AstExpr *condition, Keys *keys, Error *err)
{
    const AstExpr *const *operands = condition->operands.items;
    size_t count = condition->operands.count;
    if (condition->kind == AST_EQUAL) {
        size_t subject = operands[0]->kind != AST_COLUMN && operands[1]->kind == AST_COLUMN;
        return list_values(deletion, operands[subject], &operands[1 - subject], 1, keys, err);
    }
    if (condition->kind == AST_IN && !condition->negated)
        return list_values(deletion, operands[0], operands + 1, count - 1, keys, err);
    if (condition->kind == AST_AND)
        return list_conjunction(deletion, condition->operands, keys, err);
    if (condition->kind != AST_OR)
        return refuse_condition(deletion, condition->span, "this is neither = nor IN", err);
    for (size_t i = 0; i < count; i++)
        TRY(list_keys(deletion, operands[i], keys, err));
    return STATUS_OK;
}

static Status complete_row(const Deletion *deletion, const Expr **columns, Span span, Error *err)
{
    Arena *arena = deletion->typer.arena;
    Schema schema = deletion->table->schema;
    for (size_t i = 0; i < schema.count; i++) {
        if (i >= deletion->key.count)
            columns[i] = expr_constant(arena, schema.columns[i].type, VALUE_NULL);
        else if (columns[i] == NULL)
            return refuse_condition(
                deletion, span, arena_format(arena, "%s is left out", schema.columns[i].name), err);
    }
    return STATUS_OK;
}

Status plan_delete(const Planner *planner, const AstStatement *statement, Arena *arena,
                   InsertPlan *tombstones, Error *err)
{
    AstName name = statement->name;
    Deletion deletion = {
        .typer = {.arena = arena, .functions = planner->functions, .clause = "DELETE"}};
    TRY(insert_find_target(planner, name, "delete from", arena, &deletion.table, err));
    if (deletion.table->kind != SOURCE_TABLE)
        return refuse(err, name.span, "Its records leave by the retention of its topic.",
                      "rows can be deleted only from a table, and %s is a stream", name.text);
    if (deletion.table->window_kind != WINDOW_NONE)
        return refuse(err, name.span, "Its windows leave by their retention.",
                      "rows cannot be deleted from the windowed table %s", name.text);
    deletion.key = source_part(deletion.table, COLUMN_KEY);
    if (statement->expr == NULL)
        return refuse_condition(&deletion, statement->span, "it has no WHERE", err);

    Keys keys = {0};
    TRY(list_keys(&deletion, statement->expr, &keys, err));
    InsertRow *rows = ARENA_ARRAY(arena, InsertRow, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        TRY(complete_row(&deletion, keys.items[i], statement->expr->span, err));
        rows[i] = (InsertRow){.columns = keys.items[i], .is_tombstone = true};
    }
    *tombstones = (InsertPlan){deletion.table, rows, keys.count};
    return STATUS_OK;
}
