/* Writes columns under a schema, with the names, the order and the form of map that it gives. A
 * NULL that the schema does not allow becomes the property's default, or is left out. */
#include "runtime/formats/field.h"
#include "runtime/formats/json/writer.h"
#include "runtime/formats/json_schema/json_schema.h"

typedef enum Action {
    ACTION_PLAIN, /* As the JSON format writes it. */
    ACTION_SYMBOL,
    ACTION_OBJECT,
    ACTION_ARRAY,
    ACTION_MAP,
    ACTION_ENTRIES,
    ACTION_STRUCT_AS_UNION,
    ACTION_CONSTANT, /* A property that has no column. */
} Action;

typedef struct Step {
    Action action;
    size_t slot;      /* Among the columns or the STRUCT's fields. */
    Bytes prefix;     /* Of a member: `,"name":`. */
    Bytes in_lieu;    /* Written for NULL, or always by a constant. Absent if nothing can be. */
    bool is_optional; /* With nothing in lieu, the member is left out. */
    const JsonShape *shape;
    const Type *type;
    /* For each member or branch; or an array's element; or a map's key and value. */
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
    const Type *row;  /* The STRUCT that stands for the columns, if they are wrapped. */
    bool is_choosing; /* Among branches, so an object must have a property for each field. */
    int visits;
    Arena *arena;
    Error *err;
} Compiler;

static Status compile(Compiler *compiler, const JsonShape *shape, const Type *type, Step *step);

static Step *add_parts(Compiler *compiler, size_t count, Action action, Step *step)
{
    Step *parts = ARENA_ARRAY(compiler->arena, Step, count);
    step->parts = parts;
    step->part_count = count;
    step->action = action;
    return parts;
}

static Bytes make_prefix(const char *name, Arena *arena)
{
    Buffer text = {0};
    buffer_append_byte(&text, ',');
    json_write_string(&text, bytes_of(name), JSON_STYLE_RECORD);
    buffer_append_byte(&text, ':');
    Bytes prefix = arena_copy_bytes(arena, buffer_bytes(&text));
    buffer_free(&text);
    return prefix;
}

static Status compile_field(Compiler *compiler, const JsonShape *shape, const Type *type,
                            size_t slot, Step *step)
{
    const char *noun = type == compiler->row ? "column" : "field";
    TypeField field = type->fields[slot];
    if (compile(compiler, shape, field.type, step) != STATUS_OK)
        return schema_wrap_place(compiler->err, noun, field.name);
    step->slot = slot;
    step->noun = noun;
    step->name = field.name;
    return STATUS_OK;
}

/* Settles what is written when there is no value. */
static Status finish_property(Compiler *compiler, const JsonProperty *property, Step *step)
{
    step->prefix = make_prefix(property->name, compiler->arena);
    step->is_optional = !property->is_required;
    if (step->in_lieu.data == NULL && property->default_json != NULL)
        step->in_lieu = bytes_of(property->default_json);
    if (step->in_lieu.data == NULL && property->shape->is_nullable)
        step->in_lieu = bytes_of("null");
    if (step->action == ACTION_CONSTANT && step->in_lieu.data == NULL && property->is_required)
        return error_set(compiler->err, ERROR_STATEMENT,
                         "the property %s needs a value, since it is required and has no default",
                         schema_excerpt(property->name).text);
    return STATUS_OK;
}

/* A field that is no property follows the rest under its own name, if the schema allows others. */
static Status compile_object(Compiler *compiler, Step *step)
{
    static const JsonShape anything = {.kind = SHAPE_ANY, .is_nullable = true};
    const JsonShape *shape = step->shape;
    const Type *type = step->type;
    const int *partners = json_shape_match_properties(shape, type, compiler->arena);
    Step *parts =
        add_parts(compiler, shape->property_count + type->field_count, ACTION_OBJECT, step);
    step->part_count = shape->property_count;
    for (size_t i = 0; i < shape->property_count; i++)
        parts[i].action = ACTION_CONSTANT;
    for (size_t i = 0; i < type->field_count; i++) {
        if (partners[i] >= 0) {
            TRY(compile_field(compiler, shape->properties[partners[i]].shape, type, i,
                              &parts[partners[i]]));
            continue;
        }
        if (shape->is_closed || (compiler->is_choosing && shape->property_count > 0))
            return error_set(compiler->err, ERROR_STATEMENT, "the schema has no property for %s",
                             schema_excerpt(type->fields[i].name).text);
        Step *other = &parts[step->part_count++];
        TRY(compile_field(compiler, &anything, type, i, other));
        other->prefix = make_prefix(type->fields[i].name, compiler->arena);
    }
    for (size_t i = 0; i < shape->property_count; i++)
        TRY(finish_property(compiler, &shape->properties[i], &parts[i]));
    return STATUS_OK;
}

static bool names_branches(const JsonShape *shape, const Type *type)
{
    for (size_t i = 0; i < type->field_count; i++) {
        if (json_shape_named_branch(shape, type->fields[i].name) < 0)
            return false;
    }
    return type->field_count > 0;
}

static Status refuse_type(Compiler *compiler, const JsonShape *shape, const Type *type)
{
    const char *wanted = json_shape_kind_name(shape);
    if (shape->scalar != NULL)
        wanted =
            shape->time != NULL ? shape->time->name : type_text(compiler->arena, shape->scalar);
    return error_set(compiler->err, ERROR_STATEMENT, "cannot write %s as the schema's %s",
                     schema_excerpt(type_text(compiler->arena, type)).text, wanted);
}

static Status compile_union(Compiler *compiler, const JsonShape *shape, const Type *type,
                            Step *step)
{
    if (names_branches(shape, type)) {
        Step *parts = add_parts(compiler, type->field_count, ACTION_STRUCT_AS_UNION, step);
        for (size_t i = 0; i < type->field_count; i++) {
            int branch = json_shape_named_branch(shape, type->fields[i].name);
            TRY(compile_field(compiler, shape->branches[branch], type, i, &parts[i]));
        }
        return STATUS_OK;
    }
    if (shape->branch_count == 1)
        return compile(compiler, shape->branches[0], type, step);
    bool was_choosing = compiler->is_choosing;
    compiler->is_choosing = true;
    Status status = STATUS_ERROR;
    for (size_t i = 0; i < shape->branch_count && status != STATUS_OK; i++)
        status = compile(compiler, shape->branches[i], type, step);
    compiler->is_choosing = was_choosing;
    if (status != STATUS_OK)
        return refuse_type(compiler, shape, type);
    if (step->action == ACTION_SYMBOL) /* Another branch may allow the string. */
        step->shape = shape;
    return STATUS_OK;
}

/* Whether every value of `type` is one that the shape's own SQL type can hold. */
static bool scalar_fits(const Type *type, const Type *written)
{
    if (written->kind == TYPE_DECIMAL && type->kind == TYPE_DECIMAL)
        return type->scale <= written->scale &&
               type->precision - type->scale <= written->precision - written->scale;
    if (written->kind == TYPE_DOUBLE)
        return type->kind >= TYPE_INT && type->kind <= TYPE_DECIMAL;
    if (written->kind == TYPE_BIGINT)
        return field_is_integer(type->kind);
    if (written->kind == TYPE_STRING)
        return type->kind == TYPE_STRING || type->kind == TYPE_BYTES;
    return type->kind == written->kind;
}

static Status compile_contents(Compiler *compiler, const JsonShape *shape, const Type *type,
                               Step *step)
{
    if (shape->kind == SHAPE_UNION)
        return compile_union(compiler, shape, type, step);
    if (shape->kind == SHAPE_OBJECT && type->kind == TYPE_STRUCT)
        return compile_object(compiler, step);
    if (shape->kind == SHAPE_ARRAY && type->kind == TYPE_ARRAY)
        return compile(compiler, shape->element, type->element,
                       add_parts(compiler, 1, ACTION_ARRAY, step));
    if (shape->key != NULL && type->kind == TYPE_MAP) {
        Step *parts =
            add_parts(compiler, 2, shape->kind == SHAPE_MAP ? ACTION_MAP : ACTION_ENTRIES, step);
        TRY(compile(compiler, shape->key, type->key, &parts[0]));
        return compile(compiler, shape->element, type->element, &parts[1]);
    }
    bool is_free_object =
        shape->kind == SHAPE_OBJECT && shape->property_count == 0 && !shape->is_closed;
    if (shape->kind == SHAPE_ANY || (is_free_object && type->kind == TYPE_MAP))
        return STATUS_OK;
    if (shape->scalar == NULL || !scalar_fits(type, shape->scalar) ||
        json_shape_counts_otherwise(shape, type))
        return refuse_type(compiler, shape, type);
    if (shape->symbol_count > 0)
        step->action = ACTION_SYMBOL;
    return STATUS_OK;
}

static Status compile(Compiler *compiler, const JsonShape *shape, const Type *type, Step *step)
{
    compiler->visits += 1 + (int)shape->property_count;
    if (compiler->visits > SCHEMA_VISITS_MAX)
        return schema_refuse_size(compiler->err);
    *step = (Step){.action = ACTION_PLAIN, .shape = shape, .type = type};
    TRY(compile_contents(compiler, shape, type, step));
    if (shape->is_nullable)
        step->in_lieu = bytes_of("null");
    return STATUS_OK;
}

/* Writing */

static Status write_present(const Step *step, Value value, Buffer *out, Error *err);

static inline Status write_value(const Step *step, Value value, Buffer *out, Error *err)
{
    if (value.present && step->action == ACTION_PLAIN)
        json_write_value(out, step->type, value, JSON_STYLE_RECORD);
    else if (value.present)
        return write_present(step, value, out, err);
    else if (step->in_lieu.data != NULL)
        buffer_append_bytes(out, step->in_lieu);
    else
        return error_set(err, ERROR_RECORD, "it is NULL, and the schema's %s cannot be null",
                         json_shape_kind_name(step->shape));
    return STATUS_OK;
}

/* Every member is written after a comma, and the first of those then becomes the brace. */
static Status write_object(const Step *object, const Value *fields, Buffer *out, Error *err)
{
    size_t start = out->length;
    for (size_t i = 0; i < object->part_count; i++) {
        const Step *step = &object->parts[i];
        Value value = step->action != ACTION_CONSTANT ? fields[step->slot] : VALUE_NULL;
        if (!value.present && step->in_lieu.data == NULL && step->is_optional)
            continue;
        buffer_append_bytes(out, step->prefix);
        if (write_value(step, value, out, err) != STATUS_OK)
            return schema_wrap_place(err, step->noun, step->name);
    }
    buffer_append_text(out, out->length == start ? ",}" : "}");
    out->data[start] = '{';
    return STATUS_OK;
}

static Status write_item(const Step *step, const Value *item, Buffer *out, Error *err)
{
    if (step->action == ACTION_ARRAY)
        return write_value(&step->parts[0], item[0], out, err);
    bool is_entry = step->action == ACTION_ENTRIES;
    buffer_append_text(out, is_entry ? "{\"key\":" : "");
    TRY(write_value(&step->parts[0], item[0], out, err));
    buffer_append_text(out, is_entry ? ",\"value\":" : ":");
    TRY(write_value(&step->parts[1], item[1], out, err));
    buffer_append_text(out, is_entry ? "}" : "");
    return STATUS_OK;
}

static Status write_collection(const Step *step, Value value, Buffer *out, Error *err)
{
    buffer_append_byte(out, step->action == ACTION_MAP ? '{' : '[');
    for (size_t i = 0; i < value.length; i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        if (write_item(step, &value.items[i * step->part_count], out, err) != STATUS_OK)
            return error_wrap(err, "%s %zu", step->action == ACTION_ARRAY ? "element" : "entry",
                              i + 1);
    }
    buffer_append_byte(out, step->action == ACTION_MAP ? '}' : ']');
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
        return write_value(step, VALUE_NULL, out, err);
    if (write_value(chosen, fields[chosen->slot], out, err) != STATUS_OK)
        return schema_wrap_place(err, chosen->noun, chosen->name);
    return STATUS_OK;
}

static Status write_symbol(const Step *step, Value value, Buffer *out, Error *err)
{
    if (!json_shape_allows_symbol(step->shape, value_bytes(value)))
        return json_shape_refuse_symbol(value_bytes(value), err);
    json_write_value(out, step->type, value, JSON_STYLE_RECORD);
    return STATUS_OK;
}

static Status write_present(const Step *step, Value value, Buffer *out, Error *err)
{
    switch (step->action) {
    case ACTION_SYMBOL:
        return write_symbol(step, value, out, err);
    case ACTION_OBJECT:
        return write_object(step, value.items, out, err);
    case ACTION_STRUCT_AS_UNION:
        return write_struct_as_union(step, value.items, out, err);
    default:
        return write_collection(step, value, out, err);
    }
}

static Status encode_wrapped(Codec *codec, const Value *columns, Buffer *out, Error *err)
{
    const Step *root = &((Encoder *)codec)->root;
    return write_value(root, value_from_items(columns, root->type->field_count), out, err);
}

static Status encode_unwrapped(Codec *codec, const Value *column, Buffer *out, Error *err)
{
    const Step *root = &((Encoder *)codec)->root;
    if (write_value(root, *column, out, err) != STATUS_OK)
        return schema_wrap_place(err, "column", root->name);
    return STATUS_OK;
}

Status json_schema_compile_encoder(const JsonShape *root, bool unwrapped, Schema columns,
                                   Arena *arena, Codec **codec, Error *err)
{
    ShapeKind kind = json_shape_without_null(root)->kind;
    if (!unwrapped && kind != SHAPE_OBJECT && kind != SHAPE_UNION && kind != SHAPE_ANY)
        return schema_refuse_unwrapped(json_shape_kind_name(root), err);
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
