#include "planner/lookup.h"

/* AND multiplies the alternatives. Past this many, one side is left to the filter. */
enum {
    MOST_COMBINED_PATTERNS = 10000
};

/* A constant for each key column, or NULL where any value may match. */
typedef const Expr **KeyPattern;

/* A row that meets the condition matches at least one of these. */
typedef VECTOR(KeyPattern) KeyPatterns;

static KeyPattern add_pattern(const Relation *table, KeyPatterns *patterns)
{
    Arena *arena = table->builder->arena;
    KeyPattern pattern = ARENA_ARRAY(arena, const Expr *, table->key_count);
    VECTOR_PUSH_IN(arena, patterns, pattern);
    return pattern;
}

static KeyPatterns any_key(const Relation *table)
{
    KeyPatterns patterns = {0};
    add_pattern(table, &patterns);
    return patterns;
}

static bool are_whole_keys(const Relation *table, KeyPatterns patterns)
{
    for (size_t i = 0; i < patterns.count; i++) {
        for (size_t column = 0; column < table->key_count; column++) {
            if (patterns.items[i][column] == NULL)
                return false;
        }
    }
    return true;
}

static bool fixes_nothing(const Relation *table, KeyPatterns patterns)
{
    if (patterns.count == 0)
        return false;
    for (size_t column = 0; column < table->key_count; column++) {
        if (patterns.items[0][column] != NULL)
            return false;
    }
    return true;
}

/* The key column that `expr` names, if it is one. */
static const ScopeColumn *key_column(const Relation *table, const AstExpr *expr)
{
    const ScopeColumn *column = expr->kind == AST_COLUMN ? scope_find(&table->scope, expr) : NULL;
    return column != NULL && column->column.role == COLUMN_KEY ? column : NULL;
}

/* `subject` equals one of `values`. */
static KeyPatterns match_values(const Relation *table, const AstExpr *subject,
                                const AstExpr *const *values, size_t count)
{
    const ScopeColumn *key = key_column(table, subject);
    if (key == NULL)
        return any_key(table);
    Typer constants = {
        .arena = table->builder->arena, .functions = table->scope.functions, .clause = "WHERE"};
    KeyPatterns patterns = {0};
    for (size_t i = 0; i < count; i++) {
        Error not_a_key;
        const Expr *value;
        Status status = typer_check_as(&constants, values[i], key->column.type, &value, &not_a_key);
        if (status != STATUS_OK || expr_is_volatile(value))
            return any_key(table);
        add_pattern(table, &patterns)[key->index] = value;
    }
    return patterns;
}

/* Where both sides fix a column, the left one's value will do: the filter checks the other. */
static KeyPatterns match_both(const Relation *table, KeyPatterns left, KeyPatterns right)
{
    if (fixes_nothing(table, right) || are_whole_keys(table, left))
        return left;
    if (are_whole_keys(table, right))
        return right;
    if (left.count * right.count > MOST_COMBINED_PATTERNS)
        return left;
    KeyPatterns patterns = {0};
    for (size_t i = 0; i < left.count * right.count; i++) {
        KeyPattern a = left.items[i / right.count];
        KeyPattern b = right.items[i % right.count];
        KeyPattern both = add_pattern(table, &patterns);
        for (size_t column = 0; column < table->key_count; column++)
            both[column] = a[column] != NULL ? a[column] : b[column];
    }
    return patterns;
}

static KeyPatterns match_either(const Relation *table, KeyPatterns left, KeyPatterns right)
{
    for (size_t i = 0; i < right.count; i++)
        VECTOR_PUSH_IN(table->builder->arena, &left, right.items[i]);
    return left;
}

static KeyPatterns match(const Relation *table, const AstExpr *condition);

static KeyPatterns match_chain(const Relation *table, const AstExpr *chain)
{
    KeyPatterns patterns = match(table, chain->operands.items[0]);
    for (size_t i = 1; i < chain->operands.count; i++) {
        KeyPatterns next = match(table, chain->operands.items[i]);
        patterns = (chain->kind == AST_AND ? match_both : match_either)(table, patterns, next);
    }
    return patterns;
}

static KeyPatterns match(const Relation *table, const AstExpr *condition)
{
    const AstExpr *const *operands = condition->operands.items;
    switch (condition->kind) {
    case AST_EQUAL:
        if (key_column(table, operands[0]) != NULL)
            return match_values(table, operands[0], &operands[1], 1);
        return match_values(table, operands[1], &operands[0], 1);
    case AST_IN:
        if (condition->negated)
            return any_key(table);
        return match_values(table, operands[0], operands + 1, condition->operands.count - 1);
    case AST_AND:
    case AST_OR:
        return match_chain(table, condition);
    default:
        return any_key(table);
    }
}

PlanLookup lookup_from_condition(const Relation *table, const AstExpr *where)
{
    KeyPatterns patterns = where != NULL ? match(table, where) : any_key(table);
    if (!are_whole_keys(table, patterns))
        return (PlanLookup){0};
    size_t width = table->key_count;
    const Expr **keys = ARENA_ARRAY(table->builder->arena, const Expr *, patterns.count *width);
    for (size_t i = 0; i < patterns.count * width; i++)
        keys[i] = patterns.items[i / width][i % width];
    return (PlanLookup){keys, patterns.count};
}
