/* The JSON_SR schema language. */
#include "tests/unit/language_fixture.h"

#define TYPE(name) "{'type':'" name "'}"
#define STRING TYPE("string")
#define INTEGER TYPE("integer")
#define OBJECT(properties, more) "{'type':'object','properties':{" properties "}" more "}"
#define ARRAY(items) "{'type':'array','items':" items "}"
#define ONE_OF(choices) "{'oneOf':[" choices "]}"
#define CLOSED ",'additionalProperties':false"
#define MONEY                                                           \
    "{'type':'number','title':'org.apache.kafka.connect.data.Decimal'," \
    "'connect.parameters':{'scale':'2','connect.decimal.precision':'6'}}"
#define DEBEZIUM(name) "{'type':'integer','title':'io.debezium.time." name "'}"
#define ENTRIES(value)                                                                        \
    "{'type':'array','connect.type':'map','items':" OBJECT("'key':" STRING ",'value':" value, \
                                                           "") "}"
#define CHAIN OBJECT("'n':" INTEGER ",'next':{'$ref':'#'}", "")
#define CAT OBJECT("'lives':" INTEGER, "")
#define DOG OBJECT("'tricks':" INTEGER, "")
#define BRANCH(number, type) "`io.confluent.connect.json.OneOf.field." #number "` " type
#define PET_COLUMNS BRANCH(0, "STRUCT<lives INT>") "," BRANCH(1, "STRUCT<tricks INT>")
#define SCALAR_COLUMNS BRANCH(0, "BOOLEAN") "," BRANCH(1, "STRING") "," BRANCH(2, "BIGINT")

typedef const char *const Reading[4]; /* Schema, columns, payload, and the row or the error. */

static void require_readings(Reading *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ck_assert_str_eq(show_read(cases[i][0], cases[i][1], bytes_of(with_quotes(cases[i][2]))),
                         cases[i][3]);
}

START_TEST(every_type_round_trips)
{
    require_round_trips(31);
}
END_TEST

START_TEST(any_part_of_a_record_can_be_read)
{
    require_projections(32);
}
END_TEST

START_TEST(types_are_inferred)
{
    const char *const cases[][2] = {
        {INTEGER, "BIGINT"},
        {"{'type':'integer','connect.type':'int16'}", "INTEGER"},
        {"{'type':['number','null']}", "DOUBLE"},
        {"{'type':'string','format':'date-time'}", "STRING"},
        {"{'enum':['a',null]}", "STRING"},
        {"{'const':1}", "BIGINT"},
        {"true", "STRING"},
        {MONEY, "DECIMAL(6, 2)"},
        {ENTRIES(INTEGER), "MAP<STRING, BIGINT>"},
        {"{'type':'object','additionalProperties':" ARRAY(STRING) "}",
         "MAP<STRING, ARRAY<STRING>>"},
        {OBJECT("'a':{'type':'string','connect.index':1},'b':{'type':'boolean','connect.index':0},"
                "'c':" TYPE("null"),
                ""),
         "STRUCT<b BOOLEAN, a STRING>"},
        {"{'allOf':[" CAT "," DOG "]}", "STRUCT<lives BIGINT, tricks BIGINT>"},
        {"{'type':'object','allOf':[{'additionalProperties':" STRING "}]}", "MAP<STRING, STRING>"},
        {"{'type':['object','null'],'allOf':[" CAT "," DOG "]}",
         "STRUCT<lives BIGINT, tricks BIGINT>"},
        {"{'type':['object','null'],'oneOf':[" CAT "," TYPE("null") "]}", "STRUCT<lives BIGINT>"},
        {"{'allOf':[" OBJECT("'data':" TYPE("object"), "") "," OBJECT("'data':" CAT, "") "]}",
         "STRUCT<data STRUCT<lives BIGINT>>"},
        {"{'$defs':{'a':" CAT "},'$ref':'#/$defs/a','anyOf':[{'required':['lives']},{}]}",
         "STRUCT<lives BIGINT>"},
        {ONE_OF(TYPE("null") "," STRING "," INTEGER),
         "STRUCT<io.confluent.connect.json.OneOf.field.0 STRING, "
         "io.confluent.connect.json.OneOf.field.1 BIGINT>"},
        {"{'$defs':{'a/b':" INTEGER "},'items':{'$ref':'#/$defs/a~1b'}}", "ARRAY<BIGINT>"},
        {"{'$defs':{'a':{'$anchor':'k','type':'boolean'}},'$ref':'#k'}", "BOOLEAN"},
        {CHAIN, "property next: # contains itself, which no SQL type can"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show_inferred(cases[i][0], NULL, 0), cases[i][1]);
}
END_TEST

START_TEST(references_lead_into_other_schemas)
{
    SchemaText cat = {with_quotes(CAT)};
    SchemaText pets = {with_quotes("{'definitions':{'cats':" ARRAY("{'$ref':'cat.json'}") "}}"),
                       &(SchemaImport){"cat.json", &cat}, 1};
    const char *home = OBJECT("'a':{'$ref':'pets.json#/definitions/cats'}", "");
    ck_assert_str_eq(show_inferred(home, &(SchemaImport){"pets.json", &pets}, 1),
                     "STRUCT<a ARRAY<STRUCT<lives BIGINT>>>");
    ck_assert_str_eq(show_inferred(home, NULL, 0),
                     "property a: the '$ref' pets.json#/definitions/cats names nothing in the "
                     "schema or in its references");
}
END_TEST

START_TEST(a_reference_may_be_relative_or_on_the_web)
{
    SchemaText cat = {with_quotes(CAT)};
    SchemaImport import = {"https://example.com/pets/cat.json", &cat};
    ck_assert_str_eq(show_inferred("{'$ref':'../pets/cat.json'}", &import, 1),
                     "STRUCT<lives BIGINT>");
    const char *home = OBJECT("'n':" INTEGER ",'a':{'$ref':'https://example.com/dog.json#/x'}", "");
    ck_assert_str_eq(show_inferred(home, &import, 1), "STRUCT<n BIGINT, a STRING>");
    ck_assert_str_eq(
        show_read(home, "n INT, a STRUCT<x INT>", bytes_of(with_quotes("{'n':1,'a':{'x':2}}"))),
        "1,{'X':2}");
}
END_TEST

START_TEST(bad_schemas_are_refused)
{
    const char *const cases[][2] = {
        {"7", "a schema must be an object, true or false, not 7"},
        {TYPE("int"), "'int' is not a type"},
        {"{'properties':[]}", "'properties' must be an object"},
        {"{'$ref':'#'}", "a '$ref' leads back to itself"},
        {ONE_OF(""), "'oneOf' and 'anyOf' must be arrays of one schema or more"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show_inferred(cases[i][0], NULL, 0), cases[i][1]);
}
END_TEST

START_TEST(schemas_are_generated)
{
    ck_assert_str_eq(show_generated("STRING"), ONE_OF(TYPE("null") "," STRING));
    ck_assert_str_eq(show_generated("a INT"),
                     OBJECT("'A':{'connect.index':0,'oneOf':[{'type':'null'},"
                            "{'type':'integer','connect.type':'int32'}]}",
                            ""));
    ck_assert_str_eq(show_canonical("{ 'items': " STRING ", 'type':'array' }"),
                     show_canonical(ARRAY(STRING)));
    ck_assert_str_ne(show_canonical(OBJECT("'a':{},'b':{}", "")),
                     show_canonical(OBJECT("'b':{},'a':{}", "")));
}
END_TEST

START_TEST(a_full_name_is_the_title)
{
    Buffer text = {0};
    Error err;
    ck_assert(language_json_schema.generate(&(FormatSpec){.full_name = "acme.Order"},
                                            declared_columns("a INT"), "S", &text,
                                            &err) == STATUS_OK);
    const char *schema = with_apostrophes(take_text(&text));
    ck_assert_ptr_nonnull(strstr(schema, "{'title':'acme.Order','type':'object',"));
    ck_assert_str_eq(show_inferred(schema, NULL, 0), "STRUCT<A INTEGER>");
}
END_TEST

START_TEST(payloads_are_read_as_their_schema_means_them)
{
    Reading cases[] = {
        {CHAIN, "n INT, added INT", "{'next':{'n':2},'N':'1','x':[]}", "1,null"},
        {CHAIN, "n INT", "null", "no row"},
        {OBJECT("'a':{},'A':{}", ""), "`a` INT", "{'A':1}", "null"},
        {OBJECT("'a':{},'A':{}", ""), "STRUCT<`a` INT>", "{'A':'x','a':2}", "{'a':2}"},
        {STRING, "TIMESTAMP", "'1970-01-01T01:00:00+01:00'", "'1970-01-01T00:00:00.000'"},
        {DEBEZIUM("MicroTimestamp"), "TIMESTAMP", "-1", "'1969-12-31T23:59:59.999'"},
        {DEBEZIUM("MicroTimestamp"), "BIGINT", "1000000", "1000000"},
        {ARRAY(DEBEZIUM("NanoTime")), "ARRAY<TIME>", "[1000000000,null]", "['00:00:01',null]"},
        {ARRAY(MONEY), "ARRAY<DECIMAL(6, 2)>", "[1.5,'BNI=','2.25',null]",
         "[1.50,12.34,2.25,null]"},
        {ENTRIES(MONEY), "MAP<STRING, DOUBLE>",
         "[{'value':1,'key':'k'},{'key':'k','value':'/w=='}]", "{'k':-0.01}"},
        {ENTRIES(INTEGER), "MAP<STRING, INT>", "{'k':1}", "{'k':1}"},
        {ONE_OF(STRING "," INTEGER), "STRING", "7", "'7'"},
        {ONE_OF(CAT "," DOG), PET_COLUMNS, "{'tricks':3}", "null,{'TRICKS':3}"},
        {ONE_OF(CAT "," DOG), "lives INT, tricks INT", "{'tricks':3}", "null,3"},
        {ONE_OF(STRING "," INTEGER), BRANCH(1, "STRING"), "'x'", "null"},
        {ONE_OF(STRING "," INTEGER), BRANCH(0, "STRING") "," BRANCH(1, "STRING"), "7", "null,'7'"},
    };
    require_readings(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(a_branch_keeps_its_field_in_every_version)
{
    Reading cases[] = {
        {ONE_OF(TYPE("boolean") "," STRING "," INTEGER), SCALAR_COLUMNS, "7", "null,null,7"},
        {ONE_OF(STRING "," INTEGER), SCALAR_COLUMNS, "7", "null,null,7"},
        {ONE_OF(STRING "," INTEGER), SCALAR_COLUMNS, "'true'", "null,'true',null"},
        {"{'type':['null','string']}", SCALAR_COLUMNS, "'x'", "null,'x',null"},
        {ONE_OF(DOG "," CAT), PET_COLUMNS, "{'tricks':3}", "null,{'TRICKS':3}"},
        {DOG, PET_COLUMNS, "{'tricks':3}", "null,{'TRICKS':3}"},
        {OBJECT("'connect_union_field_1':" INTEGER, ""),
         "connect_union_field_0 STRING, connect_union_field_1 INT", "{'connect_union_field_1':7}",
         "null,7"},
    };
    require_readings(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(a_value_that_does_not_fit_is_refused)
{
    Reading cases[] = {
        {CAT, "lives INT", "{'lives':2147483648}",
         "column LIVES: cannot read 2147483648 as INTEGER: expected a whole number that fits 32 "
         "bits"},
        {MONEY, "DECIMAL(6, 1)", "'BNI='",
         "column V: cannot read 12.34 as DECIMAL(6, 1): expected a number that fits the precision "
         "and scale without rounding"},
        {DEBEZIUM("Date"), "TIMESTAMP", "1",
         "column V: cannot read the io.debezium.time.Date 1 as TIMESTAMP"},
        {DEBEZIUM("MicroTime"), "TIME", "86400000000",
         "column V: cannot read the io.debezium.time.MicroTime 86400000000 as TIME"},
        {ENTRIES(INTEGER), "MAP<STRING, INT>", "[null]", "column V: entry 1 is null"},
        {ONE_OF(CAT "," DOG), PET_COLUMNS, "7", "7 fits no branch of the schema's union"},
        {CAT, "lives INT", "{'lives':1", "invalid JSON: the text ends too soon"},
    };
    require_readings(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(a_given_schema_shapes_what_is_written)
{
    const char *const cases[][4] = {
        {CAT, "lives INT, age INT", "{'lives':9,'age':1}", "{'lives':9,'AGE':1}"},
        {CAT, "lives INT", "{}", "{}"},
        {ARRAY("{'type':['object','null'],'allOf':[" ONE_OF(CAT "," TYPE("null")) "]}"),
         "ARRAY<STRUCT<lives INT>>", "[null,{'lives':9}]", "[null,{'lives':9}]"},
        {OBJECT("'a':{'type':'integer','default':7},'b':{'type':['null','string']}", ""), "a INT",
         "{}", "{'a':7,'b':null}"},
        {ENTRIES(INTEGER), "MAP<STRING, INT>", "{'k':1}", "[{'key':'k','value':1}]"},
        {"{'additionalProperties':" INTEGER "}", "MAP<STRING, INT>", "{'k':1}", "{'k':1}"},
        {ONE_OF(CAT "," DOG), "tricks INT", "{'tricks':3}", "{'tricks':3}"},
        {ONE_OF(STRING "," INTEGER), "connect_union_field_0 STRING, connect_union_field_1 INT",
         "{'connect_union_field_1':7}", "7"},
        {"{'enum':['a']}", "STRING", "'b'",
         "column V: b is not among the values that the schema lists"},
        {DEBEZIUM("MicroTimestamp"), "TIMESTAMP", "1",
         "column V: cannot write TIMESTAMP as the schema's io.debezium.time.MicroTimestamp"},
        {INTEGER, "DOUBLE", "1.5", "column V: cannot write DOUBLE as the schema's BIGINT"},
        {OBJECT("'a':{}", CLOSED), "b INT", "{}", "the schema has no property for B"},
        {OBJECT("'a':" STRING, ",'required':['a']"), "a STRING", "{}",
         "column A: it is NULL, and the schema's string cannot be null"},
        {OBJECT("'a':" STRING, ",'required':['a']"), "b INT", "{}",
         "the property a needs a value, since it is required and has no default"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(with_apostrophes(written_row(cases[i][0], cases[i][1], cases[i][2]).data),
                         with_apostrophes(cases[i][3]));
}
END_TEST

START_TEST(documents_show_maps_as_objects_and_forgive_spelling)
{
    const char *schema = OBJECT("'m':" ENTRIES(INTEGER) ",'s':" STRING, "");
    Bytes payload = written_document(schema, "{'M':{'k':'1'},'extra':1}");
    ck_assert_str_eq(with_apostrophes(payload.data), "{'m':[{'key':'k','value':1}]}");
    ck_assert_str_eq(show_document(schema, payload), "{'m':{'k':1},'s':null}");
    ck_assert_str_eq(written_document(schema, "[]").data, "cannot write [] as the schema's object");
}
END_TEST

START_TEST(a_new_version_must_read_the_old)
{
    const char *const cases[][3] = {
        {TYPE("number"), INTEGER, "compatible"},
        {INTEGER, TYPE("number"), "the new integer cannot read the old number"},
        {ONE_OF(STRING "," INTEGER), INTEGER, "compatible"},
        {STRING, "{'type':['string','null']}", "null is no longer allowed"},
        {CHAIN, CHAIN, "compatible"},
        {DOG, CAT, "compatible"},
        {OBJECT("'a':{}", ",'required':['a']"), CAT,
         "the property a is now required, with no default"},
        {OBJECT("", CLOSED), CAT, "other members are no longer allowed"},
        {"{'enum':['a']}", "{'enum':['a','b']}", "the value b is no longer allowed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show_compatibility(cases[i][0], cases[i][1]), cases[i][2]);
}
END_TEST

Suite *test_suite(void)
{
    tested_language = &language_json_schema;
    const TTest *tests[] = {
        every_type_round_trips,
        any_part_of_a_record_can_be_read,
        types_are_inferred,
        references_lead_into_other_schemas,
        a_reference_may_be_relative_or_on_the_web,
        bad_schemas_are_refused,
        schemas_are_generated,
        a_full_name_is_the_title,
        payloads_are_read_as_their_schema_means_them,
        a_branch_keeps_its_field_in_every_version,
        a_value_that_does_not_fit_is_refused,
        a_given_schema_shapes_what_is_written,
        documents_show_maps_as_objects_and_forgive_spelling,
        a_new_version_must_read_the_old,
    };
    return format_suite("json_schema", tests, COUNT_OF(tests));
}
