/* CEIL, FLOOR, ROUND and TRUNC. */
#include <math.h>

#include "base/text_number.h"
#include "planner/expr.h"
#include "runtime/expr/value_text.h"
#include "runtime/functions/families.h"
#include "runtime/functions/numeric.h"

DEFINE_REAL_FUNCTION(ceil_double, ceil)
DEFINE_REAL_FUNCTION(floor_double, floor)

/* As Java narrows it. */
static Value saturate(double whole)
{
    if (isnan(whole))
        return value_integer(0);
    if (fabs(whole) >= 0x1p63)
        return value_integer(whole < 0 ? INT64_MIN : INT64_MAX);
    return value_integer((int64_t)whole);
}

/* Adding a half first would carry 0.49999999999999994 up to 1. */
static double nearest_whole(double number)
{
    double below = floor(number);
    return number - below >= 0.5 ? below + 1 : below;
}

/* The number as it prints, so that 1.005 is a tie although the double lies just below. */
static Decimal shortest_decimal(double number, Arena *arena)
{
    Bytes text = value_text(type_simple(TYPE_DOUBLE), value_double(fabs(number)));
    int64_t digits = 0;
    int scale = 0;
    size_t at = 0;
    for (bool after_point = false; at < text.length && text.data[at] != 'E'; at++) {
        scale += after_point;
        after_point |= text.data[at] == '.';
        if (text_is_digit(text.data[at]))
            digits = digits * 10 + (text.data[at] - '0');
    }
    int64_t exponent;
    if (at < text.length && text_integer_parse(bytes_after(text, at + 1), -999, 999, &exponent))
        scale -= (int)exponent;

    Decimal decimal = {value_integer(number < 0 ? -digits : digits), scale};
    if (scale >= 0)
        return decimal;
    return (Decimal){decimal_add(decimal, (Decimal){value_integer(0), 0}, arena), 0};
}

/* Most numbers are so far from where rounding changes that floating point gives the same answer. */
static bool round_quickly(double number, int places, DecimalDirection direction, double *rounded)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    if (places < 0 || places >= (int)COUNT_OF(powers))
        return false;
    double scaled = number * powers[places];
    double shifted = direction == DECIMAL_TO_NEAREST ? scaled + 0.5 : scaled;
    if (fabs(scaled) > 1e11 || fabs(shifted - nearest_whole(shifted)) < 1e-3)
        return false;
    double whole = direction == DECIMAL_TO_NEAREST ? floor(shifted) : trunc(shifted);
    *rounded = whole == 0 ? 0 : whole / powers[places];
    return true;
}

/* Any number rounds to zero at the least of these. */
static int places_argument(const BoundCall *call, const Value *arguments)
{
    int places = call->argument_count > 1 ? (int)arguments[1].integer : 0;
    return places < -DECIMAL_MAX_PRECISION ? -DECIMAL_MAX_PRECISION - 1 : places;
}

static Value round_double_in(DecimalDirection direction, const BoundCall *call,
                             const Value *arguments, EvalContext *context)
{
    double number = arguments[0].real;
    if (call->argument_count == 1)
        return saturate(direction == DECIMAL_TO_NEAREST ? nearest_whole(number) : trunc(number));
    if (!isfinite(number))
        return eval_fail(context, "%s cannot give %s decimal places", call->function->name,
                         isnan(number) ? "NaN" : "an infinity");

    int places = places_argument(call, arguments);
    double rounded;
    if (round_quickly(number, places, direction, &rounded))
        return value_double(rounded);
    Decimal decimal = shortest_decimal(number, context->scratch);
    decimal.unscaled = decimal_round(decimal, places, direction, context->scratch);
    return value_double(decimal_to_double(decimal));
}

static Value round_decimal_in(DecimalDirection direction, const BoundCall *call,
                              const Value *arguments, EvalContext *context)
{
    Decimal number = {arguments[0], call->arguments[0]->type->scale};
    number.unscaled =
        decimal_round(number, places_argument(call, arguments), direction, context->scratch);
    Value value;
    Error err;
    if (decimal_convert(number, call->result, DECIMAL_EXACT, context->scratch, &value, &err) !=
        STATUS_OK)
        return eval_fail(context, "after %s, %s; CAST its argument to a wider DECIMAL",
                         call->function->name, err.message);
    return value;
}

static Value round_double(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return round_double_in(DECIMAL_TO_NEAREST, call, arguments, context);
}

static Value trunc_double(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return round_double_in(DECIMAL_TOWARD_ZERO, call, arguments, context);
}

static Value round_decimal(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return round_decimal_in(DECIMAL_TO_NEAREST, call, arguments, context);
}

static Value trunc_decimal(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return round_decimal_in(DECIMAL_TOWARD_ZERO, call, arguments, context);
}

static Value ceil_decimal(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return round_decimal_in(DECIMAL_UPWARD, call, arguments, context);
}

static Value floor_decimal(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return round_decimal_in(DECIMAL_DOWNWARD, call, arguments, context);
}

static Status drop_fraction_digits(BoundCall *call, Arena *arena, Error *err)
{
    (void)err;
    int whole_digits = call->result->precision - call->result->scale;
    call->result = type_decimal(arena, whole_digits > 0 ? whole_digits : 1, 0);
    return STATUS_OK;
}

#define TO_PLACES(pattern, function)                                                              \
    .parameters = {{.name = "number", .type = (pattern)}, {.name = "places", .type = "INTEGER"}}, \
    .result = (pattern), .evaluate = (function)

#define KEEPING_TYPE(decimal, real)                                                \
    FUNCTION_OVERLOADS({OF_NUMBER("INTEGER", "INTEGER", function_first_argument)}, \
                       {OF_NUMBER("BIGINT", "BIGINT", function_first_argument)},   \
                       {OF_NUMBER("DECIMAL", "DECIMAL", decimal)}, {OF_REAL("number", real)})

#define TO_WHOLE_OR_PLACES(decimal, real)                                                          \
    FUNCTION_OVERLOADS({OF_NUMBER("BIGINT", "BIGINT", function_first_argument)},                   \
                       {OF_NUMBER("DECIMAL", "DECIMAL", decimal), .refine = drop_fraction_digits}, \
                       {OF_NUMBER("DOUBLE", "BIGINT", real)}, {TO_PLACES("DECIMAL", decimal)},     \
                       {TO_PLACES("DOUBLE", real)})

const FunctionDef rounding_functions[] = {
    {
        .name = "CEIL",
        .category = "MATHEMATICAL",
        .description = "The least whole number that is not below the number, in the same type.",
        .example = {"CEIL(-1.7)", "-1.0"},
        .overloads = KEEPING_TYPE(ceil_decimal, ceil_double),
    },
    {
        .name = "FLOOR",
        .category = "MATHEMATICAL",
        .description = "The greatest whole number that is not above the number, in the same type.",
        .example = {"FLOOR(-1.2)", "-2.0"},
        .overloads = KEEPING_TYPE(floor_decimal, floor_double),
    },
    {
        .name = "ROUND",
        .category = "MATHEMATICAL",
        .description = "Rounds to the nearest whole number, or to so many decimal places. Negative "
                       "places round to tens, hundreds and so on. A tie goes up, so -1.5 becomes "
                       "-1.",
        .example = {"ROUND(12.345, 2)", "12.350"},
        .overloads = TO_WHOLE_OR_PLACES(round_decimal, round_double),
    },
    {
        .name = "TRUNC",
        .category = "MATHEMATICAL",
        .description = "Drops the fraction, or all but so many decimal places. Negative places "
                       "also clear the last digits before the point.",
        .example = {"TRUNC(-12.345, 1)", "-12.300"},
        .overloads = TO_WHOLE_OR_PLACES(trunc_decimal, trunc_double),
    },
    {.name = NULL},
};
