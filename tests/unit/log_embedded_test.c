/* What the embedded log promises beyond the contract that it shares with Kafka. */
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "storage/log/embedded/tables.h"
#include "tests/unit/log_fixture.h"

enum {
    MEGABYTE = 1 << 20
};

static Status reopen(bool throwaway)
{
    if (log_test.log != NULL)
        log_close(log_test.log);
    log_test.log = NULL;
    EmbeddedLogOptions options = {log_test.directory, throwaway};
    return log_open_embedded(&options, &log_test.log, &log_test.err);
}

static struct stat data_file(void)
{
    struct stat file;
    ck_assert_int_eq(stat(arena_format(&log_test.arena, "%s/data.mdb", log_test.directory), &file),
                     0);
    return file;
}

/* Enough to set off a sweep and a compaction: 1,100 records of a kilobyte, all with this key. */
static int64_t append_megabyte(const char *topic, const char *key)
{
    const char *value = arena_format(&log_test.arena, "%01000d", 0);
    LogBatch batch = {.topic = topic};
    for (int i = 0; i < 1100; i++)
        fixture_add(&batch, key, value);
    MUST(log_append(log_test.log, &batch, 1, &log_test.err));
    log_batch_free(&batch);
    return batch.end_offset;
}

static void append_one(const char *topic, const char *key, const char *value)
{
    LogBatch batch = {.topic = topic};
    fixture_add(&batch, key, value);
    MUST(log_append(log_test.log, &batch, 1, &log_test.err));
    log_batch_free(&batch);
}

START_TEST(everything_committed_survives_reopening)
{
    MUST(reopen(false));
    const char *id;
    MUST(log_cluster_id(log_test.log, &log_test.arena, &id, &log_test.err));
    const char *topic = fixture_topic(2, &(LogSetting){"max.message.bytes", "10"}, 1);
    fixture_append(topic, 1, 0, 2);
    const char *group = arena_format(&log_test.arena, "%0600d", 0);
    LogSession *session = fixture_session(group, topic, MEGABYTE);
    fixture_accept(session, fixture_await_event(session, LOG_EVENT_ASSIGNED));
    fixture_commit(session, &(LogCommit){NULL, 0, &(LogPosition){topic, 1, 1, "note"}, 1});
    log_session_close(session);

    MUST(reopen(false));
    const char *id_after;
    MUST(log_cluster_id(log_test.log, &log_test.arena, &id_after, &log_test.err));
    ck_assert_str_eq(id_after, id);
    ck_assert_str_eq(fixture_dump(topic), "1@0 k0=v0;1@1 k1=v1;");
    session = fixture_session(group, topic, MEGABYTE);
    LogEvent assigned = fixture_await_event(session, LOG_EVENT_ASSIGNED);
    ck_assert_int_eq(assigned.positions[0].offset, LOG_NO_OFFSET);
    ck_assert_int_eq(assigned.positions[1].offset, 1);
    ck_assert_pstr_eq(assigned.positions[1].metadata, "note");
    log_session_close(session);

    LogBatch batch = {.topic = topic};
    fixture_add(&batch, "key", "is too long");
    ASSERT_FAILS(log_append(log_test.log, &batch, 1, &log_test.err), &log_test.err,
                 "max.message.bytes");
    log_batch_free(&batch);
}

START_TEST(a_commit_is_written_whole_by_the_next_poll_or_not_at_all)
{
    const char *topic = fixture_topic(1, NULL, 0);
    LogSession *session = fixture_session("group", topic, MEGABYTE);
    LogReader *reader =
        fixture_accept(session, fixture_await_event(session, LOG_EVENT_ASSIGNED))[0];
    LogBatch batch = {.topic = topic};
    fixture_add(&batch, "k", "v");
    MUST(log_session_send(session, &batch, &log_test.err));
    MUST(log_session_begin_commit(session, &(LogCommit){0}, &log_test.err));
    ck_assert_str_eq(fixture_dump(topic), "");
    LogEvent event;
    MUST(log_session_poll(session, &event, &log_test.err));
    ck_assert_int_eq(event.kind, LOG_EVENT_COMMITTED);
    LogFetch fetch;
    MUST(log_reader_fetch(reader, &fetch, &log_test.err));
    ck_assert(fetch.count == 1 && fetch.at_end);

    MUST(log_session_send(session, &batch, &log_test.err));
    LogCommit doomed = {.positions = &(LogPosition){"gone", 0, 1, NULL}, .position_count = 1};
    MUST(log_session_begin_commit(session, &doomed, &log_test.err));
    ASSERT_FAILS(log_session_poll(session, &event, &log_test.err), &log_test.err, "'gone'");
    log_session_close(session);
    ck_assert_str_eq(fixture_dump(topic), "0@0 k=v;");
    log_batch_free(&batch);
}

START_TEST(a_group_has_one_session)
{
    LogSession *session = fixture_session("group", NULL, MEGABYTE);
    LogSession *second;
    ASSERT_FAILS(log_session_open(log_test.log, &(LogSessionOptions){.group = "group"}, &second,
                                  &log_test.err),
                 &log_test.err, "in use");
    log_session_close(session);
}

START_TEST(settings_that_cannot_be_honoured_are_refused)
{
    static const LogSetting refused[] = {
        {"min.insync.replicas", "2"},         {"message.timestamp.type", "AppendTime"},
        {"remote.storage.enable", "true"},    {"cleanup.policy", "compact,"},
        {"cleanup.policy", "compact delete"}, {"retention.ms", "-2"}};
    LogTopic topic = {.name = "topic", .partitions = 1};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ASSERT_FAILS(log_create_topic(log_test.log, &topic, &refused[i], 1, &log_test.err),
                     &log_test.err, refused[i].name);
    fixture_topic(
        1, (LogSetting[]){{"min.insync.replicas", "1"}, {"cleanup.policy", "compact, delete"}}, 2);
}

START_TEST(the_map_grows_while_a_fetch_is_held)
{
    const char *topic = fixture_topic(1, NULL, 0);
    fixture_append(topic, 0, 0, 1);
    LogSession *session = fixture_session(NULL, NULL, MEGABYTE);
    LogReader *reader = fixture_reader(session, (LogPosition){topic, 0, 0, NULL}, true);
    LogFetch fetch;
    MUST(fixture_fetch(reader, &fetch));
    int64_t end = 0;
    for (int i = 0; i < 70; i++)
        end = append_megabyte(topic, "k");
    ck_assert(bytes_equal(fetch.records[0].value, bytes_of("v0")));

    int64_t read = 1;
    do {
        MUST(fixture_fetch(reader, &fetch));
        read += (int64_t)fetch.count;
    } while (!fetch.at_end);
    ck_assert_int_eq(read, end);
    log_session_close(session);
}

static int write_newer_version(void *context, MDB_txn *txn, Error *err)
{
    (void)err;
    MDB_val key = lmdb_value(bytes_of("version"));
    MDB_val two = lmdb_value(bytes_of("\4")); /* As a zigzag varint. */
    return mdb_put(txn, ((Tables *)context)->meta, &key, &two, 0);
}

START_TEST(a_newer_format_is_refused_untouched)
{
    log_close(log_test.log);
    log_test.log = NULL;
    Tables tables = {0};
    MUST(tables_open(&tables, &(EmbeddedLogOptions){log_test.directory, true}, &log_test.err));
    MUST(lmdb_write(tables.lmdb, write_newer_version, &tables, &log_test.err));
    tables_close(&tables);

    struct stat before = data_file();
    ASSERT_FAILS(reopen(false), &log_test.err, "format version 2");
    struct stat after = data_file();
    ck_assert_mem_eq(&before.st_mtim, &after.st_mtim, sizeof after.st_mtim);
}

static const char *compacted_topic(const char *delete_retention_ms)
{
    LogSetting settings[] = {{"cleanup.policy", "compact"},
                             {"segment.bytes", "1048576"},
                             {"retention.ms", "0"}, /* Counts only under the delete policy. */
                             {"delete.retention.ms", delete_retention_ms}};
    return fixture_topic(1, settings, COUNT_OF(settings));
}

enum {
    MODEL_KEYS = 3000,
    MODEL_DELETED = -1,
};

/* Replays the topic into `latest`, by key number, and returns how many records it holds. */
static int replay(const char *topic, int64_t latest[MODEL_KEYS])
{
    LogCursor *cursor;
    MUST(
        log_cursor_open(log_test.log, &(LogCursorOptions){.topic = topic}, &cursor, &log_test.err));
    for (int key = 0; key < MODEL_KEYS; key++)
        latest[key] = MODEL_DELETED;
    int count = 0;
    for (LogCursorItem item;; count++) {
        MUST(log_cursor_next(cursor, CLOCK_NEVER, &item, &log_test.err));
        if (item.step == LOG_CURSOR_END)
            break;
        int64_t key = item.record.timestamp_ms;
        latest[key] = item.record.value.data != NULL ? item.record.offset : MODEL_DELETED;
    }
    log_cursor_close(cursor);
    return count;
}

/* Run without the cleaner's thread, and with it. */
START_TEST(compaction_keeps_each_keys_latest_record)
{
    bool throwaway = _i == 0;
    MUST(reopen(throwaway));
    const char *topic = compacted_topic("0");
    static int64_t model[MODEL_KEYS];
    static int64_t replayed[MODEL_KEYS];
    replay(topic, model);
    uint64_t seed = 7;
    int64_t offset = 0;
    LogBatch batch = {.topic = topic};
    while (offset < 60000) {
        for (uint64_t left = 1 + unit_random(&seed) % 3000; left > 0; left--, offset++) {
            int key = (int)(unit_random(&seed) % MODEL_KEYS);
            bool deletes = unit_random(&seed) % 4 == 0;
            char text[601]; /* Keys differ only past LMDB's limit. */
            snprintf(text, sizeof text, "%0600d", key);
            LogRecord record = {bytes_of(text), deletes ? BYTES_ABSENT : bytes_of("v"), key, 0};
            log_batch_append(&batch, &record, NULL, 0);
            model[key] = deletes ? MODEL_DELETED : offset;
        }
        MUST(log_append(log_test.log, &batch, 1, &log_test.err));
        log_batch_clear(&batch);
    }
    log_batch_free(&batch);

    int64_t deadline_ms = clock_monotonic_ms() + MINUTE_MS;
    while (replay(topic, replayed) > 3 * MODEL_KEYS)
        ck_assert(!throwaway && clock_monotonic_ms() < deadline_ms);
    MUST(reopen(true)); /* So that no pass runs beside the replay that is compared. */
    replay(topic, replayed);
    ck_assert_mem_eq(replayed, model, sizeof model);
    ck_assert_int_eq(fixture_edge(topic, 0, LOG_COMMITTED_END), offset);
    if (throwaway)
        ck_assert_int_lt(data_file().st_size, 18L * MEGABYTE); /* Half of what was appended. */
}

START_TEST(a_tombstone_outlives_its_first_compaction_by_delete_retention)
{
    const char *topics[] = {compacted_topic("0"), compacted_topic("3600000")};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        append_one(topics[i], "gone", "v");
        append_one(topics[i], "gone", NULL);
        append_one(topics[i], NULL, "keyless");
        append_megabyte(topics[i], "filler");
        ck_assert_ptr_nonnull(
            strstr(fixture_dump(topics[i]), "0@1 gone=null;0@2 null=keyless;0@1102 "));
        ck_assert_ptr_null(strstr(fixture_dump(topics[i]), "gone=v"));
        append_megabyte(topics[i], "filler");
    }
    ck_assert_ptr_null(strstr(fixture_dump(topics[0]), "gone"));
    ck_assert_ptr_nonnull(strstr(fixture_dump(topics[1]), "gone=null"));
}

START_TEST(retention_by_size_bounds_the_file)
{
    const char *topic = fixture_topic(1, &(LogSetting){"retention.bytes", "2000000"}, 1);
    int64_t end = 0;
    for (int i = 0; i < 40; i++)
        end = append_megabyte(topic, "k");
    int64_t kept = end - fixture_edge(topic, 0, LOG_START);
    ck_assert(kept > 1900 && kept < 2100);
    ck_assert_int_lt(data_file().st_size, 10L * MEGABYTE);
}

START_TEST(retention_by_time_goes_by_when_records_were_appended)
{
    const char *brief = fixture_topic(1, &(LogSetting){"retention.ms", "0"}, 1);
    LogBatch old = {.topic = fixture_topic(1, &(LogSetting){"retention.ms", "3600000"}, 1)};
    log_batch_append(&old, &(LogRecord){bytes_of("k"), bytes_of("v"), 1, 0}, NULL, 0);
    MUST(log_append(log_test.log, &old, 1, &log_test.err));
    fixture_append(brief, 0, 0, 3);
    for (int64_t appended_ms = clock_wall_ms(); clock_wall_ms() == appended_ms;)
        continue;

    append_megabyte(fixture_topic(1, NULL, 0), "k");
    ck_assert_int_eq(fixture_edge(brief, 0, LOG_START), 3);
    ck_assert_str_eq(fixture_dump(brief), "");
    ck_assert_str_eq(fixture_dump(old.topic), "0@0 k=v;");
    log_batch_free(&old);
}

START_TEST(deleting_a_topic_frees_its_space_and_spares_its_neighbours)
{
    const char *before = fixture_topic(1, NULL, 0);
    fixture_append(before, 0, 0, 1);
    for (int i = 0; i < 20; i++) {
        const char *doomed = fixture_topic(1, NULL, 0);
        const char *after = fixture_topic(1, NULL, 0);
        append_megabyte(doomed, "k");
        fixture_append(after, 0, 0, 1);
        MUST(log_delete_topic(log_test.log, doomed, &log_test.err));
        ck_assert_str_eq(fixture_dump(after), "0@0 k0=v0;");
    }
    ck_assert_str_eq(fixture_dump(before), "0@0 k0=v0;");
    ck_assert_int_lt(data_file().st_size, 5L * MEGABYTE);
}

Suite *test_suite(void)
{
    TCase *tests = tcase_create("embedded");
    tcase_add_checked_fixture(tests, fixture_open_embedded, fixture_close);
    tcase_add_test(tests, everything_committed_survives_reopening);
    tcase_add_test(tests, a_commit_is_written_whole_by_the_next_poll_or_not_at_all);
    tcase_add_test(tests, a_group_has_one_session);
    tcase_add_test(tests, settings_that_cannot_be_honoured_are_refused);
    tcase_add_test(tests, the_map_grows_while_a_fetch_is_held);
    tcase_add_test(tests, a_newer_format_is_refused_untouched);
    tcase_add_loop_test(tests, compaction_keeps_each_keys_latest_record, 0, 2);
    tcase_add_test(tests, a_tombstone_outlives_its_first_compaction_by_delete_retention);
    tcase_add_test(tests, retention_by_size_bounds_the_file);
    tcase_add_test(tests, retention_by_time_goes_by_when_records_were_appended);
    tcase_add_test(tests, deleting_a_topic_frees_its_space_and_spares_its_neighbours);
    Suite *suite = suite_create("embedded log");
    suite_add_tcase(suite, tests);
    return suite;
}
