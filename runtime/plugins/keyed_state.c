#include "runtime/plugins/keyed_state.h"

#include "base/wire.h"

enum {
    MOST_ADDED_TIMERS_PER_SWEEP = 100000,
    /* A key starts with one of these. The operator's clock has another letter. */
    KEYED_ENTRY = 'e',
    STREAM_TIME_TIMER = 's',
    WALL_CLOCK_TIMER = 'w',
};

KeyedState keyed_state_new(Store *store)
{
    return (KeyedState){.store = store, .sweep.due_ms = -1};
}

void keyed_state_free(KeyedState *state)
{
    arena_free(&state->arena);
    VECTOR_FREE(&state->writes);
    buffer_free(&state->entry_key);
    buffer_free(&state->range_end);
    buffer_free(&state->timer_owner);
}

void keyed_state_begin(KeyedState *state, Bytes owner)
{
    arena_reset(&state->arena);
    state->writes.count = 0;
    state->owner = owner;
}

void keyed_state_roll_back(KeyedState *state)
{
    while (state->writes.count > 0) {
        KeyedWrite write = state->writes.items[--state->writes.count];
        store_write(state->store, write.entry, write.old_value);
    }
}

static Status note_outcome(KeyedState *state, Status status)
{
    state->has_failed |= status != STATUS_OK;
    return status;
}

static Status find(KeyedState *state, StoreEntry **entry)
{
    return note_outcome(
        state, store_find(state->store, buffer_bytes(&state->entry_key), entry, &state->failure));
}

static Status write_entry(KeyedState *state, Bytes value)
{
    StoreEntry *entry;
    TRY(find(state, &entry));
    Bytes old_value = store_entry_value(entry);
    if (old_value.data == NULL && value.data == NULL)
        return STATUS_OK;
    VECTOR_PUSH(&state->writes, (KeyedWrite){entry, arena_copy_bytes(&state->arena, old_value)});
    store_write(state->store, entry, value);
    return STATUS_OK;
}

/* Entries */

/* No owner is a prefix of another, so each one's entries lie together. */
static void name_entry(KeyedState *state, Bytes key)
{
    state->entry_key.length = 0;
    buffer_append_byte(&state->entry_key, KEYED_ENTRY);
    buffer_append_bytes(&state->entry_key, state->owner);
    buffer_append_bytes(&state->entry_key, key);
}

Status keyed_state_get(KeyedState *state, Bytes key, Bytes *value)
{
    name_entry(state, key);
    StoreEntry *entry;
    TRY(find(state, &entry));
    *value = arena_copy_bytes(&state->arena, store_entry_value(entry));
    return STATUS_OK;
}

Status keyed_state_write(KeyedState *state, Bytes key, Bytes value)
{
    name_entry(state, key);
    return write_entry(state, value);
}

static Status visit_first(KeyedState *state, size_t prefix_length, StoreVisitor visit,
                          void *context)
{
    Bytes prefix = {state->entry_key.data, prefix_length};
    StoreRange range = {buffer_bytes(&state->entry_key),
                        store_key_after_prefix(prefix, &state->range_end)};
    return note_outcome(state, store_scan(state->store, range, visit, context, &state->failure));
}

typedef struct Seek {
    KeyedState *state;
    Bytes *key;
    Bytes *value;
} Seek;

static bool copy_entry(void *context, Bytes key, Bytes value)
{
    const Seek *seek = context;
    KeyedState *state = seek->state;
    *seek->key = arena_copy_bytes(&state->arena, bytes_after(key, 1 + state->owner.length));
    *seek->value = arena_copy_bytes(&state->arena, value);
    return false;
}

Status keyed_state_seek(KeyedState *state, Bytes from, bool inclusive, Bytes *key, Bytes *value)
{
    name_entry(state, from);
    if (!inclusive)
        buffer_append_byte(&state->entry_key, 0);
    return visit_first(state, 1 + state->owner.length, copy_entry, &(Seek){state, key, value});
}

/* Timers */

static void name_timer(KeyedState *state, TimerClock clock, int64_t time_ms, Bytes owner)
{
    state->entry_key.length = 0;
    buffer_append_byte(&state->entry_key,
                       clock == TIMER_WALL_CLOCK ? WALL_CLOCK_TIMER : STREAM_TIME_TIMER);
    wire_put_u64(&state->entry_key, (uint64_t)time_ms);
    buffer_append_bytes(&state->entry_key, owner);
}

bool keyed_state_admits_timer(KeyedState *state, TimerClock clock, int64_t time_ms)
{
    TimerSweep *sweep = &state->sweep;
    return clock != sweep->clock || time_ms > sweep->due_ms ||
           ++sweep->added_count <= MOST_ADDED_TIMERS_PER_SWEEP;
}

Status keyed_state_write_timer(KeyedState *state, TimerClock clock, int64_t time_ms, bool is_set)
{
    if (is_set && time_ms < state->earliest_ms[clock])
        state->earliest_ms[clock] = time_ms;
    name_timer(state, clock, time_ms, state->owner);
    return write_entry(state, is_set ? bytes_of("") : BYTES_ABSENT);
}

typedef struct TimerSearch {
    KeyedState *state;
    Timer found;
} TimerSearch;

static bool copy_timer(void *context, Bytes key, Bytes value)
{
    (void)value;
    TimerSearch *search = context;
    Bytes rest = bytes_after(key, 1);
    uint64_t time_ms;
    if (!wire_get_u64(&rest, &time_ms))
        return true;
    Buffer *owner = &search->state->timer_owner;
    owner->length = 0;
    buffer_append_bytes(owner, rest);
    search->found = (Timer){(int64_t)time_ms, buffer_bytes(owner)};
    return false;
}

Status keyed_state_take_timer(KeyedState *state, TimerClock clock, int64_t due_ms, Timer *timer)
{
    *timer = (Timer){0};
    if (state->earliest_ms[clock] > due_ms)
        return STATUS_OK;
    TimerSearch search = {state, {.time_ms = INT64_MAX}};
    name_timer(state, clock, state->earliest_ms[clock], BYTES_ABSENT);
    TRY(visit_first(state, 1, copy_timer, &search));
    state->earliest_ms[clock] = search.found.time_ms;
    if (search.found.owner.data == NULL || search.found.time_ms > due_ms)
        return STATUS_OK;
    name_timer(state, clock, search.found.time_ms, search.found.owner);
    StoreEntry *entry;
    TRY(find(state, &entry));
    store_write(state->store, entry, BYTES_ABSENT);
    *timer = search.found;
    return STATUS_OK;
}
