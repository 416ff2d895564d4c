/* CAST, and the conversions that the type checker inserts. A Cast mirrors the nesting of its
 * types. The checker has already refused the pairs of types that have no conversion. */
#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/text_number.h"
#include "base/text_time.h"
#include "base/utf8.h"
#include "runtime/expr/step.h"
#include "runtime/expr/value_text.h"
#include "runtime/functions/value_list.h"

typedef struct Cast Cast;

/* `value` is present. */
typedef Value Convert(const Cast *cast, Value value, EvalContext *context);

struct Cast {
    Convert *convert;
    const Type *from;
    const Type *to;
    DecimalRounding rounding;
    /* An ARRAY's element; a MAP's key and value; or each field of a STRUCT `to`. */
    const Cast *parts;
    size_t source_field; /* Where a field comes from, if it has a `convert`. */
};

static Value apply(const Cast *cast, Value value, EvalContext *context)
{
    return value.present ? cast->convert(cast, value, context) : VALUE_NULL;
}

static Value keep(const Cast *cast, Value value, EvalContext *context)
{
    (void)cast;
    (void)context;
    return value;
}

static Value to_string(const Cast *cast, Value value, EvalContext *context)
{
    return value_from_bytes(arena_copy_bytes(context->scratch, value_text(cast->from, value)));
}

static Value exact_to_integer(const Cast *cast, Value value, EvalContext *context)
{
    (void)context;
    int64_t whole = decimal_to_integer((Decimal){value, cast->from->scale});
    return value_integer(cast->to->kind == TYPE_INT ? wrap_to_int(whole) : whole);
}

/* As in Java, it saturates, and NaN becomes 0. */
static Value double_to_integer(const Cast *cast, Value value, EvalContext *context)
{
    (void)context;
    int64_t highest = cast->to->kind == TYPE_INT ? INT32_MAX : INT64_MAX;
    int64_t lowest = -highest - 1;
    if (isnan(value.real))
        return value_integer(0);
    if (value.real >= (double)highest)
        return value_integer(highest);
    return value_integer(value.real <= (double)lowest ? lowest : (int64_t)value.real);
}

static Value integer_to_double(const Cast *cast, Value value, EvalContext *context)
{
    (void)cast;
    (void)context;
    return value_double((double)value.integer);
}

static Value decimal_to_real(const Cast *cast, Value value, EvalContext *context)
{
    (void)context;
    return value_double(decimal_to_double((Decimal){value, cast->from->scale}));
}

static Value exact_to_decimal(const Cast *cast, Value value, EvalContext *context)
{
    Decimal number = {value, cast->from->scale};
    Error err;
    if (decimal_convert(number, cast->to, cast->rounding, context->scratch, &value, &err) !=
        STATUS_OK)
        return eval_fail(context, "%s", err.message);
    return value;
}

static Value text_to_decimal(const Cast *cast, Bytes text, EvalContext *context)
{
    Value value;
    Error err;
    if (decimal_parse(text, cast->to, cast->rounding, context->scratch, &value, &err) != STATUS_OK)
        return eval_fail(context, "cannot cast '%s' to DECIMAL: %s", utf8_excerpt(text).text,
                         err.message);
    return value;
}

/* By way of its shortest text, so that 0.1 stays 0.1. */
static Value double_to_decimal(const Cast *cast, Value value, EvalContext *context)
{
    return text_to_decimal(cast, value_text(cast->from, value), context);
}

static Bytes trim(Bytes text)
{
    while (text.length > 0 && (uint8_t)text.data[0] <= ' ')
        text = bytes_after(text, 1);
    while (text.length > 0 && (uint8_t)text.data[text.length - 1] <= ' ')
        text.length--;
    return text;
}

static bool parse(Bytes text, TypeKind kind, Value *value)
{
    bool truth;
    switch (kind) {
    case TYPE_BOOLEAN:
        /* As in ksqlDB, whatever is not true is false. */
        value->integer = expr_parse_boolean(text, &truth) && truth;
        return true;
    case TYPE_INT:
        return text_integer_parse(text, INT32_MIN, INT32_MAX, &value->integer);
    case TYPE_BIGINT:
        return text_integer_parse(text, INT64_MIN, INT64_MAX, &value->integer);
    case TYPE_DOUBLE:
        return text_double_parse(text, &value->real);
    case TYPE_DATE:
        return text_date_parse(text, &value->integer);
    case TYPE_TIME:
        return text_time_parse(text, &value->integer);
    default:
        return text_timestamp_parse(text, &value->integer);
    }
}

static Value from_string(const Cast *cast, Value value, EvalContext *context)
{
    Bytes text = trim(value_bytes(value));
    if (cast->to->kind == TYPE_DECIMAL)
        return text_to_decimal(cast, text, context);
    Value result = {.present = true};
    if (!parse(text, cast->to->kind, &result))
        return eval_fail(context, "cannot cast '%s' to %s", utf8_excerpt(text).text,
                         type_kind_name(cast->to->kind));
    return result;
}

static Value date_to_timestamp(const Cast *cast, Value value, EvalContext *context)
{
    (void)cast;
    (void)context;
    return value_integer(value.integer * DAY_MS);
}

static Value split_timestamp(const Cast *cast, Value value, EvalContext *context)
{
    int64_t days = value.integer / DAY_MS;
    int64_t time_ms = value.integer % DAY_MS;
    if (time_ms < 0) {
        days--;
        time_ms += DAY_MS;
    }
    if (cast->to->kind == TYPE_TIME)
        return value_integer(time_ms);
    if (days != wrap_to_int(days))
        return eval_fail(context, "the timestamp %" PRId64 " is out of range for a DATE",
                         value.integer);
    return value_integer(days);
}

static Value convert_array(const Cast *cast, Value array, EvalContext *context)
{
    Value *items = arena_allocate(context->scratch, array.length * sizeof *items);
    for (size_t i = 0; i < array.length; i++)
        items[i] = apply(&cast->parts[0], array.items[i], context);
    return value_from_items(items, array.length);
}

static Value convert_map_values(const Cast *cast, Value map, EvalContext *context)
{
    Value *items = arena_allocate(context->scratch, 2 * sizeof *items * map.length);
    for (size_t i = 0; i < map.length; i++) {
        items[2 * i] = map.items[2 * i];
        items[2 * i + 1] = apply(&cast->parts[1], map.items[2 * i + 1], context);
    }
    return value_from_items(items, map.length);
}

/* Converted keys may collide. Kept ones cannot, which spares the search. */
static Value convert_map(const Cast *cast, Value map, EvalContext *context)
{
    if (cast->parts[0].convert == keep)
        return convert_map_values(cast, map, context);
    MapBuilder converted = map_builder_new(context->scratch, cast->to, map.length);
    for (size_t i = 0; i < map.length; i++) {
        Value key = apply(&cast->parts[0], map.items[2 * i], context);
        map_builder_put(&converted, key, apply(&cast->parts[1], map.items[2 * i + 1], context));
    }
    return map_builder_value(&converted);
}

static Value convert_struct(const Cast *cast, Value fields, EvalContext *context)
{
    size_t count = cast->to->field_count;
    Value *items = ARENA_ARRAY(context->scratch, Value, count);
    for (size_t i = 0; i < count; i++) {
        const Cast *part = &cast->parts[i];
        if (part->convert != NULL)
            items[i] = apply(part, fields.items[part->source_field], context);
    }
    return value_from_items(items, count);
}

bool cast_changes_nothing(const Type *from, const Type *to)
{
    if (from->kind == TYPE_DECIMAL && to->kind == TYPE_DECIMAL)
        return from->scale == to->scale && from->precision <= to->precision;
    return from->kind == TYPE_NULL || (from->kind == TYPE_INT && to->kind == TYPE_BIGINT) ||
           type_equal(from, to);
}

static Convert *choose_conversion(const Type *from, const Type *to)
{
    if (cast_changes_nothing(from, to))
        return keep;
    if (from->kind == TYPE_STRING)
        return from_string;
    switch (to->kind) {
    case TYPE_STRING:
        return to_string;
    case TYPE_INT:
    case TYPE_BIGINT:
        return from->kind == TYPE_DOUBLE ? double_to_integer : exact_to_integer;
    case TYPE_DOUBLE:
        return from->kind == TYPE_DECIMAL ? decimal_to_real : integer_to_double;
    case TYPE_DECIMAL:
        return from->kind == TYPE_DOUBLE ? double_to_decimal : exact_to_decimal;
    case TYPE_TIMESTAMP:
        return date_to_timestamp;
    case TYPE_ARRAY:
        return convert_array;
    case TYPE_MAP:
        return convert_map;
    case TYPE_STRUCT:
        return convert_struct;
    default:
        return split_timestamp;
    }
}

static Cast prepare(const Type *from, const Type *to, DecimalRounding rounding, Arena *arena);

/* Fields are matched by name. */
static const Cast *prepare_fields(const Cast *cast, Arena *arena)
{
    Cast *parts = ARENA_ARRAY(arena, Cast, cast->to->field_count);
    for (size_t i = 0; i < cast->to->field_count; i++) {
        const TypeField *target = &cast->to->fields[i];
        int source = type_find_field(cast->from, target->name);
        if (source < 0)
            continue;
        parts[i] = prepare(cast->from->fields[source].type, target->type, cast->rounding, arena);
        parts[i].source_field = (size_t)source;
    }
    return parts;
}

static const Cast *prepare_items(const Cast *cast, size_t count, Arena *arena)
{
    Cast *parts = ARENA_ARRAY(arena, Cast, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = prepare(value_item_type(cast->from, i), value_item_type(cast->to, i),
                           cast->rounding, arena);
    return parts;
}

static Cast prepare(const Type *from, const Type *to, DecimalRounding rounding, Arena *arena)
{
    Cast cast = {
        .convert = choose_conversion(from, to),
        .from = from,
        .to = to,
        .rounding = rounding,
    };
    if (cast.convert == convert_array)
        cast.parts = prepare_items(&cast, 1, arena);
    else if (cast.convert == convert_map)
        cast.parts = prepare_items(&cast, 2, arena);
    else if (cast.convert == convert_struct)
        cast.parts = prepare_fields(&cast, arena);
    return cast;
}

static Value run_cast(const Eval *eval, const Value *row, EvalContext *context)
{
    const Step *step = step_of(eval);
    return apply(step->detail, step_operand(step, 0, row, context), context);
}

StepRun *step_choose_cast(Step *step, Arena *arena)
{
    Cast *cast = ARENA_NEW(arena, Cast);
    *cast = prepare(step_operand_type(step, 0), step->expr->type, step->expr->rounding, arena);
    step->detail = cast;
    return run_cast;
}
