/* expr.h: a typed expression over the columns of a row. Names are resolved to indexes, overloads
 * are chosen and every conversion is explicit. Immutable; it lives in an arena. */
#pragma once

#include "base/decimal.h"
#include "planner/function.h"

typedef enum ExprKind {
    EXPR_CONSTANT,
    EXPR_COLUMN,
    EXPR_CAST,
    EXPR_CALL,     /* Of a scalar function. */
    EXPR_LAMBDA,   /* An argument of a call. Its operand is its body, whose type it has. */
    EXPR_VARIABLE, /* A lambda's parameter. */

    /* The operands have the result's type, except that a DECIMAL result may come from any mix of
     * INT, BIGINT and DECIMAL. */
    EXPR_NEGATE,
    EXPR_ADD, /* Also joins two strings. */
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_MODULO,
    EXPR_CONCAT, /* Takes NULL as empty. */

    /* The operands have one type. As in ksqlDB, these are never NULL: a comparison with a NULL is
     * FALSE. */
    EXPR_COMPARE,
    EXPR_BETWEEN,
    EXPR_IN,
    EXPR_IS_DISTINCT,
    EXPR_IS_NULL,

    /* NULL stands for unknown. */
    EXPR_LIKE,
    EXPR_NOT,
    EXPR_AND, /* These two have two operands or more. */
    EXPR_OR,

    EXPR_SEARCHED_CASE, /* when, then, when, then, ..., else */
    EXPR_SIMPLE_CASE,   /* The subject, and then the same. */

    EXPR_ELEMENT, /* array[index] */
    EXPR_LOOKUP,  /* map[key] */
    EXPR_FIELD,
    EXPR_ARRAY,
    EXPR_MAP, /* key, value, key, value, ... */
    EXPR_STRUCT,
} ExprKind;

/* How two values stand to each other. A comparison is the set of these that make it true. */
enum {
    ORDER_LESS = 1,
    ORDER_EQUAL = 2,
    ORDER_GREATER = 4,
};

struct Expr {
    ExprKind kind;
    const Type *type;
    const Expr *const *operands;
    size_t operand_count;
    const char *sql; /* Of a whole select item, to say which one failed; else NULL. */
    union {
        Value constant;
        size_t column;
        DecimalRounding rounding; /* EXPR_CAST */
        const BoundCall *call;    /* EXPR_CALL; its arguments are the operands. */
        unsigned orders;          /* EXPR_COMPARE */
        const char *escape;       /* EXPR_LIKE: one character, or empty. */
        size_t slot;              /* EXPR_VARIABLE; or EXPR_LAMBDA, for its first parameter. */
        size_t field;             /* EXPR_FIELD */
    };
};

const Expr *expr_constant(Arena *arena, const Type *type, Value value);
const Expr *expr_column(Arena *arena, const Type *type, size_t column);

/* Borrows the array of operands. The caller fills in what else the kind has. */
Expr *expr_new(Arena *arena, ExprKind kind, const Type *type, const Expr *const *operands,
               size_t operand_count);

/* Sets used[i] for each column i that the expression reads. */
void expr_mark_columns(const Expr *expr, bool *used);

/* The same expression, reading column new_index[i] wherever it read column i. */
const Expr *expr_renumber_columns(Arena *arena, const Expr *expr, const size_t *new_index);

bool expr_reads_columns(const Expr *expr);
bool expr_is_volatile(const Expr *expr);
bool expr_equal(const Expr *a, const Expr *b);

/* The same for expressions over different rows, where `same_column` tells which columns match. */
typedef bool ExprSameColumn(const void *context, size_t a_column, size_t b_column);
bool expr_equal_across(const Expr *a, const Expr *b, ExprSameColumn *same_column,
                       const void *context);

/* Reads "true", "yes", "false", "no" or the start of one, in any case. */
bool expr_parse_boolean(Bytes text, bool *truth);
