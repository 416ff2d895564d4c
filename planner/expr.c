#include "planner/expr.h"

#include <strings.h>

Expr *expr_new(Arena *arena, ExprKind kind, const Type *type, const Expr *const *operands,
               size_t operand_count)
{
    Expr *expr = ARENA_NEW(arena, Expr);
    expr->kind = kind;
    expr->type = type;
    expr->operands = operands;
    expr->operand_count = operand_count;
    return expr;
}

const Expr *expr_constant(Arena *arena, const Type *type, Value value)
{
    Expr *expr = expr_new(arena, EXPR_CONSTANT, type, NULL, 0);
    expr->constant = value;
    return expr;
}

const Expr *expr_column(Arena *arena, const Type *type, size_t column)
{
    Expr *expr = expr_new(arena, EXPR_COLUMN, type, NULL, 0);
    expr->column = column;
    return expr;
}

void expr_mark_columns(const Expr *expr, bool *used)
{
    if (expr->kind == EXPR_COLUMN)
        used[expr->column] = true;
    for (size_t i = 0; i < expr->operand_count; i++)
        expr_mark_columns(expr->operands[i], used);
}

const Expr *expr_renumber_columns(Arena *arena, const Expr *expr, const size_t *new_index)
{
    if (expr->kind == EXPR_COLUMN)
        return expr_column(arena, expr->type, new_index[expr->column]);
    if (expr->operand_count == 0)
        return expr;

    const Expr **operands = ARENA_ARRAY(arena, const Expr *, expr->operand_count);
    for (size_t i = 0; i < expr->operand_count; i++)
        operands[i] = expr_renumber_columns(arena, expr->operands[i], new_index);

    Expr *copy = ARENA_NEW(arena, Expr);
    *copy = *expr;
    copy->operands = operands;
    if (expr->kind == EXPR_CALL) {
        BoundCall *call = ARENA_NEW(arena, BoundCall);
        *call = *expr->call;
        call->arguments = operands;
        copy->call = call;
    }
    return copy;
}

bool expr_reads_columns(const Expr *expr)
{
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (expr_reads_columns(expr->operands[i]))
            return true;
    }
    return expr->kind == EXPR_COLUMN;
}

bool expr_is_volatile(const Expr *expr)
{
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (expr_is_volatile(expr->operands[i]))
            return true;
    }
    return expr->kind == EXPR_CALL && expr->call->function->is_volatile;
}

static bool same_function(const BoundCall *a, const BoundCall *b)
{
    if (a->body != NULL && b->body != NULL)
        return expr_equal(a->body, b->body);
    return a->function == b->function;
}

static bool same_details(const Expr *a, const Expr *b)
{
    switch (a->kind) {
    case EXPR_CONSTANT:
        return value_equal(a->type, a->constant, b->constant);
    case EXPR_CAST:
        return a->rounding == b->rounding;
    case EXPR_CALL:
        return same_function(a->call, b->call);
    case EXPR_COMPARE:
        return a->orders == b->orders;
    case EXPR_LIKE:
        return strcmp(a->escape, b->escape) == 0;
    case EXPR_LAMBDA:
    case EXPR_VARIABLE:
        return a->slot == b->slot;
    case EXPR_FIELD:
        return a->field == b->field;
    default:
        return true;
    }
}

bool expr_equal_across(const Expr *a, const Expr *b, ExprSameColumn *same_column,
                       const void *context)
{
    if (a->kind != b->kind || a->operand_count != b->operand_count ||
        !type_equal(a->type, b->type) || !same_details(a, b))
        return false;
    for (size_t i = 0; i < a->operand_count; i++) {
        if (!expr_equal_across(a->operands[i], b->operands[i], same_column, context))
            return false;
    }
    return a->kind != EXPR_COLUMN || same_column(context, a->column, b->column);
}

static bool same_index(const void *context, size_t a_column, size_t b_column)
{
    (void)context;
    return a_column == b_column;
}

bool expr_equal(const Expr *a, const Expr *b)
{
    return expr_equal_across(a, b, same_index, NULL);
}

static bool abbreviates(Bytes text, const char *word)
{
    return text.length > 0 && text.length <= strlen(word) &&
           strncasecmp(text.data, word, text.length) == 0;
}

bool expr_parse_boolean(Bytes text, bool *truth)
{
    *truth = abbreviates(text, "true") || abbreviates(text, "yes");
    return *truth || abbreviates(text, "false") || abbreviates(text, "no");
}
