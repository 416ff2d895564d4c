#include <stdio.h>

#include "base/files.h"
#include "server/access/gate.h"
#include "server/access/password_file.h"
#include "server/statements/permission.h"
#include "tests/unit/unit.h"

static Gate *open_gate(const char *password_path)
{
    Settings *settings = settings_new();
    Gate *gate;
    Error err;
    ASSERT_OK(settings_set(settings, SETTING_LEVEL_SERVER, "weir.authentication.file",
                           password_path, &err),
              &err);
    ASSERT_OK(gate_open(settings, &gate, &err), &err);
    settings_free(settings);
    return gate;
}

START_TEST(listening_beyond_loopback_without_passwords_draws_a_warning)
{
    Gate *gate = open_gate("");
    ck_assert_ptr_null(gate_warning(gate, true, false));
    ck_assert_ptr_nonnull(strstr(gate_warning(gate, false, false), "no authentication"));
    ck_assert_ptr_nonnull(strstr(gate_warning(gate, false, true), "no authentication"));
    gate_close(gate);
}
END_TEST

START_TEST(so_do_passwords_without_tls)
{
    char *directory;
    Buffer line = {0};
    Error err;
    ASSERT_OK(files_make_temporary_directory(&directory, &err), &err);
    ASSERT_OK(password_entry_print(&line, "ada", "secret", ROLE_ADMIN, &err), &err);
    char *path = memory_format("%s/passwords", directory);
    FILE *file = fopen(path, "we");
    ck_assert(file != NULL && fputs(buffer_text(&line), file) >= 0 && fclose(file) == 0);

    Gate *gate = open_gate(path);
    ck_assert_ptr_null(gate_warning(gate, true, false));
    ck_assert_ptr_null(gate_warning(gate, false, true));
    ck_assert_ptr_nonnull(strstr(gate_warning(gate, false, false), "no TLS"));
    gate_close(gate);
    ASSERT_OK(files_remove_tree(directory, &err), &err);
    buffer_free(&line);
    free(path);
    free(directory);
}
END_TEST

START_TEST(a_statement_that_is_not_listed_is_closed_to_readers)
{
    Settings *settings = settings_new();
    AstStatement function = {.kind = AST_CREATE_FUNCTION};
    AstStatement future = {.kind = AST_ASSERT_QUERY + 1};
    Error err;
    ASSERT_OK(permission_check(settings, &future, &err), &err);
    settings_set_reader(settings, "bob");
    Settings *copy = settings_copy(settings);
    ASSERT_FAILS(permission_check(copy, &function, &err), &err, "bob may only read");
    ASSERT_FAILS(permission_check(copy, &future, &err), &err, "bob may only read");
    settings_free(copy);
    settings_free(settings);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("access");
    TCase *tests = tcase_create("access");
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, listening_beyond_loopback_without_passwords_draws_a_warning);
    tcase_add_test(tests, so_do_passwords_without_tls);
    tcase_add_test(tests, a_statement_that_is_not_listed_is_closed_to_readers);
    suite_add_tcase(suite, tests);
    return suite;
}
