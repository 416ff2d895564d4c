/* docs/functions.md is written from the function table. To bring it up to date:
 *
 *   WEIR_REWRITE_DOCS=1 build/unit/function_docs_test */
#include "runtime/functions/functions.h"
#include "tests/unit/generated_page.h"
#include "tests/unit/unit.h"

static const char introduction[] =
    "# Functions\n\n"
    "<!-- Written by tests/unit/function_docs_test.c from the table in runtime/functions. -->\n\n"
    "`SHOW FUNCTIONS` and `DESCRIBE FUNCTION name` give the same as this page. The tests run "
    "every\nexample; an aggregate's is for one row.\n\n"
    "- A scalar function is NULL if any argument is, unless it says otherwise.\n"
    "- A call that fails on its input is NULL, and the failure is logged.\n"
    "- A single letter stands for any type, the same wherever it appears. Numbers widen to fit.\n"
    "- `INTERVALUNIT` is a word such as `DAYS` or `MILLISECONDS`.\n";

static void write_function(Buffer *page, const FunctionDef *function)
{
    buffer_append_format(page, "\n### %s\n\n%s", function->name, function->description);
    if (function->kind == FUNCTION_AGGREGATE && function->overloads->aggregate->remove == NULL)
        buffer_append_format(page, " For streams only.");
    buffer_append_format(page, "\n\n```\n");
    for (const FunctionOverload *form = function->overloads; form->result != NULL; form++) {
        function_print_overload(page, function, form);
        buffer_append_format(page, " -> %s\n", form->result);
    }
    buffer_append_format(page, "```\n\n`%s` gives `%s`.\n", function->example.call,
                         function->example.result);
}

static void write_page(Buffer *page)
{
    static const char *const headings[] = {
        [FUNCTION_SCALAR] = "Scalar functions",
        [FUNCTION_AGGREGATE] = "Aggregate functions",
        [FUNCTION_TABLE] = "Table functions",
    };
    Arena arena = {0};
    size_t count;
    const FunctionDef *const *functions = function_table_list(functions_built_in(), &arena, &count);
    buffer_append_format(page, "%s", introduction);
    for (size_t kind = 0; kind < COUNT_OF(headings); kind++) {
        buffer_append_format(page, "\n## %s\n", headings[kind]);
        for (size_t i = 0; i < count; i++) {
            if (functions[i]->kind == kind)
                write_function(page, functions[i]);
        }
    }
    arena_free(&arena);
}

START_TEST(the_page_matches_the_table)
{
    Buffer expected = {0};
    write_page(&expected);
    assert_page_is("docs/functions.md", buffer_text(&expected));
    buffer_free(&expected);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("function docs");
    TCase *tests = tcase_create("page");
    tcase_add_test(tests, the_page_matches_the_table);
    suite_add_tcase(suite, tests);
    return suite;
}
