#include "runtime/formats/field.h"
#include "runtime/formats/protobuf/infer.h"
#include "runtime/formats/protobuf/logical.h"
#include "runtime/formats/protobuf/writer.h"
#include "runtime/formats/schema_support.h"

typedef struct Compiled {
    const Type *type;
    MessageWriter *writer;
} Compiled;

typedef struct Compiler {
    Compiled *latest; /* By message id. It ends the walk of a type that contains itself. */
    int depth;
    Arena *arena;
    Error *err;
} Compiler;

/* What the message being compiled is to SQL. */
typedef enum Role {
    ROLE_STRUCT,
    ROLE_ENTRY,
    ROLE_KEY_WRAPPER,
    ROLE_WRAPPER,
    ROLE_LOGICAL,
} Role;

static Status compile_message(Compiler *compiler, const ProtoMessage *message,
                              ProtoBindings bindings, Role role, MessageWriter *writer);

static Status compile_struct(Compiler *compiler, const ProtoMessage *message, const Type *type,
                             const MessageWriter **writer)
{
    Compiled *latest = &compiler->latest[message->id];
    bool is_new = latest->type != type;
    if (is_new)
        *latest = (Compiled){type, ARENA_NEW(compiler->arena, MessageWriter)};
    *writer = latest->writer;
    if (!is_new)
        return STATUS_OK;
    ProtoBindings bindings;
    TRY(proto_bind_struct(message, type, compiler->arena, &bindings, compiler->err));
    if (bindings.unbound_name != NULL)
        return error_set(compiler->err, ERROR_STATEMENT, "message %s has no field for %s",
                         message->full_name, bindings.unbound_name);
    return compile_message(compiler, message, bindings, ROLE_STRUCT, latest->writer);
}

/* Unsigned types take the SQL types that are inferred for them, and each value is checked. */
static bool integer_fits(const Type *type, ProtoType to)
{
    uint64_t maximum = proto_types[to].maximum;
    if (type->kind == TYPE_DECIMAL)
        return type->scale == 0 && maximum > INT64_MAX;
    if (type->kind == TYPE_BIGINT)
        return maximum > INT32_MAX;
    if (type->kind == TYPE_TIMESTAMP)
        return maximum >= INT64_MAX;
    return field_is_integer(type->kind);
}

static bool scalar_fits(const Type *type, ProtoType to)
{
    switch (to) {
    case PROTO_DOUBLE:
    case PROTO_FLOAT:
        return type->kind == TYPE_DOUBLE;
    case PROTO_BOOL:
        return type->kind == TYPE_BOOLEAN;
    case PROTO_STRING:
        return type->kind == TYPE_STRING;
    case PROTO_BYTES:
        return type->kind == TYPE_BYTES;
    case PROTO_ENUM:
        return type->kind == TYPE_STRING || type->kind == TYPE_INT;
    default:
        return integer_fits(type, to);
    }
}

static Status compile_scalar(Compiler *compiler, FieldWriter *writer, Role role, bool is_key)
{
    const ProtoField *field = writer->binding.field;
    TypeKind kind = writer->element->kind;
    /* SQL has a map's keys as text, whatever their type in the schema. */
    bool is_parsed = is_key && (field->type == PROTO_BOOL || proto_types[field->type].is_integer);
    if (role != ROLE_LOGICAL && !is_parsed && !scalar_fits(writer->element, field->type))
        return proto_misfit(compiler->err, field, writer->element);
    bool is_signed = field->type == PROTO_INT32 || field->type == PROTO_INT64;
    if (field->type == PROTO_STRING || field->type == PROTO_BYTES)
        writer->writing = WRITE_BYTES;
    else if (field->type == PROTO_DOUBLE)
        writer->writing = WRITE_DOUBLE;
    else if (role == ROLE_LOGICAL || kind == TYPE_BOOLEAN || (is_signed && !is_parsed))
        writer->writing = WRITE_VARINT;
    else
        writer->writing = WRITE_CONVERTED;
    return STATUS_OK;
}

static Status compile_decimal(Compiler *compiler, FieldWriter *writer)
{
    const ProtoField *field = writer->binding.field;
    const Type *type = writer->element;
    if (field->scale.data == NULL && type->kind == TYPE_STRING)
        return STATUS_OK;
    if (type->kind != TYPE_DECIMAL)
        return proto_misfit(compiler->err, field, type);
    if (field->scale.data == NULL)
        return STATUS_OK;
    const Type *declared;
    TRY(proto_decimal_type(field, compiler->arena, &declared, compiler->err));
    if (type->scale > declared->scale ||
        type->precision - type->scale > declared->precision - declared->scale)
        return error_set(compiler->err, ERROR_STATEMENT, "%s does not fit the schema's %s",
                         type_text(compiler->arena, type), type_text(compiler->arena, declared));
    writer->decimal_type = declared->scale != type->scale ? declared : NULL;
    return STATUS_OK;
}

static Status compile_element(Compiler *compiler, FieldWriter *writer, Role role, bool is_key)
{
    const ProtoField *field = writer->binding.field;
    const Type *type = writer->element;
    if (field->message == NULL)
        return compile_scalar(compiler, writer, role, is_key);
    if (type->kind == TYPE_STRUCT) {
        writer->writing = WRITE_STRUCT;
        return compile_struct(compiler, field->message, type, &writer->message);
    }
    ProtoMeaning meaning = field->message->meaning;
    Role inner_role = ROLE_LOGICAL;
    if (writer->binding.type->kind == TYPE_MAP && field->label == PROTO_REPEATED) {
        writer->writing = WRITE_PARTS;
        inner_role = ROLE_ENTRY;
    } else if (meaning == PROTO_WRAPPER) {
        writer->writing = WRITE_PARTS;
        inner_role = is_key ? ROLE_KEY_WRAPPER : ROLE_WRAPPER;
    } else if (meaning == PROTO_DECIMAL) {
        writer->writing = WRITE_DECIMAL;
        TRY(compile_decimal(compiler, writer));
    } else if (meaning != PROTO_PLAIN && type->kind == proto_meaning_kind(meaning)) {
        writer->writing = WRITE_TIME;
    } else {
        return proto_misfit(compiler->err, field, type);
    }
    MessageWriter *parts = ARENA_NEW(compiler->arena, MessageWriter);
    writer->message = parts;
    return compile_message(compiler, field->message,
                           proto_bind_parts(field->message, type, compiler->arena), inner_role,
                           parts);
}

static Status compile_field(Compiler *compiler, FieldWriter *writer, Role role)
{
    const ProtoField *field = writer->binding.field;
    const Type *type = writer->binding.type;
    if (type == NULL && !writer->fills_null)
        return error_set(compiler->err, ERROR_STATEMENT,
                         "the schema requires it, but there is no such column or field");
    if (type == NULL)
        return STATUS_OK;
    if (field->label == PROTO_REPEATED && type->kind == TYPE_ARRAY)
        writer->element = type->element;
    else if (field->label == PROTO_REPEATED &&
             (type->kind != TYPE_MAP || !proto_field_has_entries(field)))
        return proto_misfit(compiler->err, field, type);
    bool is_key = role == ROLE_KEY_WRAPPER || (role == ROLE_ENTRY && writer->binding.slot == 0);
    TRY(compile_element(compiler, writer, role, is_key));
    writer->is_simple = writer->writing <= WRITE_BYTES && field->label <= PROTO_OPTIONAL &&
                        field->oneof == NULL && !writer->fills_null;
    return STATUS_OK;
}

static int compare_tags(const void *a, const void *b)
{
    uint32_t left = ((const FieldWriter *)a)->tag;
    uint32_t right = ((const FieldWriter *)b)->tag;
    return (left > right) - (left < right);
}

static Status compile_message(Compiler *compiler, const ProtoMessage *message,
                              ProtoBindings bindings, Role role, MessageWriter *writer)
{
    if (++compiler->depth > 2 * PROTO_DEPTH_MAX)
        return schema_refuse_size(compiler->err);
    /* The entries of a `map<,>` always have both their fields. */
    bool is_complete = role == ROLE_ENTRY && message->is_map_entry;
    writer->fields = ARENA_ARRAY(compiler->arena, FieldWriter, message->fields.count);
    for (size_t i = 0; i < message->fields.count; i++) {
        ProtoBinding binding = bindings.by_field[i];
        const ProtoField *field = binding.field;
        bool is_required = field->label == PROTO_REQUIRED;
        if (binding.type == NULL && !is_required)
            continue;
        FieldWriter *part = &writer->fields[writer->field_count++];
        *part = (FieldWriter){.writes_default = proto_field_has_presence(field) || is_complete,
                              .fills_null =
                                  is_required ? field->default_text.data != NULL : is_complete,
                              .tag = proto_tag(field->number, proto_field_wire_type(field)),
                              .binding = binding,
                              .element = binding.type};
        if (compile_field(compiler, part, role) != STATUS_OK)
            return schema_wrap_place(compiler->err, compiler->depth == 1 ? "column" : "field",
                                     binding.name);
    }
    qsort(writer->fields, writer->field_count, sizeof *writer->fields, compare_tags);
    compiler->depth--;
    return STATUS_OK;
}

Status proto_writer_compile(const ProtoSchema *schema, const ProtoMessage *message,
                            const Type *type, Arena *arena, const MessageWriter **writer,
                            Error *err)
{
    Compiler compiler = {MEMORY_ARRAY(Compiled, schema->messages.count), 0, arena, err};
    Status status = compile_struct(&compiler, message, type, writer);
    free(compiler.latest);
    return status;
}
