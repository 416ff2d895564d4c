/* Arithmetic as Java does it: integers wrap around, and doubles follow IEEE 754. */
#include <math.h>

#include "runtime/expr/step.h"
#include "runtime/expr/text_builder.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static Value fail_division(EvalContext *context)
{
    return eval_fail(context, "division by zero");
}

ALWAYS_INLINE Value compute_bigint(ExprKind kind, Value a, Value b, EvalContext *context)
{
    uint64_t left = (uint64_t)a.integer;
    uint64_t right = (uint64_t)b.integer;
    switch (kind) {
    case EXPR_ADD:
        return value_integer((int64_t)(left + right));
    case EXPR_SUBTRACT:
        return value_integer((int64_t)(left - right));
    case EXPR_MULTIPLY:
        return value_integer((int64_t)(left * right));
    default:
        if (b.integer == 0)
            return fail_division(context);
        /* The machine traps on INT64_MIN / -1. */
        if (b.integer == -1)
            return value_integer(kind == EXPR_DIVIDE ? (int64_t)(0 - left) : 0);
        return value_integer(kind == EXPR_DIVIDE ? a.integer / b.integer : a.integer % b.integer);
    }
}

ALWAYS_INLINE Value compute_int(ExprKind kind, Value a, Value b, EvalContext *context)
{
    Value result = compute_bigint(kind, a, b, context);
    result.integer = wrap_to_int(result.integer);
    return result;
}

ALWAYS_INLINE Value compute_double(ExprKind kind, Value a, Value b, EvalContext *context)
{
    (void)context;
    switch (kind) {
    case EXPR_ADD:
        return value_double(a.real + b.real);
    case EXPR_SUBTRACT:
        return value_double(a.real - b.real);
    case EXPR_MULTIPLY:
        return value_double(a.real * b.real);
    case EXPR_DIVIDE:
        return value_double(a.real / b.real);
    default:
        return value_double(fmod(a.real, b.real));
    }
}

/* Defines `name` for any two operands, and `name`_fused for a column and a constant. */
#define DEFINE_STEPS(name, compute, kind)                                                   \
    static Value name(const Eval *eval, const Value *row, EvalContext *context)             \
    {                                                                                       \
        Value a = step_operand(step_of(eval), 0, row, context);                             \
        Value b = step_operand(step_of(eval), 1, row, context);                             \
        return a.present && b.present ? compute(kind, a, b, context) : VALUE_NULL;          \
    }                                                                                       \
    static Value name##_fused(const Eval *eval, const Value *row, EvalContext *context)     \
    {                                                                                       \
        Value a = row[step_of(eval)->column];                                               \
        return a.present ? compute(kind, a, step_of(eval)->constant, context) : VALUE_NULL; \
    }

typedef struct StepPair {
    StepRun *general;
    StepRun *fused;
} StepPair;

/* Defines the table `type`_steps, by ExprKind. */
#define DEFINE_OPERATORS(type)                                        \
    DEFINE_STEPS(add_##type, compute_##type, EXPR_ADD)                \
    DEFINE_STEPS(subtract_##type, compute_##type, EXPR_SUBTRACT)      \
    DEFINE_STEPS(multiply_##type, compute_##type, EXPR_MULTIPLY)      \
    DEFINE_STEPS(divide_##type, compute_##type, EXPR_DIVIDE)          \
    DEFINE_STEPS(modulo_##type, compute_##type, EXPR_MODULO)          \
    static const StepPair type##_steps[] = {                          \
        [EXPR_ADD] = {add_##type, add_##type##_fused},                \
        [EXPR_SUBTRACT] = {subtract_##type, subtract_##type##_fused}, \
        [EXPR_MULTIPLY] = {multiply_##type, multiply_##type##_fused}, \
        [EXPR_DIVIDE] = {divide_##type, divide_##type##_fused},       \
        [EXPR_MODULO] = {modulo_##type, modulo_##type##_fused},       \
    }

DEFINE_OPERATORS(int);
DEFINE_OPERATORS(bigint);
DEFINE_OPERATORS(double);

static Value run_decimal(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Decimal a = {step_operand(step, 0, row, context), step_operand_type(step, 0)->scale};
    Decimal b = {step_operand(step, 1, row, context), step_operand_type(step, 1)->scale};
    if (!a.unscaled.present || !b.unscaled.present)
        return VALUE_NULL;

    switch (step->expr->kind) {
    case EXPR_ADD:
        return decimal_add(a, b, context->scratch);
    case EXPR_SUBTRACT:
        return decimal_subtract(a, b, context->scratch);
    case EXPR_MULTIPLY:
        return decimal_multiply(a, b, context->scratch);
    default:
        if (decimal_is_zero(b.unscaled))
            return fail_division(context);
        if (step->expr->kind == EXPR_DIVIDE)
            return decimal_divide(a, b, step->expr->type->scale, context->scratch);
        return decimal_remainder(a, b, context->scratch);
    }
}

static Value run_negate(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Value zero = value_integer(0);
    Value value = step_operand(step, 0, row, context);
    if (!value.present)
        return VALUE_NULL;

    switch (step->expr->type->kind) {
    case TYPE_INT:
        return compute_int(EXPR_SUBTRACT, zero, value, context);
    case TYPE_BIGINT:
        return compute_bigint(EXPR_SUBTRACT, zero, value, context);
    case TYPE_DOUBLE:
        return value_double(-value.real);
    default:
        return decimal_subtract((Decimal){zero, 0}, (Decimal){value, 0}, context->scratch);
    }
}

static Value run_join(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Value a = step_operand(step, 0, row, context);
    Value b = step_operand(step, 1, row, context);
    if (step->expr->kind == EXPR_ADD && (!a.present || !b.present))
        return VALUE_NULL;
    if (!a.present || a.length == 0)
        return b.present ? b : value_from_bytes(bytes_of(""));
    if (!b.present || b.length == 0)
        return a;

    size_t length = (size_t)a.length + b.length;
    if (length > TEXT_MOST_BYTES)
        return eval_fail(context, "the joined string would be longer than %d bytes",
                         TEXT_MOST_BYTES);
    if (!step_has_memory(context))
        return VALUE_NULL;
    char *joined = arena_allocate(context->scratch, length);
    memcpy(joined, a.data, a.length);
    memcpy(joined + a.length, b.data, b.length);
    return value_from_bytes((Bytes){joined, length});
}

static StepRun *choose_from(const StepPair *steps, Step *step)
{
    ExprKind kind = step->expr->kind;
    bool commutes = kind == EXPR_ADD || kind == EXPR_MULTIPLY;
    bool fused = step_fuse(step, 0, 1) || (commutes && step_fuse(step, 1, 0));
    return fused ? steps[kind].fused : steps[kind].general;
}

StepRun *step_choose_arithmetic(Step *step)
{
    if (step->expr->kind == EXPR_NEGATE)
        return run_negate;
    switch (step->expr->type->kind) {
    case TYPE_INT:
        return choose_from(int_steps, step);
    case TYPE_BIGINT:
        return choose_from(bigint_steps, step);
    case TYPE_DOUBLE:
        return choose_from(double_steps, step);
    case TYPE_DECIMAL:
        return run_decimal;
    default:
        return run_join;
    }
}
