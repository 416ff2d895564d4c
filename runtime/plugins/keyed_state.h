/* keyed_state.h: a processor's entries and timers, all in one store, as one key of its stream sees
 * them. docs/storage.md gives the layout. The writes of a call can be taken back, whether or not
 * the task is guarded.
 *
 * A function that fails leaves the cause in `failure`, since it is called from inside a plug-in.
 * Ownership: it borrows the store. What it hands out lasts until the next keyed_state_begin.
 * Threading: the task's worker. */
#pragma once

#include "storage/state/store.h"

typedef enum TimerClock {
    TIMER_STREAM_TIME,
    TIMER_WALL_CLOCK,
    TIMER_CLOCK_COUNT,
} TimerClock;

typedef struct Timer {
    int64_t time_ms;
    Bytes owner; /* Absent if there is no timer. */
} Timer;

typedef struct KeyedWrite {
    StoreEntry *entry;
    Bytes old_value;
} KeyedWrite;

/* A run of firing all the timers of one clock that are due. */
typedef struct TimerSweep {
    TimerClock clock;
    int64_t due_ms; /* Negative between sweeps. */
    size_t added_count;
} TimerSweep;

typedef struct KeyedState {
    Store *store;
    /* No timer of the clock is earlier. It may be too low, and starts at 0. */
    int64_t earliest_ms[TIMER_CLOCK_COUNT];
    TimerSweep sweep;
    bool has_failed;
    Error failure;

    Arena arena; /* Of the call. */
    Bytes owner; /* The stream's key, encoded. */
    VECTOR(KeyedWrite) writes;
    Buffer entry_key;
    Buffer range_end;
    Buffer timer_owner;
} KeyedState;

KeyedState keyed_state_new(Store *store);
void keyed_state_free(KeyedState *state);

/* Starts a call on behalf of `owner`, which is borrowed, and ends the one before it. */
void keyed_state_begin(KeyedState *state, Bytes owner);
void keyed_state_roll_back(KeyedState *state);

/* An absent value stands for none, here and in keyed_state_write. */
Status keyed_state_get(KeyedState *state, Bytes key, Bytes *value);
Status keyed_state_write(KeyedState *state, Bytes key, Bytes value);

/* Leaves *key and *value alone if there is no such entry. */
Status keyed_state_seek(KeyedState *state, Bytes from, bool inclusive, Bytes *key, Bytes *value);

/* False once a sweep has been given so many further timers that it might never end. */
bool keyed_state_admits_timer(KeyedState *state, TimerClock clock, int64_t time_ms);
Status keyed_state_write_timer(KeyedState *state, TimerClock clock, int64_t time_ms, bool is_set);

/* Between calls: removes the earliest timer of any owner, if it is due by `due_ms`. Its owner is
 * borrowed until the next one is taken. */
Status keyed_state_take_timer(KeyedState *state, TimerClock clock, int64_t due_ms, Timer *timer);
