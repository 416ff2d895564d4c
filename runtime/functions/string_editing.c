#include "runtime/functions/families.h"

const FunctionDef string_editing_functions[] = {
    {.name = NULL},
};
