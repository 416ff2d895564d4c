/* step_clocks.h: the stream times of one task's windows, DISTINCT ONs and repartitions.
 *
 * Each such step goes by the rows that reach it, as it would in a query of its own. With one time
 * for all, a branch that runs ahead would make another's rows late, and so would a window its own
 * final results. The times are committed with the offsets, in the order in which the steps are
 * made.
 *
 * Ownership: everything lives in the arena that is handed in.
 * Threading: that of the task's operators. */
#pragma once

#include "base/vector.h"
#include "planner/plan.h"
#include "runtime/stream_time.h"

typedef struct StepClock {
    const PlanNode *step;
    StreamTime time;
    /* As of the last commit. Expire state by this: at least once, a changelog can be a commit ahead
     * of the offsets, and a replay must not find open what the store has deleted. */
    int64_t committed_ms;
} StepClock;

typedef struct StepClocks {
    VECTOR(StepClock *) all;
    size_t taken_count;
    int64_t limit_ms; /* How far the task's senders let any time go. */
} StepClocks;

/* Moves a clock up to a time that was committed for it. Comes before the steps are made. */
void step_clocks_recover(StepClocks *clocks, size_t index, StepTime saved, Arena *arena);

/* The clock of the next step that keeps time. */
StepClock *step_clocks_take(StepClocks *clocks, const PlanNode *step, Arena *arena);

/* NULL if the step has none in this task. */
StepClock *step_clocks_find(const StepClocks *clocks, const PlanNode *step);

/* Returns whether that let any of them move on. */
static inline bool step_clocks_set_limit(StepClocks *clocks, int64_t limit_ms)
{
    bool moved = false;
    clocks->limit_ms = limit_ms;
    for (size_t i = 0; i < clocks->all.count; i++) {
        StreamTime *time = &clocks->all.items[i]->time;
        int64_t before_ms = time->now_ms;
        stream_time_set_limit(time, limit_ms);
        moved |= time->now_ms != before_ms;
    }
    return moved;
}

/* Takes the present times for committed, and returns one for each clock. */
const StepTime *step_clocks_seal(StepClocks *clocks, Arena *arena);
