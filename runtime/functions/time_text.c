#include "runtime/functions/families.h"

const FunctionDef time_text_functions[] = {
    {.name = NULL},
};
