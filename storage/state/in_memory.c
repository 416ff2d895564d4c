/* in_memory.c: what takes the place of checkpoints and eviction in a State that has no files. */
#include "storage/state/tiers.h"

static bool is_absent(void *context, StoreEntry *entry)
{
    (void)context;
    return !entry_has_value(entry);
}

/* With no tier below, a deleted entry hides nothing. The sweep waits until it pays. */
void in_memory_settle(Store *store)
{
    Layer *recent = &store->recent;
    if (recent->table.absent_count > recent->table.count / 4)
        table_sweep(&recent->table, 0, is_absent, NULL);
    store->checkpointed_offset = recent->next_offset;
    atomic_store(&store->checkpointed_generation, recent->generation);
}

void in_memory_report_bytes(State *state, size_t bytes)
{
    /* A fall wraps round to the right sum. */
    if (bytes != state->unevictable_bytes)
        atomic_fetch_add(&state->budget->unevictable_bytes, bytes - state->unevictable_bytes);
    state->unevictable_bytes = bytes;
}

Status state_check_memory(State *state, Error *err)
{
    if (!state->in_memory)
        return STATUS_OK;
    size_t bytes = state->working_bytes + atomic_load(&state->committed_bytes);
    bool has_grown = bytes > state->unevictable_bytes;
    in_memory_report_bytes(state, bytes);
    StateBudget *budget = state->budget;
    if (!has_grown || atomic_load(&budget->unevictable_bytes) <= budget->limit_bytes)
        return STATUS_OK;
    error_fill(err, ERROR_INTERNAL, (Span){0},
               "the stores with STATE_STORE='memory' have outgrown the %zu MiB that state may take",
               budget->limit_bytes >> 20);
    return error_hint(err, "Raise weir.memory.limit, or keep this state with STATE_STORE='disk'.");
}
