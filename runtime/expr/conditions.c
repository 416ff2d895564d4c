/* Comparisons, logic and CASE. */
#include <math.h>

#include "runtime/expr/step.h"
#include "runtime/functions/value_list.h"

enum {
    SHORT_IN_LIST = 8 /* Up to this many constants are searched faster than they are hashed. */
};

/* Which ORDER_ holds between two present values. None does for a NaN. */
typedef unsigned Order(const Type *type, Value a, Value b);

static unsigned order_integers(const Type *type, Value a, Value b)
{
    (void)type;
    return 1U << ((a.integer >= b.integer) + (a.integer > b.integer));
}

static unsigned order_doubles(const Type *type, Value a, Value b)
{
    (void)type;
    return (a.real < b.real) * ORDER_LESS | (a.real == b.real) * ORDER_EQUAL |
           (a.real > b.real) * ORDER_GREATER;
}

static unsigned order_values(const Type *type, Value a, Value b)
{
    return order_integers(type, value_integer(value_compare(type, a, b)), value_integer(0));
}

static unsigned order_decimals(const Type *type, Value a, Value b)
{
    return a.length == 0 && b.length == 0 ? order_integers(type, a, b) : order_values(type, a, b);
}

/* These two serve where only equality matters. */

static unsigned match_bytes(const Type *type, Value a, Value b)
{
    (void)type;
    return bytes_equal(value_bytes(a), value_bytes(b)) ? ORDER_EQUAL : ORDER_LESS | ORDER_GREATER;
}

static unsigned match_values(const Type *type, Value a, Value b)
{
    return value_equal(type, a, b) ? ORDER_EQUAL : ORDER_LESS | ORDER_GREATER;
}

/* How to compare values of one type. */
typedef struct Comparer {
    Order *order;
    StepRun *general;
    StepRun *fused; /* For a column and a constant. */
} Comparer;

/* Defines `order`_comparer, with the order inlined in its steps. */
#define DEFINE_COMPARER(order)                                                                    \
    static Value order##_general(const Eval *eval, const Value *row, EvalContext *context)        \
    {                                                                                             \
        const Step *step = step_of(eval);                                                         \
        Value a = step_operand(step, 0, row, context);                                            \
        Value b = step_operand(step, 1, row, context);                                            \
        return value_boolean(a.present && b.present &&                                            \
                             (order(step_operand_type(step, 0), a, b) & step->orders) != 0);      \
    }                                                                                             \
    static Value order##_fused(const Eval *eval, const Value *row, EvalContext *context)          \
    {                                                                                             \
        (void)context;                                                                            \
        const Step *step = step_of(eval);                                                         \
        Value a = row[step->column];                                                              \
        return value_boolean(a.present && (order(step_operand_type(step, 0), a, step->constant) & \
                                           step->orders) != 0);                                   \
    }                                                                                             \
    static const Comparer order##_comparer = {order, order##_general, order##_fused}

DEFINE_COMPARER(order_integers);
DEFINE_COMPARER(order_doubles);
DEFINE_COMPARER(order_decimals);
DEFINE_COMPARER(order_values);
DEFINE_COMPARER(match_bytes);
DEFINE_COMPARER(match_values);

static const Comparer *comparer_for(const Type *type, bool needs_order)
{
    switch (type->kind) {
    case TYPE_DOUBLE:
        return &order_doubles_comparer;
    case TYPE_DECIMAL:
        return &order_decimals_comparer;
    case TYPE_STRING:
    case TYPE_BYTES:
        return needs_order ? &order_values_comparer : &match_bytes_comparer;
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return &match_values_comparer;
    default:
        return &order_integers_comparer;
    }
}

/* The same comparison with its sides exchanged. */
static unsigned mirror(unsigned orders)
{
    return (orders & ORDER_EQUAL) | (orders & ORDER_LESS ? ORDER_GREATER : 0) |
           (orders & ORDER_GREATER ? ORDER_LESS : 0);
}

static StepRun *choose_comparison(Step *step)
{
    unsigned orders = step->expr->orders;
    const Comparer *comparer = comparer_for(step_operand_type(step, 0), mirror(orders) != orders);
    step->orders = orders;
    if (step_fuse(step, 0, 1))
        return comparer->fused;
    if (!step_fuse(step, 1, 0))
        return comparer->general;
    step->orders = mirror(orders);
    return comparer->fused;
}

/* Whether `subject`, the value of the first operand, is in one of `orders` with `other`. */
static bool stands(const Step *step, Value subject, unsigned orders, Value other)
{
    const Comparer *comparer = step->detail;
    return subject.present && other.present &&
           (comparer->order(step_operand_type(step, 0), subject, other) & orders) != 0;
}

static Value run_between(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Value subject = step_operand(step, 0, row, context);
    return value_boolean(
        stands(step, subject, ORDER_GREATER | ORDER_EQUAL, step_operand(step, 1, row, context)) &&
        stands(step, subject, ORDER_LESS | ORDER_EQUAL, step_operand(step, 2, row, context)));
}

static Value run_in(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Value subject = step_operand(step, 0, row, context);
    for (size_t i = 1; i < step->operand_count; i++) {
        if (stands(step, subject, ORDER_EQUAL, step_operand(step, i, row, context)))
            return value_boolean(true);
    }
    return value_boolean(false);
}

/* Equal doubles must be the same value, which -0.0 and 0.0 are not. */
static Value without_negative_zero(const Type *type, Value value)
{
    return type->kind == TYPE_DOUBLE && value.real == 0 ? value_double(0) : value;
}

static Value run_in_set(const Eval *eval, const Value *row, EvalContext *context)
{
    const DistinctList *set = step_of(eval)->detail;
    Value subject = step_operand(step_of(eval), 0, row, context);
    return value_boolean(subject.present &&
                         distinct_list_has(set, without_negative_zero(set->type, subject)));
}

static bool is_long_constant_list(const Step *step)
{
    for (size_t i = 1; i < step->operand_count; i++) {
        if (!step->operands[i]->is_constant)
            return false;
    }
    return step->operand_count - 1 > SHORT_IN_LIST;
}

/* NULL and NaN are left out, since they equal nothing. */
static StepRun *choose_in_set(Step *step, Arena *arena)
{
    const Type *type = step_operand_type(step, 0);
    DistinctList *set = ARENA_NEW(arena, DistinctList);
    *set = distinct_list_new(arena, type, step->operand_count - 1);
    for (size_t i = 1; i < step->operand_count; i++) {
        Value member = step->operands[i]->constant;
        if (member.present && (type->kind != TYPE_DOUBLE || !isnan(member.real)))
            distinct_list_add(set, without_negative_zero(type, member));
    }
    step->detail = set;
    return run_in_set;
}

static Value run_is_distinct(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Value a = step_operand(step, 0, row, context);
    Value b = step_operand(step, 1, row, context);
    return value_boolean(!stands(step, a, ORDER_EQUAL, b) &&
                         !value_equal(step_operand_type(step, 0), a, b));
}

static Value run_simple_case(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    size_t otherwise = step->operand_count - 1;
    Value subject = step_operand(step, 0, row, context);
    for (size_t i = 1; i < otherwise; i += 2) {
        if (stands(step, subject, ORDER_EQUAL, step_operand(step, i, row, context)))
            return step_operand(step, i + 1, row, context);
    }
    return step_operand(step, otherwise, row, context);
}

static bool has_truth(Value value, bool truth)
{
    return value.present && (value.integer != 0) == truth;
}

static Value run_searched_case(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    size_t otherwise = step->operand_count - 1;
    for (size_t i = 0; i < otherwise; i += 2) {
        if (has_truth(step_operand(step, i, row, context), true))
            return step_operand(step, i + 1, row, context);
    }
    return step_operand(step, otherwise, row, context);
}

static Value run_is_null(const Eval *eval, const Value *row, EvalContext *context)
{
    return value_boolean(!step_operand(step_of(eval), 0, row, context).present);
}

static Value run_not(const Eval *eval, const Value *row, EvalContext *context)
{
    Value value = step_operand(step_of(eval), 0, row, context);
    return value.present ? value_boolean(value.integer == 0) : VALUE_NULL;
}

/* Either operand settles the result by being `decisive`, even if the other is NULL. */
static inline Value connect(const Step *step, bool decisive, const Value *row, EvalContext *context)
{
    Value a = step_operand(step, 0, row, context);
    if (has_truth(a, decisive))
        return a;
    Value b = step_operand(step, 1, row, context);
    return a.present || has_truth(b, decisive) ? b : VALUE_NULL;
}

static Value run_and(const Eval *eval, const Value *row, EvalContext *context)
{
    return connect(step_of(eval), false, row, context);
}

static Value run_or(const Eval *eval, const Value *row, EvalContext *context)
{
    return connect(step_of(eval), true, row, context);
}

/* AND or OR of more than two operands. */
static Value run_chain(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    bool decisive = step->expr->kind == EXPR_OR;
    Value result = value_boolean(!decisive);
    for (size_t i = 0; i < step->operand_count; i++) {
        Value value = step_operand(step, i, row, context);
        if (has_truth(value, decisive))
            return value;
        if (!value.present)
            result = VALUE_NULL;
    }
    return result;
}

StepRun *step_choose_condition(Step *step, Arena *arena)
{
    static StepRun *const steps[] = {
        [EXPR_BETWEEN] = run_between,
        [EXPR_IN] = run_in,
        [EXPR_IS_DISTINCT] = run_is_distinct,
        [EXPR_IS_NULL] = run_is_null,
        [EXPR_NOT] = run_not,
        [EXPR_AND] = run_and,
        [EXPR_OR] = run_or,
        [EXPR_SEARCHED_CASE] = run_searched_case,
        [EXPR_SIMPLE_CASE] = run_simple_case,
    };
    ExprKind kind = step->expr->kind;
    if (kind == EXPR_COMPARE)
        return choose_comparison(step);
    if (kind == EXPR_IN && is_long_constant_list(step))
        return choose_in_set(step, arena);
    if ((kind == EXPR_AND || kind == EXPR_OR) && step->operand_count > 2)
        return run_chain;
    step->detail = comparer_for(step_operand_type(step, 0), kind == EXPR_BETWEEN);
    return steps[kind];
}
