/* Conversions: those the checker inserts, those of an INSERT, and CAST. */
#include "base/base64.h"
#include "base/text_number.h"
#include "base/text_time.h"
#include "base/utf8.h"
#include "planner/typing/internal.h"

const Expr *typing_integer_literal(Arena *arena, int64_t number)
{
    TypeKind kind = number >= INT32_MIN && number <= INT32_MAX ? TYPE_INT : TYPE_BIGINT;
    return expr_constant(arena, type_simple(kind), value_integer(number));
}

const Expr *typing_decimal_literal(Arena *arena, Bytes text)
{
    const Type *type = decimal_type_of_text(text, arena);
    Value value;
    Error ignored;
    if (type == NULL ||
        decimal_parse(text, type, DECIMAL_EXACT, arena, &value, &ignored) != STATUS_OK)
        return NULL;
    return expr_constant(arena, type, value);
}

static bool read_value(Arena *arena, Bytes text, TypeKind kind, Value *value)
{
    bool truth = false;
    Bytes bytes = BYTES_ABSENT;
    bool valid;
    *value = value_integer(0);
    switch (kind) {
    case TYPE_BOOLEAN:
        valid = expr_parse_boolean(text, &truth);
        *value = value_boolean(truth);
        return valid;
    case TYPE_BYTES:
        valid = base64_decode(text, arena, &bytes);
        *value = value_from_bytes(bytes);
        return valid;
    case TYPE_DATE:
        return text_date_parse(text, &value->integer);
    case TYPE_TIME:
        return text_time_parse(text, &value->integer);
    case TYPE_TIMESTAMP:
        return text_timestamp_parse(text, &value->integer);
    default:
        return false;
    }
}

const Expr *typing_read_literal(Arena *arena, Bytes text, const Type *type)
{
    if (is_number(type)) {
        int64_t number;
        return text_integer_parse(text, INT64_MIN, INT64_MAX, &number)
                   ? typing_integer_literal(arena, number)
                   : typing_decimal_literal(arena, text);
    }
    Value value;
    return read_value(arena, text, type->kind, &value) ? expr_constant(arena, type, value) : NULL;
}

static Status refuse_literal(Span span, Bytes text, const Type *type, Error *err)
{
    static const char *const forms[TYPE_STRUCT + 1] = {
        [TYPE_BYTES] = "in base64",
        [TYPE_DATE] = "like '2026-01-31'",
        [TYPE_TIME] = "like '09:30:15.250'",
        [TYPE_TIMESTAMP] =
            "like '2026-01-31T09:30:15.250', with an offset such as +01:00 if not UTC",
    };
    error_fill(err, ERROR_STATEMENT, span, "'%s' is not a valid %s", utf8_excerpt(text).text,
               type_kind_name(type->kind));
    if (forms[type->kind] != NULL)
        return error_hint(err, "Write it %s.", forms[type->kind]);
    return STATUS_ERROR;
}

static const Expr *new_cast(Arena *arena, const Expr *operand, const Type *type,
                            DecimalRounding rounding)
{
    const Expr **operands = ARENA_NEW(arena, const Expr *);
    *operands = operand;
    Expr *cast = expr_new(arena, EXPR_CAST, type, operands, 1);
    cast->rounding = rounding;
    return cast;
}

static Status convert_number(const Typer *typer, Span span, const Type *type, const Expr **expr,
                             Error *err)
{
    Value value = (*expr)->constant;
    Decimal number = {value, (*expr)->type->scale};
    if (type->kind == TYPE_DOUBLE)
        value = value_double(decimal_to_double(number));
    if (type->kind == TYPE_DECIMAL &&
        decimal_convert(number, type, DECIMAL_EXACT, typer->arena, &value, err) != STATUS_OK) {
        err->kind = ERROR_STATEMENT;
        err->span = span;
        return STATUS_ERROR;
    }
    *expr = expr_constant(typer->arena, type, value);
    return STATUS_OK;
}

static const Expr *operand_for_field(Arena *arena, const Expr *constructor, const TypeField *field)
{
    int index = type_find_field(constructor->type, field->name);
    return index >= 0 ? constructor->operands[index]
                      : expr_constant(arena, field->type, VALUE_NULL);
}

/* Converts the operands rather than the result, so that literals among them can adapt. */
static Status convert_constructor(const Typer *typer, Span span, const Type *type,
                                  const Expr **expr, Error *err)
{
    const Expr *old = *expr;
    bool is_struct = type->kind == TYPE_STRUCT;
    size_t count = is_struct ? type->field_count : old->operand_count;
    const Expr **operands = ARENA_ARRAY(typer->arena, const Expr *, count);
    for (size_t i = 0; i < count; i++) {
        operands[i] =
            is_struct ? operand_for_field(typer->arena, old, &type->fields[i]) : old->operands[i];
        TRY(typing_convert(typer, span, value_item_type(type, i), &operands[i], err));
    }
    *expr = expr_new(typer->arena, old->kind, type, operands, count);
    return STATUS_OK;
}

Status typing_convert(const Typer *typer, Span span, const Type *type, const Expr **expr,
                      Error *err)
{
    const Expr *old = *expr;
    if (type_equal(old->type, type))
        return STATUS_OK;
    if (old->type->kind == TYPE_NULL || (old->kind == EXPR_CONSTANT && !old->constant.present)) {
        *expr = expr_constant(typer->arena, type, VALUE_NULL);
        return STATUS_OK;
    }
    if (is_string_literal(old)) {
        *expr = typing_read_literal(typer->arena, value_bytes(old->constant), type);
        if (*expr == NULL)
            return refuse_literal(span, value_bytes(old->constant), type, err);
        return typing_convert(typer, span, type, expr, err);
    }
    if (old->kind == EXPR_CONSTANT && is_exact_number(old->type) && is_number(type))
        return convert_number(typer, span, type, expr, err);
    if (old->kind == EXPR_ARRAY || old->kind == EXPR_MAP || old->kind == EXPR_STRUCT)
        return convert_constructor(typer, span, type, expr, err);
    *expr = new_cast(typer->arena, old, type, DECIMAL_EXACT);
    return STATUS_OK;
}

Status typing_convert_list(const Typer *typer, const AstExpr *node, const Expr **operands,
                           size_t first, size_t stride, Error *err)
{
    const Type *type = type_simple(TYPE_NULL);
    for (size_t i = first; i < node->operands.count; i += stride) {
        const AstExpr *member = node->operands.items[i];
        const Type *merged = typing_common_type_in_list(typer->arena, type, operands[i]);
        if (merged == NULL && is_string_literal(operands[i]))
            return refuse_literal(member->span, value_bytes(operands[i]->constant), type, err);
        if (merged == NULL) {
            error_fill(err, ERROR_STATEMENT, member->span, "%s does not go with the %s before it",
                       typing_describe(typer, member, operands[i]->type),
                       type_text(typer->arena, type));
            return error_hint(err, "Use CAST to give them one type.");
        }
        type = merged;
    }
    for (size_t i = first; i < node->operands.count; i += stride)
        TRY(typing_convert(typer, node->operands.items[i]->span, type, &operands[i], err));
    return STATUS_OK;
}

static bool assigns_scalar(const Type *from, const Type *to)
{
    if (is_number(from) && is_number(to))
        return typing_number_rank(from) <= typing_number_rank(to) || to->kind == TYPE_DECIMAL;
    if (from->kind == TYPE_STRING)
        return is_temporal(to);
    return from->kind == TYPE_DATE && to->kind == TYPE_TIMESTAMP;
}

static bool casts_scalar(const Type *from, const Type *to)
{
    if (to->kind == TYPE_STRING)
        return from->kind != TYPE_BYTES;
    if (from->kind == TYPE_STRING && (is_number(to) || to->kind == TYPE_BOOLEAN))
        return true;
    if (from->kind == TYPE_TIMESTAMP)
        return is_temporal(to);
    return (is_number(from) && is_number(to)) || assigns_scalar(from, to);
}

static bool converts(const Type *from, const Type *to, bool by_cast)
{
    if (from->kind == TYPE_NULL)
        return true;
    if (from->kind != to->kind)
        return by_cast ? casts_scalar(from, to) : assigns_scalar(from, to);

    /* Fields are matched by name, and only a CAST may drop one. */
    for (size_t i = 0; i < from->field_count; i++) {
        int index = type_find_field(to, from->fields[i].name);
        if (index < 0 ? !by_cast : !converts(from->fields[i].type, to->fields[index].type, by_cast))
            return false;
    }
    return (from->key == NULL || converts(from->key, to->key, by_cast)) &&
           (from->element == NULL || converts(from->element, to->element, by_cast));
}

Status typing_convert_for_assignment(const Typer *typer, const AstExpr *node, const Type *type,
                                     const Expr **expr, Error *err)
{
    const Type *given = (*expr)->type;
    if (converts(given, type, false) || (is_string_literal(*expr) && type->kind == TYPE_BYTES))
        return typing_convert(typer, node->span, type, expr, err);

    error_fill(err, ERROR_STATEMENT, node->span, "expected %s, not %s",
               type_text(typer->arena, type), typing_describe(typer, node, given));
    if (converts(given, type, true))
        return error_hint(err, "Use CAST to convert it.");
    return STATUS_ERROR;
}

Status typing_check_cast(const Typer *typer, const AstExpr *node, const Expr **operands,
                         const Expr **expr, Error *err)
{
    const Type *given = operands[0]->type;
    const Type *type;
    TRY(typer_resolve_type(typer->arena, node->type, &type, err));
    if (!converts(given, type, true))
        return error_at(err, node->span, "cannot cast %s to %s",
                        typing_describe(typer, node->operands.items[0], given),
                        type_text(typer->arena, type));
    *expr = type_equal(given, type) ? operands[0]
                                    : new_cast(typer->arena, operands[0], type, DECIMAL_HALF_UP);
    return STATUS_OK;
}
