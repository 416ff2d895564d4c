/* Aggregates skip NULL arguments. The layout of each one's state is part of the stored format. */
#include "base/decimal.h"
#include "runtime/functions/aggregate_state.h"
#include "runtime/functions/families.h"

/* A sum of 2^63 numbers has at most this many more digits than one of them. */
enum {
    SUM_EXTRA_DIGITS = 19
};

static void add_count(const BoundCall *call, Value *state, const Value *arguments,
                      EvalContext *context)
{
    (void)context;
    state[0].integer += call->argument_count == 0 || arguments[0].present;
}

static void remove_count(const BoundCall *call, Value *state, const Value *arguments,
                         EvalContext *context)
{
    (void)context;
    state[0].integer -= call->argument_count == 0 || arguments[0].present;
}

static int64_t wrap_to_result(const BoundCall *call, uint64_t sum)
{
    return call->result->kind == TYPE_INT ? (int32_t)(uint32_t)sum : (int64_t)sum;
}

static void add_integer(const BoundCall *call, Value *state, const Value *arguments,
                        EvalContext *context)
{
    (void)context;
    if (arguments[0].present)
        state[0].integer =
            wrap_to_result(call, (uint64_t)state[0].integer + (uint64_t)arguments[0].integer);
}

static void remove_integer(const BoundCall *call, Value *state, const Value *arguments,
                           EvalContext *context)
{
    (void)context;
    if (arguments[0].present)
        state[0].integer =
            wrap_to_result(call, (uint64_t)state[0].integer - (uint64_t)arguments[0].integer);
}

static void add_double(const BoundCall *call, Value *state, const Value *arguments,
                       EvalContext *context)
{
    (void)call;
    (void)context;
    if (arguments[0].present)
        state[0].real += arguments[0].real;
}

static void remove_double(const BoundCall *call, Value *state, const Value *arguments,
                          EvalContext *context)
{
    (void)call;
    (void)context;
    if (arguments[0].present)
        state[0].real -= arguments[0].real;
}

/* The sum and the argument have the same scale. */
static void add_exactly(const BoundCall *call, Value *state, const Value *arguments,
                        EvalContext *context)
{
    (void)call;
    if (arguments[0].present)
        state[0] =
            decimal_add((Decimal){state[0], 0}, (Decimal){arguments[0], 0}, context->scratch);
}

static void remove_exactly(const BoundCall *call, Value *state, const Value *arguments,
                           EvalContext *context)
{
    (void)call;
    if (arguments[0].present)
        state[0] =
            decimal_subtract((Decimal){state[0], 0}, (Decimal){arguments[0], 0}, context->scratch);
}

/* Gives the sum in the state room for any number of rows, so that it is never wrong. */
static Status widen_sum(BoundCall *call, Arena *arena, Error *err)
{
    (void)err;
    const Type *argument = call->arguments[0]->type;
    int precision = argument->kind == TYPE_DECIMAL ? argument->precision : SUM_EXTRA_DIGITS;
    const Type **types = ARENA_ARRAY(arena, const Type *, call->state_count);
    types[0] = type_decimal(arena, precision + SUM_EXTRA_DIGITS, argument->scale);
    for (size_t i = 1; i < call->state_count; i++)
        types[i] = call->state_types[i];
    call->state_types = types;
    return STATUS_OK;
}

static Value decimal_sum(const BoundCall *call, const Value *state, EvalContext *context)
{
    Decimal sum = {state[0], call->result->scale};
    Value value;
    Error err;
    if (decimal_convert(sum, call->result, DECIMAL_EXACT, context->scratch, &value, &err) !=
        STATUS_OK)
        return eval_fail(context, "the SUM %s; CAST its argument to a wider DECIMAL", err.message);
    return value;
}

/* The state of an average is the sum, then the count. */
static void add_to_average(const BoundCall *call, Value *state, const Value *arguments,
                           EvalContext *context)
{
    if (call->state_types[0]->kind == TYPE_DOUBLE)
        add_double(call, state, arguments, context);
    else
        add_exactly(call, state, arguments, context);
    add_count(call, &state[1], arguments, context);
}

static void remove_from_average(const BoundCall *call, Value *state, const Value *arguments,
                                EvalContext *context)
{
    if (call->state_types[0]->kind == TYPE_DOUBLE)
        remove_double(call, state, arguments, context);
    else
        remove_exactly(call, state, arguments, context);
    remove_count(call, &state[1], arguments, context);
}

static void merge_averages(const BoundCall *call, Value *state, const Value *other,
                           EvalContext *context)
{
    int64_t count = state[1].integer + other[1].integer;
    add_to_average(call, state, other, context);
    state[1].integer = count;
}

static Value average(const BoundCall *call, const Value *state, EvalContext *context)
{
    (void)context;
    if (state[1].integer == 0)
        return value_double(0);
    const Type *type = call->state_types[0];
    double sum = type->kind == TYPE_DOUBLE ? state[0].real
                                           : decimal_to_double((Decimal){state[0], type->scale});
    return value_double(sum / (double)state[1].integer);
}

/* For each element of an array, the step that SUM would take. */
static void step_through(const BoundCall *call, Value *state, Value array, bool retracts,
                         EvalContext *context)
{
    AggregateStep *step = retracts ? remove_integer : add_integer;
    if (call->result->kind == TYPE_DOUBLE)
        step = retracts ? remove_double : add_double;
    for (size_t i = 0; array.present && i < array.length; i++)
        step(call, state, &array.items[i], context);
}

static void add_elements(const BoundCall *call, Value *state, const Value *arguments,
                         EvalContext *context)
{
    step_through(call, state, arguments[0], false, context);
}

static void remove_elements(const BoundCall *call, Value *state, const Value *arguments,
                            EvalContext *context)
{
    step_through(call, state, arguments[0], true, context);
}

static void merge_element_sums(const BoundCall *call, Value *state, const Value *other,
                               EvalContext *context)
{
    step_through(call, state, value_from_items(other, 1), false, context);
}

static void keep_least(const BoundCall *call, Value *state, const Value *arguments,
                       EvalContext *context)
{
    (void)context;
    Value next = arguments[0];
    if (next.present && (!state[0].present || value_compare(call->result, next, state[0]) < 0))
        state[0] = next;
}

static void keep_greatest(const BoundCall *call, Value *state, const Value *arguments,
                          EvalContext *context)
{
    (void)context;
    Value next = arguments[0];
    if (next.present && (!state[0].present || value_compare(call->result, next, state[0]) > 0))
        state[0] = next;
}

/* Where the state is one value like an argument, merging is adding. Sums of DOUBLEs round, so they
 * depend on order. */
static const AggregateOps count_ops = {state_start_at_zero, add_count,
                                       remove_count,        add_integer,
                                       state_first_value,   .ignores_order = true};
static const AggregateOps integer_sum_ops = {state_start_at_zero, add_integer,
                                             remove_integer,      add_integer,
                                             state_first_value,   .ignores_order = true};
static const AggregateOps double_sum_ops = {state_start_at_zero, add_double, remove_double,
                                            add_double, state_first_value};
static const AggregateOps decimal_sum_ops = {state_start_at_zero, add_exactly,
                                             remove_exactly,      add_exactly,
                                             decimal_sum,         .ignores_order = true};
static const AggregateOps list_sum_ops = {state_start_at_zero, add_elements, remove_elements,
                                          merge_element_sums, state_first_value};
static const AggregateOps exact_average_ops = {
    state_start_at_zero, add_to_average, remove_from_average,
    merge_averages,      average,        .ignores_order = true};
static const AggregateOps double_average_ops = {state_start_at_zero, add_to_average,
                                                remove_from_average, merge_averages, average};
static const AggregateOps min_ops = {state_start_at_null, keep_least,        NULL,
                                     keep_least,          state_first_value, .ignores_order = true};
static const AggregateOps max_ops = {state_start_at_null, keep_greatest,     NULL,
                                     keep_greatest,       state_first_value, .ignores_order = true};

/* The members of an overload whose argument, state and result have one type. */
#define OVER(pattern, ops)                                                     \
    .parameters = {{.name = "value", .type = (pattern)}}, .result = (pattern), \
    .aggregate = &(ops), .state = {(pattern)}

#define OVER_ORDERED_TYPES(ops)                                                               \
    FUNCTION_OVERLOADS({OVER("INTEGER", ops)}, {OVER("BIGINT", ops)}, {OVER("DECIMAL", ops)}, \
                       {OVER("DOUBLE", ops)}, {OVER("STRING", ops)}, {OVER("BYTES", ops)},    \
                       {OVER("DATE", ops)}, {OVER("TIME", ops)}, {OVER("TIMESTAMP", ops)})

#define SUM_OF_LIST(pattern)                                                               \
    .parameters = {{.name = "values", .type = "ARRAY<" pattern ">"}}, .result = (pattern), \
    .aggregate = &list_sum_ops, .state = {(pattern)}

#define AVERAGE_OF(pattern, ops)                                                                   \
    .parameters = {{.name = "value", .type = (pattern)}}, .result = "DOUBLE", .aggregate = &(ops), \
    .state = {(pattern), "BIGINT"}

const FunctionDef aggregate_functions[] = {
    {
        .name = "COUNT",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "Counts the rows where the value is not NULL. COUNT(*) counts every row.",
        .example = {"COUNT(*)", "1"},
        .overloads =
            FUNCTION_OVERLOADS({.result = "BIGINT", .aggregate = &count_ops, .state = {"BIGINT"}},
                               {.parameters = {{.name = "value", .type = "ANY"}},
                                .result = "BIGINT",
                                .aggregate = &count_ops,
                                .state = {"BIGINT"}}),
    },
    {
        .name = "SUM",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "Adds up the values, in their own type. The sum of none is 0. Integers wrap "
                       "around, and a sum too large for its DECIMAL is an error.",
        .example = {"SUM(2.50)", "2.50"},
        .overloads = FUNCTION_OVERLOADS({OVER("INTEGER", integer_sum_ops)},
                                        {OVER("BIGINT", integer_sum_ops)},
                                        {OVER("DECIMAL", decimal_sum_ops), .refine = widen_sum},
                                        {OVER("DOUBLE", double_sum_ops)}),
    },
    {
        .name = "SUM_LIST",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "Adds up the elements of every row's array.",
        .example = {"SUM_LIST(ARRAY[1, 2, 3])", "6"},
        .overloads = FUNCTION_OVERLOADS({SUM_OF_LIST("INTEGER")}, {SUM_OF_LIST("BIGINT")},
                                        {SUM_OF_LIST("DOUBLE")}),
    },
    {
        .name = "AVG",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The mean of the values that are not NULL, or 0 if there are none.",
        .example = {"AVG(3)", "3.0"},
        .overloads =
            FUNCTION_OVERLOADS({AVERAGE_OF("BIGINT", exact_average_ops), .refine = widen_sum},
                               {AVERAGE_OF("DECIMAL", exact_average_ops), .refine = widen_sum},
                               {AVERAGE_OF("DOUBLE", double_average_ops)}),
    },
    {
        .name = "MIN",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The least of the values, or NULL if all are NULL.",
        .example = {"MIN('pear')", "pear"},
        .overloads = OVER_ORDERED_TYPES(min_ops),
    },
    {
        .name = "MAX",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The greatest of the values, or NULL if all are NULL.",
        .example = {"MAX(42)", "42"},
        .overloads = OVER_ORDERED_TYPES(max_ops),
    },
    {.name = NULL},
};
