/* gathering.h: when a task with a backlog sends its output.
 *
 * A request costs as much as dozens of records, and Kafka's client sends one for each partition
 * that has had any in the last few milliseconds. So such tasks keep their output for a while, and
 * all send it at the same ticks of the clock.
 *
 * A zeroed Gathering is ready. Threading: the task's worker. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Gathering {
    int64_t due_ms; /* The next tick, by the monotonic clock; 0 while there is no backlog. */
} Gathering;

/* At the end of a turn: whether the output may wait. That of the turn which finds the backlog may
 * not, since it can have a mark that says so. */
bool gathering_goes_on(Gathering *gathering, bool has_backlog, int64_t now_ms);
