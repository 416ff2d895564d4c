#include "parser/parser.h"
#include "tests/unit/unit.h"

static Arena arena;

static void free_arena(void)
{
    arena_free(&arena);
}

static const AstStatement *parse(const char *sql)
{
    Error err;
    const AstStatement *statement = NULL;
    ASSERT_OK(parse_statement(bytes_of(sql), &arena, &statement, &err), &err);
    return statement;
}

static const AstExpr *parse_expr(const char *text)
{
    return parse(arena_format(&arena, "SELECT %s FROM s;", text))->select->items.items[0].expr;
}

static const char *spanned(const char *sql, Span span)
{
    return arena_copy_bytes(&arena, (Bytes){sql + span.offset, span.length}).data;
}

START_TEST(a_source_keeps_its_columns_and_properties)
{
    const AstStatement *create =
        parse("create table if not exists `my``T` (id Int primary key, \"a b\" map<varchar, "
              "array<decimal(6, 2)>>) with (kafka_topic='it''s', 'a.b'=-3);");
    ck_assert_int_eq(create->kind, AST_CREATE_SOURCE);
    ck_assert(create->source_kind == AST_TABLE && create->if_not_exists);
    ck_assert_str_eq(create->name.text, "my`T");
    ck_assert_uint_eq(create->columns.count, 2);
    ck_assert_str_eq(create->columns.items[0].name.text, "ID");
    ck_assert_int_eq(create->columns.items[0].role, AST_COLUMN_PRIMARY_KEY);
    ck_assert_str_eq(create->columns.items[1].name.text, "a b");
    const AstType *map = create->columns.items[1].type;
    ck_assert(map->kind == TYPE_MAP && map->key->kind == TYPE_STRING);
    ck_assert(map->element->element->precision == 6 && map->element->element->scale == 2);
    const AstProperty *properties = create->properties.items;
    ck_assert_str_eq(properties[0].name.text, "KAFKA_TOPIC");
    ck_assert_str_eq(properties[0].value->text, "it's");
    ck_assert_str_eq(properties[1].name.text, "a.b");
    ck_assert(properties[1].name_is_string && properties[1].value->integer == -3);
}
END_TEST

START_TEST(durations_become_milliseconds)
{
    const AstSelect *select =
        parse("SELECT * FROM a FULL OUTER JOIN b WITHIN (1 SECOND, 2 minutes) GRACE PERIOD 3 HOURS "
              "ON x = y WINDOW HOPPING (SIZE 4 DAYS, ADVANCE BY 5 MILLISECONDS, GRACE PERIOD 0 "
              "DAYS);")
            ->select;
    const AstWithin *within = &select->joins.items[0].within;
    ck_assert_int_eq(select->joins.items[0].kind, AST_JOIN_FULL);
    ck_assert_int_eq(within->before.ms, 1000);
    ck_assert_int_eq(within->after.ms, 120000);
    ck_assert_int_eq(within->grace.ms, 10800000);
    ck_assert_int_eq(select->window.size.ms, 345600000);
    ck_assert_int_eq(select->window.advance.ms, 5);
    ck_assert(select->window.grace.present && !select->window.retention.present);
}
END_TEST

START_TEST(numbers_take_their_kind_from_their_form)
{
    ck_assert_int_eq(parse_expr("-9223372036854775808")->integer, INT64_MIN);
    ck_assert_int_eq(parse_expr("010")->integer, 10);
    ck_assert_int_eq(parse_expr("- .50")->kind, AST_DECIMAL);
    ck_assert_str_eq(parse_expr("- .50")->text, "-.50");
    ck_assert_double_eq(parse_expr("25e-1")->real, 2.5);
    ck_assert_int_eq(parse_expr("-(5)")->kind, AST_NEGATE);
    ck_assert_int_eq(parse_expr("a-5")->kind, AST_SUBTRACT);
    ck_assert_str_eq(parse_expr("2nd")->name.text, "2ND");
}
END_TEST

static const char *const groupings[][2] = {
    {"a OR b AND NOT c = d", "a OR (b AND (NOT (c = d)))"},
    {"a - b - c * d % e", "(a - b) - ((c * d) % e)"},
    {"a || b + c < d", "(a || (b + c)) < d"},
    {"-a[1]->b * c", "(-((a[1])->b)) * c"},
    {"a NOT BETWEEN b AND c AND d", "(a NOT BETWEEN b AND c) AND d"},
    {"NOT a + b IS NULL", "NOT ((a + b) IS NULL)"},
    {"a != b", "A <> `B` /* the same */"},
};

START_TEST(operators_bind_in_order)
{
    ck_assert(ast_expr_equal(parse_expr(groupings[_i][0]), parse_expr(groupings[_i][1])));
}
END_TEST

static const char *const differences[][2] = {
    {"a - b - c", "a - (b - c)"},
    {"a", "s.a"},
    {"a", "`a`"},
    {"1.0", "1.00"},
    {"1", "TRUE"},
    {"f()", "f(*)"},
    {"f(a)", "f(a, a)"},
    {"a IS NULL", "a IS NOT NULL"},
    {"a LIKE b", "a LIKE b ESCAPE '!'"},
    {"STRUCT(a := 1)", "STRUCT(b := 1)"},
    {"f(a => 1)", "f((a, b) => 1)"},
    {"CAST(a AS DECIMAL(4, 1))", "CAST(a AS DECIMAL(4, 2))"},
    {"CAST(a AS STRUCT<b INT>)", "CAST(a AS STRUCT<b BIGINT>)"},
};

START_TEST(different_expressions_are_not_equal)
{
    ck_assert(!ast_expr_equal(parse_expr(differences[_i][0]), parse_expr(differences[_i][1])));
}
END_TEST

static const char *const unreserved[] = {
    "ARRAY", "MAP",   "STRUCT",  "IF",      "EMIT",   "PARTITION", "KEY",   "PRIMARY", "SESSION",
    "SIZE",  "SHOW",  "TABLES",  "CHANGES", "ESCAPE", "GRACE",     "TOPIC", "HEADERS", "TIMESTAMP",
    "ORDER", "UNION", "SLIDING", "DESC",    "GLOBAL", "LAG",       "FIRST", "RETURNS",
};

START_TEST(unreserved_keywords_serve_as_names)
{
    const char *word = unreserved[_i];
    const AstStatement *create =
        parse(arena_format(&arena, "CREATE STREAM %s (%s INT KEY);", word, word));
    ck_assert_str_eq(create->name.text, word);
    ck_assert_str_eq(create->columns.items[0].name.text, word);
    const AstSelect *select =
        parse(arena_format(&arena, "SELECT %s AS %s FROM %s EMIT CHANGES;", word, word, word))
            ->select;
    ck_assert_str_eq(select->items.items[0].expr->name.text, word);
    ck_assert_str_eq(select->items.items[0].alias.text, word);
    ck_assert(select->from.alias.text == NULL && select->emit == AST_EMIT_CHANGES);
}
END_TEST

START_TEST(words_that_start_a_clause_serve_as_aliases)
{
    const AstSelect *select =
        parse("SELECT a order, b desc FROM s union WINDOW sliding TUMBLING (SIZE 1 DAY) "
              "ORDER BY order, desc DESC;")
            ->select;
    ck_assert_str_eq(select->items.items[0].alias.text, "ORDER");
    ck_assert_str_eq(select->from.alias.text, "UNION");
    ck_assert_int_eq(select->window.kind, AST_WINDOW_TUMBLING);
    ck_assert_str_eq(select->order_by.items[1].expr->name.text, "DESC");
    ck_assert(!select->order_by.items[0].descending && select->order_by.items[1].descending);
    ck_assert_int_eq(parse("DESCRIBE topic EXTENDED;")->kind, AST_DESCRIBE_SOURCE);
}
END_TEST

START_TEST(spans_and_texts_follow_the_source)
{
    const char *sql = "-- one\n;;\n  EXPLAIN SELECT 'é', (a + b) * f(c) x\nFROM s ; -- two";
    const AstStatement *explain = parse(sql);
    ck_assert_str_eq(explain->text, "EXPLAIN SELECT 'é', (a + b) * f(c) x\nFROM s ;");
    ck_assert_str_eq(explain->explained->text, "SELECT 'é', (a + b) * f(c) x\nFROM s ;");
    const AstSelectItem *item = &explain->explained->select->items.items[1];
    ck_assert_uint_eq(item->span.line, 3);
    ck_assert_uint_eq(item->span.column, 23);
    ck_assert_str_eq(spanned(sql, item->span), "(a + b) * f(c) x");
    ck_assert_str_eq(spanned(sql, item->expr->span), "(a + b) * f(c)");
    ck_assert_str_eq(spanned(sql, item->expr->operands.items[1]->span), "f(c)");
}
END_TEST

START_TEST(long_lists_are_not_nesting)
{
    Buffer sql = {0};
    buffer_append_text(&sql, "INSERT INTO s VALUES (0)");
    for (int i = 1; i < 20000; i++)
        buffer_append_format(&sql, ", (%d)", i);
    buffer_append_text(&sql, ";");
    const AstStatement *insert = parse(buffer_text(&sql));
    ck_assert_uint_eq(insert->rows.count, 20000);
    ck_assert_int_eq(insert->rows.items[19999].values.items[0]->integer, 19999);
    buffer_free(&sql);
}
END_TEST

START_TEST(splitting_ignores_semicolons_in_quotes_and_comments)
{
    SqlPiece rest = sql_piece_of(bytes_of("-- a;\n A ';''' /* ; */ `;` \";\";;\n  B 'open; C;"));
    SqlPiece piece;
    ck_assert_int_eq(sql_split(&rest, &piece), SQL_SPLIT_STATEMENT);
    ck_assert(bytes_equal(piece.text, bytes_of("A ';''' /* ; */ `;` \";\";")));
    ck_assert(piece.line == 2 && piece.column == 2);
    ck_assert_int_eq(sql_split(&rest, &piece), SQL_SPLIT_INCOMPLETE);
    ck_assert(bytes_equal(piece.text, bytes_of("B 'open; C;")));
    ck_assert(piece.line == 3 && piece.column == 3);
    ck_assert_int_eq(sql_split(&rest, &piece), SQL_SPLIT_END);

    rest = sql_piece_of(bytes_of("; /* closed */ -- only comments"));
    ck_assert_int_eq(sql_split(&rest, &piece), SQL_SPLIT_END);
    rest = sql_piece_of(bytes_of("/* open;"));
    ck_assert_int_eq(sql_split(&rest, &piece), SQL_SPLIT_INCOMPLETE);
}
END_TEST

START_TEST(a_piece_keeps_the_lines_of_its_file)
{
    Error err;
    const AstStatement *statement = NULL;
    SqlPiece piece = {.text = bytes_of("SELECT a\nFROM s;"), .line = 40, .column = 7};
    ASSERT_OK(parse_piece(piece, (SqlDefinitions){0}, &arena, &statement, &err), &err);
    Span item = statement->select->items.items[0].span;
    Span from = statement->select->from.name.span;
    ck_assert(item.line == 40 && item.column == 14);
    ck_assert(from.line == 41 && from.column == 6);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("trees");
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, a_source_keeps_its_columns_and_properties);
    tcase_add_test(tests, durations_become_milliseconds);
    tcase_add_test(tests, numbers_take_their_kind_from_their_form);
    tcase_add_loop_test(tests, operators_bind_in_order, 0, COUNT_OF(groupings));
    tcase_add_loop_test(tests, different_expressions_are_not_equal, 0, COUNT_OF(differences));
    tcase_add_test(tests, words_that_start_a_clause_serve_as_aliases);
    tcase_add_loop_test(tests, unreserved_keywords_serve_as_names, 0, COUNT_OF(unreserved));
    tcase_add_test(tests, spans_and_texts_follow_the_source);
    tcase_add_test(tests, long_lists_are_not_nesting);
    tcase_add_test(tests, splitting_ignores_semicolons_in_quotes_and_comments);
    tcase_add_test(tests, a_piece_keeps_the_lines_of_its_file);
    Suite *suite = suite_create("parser");
    suite_add_tcase(suite, tests);
    return suite;
}
