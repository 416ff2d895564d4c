#include "tests/unit/expr_fixture.h"

#include "base/clock.h"
#include "parser/parser.h"
#include "runtime/expr/value_text.h"
#include "runtime/functions/functions.h"

ExprFixture fixture;

static const Expr *add_column(const Type *type, Value value)
{
    VECTOR_PUSH_IN(&fixture.arena, &fixture.row, value);
    return expr_column(&fixture.arena, type, fixture.row.count - 1);
}

static Status resolve(void *context, const AstExpr *node, const Expr **expr, Error *err)
{
    (void)context;
    if (node->kind == AST_COLUMN && strcmp(node->name.text, "ROWTIME") == 0)
        *expr = add_column(type_simple(TYPE_BIGINT), value_integer(DAY_MS + SECOND_MS));
    if (node->kind == AST_CALL && strcmp(node->name.text, "COL") == 0) {
        const Expr *content;
        Value value;
        TRY(typer_check(&fixture.typer, node->operands.items[0], &content, err));
        TRY(eval_constant(content, &fixture.arena, &value, err));
        *expr = add_column(content->type, value);
    }
    return STATUS_OK;
}

static void set_up(void)
{
    fixture = (ExprFixture){
        .typer = {&fixture.arena, functions_built_in(), "WHERE", resolve, NULL},
        .context = {.scratch = &fixture.arena},
    };
}

static void tear_down(void)
{
    arena_free(&fixture.arena);
}

TCase *expr_test_case(Suite *suite)
{
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    suite_add_tcase(suite, tests);
    return tests;
}

const AstExpr *fixture_parse(const char *sql)
{
    const char *text = arena_format(&fixture.arena, "SELECT %s FROM t;", sql);
    const AstStatement *statement;
    Error err;
    if (parse_statement(bytes_of(text), &fixture.arena, &statement, &err) != STATUS_OK)
        ck_abort_msg("%s: %s", sql, error_text(&err).text);
    return statement->select->items.items[0].expr;
}

const Expr *fixture_check(const char *sql)
{
    const Expr *expr;
    Error err;
    if (typer_check(&fixture.typer, fixture_parse(sql), &expr, &err) != STATUS_OK)
        ck_abort_msg("%s: %s", sql, error_text(&err).text);
    return expr;
}

const char *fixture_text(const Type *type, Value value)
{
    return arena_copy_bytes(&fixture.arena, value_text(type, value)).data;
}

const char *fixture_evaluate(const Expr *expr)
{
    fixture.context.failed = false;
    Value value = eval_run(eval_compile(expr, &fixture.arena), fixture.row.items, &fixture.context);
    if (fixture.context.failed)
        return arena_format(&fixture.arena, "failed: %s", fixture.context.error.message);
    return fixture_text(expr->type, value);
}

void assert_gives(ExprCase test)
{
    const Expr *expr = fixture_check(test.sql);
    const char *got = fixture_evaluate(expr);
    if (strstr(test.expected, " :: ") != NULL)
        got = arena_format(&fixture.arena, "%s :: %s", got, type_text(&fixture.arena, expr->type));
    ck_assert_msg(strcmp(got, test.expected) == 0, "%s gave %s, not %s", test.sql, got,
                  test.expected);
}

void assert_refused(ExprCase test)
{
    const Expr *expr;
    Error err;
    Status status = typer_check(&fixture.typer, fixture_parse(test.sql), &expr, &err);
    ck_assert_msg(status != STATUS_OK, "%s was accepted", test.sql);
    ASSERT_FAILS(status, &err, test.expected);
    ck_assert_int_eq(err.kind, ERROR_STATEMENT);
    ck_assert_msg(err.span.line > 0, "%s was refused with no position", test.sql);
}

void assert_fails_on_row(ExprCase test)
{
    const char *got = fixture_evaluate(fixture_check(test.sql));
    ck_assert_msg(fixture.context.failed && strstr(got, test.expected) != NULL,
                  "%s gave %s, not a failure with \"%s\"", test.sql, got, test.expected);
}
