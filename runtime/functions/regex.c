/* Regular expressions. */
#include "base/text_number.h"
#include "base/vector.h"
#include "runtime/functions/matcher.h"
#include "runtime/functions/text.h"

static Value value_if_present(Bytes bytes)
{
    return bytes.data != NULL ? value_from_bytes(bytes) : VALUE_NULL;
}

/* For the functions that take (pattern, text [, group]). False if there can be no result. */
static bool open_for_group(const BoundCall *call, const Value *arguments, Matcher *matcher,
                           size_t *group, EvalContext *context)
{
    if (!matcher_open(matcher, value_bytes(arguments[0]), value_bytes(arguments[1]), context))
        return false;
    int64_t number = call->argument_count > 2 ? arguments[2].integer : 0;
    *group = (size_t)number;
    return number >= 0 && *group <= matcher->group_count;
}

static Value extract(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Matcher matcher;
    size_t group;
    if (!open_for_group(call, arguments, &matcher, &group, context) || !matcher_find(&matcher))
        return VALUE_NULL;
    return value_if_present(matcher_group(&matcher, group));
}

static Value extract_all(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    Matcher matcher;
    size_t group;
    if (!open_for_group(call, arguments, &matcher, &group, context))
        return VALUE_NULL;
    VECTOR(Value) found = {0};
    while (matcher_find(&matcher))
        VECTOR_PUSH_IN(context->scratch, &found, value_if_present(matcher_group(&matcher, group)));
    return value_from_items(found.items, found.count);
}

/* Reads what follows a "$": {name}, or as many digits as still name a group. -1 if it is neither.
 */
static int take_group_reference(const Matcher *matcher, Bytes *rest)
{
    if (rest->length > 0 && rest->data[0] == '{') {
        Bytes name = bytes_after(text_take_until(rest, bytes_of("}")), 1);
        return rest->data != NULL ? matcher_group_number(matcher, name) : -1;
    }
    int number = -1;
    while (rest->length > 0 && text_is_digit(rest->data[0])) {
        int longer = (number > 0 ? number * 10 : 0) + (rest->data[0] - '0');
        if ((size_t)longer > matcher->group_count)
            break;
        number = longer;
        *rest = bytes_after(*rest, 1);
    }
    return number;
}

static bool append_replacement(Buffer *out, const Matcher *matcher, Bytes replacement)
{
    for (Bytes rest = replacement; rest.length > 0 && !text_is_too_long(out);) {
        uint32_t character = text_take_character(&rest);
        if (character == '$') {
            int number = take_group_reference(matcher, &rest);
            if (number < 0)
                return false;
            buffer_append_bytes(out, matcher_group(matcher, (size_t)number));
        } else if (character == '\\' && rest.length == 0) {
            return false;
        } else {
            text_append_character(out, character == '\\' ? text_take_character(&rest) : character);
        }
    }
    return true;
}

/* Returns the text from *rest up to the match, and moves *rest past the match. */
static Bytes take_before_match(const Matcher *matcher, Bytes *rest)
{
    Bytes match = matcher_group(matcher, 0);
    Bytes before = {rest->data, (size_t)(match.data - rest->data)};
    *rest = bytes_after(*rest, before.length + match.length);
    return before;
}

static Value replace_all(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Matcher matcher;
    if (!matcher_open(&matcher, value_bytes(arguments[1]), value_bytes(arguments[0]), context))
        return VALUE_NULL;
    Bytes rest = matcher.text;
    Bytes replacement = value_bytes(arguments[2]);
    Buffer *out = text_begin();
    while (!text_is_too_long(out) && matcher_find(&matcher)) {
        buffer_append_bytes(out, take_before_match(&matcher, &rest));
        if (!append_replacement(out, &matcher, replacement))
            return eval_fail(context,
                             "in the replacement '%s', a $ names no group or a \\ escapes nothing",
                             utf8_excerpt(replacement).text);
    }
    buffer_append_bytes(out, rest);
    return text_finish(out, context);
}

/* An empty match at either end makes no empty piece. */
static Value split_to_array(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Matcher matcher;
    if (!matcher_open(&matcher, value_bytes(arguments[1]), value_bytes(arguments[0]), context))
        return VALUE_NULL;
    Bytes text = matcher.text;
    Bytes rest = text;
    VECTOR(Value) pieces = {0};
    while (matcher_find(&matcher)) {
        Bytes match = matcher_group(&matcher, 0);
        if (match.length > 0 || (match.data != rest.data && match.data != text.data + text.length))
            VECTOR_PUSH_IN(context->scratch, &pieces,
                           value_from_bytes(take_before_match(&matcher, &rest)));
    }
    VECTOR_PUSH_IN(context->scratch, &pieces, value_from_bytes(rest));
    return value_from_items(pieces.items, pieces.count);
}

#define EXTRACTING(type, function)                                         \
    FUNCTION_OVERLOADS(                                                    \
        {{{"pattern", "STRING"}, {"text", "STRING"}}, (type), (function)}, \
        {{{"pattern", "STRING"}, {"text", "STRING"}, {"group", "INTEGER"}}, (type), (function)})

const FunctionDef regex_functions[] = {
    {
        .name = "REGEXP_EXTRACT",
        .category = "REGULAR EXPRESSION",
        .description = "The first match, or one of its groups. NULL if there is none.",
        .example = {"REGEXP_EXTRACT('(\\d+) m', 'depth 12 m', 1)", "12"},
        .overloads = EXTRACTING("STRING", extract),
    },
    {
        .name = "REGEXP_EXTRACT_ALL",
        .category = "REGULAR EXPRESSION",
        .description = "Every match, or one group of each. NULL if there is no such group.",
        .example = {"REGEXP_EXTRACT_ALL('\\d+', '3 by 40')", "[3, 40]"},
        .overloads = EXTRACTING("ARRAY<STRING>", extract_all),
    },
    {
        .name = "REGEXP_REPLACE",
        .category = "REGULAR EXPRESSION",
        .description = "Replaces every match. In the replacement, $1 and ${name} stand for groups, "
                       "and a backslash escapes the next character.",
        .example = {"REGEXP_REPLACE('a=1', '(.)=(.)', '$2=$1')", "1=a"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"text", "STRING"}, {"pattern", "STRING"}, {"replacement", "STRING"}},
             "STRING",
             replace_all}),
    },
    {
        .name = "REGEXP_SPLIT_TO_ARRAY",
        .category = "REGULAR EXPRESSION",
        .description = "Cuts text at each match, keeping empty pieces.",
        .example = {"REGEXP_SPLIT_TO_ARRAY('a, b;c', '[,;] ?')", "[a, b, c]"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"text", "STRING"}, {"pattern", "STRING"}}, "ARRAY<STRING>", split_to_array}),
    },
    {.name = NULL},
};
