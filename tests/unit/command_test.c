#include "server/command.h"
#include "tests/unit/unit.h"

/* Written out, because logs that hold this form must stay readable. */
static const char stored_query[] =
    "{\"version\":3,\"kind\":\"create_query\",\"id\":9223372036854775807,\"validated_against\":4,"
    "\"statement\":\"as \\\"typed\\\"\",\"sql\":\"resolved/sql\",\"name\":\"CSAS_B_5\","
    "\"plan_version\":1,\"incarnation\":77,"
    "\"settings\":[{\"name\":\"commit.interval.ms\",\"value\":\"5\"}],"
    "\"start_offsets\":[{\"topic\":\"a\",\"partition\":3,\"offset\":5000000000}]}";

static Arena arena;
static Command command;
static Error err;

static void free_arena(void)
{
    arena_free(&arena);
}

static Status decode(const char *text)
{
    return command_decode(bytes_of(text), &arena, &command, &err);
}

static const char *stored_query_with(const char *old, const char *replacement)
{
    const char *place = strstr(stored_query, old);
    ck_assert_ptr_nonnull(place);
    return arena_format(&arena, "%.*s%s%s", (int)(place - stored_query), stored_query, replacement,
                        place + strlen(old));
}

START_TEST(the_stored_form_is_read_and_written)
{
    ASSERT_OK(decode(stored_query), &err);
    ck_assert_int_eq(command.kind, COMMAND_CREATE_QUERY);
    ck_assert_uint_eq(command.id, INT64_MAX);
    ck_assert_int_eq(command.validated_against, 4);
    ck_assert_str_eq(command.statement, "as \"typed\"");
    ck_assert_str_eq(command.sql, "resolved/sql");
    ck_assert_str_eq(command.name, "CSAS_B_5");
    ck_assert_uint_eq(command.incarnation, 77);
    ck_assert_uint_eq(command.setting_count, 1);
    ck_assert_str_eq(command.settings[0].value, "5");
    ck_assert_uint_eq(command.start_count, 1);
    ck_assert_int_eq(command.starts[0].partition, 3);
    ck_assert_int_eq(command.starts[0].offset, 5000000000);
    ck_assert_int_eq(command.plan_version, 1);
    ck_assert_str_eq(strchr(command_encode(&command, &arena), ','), strchr(stored_query, ','));
    ASSERT_OK(decode(stored_query_with("\"version\":3", "\"version\":2")), &err);
    ASSERT_OK(decode(stored_query_with("\"version\":3", "\"version\":1")), &err);
}
END_TEST

START_TEST(an_upgrade_keeps_its_layout_and_former_sources)
{
    const char *text = stored_query_with(
        "5000000000}]",
        "5000000000}],\"layout\":{\"refiltered\":true,\"steps\":[{\"step\":\"table-1\",\"input\":0,"
        "\"columns\":[\"A.X\",\"A.Y\"],\"added\":1,\"may_be_missing\":true}]},"
        "\"former_sources\":[\"declaration\"]");
    ASSERT_OK(decode(text), &err);
    const StepLayout *step = layout_find(command.layout, "table-1", 0);
    ck_assert(command.layout->refiltered && step->growth.may_be_missing);
    ck_assert_uint_eq(step->growth.added_count, 1);
    ck_assert_str_eq(step->columns[1], "A.Y");
    ck_assert_str_eq(command.former_sources[0], "declaration");
    ck_assert_str_eq(strchr(command_encode(&command, &arena), ','), strchr(text, ','));
}
END_TEST

START_TEST(every_kind_survives_a_round_trip)
{
    for (CommandKind kind = COMMAND_CREATE_SOURCE; kind <= COMMAND_TERMINATE_ALL; kind++) {
        Command sent = {kind, 1, -1, .statement = "statement", .sql = "sql", .name = "name"};
        const char *text = command_encode(&sent, &arena);
        ASSERT_OK(decode(text), &err);
        ck_assert_int_eq(command.kind, kind);
        ck_assert_str_eq(command_encode(&command, &arena), text);
    }
}
END_TEST

START_TEST(newer_versions_are_told_from_junk)
{
    ASSERT_FAILS(decode("{\"version\":9}"), &err, "version 9");
    ck_assert_int_ne(err.kind, ERROR_RECORD);
    ASSERT_FAILS(decode(stored_query_with("\"plan_version\":1", "\"plan_version\":9")), &err,
                 "plan_version 9");
    ck_assert_int_ne(err.kind, ERROR_RECORD);
}
END_TEST

START_TEST(junk_is_no_command)
{
    const char *junk[] = {
        "hello",
        "[1]",
        "null",
        "{\"version\":\"1\"}",
        stored_query_with("create_query", "launch"),
        stored_query_with("\"resolved/sql\"", "null"),
        stored_query_with("\"partition\":3", "\"partition\":-3"),
        stored_query_with("\"settings\":[", "\"settings\":[null,"),
    };
    for (size_t i = 0; i < COUNT_OF(junk); i++) {
        ck_assert_msg(decode(junk[i]) != STATUS_OK, "%s", junk[i]);
        ck_assert_int_eq(err.kind, ERROR_RECORD);
    }
    for (size_t length = 0; length < strlen(stored_query); length++) {
        ck_assert(command_decode((Bytes){stored_query, length}, &arena, &command, &err) !=
                  STATUS_OK);
        ck_assert_int_eq(err.kind, ERROR_RECORD);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("command");
    TCase *tests = tcase_create("command");
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_test(tests, the_stored_form_is_read_and_written);
    tcase_add_test(tests, an_upgrade_keeps_its_layout_and_former_sources);
    tcase_add_test(tests, every_kind_survives_a_round_trip);
    tcase_add_test(tests, newer_versions_are_told_from_junk);
    tcase_add_test(tests, junk_is_no_command);
    suite_add_tcase(suite, tests);
    return suite;
}
