/* declared.h: the functions that are not built in: those of CREATE FUNCTION and of plug-ins. Each
 * has one signature, of exact types.
 *
 * A persistent query's command carries the declarations of all that it calls. So its SQL keeps its
 * meaning when a SQL function is replaced or dropped, and can be planned where a plug-in is
 * missing.
 *
 * Ownership: a function lives in an arena, with a copy of its declaration. A plan borrows the
 * plug-in functions that it calls, and has its own copy of the others. */
#pragma once

#include "base/schema.h"
#include "parser/ast.h"
#include "planner/function.h"

/* All that planning depends on. */
typedef struct FunctionDeclaration {
    FunctionKind kind;
    const char *signature; /* "F(X INT) RETURNS INT" */
    const char *body;      /* A SQL function's expression. NULL for a plug-in's, which has these: */
    const char *plugin;
    const char *state_type; /* An aggregate's, or NULL. */
    bool retracts;
    bool merges;
} FunctionDeclaration;

struct DeclaredFunction {
    FunctionDeclaration declaration;
    Schema parameters;
    const Type *result;
    const Type *state_type;
    const AstExpr *body;

    /* The runtime fills these in for a function whose plug-in is loaded. */
    const void *implementation;
    FunctionEvaluate *evaluate;
    AggregateOps aggregate;
};

/* A plug-in's function comes out missing: it can be planned, and fails if it is called. */
Status declared_function_new(const FunctionDeclaration *declaration, Arena *arena,
                             FunctionDef **function, DeclaredFunction **declared, Error *err);

/* For CREATE FUNCTION. The body is borrowed from the statement, and is not checked. */
Status declared_function_from_statement(const AstStatement *statement, Arena *arena,
                                        const FunctionDef **function, Error *err);

static inline bool declared_function_is_missing(const FunctionDef *function)
{
    return function->declared->body == NULL && function->declared->implementation == NULL;
}

/* Whether a query that was planned with `pinned` can run, on the state it has, with `offered`. */
bool declared_function_serves(const FunctionDef *offered, const FunctionDef *pinned);

/* Notes that a statement calls the function, if the table keeps track. */
void function_table_note_use(const FunctionTable *table, const FunctionDef *function);
