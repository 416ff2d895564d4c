#include "runtime/task/alarm.h"

/* If the coordinator takes an earlier time meanwhile, the turn that it gives comes back here. */
void alarm_set(Alarm *alarm, int64_t due_ms)
{
    int64_t earlier_ms = atomic_load(&alarm->due_ms);
    if (earlier_ms != 0 && earlier_ms <= due_ms)
        return;
    atomic_store(&alarm->due_ms, due_ms);
    doorbell_ring(alarm->coordinator);
}

bool alarm_take(Alarm *alarm, int64_t now_ms, int64_t *next_ms)
{
    int64_t due_ms = atomic_load(&alarm->due_ms);
    if (due_ms == 0)
        return false;
    /* If the task has set another meanwhile, it has also rung. */
    if (due_ms <= now_ms)
        return atomic_compare_exchange_strong(&alarm->due_ms, &due_ms, 0);
    if (due_ms < *next_ms)
        *next_ms = due_ms;
    return false;
}
