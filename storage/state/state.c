#include "storage/state/state.h"

#include "base/check.h"
#include "storage/state/tiers.h"

Status state_open(const StateOptions *options, State **state, Error *err)
{
    Disk *disk;
    TRY(disk_open(options, &disk, err));
    State *opened = MEMORY_NEW(State);
    opened->disk = disk;
    opened->in_memory = options->in_memory;
    opened->budget = options->budget;
    opened->no_changes.partition = options->partition;
    opened->store_count = options->store_count;
    opened->stores = ARENA_ARRAY(&opened->arena, Store, options->store_count);
    for (size_t i = 0; i < options->store_count; i++) {
        Store *store = &opened->stores[i];
        store->state = opened;
        store->index = i;
        store->sealed.topic = arena_copy_text(&opened->arena, options->stores[i].changelog_topic);
        store->sealed.partition = options->partition;
        store->sealed.is_plain = true;
    }
    committed_init(opened);
    atomic_fetch_add(&opened->budget->state_count, 1);
    *state = opened;
    return STATUS_OK;
}

void state_close(State *state)
{
    if (state == NULL)
        return;
    working_drop(state);
    committed_destroy(state);
    in_memory_report_bytes(state, 0);
    atomic_fetch_sub(&state->budget->state_count, 1);
    for (size_t i = 0; i < state->store_count; i++)
        log_batch_free(&state->stores[i].sealed);
    buffer_free(&state->changelog_key);
    disk_close(state->disk);
    arena_free(&state->arena);
    free(state);
}

Store *state_store(State *state, size_t index)
{
    CHECK(index < state->store_count);
    return &state->stores[index];
}

void state_detach(State *state)
{
    working_release_snapshot(state);
    for (size_t i = 0; i < state->store_count; i++) {
        Store *store = &state->stores[i];
        CHECK(store->working.changed.count == 0 && store->sealed.record_count == 0);
        store->working.journal = NULL;
        store->working.later_prefix = BYTES_ABSENT;
        store->working.longest_write = 0;
        store->working.runs.epoch++;
    }
}

int64_t state_caught_up_ms(State *state)
{
    return atomic_load(&state->caught_up_ms);
}

LogBatch *state_sealed_batch(State *state, size_t index)
{
    LogBatch *batch = &state_store(state, index)->sealed;
    return batch->topic != NULL ? batch : &state->no_changes;
}
