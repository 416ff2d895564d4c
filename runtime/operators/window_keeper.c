#include "runtime/operators/window_keeper.h"

#include "base/clock.h"
#include "base/saturating.h"

/* Bounds the size of one commit when a window with very many keys expires. */
enum {
    MOST_EXPIRIES_PER_SEAL = 100000
};

typedef Status (*WindowAction)(WindowKeeper *keeper, Bytes key, Bytes value, Error *err);

static int64_t stream_time_ms(const WindowKeeper *keeper)
{
    return keeper->table->base.context->time.now_ms;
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
static int64_t expiry_delay_ms(const PlanWindow *window)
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
        .close_delay_ms = close_delay_ms(window),
        .expiry_delay_ms = expiry_delay_ms(window),
        .all_closed = table->base.context->finished,
        .index = {.store = table->store},
        .expiry = {.done_end_ms = -1},
    };
    keeper->closing.done_end_ms = closed_end_ms(keeper);
    OPERATOR_UNDOABLE(table->base.context, keeper->closing);
}

void window_keeper_free(WindowKeeper *keeper)
{
    window_index_free(&keeper->index);
    store_chunk_free(&keeper->chunk);
    buffer_free(&keeper->from);
    buffer_free(&keeper->to);
}

static Window window_at(const WindowKeeper *keeper, int64_t start_ms)
{
    return (Window){start_ms, saturating_add(start_ms, keeper->window->size_ms)};
}

Window window_keeper_first(const WindowKeeper *keeper, int64_t timestamp_ms)
{
    const PlanWindow *window = keeper->window;
    int64_t reach_ms = timestamp_ms - (window->size_ms - window->advance_ms);
    return window_at(keeper, reach_ms > 0 ? reach_ms - reach_ms % window->advance_ms : 0);
}

bool window_keeper_next(const WindowKeeper *keeper, int64_t timestamp_ms, Window *window)
{
    if (timestamp_ms - window->start_ms < keeper->window->advance_ms)
        return false;
    *window = window_at(keeper, window->start_ms + keeper->window->advance_ms);
    return true;
}

Window window_keeper_session_reach(const WindowKeeper *keeper, int64_t timestamp_ms)
{
    /* As in Kafka Streams, a retained session can still grow, unless it was emitted as final. */
    const PlanWindow *window = keeper->window;
    int64_t settled_end_ms = window->emit_final ? closed_end_ms(keeper)
                                                : stream_time_ms(keeper) - keeper->expiry_delay_ms;
    Window reach = {timestamp_ms - window->size_ms, saturating_add(timestamp_ms, window->size_ms)};
    if (reach.start_ms <= settled_end_ms)
        reach.start_ms = settled_end_ms + 1;
    return reach;
}

static void expect_window(WindowSweep *sweep, Window window)
{
    if (window.end_ms < sweep->next_end_ms)
        sweep->next_end_ms = window.end_ms;
}

bool window_keeper_has_closed(const WindowKeeper *keeper, Window window)
{
    return window.end_ms <= closed_end_ms(keeper);
}

bool window_keeper_admit(WindowKeeper *keeper, Window window)
{
    if (window_keeper_has_closed(keeper, window))
        return false;
    expect_window(&keeper->closing, window);
    expect_window(&keeper->expiry, window);
    return true;
}

/* Sets `bound` to where the windows that end after `end_ms` begin. */
static Bytes first_key_after(Buffer *bound, int64_t end_ms)
{
    bound->length = 0;
    stored_window_encode(bound, (Window){INT64_MAX, end_ms});
    return buffer_bytes(bound);
}

static bool note_next_end(void *context, Bytes key, Bytes value)
{
    (void)value;
    WindowSweep *sweep = context;
    Window window;
    if (stored_window_decode(&key, &window))
        sweep->next_end_ms = window.end_ms;
    return false;
}

Status window_keeper_next_close(WindowKeeper *keeper, int64_t *close_ms, Error *err)
{
    WindowSweep open = {.next_end_ms = CLOCK_NEVER};
    StoreRange range = {.from = first_key_after(&keeper->from, closed_end_ms(keeper))};
    TRY(store_scan(keeper->table->store, range, note_next_end, &open, err));
    *close_ms = saturating_add(open.next_end_ms, keeper->close_delay_ms);
    return STATUS_OK;
}

/* Applies `action` to the windows that end by `end_ms`. Once it has done about `most` it stops, and
 * leaves the sweep as it was. */
static Status sweep_until(WindowKeeper *keeper, WindowSweep *sweep, int64_t end_ms,
                          WindowAction action, size_t most, Error *err)
{
    if (end_ms < sweep->next_end_ms || end_ms <= sweep->done_end_ms)
        return STATUS_OK;
    Store *store = keeper->table->store;
    StoreChunk *chunk = &keeper->chunk;
    StoreRange range = {first_key_after(&keeper->from, sweep->done_end_ms),
                        first_key_after(&keeper->to, end_ms)};
    for (size_t done = 0; done < most; done += chunk->rows.count) {
        store_chunk_clear(chunk);
        TRY(store_scan(store, range, store_chunk_add, chunk, err));
        for (size_t i = 0; i < chunk->rows.count; i++)
            TRY(action(keeper, chunk->rows.items[i].key, chunk->rows.items[i].value, err));
        if (!store_chunk_full(chunk)) {
            *sweep = (WindowSweep){.done_end_ms = end_ms, .next_end_ms = INT64_MAX};
            return store_scan(store, (StoreRange){.from = range.to}, note_next_end, sweep, err);
        }
        store_chunk_resume_key(chunk, &keeper->from);
        range.from = buffer_bytes(&keeper->from);
    }
    return STATUS_OK;
}

static Status emit_window(WindowKeeper *keeper, Bytes key, Bytes value, Error *err)
{
    return stored_table_emit(keeper->table, key, value, err);
}

Status window_keeper_emit_closed(WindowKeeper *keeper, Error *err)
{
    if (!keeper->window->emit_final)
        return STATUS_OK;
    return sweep_until(keeper, &keeper->closing, closed_end_ms(keeper), emit_window, SIZE_MAX, err);
}

Status window_keeper_close_all(WindowKeeper *keeper, Error *err)
{
    keeper->all_closed = true;
    return window_keeper_emit_closed(keeper, err);
}

static Status delete_window(WindowKeeper *keeper, Bytes key, Bytes value, Error *err)
{
    if (keeper->table->expire_extras != NULL)
        TRY(keeper->table->expire_extras(keeper->table, key, value, &keeper->extras_allowance,
                                         err));
    if (keeper->extras_allowance == 0)
        return STATUS_OK;
    if (keeper->window->kind == WINDOW_SESSION || keeper->window->kind == WINDOW_SLIDING)
        TRY(window_index_remove(&keeper->index, key, err));
    StoreEntry *entry;
    TRY(store_find(keeper->table->store, key, &entry, err));
    store_write(keeper->table->store, entry, BYTES_ABSENT);
    return STATUS_OK;
}

Status window_keeper_expire(WindowKeeper *keeper, Seal *seal, Error *err)
{
    WindowSweep *sweep = &keeper->expiry;
    WindowSweep before = *sweep;
    keeper->extras_allowance = MOST_EXPIRIES_PER_SEAL;
    TRY(sweep_until(keeper, sweep, seal->committed_time_ms - keeper->expiry_delay_ms, delete_window,
                    MOST_EXPIRIES_PER_SEAL, err));
    if (keeper->extras_allowance == 0)
        *sweep = before;
    int64_t end_ms = stream_time_ms(keeper) - keeper->expiry_delay_ms;
    if (sweep->next_end_ms <= end_ms && sweep->done_end_ms < end_ms)
        seal->next_ms = seal->now_ms;
    return STATUS_OK;
}
