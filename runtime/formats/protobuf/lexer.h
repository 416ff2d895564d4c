/* lexer.h: cuts a .proto text into tokens. Safe on any thread. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef enum ProtoTokenKind {
    PROTO_TOKEN_END,
    PROTO_TOKEN_WORD,
    PROTO_TOKEN_NUMBER, /* Unsigned, and not yet checked. */
    PROTO_TOKEN_STRING,
    PROTO_TOKEN_SYMBOL, /* One character. */
} ProtoTokenKind;

typedef struct ProtoToken {
    ProtoTokenKind kind;
    Bytes text; /* Borrowed from the source. A string's is what stands between the quotes. */
    Span span;
} ProtoToken;

/* The tokens live in the arena, and the last is PROTO_TOKEN_END. */
Status proto_tokenize(Bytes source, Arena *arena, const ProtoToken **tokens, Error *err);

/* Writes what a string's text stands for, which is never longer. Returns the end of that, or NULL
 * if an escape is not valid. */
char *proto_unescape(Bytes text, char *out);

/* Decimal, hexadecimal or octal digits, with no sign. */
bool proto_parse_unsigned(Bytes text, uint64_t *number);
