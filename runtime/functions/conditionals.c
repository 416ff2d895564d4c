/* Functions that choose one of their arguments. */
#include "runtime/functions/families.h"
#include "runtime/functions/value_list.h"

static Value first_present(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (arguments[i].present)
            return arguments[i];
    }
    return VALUE_NULL;
}

static Value null_if_equal(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    return value_equal(call->result, arguments[0], arguments[1]) ? VALUE_NULL : arguments[0];
}

static Value greatest(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    return value_list_extreme(call->result, arguments, call->argument_count, 1);
}

static Value least(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    return value_list_extreme(call->result, arguments, call->argument_count, -1);
}

static Status require_order(BoundCall *call, Arena *arena, Error *err)
{
    (void)arena;
    return value_list_require_order(call->function->name, call->result, err);
}

#define ONE_OR_MORE(pattern, function)                                       \
    .parameters = {{.name = "value", .type = (pattern)},                     \
                   {.name = "others", .type = (pattern), .variadic = true}}, \
    .result = (pattern), .evaluate = (function)

/* The later overloads let text stand among dates and times. */
#define OF_ORDERED_VALUES(function)                                                      \
    FUNCTION_OVERLOADS({ONE_OR_MORE("T", function), .refine = require_order},            \
                       {ONE_OR_MORE("DATE", function)}, {ONE_OR_MORE("TIME", function)}, \
                       {ONE_OR_MORE("TIMESTAMP", function)})

const FunctionDef conditional_functions[] = {
    {
        .name = "COALESCE",
        .category = "CONDITIONAL",
        .description = "The first argument that is not NULL, or NULL if all are.",
        .example = {"COALESCE(NULL, 2, 3)", "2"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({ONE_OR_MORE("T", first_present)}),
    },
    {
        .name = "IFNULL",
        .category = "CONDITIONAL",
        .description = "The value, or the alternative if the value is NULL.",
        .example = {"IFNULL(NULL, 'none')", "none"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS(
            {.parameters = {{.name = "value", .type = "T"}, {.name = "alternative", .type = "T"}},
             .result = "T",
             .evaluate = first_present}),
    },
    {
        .name = "NULLIF",
        .category = "CONDITIONAL",
        .description = "NULL if the two arguments are equal, and otherwise the first.",
        .example = {"NULLIF('n/a', 'n/a')", "null"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS(
            {.parameters = {{.name = "value", .type = "T"}, {.name = "unwanted", .type = "T"}},
             .result = "T",
             .evaluate = null_if_equal}),
    },
    {
        .name = "GREATEST",
        .category = "MATHEMATICAL",
        .description = "The greatest of the arguments that are not NULL, or NULL if all are.",
        .example = {"GREATEST(3, NULL, 7)", "7"},
        .sees_nulls = true,
        .overloads = OF_ORDERED_VALUES(greatest),
    },
    {
        .name = "LEAST",
        .category = "MATHEMATICAL",
        .description = "The least of the arguments that are not NULL, or NULL if all are.",
        .example = {"LEAST('pear', 'fig')", "fig"},
        .sees_nulls = true,
        .overloads = OF_ORDERED_VALUES(least),
    },
    {.name = NULL},
};
