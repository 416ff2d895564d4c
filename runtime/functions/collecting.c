/* Aggregates that keep the values themselves: lists, sets, tallies and the greatest few. */
#include "runtime/functions/aggregate_state.h"
#include "runtime/functions/families.h"
#include "runtime/functions/value_list.h"

enum {
    DEFAULT_LIMIT = 1000
};

static size_t limit_of(const BoundCall *call)
{
    return call->limit > 0 ? call->limit : DEFAULT_LIMIT;
}

static size_t list_limit(const FunctionTable *table)
{
    return table->collect_list_limit;
}

static size_t set_limit(const FunctionTable *table)
{
    return table->collect_set_limit;
}

/* The array's length if the value is not in it. */
static size_t last_index_of(const BoundCall *call, Value array, Value value)
{
    for (size_t i = array.length; i-- > 0;) {
        if (value_equal(call->arguments[0]->type, array.items[i], value))
            return i;
    }
    return array.length;
}

static void add_to_list(const BoundCall *call, Value *state, const Value *arguments,
                        EvalContext *context)
{
    if (state[0].length < limit_of(call))
        state[0] = state_splice(state[0], state[0].length, 0, arguments, 1, context);
}

static void remove_from_list(const BoundCall *call, Value *state, const Value *arguments,
                             EvalContext *context)
{
    size_t index = last_index_of(call, state[0], arguments[0]);
    if (index < state[0].length)
        state[0] = state_splice(state[0], index, 1, NULL, 0, context);
}

static void merge_lists(const BoundCall *call, Value *state, const Value *other,
                        EvalContext *context)
{
    state[0] = state_splice(state[0], state[0].length, 0, other[0].items, other[0].length, context);
    if (state[0].length > limit_of(call))
        state[0].length = (uint32_t)limit_of(call);
}

static void add_to_set(const BoundCall *call, Value *state, const Value *arguments,
                       EvalContext *context)
{
    if (last_index_of(call, state[0], arguments[0]) == state[0].length)
        add_to_list(call, state, arguments, context);
}

static void merge_sets(const BoundCall *call, Value *state, const Value *other,
                       EvalContext *context)
{
    DistinctList set = distinct_list_new(context->scratch, call->arguments[0]->type,
                                         state[0].length + other[0].length);
    for (size_t i = 0; i < state[0].length; i++)
        distinct_list_add(&set, state[0].items[i]);
    for (size_t i = 0; i < other[0].length && set.count < limit_of(call); i++)
        distinct_list_add(&set, other[0].items[i]);
    state[0] = value_from_items(set.items, set.count);
}

/* A tally's state is the distinct values, and then how often each is there. */
static void change_tally(const BoundCall *call, Value *state, Value value, int64_t change,
                         EvalContext *context)
{
    size_t index = last_index_of(call, state[0], value);
    bool is_new = index == state[0].length;
    if (is_new && (change < 0 || state[0].length >= DEFAULT_LIMIT))
        return;
    Value count = value_integer(change + (is_new ? 0 : state[1].items[index].integer));
    state[0] = state_splice(state[0], index, !is_new, &value, count.integer > 0, context);
    state[1] = state_splice(state[1], index, !is_new, &count, count.integer > 0, context);
}

static void add_to_tally(const BoundCall *call, Value *state, const Value *arguments,
                         EvalContext *context)
{
    change_tally(call, state, arguments[0], 1, context);
}

static void add_present_to_tally(const BoundCall *call, Value *state, const Value *arguments,
                                 EvalContext *context)
{
    if (arguments[0].present)
        add_to_tally(call, state, arguments, context);
}

static void remove_from_tally(const BoundCall *call, Value *state, const Value *arguments,
                              EvalContext *context)
{
    change_tally(call, state, arguments[0], -1, context);
}

static void merge_tallies(const BoundCall *call, Value *state, const Value *other,
                          EvalContext *context)
{
    if (state[0].length == 0) {
        memcpy(state, other, call->state_count * sizeof *state);
        return;
    }
    for (size_t i = 0; i < other[0].length; i++)
        change_tally(call, state, other[0].items[i], other[1].items[i].integer, context);
}

static Value histogram(const BoundCall *call, const Value *state, EvalContext *context)
{
    (void)call;
    Value *entries = arena_allocate(context->scratch, state[0].length * (2 * sizeof *entries));
    for (size_t i = 0; i < state[0].length; i++) {
        entries[2 * i] = state[0].items[i];
        entries[2 * i + 1] = state[1].items[i];
    }
    return value_from_items(entries, state[0].length);
}

static Value only_value(const BoundCall *call, const Value *state, EvalContext *context)
{
    (void)call;
    (void)context;
    return state[0].length == 1 ? state[0].items[0] : VALUE_NULL;
}

/* With other columns, each of TOPK's elements is a STRUCT that starts with the value. */
static bool ranks_structs(const BoundCall *call)
{
    return call->argument_count > 2;
}

static int compare_ranked(const BoundCall *call, Value a, Value b)
{
    if (ranks_structs(call))
        return value_compare(call->arguments[0]->type, a.items[0], b.items[0]);
    return value_compare(call->arguments[0]->type, a, b);
}

/* The element goes after its equals. */
static void rank(const BoundCall *call, Value *state, Value element, bool distinct,
                 EvalContext *context)
{
    size_t most = (size_t)state_constant(call, call->argument_count - 1);
    size_t index = state[0].length;
    while (index > 0 && compare_ranked(call, state[0].items[index - 1], element) < 0)
        index--;
    if (index >= most ||
        (distinct && index > 0 && compare_ranked(call, state[0].items[index - 1], element) == 0))
        return;
    state[0] = state_splice(state[0], index, 0, &element, 1, context);
    if (state[0].length > most)
        state[0].length = (uint32_t)most;
}

static void add_to_top(const BoundCall *call, Value *state, const Value *arguments,
                       EvalContext *context)
{
    if (!arguments[0].present)
        return;
    Value element = arguments[0];
    if (ranks_structs(call))
        element =
            state_splice(value_integer(0), 0, 0, arguments, call->argument_count - 1, context);
    rank(call, state, element, false, context);
}

static void merge_tops(const BoundCall *call, Value *state, const Value *other,
                       EvalContext *context)
{
    for (size_t i = 0; i < other[0].length; i++)
        rank(call, state, other[0].items[i], false, context);
}

static void add_to_distinct_top(const BoundCall *call, Value *state, const Value *arguments,
                                EvalContext *context)
{
    if (arguments[0].present)
        rank(call, state, arguments[0], true, context);
}

static void merge_distinct_tops(const BoundCall *call, Value *state, const Value *other,
                                EvalContext *context)
{
    for (size_t i = 0; i < other[0].length; i++)
        rank(call, state, other[0].items[i], true, context);
}

static Status refine_top(BoundCall *call, Arena *arena, Error *err)
{
    size_t column_count = call->argument_count - 1;
    TRY(value_list_require_order(call->function->name, call->arguments[0]->type, err));
    TRY(state_require_count(call, column_count, err));
    if (!ranks_structs(call))
        return STATUS_OK;
    TypeField *fields = ARENA_ARRAY(arena, TypeField, column_count);
    for (size_t i = 0; i < column_count; i++) {
        if (call->arguments[i]->type->kind == TYPE_NULL)
            return error_set(err, ERROR_STATEMENT, "a column of TOPK is NULL, and has no type");
        fields[i].name = i == 0 ? "sort_col" : arena_format(arena, "col%zu", i - 1);
        fields[i].type = call->arguments[i]->type;
    }
    const Type **state_type = ARENA_NEW(arena, const Type *);
    *state_type = type_array(arena, type_struct(arena, fields, column_count));
    call->result = *state_type;
    call->state_types = state_type;
    return STATUS_OK;
}

static const AggregateOps list_ops = {state_start_at_zero, add_to_list, remove_from_list,
                                      merge_lists, state_first_value};
static const AggregateOps set_ops = {state_start_at_zero, add_to_set, NULL, merge_sets,
                                     state_first_value};
static const AggregateOps histogram_ops = {state_start_at_zero, add_present_to_tally,
                                           remove_from_tally, merge_tallies, histogram};
static const AggregateOps attribute_ops = {state_start_at_zero, add_to_tally, remove_from_tally,
                                           merge_tallies, only_value};
static const AggregateOps top_ops = {state_start_at_zero, add_to_top, NULL, merge_tops,
                                     state_first_value};
static const AggregateOps distinct_top_ops = {state_start_at_zero, add_to_distinct_top, NULL,
                                              merge_distinct_tops, state_first_value};

#define INTO_ARRAY(ops) .result = "ARRAY<T>", .aggregate = &(ops), .state = {"ARRAY<T>"}

const FunctionDef collecting_functions[] = {
    {
        .name = "COLLECT_LIST",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The values in the order they came, NULLs too, up to "
                       "ksql.functions.collect_list.limit.",
        .example = {"COLLECT_LIST('a')", "[a]"},
        .read_limit = list_limit,
        .overloads = FUNCTION_OVERLOADS({{{"value", "T"}}, INTO_ARRAY(list_ops)}),
    },
    {
        .name = "COLLECT_SET",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The distinct values in the order they came, NULL too, up to "
                       "ksql.functions.collect_set.limit.",
        .example = {"COLLECT_SET('a')", "[a]"},
        .read_limit = set_limit,
        .overloads = FUNCTION_OVERLOADS({{{"value", "T"}}, INTO_ARRAY(set_ops)}),
    },
    {
        .name = "HISTOGRAM",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "How often each value occurs, for the first 1000 distinct values.",
        .example = {"HISTOGRAM('a')", "{a=1}"},
        .overloads = FUNCTION_OVERLOADS({{{"value", "STRING"}},
                                         .result = "MAP<STRING, BIGINT>",
                                         .aggregate = &histogram_ops,
                                         .state = {"ARRAY<STRING>", "ARRAY<BIGINT>"}}),
    },
    {
        .name = "ATTR",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The value that every row of the group has, or NULL if they differ.",
        .example = {"ATTR(7)", "7"},
        .overloads = FUNCTION_OVERLOADS({{{"value", "T"}},
                                         .result = "T",
                                         .aggregate = &attribute_ops,
                                         .state = {"ARRAY<T>", "ARRAY<BIGINT>"}}),
    },
    {
        .name = "TOPK",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The k greatest values that are not NULL, greatest first. With other "
                       "columns, each is a STRUCT of `sort_col`, `col0`, `col1` and so on.",
        .example = {"TOPK(5, 2)", "[5]"},
        .overloads = FUNCTION_OVERLOADS({{{"value", "T"},
                                          {"others", "ANY", .variadic = true},
                                          {"k", "INTEGER", .constant = true}},
                                         INTO_ARRAY(top_ops),
                                         .refine = refine_top}),
    },
    {
        .name = "TOPKDISTINCT",
        .kind = FUNCTION_AGGREGATE,
        .category = "AGGREGATE",
        .description = "The k greatest distinct values that are not NULL, greatest first.",
        .example = {"TOPKDISTINCT(5, 2)", "[5]"},
        .overloads = FUNCTION_OVERLOADS({{{"value", "T"}, {"k", "INTEGER", .constant = true}},
                                         INTO_ARRAY(distinct_top_ops),
                                         .refine = refine_top}),
    },
    {.name = NULL},
};
