/* typing.h: checks an expression's syntax tree and gives its typed form. */
#pragma once

#include "parser/ast.h"
#include "planner/expr.h"

typedef struct Expansion Expansion;
typedef struct LambdaVariable LambdaVariable;

typedef struct Typer {
    Arena *arena; /* Results live here, and borrow nothing from the tree. */
    const FunctionTable *functions;
    const char *clause; /* Where the expression stands, for messages: "WHERE". */
    /* Offered every node before it is checked, outermost first. It sets *expr to stand in for the
     * node, or leaves it NULL. It must answer for every column reference. Aggregate and table
     * function calls that it leaves alone are refused. May be NULL, which admits constants only. */
    Status (*resolve)(void *context, const AstExpr *node, const Expr **expr, Error *err);
    void *context;
    const LambdaVariable *variables; /* The checker's own: those in scope, innermost first. */
    const Expansion *expansion;      /* Likewise: the SQL functions whose bodies it is in. */
} Typer;

Status typer_check(const Typer *typer, const AstExpr *node, const Expr **expr, Error *err);

/* Also requires BOOLEAN. */
Status typer_check_condition(const Typer *typer, const AstExpr *node, const Expr **expr,
                             Error *err);

/* Also converts to `type` as INSERT ... VALUES and key lookups do, or says why it cannot. */
Status typer_check_as(const Typer *typer, const AstExpr *node, const Type *type, const Expr **expr,
                      Error *err);

/* Whether `node` is a call of a known function of this kind. */
bool typer_is_call_of_kind(const Typer *typer, const AstExpr *node, FunctionKind kind);

/* Checks the arguments of a call of any kind, and chooses its overload. */
Status typer_bind_call(const Typer *typer, const AstExpr *node, BoundCall *call, Error *err);

/* The narrowest type that both widen to, or NULL. Structs pool their fields. */
const Type *typing_common_type(Arena *arena, const Type *a, const Type *b);

/* Replaces *expr by its conversion to `type`, which the caller has found suitable. Fails if it is
 * a literal that `type` cannot hold. */
Status typing_convert(const Typer *typer, Span span, const Type *type, const Expr **expr,
                      Error *err);

/* Checks a SQL function's body, as an expression whose row is the arguments. */
Status typer_check_body(const Typer *typer, const FunctionDef *function, const Expr **body,
                        Error *err);

/* The type that a column definition or a CAST names. */
Status typer_resolve_type(Arena *arena, const AstType *node, const Type **type, Error *err);
