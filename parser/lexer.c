#include "parser/lexer.h"

#include <stdlib.h>

#include "base/utf8.h"

typedef struct Spelling {
    const char *text;
    int kind;
} Spelling;

#define KEYWORD(word)       \
    {                       \
#word, TOKEN_##word \
    }

/* Sorted, for bsearch. */
static const Spelling keywords[] = {
    KEYWORD(ADD),       KEYWORD(ADVANCE),    KEYWORD(ALL),       KEYWORD(ALTER),
    KEYWORD(AND),       KEYWORD(ARRAY),      KEYWORD(AS),        KEYWORD(ASC),
    KEYWORD(ASSERT),    KEYWORD(BEGINNING),  KEYWORD(BETWEEN),   KEYWORD(BY),
    KEYWORD(CASCADE),   KEYWORD(CASE),       KEYWORD(CAST),      KEYWORD(CHANGES),
    KEYWORD(COLUMN),    KEYWORD(CONSUMER),   KEYWORD(CREATE),    KEYWORD(DEAD),
    KEYWORD(DEFINE),    KEYWORD(DELETE),     KEYWORD(DESC),      KEYWORD(DESCRIBE),
    KEYWORD(DISTINCT),  KEYWORD(DROP),       KEYWORD(ELSE),      KEYWORD(EMIT),
    KEYWORD(END),       KEYWORD(ESCAPE),     KEYWORD(EXISTS),    KEYWORD(EXPLAIN),
    KEYWORD(EXTENDED),  KEYWORD(FALSE),      KEYWORD(FINAL),     KEYWORD(FIRST),
    KEYWORD(FLUSH),     KEYWORD(FOR),        KEYWORD(FROM),      KEYWORD(FULL),
    KEYWORD(FUNCTION),  KEYWORD(FUNCTIONS),  KEYWORD(GLOBAL),    KEYWORD(GRACE),
    KEYWORD(GROUP),     KEYWORD(GROUPS),     KEYWORD(HAVING),    KEYWORD(HEADER),
    KEYWORD(HEADERS),   KEYWORD(HOPPING),    KEYWORD(ID),        KEYWORD(IDLE),
    KEYWORD(IF),        KEYWORD(IN),         KEYWORD(INNER),     KEYWORD(INSERT),
    KEYWORD(INTERVAL),  KEYWORD(INTO),       KEYWORD(IS),        KEYWORD(JOIN),
    KEYWORD(KEY),       KEYWORD(LAG),        KEYWORD(LAST),      KEYWORD(LEFT),
    KEYWORD(LETTERS),   KEYWORD(LIKE),       KEYWORD(LIMIT),     KEYWORD(LIST),
    KEYWORD(MAP),       KEYWORD(NOT),        KEYWORD(NULL),      KEYWORD(NULLS),
    KEYWORD(ON),        KEYWORD(OR),         KEYWORD(ORDER),     KEYWORD(OUTER),
    KEYWORD(PARTITION), KEYWORD(PAUSE),      KEYWORD(PERIOD),    KEYWORD(PRIMARY),
    KEYWORD(PRINT),     KEYWORD(PROPERTIES), KEYWORD(QUERIES),   KEYWORD(QUERY),
    KEYWORD(REPLACE),   KEYWORD(REPLAY),     KEYWORD(RESUME),    KEYWORD(RETENTION),
    KEYWORD(RETURNS),   KEYWORD(RIGHT),      KEYWORD(SAMPLE),    KEYWORD(SCHEMA),
    KEYWORD(SELECT),    KEYWORD(SESSION),    KEYWORD(SET),       KEYWORD(SHOW),
    KEYWORD(SIZE),      KEYWORD(SLIDING),    KEYWORD(SOURCE),    KEYWORD(STREAM),
    KEYWORD(STREAMS),   KEYWORD(STRUCT),     KEYWORD(SUBJECT),   KEYWORD(TABLE),
    KEYWORD(TABLES),    KEYWORD(TERMINATE),  KEYWORD(THEN),      KEYWORD(TIMEOUT),
    KEYWORD(TOPIC),     KEYWORD(TOPICS),     KEYWORD(TRUE),      KEYWORD(TUMBLING),
    KEYWORD(TYPE),      KEYWORD(TYPES),      KEYWORD(UNDEFINE),  KEYWORD(UNION),
    KEYWORD(UNSET),     KEYWORD(VALUES),     KEYWORD(VARIABLES), KEYWORD(WHEN),
    KEYWORD(WHERE),     KEYWORD(WINDOW),     KEYWORD(WITH),      KEYWORD(WITHIN),
};

/* A symbol comes before any that is a prefix of it. */
static const Spelling symbols[] = {
    {",", TOKEN_COMMA},        {"(", TOKEN_OPEN},
    {")", TOKEN_CLOSE},        {";", TOKEN_SEMICOLON},
    {"[", TOKEN_OPEN_BRACKET}, {"]", TOKEN_CLOSE_BRACKET},
    {"->", TOKEN_ARROW},       {"=>", TOKEN_LAMBDA},
    {":=", TOKEN_ASSIGN},      {"||", TOKEN_CONCAT},
    {"!=", TOKEN_NOT_EQUAL},   {"<>", TOKEN_DIAMOND},
    {"<=", TOKEN_LESS_EQUAL},  {">=", TOKEN_GREATER_EQUAL},
    {"<", TOKEN_LESS},         {">", TOKEN_GREATER},
    {"=", TOKEN_EQUAL},        {"+", TOKEN_PLUS},
    {"-", TOKEN_MINUS},        {"*", TOKEN_STAR},
    {"/", TOKEN_SLASH},        {"%", TOKEN_PERCENT},
    {".", TOKEN_DOT},
};

/* A token's kind and length, before it has a position. */
typedef struct Match {
    int kind;
    size_t length;
} Match;

/* These do not use ctype.h, whose answers follow the locale. */

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_word_part(char c)
{
    return is_letter(c) || is_digit(c) || c == '@';
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_continuation(char c)
{
    return (c & 0xC0) == 0x80;
}

static int upper(char c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : (unsigned char)c;
}

/* NUL past the end. */
static char char_at(Bytes text, size_t index)
{
    if (index >= text.length)
        return '\0';
    return text.data[index];
}

static size_t skip_while(Bytes text, size_t index, bool (*wanted)(char c))
{
    while (index < text.length && wanted(text.data[index]))
        index++;
    return index;
}

static bool starts_with(Bytes text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && memcmp(text.data, prefix, length) == 0;
}

static int compare_word(Bytes word, Bytes other)
{
    for (size_t i = 0; i < word.length && i < other.length; i++) {
        int order = upper(word.data[i]) - upper(other.data[i]);
        if (order != 0)
            return order;
    }
    return (word.length > other.length) - (word.length < other.length);
}

static int compare_to_keyword(const void *word, const void *keyword)
{
    return compare_word(*(const Bytes *)word, bytes_of(((const Spelling *)keyword)->text));
}

static Match match_word(Bytes text)
{
    Bytes word = {text.data, skip_while(text, 0, is_word_part)};
    const Spelling *keyword =
        bsearch(&word, keywords, COUNT_OF(keywords), sizeof *keywords, compare_to_keyword);
    return (Match){keyword != NULL ? keyword->kind : TOKEN_WORD, word.length};
}

static Match match_number(Bytes text)
{
    Match number = {TOKEN_INTEGER, skip_while(text, 0, is_digit)};
    if (char_at(text, number.length) == '.')
        number = (Match){TOKEN_DECIMAL, skip_while(text, number.length + 1, is_digit)};
    if (upper(char_at(text, number.length)) == 'E') {
        char sign = char_at(text, number.length + 1);
        size_t exponent = number.length + (sign == '+' || sign == '-' ? 2 : 1);
        if (is_digit(char_at(text, exponent)))
            number = (Match){TOKEN_DOUBLE, skip_while(text, exponent, is_digit)};
    }
    /* A name may start with a digit, as 2ND does. */
    size_t word_length = skip_while(text, 0, is_word_part);
    return word_length > number.length ? (Match){TOKEN_WORD, word_length} : number;
}

/* A quote is doubled to stand for itself. */
static Match match_quoted(Bytes text, int kind)
{
    char quote = text.data[0];
    for (size_t i = 1; i < text.length; i++) {
        if (text.data[i] != quote)
            continue;
        i++;
        if (char_at(text, i) != quote)
            return (Match){kind, i};
    }
    return (Match){TOKEN_UNCLOSED, text.length};
}

static Match match_token(Bytes text)
{
    if (text.length == 0)
        return (Match){TOKEN_END_OF_TEXT, 0};
    char first = text.data[0];
    if (is_letter(first))
        return match_word(text);
    if (is_digit(first) || (first == '.' && is_digit(char_at(text, 1))))
        return match_number(text);
    if (first == '\'')
        return match_quoted(text, TOKEN_STRING);
    if (first == '`' || first == '"')
        return match_quoted(text, TOKEN_QUOTED);
    if (starts_with(text, "/*")) /* A closed one would have been skipped. */
        return (Match){TOKEN_UNCLOSED, text.length};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (symbols[i].text[0] == first && starts_with(text, symbols[i].text))
            return (Match){symbols[i].kind, strlen(symbols[i].text)};
    }
    return (Match){TOKEN_STRAY, skip_while(text, 1, is_continuation)};
}

/* The length of the space or comment that the text starts with, or 0. */
static size_t match_gap(Bytes text)
{
    if (starts_with(text, "--")) {
        size_t length = 2;
        while (length < text.length && text.data[length] != '\n' && text.data[length] != '\r')
            length++;
        return length;
    }
    if (starts_with(text, "/*")) {
        const char *end = memmem(text.data + 2, text.length - 2, "*/", 2);
        return end != NULL ? (size_t)(end - text.data) + 2 : 0;
    }
    return skip_while(text, 0, is_space);
}

void lexer_skip(Lexer *lexer, size_t length)
{
    SqlPiece *rest = &lexer->rest;
    for (size_t i = 0; i < length; i++) {
        if (rest->text.data[i] == '\n') {
            rest->line++;
            rest->column = 1;
        } else if (!is_continuation(rest->text.data[i])) {
            rest->column++;
        }
    }
    if (length > 0)
        rest->text = bytes_after(rest->text, length);
}

static void skip_gaps(Lexer *lexer)
{
    for (size_t length; (length = match_gap(lexer->rest.text)) > 0;)
        lexer_skip(lexer, length);
}

static Span span_ahead(const Lexer *lexer, size_t length)
{
    return (Span){.line = lexer->rest.line,
                  .column = lexer->rest.column,
                  .offset = (uint32_t)(lexer->rest.text.data - lexer->origin),
                  .length = (uint32_t)length};
}

Status lexer_check_text(SqlPiece piece, Error *err)
{
    if (piece.text.length > INT32_MAX)
        return error_set(err, ERROR_STATEMENT, "the SQL text is longer than 2 GiB");
    if (piece.text.length == 0)
        return STATUS_OK;
    size_t good_length = strnlen(piece.text.data, utf8_valid_length(piece.text));
    if (good_length == piece.text.length)
        return STATUS_OK;
    Lexer lexer = lexer_of(piece);
    lexer_skip(&lexer, good_length);
    Span span = span_ahead(&lexer, 1);
    uint8_t byte = (uint8_t)piece.text.data[good_length];
    if (byte == 0)
        return error_at(err, span, "the SQL text contains a NUL character");
    return error_at(err, span, "the SQL text is not valid UTF-8 (byte 0x%02X)", byte);
}

void lexer_skip_to_statement(Lexer *lexer)
{
    for (skip_gaps(lexer); starts_with(lexer->rest.text, ";"); skip_gaps(lexer))
        lexer_skip(lexer, 1);
}

Token lexer_next(Lexer *lexer)
{
    skip_gaps(lexer);
    Match match = match_token(lexer->rest.text);
    Token token = {match.kind, span_ahead(lexer, match.length), lexer->rest.text.data};
    lexer_skip(lexer, match.length);
    return token;
}

bool token_is_spelt(Token token, Bytes spelling)
{
    return compare_word(token_bytes(token), spelling) == 0;
}

static const char *find_spelling(const Spelling *spellings, size_t count, int kind)
{
    for (size_t i = 0; i < count; i++) {
        if (spellings[i].kind == kind)
            return spellings[i].text;
    }
    return NULL;
}

const char *token_keyword(int kind)
{
    return find_spelling(keywords, COUNT_OF(keywords), kind);
}

const char *token_symbol(int kind)
{
    return find_spelling(symbols, COUNT_OF(symbols), kind);
}

/* Keywords that are common names, and that mean something else only where no name can stand. */
static bool needs_no_quotes(int kind)
{
    static const int kinds[] = {
        TOKEN_WORD,   TOKEN_ASC,    TOKEN_CASCADE, TOKEN_CONSUMER, TOKEN_DESC,  TOKEN_FIRST,
        TOKEN_GLOBAL, TOKEN_GROUPS, TOKEN_ID,      TOKEN_IDLE,     TOKEN_LAG,   TOKEN_LAST,
        TOKEN_NULLS,  TOKEN_ORDER,  TOKEN_RETURNS, TOKEN_SLIDING,  TOKEN_UNION,
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i] == kind)
            return true;
    }
    return false;
}

bool name_is_plain(const char *name)
{
    Bytes text = bytes_of(name);
    Match match = match_word(text);
    return is_letter(name[0]) && needs_no_quotes(match.kind) && match.length == text.length &&
           strpbrk(name, "abcdefghijklmnopqrstuvwxyz") == NULL;
}
