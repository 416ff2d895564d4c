#include "runtime/formats/json/scanner.h"

#include "base/text_number.h"
#include "base/utf8.h"

enum {
    UNICODE_ESCAPE_BYTES = 6, /* \u and four digits. */
};

static bool fail(JsonScanner *scanner, const char *problem)
{
    scanner->problem = scanner->at == scanner->end ? "the text ends too soon" : problem;
    return false;
}

static Bytes rest_of(const JsonScanner *scanner)
{
    return (Bytes){scanner->at, (size_t)(scanner->end - scanner->at)};
}

static bool take(JsonScanner *scanner, char expected)
{
    if (scanner->at == scanner->end || *scanner->at != expected)
        return false;
    scanner->at++;
    return true;
}

static bool take_after_space(JsonScanner *scanner, char expected)
{
    json_scan_peek(scanner);
    return take(scanner, expected);
}

static int hex_value(char digit)
{
    if (text_is_digit(digit))
        return digit - '0';
    int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* Reads the escape that `text` starts with as a UTF-16 unit. Returns its length, or 0. */
static size_t read_escape(Bytes text, uint32_t *unit)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    if (text.length < 2 || text.data[0] != '\\')
        return 0;
    const char *letter = memchr(letters, text.data[1], sizeof letters - 1);
    if (letter != NULL) {
        *unit = (uint8_t)meanings[letter - letters];
        return 2;
    }
    if (text.data[1] != 'u' || text.length < UNICODE_ESCAPE_BYTES)
        return 0;
    *unit = 0;
    for (size_t i = 2; i < UNICODE_ESCAPE_BYTES; i++) {
        int digit = hex_value(text.data[i]);
        if (digit < 0)
            return 0;
        *unit = *unit << 4 | (uint32_t)digit;
    }
    return UNICODE_ESCAPE_BYTES;
}

static bool scan_string(JsonScanner *scanner, bool *has_escapes)
{
    scanner->at++;
    for (;;) {
        scanner->at = json_skip_plain(scanner->at, scanner->end);
        if (take(scanner, '"'))
            return true;
        if (scanner->at == scanner->end || (uint8_t)*scanner->at < ' ')
            return fail(scanner, "a control character in a string must be escaped");
        bool is_escape = *scanner->at == '\\';
        uint32_t unused;
        size_t length = is_escape ? read_escape(rest_of(scanner), &unused)
                                  : utf8_decode(rest_of(scanner), &unused);
        if (length == 0)
            return fail(scanner, is_escape ? "invalid escape" : "invalid UTF-8");
        *has_escapes |= is_escape;
        scanner->at += length;
    }
}

static bool scan_digits(JsonScanner *scanner)
{
    const char *at = scanner->at;
    while (at < scanner->end && text_is_digit(*at))
        at++;
    if (at == scanner->at)
        return fail(scanner, "expected a digit");
    scanner->at = at;
    return true;
}

static bool scan_number(JsonScanner *scanner)
{
    take(scanner, '-');
    if (!take(scanner, '0') && !scan_digits(scanner))
        return false;
    if (scanner->at < scanner->end && text_is_digit(*scanner->at))
        return fail(scanner, "a number must not have a leading zero");
    if (take(scanner, '.') && !scan_digits(scanner))
        return false;
    if (!take(scanner, 'e') && !take(scanner, 'E'))
        return true;
    if (!take(scanner, '+'))
        take(scanner, '-');
    return scan_digits(scanner);
}

static inline bool scan_word(JsonScanner *scanner, const char *word)
{
    size_t length = strlen(word);
    if (rest_of(scanner).length < length || memcmp(scanner->at, word, length) != 0)
        return fail(scanner, "expected a value");
    scanner->at += length;
    return true;
}

static bool scan_container(JsonScanner *scanner, char bracket)
{
    if (!json_scan_open(scanner, bracket))
        return fail(scanner, "arrays and objects are nested too deeply");
    JsonToken token;
    for (bool is_first = true;; is_first = false) {
        bool has_more = bracket == '[' ? json_scan_element(scanner, is_first)
                                       : json_scan_member(scanner, is_first, &token);
        if (!has_more || !json_scan_value(scanner, &token))
            return scanner->problem == NULL;
    }
}

static bool scan_by_first_byte(JsonScanner *scanner, int first, JsonToken *token)
{
    switch (first) {
    case '"':
        token->kind = JSON_STRING;
        return scan_string(scanner, &token->has_escapes);
    case '[':
    case '{':
        token->kind = first == '[' ? JSON_ARRAY : JSON_OBJECT;
        return scan_container(scanner, (char)first);
    case 't':
    case 'f':
        token->kind = JSON_BOOLEAN;
        return first == 't' ? scan_word(scanner, "true") : scan_word(scanner, "false");
    case 'n':
        token->kind = JSON_NULL;
        return scan_word(scanner, "null");
    default:
        token->kind = JSON_NUMBER;
        if (first != '-' && !text_is_digit((char)first))
            return fail(scanner, "expected a value");
        return scan_number(scanner);
    }
}

bool json_scan_value(JsonScanner *scanner, JsonToken *token)
{
    int first = json_scan_peek(scanner);
    const char *start = scanner->at;
    token->has_escapes = false;
    bool is_valid = scan_by_first_byte(scanner, first, token);
    token->text = (Bytes){start, (size_t)(scanner->at - start)};
    return is_valid;
}

static bool scan_separator(JsonScanner *scanner, bool is_first, char closer, const char *problem)
{
    if (take_after_space(scanner, closer)) {
        scanner->depth--;
        return false;
    }
    return is_first || take(scanner, ',') || fail(scanner, problem);
}

bool json_scan_element(JsonScanner *scanner, bool is_first)
{
    return scan_separator(scanner, is_first, ']', "expected ',' or ']'");
}

bool json_scan_member(JsonScanner *scanner, bool is_first, JsonToken *name)
{
    if (!scan_separator(scanner, is_first, '}', "expected ',' or '}'"))
        return false;
    if (json_scan_peek(scanner) != '"')
        return fail(scanner, "expected a name in double quotes");
    if (!json_scan_value(scanner, name))
        return false;
    if (!take_after_space(scanner, ':'))
        return fail(scanner, "expected ':'");
    json_scan_peek(scanner);
    return true;
}

bool json_scan_finish(JsonScanner *scanner)
{
    return json_scan_peek(scanner) < 0 || fail(scanner, "unexpected text after the value");
}

/* Reads one escape, or two that make a surrogate pair. Returns their length, or 0. */
static size_t read_escaped_character(Bytes text, uint32_t *code_point)
{
    size_t length = read_escape(text, code_point);
    if (length == 0 || *code_point < 0xD800 || *code_point > 0xDFFF)
        return length;
    uint32_t low;
    if (*code_point >= 0xDC00 || read_escape(bytes_after(text, length), &low) == 0 ||
        low < 0xDC00 || low > 0xDFFF)
        return 0;
    *code_point = 0x10000 + ((*code_point - 0xD800) << 10) + (low - 0xDC00);
    return 2 * length;
}

bool json_token_string(JsonToken token, Arena *arena, Bytes *text)
{
    Bytes rest = {token.text.data + 1, token.text.length - 2};
    if (!token.has_escapes) {
        *text = rest;
        return true;
    }
    char *start = arena_allocate(arena, rest.length); /* No escape is shorter than its meaning. */
    char *end = start;
    for (const char *escape; (escape = memchr(rest.data, '\\', rest.length)) != NULL;) {
        size_t plain = (size_t)(escape - rest.data);
        end = mempcpy(end, rest.data, plain);
        uint32_t code_point;
        size_t length = read_escaped_character(bytes_after(rest, plain), &code_point);
        if (length == 0)
            return false;
        end += utf8_encode(code_point, end);
        rest = bytes_after(rest, plain + length);
    }
    end = mempcpy(end, rest.data, rest.length);
    *text = (Bytes){start, (size_t)(end - start)};
    return true;
}
