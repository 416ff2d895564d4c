/* function.h: what a SQL function is. The runtime supplies one table row for each; the type
 * checker, SHOW FUNCTIONS and DESCRIBE FUNCTION all read that row.
 *
 * Ownership and threading: rows and tables are constant, and any thread may read them. */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "base/vector.h"

typedef struct DeclaredFunction DeclaredFunction;
typedef struct Expr Expr;
typedef struct FunctionDef FunctionDef;
typedef struct FunctionTable FunctionTable;
typedef struct BoundCall BoundCall;

enum {
    FUNCTION_MAX_PARAMETERS = 6,
    FUNCTION_MAX_STATE_VALUES = 6,
    FUNCTION_MAX_LAMBDA_VARIABLES = 24,
};

/* What evaluation needs. One thread at a time. */
typedef struct EvalContext {
    Arena *scratch; /* Results live here. */
    /* Set, with `error`, by a step that fails on its input. The step still returns, with NULL, and
     * whoever began the evaluation clears the flag. */
    bool failed;
    /* With `failed`: every failure was inside a function call. As in ksqlDB, only that call is
     * NULL, and the result of the whole expression stands. */
    bool contained;
    /* Numbers the values that aggregates keep in order of arrival. It starts from the clock, so
     * that it also rises from one run of a task to the next. */
    int64_t arrivals;
    size_t scratch_start_bytes; /* What `scratch` held before the work on this row. */
    size_t lambda_steps;        /* Taken by the outermost call that has a lambda. */
    Value variables[FUNCTION_MAX_LAMBDA_VARIABLES]; /* Of the lambdas that are being called. */
    Error error;
} EvalContext;

/* Fails the evaluation with ERROR_RECORD, and returns NULL for the step to return. */
Value eval_fail(EvalContext *context, const char *format, ...) PRINTF_LIKE(2, 3);

typedef Value FunctionEvaluate(const BoundCall *call, const Value *arguments, EvalContext *context);

/* An aggregate's state is a few values, which the operator stores between rows. They may borrow
 * from the arguments and from the scratch arena. */
typedef void AggregateStep(const BoundCall *call, Value *state, const Value *values,
                           EvalContext *context);

typedef struct AggregateOps {
    void (*start)(const BoundCall *call, Value *state);
    AggregateStep *add; /* Takes in a row's arguments. */
    /* Takes back arguments that were added. NULL if the function cannot aggregate a table. */
    AggregateStep *remove;
    /* Takes in the state of a later session. NULL if the function cannot aggregate sessions. */
    AggregateStep *merge;
    Value (*result)(const BoundCall *call, const Value *state, EvalContext *context);
    /* Rows give exactly the same state however they are ordered, split up and merged. */
    bool ignores_order;
} AggregateOps;

/* A call whose overload is chosen and whose arguments have the parameters' types. */
struct BoundCall {
    const FunctionDef *function;
    const Expr *const *arguments;
    size_t argument_count;
    const Type *result; /* For a table function, the type of each row. */

    /* Scalar functions, and table functions, which return their rows as an ARRAY, or NULL. */
    FunctionEvaluate *evaluate;
    const Expr *body; /* Of a SQL function, in place of `evaluate`. Its row is the arguments. */

    const AggregateOps *aggregate;
    const Type *const *state_types;
    size_t state_count;
    bool
        is_distinct; /* COUNT(DISTINCT x). Its operator keeps the values, and so takes the steps. */
    size_t limit;    /* What the function's `read_limit` gave, if it has one. */
};

typedef enum FunctionKind {
    FUNCTION_SCALAR,
    FUNCTION_AGGREGATE,
    FUNCTION_TABLE,
    FUNCTION_PROCESSOR, /* A plug-in's, which is called in FROM. */
} FunctionKind;

/* A row spells its types as patterns, which DESCRIBE FUNCTION shows as they are:
 *
 *   BIGINT, STRING, ...      That type, by the name type_kind_name gives it. Numbers widen to it.
 *   T, K, V, ...             One letter: any type, the same wherever the letter appears.
 *   DECIMAL                  Any precision and scale, the same wherever it appears.
 *   ANY                      Any type, with no tie to the other arguments.
 *   ARRAY<T>, MAP<K, V>      Patterns nest.
 *   (K, V) => U              A lambda. Its parameters are letters that other arguments settle.
 *   INTERVALUNIT             A word such as DAYS, which arrives as its length in milliseconds.
 *
 * A string literal also fits DATE, TIME and TIMESTAMP. */
#define FUNCTION_TIME_UNIT "INTERVALUNIT"

typedef struct FunctionParameter {
    const char *name;
    const char *type;
    bool variadic; /* Stands for any number of arguments, even none. At most one in an overload. */
    bool constant; /* Takes only a literal, which is not NULL. */
} FunctionParameter;

typedef struct FunctionOverload {
    FunctionParameter parameters[FUNCTION_MAX_PARAMETERS];
    const char *result;
    FunctionEvaluate *evaluate;                   /* Scalar and table functions. */
    const AggregateOps *aggregate;                /* Aggregate functions... */
    const char *state[FUNCTION_MAX_STATE_VALUES]; /* ...and the types of their state. */
    /* Optional, for what patterns cannot say: it may refuse the call or adjust its types. */
    Status (*refine)(BoundCall *call, Arena *arena, Error *err);
} FunctionOverload;

typedef struct FunctionExample {
    const char *call;   /* Constant arguments only. An aggregate is given that one row. */
    const char *result; /* As CAST to STRING shows it; a table function's rows as an ARRAY. */
} FunctionExample;

struct FunctionDef {
    const char *name;     /* In upper case. */
    const char *category; /* As SHOW FUNCTIONS gives it: "STRING", "DATE / TIME". */
    const char *description;
    FunctionExample example;
    FunctionKind kind;
    /* A scalar function is otherwise NULL, without being called, if any argument is. Aggregate and
     * table functions always see their NULLs. */
    bool sees_nulls;
    bool is_volatile; /* The same arguments may give another result, so no call is a constant. */
    size_t (*read_limit)(
        const FunctionTable *table); /* Optional: a setting that calls depend on. */
    /* Ends with one that has no `result`. Of those that fit equally well, the first is chosen. */
    const FunctionOverload *overloads;
    const DeclaredFunction *declared; /* In place of those, if it is not built in. */
};

#define FUNCTION_OVERLOADS(...) ((const FunctionOverload[]){__VA_ARGS__, {.result = NULL}})

typedef VECTOR(const FunctionDef *) FunctionList;

/* What planning one statement has taken from the functions that are not built in. */
typedef struct FunctionUses {
    Arena *arena;
    FunctionList functions;
    size_t expanded_terms;
} FunctionUses;

struct FunctionTable {
    /* Those that are not built in. One hides a built-in function, or an earlier one, of its name.
     */
    FunctionList declared;
    FunctionUses *uses; /* Optional. With it, the table is for one statement and one thread. */
    /* Ends with NULL. Each family is an array that ends with a row that has no `name`. */
    const FunctionDef *const *families;
    /* The most elements that COLLECT_LIST and COLLECT_SET keep; 0 for the default of 1000. */
    size_t collect_list_limit;
    size_t collect_set_limit;
};

/* `name` may be in any case. NULL if there is no such function. */
const FunctionDef *function_list_find(FunctionList list, const char *name);
const FunctionDef *function_table_find(const FunctionTable *table, const char *name);

/* The same, but fails with ERROR_STATEMENT and a suggestion. */
Status function_table_require(const FunctionTable *table, const char *name, Span span,
                              const FunctionDef **function, Error *err);

/* Every function, sorted by name. */
const FunctionDef *const *function_table_list(const FunctionTable *table, Arena *arena,
                                              size_t *count);

/* "SCALAR", "AGGREGATE", "TABLE" or "PROCESSOR". */
const char *function_kind_name(FunctionKind kind);

size_t function_parameter_count(const FunctionOverload *overload);

/* "SPLIT(text STRING, delimiter STRING)". */
void function_print_overload(Buffer *out, const FunctionDef *function,
                             const FunctionOverload *overload);
