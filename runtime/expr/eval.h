/* eval.h: evaluates typed expressions. Compiling picks a specialised step for each node once, so
 * that a row costs one indirect call per node and no look at a type.
 *
 * Ownership: an Eval lives in the arena it was compiled in, and borrows the Expr.
 * Threading: compile one for each task. */
#pragma once

#include "planner/expr.h"

typedef struct Eval Eval;

/* Every step starts with this. */
struct Eval {
    Value (*run)(const Eval *eval, const Value *row, EvalContext *context);
};

const Eval *eval_compile(const Expr *expr, Arena *arena);

/* Gives the expressions that are evaluated from here on a fresh allowance of scratch memory. */
static inline void eval_begin_row(EvalContext *context)
{
    context->scratch_start_bytes = context->scratch->held_bytes;
}

/* The result borrows from the row, the expression and context->scratch. If context->failed is set
 * afterwards, disregard the result unless context->contained is too. */
static inline Value eval_run(const Eval *eval, const Value *row, EvalContext *context)
{
    return eval->run(eval, row, context);
}

/* For a function that was given a lambda as an argument. */
Value eval_call_lambda(Value lambda, const Value *parameters, size_t count, EvalContext *context);

/* Evaluates, once, an expression that reads no column. Failures are ERROR_STATEMENT. */
Status eval_constant(const Expr *expr, Arena *arena, Value *value, Error *err);
