/* Random operations on a State, compared with arrays that hold what each reader should see. */
#include "tests/unit/state_fixture.h"

enum {
    KEY_COUNT = 300,
    STEP_COUNT = 6000,
    NOISE_BYTES = 8192,
};

typedef struct Contents {
    Bytes values[FIXTURE_STORE_COUNT][KEY_COUNT];
} Contents;

typedef struct Model {
    StateFixture fixture;
    uint64_t seed;
    Bytes keys[KEY_COUNT]; /* Sorted and distinct. */
    char noise[NOISE_BYTES];
    Contents working;
    Contents sealed;
    Contents committed;
    bool awaits_publish;
} Model;

static size_t below(Model *model, size_t limit)
{
    return unit_random(&model->seed) % limit;
}

/* Keys share long beginnings, and their lengths gather round those at which they are cut. */
static Bytes random_key(Model *model)
{
    static const size_t stems[] = {0, 0, 0, 14, 498, 509, 998, 1499};
    static const char alphabet[] = {0, 1, 'k', (char)0xFF};
    size_t stem = stems[below(model, COUNT_OF(stems))];
    size_t length = stem + below(model, 5);
    char *key = arena_allocate(&model->fixture.arena, length);
    memset(key, below(model, 3) == 0 ? 0 : 'k', stem);
    for (size_t i = stem; i < length; i++)
        key[i] = alphabet[below(model, COUNT_OF(alphabet))];
    return (Bytes){key, length};
}

static int compare_keys(const void *a, const void *b)
{
    return bytes_compare(*(const Bytes *)a, *(const Bytes *)b);
}

static void choose_keys(Model *model)
{
    model->keys[0] = bytes_of("");
    for (size_t count = 1; count < KEY_COUNT;) {
        Bytes key = random_key(model);
        if (bsearch(&key, model->keys, count, sizeof key, compare_keys) != NULL)
            continue;
        model->keys[count++] = key;
        qsort(model->keys, count, sizeof key, compare_keys);
    }
}

static Bytes random_value(Model *model)
{
    if (below(model, 3) == 0)
        return BYTES_ABSENT;
    size_t length = below(model, below(model, 10) == 0 ? NOISE_BYTES / 2 : 24);
    return (Bytes){model->noise + below(model, NOISE_BYTES / 2), length};
}

static bool same_value(Bytes a, Bytes b)
{
    return a.data == NULL || b.data == NULL ? a.data == b.data : bytes_equal(a, b);
}

static void write_key(Model *model, size_t store, size_t key, Bytes value)
{
    state_fixture_put(&model->fixture, store, model->keys[key], value);
    model->working.values[store][key] = value;
}

static void delete_run(Model *model, size_t store, size_t first)
{
    size_t end = first + below(model, 40);
    for (size_t key = first; key < end && key < KEY_COUNT; key++)
        write_key(model, store, key, BYTES_ABSENT);
}

static void check_key(Model *model, size_t store, size_t key)
{
    REQUIRE(same_value(state_fixture_get(&model->fixture, store, model->keys[key]),
                       model->working.values[store][key]));
    Error err;
    Buffer value = {0};
    bool found = false;
    ASSERT_OK(store_read_key(state_store(model->fixture.state, store), model->keys[key], &value,
                             &found, &err),
              &err);
    REQUIRE(same_value(found ? buffer_bytes(&value) : BYTES_ABSENT,
                       model->committed.values[store][key]));
    buffer_free(&value);
}

typedef struct Expectation {
    const Bytes *keys;
    const Bytes *values;
    size_t next;
    size_t end;
    size_t visits_left;
} Expectation;

static void skip_absent(Expectation *expected)
{
    while (expected->next < expected->end && expected->values[expected->next].data == NULL)
        expected->next++;
}

static bool check_visit(void *context, Bytes key, Bytes value)
{
    Expectation *expected = context;
    skip_absent(expected);
    REQUIRE(expected->next < expected->end && expected->visits_left > 0);
    REQUIRE(bytes_equal(key, expected->keys[expected->next]));
    REQUIRE(same_value(value, expected->values[expected->next]));
    expected->next++;
    return --expected->visits_left > 0;
}

static void check_scan(Model *model, size_t store, bool committed)
{
    Expectation expected = {
        .keys = model->keys,
        .values = (committed ? &model->committed : &model->working)->values[store],
        .end = KEY_COUNT,
        .visits_left = below(model, 2) == 0 ? SIZE_MAX : 1 + below(model, 5),
    };
    StoreRange range = {0};
    if (below(model, 4) > 0) {
        expected.next = below(model, KEY_COUNT);
        range.from = model->keys[expected.next];
    }
    if (below(model, 2) > 0) {
        expected.end = below(model, KEY_COUNT);
        range.to = model->keys[expected.end];
    }
    Error err;
    Store *scanned = state_store(model->fixture.state, store);
    if (committed)
        ASSERT_OK(store_read_range(scanned, range, check_visit, &expected, &err), &err);
    else
        ASSERT_OK(store_scan(scanned, range, check_visit, &expected, &err), &err);
    skip_absent(&expected);
    REQUIRE(expected.visits_left == 0 || expected.next >= expected.end);
}

static void advance_commit(Model *model)
{
    if (model->awaits_publish) {
        state_fixture_log_sealed(&model->fixture);
        state_publish(model->fixture.state);
        model->committed = model->sealed;
    } else {
        state_seal(model->fixture.state);
        model->sealed = model->working;
    }
    model->awaits_publish = !model->awaits_publish;
}

static void checkpoint(Model *model)
{
    state_end_turn(model->fixture.state);
    state_fixture_checkpoint(&model->fixture);
    REQUIRE(!state_needs_checkpoint(model->fixture.state));
}

static void crash_and_recover(Model *model)
{
    StateFixture *fixture = &model->fixture;
    if (model->awaits_publish && below(model, 2) == 0) {
        state_fixture_log_sealed(fixture);
        model->committed = model->sealed;
    }
    model->awaits_publish = false;
    model->working = model->committed;
    state_fixture_reopen(fixture);
    Error err;
    if (below(model, 5) == 0)
        ASSERT_OK(state_wipe(fixture->state, &err), &err);
    for (size_t store = 0; store < FIXTURE_STORE_COUNT; store++) {
        while (state_fixture_replay(fixture, store, 1 + below(model, 200))) {
            if (state_end_turn(fixture->state) && below(model, 2) == 0)
                checkpoint(model);
        }
    }
}

static void take_step(Model *model)
{
    size_t store = below(model, FIXTURE_STORE_COUNT);
    size_t key = below(model, KEY_COUNT);
    size_t choice = below(model, 1000);
    if (choice < 550)
        write_key(model, store, key, random_value(model));
    else if (choice < 556)
        delete_run(model, store, key);
    else if (choice < 700)
        check_key(model, store, key);
    else if (choice < 900)
        check_scan(model, store, choice < 760);
    else if (choice < 940)
        state_end_turn(model->fixture.state);
    else if (choice < 986)
        advance_commit(model);
    else if (choice < 998)
        checkpoint(model);
    else
        crash_and_recover(model);
}

START_TEST(every_reader_sees_what_the_model_holds)
{
    static const size_t limits[] = {0, 20000, 150000, SIZE_MAX};
    Model *model = MEMORY_NEW(Model);
    model->seed = (uint64_t)_i;
    state_fixture_open(&model->fixture, limits[(size_t)_i % COUNT_OF(limits)]);
    choose_keys(model);
    for (size_t i = 0; i < NOISE_BYTES; i++)
        model->noise[i] = (char)below(model, 256);
    for (size_t i = 0; i < STEP_COUNT; i++)
        take_step(model);
    for (size_t store = 0; store < FIXTURE_STORE_COUNT; store++) {
        for (size_t key = 0; key < KEY_COUNT; key++)
            check_key(model, store, key);
    }
    state_fixture_close(&model->fixture);
    free(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("state model");
    TCase *tests = tcase_create("model");
    tcase_add_loop_test(tests, every_reader_sees_what_the_model_holds, 0, 16);
    suite_add_tcase(suite, tests);
    return suite;
}
