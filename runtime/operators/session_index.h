/* session_index.h: finds one key's sessions in a store whose rows are ordered by time.
 *
 * The index lives in the same store, under a window that no row has. Its keys go on with the key
 * columns and then the session's window, and its values are empty.
 *
 * Start with {.store}. */
#pragma once

#include "runtime/operators/stored_table.h"

typedef struct SessionIndex {
    Store *store;
    VECTOR(Window) found;
    Buffer key;
} SessionIndex;

void session_index_free(SessionIndex *index);

/* `row_key` is the stored key of the session's row. */
Status session_index_add(SessionIndex *index, Bytes row_key, Error *err);
Status session_index_remove(SessionIndex *index, Bytes row_key, Error *err);

/* Sets `found` to the key's sessions that touch `reach`, both bounds included, earliest first. */
Status session_index_find(SessionIndex *index, Schema key_schema, const Value *key, Window reach,
                          Error *err);
