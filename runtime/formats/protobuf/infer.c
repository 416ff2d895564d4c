#include "runtime/formats/protobuf/infer.h"

#include <strings.h>

#include "base/decimal.h"
#include "base/text_number.h"
#include "runtime/formats/protobuf/logical.h"
#include "runtime/formats/schema_support.h"

enum {
    UNDECLARED_PRECISION = 64, /* As in ksqlDB. */
    UINT64_DIGITS = 20,
};

typedef struct Inference {
    bool is_for_documents;
    const Type **types; /* By message id. For columns, only of the messages being inferred. */
    size_t field_count;
    int depth;
    Arena *arena;
    Error *err;
} Inference;

const char *proto_oneof_column_name(const ProtoOneof *oneof, Arena *arena)
{
    return arena_format(arena, "%s_%zu", oneof->name, oneof->index);
}

bool proto_is_oneof_column_name(const ProtoOneof *oneof, const char *name)
{
    size_t length = strlen(oneof->name);
    if (strncasecmp(name, oneof->name, length) != 0 || name[length] != '_')
        return false;
    const char *number = name + length + 1;
    return number[0] != '\0' && number[strspn(number, "0123456789")] == '\0';
}

Status proto_decimal_type(const ProtoField *field, Arena *arena, const Type **type, Error *err)
{
    int64_t precision = UNDECLARED_PRECISION;
    int64_t scale = 0;
    if ((field->precision.data != NULL &&
         !text_integer_parse(field->precision, 1, DECIMAL_MAX_PRECISION, &precision)) ||
        (field->scale.data != NULL && !text_integer_parse(field->scale, 0, precision, &scale)))
        return error_set(
            err, ERROR_STATEMENT,
            "the decimal %s needs a precision from 1 to %d, and a scale from 0 to that",
            field->name, DECIMAL_MAX_PRECISION);
    *type = type_decimal(arena, (int)precision, (int)scale);
    return STATUS_OK;
}

static const Type *scalar_type(const Inference *inference, ProtoType type)
{
    switch (type) {
    case PROTO_DOUBLE:
    case PROTO_FLOAT:
        return type_simple(TYPE_DOUBLE);
    case PROTO_BOOL:
        return type_simple(TYPE_BOOLEAN);
    case PROTO_STRING:
    case PROTO_ENUM:
        return type_simple(TYPE_STRING);
    case PROTO_BYTES:
        return type_simple(TYPE_BYTES);
    default:
        if (inference->is_for_documents && proto_types[type].maximum > INT64_MAX)
            return type_decimal(inference->arena, UINT64_DIGITS, 0);
        return type_simple(proto_types[type].maximum > INT32_MAX ? TYPE_BIGINT : TYPE_INT);
    }
}

static Status infer_message(Inference *inference, const ProtoMessage *message, const Type **type);

static Status infer_element(Inference *inference, const ProtoField *field, const Type **type)
{
    if (field->message == NULL) {
        *type = scalar_type(inference, field->type);
        return STATUS_OK;
    }
    switch (field->message->meaning) {
    case PROTO_PLAIN:
        return infer_message(inference, field->message, type);
    case PROTO_WRAPPER:
        *type = scalar_type(inference, field->message->fields.items[0].type);
        return STATUS_OK;
    case PROTO_DECIMAL:
        *type = type_simple(TYPE_STRING);
        if (inference->is_for_documents && field->scale.data == NULL)
            return STATUS_OK;
        return proto_decimal_type(field, inference->arena, type, inference->err);
    default:
        *type = type_simple(proto_meaning_kind(field->message->meaning));
        return STATUS_OK;
    }
}

static bool is_map(const ProtoField *field)
{
    if (!proto_field_has_entries(field))
        return false;
    const ProtoField *key = &field->message->fields.items[0];
    const ProtoField *value = &field->message->fields.items[1];
    if (key->message != NULL && key->message->meaning == PROTO_WRAPPER)
        key = &key->message->fields.items[0];
    /* ksqlDB writes a MAP of arrays with a repeated value, though it would not infer one. */
    return (key->type == PROTO_STRING || key->type == PROTO_BOOL ||
            proto_types[key->type].is_integer) &&
           (value->label != PROTO_REPEATED ||
            strncmp(field->message->name, PROTO_GENERATED_NAME, strlen(PROTO_GENERATED_NAME)) == 0);
}

static Status infer_field(Inference *inference, const ProtoField *field, const Type **type)
{
    int depth_max = inference->is_for_documents ? PROTO_DEPTH_MAX : SCHEMA_TYPE_DEPTH_MAX;
    if (++inference->depth > depth_max || ++inference->field_count > SCHEMA_VISITS_MAX)
        return schema_refuse_size(inference->err);
    if (is_map(field)) {
        TRY(infer_field(inference, &field->message->fields.items[1], type));
        *type = type_map(inference->arena, type_simple(TYPE_STRING), *type);
    } else {
        TRY(infer_element(inference, field, type));
        if (field->label == PROTO_REPEATED)
            *type = type_array(inference->arena, *type);
    }
    inference->depth--;
    return STATUS_OK;
}

/* Appends the fields of `oneof`, or those of none. */
static Status infer_fields(Inference *inference, const ProtoMessage *message,
                           const ProtoOneof *oneof, TypeField *next)
{
    for (size_t i = 0; i < message->fields.count; i++) {
        const ProtoField *field = &message->fields.items[i];
        if (field->oneof != oneof)
            continue;
        next->name = field->name;
        TRY(infer_field(inference, field, &next->type));
        next++;
    }
    return STATUS_OK;
}

static Status infer_message(Inference *inference, const ProtoMessage *message, const Type **type)
{
    Arena *arena = inference->arena;
    *type = inference->types[message->id];
    if (*type != NULL && inference->is_for_documents)
        return STATUS_OK;
    if (*type != NULL)
        return schema_refuse_recursion(message->full_name, inference->err);
    size_t count = message->fields.count + message->oneofs.count;
    for (size_t i = 0; i < message->oneofs.count; i++)
        count -= message->oneofs.items[i]->field_count;
    TypeField *fields = ARENA_ARRAY(arena, TypeField, count);
    Type *place = ARENA_NEW(arena, Type); /* The fields may refer to it before it is filled. */
    *type = place;
    inference->types[message->id] = *type;
    for (size_t i = 0; i < message->oneofs.count; i++) {
        const ProtoOneof *oneof = message->oneofs.items[i];
        TypeField *choices = ARENA_ARRAY(arena, TypeField, oneof->field_count);
        TRY(infer_fields(inference, message, oneof, choices));
        fields[i] = (TypeField){proto_oneof_column_name(oneof, arena),
                                type_struct(arena, choices, oneof->field_count)};
    }
    TRY(infer_fields(inference, message, NULL, fields + message->oneofs.count));
    *place = *type_struct(arena, fields, count);
    if (!inference->is_for_documents)
        inference->types[message->id] = NULL;
    return STATUS_OK;
}

static Inference inference_new(const ProtoSchema *schema, Arena *arena, Error *err)
{
    return (Inference){.types = ARENA_ARRAY(arena, const Type *, schema->messages.count),
                       .arena = arena,
                       .err = err};
}

Status proto_infer_type(const ProtoSchema *schema, const ProtoMessage *message, Arena *arena,
                        const Type **type, Error *err)
{
    Inference inference = inference_new(schema, arena, err);
    return infer_message(&inference, message, type);
}

Status proto_document_type(const ProtoSchema *schema, const ProtoMessage *message, Arena *arena,
                           const Type **type, Error *err)
{
    Inference inference = inference_new(schema, arena, err);
    inference.is_for_documents = true;
    return infer_message(&inference, message, type);
}
