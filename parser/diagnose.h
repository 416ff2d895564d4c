/* diagnose.h: explains why a statement's tokens break the grammar. It asks the automaton what it
 * would have taken instead, so its messages follow the grammar as that changes. */
#pragma once

#include "parser/lexer.h"

/* Always returns STATUS_ERROR. */
Status diagnose_syntax_error(const TokenList *tokens, Error *err);
