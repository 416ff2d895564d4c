#include "runtime/functions/families.h"

const FunctionDef conditional_functions[] = {
    {.name = NULL},
};
