/* Sorts a join's condition into the equalities that form its key, and the rest. */
#include "planner/clauses/join.h"
#include "planner/refusal.h"

enum {
    READS_LEFT = 1 << JOIN_LEFT,
    READS_RIGHT = 1 << JOIN_RIGHT,
    READS_BOTH = READS_LEFT | READS_RIGHT,
};

/* One operand of the condition's ANDs. */
typedef struct Term {
    const AstExpr *written;
    const AstExpr *halves[JOIN_SIDE_COUNT]; /* NULL unless it could be part of the key. */
    const Type *types[JOIN_SIDE_COUNT];
    bool is_constant; /* Its left half reads neither side. */
    bool in_key;
} Term;

typedef struct Condition {
    Join *join;
    Scope scope;
    VECTOR(Term) terms;
} Condition;

static unsigned sides_read(const Condition *condition, const Expr *expr)
{
    size_t right_start = condition->join->sides[JOIN_LEFT]->node->schema.count;
    unsigned sides = 0;
    if (expr->kind == EXPR_COLUMN)
        sides = expr->column < right_start ? READS_LEFT : READS_RIGHT;
    for (size_t i = 0; i < expr->operand_count; i++)
        sides |= sides_read(condition, expr->operands[i]);
    return sides;
}

/* left = right, whichever way round it was written. A constant may fix a column of a table's key.
 */
static Status read_equality(const Condition *condition, Term *term, Error *err)
{
    const AstExpr *const *operands = term->written->operands.items;
    Typer typer = scope_typer(&condition->scope, "JOIN ON");
    const Expr *checked[JOIN_SIDE_COUNT];
    for (size_t i = 0; i < JOIN_SIDE_COUNT; i++)
        TRY(typer_check(&typer, operands[i], &checked[i], err));
    size_t right = sides_read(condition, checked[0]) == READS_RIGHT ? 0 : 1;
    size_t left = 1 - right;
    unsigned left_reads = sides_read(condition, checked[left]);
    term->is_constant = left_reads == 0 && condition->join->sides[JOIN_RIGHT]->node->is_table;
    if (sides_read(condition, checked[right]) != READS_RIGHT ||
        (left_reads != READS_LEFT && !term->is_constant))
        return STATUS_OK;
    term->halves[JOIN_LEFT] = operands[left];
    term->halves[JOIN_RIGHT] = operands[right];
    term->types[JOIN_LEFT] = checked[left]->type;
    term->types[JOIN_RIGHT] = checked[right]->type;
    return STATUS_OK;
}

static Status read_terms(Condition *condition, const AstExpr *written, Error *err)
{
    if (written->kind == AST_AND) {
        for (size_t i = 0; i < written->operands.count; i++)
            TRY(read_terms(condition, written->operands.items[i], err));
        return STATUS_OK;
    }
    Term term = {.written = written};
    if (written->kind == AST_EQUAL)
        TRY(read_equality(condition, &term, err));
    VECTOR_PUSH_IN(condition->join->arena, &condition->terms, term);
    return STATUS_OK;
}

/* Choosing the key */

static bool is_equality(const Term *term)
{
    return term->halves[JOIN_LEFT] != NULL && !term->in_key;
}

static void add_to_key(Join *join, Term *term)
{
    term->in_key = true;
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++)
        VECTOR_PUSH_IN(join->arena, &join->keys[side], term->halves[side]);
}

static void clear_key(Condition *condition)
{
    for (size_t i = 0; i < condition->terms.count; i++)
        condition->terms.items[i].in_key = false;
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++)
        condition->join->keys[side].count = 0;
}

static bool names_key_column(const Join *join, const Term *term, unsigned sides, size_t column)
{
    for (size_t side = 0; side < JOIN_SIDE_COUNT; side++) {
        const Relation *relation = join->sides[side];
        if ((sides & 1U << side) != 0 &&
            (column >= relation->key_count ||
             !scope_list_contains(&relation->scope, relation->keys[column].equal,
                                  term->halves[side])))
            return false;
    }
    return true;
}

/* Tries to make the join's key of the one that these sides have, in its order. */
static bool adopt_key(Condition *condition, unsigned sides)
{
    Join *join = condition->join;
    size_t count = join->sides[sides == READS_LEFT ? JOIN_LEFT : JOIN_RIGHT]->key_count;
    clear_key(condition);
    for (size_t column = 0; column < count; column++) {
        Term *found = NULL;
        for (size_t i = 0; i < condition->terms.count; i++) {
            Term *term = &condition->terms.items[i];
            if (is_equality(term) && names_key_column(join, term, sides, column) &&
                (found == NULL || (found->is_constant && !term->is_constant)))
                found = term;
        }
        if (found == NULL)
            return false;
        add_to_key(join, found);
    }
    return count > 0;
}

static bool repeats_key(const Condition *condition, const Term *term)
{
    const AstExprList *keys = condition->join->keys;
    return scope_list_contains(&condition->scope, keys[JOIN_LEFT], term->halves[JOIN_LEFT]) ||
           scope_list_contains(&condition->scope, keys[JOIN_RIGHT], term->halves[JOIN_RIGHT]);
}

/* A table is found by its primary key, and a windowed stream cannot change its own. Other streams
 * meet by every equality, starting with the key that one of them has. */
static void choose_key(Condition *condition)
{
    Join *join = condition->join;
    const PlanNode *right = join->sides[JOIN_RIGHT]->node;
    bool adopted = adopt_key(condition, READS_BOTH) ||
                   (!right->is_table && adopt_key(condition, READS_LEFT)) ||
                   adopt_key(condition, READS_RIGHT);
    if (adopted && (right->is_table || right->windowed))
        return;
    if (!adopted)
        clear_key(condition);
    for (size_t i = 0; i < condition->terms.count; i++) {
        Term *term = &condition->terms.items[i];
        if (is_equality(term) && !repeats_key(condition, term))
            add_to_key(join, term);
    }
}

static Status check_key(const Condition *condition, Error *err)
{
    const Join *join = condition->join;
    bool compares_sides = false;
    for (size_t i = 0; i < condition->terms.count; i++) {
        const Term *term = &condition->terms.items[i];
        if (!term->in_key)
            continue;
        compares_sides = compares_sides || !term->is_constant;
        if (!type_equal(term->types[JOIN_LEFT], term->types[JOIN_RIGHT]))
            return refuse(err, term->written->span,
                          "CAST a side that is not a table's primary key.",
                          "the join compares %s with %s, but its sides must have the same type",
                          type_text(join->arena, term->types[JOIN_LEFT]),
                          type_text(join->arena, term->types[JOIN_RIGHT]));
    }
    if (compares_sides)
        return STATUS_OK;
    return refuse(err, join->written->condition->span,
                  "Write ON a.x = b.y, and add any other conditions with AND.",
                  "the join condition must compare %s with a source before it, by an equality",
                  join->sides[JOIN_RIGHT]->scope.qualifiers.items[0]);
}

static Status gather_filter(const Condition *condition, Error *err)
{
    Join *join = condition->join;
    const AstExpr *whole = join->written->condition;
    AstExpr *rest = ARENA_NEW(join->arena, AstExpr);
    *rest = (AstExpr){.kind = AST_AND, .span = whole->span, .depth = whole->depth};
    for (size_t i = 0; i < condition->terms.count; i++) {
        if (!condition->terms.items[i].in_key)
            VECTOR_PUSH_IN(join->arena, &rest->operands, condition->terms.items[i].written);
    }
    if (rest->operands.count == 0)
        return STATUS_OK;
    join->filter = rest->operands.count > 1 ? rest : rest->operands.items[0];
    Typer typer = scope_typer(&condition->scope, "JOIN ON");
    const Expr *unused;
    return typer_check_condition(&typer, join->filter, &unused, err);
}

Status join_read_condition(Join *join, Error *err)
{
    Condition condition = {.join = join, .scope = join_scope(join, 0)};
    TRY(read_terms(&condition, join->written->condition, err));
    choose_key(&condition);
    TRY(check_key(&condition, err));
    return gather_filter(&condition, err);
}
