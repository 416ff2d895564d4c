#include "runtime/functions/families.h"

const FunctionDef collecting_functions[] = {
    {.name = NULL},
};
