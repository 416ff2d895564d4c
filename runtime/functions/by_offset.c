/* The first and the last values of a group, in the order in which they were processed. Each is kept
 * with its arrival number, since sessions can merge in another order. */
#include "runtime/functions/aggregate_state.h"
#include "runtime/functions/families.h"

/* The last argument, if it is a BOOLEAN constant, says whether NULLs are ignored. */
static bool takes(const BoundCall *call, const Value *arguments)
{
    size_t last = call->argument_count - 1;
    return arguments[0].present || (last > 0 && call->arguments[last]->type->kind == TYPE_BOOLEAN &&
                                    arguments[last].integer == 0);
}

/* The state may come from a run whose clock was ahead, here or on another server. */
static Value arrive_after(Value last, EvalContext *context)
{
    if (last.present && context->arrivals <= last.integer)
        context->arrivals = last.integer + 1;
    return value_integer(context->arrivals++);
}

/* One value. The state is the value and its arrival, which is NULL until there is one. */

static void set_one(Value *state, const Value *arguments, EvalContext *context)
{
    state[0] = arguments[0];
    state[1] = arrive_after(state[1], context);
}

static void add_earliest(const BoundCall *call, Value *state, const Value *arguments,
                         EvalContext *context)
{
    if (!state[1].present && takes(call, arguments))
        set_one(state, arguments, context);
}

static void add_latest(const BoundCall *call, Value *state, const Value *arguments,
                       EvalContext *context)
{
    if (takes(call, arguments))
        set_one(state, arguments, context);
}

static void merge_one(Value *state, const Value *other, bool latest)
{
    if (other[1].present && (!state[1].present || (other[1].integer > state[1].integer) == latest))
        memcpy(state, other, 2 * sizeof *state);
}

static void merge_earliest(const BoundCall *call, Value *state, const Value *other,
                           EvalContext *context)
{
    (void)call;
    (void)context;
    merge_one(state, other, false);
}

static void merge_latest(const BoundCall *call, Value *state, const Value *other,
                         EvalContext *context)
{
    (void)call;
    (void)context;
    merge_one(state, other, true);
}

/* Several values. The state is an array of them and an array of their arrivals. */

static void merge_several(const BoundCall *call, Value *state, const Value *other, bool latest,
                          EvalContext *context)
{
    size_t count = (size_t)state[0].length + other[0].length;
    Value *values = arena_allocate(context->scratch, count * sizeof *values);
    Value *arrivals = arena_allocate(context->scratch, count * sizeof *arrivals);
    for (size_t own = 0, theirs = 0; own + theirs < count;) {
        size_t position = own + theirs;
        bool takes_own =
            theirs == other[0].length ||
            (own < state[0].length && state[1].items[own].integer < other[1].items[theirs].integer);
        const Value *side = takes_own ? state : other;
        size_t index = takes_own ? own++ : theirs++;
        values[position] = side[0].items[index];
        arrivals[position] = side[1].items[index];
    }
    size_t most = (size_t)state_constant(call, 1);
    size_t kept = count < most ? count : most;
    size_t first = latest ? count - kept : 0;
    state[0] = value_from_items(values + first, kept);
    state[1] = value_from_items(arrivals + first, kept);
}

static void add_to_several(const BoundCall *call, Value *state, const Value *arguments, bool latest,
                           EvalContext *context)
{
    if (!takes(call, arguments) || (!latest && state[0].length >= state_constant(call, 1)))
        return;
    Value last = state[1].length > 0 ? state[1].items[state[1].length - 1] : VALUE_NULL;
    Value arrival = arrive_after(last, context);
    Value added[] = {value_from_items(arguments, 1), value_from_items(&arrival, 1)};
    merge_several(call, state, added, latest, context);
}

static void add_earliest_several(const BoundCall *call, Value *state, const Value *arguments,
                                 EvalContext *context)
{
    add_to_several(call, state, arguments, false, context);
}

static void add_latest_several(const BoundCall *call, Value *state, const Value *arguments,
                               EvalContext *context)
{
    add_to_several(call, state, arguments, true, context);
}

static void merge_earliest_several(const BoundCall *call, Value *state, const Value *other,
                                   EvalContext *context)
{
    merge_several(call, state, other, false, context);
}

static void merge_latest_several(const BoundCall *call, Value *state, const Value *other,
                                 EvalContext *context)
{
    merge_several(call, state, other, true, context);
}

static Status check_count(BoundCall *call, Arena *arena, Error *err)
{
    (void)arena;
    return state_require_count(call, 1, err);
}

static const AggregateOps earliest_ops = {state_start_at_null, add_earliest, NULL, merge_earliest,
                                          state_first_value};
static const AggregateOps latest_ops = {state_start_at_null, add_latest, NULL, merge_latest,
                                        state_first_value};
static const AggregateOps earliest_several_ops = {state_start_at_zero, add_earliest_several, NULL,
                                                  merge_earliest_several, state_first_value};
static const AggregateOps latest_several_ops = {state_start_at_zero, add_latest_several, NULL,
                                                merge_latest_several, state_first_value};

#define ONE(ops, ...)                                                                \
    .parameters = {{"value", "T"}, __VA_ARGS__}, .result = "T", .aggregate = &(ops), \
    .state = {"T", "BIGINT"}

#define SEVERAL(ops, ...)                                                              \
    .parameters = {{"value", "T"}, {"n", "INTEGER", .constant = true}, __VA_ARGS__},   \
    .result = "ARRAY<T>", .aggregate = &(ops), .state = {"ARRAY<T>", "ARRAY<BIGINT>"}, \
    .refine = check_count

#define BY_OFFSET(one_ops, several_ops)                                               \
    FUNCTION_OVERLOADS({ONE(one_ops, )},                                              \
                       {ONE(one_ops, {"ignore_nulls", "BOOLEAN", .constant = true})}, \
                       {SEVERAL(several_ops, )},                                      \
                       {SEVERAL(several_ops, {"ignore_nulls", "BOOLEAN", .constant = true})})

const FunctionDef by_offset_functions[] = {
    {
        .name = "EARLIEST_BY_OFFSET",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The first value to arrive, or the first n. NULLs are ignored by default.",
        .example = {"EARLIEST_BY_OFFSET('a', 2)", "[a]"},
        .overloads = BY_OFFSET(earliest_ops, earliest_several_ops),
    },
    {
        .name = "LATEST_BY_OFFSET",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The last value to arrive, or the last n. NULLs are ignored by default.",
        .example = {"LATEST_BY_OFFSET('a')", "a"},
        .overloads = BY_OFFSET(latest_ops, latest_several_ops),
    },
    {.name = NULL},
};
