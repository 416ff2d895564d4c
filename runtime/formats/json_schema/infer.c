/* The SQL type of a schema, as ksqlDB finds it by way of Kafka Connect's types. A value that may be
 * anything is a STRING, which takes any JSON as its text. */
#include "runtime/formats/json_schema/json_schema.h"

typedef struct Inference {
    const JsonShape *open[SCHEMA_TYPE_DEPTH_MAX];
    int depth;
    int visits;
    Arena *arena;
    Error *err;
} Inference;

/* *type is NULL for what no SQL type stands for. As in ksqlDB, such a field is left out. */
static Status infer(Inference *inference, const JsonShape *shape, const Type **type);

/* A union of several types becomes a STRUCT too, of which each value fills one field. */
static Status infer_struct(Inference *inference, const JsonShape *shape, const Type **type)
{
    bool is_union = shape->kind == SHAPE_UNION;
    size_t most = is_union ? shape->branch_count : shape->property_count;
    TypeField *fields = ARENA_ARRAY(inference->arena, TypeField, most);
    size_t count = 0;
    for (size_t i = 0; i < most; i++) {
        TypeField *field = &fields[count];
        field->name =
            is_union ? json_shape_branch_name(i, inference->arena) : shape->properties[i].name;
        if (infer(inference, is_union ? shape->branches[i] : shape->properties[i].shape,
                  &field->type) != STATUS_OK)
            return is_union ? STATUS_ERROR
                            : schema_wrap_place(inference->err, "property", field->name);
        count += field->type != NULL;
    }
    *type = type_struct(inference->arena, fields, count);
    return STATUS_OK;
}

static Status infer_collection(Inference *inference, const JsonShape *shape, const Type **type)
{
    const Type *element;
    TRY(infer(inference, shape->element, &element));
    if (element != NULL && shape->kind == SHAPE_ARRAY)
        *type = type_array(inference->arena, element);
    else if (element != NULL)
        *type = type_map(inference->arena, type_simple(TYPE_STRING), element);
    return STATUS_OK;
}

static Status infer(Inference *inference, const JsonShape *shape, const Type **type)
{
    shape = json_shape_without_null(shape);
    *type = shape->kind == SHAPE_ANY ? type_simple(TYPE_STRING) : shape->scalar;
    if (++inference->visits > SCHEMA_VISITS_MAX || inference->depth == SCHEMA_TYPE_DEPTH_MAX)
        return schema_refuse_size(inference->err);
    if (*type != NULL || (shape->kind == SHAPE_UNION && shape->branch_count == 0))
        return STATUS_OK;
    for (int i = 0; i < inference->depth; i++) {
        if (inference->open[i] == shape)
            return schema_refuse_recursion(shape->name != NULL ? shape->name : "a schema",
                                           inference->err);
    }
    inference->open[inference->depth++] = shape;
    Status status = shape->element != NULL ? infer_collection(inference, shape, type)
                                           : infer_struct(inference, shape, type);
    inference->depth--;
    return status;
}

Status json_schema_infer_type(const JsonShape *root, Arena *arena, const Type **type, Error *err)
{
    Inference inference = {.arena = arena, .err = err};
    TRY(infer(&inference, root, type));
    if (*type == NULL)
        return error_set(err, ERROR_STATEMENT, "no SQL type stands for this schema's %s",
                         json_shape_kind_name(root));
    return STATUS_OK;
}
