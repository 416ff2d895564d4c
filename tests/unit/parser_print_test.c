#include "parser/lexer.h"
#include "parser/print.h"
#include "tests/unit/unit.h"

#define PICK(array) ((array)[unit_random(&seed) % COUNT_OF(array)])

static Arena arena;
static Buffer printed;
static uint64_t seed;

static void free_memory(void)
{
    arena_free(&arena);
    buffer_free(&printed);
}

static const AstStatement *parse(const char *sql)
{
    Error err;
    const AstStatement *statement = NULL;
    if (parse_statement(bytes_of(sql), &arena, &statement, &err) != STATUS_OK)
        ck_abort_msg("%s: %s", sql, error_text(&err).text);
    return statement;
}

static const char *print(const AstStatement *statement)
{
    printed.length = 0;
    ast_print_statement(&printed, statement);
    return arena_copy_text(&arena, buffer_text(&printed));
}

/* Each is in the form that the printer writes. */
static const char *const statements[] = {
    /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): long statements take several lines. */
    "CREATE STREAM `S` (`K` STRING KEY, `a``b` STRUCT<`X` MAP<STRING, ARRAY<DECIMAL(4, 1)>>, "
    "`Y` STRUCT<>>, `H` BYTES HEADER('h')) WITH (KAFKA_TOPIC='it''s', 'a.b'=-1, X=TRUE);",
    "CREATE TABLE IF NOT EXISTS `T` WITH (PARTITIONS=2) AS SELECT `K`, COUNT(*) AS `N` FROM `S` "
    "WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 90 SECONDS, RETENTION 2 DAYS, GRACE PERIOD 0 "
    "MILLISECONDS) WHERE `A` > 1 GROUP BY `K`, `J` HAVING COUNT(*) > 1 EMIT FINAL;",
    "SELECT *, `X`.*, `X`.`A`->`B`->* FROM `S` `X` LEFT JOIN `T` ON `A` = `B` FULL JOIN `U` `Y` "
    "WITHIN (1 SECOND, 2 MINUTES) GRACE PERIOD 1 DAY ON `A` = `C` PARTITION BY `A` EMIT CHANGES "
    "LIMIT 0;",
    "SELECT (`A` + 1) * 2 - (3 - -4), -(5), NOT (`A` OR `B`) AND `C`, (`A` = 1) IS NULL FROM `S`;",
    "SELECT CASE `A` WHEN 1 THEN ARRAY[1.5] ELSE CAST(MAP('a' := 1) AS DATE) END FROM `S` "
    "RIGHT JOIN `T` WITHIN 1 HOUR ON TRUE WINDOW SESSION (5 MINUTES);",
    "EXPLAIN SELECT `A` FROM `S` INNER JOIN `T` ON TRUE WINDOW TUMBLING (SIZE 1 DAY);",
    "EXPLAIN `Q_1`;",
    "WITH `X` AS (SELECT `A` FROM `S`), `Y` AS (WITH `Z` AS (SELECT 1 FROM `X`) SELECT * FROM `Z`) "
    "SELECT * FROM `X` UNION ALL SELECT * FROM (SELECT `A` FROM `Y` EMIT FINAL) `Q` "
    "ORDER BY `A` DESC NULLS LAST, `B` NULLS FIRST LIMIT 3;",
    "INSERT INTO `S` WITH `X` AS (SELECT `A` FROM `T`) SELECT * FROM `X`;",
    "SELECT * FROM `F`(`CHANGES`(`T`), 1, 'a') `X` INNER JOIN `G`((SELECT `A` FROM `S`)) ON TRUE;",
    "SELECT DISTINCT ON (`A`, `B`) * FROM `S` WITHIN 1 HOUR WHERE `A` > 1;",
    "SELECT COUNT(DISTINCT `A`) FROM `S` WINDOW SLIDING (SIZE 1 DAY, IDLE TIMEOUT 1 SECOND);",
    "CREATE GLOBAL TABLE `T` (`K` INTEGER PRIMARY KEY);",
    "CREATE OR REPLACE FUNCTION `F` (`X` INTEGER, `Y` DOUBLE) RETURNS DOUBLE AS `X` * `Y`;",
    "CREATE FUNCTION IF NOT EXISTS `F` () RETURNS INTEGER AS 1;",
    "DROP FUNCTION IF EXISTS `F`;",
    "DELETE FROM `T` WHERE `K` = 1;",
    "ALTER TOPIC 't' SET (PARTITIONS=12, 'retention.ms'='1');",
    "DESCRIBE TOPIC 't';",
    "DROP TOPIC IF EXISTS 't' CASCADE;",
    "SHOW CONSUMER GROUPS;",
    "SHOW LAG;",
    "SHOW LAG FOR `Q`;",
    "CREATE TOPIC IF NOT EXISTS 't' WITH (PARTITIONS=6, 'retention.ms'='1');",
    "SELECT F(`A`, (`X`) => `X` OR `B`, (`K`, `V`) => G((`Y`) => `K`)) FROM `S`;",
    "INSERT INTO `S` WITH (QUERY_ID='q') SELECT * FROM `T` EMIT CHANGES;",
    "ALTER TABLE `T` ADD COLUMN `A` INTEGER, ADD COLUMN `H` BYTES HEADER('h');",
    "CREATE OR REPLACE SOURCE TABLE IF NOT EXISTS `T` (`K` INTEGER PRIMARY KEY);",
    "CREATE TYPE IF NOT EXISTS `T` AS ARRAY<STRING>;",
    "DROP TYPE IF EXISTS `T`;",
    "SHOW TYPES;",
    "PAUSE `Q`;",
    "RESUME ALL;",
    "DEFINE low_Case = 'it''s';",
    "UNDEFINE source;",
    "SHOW VARIABLES;",
    "SHOW DEAD LETTERS FOR `CSAS_A_1`;",
    "SHOW DEAD LETTERS FOR `CSAS_A_1` LIMIT 20;",
    "REPLAY DEAD LETTERS FOR `CSAS_A_1`;",
    "REPLAY DEAD LETTERS FOR `CSAS_A_1` FROM 'mended';",
    "INSERT INTO `S` (`A`, `B`) VALUES (1, NULL), (2e3, STRUCT(`F` := 'x'));",
    "DROP TABLE IF EXISTS `T` DELETE TOPIC;",
    "DROP STREAM `S`;",
    "TERMINATE ALL;",
    "TERMINATE `ALL`;",
    "ASSERT TOPIC 'a.b' WITH (PARTITIONS=2) TIMEOUT 5 SECONDS;",
    "ASSERT NOT EXISTS SCHEMA SUBJECT 'a-value' ID 7;",
    "ASSERT SCHEMA ID 7 TIMEOUT 1 MINUTE;",
    "FLUSH;",
    "FLUSH TIMEOUT 30 SECONDS;",
    "SET 'a.b' = '';",
    "UNSET 'a.b';",
    "SHOW STREAMS;",
    "SHOW TABLES EXTENDED;",
    "SHOW QUERIES EXTENDED;",
    "SHOW ALL TOPICS EXTENDED;",
    "SHOW TOPICS;",
    "SHOW FUNCTIONS;",
    "SHOW PROPERTIES;",
    "DESCRIBE `TABLES` EXTENDED;",
    "DESCRIBE TABLES;",
    "DESCRIBE FUNCTION `ABS`;",
    "ASSERT VALUES `S` (`A`) VALUES (1);",
    "ASSERT NULL VALUES `T` (`K`) KEY ('k');",
    "ASSERT TABLE `T` (`K` INTEGER PRIMARY KEY, `H` BYTES HEADERS) WITH (FORMAT='JSON');",
    "ASSERT QUERY (SELECT * FROM `T`) VALUES (1), (2);",
    "ASSERT QUERY (SELECT * FROM `T`);",
};

START_TEST(a_statement_prints_as_it_was_written)
{
    ck_assert_str_eq(print(parse(statements[_i])), statements[_i]);
}
END_TEST

START_TEST(messages_quote_only_the_names_that_need_it)
{
    const AstSelect *select = parse("SELECT s.a + `b` + `FROM` + `1` + `C D` FROM s;")->select;
    ck_assert_str_eq(ast_expr_text(&arena, select->items.items[0].expr),
                     "S.A + `b` + `FROM` + `1` + `C D`");
}
END_TEST

/* Random trees */

static bool coin(void)
{
    return unit_random(&seed) % 2 == 0;
}

static AstName random_name(void)
{
    static const char *const names[] = {"A",     "b",   "SELECT", "MAP",
                                        "ARRAY", "1E5", "x`'\"y", "é --"};
    return (AstName){.text = PICK(names)};
}

static size_t random_operand_count(AstExpr *expr)
{
    size_t few = unit_random(&seed) % 3;
    switch (expr->kind) {
    case AST_NEGATE:
    case AST_PLUS:
    case AST_NOT:
    case AST_IS_NULL:
    case AST_CAST:
    case AST_FIELD:
        return 1;
    case AST_BETWEEN:
        return 3;
    case AST_IN:
        return 2 + few;
    case AST_SEARCHED_CASE:
    case AST_SIMPLE_CASE:
        expr->has_else = coin();
        return 2 + 2 * few + expr->has_else + (expr->kind == AST_SIMPLE_CASE);
    case AST_CALL:
    case AST_ARRAY:
    case AST_STRUCT:
        return few;
    case AST_MAP:
        return 2 * few;
    default:
        return expr->kind <= AST_COLUMN ? 0 : 2;
    }
}

static void fill_node(AstExpr *expr)
{
    static const int64_t integers[] = {0, 7, -7, INT64_MIN, INT64_MAX};
    static const char *const decimals[] = {"1.50", "-.5", "1."};
    static const char *const doubles[] = {"1E3", "-2.5e-3"};
    static const AstType type = {.kind = TYPE_DECIMAL, .precision = 3, .scale = 1};
    AstExprKind kind = expr->kind;
    expr->integer = kind == AST_INTEGER ? PICK(integers) : kind == AST_BOOLEAN && coin();
    expr->negated = kind >= AST_IS_NULL && kind <= AST_LIKE && coin();
    expr->star = kind == AST_CALL && expr->operands.count == 0 && coin();
    expr->type = kind == AST_CAST ? &type : NULL;
    if (kind == AST_DECIMAL || kind == AST_DOUBLE)
        expr->text = kind == AST_DECIMAL ? PICK(decimals) : PICK(doubles);
    if (kind == AST_STRING || (kind == AST_LIKE && coin()))
        expr->text = random_name().text;
    if (kind == AST_COLUMN || kind == AST_CALL || kind == AST_FIELD)
        expr->name = random_name();
    if (kind == AST_COLUMN && coin())
        expr->qualifier = random_name();
    for (size_t i = 0; kind == AST_STRUCT && i < expr->operands.count; i++)
        VECTOR_PUSH_IN(&arena, &expr->field_names, random_name());
}

static const AstExpr *random_expr(int depth)
{
    AstExpr *expr = ARENA_NEW(&arena, AstExpr);
    expr->kind = (AstExprKind)(unit_random(&seed) % (depth > 0 ? AST_STRUCT + 1 : AST_COLUMN + 1));
    for (size_t count = random_operand_count(expr); count > 0; count--)
        VECTOR_PUSH_IN(&arena, &expr->operands, random_expr(depth - 1));
    fill_node(expr);
    return expr;
}

START_TEST(any_expression_parses_back_to_the_same_tree)
{
    seed = 1;
    for (int round = 0; round < 5000; round++) {
        const AstExpr *expr = random_expr(1 + round % 4);
        printed.length = 0;
        ast_print_expr(&printed, expr);
        const char *sql = arena_format(&arena, "SELECT %s FROM s WHERE %s;", buffer_text(&printed),
                                       ast_expr_text(&arena, expr));
        const AstSelect *select = parse(sql)->select;
        if (!ast_expr_equal(select->items.items[0].expr, expr) ||
            !ast_expr_equal(select->where, expr))
            ck_abort_msg("another tree came back from %s", sql);
        arena_reset(&arena);
    }
}
END_TEST

/* Drops a token, or puts a keyword or a symbol before it, about once in a statement. */
static const char *damage(const char *sql)
{
    Lexer lexer = lexer_of(sql_piece_of(bytes_of(sql)));
    printed.length = 0;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END_OF_TEXT;) {
        bool hit = unit_random(&seed) % strlen(sql) < 5;
        int kind = (int)(unit_random(&seed) % 128);
        const char *extra = token_keyword(kind) != NULL ? token_keyword(kind) : token_symbol(kind);
        if (hit && extra != NULL)
            buffer_append_format(&printed, "%s ", extra);
        if (!hit || coin())
            buffer_append_format(&printed, "%.*s ", (int)token.span.length, token.start);
    }
    return arena_copy_text(&arena, buffer_text(&printed));
}

START_TEST(a_damaged_statement_is_refused_with_a_position_or_round_trips)
{
    seed = 2;
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
        const char *sql = damage(PICK(statements));
        Error err;
        const AstStatement *statement = NULL;
        if (parse_statement(bytes_of(sql), &arena, &statement, &err) == STATUS_OK) {
            const char *once = print(statement);
            ck_assert_str_eq(print(parse(once)), once);
        } else {
            ck_assert_msg(err.span.line == 1 && err.span.offset + err.span.length <= strlen(sql),
                          "%s: %s", sql, error_text(&err).text);
            refused++;
        }
        arena_reset(&arena);
    }
    ck_assert(refused > 500 && refused < 2500);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("print");
    tcase_add_checked_fixture(tests, NULL, free_memory);
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, a_statement_prints_as_it_was_written, 0, COUNT_OF(statements));
    tcase_add_test(tests, messages_quote_only_the_names_that_need_it);
    tcase_add_test(tests, any_expression_parses_back_to_the_same_tree);
    tcase_add_test(tests, a_damaged_statement_is_refused_with_a_position_or_round_trips);
    Suite *suite = suite_create("parser printing");
    suite_add_tcase(suite, tests);
    return suite;
}
