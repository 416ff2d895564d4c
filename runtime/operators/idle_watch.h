/* idle_watch.h: a window's IDLE TIMEOUT. Once a task has no backlog and its windows have had no row
 * for that long, they close as the wall clock passes them.
 *
 * Stream time goes no further than the open windows need, so rows for later ones are not made late.
 * It is committed as always; the silence is not, and starts over with the task. */
#pragma once

#include "runtime/operators/window_keeper.h"

typedef struct IdleWatch {
    bool heard_row;         /* Since the last seal. The operator sets it. */
    int64_t quiet_since_ms; /* On the wall clock. */
    bool has_probed;        /* The last seal found a window due, and was committed first. */
} IdleWatch;

IdleWatch idle_watch_new(void);

/* Closes the windows that are due, and asks for a seal when the next will be. */
Status idle_watch_seal(IdleWatch *watch, WindowKeeper *windows, Seal *seal, Error *err);
