#include "runtime/functions/families.h"

const FunctionDef url_functions[] = {
    {.name = NULL},
};
