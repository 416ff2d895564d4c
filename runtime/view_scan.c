#include "runtime/view_scan.h"

#include "runtime/operators/stored_table.h"

/* Bounds a call whose probes find little. */
enum {
    MOST_PROBES_PER_CHUNK = 4096
};

void view_scan_init(ViewScan *scan, bool windowed, bool by_key)
{
    *scan = (ViewScan){.windowed = windowed, .by_key = by_key};
}

void view_scan_free(ViewScan *scan)
{
    VECTOR_FREE(&scan->keys);
    buffer_free(&scan->resume);
    buffer_free(&scan->value);
    store_chunk_free(&scan->chunk);
}

void view_scan_add_key(ViewScan *scan, Bytes key)
{
    VECTOR_PUSH(&scan->keys, key);
}

static int compare_keys(const void *a, const void *b)
{
    return bytes_compare(*(const Bytes *)a, *(const Bytes *)b);
}

static void sort_and_deduplicate_keys(ViewScan *scan)
{
    if (scan->keys.count < 2)
        return;
    Bytes *keys = scan->keys.items;
    qsort(keys, scan->keys.count, sizeof(Bytes), compare_keys);
    size_t kept = 1;
    for (size_t i = 1; i < scan->keys.count; i++) {
        if (!bytes_equal(keys[i], keys[kept - 1]))
            keys[kept++] = keys[i];
    }
    scan->keys.count = kept;
}

/* Each probe adds to the chunk, and sets *exhausted when the store has no more for it. */

static Status probe_all(ViewScan *scan, Store *store, bool *exhausted, Error *err)
{
    StoreRange range = {.from = buffer_bytes(&scan->resume)};
    TRY(store_read_range(store, range, store_chunk_add, &scan->chunk, err));
    *exhausted = !store_chunk_full(&scan->chunk);
    if (!*exhausted)
        store_chunk_resume_key(&scan->chunk, &scan->resume);
    return STATUS_OK;
}

static Status probe_key(ViewScan *scan, Store *store, bool *exhausted, Error *err)
{
    Bytes key = scan->keys.items[scan->key_index];
    bool found;
    TRY(store_read_key(store, key, &scan->value, &found, err));
    if (found)
        store_chunk_add(&scan->chunk, key, buffer_bytes(&scan->value));
    *exhausted = true;
    return STATUS_OK;
}

typedef struct WindowProbe {
    ViewScan *scan;
    bool found_window;
    Window next_window;
} WindowProbe;

/* Sees the first row at or after the resume key, and works out the window to try next. */
static bool visit_window(void *context, Bytes stored_key, Bytes value)
{
    WindowProbe *probe = context;
    ViewScan *scan = probe->scan;
    Bytes key = stored_key;
    Window window;
    if (!stored_window_decode(&key, &window))
        return false;
    int order = bytes_compare(key, scan->keys.items[scan->key_index]);
    if (order == 0)
        store_chunk_add(&scan->chunk, stored_key, value);
    if (order >= 0)
        window.start_ms = (int64_t)((uint64_t)window.start_ms + 1);
    probe->found_window = order < 0 || window.start_ms != INT64_MIN;
    probe->next_window = window;
    return false;
}

/* Rows are ordered by window first, so one key's are found by leaping from window to window. */
static Status probe_windows(ViewScan *scan, Store *store, bool *exhausted, Error *err)
{
    WindowProbe probe = {.scan = scan};
    StoreRange range = {.from = buffer_bytes(&scan->resume)};
    TRY(store_read_range(store, range, visit_window, &probe, err));
    *exhausted = !probe.found_window;
    scan->resume.length = 0;
    stored_window_encode(&scan->resume, probe.next_window);
    buffer_append_bytes(&scan->resume, scan->keys.items[scan->key_index]);
    return STATUS_OK;
}

Status view_scan_next(ViewScan *scan, Store *const *stores, size_t store_count, bool *done,
                      Error *err)
{
    if (!scan->started)
        sort_and_deduplicate_keys(scan);
    scan->started = true;
    store_chunk_clear(&scan->chunk);
    size_t passes = scan->by_key ? scan->keys.count : 1;
    for (size_t probes = 0; probes < MOST_PROBES_PER_CHUNK; probes++) {
        if (scan->key_index == passes || store_chunk_full(&scan->chunk))
            break;
        Store *store = stores[scan->store_index];
        bool exhausted;
        if (scan->windowed && scan->resume.length == 0)
            stored_window_encode(&scan->resume, STORED_FIRST_WINDOW);
        if (!scan->by_key)
            TRY(probe_all(scan, store, &exhausted, err));
        else if (scan->windowed)
            TRY(probe_windows(scan, store, &exhausted, err));
        else
            TRY(probe_key(scan, store, &exhausted, err));
        if (exhausted) {
            scan->resume.length = 0;
            scan->store_index = (scan->store_index + 1) % store_count;
            scan->key_index += scan->store_index == 0;
        }
    }
    *done = scan->key_index == passes;
    return STATUS_OK;
}
