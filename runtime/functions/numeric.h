/* numeric.h: shorthand for the functions of numbers. */
#pragma once

#include "planner/function.h"

/* Defines the FunctionEvaluate `name`, which applies a C function to its argument. */
#define DEFINE_REAL_FUNCTION(name, function)                                               \
    static Value name(const BoundCall *call, const Value *arguments, EvalContext *context) \
    {                                                                                      \
        (void)call;                                                                        \
        (void)context;                                                                     \
        return value_double((function)(arguments[0].real));                                \
    }

/* The members of an overload. */
#define OF_REAL(parameter, function)                                             \
    .parameters = {{.name = (parameter), .type = "DOUBLE"}}, .result = "DOUBLE", \
    .evaluate = (function)

#define OF_TWO_REALS(first, second, function)                                                  \
    .parameters = {{.name = (first), .type = "DOUBLE"}, {.name = (second), .type = "DOUBLE"}}, \
    .result = "DOUBLE", .evaluate = (function)

#define OF_NUMBER(pattern, result_pattern, function)                                   \
    .parameters = {{.name = "number", .type = (pattern)}}, .result = (result_pattern), \
    .evaluate = (function)
