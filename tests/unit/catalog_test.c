#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/logging.h"
#include "storage/catalog/catalog.h"
#include "tests/unit/unit.h"

enum {
    USER_VERSION_LOW_BYTE = 63, /* In SQLite's file header. */
    PAGE_BYTES = 4096,
};

static const CatalogRow rows[] = {
    {0, "CLICKS", "clicks", "{\"it's\": \"first\"}"},
    {7, "HITS", "hits", "{\"then\": \"río\"}"},
};
static const Catalog saved = {{9, UINT64_MAX - 1, 7}, rows, COUNT_OF(rows)};

static char *directory;
static const char *path;
static Arena arena;
static Error err;

static void set_up(void)
{
    logging_set_level(LOGGING_ERROR);
    ASSERT_OK(files_make_temporary_directory(&directory, &err), &err);
    path = arena_format(&arena, "%s/catalog.db", directory);
}

static void tear_down(void)
{
    ASSERT_OK(files_remove_tree(directory, &err), &err);
    free(directory);
    arena_free(&arena);
}

static Catalog load(void)
{
    Catalog catalog;
    ASSERT_OK(catalog_load(path, &arena, &catalog, &err), &err);
    return catalog;
}

static void assert_loads_empty(void)
{
    Catalog catalog = load();
    ck_assert_uint_eq(catalog.row_count, 0);
    ck_assert_int_eq(catalog.position.last_offset, -1);
    ck_assert_int_eq(catalog.position.accepted_offset, -1);
}

static void overwrite(long offset, int byte, int count)
{
    FILE *file = fopen(path, "r+b");
    ck_assert_ptr_nonnull(file);
    ck_assert_int_eq(fseek(file, offset, SEEK_SET), 0);
    for (int i = 0; i < count; i++)
        ck_assert_int_eq(fputc(byte, file), byte);
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(a_missing_file_is_an_empty_catalog)
{
    assert_loads_empty();
    ck_assert_int_ne(access(path, F_OK), 0);
}
END_TEST

START_TEST(what_is_saved_is_loaded)
{
    ASSERT_OK(catalog_save(path, &saved, false, &err), &err);
    Catalog catalog = load();
    ck_assert_int_eq(catalog.position.last_offset, 9);
    ck_assert_uint_eq(catalog.position.last_checksum, UINT64_MAX - 1);
    ck_assert_int_eq(catalog.position.accepted_offset, 7);
    ck_assert_uint_eq(catalog.row_count, COUNT_OF(rows));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        ck_assert_int_eq(catalog.rows[i].command_offset, rows[i].command_offset);
        ck_assert_str_eq(catalog.rows[i].name, rows[i].name);
        ck_assert_str_eq(catalog.rows[i].topic, rows[i].topic);
        ck_assert_str_eq(catalog.rows[i].command, rows[i].command);
    }
}
END_TEST

START_TEST(a_save_replaces_the_one_before)
{
    ASSERT_OK(catalog_save(path, &saved, true, &err), &err);
    ASSERT_OK(catalog_save(path, &(Catalog){{10, 1, 10}, &rows[1], 1}, true, &err), &err);
    Catalog catalog = load();
    ck_assert_int_eq(catalog.position.last_offset, 10);
    ck_assert_uint_eq(catalog.row_count, 1);
    ck_assert_str_eq(catalog.rows[0].name, "HITS");
}
END_TEST

START_TEST(a_save_that_fails_leaves_the_one_before)
{
    ASSERT_OK(catalog_save(path, &saved, true, &err), &err);
    CatalogRow clashing[] = {rows[0], rows[0]};
    ASSERT_FAILS(catalog_save(path, &(Catalog){{10, 1, 10}, clashing, 2}, true, &err), &err, path);
    ck_assert_int_eq(load().position.last_offset, 9);
    ck_assert_uint_eq(load().row_count, 2);
}
END_TEST

START_TEST(damage_to_any_page_sets_the_file_aside)
{
    const char *discarded = arena_format(&arena, "%s.discarded", path);
    for (long page = 0; page < 3; page++) {
        ASSERT_OK(catalog_save(path, &saved, true, &err), &err);
        overwrite(page * PAGE_BYTES, 0xAB, PAGE_BYTES);
        assert_loads_empty();
        ck_assert_int_eq(unlink(discarded), 0);
    }
}
END_TEST

START_TEST(a_newer_format_is_refused_untouched)
{
    ASSERT_OK(catalog_save(path, &saved, true, &err), &err);
    overwrite(USER_VERSION_LOW_BYTE, 2, 1);
    Catalog catalog;
    ASSERT_FAILS(catalog_load(path, &arena, &catalog, &err), &err, "format version 2");
    overwrite(USER_VERSION_LOW_BYTE, 1, 1);
    ck_assert_uint_eq(load().row_count, 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("catalog");
    TCase *tests = tcase_create("catalog");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_missing_file_is_an_empty_catalog);
    tcase_add_test(tests, what_is_saved_is_loaded);
    tcase_add_test(tests, a_save_replaces_the_one_before);
    tcase_add_test(tests, a_save_that_fails_leaves_the_one_before);
    tcase_add_test(tests, damage_to_any_page_sets_the_file_aside);
    tcase_add_test(tests, a_newer_format_is_refused_untouched);
    suite_add_tcase(suite, tests);
    return suite;
}
