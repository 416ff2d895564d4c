/* Comparisons and the other predicates, logic, and CASE. */
#include "base/utf8.h"
#include "planner/typing/internal.h"

static Expr *new_condition(const Typer *typer, ExprKind kind, const AstExpr *node,
                           const Expr **operands)
{
    return expr_new(typer->arena, kind, type_simple(TYPE_BOOLEAN), operands, node->operands.count);
}

static Status require_operands(const Typer *typer, const AstExpr *node, TypeKind kind,
                               const char *user, const Expr **operands, Error *err)
{
    for (size_t i = 0; i < node->operands.count; i++)
        TRY(typing_require_kind(typer, node->operands.items[i], kind, user, &operands[i], err));
    return STATUS_OK;
}

Status typing_check_logic(const Typer *typer, const AstExpr *node, const Expr **operands,
                          const Expr **expr, Error *err)
{
    static const struct {
        ExprKind kind;
        const char *word;
    } operators[] = {
        [AST_NOT] = {EXPR_NOT, "NOT"},
        [AST_AND] = {EXPR_AND, "AND"},
        [AST_OR] = {EXPR_OR, "OR"},
    };
    TRY(require_operands(typer, node, TYPE_BOOLEAN, operators[node->kind].word, operands, err));
    *expr = new_condition(typer, operators[node->kind].kind, node, operands);
    return STATUS_OK;
}

Status typing_check_is_null(const Typer *typer, const AstExpr *node, const Expr **operands,
                            const Expr **expr, Error *err)
{
    (void)err;
    *expr = new_condition(typer, EXPR_IS_NULL, node, operands);
    return STATUS_OK;
}

Status typing_check_like(const Typer *typer, const AstExpr *node, const Expr **operands,
                         const Expr **expr, Error *err)
{
    TRY(require_operands(typer, node, TYPE_STRING, "LIKE", operands, err));
    if (node->text != NULL && utf8_count(bytes_of(node->text)) != 1)
        return error_at(err, node->span, "ESCAPE needs exactly one character");
    Expr *like = new_condition(typer, EXPR_LIKE, node, operands);
    like->escape = node->text != NULL ? arena_copy_text(typer->arena, node->text) : "";
    *expr = like;
    return STATUS_OK;
}

/* The operands that are compared with each other: the first, the second, and from there every
 * `stride`th before `end`. */
typedef struct Compared {
    const AstExpr *const *nodes;
    const Expr **operands;
    size_t end;
    size_t stride;
} Compared;

static Compared all_operands(const AstExpr *node, const Expr **operands)
{
    return (Compared){node->operands.items, operands, node->operands.count, 1};
}

static size_t next_compared(Compared compared, size_t index)
{
    return index == 0 ? 1 : index + compared.stride;
}

static bool is_time_pseudocolumn(const AstExpr *node, const Expr *expr)
{
    return node->kind == AST_COLUMN && expr->type->kind == TYPE_BIGINT &&
           (strcmp(node->name.text, "ROWTIME") == 0 ||
            strcmp(node->name.text, "WINDOWSTART") == 0 ||
            strcmp(node->name.text, "WINDOWEND") == 0);
}

/* ROWTIME and the window bounds are BIGINTs, but may be compared with times written as text. */
static Status read_time_literals(const Typer *typer, Compared compared, Error *err)
{
    bool has_time = false;
    for (size_t i = 0; i < compared.end; i = next_compared(compared, i))
        has_time |= is_time_pseudocolumn(compared.nodes[i], compared.operands[i]);

    for (size_t i = 0; has_time && i < compared.end; i = next_compared(compared, i)) {
        const Expr **operand = &compared.operands[i];
        if (!is_string_literal(*operand))
            continue;
        TRY(typing_convert(typer, compared.nodes[i]->span, type_simple(TYPE_TIMESTAMP), operand,
                           err));
        *operand = expr_constant(typer->arena, type_simple(TYPE_BIGINT), (*operand)->constant);
    }
    return STATUS_OK;
}

static const Type *comparison_type(Arena *arena, const Type *a, const Type *b)
{
    if (is_temporal(a) && b->kind == TYPE_STRING)
        return a;
    if (a->kind == TYPE_STRING && is_temporal(b))
        return b;
    return typing_common_type(arena, a, b);
}

static Status convert_compared(const Typer *typer, Compared compared, Error *err)
{
    TRY(read_time_literals(typer, compared, err));
    const Type *type = compared.operands[0]->type;
    for (size_t i = 1; i < compared.end; i += compared.stride) {
        type = comparison_type(typer->arena, type, compared.operands[i]->type);
        if (type == NULL) {
            error_fill(err, ERROR_STATEMENT, compared.nodes[i]->span, "cannot compare %s with %s",
                       typing_describe(typer, compared.nodes[0], compared.operands[0]->type),
                       typing_describe(typer, compared.nodes[i], compared.operands[i]->type));
            return error_hint(err, "Use CAST to give them one type.");
        }
    }
    for (size_t i = 0; i < compared.end; i = next_compared(compared, i))
        TRY(typing_convert(typer, compared.nodes[i]->span, type, &compared.operands[i], err));
    return STATUS_OK;
}

static Status refuse_null_operands(Compared compared, Error *err)
{
    for (size_t i = 0; i < compared.end; i = next_compared(compared, i)) {
        if (compared.operands[i]->type->kind == TYPE_NULL) {
            error_fill(err, ERROR_STATEMENT, compared.nodes[i]->span,
                       "a comparison with NULL is never true");
            return error_hint(err, "Use IS NULL or IS NOT NULL.");
        }
    }
    return STATUS_OK;
}

static bool has_order(const Type *type)
{
    return is_number(type) || is_temporal(type) || type->kind == TYPE_STRING ||
           type->kind == TYPE_BYTES;
}

Status typing_check_comparison(const Typer *typer, const AstExpr *node, const Expr **operands,
                               const Expr **expr, Error *err)
{
    static const struct {
        ExprKind kind;
        unsigned orders;
        bool needs_order;
    } operators[] = {
        [AST_EQUAL] = {EXPR_COMPARE, ORDER_EQUAL, false},
        [AST_NOT_EQUAL] = {EXPR_COMPARE, ORDER_LESS | ORDER_GREATER, false},
        [AST_LESS] = {EXPR_COMPARE, ORDER_LESS, true},
        [AST_LESS_EQUAL] = {EXPR_COMPARE, ORDER_LESS | ORDER_EQUAL, true},
        [AST_GREATER] = {EXPR_COMPARE, ORDER_GREATER, true},
        [AST_GREATER_EQUAL] = {EXPR_COMPARE, ORDER_GREATER | ORDER_EQUAL, true},
        [AST_BETWEEN] = {EXPR_BETWEEN, 0, true},
        [AST_IS_DISTINCT] = {EXPR_IS_DISTINCT, 0, false},
    };
    if (node->kind != AST_IS_DISTINCT)
        TRY(refuse_null_operands(all_operands(node, operands), err));
    TRY(convert_compared(typer, all_operands(node, operands), err));
    if (operators[node->kind].needs_order && !has_order(operands[0]->type)) {
        error_fill(err, ERROR_STATEMENT, node->span, "%s has no order",
                   typing_describe(typer, node->operands.items[0], operands[0]->type));
        return error_hint(err, "Only = and <> compare values of this type.");
    }
    Expr *comparison = new_condition(typer, operators[node->kind].kind, node, operands);
    comparison->orders = operators[node->kind].orders;
    *expr = comparison;
    return STATUS_OK;
}

Status typing_check_in(const Typer *typer, const AstExpr *node, const Expr **operands,
                       const Expr **expr, Error *err)
{
    TRY(read_time_literals(typer, all_operands(node, operands), err));
    TRY(typing_convert_list(typer, node, operands, 0, 1, err));
    *expr = new_condition(typer, EXPR_IN, node, operands);
    return STATUS_OK;
}

/* Every second operand is a THEN, and any ELSE comes straight after the last of them. */
static size_t next_result(const AstExpr *node, size_t index)
{
    return node->has_else && index + 2 == node->operands.count ? index + 1 : index + 2;
}

static Status convert_results(const Typer *typer, const AstExpr *node, const Expr **operands,
                              size_t first, Error *err)
{
    const Type *type = type_simple(TYPE_NULL);
    for (size_t i = first; i < node->operands.count; i = next_result(node, i)) {
        const AstExpr *result = node->operands.items[i];
        const Type *merged = typing_common_type(typer->arena, type, operands[i]->type);
        if (merged == NULL) {
            error_fill(err, ERROR_STATEMENT, result->span, "this CASE gives both %s and %s",
                       type_text(typer->arena, type),
                       typing_describe(typer, result, operands[i]->type));
            return error_hint(err, "Use CAST to give its results one type.");
        }
        type = merged;
    }
    TRY(typing_require_known_type(node->span, type, "every result of this CASE", err));
    for (size_t i = first; i < node->operands.count; i = next_result(node, i))
        TRY(typing_convert(typer, node->operands.items[i]->span, type, &operands[i], err));
    return STATUS_OK;
}

Status typing_check_case(const Typer *typer, const AstExpr *node, const Expr **operands,
                         const Expr **expr, Error *err)
{
    bool simple = node->kind == AST_SIMPLE_CASE;
    size_t else_index = node->operands.count - node->has_else;
    if (simple) {
        Compared compared = {node->operands.items, operands, else_index, 2};
        TRY(refuse_null_operands(compared, err));
        TRY(convert_compared(typer, compared, err));
    }
    for (size_t i = 0; !simple && i < else_index; i += 2)
        TRY(typing_require_kind(typer, node->operands.items[i], TYPE_BOOLEAN, "WHEN", &operands[i],
                                err));
    TRY(convert_results(typer, node, operands, simple ? 2 : 1, err));

    const Type *type = operands[else_index - 1]->type;
    const Expr **with_else = ARENA_ARRAY(typer->arena, const Expr *, else_index + 1);
    memcpy((void *)with_else, (const void *)operands, node->operands.count * sizeof *operands);
    if (!node->has_else)
        with_else[else_index] = expr_constant(typer->arena, type, VALUE_NULL);
    *expr = expr_new(typer->arena, simple ? EXPR_SIMPLE_CASE : EXPR_SEARCHED_CASE, type, with_else,
                     else_index + 1);
    return STATUS_OK;
}
