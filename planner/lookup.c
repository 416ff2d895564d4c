#include "planner/lookup.h"

#include "base/check.h"

/* AND multiplies the alternatives. Past this many, one side is left to the filter. */
enum {
    MOST_COMBINED_PATTERNS = 10000
};

/* What is known of one column. Each part is a constant, or NULL. */
typedef struct Constraint {
    const Expr *equal;
    PlanBounds bounds;
} Constraint;

/* One for each key column, and then for the window's start and end. */
typedef Constraint *KeyPattern;

enum {
    WINDOW_BOUND_COUNT = 2
};

/* A row that meets the condition matches at least one of these. */
typedef VECTOR(KeyPattern) KeyPatterns;

static size_t pattern_width(const Relation *table)
{
    return table->key_count + WINDOW_BOUND_COUNT;
}

static KeyPattern add_pattern(const Relation *table, KeyPatterns *patterns)
{
    Arena *arena = table->builder->arena;
    KeyPattern pattern = ARENA_ARRAY(arena, Constraint, pattern_width(table));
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
            if (patterns.items[i][column].equal == NULL)
                return false;
        }
    }
    return true;
}

static bool says_nothing(Constraint constraint)
{
    return constraint.equal == NULL && constraint.bounds.low == NULL &&
           constraint.bounds.high == NULL;
}

/* The column that `expr` names, if the store is ordered by it, and its place in a pattern. */
static const ScopeColumn *ordered_column(const Relation *table, const AstExpr *expr, size_t *place)
{
    const ScopeColumn *column = expr->kind == AST_COLUMN ? scope_find(&table->scope, expr) : NULL;
    if (column == NULL)
        return NULL;
    *place = column->index;
    if (column->index < table->key_count)
        return column;
    PseudoColumn pseudo;
    if (column->column.role != COLUMN_PSEUDO || !pseudo_column_find(column->column.name, &pseudo) ||
        (pseudo != PSEUDO_WINDOWSTART && pseudo != PSEUDO_WINDOWEND))
        return NULL;
    *place = table->key_count + (pseudo == PSEUDO_WINDOWEND);
    return column;
}

/* NULL unless it is a constant that the column's type can hold. */
static const Expr *constant_for(const Relation *table, const ScopeColumn *column,
                                const AstExpr *written)
{
    Typer constants = {
        .arena = table->builder->arena, .functions = table->scope.functions, .clause = "WHERE"};
    Error not_one;
    const Expr *value;
    Status status = typer_check_as(&constants, written, column->column.type, &value, &not_one);
    return status == STATUS_OK && !expr_is_volatile(value) ? value : NULL;
}

/* `subject` equals one of `values`. */
static KeyPatterns match_values(const Relation *table, const AstExpr *subject,
                                const AstExpr *const *values, size_t count)
{
    size_t place;
    const ScopeColumn *column = ordered_column(table, subject, &place);
    if (column == NULL)
        return any_key(table);
    KeyPatterns patterns = {0};
    for (size_t i = 0; i < count; i++) {
        const Expr *value = constant_for(table, column, values[i]);
        if (value == NULL)
            return any_key(table);
        add_pattern(table, &patterns)[place] = (Constraint){value, {value, value}};
    }
    return patterns;
}

/* `subject` lies from `low` to `high`, either of which may be NULL. Doubles are left out, since a
 * store tells -0.0 from 0.0 and has a place for NaN. */
static KeyPatterns match_bounds(const Relation *table, const AstExpr *subject, const AstExpr *low,
                                const AstExpr *high)
{
    KeyPatterns patterns = any_key(table);
    size_t place;
    const ScopeColumn *column = ordered_column(table, subject, &place);
    if (column == NULL || column->column.type->kind == TYPE_DOUBLE)
        return patterns;
    patterns.items[0][place].bounds =
        (PlanBounds){low != NULL ? constant_for(table, column, low) : NULL,
                     high != NULL ? constant_for(table, column, high) : NULL};
    return patterns;
}

static KeyPatterns match_ascending(const Relation *table, const AstExpr *less, const AstExpr *more)
{
    size_t place;
    if (ordered_column(table, less, &place) != NULL)
        return match_bounds(table, less, NULL, more);
    return match_bounds(table, more, less, NULL);
}

static const Expr *either(const Expr *preferred, const Expr *other)
{
    return preferred != NULL ? preferred : other;
}

/* Where both sides say something of a column, the left one's will do: the filter checks the other.
 */
static KeyPatterns match_both(const Relation *table, KeyPatterns left, KeyPatterns right)
{
    if (left.count > 1 && right.count > 1) {
        if (are_whole_keys(table, left))
            return left;
        if (are_whole_keys(table, right))
            return right;
        if (left.count * right.count > MOST_COMBINED_PATTERNS)
            return left;
    }
    if (right.count > 1 && are_whole_keys(table, left))
        return left;
    /* One pattern is folded into the others in place, so that a long AND takes no more memory. */
    bool keeps_left = right.count == 1;
    KeyPatterns patterns = keeps_left ? left : (KeyPatterns){0};
    for (size_t i = 0; i < left.count * right.count; i++) {
        KeyPattern a = left.items[i / right.count];
        KeyPattern b = right.items[i % right.count];
        KeyPattern both = keeps_left ? a : add_pattern(table, &patterns);
        for (size_t column = 0; column < pattern_width(table); column++)
            both[column] = (Constraint){either(a[column].equal, b[column].equal),
                                        {either(a[column].bounds.low, b[column].bounds.low),
                                         either(a[column].bounds.high, b[column].bounds.high)}};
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
    size_t place;
    switch (condition->kind) {
    case AST_LESS:
    case AST_LESS_EQUAL:
        return match_ascending(table, operands[0], operands[1]);
    case AST_GREATER:
    case AST_GREATER_EQUAL:
        return match_ascending(table, operands[1], operands[0]);
    case AST_BETWEEN:
        if (condition->negated)
            return any_key(table);
        return match_bounds(table, operands[0], operands[1], operands[2]);
    case AST_EQUAL:
        if (ordered_column(table, operands[0], &place) != NULL)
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

static void list_keys(const Relation *table, KeyPatterns patterns, PlanLookup *lookup)
{
    size_t width = table->key_count;
    const Expr **keys = ARENA_ARRAY(table->builder->arena, const Expr *, patterns.count *width);
    for (size_t i = 0; i < patterns.count * width; i++)
        keys[i] = patterns.items[i / width][i % width].equal;
    lookup->keys = keys;
    lookup->key_count = patterns.count;
}

static void list_ranges(const Relation *table, KeyPatterns patterns, PlanLookup *lookup)
{
    Arena *arena = table->builder->arena;
    PlanKeyRange *ranges = ARENA_ARRAY(arena, PlanKeyRange, patterns.count);
    for (size_t i = 0; i < patterns.count; i++) {
        KeyPattern pattern = patterns.items[i];
        if (says_nothing(pattern[0]))
            return;
        const Expr **prefix = ARENA_ARRAY(arena, const Expr *, table->key_count);
        size_t count = 0;
        for (; count < table->key_count && pattern[count].equal != NULL; count++)
            prefix[count] = pattern[count].equal;
        ranges[i] = (PlanKeyRange){prefix, count};
        if (count < table->key_count)
            ranges[i].next = pattern[count].bounds;
    }
    lookup->ranges = ranges;
    lookup->range_count = patterns.count;
}

/* Those that every pattern has. */
static PlanBounds shared_bounds(KeyPatterns patterns, size_t place)
{
    CHECK(patterns.count > 0);
    PlanBounds shared = patterns.items[0][place].bounds;
    for (size_t i = 1; i < patterns.count; i++) {
        if (patterns.items[i][place].bounds.low != shared.low)
            shared.low = NULL;
        if (patterns.items[i][place].bounds.high != shared.high)
            shared.high = NULL;
    }
    return shared;
}

PlanLookup lookup_from_condition(const Relation *table, const AstExpr *where)
{
    KeyPatterns patterns = where != NULL ? match(table, where) : any_key(table);
    PlanLookup lookup = {
        .window_start = shared_bounds(patterns, table->key_count),
        .window_end = shared_bounds(patterns, table->key_count + 1),
    };
    if (are_whole_keys(table, patterns))
        list_keys(table, patterns, &lookup);
    else
        list_ranges(table, patterns, &lookup);
    return lookup;
}
