/* Calls of SQL functions and of plug-ins' functions. A SQL function's body is checked anew for each
 * call, as an expression whose row is the arguments. */
#include "base/suggest.h"
#include "parser/print.h"
#include "planner/declared.h"
#include "planner/refusal.h"
#include "planner/typing/internal.h"

enum {
    /* A function may call another twice, so a few short ones could fill the memory or the stack. */
    MOST_EXPANDED_TERMS = 100000,
    MOST_EXPANDED_DEPTH = 200,
};

struct Expansion {
    const FunctionDef *function;
    int depth; /* Of its body and of those around it, added up. */
    const Expansion *outer;
};

typedef struct Parameters {
    const FunctionDef *function;
    Arena *arena;
} Parameters;

static Status resolve_parameter(void *context, const AstExpr *node, const Expr **expr, Error *err)
{
    const Parameters *parameters = context;
    Schema schema = parameters->function->declared->parameters;
    if (node->kind != AST_COLUMN)
        return STATUS_OK;
    int index = node->qualifier.text == NULL ? schema_find(schema, node->name.text) : -1;
    if (index >= 0) {
        const Type *type = type_copy(parameters->arena, schema.columns[index].type);
        *expr = expr_column(parameters->arena, type, (size_t)index);
        return STATUS_OK;
    }
    Suggestion suggestion = {.typed = node->name.text};
    for (size_t i = 0; i < schema.count; i++)
        suggestion_offer(&suggestion, schema.columns[i].name);
    error_fill(err, ERROR_STATEMENT, node->span, "%s has no parameter named %s",
               parameters->function->name, ast_expr_text(parameters->arena, node));
    error_fill_hint(err, "A function can read only its parameters.");
    return suggestion_hint(&suggestion, err);
}

static size_t count_terms(const AstExpr *node)
{
    size_t count = 1;
    for (size_t i = 0; i < node->operands.count; i++)
        count += count_terms(node->operands.items[i]);
    return count;
}

static Status admit(const Typer *typer, const Expansion *expansion, Error *err)
{
    const FunctionDef *function = expansion->function;
    for (const Expansion *outer = expansion->outer; outer != NULL; outer = outer->outer) {
        if (outer->function == function)
            return refuse(err, (Span){0}, "To repeat a step, use REDUCE or TRANSFORM.",
                          "the function %s would call itself", function->name);
    }
    if (expansion->depth > MOST_EXPANDED_DEPTH)
        return error_at(err, (Span){0},
                        "written out, SQL functions are limited to %d levels of nesting",
                        MOST_EXPANDED_DEPTH);
    FunctionUses *uses = typer->functions->uses;
    if (uses == NULL)
        return STATUS_OK;
    uses->expanded_terms += count_terms(function->declared->body);
    if (uses->expanded_terms <= MOST_EXPANDED_TERMS)
        return STATUS_OK;
    return refuse(err, (Span){0}, "Pass a result on as an argument, rather than call for it twice.",
                  "written out, the SQL functions of a statement are limited to %d terms",
                  MOST_EXPANDED_TERMS);
}

Status typer_check_body(const Typer *typer, const FunctionDef *function, const Expr **body,
                        Error *err)
{
    const DeclaredFunction *declared = function->declared;
    int outer_depth = typer->expansion != NULL ? typer->expansion->depth : 0;
    Expansion expansion = {function, outer_depth + declared->body->depth, typer->expansion};
    TRY(admit(typer, &expansion, err));

    /* The body cannot name the variables of a lambda around the call, and must not overwrite them.
     */
    LambdaVariable unnamed = {"", typer->variables != NULL ? typer->variables->value : NULL, NULL};
    Parameters parameters = {function, typer->arena};
    Typer inner = {
        .arena = typer->arena,
        .functions = typer->functions,
        .clause = "a SQL function",
        .resolve = resolve_parameter,
        .context = &parameters,
        .variables = typer->variables != NULL ? &unnamed : NULL,
        .expansion = &expansion,
    };
    TRY(typer_check(&inner, declared->body, body, err));
    return typing_convert_for_assignment(&inner, declared->body,
                                         type_copy(typer->arena, declared->result), body, err);
}

/* The plan may outlive the catalog's function, so the call gets one of its own. */
static Status expand(const Typer *typer, const AstExpr *node, BoundCall *call, Error *err)
{
    if (typer_check_body(typer, call->function, &call->body, err) != STATUS_OK) {
        err->span = node->span;
        return typer->expansion == NULL ? error_wrap(err, "in %s", call->function->name)
                                        : STATUS_ERROR;
    }
    FunctionDef *own = ARENA_NEW(typer->arena, FunctionDef);
    *own = (FunctionDef){
        .name = arena_copy_text(typer->arena, call->function->name),
        .sees_nulls = true,
        .is_volatile = expr_is_volatile(call->body),
    };
    call->function = own;
    return STATUS_OK;
}

Status typing_bind_declared_call(const Typer *typer, const AstExpr *node, const Expr **arguments,
                                 BoundCall *call, Error *err)
{
    const FunctionDef *function = call->function;
    const DeclaredFunction *declared = function->declared;
    size_t count = declared->parameters.count;
    if (node->star || node->operands.count != count) {
        error_fill(err, ERROR_STATEMENT, node->span, "%s takes %zu argument%s%s", function->name,
                   count, count == 1 ? "" : "s",
                   function->kind == FUNCTION_PROCESSOR ? " after its stream" : "");
        return error_hint(err, "It is %s.", declared->declaration.signature);
    }
    for (size_t i = 0; i < count; i++) {
        const AstExpr *written = node->operands.items[i];
        Column parameter = declared->parameters.columns[i];
        TRY(typer_check(typer, written, &arguments[i], err));
        if (typing_convert_for_assignment(typer, written, type_copy(typer->arena, parameter.type),
                                          &arguments[i], err) != STATUS_OK)
            return error_wrap(err, "the argument %s of %s", parameter.name, function->name);
    }
    function_table_note_use(typer->functions, function);
    call->result = type_copy(typer->arena, declared->result);
    if (declared->body != NULL)
        return expand(typer, node, call, err);
    call->evaluate = declared->evaluate;
    call->aggregate = &declared->aggregate;
    call->state_types = &declared->state_type;
    call->state_count = function->kind == FUNCTION_AGGREGATE ? 1 : 0;
    return STATUS_OK;
}
