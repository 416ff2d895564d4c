#include "runtime/functions/families.h"

const FunctionDef array_functions[] = {
    {.name = NULL},
};
