/* aggregate_state.h: what the families of aggregate functions share. */
#pragma once

#include "planner/expr.h"

/* These set every value of the state. All bits zero is zero for every type of number, and empty for
 * an ARRAY or BYTES. */
void state_start_at_zero(const BoundCall *call, Value *state);
void state_start_at_null(const BoundCall *call, Value *state);

Value state_first_value(const BoundCall *call, const Value *state, EvalContext *context);

/* A copy of the array, in the scratch arena, with `removed` elements from `index` on replaced by
 * `added` of `items`. */
Value state_splice(Value array, size_t index, size_t removed, const Value *items, size_t added,
                   EvalContext *context);

/* A constant argument, which the parameter has promised. */
static inline int64_t state_constant(const BoundCall *call, size_t index)
{
    return call->arguments[index]->constant.integer;
}

/* Refuses a constant argument that is no count of elements to keep. */
Status state_require_count(const BoundCall *call, size_t index, Error *err);
