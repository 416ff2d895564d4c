/* function.h: what a SQL function is. The runtime supplies one table row for each; the type
 * checker, SHOW FUNCTIONS and DESCRIBE FUNCTION all read that row. */
#pragma once

#include "base/error.h"
#include "base/value.h"

typedef struct Expr Expr;
typedef struct FunctionDef FunctionDef;
typedef struct FunctionTable FunctionTable;
typedef struct BoundCall BoundCall;

/* What evaluation needs. One thread at a time. */
typedef struct EvalContext {
    Arena *scratch; /* Results live here. */
    /* Set, with `error`, by a step that fails on its input. The step still returns, with NULL, and
     * whoever began the evaluation clears the flag. */
    bool failed;
    Error error;
} EvalContext;

/* An aggregate's state is a few values, which the operator stores between rows. They may borrow
 * from the arguments and from the scratch arena. */
typedef struct AggregateOps {
    void (*start)(const BoundCall *call, Value *state);
    void (*add)(const BoundCall *call, Value *state, const Value *arguments, EvalContext *context);
    Value (*result)(const BoundCall *call, const Value *state, EvalContext *context);
} AggregateOps;

/* A call whose overload is chosen and whose arguments have the parameters' types. */
struct BoundCall {
    const FunctionDef *function;
    const Expr *const *arguments;
    size_t argument_count;
    const Type *result; /* For a table function, the type of each row. */

    /* Scalar functions, and table functions, which return their rows as an ARRAY, or NULL. */
    Value (*evaluate)(const BoundCall *call, const Value *arguments, EvalContext *context);

    const AggregateOps *aggregate;
    const Type *const *state_types;
    size_t state_count;
};
