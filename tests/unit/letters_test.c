/* The parts that dead letters rest on: undoing, thinning, a letter's headers, and replay marks. */
#include "runtime/letters/letter.h"
#include "runtime/outbox.h"
#include "runtime/task/bookmark.h"
#include "tests/unit/state_fixture.h"

static Arena arena;
static Error err;

static void free_arena(void)
{
    arena_free(&arena);
}

START_TEST(memory_goes_back_to_each_savepoint_in_turn)
{
    Undo undo = {0};
    int number = 1;
    Buffer text = {0};
    buffer_append_text(&text, "first");

    undo_note(&undo, &number, sizeof number);
    number = 2;
    size_t savepoint = undo.notes.count;
    undo_note(&undo, &number, sizeof number);
    number = 3;
    undo_note_buffer(&undo, &text);
    text.length = 0;
    buffer_append_text(&text, "x");

    undo_roll_back(&undo, savepoint);
    ck_assert_int_eq(number, 2);
    ck_assert_str_eq(buffer_text(&text), "first");
    undo_roll_back(&undo, 0);
    ck_assert_int_eq(number, 1);
    buffer_free(&text);
    undo_free(&undo);
}
END_TEST

static void put(StateFixture *fixture, const char *key, const char *value)
{
    state_fixture_put(fixture, 0, bytes_of(key), value != NULL ? bytes_of(value) : BYTES_ABSENT);
}

static bool print_entry(void *out, Bytes key, Bytes value)
{
    buffer_append_format(out, "%.*s=%.*s ", (int)key.length, key.data, (int)value.length,
                         value.data);
    return true;
}

static void assert_contents(Store *store, const char *expected)
{
    Buffer text = {0};
    ASSERT_OK(store_scan(store, (StoreRange){0}, print_entry, &text, &err), &err);
    ck_assert_str_eq(buffer_text(&text), expected);
    buffer_free(&text);
}

START_TEST(undone_writes_reach_neither_scans_nor_the_changelog)
{
    StateFixture fixture;
    state_fixture_open(&fixture, SIZE_MAX);
    put(&fixture, "a", "1");
    put(&fixture, "b", "2");
    put(&fixture, "c", "3");
    state_fixture_commit(&fixture);
    state_fixture_checkpoint(&fixture);
    put(&fixture, "c", "kept");

    Store *store = state_store(fixture.state, 0);
    StoreJournal journal = {0};
    store_set_journal(store, &journal);
    put(&fixture, "a", NULL);
    put(&fixture, "b", NULL);
    put(&fixture, "c", "a value that needs more room than the one before");
    put(&fixture, "c", "again");
    put(&fixture, "d", "new");
    assert_contents(store, "c=again d=new ");
    store_journal_roll_back(&journal, 0);
    store_set_journal(store, NULL);
    store_journal_free(&journal);

    assert_contents(store, "a=1 b=2 c=kept ");
    state_fixture_commit(&fixture);
    ck_assert_uint_eq(fixture.changelogs[0].count, 4);
    ck_assert(bytes_equal(fixture.changelogs[0].items[3].value, bytes_of("kept")));
    state_fixture_close(&fixture);
}
END_TEST

START_TEST(thinning_keeps_each_keys_last_update_and_all_keyless_records)
{
    static const char *const records[][2] = {
        {"a", "1"}, {"b", "2"}, {NULL, "3"}, {"a", "4"}, {NULL, "5"}, {"", "6"}, {"a", "7"},
    };
    Outbox outbox;
    outbox_init(&outbox, "t", 1, 0);
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        Bytes key = records[i][0] != NULL ? bytes_of(records[i][0]) : BYTES_ABSENT;
        outbox_add(&outbox, 0, &(LogRecord){.key = key, .value = bytes_of(records[i][1])});
    }
    ck_assert_uint_eq(outbox_thin(&outbox), 2);

    Buffer values = {0};
    Bytes rest = buffer_bytes(&outbox.batches[0].encoded);
    ck_assert_uint_eq(outbox.tally.waiting_bytes, rest.length);
    LogRecord record;
    for (Bytes headers; log_batch_next(&rest, &record, &headers);)
        buffer_append_bytes(&values, record.value);
    ck_assert_str_eq(buffer_text(&values), "23567");
    buffer_free(&values);
    outbox_free(&outbox);
}
END_TEST

START_TEST(a_letter_of_a_letter_keeps_the_first_ones_headers_as_its_own)
{
    LogHeader own[] = {{bytes_of("trace"), BYTES_ABSENT},
                       {bytes_of("__streams.errors.offset"), bytes_of("5")}};
    Letter written = {.record.value = bytes_of("v"), .headers = own, .header_count = 2};
    letter_set_number(&written, NOTE_OFFSET, 77, &arena);
    written.notes[NOTE_ATTEMPTS] = "many";
    size_t count;
    const LogHeader *headers = letter_headers(&written, &arena, &count);

    Letter read = letter_read(&written.record, headers, count, &arena);
    ck_assert_int_eq(letter_number(&read, NOTE_OFFSET, -1), 77);
    ck_assert_int_eq(letter_number(&read, NOTE_ATTEMPTS, 1), 1);
    ck_assert_ptr_null(read.record.key.data);
    ck_assert_uint_eq(read.header_count, 2);
    ck_assert_ptr_null(read.headers[0].value.data);
    ck_assert(bytes_equal(read.headers[1].value, bytes_of("5")));
}
END_TEST

START_TEST(a_mark_does_not_outlast_its_topic)
{
    LetterPartition letters = {.topic_hash = 1, .partition = 2, .first_hash = 3, .end_offset = 50};
    ReplayMarks marks = {0};
    replay_marks_advance(&marks, &letters, 40);
    replay_marks_advance(&marks, &letters, 30);
    ck_assert_int_eq(replay_marks_next(&marks, &letters), 40);

    ck_assert_int_eq(replay_marks_next(&marks, &(LetterPartition){1, 0, 3, 50}), 0);
    /* Its first record has expired. */
    ck_assert_int_eq(replay_marks_next(&marks, &(LetterPartition){1, 2, 0, 60}), 40);
    /* It was made again, and is shorter or starts with another record. */
    ck_assert_int_eq(replay_marks_next(&marks, &(LetterPartition){1, 2, 3, 10}), 0);
    ck_assert_int_eq(replay_marks_next(&marks, &(LetterPartition){1, 2, 4, 60}), 0);
    VECTOR_FREE(&marks);
}
END_TEST

START_TEST(a_bookmark_carries_marks_before_its_places)
{
    static const char stored[] = "weir 2 9 30 40 1 4294967295 2 3 44 1 7";
    Bookmark bookmark;
    bool found;
    ASSERT_OK(bookmark_parse(stored, 10, &arena, &bookmark, &found, &err), &err);
    ck_assert_uint_eq(bookmark.mark_count, 1);
    ck_assert_uint_eq(bookmark.marks[0].topic_hash, UINT32_MAX);
    ck_assert_int_eq(bookmark.marks[0].next_offset, 44);
    ck_assert_int_eq(bookmark.places[0].offset, 11);

    Buffer text = {0};
    bookmark_print(&text, &bookmark, 10);
    ck_assert_str_eq(buffer_text(&text), stored);
    buffer_free(&text);
    ASSERT_FAILS(bookmark_parse("weir 2 9 30 40 2 1 2 3 44", 10, &arena, &bookmark, &found, &err),
                 &err, "damaged");
}
END_TEST

START_TEST(a_bookmark_with_every_lane_and_mark_fits_in_offset_metadata)
{
    ReplayMark marks[REPLAY_MOST_MARKS];
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        marks[i] = (ReplayMark){UINT32_MAX, 1000 + (int32_t)i, UINT32_MAX - 1, 50000000000};
    PackPlace places[BOOKMARK_MOST_PLACES];
    for (size_t i = 0; i < COUNT_OF(places); i++)
        places[i] = (PackPlace){2000000000 + (int64_t)i, 30000};
    Bookmark full = {.incarnation = UINT64_C(1) << 63,
                     .times = &(StepTime){-1, INT64_MAX},
                     .time_count = 1,
                     .finished = true,
                     .marks = marks,
                     .mark_count = COUNT_OF(marks),
                     .places = places,
                     .place_count = COUNT_OF(places)};
    Buffer text = {0};
    bookmark_print(&text, &full, 10);
    ck_assert_uint_le(text.length, 4096);

    Bookmark parsed;
    bool found;
    ASSERT_OK(bookmark_parse(buffer_text(&text), 10, &arena, &parsed, &found, &err), &err);
    ck_assert_uint_eq(parsed.incarnation, full.incarnation);
    ck_assert_int_eq(parsed.times[0].now_ms, -1);
    ck_assert_int_eq(parsed.times[0].highest_ms, INT64_MAX);
    ck_assert_uint_eq(parsed.mark_count, COUNT_OF(marks));
    ck_assert_uint_eq(parsed.marks[39].first_hash, UINT32_MAX - 1);
    ck_assert_int_eq(parsed.marks[39].partition, 1039);
    ck_assert_int_eq(parsed.marks[39].next_offset, 50000000000);
    ck_assert_uint_eq(parsed.place_count, COUNT_OF(places));
    ck_assert_mem_eq(parsed.places, places, sizeof places);
    buffer_free(&text);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("letters");
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_test(tests, memory_goes_back_to_each_savepoint_in_turn);
    tcase_add_test(tests, undone_writes_reach_neither_scans_nor_the_changelog);
    tcase_add_test(tests, thinning_keeps_each_keys_last_update_and_all_keyless_records);
    tcase_add_test(tests, a_letter_of_a_letter_keeps_the_first_ones_headers_as_its_own);
    tcase_add_test(tests, a_mark_does_not_outlast_its_topic);
    tcase_add_test(tests, a_bookmark_carries_marks_before_its_places);
    tcase_add_test(tests, a_bookmark_with_every_lane_and_mark_fits_in_offset_metadata);
    Suite *suite = suite_create("letters");
    suite_add_tcase(suite, tests);
    return suite;
}
