/* The JSON decoder against json-c, on records that are damaged at random. */
#include <json-c/json.h>
#include <strings.h>

#include "base/utf8.h"
#include "runtime/formats/json_document.h"
#include "tests/unit/format_fixture.h"

static const char *const originals[] = {
    "{\"id\":1234567890123,\"count\":-42,\"price\":1234.5678,\"label\":\"plain and fairly long "
    "text\",\"flag\":true,\"tags\":[\"x\",null,\"é\\n\"],\"extra\":{\"k\":[1.5e3,false]}}",
    "{ \"FLAG\": false, \"label\": \"\\u20ac \\\"q\\\"\", \"price\": -0.25, \"id\": 0 }",
    "{\"extra\":\"😀\",\"tags\":[],\"price\":12345678.12345678,\"count\":2147483647}",
    "{\"id\":9,\"count\":10}",
};

static Schema test_schema(void)
{
    return SCHEMA({"ID", SIMPLE(BIGINT)}, {"COUNT", SIMPLE(INT)}, {"PRICE", SIMPLE(DOUBLE)},
                  {"LABEL", SIMPLE(STRING)}, {"FLAG", SIMPLE(BOOLEAN)},
                  {"TAGS", type_array(&format_arena, SIMPLE(STRING))});
}

static Bytes mutated(uint64_t *seed)
{
    static const char likely[] = "{}[]\",:\\ \n-+.0019eEtfnu";
    const char *original = originals[random_below(seed, COUNT_OF(originals))];
    size_t length = strlen(original);
    size_t changes = random_below(seed, 3);
    char *text = ARENA_ARRAY(&format_arena, char, length + changes + 1);
    memcpy(text, original, length + 1);
    for (; changes > 0 && length > 0; changes--) {
        size_t at = random_below(seed, length);
        size_t choice = random_below(seed, 16);
        if (choice == 0) {
            length = at;
        } else if (choice < 5) {
            memmove(text + at, text + at + 1, --length - at);
        } else {
            if (choice < 10)
                memmove(text + at + 1, text + at, length++ - at);
            text[at] = (char)(choice % 5 == 0 ? 1 + (int)random_below(seed, 255)
                                              : likely[random_below(seed, sizeof likely - 1)]);
        }
    }
    text[length] = '\0';
    return (Bytes){text, length};
}

/* NULL if json-c refuses the text. */
static json_object *parse_with_json_c(Bytes text)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object *tree = json_tokener_parse_ex(tokener, text.data, (int)text.length + 1);
    json_tokener_free(tokener);
    return tree;
}

/* False if the node is not plainly of the type, which leaves the answer to other tests. */
static bool plain_value(json_object *node, const Type *type, Value *value)
{
    switch (json_object_get_type(node)) {
    case json_type_null:
        *value = VALUE_NULL;
        return true;
    case json_type_boolean:
        *value = value_boolean(json_object_get_boolean(node));
        return type->kind == TYPE_BOOLEAN;
    case json_type_int:
        *value = value_integer(json_object_get_int64(node));
        return type->kind == TYPE_BIGINT ||
               (type->kind == TYPE_INT && value->integer == (int32_t)value->integer);
    case json_type_double:
        *value = value_double(json_object_get_double(node));
        return type->kind == TYPE_DOUBLE && value->real > -1e308 && value->real < 1e308;
    case json_type_string:
        *value = value_from_bytes(json_document_string(node));
        return type->kind == TYPE_STRING;
    case json_type_array: {
        Value *items = ARENA_ARRAY(&format_arena, Value, json_object_array_length(node));
        *value = value_from_items(items, json_object_array_length(node));
        bool is_plain = type->kind == TYPE_ARRAY;
        for (size_t i = 0; is_plain && i < value->length; i++)
            is_plain = plain_value(json_object_array_get_idx(node, i), type->element, &items[i]);
        return is_plain;
    }
    default:
        return false;
    }
}

/* NULL unless every column is plain. */
static const char *expected_row(json_object *tree, Schema schema)
{
    if (!json_object_is_type(tree, json_type_object))
        return NULL;
    Value *columns = ARENA_ARRAY(&format_arena, Value, schema.count);
    struct json_object_iterator member = json_object_iter_begin(tree);
    for (int left = json_object_object_length(tree); left > 0; left--) {
        for (size_t i = 0; i < schema.count; i++) {
            if (strcasecmp(json_object_iter_peek_name(&member), schema.columns[i].name) == 0 &&
                !plain_value(json_object_iter_peek_value(&member), schema.columns[i].type,
                             &columns[i]))
                return NULL;
        }
        json_object_iter_next(&member);
    }
    return show_row(schema, columns);
}

static bool is_error(const char *shown)
{
    return strstr(shown, "invalid JSON") != NULL || strstr(shown, "expected a") != NULL ||
           strstr(shown, "cannot read") != NULL;
}

/* json-c takes some text that is not JSON, so the check runs one way: whatever weir accepts, json-c
 * must accept and read alike. */
START_TEST(the_decoder_agrees_with_json_c)
{
    uint64_t seed = 5;
    size_t compared = 0;
    size_t refused = 0;
    Schema schema = test_schema();
    Codec *codec = codec_for(&format_json, schema, false, NULL);
    for (int i = 0; i < 40000; i++) {
        Bytes text = mutated(&seed);
        const char *shown = show_decoded(codec, schema, text);
        json_object *theirs = parse_with_json_c(text);
        json_object *ours;
        Error err;
        if (json_document_parse(text, &ours, &err) == STATUS_OK) {
            REQUIRE(json_object_equal(ours, theirs), "the trees of %s differ", text.data);
            REQUIRE(utf8_is_valid(text), "%s is not UTF-8", text.data);
            const char *expected = expected_row(theirs, schema);
            REQUIRE(expected == NULL || strcmp(shown, expected) == 0, "%s gave %s, not %s",
                    text.data, shown, expected);
            compared += expected != NULL;
        } else {
            REQUIRE(is_error(shown), "%s gave %s, despite %s", text.data, shown, err.message);
            refused++;
        }
        json_object_put(ours);
        json_object_put(theirs);
    }
    ck_assert_uint_gt(compared, 10000);
    ck_assert_uint_gt(refused, 10000);
}
END_TEST

START_TEST(the_verdict_depends_neither_on_earlier_records_nor_on_what_is_needed)
{
    uint64_t seed = 6;
    Schema schema = test_schema();
    Codec *practised = codec_for(&format_json, schema, false, NULL);
    Codec *indifferent =
        codec_for(&format_json, schema, false, ARENA_ARRAY(&format_arena, bool, schema.count));
    for (int i = 0; i < 10000; i++) {
        Bytes text = mutated(&seed);
        const char *fresh =
            show_decoded(codec_for(&format_json, schema, false, NULL), schema, text);
        const char *shown = show_decoded(practised, schema, text);
        REQUIRE(strcmp(shown, fresh) == 0, "%s gave %s, then %s", text.data, fresh, shown);
        shown = show_decoded(indifferent, schema, text);
        REQUIRE(strcmp(shown, is_error(fresh) ? fresh : "null,null,null,null,null,null") == 0,
                "%s gave %s, but unneeded %s", text.data, fresh, shown);
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        the_decoder_agrees_with_json_c,
        the_verdict_depends_neither_on_earlier_records_nor_on_what_is_needed,
    };
    return format_suite("json_mutation", tests, COUNT_OF(tests));
}
