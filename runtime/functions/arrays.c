/* Functions of arrays. Where they compare elements, NULL is a value like any other. */
#include <inttypes.h>
#include <strings.h>

#include "base/utf8.h"
#include "planner/expr.h"
#include "runtime/expr/value_text.h"
#include "runtime/functions/families.h"
#include "runtime/functions/value_list.h"

enum {
    SERIES_MAX_LENGTH = 1000000,
    JOINED_MAX_BYTES = 64 << 20,
};

static const Type *element_type(const BoundCall *call)
{
    return call->arguments[0]->type->element;
}

static Value *new_items(EvalContext *context, size_t count)
{
    return arena_allocate(context->scratch, count * sizeof(Value));
}

static Value array_length(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    return value_integer(arguments[0].length);
}

static Value array_contains(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    for (size_t i = 0; arguments[0].present && i < arguments[0].length; i++) {
        if (value_equal(element_type(call), arguments[0].items[i], arguments[1]))
            return value_boolean(true);
    }
    return value_boolean(false);
}

static Value array_remove(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Value array = arguments[0];
    if (!array.present)
        return VALUE_NULL;
    Value *kept = new_items(context, array.length);
    size_t count = 0;
    for (size_t i = 0; i < array.length; i++) {
        if (!value_equal(element_type(call), array.items[i], arguments[1]))
            kept[count++] = array.items[i];
    }
    return value_from_items(kept, count);
}

static Value array_concat(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Value left = arguments[0];
    Value right = arguments[1];
    if (!left.present || !right.present)
        return left.present ? left : right;
    size_t count = (size_t)left.length + right.length;
    Value *items = new_items(context, count);
    for (size_t i = 0; i < count; i++)
        items[i] = i < left.length ? left.items[i] : right.items[i - left.length];
    return value_from_items(items, count);
}

static Value slice(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    Value array = arguments[0];
    int64_t start = arguments[1].present ? arguments[1].integer - 1 : 0;
    int64_t end = arguments[2].present ? arguments[2].integer : array.length;
    if (!array.present || start < 0 || start > end || end > array.length)
        return VALUE_NULL;
    return value_from_items(start > 0 ? array.items + start : array.items, (size_t)(end - start));
}

static DistinctList distinct_elements(const Type *type, const Value *arrays, size_t count,
                                      Arena *arena)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += arrays[i].length;
    DistinctList list = distinct_list_new(arena, type, total);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < arrays[i].length; j++)
            distinct_list_add(&list, arrays[i].items[j]);
    }
    return list;
}

/* Of one array or two. */
static Value array_union(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    DistinctList all =
        distinct_elements(element_type(call), arguments, call->argument_count, context->scratch);
    return value_from_items(all.items, all.count);
}

static Value select_by_membership(const Type *type, const Value *arrays, bool wanted, Arena *arena)
{
    DistinctList right = distinct_elements(type, &arrays[1], 1, arena);
    DistinctList kept = distinct_list_new(arena, type, arrays[0].length);
    for (size_t i = 0; i < arrays[0].length; i++) {
        if (distinct_list_has(&right, arrays[0].items[i]) == wanted)
            distinct_list_add(&kept, arrays[0].items[i]);
    }
    return value_from_items(kept.items, kept.count);
}

static Value array_intersect(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return select_by_membership(element_type(call), arguments, true, context->scratch);
}

static Value array_except(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return select_by_membership(element_type(call), arguments, false, context->scratch);
}

static Status require_ordered_elements(BoundCall *call, Arena *arena, Error *err)
{
    (void)arena;
    return value_list_require_order(call->function->name, element_type(call), err);
}

static Value array_max(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    return value_list_extreme(call->result, arguments[0].items, arguments[0].length, 1);
}

static Value array_min(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    return value_list_extreme(call->result, arguments[0].items, arguments[0].length, -1);
}

static int ascending(const Type *type, Value a, Value b)
{
    return a.present && b.present ? value_compare(type, a, b) : b.present - a.present;
}

static int descending(const Type *type, Value a, Value b)
{
    return a.present && b.present ? value_compare(type, b, a) : b.present - a.present;
}

/* NULL if there is no such direction. */
static ValueOrder *order_named(Bytes name)
{
    static const char *const names[] = {"ASC", "ASCENDING", "DESC", "DESCENDING"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (name.length == strlen(names[i]) && strncasecmp(name.data, names[i], name.length) == 0)
            return names[i][0] == 'A' ? ascending : descending;
    }
    return NULL;
}

static Value array_sort(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    ValueOrder *order =
        call->argument_count > 1 ? order_named(value_bytes(arguments[1])) : ascending;
    if (order == NULL)
        return eval_fail(context, "ARRAY_SORT's direction is 'ASC' or 'DESC', not '%s'",
                         utf8_excerpt(value_bytes(arguments[1])).text);
    Value array = arguments[0];
    if (array.length < 2)
        return array;
    Value *items = new_items(context, array.length);
    memcpy(items, array.items, array.length * sizeof *items);
    value_list_sort(context->scratch, element_type(call), order, items, array.length);
    return value_from_items(items, array.length);
}

static char *put_bytes(char *out, Bytes bytes)
{
    return bytes.length > 0 ? mempcpy(out, bytes.data, bytes.length) : out;
}

static Value array_join(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Value array = arguments[0];
    if (!array.present)
        return VALUE_NULL;
    Bytes delimiter = bytes_of(",");
    if (call->argument_count > 1)
        delimiter = arguments[1].present ? value_bytes(arguments[1]) : bytes_of("");

    Bytes *pieces = arena_allocate(context->scratch, array.length * sizeof *pieces);
    size_t length = 0;
    for (size_t i = 0; i < array.length; i++) {
        if (element_type(call)->kind == TYPE_STRING && array.items[i].present)
            pieces[i] = value_bytes(array.items[i]);
        else
            pieces[i] =
                arena_copy_bytes(context->scratch, value_text(element_type(call), array.items[i]));
        length += pieces[i].length + (i > 0 ? delimiter.length : 0);
        if (length > JOINED_MAX_BYTES)
            return eval_fail(context, "ARRAY_JOIN would give more than %d bytes", JOINED_MAX_BYTES);
    }
    char *joined = arena_allocate(context->scratch, length);
    char *end = joined;
    for (size_t i = 0; i < array.length; i++)
        end = put_bytes(i > 0 ? put_bytes(end, delimiter) : end, pieces[i]);
    return value_from_bytes((Bytes){joined, length});
}

static Value generate_series(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    int64_t start = arguments[0].integer;
    __int128 distance = (__int128)arguments[1].integer - start;
    int64_t step = distance < 0 ? -1 : 1;
    if (call->argument_count > 2)
        step = arguments[2].integer;
    if (step == 0 || distance * step < 0)
        return eval_fail(context,
                         "GENERATE_SERIES cannot get from %" PRId64 " to %" PRId64
                         " in steps of %" PRId64,
                         start, arguments[1].integer, step);
    if (distance / step >= SERIES_MAX_LENGTH)
        return eval_fail(context, "GENERATE_SERIES would give more than %d numbers",
                         SERIES_MAX_LENGTH);

    size_t count = (size_t)(distance / step) + 1;
    Value *items = new_items(context, count);
    for (size_t i = 0; i < count; i++)
        items[i] = value_integer(start + (int64_t)i * step);
    return value_from_items(items, count);
}

const FunctionDef array_functions[] = {
    {
        .name = "ARRAY_LENGTH",
        .category = "ARRAY",
        .description = "The number of elements, counting those that are NULL.",
        .example = {"ARRAY_LENGTH(ARRAY['a', 'b'])", "2"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "array", .type = "ARRAY<T>"}},
                                         .result = "INTEGER",
                                         .evaluate = array_length}),
    },
    {
        .name = "ARRAY_CONTAINS",
        .category = "ARRAY",
        .description = "Whether any element equals the value, which may be NULL. A NULL array "
                       "contains nothing.",
        .example = {"ARRAY_CONTAINS(ARRAY[1, 2], 2)", "true"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS(
            {.parameters = {{.name = "array", .type = "ARRAY<T>"}, {.name = "value", .type = "T"}},
             .result = "BOOLEAN",
             .evaluate = array_contains}),
    },
    {
        .name = "ARRAY_REMOVE",
        .category = "ARRAY",
        .description = "Leaves out every element that equals the value, which may be NULL.",
        .example = {"ARRAY_REMOVE(ARRAY[1, 2, 1], 1)", "[2]"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS(
            {.parameters = {{.name = "array", .type = "ARRAY<T>"}, {.name = "value", .type = "T"}},
             .result = "ARRAY<T>",
             .evaluate = array_remove}),
    },
    {
        .name = "ARRAY_CONCAT",
        .category = "ARRAY",
        .description = "The elements of one array and then of another. If one array is NULL, it "
                       "gives the other.",
        .example = {"ARRAY_CONCAT(ARRAY[1, 2], ARRAY[2])", "[1, 2, 2]"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "left", .type = "ARRAY<T>"},
                                                        {.name = "right", .type = "ARRAY<T>"}},
                                         .result = "ARRAY<T>",
                                         .evaluate = array_concat}),
    },
    {
        .name = "SLICE",
        .category = "ARRAY",
        .description = "The elements from one position to another, counting from 1 and including "
                       "both. A NULL position means that end of the array, and one outside the "
                       "array gives NULL.",
        .example = {"SLICE(ARRAY['a', 'b', 'c', 'd'], 2, 3)", "[b, c]"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "array", .type = "ARRAY<T>"},
                                                        {.name = "from", .type = "INTEGER"},
                                                        {.name = "to", .type = "INTEGER"}},
                                         .result = "ARRAY<T>",
                                         .evaluate = slice}),
    },
    {
        .name = "ARRAY_DISTINCT",
        .category = "ARRAY",
        .description = "The first of each distinct element, in their order.",
        .example = {"ARRAY_DISTINCT(ARRAY[3, 1, 3])", "[3, 1]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "array", .type = "ARRAY<T>"}},
                                         .result = "ARRAY<T>",
                                         .evaluate = array_union}),
    },
    {
        .name = "ARRAY_UNION",
        .category = "ARRAY",
        .description = "The distinct elements of two arrays, in the order they first appear.",
        .example = {"ARRAY_UNION(ARRAY[3, 1], ARRAY[1, 2])", "[3, 1, 2]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "left", .type = "ARRAY<T>"},
                                                        {.name = "right", .type = "ARRAY<T>"}},
                                         .result = "ARRAY<T>",
                                         .evaluate = array_union}),
    },
    {
        .name = "ARRAY_INTERSECT",
        .category = "ARRAY",
        .description = "The distinct elements of the left array that are also in the right.",
        .example = {"ARRAY_INTERSECT(ARRAY[3, 1, 1], ARRAY[1, 2])", "[1]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "left", .type = "ARRAY<T>"},
                                                        {.name = "right", .type = "ARRAY<T>"}},
                                         .result = "ARRAY<T>",
                                         .evaluate = array_intersect}),
    },
    {
        .name = "ARRAY_EXCEPT",
        .category = "ARRAY",
        .description = "The distinct elements of the left array that are not in the right.",
        .example = {"ARRAY_EXCEPT(ARRAY[3, 1, 3], ARRAY[1, 2])", "[3]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "left", .type = "ARRAY<T>"},
                                                        {.name = "right", .type = "ARRAY<T>"}},
                                         .result = "ARRAY<T>",
                                         .evaluate = array_except}),
    },
    {
        .name = "ARRAY_MAX",
        .category = "ARRAY",
        .description = "The greatest element that is not NULL, or NULL if there is none.",
        .example = {"ARRAY_MAX(ARRAY[4, NULL, 9])", "9"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "array", .type = "ARRAY<T>"}},
                                         .result = "T",
                                         .evaluate = array_max,
                                         .refine = require_ordered_elements}),
    },
    {
        .name = "ARRAY_MIN",
        .category = "ARRAY",
        .description = "The least element that is not NULL, or NULL if there is none.",
        .example = {"ARRAY_MIN(ARRAY[4, NULL, 9])", "4"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "array", .type = "ARRAY<T>"}},
                                         .result = "T",
                                         .evaluate = array_min,
                                         .refine = require_ordered_elements}),
    },
    {
        .name = "ARRAY_SORT",
        .category = "ARRAY",
        .description = "Sorts the elements in the direction 'ASC', the default, or 'DESC'. NULLs "
                       "come last either way.",
        .example = {"ARRAY_SORT(ARRAY[1, NULL, 3], 'DESC')", "[3, 1, null]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "array", .type = "ARRAY<T>"}},
                                         .result = "ARRAY<T>",
                                         .evaluate = array_sort,
                                         .refine = require_ordered_elements},
                                        {.parameters = {{.name = "array", .type = "ARRAY<T>"},
                                                        {.name = "direction", .type = "STRING"}},
                                         .result = "ARRAY<T>",
                                         .evaluate = array_sort,
                                         .refine = require_ordered_elements}),
    },
    {
        .name = "ARRAY_JOIN",
        .category = "ARRAY",
        .description = "Joins the elements as text, with commas unless a delimiter is given. A "
                       "NULL element shows as null, and a NULL delimiter as nothing.",
        .example = {"ARRAY_JOIN(ARRAY[1, 2, 3], '-')", "1-2-3"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "array", .type = "ARRAY<T>"}},
                                         .result = "STRING",
                                         .evaluate = array_join},
                                        {.parameters = {{.name = "array", .type = "ARRAY<T>"},
                                                        {.name = "delimiter", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = array_join}),
    },
    {
        .name = "GENERATE_SERIES",
        .category = "ARRAY",
        .description = "The numbers from start to end, including both, up to a million of them. "
                       "The step is 1 or -1 unless it is given.",
        .example = {"GENERATE_SERIES(1, 10, 4)", "[1, 5, 9]"},
        .overloads = FUNCTION_OVERLOADS(
            {.parameters = {{.name = "start", .type = "INTEGER"},
                            {.name = "end", .type = "INTEGER"}},
             .result = "ARRAY<INTEGER>",
             .evaluate = generate_series},
            {.parameters = {{.name = "start", .type = "BIGINT"}, {.name = "end", .type = "BIGINT"}},
             .result = "ARRAY<BIGINT>",
             .evaluate = generate_series},
            {.parameters = {{.name = "start", .type = "INTEGER"},
                            {.name = "end", .type = "INTEGER"},
                            {.name = "step", .type = "INTEGER"}},
             .result = "ARRAY<INTEGER>",
             .evaluate = generate_series},
            {.parameters = {{.name = "start", .type = "BIGINT"},
                            {.name = "end", .type = "BIGINT"},
                            {.name = "step", .type = "INTEGER"}},
             .result = "ARRAY<BIGINT>",
             .evaluate = generate_series}),
    },
    {.name = NULL},
};
