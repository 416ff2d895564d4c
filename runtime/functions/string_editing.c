/* Measuring, cutting, padding and joining text and bytes. */
#include "runtime/functions/text.h"

static Value length_of(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    size_t count = text_unit_count(value_bytes(arguments[0]), text_argument_is_string(call, 0));
    return value_integer((int64_t)count);
}

static Value substring(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    bool is_string = text_argument_is_string(call, 0);
    Bytes text = value_bytes(arguments[0]);
    int64_t position = arguments[1].integer;
    int64_t skipped =
        position < 0 ? (int64_t)text_unit_count(text, is_string) + position : position - 1;
    if (skipped > 0)
        text = bytes_after(text, text_first_units(text, (size_t)skipped, is_string).length);
    if (call->argument_count > 2) {
        int64_t count = arguments[2].integer;
        text = text_first_units(text, count > 0 ? (size_t)count : 0, is_string);
    }
    return value_from_bytes(text);
}

static Value trim(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    (void)context;
    Bytes text = value_bytes(arguments[0]);
    while (text.length > 0 && (uint8_t)text.data[0] <= ' ')
        text = bytes_after(text, 1);
    while (text.length > 0 && (uint8_t)text.data[text.length - 1] <= ' ')
        text.length--;
    return value_from_bytes(text);
}

static Value pad(const BoundCall *call, const Value *arguments, bool on_left, EvalContext *context)
{
    bool is_string = text_argument_is_string(call, 0);
    Bytes text = value_bytes(arguments[0]);
    Bytes padding = value_bytes(arguments[2]);
    if (arguments[1].integer < 0 || padding.length == 0)
        return VALUE_NULL;
    size_t wanted = (size_t)arguments[1].integer;
    size_t count = text_unit_count(text, is_string);
    if (count >= wanted)
        return value_from_bytes(text_first_units(text, wanted, is_string));

    Buffer *out = text_begin();
    if (!on_left)
        buffer_append_bytes(out, text);
    size_t padding_count = text_unit_count(padding, is_string);
    for (; count < wanted && !text_is_too_long(out); count += padding_count)
        buffer_append_bytes(out, text_first_units(padding, wanted - count, is_string));
    if (on_left)
        buffer_append_bytes(out, text);
    return text_finish(out, context);
}

static Value pad_left(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return pad(call, arguments, true, context);
}

static Value pad_right(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return pad(call, arguments, false, context);
}

static Value join_present(Bytes separator, const Value *parts, size_t count, EvalContext *context)
{
    Buffer *out = text_begin();
    bool is_first = true;
    for (size_t i = 0; i < count && !text_is_too_long(out); i++) {
        if (!parts[i].present)
            continue;
        if (!is_first)
            buffer_append_bytes(out, separator);
        buffer_append_bytes(out, value_bytes(parts[i]));
        is_first = false;
    }
    return text_finish(out, context);
}

static Value concat(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    return join_present(bytes_of(""), arguments, call->argument_count, context);
}

static Value concat_with_separator(const BoundCall *call, const Value *arguments,
                                   EvalContext *context)
{
    if (!arguments[0].present)
        return VALUE_NULL;
    return join_present(value_bytes(arguments[0]), arguments + 1, call->argument_count - 1,
                        context);
}

/* As in Java, an empty `old` is found before each character and at the end. */
static Value replace(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Bytes rest = value_bytes(arguments[0]);
    Bytes old = value_bytes(arguments[1]);
    Buffer *out = text_begin();
    while (!text_is_too_long(out)) {
        buffer_append_bytes(out, text_take_until(&rest, old));
        if (rest.data == NULL)
            break;
        buffer_append_bytes(out, value_bytes(arguments[2]));
        if (old.length == 0 && rest.length == 0)
            break;
        if (old.length == 0)
            text_append_character(out, text_take_character(&rest));
    }
    return text_finish(out, context);
}

static bool starts_character(Bytes text, size_t offset)
{
    return offset == text.length || (text.data[offset] & 0xC0) != 0x80;
}

static bool occurs_at(Bytes text, size_t offset, Bytes part)
{
    return part.length <= text.length - offset &&
           bytes_equal((Bytes){text.data + offset, part.length}, part);
}

static int64_t search_forwards(Bytes text, Bytes part, size_t skipped, int64_t occurrence)
{
    for (size_t at = text_first_units(text, skipped, true).length; at <= text.length; at++) {
        const char *found = text_find(bytes_after(text, at), part);
        if (found == NULL)
            break;
        at = (size_t)(found - text.data);
        if (starts_character(text, at) && --occurrence == 0)
            return (int64_t)utf8_count((Bytes){text.data, at}) + 1;
    }
    return 0;
}

/* A match must end within the first `kept` characters. */
static int64_t search_backwards(Bytes text, Bytes part, size_t kept, int64_t occurrence)
{
    text = text_first_units(text, kept, true);
    for (size_t at = text.length + 1; at-- > 0;) {
        if (starts_character(text, at) && occurs_at(text, at, part) && --occurrence == 0)
            return (int64_t)utf8_count((Bytes){text.data, at}) + 1;
    }
    return 0;
}

static Value position_of(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    for (size_t i = 2; i < call->argument_count; i++) {
        if (!arguments[i].present)
            return VALUE_NULL;
    }
    Bytes text = value_bytes(arguments[0]);
    Bytes part = value_bytes(arguments[1]);
    int64_t position = call->argument_count > 2 ? arguments[2].integer : 1;
    int64_t occurrence = call->argument_count > 3 ? arguments[3].integer : 1;
    int64_t count = arguments[0].present ? (int64_t)utf8_count(text) : 0;
    if (!arguments[1].present || position == 0 || llabs(position) > count || occurrence < 1)
        return value_integer(0);
    if (position > 0)
        return value_integer(search_forwards(text, part, (size_t)position - 1, occurrence));
    return value_integer(search_backwards(text, part, (size_t)(count + position + 1), occurrence));
}

static Value nth_argument(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    int64_t n = arguments[0].present ? arguments[0].integer : 0;
    return n >= 1 && (size_t)n < call->argument_count ? arguments[n] : VALUE_NULL;
}

static Value argument_number(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)context;
    for (size_t i = 1; arguments[0].present && i < call->argument_count; i++) {
        if (arguments[i].present &&
            bytes_equal(value_bytes(arguments[0]), value_bytes(arguments[i])))
            return value_integer((int64_t)i);
    }
    return value_integer(0);
}

#define CUT(type, ...)                                                                       \
    .parameters = {{"input", type}, {"position", "INTEGER"}, __VA_ARGS__}, .result = (type), \
    .evaluate = substring

#define PADDED(type, function)                                                                   \
    .parameters = {{"input", type}, {"length", "INTEGER"}, {"padding", type}}, .result = (type), \
    .evaluate = (function)

#define SEARCH(...)                                                                           \
    .parameters = {{"text", "STRING"}, {"part", "STRING"}, __VA_ARGS__}, .result = "INTEGER", \
    .evaluate = position_of

const FunctionDef string_editing_functions[] = {
    {
        .name = "LEN",
        .category = "STRING",
        .description = "The number of characters in text, or of bytes in BYTES.",
        .example = {"LEN('río')", "3"},
        .overloads = FUNCTION_OVERLOADS({{{"text", "STRING"}}, "INTEGER", length_of},
                                        {{{"bytes", "BYTES"}}, "INTEGER", length_of}),
    },
    {
        .name = "SUBSTRING",
        .category = "STRING",
        .description = "The part from a position on, up to a length. The first position is 1, and "
                       "a negative one counts from the end.",
        .example = {"SUBSTRING('spillway', 6, 3)", "way"},
        .overloads = FUNCTION_OVERLOADS({CUT("STRING", )}, {CUT("STRING", {"length", "INTEGER"})},
                                        {CUT("BYTES", )}, {CUT("BYTES", {"length", "INTEGER"})}),
    },
    {
        .name = "TRIM",
        .category = "STRING",
        .description = "Removes spaces and control characters from both ends.",
        .example = {"TRIM('  a b ')", "a b"},
        .overloads = FUNCTION_OVERLOADS({{{"text", "STRING"}}, "STRING", trim}),
    },
    {
        .name = "LPAD",
        .category = "STRING",
        .description = "Pads on the left to a length, or cuts to it. NULL if the length is "
                       "negative or the padding is empty.",
        .example = {"LPAD('7', 4, 'ab')", "aba7"},
        .overloads = FUNCTION_OVERLOADS({PADDED("STRING", pad_left)}, {PADDED("BYTES", pad_left)}),
    },
    {
        .name = "RPAD",
        .category = "STRING",
        .description = "Pads on the right to a length, or cuts to it. NULL if the length is "
                       "negative or the padding is empty.",
        .example = {"RPAD('7', 4, 'ab')", "7aba"},
        .overloads =
            FUNCTION_OVERLOADS({PADDED("STRING", pad_right)}, {PADDED("BYTES", pad_right)}),
    },
    {
        .name = "CONCAT",
        .category = "STRING",
        .description = "Joins its arguments, passing over those that are NULL.",
        .example = {"CONCAT('mill', NULL, 'race')", "millrace"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS(
            {{{"first", "STRING"}, {"rest", "STRING", .variadic = true}}, "STRING", concat},
            {{{"first", "BYTES"}, {"rest", "BYTES", .variadic = true}}, "BYTES", concat}),
    },
    {
        .name = "CONCAT_WS",
        .category = "STRING",
        .description = "Joins the parts with a separator, passing over those that are NULL. NULL "
                       "if the separator is.",
        .example = {"CONCAT_WS('/', 'a', NULL, 'b')", "a/b"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS(
            {{{"separator", "STRING"}, {"first", "STRING"}, {"rest", "STRING", .variadic = true}},
             "STRING",
             concat_with_separator},
            {{{"separator", "BYTES"}, {"first", "BYTES"}, {"rest", "BYTES", .variadic = true}},
             "BYTES",
             concat_with_separator}),
    },
    {
        .name = "REPLACE",
        .category = "STRING",
        .description = "Replaces every occurrence of one text by another.",
        .example = {"REPLACE('a-b-c', '-', '+')", "a+b+c"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"text", "STRING"}, {"old", "STRING"}, {"new", "STRING"}}, "STRING", replace}),
    },
    {
        .name = "INSTR",
        .category = "STRING",
        .description = "The position, from 1, of an occurrence of a part. The search starts at a "
                       "position, and goes backwards from the end if that is negative. 0 if there "
                       "is none, or if the text or the part is NULL.",
        .example = {"INSTR('river bed', 'r', 2)", "5"},
        .sees_nulls = true,
        .overloads =
            FUNCTION_OVERLOADS({SEARCH()}, {SEARCH({"position", "INTEGER"})},
                               {SEARCH({"position", "INTEGER"}, {"occurrence", "INTEGER"})}),
    },
    {
        .name = "ELT",
        .category = "STRING",
        .description = "The nth of the choices, from 1, or NULL if there is no such one.",
        .example = {"ELT(2, 'low', 'high')", "high"},
        .sees_nulls = true,
        .overloads = FUNCTION_OVERLOADS(
            {{{"n", "INTEGER"}, {"choices", "STRING", .variadic = true}}, "STRING", nth_argument}),
    },
    {
        .name = "FIELD",
        .category = "STRING",
        .description = "The number, from 1, of the first choice that equals the text, or else 0.",
        .example = {"FIELD('high', 'low', 'high')", "2"},
        .sees_nulls = true,
        .overloads =
            FUNCTION_OVERLOADS({{{"text", "STRING"}, {"choices", "STRING", .variadic = true}},
                                "INTEGER",
                                argument_number}),
    },
    {.name = NULL},
};
