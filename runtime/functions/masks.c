#include "runtime/functions/families.h"

const FunctionDef mask_functions[] = {
    {.name = NULL},
};
