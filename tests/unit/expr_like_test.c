#include "tests/unit/expr_fixture.h"

static const ExprCase wildcards_match_whole_characters_cases[] = {
    {"COL('año') LIKE 'a_o'", "true"},           {"COL('año') LIKE 'a__o'", "false"},
    {"COL('abc') LIKE 'A%'", "false"},           {"COL('abc') NOT LIKE 'a.c'", "true"},
    {"COL('5%') LIKE '5%%' ESCAPE '%'", "true"}, {"COL('56') LIKE '5%%' ESCAPE '%'", "false"},
    {"COL('a_') LIKE 'añ_' ESCAPE 'ñ'", "true"}, {"COL(CAST(NULL AS STRING)) LIKE 'a%'", "null"},
    {"COL('a') NOT LIKE NULL", "null"},
};
EXPR_TEST(wildcards_match_whole_characters, assert_gives)

enum {
    MAX_SYMBOLS = 7
};

static const char *const symbols[] = {"a", "a", "ñ", "\n", "%", "%", "_", "!"};

/* A text or a pattern, as its characters and then NULL. */
typedef struct Word {
    const char *characters[MAX_SYMBOLS + 1];
} Word;

static Word random_word(uint64_t *seed)
{
    Word word = {0};
    size_t length = unit_random(seed) % (MAX_SYMBOLS + 1);
    for (size_t i = 0; i < length; i++)
        word.characters[i] = symbols[unit_random(seed) % COUNT_OF(symbols)];
    return word;
}

static const char *spell(const Word *word)
{
    const char *text = "";
    for (size_t i = 0; word->characters[i] != NULL; i++)
        text = arena_format(&expr_test.arena, "%s%s", text, word->characters[i]);
    return text;
}

/* The definition, with no thought for speed. */
static bool model(const char *const *text, const char *const *pattern, bool has_escape)
{
    if (*pattern == NULL)
        return *text == NULL;
    if (**pattern == '%')
        return model(text, pattern + 1, has_escape) ||
               (*text != NULL && model(text + 1, pattern, has_escape));
    bool any = **pattern == '_';
    if (has_escape && **pattern == '!' && pattern[1] != NULL)
        pattern++;
    return *text != NULL && (any || strcmp(*text, *pattern) == 0) &&
           model(text + 1, pattern + 1, has_escape);
}

START_TEST(like_agrees_with_its_definition)
{
    uint64_t seed = 1;
    size_t matched = 0;
    for (size_t round = 0; round < 20000; round++) {
        Word text = random_word(&seed);
        Word pattern = random_word(&seed);
        bool has_escape = round % 3 == 0;
        bool expected = model(text.characters, pattern.characters, has_escape);
        const char *sql = arena_format(&expr_test.arena, "COL('%s') LIKE %s('%s')%s", spell(&text),
                                       round % 3 == 1 ? "COL" : "", spell(&pattern),
                                       has_escape ? " ESCAPE '!'" : "");
        assert_gives((ExprCase){sql, expected ? "true" : "false"});
        matched += expected;
    }
    ck_assert_uint_gt(matched, 1000);
}
END_TEST

START_TEST(a_match_that_would_take_too_long_fails_the_row)
{
    const char *text = arena_format(&expr_test.arena, "COL('%020000d')", 0);
    assert_gives(
        (ExprCase){arena_format(&expr_test.arena, "%s LIKE '%%_%050d'", text, 1), "false"});
    assert_fails_on_row(
        (ExprCase){arena_format(&expr_test.arena, "%s LIKE '%%_%05000d'", text, 1), "too long"});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("expr_like");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, wildcards_match_whole_characters);
    tcase_add_test(tests, like_agrees_with_its_definition);
    tcase_add_test(tests, a_match_that_would_take_too_long_fails_the_row);
    return suite;
}
