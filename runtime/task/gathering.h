/* gathering.h: when a task with a backlog sends its output.
 *
 * A request costs as much as dozens of records, and Kafka's client sends one for each partition
 * that has had any in the last few milliseconds. So such tasks keep their output for a while, and
 * all send it at the same ticks of the clock.
 *
 * Start with {.coordinator}. Threading: the task's worker, but the alarm is the coordinator's. */
#pragma once

#include <stdatomic.h>

#include "base/thread.h"

typedef struct Gathering {
    Doorbell *coordinator;
    _Atomic int64_t due_ms; /* Monotonic; 0 while there is no backlog. */
    atomic_bool has_alarm;
} Gathering;

/* At the end of a turn: whether the output may wait. That of the turn which finds the backlog may
 * not, since it can have a mark that says so. */
bool gathering_goes_on(Gathering *gathering, bool has_backlog);

/* Output has been left waiting, so the task needs a turn at the next tick even with no input. */
void gathering_set_alarm(Gathering *gathering);

/* Whether to wake the task now. Otherwise it may lower *next_ms. */
bool gathering_take_alarm(Gathering *gathering, int64_t now_ms, int64_t *next_ms);
