#include "tests/unit/expr_fixture.h"

static const ExprCase positions_count_characters_cases[] = {
    {"LEN(COL('añ😀'))", "3"},
    {"SUBSTRING(COL('añ😀z'), 2, 2)", "ñ😀"},
    {"SUBSTRING(COL('añ😀z'), -2)", "😀z"},
    {"SUBSTRING(COL('abc'), 9)", ""},
    {"SUBSTRING(COL('abc'), 2, 2147483647)", "bc"},
    {"SUBSTRING(COL('abc'), -2147483648)", "abc"},
    {"INSTR(COL('ñaña'), 'a', 1, 2)", "4"},
    {"INSTR(COL('ñaña'), 'ñ', -1)", "3"},
    {"INSTR(COL('abc'), 'x')", "0"},
    {"LPAD(COL('ñ'), 4, '😀é')", "😀é😀ñ"},
    {"RPAD(COL('ñandú'), 2, '-')", "ña"},
    {"LPAD(COL('a'), -1, '-')", "null"},
    {"RPAD(COL('a'), 3, '')", "null"},
    {"MASK_KEEP_RIGHT(COL('Ñu-42'), 9)", "Ñu-42"},
};
EXPR_TEST(positions_count_characters, assert_gives)

static const ExprCase editing_cases[] = {
    {"CONCAT(COL('a'), NULL, 'b')", "ab"},
    {"CONCAT_WS('-', COL('a'), NULL, '')", "a-"},
    {"REPLACE(COL('aaa'), 'aa', 'b')", "ba"},
    {"TRIM(COL('  a b '))", "a b"},
    {"INITCAP(COL('éCOLE  du soir'))", "École  Du Soir"},
    {"SPLIT_TO_MAP(COL('a=1,b,a=2'), ',', '=')", "{a=2}"},
    {"MD5(COL(''))", "d41d8cd98f00b204e9800998ecf8427e"},
};
EXPR_TEST(editing, assert_gives)

static const ExprCase regular_expressions_cases[] = {
    {"REGEXP_EXTRACT('(a)|(b)', COL('b'), 1)", "null"},
    {"REGEXP_EXTRACT('.', COL('😀x'))", "😀"},
    {"REGEXP_EXTRACT(COL('\\d+'), COL('ab123'))", "123"},
    {"REGEXP_EXTRACT_ALL('\\d', COL('none'))", "[]"},
    {"REGEXP_REPLACE(COL('ab'), '(a)(b)', '$2$1')", "ba"},
    {"REGEXP_REPLACE(COL('añ'), 'x*', '-')", "-a-ñ-"},
    {"REGEXP_SPLIT_TO_ARRAY(COL('a1b22'), '\\d+')", "[a, b, ]"},
};
EXPR_TEST(regular_expressions, assert_gives)

static const ExprCase bytes_cases[] = {
    {"FROM_BYTES(TO_BYTES(COL('ñ'), 'utf8'), 'hex')", "C3B1"},
    {"FROM_BYTES(TO_BYTES(COL('w7E='), 'base64'), 'utf8')", "ñ"},
    {"INT_FROM_BYTES(TO_BYTES(COL('FFFFFFFE'), 'hex'))", "-2"},
    {"INT_FROM_BYTES(TO_BYTES(COL('01000000'), 'hex'), 'LITTLE_ENDIAN')", "1"},
    {"BIGINT_FROM_BYTES(TO_BYTES(COL('8000000000000000'), 'hex'))", "-9223372036854775808"},
    {"DOUBLE_FROM_BYTES(TO_BYTES(COL('3FF8000000000000'), 'hex'))", "1.5"},
};
EXPR_TEST(bytes, assert_gives)

static const ExprCase json_cases[] = {
    {"EXTRACTJSONFIELD(COL('{\"a\":[1,{\"b\":\"x\\ny\"}]}'), '$.a[1].b')", "x\ny"},
    {"EXTRACTJSONFIELD(COL('{\"a\":[1]}'), '$.a[1]')", "null"},
    {"EXTRACTJSONFIELD(COL('{\"a\": {\"b\": 1}}'), '$.a')", "{\"b\":1}"},
    {"IS_JSON_STRING(COL('{\"a\":'))", "false"},
    {"JSON_ARRAY_LENGTH(COL('[1,[2,3]]'))", "2"},
    {"JSON_ARRAY_LENGTH(COL('{}'))", "null"},
    {"JSON_KEYS(COL('{\"b\":1,\"a\":2}'))", "[b, a]"},
    {"JSON_CONCAT(COL('{\"a\":1}'), '{\"a\":2}')", "{\"a\":2}"},
    {"JSON_CONCAT(COL('[1]'), '2')", "[1,2]"},
    {"TO_JSON_STRING(ARRAY[COL('\"'), NULL])", "[\"\\\"\",null]"},
};
EXPR_TEST(json, assert_gives)

static const ExprCase urls_cases[] = {
    {"URL_EXTRACT_HOST(COL('https://me:pw@example.com:8443/a'))", "example.com"},
    {"URL_EXTRACT_PORT(COL('https://me:pw@example.com:8443/a'))", "8443"},
    {"URL_EXTRACT_PORT(COL('https://example.com/a:1'))", "null"},
    {"URL_EXTRACT_PATH(COL('https://example.com/a%20b?q#f'))", "/a b"},
    {"URL_EXTRACT_PARAMETER(COL('http://example.com/?ab=1&a=x%26y'), 'a')", "x&y"},
    {"URL_EXTRACT_FRAGMENT(COL('http://example.com/'))", "null"},
    {"URL_ENCODE_PARAM(COL('ñ &'))", "%C3%B1+%26"},
    {"URL_DECODE_PARAM(COL('%C3%B1+%26'))", "ñ &"},
};
EXPR_TEST(urls, assert_gives)

static const ExprCase bad_input_fails_with_its_cause_cases[] = {
    {"LPAD(COL('a'), 2147483647, 'b')", "longer than"},
    {"TO_BYTES(COL('xyz'), 'hex')", "hex"},
    {"INT_FROM_BYTES(TO_BYTES(COL('00'), 'hex'))", "4 bytes"},
    {"REGEXP_EXTRACT(COL('('), COL('a'))", "parenthesis"},
    {"URL_DECODE_PARAM(COL('%G'))", "%"},
};
EXPR_TEST(bad_input_fails_with_its_cause, assert_fails_on_row)

Suite *test_suite(void)
{
    Suite *suite = suite_create("text functions");
    TCase *tests = expr_test_case(suite);
    tcase_add_test(tests, positions_count_characters);
    tcase_add_test(tests, editing);
    tcase_add_test(tests, regular_expressions);
    tcase_add_test(tests, bytes);
    tcase_add_test(tests, json);
    tcase_add_test(tests, urls);
    tcase_add_test(tests, bad_input_fails_with_its_cause);
    return suite;
}
