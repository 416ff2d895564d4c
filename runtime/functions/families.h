/* families.h: the rows of each family of functions, ending with one that has no name. */
#pragma once

#include "planner/function.h"

extern const FunctionDef aggregate_functions[];
extern const FunctionDef conversion_functions[];
extern const FunctionDef string_functions[];
extern const FunctionDef table_functions[];

/* For a function whose work is all in its types. */
FunctionEvaluate function_first_argument;
