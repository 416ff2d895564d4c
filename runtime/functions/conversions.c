#include "runtime/functions/families.h"

const FunctionDef conversion_functions[] = {
    {
        .name = "AS_VALUE",
        .category = "CONVERSIONS",
        .description = "Returns its argument. Use it to copy a key column into the value.",
        .example = {"AS_VALUE(7)", "7"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "key", .type = "T"}},
                                         .result = "T",
                                         .evaluate = function_first_argument}),
    },
    {.name = NULL},
};
