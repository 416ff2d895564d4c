/* in_memory.c: the budget of the States that have no files, and so can evict nothing. */
#include "storage/state/tiers.h"

void in_memory_report_bytes(State *state, size_t bytes)
{
    /* A fall wraps round to the right sum. */
    if (bytes != state->unevictable_bytes)
        atomic_fetch_add(&state->budget->unevictable_bytes, bytes - state->unevictable_bytes);
    state->unevictable_bytes = bytes;
}

/* Whether it has grown since the last report, and all such States together are over the budget. */
static bool grows_past_budget(State *state, size_t earlier_bytes)
{
    size_t bytes = state->working_bytes + atomic_load(&state->committed_bytes);
    in_memory_report_bytes(state, bytes);
    return bytes > earlier_bytes &&
           atomic_load(&state->budget->unevictable_bytes) > state->budget->limit_bytes;
}

Status state_check_memory(State *state, Error *err)
{
    size_t earlier_bytes = state->unevictable_bytes;
    if (!state->in_memory || !grows_past_budget(state, earlier_bytes))
        return STATUS_OK;
    eviction_purge_absent(state);
    committed_purge_absent(state);
    if (!grows_past_budget(state, earlier_bytes))
        return STATUS_OK;
    error_fill(err, ERROR_INTERNAL, (Span){0},
               "the stores with STATE_STORE='memory' have outgrown the %zu MiB that state may take",
               state->budget->limit_bytes >> 20);
    return error_hint(err, "Raise weir.memory.limit, or keep this state with STATE_STORE='disk'.");
}
