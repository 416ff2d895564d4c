#include "runtime/functions/families.h"

const FunctionDef bytes_functions[] = {
    {.name = NULL},
};
