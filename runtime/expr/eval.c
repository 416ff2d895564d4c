/* Compiling, constant folding, and the steps for leaves and calls. */
#include "base/check.h"
#include "runtime/expr/step.h"

enum {
    STACK_ARGUMENTS = 8,
    /* Nested lambdas multiply their work, and their results may hold one value many times over. A
     * step is a call, or an item or so many bytes of a result. */
    MOST_LAMBDA_STEPS = 20000000,
    BYTES_PER_LAMBDA_STEP = 16,
};

/* The row for an expression that reads no column. */
static const Value no_row[1];

static Value run_constant(const Eval *eval, const Value *row, EvalContext *context)
{
    (void)row;
    (void)context;
    return step_of(eval)->constant;
}

static Value run_column(const Eval *eval, const Value *row, EvalContext *context)
{
    (void)context;
    return row[step_of(eval)->column];
}

static inline Value evaluate_call(const Eval *eval, const Value *row, bool has_body,
                                  EvalContext *context)
{
    const Step *step = step_of(eval);
    const BoundCall *call = step->expr->call;
    Value on_stack[STACK_ARGUMENTS];
    Value *arguments = on_stack;
    if (step->operand_count > STACK_ARGUMENTS)
        arguments = arena_allocate(context->scratch, step->operand_count * sizeof *arguments);

    for (size_t i = 0; i < step->operand_count; i++) {
        arguments[i] = step_operand(step, i, row, context);
        if (!arguments[i].present && !call->function->sees_nulls)
            return VALUE_NULL;
    }
    if (!step_has_memory(context))
        return VALUE_NULL;
    return has_body ? eval_run(step->detail, arguments, context)
                    : call->evaluate(call, arguments, context);
}

static inline Value contain_call(const Eval *eval, const Value *row, bool has_body,
                                 EvalContext *context)
{
    if (context->failed && !context->contained)
        return VALUE_NULL;
    Value result = evaluate_call(eval, row, has_body, context);
    if (!context->failed || context->contained)
        return result;
    context->contained = true;
    return VALUE_NULL;
}

static Value run_call(const Eval *eval, const Value *row, EvalContext *context)
{
    return contain_call(eval, row, false, context);
}

static Value run_sql_function(const Eval *eval, const Value *row, EvalContext *context)
{
    return contain_call(eval, row, true, context);
}

static bool take_lambda_steps(EvalContext *context, size_t count)
{
    context->lambda_steps += count;
    if (context->lambda_steps <= MOST_LAMBDA_STEPS)
        return true;
    eval_fail(context, "the lambdas take more than %d steps for one row", MOST_LAMBDA_STEPS);
    return false;
}

static bool charge_for_value(const Type *type, Value value, EvalContext *context)
{
    if (!value.present || (type->levels_inside == 0 && value.length == 0))
        return true;
    if (type->levels_inside == 0)
        return take_lambda_steps(context, value.length / BYTES_PER_LAMBDA_STEP);
    size_t count = type->kind == TYPE_MAP ? 2 * (size_t)value.length : value.length;
    bool is_affordable = take_lambda_steps(context, count);
    for (size_t i = 0; is_affordable && i < count; i++)
        is_affordable = charge_for_value(value_item_type(type, i), value.items[i], context);
    return is_affordable;
}

static Value run_call_with_lambda(const Eval *eval, const Value *row, EvalContext *context)
{
    const Expr *call = step_of(eval)->expr;
    bool is_outermost = call->operands[call->operand_count - 1]->slot == 0;
    if (is_outermost)
        context->lambda_steps = 0;
    Value result = run_call(eval, row, context);
    if (charge_for_value(call->type, result, context))
        return result;
    context->contained = true;
    return VALUE_NULL;
}

static bool takes_lambda(const Expr *call)
{
    return call->operand_count > 0 && call->operands[call->operand_count - 1]->kind == EXPR_LAMBDA;
}

static Value run_variable(const Eval *eval, const Value *row, EvalContext *context)
{
    (void)row;
    return context->variables[step_of(eval)->expr->slot];
}

/* What the value of a lambda points to. */
typedef struct Closure {
    const Step *lambda;
    const Value *row;
} Closure;

static Value run_lambda(const Eval *eval, const Value *row, EvalContext *context)
{
    Closure *closure = arena_allocate(context->scratch, sizeof *closure);
    *closure = (Closure){step_of(eval), row};
    return (Value){.data = (const char *)closure, .present = true};
}

Value eval_call_lambda(Value lambda, const Value *parameters, size_t count, EvalContext *context)
{
    const Closure *closure = (const Closure *)lambda.data;
    const Expr *expr = closure->lambda->expr;
    if (!take_lambda_steps(context, 1) || !step_has_memory(context))
        return VALUE_NULL;
    memcpy(&context->variables[expr->slot], parameters, count * sizeof *parameters);
    return step_operand(closure->lambda, 0, closure->row, context);
}

/* As in ksqlDB, this makes the whole call NULL, rather than one element. */
static Value run_lambda_arithmetic(const Eval *eval, const Value *row, EvalContext *context)
{
    Value result = step_operand(step_of(eval), 0, row, context);
    return result.present ? result : eval_fail(context, "the arithmetic in a lambda met a NULL");
}

static StepRun *become_constant(Step *step, Value value)
{
    step->is_constant = true;
    step->constant = value;
    return run_constant;
}

static StepRun *choose_call(Step *step, Arena *arena)
{
    const Expr *body = step->expr->call->body;
    if (body == NULL)
        return takes_lambda(step->expr) ? run_call_with_lambda : run_call;
    step->detail = eval_compile(body, arena);
    return run_sql_function;
}

static StepRun *choose(Step *step, Arena *arena)
{
    switch (step->expr->kind) {
    case EXPR_CONSTANT:
        return become_constant(step, step->expr->constant);
    case EXPR_COLUMN:
        step->is_column = true;
        step->column = step->expr->column;
        return run_column;
    case EXPR_CAST:
        return step_choose_cast(step, arena);
    case EXPR_CALL:
        return choose_call(step, arena);
    case EXPR_LAMBDA:
        return run_lambda;
    case EXPR_VARIABLE:
        return run_variable;
    case EXPR_NEGATE:
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
    case EXPR_MODULO:
    case EXPR_CONCAT:
        return step_choose_arithmetic(step);
    case EXPR_COMPARE:
    case EXPR_BETWEEN:
    case EXPR_IN:
    case EXPR_IS_DISTINCT:
    case EXPR_IS_NULL:
    case EXPR_NOT:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_SEARCHED_CASE:
    case EXPR_SIMPLE_CASE:
        return step_choose_condition(step, arena);
    case EXPR_LIKE:
        return step_choose_like(step);
    case EXPR_ELEMENT:
    case EXPR_LOOKUP:
    case EXPR_FIELD:
    case EXPR_ARRAY:
    case EXPR_MAP:
    case EXPR_STRUCT:
        return step_choose_collection(step);
    }
    UNREACHABLE();
}

static bool can_fold(const Step *step)
{
    if (step->is_constant || step->is_column || step->expr->kind == EXPR_VARIABLE ||
        (step->expr->kind == EXPR_CALL && step->expr->call->function->is_volatile))
        return false;
    for (size_t i = 0; i < step->operand_count; i++) {
        if (!step->operands[i]->is_constant)
            return false;
    }
    return true;
}

/* A step that fails is left as it is, to fail for the rows that reach it. */
static void fold(Step *step, Arena *arena)
{
    EvalContext context = {.scratch = arena};
    Value value = eval_run(&step->eval, no_row, &context);
    if (!context.failed)
        step->eval.run = become_constant(step, value);
}

static Step *new_step(const Expr *expr, size_t operand_count, Arena *arena)
{
    Step *step = arena_allocate_zeroed(arena, 1, sizeof *step + operand_count * sizeof step);
    step->expr = expr;
    step->operand_count = operand_count;
    return step;
}

/* `in_lambda` does not reach into a call's arguments or IS NULL, which have a use for a NULL. */
static const Step *compile(const Expr *expr, bool in_lambda, Arena *arena)
{
    ExprKind kind = expr->kind;
    if (kind == EXPR_CAST && cast_changes_nothing(expr->operands[0]->type, expr->type))
        return compile(expr->operands[0], in_lambda, arena);

    Step *step = new_step(expr, expr->operand_count, arena);
    bool operands_in_lambda =
        kind == EXPR_LAMBDA || (in_lambda && kind != EXPR_CALL && kind != EXPR_IS_NULL);
    for (size_t i = 0; i < expr->operand_count; i++)
        step->operands[i] = compile(expr->operands[i], operands_in_lambda, arena);
    step->eval.run = choose(step, arena);
    if (can_fold(step))
        fold(step, arena);
    if (!in_lambda || kind < EXPR_NEGATE || kind > EXPR_MODULO)
        return step;
    Step *guard = new_step(expr, 1, arena);
    guard->operands[0] = step;
    guard->eval.run = run_lambda_arithmetic;
    return guard;
}

const Eval *eval_compile(const Expr *expr, Arena *arena)
{
    return &compile(expr, false, arena)->eval;
}

Status eval_constant(const Expr *expr, Arena *arena, Value *value, Error *err)
{
    CHECK(!expr_reads_columns(expr));
    EvalContext context = {.scratch = arena};
    *value = eval_run(eval_compile(expr, arena), no_row, &context);
    if (!context.failed)
        return STATUS_OK;
    *err = context.error;
    err->kind = ERROR_STATEMENT;
    return STATUS_ERROR;
}
