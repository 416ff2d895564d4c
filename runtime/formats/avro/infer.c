/* The SQL type of a schema, as ksqlDB finds it by way of Kafka Connect's types. */
#include "runtime/formats/avro/avro.h"

typedef struct Inference {
    const AvroNode *open[SCHEMA_TYPE_DEPTH_MAX];
    int depth;
    int visits;
    Arena *arena;
    Error *err;
} Inference;

/* *type is NULL for what no SQL type stands for. As in ksqlDB, such a field is left out. */
static Status infer(Inference *inference, const AvroNode *node, const Type **type);

/* A union of several types becomes a STRUCT too, of which each value fills one field. */
static Status infer_struct(Inference *inference, const AvroNode *node, const Type **type)
{
    TypeField *fields = ARENA_ARRAY(inference->arena, TypeField, node->field_count);
    size_t count = 0;
    for (size_t i = 0; i < node->field_count; i++) {
        fields[count].name = node->fields[i].name;
        if (infer(inference, node->fields[i].node, &fields[count].type) != STATUS_OK)
            return schema_wrap_place(inference->err, "field", node->fields[i].name);
        count += fields[count].type != NULL;
    }
    *type = type_struct(inference->arena, fields, count);
    return STATUS_OK;
}

static Status infer_collection(Inference *inference, const AvroNode *node, const Type **type)
{
    bool is_map = avro_is_map(node);
    const Type *element;
    TRY(infer(inference, is_map ? avro_map_value(node) : node->element, &element));
    if (element == NULL)
        *type = NULL;
    else if (!is_map)
        *type = type_array(inference->arena, element);
    else if (avro_scalar_type(avro_without_null(avro_map_key(node))) != NULL)
        *type = type_map(inference->arena, type_simple(TYPE_STRING), element);
    return STATUS_OK;
}

static Status check_not_open(const Inference *inference, const AvroNode *node)
{
    for (int i = 0; i < inference->depth; i++) {
        if (inference->open[i] == node)
            return schema_refuse_recursion(avro_short_name(node->full_name), inference->err);
    }
    return STATUS_OK;
}

static Status infer(Inference *inference, const AvroNode *node, const Type **type)
{
    node = avro_without_null(node);
    *type = avro_scalar_type(node);
    if (node->time != NULL && node->time->connect_name != NULL)
        *type = type_simple(node->time->meaning);
    if (++inference->visits > SCHEMA_VISITS_MAX || inference->depth == SCHEMA_TYPE_DEPTH_MAX)
        return schema_refuse_size(inference->err);
    if (*type != NULL || node->kind == AVRO_NULL)
        return STATUS_OK;
    if (node->kind == AVRO_RECORD)
        TRY(check_not_open(inference, node));
    inference->open[inference->depth++] = node;
    Status status = node->element != NULL ? infer_collection(inference, node, type)
                                          : infer_struct(inference, node, type);
    inference->depth--;
    return status;
}

Status avro_infer_type(const AvroNode *root, Arena *arena, const Type **type, Error *err)
{
    Inference inference = {.arena = arena, .err = err};
    TRY(infer(&inference, root, type));
    if (*type == NULL)
        return error_set(err, ERROR_STATEMENT, "no SQL type stands for this Avro %s",
                         avro_node_name(root));
    return STATUS_OK;
}
