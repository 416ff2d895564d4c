/* functions.h: weir's built-in SQL functions. */
#pragma once

#include "planner/function.h"

const FunctionTable *functions_built_in(void);
