#include "parser/diagnose.h"

#include "base/suggest.h"
#include "base/utf8.h"
#include "parser/engine.h"
#include "parser/unsupported.h"

enum {
    MOST_ALTERNATIVES = 10, /* A longer list helps nobody. */
    CONVINCING_RUN = 2, /* A repair is believed if the grammar then takes this many more tokens. */
};

/* The automaton just before one token. */
typedef struct Place {
    Probe probe;
    const TokenList *tokens;
    size_t index;
} Place;

/* Kinds of token that are named as one when all of them would do. Each list ends with 0. */
typedef struct Family {
    const char *name;
    int kinds[24];
} Family;

static const Family families[] = {
    {"a statement", {TOKEN_ALTER,    TOKEN_ASSERT, TOKEN_CREATE,    TOKEN_DESCRIBE, TOKEN_DROP,
                     TOKEN_EXPLAIN,  TOKEN_FLUSH,  TOKEN_INSERT,    TOKEN_LIST,     TOKEN_SELECT,
                     TOKEN_SET,      TOKEN_SHOW,   TOKEN_TERMINATE, TOKEN_UNSET,    TOKEN_DEFINE,
                     TOKEN_UNDEFINE, TOKEN_PAUSE,  TOKEN_RESUME,    TOKEN_DELETE,   TOKEN_WITH}},
    {"an expression",
     {TOKEN_WORD, TOKEN_QUOTED, TOKEN_STRING, TOKEN_INTEGER, TOKEN_DECIMAL, TOKEN_DOUBLE,
      TOKEN_NULL, TOKEN_TRUE, TOKEN_FALSE, TOKEN_PLUS, TOKEN_MINUS, TOKEN_OPEN, TOKEN_CASE,
      TOKEN_CAST}},
    {"a literal",
     {TOKEN_STRING, TOKEN_INTEGER, TOKEN_DECIMAL, TOKEN_DOUBLE, TOKEN_NULL, TOKEN_TRUE, TOKEN_FALSE,
      TOKEN_MINUS}},
    {"a type", {TOKEN_WORD, TOKEN_QUOTED, TOKEN_ARRAY, TOKEN_MAP, TOKEN_STRUCT}},
    {"a name", {TOKEN_WORD, TOKEN_QUOTED}},
    {"a string", {TOKEN_STRING}},
    {"a whole number", {TOKEN_INTEGER}},
};

/* What could only lengthen the expression before it. They go without saying. */
static const int continuations[] = {
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_PERCENT,
    TOKEN_CONCAT,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_DIAMOND,
    TOKEN_LESS,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_EQUAL,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_NOT,
    TOKEN_IS,
    TOKEN_IN,
    TOKEN_LIKE,
    TOKEN_BETWEEN,
    TOKEN_DOT,
    TOKEN_ARROW,
    TOKEN_LAMBDA,
    TOKEN_OPEN,
    TOKEN_OPEN_BRACKET,
    0,
};

static const int keywords_as_names[] = {TOKEN_IF, TOKEN_ARRAY, TOKEN_MAP, TOKEN_STRUCT, 0};

static const int clause_starts[] = {
    TOKEN_JOIN,   TOKEN_WINDOW, TOKEN_WHERE, TOKEN_GROUP, TOKEN_PARTITION,
    TOKEN_HAVING, TOKEN_ORDER,  TOKEN_EMIT,  TOKEN_LIMIT, 0,
};

static bool is_among(int kind, const int *kinds)
{
    while (*kinds != 0 && *kinds != kind)
        kinds++;
    return *kinds != 0;
}

/* Asking the automaton */

static Token token_at(const Place *place)
{
    return place->tokens->items[place->index];
}

/* Advances over the tokens from `start` until `end` or a refusal, and says where it stopped. */
static size_t run_probe(Probe *probe, const TokenList *tokens, size_t start, size_t end)
{
    while (start < end && probe_advance(probe, tokens->items[start].kind) != PROBE_REFUSED)
        start++;
    return start;
}

static Place place_before(const TokenList *tokens, size_t index)
{
    Place place = {.tokens = tokens, .index = index};
    run_probe(&place.probe, tokens, 0, index);
    return place;
}

static bool takes(const Place *place, int kind)
{
    Probe probe = place->probe;
    return probe_advance(&probe, kind) == PROBE_TAKEN;
}

/* Whether all goes well for a while with a token of `kind` here, and then those from `resume`. */
static bool is_repaired_by(const Place *place, int kind, size_t resume)
{
    Probe probe = place->probe;
    size_t end = resume + CONVINCING_RUN;
    size_t last = place->tokens->count - 1;
    if (end > last)
        end = place->tokens->items[last].kind == TOKEN_SEMICOLON ? last + 1 : last;
    return probe_advance(&probe, kind) != PROBE_REFUSED &&
           run_probe(&probe, place->tokens, resume, end) >= end;
}

/* What was expected, and what was found */

typedef VECTOR(const char *) Alternatives;

static void strike_out(bool *expected, const int *kinds)
{
    for (; *kinds != 0; kinds++)
        expected[*kinds] = false;
}

static bool has_all(const bool *expected, const int *kinds)
{
    while (*kinds != 0 && expected[*kinds])
        kinds++;
    return *kinds == 0;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A flag for each kind of token. */
static bool *find_expected(const Place *place, Arena *arena)
{
    int kind_count = engine_token_kind_count();
    bool *expected = ARENA_ARRAY(arena, bool, (size_t)kind_count);
    for (int kind = 1; kind < kind_count; kind++)
        expected[kind] = takes(place, kind);
    if (expected[TOKEN_OR] || expected[TOKEN_SLASH]) {
        bool ends_bound = !expected[TOKEN_OR] && expected[TOKEN_AND]; /* Inside BETWEEN. */
        strike_out(expected, continuations);
        expected[TOKEN_AND] = ends_bound;
    }
    if (expected[TOKEN_CASE])
        expected[TOKEN_NOT] = false;
    if (expected[TOKEN_QUOTED] && expected[TOKEN_IF]) /* Where only a type may stand, IF cannot. */
        strike_out(expected, keywords_as_names);
    return expected;
}

static Alternatives list_alternatives(const Place *place, Arena *arena)
{
    int kind_count = engine_token_kind_count();
    bool *expected = find_expected(place, arena);
    Alternatives alternatives = {0};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (has_all(expected, families[i].kinds)) {
            strike_out(expected, families[i].kinds);
            VECTOR_PUSH_IN(arena, &alternatives, families[i].name);
        }
    }
    if (expected[TOKEN_WORD] && alternatives.count == 0)
        VECTOR_PUSH_IN(arena, &alternatives,
                       place->index == 1 ? "a variable's name" : "a time unit");
    size_t first_keyword = alternatives.count;
    for (int kind = 1; kind < kind_count; kind++) {
        if (expected[kind] && token_keyword(kind) != NULL)
            VECTOR_PUSH_IN(arena, &alternatives, token_keyword(kind));
    }
    if (alternatives.count > first_keyword)
        qsort(alternatives.items + first_keyword, alternatives.count - first_keyword,
              sizeof *alternatives.items, compare_texts);
    for (int kind = 1; kind < kind_count; kind++) {
        if (expected[kind] && token_symbol(kind) != NULL)
            VECTOR_PUSH_IN(arena, &alternatives, arena_format(arena, "'%s'", token_symbol(kind)));
    }
    return alternatives;
}

static const char *describe_expected(const Place *place, Arena *arena)
{
    Alternatives alternatives = list_alternatives(place, arena);
    if (alternatives.count == 0 || alternatives.count > MOST_ALTERNATIVES)
        return "";
    const char *text = arena_format(arena, ": expected %s", alternatives.items[0]);
    for (size_t i = 1; i < alternatives.count; i++)
        text = arena_format(arena, "%s%s%s", text, i + 1 < alternatives.count ? ", " : " or ",
                            alternatives.items[i]);
    return text;
}

static const char *describe_token(Token token, Arena *arena)
{
    if (token.kind == TOKEN_END_OF_TEXT)
        return "the end of the text";
    const char *quote = token.kind == TOKEN_STRING || token.kind == TOKEN_QUOTED ? "" : "'";
    return arena_format(arena, "%s%s%s", quote, utf8_excerpt(token_bytes(token)).text, quote);
}

/* The end of the text is shown just after the last token, not after the space that follows it. */
static Span span_to_show(const Place *place)
{
    Token token = token_at(place);
    if (token.kind != TOKEN_END_OF_TEXT || place->index == 0)
        return token.span;
    Token last = place->tokens->items[place->index - 1];
    Lexer lexer = lexer_of((SqlPiece){token_bytes(last), last.span.line, last.span.column});
    lexer_next(&lexer);
    return (Span){lexer.rest.line, lexer.rest.column, last.span.offset + last.span.length, 0};
}

static void report(const Place *place, Arena *arena, Error *err)
{
    error_fill(err, ERROR_STATEMENT, span_to_show(place), "syntax error at %s%s",
               describe_token(token_at(place), arena), describe_expected(place, arena));
}

/* Remedies */

/* The kind of the keyword that the word here was meant to be, or 0. */
static int intended_keyword(const Place *place, Arena *arena)
{
    Token token = token_at(place);
    if (token.kind != TOKEN_WORD && token_keyword(token.kind) == NULL)
        return 0;
    Suggestion suggestion = {.typed = arena_copy_bytes(arena, token_bytes(token)).data};
    int best = 0;
    for (int kind = 1; kind < engine_token_kind_count(); kind++) {
        const char *keyword = token_keyword(kind);
        if (keyword == NULL || kind == token.kind || !takes(place, kind))
            continue;
        suggestion_offer(&suggestion, keyword);
        if (suggestion.best == keyword)
            best = kind;
    }
    return best;
}

static bool starts_statement(int kind)
{
    Probe probe = {0};
    return probe_advance(&probe, kind) != PROBE_REFUSED;
}

static bool lacks_semicolon(const Place *place)
{
    int kind = token_at(place).kind;
    return takes(place, TOKEN_SEMICOLON) && (kind == TOKEN_END_OF_TEXT || starts_statement(kind));
}

static const char *find_remedy(const Place *place, Arena *arena)
{
    Token token = token_at(place);
    int previous = place->index > 0 ? place->tokens->items[place->index - 1].kind : 0;
    size_t next = place->index + 1;
    if (token.kind == TOKEN_SELECT && is_repaired_by(place, TOKEN_AS, place->index))
        return "Put AS before SELECT.";
    if (lacks_semicolon(place))
        return token.kind == TOKEN_END_OF_TEXT
                   ? "End the statement with a semicolon."
                   : "Is a semicolon missing after the statement before this?";
    int keyword = intended_keyword(place, arena);
    if (keyword != 0 && (token.kind == TOKEN_WORD || is_repaired_by(place, keyword, next)))
        return arena_format(arena, "Did you mean %s?", token_keyword(keyword));
    if (token_keyword(token.kind) != NULL && takes(place, TOKEN_QUOTED) &&
        is_repaired_by(place, TOKEN_QUOTED, next))
        return arena_format(arena, "%s is a reserved word. To use it as a name, write `%s`.",
                            token_keyword(token.kind), token_keyword(token.kind));
    if (previous == TOKEN_COMMA && (token.kind == TOKEN_FROM || token.kind == TOKEN_CLOSE))
        return "Remove the comma before it.";
    if ((token.kind == TOKEN_QUOTED || token.kind == TOKEN_WORD) &&
        is_repaired_by(place, TOKEN_STRING, next))
        return "Put a string in single quotes.";
    if (token.kind == TOKEN_STRING && takes(place, TOKEN_QUOTED) && !takes(place, TOKEN_COMMA))
        return "Single quotes make a string. Put a name in backticks.";
    if (token.kind == TOKEN_MINUS && previous == TOKEN_WORD)
        return "A name with a hyphen in it needs backticks.";
    if (token.kind == TOKEN_EQUAL && previous == TOKEN_EQUAL)
        return "Compare with a single =.";
    if (is_among(token.kind, clause_starts) && takes(place, TOKEN_SEMICOLON))
        return "The clauses of a SELECT go in this order: FROM, JOIN, WINDOW, WHERE, GROUP BY, "
               "PARTITION BY, HAVING, ORDER BY, EMIT, LIMIT.";
    if (token.kind != TOKEN_END_OF_TEXT && is_repaired_by(place, TOKEN_COMMA, place->index))
        return "Is a comma missing before it?";
    return "";
}

/* The grammar takes a misspelt keyword for a name if it can, and so stumbles a token late. */
static bool is_to_blame(const Place *previous, Arena *arena)
{
    Token token = token_at(previous);
    Token refused = previous->tokens->items[previous->index + 1];
    if (refused.kind == TOKEN_END_OF_TEXT)
        return false;
    if (token.kind != TOKEN_WORD)
        return lacks_semicolon(previous);
    int keyword = intended_keyword(previous, arena);
    return keyword != 0 && is_repaired_by(previous, keyword, previous->index + 1);
}

/* Text that is no token */

static Status report_unclosed(Token token, Error *err)
{
    token.span.length = 1;
    if (token.start[0] == '/')
        return error_at(err, token.span, "syntax error: this comment is never closed with */");
    error_fill(err, ERROR_STATEMENT, token.span, "syntax error: this %s is never closed",
               token.start[0] == '\'' ? "string" : "quoted name");
    return error_hint(err, "End it with %c. To put that character inside it, write it twice.",
                      token.start[0]);
}

static Status report_stray(Token token, Error *err)
{
    uint32_t character = 0;
    utf8_decode(token_bytes(token), &character);
    if (character > ' ' && character <= '~')
        return error_at(err, token.span, "syntax error: unexpected character '%c'", token.start[0]);
    error_fill(err, ERROR_STATEMENT, token.span, "syntax error: unexpected character U+%04X",
               character);
    return error_hint(err, "Outside quotes, SQL is plain ASCII. Put a string in straight single "
                           "quotes, and an unusual name in backticks.");
}

Status diagnose_syntax_error(const TokenList *tokens, Error *err)
{
    Probe probe = {0};
    size_t refused = run_probe(&probe, tokens, 0, tokens->count - 1);
    TRY(unsupported_check(tokens, refused, err));
    if (tokens->items[refused].kind == TOKEN_UNCLOSED)
        return report_unclosed(tokens->items[refused], err);
    if (tokens->items[refused].kind == TOKEN_STRAY)
        return report_stray(tokens->items[refused], err);

    Arena arena = {0};
    Place place = place_before(tokens, refused > 0 ? refused - 1 : 0);
    if (refused > 0 && !is_to_blame(&place, &arena))
        place = place_before(tokens, refused);
    report(&place, &arena, err);
    error_fill_hint(err, "%s", find_remedy(&place, &arena));
    arena_free(&arena);
    return STATUS_ERROR;
}
