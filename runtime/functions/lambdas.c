#include "runtime/functions/families.h"

const FunctionDef lambda_functions[] = {
    {.name = NULL},
};
