/* engine.h: the two ways into the automaton that lemon makes from grammar.y, which defines them. */
#pragma once

#include "parser/builder.h"

/* A level of a tree takes at most eight entries, so only redundant parentheses fill the stack
 * before AST_MAX_DEPTH is met. It is a macro because lemon's template tests it with #if. */
#define ENGINE_STACK_SIZE 16384
_Static_assert(ENGINE_STACK_SIZE > 8 * AST_MAX_DEPTH, "the stack must hold the deepest tree");

/* Builds the statement that the tokens spell. The outcome is in the builder. */
void engine_run(Builder *builder, const TokenList *tokens);

/* The automaton with no actions, to ask what could have come next. Zeroed, it stands before a
 * statement. Copy it to try a token. */
typedef struct Probe {
    size_t top;
    uint16_t states[ENGINE_STACK_SIZE];
} Probe;

typedef enum ProbeResult {
    PROBE_REFUSED, /* The probe is spent. */
    PROBE_TAKEN,
    PROBE_TAKEN_AS_WORD, /* A keyword that means nothing here, and so serves as a name. */
} ProbeResult;

ProbeResult probe_advance(Probe *probe, int token_kind);

/* Token kinds run from 0 to just below this. */
int engine_token_kind_count(void);
