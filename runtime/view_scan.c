#include "runtime/view_scan.h"

#include "runtime/operators/stored_table.h"
#include "storage/log/record.h"

/* Bounds a call whose probes find little. */
enum {
    MOST_PROBES_PER_CHUNK = 4096
};

Status view_scan_init(ViewScan *scan, const Plan *pull, const PlanNode *store, bool is_whole,
                      Arena *arena, Error *err)
{
    *scan = (ViewScan){.windowed = store->windowed,
                       .knows_homes =
                           is_whole && pull->lookup.keys != NULL && view_is_placed_by_key(store)};
    return view_bounds_find(pull, store, arena, &scan->bounds, err);
}

void view_scan_free(ViewScan *scan)
{
    buffer_free(&scan->resume);
    buffer_free(&scan->value);
    store_chunk_free(&scan->chunk);
}

static StoreRange current_range(const ViewScan *scan)
{
    return scan->bounds.ranges.items[scan->range_index];
}

/* Each probe adds to the chunk, and sets *exhausted when the store has no more for it. */

static Status probe_range(ViewScan *scan, Store *store, bool *exhausted, Error *err)
{
    StoreRange range = current_range(scan);
    if (scan->resume.length > 0)
        range.from = buffer_bytes(&scan->resume);
    TRY(store_read_range(store, range, store_chunk_add, &scan->chunk, err));
    *exhausted = !store_chunk_full(&scan->chunk);
    if (!*exhausted)
        store_chunk_resume_key(&scan->chunk, &scan->resume);
    return STATUS_OK;
}

static Status probe_key(ViewScan *scan, Store *store, bool *exhausted, Error *err)
{
    Bytes key = current_range(scan).from;
    bool found;
    TRY(store_read_key(store, key, &scan->value, &found, err));
    if (found)
        store_chunk_add(&scan->chunk, key, buffer_bytes(&scan->value));
    *exhausted = true;
    return STATUS_OK;
}

typedef struct WindowProbe {
    ViewScan *scan;
    bool leaps;
    Window next_window;
} WindowProbe;

/* Takes rows until one is outside the range, and then works out the window to try next. */
static bool visit_window(void *context, Bytes stored_key, Bytes value)
{
    WindowProbe *probe = context;
    ViewScan *scan = probe->scan;
    StoreRange range = current_range(scan);
    Bytes key = stored_key;
    Window window;
    if (!stored_window_decode(&key, &window) || window.end_ms > scan->bounds.last_end_ms)
        return false;
    bool is_past = range.to.data != NULL && bytes_compare(key, range.to) >= 0;
    if (!is_past && bytes_compare(key, range.from) >= 0)
        return store_chunk_add(&scan->chunk, stored_key, value);
    probe->leaps = !is_past || window.start_ms < INT64_MAX;
    probe->next_window = (Window){window.start_ms + (is_past && probe->leaps), window.end_ms};
    return false;
}

static void resume_at_window(ViewScan *scan, Window window)
{
    scan->resume.length = 0;
    stored_window_encode(&scan->resume, window);
    buffer_append_bytes(&scan->resume, current_range(scan).from);
}

/* Rows are ordered by window first, so a range's are found by leaping from window to window. */
static Status probe_windows(ViewScan *scan, Store *store, bool *exhausted, Error *err)
{
    if (scan->resume.length == 0)
        resume_at_window(scan, (Window){INT64_MIN, scan->bounds.first_end_ms});
    WindowProbe probe = {.scan = scan};
    StoreRange rest = {.from = buffer_bytes(&scan->resume)};
    TRY(store_read_range(store, rest, visit_window, &probe, err));
    *exhausted = !probe.leaps && !store_chunk_full(&scan->chunk);
    if (probe.leaps)
        resume_at_window(scan, probe.next_window);
    else if (!*exhausted)
        store_chunk_resume_key(&scan->chunk, &scan->resume);
    return STATUS_OK;
}

Status view_scan_next(ViewScan *scan, Store *const *stores, size_t store_count, bool *done,
                      Error *err)
{
    store_chunk_clear(&scan->chunk);
    size_t range_count = scan->bounds.ranges.count;
    for (size_t probes = 0; probes < MOST_PROBES_PER_CHUNK; probes++) {
        if (scan->range_index == range_count || store_chunk_full(&scan->chunk))
            break;
        if (scan->knows_homes)
            scan->store_index =
                (size_t)log_partition_for_key(current_range(scan).from, (int32_t)store_count);
        Store *store = stores[scan->store_index];
        bool exhausted;
        if (scan->windowed)
            TRY(probe_windows(scan, store, &exhausted, err));
        else if (scan->bounds.are_single_keys)
            TRY(probe_key(scan, store, &exhausted, err));
        else
            TRY(probe_range(scan, store, &exhausted, err));
        if (exhausted) {
            scan->resume.length = 0;
            scan->store_index = scan->knows_homes ? 0 : (scan->store_index + 1) % store_count;
            scan->range_index += scan->store_index == 0;
        }
    }
    *done = scan->range_index == range_count;
    return STATUS_OK;
}
