#include "runtime/functions/families.h"

const FunctionDef statistical_functions[] = {
    {.name = NULL},
};
