/* Whatever happens to a State's files, opening them and replaying the changelog gives the values
 * that were committed. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/logging.h"
#include "tests/unit/state_fixture.h"

enum {
    KEY_COUNT = 1500,
    VERSIONS = 3,
    PAGE_BYTES = 4096,
    DAMAGES_PER_TEST = 60,
};

static StateFixture fixture;
static Error err;

static void open_fixture(void)
{
    logging_set_level(LOGGING_ERROR);
    state_fixture_open(&fixture, 1); /* So that a checkpoint takes many transactions. */
}

static void close_fixture(void)
{
    state_fixture_close(&fixture);
}

static const char *data_path(void)
{
    return arena_format(&fixture.arena, "%s/data.mdb", fixture.directory);
}

/* Some are too long for LMDB. */
static Bytes key_of(int number)
{
    return bytes_of(arena_format(&fixture.arena, "%0*d", number % 100 == 0 ? 700 : 8, number));
}

/* Some are deleted, and some have pages of their own. */
static Bytes value_of(int number, int version, int usual_bytes)
{
    if ((number + version) % 7 == 0)
        return BYTES_ABSENT;
    int length = number % 300 == 1 ? 2 * PAGE_BYTES : usual_bytes + version;
    return bytes_of(arena_format(&fixture.arena, "%0*d", length, number * VERSIONS + version));
}

static void commit_version(int version, int usual_bytes)
{
    for (int number = 0; number < KEY_COUNT; number++)
        state_fixture_put(&fixture, (size_t)number % 2, key_of(number),
                          value_of(number, version, usual_bytes));
    state_fixture_commit(&fixture);
}

static void recover_and_check(int version, int usual_bytes)
{
    for (size_t i = 0; i < FIXTURE_STORE_COUNT; i++)
        state_fixture_replay(&fixture, i, SIZE_MAX);
    for (int number = 0; number < KEY_COUNT; number++) {
        Bytes found = state_fixture_get(&fixture, (size_t)number % 2, key_of(number));
        Bytes expected = value_of(number, version, usual_bytes);
        REQUIRE((found.data == NULL) == (expected.data == NULL) && bytes_equal(found, expected));
    }
}

static Bytes read_file(void)
{
    int file = open(data_path(), O_RDONLY | O_CLOEXEC);
    size_t length = (size_t)lseek(file, 0, SEEK_END);
    char *data = ARENA_ARRAY(&fixture.arena, char, length);
    REQUIRE(pread(file, data, length, 0) == (ssize_t)length);
    close(file);
    return (Bytes){data, length};
}

static void write_file(Bytes contents)
{
    int file = open(data_path(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    REQUIRE(write(file, contents.data, contents.length) == (ssize_t)contents.length);
    close(file);
}

static size_t random_below(uint64_t *seed, size_t limit)
{
    return unit_random(seed) % limit;
}

static Bytes damaged_copy(Bytes sound, uint64_t *seed)
{
    char *data = (char *)arena_copy_bytes(&fixture.arena, sound).data;
    size_t page_count = sound.length / PAGE_BYTES;
    /* The headers are two pages in a hundred, and deserve more than that share. */
    size_t page_number = random_below(seed, random_below(seed, 8) == 0 ? 2 : page_count);
    char *page = data + page_number * PAGE_BYTES;
    switch (random_below(seed, 6)) {
    case 0:
        return (Bytes){data, random_below(seed, sound.length)};
    case 1:
        memset(page, 0, PAGE_BYTES);
        break;
    case 2:
        for (size_t i = random_below(seed, 64); i < PAGE_BYTES; i++)
            page[i] = (char)unit_random(seed);
        break;
    case 3:
        memcpy(page, sound.data + random_below(seed, page_count) * PAGE_BYTES, PAGE_BYTES);
        break;
    default: {
        size_t at = random_below(seed, page_number < 2 ? 160 : PAGE_BYTES);
        page[at] = (char)(page[at] ^ 1 << random_below(seed, 8));
    }
    }
    return (Bytes){data, sound.length};
}

START_TEST(damage_anywhere_is_found_or_harmless)
{
    for (int version = 0; version < VERSIONS; version++) {
        commit_version(version, 20);
        state_fixture_checkpoint(&fixture);
    }
    state_fixture_reopen(&fixture);
    ck_assert_int_gt(state_changelog_offset(fixture.state, 0), 0);
    Bytes sound = read_file();

    uint64_t seed = (uint64_t)_i + 1;
    int rebuilt_count = 0;
    for (int round = 0; round < DAMAGES_PER_TEST; round++) {
        state_close(fixture.state);
        fixture.state = NULL;
        write_file(damaged_copy(sound, &seed));
        state_fixture_reopen(&fixture);
        rebuilt_count += state_changelog_offset(fixture.state, 0) == 0;
        recover_and_check(VERSIONS - 1, 20);
    }
    ck_assert_int_gt(rebuilt_count, DAMAGES_PER_TEST / 4);
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

START_TEST(a_checkpoint_that_stops_half_way_is_completed_by_the_changelog)
{
    commit_version(0, 20);
    state_fixture_checkpoint(&fixture);
    int64_t offset = state_changelog_offset(fixture.state, 0);
    commit_version(1, 1500);

    signal(SIGXFSZ, SIG_IGN);
    limit_files(1 << 20);
    ASSERT_FAILS(state_checkpoint(fixture.state, 1, &err), &err, "cannot write to");
    limit_files(RLIM_INFINITY);
    state_fixture_reopen(&fixture);
    ck_assert_int_eq(state_changelog_offset(fixture.state, 0), offset);
    ck_assert(bytes_equal(state_fixture_get(&fixture, 0, key_of(2)), value_of(2, 1, 1500)));
    recover_and_check(1, 1500);

    state_fixture_checkpoint(&fixture);
    state_fixture_reopen(&fixture);
    ck_assert(!state_fixture_replay(&fixture, 0, SIZE_MAX));
    recover_and_check(1, 1500);
}

Suite *test_suite(void)
{
    TCase *tests = tcase_create("damage");
    tcase_add_checked_fixture(tests, open_fixture, close_fixture);
    tcase_add_loop_test(tests, damage_anywhere_is_found_or_harmless, 0, 4);
    tcase_add_test(tests, a_checkpoint_that_stops_half_way_is_completed_by_the_changelog);
    Suite *suite = suite_create("damaged state");
    suite_add_tcase(suite, tests);
    return suite;
}
