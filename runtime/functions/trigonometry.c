/* Angles, which are in radians, and distances on the globe. */
#include <math.h>
#include <strings.h>

#include "base/utf8.h"
#include "runtime/functions/families.h"
#include "runtime/functions/numeric.h"

enum {
    EARTH_RADIUS_KM = 6371,
    EARTH_RADIUS_MILES = 3959,
};

static double cot(double angle)
{
    return 1 / tan(angle);
}

static double to_degrees(double angle)
{
    return angle * (180 / M_PI);
}

static double to_radians(double angle)
{
    return angle * (M_PI / 180);
}

DEFINE_REAL_FUNCTION(sine, sin)
DEFINE_REAL_FUNCTION(cosine, cos)
DEFINE_REAL_FUNCTION(tangent, tan)
DEFINE_REAL_FUNCTION(cotangent, cot)
DEFINE_REAL_FUNCTION(arc_sine, asin)
DEFINE_REAL_FUNCTION(arc_cosine, acos)
DEFINE_REAL_FUNCTION(arc_tangent, atan)
DEFINE_REAL_FUNCTION(hyperbolic_sine, sinh)
DEFINE_REAL_FUNCTION(hyperbolic_cosine, cosh)
DEFINE_REAL_FUNCTION(hyperbolic_tangent, tanh)
DEFINE_REAL_FUNCTION(degrees, to_degrees)
DEFINE_REAL_FUNCTION(radians, to_radians)

static Value angle_of_point(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    return value_double(atan2(arguments[0].real, arguments[1].real));
}

/* 0 if there is no such unit. */
static int earth_radius(Bytes unit)
{
    static const char *const names[] = {"km",         "kilometer", "kilometers", "kilometre",
                                        "kilometres", "mi",        "mile",       "miles"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (unit.length == strlen(names[i]) && strncasecmp(unit.data, names[i], unit.length) == 0)
            return names[i][0] == 'k' ? EARTH_RADIUS_KM : EARTH_RADIUS_MILES;
    }
    return 0;
}

static double haversine(double angle_degrees)
{
    double half_sine = sin(to_radians(angle_degrees) / 2);
    return half_sine * half_sine;
}

static Value geo_distance(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    for (size_t i = 0; i < 4; i++) {
        int bound = i % 2 == 0 ? 90 : 180;
        if (!arguments[i].present)
            return VALUE_NULL;
        if (fabs(arguments[i].real) > bound)
            return eval_fail(context, "GEO_DISTANCE takes a %s from -%d to %d, not %g",
                             i % 2 == 0 ? "latitude" : "longitude", bound, bound,
                             arguments[i].real);
    }
    bool has_unit = call->argument_count > 4 && arguments[4].present;
    int radius = has_unit ? earth_radius(value_bytes(arguments[4])) : EARTH_RADIUS_KM;
    if (radius == 0)
        return eval_fail(context, "GEO_DISTANCE measures in 'KM' or 'MI', not '%s'",
                         utf8_excerpt(value_bytes(arguments[4])).text);

    double from_latitude = arguments[0].real;
    double to_latitude = arguments[2].real;
    double arc_haversine = haversine(to_latitude - from_latitude) +
                           haversine(arguments[3].real - arguments[1].real) *
                               cos(to_radians(from_latitude)) * cos(to_radians(to_latitude));
    /* Rounding can take it past 1 for points on opposite sides of the globe. */
    return value_double(2 * asin(sqrt(arc_haversine > 1 ? 1 : arc_haversine)) * radius);
}

const FunctionDef trigonometric_functions[] = {
    {
        .name = "SIN",
        .category = "MATHEMATICAL",
        .description = "The sine of an angle in radians.",
        .example = {"SIN(PI() / 2)", "1.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("angle", sine)}),
    },
    {
        .name = "COS",
        .category = "MATHEMATICAL",
        .description = "The cosine of an angle in radians.",
        .example = {"COS(PI())", "-1.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("angle", cosine)}),
    },
    {
        .name = "TAN",
        .category = "MATHEMATICAL",
        .description = "The tangent of an angle in radians.",
        .example = {"TAN(0)", "0.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("angle", tangent)}),
    },
    {
        .name = "COT",
        .category = "MATHEMATICAL",
        .description = "The cotangent of an angle in radians.",
        .example = {"COT(0)", "Infinity"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("angle", cotangent)}),
    },
    {
        .name = "ASIN",
        .category = "MATHEMATICAL",
        .description = "The angle, in radians, that has this sine. NaN outside -1 to 1.",
        .example = {"ASIN(1)", "1.5707963267948966"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("sine", arc_sine)}),
    },
    {
        .name = "ACOS",
        .category = "MATHEMATICAL",
        .description = "The angle, in radians, that has this cosine. NaN outside -1 to 1.",
        .example = {"ACOS(-1)", "3.141592653589793"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("cosine", arc_cosine)}),
    },
    {
        .name = "ATAN",
        .category = "MATHEMATICAL",
        .description = "The angle, in radians, that has this tangent.",
        .example = {"ATAN(1)", "0.7853981633974483"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("tangent", arc_tangent)}),
    },
    {
        .name = "ATAN2",
        .category = "MATHEMATICAL",
        .description = "The angle, in radians from -pi to pi, from the x axis to the point (x, y).",
        .example = {"ATAN2(1, 0)", "1.5707963267948966"},
        .overloads = FUNCTION_OVERLOADS({OF_TWO_REALS("y", "x", angle_of_point)}),
    },
    {
        .name = "SINH",
        .category = "MATHEMATICAL",
        .description = "The hyperbolic sine.",
        .example = {"SINH(0)", "0.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("number", hyperbolic_sine)}),
    },
    {
        .name = "COSH",
        .category = "MATHEMATICAL",
        .description = "The hyperbolic cosine.",
        .example = {"COSH(0)", "1.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("number", hyperbolic_cosine)}),
    },
    {
        .name = "TANH",
        .category = "MATHEMATICAL",
        .description = "The hyperbolic tangent.",
        .example = {"TANH(100)", "1.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("number", hyperbolic_tangent)}),
    },
    {
        .name = "DEGREES",
        .category = "MATHEMATICAL",
        .description = "Converts an angle from radians to degrees.",
        .example = {"DEGREES(PI())", "180.0"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("radians", degrees)}),
    },
    {
        .name = "RADIANS",
        .category = "MATHEMATICAL",
        .description = "Converts an angle from degrees to radians.",
        .example = {"RADIANS(180)", "3.141592653589793"},
        .overloads = FUNCTION_OVERLOADS({OF_REAL("degrees", radians)}),
    },
    {
        .name = "GEO_DISTANCE",
        .category = "MATHEMATICAL",
        .description = "The great-circle distance between two points given in degrees. The unit is "
                       "'KM', also if it is NULL or left out, or 'MI'.",
        .example = {"GEO_DISTANCE(0, 0, 0, 180)", "20015.086796020572"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "latitude1", .type = "DOUBLE"},
                                                        {.name = "longitude1", .type = "DOUBLE"},
                                                        {.name = "latitude2", .type = "DOUBLE"},
                                                        {.name = "longitude2", .type = "DOUBLE"}},
                                         .result = "DOUBLE",
                                         .evaluate = geo_distance},
                                        {.parameters = {{.name = "latitude1", .type = "DOUBLE"},
                                                        {.name = "longitude1", .type = "DOUBLE"},
                                                        {.name = "latitude2", .type = "DOUBLE"},
                                                        {.name = "longitude2", .type = "DOUBLE"},
                                                        {.name = "unit", .type = "STRING"}},
                                         .result = "DOUBLE",
                                         .evaluate = geo_distance}),
    },
    {.name = NULL},
};
