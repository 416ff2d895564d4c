/* sliding_aggregate.c: GROUP BY in sliding windows, which include both bounds. A row at t has a
 * left window that ends at t and, once that holds a row, a right window that starts at t + 1.
 *
 * No rows are kept. Neighbouring windows differ by the rows of one instant, so a new window starts
 * as a copy of a neighbour. Kafka Streams does the same, and so the two agree even on a row that
 * has missed some of its windows, and on the order of the updates. docs/compatibility.md has the
 * one exception. */
#include "base/saturating.h"
#include "runtime/operators/aggregate.h"

/* A window as it was before the row in hand. */
typedef struct Neighbour {
    Bytes key;
    Bytes stored; /* Absent if there is no such window. */
    int64_t latest_ms;
} Neighbour;

/* One row's way through its key's windows. */
typedef struct Slide {
    Aggregate *aggregate;
    const Row *row;
    int64_t size_ms;
    int64_t left_start_ms;
    bool has_right;
    bool is_late;
    Neighbour before; /* The last window that starts no later than the left one. */
    bool before_is_left;
    Neighbour after;  /* The last that holds the row's time and starts later than that. */
    Bytes right_seed; /* Absent unless the right window is to be created. */
} Slide;

static Window window_from(const Slide *slide, int64_t start_ms)
{
    return (Window){start_ms, saturating_add(start_ms, slide->size_ms)};
}

/* At least once, a crash can leave the index a commit ahead of the windows, or behind them. So a
 * window that it lists may be absent, and one that it lacks may be there. */
static Status read_neighbour(Slide *slide, Window window, Neighbour *neighbour, Error *err)
{
    StoredTable *table = &slide->aggregate->table;
    StoreEntry *entry;
    TRY(stored_table_find(table, slide->row->columns, window, &entry, err));
    neighbour->key = store_entry_key(entry);
    neighbour->stored = arena_copy_bytes(&table->base.context->scratch, store_entry_value(entry));
    if (neighbour->stored.data == NULL)
        return STATUS_OK;
    return stored_table_timestamp(table, neighbour->stored, &neighbour->latest_ms, err);
}

static bool admit(Slide *slide, Window window)
{
    bool is_open = window_keeper_admit(&slide->aggregate->windows, window);
    slide->is_late |= !is_open;
    return is_open;
}

/* The window starts from `seed`, or empty if that is absent, and takes the row if it covers it. */
static Status create_window(Slide *slide, int64_t start_ms, Bytes seed, Error *err)
{
    Aggregate *aggregate = slide->aggregate;
    StoredTable *table = &aggregate->table;
    Window window = window_from(slide, start_ms);
    if (!admit(slide, window))
        return STATUS_OK;
    StoreEntry *entry;
    TRY(stored_table_find(table, slide->row->columns, window, &entry, err));
    TRY(window_index_add(&aggregate->windows.index, store_entry_key(entry), err));
    if (store_entry_value(entry).data != NULL)
        seed = store_entry_value(entry);

    int64_t row_ms = slide->row->timestamp_ms;
    int64_t latest_ms = row_ms;
    if (seed.data == NULL)
        aggregate_start(aggregate);
    else
        TRY(stored_table_decode(table, seed, &latest_ms, aggregate->state, err));
    distinct_sets_adopt(&aggregate->distinct, aggregate->state, window.end_ms);
    if (start_ms <= row_ms) {
        aggregate_add(aggregate, slide->row);
        TRY(aggregate_change_sets(aggregate, entry, 1, err));
    }
    return stored_table_write(table, entry, latest_ms > row_ms ? latest_ms : row_ms,
                              aggregate->state, err);
}

static Status update_window(Slide *slide, Window window, Error *err)
{
    if (!admit(slide, window))
        return STATUS_OK;
    return aggregate_add_to_group(slide->aggregate, slide->row, window, err);
}

static bool is_between(const Slide *slide, Window window)
{
    return window.start_ms > slide->left_start_ms && window.start_ms <= slide->row->timestamp_ms;
}

static Status find_neighbours(Slide *slide, Error *err)
{
    const WindowIndex *index = &slide->aggregate->windows.index;
    for (size_t i = index->found.count; i-- > 0 && slide->before.stored.data == NULL;) {
        Window window = index->found.items[i];
        if (window.start_ms > slide->row->timestamp_ms) {
            slide->has_right = true;
        } else if (window.start_ms <= slide->left_start_ms) {
            TRY(read_neighbour(slide, window, &slide->before, err));
            slide->before_is_left =
                slide->before.stored.data != NULL && window.start_ms == slide->left_start_ms;
        } else if (slide->after.stored.data == NULL) {
            TRY(read_neighbour(slide, window, &slide->after, err));
        }
    }
    return STATUS_OK;
}

/* Adds the row to the windows that start between its left one and its right one. */
static Status update_between(Slide *slide, bool latest_first, Error *err)
{
    const WindowIndex *index = &slide->aggregate->windows.index;
    for (size_t i = 0; i < index->found.count; i++) {
        Window window = index->found.items[latest_first ? index->found.count - 1 - i : i];
        if (is_between(slide, window))
            TRY(update_window(slide, window, err));
    }
    return STATUS_OK;
}

static bool has_window(const Slide *slide, int64_t start_ms)
{
    const WindowIndex *index = &slide->aggregate->windows.index;
    for (size_t i = 0; i < index->found.count; i++) {
        if (index->found.items[i].start_ms == start_ms)
            return true;
    }
    return false;
}

/* Whether an earlier row lies in the left window. The latest such is then `before.latest_ms`. */
static bool follows_closely(const Slide *slide)
{
    const Neighbour *before = &slide->before;
    return before->stored.data != NULL && before->latest_ms >= slide->left_start_ms &&
           before->latest_ms < slide->row->timestamp_ms;
}

/* The row is the first in the right window of the one before it. */
static Status create_previous_right(Slide *slide, Error *err)
{
    if (!follows_closely(slide) || has_window(slide, slide->before.latest_ms + 1))
        return STATUS_OK;
    return create_window(slide, slide->before.latest_ms + 1, BYTES_ABSENT, err);
}

static Status copy_sets(Slide *slide, const Neighbour *seed, int64_t start_ms, Error *err)
{
    return distinct_sets_copy(&slide->aggregate->distinct, seed->key,
                              window_from(slide, start_ms).end_ms, err);
}

static Status create_left(Slide *slide, Error *err)
{
    bool is_open = admit(slide, window_from(slide, slide->left_start_ms));
    if (!is_open || !follows_closely(slide))
        return create_window(slide, slide->left_start_ms, BYTES_ABSENT, err);
    TRY(copy_sets(slide, &slide->before, slide->left_start_ms, err));
    return create_window(slide, slide->left_start_ms, slide->before.stored, err);
}

/* Decides whether the right window is to be created, before the row changes its seed's sets. */
static Status prepare_right(Slide *slide, const Neighbour *seed, Error *err)
{
    int64_t row_ms = slide->row->timestamp_ms;
    if (slide->has_right || seed->stored.data == NULL || seed->latest_ms <= row_ms)
        return STATUS_OK;
    slide->right_seed = seed->stored;
    return copy_sets(slide, seed, row_ms + 1, err);
}

static Status create_right(Slide *slide, Error *err)
{
    if (slide->right_seed.data == NULL)
        return STATUS_OK;
    return create_window(slide, slide->row->timestamp_ms + 1, slide->right_seed, err);
}

static Status add_to_windows(Slide *slide, Error *err)
{
    bool repeats_time =
        slide->before_is_left && slide->before.latest_ms == slide->row->timestamp_ms;
    if (!repeats_time)
        TRY(prepare_right(slide, &slide->after, err));
    TRY(update_between(slide, true, err));
    if (slide->before_is_left)
        TRY(update_window(slide, window_from(slide, slide->left_start_ms), err));
    TRY(create_previous_right(slide, err));
    if (!slide->before_is_left)
        TRY(create_left(slide, err));
    return create_right(slide, err);
}

/* No window starts before 0, so the rows before `size_ms` share their left one. If no window
 * starts between that and the row, then all of its rows are earlier, or all are later. */
static Status add_to_first_windows(Slide *slide, Error *err)
{
    TRY(prepare_right(slide, slide->after.stored.data != NULL ? &slide->after : &slide->before,
                      err));
    TRY(update_between(slide, false, err));
    TRY(create_right(slide, err));
    TRY(create_previous_right(slide, err));
    if (slide->before_is_left)
        return update_window(slide, window_from(slide, 0), err);
    return create_window(slide, 0, BYTES_ABSENT, err);
}

static Status add_row(Aggregate *aggregate, const Row *row, Error *err)
{
    WindowKeeper *windows = &aggregate->windows;
    QueryCounters *counters = &aggregate->table.base.context->counters;
    int64_t row_ms = row->timestamp_ms;
    int64_t size_ms = windows->window->size_ms;
    Slide slide = {
        .aggregate = aggregate,
        .row = row,
        .size_ms = size_ms,
        .left_start_ms = row_ms > size_ms ? row_ms - size_ms : 0,
    };
    if (window_keeper_has_closed(windows, window_from(&slide, row_ms))) {
        counters->late_rows++;
        return STATUS_OK;
    }
    aggregate_evaluate(aggregate, row);
    Window reach = {slide.left_start_ms, saturating_add(row_ms, 1)};
    TRY(window_index_find(&windows->index, aggregate->table.key, row->columns, reach, err));
    TRY(find_neighbours(&slide, err));
    TRY(row_ms < size_ms ? add_to_first_windows(&slide, err) : add_to_windows(&slide, err));
    counters->late_rows += slide.is_late;
    return STATUS_OK;
}

static Status sliding_push(Operator *op, const Row *row, Error *err)
{
    Aggregate *aggregate = (Aggregate *)op;
    if (!aggregate_takes(aggregate, row))
        return STATUS_OK;
    aggregate_observe(aggregate, row);
    TRY(add_row(aggregate, row, err));
    return aggregate_advance(op, err);
}

StoredTable *sliding_aggregate_new(const PlanNode *node, Store *store, Operator *next,
                                   OperatorContext *context)
{
    static const OperatorOps ops = {
        .push = sliding_push,
        .advance = aggregate_advance,
        .seal = aggregate_seal_windows,
        .close = aggregate_close_windows,
    };
    Aggregate *aggregate = OPERATOR_NEW(Aggregate, &ops, node, next, context);
    aggregate_init(aggregate, store);
    return &aggregate->table;
}
