#include "runtime/operators/session_index.h"

#include "base/check.h"
#include "runtime/formats/binary.h"

void session_index_free(SessionIndex *index)
{
    VECTOR_FREE(&index->found);
    buffer_free(&index->key);
}

static Status write_entry(SessionIndex *index, Bytes row_key, Bytes value, Error *err)
{
    Window session;
    CHECK(stored_window_decode(&row_key, &session));
    index->key.length = 0;
    stored_window_encode(&index->key, STORED_INDEX_WINDOW);
    buffer_append_bytes(&index->key, row_key);
    stored_window_encode(&index->key, session);
    StoreEntry *entry;
    TRY(store_find(index->store, buffer_bytes(&index->key), &entry, err));
    store_write(index->store, entry, value);
    return STATUS_OK;
}

Status session_index_add(SessionIndex *index, Bytes row_key, Error *err)
{
    return write_entry(index, row_key, bytes_of(""), err);
}

Status session_index_remove(SessionIndex *index, Bytes row_key, Error *err)
{
    return write_entry(index, row_key, BYTES_ABSENT, err);
}

typedef struct Search {
    SessionIndex *index;
    Bytes prefix;
    int64_t latest_start_ms;
} Search;

/* Sessions that can still grow do not overlap, so their starts are in the order of their ends. */
static bool visit_session(void *context, Bytes key, Bytes value)
{
    (void)value;
    Search *search = context;
    if (key.length < search->prefix.length ||
        !bytes_equal((Bytes){key.data, search->prefix.length}, search->prefix))
        return false;
    Bytes rest = bytes_after(key, search->prefix.length);
    Window session;
    if (!stored_window_decode(&rest, &session) || session.start_ms > search->latest_start_ms)
        return false;
    VECTOR_PUSH(&search->index->found, session);
    return true;
}

Status session_index_find(SessionIndex *index, Schema key_schema, const Value *key, Window reach,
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
    return store_scan(index->store, range, visit_session, &search, err);
}
