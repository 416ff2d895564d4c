#include "runtime/step_clocks.h"

static StepClock *clock_at(StepClocks *clocks, size_t index, Arena *arena)
{
    while (clocks->all.count <= index) {
        StepClock *clock = ARENA_NEW(arena, StepClock);
        clock->time = (StreamTime){STREAM_TIME_NONE, STREAM_TIME_NONE, clocks->limit_ms};
        clock->committed_ms = STREAM_TIME_NONE;
        VECTOR_PUSH_IN(arena, &clocks->all, clock);
    }
    return clocks->all.items[index];
}

void step_clocks_recover(StepClocks *clocks, size_t index, StepTime saved, Arena *arena)
{
    StepClock *clock = clock_at(clocks, index, arena);
    if (saved.now_ms > clock->time.now_ms)
        clock->time.now_ms = saved.now_ms;
    if (saved.highest_ms > clock->time.highest_ms)
        clock->time.highest_ms = saved.highest_ms;
    clock->committed_ms = clock->time.now_ms;
}

StepClock *step_clocks_take(StepClocks *clocks, const PlanNode *step, Arena *arena)
{
    StepClock *clock = clock_at(clocks, clocks->taken_count++, arena);
    clock->step = step;
    return clock;
}

StepClock *step_clocks_find(const StepClocks *clocks, const PlanNode *step)
{
    for (size_t i = 0; i < clocks->all.count; i++) {
        if (clocks->all.items[i]->step == step)
            return clocks->all.items[i];
    }
    return NULL;
}

const StepTime *step_clocks_seal(StepClocks *clocks, Arena *arena)
{
    StepTime *times = ARENA_ARRAY(arena, StepTime, clocks->all.count);
    for (size_t i = 0; i < clocks->all.count; i++) {
        StepClock *clock = clocks->all.items[i];
        clock->committed_ms = clock->time.now_ms;
        times[i] = (StepTime){clock->time.now_ms, clock->time.highest_ms};
    }
    return times;
}
