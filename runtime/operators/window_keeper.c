#include "runtime/operators/window_keeper.h"

#include "base/saturating.h"

static int64_t stream_time_ms(const WindowKeeper *keeper)
{
    return keeper->clock->time.now_ms;
}

/* Windows that end by this time are closed. */
static int64_t closed_end_ms(const WindowKeeper *keeper)
{
    return keeper->all_closed ? INT64_MAX - 1 : stream_time_ms(keeper) - keeper->close_delay_ms;
}

/* Sessions and sliding windows include their ends, and a session stays open for a gap after that.
 */
static int64_t close_delay_ms(const PlanWindow *window)
{
    if (window->kind == WINDOW_SESSION)
        return window->size_ms + window->grace_ms + 1;
    return window->grace_ms + (window->kind == WINDOW_SLIDING);
}

/* A sliding window is needed until the right window of its last row has closed, which starts one
 * past its end and includes its own. */
int64_t window_expiry_delay_ms(const PlanWindow *window)
{
    if (window->kind == WINDOW_SESSION)
        return window->retention_ms + 1;
    return window->retention_ms - window->size_ms + (window->kind == WINDOW_SLIDING ? 2 : 0);
}

void window_keeper_init(WindowKeeper *keeper, StoredTable *table, const PlanWindow *window)
{
    *keeper = (WindowKeeper){
        .table = table,
        .window = window,
        .clock = operator_take_clock(&table->base),
        .close_delay_ms = close_delay_ms(window),
        .expiry_delay_ms = window_expiry_delay_ms(window),
        .all_closed = table->base.context->finished,
        .index = {.store = table->store},
        .expiry = TIME_SWEEP_START,
        .sweeper = {.store = table->store},
    };
    keeper->closing.done_ms = closed_end_ms(keeper);
    OPERATOR_UNDOABLE(table->base.context, keeper->closing);
}

void window_keeper_free(WindowKeeper *keeper)
{
    window_index_free(&keeper->index);
    sweeper_free(&keeper->sweeper);
}

static Window window_at(const PlanWindow *window, int64_t start_ms)
{
    return (Window){start_ms, saturating_add(start_ms, window->size_ms)};
}

Window window_first(const PlanWindow *window, int64_t timestamp_ms)
{
    int64_t reach_ms = timestamp_ms - (window->size_ms - window->advance_ms);
    return window_at(window, reach_ms > 0 ? reach_ms - reach_ms % window->advance_ms : 0);
}

bool window_keeper_next(const WindowKeeper *keeper, int64_t timestamp_ms, Window *window)
{
    if (timestamp_ms - window->start_ms < keeper->window->advance_ms)
        return false;
    *window = window_at(keeper->window, window->start_ms + keeper->window->advance_ms);
    return true;
}

Window window_keeper_session_reach(const WindowKeeper *keeper, Window span)
{
    /* As in Kafka Streams, a retained session can still grow, unless it was emitted as final. */
    const PlanWindow *window = keeper->window;
    int64_t settled_end_ms = window->emit_final ? closed_end_ms(keeper)
                                                : stream_time_ms(keeper) - keeper->expiry_delay_ms;
    Window reach = {span.start_ms - window->size_ms, saturating_add(span.end_ms, window->size_ms)};
    if (reach.start_ms <= settled_end_ms)
        reach.start_ms = settled_end_ms + 1;
    return reach;
}

bool window_keeper_has_closed(const WindowKeeper *keeper, Window window)
{
    return window.end_ms <= closed_end_ms(keeper);
}

bool window_keeper_admit(WindowKeeper *keeper, Window window)
{
    if (window_keeper_has_closed(keeper, window))
        return false;
    sweep_expect(&keeper->closing, window.end_ms);
    sweep_expect(&keeper->expiry, window.end_ms);
    return true;
}

Status window_keeper_next_close(WindowKeeper *keeper, int64_t *close_ms, Error *err)
{
    int64_t end_ms;
    TRY(sweeper_find_next(&keeper->sweeper, closed_end_ms(keeper), &end_ms, err));
    *close_ms = saturating_add(end_ms, keeper->close_delay_ms);
    return STATUS_OK;
}

static Status emit_window(void *table, Bytes key, Bytes value, Error *err)
{
    return stored_table_emit(table, key, value, err);
}

Status window_keeper_emit_closed(WindowKeeper *keeper, Error *err)
{
    if (!keeper->window->emit_final)
        return STATUS_OK;
    SweepJob job = {
        .until_ms = closed_end_ms(keeper), .visit = emit_window, .context = keeper->table};
    return sweeper_run(&keeper->sweeper, &keeper->closing, &job, err);
}

Status window_keeper_close_all(WindowKeeper *keeper, Error *err)
{
    keeper->all_closed = true;
    return window_keeper_emit_closed(keeper, err);
}

static Status delete_window(void *context, Bytes key, Bytes value, Error *err)
{
    WindowKeeper *keeper = context;
    if (keeper->table->expire_extras != NULL)
        TRY(keeper->table->expire_extras(keeper->table, key, value, &keeper->extras_allowance,
                                         err));
    if (keeper->extras_allowance == 0)
        return STATUS_OK;
    if (keeper->window->kind == WINDOW_SESSION || keeper->window->kind == WINDOW_SLIDING)
        TRY(window_index_remove(&keeper->index, key, err));
    return sweeper_delete(&keeper->sweeper, key, err);
}

Status window_keeper_expire(WindowKeeper *keeper, Seal *seal, Error *err)
{
    SweepJob job = {
        .until_ms = keeper->clock->committed_ms - keeper->expiry_delay_ms,
        .visit = delete_window,
        .context = keeper,
        .deletes = true,
        .most_keys = SWEEP_MOST_EXPIRIES,
    };
    TimeSweep before = keeper->expiry;
    keeper->extras_allowance = SWEEP_MOST_EXPIRIES;
    TRY(sweeper_run(&keeper->sweeper, &keeper->expiry, &job, err));
    if (keeper->extras_allowance == 0)
        keeper->expiry = before;
    if (sweep_is_due(&keeper->expiry, stream_time_ms(keeper) - keeper->expiry_delay_ms))
        seal->next_ms = seal->now_ms;
    return STATUS_OK;
}
