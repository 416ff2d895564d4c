/* families.h: the rows of each family of functions, ending with one that has no name. */
#pragma once

#include "planner/function.h"

extern const FunctionDef aggregate_functions[];
extern const FunctionDef array_functions[];
extern const FunctionDef by_offset_functions[];
extern const FunctionDef bytes_functions[];
extern const FunctionDef collecting_functions[];
extern const FunctionDef conditional_functions[];
extern const FunctionDef conversion_functions[];
extern const FunctionDef count_distinct_functions[];
extern const FunctionDef json_functions[];
extern const FunctionDef lambda_functions[];
extern const FunctionDef map_functions[];
extern const FunctionDef mask_functions[];
extern const FunctionDef math_functions[];
extern const FunctionDef regex_functions[];
extern const FunctionDef rounding_functions[];
extern const FunctionDef statistical_functions[];
extern const FunctionDef string_functions[];
extern const FunctionDef string_editing_functions[];
extern const FunctionDef table_functions[];
extern const FunctionDef time_functions[];
extern const FunctionDef time_text_functions[];
extern const FunctionDef trigonometric_functions[];
extern const FunctionDef url_functions[];

/* For a function whose work is all in its types. */
FunctionEvaluate function_first_argument;
