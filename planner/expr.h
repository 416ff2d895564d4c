/* expr.h: a typed expression over the columns of a row. Names are resolved to indexes, overloads
 * are chosen and every conversion is explicit. Immutable; it lives in an arena. */
#pragma once

#include "planner/function.h"

typedef enum ExprKind {
    EXPR_CONSTANT,
    EXPR_COLUMN,
} ExprKind;

struct Expr {
    ExprKind kind;
    const Type *type;
    const Expr *const *operands;
    size_t operand_count;
    union {
        Value constant;
        size_t column;
    };
};

const Expr *expr_constant(Arena *arena, const Type *type, Value value);
const Expr *expr_column(Arena *arena, const Type *type, size_t column);

/* Sets used[i] for each column i that the expression reads. */
void expr_mark_columns(const Expr *expr, bool *used);

/* The same expression, reading column new_index[i] wherever it read column i. */
const Expr *expr_renumber_columns(Arena *arena, const Expr *expr, const size_t *new_index);

bool expr_reads_columns(const Expr *expr);
bool expr_equal(const Expr *a, const Expr *b);
