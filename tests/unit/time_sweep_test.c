#include "runtime/operators/time_sweep.h"

#include "tests/unit/state_fixture.h"

enum {
    KEYS_PER_TIME = 3000,
    TIME_COUNT = 3,
    MOST_KEYS = 1000,
};

static StateFixture fixture;
static Sweeper sweeper;
static uint64_t next_number; /* Keys are numbered in their order. */
static Error err;

static void fill_store(void)
{
    state_fixture_open(&fixture, SIZE_MAX);
    sweeper = (Sweeper){.store = state_store(fixture.state, 0)};
    next_number = 0;
    Buffer key = {0};
    for (int number = 0; number < KEYS_PER_TIME * TIME_COUNT; number++) {
        key.length = 0;
        sweep_time_encode(&key, number / KEYS_PER_TIME);
        wire_put_u64(&key, (uint64_t)number);
        state_fixture_put(&fixture, 0, buffer_bytes(&key), bytes_of(""));
    }
    buffer_free(&key);
}

static void close_store(void)
{
    sweeper_free(&sweeper);
    state_fixture_close(&fixture);
}

static Status visit_in_order(void *job, Bytes key, Bytes value, Error *error)
{
    (void)value;
    Bytes rest = bytes_after(key, sizeof(int64_t));
    uint64_t number;
    REQUIRE(wire_get_u64(&rest, &number) && number == next_number);
    next_number++;
    return ((const SweepJob *)job)->deletes ? sweeper_delete(&sweeper, key, error) : STATUS_OK;
}

START_TEST(a_sweep_stops_short_within_one_time_and_visits_each_key_once)
{
    SweepJob job = {.until_ms = 1, .visit = visit_in_order, .deletes = _i, .most_keys = MOST_KEYS};
    job.context = &job;
    TimeSweep sweep = TIME_SWEEP_START;
    while (sweep_is_due(&sweep, job.until_ms)) {
        uint64_t first_number = next_number;
        ASSERT_OK(sweeper_run(&sweeper, &sweep, &job, &err), &err);
        ck_assert_uint_lt(next_number - first_number, 2 * (uint64_t)MOST_KEYS);
    }
    ck_assert_uint_eq(next_number, 2 * (uint64_t)KEYS_PER_TIME);
    ck_assert_int_eq(sweep.next_ms, 2);
}
END_TEST

START_TEST(a_sweep_that_is_undone_goes_on_from_where_it_was)
{
    SweepJob job = {.until_ms = 1, .visit = visit_in_order, .most_keys = MOST_KEYS};
    job.context = &job;
    TimeSweep sweep = TIME_SWEEP_START;
    ASSERT_OK(sweeper_run(&sweeper, &sweep, &job, &err), &err);
    uint64_t first_number = next_number;
    for (int attempt = 0; attempt < 2; attempt++) {
        TimeSweep undone = sweep;
        next_number = first_number;
        ASSERT_OK(sweeper_run(&sweeper, &undone, &job, &err), &err);
        ck_assert_uint_gt(next_number, first_number);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("time sweep");
    TCase *tests = tcase_create("time sweep");
    tcase_add_checked_fixture(tests, fill_store, close_store);
    tcase_add_loop_test(tests, a_sweep_stops_short_within_one_time_and_visits_each_key_once, 0, 2);
    tcase_add_test(tests, a_sweep_that_is_undone_goes_on_from_where_it_was);
    suite_add_tcase(suite, tests);
    return suite;
}
