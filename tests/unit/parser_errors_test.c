#include "parser/engine.h"
#include "tests/unit/unit.h"

static Status try_parse(Bytes sql, Error *err)
{
    Arena arena = {0};
    const AstStatement *statement = NULL;
    Status status = parse_statement(sql, &arena, &statement, err);
    arena_free(&arena);
    return status;
}

typedef struct Refusal {
    const char *sql;
    uint32_t column;
    const char *message; /* A part of it. */
    const char *hint;    /* The same; NULL if there must be none. */
} Refusal;

static const Refusal refusals[] = {
    {"SELEC a FROM s;", 1, "at 'SELEC': expected a statement", "Did you mean SELECT?"},
    {"SELECT a FORM s;", 10, "at 'FORM'", "Did you mean FROM?"},
    {"SELECT * FROM s WHER a = 1;", 17, "at 'WHER'", "Did you mean WHERE?"},
    {"SELECT * FROM s EMIT CHANGE;", 22, "expected CHANGES or FINAL", "Did you mean CHANGES?"},
    {"SHOW STREAM;", 6, "at 'STREAM'", "Did you mean STREAMS?"},
    {"SELECT * FROM s\n\n", 16, "at the end of the text", "with a semicolon"},
    {"SELECT * FROM s SHOW TABLES;", 17, "at 'SHOW'", "semicolon missing"},
    {"SELECT 'é', 'abc FROM s;", 13, "string is never closed", "write it twice"},
    {"SELECT `a FROM s;", 8, "quoted name is never closed", "End it with `"},
    {"SHOW /* TABLES;", 6, "comment is never closed", NULL},
    {"SELECT a, FROM s;", 11, "expected an expression or '*'", "Remove the comma"},
    {"SELECT (a + b FROM s;", 15, "expected ')'", NULL},
    {"SELECT a BETWEEN 1 2 FROM s;", 20, "expected AND", NULL},
    {"SELECT a == 1 FROM s;", 11, "at '='", "single ="},
    {"SELECT end FROM s;", 8, "at 'end'", "write `END`"},
    {"SELECT ‘a’ FROM s;", 8, "U+2018", "straight single quotes"},
    {"SELECT a # FROM s;", 10, "character '#'", NULL},
    {"SELECT `` FROM s;", 8, "cannot be empty", NULL},
    {"SELECT a FROM s GROUP BY a WHERE b;", 28, "at 'WHERE'", "in this order"},
    {"SELECT 9223372036854775808 FROM s;", 8, "out of range for BIGINT", "decimal point"},
    {"SELECT -2e308 FROM s;", 8, "-2e308 is out of range for DOUBLE", NULL},
    {"FLUSH TIMEOUT 5;", 16, "expected a time unit", NULL},
    {"FLUSH TIMEOUT 5 SECNDS;", 17, "unknown time unit", "Did you mean SECONDS?"},
    {"FLUSH TIMEOUT 999999999999999 DAYS;", 15, "too long", NULL},
    {"SELECT a FROM s WINDOW SESSION (1 DAY, RETENTION 1 DAY, RETENTION 2 DAYS);", 57,
     "more than one RETENTION", NULL},
    {"CREATE STREAM s (a INT b INT);", 24, "at 'b'", "comma missing"},
    {"CREATE STREAM s (a, b INT);", 19, "expected a type", NULL},
    {"CREATE STREAM s (a STRNG);", 20, "unknown type STRNG", "Did you mean STRING?"},
    {"CREATE STREAM s (a VARCHAR(9));", 28, "takes no parameters", "Remove"},
    {"CREATE STREAM s (a DECIMAL(9));", 20, "a precision and a scale", "DECIMAL(10, 2)"},
    {"CREATE STREAM s (a DECIMAL(4294967297, 0));", 28, "that many digits", NULL},
    {"CREATE STREAM s WITH (a=\"b\");", 25, "expected a literal", "single quotes"},
    {"CREATE STREAM 's' (a INT);", 15, "expected a name", "backticks"},
    {"CREATE STREAM a-b (a INT);", 16, "at '-'", "hyphen"},
    {"CREATE STREAM s SELECT * FROM t;", 17, "at 'SELECT'", "Put AS"},
    {"CREATE TYPE varchar AS INT;", 13, "VARCHAR is a built-in type", "another name"},
    {"DEFINE 'a' = 'b';", 8, "expected a variable's name", NULL},
    {"list connectors;", 1, "not support connectors", "Kafka Connect"},
    {"SELECT DISTINCT a FROM s;", 1, "not support SELECT DISTINCT", "DISTINCT ON"},
    {"SELECT DISTINCT ON a FROM s;", 20, "expected '('", NULL},
    {"SELECT a FROM s UNION SELECT a FROM t;", 17, "UNION without ALL", "DISTINCT ON"},
    {"SELECT (SELECT a FROM t) FROM s;", 8, "subqueries outside FROM", "Join"},
    {"SELECT f((a + 1) => a) FROM s;", 11, "must be a plain name", "x => x + 1"},
    {" -- nothing", 12, "there is none", NULL},
    {"FLUSH; FLUSH;", 8, "a single statement", NULL},
    {"SELECT '\xC3' FROM s;", 9, "not valid UTF-8 (byte 0xC3)", NULL},
};

START_TEST(a_refusal_gives_position_cause_and_remedy)
{
    const Refusal *refusal = &refusals[_i];
    Error err;
    ASSERT_FAILS(try_parse(bytes_of(refusal->sql), &err), &err, refusal->message);
    ck_assert_int_eq(err.kind, ERROR_STATEMENT);
    ck_assert_uint_eq(err.span.line, 1);
    ck_assert_uint_eq(err.span.column, refusal->column);
    if (refusal->hint == NULL)
        ck_assert_str_eq(err.hint, "");
    else
        ck_assert_msg(strstr(err.hint, refusal->hint) != NULL, "the hint is \"%s\"", err.hint);
}
END_TEST

START_TEST(a_nul_is_refused_even_in_a_string)
{
    static const char sql[] = "SELECT 'a\0b' FROM s;";
    Error err;
    ASSERT_FAILS(try_parse((Bytes){sql, sizeof sql - 1}, &err), &err, "NUL");
}
END_TEST

typedef struct Nesting {
    const char *opening;
    const char *closing;
} Nesting;

static const Nesting nestings[] = {
    {"", " + a"},
    {"", "[1]"},
    {"NOT ", ""},
    {"- ", ""},
    {"f(a, ", ")"},
    {"a IN (a, ", ")"},
    {"a IS NOT DISTINCT FROM (", ")"},
    {"STRUCT(a := 1, b := ", ")"},
    {"CASE a WHEN a THEN a WHEN a THEN ", " END"},
};

static Status try_nesting(const char *start, Nesting nesting, int levels, const char *end,
                          Error *err)
{
    Buffer sql = {0};
    buffer_append_text(&sql, start);
    for (int i = 1; i < levels; i++)
        buffer_append_text(&sql, nesting.opening);
    buffer_append_text(&sql, "BYTES"); /* Both a name and a type. */
    for (int i = 1; i < levels; i++)
        buffer_append_text(&sql, nesting.closing);
    buffer_append_text(&sql, end);
    Status status = try_parse(buffer_bytes(&sql), err);
    buffer_free(&sql);
    return status;
}

static void assert_limited(const char *start, Nesting nesting, const char *end)
{
    Error err;
    ASSERT_OK(try_nesting(start, nesting, AST_MAX_DEPTH, end, &err), &err);
    ASSERT_FAILS(try_nesting(start, nesting, AST_MAX_DEPTH + 1, end, &err), &err, "levels deep");
    ASSERT_FAILS(try_nesting(start, nesting, 10000, end, &err), &err, "levels deep");
}

START_TEST(expressions_nest_up_to_the_limit)
{
    assert_limited("SELECT ", nestings[_i], " FROM s;");
}
END_TEST

START_TEST(types_nest_up_to_the_limit)
{
    assert_limited("CREATE STREAM s (a ", (Nesting){"ARRAY<", ">"}, ");");
    assert_limited("CREATE STREAM s (a ", (Nesting){"STRUCT<a INT, b ", ">"}, ");");
}
END_TEST

START_TEST(redundant_parentheses_are_limited_too)
{
    Error err;
    Nesting nesting = {"(", ")"};
    ASSERT_FAILS(try_nesting("SELECT ", nesting, 100000, " FROM s;", &err), &err, "levels deep");
}
END_TEST

/* Catches a keyword that is missing from the lexer's table, or out of order in it. */
START_TEST(the_lexer_knows_every_token_of_the_grammar)
{
    static const bool has_no_spelling[256] = {
        [TOKEN_WORD] = true,    [TOKEN_QUOTED] = true,   [TOKEN_STRING] = true,
        [TOKEN_INTEGER] = true, [TOKEN_DECIMAL] = true,  [TOKEN_DOUBLE] = true,
        [TOKEN_STRAY] = true,   [TOKEN_UNCLOSED] = true,
    };
    for (int kind = 1; kind < engine_token_kind_count(); kind++) {
        const char *spelling =
            token_keyword(kind) != NULL ? token_keyword(kind) : token_symbol(kind);
        ck_assert_int_eq(spelling == NULL, has_no_spelling[kind]);
        if (spelling != NULL) {
            Lexer lexer = lexer_of(sql_piece_of(bytes_of(spelling)));
            ck_assert_int_eq(lexer_next(&lexer).kind, kind);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("errors");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, a_refusal_gives_position_cause_and_remedy, 0, COUNT_OF(refusals));
    tcase_add_test(tests, a_nul_is_refused_even_in_a_string);
    tcase_add_loop_test(tests, expressions_nest_up_to_the_limit, 0, COUNT_OF(nestings));
    tcase_add_test(tests, types_nest_up_to_the_limit);
    tcase_add_test(tests, redundant_parentheses_are_limited_too);
    tcase_add_test(tests, the_lexer_knows_every_token_of_the_grammar);
    Suite *suite = suite_create("parser errors");
    suite_add_tcase(suite, tests);
    return suite;
}
