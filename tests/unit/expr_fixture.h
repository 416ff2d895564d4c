/* expr_fixture.h: checks and evaluates expressions written as SQL.
 *
 * COL(x) is a column that holds the constant x, so that a test can reach the steps that constant
 * folding would remove. ROWTIME is a column that holds one day and one second past 1970. */
#pragma once

#include "base/vector.h"
#include "planner/typing.h"
#include "runtime/expr/eval.h"
#include "tests/unit/unit.h"

typedef struct ExprFixture {
    Arena arena;
    Typer typer;
    VECTOR(Value) row;
    EvalContext context;
} ExprFixture;

/* Fresh for each test of a case that expr_test_case made. */
extern ExprFixture expr_test;

TCase *expr_test_case(Suite *suite);

const AstExpr *expr_test_parse(const char *sql);
const Expr *expr_test_check(const char *sql);
BoundCall expr_test_bind(const char *call_sql);

/* As CAST to STRING shows it, or "null". */
const char *expr_test_text(const Type *type, Value value);

/* The value for the fixture's row as text, or "failed: " and the reason. */
const char *expr_test_evaluate(const Expr *expr);

typedef struct ExprCase {
    const char *sql;
    const char *expected;
} ExprCase;

/* `expected` is the value, followed by " :: " and the type if that matters. */
void assert_gives(ExprCase test);

/* `expected` is part of the message, from the type checker or from evaluation. */
void assert_refused(ExprCase test);
void assert_fails_on_row(ExprCase test);

/* Defines a test that asserts the same of everything in the array `name`_cases. */
#define EXPR_TEST(name, assertion)                          \
    START_TEST(name)                                        \
    {                                                       \
        for (size_t i = 0; i < COUNT_OF(name##_cases); i++) \
            assertion(name##_cases[i]);                     \
    }                                                       \
    END_TEST
