#include "runtime/functions/aggregate_state.h"

void state_start_at_zero(const BoundCall *call, Value *state)
{
    for (size_t i = 0; i < call->state_count; i++)
        state[i] = value_integer(0);
}

void state_start_at_null(const BoundCall *call, Value *state)
{
    for (size_t i = 0; i < call->state_count; i++)
        state[i] = VALUE_NULL;
}

Value state_first_value(const BoundCall *call, const Value *state, EvalContext *context)
{
    (void)call;
    (void)context;
    return state[0];
}

Value state_splice(Value array, size_t index, size_t removed, const Value *items, size_t added,
                   EvalContext *context)
{
    Value *spliced =
        arena_allocate(context->scratch, (array.length - removed + added) * sizeof *spliced);
    size_t count = 0;
    for (size_t i = 0; i < index; i++)
        spliced[count++] = array.items[i];
    for (size_t i = 0; i < added; i++)
        spliced[count++] = items[i];
    for (size_t i = index + removed; i < array.length; i++)
        spliced[count++] = array.items[i];
    return value_from_items(spliced, count);
}

Status state_require_count(const BoundCall *call, size_t index, Error *err)
{
    if (state_constant(call, index) >= 1)
        return STATUS_OK;
    return error_set(err, ERROR_STATEMENT, "%s must keep at least one value", call->function->name);
}
