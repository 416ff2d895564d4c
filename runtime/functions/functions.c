#include "runtime/functions/functions.h"

#include "runtime/functions/families.h"

const FunctionTable *functions_built_in(void)
{
    static const FunctionDef *const families[] = {
        aggregate_functions,  array_functions,
        by_offset_functions,  bytes_functions,
        collecting_functions, conditional_functions,
        conversion_functions, count_distinct_functions,
        json_functions,       lambda_functions,
        map_functions,        mask_functions,
        math_functions,       regex_functions,
        rounding_functions,   statistical_functions,
        string_functions,     string_editing_functions,
        table_functions,      time_functions,
        time_text_functions,  trigonometric_functions,
        url_functions,        NULL,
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
