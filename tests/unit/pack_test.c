/* What carries rows across a repartition: packs, lanes, their spools, and bookmarks. */
#include "base/files.h"
#include "runtime/task/lanes.h"
#include "runtime/task/spool.h"
#include "tests/unit/unit.h"

enum {
    SENDERS = 3,
    ROWS_PER_SENDER = 400,
    ROW_COUNT = SENDERS * ROWS_PER_SENDER,
};

static Error err;
static char *directory;
static Column number_column;
static PackLayout layout;

static void set_up(void)
{
    ASSERT_OK(files_make_temporary_directory(&directory, &err), &err);
    number_column = (Column){"N", type_simple(TYPE_BIGINT), COLUMN_KEY};
    layout = (PackLayout){.schema = {&number_column, 1}};
}

static void tear_down(void)
{
    ASSERT_OK(files_remove_tree(directory, &err), &err);
    free(directory);
}

static void add_row(PackWriter *writer, int64_t number, int64_t timestamp_ms, int64_t time_ms)
{
    Value column = value_integer(number);
    Row row = {.columns = &column, .timestamp_ms = timestamp_ms};
    pack_add_row(writer, &layout, &row, &(Origin){1, 2, number}, time_ms);
}

START_TEST(a_pack_gives_back_rows_and_marks)
{
    PackWriter writer = {0};
    pack_begin(&writer, &layout, (PackSender){2, 5});
    add_row(&writer, 77, INT64_MAX, STREAM_TIME_NONE);
    pack_add_mark(&writer, PACE_IDLE, 9000);

    PackReader reader;
    PackEntry entry;
    Value column;
    Row row;
    Arena scratch = {0};
    ASSERT_OK(pack_open(&reader, buffer_bytes(&writer.bytes), &err), &err);
    ck_assert_int_eq(reader.sender.partition, 2);
    ck_assert_int_eq(reader.sender.task_count, 5);
    ASSERT_OK(pack_read(&reader, &layout, &scratch, &entry, &column, &row, &err), &err);
    ck_assert(!entry.is_mark);
    ck_assert_int_eq(column.integer, 77);
    ck_assert_int_eq(row.timestamp_ms, INT64_MAX);
    ck_assert_int_eq(entry.stream_time_ms, STREAM_TIME_NONE);
    ck_assert_int_eq(entry.origin.offset, 77);
    ASSERT_OK(pack_read(&reader, &layout, &scratch, &entry, &column, &row, &err), &err);
    ck_assert(entry.is_mark);
    ck_assert_int_eq(entry.pace, PACE_IDLE);
    ck_assert_int_eq(entry.stream_time_ms, 9000);
    ck_assert_uint_eq(reader.rest.length, 0);
    arena_free(&scratch);
    buffer_free(&writer.bytes);
}
END_TEST

static Status read_first_row(const PackWriter *writer, const PackLayout *wanted, Value *columns)
{
    PackReader reader;
    PackEntry entry;
    Row row;
    Arena unused = {0};
    TRY(pack_open(&reader, buffer_bytes(&writer->bytes), &err));
    return pack_read(&reader, wanted, &unused, &entry, columns, &row, &err);
}

START_TEST(a_pack_of_another_width_is_never_misread)
{
    const Column columns[] = {number_column, {"ADDED", number_column.type, COLUMN_VALUE}};
    PackLayout wide = {{columns, 2}, .growth = {.added_count = 1, .may_be_missing = true}};
    Value row[] = {value_integer(5), value_integer(6)};
    PackWriter before = {0};
    pack_begin(&before, &layout, (PackSender){0, 1});
    add_row(&before, 4, 0, 0);
    PackWriter after = {0};
    pack_begin(&after, &wide, (PackSender){0, 1});
    pack_add_row(&after, &wide, &(Row){.columns = row}, &(Origin){0}, 0);

    ASSERT_OK(read_first_row(&before, &wide, row), &err);
    ck_assert(row[0].integer == 4 && !row[1].present);
    wide.growth.may_be_missing = false;
    ASSERT_FAILS(read_first_row(&before, &wide, row), &err, "lacks columns");
    ASSERT_OK(read_first_row(&after, &wide, row), &err);
    ck_assert(row[0].integer == 5 && row[1].integer == 6);
    ASSERT_FAILS(read_first_row(&after, &layout, row), &err, "has yet to apply");
    buffer_free(&before.bytes);
    buffer_free(&after.bytes);
}
END_TEST

START_TEST(a_cut_or_newer_pack_is_refused)
{
    PackWriter writer = {0};
    pack_begin(&writer, &layout, (PackSender){0, 1});
    size_t header_length = writer.bytes.length;
    add_row(&writer, 123456789, 5000, 5000);

    PackReader reader;
    PackEntry entry;
    Value column;
    Row row;
    Arena scratch = {0};
    for (size_t length = header_length + 1; length < writer.bytes.length; length++) {
        ASSERT_OK(pack_open(&reader, (Bytes){writer.bytes.data, length}, &err), &err);
        ASSERT_FAILS(pack_read(&reader, &layout, &scratch, &entry, &column, &row, &err), &err,
                     "damaged");
    }
    writer.bytes.data[0] = 3;
    ASSERT_FAILS(pack_open(&reader, buffer_bytes(&writer.bytes), &err), &err, "format version 3");
    arena_free(&scratch);
    buffer_free(&writer.bytes);
}
END_TEST

START_TEST(a_spool_keeps_its_order_across_memory_and_file)
{
    static char filler[40000];
    uint64_t seed = (uint64_t)_i;
    Spool spool = {.directory = directory};
    Buffer taken = {0};
    int64_t added_count = 0;
    int64_t taken_count = 0;
    for (int step = 0; step < 1000 || !spool_is_empty(&spool); step++) {
        bool filling = step / 100 % 2 == 0;
        if (step < 1000 && unit_random(&seed) % 4 < (filling ? 3 : 1)) {
            size_t length = (size_t)added_count * 7919 % sizeof filler;
            memset(filler, (char)added_count, length);
            ASSERT_OK(spool_add(&spool, added_count++, (Bytes){filler, length}, &err), &err);
        } else if (!spool_is_empty(&spool)) {
            int64_t tag;
            ASSERT_OK(spool_take(&spool, &tag, &taken, &err), &err);
            ck_assert_int_eq(tag, taken_count++);
            size_t length = (size_t)tag * 7919 % sizeof filler;
            memset(filler, (char)tag, length);
            ck_assert(bytes_equal(buffer_bytes(&taken), (Bytes){filler, length}));
        }
    }
    ck_assert_int_eq(taken_count, added_count);
    ck_assert(spool.has_file);
    buffer_free(&taken);
    spool_free(&spool);
}
END_TEST

typedef VECTOR(LogRecord) Partition;

/* Row n has timestamp n and belongs to sender n % SENDERS. Packs interleave by the seed. */
static Partition write_backlog(uint64_t *seed, Arena *arena)
{
    Partition partition = {0};
    int64_t written[SENDERS] = {0};
    PackWriter writer = {0};
    for (int finished = 0; finished < SENDERS;) {
        int32_t sender = (int32_t)(unit_random(seed) % SENDERS);
        if (written[sender] == ROWS_PER_SENDER)
            continue;
        pack_begin(&writer, &layout, (PackSender){sender, SENDERS});
        int64_t number = 0;
        for (uint64_t left = 1 + unit_random(seed) % 60;
             left > 0 && written[sender] < ROWS_PER_SENDER; left--) {
            number = written[sender]++ * SENDERS + sender;
            add_row(&writer, number, number, number);
        }
        if (written[sender] == ROWS_PER_SENDER) {
            pack_add_mark(&writer, PACE_CAUGHT_UP, number);
            finished++;
        }
        LogRecord record = {.value = arena_copy_bytes(arena, buffer_bytes(&writer.bytes)),
                            .offset = (int64_t)partition.count};
        VECTOR_PUSH_IN(arena, &partition, record);
    }
    buffer_free(&writer.bytes);
    return partition;
}

/* Takes up to `most` rows from where the commit says, and commits again. */
static void run_between_commits(const Partition *partition, int64_t *offset, Buffer *metadata,
                                int64_t *next_number, uint64_t most, Arena *arena)
{
    Bookmark bookmark = {0};
    bool found;
    ASSERT_OK(bookmark_parse(buffer_text(metadata), *offset, arena, &bookmark, &found, &err), &err);
    Senders senders = {0};
    Lanes *lanes = lanes_new(layout, &senders, directory, bookmark.places, bookmark.place_count);
    while (most > 0 && *next_number < ROW_COUNT) {
        const LaneHead *head;
        ASSERT_OK(lanes_find_head(lanes, &head, &err), &err);
        if (head == NULL) {
            ck_assert_int_lt(*offset, (int64_t)partition->count);
            ASSERT_OK(lanes_add(lanes, &partition->items[(*offset)++], &err), &err);
            continue;
        }
        ck_assert_int_eq(head->row.columns[0].integer, (*next_number)++);
        lanes_finish_head(lanes);
        most--;
    }
    if (lanes_oldest_offset(lanes) < *offset)
        *offset = lanes_oldest_offset(lanes);
    bookmark.places = lanes_places(lanes, &bookmark.place_count);
    metadata->length = 0;
    bookmark_print(metadata, &bookmark, *offset);
    lanes_free(lanes);
    senders_free(&senders);
}

START_TEST(lanes_give_each_row_once_in_time_order_across_restarts)
{
    uint64_t seed = (uint64_t)_i;
    Arena arena = {0};
    Partition partition = write_backlog(&seed, &arena);
    Buffer metadata = {0};
    int64_t offset = 0;
    int64_t next_number = 0;
    while (next_number < ROW_COUNT)
        run_between_commits(&partition, &offset, &metadata, &next_number,
                            1 + unit_random(&seed) % 200, &arena);
    buffer_free(&metadata);
    arena_free(&arena);
}
END_TEST

START_TEST(stream_time_waits_for_the_slowest_sender_that_is_not_idle)
{
    Senders senders = {0};
    ck_assert_int_eq(senders_summary(&senders).active_ms, STREAM_TIME_NONE);
    senders_begin_pack(&senders, (PackSender){0, 2});
    senders_hear(&senders, &(PackEntry){.stream_time_ms = 900});
    ck_assert_int_eq(senders_summary(&senders).active_ms, STREAM_TIME_NONE);

    senders_begin_pack(&senders, (PackSender){1, 2});
    senders_hear(&senders,
                 &(PackEntry){.is_mark = true, .stream_time_ms = 40, .pace = PACE_CAUGHT_UP});
    ck_assert_int_eq(senders_summary(&senders).active_ms, 40);
    ck_assert_int_eq(senders_summary(&senders).behind_ms, 900);

    senders_hear(&senders, &(PackEntry){.is_mark = true, .stream_time_ms = 40, .pace = PACE_IDLE});
    ck_assert_int_eq(senders_summary(&senders).active_ms, 900);
    senders_hear(&senders, &(PackEntry){.stream_time_ms = 50});
    ck_assert_int_eq(senders_summary(&senders).active_ms, 50);
    senders_free(&senders);
}
END_TEST

START_TEST(a_bookmark_is_told_from_other_metadata)
{
    Arena arena = {0};
    Bookmark bookmark;
    bool found;
    ASSERT_OK(bookmark_parse("weir 1 -2 30 40 1 7", 10, &arena, &bookmark, &found, &err), &err);
    ck_assert(found);
    ck_assert_uint_eq(bookmark.incarnation, UINT64_MAX - 1);
    ck_assert_int_eq(bookmark.times[0].now_ms, 30);
    ck_assert_int_eq(bookmark.times[0].highest_ms, 40);
    ck_assert_int_eq(bookmark.places[0].offset, 11);
    ck_assert_uint_eq(bookmark.places[0].entries, 7);

    ASSERT_OK(bookmark_parse("reset by hand", 10, &arena, &bookmark, &found, &err), &err);
    ck_assert(!found);
    ASSERT_OK(bookmark_parse("weir 4 z 1 2 a b c d 0", 10, &arena, &bookmark, &found, &err), &err);
    ck_assert(found && bookmark.finished);
    ck_assert_uint_eq(bookmark.incarnation, 35);
    ck_assert_uint_eq(bookmark.time_count, 2);
    ck_assert_int_eq(bookmark.times[1].highest_ms, 13);
    ASSERT_FAILS(bookmark_parse("weir 5", 10, &arena, &bookmark, &found, &err), &err, "version 5");
    ASSERT_FAILS(bookmark_parse("weir 1 5", 10, &arena, &bookmark, &found, &err), &err, "damaged");
    arena_free(&arena);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("pack");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_pack_gives_back_rows_and_marks);
    tcase_add_test(tests, a_pack_of_another_width_is_never_misread);
    tcase_add_test(tests, a_cut_or_newer_pack_is_refused);
    tcase_add_loop_test(tests, a_spool_keeps_its_order_across_memory_and_file, 0, 3);
    tcase_add_loop_test(tests, lanes_give_each_row_once_in_time_order_across_restarts, 0, 30);
    tcase_add_test(tests, stream_time_waits_for_the_slowest_sender_that_is_not_idle);
    tcase_add_test(tests, a_bookmark_is_told_from_other_metadata);
    Suite *suite = suite_create("pack");
    suite_add_tcase(suite, tests);
    return suite;
}
