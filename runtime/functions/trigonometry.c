#include "runtime/functions/families.h"

const FunctionDef trigonometric_functions[] = {
    {.name = NULL},
};
