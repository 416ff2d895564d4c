#include <pthread.h>
#include <unicode/ucasemap.h>
#include <unicode/uchar.h>

#include "base/check.h"
#include "base/utf8.h"
#include "base/vector.h"
#include "runtime/formats/json/scanner.h"
#include "runtime/functions/text.h"
#include "runtime/functions/value_list.h"

/* It has no locale, so results do not depend on the machine. Threads share it read-only. */
static UCaseMap *case_map;

static void open_case_map(void)
{
    UErrorCode status = U_ZERO_ERROR;
    case_map = ucasemap_open("", 0, &status);
    CHECK(U_SUCCESS(status));
}

typedef int32_t CaseMapping(const UCaseMap *map, char *out, int32_t capacity, const char *text,
                            int32_t length, UErrorCode *status);

static Value map_unicode(Value text, CaseMapping *mapping, EvalContext *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CHECK(pthread_once(&once, open_case_map) == 0);

    /* The length rarely grows. When it does, ICU says by how much. */
    int32_t length = (int32_t)text.length;
    char *out;
    UErrorCode status;
    do {
        status = U_ZERO_ERROR;
        out = arena_allocate(context->scratch, (size_t)length);
        length = mapping(case_map, out, length, text.data, (int32_t)text.length, &status);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    if (U_FAILURE(status))
        return eval_fail(context, "cannot change the case of a string: %s", u_errorName(status));
    return value_from_bytes((Bytes){out, (size_t)length});
}

/* `first` is the A of the case that changes. */
static Value change_case(Value text, char first, CaseMapping *mapping, EvalContext *context)
{
    char *out = arena_allocate(context->scratch, text.length);
    uint8_t seen = 0;
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        seen |= byte;
        out[i] = (char)((uint8_t)(byte - first) < 26 ? byte ^ ('a' - 'A') : byte);
    }
    if (seen >= 0x80)
        return map_unicode(text, mapping, context);
    return value_from_bytes((Bytes){out, text.length});
}

static Value lower_case(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    return change_case(arguments[0], 'A', ucasemap_utf8ToLower, context);
}

static Value upper_case(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    return change_case(arguments[0], 'a', ucasemap_utf8ToUpper, context);
}

static Value initial_capitals(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Value lower = lower_case(call, arguments, context);
    Buffer *out = text_begin();
    bool starts_word = true;
    for (Bytes rest = value_bytes(lower); rest.length > 0;) {
        uint32_t character = text_take_character(&rest);
        text_append_character(out,
                              starts_word ? (uint32_t)u_toupper((UChar32)character) : character);
        starts_word = character == ' ' || (character >= '\t' && character <= '\r');
    }
    return text_finish(out, context);
}

static Value character_of_code(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    int64_t code = arguments[0].integer;
    if (code < 0 || code > UCHAR_MAX_VALUE || U_IS_SURROGATE(code))
        return VALUE_NULL;
    Buffer *out = text_begin();
    text_append_character(out, (uint32_t)code);
    return text_finish(out, context);
}

static Value character_of_escape(const BoundCall *call, const Value *arguments,
                                 EvalContext *context)
{
    (void)call;
    Bytes escape = value_bytes(arguments[0]);
    if (escape.length < 2 || escape.data[0] != '\\' || escape.data[1] != 'u')
        return VALUE_NULL;
    Buffer *quoted = text_begin();
    buffer_append_byte(quoted, '"');
    buffer_append_bytes(quoted, escape);
    buffer_append_byte(quoted, '"');
    JsonScanner scanner = json_scanner(buffer_bytes(quoted));
    JsonToken token;
    Bytes text;
    if (!json_scan_value(&scanner, &token) || !json_scan_finish(&scanner) ||
        !json_token_string(token, context->scratch, &text))
        return VALUE_NULL;
    return value_from_bytes(text);
}

/* The length of the first piece. */
static size_t piece_length(Bytes text, Bytes delimiter, bool is_string)
{
    if (text.length == 0)
        return 0;
    if (delimiter.length == 0) {
        uint32_t code_point;
        size_t length = is_string ? utf8_decode(text, &code_point) : 0;
        return length > 0 ? length : 1;
    }
    const char *found = delimiter.length == 1
                            ? memchr(text.data, delimiter.data[0], text.length)
                            : memmem(text.data, text.length, delimiter.data, delimiter.length);
    return found != NULL ? (size_t)(found - text.data) : text.length;
}

static Value split(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Bytes rest = value_bytes(arguments[0]);
    Bytes delimiter = value_bytes(arguments[1]);
    bool is_string = call->result->element->kind == TYPE_STRING;
    VECTOR(Value) pieces = {0};
    for (;;) {
        size_t length = piece_length(rest, delimiter, is_string);
        VECTOR_PUSH_IN(context->scratch, &pieces, value_from_bytes((Bytes){rest.data, length}));
        if (length == rest.length)
            return value_from_items(pieces.items, pieces.count);
        rest = bytes_after(rest, length + delimiter.length);
    }
}

/* A piece with no pair delimiter is passed over. Of a repeated key, the last value is kept. */
static Value split_to_map(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Bytes entry_delimiter = value_bytes(arguments[1]);
    Bytes pair_delimiter = value_bytes(arguments[2]);
    if (entry_delimiter.length == 0 || pair_delimiter.length == 0 ||
        bytes_equal(entry_delimiter, pair_delimiter))
        return VALUE_NULL;
    size_t most = 0;
    for (Bytes rest = value_bytes(arguments[0]); rest.data != NULL; most++)
        text_take_until(&rest, entry_delimiter);

    DistinctList keys = distinct_list_new(context->scratch, call->result->key, most);
    Value *entries = ARENA_ARRAY(context->scratch, Value, 2 * most);
    for (Bytes rest = value_bytes(arguments[0]); rest.data != NULL;) {
        Bytes value = text_take_until(&rest, entry_delimiter);
        Value key = value_from_bytes(text_take_until(&value, pair_delimiter));
        if (value.data == NULL)
            continue;
        size_t index = distinct_list_add(&keys, key);
        entries[2 * index] = key;
        entries[2 * index + 1] = value_from_bytes(text_take_until(&value, pair_delimiter));
    }
    return value_from_items(entries, keys.count);
}

const FunctionDef string_functions[] = {
    {
        .name = "LCASE",
        .category = "STRING",
        .description = "Converts text to lower case, by Unicode's rules.",
        .example = {"LCASE('Río Grande')", "río grande"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "text", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = lower_case}),
    },
    {
        .name = "UCASE",
        .category = "STRING",
        .description = "Converts text to upper case, by Unicode's rules.",
        .example = {"UCASE('Straße')", "STRASSE"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "text", .type = "STRING"}},
                                         .result = "STRING",
                                         .evaluate = upper_case}),
    },
    {
        .name = "SPLIT",
        .category = "STRING",
        .description = "Cuts text or bytes at each delimiter, keeping empty pieces. An empty "
                       "delimiter cuts after every character or byte.",
        .example = {"SPLIT('to be or', ' ')", "[to, be, or]"},
        .overloads = FUNCTION_OVERLOADS({.parameters = {{.name = "text", .type = "STRING"},
                                                        {.name = "delimiter", .type = "STRING"}},
                                         .result = "ARRAY<STRING>",
                                         .evaluate = split},
                                        {.parameters = {{.name = "bytes", .type = "BYTES"},
                                                        {.name = "delimiter", .type = "BYTES"}},
                                         .result = "ARRAY<BYTES>",
                                         .evaluate = split}),
    },
    {
        .name = "SPLIT_TO_MAP",
        .category = "STRING",
        .description = "Cuts text into entries, and each into a key and a value. NULL if a "
                       "delimiter is empty or the two are the same.",
        .example = {"SPLIT_TO_MAP('a=1;b;a=2', ';', '=')", "{a=2}"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"text", "STRING"}, {"entry_delimiter", "STRING"}, {"pair_delimiter", "STRING"}},
             "MAP<STRING, STRING>",
             split_to_map}),
    },
    {
        .name = "INITCAP",
        .category = "STRING",
        .description = "Makes the first letter of each word a capital and the others small. White "
                       "space separates words.",
        .example = {"INITCAP('the RÍO-side mill')", "The Río-side Mill"},
        .overloads = FUNCTION_OVERLOADS({{{"text", "STRING"}}, "STRING", initial_capitals}),
    },
    {
        .name = "CHR",
        .category = "STRING",
        .description = "The character with a code point, given as a number or as \\uXXXX. NULL if "
                       "there is none.",
        .example = {"CHR(233)", "é"},
        .overloads = FUNCTION_OVERLOADS({{{"code", "INTEGER"}}, "STRING", character_of_code},
                                        {{{"escape", "STRING"}}, "STRING", character_of_escape}),
    },
    {.name = NULL},
};
