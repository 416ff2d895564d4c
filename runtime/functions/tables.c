/* Table functions, which give any number of rows for each row. */
#include "runtime/functions/families.h"

enum {
    MOST_CUBE_ELEMENTS = 1 << 21
};

/* Counting in binary gives the rows in order: a bit for each element that is not NULL. */
static Value cube(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Value array = arguments[0];
    if (!array.present)
        return VALUE_NULL;
    size_t row_count = 1;
    for (size_t i = 0; i < array.length; i++) {
        row_count <<= array.items[i].present;
        if (row_count * array.length > MOST_CUBE_ELEMENTS)
            return eval_fail(context, "the cube would have more than %d elements",
                             MOST_CUBE_ELEMENTS);
    }
    Value *rows = ARENA_ARRAY(context->scratch, Value, row_count);
    for (size_t row = 0; row < row_count; row++) {
        Value *elements = ARENA_ARRAY(context->scratch, Value, array.length);
        size_t bits = row;
        for (size_t i = array.length; i-- > 0;) {
            if (bits % 2 != 0)
                elements[i] = array.items[i];
            bits >>= array.items[i].present;
        }
        rows[row] = value_from_items(elements, array.length);
    }
    return value_from_items(rows, row_count);
}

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
    {
        .name = "CUBE_EXPLODE",
        .kind = FUNCTION_TABLE,
        .category = "TABLE",
        .description = "Gives a row for each way of replacing an array's elements by NULL.",
        .example = {"CUBE_EXPLODE(ARRAY[1, 2])", "[[null, null], [null, 2], [1, null], [1, 2]]"},
        .overloads = FUNCTION_OVERLOADS({{{"array", "ARRAY<T>"}}, "ARRAY<T>", cube}),
    },
    {.name = NULL},
};
