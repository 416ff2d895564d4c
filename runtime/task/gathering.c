#include "runtime/task/gathering.h"

#include "base/clock.h"

enum {
    TICK_MS = 50
};

bool gathering_goes_on(Gathering *gathering, bool has_backlog)
{
    int64_t due_ms = has_backlog ? (clock_monotonic_ms() / TICK_MS + 1) * TICK_MS : 0;
    return atomic_exchange(&gathering->due_ms, due_ms) == due_ms && has_backlog;
}

void gathering_set_alarm(Gathering *gathering)
{
    if (!atomic_exchange(&gathering->has_alarm, true))
        doorbell_ring(gathering->coordinator);
}

bool gathering_take_alarm(Gathering *gathering, int64_t now_ms, int64_t *next_ms)
{
    if (!atomic_load(&gathering->has_alarm))
        return false;
    int64_t due_ms = atomic_load(&gathering->due_ms);
    if (now_ms >= due_ms)
        return atomic_exchange(&gathering->has_alarm, false);
    if (due_ms < *next_ms)
        *next_ms = due_ms;
    return false;
}
