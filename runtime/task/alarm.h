/* alarm.h: gets a task a turn at a given time, though it has no input. Its coordinator wakes it.
 *
 * Only the earliest time is kept, so each turn sets those that it still waits for.
 *
 * Start with {.coordinator}, which is borrowed. Times are monotonic. */
#pragma once

#include <stdatomic.h>

#include "base/thread.h"

typedef struct Alarm {
    Doorbell *coordinator;
    _Atomic int64_t due_ms; /* 0 while it is not set. */
} Alarm;

/* The task's worker. */
void alarm_set(Alarm *alarm, int64_t due_ms);

/* The coordinator. True, once, when the task is to be woken. Until then it lowers *next_ms. */
bool alarm_take(Alarm *alarm, int64_t now_ms, int64_t *next_ms);
