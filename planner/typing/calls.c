/* Function calls: choosing an overload and converting the arguments to it. */
#include "base/check.h"
#include "base/clock.h"
#include "planner/typing/internal.h"

/* An overload being tried. A lambda is checked only once one is chosen, since that gives the types
 * of its parameters; until then its argument is NULL. */
typedef struct Candidate {
    const FunctionOverload *overload;
    const FunctionParameter **parameters; /* For each argument. */
    PatternMatch match;
} Candidate;

/* The parameter that takes each argument, or false if their number does not suit. */
static bool pair_arguments(Candidate *candidate, size_t argument_count)
{
    const FunctionOverload *overload = candidate->overload;
    size_t parameter_count = function_parameter_count(overload);
    if (argument_count + 1 < parameter_count)
        return false;

    size_t paired = 0;
    for (size_t i = 0; i < parameter_count; i++) {
        size_t taken = overload->parameters[i].variadic ? argument_count + 1 - parameter_count : 1;
        if (paired + taken > argument_count)
            return false;
        for (; taken > 0; taken--)
            candidate->parameters[paired++] = &overload->parameters[i];
    }
    return paired == argument_count;
}

static bool fits(PatternMatch *match, const char *pattern, const AstExpr *written,
                 const Expr *argument)
{
    if (argument == NULL)
        return pattern_lambda_arity(pattern) == written->field_names.count;
    if (pattern_lambda_arity(pattern) > 0)
        return false;
    if (pattern_accepts(match, pattern, argument->type))
        return true;
    /* The literal stands in for a time, though only if no overload takes it as text. */
    const Type *type = strlen(pattern) > 1 ? pattern_type(match, pattern, NULL) : NULL;
    match->cost += FUNCTION_MAX_PARAMETERS;
    return is_string_literal(argument) && type != NULL && is_temporal(type);
}

static bool try_overload(Arena *arena, const FunctionOverload *overload, const AstExpr *node,
                         const BoundCall *call, Candidate *candidate)
{
    *candidate = (Candidate){
        .overload = overload,
        .parameters = ARENA_ARRAY(arena, const FunctionParameter *, call->argument_count),
        .match = {.arena = arena},
    };
    if (!pair_arguments(candidate, call->argument_count))
        return false;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (!fits(&candidate->match, candidate->parameters[i]->type, node->operands.items[i],
                  call->arguments[i]))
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
        if (call->arguments[i] != NULL)
            type_print(&text, call->arguments[i]->type);
        else
            buffer_append_format(&text, "a lambda of %zu",
                                 node->operands.items[i]->field_names.count);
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
        if (try_overload(arena, each, node, call, &candidate) &&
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

static Status check_time_unit(const Typer *typer, const AstExpr *node, const Expr **expr,
                              Error *err)
{
    static const struct {
        const char *plural;
        int64_t ms;
    } units[] = {{"MILLISECONDS", 1},
                 {"SECONDS", SECOND_MS},
                 {"MINUTES", MINUTE_MS},
                 {"HOURS", HOUR_MS},
                 {"DAYS", DAY_MS}};
    bool is_word = node->kind == AST_COLUMN && node->qualifier.text == NULL;
    for (size_t i = 0; is_word && i < COUNT_OF(units); i++) {
        size_t length = strlen(node->name.text);
        if (length + 1 >= strlen(units[i].plural) &&
            strncmp(node->name.text, units[i].plural, length) == 0) {
            *expr =
                expr_constant(typer->arena, type_simple(TYPE_BIGINT), value_integer(units[i].ms));
            return STATUS_OK;
        }
    }
    error_fill(err, ERROR_STATEMENT, node->span, "a unit of time is expected here");
    return error_hint(err, "Write MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS, without quotes.");
}

static Status check_arguments(const Typer *typer, const AstExpr *node, const FunctionDef *function,
                              const Expr **arguments, Error *err)
{
    const char *first_pattern = function->overloads[0].parameters[0].type;
    bool starts_with_unit = first_pattern != NULL && strcmp(first_pattern, FUNCTION_TIME_UNIT) == 0;
    for (size_t i = 0; i < node->operands.count; i++) {
        const AstExpr *written = node->operands.items[i];
        if (i == 0 && starts_with_unit)
            TRY(check_time_unit(typer, written, &arguments[i], err));
        else if (written->kind != AST_LAMBDA)
            TRY(typer_check(typer, written, &arguments[i], err));
    }
    return STATUS_OK;
}

static Status settle_argument(const Typer *typer, const AstExpr *node, Candidate *chosen,
                              size_t index, const Expr **argument, Error *err)
{
    const AstExpr *written = node->operands.items[index];
    const FunctionParameter *parameter = chosen->parameters[index];
    if (*argument == NULL)
        return typing_check_lambda(typer, written, &chosen->match, parameter->type, argument, err);
    const Type *type;
    TRY(settle_type(chosen, parameter->type, (*argument)->type, written->span, &type, err));
    TRY(typing_convert(typer, written->span, type, argument, err));
    if (parameter->constant &&
        ((*argument)->kind != EXPR_CONSTANT || !(*argument)->constant.present))
        return error_at(err, written->span, "the argument %s of %s must be a literal, and not NULL",
                        parameter->name, node->name.text);
    return STATUS_OK;
}

/* The state is the count, and the number of the set that has the values. */
static void settle_distinct(Arena *arena, BoundCall *call)
{
    const Type **types = ARENA_ARRAY(arena, const Type *, 2);
    types[0] = types[1] = type_simple(TYPE_BIGINT);
    call->is_distinct = true;
    call->state_types = types;
    call->state_count = 2;
}

Status typer_bind_call(const Typer *typer, const AstExpr *node, BoundCall *call, Error *err)
{
    CHECK(node->kind == AST_CALL);
    const Expr **arguments = ARENA_ARRAY(typer->arena, const Expr *, node->operands.count);
    *call = (BoundCall){.arguments = arguments, .argument_count = node->operands.count};
    TRY(function_table_require(typer->functions, node->name.text, node->name.span, &call->function,
                               err));
    if (node->distinct && strcmp(call->function->name, "COUNT") != 0) {
        error_fill(err, ERROR_STATEMENT, node->span, "weir does not support DISTINCT in %s",
                   call->function->name);
        return error_hint(err, "Only COUNT takes it. For the values themselves, use COLLECT_SET.");
    }
    if (call->function->declared != NULL)
        return typing_bind_declared_call(typer, node, arguments, call, err);
    TRY(check_arguments(typer, node, call->function, arguments, err));
    if (call->function->read_limit != NULL)
        call->limit = call->function->read_limit(typer->functions);

    Candidate chosen;
    TRY(choose_overload(typer->arena, node, call, &chosen, err));
    for (size_t i = 0; i < call->argument_count; i++)
        TRY(settle_argument(typer, node, &chosen, i, &arguments[i], err));

    const FunctionOverload *overload = chosen.overload;
    call->evaluate = overload->evaluate;
    call->aggregate = overload->aggregate;
    TRY(settle_type(&chosen, overload->result, NULL, node->span, &call->result, err));
    if (node->distinct)
        settle_distinct(typer->arena, call);
    else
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
    if (typer_is_call_of_kind(typer, node, FUNCTION_PROCESSOR)) {
        error_fill(err, ERROR_STATEMENT, node->span, "the processor %s cannot be used in %s",
                   node->name.text, typer->clause);
        return error_hint(err, "Write FROM %s(stream, ...).", node->name.text);
    }

    BoundCall *call = ARENA_NEW(typer->arena, BoundCall);
    TRY(typer_bind_call(typer, node, call, err));
    Expr *result =
        expr_new(typer->arena, EXPR_CALL, call->result, call->arguments, call->argument_count);
    result->call = call;
    *expr = result;
    return STATUS_OK;
}
