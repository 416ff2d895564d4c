/* JSON for clients, JSON documents, and records as documents. */
#include <math.h>

#include "runtime/formats/client_json.h"
#include "runtime/formats/record_json.h"
#include "tests/unit/format_fixture.h"

static Error err;

/* The tests' JSON has single quotes, to stay readable. */
static const char *json(const char *text)
{
    char *copy = (char *)arena_copy_text(&format_arena, text);
    for (char *quote = copy; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    return copy;
}

static const Source *source_with(const Type *key, const FormatDef *value_format, WindowKind window)
{
    Source *source = ARENA_NEW(&format_arena, Source);
    *source = (Source){.name = "S",
                       .schema = SCHEMA({"K", key}, {"V", SIMPLE(INT)}),
                       .key_format = {.format = &format_kafka, .unwrapped = true},
                       .value_format = {.format = value_format, .delimiter = ','},
                       .window_kind = window,
                       .window_size_ms = 10};
    ((Column *)source->schema.columns)[0].role = COLUMN_KEY;
    return source;
}

static Status read_record(const Source *source, const char *text, JsonRecord *result)
{
    json_object *document;
    ASSERT_OK(json_document_parse(bytes_of(json(text)), &document, &err), &err);
    Status status = record_json_read(source, document, 77, &format_arena, result, &err);
    json_object_put(document);
    ck_assert(status == STATUS_OK || err.kind == ERROR_REQUEST);
    return status;
}

static const char *printed(const Source *source, JsonRecord record)
{
    Buffer out = {0};
    buffer_append_byte(&out, '{');
    ck_assert_int_eq(record_json_print(&out, source, NULL, &record.record, record.headers,
                                       record.header_count, &err),
                     STATUS_OK);
    buffer_append_byte(&out, '}');
    return take_text(&out);
}

static JsonRecord assert_round_trip(const Source *source, const char *text)
{
    JsonRecord record;
    ASSERT_OK(read_record(source, text, &record), &err);
    ck_assert_str_eq(printed(source, record), json(text));
    return record;
}

static void require_valid_json(const char *text)
{
    json_object *document;
    ASSERT_OK(json_document_parse(bytes_of(text), &document, &err), &err);
    json_object_put(document);
}

START_TEST(clients_see_times_as_text_except_inside_a_struct)
{
    Schema schema = SCHEMA({"T", SIMPLE(TIMESTAMP)}, {"D", type_decimal(&format_arena, 4, 2)},
                           {"M", type_map(&format_arena, SIMPLE(INT), SIMPLE(TIME))},
                           {"F", SIMPLE(DOUBLE)}, {"B", SIMPLE(BYTES)});
    Value entry[] = {value_integer(3), value_integer(60000)};
    Value row[] = {value_integer(250), value_integer(1250), value_from_items(entry, 1),
                   value_double(NAN), value_from_bytes(bytes_of("w"))};
    ck_assert_str_eq(show_row(schema, row),
                     json("'1970-01-01T00:00:00.250',12.50,{'3':'00:01'},'NaN','dw=='"));
    Value whole = value_from_items(row, COUNT_OF(row));
    ck_assert_str_eq(show_row(SCHEMA({"S", struct_of_schema(schema)}), &whole),
                     json("{'T':250,'D':12.5,'M':[[3,60000]],'F':'NaN','B':'dw=='}"));
}
END_TEST

START_TEST(what_clients_see_is_always_json)
{
    Buffer out = {0};
    client_json_string(&out, LITERAL("\0\"\\😀\xFF"));
    ck_assert_str_eq(take_text(&out), "\"\\u0000\\\"\\\\😀\xEF\xBF\xBD\"");
    uint64_t seed = 13;
    for (int i = 0; i < 1000; i++) {
        Schema schema = random_schema(&seed, 2, true);
        char *text = (char *)arena_format(&format_arena, "[%s]",
                                          show_row(schema, random_row(&seed, schema)));
        for (char *nul = text; (nul = strstr(nul, "\\u0000")) != NULL;)
            nul[5] = '1'; /* json-c cannot hold a NUL in a name. */
        require_valid_json(text);
    }
}
END_TEST

START_TEST(a_documents_numbers_keep_their_text)
{
    const char *text = "[1.50,-1e-2,123456789012345678901234567890,-9223372036854775808,null]";
    json_object *document;
    ASSERT_OK(json_document_parse(bytes_of(text), &document, &err), &err);
    ck_assert(json_object_is_type(json_object_array_get_idx(document, 2), json_type_double));
    ck_assert(json_object_get_int64(json_object_array_get_idx(document, 3)) == INT64_MIN);
    Buffer out = {0};
    json_document_print(&out, document);
    ck_assert_str_eq(take_text(&out), text);
    json_object_put(document);
}
END_TEST

START_TEST(a_bad_document_gets_a_line_and_a_column)
{
    const char *const cases[][2] = {
        {"{'a': [1,\n 'é', NaN]}", "line 2:7: invalid JSON: expected a value"},
        {"{} {}", "line 1:4: invalid JSON: unexpected text"},
        {"['\xC0\xAF']", "line 1:3: invalid JSON: invalid UTF-8"},
        {"['\\ud800']", "line 1:2: invalid JSON: a string holds half"},
        {"{'a\\u0000':1}", "NUL"},
        {"", "line 1:1: invalid JSON: the text ends too soon"},
        {memset(ARENA_ARRAY(&format_arena, char, 1001), '[', 1000), "nested too deeply"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_object *document;
        ASSERT_FAILS(json_document_parse(bytes_of(json(cases[i][0])), &document, &err), &err,
                     cases[i][1]);
        ck_assert_ptr_null(document);
    }
}
END_TEST

START_TEST(records_are_written_in_the_sources_formats)
{
    JsonRecord result =
        assert_round_trip(source_with(SIMPLE(INT), &format_json, WINDOW_NONE),
                          "{'key':7,'value':{'v':'not a number','d':1.10},'timestamp':3,"
                          "'headers':[{'key':'h','value':'dw=='},{'key':'','value':null}]}");
    ck_assert(bytes_equal(result.record.key, LITERAL("\0\0\0\7")));
    ck_assert(bytes_equal(result.headers[0].value, bytes_of("w")));
    result = assert_round_trip(source_with(SIMPLE(BYTES), &format_delimited, WINDOW_NONE),
                               "{'key':'dw==','value':'1,2','timestamp':0}");
    ck_assert_str_eq(result.record.key.data, "w");
    ck_assert_str_eq(result.record.value.data, "1,2");
}
END_TEST

START_TEST(without_a_source_records_are_text)
{
    JsonRecord result;
    ASSERT_OK(read_record(NULL, "{'key': '', 'value': {'a': 1}}", &result), &err);
    ck_assert_str_eq(printed(NULL, result),
                     json("{'key':'','value':'{\\'a\\':1}','timestamp':77}"));
    ASSERT_OK(read_record(NULL, "{}", &result), &err);
    ck_assert_str_eq(printed(NULL, result), json("{'key':null,'value':null,'timestamp':77}"));
}
END_TEST

START_TEST(a_window_is_part_of_the_key_but_not_of_its_placement)
{
    JsonRecord result = assert_round_trip(
        source_with(SIMPLE(STRING), &format_json, WINDOW_HOPPING),
        "{'key':'k','value':null,'timestamp':0,'window':{'start':5,'end':15,'type':'time'}}");
    ck_assert(result.record.key.length == 9 && bytes_equal(result.placement_key, bytes_of("k")));
    assert_round_trip(
        source_with(SIMPLE(STRING), &format_json, WINDOW_SESSION),
        "{'key':'k','value':null,'timestamp':0,'window':{'start':5,'end':6,'type':'session'}}");
}
END_TEST

START_TEST(a_bad_record_document_is_refused)
{
    const char *const cases[][2] = {
        {"[]", "must be a JSON object"},
        {"{'key':2147483648}", "key: column K: cannot read 2147483648 as INTEGER"},
        {"{'key':1}", "window: the keys of S need one"},
        {"{'window':{'start':1,'end':2}}", "the key is null"},
        {"{'key':1,'window':{'start':1}}", "\"end\" must be"},
        {"{'key':1,'window':{'start':2,'end':1}}", "before"},
        {"{'key':1,'window':{'start':1,'type':'time'}}", "S has no time windows"},
        {"{'timestamp':-1}", "\"timestamp\" must be"},
        {"{'timestamp':99999999999999999999}", "\"timestamp\" must be"},
        {"{'headers':{}}", "must be an array"},
        {"{'headers':[{'key':'h','value':'!'}]}", "header 1: \"value\" must be base64"},
    };
    const Source *source = source_with(SIMPLE(INT), &format_json, WINDOW_SESSION);
    JsonRecord result;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_FAILS(read_record(source, cases[i][0], &result), &err, cases[i][1]);
    ASSERT_FAILS(read_record(source_with(SIMPLE(INT), &format_json, WINDOW_NONE),
                             "{'key':1,'window':{'start':1}}", &result),
                 &err, "have no window");
}
END_TEST

START_TEST(foreign_bytes_are_shown_on_one_line_of_json)
{
    const Source *source = source_with(SIMPLE(INT), &format_json, WINDOW_NONE);
    JsonRecord result = {.record = {.key = bytes_of("\xFF"), .value = bytes_of("{oops\n")}};
    ck_assert_str_eq(printed(source, result),
                     json("{'key':{'base64':'/w=='},'value':'{oops\\n','timestamp':0}"));
    result.record = (LogRecord){.value = bytes_of(json("{\n 'a b': [1.0, 2]\n}\n"))};
    ck_assert_str_eq(printed(source, result),
                     json("{'key':null,'value':{'a b':[1.0,2]},'timestamp':0}"));
    uint64_t seed = 14;
    for (int i = 0; i < 3000; i++) {
        Bytes bytes = value_bytes(random_value(&seed, SIMPLE(BYTES)));
        result = (JsonRecord){{bytes, bytes, 0, 0}, .headers = &(LogHeader){bytes, bytes}, 1};
        require_valid_json(printed(
            source_with(SIMPLE(DOUBLE), formats_built_in()[i % 3], (WindowKind)(i % 4)), result));
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        clients_see_times_as_text_except_inside_a_struct,
        what_clients_see_is_always_json,
        a_documents_numbers_keep_their_text,
        a_bad_document_gets_a_line_and_a_column,
        records_are_written_in_the_sources_formats,
        without_a_source_records_are_text,
        a_window_is_part_of_the_key_but_not_of_its_placement,
        a_bad_record_document_is_refused,
        foreign_bytes_are_shown_on_one_line_of_json,
    };
    return format_suite("record_json", tests, COUNT_OF(tests));
}
