#include "tests/unit/state_fixture.h"

#include "base/clock.h"
#include "base/files.h"

void state_fixture_open(StateFixture *fixture, size_t limit_bytes)
{
    Error err;
    *fixture = (StateFixture){
        .budget = {.limit_bytes = limit_bytes},
        .stores = {{"first", "first-changelog"}, {"second", "second-changelog"}},
    };
    ASSERT_OK(files_make_temporary_directory(&fixture->directory, &err), &err);
    fixture->options = (StateOptions){
        .directory = fixture->directory,
        .incarnation = 7,
        .partition = 3,
        .stores = fixture->stores,
        .store_count = FIXTURE_STORE_COUNT,
        .throwaway = true,
        .verify = true,
        .budget = &fixture->budget,
    };
    state_fixture_reopen(fixture);
}

void state_fixture_close(StateFixture *fixture)
{
    Error err;
    state_close(fixture->state);
    ck_assert_uint_eq(fixture->budget.used_bytes, 0);
    ASSERT_OK(files_remove_tree(fixture->directory, &err), &err);
    free(fixture->directory);
    for (size_t i = 0; i < FIXTURE_STORE_COUNT; i++)
        VECTOR_FREE(&fixture->changelogs[i]);
    arena_free(&fixture->arena);
}

void state_fixture_reopen(StateFixture *fixture)
{
    Error err;
    state_close(fixture->state);
    ASSERT_OK(state_open(&fixture->options, &fixture->state, &err), &err);
}

bool state_fixture_replay(StateFixture *fixture, size_t index, size_t limit)
{
    Error err;
    size_t offset = (size_t)state_changelog_offset(fixture->state, index);
    REQUIRE(offset <= fixture->changelogs[index].count);
    size_t missing = fixture->changelogs[index].count - offset;
    size_t count = missing < limit ? missing : limit;
    if (count == 0)
        return false;
    ASSERT_OK(state_replay(fixture->state, index, fixture->changelogs[index].items + offset, count,
                           (int64_t)(offset + count), &err),
              &err);
    return true;
}

void state_fixture_log_sealed(StateFixture *fixture)
{
    for (size_t i = 0; i < FIXTURE_STORE_COUNT; i++) {
        LogBatch *batch = state_sealed_batch(fixture->state, i);
        Bytes rest = buffer_bytes(&batch->encoded);
        LogRecord record;
        Bytes headers;
        while (log_batch_next(&rest, &record, &headers)) {
            record.key = arena_copy_bytes(&fixture->arena, record.key);
            record.value = arena_copy_bytes(&fixture->arena, record.value);
            record.offset = (int64_t)fixture->changelogs[i].count;
            VECTOR_PUSH(&fixture->changelogs[i], record);
            batch->end_offset = record.offset + 1;
        }
    }
}

void state_fixture_commit(StateFixture *fixture)
{
    state_seal(fixture->state);
    state_fixture_log_sealed(fixture);
    state_publish(fixture->state);
}

void state_fixture_checkpoint(StateFixture *fixture)
{
    Error err;
    ASSERT_OK(state_checkpoint(fixture->state, clock_wall_ms(), &err), &err);
}

static StoreEntry *find(StateFixture *fixture, size_t index, Bytes key)
{
    Error err;
    StoreEntry *entry = NULL;
    ASSERT_OK(store_find(state_store(fixture->state, index), key, &entry, &err), &err);
    return entry;
}

void state_fixture_put(StateFixture *fixture, size_t index, Bytes key, Bytes value)
{
    store_write(state_store(fixture->state, index), find(fixture, index, key), value);
}

Bytes state_fixture_get(StateFixture *fixture, size_t index, Bytes key)
{
    return store_entry_value(find(fixture, index, key));
}
