#include "runtime/operators/idle_watch.h"

#include "base/clock.h"
#include "base/saturating.h"

IdleWatch idle_watch_new(void)
{
    return (IdleWatch){.quiet_since_ms = clock_wall_ms()};
}

static void seal_again_in(Seal *seal, int64_t delay_ms)
{
    int64_t due_ms = saturating_add(seal->now_ms, delay_ms);
    if (due_ms < seal->next_ms)
        seal->next_ms = due_ms;
}

/* A task that is cut off from the log hears nothing either. So it first makes a commit, and takes
 * the silence for real only if that does not stall. */
static Status close_due_windows(IdleWatch *watch, WindowKeeper *windows, bool has_probed,
                                int64_t wall_ms, Seal *seal, Error *err)
{
    OperatorContext *context = windows->table->base.context;
    for (;;) {
        int64_t close_ms;
        TRY(window_keeper_next_close(windows, &close_ms, err));
        /* A row, or a sender's next mark, leads to another seal. */
        if (close_ms == CLOCK_NEVER || close_ms > context->time.limit_ms)
            return STATUS_OK;
        if (close_ms > wall_ms || !has_probed) {
            watch->has_probed = close_ms <= wall_ms;
            seal_again_in(seal, watch->has_probed ? 0 : close_ms - wall_ms);
            return STATUS_OK;
        }
        stream_time_observe(&windows->clock->time, close_ms);
        stream_time_settle(&windows->clock->time);
        TRY(operators_advance(context, err));
        arena_reset(&context->scratch);
    }
}

Status idle_watch_seal(IdleWatch *watch, WindowKeeper *windows, Seal *seal, Error *err)
{
    int64_t wall_ms = clock_wall_ms();
    bool has_probed = watch->has_probed;
    if (watch->heard_row || seal->paused || seal->stalled)
        watch->quiet_since_ms = wall_ms;
    watch->heard_row = false;
    watch->has_probed = false;

    int64_t idle_at_ms = watch->quiet_since_ms + windows->window->idle_timeout_ms;
    if (wall_ms < idle_at_ms) {
        seal_again_in(seal, idle_at_ms - wall_ms);
        return STATUS_OK;
    }
    /* Catching up leads to another seal. */
    return seal->behind ? STATUS_OK
                        : close_due_windows(watch, windows, has_probed, wall_ms, seal, err);
}
