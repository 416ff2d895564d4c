/* Functions of maps. Entries keep the order in which their keys first came. */
#include "planner/expr.h"
#include "runtime/functions/families.h"
#include "runtime/functions/value_list.h"

static Value as_map(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Value keys = arguments[0];
    Value values = arguments[1];
    size_t count = keys.length < values.length ? keys.length : values.length;
    MapBuilder map = map_builder_new(context->scratch, call->result, count);
    for (size_t i = 0; i < count; i++)
        map_builder_put(&map, keys.items[i], values.items[i]);
    return map_builder_value(&map);
}

static void put_entries(MapBuilder *map, Value source)
{
    for (size_t i = 0; i < source.length; i++)
        map_builder_put(map, source.items[2 * i], source.items[2 * i + 1]);
}

static Value map_union(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Value left = arguments[0];
    Value right = arguments[1];
    if (!left.present || !right.present)
        return left.present ? left : right;
    MapBuilder map =
        map_builder_new(context->scratch, call->result, (size_t)left.length + right.length);
    put_entries(&map, left);
    put_entries(&map, right);
    return map_builder_value(&map);
}

static Value every_other_item(Value map, size_t first, Arena *arena)
{
    Value *items = arena_allocate(arena, map.length * sizeof *items);
    for (size_t i = 0; i < map.length; i++)
        items[i] = map.items[2 * i + first];
    return value_from_items(items, map.length);
}

static Value map_keys(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    return every_other_item(arguments[0], 0, context->scratch);
}

static Value map_values(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    return every_other_item(arguments[0], 1, context->scratch);
}

static int by_key(const Type *type, Value a, Value b)
{
    if (!a.items[0].present || !b.items[0].present)
        return b.items[0].present - a.items[0].present;
    return value_compare(type, a.items[0], b.items[0]);
}

/* A key and its value lie side by side, just as a struct of two fields does. */
static Value entries(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Value map = arguments[0];
    Value *items = arena_allocate(context->scratch, map.length * sizeof *items);
    for (size_t i = 0; i < map.length; i++)
        items[i] = value_from_items(&map.items[2 * i], 2);
    if (arguments[1].integer != 0)
        value_list_sort(context->scratch, call->arguments[0]->type->key, by_key, items, map.length);
    return value_from_items(items, map.length);
}

static Status type_entries(BoundCall *call, Arena *arena, Error *err)
{
    const Type *map = call->arguments[0]->type;
    TypeField *fields = ARENA_ARRAY(arena, TypeField, 2);
    fields[0] = (TypeField){"K", map->key};
    fields[1] = (TypeField){"V", map->element};
    call->result = type_array(arena, type_struct(arena, fields, 2));
    return value_list_require_order(call->function->name, map->key, err);
}

const FunctionDef map_functions[] = {
    {
        .name = "AS_MAP",
        .category = "MAP",
        .description = "Pairs keys with values, as far as the shorter array goes. A repeated key "
                       "takes its last value.",
        .example = {"AS_MAP(ARRAY['a', 'b'], ARRAY[1, 2])", "{a=1, b=2}"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "keys", .type = "ARRAY<K>"},
                                                        {.name = "values", .type = "ARRAY<V>"}},
                                         .result = "MAP<K, V>",
                                         .evaluate = as_map}),
    },
    {
        .name = "MAP_UNION",
        .category = "MAP",
        .description = "The entries of two maps. Where both have a key, the right one wins. If one "
                       "map is NULL, it gives the other.",
        .example = {"MAP_UNION(MAP('a' := 1, 'b' := 2), MAP('b' := 3))", "{a=1, b=3}"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "left", .type = "MAP<K, V>"},
                                                        {.name = "right", .type = "MAP<K, V>"}},
                                         .result = "MAP<K, V>",
                                         .evaluate = map_union}),
    },
    {
        .name = "MAP_KEYS",
        .category = "MAP",
        .description = "The keys of a map, in the order of its entries.",
        .example = {"MAP_KEYS(MAP('a' := 1, 'b' := 2))", "[a, b]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "map", .type = "MAP<K, V>"}},
                                         .result = "ARRAY<K>",
                                         .evaluate = map_keys}),
    },
    {
        .name = "MAP_VALUES",
        .category = "MAP",
        .description = "The values of a map, in the order of its entries.",
        .example = {"MAP_VALUES(MAP('a' := 1, 'b' := 2))", "[1, 2]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "map", .type = "MAP<K, V>"}},
                                         .result = "ARRAY<V>",
                                         .evaluate = map_values}),
    },
    {
        .name = "ENTRIES",
        .category = "MAP",
        .description = "An array with a struct for each entry, which has the key as K and the "
                       "value as V. It is in order of key if sorted is true.",
        .example = {"ENTRIES(MAP('b' := 2, 'a' := 1), true)", "[Struct{K=a,V=1}, Struct{K=b,V=2}]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "map", .type = "MAP<K, V>"},
                                                        {.name = "sorted", .type = "BOOLEAN"}},
                                         .result = "ARRAY<V>",
                                         .evaluate = entries,
                                         .refine = type_entries}),
    },
    {.name = NULL},
};
