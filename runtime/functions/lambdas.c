/* Functions that take a lambda, and call it for each element of an array or entry of a map. */
#include "planner/expr.h"
#include "runtime/expr/eval.h"
#include "runtime/functions/families.h"
#include "runtime/functions/value_list.h"

/* How many values each element of the call's collection has: a key and a value, or just one. */
static size_t width_of(const BoundCall *call)
{
    return call->arguments[0]->type->kind == TYPE_MAP ? 2 : 1;
}

static Value transform_array(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Value array = arguments[0];
    Value *results = arena_allocate(context->scratch, array.length * sizeof *results);
    for (size_t i = 0; i < array.length; i++)
        results[i] = eval_call_lambda(arguments[1], &array.items[i], 1, context);
    return value_from_items(results, array.length);
}

static Value transform_map(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Value map = arguments[0];
    DistinctList keys = distinct_list_new(context->scratch, call->result->key, map.length);
    Value *entries = arena_allocate(context->scratch, map.length * (2 * sizeof *entries));
    for (size_t i = 0; i < map.length; i++) {
        entries[2 * i] = eval_call_lambda(arguments[1], &map.items[2 * i], 2, context);
        entries[2 * i + 1] = eval_call_lambda(arguments[2], &map.items[2 * i], 2, context);
        if (distinct_list_add(&keys, entries[2 * i]) != i)
            return eval_fail(context, "TRANSFORM gave two entries of a map the same key");
    }
    return value_from_items(entries, map.length);
}

static Value filter(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    size_t width = width_of(call);
    Value collection = arguments[0];
    Value *kept = arena_allocate(context->scratch, collection.length * width * sizeof *kept);
    size_t kept_count = 0;
    for (size_t i = 0; i < collection.length; i++) {
        const Value *element = &collection.items[i * width];
        Value verdict = eval_call_lambda(arguments[1], element, width, context);
        if (verdict.present && verdict.integer != 0)
            memcpy(&kept[kept_count++ * width], element, width * sizeof *kept);
    }
    return value_from_items(kept, kept_count);
}

static Value reduce(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    size_t width = width_of(call);
    Value collection = arguments[0];
    Value parameters[3] = {arguments[1]};
    if (!collection.present || !arguments[1].present)
        return arguments[1];
    for (size_t i = 0; i < collection.length; i++) {
        memcpy(&parameters[1], &collection.items[i * width], width * sizeof *parameters);
        parameters[0] = eval_call_lambda(arguments[2], parameters, 1 + width, context);
    }
    return parameters[0];
}

const FunctionDef lambda_functions[] = {
    {
        .name = "TRANSFORM",
        .category = "LAMBDA",
        .description = "Applies a lambda to each element of an array, or one to make each new key "
                       "and one to make each new value of a map.",
        .example = {"TRANSFORM(ARRAY[1, 2], x => x * 10)", "[10, 20]"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"array", "ARRAY<T>"}, {"element", "(T) => U"}}, "ARRAY<U>", transform_array},
            {{{"map", "MAP<K, V>"}, {"key", "(K, V) => X"}, {"value", "(K, V) => Y"}},
             "MAP<X, Y>",
             transform_map}),
    },
    {
        .name = "FILTER",
        .category = "LAMBDA",
        .description = "The elements of an array, or entries of a map, for which a lambda is true.",
        .example = {"FILTER(ARRAY[1, 2, 3], x => x <> 2)", "[1, 3]"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"array", "ARRAY<T>"}, {"keep", "(T) => BOOLEAN"}}, "ARRAY<T>", filter},
            {{{"map", "MAP<K, V>"}, {"keep", "(K, V) => BOOLEAN"}}, "MAP<K, V>", filter}),
    },
    {
        .name = "REDUCE",
        .category = "LAMBDA",
        .description = "Folds an array or a map into one value, from a first state. The result is "
                       "that state if the collection or the state is NULL.",
        .example = {"REDUCE(ARRAY[1, 2, 3], 10, (s, x) => s + x)", "16"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS(
            {{{"array", "ARRAY<T>"}, {"state", "S"}, {"step", "(S, T) => S"}}, "S", reduce},
            {{{"map", "MAP<K, V>"}, {"state", "S"}, {"step", "(S, K, V) => S"}}, "S", reduce}),
    },
    {.name = NULL},
};
