/* internal.h: what the files of the type checker share. Each CheckNode is given a node with
 * its operands already checked, in an array that it may change and keep. */
#pragma once

#include "planner/typing.h"
#include "planner/typing/patterns.h"

static inline bool is_integer(const Type *type)
{
    return type->kind == TYPE_INT || type->kind == TYPE_BIGINT;
}

static inline bool is_exact_number(const Type *type)
{
    return is_integer(type) || type->kind == TYPE_DECIMAL;
}

static inline bool is_number(const Type *type)
{
    return is_exact_number(type) || type->kind == TYPE_DOUBLE;
}

static inline bool is_temporal(const Type *type)
{
    return type->kind == TYPE_DATE || type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP;
}

static inline bool is_string_literal(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->type->kind == TYPE_STRING && expr->constant.present;
}

/* check.c */

/* For messages: "PRICE * 2 (BIGINT)". */
const char *typing_describe(const Typer *typer, const AstExpr *node, const Type *type);

/* Requires the kind of type, which takes no parameters, or a bare NULL, which is given it. */
Status typing_require_kind(const Typer *typer, const AstExpr *node, TypeKind kind, const char *user,
                           const Expr **expr, Error *err);

/* Refuses the type of a bare NULL, saying that `what` is NULL. */
Status typing_require_known_type(Span span, const Type *type, const char *what, Error *err);

/* types.c */

/* The DECIMAL that holds every value of an INT, BIGINT or DECIMAL. */
Type typing_as_decimal(const Type *type);

/* INT, BIGINT, DECIMAL and DOUBLE, from 0: a number widens to a higher rank. */
int typing_number_rank(const Type *type);

Status typing_require_field(const Type *type, AstName name, size_t *index, Error *err);

/* Adds a name to those of a STRUCT's earlier fields, unless it is one of them. */
Status typing_note_field(Arena *arena, NameIndex *earlier, AstName name, Error *err);

/* As typing_common_type, for a member of a list whose earlier members have `type`. A literal adapts
 * to them: '7' can join numbers, and 7 can join strings. */
const Type *typing_common_type_in_list(Arena *arena, const Type *type, const Expr *member);

/* conversion.c */

/* An INT if it fits, else a BIGINT. */
const Expr *typing_integer_literal(Arena *arena, int64_t number);

/* NULL if the text is no number, or too long for a DECIMAL. */
const Expr *typing_decimal_literal(Arena *arena, Bytes text);

/* What a string literal means where a `type` is wanted, or NULL if nothing. A number has the type
 * that it would have without its quotes. */
const Expr *typing_read_literal(Arena *arena, Bytes text, const Type *type);

/* Converts every `stride`th operand from `first` to the type that typing_common_type_in_list finds.
 */
Status typing_convert_list(const Typer *typer, const AstExpr *node, const Expr **operands,
                           size_t first, size_t stride, Error *err);

/* Converts as an INSERT does, or says why it cannot. */
Status typing_convert_for_assignment(const Typer *typer, const AstExpr *node, const Type *type,
                                     const Expr **expr, Error *err);

typedef Status CheckNode(const Typer *typer, const AstExpr *node, const Expr **operands,
                         const Expr **expr, Error *err);

CheckNode typing_check_cast;

/* arithmetic.c */
CheckNode typing_check_sign, typing_check_arithmetic, typing_check_concat;

/* conditions.c */
CheckNode typing_check_logic, typing_check_comparison, typing_check_is_null, typing_check_in,
    typing_check_like, typing_check_case;

/* collections.c */
CheckNode typing_check_subscript, typing_check_field, typing_check_array, typing_check_map,
    typing_check_struct;

/* lambdas.c */

struct LambdaVariable {
    const char *name;
    const Expr *value;
    const LambdaVariable *outer;
};

/* The variable that the node names, which hides a column of that name; or NULL. */
const LambdaVariable *typing_find_variable(const Typer *typer, const AstExpr *node);
bool typing_reads_variables(const Typer *typer, const AstExpr *node);

/* `match` has the call's other arguments, and learns the type of the lambda's result. */
Status typing_check_lambda(const Typer *typer, const AstExpr *node, PatternMatch *match,
                           const char *pattern, const Expr **expr, Error *err);

/* calls.c; it checks its own operands. */
Status typing_check_call(const Typer *typer, const AstExpr *node, const Expr **expr, Error *err);

/* declared_calls.c: the rest of typer_bind_call, for a function that is not built in. */
Status typing_bind_declared_call(const Typer *typer, const AstExpr *node, const Expr **arguments,
                                 BoundCall *call, Error *err);
