/* print.h: writes syntax trees as SQL on one line that parses back to the same tree. Names are in
 * backticks, and parentheses appear only where they are needed. Spans and depths are not read, so
 * a tree may be put together by hand. */
#pragma once

#include "base/buffer.h"
#include "parser/ast.h"

void ast_print_type(Buffer *out, const AstType *type);
void ast_print_expr(Buffer *out, const AstExpr *expr);
void ast_print_item(Buffer *out, const AstSelectItem *item);
void ast_print_select(Buffer *out, const AstSelect *select);
/* With its semicolon. */
void ast_print_statement(Buffer *out, const AstStatement *statement);

/* In backticks only if it needs them. */
void ast_print_name(Buffer *out, const char *name);
/* A string literal, in its quotes. */
void ast_print_string(Buffer *out, const char *text);

/* For messages: as ast_print_expr, with backticks only on the names that need them. */
const char *ast_expr_text(Arena *arena, const AstExpr *expr);
