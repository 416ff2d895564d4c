/* Lambdas and their variables. A variable's slot is its place among all those in scope. */
#include "planner/typing/internal.h"

const LambdaVariable *typing_find_variable(const Typer *typer, const AstExpr *node)
{
    if (node->kind != AST_COLUMN || node->qualifier.text != NULL)
        return NULL;
    const LambdaVariable *variable = typer->variables;
    while (variable != NULL && strcmp(variable->name, node->name.text) != 0)
        variable = variable->outer;
    return variable;
}

bool typing_reads_variables(const Typer *typer, const AstExpr *node)
{
    for (size_t i = 0; typer->variables != NULL && i < node->operands.count; i++) {
        if (typing_reads_variables(typer, node->operands.items[i]))
            return true;
    }
    return typing_find_variable(typer, node) != NULL;
}

static Status declare_variables(Typer *inner, const AstExpr *node, const PatternMatch *match,
                                const char *pattern, size_t first_slot, Error *err)
{
    for (size_t i = 0; i < node->field_names.count; i++) {
        AstName name = node->field_names.items[i];
        const LambdaVariable *same =
            typing_find_variable(inner, &(AstExpr){.kind = AST_COLUMN, .name = name});
        if (same != NULL && same->value->slot >= first_slot)
            return error_at(err, name.span, "the lambda has two parameters named %s", name.text);
        if (first_slot + i == FUNCTION_MAX_LAMBDA_VARIABLES)
            return error_at(err, name.span, "nested lambdas are limited to %d parameters in all",
                            FUNCTION_MAX_LAMBDA_VARIABLES);
        const Type *type = pattern_lambda_parameter(match, pattern, i);
        TRY(typing_require_known_type(name.span, type != NULL ? type : type_simple(TYPE_NULL),
                                      "what the lambda is applied to", err));
        Expr *value = expr_new(inner->arena, EXPR_VARIABLE, type, NULL, 0);
        value->slot = first_slot + i;
        LambdaVariable *variable = ARENA_NEW(inner->arena, LambdaVariable);
        *variable = (LambdaVariable){name.text, value, inner->variables};
        inner->variables = variable;
    }
    return STATUS_OK;
}

/* A result whose type is settled already, such as REDUCE's state, cannot widen any more. */
static Status fit_result(const Typer *typer, const AstExpr *written, PatternMatch *match,
                         const char *pattern, const Expr **body, Error *err)
{
    const Type *type = (*body)->type;
    const Type *wanted = pattern_type(match, pattern, NULL);
    if (wanted == NULL) {
        TRY(typing_require_known_type(written->span, type, "the lambda's result", err));
        pattern_accepts(match, pattern, type);
        return STATUS_OK;
    }
    const Type *common =
        type->kind == TYPE_NULL ? wanted : typing_common_type(typer->arena, wanted, type);
    if (common != NULL &&
        (wanted->kind == TYPE_DECIMAL ? common->kind == TYPE_DECIMAL : type_equal(common, wanted)))
        return typing_convert(typer, written->span, wanted, body, err);
    return error_at(err, written->span, "the lambda must give a %s, not %s",
                    type_text(typer->arena, wanted), typing_describe(typer, written, type));
}

Status typing_check_lambda(const Typer *typer, const AstExpr *node, PatternMatch *match,
                           const char *pattern, const Expr **expr, Error *err)
{
    size_t first_slot = typer->variables != NULL ? typer->variables->value->slot + 1 : 0;
    Typer inner = *typer;
    TRY(declare_variables(&inner, node, match, pattern, first_slot, err));
    const AstExpr *written = node->operands.items[0];
    const Expr **body = ARENA_NEW(typer->arena, const Expr *);
    TRY(typer_check(&inner, written, body, err));
    TRY(fit_result(typer, written, match, pattern_lambda_result(pattern), body, err));
    Expr *lambda = expr_new(typer->arena, EXPR_LAMBDA, (*body)->type, body, 1);
    lambda->slot = first_slot;
    *expr = lambda;
    return STATUS_OK;
}
