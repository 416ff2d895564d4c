/* Signs, roots, powers and logarithms. As in Java, a result that is not real is NaN. */
#include <math.h>
#include <unistd.h>

#include "base/check.h"
#include "base/decimal.h"
#include "runtime/functions/families.h"
#include "runtime/functions/numeric.h"

/* glibc's cbrt is often one digit off Java's. */
static double accurate_cbrt(double number)
{
    return (double)cbrtl(number);
}

DEFINE_REAL_FUNCTION(absolute_double, fabs)
DEFINE_REAL_FUNCTION(square_root, sqrt)
DEFINE_REAL_FUNCTION(cube_root, accurate_cbrt)
DEFINE_REAL_FUNCTION(exponential, exp)
DEFINE_REAL_FUNCTION(natural_logarithm, log)

/* The least integer of a type has no opposite, and stays as it is. */
static Value absolute_integer(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    int64_t least = call->result->kind == TYPE_INT ? INT32_MIN : INT64_MIN;
    return arguments[0].integer == least ? arguments[0]
                                         : value_integer(llabs(arguments[0].integer));
}

static Value absolute_decimal(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    if (decimal_sign(arguments[0]) >= 0)
        return arguments[0];
    return decimal_subtract((Decimal){value_integer(0), 0}, (Decimal){arguments[0], 0},
                            context->scratch);
}

static Value exact_sign(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    return value_integer(decimal_sign(arguments[0]));
}

static Value double_sign(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    return value_integer((arguments[0].real > 0) - (arguments[0].real < 0));
}

static Value logarithm(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    double base = arguments[0].real;
    return value_double(base <= 0 || base == 1 ? NAN : log(arguments[1].real) / log(base));
}

static Value power(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    double base = arguments[0].real;
    double exponent = arguments[1].real;
    /* C makes these 1, and Java NaN. */
    return value_double(fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent));
}

static Value pi(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)arguments;
    (void)context;
    return value_double(M_PI);
}

static Value random_fraction(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)arguments;
    (void)context;
    static _Thread_local unsigned short state[3];
    static _Thread_local bool is_seeded;
    if (!is_seeded)
        CHECK(getentropy(state, sizeof state) == 0);
    is_seeded = true;
    return value_double(erand48(state));
}

const FunctionDef math_functions[] = {
    {
        .name = "ABS",
        .category = "MATHEMATICAL",
        .description = "The number without its sign, in the same type. The least INTEGER and the "
                       "least BIGINT have no opposite, and stay negative.",
        .example = {"ABS(-2.50)", "2.50"},
        .overloads = FUNCTION_OVERLOADS({OF_NUMBER("INTEGER", "INTEGER", absolute_integer)},
                                        {OF_NUMBER("BIGINT", "BIGINT", absolute_integer)},
                                        {OF_NUMBER("DECIMAL", "DECIMAL", absolute_decimal)},
                                        {OF_REAL("number", absolute_double)}),
    },
    {
        .name = "SIGN",
        .category = "MATHEMATICAL",
        .description = "-1 for a negative number, 1 for a positive one, and 0 for zero or NaN.",
        .example = {"SIGN(-0.5)", "-1"},
        .overloads = FUNCTION_OVERLOADS({OF_NUMBER("BIGINT", "INTEGER", exact_sign)},
                                        {OF_NUMBER("DECIMAL", "INTEGER", exact_sign)},
                                        {OF_NUMBER("DOUBLE", "INTEGER", double_sign)}),
    },
    {
        .name = "SQRT",
        .category = "MATHEMATICAL",
        .description = "The square root, or NaN for a negative number.",
        .example = {"SQRT(6.25)", "2.5"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("number", square_root)}),
    },
    {
        .name = "CBRT",
        .category = "MATHEMATICAL",
        .description = "The cube root.",
        .example = {"CBRT(-27)", "-3.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("number", cube_root)}),
    },
    {
        .name = "EXP",
        .category = "MATHEMATICAL",
        .description = "Raises e to a power.",
        .example = {"EXP(0)", "1.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("exponent", exponential)}),
    },
    {
        .name = "LN",
        .category = "MATHEMATICAL",
        .description = "The natural logarithm: -Infinity for zero, and NaN for a negative number.",
        .example = {"LN(1)", "0.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("number", natural_logarithm)}),
    },
    {
        .name = "LOG",
        .category = "MATHEMATICAL",
        .description = "The logarithm to a base, or the natural one if none is given. NaN if the "
                       "base is 1 or is not positive.",
        .example = {"LOG(2, 16)", "4.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("number", natural_logarithm)},
                                        {OF_TWO_REALS("base", "number", logarithm)}),
    },
    {
        .name = "POWER",
        .category = "MATHEMATICAL",
        .description = "Raises a number to a power.",
        .example = {"POWER(2, 10)", "1024.0"},
        .overloads = FUNCTION_OVERLOADS({OF_TWO_REALS("base", "exponent", power)}),
    },
    {
        .name = "PI",
        .category = "MATHEMATICAL",
        .description = "The DOUBLE nearest to pi.",
        .example = {"PI()", "3.141592653589793"},
        .overloads = FUNCTION_OVERLOADS({.result = "DOUBLE", .evaluate = pi}),
    },
    {
        .name = "RANDOM",
        .category = "MATHEMATICAL",
        .description = "A new random number for each call, at least 0 and less than 1. It is not "
                       "fit for secrets.",
        .example = {"RANDOM() < 1", "true"},
        .is_volatile = true,
        .overloads = FUNCTION_OVERLOADS({.result = "DOUBLE", .evaluate = random_fraction}),
    },
    {.name = NULL},
};
