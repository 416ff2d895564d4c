/* unsupported.h: recognises well-known SQL that weir does not take, so that it is refused by name
 * and not as a syntax error. */
#pragma once

#include "parser/lexer.h"

/* Fails if such a construct explains why the grammar refused the token at `refused`. */
Status unsupported_check(const TokenList *tokens, size_t refused, Error *err);
