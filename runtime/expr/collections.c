/* Building arrays, maps and structs, and reaching into them. */
#include "runtime/expr/step.h"
#include "runtime/functions/value_list.h"

/* Indexes count from 1, or back from -1. One out of range gives NULL. */
static Value run_element(const Eval *eval, const Value *row, EvalContext *context)
{
    Value array = step_operand(step_of(eval), 0, row, context);
    Value index = step_operand(step_of(eval), 1, row, context);
    if (!array.present || !index.present)
        return VALUE_NULL;
    int64_t offset = index.integer < 0 ? array.length + index.integer : index.integer - 1;
    return offset >= 0 && offset < array.length ? array.items[offset] : VALUE_NULL;
}

/* The entry's index, or `count` if there is none. */
static size_t find_entry(const Type *type, const Value *items, size_t count, Value key)
{
    size_t index = 0;
    while (index < count && !value_equal(type->key, items[2 * index], key))
        index++;
    return index;
}

static Value run_lookup(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Value map = step_operand(step, 0, row, context);
    Value key = step_operand(step, 1, row, context);
    if (!map.present || !key.present)
        return VALUE_NULL;
    size_t index = find_entry(step_operand_type(step, 0), map.items, map.length, key);
    return index < map.length ? map.items[2 * index + 1] : VALUE_NULL;
}

static Value run_field(const Eval *eval, const Value *row, EvalContext *context)
{
    Value fields = step_operand(step_of(eval), 0, row, context);
    return fields.present ? fields.items[step_of(eval)->expr->field] : VALUE_NULL;
}

/* An ARRAY or a STRUCT. */
static Value run_items(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    Value *items = arena_allocate(context->scratch, step->operand_count * sizeof *items);
    for (size_t i = 0; i < step->operand_count; i++)
        items[i] = step_operand(step, i, row, context);
    return value_from_items(items, step->operand_count);
}

static Value run_map(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    MapBuilder map = map_builder_new(context->scratch, step->expr->type, step->operand_count / 2);
    for (size_t i = 0; i < step->operand_count; i += 2) {
        Value key = step_operand(step, i, row, context);
        map_builder_put(&map, key, step_operand(step, i + 1, row, context));
    }
    return map_builder_value(&map);
}

StepRun *step_choose_collection(const Step *step)
{
    switch (step->expr->kind) {
    case EXPR_ELEMENT:
        return run_element;
    case EXPR_LOOKUP:
        return run_lookup;
    case EXPR_FIELD:
        return run_field;
    case EXPR_MAP:
        return run_map;
    default:
        return run_items;
    }
}
