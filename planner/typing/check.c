/* The walk over the syntax tree, and its leaves. */
#include "base/check.h"
#include "base/utf8.h"
#include "parser/print.h"
#include "planner/limits.h"
#include "planner/typing/internal.h"

const char *typing_describe(const Typer *typer, const AstExpr *node, const Type *type)
{
    Utf8Excerpt excerpt = utf8_excerpt(bytes_of(ast_expr_text(typer->arena, node)));
    return arena_format(typer->arena, "%s (%s)", excerpt.text, type_text(typer->arena, type));
}

Status typing_require_kind(const Typer *typer, const AstExpr *node, TypeKind kind, const char *user,
                           const Expr **expr, Error *err)
{
    const Type *type = (*expr)->type;
    if (type->kind != kind && type->kind != TYPE_NULL)
        return error_at(err, node->span, "%s needs a %s, not %s", user, type_kind_name(kind),
                        typing_describe(typer, node, type));
    return typing_convert(typer, node->span, type_simple(kind), expr, err);
}

Status typing_require_known_type(Span span, const Type *type, const char *what, Error *err)
{
    if (type->kind != TYPE_NULL)
        return STATUS_OK;
    error_fill(err, ERROR_STATEMENT, span, "%s is NULL, so its type is unknown", what);
    return error_hint(err, "Give the NULL a type, as in CAST(NULL AS STRING).");
}

static Status check_operands(const Typer *typer, const AstExpr *node, const Expr ***operands,
                             Error *err)
{
    *operands = ARENA_ARRAY(typer->arena, const Expr *, node->operands.count);
    for (size_t i = 0; i < node->operands.count; i++)
        TRY(typer_check(typer, node->operands.items[i], &(*operands)[i], err));
    return STATUS_OK;
}

static const Expr *simple_literal(Arena *arena, const AstExpr *node)
{
    switch (node->kind) {
    case AST_NULL:
        return expr_constant(arena, type_simple(TYPE_NULL), VALUE_NULL);
    case AST_BOOLEAN:
        return expr_constant(arena, type_simple(TYPE_BOOLEAN), value_boolean(node->integer != 0));
    case AST_INTEGER:
        return typing_integer_literal(arena, node->integer);
    case AST_DOUBLE:
        return expr_constant(arena, type_simple(TYPE_DOUBLE), value_double(node->real));
    case AST_STRING:
        return expr_constant(arena, type_simple(TYPE_STRING),
                             value_from_bytes(arena_copy_bytes(arena, bytes_of(node->text))));
    default:
        return NULL;
    }
}

static Status check_decimal(const Typer *typer, const AstExpr *node, const Expr **expr, Error *err)
{
    *expr = typing_decimal_literal(typer->arena, bytes_of(node->text));
    if (*expr == NULL)
        return error_at(err, node->span, "the number has more than the %d digits of a DECIMAL",
                        DECIMAL_MAX_PRECISION);
    return STATUS_OK;
}

static Status refuse_column(const Typer *typer, const AstExpr *node, Error *err)
{
    error_fill(err, ERROR_STATEMENT, node->span, "%s cannot read a column such as %s",
               typer->clause, ast_expr_text(typer->arena, node));
    return error_hint(err, "If you mean text, put it in single quotes.");
}

static CheckNode *const checks[] = {
    [AST_NEGATE] = typing_check_sign,
    [AST_PLUS] = typing_check_sign,
    [AST_NOT] = typing_check_logic,
    [AST_ADD] = typing_check_arithmetic,
    [AST_SUBTRACT] = typing_check_arithmetic,
    [AST_MULTIPLY] = typing_check_arithmetic,
    [AST_DIVIDE] = typing_check_arithmetic,
    [AST_MODULO] = typing_check_arithmetic,
    [AST_CONCAT] = typing_check_concat,
    [AST_EQUAL] = typing_check_comparison,
    [AST_NOT_EQUAL] = typing_check_comparison,
    [AST_LESS] = typing_check_comparison,
    [AST_LESS_EQUAL] = typing_check_comparison,
    [AST_GREATER] = typing_check_comparison,
    [AST_GREATER_EQUAL] = typing_check_comparison,
    [AST_AND] = typing_check_logic,
    [AST_OR] = typing_check_logic,
    [AST_IS_NULL] = typing_check_is_null,
    [AST_IS_DISTINCT] = typing_check_comparison,
    [AST_BETWEEN] = typing_check_comparison,
    [AST_IN] = typing_check_in,
    [AST_LIKE] = typing_check_like,
    [AST_SEARCHED_CASE] = typing_check_case,
    [AST_SIMPLE_CASE] = typing_check_case,
    [AST_CAST] = typing_check_cast,
    [AST_SUBSCRIPT] = typing_check_subscript,
    [AST_FIELD] = typing_check_field,
    [AST_ARRAY] = typing_check_array,
    [AST_MAP] = typing_check_map,
    [AST_STRUCT] = typing_check_struct,
};

static Status check_operation(const Typer *typer, const AstExpr *node, const Expr **expr,
                              Error *err)
{
    CHECK(node->kind < COUNT_OF(checks) && checks[node->kind] != NULL);
    const Expr **operands;
    TRY(check_operands(typer, node, &operands, err));
    TRY(checks[node->kind](typer, node, operands, expr, err));
    if (node->negated) {
        const Expr **positive = ARENA_NEW(typer->arena, const Expr *);
        *positive = *expr;
        *expr = expr_new(typer->arena, EXPR_NOT, type_simple(TYPE_BOOLEAN), positive, 1);
    }
    return STATUS_OK;
}

Status typer_check(const Typer *typer, const AstExpr *node, const Expr **expr, Error *err)
{
    const LambdaVariable *variable = typing_find_variable(typer, node);
    *expr = variable != NULL ? variable->value : NULL;
    if (typer->resolve != NULL && !typing_reads_variables(typer, node))
        TRY(typer->resolve(typer->context, node, expr, err));
    if (*expr == NULL)
        *expr = simple_literal(typer->arena, node);
    if (*expr != NULL)
        return STATUS_OK;

    switch (node->kind) {
    case AST_DECIMAL:
        return check_decimal(typer, node, expr, err);
    case AST_COLUMN:
        return refuse_column(typer, node, err);
    case AST_LAMBDA:
        return error_at(err, node->span, "a lambda can only be an argument of a function");
    case AST_CALL:
        TRY(typing_check_call(typer, node, expr, err));
        break;
    default:
        TRY(check_operation(typer, node, expr, err));
    }
    return limits_check_type((*expr)->type, node->span, err);
}

Status typer_check_condition(const Typer *typer, const AstExpr *node, const Expr **expr, Error *err)
{
    TRY(typer_check(typer, node, expr, err));
    return typing_require_kind(typer, node, TYPE_BOOLEAN, typer->clause, expr, err);
}
