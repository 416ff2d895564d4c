/* aggregate_calls.h: the calls of one GROUP BY, taken together. Their state is that of each call,
 * one after another.
 *
 * Ownership: it lives in the arena of its operator, in whose name a failure is reported. */
#pragma once

#include "runtime/operators/operator.h"

typedef struct AggregateCalls {
    Operator *op;
    const BoundCall *all;
    size_t count;
    EvalList all_arguments;
    EvalList *arguments; /* Each call's part of those. */
} AggregateCalls;

/* `all` has as many calls as the operator's node. */
AggregateCalls aggregate_calls_new(Operator *op, const BoundCall *all);

static inline void aggregate_calls_evaluate(const AggregateCalls *calls, const Value *columns)
{
    operator_evaluate_list(calls->op, &calls->all_arguments, columns);
}

/* `arguments` are laid out as `all_arguments`. */
void aggregate_calls_start(const AggregateCalls *calls, Value *state);
void aggregate_calls_add(const AggregateCalls *calls, Value *state, const Value *arguments);
void aggregate_calls_remove(const AggregateCalls *calls, Value *state, const Value *arguments);
void aggregate_calls_merge(const AggregateCalls *calls, Value *state, const Value *later_state);
