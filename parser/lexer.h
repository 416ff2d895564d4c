/* lexer.h: cuts SQL text into tokens. It never fails: what is no token becomes one of the kinds
 * that the grammar has no rule for. The kinds, TOKEN_*, come from grammar.y.
 *
 * Ownership: a lexer and its tokens borrow the text. Threading: one thread at a time. */
#pragma once

#include "parser/grammar.h"
#include "parser/parser.h"

enum {
    TOKEN_END_OF_TEXT = 0 /* As lemon has it. */
};

typedef struct Token {
    int kind;
    Span span;
    const char *start;
} Token;

typedef VECTOR(Token) TokenList;

typedef struct Lexer {
    const char *origin; /* Offsets count from here. */
    SqlPiece rest;
} Lexer;

static inline Lexer lexer_of(SqlPiece piece)
{
    return (Lexer){.origin = piece.text.data, .rest = piece};
}

static inline Bytes token_bytes(Token token)
{
    return (Bytes){token.start, token.span.length};
}

/* Refuses invalid UTF-8, NUL, and more text than a Span can address. */
Status lexer_check_text(SqlPiece piece, Error *err);

/* Moves past space, comments and semicolons, to where a statement may start. */
void lexer_skip_to_statement(Lexer *lexer);

Token lexer_next(Lexer *lexer);

/* Moves past so many bytes, whatever they are. */
void lexer_skip(Lexer *lexer, size_t length);

/* Whether the token is written as `spelling`, in any case. */
bool token_is_spelt(Token token, Bytes spelling);

/* The keyword of a kind, or NULL. */
const char *token_keyword(int kind);
/* The punctuation of a kind, or NULL. */
const char *token_symbol(int kind);

/* Whether a name reads back the same without quotes, wherever it stands. */
bool name_is_plain(const char *name);
