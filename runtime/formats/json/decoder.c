#include "runtime/formats/json/decoder.h"

#include <unicode/uchar.h>

#include "base/check.h"
#include "base/utf8.h"
#include "base/vector.h"
#include "runtime/formats/field.h"
#include "runtime/formats/json/normalize.h"
#include "runtime/formats/json/quick.h"
#include "runtime/formats/json/scanner.h"
#include "runtime/formats/map_entries.h"
#include "runtime/formats/recognize.h"

enum {
    GUESS_MAX_BYTES = 48,
    GUESS_SHORT_BYTES = 16, /* A guess this short is compared as two words. */
    UNDECLARED_GUESSES = 32,
    KNOWN_GUESS_BITS = 6,
};

typedef enum ShortCut {
    SHORT_CUT_NONE,
    SHORT_CUT_INTEGER,
    SHORT_CUT_UNNEEDED_BIGINT, /* It is only checked. */
    SHORT_CUT_STRING,
    SHORT_CUT_DOUBLE,
    SHORT_CUT_BOOLEAN,
} ShortCut;

typedef struct Shape Shape;
typedef struct Field Field;

/* How to read values of one type. */
typedef struct Node {
    ShortCut short_cut;
    FieldRange range;
    const Type *type;
    struct Node *element; /* ARRAY and MAP */
    Shape *shape;         /* STRUCT */
} Node;

/* What came between two values the last time, such as `, "price": `. Records of one topic mostly
 * look alike, and where the same bytes come again they need neither scanning nor a look-up. */
typedef struct Guess {
    char text[GUESS_MAX_BYTES];
    uint64_t masks[2]; /* Which bytes of the first two words count. */
    size_t length;     /* 0 until something is learnt. */
    Field *field;      /* NULL for a member that is not declared. */
    bool is_exact;     /* The name had the declared letter case. */
} Guess;

struct Field {
    Node node;
    size_t index;
    uint64_t last_seen; /* The last object that had it, plus 1 if it spelt the name exactly. */
    Guess next;
    Bytes name;
};

/* How to read objects into the fields of a STRUCT, or into columns. */
struct Shape {
    const char *noun; /* "field" or "column" */
    Field *fields;
    size_t field_count;
    Field **by_name; /* Open addressing, by a hash that ignores case. */
    size_t by_name_mask;
    uint64_t object;            /* Numbers the objects that are read: 2, 4, 6 and so on. */
    uint64_t last_with_repeats; /* The last object that named a field twice. */
    Guess first;
    Guess after_undeclared[UNDECLARED_GUESSES];
    /* For members that come in any order: the guesses that were learnt lately, by a hash of their
     * first word. One that starts with a quote is right only for an object's first member. */
    Guess known[1 << KNOWN_GUESS_BITS];
};

struct JsonDecoder {
    Shape *shape;
    bool unwrapped;
    VECTOR(size_t) unneeded;
};

typedef struct Reading {
    JsonScanner scanner;
    const char *start;
    Arena *scratch;
    Error *err;
} Reading;

/* Takes a character off the front of valid text, and returns it in upper case. */
static inline uint32_t take_folded(Bytes *text)
{
    uint32_t character = (uint8_t)text->data[0];
    if (character < 0x80) {
        *text = bytes_after(*text, 1);
        return character >= 'a' && character <= 'z' ? character - 'a' + 'A' : character;
    }
    size_t length = utf8_decode(*text, &character);
    CHECK(length > 0);
    *text = bytes_after(*text, length);
    return (uint32_t)u_toupper((UChar32)character);
}

/* The last step spreads names that differ only in a final number, such as C1 to C1000. */
static size_t hash_ignoring_case(Bytes name)
{
    uint64_t hash = 0;
    while (name.length > 0)
        hash = hash * 131 + take_folded(&name);
    return (size_t)(hash * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static bool equal_ignoring_case(Bytes a, Bytes b)
{
    while (a.length > 0 && b.length > 0) {
        if (take_folded(&a) != take_folded(&b))
            return false;
    }
    return a.length == b.length;
}

/* A power of two that leaves a hash table at least half empty. */
static size_t table_size_for(size_t count)
{
    size_t size = 2;
    while (size < 2 * count)
        size *= 2;
    return size;
}

static Shape *shape_new(const char *noun, size_t field_count, Arena *arena)
{
    Shape *shape = ARENA_NEW(arena, Shape);
    shape->noun = noun;
    shape->fields = ARENA_ARRAY(arena, Field, field_count);
    shape->by_name_mask = table_size_for(field_count) - 1;
    shape->by_name = ARENA_ARRAY(arena, Field *, shape->by_name_mask + 1);
    return shape;
}

static Node compile_node(const Type *type, Arena *arena);

static void shape_add(Shape *shape, const char *name, const Type *type, Arena *arena)
{
    Field *field = &shape->fields[shape->field_count];
    field->node = compile_node(type, arena);
    field->index = shape->field_count++;
    field->name = bytes_of(name);
    size_t slot = hash_ignoring_case(field->name) & shape->by_name_mask;
    while (shape->by_name[slot] != NULL)
        slot = (slot + 1) & shape->by_name_mask;
    shape->by_name[slot] = field;
}

static Field *shape_find(const Shape *shape, Bytes name, bool *is_exact)
{
    Field *found = NULL;
    *is_exact = false;
    size_t slot = hash_ignoring_case(name) & shape->by_name_mask;
    for (; shape->by_name[slot] != NULL && !*is_exact; slot = (slot + 1) & shape->by_name_mask) {
        Field *field = shape->by_name[slot];
        *is_exact = bytes_equal(field->name, name);
        if (*is_exact || (found == NULL && equal_ignoring_case(field->name, name)))
            found = field;
    }
    return found;
}

static Node compile_node(const Type *type, Arena *arena)
{
    Node node = {.type = type};
    if (field_is_integer(type->kind)) {
        node.short_cut = SHORT_CUT_INTEGER;
        node.range = field_range(type->kind);
    } else if (type->kind == TYPE_STRING) {
        node.short_cut = SHORT_CUT_STRING;
    } else if (type->kind == TYPE_DOUBLE) {
        node.short_cut = SHORT_CUT_DOUBLE;
    } else if (type->kind == TYPE_BOOLEAN) {
        node.short_cut = SHORT_CUT_BOOLEAN;
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_MAP) {
        node.element = ARENA_NEW(arena, Node);
        *node.element = compile_node(type->element, arena);
    } else if (type->kind == TYPE_STRUCT) {
        node.shape = shape_new("field", type->field_count, arena);
        for (size_t i = 0; i < type->field_count; i++)
            shape_add(node.shape, type->fields[i].name, type->fields[i].type, arena);
    }
    return node;
}

JsonDecoder *json_decoder_new(Schema columns, bool unwrapped, const bool *needed, Arena *arena)
{
    JsonDecoder *decoder = ARENA_NEW(arena, JsonDecoder);
    decoder->shape = shape_new("column", columns.count, arena);
    decoder->unwrapped = unwrapped;
    for (size_t i = 0; i < columns.count; i++) {
        shape_add(decoder->shape, columns.columns[i].name, columns.columns[i].type, arena);
        if (needed == NULL || needed[i])
            continue;
        VECTOR_PUSH_IN(arena, &decoder->unneeded, i);
        if (columns.columns[i].type->kind == TYPE_BIGINT && !unwrapped)
            decoder->shape->fields[i].node.short_cut = SHORT_CUT_UNNEEDED_BIGINT;
    }
    return decoder;
}

static Status syntax_error(const Reading *reading)
{
    const JsonScanner *scanner = &reading->scanner;
    Bytes record = {reading->start, (size_t)(scanner->end - reading->start)};
    TRY(recognize_refuse_other_than_text(record, "JSON", reading->err));
    if (scanner->at == scanner->end)
        return error_set(reading->err, ERROR_RECORD, "invalid JSON: %s", scanner->problem);
    Bytes rest = {scanner->at, (size_t)(scanner->end - scanner->at)};
    return error_set(reading->err, ERROR_RECORD, "invalid JSON at byte %td: %s, found %s",
                     scanner->at - reading->start + 1, scanner->problem, utf8_excerpt(rest).text);
}

/* For the end of a loop over elements or members. */
static Status check_syntax(const Reading *reading)
{
    return reading->scanner.problem == NULL ? STATUS_OK : syntax_error(reading);
}

static Status read_name(Reading *reading, JsonToken token, Bytes *name)
{
    if (json_token_string(token, reading->scratch, name))
        return STATUS_OK;
    return error_set(reading->err, ERROR_RECORD, "the name %s is not valid Unicode",
                     utf8_excerpt(token.text).text);
}

static bool convert_to_string(JsonToken token, Arena *scratch, Value *value)
{
    Bytes text = token.text;
    if (token.kind == JSON_STRING && !json_token_string(token, scratch, &text))
        return false;
    if ((token.kind == JSON_ARRAY || token.kind == JSON_OBJECT) &&
        !json_normalize(token, scratch, &text))
        return false;
    *value = value_from_bytes(text);
    return true;
}

static bool convert_token(JsonToken token, const Type *type, Arena *scratch, Value *value)
{
    *value = VALUE_NULL;
    if (token.kind == JSON_NULL)
        return true;
    if (type->kind == TYPE_STRING)
        return convert_to_string(token, scratch, value);
    Bytes text = token.text;
    if (type->kind == TYPE_NULL) {
        *value = value_from_bytes(text);
        return true;
    }
    switch (token.kind) {
    case JSON_BOOLEAN:
        return type->kind == TYPE_BOOLEAN && field_parse(text, type, scratch, value);
    case JSON_NUMBER:
        return type->kind != TYPE_BYTES && field_parse(text, type, scratch, value);
    case JSON_STRING:
        return type->kind != TYPE_BOOLEAN && json_token_string(token, scratch, &text) &&
               field_parse_written(text, type, scratch, value);
    default:
        return false;
    }
}

JSON_QUICK const char *take_short_cut(const Node *node, const char *at, const char *end,
                                      Value *value)
{
    if (at == end)
        return NULL;
    if (node->short_cut == SHORT_CUT_INTEGER)
        return json_quick_integer(at, end, node->range, value);
    if (node->short_cut == SHORT_CUT_STRING)
        return json_quick_string(at, end, value);
    if (node->short_cut == SHORT_CUT_UNNEEDED_BIGINT)
        return json_quick_skip_bigint(at, end);
    if (node->short_cut == SHORT_CUT_DOUBLE)
        return json_quick_double(at, end, value);
    return node->short_cut == SHORT_CUT_BOOLEAN ? json_quick_boolean(at, end, value) : NULL;
}

static Status read_in_full(Reading *reading, const Node *node, Value *value);

static Status read_value(Reading *reading, const Node *node, Value *value)
{
    json_scan_peek(&reading->scanner);
    const char *stop = take_short_cut(node, reading->scanner.at, reading->scanner.end, value);
    if (stop == NULL)
        return read_in_full(reading, node, value);
    reading->scanner.at = stop;
    return STATUS_OK;
}

static Status read_array(Reading *reading, const Node *node, Value *value)
{
    VECTOR(Value) items = {0};
    while (json_scan_element(&reading->scanner, items.count == 0)) {
        VECTOR_PUSH_IN(reading->scratch, &items, VALUE_NULL);
        if (read_value(reading, node->element, &items.items[items.count - 1]) != STATUS_OK)
            return error_wrap(reading->err, "element %zu", items.count);
    }
    *value = value_from_items(items.items, items.count);
    return check_syntax(reading);
}

static Status read_map(Reading *reading, const Node *node, Value *value)
{
    VECTOR(Value) items = {0};
    for (JsonToken name; json_scan_member(&reading->scanner, items.count == 0, &name);) {
        Bytes key;
        TRY(read_name(reading, name, &key));
        VECTOR_PUSH_IN(reading->scratch, &items, value_from_bytes(key));
        VECTOR_PUSH_IN(reading->scratch, &items, VALUE_NULL);
        if (read_value(reading, node->element, &items.items[items.count - 1]) != STATUS_OK)
            return error_wrap(reading->err, "entry %s", utf8_excerpt(name.text).text);
    }
    size_t entry_count = map_drop_repeated_keys(items.items, items.count / 2, reading->scratch);
    *value = value_from_items(items.items, entry_count);
    return check_syntax(reading);
}

JSON_QUICK bool guess_is_right(const Guess *guess, const char *at, const char *end)
{
    size_t available = (size_t)(end - at);
    if (guess->length == 0 || guess->length > available)
        return false;
    if (guess->length > GUESS_SHORT_BYTES || available < GUESS_SHORT_BYTES)
        return memcmp(at, guess->text, guess->length) == 0;
    return (((json_load_word(at) ^ json_load_word(guess->text)) & guess->masks[0]) |
            ((json_load_word(at + 8) ^ json_load_word(guess->text + 8)) & guess->masks[1])) == 0;
}

static uint64_t mask_of_first_bytes(size_t count)
{
    return count >= 8 ? UINT64_MAX : (UINT64_C(1) << (8 * count)) - 1;
}

static Status scan_member(Reading *reading, Shape *shape, Guess *guess, bool *has_member)
{
    const char *start = reading->scanner.at;
    JsonToken token;
    *has_member = json_scan_member(&reading->scanner, guess == &shape->first, &token);
    if (!*has_member)
        return check_syntax(reading);
    Bytes name;
    TRY(read_name(reading, token, &name));
    guess->field = shape_find(shape, name, &guess->is_exact);
    size_t length = (size_t)(reading->scanner.at - start);
    guess->length = length <= GUESS_MAX_BYTES ? length : 0;
    memcpy(guess->text, start, guess->length);
    guess->masks[0] = mask_of_first_bytes(length);
    guess->masks[1] = mask_of_first_bytes(length > 8 ? length - 8 : 0);
    return STATUS_OK;
}

/* Moves to the next member's value, and makes `guess` describe that member. */
static Status learn_member(Reading *reading, Shape *shape, Guess *guess, bool *has_member)
{
    JsonScanner *scanner = &reading->scanner;
    bool is_usual = scanner->end - scanner->at >= (ptrdiff_t)sizeof(uint64_t) &&
                    *scanner->at == (guess == &shape->first ? '"' : ',');
    if (!is_usual)
        return scan_member(reading, shape, guess, has_member);
    Guess *known = &shape->known[json_load_word(scanner->at) * UINT64_C(0x9E3779B97F4A7C15) >>
                                 (64 - KNOWN_GUESS_BITS)];
    *has_member = guess_is_right(known, scanner->at, scanner->end);
    if (*has_member) {
        *guess = *known;
        scanner->at += known->length;
        return STATUS_OK;
    }
    TRY(scan_member(reading, shape, guess, has_member));
    if (*has_member)
        *known = *guess;
    return STATUS_OK;
}

/* What an object gives for one field. */
typedef struct Candidates {
    bool has_exact;
    JsonToken name;
    JsonToken value;
    JsonToken rival_name; /* Another spelling with another value. Its text is absent if none. */
    JsonToken rival_value;
} Candidates;

static void note_candidate(Candidates *candidates, JsonToken name, JsonToken value, bool is_exact)
{
    candidates->has_exact |= is_exact;
    if (candidates->name.text.data != NULL && !bytes_equal(candidates->name.text, name.text) &&
        !bytes_equal(candidates->value.text, value.text)) {
        candidates->rival_name = name;
        candidates->rival_value = value;
    } else if (candidates->rival_name.text.data == NULL) {
        candidates->name = name;
        candidates->value = value;
    }
}

/* Reads a sound object again, from just inside its brace. {"id": 1, "Id": 2} does not say what ID
 * is. */
static Status refuse_ambiguous_members(Reading *reading, const Shape *shape, const char *start)
{
    Candidates *all = ARENA_ARRAY(reading->scratch, Candidates, shape->field_count);
    JsonScanner scanner = {.at = start, .end = reading->scanner.end};
    JsonToken token;
    for (bool is_first = true; json_scan_member(&scanner, is_first, &token); is_first = false) {
        Bytes name;
        JsonToken value;
        CHECK(json_token_string(token, reading->scratch, &name) &&
              json_scan_value(&scanner, &value));
        bool is_exact;
        const Field *field = shape_find(shape, name, &is_exact);
        if (field != NULL)
            note_candidate(&all[field->index], token, value, is_exact);
    }
    for (size_t i = 0; i < shape->field_count; i++) {
        if (all[i].has_exact || all[i].rival_name.text.data == NULL)
            continue;
        return error_set(
            reading->err, ERROR_RECORD, "%s %s: the value is ambiguous, as %s is %s but %s is %s",
            shape->noun, shape->fields[i].name.data, utf8_excerpt(all[i].name.text).text,
            utf8_excerpt(all[i].value.text).text, utf8_excerpt(all[i].rival_name.text).text,
            utf8_excerpt(all[i].rival_value.text).text);
    }
    return STATUS_OK;
}

/* Whether to pass over a member for a field that the object has given already. */
static bool is_outranked(Shape *shape, const Guess *guess)
{
    shape->last_with_repeats = shape->object;
    return guess->field->last_seen > shape->object && !guess->is_exact;
}

/* The hot loop. Its position is in `at`, and reaches the scanner only when that is called. */
static Status read_members(Reading *reading, Shape *shape, Value *values)
{
    JsonScanner *scanner = &reading->scanner;
    const char *at = scanner->at;
    const char *const end = scanner->end;
    const uint64_t object = shape->object += 2;
    size_t undeclared_count = 0;
    memset(values, 0, shape->field_count * sizeof *values);
    for (Guess *guess = &shape->first; at == end || *at != '}';) {
        if (__builtin_expect(guess_is_right(guess, at, end), true)) {
            at += guess->length;
        } else {
            bool has_member;
            scanner->at = at;
            TRY(learn_member(reading, shape, guess, &has_member));
            if (!has_member)
                return STATUS_OK;
            at = scanner->at;
        }

        Field *field = guess->field;
        if (field == NULL ||
            (__builtin_expect(field->last_seen >= object, false) && is_outranked(shape, guess))) {
            JsonToken skipped;
            scanner->at = at;
            if (!json_scan_value(scanner, &skipped))
                return syntax_error(reading);
            at = scanner->at;
            guess = &shape->after_undeclared[undeclared_count++ % UNDECLARED_GUESSES];
            continue;
        }

        field->last_seen = object + guess->is_exact;
        const char *stop = take_short_cut(&field->node, at, end, &values[field->index]);
        if (__builtin_expect(stop == NULL, false)) {
            scanner->at = at;
            if (read_in_full(reading, &field->node, &values[field->index]) != STATUS_OK)
                return error_wrap(reading->err, "%s %s", shape->noun, field->name.data);
            stop = scanner->at;
        }
        at = stop;
        guess = &field->next;
    }
    scanner->at = at + 1;
    scanner->depth--;
    return STATUS_OK;
}

static inline Status read_object(Reading *reading, Shape *shape, Value *values)
{
    const char *start = reading->scanner.at;
    TRY(read_members(reading, shape, values));
    if (__builtin_expect(shape->last_with_repeats == shape->object, false))
        return refuse_ambiguous_members(reading, shape, start);
    return STATUS_OK;
}

static Status read_in_full(Reading *reading, const Node *node, Value *value)
{
    const Type *type = node->type;
    if (type->kind == TYPE_ARRAY && json_scan_open(&reading->scanner, '['))
        return read_array(reading, node, value);
    if (type->kind == TYPE_MAP && json_scan_open(&reading->scanner, '{'))
        return read_map(reading, node, value);
    if (type->kind == TYPE_STRUCT && json_scan_open(&reading->scanner, '{')) {
        Value *fields = arena_allocate(reading->scratch, type->field_count * sizeof *fields);
        *value = value_from_items(fields, type->field_count);
        return read_object(reading, node->shape, fields);
    }
    JsonToken token;
    if (!json_scan_value(&reading->scanner, &token))
        return syntax_error(reading);
    if (!convert_token(token, type, reading->scratch, value))
        return field_mismatch(reading->err, token.text, type);
    return STATUS_OK;
}

static Status read_unwrapped(Reading *reading, const Field *field, Value *column, bool *is_null)
{
    if (read_value(reading, &field->node, column) != STATUS_OK)
        return error_wrap(reading->err, "column %s", field->name.data);
    *is_null = !column->present;
    return STATUS_OK;
}

static Status read_wrapped(Reading *reading, Shape *shape, Value *columns, bool *is_null)
{
    *is_null = !json_scan_open(&reading->scanner, '{');
    if (!*is_null)
        return read_object(reading, shape, columns);
    JsonToken token;
    if (!json_scan_value(&reading->scanner, &token))
        return syntax_error(reading);
    if (token.kind != JSON_NULL)
        return error_set(reading->err, ERROR_RECORD, "expected a JSON object, found %s",
                         utf8_excerpt(token.text).text);
    memset(columns, 0, shape->field_count * sizeof *columns);
    return STATUS_OK;
}

Status json_decode(JsonDecoder *decoder, Bytes bytes, Arena *scratch, Value *columns, bool *is_null,
                   Error *err)
{
    Reading reading = {json_scanner(bytes), bytes.data, scratch, err};
    if (decoder->unwrapped)
        TRY(read_unwrapped(&reading, decoder->shape->fields, columns, is_null));
    else
        TRY(read_wrapped(&reading, decoder->shape, columns, is_null));
    if (reading.scanner.at != reading.scanner.end && !json_scan_finish(&reading.scanner))
        return syntax_error(&reading);
    /* Unneeded columns were read like the rest: whether a record is good must not depend on which
     * query reads it. */
    for (size_t i = 0; i < decoder->unneeded.count; i++)
        columns[decoder->unneeded.items[i]] = VALUE_NULL;
    return STATUS_OK;
}

JsonDecoder *json_decoder_of_value(const Type *type, Arena *arena)
{
    Column column = {.name = "", .type = type};
    return json_decoder_new((Schema){&column, 1}, true, NULL, arena);
}

Status json_decode_value(JsonDecoder *decoder, Bytes text, Arena *scratch, Value *value, Error *err)
{
    Reading reading = {json_scanner(text), text.data, scratch, err};
    TRY(read_value(&reading, &decoder->shape->fields->node, value));
    return json_scan_finish(&reading.scanner) ? STATUS_OK : syntax_error(&reading);
}
