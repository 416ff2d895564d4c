#include "runtime/operators/window_index.h"

#include "base/check.h"
#include "runtime/formats/binary.h"

void window_index_free(WindowIndex *index)
{
    VECTOR_FREE(&index->found);
    buffer_free(&index->key);
}

static Status write_entry(WindowIndex *index, Bytes row_key, Bytes value, Error *err)
{
    Window window;
    CHECK(stored_window_decode(&row_key, &window));
    index->key.length = 0;
    stored_window_encode(&index->key, STORED_INDEX_WINDOW);
    buffer_append_bytes(&index->key, row_key);
    stored_window_encode(&index->key, window);
    StoreEntry *entry;
    TRY(store_find(index->store, buffer_bytes(&index->key), &entry, err));
    store_write(index->store, entry, value);
    return STATUS_OK;
}

Status window_index_add(WindowIndex *index, Bytes row_key, Error *err)
{
    return write_entry(index, row_key, bytes_of(""), err);
}

Status window_index_remove(WindowIndex *index, Bytes row_key, Error *err)
{
    return write_entry(index, row_key, BYTES_ABSENT, err);
}

typedef struct Search {
    WindowIndex *index;
    Bytes prefix;
    int64_t latest_start_ms;
} Search;

/* Starts are in the order of ends: sliding windows have one size, and sessions that can still
 * grow do not overlap. */
static bool visit_window(void *context, Bytes key, Bytes value)
{
    (void)value;
    Search *search = context;
    if (key.length < search->prefix.length ||
        !bytes_equal((Bytes){key.data, search->prefix.length}, search->prefix))
        return false;
    Bytes rest = bytes_after(key, search->prefix.length);
    Window window;
    if (!stored_window_decode(&rest, &window) || window.start_ms > search->latest_start_ms)
        return false;
    VECTOR_PUSH(&search->index->found, window);
    return true;
}

Status window_index_find(WindowIndex *index, Schema key_schema, const Value *key, Window reach,
                         Error *err)
{
    index->found.count = 0;
    index->key.length = 0;
    stored_window_encode(&index->key, STORED_INDEX_WINDOW);
    binary_key_encode(&index->key, key_schema, key);
    size_t prefix_length = index->key.length;
    stored_window_encode(&index->key, (Window){.start_ms = INT64_MIN, .end_ms = reach.start_ms});
    Search search = {index, {index->key.data, prefix_length}, reach.end_ms};
    StoreRange range = {.from = buffer_bytes(&index->key)};
    return store_scan(index->store, range, visit_window, &search, err);
}
