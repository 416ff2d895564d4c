/* Table functions, which give any number of rows for each row. */
#include "runtime/functions/families.h"

const FunctionDef table_functions[] = {
    {
        .name = "EXPLODE",
        .kind = FUNCTION_TABLE,
        .category = "TABLE",
        .description = "Gives a row for each element of an array, and none for NULL.",
        .example = {"EXPLODE(ARRAY['a', 'b'])", "[a, b]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "array", .type = "ARRAY<T>"}},
                                         .result = "T",
                                         .evaluate = function_first_argument}),
    },
    {.name = NULL},
};
