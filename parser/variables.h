/* variables.h: puts the values of variables in place of ${name}, without letting one change the
 * shape of its statement.
 *
 * Inside a string or a quoted name a value is text, an unknown name is left as written, and $${
 * stands for ${. Elsewhere the value must make one name or one literal, along with whatever touches
 * it, as in ${prefix}_orders. Comments are left alone, and so are the values that were put in. */
#pragma once

#include "parser/parser.h"

/* The piece's text must have passed lexer_check_text. If it changes, it lives in the arena. */
Status variables_substitute(const Settings *variables, SqlPiece *piece, Arena *arena, Error *err);
