/* Function calls: choosing an overload and converting the arguments to it. */
#include "base/check.h"
#include "planner/typing/internal.h"
#include "planner/typing/patterns.h"

/* The parameter that takes each argument, or false if their number does not suit. */
static bool pair_arguments(const FunctionOverload *overload, size_t argument_count,
                           const char **patterns)
{
    size_t parameter_count = function_parameter_count(overload);
    if (argument_count + 1 < parameter_count)
        return false;

    size_t paired = 0;
    for (size_t i = 0; i < parameter_count; i++) {
        size_t taken = overload->parameters[i].variadic ? argument_count + 1 - parameter_count : 1;
        if (paired + taken > argument_count)
            return false;
        for (; taken > 0; taken--)
            patterns[paired++] = overload->parameters[i].type;
    }
    return paired == argument_count;
}

typedef struct Candidate {
    const FunctionOverload *overload;
    const char **patterns; /* For each argument. */
    PatternMatch match;
} Candidate;

static bool try_overload(Arena *arena, const FunctionOverload *overload, const BoundCall *call,
                         Candidate *candidate)
{
    *candidate = (Candidate){
        .overload = overload,
        .patterns = ARENA_ARRAY(arena, const char *, call->argument_count),
        .match = {.arena = arena},
    };
    if (!pair_arguments(overload, call->argument_count, candidate->patterns))
        return false;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (!pattern_accepts(&candidate->match, candidate->patterns[i], call->arguments[i]->type))
            return false;
    }
    return true;
}

static void explain_mismatch(const AstExpr *node, const BoundCall *call, Error *err)
{
    const FunctionDef *function = call->function;
    Buffer text = {0};
    buffer_append_format(&text, "%s does not take (%s", function->name, node->star ? "*" : "");
    for (size_t i = 0; i < call->argument_count; i++) {
        buffer_append_text(&text, i > 0 ? ", " : "");
        type_print(&text, call->arguments[i]->type);
    }
    buffer_append_text(&text, "); its forms are ");
    for (const FunctionOverload *each = function->overloads; each->result != NULL; each++) {
        buffer_append_text(&text, each != function->overloads ? ", " : "");
        function_print_overload(&text, function, each);
    }
    error_fill(err, ERROR_STATEMENT, node->span, "%s", buffer_text(&text));
    buffer_free(&text);
}

static Status choose_overload(Arena *arena, const AstExpr *node, const BoundCall *call,
                              Candidate *best, Error *err)
{
    best->overload = NULL;
    for (const FunctionOverload *each = call->function->overloads; each->result != NULL; each++) {
        Candidate candidate;
        if (try_overload(arena, each, call, &candidate) &&
            (best->overload == NULL || candidate.match.cost < best->match.cost))
            *best = candidate;
    }
    if (best->overload == NULL || (node->star && call->function->kind != FUNCTION_AGGREGATE)) {
        explain_mismatch(node, call, err);
        return STATUS_ERROR;
    }
    return STATUS_OK;
}

static Status settle_type(const Candidate *chosen, const char *pattern, const Type *given,
                          Span span, const Type **type, Error *err)
{
    *type = pattern_type(&chosen->match, pattern, given);
    if (*type != NULL)
        return STATUS_OK;
    (void)typing_require_known_type(span, type_simple(TYPE_NULL), "an argument", err);
    return STATUS_ERROR;
}

static Status settle_state(Arena *arena, const Candidate *chosen, Span span, BoundCall *call,
                           Error *err)
{
    const char *const *patterns = chosen->overload->state;
    const Type **types = ARENA_ARRAY(arena, const Type *, FUNCTION_MAX_STATE_VALUES);
    size_t count = 0;
    for (; count < FUNCTION_MAX_STATE_VALUES && patterns[count] != NULL; count++)
        TRY(settle_type(chosen, patterns[count], NULL, span, &types[count], err));
    call->state_types = types;
    call->state_count = count;
    return STATUS_OK;
}

Status typer_bind_call(const Typer *typer, const AstExpr *node, BoundCall *call, Error *err)
{
    CHECK(node->kind == AST_CALL);
    *call = (BoundCall){.argument_count = node->operands.count};
    TRY(function_table_require(typer->functions, node->name.text, node->name.span, &call->function,
                               err));
    const Expr **arguments;
    TRY(typing_check_operands(typer, node, &arguments, err));
    call->arguments = arguments;

    Candidate chosen;
    TRY(choose_overload(typer->arena, node, call, &chosen, err));
    for (size_t i = 0; i < call->argument_count; i++) {
        Span span = node->operands.items[i]->span;
        const Type *type;
        TRY(settle_type(&chosen, chosen.patterns[i], arguments[i]->type, span, &type, err));
        TRY(typing_convert(typer, span, type, &arguments[i], err));
    }

    const FunctionOverload *overload = chosen.overload;
    call->evaluate = overload->evaluate;
    call->aggregate = overload->aggregate;
    TRY(settle_type(&chosen, overload->result, NULL, node->span, &call->result, err));
    TRY(settle_state(typer->arena, &chosen, node->span, call, err));
    if (overload->refine != NULL && overload->refine(call, typer->arena, err) != STATUS_OK) {
        err->span = node->span;
        return STATUS_ERROR;
    }
    return STATUS_OK;
}

bool typer_is_call_of_kind(const Typer *typer, const AstExpr *node, FunctionKind kind)
{
    if (node->kind != AST_CALL)
        return false;
    const FunctionDef *function = function_table_find(typer->functions, node->name.text);
    return function != NULL && function->kind == kind;
}

Status typing_check_call(const Typer *typer, const AstExpr *node, const Expr **expr, Error *err)
{
    if (typer_is_call_of_kind(typer, node, FUNCTION_AGGREGATE)) {
        error_fill(err, ERROR_STATEMENT, node->span, "the aggregate %s cannot be used in %s",
                   node->name.text, typer->clause);
        return error_hint(err, "Aggregates go in the SELECT or HAVING of a query with GROUP BY.");
    }
    if (typer_is_call_of_kind(typer, node, FUNCTION_TABLE)) {
        error_fill(err, ERROR_STATEMENT, node->span, "the table function %s cannot be used in %s",
                   node->name.text, typer->clause);
        return error_hint(err, "Table functions go in the SELECT of a query on a stream.");
    }

    BoundCall *call = ARENA_NEW(typer->arena, BoundCall);
    TRY(typer_bind_call(typer, node, call, err));
    Expr *result =
        expr_new(typer->arena, EXPR_CALL, call->result, call->arguments, call->argument_count);
    result->call = call;
    *expr = result;
    return STATUS_OK;
}
