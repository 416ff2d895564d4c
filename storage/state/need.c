/* need.c: how much of the budget a State has shown a use for.
 *
 * Windows and joins write keys in about the order of time and soon leave them behind, so they run
 * as fast in a few megabytes as in all there is. A State therefore starts with little, and is given
 * more whenever that has cost it a value fetched from LMDB or a page written again. */
#include "storage/state/tiers.h"

enum {
    UNPROVEN_DIVISOR = 32, /* The part of the budget that States share without showing a use. */
    LEAST_BYTES = 1 << 20,
    /* The need settles where one evicted entry in the product of these has to be read back. */
    GAIN_PER_LOADED_BYTE = 4,
    EVICTED_BYTES_PER_LOSS = 16,
    /* A record takes more in memory than in a page. */
    GAIN_PER_REWRITTEN_BYTE = 4,
};

size_t need_bytes(const State *state)
{
    StateBudget *budget = state->budget;
    size_t share = budget->limit_bytes / UNPROVEN_DIVISOR / atomic_load(&budget->state_count);
    return (share > LEAST_BYTES ? share : LEAST_BYTES) + atomic_load(&state->proven_bytes);
}

static void adjust(State *state, size_t gain, size_t loss)
{
    size_t most = state->budget->limit_bytes;
    size_t before = atomic_load(&state->proven_bytes);
    size_t after;
    do {
        after = before + gain > loss ? before + gain - loss : 0;
    } while (
        !atomic_compare_exchange_weak(&state->proven_bytes, &before, after < most ? after : most));
}

void need_follow_turn(State *state, size_t loaded_bytes, size_t evicted_bytes)
{
    if (loaded_bytes + evicted_bytes > 0)
        adjust(state, GAIN_PER_LOADED_BYTE * loaded_bytes, evicted_bytes / EVICTED_BYTES_PER_LOSS);
}

bool state_wants_checkpoint(const State *state)
{
    return !state->in_memory && atomic_load(&state->committed_bytes) > need_bytes(state) / 2;
}

/* One that was due anyway is no fault of the need's. */
void need_follow_checkpoint(State *state, size_t rewritten_bytes)
{
    if (state_wants_checkpoint(state))
        adjust(state, GAIN_PER_REWRITTEN_BYTE * rewritten_bytes, 0);
}
