/* Signs, the five arithmetic operators, and joining strings. */
#include <sys/param.h>

#include "planner/typing/internal.h"

enum {
    MIN_QUOTIENT_SCALE = 6
};

static const struct {
    ExprKind kind;
    const char *symbol;
} operators[] = {
    [AST_ADD] = {EXPR_ADD, "+"},           [AST_SUBTRACT] = {EXPR_SUBTRACT, "-"},
    [AST_MULTIPLY] = {EXPR_MULTIPLY, "*"}, [AST_DIVIDE] = {EXPR_DIVIDE, "/"},
    [AST_MODULO] = {EXPR_MODULO, "%"},     [AST_CONCAT] = {EXPR_CONCAT, "||"},
};

Status typing_check_sign(const Typer *typer, const AstExpr *node, const Expr **operands,
                         const Expr **expr, Error *err)
{
    const Type *type = operands[0]->type;
    if (!is_number(type))
        return error_at(err, node->span, "a sign needs a number, not %s",
                        typing_describe(typer, node->operands.items[0], type));
    *expr = node->kind == AST_PLUS ? operands[0]
                                   : expr_new(typer->arena, EXPR_NEGATE, type, operands, 1);
    return STATUS_OK;
}

static Status refuse_operands(const Typer *typer, const AstExpr *node, const Expr **operands,
                              Error *err)
{
    error_fill(err, ERROR_STATEMENT, node->span, "cannot apply %s to %s and %s",
               operators[node->kind].symbol,
               typing_describe(typer, node->operands.items[0], operands[0]->type),
               typing_describe(typer, node->operands.items[1], operands[1]->type));
    return error_hint(err, "Use CAST to make both %s.",
                      node->kind == AST_CONCAT ? "strings" : "numbers");
}

static Status combine_as(const Typer *typer, const AstExpr *node, const Expr **operands,
                         const Type *type, const Expr **expr, Error *err)
{
    for (size_t i = 0; i < 2; i++)
        TRY(typing_convert(typer, node->operands.items[i]->span, type, &operands[i], err));
    *expr = expr_new(typer->arena, operators[node->kind].kind, type, operands, 2);
    return STATUS_OK;
}

/* ksqlDB's rules, which leave room for every possible result. */
static const Type *decimal_result(Arena *arena, AstExprKind kind, Type a, Type b)
{
    int a_whole = a.precision - a.scale;
    int b_whole = b.precision - b.scale;
    int scale = MAX(a.scale, b.scale);
    switch (kind) {
    case AST_MULTIPLY:
        return type_decimal(arena, a.precision + b.precision + 1, a.scale + b.scale);
    case AST_DIVIDE:
        scale = MAX(MIN_QUOTIENT_SCALE, a.scale + b.precision + 1);
        return type_decimal(arena, a_whole + b.scale + scale, scale);
    case AST_MODULO:
        return type_decimal(arena, MIN(a_whole, b_whole) + scale, scale);
    default:
        return type_decimal(arena, MAX(a_whole, b_whole) + scale + 1, scale);
    }
}

static Status combine_decimals(const Typer *typer, const AstExpr *node, const Expr **operands,
                               const Expr **expr, Error *err)
{
    const Type *type =
        decimal_result(typer->arena, node->kind, typing_as_decimal(operands[0]->type),
                       typing_as_decimal(operands[1]->type));
    if (type->precision > DECIMAL_MAX_PRECISION) {
        error_fill(err, ERROR_STATEMENT, node->span,
                   "the result needs %d digits, and a DECIMAL has at most %d", type->precision,
                   DECIMAL_MAX_PRECISION);
        return error_hint(err, "CAST an operand to a narrower DECIMAL, or to DOUBLE.");
    }
    *expr = expr_new(typer->arena, operators[node->kind].kind, type, operands, 2);
    return STATUS_OK;
}

Status typing_check_arithmetic(const Typer *typer, const AstExpr *node, const Expr **operands,
                               const Expr **expr, Error *err)
{
    const Type *a = operands[0]->type;
    const Type *b = operands[1]->type;
    if (is_exact_number(a) && is_exact_number(b) && !(is_integer(a) && is_integer(b)))
        return combine_decimals(typer, node, operands, expr, err);

    const Type *type = typing_common_type(typer->arena, a, b);
    if (type == NULL || !(is_number(type) || (type->kind == TYPE_STRING && node->kind == AST_ADD)))
        return refuse_operands(typer, node, operands, err);
    return combine_as(typer, node, operands, type, expr, err);
}

Status typing_check_concat(const Typer *typer, const AstExpr *node, const Expr **operands,
                           const Expr **expr, Error *err)
{
    const Type *type = typing_common_type(typer->arena, operands[0]->type, operands[1]->type);
    if (type == NULL || (type->kind != TYPE_STRING && type->kind != TYPE_BYTES))
        return refuse_operands(typer, node, operands, err);
    return combine_as(typer, node, operands, type, expr, err);
}
