/* Spread and correlation. The state holds means and sums of deviations from them, which unlike
 * sums of squares stay accurate when the numbers are large and close together. */
#include <math.h>

#include "runtime/functions/aggregate_state.h"
#include "runtime/functions/families.h"

/* A function of one argument has only the first three. */
enum {
    COUNT,
    X_MEAN,
    X_SQUARES,
    Y_MEAN,
    Y_SQUARES,
    PRODUCTS,
    MOMENT_COUNT,
};

/* A negative count takes rows back. */
static void merge_moments(const BoundCall *call, Value *state, const Value *other,
                          EvalContext *context)
{
    (void)context;
    int64_t total = state[COUNT].integer + other[COUNT].integer;
    if (total <= 0) {
        state_start_at_zero(call, state);
        return;
    }
    double share = (double)other[COUNT].integer / (double)total;
    double weight = (double)state[COUNT].integer * share;
    double x_distance = other[X_MEAN].real - state[X_MEAN].real;
    state[COUNT].integer = total;
    state[X_MEAN].real += x_distance * share;
    state[X_SQUARES].real += other[X_SQUARES].real + x_distance * x_distance * weight;
    if (call->state_count < MOMENT_COUNT)
        return;
    double y_distance = other[Y_MEAN].real - state[Y_MEAN].real;
    state[Y_MEAN].real += y_distance * share;
    state[Y_SQUARES].real += other[Y_SQUARES].real + y_distance * y_distance * weight;
    state[PRODUCTS].real += other[PRODUCTS].real + x_distance * y_distance * weight;
}

static void merge_row(const BoundCall *call, Value *state, const Value *arguments, int64_t count,
                      EvalContext *context)
{
    Value y = arguments[call->argument_count - 1];
    Value row[MOMENT_COUNT] = {
        [COUNT] = value_integer(count), [X_MEAN] = arguments[0], [Y_MEAN] = y};
    if (arguments[0].present && y.present)
        merge_moments(call, state, row, context);
}

static void add_row(const BoundCall *call, Value *state, const Value *arguments,
                    EvalContext *context)
{
    merge_row(call, state, arguments, 1, context);
}

static void remove_row(const BoundCall *call, Value *state, const Value *arguments,
                       EvalContext *context)
{
    merge_row(call, state, arguments, -1, context);
}

static Value variance(const BoundCall *call, const Value *state, EvalContext *context)
{
    (void)call;
    (void)context;
    /* Taking rows back can leave a rounding error below zero. */
    if (state[COUNT].integer < 2 || state[X_SQUARES].real < 0)
        return value_double(0);
    return value_double(state[X_SQUARES].real / (double)(state[COUNT].integer - 1));
}

static Value deviation(const BoundCall *call, const Value *state, EvalContext *context)
{
    return value_double(sqrt(variance(call, state, context).real));
}

static Value correlation(const BoundCall *call, const Value *state, EvalContext *context)
{
    (void)call;
    (void)context;
    double spread = state[X_SQUARES].real * state[Y_SQUARES].real;
    if (state[COUNT].integer < 2 || spread <= 0)
        return value_double(NAN);
    return value_double(state[PRODUCTS].real / sqrt(spread));
}

static const AggregateOps variance_ops = {state_start_at_zero, add_row, remove_row, merge_moments,
                                          variance};
static const AggregateOps deviation_ops = {state_start_at_zero, add_row, remove_row, merge_moments,
                                           deviation};
static const AggregateOps correlation_ops = {state_start_at_zero, add_row, remove_row,
                                             merge_moments, correlation};

#define SPREAD(ops)                            \
    FUNCTION_OVERLOADS({{{"value", "DOUBLE"}}, \
                        .result = "DOUBLE",    \
                        .aggregate = &(ops),   \
                        .state = {"BIGINT", "DOUBLE", "DOUBLE"}})

const FunctionDef statistical_functions[] = {
    {
        .name = "STDDEV_SAMPLE",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The sample standard deviation, or 0 for fewer than two values.",
        .example = {"STDDEV_SAMPLE(4)", "0.0"},
        .overloads = SPREAD(deviation_ops),
    },
    {
        .name = "STDDEV_SAMP",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "As in ksqlDB, and despite its name, the sample variance. Use STDDEV_SAMPLE "
                       "for the standard deviation.",
        .example = {"STDDEV_SAMP(4)", "0.0"},
        .overloads = SPREAD(variance_ops),
    },
    {
        .name = "CORRELATION",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "Pearson's coefficient over the rows where neither value is NULL. NaN if "
                       "there are fewer than two, or if one value never varies.",
        .example = {"CORRELATION(1, 2)", "NaN"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"x", "DOUBLE"}, {"y", "DOUBLE"}},
             .result = "DOUBLE",
             .aggregate = &correlation_ops,
             .state = {"BIGINT", "DOUBLE", "DOUBLE", "DOUBLE", "DOUBLE", "DOUBLE"}}),
    },
    {.name = NULL},
};
