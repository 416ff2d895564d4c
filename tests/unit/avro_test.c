/* The AVRO schema language. Payloads are worked out from the specification. */
#include "base/utf8.h"
#include "tests/unit/language_fixture.h"

#define FIELD(name, type) "{'name':'" name "','type':" type "}"
#define RECORD(name, fields) "{'type':'record','name':'" name "','fields':[" fields "]}"
#define ARRAY(items) "{'type':'array','items':" items "}"
#define MAP(values) "{'type':'map','values':" values "}"
#define LOGICAL(type, name) "{'type':'" type "','logicalType':'" name "'}"
#define DEBEZIUM(type, name) "{'type':'" type "','connect.name':'io.debezium.time." name "'}"
#define FIXED(size, more) "{'type':'fixed','name':'F','size':" #size more "}"
#define DECIMAL(precision, scale) \
    ",'logicalType':'decimal','precision':" #precision ",'scale':" #scale
#define MONEY "{'type':'bytes'" DECIMAL(6, 2) "}"
#define SUIT "{'type':'enum','name':'Suit','symbols':['CLUBS','HEARTS']}"
#define UUID_BYTES "\x01\x23\x45\x67\x89\xAB\xCD\xEF\x00\x00\x00\x00\x00\x00\x00\xFF"
#define UUID_TEXT "'01234567-89ab-cdef-0000-0000000000ff'"
#define CHAIN RECORD("Link", FIELD("n", "'int'") "," FIELD("next", "['null','Link']"))
#define BUYER RECORD("Buyer", FIELD("id", "'int'"))
#define SALE(buyer) RECORD("Sale", FIELD("id", "'int'") "," FIELD("buyer", buyer))
#define EVENT_COLUMNS "buyer STRUCT<id INT>, sale STRUCT<id INT, buyer STRUCT<id INT>>"

typedef struct Reading {
    const char *schema;
    const char *columns;
    Bytes payload;
    const char *expected;
} Reading;

static void require_readings(const Reading *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ck_assert_str_eq(show_read(cases[i].schema, cases[i].columns, cases[i].payload),
                         cases[i].expected);
}

static void require_bytes(Bytes actual, Bytes expected)
{
    ck_assert_msg(bytes_equal(actual, expected), "expected %s, got %s", utf8_excerpt(expected).text,
                  actual.data);
}

START_TEST(every_type_round_trips)
{
    require_round_trips(21);
}
END_TEST

START_TEST(any_part_of_a_record_can_be_read)
{
    require_projections(22);
}
END_TEST

START_TEST(types_are_inferred)
{
    const char *const cases[][2] = {
        {"'float'", "DOUBLE"},
        {SUIT, "STRING"},
        {FIXED(2, ""), "BYTES"},
        {FIXED(4, DECIMAL(9, 3)), "DECIMAL(9, 3)"},
        {FIXED(4, DECIMAL(2, 3)), "BYTES"},
        {FIXED(501, DECIMAL(9, 3)), "BYTES"},
        {LOGICAL("string", "uuid"), "STRING"},
        {LOGICAL("int", "date"), "DATE"},
        {LOGICAL("int", "time-millis"), "TIME"},
        {LOGICAL("long", "timestamp-millis"), "TIMESTAMP"},
        {LOGICAL("long", "timestamp-micros"), "BIGINT"},
        {LOGICAL("string", "date"), "STRING"},
        {"{'type':'int','connect.name':'org.apache.kafka.connect.data.Date'}", "DATE"},
        {MAP(ARRAY("['long','null']")), "MAP<STRING, ARRAY<BIGINT>>"},
        {"['null','int'," BUYER "]", "STRUCT<int INTEGER, Buyer STRUCT<id INTEGER>>"},
        {RECORD("R", FIELD("a", "'null'") "," FIELD("b", SUIT) "," FIELD("c", "'Suit'")),
         "STRUCT<b STRING, c STRING>"},
        {CHAIN, "field next: Link contains itself, which no SQL type can"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show_inferred(cases[i][0], NULL, 0), cases[i][1]);
}
END_TEST

START_TEST(references_supply_named_types)
{
    SchemaText suit = {with_quotes("{'type':'enum','name':'cards.Suit','symbols':['CLUBS']}")};
    SchemaImport import = {"cards.Suit", &suit};
    SchemaText card = {with_quotes(RECORD("cards.Card", FIELD("suit", "'Suit'"))), &import, 1};
    SchemaImport imports[] = {{"cards.Card", &card}, import};
    const char *hand =
        RECORD("Hand", FIELD("a", ARRAY("'cards.Card'")) "," FIELD("b", "'cards.Suit'"));
    ck_assert_str_eq(show_inferred(hand, imports, 2),
                     "STRUCT<a ARRAY<STRUCT<suit STRING>>, b STRING>");
    ck_assert_str_eq(show_inferred(hand, NULL, 0), "field a: the type 'cards.Card' is not defined");
}
END_TEST

START_TEST(bad_schemas_are_refused)
{
    const char *const cases[][2] = {
        {"'integer'", "the type 'integer' is not defined"},
        {"['int','int']", "a union has two branches of type int"},
        {"[['int']]", "a union cannot be a branch of another"},
        {"{'type':'array'}", "'items' is missing"},
        {"{'type':'record','fields':[]}", "every record needs a 'name'"},
        {RECORD("R", FIELD("", "'int'")), "'' is not a valid name"},
        {RECORD("R", FIELD("a", "'int'") "," FIELD("a", "'int'")), "there are two fields named a"},
        {"[" SUIT "," SUIT "]", "the type Suit is already defined"},
        {FIXED(-1, ""), "'size' must be a whole number from 0 to 16777216"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show_inferred(cases[i][0], NULL, 0), cases[i][1]);
}
END_TEST

START_TEST(schemas_are_generated)
{
    ck_assert_str_eq(show_generated("BIGINT"), "'long'");
    ck_assert_str_eq(show_generated("`a.b` ARRAY<INT>"),
                     "{'type':'record','name':'KsqlDataSourceSchema',"
                     "'namespace':'io.confluent.ksql.avro_schemas','fields':[{'name':'a_b',"
                     "'type':['null',{'type':'array','items':['null','int']}],'default':null}],"
                     "'connect.name':'io.confluent.ksql.avro_schemas.KsqlDataSourceSchema'}");
    ck_assert_str_eq(show_generated("`1a` INT"), "`1a` is not a valid name for an Avro field");
    ck_assert_str_eq(show_canonical("{ 'items': {'type':'int'}, 'type':'array' }"),
                     show_canonical(ARRAY("'int'")));
    ck_assert_str_ne(show_canonical(LOGICAL("int", "date")), show_canonical("'int'"));
}
END_TEST

START_TEST(values_have_the_bytes_of_the_specification)
{
    const Reading cases[] = {
        {"'boolean'", "BOOLEAN", LITERAL("\x01"), "true"},
        {"'int'", "INT", LITERAL("\x81\x01"), "-65"},
        {"'long'", "BIGINT", LITERAL("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"),
         "-9223372036854775808"},
        {"'float'", "DOUBLE", LITERAL("\x00\x00\xC0\x3F"), "1.5"},
        {"'double'", "DOUBLE", LITERAL("\x00\x00\x00\x00\x00\x00\x04\xC0"), "-2.5"},
        {"'string'", "STRING", LITERAL("\x06né"), "'né'"},
        {"'bytes'", "BYTES", LITERAL("hi"), "'aGk='"},
        {ARRAY("'bytes'"), "ARRAY<BYTES>", LITERAL("\x02\x04hi\x00"), "['aGk=']"},
        {SUIT, "STRING", LITERAL("\x02"), "'HEARTS'"},
        {FIXED(2, ""), "BYTES", LITERAL("hi"), "'aGk='"},
        {FIXED(16, ",'logicalType':'uuid'"), "STRING", LITERAL(UUID_BYTES), UUID_TEXT},
        {FIXED(3, DECIMAL(6, 2)), "DECIMAL(6, 2)", LITERAL("\xFF\xFF\x7F"), "-1.29"},
        {"['null'," MONEY "]", "DECIMAL(9, 3)", LITERAL("\x02\x04\x00\x80"), "1.280"},
        {LOGICAL("int", "date"), "DATE", LITERAL("\x01"), "'1969-12-31'"},
        {LOGICAL("long", "time-micros"), "TIME", LITERAL("\x80\x89\x7A"), "'00:00:01'"},
        {LOGICAL("long", "timestamp-nanos"), "TIMESTAMP", LITERAL("\x80\x89\x7A"),
         "'1970-01-01T00:00:00.001'"},
        {MAP("['int','null']"), "MAP<STRING, INT>", LITERAL("\x04\x02k\x00\x0E\x02n\x02\x00"),
         "{'k':7,'n':null}"},
        {"['int','string']", "STRUCT<`int` INT, `string` STRING>", LITERAL("\x02\x02x"),
         "{'int':null,'string':'x'}"},
        {"['string','long','int']", "INT", LITERAL("\x04\x0E"), "7"},
        {CHAIN, "STRUCT<n INT, next STRUCT<n INT>>", LITERAL("\x02\x02\x04\x00"),
         "{'N':1,'NEXT':{'N':2}}"},
    };
    require_readings(cases, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        require_bytes(written_row(cases[i].schema, cases[i].columns, cases[i].expected),
                      cases[i].payload);
}
END_TEST

START_TEST(other_versions_and_writers_are_read)
{
    const Reading cases[] = {
        {"'int'", "BIGINT", LITERAL("\x0E"), "7"},
        {"'long'", "DOUBLE", LITERAL("\x0E"), "7.0"},
        {"'long'", "DECIMAL(3, 1)", LITERAL("\x0E"), "7.0"},
        {"'float'", "STRING", LITERAL("\xCD\xCC\xCC\x3D"), "'0.1'"},
        {"'string'", "BYTES", LITERAL("\x04hi"), "'aGk='"},
        {LOGICAL("long", "timestamp-micros"), "TIMESTAMP", LITERAL("\x01"),
         "'1969-12-31T23:59:59.999'"},
        {LOGICAL("long", "timestamp-micros"), "BIGINT", LITERAL("\x01"), "-1"},
        {"['null','int']", "INT", LITERAL("\x00"), "no row"},
        {"['int','string']", "STRING", LITERAL("\x00\x0E"), "'7'"},
        {ARRAY("'int'"), "ARRAY<INT>", LITERAL("\x03\x04\x02\x04\x02\x06\x00"), "[1,2,3]"},
        {MAP("'int'"), "MAP<STRING, INT>", LITERAL("\x04\x02k\x02\x02k\x04\x00"), "{'k':2}"},
        {CHAIN, "added STRING, n INT", LITERAL("\x02\x02\x04\x02\x06\x00"), "null,1"},
        {RECORD("R", FIELD("a", "'int'") "," FIELD("A", "'int'")), "a INT", LITERAL("\x02\x04"),
         "2"},
        {RECORD("R", "{'name':'new','aliases':['old'],'type':'int'}"), "old INT", LITERAL("\x02"),
         "1"},
    };
    require_readings(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(debeziums_times_are_read_in_their_own_units)
{
    const Reading cases[] = {
        {DEBEZIUM("long", "MicroTimestamp"), "TIMESTAMP", LITERAL("\x80\x89\x7A"),
         "'1970-01-01T00:00:01.000'"},
        {DEBEZIUM("long", "NanoTimestamp"), "TIMESTAMP", LITERAL("\x80\x89\x7A"),
         "'1970-01-01T00:00:00.001'"},
        {DEBEZIUM("long", "MicroTime"), "TIME", LITERAL("\x80\x89\x7A"), "'00:00:01'"},
        {DEBEZIUM("long", "MicroTimestamp"), "BIGINT", LITERAL("\x80\x89\x7A"), "1000000"},
        {DEBEZIUM("int", "Date"), "DATE", LITERAL("\x02"), "'1970-01-02'"},
    };
    require_readings(cases, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        require_bytes(written_row(cases[i].schema, cases[i].columns, cases[i].expected),
                      cases[i].payload);
    ck_assert_str_eq(show_inferred(DEBEZIUM("long", "Timestamp"), NULL, 0), "BIGINT");
    ck_assert_str_eq(show_read(DEBEZIUM("int", "Date"), "TIMESTAMP", LITERAL("\x02")),
                     "column V: cannot read the Avro io.debezium.time.Date 1 as TIMESTAMP");
    ck_assert_str_eq(show_read(DEBEZIUM("string", "ZonedTimestamp"), "TIMESTAMP",
                               LITERAL("\x2C"
                                       "1970-01-01T02:00+01:00")),
                     "'1970-01-01T01:00:00.000'");
}
END_TEST

START_TEST(names_that_the_specification_forbids_are_read)
{
    const char *schema =
        RECORD("my-event", FIELD("a_b", "'int'") "," FIELD("a-b", "'int'") "," FIELD(
                               "\\'net\\'", "{'type':'enum','name':'N','symbols':['5G']}"));
    Bytes payload = LITERAL("\x02\x04\x00");
    ck_assert_str_eq(show_read(schema, "`A-B` INT, a_b INT", payload), "2,1");
    ck_assert_str_eq(show_document(schema, payload), "{'a_b':1,'a-b':2,'\\'net\\'':'5G'}");
}
END_TEST

START_TEST(a_union_of_records_is_read_by_branch_or_by_field)
{
    const char *events = "[" BUYER "," SALE("'Buyer'") "]";
    const Reading cases[] = {
        {events, EVENT_COLUMNS, LITERAL("\x00\x02"), "{'ID':1},null"},
        {events, EVENT_COLUMNS, LITERAL("\x02\x04\x02"), "null,{'ID':2,'BUYER':{'ID':1}}"},
        {events, "id INT, buyer STRUCT<id INT>", LITERAL("\x00\x02"), "1,null"},
        {events, "id INT, buyer STRUCT<id INT>", LITERAL("\x02\x04\x02"), "2,{'ID':1}"},
        {"[" BUYER "," SALE("'string'") "]", "buyer STRING", LITERAL("\x02\x04\x02x"), "'x'"},
    };
    require_readings(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(a_type_that_later_became_a_union_fills_its_branch)
{
    const char *either = "STRUCT<`int` INT, `string` STRING>";
    const Reading cases[] = {
        {"'int'", either, LITERAL("\x0E"), "{'int':7,'string':null}"},
        {"['null','string']", either, LITERAL("\x02\x02x"), "{'int':null,'string':'x'}"},
        {BUYER, EVENT_COLUMNS, LITERAL("\x02"), "{'ID':1},null"},
        {"['null'," BUYER "]", EVENT_COLUMNS, LITERAL("\x02\x02"), "{'ID':1},null"},
        {SALE(BUYER), EVENT_COLUMNS, LITERAL("\x04\x02"), "null,{'ID':2,'BUYER':{'ID':1}}"},
        {BUYER, "id INT, buyer STRUCT<id INT>", LITERAL("\x02"), "1,null"},
    };
    require_readings(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(a_value_that_does_not_fit_is_refused)
{
    const Reading cases[] = {
        {"'long'", "INT", LITERAL("\x80\x80\x80\x80\x10"),
         "column V: cannot read the Avro long 2147483648 as INTEGER"},
        {"'float'", "BIGINT", LITERAL("\x00\x00\xC0\x3F"),
         "column V: cannot read the Avro float 1.5 as BIGINT"},
        {MONEY, "DECIMAL(6, 1)", LITERAL("\x7D"),
         "column V: cannot read the Avro decimal 1.25 as DECIMAL(6, 1)"},
        {ARRAY(MONEY), "ARRAY<DECIMAL(2, 2)>", LITERAL("\x02\x02\x64\x00"),
         "column V: element 1: cannot read the Avro decimal 1.00 as DECIMAL(2, 2)"},
        {LOGICAL("int", "date"), "TIMESTAMP", LITERAL("\x02"),
         "column V: cannot read the Avro date 1 as TIMESTAMP"},
        {LOGICAL("int", "time-millis"), "TIME", LITERAL("\x01"),
         "column V: cannot read the Avro time-millis -1 as TIME"},
        {SALE(BUYER), "buyer INT", LITERAL("\x02\x02"),
         "column BUYER: cannot read an Avro record as INTEGER"},
        {"'int'", "a INT", LITERAL("\x02"),
         "the schema is of type int, which has no fields for the columns"},
    };
    require_readings(cases, COUNT_OF(cases));
}
END_TEST

START_TEST(a_damaged_payload_is_refused)
{
    const Reading cases[] = {
        {"'boolean'", "BOOLEAN", LITERAL("\x02"),
         "column V: invalid Avro at byte 1: a boolean is 2"},
        {"'string'", "STRING", LITERAL("\x02\xFF"),
         "column V: the string \\xFF is not valid UTF-8"},
        {"'string'", "STRING", LITERAL("\x01"),
         "column V: invalid Avro at byte 1: a length is -1, which is out of range"},
        {SUIT, "STRING", LITERAL("\x04"),
         "column V: invalid Avro at byte 1: an enum's symbol is 2, which is out of range"},
        {"['null','int']", "INT", LITERAL("\x04"),
         "column V: invalid Avro at byte 1: a union's branch is 2, which is out of range"},
        {ARRAY("'int'"), "ARRAY<INT>", LITERAL("\x01\x04\x02\x00\x00"),
         "column V: invalid Avro at byte 4: a block was to end before byte 5"},
        {ARRAY("'null'"), "ARRAY<INT>", LITERAL("\xFE\xFF\xFF\xFF\x0F\x00"),
         "column V: the data has more than 65632 values that take no bytes"},
        {BUYER, "id INT", LITERAL("\x02\x02"),
         "invalid Avro at byte 2: the value has ended, with 1 bytes left over"},
    };
    require_readings(cases, COUNT_OF(cases));

    Bytes whole = LITERAL("\x80\x01\x02\x04\x02\x06\x00");
    for (size_t length = 0; length < whole.length; length++)
        ck_assert_ptr_nonnull(
            strstr(show_read(CHAIN, "n INT", (Bytes){whole.data, length}), "is cut short"));
    char deep[1000];
    memset(deep, 2, sizeof deep);
    ck_assert_str_eq(show_read(CHAIN, "n INT", (Bytes){deep, sizeof deep}),
                     "field next: the data is nested more than 200 levels deep");
}
END_TEST

START_TEST(a_given_schema_takes_only_what_it_can_hold)
{
    const char *const cases[][4] = {
        {"'int'", "BIGINT", "2147483648", "column V: 2147483648 does not fit an Avro int"},
        {"'float'", "DOUBLE", "1e300", "column V: 1.0E300 does not fit an Avro float"},
        {"'int'", "STRING", "'1'", "column V: cannot write STRING as an Avro int"},
        {SUIT, "STRING", "'clubs'", "column V: clubs is not a symbol of the Avro enum Suit"},
        {LOGICAL("string", "uuid"), "STRING", "'x'", "column V: x does not fit an Avro uuid"},
        {MONEY, "DECIMAL(6, 3)", "1.255",
         "column V: 1.255 does not fit an Avro decimal of precision 6 and scale 2"},
        {BUYER, "id INT", "{}", "column ID: it is NULL, and the schema's int cannot be null"},
        {BUYER, "id INT, x INT", "{}", "the Avro record Buyer has no field for X"},
        {SALE("'string'"), "id INT", "{}",
         "the field buyer needs a value, since it has no default and cannot be null"},
        {"['int','long']", "STRUCT<`int` INT, `long` INT>", "{'int':1,'long':2}",
         "column V: both int and long have a value, and a union can hold only one"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(written_row(cases[i][0], cases[i][1], cases[i][2]).data, cases[i][3]);
    const char *defaults = RECORD("R", "{'name':'a','type':'int','default':7},"
                                       "{'name':'b','type':'bytes','default':'ÿ'}");
    require_bytes(written_row(defaults, "a INT", "{}"), LITERAL("\x0E\x02\xFF"));
}
END_TEST

START_TEST(documents_choose_branches_and_forgive_spelling)
{
    const char *choice = "['int','string'," BUYER "]";
    require_bytes(written_document(choice, "'7'"), LITERAL("\x02\x02\x37"));
    require_bytes(written_document(choice, "{'int':7}"), LITERAL("\x00\x0E"));
    require_bytes(written_document(choice, "{'ID':'7','extra':1}"), LITERAL("\x04\x0E"));
    ck_assert_str_eq(written_document(choice, "[]").data, "cannot write [] as an Avro union");
    ck_assert_str_eq(show_document(choice, LITERAL("\x04\x0E")), "{'id':7}");
}
END_TEST

START_TEST(defaults_cannot_make_a_document_of_any_size)
{
    const char *type = arena_format(
        &format_arena, RECORD("R0", "{'name':'a','type':'string','default':'%50000s'}"), "");
    for (int i = 1; i < 30; i++)
        type = arena_format(&format_arena,
                            RECORD("R%d", "{'name':'a','type':%s,'default':{}},"
                                          "{'name':'b','type':'R%d','default':{}}"),
                            i, type, i - 1);
    ck_assert_ptr_nonnull(strstr(written_document(type, "{}").data, "the value is too large"));
}
END_TEST

START_TEST(a_new_version_must_read_the_old)
{
    const char *const cases[][3] = {
        {"'long'", "'int'", "compatible"},
        {"'int'", "'long'", "the new int cannot read the old long"},
        {"['null','double']", "'float'", "compatible"},
        {"'int'", "['null','int']", "the new int cannot read the old null"},
        {CHAIN, CHAIN, "compatible"},
        {RECORD("Buyer", "{'name':'n','type':'int','default':0}"), BUYER, "compatible"},
        {RECORD("Buyer", "{'name':'n','type':'int','aliases':['id']}"), BUYER, "compatible"},
        {RECORD("Buyer", FIELD("n", "'int'")), BUYER, "the new field n has no default"},
        {"{'type':'enum','name':'Suit','symbols':['CLUBS']}", SUIT, "the symbol HEARTS is gone"},
        {"{'type':'bytes'" DECIMAL(6, 3) "}", MONEY, "the scale changes from 2 to 3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show_compatibility(cases[i][0], cases[i][1]), cases[i][2]);
}
END_TEST

Suite *test_suite(void)
{
    tested_language = &language_avro;
    const TTest *tests[] = {
        every_type_round_trips,
        any_part_of_a_record_can_be_read,
        types_are_inferred,
        references_supply_named_types,
        bad_schemas_are_refused,
        schemas_are_generated,
        values_have_the_bytes_of_the_specification,
        other_versions_and_writers_are_read,
        names_that_the_specification_forbids_are_read,
        debeziums_times_are_read_in_their_own_units,
        a_union_of_records_is_read_by_branch_or_by_field,
        a_type_that_later_became_a_union_fills_its_branch,
        a_value_that_does_not_fit_is_refused,
        a_damaged_payload_is_refused,
        a_given_schema_takes_only_what_it_can_hold,
        documents_choose_branches_and_forgive_spelling,
        defaults_cannot_make_a_document_of_any_size,
        a_new_version_must_read_the_old,
    };
    return format_suite("avro", tests, COUNT_OF(tests));
}
