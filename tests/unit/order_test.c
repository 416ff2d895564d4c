/* The ordered index of a table, and the sort of its entries, against a sorted array. */
#include "storage/state/table.h"
#include "tests/unit/unit.h"

enum {
    KEY_COUNT = 6000, /* Enough for three levels. */
    LONGEST_KEY_BYTES = 120,
};

static Table table;
static StoreEntry *entries[KEY_COUNT]; /* In key order. */
static uint64_t seed;

static size_t below(size_t limit)
{
    return unit_random(&seed) % limit;
}

/* Keys share beginnings of all lengths, and many differ only in how many zeros they end with. */
static Bytes random_key(char *room)
{
    static const size_t stems[] = {0, 3, 8, 17, 61, 100};
    static const char alphabet[] = {0, 0, 1, 'k', (char)0xFF};
    size_t stem = stems[below(COUNT_OF(stems))];
    size_t length = stem + below(LONGEST_KEY_BYTES - 100);
    memset(room, below(2) == 0 ? 0 : 'k', stem);
    for (size_t i = stem; i < length; i++)
        room[i] = alphabet[below(COUNT_OF(alphabet))];
    return (Bytes){room, length};
}

static int compare_entries(const void *a, const void *b)
{
    return bytes_compare(entry_key(*(StoreEntry *const *)a), entry_key(*(StoreEntry *const *)b));
}

static void make_entries(uint64_t first_seed)
{
    seed = first_seed;
    table = (Table){0};
    while (table.count < KEY_COUNT) {
        char room[LONGEST_KEY_BYTES];
        Bytes key = random_key(room);
        size_t index = table.count;
        if (table_find(&table, hashed(key)) == NULL)
            entries[index] = table_add(&table, hashed(key), BYTES_ABSENT, 0);
    }
    qsort((void *)entries, KEY_COUNT, sizeof(StoreEntry *), compare_entries);
}

/* Whether a walk from `key` meets exactly the entries that have values, for `most` of them. */
static bool walk_agrees(Bytes key, size_t most)
{
    table_order(&table);
    OrderCursor cursor;
    order_seek(&table.order, key, &cursor);
    for (size_t i = 0; i < KEY_COUNT && most > 0; i++) {
        if (!entry_has_value(entries[i]) || bytes_compare(entry_key(entries[i]), key) < 0)
            continue;
        if (cursor.entry != entries[i])
            return false;
        order_next(&cursor);
        most--;
    }
    return most == 0 || cursor.entry == NULL;
}

static size_t next_place(size_t pattern, size_t step)
{
    const size_t places[] = {step, KEY_COUNT - 1 - step, below(KEY_COUNT)};
    return places[pattern % COUNT_OF(places)];
}

START_TEST(the_index_follows_writes_in_any_order)
{
    make_entries((uint64_t)_i + 1);
    table_order(&table);
    size_t empty_bytes = table.bytes;
    for (size_t phase = 0; phase < 6; phase++) {
        size_t pattern = below(3);
        for (size_t step = 0; step < KEY_COUNT; step++) {
            bool deletes = (phase % 2 == 1) != (below(20) == 0);
            table_write(&table, entries[next_place(pattern, step)],
                        deletes ? BYTES_ABSENT : bytes_of(""));
            char room[LONGEST_KEY_BYTES];
            if (step % 100 == 0)
                ck_assert(walk_agrees(random_key(room), 50));
        }
        ck_assert(walk_agrees(bytes_of(""), SIZE_MAX));
    }
    for (size_t i = 0; i < KEY_COUNT; i++)
        table_write(&table, entries[i], BYTES_ABSENT);
    ck_assert_uint_eq(table.bytes, empty_bytes);
    table_free(&table);
}
END_TEST

START_TEST(an_index_that_nobody_reads_is_dropped_and_built_again)
{
    make_entries(7);
    table_order(&table);
    for (size_t step = 0; table.ordered; step++) {
        ck_assert_uint_lt(step, 100 * (size_t)KEY_COUNT);
        table_write(&table, entries[below(KEY_COUNT)], below(3) == 0 ? BYTES_ABSENT : bytes_of(""));
    }
    ck_assert_uint_eq(table.order.bytes, 0);
    ck_assert(walk_agrees(bytes_of(""), SIZE_MAX));
    table_free(&table);
}
END_TEST

START_TEST(sorting_agrees_with_qsort)
{
    make_entries((uint64_t)_i + 100);
    StoreEntry **sorted = table_sorted(&table);
    ck_assert(memcmp((void *)sorted, (void *)entries, sizeof entries) == 0);
    free((void *)sorted);
    table_free(&table);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("order");
    tcase_add_loop_test(tests, the_index_follows_writes_in_any_order, 0, 12);
    tcase_add_test(tests, an_index_that_nobody_reads_is_dropped_and_built_again);
    tcase_add_loop_test(tests, sorting_agrees_with_qsort, 0, 4);
    Suite *suite = suite_create("order");
    suite_add_tcase(suite, tests);
    return suite;
}
