#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/logging.h"
#include "storage/state/tiers.h"
#include "tests/unit/state_fixture.h"

static StateFixture fixture;
static Error err;

static void open_fixture(void)
{
    logging_set_level(LOGGING_ERROR);
    state_fixture_open(&fixture, SIZE_MAX);
}

static void close_fixture(void)
{
    state_fixture_close(&fixture);
}

static Bytes numbered(size_t number)
{
    return bytes_of(arena_format(&fixture.arena, "%08zu", number));
}

static void put(size_t index, const char *key, const char *value)
{
    state_fixture_put(&fixture, index, bytes_of(key),
                      value != NULL ? bytes_of(value) : BYTES_ABSENT);
}

static bool holds(size_t index, const char *key, const char *value)
{
    Bytes found = state_fixture_get(&fixture, index, bytes_of(key));
    return value == NULL ? found.data == NULL
                         : found.data != NULL && bytes_equal(found, bytes_of(value));
}

static void save(void)
{
    state_fixture_commit(&fixture);
    state_fixture_checkpoint(&fixture);
}

static void save_one_key_and_close(void)
{
    put(0, "key", "value");
    save();
    state_close(fixture.state);
    fixture.state = NULL;
}

static const char *data_path(void)
{
    return arena_format(&fixture.arena, "%s/data.mdb", fixture.directory);
}

static void assert_new(void)
{
    ck_assert_int_eq(state_changelog_offset(fixture.state, 0), 0);
    ck_assert_int_eq(state_caught_up_ms(fixture.state), 0);
    ck_assert(holds(0, "key", NULL));
}

START_TEST(a_new_state_makes_no_files_before_its_first_checkpoint)
{
    assert_new();
    put(0, "key", "value");
    state_fixture_commit(&fixture);
    ck_assert_int_ne(access(data_path(), F_OK), 0);
    state_fixture_checkpoint(&fixture);
    ck_assert_int_eq(access(data_path(), F_OK), 0);
}
END_TEST

START_TEST(a_seal_carries_each_changed_key_once_with_a_version)
{
    int64_t start_ms = clock_wall_ms();
    put(0, "key", "old");
    put(0, "key", "new");
    put(0, "fleeting", "value");
    put(0, "fleeting", NULL);
    ck_assert(holds(0, "only read", NULL));
    state_seal(fixture.state);
    LogBatch *batch = state_sealed_batch(fixture.state, 0);
    ck_assert_str_eq(batch->topic, "first-changelog");
    ck_assert_int_eq(batch->partition, 3);
    state_fixture_log_sealed(&fixture);
    ck_assert_uint_eq(fixture.changelogs[0].count, 1);
    const LogRecord *record = &fixture.changelogs[0].items[0];
    ck_assert(bytes_equal(record->key, bytes_of("\1key")));
    ck_assert(bytes_equal(record->value, bytes_of("new")));
    ck_assert_int_ge(record->timestamp_ms, start_ms);
}
END_TEST

START_TEST(a_seal_puts_deletions_last)
{
    put(0, "old", "value");
    state_fixture_commit(&fixture);
    put(0, "old", NULL);
    put(0, "new", "value");
    state_fixture_commit(&fixture);
    ck_assert_uint_eq(fixture.changelogs[0].count, 3);
    const LogRecord *records = fixture.changelogs[0].items;
    ck_assert(bytes_equal(records[1].key, bytes_of("\1new")));
    ck_assert(bytes_equal(records[2].key, bytes_of("\1old")));
    ck_assert_ptr_null(records[2].value.data);
}
END_TEST

START_TEST(a_checkpoint_keeps_offsets_and_the_time)
{
    fixture.options.throwaway = false;
    state_fixture_reopen(&fixture);
    ASSERT_OK(state_replay(fixture.state, 1, NULL, 0, 42, &err), &err);
    ck_assert(state_needs_checkpoint(fixture.state));
    ASSERT_OK(state_checkpoint(fixture.state, 1234, &err), &err);
    state_fixture_reopen(&fixture);
    ck_assert_int_eq(state_changelog_offset(fixture.state, 0), 0);
    ck_assert_int_eq(state_changelog_offset(fixture.state, 1), 42);
    ck_assert_int_eq(state_caught_up_ms(fixture.state), 1234);
    ck_assert(!state_needs_checkpoint(fixture.state));
}
END_TEST

START_TEST(a_wipe_lasts)
{
    put(0, "key", "value");
    save();
    ASSERT_OK(state_wipe(fixture.state, &err), &err);
    assert_new();
    state_fixture_reopen(&fixture);
    assert_new();
}
END_TEST

START_TEST(another_incarnation_starts_empty)
{
    save_one_key_and_close();
    fixture.options.incarnation++;
    state_fixture_reopen(&fixture);
    assert_new();
}
END_TEST

START_TEST(damaged_files_are_discarded)
{
    save_one_key_and_close();
    off_t lengths[] = {100, 2 * sysconf(_SC_PAGESIZE)};
    ck_assert_int_eq(truncate(data_path(), lengths[_i]), 0);
    state_fixture_reopen(&fixture);
    assert_new();
    save_one_key_and_close();
    state_fixture_reopen(&fixture);
    ck_assert(holds(0, "key", "value"));
}
END_TEST

static int write_newer_format(void *context, MDB_txn *txn, Error *error)
{
    (void)context;
    (void)error;
    MDB_dbi meta;
    MDB_val key = lmdb_value(bytes_of("format"));
    MDB_val value = lmdb_value((Bytes){"\0\0\0\0\0\0\0\3", 8});
    int code = mdb_dbi_open(txn, "meta", 0, &meta);
    return code == MDB_SUCCESS ? mdb_put(txn, meta, &key, &value, 0) : code;
}

START_TEST(files_of_a_newer_format_are_refused_untouched)
{
    save_one_key_and_close();
    Lmdb *lmdb = NULL;
    ASSERT_OK(lmdb_open(&(LmdbOptions){fixture.directory, 1, true}, &lmdb, &err), &err);
    ASSERT_OK(lmdb_write(lmdb, write_newer_format, NULL, &err), &err);
    lmdb_close(lmdb);

    Buffer before = {0};
    Buffer after = {0};
    ASSERT_OK(files_read_text(data_path(), &before, &err), &err);
    fixture.options.incarnation++;
    ASSERT_FAILS(state_open(&fixture.options, &fixture.state, &err), &err, "format version 3");
    ASSERT_OK(files_read_text(data_path(), &after, &err), &err);
    ck_assert(bytes_equal(buffer_bytes(&before), buffer_bytes(&after)));
    buffer_free(&before);
    buffer_free(&after);
}
END_TEST

START_TEST(a_foreign_changelog_record_is_refused_with_its_batch)
{
    LogRecord records[] = {{.key = bytes_of("\1key"), .value = bytes_of("value")},
                           {.key = bytes_of("\2key"), .offset = 1}};
    ASSERT_FAILS(state_replay(fixture.state, 0, records, 2, 2, &err), &err,
                 "offset 1 of partition 3 of first-changelog: it has format version 2");
    records[1].key = BYTES_ABSENT;
    ASSERT_FAILS(state_replay(fixture.state, 0, records, 2, 2, &err), &err, "no format version");
    assert_new();
}
END_TEST

START_TEST(a_store_with_no_changelog_commits_but_opens_empty)
{
    fixture.stores[0].changelog_topic = NULL;
    state_fixture_reopen(&fixture);
    put(0, "key", "value");
    state_fixture_commit(&fixture);
    ck_assert_uint_eq(fixture.changelogs[0].count, 0);
    Buffer value = {0};
    bool found = false;
    ASSERT_OK(store_read_key(state_store(fixture.state, 0), bytes_of("key"), &value, &found, &err),
              &err);
    ck_assert_str_eq(buffer_text(&value), "value");
    buffer_free(&value);
    state_fixture_checkpoint(&fixture);
    state_fixture_reopen(&fixture);
    ck_assert(holds(0, "key", NULL));
}
END_TEST

START_TEST(a_failed_checkpoint_loses_nothing)
{
    put(0, "kept", "old");
    put(0, "replaced", "old");
    state_fixture_commit(&fixture);
    ck_assert_int_eq(mkdir(data_path(), 0700), 0);
    ASSERT_FAILS(state_checkpoint(fixture.state, 1, &err), &err, "cannot open");
    ck_assert(state_needs_checkpoint(fixture.state));
    ck_assert_int_eq(rmdir(data_path()), 0);
    put(0, "replaced", "new");
    save();
    state_fixture_reopen(&fixture);
    ck_assert(holds(0, "kept", "old"));
    ck_assert(holds(0, "replaced", "new"));
    ck_assert_int_eq(state_changelog_offset(fixture.state, 0), 3);
}
END_TEST

START_TEST(state_far_larger_than_the_budget_stays_within_it)
{
    fixture.budget.limit_bytes = 100000;
    for (size_t i = 0; i < 30000; i++) {
        state_fixture_put(&fixture, i % 2, numbered(i), numbered(i));
        if (i % 100 == 0 && state_end_turn(fixture.state)) {
            save();
            REQUIRE(!state_end_turn(fixture.state));
        }
        REQUIRE(i % 100 != 0 || fixture.budget.used_bytes <= fixture.budget.limit_bytes);
    }
    save();
    for (size_t i = 0; i < 30000; i++) {
        REQUIRE(bytes_equal(state_fixture_get(&fixture, i % 2, numbered(i)), numbered(i)));
        REQUIRE(!state_end_turn(fixture.state));
        REQUIRE(fixture.budget.used_bytes <= fixture.budget.limit_bytes);
    }
}
END_TEST

START_TEST(missing_and_deleted_keys_do_not_pile_up)
{
    for (size_t i = 0; i < 100000; i++) {
        REQUIRE(state_fixture_get(&fixture, 0, numbered(i)).data == NULL);
        state_fixture_put(&fixture, 1, numbered(i + 1000), bytes_of("value"));
        state_fixture_put(&fixture, 1, numbered(i), BYTES_ABSENT);
        if (i % 1000 == 0) {
            save();
            state_end_turn(fixture.state);
        }
        REQUIRE(fixture.budget.used_bytes < 2000000);
    }
}
END_TEST

static bool take_first(void *first, Bytes key, Bytes value)
{
    (void)value;
    *(Bytes *)first = arena_copy_bytes(&fixture.arena, key);
    return false;
}

START_TEST(a_queue_does_not_pass_its_deleted_keys_again)
{
    const size_t count = 2000;
    for (size_t i = 0; i < count; i++)
        state_fixture_put(&fixture, 0, numbered(i), bytes_of(""));
    save();
    Store *store = state_store(fixture.state, 0);
    for (size_t i = 0; i < count; i++) {
        Bytes first = BYTES_ABSENT;
        ASSERT_OK(store_scan(store, (StoreRange){0}, take_first, &first, &err), &err);
        REQUIRE(bytes_equal(first, numbered(i)));
        REQUIRE(store->working.runs.passed.count <= 2);
        state_fixture_put(&fixture, 0, first, BYTES_ABSENT);
        state_end_turn(fixture.state);
    }
}
END_TEST

START_TEST(deleting_long_keys_leaves_no_records)
{
    char key[5000] = {0};
    for (size_t length = 0; length <= sizeof key; length += 250)
        state_fixture_put(&fixture, 0, (Bytes){key, length}, bytes_of("value"));
    save();
    for (size_t length = 0; length <= sizeof key; length += 250)
        state_fixture_put(&fixture, 0, (Bytes){key, length}, BYTES_ABSENT);
    save();
    Disk *disk = fixture.state->disk;
    MDB_txn *snapshot = NULL;
    MDB_stat statistics;
    ASSERT_OK(disk_begin_snapshot(disk, &snapshot, &err), &err);
    ck_assert_int_eq(mdb_stat(snapshot, disk_database(disk, 0), &statistics), MDB_SUCCESS);
    disk_end_snapshot(disk, snapshot);
    ck_assert_uint_eq(statistics.ms_entries, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("state");
    TCase *tests = tcase_create("state");
    tcase_add_checked_fixture(tests, open_fixture, close_fixture);
    tcase_add_test(tests, a_new_state_makes_no_files_before_its_first_checkpoint);
    tcase_add_test(tests, a_seal_carries_each_changed_key_once_with_a_version);
    tcase_add_test(tests, a_seal_puts_deletions_last);
    tcase_add_test(tests, a_checkpoint_keeps_offsets_and_the_time);
    tcase_add_test(tests, a_wipe_lasts);
    tcase_add_test(tests, another_incarnation_starts_empty);
    tcase_add_loop_test(tests, damaged_files_are_discarded, 0, 2);
    tcase_add_test(tests, files_of_a_newer_format_are_refused_untouched);
    tcase_add_test(tests, a_foreign_changelog_record_is_refused_with_its_batch);
    tcase_add_test(tests, a_store_with_no_changelog_commits_but_opens_empty);
    tcase_add_test(tests, a_failed_checkpoint_loses_nothing);
    tcase_add_test(tests, state_far_larger_than_the_budget_stays_within_it);
    tcase_add_test(tests, missing_and_deleted_keys_do_not_pile_up);
    tcase_add_test(tests, a_queue_does_not_pass_its_deleted_keys_again);
    tcase_add_test(tests, deleting_long_keys_leaves_no_records);
    suite_add_tcase(suite, tests);
    return suite;
}
