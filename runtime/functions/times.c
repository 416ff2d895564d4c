#include "runtime/functions/families.h"

const FunctionDef time_functions[] = {
    {.name = NULL},
};
