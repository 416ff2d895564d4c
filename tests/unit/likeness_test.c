#include "cli/test/likeness.h"
#include "runtime/formats/json_document.h"
#include "tests/unit/unit.h"

static const struct {
    const char *expected;
    const char *actual;
    TypeKind column;
    bool alike;
} examples[] = {
    {"{\"value\": {\"n\": 1}}", "{\"key\": null, \"value\": {\"N\": 1}}", TYPE_INT, true},
    {"{\"value\": {\"N\": null}}", "{\"value\": {\"M\": null}}", TYPE_INT, false},
    {"{\"value\": {}}", "{\"value\": {\"N\": null}}", TYPE_INT, false},
    {"{\"value\": [1]}", "{\"value\": [1, 2]}", TYPE_INT, false},
    {"{}", "{\"key\": 1}", TYPE_INT, false},
    {"{\"key\": \"1\"}", "{\"key\": 1}", TYPE_INT, false},
    {"{\"key\": 9007199254740993}", "{\"key\": 9007199254740992}", TYPE_BIGINT, false},
    {"{\"key\": 0.3333333}", "{\"key\": 0.3333333333333333}", TYPE_DOUBLE, true},
    {"{\"key\": 0.3333}", "{\"key\": 0.3333333333333333}", TYPE_DOUBLE, false},
    {"{\"key\": 10000000}", "{\"key\": 1.0E7}", TYPE_DOUBLE, true},
    {"{\"key\": 1.5}", "{\"key\": 1.50}", TYPE_DECIMAL, false},
    {"{\"key\": \"01.50\"}", "{\"key\": 1.50}", TYPE_DECIMAL, true},
    {"{\"key\": null}", "{\"key\": \"\"}", TYPE_BYTES, true},
    {"{\"key\": null}", "{\"key\": \"\"}", TYPE_STRING, false},
    {"{}", "{\"timestamp\": 5}", TYPE_INT, true},
    {"{\"timestamp\": 4}", "{\"timestamp\": 5}", TYPE_INT, false},
    {"{\"window\": {\"start\": 0, \"end\": 9, \"type\": \"TIME\"}}",
     "{\"window\": {\"start\": 0, \"end\": 9, \"type\": \"time\"}}", TYPE_INT, true},
    {"{\"window\": {\"start\": 0, \"end\": 8}}",
     "{\"window\": {\"start\": 0, \"end\": 9, \"type\": \"time\"}}", TYPE_INT, false},
    {"{\"headers\": [{\"KEY\": \"h\", \"VALUE\": \"IQ==\"}]}",
     "{\"headers\": [{\"key\": \"h\", \"value\": \"IQ==\"}]}", TYPE_INT, true},
    {"{}", "{\"headers\": [{\"key\": \"h\", \"value\": null}]}", TYPE_INT, false},
};

START_TEST(records_match_by_the_rules_of_their_columns)
{
    Error err;
    json_object *expected = NULL;
    json_object *actual = NULL;
    ASSERT_OK(json_document_parse(bytes_of(examples[_i].expected), &expected, &err), &err);
    ASSERT_OK(json_document_parse(bytes_of(examples[_i].actual), &actual, &err), &err);
    Type type = {.kind = examples[_i].column};
    Column column = {"C", &type, COLUMN_VALUE};
    Source source = {.schema = {&column, 1}};
    ck_assert_int_eq(records_alike(&source, expected, actual), examples[_i].alike);
    json_object_put(expected);
    json_object_put(actual);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("likeness");
    TCase *tests = tcase_create("records");
    tcase_add_loop_test(tests, records_match_by_the_rules_of_their_columns, 0, COUNT_OF(examples));
    suite_add_tcase(suite, tests);
    return suite;
}
