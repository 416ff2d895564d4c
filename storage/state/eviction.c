/* eviction.c: keeps tier 1 within the budget and within its need, at the end of each turn. */
#include "storage/state/tiers.h"

enum {
    /* Entries with no value are purged when they have grown by this many, and by a quarter of the
     * table, which pays for the sweep. */
    PURGE_LEAST_GROWTH = 4096,
    /* A State is left alone while it holds under this part of an even share of the budget, so that
     * a large neighbour cannot make it thrash. */
    PROTECTED_SHARE_DIVISOR = 4,
    /* Eviction goes this part of the budget beyond what it must, so that it is not needed every
     * turn. */
    HEADROOM_DIVISOR = 32,
    /* The part of the budget that may await sealing. */
    UNSEALED_DIVISOR = 8,
    /* A replay may pass the budget by this part, which a commit would otherwise need. A changelog's
     * tail was in memory before the crash, so it then fits again without a checkpoint. */
    REPLAY_SLACK_DIVISOR = 3,
    FULL_TURN_BYTES = 512 * 1024,
};

void eviction_report_bytes(State *state)
{
    size_t bytes = 0;
    for (size_t i = 0; i < state->store_count; i++)
        bytes += state->stores[i].working.table.bytes;
    /* A fall wraps round to the right sum. */
    if (bytes != state->working_bytes)
        atomic_fetch_add(&state->budget->used_bytes, bytes - state->working_bytes);
    state->working_bytes = bytes;
    if (state->changed_bytes != state->unsealed_bytes)
        atomic_fetch_add(&state->budget->unsealed_bytes,
                         state->changed_bytes - state->unsealed_bytes);
    state->unsealed_bytes = state->changed_bytes;
}

bool state_turn_is_full(const State *state)
{
    return state->turn_bytes >= FULL_TURN_BYTES;
}

bool state_needs_seal(const State *state)
{
    StateBudget *budget = state->budget;
    size_t limit = budget->limit_bytes / UNSEALED_DIVISOR;
    size_t share = limit / atomic_load(&budget->state_count);
    return atomic_load(&budget->unsealed_bytes) > limit &&
           state->unsealed_bytes > share / PROTECTED_SHARE_DIVISOR;
}

/* The generations that LMDB lacks. Entries keep only the low bits, so once in four billion an old
 * one is taken for one of these, until the next checkpoint. */
typedef struct Unsaved {
    uint32_t first;
    uint32_t count;
} Unsaved;

static Unsaved unsaved_after(const Working *working, uint64_t generation)
{
    return (Unsaved){(uint32_t)(generation + 1), (uint32_t)(working->generation - generation)};
}

static bool is_on_disk(const StoreEntry *entry, const Unsaved *unsaved)
{
    return !entry->changed && entry->generation - unsaved->first >= unsaved->count;
}

static bool is_absent_on_disk(void *unsaved, StoreEntry *entry)
{
    return !entry_has_value(entry) && is_on_disk(entry, unsaved);
}

/* Spares an entry that was used since the last sweep, once. */
static bool is_idle_on_disk(void *unsaved, StoreEntry *entry)
{
    bool referenced = entry->referenced;
    entry->referenced = false;
    return !referenced && is_on_disk(entry, unsaved);
}

/* `generation` is the last that LMDB holds. */
static void sweep(Working *working, size_t target_bytes, TableDoomed doomed, uint64_t generation)
{
    size_t count = working->table.count;
    Unsaved unsaved = unsaved_after(working, generation);
    table_sweep(&working->table, target_bytes, doomed, &unsaved);
    if (working->table.count != count)
        working->runs.epoch++;
}

/* With no tier 3 there is nothing to hide, and so no checkpoint to wait for. */
static void purge_absent(Store *store)
{
    Working *working = &store->working;
    uint64_t generation = store->state->in_memory ? working->generation
                                                  : atomic_load(&store->checkpointed_generation);
    if (working->table.absent_count > 0)
        sweep(working, 0, is_absent_on_disk, generation);
    working->absent_after_purge = working->table.absent_count;
}

void eviction_purge_absent(State *state)
{
    for (size_t i = 0; i < state->store_count; i++)
        purge_absent(&state->stores[i]);
    eviction_report_bytes(state);
}

static void purge_absent_if_it_pays(Store *store)
{
    Working *working = &store->working;
    size_t absent_count = working->table.absent_count;
    if (absent_count < working->absent_after_purge)
        working->absent_after_purge = absent_count;
    size_t growth = absent_count - working->absent_after_purge;
    if (growth >= PURGE_LEAST_GROWTH && growth >= working->table.count / 4)
        purge_absent(store);
}

/* Tries to free `wanted_bytes`, and returns how many it did. */
static size_t evict_from(Store *store, size_t wanted_bytes)
{
    Working *working = &store->working;
    size_t before = working->table.bytes;
    uint64_t generation = atomic_load(&store->checkpointed_generation);
    bool still_pinned = generation == working->pinned_at_generation &&
                        before <= working->pinned_bytes + working->pinned_bytes / 8;
    if (still_pinned)
        return 0;

    size_t target = before > wanted_bytes ? before - wanted_bytes : 0;
    for (int round = 0; round < 2 && working->table.bytes > target; round++)
        sweep(working, target, is_idle_on_disk, generation);
    working->pinned_bytes = working->table.bytes > target ? working->table.bytes : 0;
    working->pinned_at_generation = generation;
    return before - working->table.bytes;
}

/* Each store gives in proportion to its size, and then makes up for those that could not. */
static void evict(State *state, size_t wanted_bytes)
{
    double part = (double)wanted_bytes / (double)state->working_bytes;
    size_t freed = 0;
    for (size_t i = 0; i < state->store_count && part < 1; i++) {
        Store *store = &state->stores[i];
        freed += evict_from(store, (size_t)(part * (double)store->working.table.bytes));
    }
    for (size_t i = 0; i < state->store_count && freed < wanted_bytes; i++)
        freed += evict_from(&state->stores[i], wanted_bytes - freed);
}

/* How much of the budget's excess is this State's to give back. */
static size_t excess_bytes(const State *state)
{
    StateBudget *budget = state->budget;
    size_t used = atomic_load(&budget->used_bytes);
    if (used <= budget->limit_bytes)
        return 0;
    size_t held = state->working_bytes + atomic_load(&state->committed_bytes);
    size_t share = budget->limit_bytes / atomic_load(&budget->state_count);
    size_t protected_bytes = share / PROTECTED_SHARE_DIVISOR;
    if (held <= protected_bytes)
        return 0;
    size_t over = used - budget->limit_bytes;
    return over < held - protected_bytes ? over : held - protected_bytes;
}

/* Other States may have grown since the eviction, which alone is no reason for a checkpoint. */
static bool holds_pinned_memory(const State *state)
{
    for (size_t i = 0; i < state->store_count; i++) {
        const Working *working = &state->stores[i].working;
        if (working->pinned_bytes > 0 && working->table.bytes > 0)
            return true;
    }
    return atomic_load(&state->committed_bytes) > 0 && state->working_bytes == 0;
}

/* A sweep would find little but entries that are pinned, except just after a checkpoint. */
static void trim_to_need(State *state)
{
    size_t before = state->working_bytes;
    size_t need = need_bytes(state);
    uint64_t drop_count = atomic_load(&state->drop_count);
    size_t pinned_bytes = atomic_load(&state->committed_bytes);
    bool has_grown = before > state->trimmed_bytes + state->trimmed_bytes / 4 + pinned_bytes;
    if (before > need && (drop_count != state->trimmed_at_drop || has_grown)) {
        evict(state, before - need);
        eviction_report_bytes(state);
        state->trimmed_at_drop = drop_count;
        state->trimmed_bytes = state->working_bytes;
    }
    need_follow_turn(state, state->loaded_bytes, before - state->working_bytes);
    state->loaded_bytes = 0;
}

bool state_end_turn(State *state)
{
    working_release_snapshot(state);
    bool has_replayed = state->turn_has_replayed;
    state->turn_bytes = 0;
    state->turn_has_replayed = false;
    for (size_t i = 0; i < state->store_count; i++)
        purge_absent_if_it_pays(&state->stores[i]);
    eviction_report_bytes(state);

    if (state->in_memory)
        return false;
    trim_to_need(state);
    size_t excess = excess_bytes(state);
    if (excess == 0)
        return false;
    if (state->working_bytes > 0)
        evict(state, excess + state->budget->limit_bytes / HEADROOM_DIVISOR);
    eviction_report_bytes(state);
    size_t slack = has_replayed ? state->budget->limit_bytes / REPLAY_SLACK_DIVISOR : 0;
    return excess_bytes(state) > slack && holds_pinned_memory(state);
}
