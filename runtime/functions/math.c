#include "runtime/functions/families.h"

const FunctionDef math_functions[] = {
    {.name = NULL},
};
