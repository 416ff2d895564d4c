/* JSON inside a STRING. Numbers keep the text that they were written with. */
#include "base/text_number.h"
#include "base/vector.h"
#include "runtime/formats/json/scanner.h"
#include "runtime/formats/json/writer.h"
#include "runtime/functions/text.h"
#include "runtime/functions/value_list.h"

/* Reads the first value. As in ksqlDB, what follows it is not looked at. */
static bool scan(Bytes text, JsonToken *token)
{
    JsonScanner scanner = json_scanner(text);
    return json_scan_value(&scanner, token);
}

/* False for empty text, and for text that is not JSON, which also fails the evaluation. */
static bool parse(Value text, JsonToken *token, EvalContext *context)
{
    if (text.length == 0)
        return false;
    if (scan(value_bytes(text), token))
        return true;
    eval_fail(context, "'%s' is not JSON", utf8_excerpt(value_bytes(text)).text);
    return false;
}

/* The elements of an array, or the members of an object, that has been scanned. */
typedef struct Children {
    JsonScanner scanner;
    bool is_object;
    size_t taken;
    JsonToken name; /* Of a member. */
    JsonToken value;
} Children;

static Children children_of(JsonToken token)
{
    Children children = {json_scanner(token.text), .is_object = token.kind == JSON_OBJECT};
    json_scan_open(&children.scanner, children.is_object ? '{' : '[');
    return children;
}

static bool next_child(Children *children)
{
    JsonScanner *scanner = &children->scanner;
    bool is_first = children->taken++ == 0;
    bool has_more = children->is_object ? json_scan_member(scanner, is_first, &children->name)
                                        : json_scan_element(scanner, is_first);
    return has_more && json_scan_value(scanner, &children->value);
}

/* Half a surrogate pair has no UTF-8, so such a string stays as it was written. */
static Bytes string_text(JsonToken token, Arena *scratch)
{
    Bytes text;
    return json_token_string(token, scratch, &text) ? text : token.text;
}

static void append_compact(Buffer *out, Bytes json)
{
    bool in_string = false;
    for (size_t i = 0; i < json.length; i++) {
        size_t length = in_string && json.data[i] == '\\' ? 2 : 1;
        in_string = in_string != (json.data[i] == '"');
        if (in_string || (uint8_t)json.data[i] > ' ')
            buffer_append(out, json.data + i, length);
        i += length - 1;
    }
}

static Value compact(JsonToken token, EvalContext *context)
{
    if (token.kind != JSON_ARRAY && token.kind != JSON_OBJECT)
        return value_from_bytes(token.text);
    Buffer *out = text_begin();
    append_compact(out, token.text);
    return text_finish(out, context);
}

/* A string's own text, or any other value as JSON. */
static Value plain_text(JsonToken token, EvalContext *context)
{
    if (token.kind == JSON_STRING)
        return value_from_bytes(string_text(token, context->scratch));
    return compact(token, context);
}

/* An object's members. A name that is repeated keeps its first place and its last value. */
typedef struct Members {
    DistinctList names;
    JsonToken *values;
} Members;

static size_t child_count(JsonToken token)
{
    Children children = children_of(token);
    while (next_child(&children))
        continue;
    return children.taken - 1;
}

static Members members_of(const JsonToken *objects, size_t object_count, Arena *scratch)
{
    size_t most = 0;
    for (size_t i = 0; i < object_count; i++)
        most += child_count(objects[i]);
    Members members = {distinct_list_new(scratch, type_simple(TYPE_STRING), most),
                       ARENA_ARRAY(scratch, JsonToken, most)};
    for (size_t i = 0; i < object_count; i++) {
        for (Children children = children_of(objects[i]); next_child(&children);) {
            Value name = value_from_bytes(string_text(children.name, scratch));
            members.values[distinct_list_add(&members.names, name)] = children.value;
        }
    }
    return members;
}

/* Takes `.name`, `["name"]` or `[index]` from a path. False if it starts with none of them. */
static bool take_step(Bytes *path, Bytes *step)
{
    char opening = path->data[0];
    *path = bytes_after(*path, 1);
    if (opening == '[') {
        bool is_quoted = path->length > 0 && path->data[0] == '"';
        *path = bytes_after(*path, is_quoted);
        *step = text_take_until(path, bytes_of(is_quoted ? "\"]" : "]"));
        return path->data != NULL;
    }
    *step = (Bytes){path->data, 0};
    while (step->length < path->length && path->data[step->length] != '.' &&
           path->data[step->length] != '[')
        step->length++;
    *path = bytes_after(*path, step->length);
    return opening == '.' && step->length > 0;
}

static bool descend(JsonToken *token, Bytes step, Arena *scratch)
{
    int64_t index = -1;
    if (token->kind != JSON_OBJECT &&
        (token->kind != JSON_ARRAY || !text_integer_parse(step, 0, INT32_MAX, &index)))
        return false;
    bool found = false;
    for (Children children = children_of(*token); next_child(&children);) {
        if (children.is_object ? bytes_equal(string_text(children.name, scratch), step)
                               : children.taken == (size_t)index + 1) {
            *token = children.value;
            found = true;
        }
    }
    return found;
}

static Value extract_field(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    JsonToken token;
    if (!parse(arguments[0], &token, context))
        return VALUE_NULL;
    Bytes path = value_bytes(arguments[1]);
    bool is_sound = path.length > 0 && text_take_character(&path) == '$';
    while (is_sound && path.length > 0) {
        Bytes step;
        is_sound = take_step(&path, &step);
        if (is_sound && !descend(&token, step, context->scratch))
            return VALUE_NULL;
    }
    if (!is_sound)
        return eval_fail(context, "'%s' is no JSON path such as $.a[0].b",
                         utf8_excerpt(value_bytes(arguments[1])).text);
    return plain_text(token, context);
}

static Value is_json(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    if (!arguments[0].present || arguments[0].length == 0)
        return value_boolean(false);
    JsonScanner scanner = json_scanner(value_bytes(arguments[0]));
    JsonToken token;
    return value_boolean(json_scan_value(&scanner, &token) && json_scan_finish(&scanner));
}

static Value array_length(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    JsonToken token;
    if (!parse(arguments[0], &token, context) || token.kind != JSON_ARRAY)
        return VALUE_NULL;
    return value_integer((int64_t)child_count(token));
}

static bool token_equals(JsonToken token, const Type *type, Value value, Arena *scratch)
{
    int64_t integer;
    double real;
    if (!value.present)
        return token.kind == JSON_NULL;
    if (type->kind == TYPE_STRING)
        return token.kind == JSON_STRING &&
               bytes_equal(string_text(token, scratch), value_bytes(value));
    if (type->kind == TYPE_BOOLEAN)
        return token.kind == JSON_BOOLEAN && (token.text.data[0] == 't') == (value.integer != 0);
    if (token.kind != JSON_NUMBER)
        return false;
    if (type->kind == TYPE_DOUBLE)
        return text_double_parse(token.text, &real) && real == value.real;
    return text_integer_parse(token.text, INT64_MIN, INT64_MAX, &integer) &&
           integer == value.integer;
}

static Value array_contains(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    JsonToken token;
    if (!arguments[0].present || arguments[0].length == 0 ||
        !scan(value_bytes(arguments[0]), &token) || token.kind != JSON_ARRAY)
        return value_boolean(false);
    for (Children children = children_of(token); next_child(&children);) {
        if (token_equals(children.value, call->arguments[1]->type, arguments[1], context->scratch))
            return value_boolean(true);
    }
    return value_boolean(false);
}

static Value items(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    JsonToken token;
    if (!parse(arguments[0], &token, context) || token.kind != JSON_ARRAY)
        return VALUE_NULL;
    VECTOR(Value) found = {0};
    for (Children children = children_of(token); next_child(&children);)
        VECTOR_PUSH_IN(context->scratch, &found, compact(children.value, context));
    return value_from_items(found.items, found.count);
}

static Value keys_or_records(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    JsonToken token;
    if (!parse(arguments[0], &token, context) || token.kind != JSON_OBJECT)
        return VALUE_NULL;
    Members members = members_of(&token, 1, context->scratch);
    size_t count = members.names.count;
    if (call->result->kind == TYPE_ARRAY)
        return value_from_items(members.names.items, count);
    Value *entries = ARENA_ARRAY(context->scratch, Value, 2 * count);
    for (size_t i = 0; i < count; i++) {
        entries[2 * i] = members.names.items[i];
        entries[2 * i + 1] = plain_text(members.values[i], context);
    }
    return value_from_items(entries, count);
}

static void append_merged_objects(Buffer *out, const JsonToken *objects, size_t count,
                                  Arena *scratch)
{
    Members members = members_of(objects, count, scratch);
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < members.names.count; i++) {
        buffer_append_text(out, i > 0 ? "," : "");
        json_write_string(out, value_bytes(members.names.items[i]), JSON_STYLE_CLIENT);
        buffer_append_byte(out, ':');
        append_compact(out, members.values[i].text);
    }
    buffer_append_byte(out, '}');
}

static void append_element(Buffer *out, JsonToken element)
{
    buffer_append_text(out, out->length > 1 ? "," : "");
    append_compact(out, element.text);
}

static void append_joined_arrays(Buffer *out, const JsonToken *documents, size_t count)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < count; i++) {
        if (documents[i].kind != JSON_ARRAY) {
            append_element(out, documents[i]);
            continue;
        }
        for (Children children = children_of(documents[i]); next_child(&children);)
            append_element(out, children.value);
    }
    buffer_append_byte(out, ']');
}

static Value concatenate(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    JsonToken *documents = ARENA_ARRAY(context->scratch, JsonToken, call->argument_count);
    bool all_objects = true;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (!parse(arguments[i], &documents[i], context))
            return VALUE_NULL;
        all_objects = all_objects && documents[i].kind == JSON_OBJECT;
    }
    Buffer *out = text_begin();
    if (all_objects)
        append_merged_objects(out, documents, call->argument_count, context->scratch);
    else
        append_joined_arrays(out, documents, call->argument_count);
    return text_finish(out, context);
}

static Value to_json(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Buffer *out = text_begin();
    json_write_value(out, call->arguments[0]->type, arguments[0], JSON_STYLE_CLIENT);
    return text_finish(out, context);
}

#define OF_JSON(type, function) FUNCTION_OVERLOADS({{{"json", "STRING"}}, (type), (function)})
#define CONTAINS(type) {{"json", "STRING"}, {"value", (type)}}, "BOOLEAN", array_contains

const FunctionDef json_functions[] = {
    {
        .name = "EXTRACTJSONFIELD",
        .category = "JSON",
        .description = "The value at a path such as $.a[0].b or $[\"a.b\"]: a string's own text, "
                       "and anything else as JSON. NULL if there is none.",
        .example = {"EXTRACTJSONFIELD('{\"a\": [1, {\"b\": \"x\"}]}', '$.a[1].b')", "x"},
        .overloads =
            FUNCTION_OVERLOADS({{{"json", "STRING"}, {"path", "STRING"}}, "STRING", extract_field}),
    },
    {
        .name = "IS_JSON_STRING",
        .category = "JSON",
        .description = "Whether the text is one JSON value. FALSE for NULL.",
        .example = {"IS_JSON_STRING('[1, 2')", "false"},
        .sees_nulls = true,
        .overloads = OF_JSON("BOOLEAN", is_json),
    },
    {
        .name = "JSON_ARRAY_LENGTH",
        .category = "JSON",
        .description = "The number of elements in a JSON array, or NULL for any other value.",
        .example = {"JSON_ARRAY_LENGTH('[1, [2, 3]]')", "2"},
        .overloads = OF_JSON("INTEGER", array_length),
    },
    {
        .name = "JSON_ARRAY_CONTAINS",
        .category = "JSON",
        .description = "Whether the text is a JSON array that has this value as an element.",
        .example = {"JSON_ARRAY_CONTAINS('[1, \"2\"]', 2)", "false"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({CONTAINS("STRING")}, {CONTAINS("BIGINT")},
                                        {CONTAINS("DOUBLE")}, {CONTAINS("BOOLEAN")}),
    },
    {
        .name = "JSON_ITEMS",
        .category = "JSON",
        .description = "The elements of a JSON array, each as JSON, or NULL for any other value.",
        .example = {"JSON_ITEMS('[{\"a\": 1}, \"b\"]')", "[{\"a\":1}, \"b\"]"},
        .overloads = OF_JSON("ARRAY<STRING>", items),
    },
    {
        .name = "JSON_KEYS",
        .category = "JSON",
        .description = "The names in a JSON object, or NULL for any other value.",
        .example = {"JSON_KEYS('{\"b\": 1, \"a\": {\"c\": 2}}')", "[b, a]"},
        .overloads = OF_JSON("ARRAY<STRING>", keys_or_records),
    },
    {
        .name = "JSON_RECORDS",
        .category = "JSON",
        .description = "The members of a JSON object, as EXTRACTJSONFIELD gives them, or NULL for "
                       "any other value.",
        .example = {"JSON_RECORDS('{\"a\": [1, 2]}')", "{a=[1,2]}"},
        .overloads = OF_JSON("MAP<STRING, STRING>", keys_or_records),
    },
    {
        .name = "JSON_CONCAT",
        .category = "JSON",
        .description = "Merges objects, where the last of a name wins. Otherwise joins arrays, "
                       "taking any other value as an array of one.",
        .example = {"JSON_CONCAT('[1]', '{\"a\": 2}')", "[1,{\"a\":2}]"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"first", "STRING"}, {"rest", "STRING", .variadic = true}}, "STRING", concatenate}),
    },
    {
        .name = "TO_JSON_STRING",
        .category = "JSON",
        .description = "Any value as JSON, as the HTTP API shows it. NULL becomes the text null.",
        .example = {"TO_JSON_STRING(STRUCT(a := ARRAY[1, 2]))", "{\"A\":[1,2]}"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS({{{"value", "ANY"}}, "STRING", to_json}),
    },
    {.name = NULL},
};
