/* Reads payloads with the JSON format's decoder. The writer's schema matters for a map written as
 * entries, a union read as a STRUCT, a decimal that Kafka Connect wrote as base64, and a time in
 * another unit. There the JSON decoder is asked for the text or the number as it stands, and an
 * adapter reads that. */
#include "runtime/formats/json/decoder.h"

#include <inttypes.h>

#include "base/base64.h"
#include "base/calendar.h"
#include "base/check.h"
#include "runtime/expr/value_text.h"
#include "runtime/formats/connect.h"
#include "runtime/formats/field.h"
#include "runtime/formats/json_schema/json_schema.h"
#include "runtime/formats/map_entries.h"

typedef enum Action {
    ACTION_NONE,
    ACTION_ITEMS, /* Something in a STRUCT, an ARRAY or a MAP has an action, or is spare. */
    ACTION_DECIMAL,
    ACTION_TIME,
    ACTION_ENTRIES,
    ACTION_UNION,
    ACTION_UNION_AS_STRUCT,
} Action;

typedef struct Adapter {
    Action action;
    const JsonShape *shape;
    const Type *type;
    const Type *written_type; /* What the JSON decoder is to read. */
    JsonDecoder *decoder;     /* Of that type, if another adapter hands this one text. */
    JsonDecoder *inner;       /* Of the number or the entries in the text that this one reads. */
    /* For each field or branch; or for the elements or values; or for the MAP that entries make. */
    struct Adapter *parts;
    size_t slot; /* Of a branch, among the STRUCT's fields. */
} Adapter;

typedef struct Decoder {
    Codec base;
    JsonDecoder *json;
    Adapter root;
    Schema columns;
    bool unwrapped;
    const bool *needed;
} Decoder;

/* Compiling */

typedef struct Compiler {
    int visits;
    Arena *arena;
    Error *err;
} Compiler;

static Status compile(Compiler *compiler, const JsonShape *shape, const Type *type,
                      Adapter *adapter);

static Status compile_for_text(Compiler *compiler, const JsonShape *shape, const Type *type,
                               Adapter *adapter)
{
    TRY(compile(compiler, shape, type, adapter));
    adapter->decoder = json_decoder_of_value(adapter->written_type, compiler->arena);
    return STATUS_OK;
}

static void take_text(Adapter *adapter, Action action)
{
    adapter->action = action;
    adapter->written_type = type_simple(TYPE_NULL);
}

/* Whether the property is no field's, but differs only in letter case from one that is. */
static bool is_namesake(const JsonShape *shape, const Type *type, const char *property)
{
    if (type_find_field(type, property) >= 0)
        return false;
    for (int i = -1; (i = json_shape_next_in_any_case(shape, property, i)) >= 0;) {
        if (type_find_field(type, shape->properties[i].name) >= 0)
            return true;
    }
    return false;
}

/* A namesake is read into a spare field, or the JSON decoder would take it for the other one. */
static Status compile_struct(Compiler *compiler, Adapter *adapter)
{
    const Type *type = adapter->type;
    const int *partners = json_shape_match_properties(adapter->shape, type, compiler->arena);
    TypeField *fields =
        ARENA_ARRAY(compiler->arena, TypeField, type->field_count + adapter->shape->property_count);
    adapter->parts = ARENA_ARRAY(compiler->arena, Adapter, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i] = type->fields[i];
        if (partners[i] < 0)
            continue;
        TRY(compile(compiler, adapter->shape->properties[partners[i]].shape, fields[i].type,
                    &adapter->parts[i]));
        fields[i].type = adapter->parts[i].written_type;
        if (adapter->parts[i].action != ACTION_NONE)
            adapter->action = ACTION_ITEMS;
    }
    size_t count = type->field_count;
    for (size_t i = 0; i < adapter->shape->property_count; i++) {
        const char *name = adapter->shape->properties[i].name;
        if (!is_namesake(adapter->shape, type, name))
            continue;
        fields[count++] = (TypeField){name, type_simple(TYPE_NULL)};
        adapter->action = ACTION_ITEMS;
    }
    adapter->written_type = type_struct(compiler->arena, fields, count);
    return STATUS_OK;
}

static Status compile_collection(Compiler *compiler, Adapter *adapter)
{
    const Type *type = adapter->type;
    adapter->parts = ARENA_NEW(compiler->arena, Adapter);
    TRY(compile(compiler, adapter->shape->element, type->element, adapter->parts));
    const Type *element = adapter->parts->written_type;
    adapter->written_type = type->kind == TYPE_MAP ? type_map(compiler->arena, type->key, element)
                                                   : type_array(compiler->arena, element);
    adapter->action = adapter->parts->action != ACTION_NONE ? ACTION_ITEMS : ACTION_NONE;
    return STATUS_OK;
}

/* The entries are read first, and their values adapted once they are a MAP. An object is taken in
 * their place too. */
static Status compile_entries(Compiler *compiler, Adapter *adapter)
{
    Arena *arena = compiler->arena;
    Adapter *as_object = ARENA_NEW(arena, Adapter);
    *as_object = *adapter;
    TRY(compile_collection(compiler, as_object));
    as_object->decoder = json_decoder_of_value(as_object->written_type, arena);
    TypeField *fields = ARENA_ARRAY(arena, TypeField, 2);
    fields[0] = (TypeField){"key", adapter->type->key};
    fields[1] = (TypeField){"value", as_object->written_type->element};
    adapter->inner = json_decoder_of_value(type_array(arena, type_struct(arena, fields, 2)), arena);
    adapter->parts = as_object;
    take_text(adapter, ACTION_ENTRIES);
    return STATUS_OK;
}

static const JsonShape *union_of_one(const JsonShape *shape, Arena *arena)
{
    const JsonShape **branch = ARENA_NEW(arena, const JsonShape *);
    *branch = shape;
    JsonShape *made = ARENA_NEW(arena, JsonShape);
    *made = (JsonShape){.kind = SHAPE_UNION, .branches = branch, .branch_count = 1};
    return made;
}

static Status compile_union_as_struct(Compiler *compiler, Adapter *adapter)
{
    if (adapter->shape->kind != SHAPE_UNION)
        adapter->shape = union_of_one(adapter->shape, compiler->arena);
    const JsonShape *shape = adapter->shape;
    adapter->parts = ARENA_ARRAY(compiler->arena, Adapter, shape->branch_count);
    for (size_t i = 0; i < shape->branch_count; i++) {
        int slot = json_shape_field_for_branch(shape, i, adapter->type, compiler->arena);
        if (slot < 0)
            continue;
        TRY(compile_for_text(compiler, shape->branches[i], adapter->type->fields[slot].type,
                             &adapter->parts[i]));
        adapter->parts[i].slot = (size_t)slot;
    }
    take_text(adapter, ACTION_UNION_AS_STRUCT);
    return STATUS_OK;
}

static Status compile_union(Compiler *compiler, Adapter *adapter)
{
    const JsonShape *shape = adapter->shape;
    adapter->parts = ARENA_ARRAY(compiler->arena, Adapter, shape->branch_count);
    for (size_t i = 0; i < shape->branch_count; i++) {
        TRY(compile_for_text(compiler, shape->branches[i], adapter->type, &adapter->parts[i]));
        if (adapter->parts[i].action != ACTION_NONE)
            take_text(adapter, ACTION_UNION);
    }
    return STATUS_OK;
}

static Status compile(Compiler *compiler, const JsonShape *shape, const Type *type,
                      Adapter *adapter)
{
    compiler->visits += 1 + (int)(type->field_count + shape->property_count);
    if (compiler->visits > SCHEMA_VISITS_MAX)
        return schema_refuse_size(compiler->err);
    shape = json_shape_without_null(shape);
    *adapter = (Adapter){.shape = shape, .type = type, .written_type = type};
    if (json_shape_fills_branch_fields(shape, type, compiler->arena))
        return compile_union_as_struct(compiler, adapter);
    if (shape->kind == SHAPE_UNION)
        return compile_union(compiler, adapter);
    if (shape->kind == SHAPE_OBJECT && type->kind == TYPE_STRUCT)
        return compile_struct(compiler, adapter);
    if (shape->kind == SHAPE_ENTRIES && type->kind == TYPE_MAP)
        return compile_entries(compiler, adapter);
    if ((shape->kind == SHAPE_ARRAY && type->kind == TYPE_ARRAY) ||
        (shape->kind == SHAPE_MAP && type->kind == TYPE_MAP))
        return compile_collection(compiler, adapter);
    if (shape->kind == SHAPE_NUMBER && shape->scalar->kind == TYPE_DECIMAL) {
        adapter->inner = json_decoder_of_value(type, compiler->arena);
        take_text(adapter, ACTION_DECIMAL);
    } else if (json_shape_counts_otherwise(shape, type)) {
        adapter->action = ACTION_TIME;
        adapter->written_type = type_simple(TYPE_BIGINT);
    }
    return STATUS_OK;
}

/* Reading. What the JSON decoder builds is in the scratch arena, so it is changed in place. */

static Status adapt(const Adapter *adapter, Value *value, Arena *scratch, Error *err);

static Status read_text(const Adapter *adapter, Bytes text, Value *value, Arena *scratch,
                        Error *err)
{
    TRY(json_decode_value(adapter->decoder, text, scratch, value, err));
    return adapt(adapter, value, scratch, err);
}

static Status adapt_fields(const Adapter *adapter, Value *fields, const char *noun, Arena *scratch,
                           Error *err)
{
    for (size_t i = 0; i < adapter->type->field_count; i++) {
        if (adapter->parts[i].action != ACTION_NONE &&
            adapt(&adapter->parts[i], &fields[i], scratch, err) != STATUS_OK)
            return schema_wrap_place(err, noun, adapter->type->fields[i].name);
    }
    return STATUS_OK;
}

static Status adapt_items(const Adapter *adapter, Value *value, Arena *scratch, Error *err)
{
    Value *items = (Value *)value->items;
    if (adapter->type->kind == TYPE_STRUCT) {
        *value = value_from_items(items, adapter->type->field_count); /* Without spare fields. */
        return adapt_fields(adapter, items, "field", scratch, err);
    }
    bool is_map = adapter->type->kind == TYPE_MAP;
    for (size_t i = 0; i < value->length; i++) {
        if (adapt(adapter->parts, &items[is_map ? 2 * i + 1 : i], scratch, err) != STATUS_OK)
            return error_wrap(err, "%s %zu", is_map ? "entry" : "element", i + 1);
    }
    return STATUS_OK;
}

static JsonToken token_of(Bytes text)
{
    JsonScanner scanner = json_scanner(text);
    JsonToken token;
    CHECK(json_scan_value(&scanner, &token));
    return token;
}

static Status read_decimal(const Adapter *adapter, Bytes text, Value *value, Arena *scratch,
                           Error *err)
{
    Bytes bytes;
    Value unscaled;
    if (text.data[0] == '"' && json_token_string(token_of(text), scratch, &bytes) &&
        bytes.length % 4 == 0 && base64_decode(bytes, scratch, &bytes) &&
        connect_load_decimal(bytes, &unscaled))
        text = arena_copy_bytes(scratch, value_text(adapter->shape->scalar, unscaled));
    return json_decode_value(adapter->inner, text, scratch, value, err);
}

static Status convert_time(const Adapter *adapter, Value *value, Error *err)
{
    const ConnectTime *time = adapter->shape->time;
    TypeKind kind = adapter->type->kind;
    int64_t number = floor_divide(value->integer, time->ticks);
    if (time->meaning != kind || number < field_range(kind).minimum ||
        number > field_range(kind).maximum)
        return error_set(err, ERROR_RECORD, "cannot read the %s %" PRId64 " as %s", time->name,
                         value->integer, type_kind_name(kind));
    *value = value_integer(number);
    return STATUS_OK;
}

static Status read_entries(const Adapter *adapter, Bytes text, Value *value, Arena *scratch,
                           Error *err)
{
    if (text.data[0] != '[')
        return read_text(adapter->parts, text, value, scratch, err);
    Value entries;
    TRY(json_decode_value(adapter->inner, text, scratch, &entries, err));
    Value *items = arena_allocate(scratch, 2 * sizeof *items * entries.length);
    for (size_t i = 0; i < entries.length; i++) {
        if (!entries.items[i].present)
            return error_set(err, ERROR_RECORD, "entry %zu is null", i + 1);
        memcpy(&items[2 * i], entries.items[i].items, 2 * sizeof *items);
    }
    *value = value_from_items(items, map_drop_repeated_keys(items, entries.length, scratch));
    return adapt(adapter->parts, value, scratch, err);
}

static Status read_union(const Adapter *adapter, Bytes text, Value *value, Arena *scratch,
                         Error *err)
{
    int index = json_shape_choose_branch(adapter->shape, token_of(text), scratch);
    if (index < 0)
        return error_set(err, ERROR_RECORD, "%s fits no branch of the schema's union",
                         utf8_excerpt(text).text);
    const Adapter *branch = &adapter->parts[index];
    if (adapter->action == ACTION_UNION)
        return read_text(branch, text, value, scratch, err);
    Value *fields = ARENA_ARRAY(scratch, Value, adapter->type->field_count);
    *value = value_from_items(fields, adapter->type->field_count);
    if (branch->decoder == NULL) /* The STRUCT has no field for it. */
        return STATUS_OK;
    return read_text(branch, text, &fields[branch->slot], scratch, err);
}

static Status adapt(const Adapter *adapter, Value *value, Arena *scratch, Error *err)
{
    switch (value->present ? adapter->action : ACTION_NONE) {
    case ACTION_NONE:
        return STATUS_OK;
    case ACTION_ITEMS:
        return adapt_items(adapter, value, scratch, err);
    case ACTION_DECIMAL:
        return read_decimal(adapter, value_bytes(*value), value, scratch, err);
    case ACTION_TIME:
        return convert_time(adapter, value, err);
    case ACTION_ENTRIES:
        return read_entries(adapter, value_bytes(*value), value, scratch, err);
    default:
        return read_union(adapter, value_bytes(*value), value, scratch, err);
    }
}

/* Payloads */

static Status decode_plainly(Codec *codec, Bytes bytes, Arena *scratch, Value *columns,
                             bool *is_null, Error *err)
{
    return json_decode(((Decoder *)codec)->json, bytes, scratch, columns, is_null, err);
}

/* For a payload that is a union of records, or has spare fields. */
static Status decode_whole_row(const Decoder *decoder, Bytes bytes, Arena *scratch, Value *columns,
                               bool *is_null, Error *err)
{
    Value row;
    TRY(read_text(&decoder->root, bytes, &row, scratch, err));
    *is_null = !row.present;
    for (size_t i = 0; i < decoder->columns.count; i++)
        columns[i] = row.present ? row.items[i] : VALUE_NULL;
    return STATUS_OK;
}

static Status decode_and_adapt(Codec *codec, Bytes bytes, Arena *scratch, Value *columns,
                               bool *is_null, Error *err)
{
    const Decoder *decoder = (Decoder *)codec;
    if (decoder->json == NULL) {
        TRY(decode_whole_row(decoder, bytes, scratch, columns, is_null, err));
    } else {
        TRY(json_decode(decoder->json, bytes, scratch, columns, is_null, err));
        if (!decoder->unwrapped)
            TRY(adapt_fields(&decoder->root, columns, "column", scratch, err));
        else if (adapt(&decoder->root, columns, scratch, err) != STATUS_OK)
            return schema_wrap_place(err, "column", decoder->columns.columns[0].name);
    }
    for (size_t i = 0; decoder->needed != NULL && i < decoder->columns.count; i++) {
        if (!decoder->needed[i])
            columns[i] = VALUE_NULL;
    }
    return STATUS_OK;
}

static Schema written_columns(Schema columns, bool unwrapped, const Type *type, Arena *arena)
{
    Column *written = ARENA_ARRAY(arena, Column, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        written[i] = columns.columns[i];
        written[i].type = unwrapped ? type : type->fields[i].type;
    }
    return (Schema){written, columns.count};
}

/* What an adapter reads must be built even if it is not needed, so that it is checked. */
static const bool *columns_to_build(const Decoder *decoder, Arena *arena)
{
    if (decoder->needed == NULL || decoder->root.action == ACTION_NONE)
        return decoder->needed;
    bool *is_built = ARENA_ARRAY(arena, bool, decoder->columns.count);
    for (size_t i = 0; i < decoder->columns.count; i++)
        is_built[i] = decoder->needed[i] || decoder->unwrapped ||
                      decoder->root.parts[i].action != ACTION_NONE;
    return is_built;
}

Status json_schema_compile_decoder(const JsonShape *writer, bool unwrapped, Schema columns,
                                   const bool *needed, Arena *arena, Codec **codec, Error *err)
{
    Compiler compiler = {.arena = arena, .err = err};
    Decoder *decoder = ARENA_NEW(arena, Decoder);
    *decoder = (Decoder){.columns = columns, .unwrapped = unwrapped, .needed = needed};
    Adapter *root = &decoder->root;
    TRY(compile(&compiler, writer, schema_payload_type(columns, unwrapped, arena), root));
    decoder->base.decode = root->action == ACTION_NONE ? decode_plainly : decode_and_adapt;
    if (unwrapped || root->written_type->field_count == columns.count)
        decoder->json =
            json_decoder_new(written_columns(columns, unwrapped, root->written_type, arena),
                             unwrapped, columns_to_build(decoder, arena), arena);
    else
        root->decoder = json_decoder_of_value(root->written_type, arena);
    *codec = &decoder->base;
    return STATUS_OK;
}
