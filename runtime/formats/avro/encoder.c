/* Writes columns under a schema. The two are paired once, into a row of steps for each record. The
 * branch of a union is chosen then too, by the column's type. */
#include <math.h>

#include "base/check.h"
#include "base/wire.h"
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/avro/scalar.h"
#include "runtime/formats/field.h"

enum {
    NO_BRANCH = -1,
    /* A branch's index, and then a number or a length. */
    HEAD_MAX_BYTES = 2 * WIRE_VARINT_MAX_BYTES,
};

typedef enum Action {
    ACTION_INTEGER,
    ACTION_SIZED, /* A string or bytes. */
    ACTION_DOUBLE,
    ACTION_BOOLEAN,
    ACTION_SCALAR, /* Any other, by the general way. */
    ACTION_RECORD,
    ACTION_ARRAY,
    ACTION_MAP,
    ACTION_STRUCT_AS_UNION,
    ACTION_CONSTANT, /* A field that has no column. */
} Action;

typedef struct Step {
    Action action;
    int branch;           /* What a present value is in its union, or NO_BRANCH. */
    size_t slot;          /* Among the columns or the STRUCT's fields. */
    Bytes in_lieu;        /* Written for NULL, or always by a constant. Absent if nothing can be. */
    const AvroNode *node; /* The branch, if one was chosen. */
    const Type *type;
    /* For each field; or an array's element; or a map's key and value. */
    const struct Step *parts;
    size_t part_count;
    const char *noun; /* With `name`, the place that a failure is put at. */
    const char *name;
} Step;

typedef struct Encoder {
    Codec base;
    Step root;
} Encoder;

/* Compiling */

typedef struct Compiler {
    const Type *row; /* The STRUCT that stands for the columns, if they are wrapped. */
    int visits;
    Arena *arena;
    Error *err;
} Compiler;

static Status compile(Compiler *compiler, const AvroNode *node, const Type *type, Step *step);

static Bytes keep_bytes(Buffer *buffer, Arena *arena)
{
    Bytes bytes = arena_copy_bytes(arena, buffer_bytes(buffer));
    buffer_free(buffer);
    return bytes;
}

static Step *add_parts(Compiler *compiler, size_t count, Action action, Step *step)
{
    Step *parts = ARENA_ARRAY(compiler->arena, Step, count);
    step->parts = parts;
    step->part_count = count;
    step->action = action;
    return parts;
}

static Status compile_missing(Compiler *compiler, const AvroField *field, Bytes *bytes)
{
    Buffer written = {0};
    Status status = avro_write_missing(field, compiler->arena, &written, compiler->err);
    *bytes = keep_bytes(&written, compiler->arena);
    return status;
}

/* A field of the STRUCT that `partners` does not hold, or NULL. */
static const TypeField *find_unpaired(const AvroNode *node, const int *partners, const Type *type,
                                      Arena *arena)
{
    bool *is_paired = ARENA_ARRAY(arena, bool, type->field_count);
    for (size_t i = 0; i < node->field_count; i++) {
        if (partners[i] >= 0)
            is_paired[partners[i]] = true;
    }
    for (size_t i = 0; i < type->field_count; i++) {
        if (!is_paired[i])
            return &type->fields[i];
    }
    return NULL;
}

static Status compile_field(Compiler *compiler, const AvroField *field, const Type *type, int slot,
                            Step *step)
{
    const char *noun = type == compiler->row ? "column" : "field";
    CHECK(type->fields != NULL);
    const TypeField *partner = &type->fields[slot];
    if (compile(compiler, field->node, partner->type, step) != STATUS_OK)
        return schema_wrap_place(compiler->err, noun, partner->name);
    step->slot = (size_t)slot;
    step->noun = noun;
    step->name = partner->name;
    /* As in Kafka Connect, a field that cannot be null takes its default instead. */
    if (step->in_lieu.data == NULL && field->default_json != NULL &&
        compile_missing(compiler, field, &step->in_lieu) != STATUS_OK)
        step->in_lieu = BYTES_ABSENT;
    return STATUS_OK;
}

static Status compile_record(Compiler *compiler, Step *step)
{
    const AvroNode *node = step->node;
    const int *partners = avro_match_fields(node, step->type, compiler->arena);
    const TypeField *unpaired = find_unpaired(node, partners, step->type, compiler->arena);
    if (unpaired != NULL)
        return error_set(compiler->err, ERROR_STATEMENT, "the Avro record %s has no field for %s",
                         schema_excerpt(node->full_name).text, schema_excerpt(unpaired->name).text);
    Step *parts = add_parts(compiler, node->field_count, ACTION_RECORD, step);
    for (size_t i = 0; i < node->field_count; i++) {
        parts[i].action = ACTION_CONSTANT;
        if (partners[i] >= 0)
            TRY(compile_field(compiler, &node->fields[i], step->type, partners[i], &parts[i]));
        else
            TRY(compile_missing(compiler, &node->fields[i], &parts[i].in_lieu));
    }
    return STATUS_OK;
}

/* A part for each field of the STRUCT, whose `branch` is that of the same name. */
static Status compile_struct_as_union(Compiler *compiler, const int *partners, Step *step)
{
    const AvroNode *node = step->node;
    Step *parts = add_parts(compiler, step->type->field_count, ACTION_STRUCT_AS_UNION, step);
    for (size_t i = 0; i < node->field_count; i++) {
        if (partners[i] < 0)
            continue;
        TRY(compile_field(compiler, &node->fields[i], step->type, partners[i],
                          &parts[partners[i]]));
        parts[partners[i]].branch = (int)i;
    }
    return STATUS_OK;
}

static Status refuse_type(Compiler *compiler, const Step *step)
{
    return error_set(compiler->err, ERROR_STATEMENT, "cannot write %s as an Avro %s",
                     schema_excerpt(type_text(compiler->arena, step->type)).text,
                     avro_node_name(step->node));
}

/* The branch that fits a scalar best, or the first that fits anything else. */
static Status compile_branch(Compiler *compiler, Step *step)
{
    const AvroNode *node = step->node;
    bool has_one_choice = avro_without_null(node) != node;
    AvroFit best = AVRO_FIT_NONE;
    for (size_t i = 0; i < node->field_count && best != AVRO_FIT_EXACT; i++) {
        const AvroNode *branch = node->fields[i].node;
        if (branch->kind == AVRO_NULL)
            continue;
        Step candidate;
        if (compile(compiler, branch, step->type, &candidate) != STATUS_OK) {
            if (has_one_choice || compiler->visits > SCHEMA_VISITS_MAX)
                return STATUS_ERROR;
            continue;
        }
        AvroFit fit = candidate.parts != NULL ? AVRO_FIT_EXACT : avro_fit(step->type, branch);
        if (fit > best) {
            best = fit;
            *step = candidate;
            step->branch = (int)i;
        }
    }
    return best != AVRO_FIT_NONE ? STATUS_OK : refuse_type(compiler, step);
}

static Status compile_union(Compiler *compiler, Step *step)
{
    const AvroNode *node = step->node;
    const Type *type = step->type;
    const int *partners = avro_match_fields(node, type, compiler->arena);
    if (type->field_count > 0 && avro_without_null(node) == node &&
        find_unpaired(node, partners, type, compiler->arena) == NULL)
        TRY(compile_struct_as_union(compiler, partners, step));
    else
        TRY(compile_branch(compiler, step));
    if (avro_null_branch(node) >= 0) {
        Buffer index = {0};
        wire_put_signed(&index, avro_null_branch(node));
        step->in_lieu = keep_bytes(&index, compiler->arena);
    }
    return STATUS_OK;
}

static Action choose_scalar_action(const AvroNode *node, const Type *type)
{
    if (avro_fit(type, node) < AVRO_FIT_WIDER || node->decimal != NULL)
        return ACTION_SCALAR;
    if (node->kind == AVRO_INT || node->kind == AVRO_LONG)
        return node->time == NULL || node->time->ticks == 1 ? ACTION_INTEGER : ACTION_SCALAR;
    if (node->kind == AVRO_DOUBLE)
        return type->kind == TYPE_DOUBLE ? ACTION_DOUBLE : ACTION_SCALAR;
    return node->kind == AVRO_BOOLEAN ? ACTION_BOOLEAN : ACTION_SIZED;
}

static Status compile(Compiler *compiler, const AvroNode *node, const Type *type, Step *step)
{
    if (++compiler->visits > SCHEMA_VISITS_MAX)
        return schema_refuse_size(compiler->err);
    *step = (Step){.branch = NO_BRANCH, .node = node, .type = type};
    if (node->kind == AVRO_UNION)
        return compile_union(compiler, step);
    if (type->kind == TYPE_STRUCT && node->kind == AVRO_RECORD)
        return compile_record(compiler, step);
    if (type->kind == TYPE_ARRAY && node->kind == AVRO_ARRAY)
        return compile(compiler, node->element, type->element,
                       add_parts(compiler, 1, ACTION_ARRAY, step));
    if (type->kind == TYPE_MAP && (node->kind == AVRO_MAP || avro_is_entry_array(node))) {
        Step *parts = add_parts(compiler, 2, ACTION_MAP, step);
        TRY(compile(compiler, avro_map_key(node), type->key, &parts[0]));
        return compile(compiler, avro_map_value(node), type->element, &parts[1]);
    }
    if (avro_fit(type, node) == AVRO_FIT_NONE)
        return refuse_type(compiler, step);
    step->action = choose_scalar_action(node, type);
    return STATUS_OK;
}

/* Writing */

static inline char *put_long(char *at, int64_t number)
{
    uint64_t zigzag = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
    for (; zigzag >= 0x80; zigzag >>= 7)
        *at++ = (char)(zigzag | 0x80);
    *at++ = (char)zigzag;
    return at;
}

static Status write_in_full(const Step *step, Value value, Buffer *out, Error *err);

static Status write_null(const Step *step, Buffer *out, Error *err)
{
    if (step->in_lieu.data == NULL)
        return error_set(err, ERROR_RECORD, "it is NULL, and the schema's %s cannot be null",
                         avro_node_name(step->node));
    buffer_append_bytes(out, step->in_lieu);
    return STATUS_OK;
}

static inline __attribute__((always_inline)) Status write_value(const Step *step, Value value,
                                                                Buffer *out, Error *err)
{
    if (!value.present)
        return write_null(step, out, err);
    char *at = buffer_reserve(out, HEAD_MAX_BYTES + (size_t)value.length);
    if (step->branch != NO_BRANCH)
        at = put_long(at, step->branch);
    if (step->action == ACTION_INTEGER) {
        at = put_long(at, value.integer);
    } else if (step->action == ACTION_SIZED) {
        at = put_long(at, value.length);
        if (value.length > 0)
            at = mempcpy(at, value.data, value.length);
    } else if (step->action == ACTION_DOUBLE && !isnan(value.real)) {
        uint64_t bits = htole64((uint64_t)value.integer);
        at = mempcpy(at, &bits, sizeof bits);
    } else if (step->action == ACTION_BOOLEAN) {
        *at++ = (char)(value.integer != 0);
    } else {
        out->length = (size_t)(at - out->data);
        return write_in_full(step, value, out, err);
    }
    out->length = (size_t)(at - out->data);
    return STATUS_OK;
}

static Status write_fields(const Step *record, const Value *values, Buffer *out, Error *err)
{
    const Step *const end = record->parts + record->part_count;
    for (const Step *step = record->parts; step < end; step++) {
        if (step->action == ACTION_CONSTANT)
            buffer_append_bytes(out, step->in_lieu);
        else if (write_value(step, values[step->slot], out, err) != STATUS_OK)
            return schema_wrap_place(err, step->noun, step->name);
    }
    return STATUS_OK;
}

/* One block, as Java and Python write it. */
static Status write_collection(const Step *step, Value value, Buffer *out, Error *err)
{
    if (value.length > 0)
        wire_put_signed(out, value.length);
    const Value *item = value.items;
    for (size_t i = 0; i < value.length; i++) {
        for (size_t part = 0; part < step->part_count; part++) {
            if (write_value(&step->parts[part], *item++, out, err) != STATUS_OK)
                return error_wrap(err, "%s %zu", step->action == ACTION_ARRAY ? "element" : "entry",
                                  i + 1);
        }
    }
    buffer_append_byte(out, 0);
    return STATUS_OK;
}

static Status write_struct_as_union(const Step *step, const Value *fields, Buffer *out, Error *err)
{
    const Step *chosen = NULL;
    for (size_t i = 0; i < step->part_count; i++) {
        if (fields[i].present && chosen != NULL)
            return schema_refuse_two_branches(chosen->name, step->parts[i].name, err);
        if (fields[i].present)
            chosen = &step->parts[i];
    }
    if (chosen == NULL)
        return write_null(step, out, err);
    if (write_value(chosen, fields[chosen->slot], out, err) != STATUS_OK)
        return schema_wrap_place(err, chosen->noun, chosen->name);
    return STATUS_OK;
}

/* The branch's index has been written. */
static Status write_in_full(const Step *step, Value value, Buffer *out, Error *err)
{
    switch (step->action) {
    case ACTION_RECORD:
        return write_fields(step, value.items, out, err);
    case ACTION_ARRAY:
    case ACTION_MAP:
        return write_collection(step, value, out, err);
    case ACTION_STRUCT_AS_UNION:
        return write_struct_as_union(step, value.items, out, err);
    default:
        return avro_write_scalar(step->node, step->type, value, out, err);
    }
}

static Status encode_wrapped(Codec *codec, const Value *columns, Buffer *out, Error *err)
{
    const Step *root = &((Encoder *)codec)->root;
    if (root->branch != NO_BRANCH)
        wire_put_signed(out, root->branch);
    return write_in_full(root, value_from_items(columns, root->type->field_count), out, err);
}

static Status encode_unwrapped(Codec *codec, const Value *column, Buffer *out, Error *err)
{
    const Step *root = &((Encoder *)codec)->root;
    size_t start = out->length;
    if (write_value(root, *column, out, err) != STATUS_OK)
        return schema_wrap_place(err, "column", root->name);
    if (root->node->kind == AVRO_BYTES && root->branch == NO_BRANCH)
        avro_make_bytes_bare(out, start);
    return STATUS_OK;
}

Status avro_compile_encoder(const AvroNode *root, bool unwrapped, Schema columns, Arena *arena,
                            Codec **codec, Error *err)
{
    if (!unwrapped && root->kind != AVRO_RECORD && root->kind != AVRO_UNION)
        return schema_refuse_unwrapped(avro_node_name(root), err);
    const Type *type = schema_payload_type(columns, unwrapped, arena);
    Compiler compiler = {.row = unwrapped ? NULL : type, .arena = arena, .err = err};
    Encoder *encoder = ARENA_NEW(arena, Encoder);
    if (compile(&compiler, root, type, &encoder->root) != STATUS_OK)
        return unwrapped ? schema_wrap_place(err, "column", columns.columns[0].name) : STATUS_ERROR;
    encoder->root.name = columns.columns[0].name;
    encoder->base.encode = unwrapped ? encode_unwrapped : encode_wrapped;
    *codec = &encoder->base;
    return STATUS_OK;
}
