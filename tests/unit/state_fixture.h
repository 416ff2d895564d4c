/* state_fixture.h: a State on a temporary directory, with changelogs in memory. Any failure fails
 * the test. */
#pragma once

#include "storage/state/state.h"
#include "tests/unit/unit.h"

enum {
    FIXTURE_STORE_COUNT = 2
};

/* Check's own assertions write to a file each time they pass, which is too slow for a loop. */
#define REQUIRE(condition)                         \
    do {                                           \
        if (!(condition))                          \
            ck_abort_msg("%s failed", #condition); \
    } while (0)

typedef struct StateFixture {
    char *directory;
    StateBudget budget;
    StoreOptions stores[FIXTURE_STORE_COUNT];
    StateOptions options;
    State *state;
    Arena arena;
    VECTOR(LogRecord) changelogs[FIXTURE_STORE_COUNT];
} StateFixture;

void state_fixture_open(StateFixture *fixture, size_t limit_bytes);
/* Also checks that the budget has had everything back. */
void state_fixture_close(StateFixture *fixture);

/* Closes and opens the State, and replays nothing. */
void state_fixture_reopen(StateFixture *fixture);
/* Replays up to `limit` records that the store lacks. False if there were none. */
bool state_fixture_replay(StateFixture *fixture, size_t index, size_t limit);

/* Appends the sealed batches to the changelogs, and does not publish. */
void state_fixture_log_sealed(StateFixture *fixture);
/* Seals, logs and publishes. */
void state_fixture_commit(StateFixture *fixture);
void state_fixture_checkpoint(StateFixture *fixture);

void state_fixture_put(StateFixture *fixture, size_t index, Bytes key, Bytes value);
Bytes state_fixture_get(StateFixture *fixture, size_t index, Bytes key);
