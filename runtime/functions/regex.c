#include "runtime/functions/families.h"

const FunctionDef regex_functions[] = {
    {.name = NULL},
};
