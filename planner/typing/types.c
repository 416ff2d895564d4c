/* Types as they are declared, and the type in which two others meet. */
#include <sys/param.h>

#include "base/suggest.h"
#include "planner/limits.h"
#include "planner/typing/internal.h"

/* Each struct in a list is filled out to the pooled fields, so their number needs a bound. */
enum {
    MAX_POOLED_FIELDS = 1000
};

Type typing_as_decimal(const Type *type)
{
    if (type->kind == TYPE_DECIMAL)
        return *type;
    return (Type){.kind = TYPE_DECIMAL, .precision = type->kind == TYPE_INT ? 10 : 19};
}

int typing_number_rank(const Type *type)
{
    switch (type->kind) {
    case TYPE_INT:
        return 0;
    case TYPE_BIGINT:
        return 1;
    case TYPE_DECIMAL:
        return 2;
    default:
        return 3;
    }
}

Status typing_require_field(const Type *type, AstName name, size_t *index, Error *err)
{
    int found = type_find_field(type, name.text);
    *index = (size_t)found;
    if (found >= 0)
        return STATUS_OK;

    Suggestion suggestion = {.typed = name.text};
    for (size_t i = 0; i < type->field_count; i++)
        suggestion_offer(&suggestion, type->fields[i].name);
    Buffer printed = {0};
    type_print(&printed, type);
    error_fill(err, ERROR_STATEMENT, name.span, "there is no field %s in %s", name.text,
               buffer_text(&printed));
    buffer_free(&printed);
    return suggestion_hint(&suggestion, err);
}

static const Type *merge_numbers(Arena *arena, const Type *a, const Type *b)
{
    const Type *wider = typing_number_rank(a) >= typing_number_rank(b) ? a : b;
    if (wider->kind != TYPE_DECIMAL)
        return wider;

    Type left = typing_as_decimal(a);
    Type right = typing_as_decimal(b);
    int scale = MAX(left.scale, right.scale);
    int precision = MAX(left.precision - left.scale, right.precision - right.scale) + scale;
    return precision <= DECIMAL_MAX_PRECISION ? type_decimal(arena, precision, scale) : NULL;
}

static const Type *merge_literal(Arena *arena, const Type *type, const Expr *literal)
{
    if (!literal->constant.present)
        return type;
    if (type->kind == TYPE_STRING &&
        (is_number(literal->type) || literal->type->kind == TYPE_BOOLEAN))
        return type;
    if (is_string_literal(literal) && type->kind != TYPE_STRING)
        literal = typing_read_literal(arena, value_bytes(literal->constant), type);
    return literal != NULL ? typing_common_type(arena, type, literal->type) : NULL;
}

static const Type *merge_operands(Arena *arena, const Type *type, const Expr *constructor,
                                  size_t first, size_t stride)
{
    for (size_t i = first; i < constructor->operand_count && type != NULL; i += stride)
        type = typing_common_type_in_list(arena, type, constructor->operands[i]);
    return type;
}

/* `constructor` is the STRUCT(...) that has type `b`, if its literals may adapt. */
static const Type *merge_structs(Arena *arena, const Type *a, const Type *b,
                                 const Expr *constructor)
{
    TypeField *fields = ARENA_ARRAY(arena, TypeField, a->field_count + b->field_count);
    size_t count = 0;
    for (; count < a->field_count; count++)
        fields[count] = a->fields[count];

    for (size_t i = 0; i < b->field_count; i++) {
        int shared = type_find_field(a, b->fields[i].name);
        if (shared < 0) {
            if (count >= MAX_POOLED_FIELDS)
                return NULL;
            fields[count++] = b->fields[i];
            continue;
        }
        const Type **type = &fields[shared].type;
        *type = constructor != NULL
                    ? typing_common_type_in_list(arena, *type, constructor->operands[i])
                    : typing_common_type(arena, *type, b->fields[i].type);
        if (*type == NULL)
            return NULL;
    }
    return type_struct(arena, fields, count);
}

static const Type *array_of(Arena *arena, const Type *element)
{
    return element != NULL ? type_array(arena, element) : NULL;
}

static const Type *map_of(Arena *arena, const Type *key, const Type *value)
{
    return key != NULL && value != NULL ? type_map(arena, key, value) : NULL;
}

static bool has_date(const Type *type)
{
    return type->kind == TYPE_DATE || type->kind == TYPE_TIMESTAMP;
}

const Type *typing_common_type(Arena *arena, const Type *a, const Type *b)
{
    if (a->kind == TYPE_NULL)
        return b;
    if (b->kind == TYPE_NULL || type_equal(a, b))
        return a;
    if (is_number(a) && is_number(b))
        return merge_numbers(arena, a, b);
    if (has_date(a) && has_date(b))
        return type_simple(TYPE_TIMESTAMP);
    if (a->kind != b->kind)
        return NULL;
    if (a->kind == TYPE_STRUCT)
        return merge_structs(arena, a, b, NULL);

    const Type *element = typing_common_type(arena, a->element, b->element);
    if (a->kind == TYPE_ARRAY)
        return array_of(arena, element);
    return map_of(arena, typing_common_type(arena, a->key, b->key), element);
}

const Type *typing_common_type_in_list(Arena *arena, const Type *type, const Expr *member)
{
    if (type->kind == TYPE_NULL || type_equal(type, member->type))
        return member->type;
    if (member->kind == EXPR_CONSTANT)
        return merge_literal(arena, type, member);
    if (member->kind == EXPR_ARRAY && type->kind == TYPE_ARRAY)
        return array_of(arena, merge_operands(arena, type->element, member, 0, 1));
    if (member->kind == EXPR_MAP && type->kind == TYPE_MAP)
        return map_of(arena, merge_operands(arena, type->key, member, 0, 2),
                      merge_operands(arena, type->element, member, 1, 2));
    if (member->kind == EXPR_STRUCT && type->kind == TYPE_STRUCT)
        return merge_structs(arena, type, member->type, member);
    return typing_common_type(arena, type, member->type);
}

static Status resolve_decimal(Arena *arena, const AstType *node, const Type **type, Error *err)
{
    if (node->precision < 1 || node->precision > DECIMAL_MAX_PRECISION)
        return error_at(err, node->span, "a DECIMAL's precision must be from 1 to %d, not %d",
                        DECIMAL_MAX_PRECISION, node->precision);
    if (node->scale < 0 || node->scale > node->precision) {
        error_fill(err, ERROR_STATEMENT, node->span,
                   "a DECIMAL's scale must be from 0 to its precision of %d, not %d",
                   node->precision, node->scale);
        return error_hint(err, "Precision counts every digit, and scale those after the point.");
    }
    *type = type_decimal(arena, node->precision, node->scale);
    return STATUS_OK;
}

static Status resolve_struct(Arena *arena, const AstType *node, const Type **type, Error *err)
{
    TypeField *fields = ARENA_ARRAY(arena, TypeField, node->fields.count);
    NameIndex names = {0};
    for (size_t i = 0; i < node->fields.count; i++) {
        const AstTypeField *field = &node->fields.items[i];
        TRY(typing_note_field(arena, &names, field->name, err));
        fields[i].name = arena_copy_text(arena, field->name.text);
        TRY(typer_resolve_type(arena, field->type, &fields[i].type, err));
    }
    *type = type_struct(arena, fields, node->fields.count);
    return STATUS_OK;
}

Status typing_note_field(Arena *arena, NameIndex *earlier, AstName name, Error *err)
{
    if (name_index_add_new(arena, earlier, name.text))
        return STATUS_OK;
    return error_at(err, name.span, "the STRUCT has two fields named %s", name.text);
}

static Status resolve_any(Arena *arena, const AstType *node, const Type **type, Error *err)
{
    const Type *key;
    const Type *element;
    switch (node->kind) {
    case TYPE_DECIMAL:
        return resolve_decimal(arena, node, type, err);
    case TYPE_STRUCT:
        return resolve_struct(arena, node, type, err);
    case TYPE_ARRAY:
        TRY(typer_resolve_type(arena, node->element, &element, err));
        *type = type_array(arena, element);
        return STATUS_OK;
    case TYPE_MAP:
        TRY(typer_resolve_type(arena, node->key, &key, err));
        TRY(typer_resolve_type(arena, node->element, &element, err));
        *type = type_map(arena, key, element);
        return STATUS_OK;
    default:
        *type = type_simple(node->kind);
        return STATUS_OK;
    }
}

Status typer_resolve_type(Arena *arena, const AstType *node, const Type **type, Error *err)
{
    TRY(resolve_any(arena, node, type, err));
    return limits_check_type(*type, node->span, err);
}
