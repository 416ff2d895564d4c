/* builder.h: what the grammar's actions call to put one statement's tree together.
 *
 * An action cannot fail, so these record the first error and still return something sound. The
 * parser looks at `status` after each token. */
#pragma once

#include "parser/lexer.h"

typedef struct Builder {
    Arena *arena;
    SqlDefinitions definitions;
    AstStatement *statement;
    Span last_read;           /* Whenever a rule is reduced, this is its last token. */
    bool refused;             /* The tokens break the grammar; diagnose.h says how. */
    size_t written_out_bytes; /* Roughly, of the custom types so far. */
    int nesting;              /* How many subqueries and calls in FROM are open. */
    Status status;
    Error *err;
} Builder;

#define BUILD_PUSH(builder, list, ...) VECTOR_PUSH_IN((builder)->arena, &(list), __VA_ARGS__)

/* From `first` to the end of the rule being reduced. */
Span build_span(const Builder *builder, Span first);

/* From a word, a quoted name or a string. */
AstName build_name(Builder *builder, Token token);
AstName build_name_as_written(Builder *builder, Token word);
const char *build_string(Builder *builder, Token token);

int64_t build_count(Builder *builder, Token integer);
int64_t build_interval(Builder *builder, Token integer);
int32_t build_schema_id(Builder *builder, Token integer);
AstDuration build_duration(Builder *builder, Token integer, Token unit);
/* Sets a window's option, such as its RETENTION, which may be given once. */
void build_window_option(Builder *builder, AstDuration *option, Token keyword, const char *name,
                         AstDuration value);

/* A built-in type with no parameters, or a custom type. */
AstType *build_simple_type(Builder *builder, Token word);
/* `second` may be NULL. */
AstType *build_parameterised_type(Builder *builder, Token word, Token first, const Token *second);
/* An ARRAY, MAP or STRUCT, from whichever parts it has. */
AstType *build_compound_type(Builder *builder, Token keyword, AstType parts);
/* Completes a CREATE TYPE that has its name. */
void build_create_type(Builder *builder, const AstType *type);

/* `minus` may be NULL. */
AstExpr *build_number(Builder *builder, const Token *minus, Token number);
AstExpr *build_leaf(Builder *builder, AstExprKind kind, Span first);
AstExpr *build_unary(Builder *builder, AstExprKind kind, Span first, const AstExpr *operand);
AstExpr *build_binary(Builder *builder, AstExprKind kind, const AstExpr *left,
                      const AstExpr *right);
/* AND or OR. */
AstExpr *build_logic(Builder *builder, AstExprKind kind, AstExpr *left, const AstExpr *right);
AstExpr *build_node(Builder *builder, AstExprKind kind, Span first, AstExprList operands);
/* Gives a node one more operand, and stretches its span. */
void build_operand(Builder *builder, AstExpr *node, const AstExpr *operand);
void build_operands(Builder *builder, AstExpr *node, AstExprList operands);
AstExpr *build_cast(Builder *builder, Token keyword, const AstExpr *operand, const AstType *type);
/* The name of a lambda's parameter that was read as an expression. */
AstName build_parameter(Builder *builder, const AstExpr *written);
AstExpr *build_lambda(Builder *builder, Span first, const AstName *parameters, size_t count,
                      const AstExpr *body);

AstSelectItem *build_item(Builder *builder, AstItemKind kind, Span first, const AstExpr *expr);
/* Opens a subquery, or a call in FROM. */
void build_nest(Builder *builder);
AstRelation *build_relation(Builder *builder, Span first, AstRelation parts);

/* A query in parentheses stands for SELECT * FROM (query). */
AstSelect *build_reading_of(Builder *builder, const AstSelect *inner);
AstJoin *build_join(Builder *builder, AstJoinKind kind, Token first);
AstWithin *build_within(Builder *builder, Token keyword, AstDuration before, AstDuration after,
                        AstDuration grace);
AstWindow *build_window(Builder *builder, AstWindowKind kind, AstDuration size);

/* Wraps the statement so far, which starts at `first`, in an EXPLAIN. */
void build_explain(Builder *builder, Span first, Token semicolon);
/* Gives the statement its span and its text. */
void build_extent(Builder *builder, Span first, Token semicolon);

void build_too_deep(Builder *builder, Span span);
