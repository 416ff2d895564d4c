#include "runtime/functions/functions.h"

#include "runtime/functions/families.h"

const FunctionTable *functions_built_in(void)
{
    static const FunctionDef *const families[] = {
        aggregate_functions, conversion_functions, string_functions, table_functions, NULL,
    };
    static const FunctionTable table = {.families = families};
    return &table;
}

Value function_first_argument(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    return arguments[0];
}
