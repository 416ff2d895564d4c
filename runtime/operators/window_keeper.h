/* window_keeper.h: the life of the windows in a stored table: which ones a row belongs to,
 * when they close, and when they are deleted.
 *
 * Ownership: it borrows the table and the plan's window. */
#pragma once

#include "runtime/operators/time_sweep.h"
#include "runtime/operators/window_index.h"

typedef struct WindowKeeper {
    StoredTable *table;
    const PlanWindow *window;
    StepClock *clock;
    /* How far stream time must pass a window's end for it to close, and to expire. */
    int64_t close_delay_ms;
    int64_t expiry_delay_ms;
    WindowIndex index; /* Of sessions and sliding windows. */
    TimeSweep closing; /* These go by the windows' ends. */
    TimeSweep expiry;
    size_t extras_allowance; /* How many more entries beside the windows this seal may delete. */
    Sweeper sweeper;
    bool all_closed;
} WindowKeeper;

/* How far stream time must pass a window's end for it to expire. */
int64_t window_expiry_delay_ms(const PlanWindow *window);

/* The context's clocks must be recovered by now: what they have closed stays closed. */
void window_keeper_init(WindowKeeper *keeper, StoredTable *table, const PlanWindow *window);
void window_keeper_free(WindowKeeper *keeper);

/* The earliest window that holds the timestamp. Later ones follow at the window's advance. */
Window window_first(const PlanWindow *window, int64_t timestamp_ms);

/* Moves to the next window that holds the timestamp, or returns false. */
bool window_keeper_next(const WindowKeeper *keeper, int64_t timestamp_ms, Window *window);

/* The stretch of time in which a session must have a point for rows in `span` to join it. */
Window window_keeper_session_reach(const WindowKeeper *keeper, Window span);

bool window_keeper_has_closed(const WindowKeeper *keeper, Window window);

/* The stream time that closes the earliest of the open windows, or CLOCK_NEVER if there is none. */
Status window_keeper_next_close(WindowKeeper *keeper, int64_t *close_ms, Error *err);

/* False if the window has closed. Otherwise the keeper expects to find it in the store. */
bool window_keeper_admit(WindowKeeper *keeper, Window window);

/* With EMIT FINAL, emits the windows that stream time has closed since the last call. */
Status window_keeper_emit_closed(WindowKeeper *keeper, Error *err);

/* At the end of a batch. Stream time stays where it is, so that no window expires by this. */
Status window_keeper_close_all(WindowKeeper *keeper, Error *err);

/* Deletes windows that are past their retention, and asks for another seal if any remain. */
Status window_keeper_expire(WindowKeeper *keeper, Seal *seal, Error *err);
