#include "runtime/functions/families.h"

const FunctionDef json_functions[] = {
    {.name = NULL},
};
