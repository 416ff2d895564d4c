#include "tests/unit/expr_fixture.h"

#include "base/clock.h"
#include "parser/parser.h"
#include "runtime/expr/value_text.h"
#include "runtime/functions/functions.h"

ExprFixture expr_test;

static const Expr *add_column(const Type *type, Value value)
{
    VECTOR_PUSH_IN(&expr_test.arena, &expr_test.row, value);
    return expr_column(&expr_test.arena, type, expr_test.row.count - 1);
}

static Status resolve(void *context, const AstExpr *node, const Expr **expr, Error *err)
{
    (void)context;
    if (node->kind == AST_COLUMN && strcmp(node->name.text, "ROWTIME") == 0)
        *expr = add_column(type_simple(TYPE_BIGINT), value_integer(DAY_MS + SECOND_MS));
    if (node->kind == AST_CALL && strcmp(node->name.text, "COL") == 0) {
        const Expr *content;
        Value value;
        TRY(typer_check(&expr_test.typer, node->operands.items[0], &content, err));
        TRY(eval_constant(content, &expr_test.arena, &value, err));
        *expr = add_column(content->type, value);
    }
    return STATUS_OK;
}

static void set_up(void)
{
    expr_test = (ExprFixture){
        .typer = {&expr_test.arena, functions_built_in(), "WHERE", resolve, NULL},
        .context = {.scratch = &expr_test.arena},
    };
}

static void tear_down(void)
{
    arena_free(&expr_test.arena);
}

TCase *expr_test_case(Suite *suite)
{
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    suite_add_tcase(suite, tests);
    return tests;
}

const AstExpr *expr_test_parse(const char *sql)
{
    const char *text = arena_format(&expr_test.arena, "SELECT %s FROM t;", sql);
    const AstStatement *statement;
    Error err;
    if (parse_statement(bytes_of(text), &expr_test.arena, &statement, &err) != STATUS_OK)
        ck_abort_msg("%s: %s", sql, error_text(&err).text);
    return statement->select->items.items[0].expr;
}

const Expr *expr_test_check(const char *sql)
{
    const Expr *expr;
    Error err;
    if (typer_check(&expr_test.typer, expr_test_parse(sql), &expr, &err) != STATUS_OK)
        ck_abort_msg("%s: %s", sql, error_text(&err).text);
    return expr;
}

BoundCall expr_test_bind(const char *call_sql)
{
    BoundCall call;
    Error err;
    ASSERT_OK(typer_bind_call(&expr_test.typer, expr_test_parse(call_sql), &call, &err), &err);
    return call;
}

const char *expr_test_text(const Type *type, Value value)
{
    return arena_copy_bytes(&expr_test.arena, value_text(type, value)).data;
}

const char *expr_test_evaluate(const Expr *expr)
{
    expr_test.context.failed = false;
    Value value =
        eval_run(eval_compile(expr, &expr_test.arena), expr_test.row.items, &expr_test.context);
    if (expr_test.context.failed)
        return arena_format(&expr_test.arena, "failed: %s", expr_test.context.error.message);
    return expr_test_text(expr->type, value);
}

void assert_gives(ExprCase test)
{
    const Expr *expr = expr_test_check(test.sql);
    const char *got = expr_test_evaluate(expr);
    if (strstr(test.expected, " :: ") != NULL)
        got = arena_format(&expr_test.arena, "%s :: %s", got,
                           type_text(&expr_test.arena, expr->type));
    ck_assert_msg(strcmp(got, test.expected) == 0, "%s gave %s, not %s", test.sql, got,
                  test.expected);
}

void assert_refused(ExprCase test)
{
    const Expr *expr;
    Error err;
    Status status = typer_check(&expr_test.typer, expr_test_parse(test.sql), &expr, &err);
    ck_assert_msg(status != STATUS_OK, "%s was accepted", test.sql);
    ASSERT_FAILS(status, &err, test.expected);
    ck_assert_int_eq(err.kind, ERROR_STATEMENT);
    ck_assert_msg(err.span.line > 0, "%s was refused with no position", test.sql);
}

void assert_fails_on_row(ExprCase test)
{
    const char *got = expr_test_evaluate(expr_test_check(test.sql));
    ck_assert_msg(expr_test.context.failed && strstr(got, test.expected) != NULL,
                  "%s gave %s, not a failure with \"%s\"", test.sql, got, test.expected);
}
