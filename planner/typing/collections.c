/* Building arrays, maps and structs, and reaching into them. */
#include "planner/typing/internal.h"

static Status check_element(const Typer *typer, const AstExpr *index, const Expr **operands,
                            const Expr **expr, Error *err)
{
    if (!is_integer(operands[1]->type))
        return error_at(err, index->span, "an ARRAY's index must be an integer, not %s",
                        typing_describe(typer, index, operands[1]->type));
    *expr = expr_new(typer->arena, EXPR_ELEMENT, operands[0]->type->element, operands, 2);
    return STATUS_OK;
}

Status typing_check_subscript(const Typer *typer, const AstExpr *node, const Expr **operands,
                              const Expr **expr, Error *err)
{
    const Type *type = operands[0]->type;
    const AstExpr *index = node->operands.items[1];
    if (type->kind == TYPE_ARRAY)
        return check_element(typer, index, operands, expr, err);
    if (type->kind != TYPE_MAP) {
        error_fill(err, ERROR_STATEMENT, node->span, "[...] needs an ARRAY or a MAP, not %s",
                   typing_describe(typer, node->operands.items[0], type));
        return type->kind == TYPE_STRUCT ? error_hint(err, "Read a STRUCT's field with ->.")
                                         : STATUS_ERROR;
    }
    TRY(typing_convert_for_assignment(typer, index, type->key, &operands[1], err));
    *expr = expr_new(typer->arena, EXPR_LOOKUP, type->element, operands, 2);
    return STATUS_OK;
}

Status typing_check_field(const Typer *typer, const AstExpr *node, const Expr **operands,
                          const Expr **expr, Error *err)
{
    const Type *type = operands[0]->type;
    if (type->kind != TYPE_STRUCT) {
        error_fill(err, ERROR_STATEMENT, node->span, "-> needs a STRUCT, not %s",
                   typing_describe(typer, node->operands.items[0], type));
        return type->kind == TYPE_MAP ? error_hint(err, "Read a MAP's entry with ['key'].")
                                      : STATUS_ERROR;
    }
    size_t index;
    TRY(typing_require_field(type, node->name, &index, err));
    Expr *field = expr_new(typer->arena, EXPR_FIELD, type->fields[index].type, operands, 1);
    field->field = index;
    *expr = field;
    return STATUS_OK;
}

Status typing_check_array(const Typer *typer, const AstExpr *node, const Expr **operands,
                          const Expr **expr, Error *err)
{
    if (node->operands.count == 0)
        return error_at(err, node->span, "ARRAY[] needs at least one element to show its type");
    TRY(typing_convert_list(typer, node, operands, 0, 1, err));
    TRY(typing_require_known_type(node->span, operands[0]->type, "every element of this ARRAY",
                                  err));
    *expr = expr_new(typer->arena, EXPR_ARRAY, type_array(typer->arena, operands[0]->type),
                     operands, node->operands.count);
    return STATUS_OK;
}

Status typing_check_map(const Typer *typer, const AstExpr *node, const Expr **operands,
                        const Expr **expr, Error *err)
{
    if (node->operands.count == 0)
        return error_at(err, node->span, "MAP() needs at least one entry to show its type");
    TRY(typing_convert_list(typer, node, operands, 0, 2, err));
    TRY(typing_convert_list(typer, node, operands, 1, 2, err));
    TRY(typing_require_known_type(node->span, operands[0]->type, "every key of this MAP", err));
    TRY(typing_require_known_type(node->span, operands[1]->type, "every value of this MAP", err));
    const Type *type = type_map(typer->arena, operands[0]->type, operands[1]->type);
    *expr = expr_new(typer->arena, EXPR_MAP, type, operands, node->operands.count);
    return STATUS_OK;
}

Status typing_check_struct(const Typer *typer, const AstExpr *node, const Expr **operands,
                           const Expr **expr, Error *err)
{
    size_t count = node->operands.count;
    TypeField *fields = ARENA_ARRAY(typer->arena, TypeField, count);
    NameIndex names = {0};
    for (size_t i = 0; i < count; i++) {
        TRY(typing_note_field(typer->arena, &names, node->field_names.items[i], err));
        TRY(typing_require_known_type(node->operands.items[i]->span, operands[i]->type,
                                      "this field", err));
        fields[i] = (TypeField){arena_copy_text(typer->arena, node->field_names.items[i].text),
                                operands[i]->type};
    }
    *expr = expr_new(typer->arena, EXPR_STRUCT, type_struct(typer->arena, fields, count), operands,
                     count);
    return STATUS_OK;
}

/* Where the wanted type is known, a constructor takes it from there. So it may be empty, or hold
 * nothing but NULLs. */

static Status check_items_as(const Typer *typer, const AstExpr *node, const Type *type,
                             const Expr **expr, Error *err)
{
    size_t count = node->operands.count;
    const Expr **operands = ARENA_ARRAY(typer->arena, const Expr *, count);
    for (size_t i = 0; i < count; i++)
        TRY(typer_check_as(typer, node->operands.items[i], value_item_type(type, i), &operands[i],
                           err));
    ExprKind kind = type->kind == TYPE_ARRAY ? EXPR_ARRAY : EXPR_MAP;
    *expr = expr_new(typer->arena, kind, type, operands, count);
    return STATUS_OK;
}

static Status check_struct_as(const Typer *typer, const AstExpr *node, const Type *type,
                              const Expr **expr, Error *err)
{
    size_t count = node->operands.count;
    NameIndex given = {0};
    const Expr **operands = ARENA_ARRAY(typer->arena, const Expr *, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        operands[i] = expr_constant(typer->arena, type->fields[i].type, VALUE_NULL);
    for (size_t i = 0; i < count; i++) {
        size_t index;
        TRY(typing_note_field(typer->arena, &given, node->field_names.items[i], err));
        TRY(typing_require_field(type, node->field_names.items[i], &index, err));
        TRY(typer_check_as(typer, node->operands.items[i], type->fields[index].type,
                           &operands[index], err));
    }
    *expr = expr_new(typer->arena, EXPR_STRUCT, type, operands, type->field_count);
    return STATUS_OK;
}

Status typer_check_as(const Typer *typer, const AstExpr *node, const Type *type, const Expr **expr,
                      Error *err)
{
    if ((node->kind == AST_ARRAY && type->kind == TYPE_ARRAY) ||
        (node->kind == AST_MAP && type->kind == TYPE_MAP))
        return check_items_as(typer, node, type, expr, err);
    if (node->kind == AST_STRUCT && type->kind == TYPE_STRUCT)
        return check_struct_as(typer, node, type, expr, err);
    TRY(typer_check(typer, node, expr, err));
    return typing_convert_for_assignment(typer, node, type, expr, err);
}
