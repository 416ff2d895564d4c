/* How much of a roomy budget a State takes, as its keys are used in different patterns. */
#include "storage/state/tiers.h"
#include "tests/unit/state_fixture.h"

enum {
    BUDGET_BYTES = 32 << 20,
    VALUE_BYTES = 200,
    KEY_COUNT = 30000, /* They take about 9 MB in each tier. */
    KEYS_PER_COMMIT = 500,
    SCATTERING_PRIME = 7919,
};

static StateFixture fixture;
static size_t checkpoint_count;
static size_t peak_bytes;

static void open_fixture(void)
{
    state_fixture_open(&fixture, BUDGET_BYTES);
    checkpoint_count = 0;
    peak_bytes = 0;
}

static void close_fixture(void)
{
    state_fixture_close(&fixture);
}

static Bytes key_of(size_t number)
{
    return bytes_of(arena_format(&fixture.arena, "%08zu", number));
}

static Bytes value_of(size_t number)
{
    return bytes_of(arena_format(&fixture.arena, "%0*zu", VALUE_BYTES, number));
}

/* As a task and its coordinator do. The budget is never reached. */
static void commit(void)
{
    state_fixture_commit(&fixture);
    REQUIRE(!state_end_turn(fixture.state));
    if (fixture.budget.used_bytes > peak_bytes)
        peak_bytes = fixture.budget.used_bytes;
    if (!state_wants_checkpoint(fixture.state))
        return;
    state_fixture_checkpoint(&fixture);
    checkpoint_count++;
}

/* These visit every key once, `stride` apart. */
static void write_keys(size_t stride)
{
    for (size_t i = 0; i < KEY_COUNT; i++) {
        size_t number = i * stride % KEY_COUNT;
        state_fixture_put(&fixture, 0, key_of(number), value_of(number));
        if ((i + 1) % KEYS_PER_COMMIT == 0)
            commit();
    }
}

static void read_keys(size_t stride)
{
    for (size_t i = 0; i < KEY_COUNT; i++) {
        size_t number = i * stride % KEY_COUNT;
        REQUIRE(bytes_equal(state_fixture_get(&fixture, 0, key_of(number)), value_of(number)));
        if ((i + 1) % KEYS_PER_COMMIT == 0)
            commit();
    }
}

static Store *store(void)
{
    return state_store(fixture.state, 0);
}

/* The second time, entries' generations wrap round on the way. */
START_TEST(keys_that_are_left_behind_take_little)
{
    store()->working.generation = _i == 0 ? 0 : UINT32_MAX - 20;
    store()->checkpointed_generation = store()->working.generation;
    write_keys(1);
    ck_assert_uint_lt(peak_bytes, 3 << 20);
    ck_assert_uint_lt(store()->working.table.count, KEY_COUNT / 5);
    read_keys(1);
}
END_TEST

START_TEST(large_values_that_are_left_behind_prove_no_need)
{
    const int lengths[] = {1100, 2100, 9000};
    for (size_t number = 0; number < 3000; number++) {
        const char *value = arena_format(&fixture.arena, "%0*zu", lengths[_i], number);
        state_fixture_put(&fixture, 0, key_of(number), bytes_of(value));
        if (number % 50 == 0)
            commit();
    }
    ck_assert_uint_gt(checkpoint_count, 3);
    ck_assert_uint_lt(fixture.state->proven_bytes, 100000);
}
END_TEST

START_TEST(keys_that_are_read_again_come_to_stay)
{
    write_keys(1);
    read_keys(SCATTERING_PRIME);
    read_keys(SCATTERING_PRIME);
    ck_assert_uint_eq(store()->working.table.count, KEY_COUNT);
}
END_TEST

START_TEST(keys_that_are_written_all_over_soon_stop_asking_for_checkpoints)
{
    write_keys(SCATTERING_PRIME);
    ck_assert_uint_le(checkpoint_count, 6);
    for (int pass = 0; pass < 2; pass++)
        write_keys(SCATTERING_PRIME);
    checkpoint_count = 0;
    write_keys(SCATTERING_PRIME);
    ck_assert_uint_eq(checkpoint_count, 0);
}
END_TEST

START_TEST(a_need_that_has_passed_dwindles)
{
    const size_t proven_bytes = 200000;
    fixture.state->proven_bytes = proven_bytes;
    write_keys(1);
    ck_assert_uint_lt(fixture.state->proven_bytes, proven_bytes / 2);
}
END_TEST

START_TEST(a_state_with_no_files_keeps_everything)
{
    fixture.options.in_memory = true;
    state_fixture_reopen(&fixture);
    write_keys(1);
    ck_assert_uint_eq(checkpoint_count, 0);
    read_keys(1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("state need");
    TCase *tests = tcase_create("need");
    tcase_add_checked_fixture(tests, open_fixture, close_fixture);
    tcase_set_timeout(tests, 30);
    tcase_add_loop_test(tests, keys_that_are_left_behind_take_little, 0, 2);
    tcase_add_loop_test(tests, large_values_that_are_left_behind_prove_no_need, 0, 3);
    tcase_add_test(tests, keys_that_are_read_again_come_to_stay);
    tcase_add_test(tests, keys_that_are_written_all_over_soon_stop_asking_for_checkpoints);
    tcase_add_test(tests, a_need_that_has_passed_dwindles);
    tcase_add_test(tests, a_state_with_no_files_keeps_everything);
    suite_add_tcase(suite, tests);
    return suite;
}
