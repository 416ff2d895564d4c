#include "runtime/functions/families.h"

const FunctionDef map_functions[] = {
    {.name = NULL},
};
