#include "runtime/formats/protobuf/lexer.h"

#include "base/text_number.h"
#include "base/utf8.h"
#include "runtime/formats/protobuf/descriptor.h"

typedef struct Lexer {
    Bytes rest;
    Span position;
} Lexer;

static char peek(const Lexer *lexer, size_t ahead)
{
    return (char)(ahead < lexer->rest.length ? lexer->rest.data[ahead] : '\0');
}

static bool is_one_of(char character, const char *set)
{
    return character != '\0' && strchr(set, character) != NULL;
}

static bool is_word_character(char character)
{
    return text_is_digit(character) || proto_is_identifier((Bytes){&character, 1});
}

static void advance(Lexer *lexer, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (lexer->rest.data[i] == '\n')
            lexer->position = (Span){.line = lexer->position.line + 1, .column = 1};
        else if ((lexer->rest.data[i] & 0xC0) != 0x80)
            lexer->position.column++;
    }
    lexer->rest = bytes_after(lexer->rest, length);
}

static Status skip_space_and_comments(Lexer *lexer, Error *err)
{
    for (;;) {
        Bytes rest = lexer->rest;
        if (is_one_of(peek(lexer, 0), " \t\n\r\f\v")) {
            advance(lexer, 1);
        } else if (peek(lexer, 0) == '/' && peek(lexer, 1) == '/') {
            const char *end = memchr(rest.data, '\n', rest.length);
            advance(lexer, end != NULL ? (size_t)(end - rest.data) : rest.length);
        } else if (peek(lexer, 0) == '/' && peek(lexer, 1) == '*') {
            size_t length = 2;
            while (length < rest.length &&
                   (peek(lexer, length) != '*' || peek(lexer, length + 1) != '/'))
                length++;
            if (length == rest.length)
                return proto_error(err, lexer->position, "the comment never ends");
            advance(lexer, length + 2);
        } else {
            return STATUS_OK;
        }
    }
}

static size_t number_length(const Lexer *lexer)
{
    size_t length = 1;
    while (is_word_character(peek(lexer, length)) || peek(lexer, length) == '.' ||
           (is_one_of(peek(lexer, length), "+-") && is_one_of(peek(lexer, length - 1), "eE")))
        length++;
    return length;
}

static Status read_string(Lexer *lexer, ProtoToken *token, Error *err)
{
    size_t length = 1;
    for (; peek(lexer, length) != peek(lexer, 0); length += peek(lexer, length) == '\\' ? 2 : 1) {
        if (peek(lexer, length) == '\0' || peek(lexer, length) == '\n')
            return proto_error(err, token->span, "the string never ends");
    }
    token->kind = PROTO_TOKEN_STRING;
    token->text = (Bytes){lexer->rest.data + 1, length - 1};
    advance(lexer, length + 1);
    return STATUS_OK;
}

static Status read_token(Lexer *lexer, ProtoToken *token, Error *err)
{
    TRY(skip_space_and_comments(lexer, err));
    *token = (ProtoToken){.text = {lexer->rest.data, 0}, .span = lexer->position};
    if (lexer->rest.length == 0)
        return STATUS_OK;
    char first = peek(lexer, 0);
    if (first == '"' || first == '\'')
        return read_string(lexer, token, err);
    if (text_is_digit(first) || (first == '.' && text_is_digit(peek(lexer, 1)))) {
        token->kind = PROTO_TOKEN_NUMBER;
        token->text.length = number_length(lexer);
    } else if (is_word_character(first)) {
        token->kind = PROTO_TOKEN_WORD;
        while (is_word_character(peek(lexer, token->text.length)))
            token->text.length++;
    } else if (is_one_of(first, "{}[]()<>=;,.:+-/")) {
        token->kind = PROTO_TOKEN_SYMBOL;
        token->text.length = 1;
    } else {
        return proto_error(err, token->span, "unexpected character at %s",
                           utf8_excerpt(lexer->rest).text);
    }
    if (token->text.length > PROTO_NAME_MAX_BYTES)
        return proto_error(err, token->span, "a name or number is longer than %d characters",
                           PROTO_NAME_MAX_BYTES);
    advance(lexer, token->text.length);
    return STATUS_OK;
}

Status proto_tokenize(Bytes source, Arena *arena, const ProtoToken **tokens, Error *err)
{
    static const Bytes byte_order_mark = {"\xEF\xBB\xBF", 3};
    Lexer lexer = {.rest = source, .position = {.line = 1, .column = 1}};
    if (source.length >= byte_order_mark.length &&
        memcmp(source.data, byte_order_mark.data, byte_order_mark.length) == 0)
        lexer.rest = bytes_after(source, byte_order_mark.length);
    VECTOR(ProtoToken) found = {0};
    ProtoToken token;
    do {
        TRY(read_token(&lexer, &token, err));
        VECTOR_PUSH_IN(arena, &found, token);
    } while (token.kind != PROTO_TOKEN_END);
    *tokens = found.items;
    return STATUS_OK;
}

/* Takes up to `most` digits off `text`, and returns how many. Stops short of an overflow. */
static size_t take_digits(Bytes *text, unsigned base, size_t most, uint64_t *number)
{
    size_t count = 0;
    for (*number = 0; count < most && count < text->length; count++) {
        char character = text->data[count];
        unsigned digit = text_is_digit(character)               ? (unsigned)(character - '0')
                         : is_one_of(character, "abcdefABCDEF") ? (character | 0x20U) - 'a' + 10
                                                                : base;
        if (digit >= base || *number > (UINT64_MAX - digit) / base)
            break;
        *number = *number * base + digit;
    }
    *text = bytes_after(*text, count);
    return count;
}

bool proto_parse_unsigned(Bytes text, uint64_t *number)
{
    unsigned base = text.length > 1 && text.data[0] == '0' ? 8 : 10;
    if (base == 8 && is_one_of(text.data[1], "xX")) {
        base = 16;
        text = bytes_after(text, 2);
    }
    return take_digits(&text, base, SIZE_MAX, number) > 0 && text.length == 0;
}

static char *unescape_code_point(Bytes *text, size_t digits, char *out)
{
    uint64_t code_point;
    if (take_digits(text, 16, digits, &code_point) != digits)
        return NULL;
    if (code_point >> 10 == 0xD800 >> 10 && text->length > 2 && memcmp(text->data, "\\u", 2) == 0) {
        uint64_t low;
        *text = bytes_after(*text, 2);
        if (take_digits(text, 16, 4, &low) != 4 || low >> 10 != 0xDC00 >> 10)
            return NULL;
        code_point = 0x10000 + ((code_point & 0x3FF) << 10 | (low & 0x3FF));
    }
    return code_point <= 0x10FFFF ? out + utf8_encode((uint32_t)code_point, out) : NULL;
}

/* `text` starts after the backslash. */
static char *unescape_one(Bytes *text, char *out)
{
    static const char letters[] = "abfnrtv\\'\"?";
    static const char meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    uint64_t byte;
    if (take_digits(text, 8, 3, &byte) == 0) {
        if (text->length == 0)
            return NULL;
        char letter = text->data[0];
        *text = bytes_after(*text, 1);
        if (letter == 'u' || letter == 'U')
            return unescape_code_point(text, letter == 'u' ? 4 : 8, out);
        if (is_one_of(letter, letters))
            byte = (uint8_t)meanings[strchr(letters, letter) - letters];
        else if (!is_one_of(letter, "xX") || take_digits(text, 16, 2, &byte) == 0)
            return NULL;
    }
    *out = (char)byte;
    return out + 1;
}

char *proto_unescape(Bytes text, char *out)
{
    while (text.length > 0 && out != NULL) {
        char character = text.data[0];
        text = bytes_after(text, 1);
        if (character == '\\')
            out = unescape_one(&text, out);
        else
            *out++ = character;
    }
    return out;
}
