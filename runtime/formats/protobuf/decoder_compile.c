#include "runtime/formats/protobuf/logical.h"
#include "runtime/formats/protobuf/reader.h"
#include "runtime/formats/schema_support.h"

enum {
    TABLED_NUMBERS = 512
};

typedef struct Compiled {
    const Type *type;
    MessageReader *reader;
} Compiled;

typedef struct Compiler {
    Compiled *latest; /* By message id. It ends the walk of a type that contains itself. */
    int depth;
    Arena *arena;
    Error *err;
} Compiler;

static Status compile_message(Compiler *compiler, const ProtoMessage *message,
                              ProtoBindings bindings, bool is_entry, MessageReader *reader);

static Status compile_struct(Compiler *compiler, const ProtoMessage *message, const Type *type,
                             const MessageReader **reader)
{
    Compiled *latest = &compiler->latest[message->id];
    bool is_new = latest->type != type;
    if (is_new)
        *latest = (Compiled){type, ARENA_NEW(compiler->arena, MessageReader)};
    *reader = latest->reader;
    if (!is_new)
        return STATUS_OK;
    ProtoBindings bindings;
    TRY(proto_bind_struct(message, type, compiler->arena, &bindings, compiler->err));
    return compile_message(compiler, message, bindings, false, latest->reader);
}

static bool meaning_converts(ProtoMeaning meaning, TypeKind kind)
{
    if (meaning == PROTO_PLAIN || meaning == PROTO_WRAPPER)
        return meaning == PROTO_WRAPPER;
    if (kind == proto_meaning_kind(meaning))
        return true;
    return meaning == PROTO_DECIMAL ? kind == TYPE_STRING || kind == TYPE_DOUBLE
                                    : kind == TYPE_BIGINT;
}

static Status compile_element(Compiler *compiler, FieldReader *reader)
{
    const ProtoField *field = reader->binding.field;
    const Type *type = reader->element;
    if (field->message == NULL) {
        const ProtoTypeInfo *info = &proto_types[field->type];
        reader->range = field_range(type->kind);
        if (reader->range.minimum < info->minimum)
            reader->range.minimum = info->minimum;
        if ((uint64_t)reader->range.maximum > info->maximum)
            reader->range.maximum = (int64_t)info->maximum;
        if (proto_scalar_converts(field->type, type->kind))
            return STATUS_OK;
        return proto_misfit(compiler->err, field, type);
    }
    if (type->kind == TYPE_STRUCT)
        return compile_struct(compiler, field->message, type, &reader->message);
    bool is_entry = reader->collection == COLLECT_MAP;
    if (!is_entry && !meaning_converts(field->message->meaning, type->kind))
        return proto_misfit(compiler->err, field, type);
    MessageReader *parts = ARENA_NEW(compiler->arena, MessageReader);
    reader->message = parts;
    return compile_message(compiler, field->message,
                           proto_bind_parts(field->message, type, compiler->arena), is_entry,
                           parts);
}

static ShortCut short_cut_for(const ProtoField *field, TypeKind kind)
{
    if (field_is_integer(kind) && proto_field_wire_type(field) == WIRE_VARINT)
        return proto_types[field->type].is_zigzag ? SHORT_CUT_ZIGZAG : SHORT_CUT_VARINT;
    if (kind == TYPE_STRING && field->type == PROTO_STRING)
        return SHORT_CUT_STRING;
    if (kind == TYPE_DOUBLE && field->type == PROTO_DOUBLE)
        return SHORT_CUT_DOUBLE;
    if (kind == TYPE_BOOLEAN)
        return SHORT_CUT_BOOLEAN;
    return kind == TYPE_BYTES ? SHORT_CUT_BYTES : SHORT_CUT_NONE;
}

static Status compile_repeated(Compiler *compiler, FieldReader *reader, MessageReader *owner)
{
    const ProtoBinding *binding = &reader->binding;
    if (binding->type->kind == TYPE_ARRAY) {
        reader->collection = COLLECT_ARRAY;
        reader->element = binding->type->element;
    } else if (binding->type->kind == TYPE_MAP && binding->type->key->kind == TYPE_STRING &&
               proto_field_has_entries(binding->field)) {
        reader->collection = COLLECT_MAP;
        VECTOR_PUSH_IN(compiler->arena, &owner->finished, reader);
    } else {
        return proto_misfit(compiler->err, binding->field, binding->type);
    }
    owner->defaults[binding->slot] = value_from_items(owner->defaults, 0);
    return compile_element(compiler, reader);
}

/* `never_null` gives an absent field its default even if its absence could be told. */
static Status compile_field(Compiler *compiler, FieldReader *reader, bool never_null,
                            MessageReader *owner)
{
    const ProtoField *field = reader->binding.field;
    if (field->label == PROTO_REPEATED)
        return compile_repeated(compiler, reader, owner);
    TRY(compile_element(compiler, reader));
    if (field->oneof != NULL)
        return STATUS_OK;
    if (field->label == PROTO_REQUIRED)
        VECTOR_PUSH_IN(compiler->arena, &owner->finished, reader);
    if (field->message != NULL) {
        reader->collection = COLLECT_DEFERRED;
        reader->deferral = owner->deferrals.count;
        VECTOR_PUSH_IN(compiler->arena, &owner->deferrals,
                       (Deferral){never_null ? reader : NULL, field->default_value});
        return STATUS_OK;
    }
    reader->short_cut = short_cut_for(field, reader->element->kind);
    bool has_default = field->label == PROTO_UNLABELLED ||
                       (field->label == PROTO_OPTIONAL && field->default_text.data != NULL);
    if (!has_default && !never_null)
        return STATUS_OK;
    return proto_convert_scalar(reader, field->default_value, compiler->arena,
                                &owner->defaults[reader->binding.slot], compiler->err);
}

static int compare_tags(const void *a, const void *b)
{
    uint32_t left = (*(const FieldReader *const *)a)->tag;
    uint32_t right = (*(const FieldReader *const *)b)->tag;
    return (left > right) - (left < right);
}

static void allocate_tables(const ProtoMessage *message, size_t slot_count, Arena *arena,
                            MessageReader *reader)
{
    for (size_t i = 0; i < message->fields.count; i++) {
        uint32_t number = message->fields.items[i].number;
        if (number < TABLED_NUMBERS && number >= reader->by_number_count)
            reader->by_number_count = number + 1;
    }
    reader->by_number = ARENA_ARRAY(arena, const FieldReader *, reader->by_number_count);
    reader->slot_count = slot_count;
    reader->defaults = ARENA_ARRAY(arena, Value, slot_count);
    for (size_t i = 0; i < message->oneofs.count; i++)
        VECTOR_PUSH_IN(arena, &reader->deferrals, (Deferral){0});
}

static Status compile_message(Compiler *compiler, const ProtoMessage *message,
                              ProtoBindings bindings, bool is_entry, MessageReader *reader)
{
    if (++compiler->depth > 2 * PROTO_DEPTH_MAX)
        return schema_refuse_size(compiler->err);
    allocate_tables(message, bindings.slot_count, compiler->arena, reader);
    for (size_t i = 0; i < message->fields.count; i++) {
        ProtoBinding binding = bindings.by_field[i];
        const ProtoField *field = binding.field;
        /* Even a oneof's field that nobody wants takes the place of the others. */
        if (binding.type == NULL && field->oneof == NULL)
            continue;
        FieldReader *part = ARENA_NEW(compiler->arena, FieldReader);
        *part = (FieldReader){.tag = proto_tag(field->number, proto_field_wire_type(field)),
                              .binding = binding,
                              .collection = field->oneof != NULL ? COLLECT_DEFERRED : COLLECT_LAST,
                              .deferral = field->oneof != NULL ? field->oneof->index : 0,
                              .element = binding.type};
        bool never_null = is_entry && (i == 0 || message->is_map_entry);
        if (binding.type != NULL && compile_field(compiler, part, never_null, reader) != STATUS_OK)
            return schema_wrap_place(compiler->err, compiler->depth == 1 ? "column" : "field",
                                     binding.name);
        if (field->number < reader->by_number_count)
            reader->by_number[field->number] = part;
        else
            VECTOR_PUSH_IN(compiler->arena, &reader->high_numbered, part);
    }
    if (reader->high_numbered.count > 0)
        qsort(reader->high_numbered.items, reader->high_numbered.count, sizeof(FieldReader *),
              compare_tags);
    compiler->depth--;
    return STATUS_OK;
}

Status proto_reader_compile(const ProtoSchema *schema, const ProtoMessage *message,
                            const Type *type, Arena *arena, const MessageReader **reader,
                            Error *err)
{
    Compiler compiler = {MEMORY_ARRAY(Compiled, schema->messages.count), 0, arena, err};
    Status status = compile_struct(&compiler, message, type, reader);
    free(compiler.latest);
    return status;
}
