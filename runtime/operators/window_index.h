/* window_index.h: finds one key's windows in a store whose rows are ordered by time.
 *
 * The index lives in the same store, under a window that no row has. Its keys go on with the key
 * columns and then the row's window, and its values are empty.
 *
 * Start with {.store}. */
#pragma once

#include "runtime/operators/stored_table.h"

typedef struct WindowIndex {
    Store *store;
    VECTOR(Window) found;
    Buffer key;
} WindowIndex;

void window_index_free(WindowIndex *index);

/* `row_key` is the stored key of the window's row. */
Status window_index_add(WindowIndex *index, Bytes row_key, Error *err);
Status window_index_remove(WindowIndex *index, Bytes row_key, Error *err);

/* Sets `found` to the key's windows that touch `reach`, both bounds included, earliest first. */
Status window_index_find(WindowIndex *index, Schema key_schema, const Value *key, Window reach,
                         Error *err);
