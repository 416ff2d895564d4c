#include <pthread.h>
#include <unicode/ucasemap.h>

#include "base/check.h"
#include "base/utf8.h"
#include "base/vector.h"
#include "runtime/functions/families.h"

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
    {.name = NULL},
};
