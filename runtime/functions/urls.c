/* The parts of a URL, cut as RFC 3986 says and refused where java.net.URI refuses them. */
#include <ctype.h>

#include "base/text_number.h"
#include "runtime/functions/text.h"

typedef enum UrlPart {
    URL_SCHEME,
    URL_HOST,
    URL_PORT,
    URL_PATH,
    URL_QUERY,
    URL_FRAGMENT,
    URL_PART_COUNT,
} UrlPart;

static bool is_one_of(char character, const char *set)
{
    return character != '\0' && strchr(set, character) != NULL;
}

/* The length of the run of ASCII letters, digits and `others` at the start. */
static size_t span_of(Bytes text, const char *others)
{
    size_t length = 0;
    while (length < text.length &&
           (isalnum((uint8_t)text.data[length]) || is_one_of(text.data[length], others)))
        length++;
    return length;
}

static bool has_whole_escapes(Bytes text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '%' && (i + 2 >= text.length || text_hex_digit(text.data[i + 1]) < 0 ||
                                    text_hex_digit(text.data[i + 2]) < 0))
            return false;
    }
    return true;
}

static bool has_only_url_characters(Bytes text)
{
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte <= ' ' || byte == 0x7F || is_one_of((char)byte, "\"<>\\^`{|}"))
            return false;
    }
    return has_whole_escapes(text);
}

/* An authority that is no host and port, as one with an underscore is not, has neither. */
static void cut_authority(Bytes authority, Bytes *parts)
{
    const char *at = authority.length > 0 ? memrchr(authority.data, '@', authority.length) : NULL;
    if (at != NULL)
        authority = bytes_after(authority, (size_t)(at + 1 - authority.data));
    Bytes host = {authority.data, span_of(authority, ".-")};
    if (authority.length > 0 && authority.data[0] == '[') {
        const char *bracket = memchr(authority.data, ']', authority.length);
        host.length = bracket != NULL ? (size_t)(bracket + 1 - authority.data) : 0;
    }
    Bytes port = bytes_after(authority, host.length);
    if (host.length == 0 || (port.length > 0 && port.data[0] != ':'))
        return;
    for (size_t i = 1; i < port.length; i++) {
        if (!text_is_digit(port.data[i]))
            return;
    }
    parts[URL_HOST] = host;
    if (port.length > 1)
        parts[URL_PORT] = bytes_after(port, 1);
}

/* A part that the URL lacks is absent. */
static bool cut_url(Bytes url, Bytes *parts)
{
    if (!has_only_url_characters(url))
        return false;
    parts[URL_FRAGMENT] = url;
    Bytes rest = text_take_until(&parts[URL_FRAGMENT], bytes_of("#"));

    size_t scheme_length = span_of(rest, "+.-");
    if (scheme_length < rest.length && rest.data[scheme_length] == ':') {
        if (!isalpha((uint8_t)rest.data[0]) || scheme_length + 1 == rest.length)
            return false;
        parts[URL_SCHEME] = text_take_until(&rest, bytes_of(":"));
        if (rest.data[0] != '/') /* As in mailto:, the rest has no parts. */
            return true;
    }
    parts[URL_QUERY] = rest;
    rest = text_take_until(&parts[URL_QUERY], bytes_of("?"));
    if (rest.length >= 2 && rest.data[0] == '/' && rest.data[1] == '/') {
        Bytes after_slashes = bytes_after(rest, 2);
        Bytes authority = text_take_until(&after_slashes, bytes_of("/"));
        cut_authority(authority, parts);
        rest = bytes_after(rest, 2 + authority.length);
    }
    parts[URL_PATH] = rest;
    return true;
}

/* The escapes must be whole. */
static Value unescape(Bytes text, bool plus_is_space, EvalContext *context)
{
    char *decoded = arena_allocate(context->scratch, text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (byte == '%') {
            byte = (char)(text_hex_digit(text.data[i + 1]) * 16 + text_hex_digit(text.data[i + 2]));
            i += 2;
        } else if (byte == '+' && plus_is_space) {
            byte = ' ';
        }
        decoded[length++] = byte;
    }
    Buffer *out = text_begin();
    text_append_repaired(out, (Bytes){decoded, length});
    return text_finish(out, context);
}

/* Absent if the URL lacks it, or is not valid, which also fails the evaluation. */
static Bytes escaped_part(Value url, UrlPart part, EvalContext *context)
{
    Bytes parts[URL_PART_COUNT] = {{0}};
    if (cut_url(value_bytes(url), parts))
        return parts[part];
    eval_fail(context, "'%s' is not a valid URL", utf8_excerpt(value_bytes(url)).text);
    return BYTES_ABSENT;
}

#define DEFINE_EXTRACTOR(name, part)                                                       \
    static Value name(const BoundCall *call, const Value *arguments, EvalContext *context) \
    {                                                                                      \
        (void)call;                                                                        \
        Bytes text = escaped_part(arguments[0], (part), context);                          \
        return text.data != NULL ? unescape(text, false, context) : VALUE_NULL;            \
    }

DEFINE_EXTRACTOR(extract_scheme, URL_SCHEME)
DEFINE_EXTRACTOR(extract_host, URL_HOST)
DEFINE_EXTRACTOR(extract_path, URL_PATH)
DEFINE_EXTRACTOR(extract_query, URL_QUERY)
DEFINE_EXTRACTOR(extract_fragment, URL_FRAGMENT)

static Value extract_port(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Bytes digits = escaped_part(arguments[0], URL_PORT, context);
    int64_t port;
    if (digits.data == NULL || !text_integer_parse(digits, 0, INT32_MAX, &port))
        return VALUE_NULL;
    return value_integer(port);
}

/* The query is cut before it is unescaped, so that a value can hold an escaped "&". */
static Value extract_parameter(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    for (Bytes rest = escaped_part(arguments[0], URL_QUERY, context); rest.data != NULL;) {
        Bytes value = text_take_until(&rest, bytes_of("&"));
        Value name = unescape(text_take_until(&value, bytes_of("=")), false, context);
        if (bytes_equal(value_bytes(name), value_bytes(arguments[1])))
            return value.data != NULL ? unescape(value, false, context) : VALUE_NULL;
    }
    return VALUE_NULL;
}

static Value encode_parameter(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Buffer *out = text_begin();
    for (size_t i = 0; i < arguments[0].length; i++) {
        uint8_t byte = (uint8_t)arguments[0].data[i];
        if (isalnum(byte) || is_one_of((char)byte, ".-*_ "))
            buffer_append_byte(out, byte == ' ' ? '+' : byte);
        else
            buffer_append_format(out, "%%%02X", byte);
    }
    return text_finish(out, context);
}

static Value decode_parameter(const BoundCall *call, const Value *arguments, EvalContext *context)
{
    (void)call;
    Bytes text = value_bytes(arguments[0]);
    if (!has_whole_escapes(text))
        return eval_fail(context, "in '%s', a %% is not followed by two hexadecimal digits",
                         utf8_excerpt(text).text);
    return unescape(text, true, context);
}

#define OF_URL(type, function) FUNCTION_OVERLOADS({{{"url", "STRING"}}, (type), (function)})

const FunctionDef url_functions[] = {
    {
        .name = "URL_EXTRACT_PROTOCOL",
        .category = "URL",
        .description = "The scheme of a URL, or NULL if it has none.",
        .example = {"URL_EXTRACT_PROTOCOL('https://example.org/')", "https"},
        .overloads = OF_URL("STRING", extract_scheme),
    },
    {
        .name = "URL_EXTRACT_HOST",
        .category = "URL",
        .description = "The host of a URL, or NULL if it has none.",
        .example = {"URL_EXTRACT_HOST('https://me@example.org:81/')", "example.org"},
        .overloads = OF_URL("STRING", extract_host),
    },
    {
        .name = "URL_EXTRACT_PORT",
        .category = "URL",
        .description = "The port of a URL, or NULL if it names none.",
        .example = {"URL_EXTRACT_PORT('https://example.org:81/')", "81"},
        .overloads = OF_URL("INTEGER", extract_port),
    },
    {
        .name = "URL_EXTRACT_PATH",
        .category = "URL",
        .description = "The path of a URL, unescaped.",
        .example = {"URL_EXTRACT_PATH('https://example.org/a%20b?c')", "/a b"},
        .overloads = OF_URL("STRING", extract_path),
    },
    {
        .name = "URL_EXTRACT_QUERY",
        .category = "URL",
        .description = "The query of a URL, unescaped, or NULL if it has none.",
        .example = {"URL_EXTRACT_QUERY('https://example.org/?a=1&b#c')", "a=1&b"},
        .overloads = OF_URL("STRING", extract_query),
    },
    {
        .name = "URL_EXTRACT_FRAGMENT",
        .category = "URL",
        .description = "The fragment of a URL, unescaped, or NULL if it has none.",
        .example = {"URL_EXTRACT_FRAGMENT('https://example.org/#top')", "top"},
        .overloads = OF_URL("STRING", extract_fragment),
    },
    {
        .name = "URL_EXTRACT_PARAMETER",
        .category = "URL",
        .description = "The first value of a parameter in a URL's query, unescaped, or NULL.",
        .example = {"URL_EXTRACT_PARAMETER('/find?a=1&q=x%26y', 'q')", "x&y"},
        .overloads = FUNCTION_OVERLOADS(
            {{{"url", "STRING"}, {"name", "STRING"}}, "STRING", extract_parameter}),
    },
    {
        .name = "URL_ENCODE_PARAM",
        .category = "URL",
        .description = "Escapes text as an HTML form does, with + for a space.",
        .example = {"URL_ENCODE_PARAM('a & é')", "a+%26+%C3%A9"},
        .overloads = FUNCTION_OVERLOADS({{{"text", "STRING"}}, "STRING", encode_parameter}),
    },
    {
        .name = "URL_DECODE_PARAM",
        .category = "URL",
        .description = "Undoes URL_ENCODE_PARAM.",
        .example = {"URL_DECODE_PARAM('a+%26+%C3%A9')", "a & é"},
        .overloads = FUNCTION_OVERLOADS({{{"text", "STRING"}}, "STRING", decode_parameter}),
    },
    {.name = NULL},
};
