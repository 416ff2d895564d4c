/* Reads payloads of one writer schema into columns. The two are paired once, into a row of steps
 * for each record. Most steps have a short cut, which takes a well-formed value in a few
 * instructions and gives up on anything else; the general way then reads it, or says what is wrong.
 *
 * A field that no column names is only stepped over. A column that the query does not need is
 * checked like any other, since whether a record is good must not depend on who reads it. */
#include "runtime/formats/avro/avro.h"
#include "runtime/formats/avro/branches.h"
#include "runtime/formats/avro/reader.h"
#include "runtime/formats/avro/scalar.h"
#include "runtime/formats/connect.h"
#include "runtime/formats/field.h"
#include "runtime/formats/map_entries.h"

#define INLINE static inline __attribute__((always_inline))

enum {
    NO_SLOT = -1,
    SMALL_DECIMAL_DIGITS = 18,
};

typedef enum ShortCut {
    SHORT_CUT_NONE,
    SHORT_CUT_INTEGER,
    SHORT_CUT_STRING,
    SHORT_CUT_BYTES,
    SHORT_CUT_DOUBLE,
    SHORT_CUT_FLOAT,
    SHORT_CUT_BOOLEAN,
    SHORT_CUT_ENUM,
    SHORT_CUT_DECIMAL,
} ShortCut;

typedef enum Action {
    ACTION_SKIP,
    ACTION_SCALAR,
    ACTION_RECORD,
    ACTION_ARRAY,
    ACTION_MAP,
    ACTION_UNION,
    ACTION_UNION_AS_STRUCT,
    ACTION_LONE_BRANCH, /* No union, though the STRUCT is that of one. */
    ACTION_REFUSE,      /* No value of the node is one of the type. */
} Action;

typedef struct Step {
    ShortCut short_cut;
    bool is_nullable; /* A union of null and one type: a byte comes first, to say which. */
    char null_tag;
    char value_tag;
    bool is_kept; /* If not, a collection is checked but not built. */
    int slot;     /* Among the columns or the STRUCT's fields, or NO_SLOT. */
    Action action;
    FieldRange range;     /* Of an integer, a small decimal's digits, or an enum's index. */
    const Bytes *symbols; /* Of an enum. */
    const AvroNode *node;
    const Type *type;
    /* For each field or branch; or an array's element; or a map's key and value. */
    const struct Step *parts;
    const char *noun; /* With `name`, the place that a failure is put at. */
    const char *name;
} Step;

typedef struct Decoder {
    Codec base;
    Step root;
    size_t column_count;
} Decoder;

/* Compiling */

typedef struct Compiler {
    const Type *row; /* The STRUCT that stands for the columns, if they are wrapped. */
    const bool *needed;
    int visits;
    Arena *arena;
    Error *err;
} Compiler;

/* `type` is NULL for a value that is to be stepped over. */
static Status compile(Compiler *compiler, const AvroNode *node, const Type *type, bool is_kept,
                      Step *step);

static FieldRange shared_range(TypeKind a, TypeKind b)
{
    FieldRange range = field_range(a);
    return range.maximum < field_range(b).maximum ? range : field_range(b);
}

static ShortCut choose_integer_short_cut(const AvroNode *node, TypeKind kind, FieldRange *range)
{
    bool is_time = kind != TYPE_INT && kind != TYPE_BIGINT;
    if (!field_is_integer(kind) ||
        (is_time && node->time != NULL && (node->time->meaning != kind || node->time->ticks != 1)))
        return SHORT_CUT_NONE;
    *range = shared_range(kind, avro_scalar_type(node)->kind);
    return SHORT_CUT_INTEGER;
}

static ShortCut choose_decimal_short_cut(const AvroNode *node, const Type *type, FieldRange *range)
{
    if (type->kind != TYPE_DECIMAL || type->scale != node->decimal->scale)
        return SHORT_CUT_NONE;
    int64_t limit = 1;
    for (int i = 0; i < type->precision && i < SMALL_DECIMAL_DIGITS; i++)
        limit *= 10;
    *range = (FieldRange){1 - limit, limit - 1};
    return SHORT_CUT_DECIMAL;
}

static ShortCut choose_short_cut(const AvroNode *node, const Type *type, FieldRange *range)
{
    if (node->kind == AVRO_BYTES || node->kind == AVRO_STRING) {
        if (type == NULL ||
            (type->kind == TYPE_BYTES && node->kind == AVRO_BYTES && node->decimal == NULL))
            return SHORT_CUT_BYTES;
        if (node->decimal != NULL)
            return choose_decimal_short_cut(node, type, range);
        return type->kind == TYPE_STRING ? SHORT_CUT_STRING : SHORT_CUT_NONE;
    }
    const Type *written = avro_scalar_type(node);
    if (written == NULL)
        return SHORT_CUT_NONE;
    TypeKind kind = type != NULL ? type->kind : written->kind;
    if (node->kind == AVRO_INT || node->kind == AVRO_LONG)
        return choose_integer_short_cut(node, kind, range);
    static const ShortCut by_kind[AVRO_UNION] = {
        [AVRO_BOOLEAN] = SHORT_CUT_BOOLEAN,
        [AVRO_FLOAT] = SHORT_CUT_FLOAT,
        [AVRO_DOUBLE] = SHORT_CUT_DOUBLE,
        [AVRO_ENUM] = SHORT_CUT_ENUM,
    };
    return kind == written->kind ? by_kind[node->kind] : SHORT_CUT_NONE;
}

static Step *add_parts(Compiler *compiler, size_t count, Action action, Step *step)
{
    Step *parts = ARENA_ARRAY(compiler->arena, Step, count);
    step->parts = parts;
    step->action = action;
    return parts;
}

/* Gives each field or branch the slot of its partner in the STRUCT. */
static Status compile_fields(Compiler *compiler, const AvroNode *node, Action action, Step *step)
{
    const int *partners = avro_match_fields(node, step->type, compiler->arena);
    bool is_row = step->type == compiler->row;
    Step *parts = add_parts(compiler, node->field_count, action, step);
    for (size_t i = 0; i < node->field_count; i++) {
        int slot = partners[i];
        const TypeField *partner = slot >= 0 ? &step->type->fields[slot] : NULL;
        bool is_kept = step->is_kept && partner != NULL &&
                       (!is_row || compiler->needed == NULL || compiler->needed[slot]);
        TRY(compile(compiler, node->fields[i].node, partner != NULL ? partner->type : NULL, is_kept,
                    &parts[i]));
        parts[i].slot = is_kept ? slot : NO_SLOT;
        parts[i].noun = is_row && partner != NULL ? "column" : "field";
        parts[i].name = partner != NULL ? partner->name : node->fields[i].name;
    }
    return STATUS_OK;
}

/* A STRUCT with fields that are named after the branches takes each branch in its own field. Any
 * other type takes whichever branch comes. */
static Status compile_union(Compiler *compiler, Step *step)
{
    const AvroNode *node = step->node;
    if (avro_struct_holds_branches(node, step->type, compiler->arena))
        return compile_fields(compiler, node, ACTION_UNION_AS_STRUCT, step);
    Step *parts = add_parts(compiler, node->field_count, ACTION_UNION, step);
    for (size_t i = 0; i < node->field_count; i++)
        TRY(compile(compiler, node->fields[i].node, step->type, step->is_kept, &parts[i]));
    return STATUS_OK;
}

static Status compile_action(Compiler *compiler, Step *step)
{
    const AvroNode *node = step->node;
    const Type *type = step->type;
    if (node->kind == AVRO_UNION)
        return compile_union(compiler, step);
    const AvroNode *as_union = avro_as_lone_branch(node, type, compiler->arena);
    if (as_union != NULL)
        return compile_fields(compiler, as_union, ACTION_LONE_BRANCH, step);
    if (type->kind == TYPE_STRUCT && node->kind == AVRO_RECORD)
        return compile_fields(compiler, node, ACTION_RECORD, step);
    if (type->kind == TYPE_ARRAY && node->kind == AVRO_ARRAY)
        return compile(compiler, node->element, type->element, step->is_kept,
                       add_parts(compiler, 1, ACTION_ARRAY, step));
    if (type->kind == TYPE_MAP && (node->kind == AVRO_MAP || avro_is_entry_array(node))) {
        Step *parts = add_parts(compiler, 2, ACTION_MAP, step);
        TRY(compile(compiler, avro_map_key(node), type->key, step->is_kept, &parts[0]));
        return compile(compiler, avro_map_value(node), type->element, step->is_kept, &parts[1]);
    }
    step->action = avro_scalar_type(node) != NULL ? ACTION_SCALAR : ACTION_REFUSE;
    return STATUS_OK;
}

static Status compile(Compiler *compiler, const AvroNode *node, const Type *type, bool is_kept,
                      Step *step)
{
    if (++compiler->visits > SCHEMA_VISITS_MAX)
        return schema_refuse_size(compiler->err);
    *step = (Step){.action = ACTION_SKIP, .is_kept = is_kept, .node = node, .type = type};
    const AvroNode *inner = avro_without_null(node);
    step->short_cut = choose_short_cut(inner, type, &step->range);
    step->is_nullable = inner != node;
    step->null_tag = avro_null_branch(node) == 0 ? 0 : 2;
    step->value_tag = (char)(2 - step->null_tag);
    if (step->short_cut == SHORT_CUT_ENUM) {
        step->range = (FieldRange){0, (int64_t)inner->symbol_count - 1};
        step->symbols = inner->symbols;
    }
    if (type == NULL || node->kind == AVRO_NULL)
        return STATUS_OK;
    return compile_action(compiler, step);
}

/* Short cuts. Each returns what follows the value, or NULL to leave it to the general way. */

INLINE const char *take_sized(const char *at, const char *end, Bytes *bytes)
{
    int64_t length;
    at = avro_take_long(at, end, &length);
    if (at == NULL || (uint64_t)length > (uint64_t)(end - at))
        return NULL;
    *bytes = (Bytes){at, (size_t)length};
    return at + length;
}

/* Reads whole words, past the text if the payload goes on. */
INLINE bool is_ascii(Bytes text, const char *end)
{
    const char *at = text.data;
    size_t left = text.length;
    uint64_t seen = 0;
    uint64_t word;
    for (; left >= sizeof word; left -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        seen |= word;
    }
    if ((size_t)(end - at) >= sizeof word) {
        memcpy(&word, at, sizeof word);
        seen |= le64toh(word) & ((UINT64_C(1) << (8 * left)) - 1);
    } else {
        for (size_t i = 0; i < left; i++)
            seen |= (uint8_t)at[i];
    }
    return (seen & UINT64_C(0x8080808080808080)) == 0;
}

INLINE bool is_in(FieldRange range, int64_t number)
{
    return number >= range.minimum && number <= range.maximum;
}

INLINE const char *take_short_cut(const Step *step, const char *at, const char *end, Value *value)
{
    if (step->is_nullable) {
        if (at == end)
            return NULL;
        if (*at != step->value_tag) {
            *value = VALUE_NULL;
            return *at == step->null_tag ? at + 1 : NULL;
        }
        at++;
    }
    int64_t number;
    Bytes bytes;
    switch (step->short_cut) {
    case SHORT_CUT_INTEGER:
        at = avro_take_long(at, end, &number);
        if (at == NULL || !is_in(step->range, number))
            return NULL;
        *value = value_integer(number);
        return at;
    case SHORT_CUT_STRING:
        at = take_sized(at, end, &bytes);
        if (at == NULL || !(is_ascii(bytes, end) || utf8_is_valid(bytes)))
            return NULL;
        *value = value_from_bytes(bytes);
        return at;
    case SHORT_CUT_BYTES:
        at = take_sized(at, end, &bytes);
        if (at != NULL)
            *value = value_from_bytes(bytes);
        return at;
    case SHORT_CUT_DOUBLE:
        if ((size_t)(end - at) < sizeof(double))
            return NULL;
        *value = value_double(avro_load_double(at));
        return at + sizeof(double);
    case SHORT_CUT_FLOAT:
        if ((size_t)(end - at) < sizeof(float))
            return NULL;
        *value = value_double(avro_load_float(at));
        return at + sizeof(float);
    case SHORT_CUT_BOOLEAN:
        if (at == end || (uint8_t)*at > 1)
            return NULL;
        *value = value_boolean(*at != 0);
        return at + 1;
    case SHORT_CUT_ENUM:
        at = avro_take_long(at, end, &number);
        if (at == NULL || !is_in(step->range, number))
            return NULL;
        *value = value_from_bytes(step->symbols[number]);
        return at;
    case SHORT_CUT_DECIMAL:
        at = take_sized(at, end, &bytes);
        if (at == NULL || bytes.length == 0 || bytes.length > sizeof number)
            return NULL;
        *value = value_integer(connect_load_small_decimal(bytes));
        return is_in(step->range, value->integer) ? at : NULL;
    default:
        return NULL;
    }
}

/* The general way */

typedef struct Reading {
    AvroReader reader;
    Arena *scratch;
} Reading;

static Status read_in_full(Reading *reading, const Step *step, Value *value);

static Status read_value(Reading *reading, const Step *step, Value *value)
{
    const char *stop = take_short_cut(step, reading->reader.at, reading->reader.end, value);
    if (stop == NULL)
        return read_in_full(reading, step, value);
    reading->reader.at = stop;
    return STATUS_OK;
}

/* The hot loop. Its position is in `at`, and reaches the reader only when that is called. */
static Status read_fields(Reading *reading, const Step *steps, size_t count, Value *values)
{
    const char *at = reading->reader.at;
    const char *const end = reading->reader.end;
    Value unkept;
    for (const Step *step = steps; step < steps + count; step++) {
        Value *value = step->slot != NO_SLOT ? &values[step->slot] : &unkept;
        const char *stop = take_short_cut(step, at, end, value);
        if (__builtin_expect(stop == NULL, false)) {
            reading->reader.at = at;
            if (read_in_full(reading, step, value) != STATUS_OK)
                return schema_wrap_place(reading->reader.err, step->noun, step->name);
            stop = reading->reader.at;
        }
        at = stop;
    }
    reading->reader.at = at;
    return STATUS_OK;
}

static Status read_struct(Reading *reading, const Step *step, const Step *parts, size_t part_count,
                          Value *value)
{
    size_t count = step->is_kept ? step->type->field_count : 0;
    Value *fields =
        memset(arena_allocate(reading->scratch, count * sizeof *fields), 0, count * sizeof *fields);
    *value = value_from_items(fields, count);
    return read_fields(reading, parts, part_count, fields);
}

static Status read_union(Reading *reading, const Step *step, Value *value)
{
    size_t index;
    TRY(avro_read_branch(&reading->reader, step->node, &index));
    const Step *branch = &step->parts[index];
    if (step->action == ACTION_UNION || branch->node->kind == AVRO_NULL)
        return read_in_full(reading, branch, value);
    return read_struct(reading, step, branch, 1, value);
}

/* An array's element, or a map's key and value. */
INLINE Status read_item(Reading *reading, const Step *step, size_t index, Value *item)
{
    if (read_value(reading, &step->parts[0], &item[0]) == STATUS_OK &&
        (step->action == ACTION_ARRAY ||
         read_value(reading, &step->parts[1], &item[1]) == STATUS_OK))
        return STATUS_OK;
    return error_wrap(reading->reader.err, "%s %zu",
                      step->action == ACTION_ARRAY ? "element" : "entry", index + 1);
}

static Status read_collection(Reading *reading, const Step *step, Value *value)
{
    const size_t width = step->action == ACTION_MAP ? 2 : 1;
    Value unkept[2];
    Value *items = NULL;
    size_t count = 0;
    size_t capacity = 0;
    AvroBlock block = {0};
    do {
        TRY(avro_read_block(&reading->reader, step->node, &block));
        if (step->is_kept && count + block.count > capacity) {
            capacity = 2 * count + block.count;
            Value *grown = arena_allocate(reading->scratch, capacity * width * sizeof *grown);
            items = count > 0 ? memcpy(grown, items, count * width * sizeof *grown) : grown;
        }
        for (size_t i = 0; i < block.count; i++, count++)
            TRY(read_item(reading, step, count, items != NULL ? &items[count * width] : unkept));
    } while (block.count > 0);
    if (items == NULL)
        count = 0;
    else if (step->action == ACTION_MAP)
        count = map_drop_repeated_keys(items, count, reading->scratch);
    *value = value_from_items(items, count);
    return STATUS_OK;
}

static Status read_in_full(Reading *reading, const Step *step, Value *value)
{
    AvroReader *reader = &reading->reader;
    switch (step->action) {
    case ACTION_SKIP:
        *value = VALUE_NULL;
        return avro_skip(reader, step->node);
    case ACTION_SCALAR:
        TRY(avro_read_scalar(reader, step->node, value));
        return avro_convert_read(step->node, *value, step->type, reading->scratch, value,
                                 reader->err);
    case ACTION_RECORD:
        return read_struct(reading, step, step->parts, step->node->field_count, value);
    case ACTION_LONE_BRANCH:
        return read_struct(reading, step, step->parts, 1, value);
    case ACTION_ARRAY:
    case ACTION_MAP:
        return read_collection(reading, step, value);
    case ACTION_UNION:
    case ACTION_UNION_AS_STRUCT:
        return read_union(reading, step, value);
    default:
        return error_set(reader->err, ERROR_RECORD, "cannot read an Avro %s as %s",
                         avro_node_name(step->node),
                         schema_excerpt(type_text(reading->scratch, step->type)).text);
    }
}

/* Payloads */

static Status decode_record(Codec *codec, Bytes bytes, Arena *scratch, Value *columns,
                            bool *is_null, Error *err)
{
    const Decoder *decoder = (Decoder *)codec;
    Reading reading = {avro_reader(bytes, err), scratch};
    *is_null = false;
    memset(columns, 0, decoder->column_count * sizeof *columns);
    TRY(read_fields(&reading, decoder->root.parts, decoder->root.node->field_count, columns));
    return reading.reader.at == reading.reader.end ? STATUS_OK : avro_finish(&reading.reader);
}

static Status decode_union(Codec *codec, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                           Error *err)
{
    const Decoder *decoder = (Decoder *)codec;
    Reading reading = {avro_reader(bytes, err), scratch};
    Value row;
    TRY(read_in_full(&reading, &decoder->root, &row));
    *is_null = !row.present;
    for (size_t i = 0; i < decoder->column_count; i++)
        columns[i] = row.present ? row.items[i] : VALUE_NULL;
    return avro_finish(&reading.reader);
}

static Status read_unwrapped(Reading *reading, const Step *root, Value *column)
{
    if (root->node->kind != AVRO_BYTES)
        return read_value(reading, root, column);
    TRY(avro_read_bare_bytes(&reading->reader, root->node, column));
    return avro_convert_read(root->node, *column, root->type, reading->scratch, column,
                             reading->reader.err);
}

static Status decode_unwrapped(Codec *codec, Bytes bytes, Arena *scratch, Value *column,
                               bool *is_null, Error *err)
{
    const Step *root = &((Decoder *)codec)->root;
    Reading reading = {avro_reader(bytes, err), scratch};
    if (read_unwrapped(&reading, root, column) != STATUS_OK)
        return schema_wrap_place(err, "column", root->name);
    *is_null = !column->present;
    if (!root->is_kept)
        *column = VALUE_NULL;
    return avro_finish(&reading.reader);
}

Status avro_compile_decoder(const AvroNode *writer, bool unwrapped, Schema columns,
                            const bool *needed, Arena *arena, Codec **codec, Error *err)
{
    if (!unwrapped && writer->kind != AVRO_RECORD && writer->kind != AVRO_UNION)
        return schema_refuse_unwrapped(avro_node_name(writer), err);
    const Type *type = schema_payload_type(columns, unwrapped, arena);
    Compiler compiler = {unwrapped ? NULL : type, needed, .arena = arena, .err = err};
    Decoder *decoder = ARENA_NEW(arena, Decoder);
    TRY(compile(&compiler, writer, type, !unwrapped || needed == NULL || needed[0],
                &decoder->root));
    decoder->root.name = columns.columns[0].name;
    decoder->column_count = columns.count;
    if (unwrapped)
        decoder->base.decode = decode_unwrapped;
    else
        decoder->base.decode = decoder->root.action == ACTION_RECORD ? decode_record : decode_union;
    *codec = &decoder->base;
    return STATUS_OK;
}
