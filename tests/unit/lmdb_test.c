#include "base/clock.h"
#include "base/files.h"
#include "base/thread.h"
#include "storage/lmdb/environment.h"
#include "tests/unit/unit.h"

enum {
    LARGER_THAN_THE_MAP_BYTES = 20 << 20
};

static char *directory;
static Lmdb *lmdb;
static Doorbell map_full;

static void open_environment(void)
{
    Error err;
    ASSERT_OK(files_make_temporary_directory(&directory, &err), &err);
    ASSERT_OK(lmdb_open(&(LmdbOptions){.directory = directory, .unsynced = true}, &lmdb, &err),
              &err);
    doorbell_init(&map_full);
}

static void close_environment(void)
{
    Error err;
    doorbell_destroy(&map_full);
    lmdb_close(lmdb);
    ASSERT_OK(files_remove_tree(directory, &err), &err);
    free(directory);
}

static int put_zeros(void *length, MDB_txn *txn, Error *err)
{
    (void)err;
    MDB_dbi database = 0;
    MDB_val key = lmdb_value(bytes_of("key"));
    MDB_val value = {*(size_t *)length, NULL};
    int code = mdb_dbi_open(txn, NULL, 0, &database);
    if (code == MDB_SUCCESS)
        code = mdb_put(txn, database, &key, &value, MDB_RESERVE);
    if (code == MDB_SUCCESS)
        memset(value.mv_data, 0, value.mv_size);
    if (code == MDB_MAP_FULL)
        doorbell_ring(&map_full);
    return code;
}

static size_t stored_length(void)
{
    Error err;
    MDB_txn *txn = NULL;
    MDB_dbi database;
    MDB_val key = lmdb_value(bytes_of("key"));
    MDB_val value = {0};
    ASSERT_OK(lmdb_begin_read(lmdb, &txn, &err), &err);
    ck_assert_int_eq(mdb_dbi_open(txn, NULL, 0, &database), MDB_SUCCESS);
    int code = mdb_get(txn, database, &key, &value);
    lmdb_end_read(lmdb, txn);
    return code == MDB_SUCCESS ? value.mv_size : 0;
}

static void *write_large_value(void *context)
{
    Error err;
    ASSERT_OK(lmdb_write(lmdb, put_zeros, &(size_t){LARGER_THAN_THE_MAP_BYTES}, &err), &err);
    return context;
}

START_TEST(growth_waits_for_a_reader_and_lets_it_begin_another_read)
{
    Error err;
    MDB_txn *held = NULL;
    pthread_t writer;
    ASSERT_OK(lmdb_begin_read(lmdb, &held, &err), &err);
    ASSERT_OK(thread_start(&writer, "writer", write_large_value, NULL, &err), &err);
    doorbell_wait(&map_full, CLOCK_NEVER);
    ck_assert_uint_eq(stored_length(), 0);
    lmdb_end_read(lmdb, held);
    thread_join(writer);
    ck_assert_uint_eq(stored_length(), LARGER_THAN_THE_MAP_BYTES);
}
END_TEST

static int put_then_fail(void *context, MDB_txn *txn, Error *err)
{
    ck_assert_int_eq(put_zeros(context, txn, err), MDB_SUCCESS);
    error_fill(err, ERROR_EXISTS, (Span){0}, "changed its mind");
    return LMDB_WORK_FAILED;
}

START_TEST(failed_work_keeps_its_error_and_writes_nothing)
{
    Error err;
    ASSERT_FAILS(lmdb_write(lmdb, put_then_fail, &(size_t){10}, &err), &err, "changed its mind");
    ck_assert_uint_eq(stored_length(), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("lmdb");
    TCase *tests = tcase_create("environment");
    tcase_add_checked_fixture(tests, open_environment, close_environment);
    tcase_add_test(tests, growth_waits_for_a_reader_and_lets_it_begin_another_read);
    tcase_add_test(tests, failed_work_keeps_its_error_and_writes_nothing);
    suite_add_tcase(suite, tests);
    return suite;
}
