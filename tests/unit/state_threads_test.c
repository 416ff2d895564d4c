/* A task, a checkpointer and pull queries at work on one State at once. */
#include <sched.h>

#include "base/thread.h"
#include "base/wire.h"
#include "tests/unit/state_fixture.h"

enum {
    KEY_COUNT = 400,
    KEYS_PER_ROUND = 50,
    ROUND_COUNT = 400,
    PERIOD = KEY_COUNT / KEYS_PER_ROUND,
    /* Large enough that the map has to grow under the readers. */
    VALUE_BYTES = 48 << 10,
};

typedef struct Shared {
    StateFixture fixture;
    atomic_bool done;
    _Atomic uint64_t sealed_round;
    _Atomic uint64_t published_round;
} Shared;

static uint64_t number_in(Bytes bytes)
{
    uint64_t number = 0;
    REQUIRE(wire_get_u64(&bytes, &number));
    return number;
}

/* Round r gives the value r to the keys that are r modulo PERIOD. */
static void write_round(Shared *shared, uint64_t round, size_t value_bytes)
{
    static char value[VALUE_BYTES];
    uint64_t big_endian = htobe64(round);
    memcpy(value, &big_endian, sizeof big_endian);
    for (uint64_t number = round % PERIOD; number < KEY_COUNT; number += PERIOD) {
        uint64_t key = htobe64(number);
        Bytes key_bytes = {(const char *)&key, sizeof key};
        Bytes old = state_fixture_get(&shared->fixture, 0, key_bytes);
        REQUIRE(round < PERIOD ? old.data == NULL : number_in(old) == round - PERIOD);
        state_fixture_put(&shared->fixture, 0, key_bytes, (Bytes){value, value_bytes});
    }
    atomic_store(&shared->sealed_round, round);
    state_fixture_commit(&shared->fixture);
    atomic_store(&shared->published_round, round);
}

typedef struct Moment {
    uint64_t rounds[KEY_COUNT];
    size_t count;
    uint64_t latest;
} Moment;

static bool note_round(void *context, Bytes key, Bytes value)
{
    Moment *moment = context;
    REQUIRE(moment->count < KEY_COUNT && number_in(key) == moment->count);
    uint64_t round = number_in(value);
    moment->rounds[moment->count++] = round;
    if (round > moment->latest)
        moment->latest = round;
    return true;
}

/* The scan must show the store exactly as one commit left it. Returns that commit's round. */
static uint64_t read_moment(Store *store)
{
    Error err;
    Moment moment = {0};
    ASSERT_OK(store_read_range(store, (StoreRange){0}, note_round, &moment, &err), &err);
    REQUIRE(moment.count == KEY_COUNT);
    for (size_t i = 0; i < KEY_COUNT; i++)
        REQUIRE(moment.rounds[i] + PERIOD > moment.latest &&
                moment.rounds[i] == moment.rounds[i % PERIOD]);
    return moment.latest;
}

static void *read_until_done(void *context)
{
    Shared *shared = context;
    Store *store = state_store(shared->fixture.state, 0);
    Buffer value = {0};
    for (uint64_t i = 0; !atomic_load(&shared->done); i++) {
        uint64_t least = atomic_load(&shared->published_round);
        uint64_t round = read_moment(store);
        REQUIRE(round >= least && round <= atomic_load(&shared->sealed_round));

        Error err;
        bool found = false;
        uint64_t key = htobe64(i % KEY_COUNT);
        ASSERT_OK(
            store_read_key(store, (Bytes){(const char *)&key, sizeof key}, &value, &found, &err),
            &err);
        REQUIRE(found && number_in(buffer_bytes(&value)) + PERIOD > round);
        sched_yield();
    }
    buffer_free(&value);
    return NULL;
}

static void *checkpoint_until_done(void *context)
{
    Shared *shared = context;
    while (!atomic_load(&shared->done)) {
        if (state_needs_checkpoint(shared->fixture.state))
            state_fixture_checkpoint(&shared->fixture);
        sched_yield();
    }
    return NULL;
}

static pthread_t start(Shared *shared, void *(*run)(void *context))
{
    Error err;
    pthread_t thread;
    ASSERT_OK(thread_start(&thread, "test", run, shared, &err), &err);
    return thread;
}

START_TEST(readers_see_whole_commits_while_checkpoints_run)
{
    Shared shared = {0};
    state_fixture_open(&shared.fixture, 10000);
    uint64_t round = 0;
    for (; round < PERIOD; round++)
        write_round(&shared, round, sizeof round);
    pthread_t threads[] = {start(&shared, read_until_done), start(&shared, read_until_done),
                           start(&shared, checkpoint_until_done)};
    for (; round < ROUND_COUNT; round++) {
        bool large = round >= ROUND_COUNT / 2 && round < ROUND_COUNT / 2 + 2 * PERIOD;
        write_round(&shared, round, large ? VALUE_BYTES : sizeof round);
        while (state_end_turn(shared.fixture.state))
            sched_yield();
    }
    atomic_store(&shared.done, true);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        thread_join(threads[i]);
    ck_assert_uint_eq(read_moment(state_store(shared.fixture.state, 0)), ROUND_COUNT - 1);
    state_fixture_close(&shared.fixture);
}
END_TEST

START_TEST(a_checkpoint_during_replay_records_the_offset_of_its_data)
{
    Shared shared = {0};
    StateFixture *fixture = &shared.fixture;
    state_fixture_open(fixture, 10000);
    for (uint64_t round = 0; round < ROUND_COUNT; round++)
        write_round(&shared, round, sizeof round);
    state_fixture_reopen(fixture);

    for (int64_t stop = 40; stop <= ROUND_COUNT; stop += 40) {
        atomic_store(&shared.done, false);
        pthread_t checkpointer = start(&shared, checkpoint_until_done);
        while (state_changelog_offset(fixture->state, 0) < stop * KEYS_PER_ROUND) {
            REQUIRE(state_fixture_replay(fixture, 0, KEYS_PER_ROUND));
            while (state_end_turn(fixture->state))
                sched_yield();
        }
        atomic_store(&shared.done, true);
        thread_join(checkpointer);
        state_fixture_reopen(fixture);
        ck_assert_int_eq(state_changelog_offset(fixture->state, 0),
                         (read_moment(state_store(fixture->state, 0)) + 1) * KEYS_PER_ROUND);
    }
    state_fixture_close(fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("state threads");
    TCase *tests = tcase_create("threads");
    tcase_add_test(tests, readers_see_whole_commits_while_checkpoints_run);
    tcase_add_test(tests, a_checkpoint_during_replay_records_the_offset_of_its_data);
    suite_add_tcase(suite, tests);
    return suite;
}
