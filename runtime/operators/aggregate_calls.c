#include "runtime/operators/aggregate_calls.h"

AggregateCalls aggregate_calls_new(Operator *op, const BoundCall *all)
{
    Arena *arena = &op->context->arena;
    size_t count = op->node->aggregate.call_count;
    size_t argument_count = 0;
    for (size_t i = 0; i < count; i++)
        argument_count += all[i].argument_count;
    const Expr **expressions = ARENA_ARRAY(arena, const Expr *, argument_count);
    for (size_t i = 0, next = 0; i < count; i++) {
        for (size_t argument = 0; argument < all[i].argument_count; argument++)
            expressions[next++] = all[i].arguments[argument];
    }

    AggregateCalls calls = {
        .op = op,
        .all = all,
        .count = count,
        .all_arguments = eval_list_compile(expressions, argument_count, arena),
        .arguments = ARENA_ARRAY(arena, EvalList, count),
    };
    for (size_t i = 0, first = 0; i < count; first += all[i++].argument_count)
        calls.arguments[i] = eval_list_part(&calls.all_arguments, first, all[i].argument_count);
    return calls;
}

void aggregate_calls_start(const AggregateCalls *calls, Value *state)
{
    for (const BoundCall *call = calls->all; call < calls->all + calls->count; call++) {
        call->aggregate->start(call, state);
        state += call->state_count;
    }
}

static inline void take_step(Operator *op, AggregateStep *step, const BoundCall *call, Value *state,
                             const Value *values)
{
    EvalContext *eval = &op->context->eval;
    step(call, state, values, eval);
    if (__builtin_expect(eval->failed, false))
        operator_report_failure(op, NULL, NULL);
}

static inline void apply_arguments(const AggregateCalls *calls, Value *state, const Value *values,
                                   bool retracts)
{
    for (const BoundCall *call = calls->all, *end = call + calls->count; call < end; call++) {
        take_step(calls->op, retracts ? call->aggregate->remove : call->aggregate->add, call, state,
                  values);
        state += call->state_count;
        values += call->argument_count;
    }
}

void aggregate_calls_add(const AggregateCalls *calls, Value *state, const Value *arguments)
{
    apply_arguments(calls, state, arguments, false);
}

void aggregate_calls_remove(const AggregateCalls *calls, Value *state, const Value *arguments)
{
    apply_arguments(calls, state, arguments, true);
}

void aggregate_calls_merge(const AggregateCalls *calls, Value *state, const Value *later_state)
{
    for (const BoundCall *call = calls->all, *end = call + calls->count; call < end; call++) {
        take_step(calls->op, call->aggregate->merge, call, state, later_state);
        state += call->state_count;
        later_state += call->state_count;
    }
}
