/* stored_table.h: the common part of operators that keep a table in a store: how rows are laid out
 * there, and how changes to them are emitted.
 *
 * A stored key is the window's end and start, if there is one, and then the key columns. Time comes
 * first so that the windows in use lie together and old ones leave in one sweep. A stored value is
 * a timestamp and a payload, which the operator turns into the rest of its row. */
#pragma once

#include "runtime/operators/operator.h"
#include "storage/state/store.h"

/* No row has this window, which sorts first. An operator may keep an index of its own under it. */
#define STORED_INDEX_WINDOW ((Window){INT64_MIN, INT64_MIN})
#define STORED_FIRST_END_MS (INT64_MIN + 1)

/* Nor has an aggregate a row before this key, since its first key column is never NULL. */
#define STORED_FIRST_GROUP bytes_of("\x01")

typedef struct StoredTable StoredTable;

/* A change that waits for the commit, so that later ones to the same key replace it. */
typedef struct HeldUpdate {
    StoreEntry *entry;
    bool existed;
    Bytes previous; /* The value that downstream last heard of, if it wants to know. */
} HeldUpdate;

/* When a held row was deleted, since the store keeps no timestamp for it. */
typedef struct HeldDeletion {
    const StoreEntry *entry;
    size_t sequence;
    int64_t timestamp_ms;
} HeldDeletion;

/* Every such operator starts with this, and calls stored_table_init. */
struct StoredTable {
    Operator base;
    Store *store;
    Schema key;
    Schema payload;
    /* Fills the columns after the key. `payload` is NULL for a deleted row. */
    void (*complete_row)(StoredTable *table, const Value *payload, const Row *row, Value *columns);
    /* Optional: deletes what the operator keeps beside a row that is about to expire. It counts the
     * entries off *allowance, and may have left some if that reaches 0. */
    Status (*expire_extras)(StoredTable *table, Bytes key, Bytes value, size_t *allowance,
                            Error *err);
    bool never_holds; /* A step downstream depends on every change, and on when it came. */
    bool silent;      /* Changes are not emitted as they are written. */

    Buffer encoded;
    Value *payload_values;
    Value *columns;
    Value *previous_columns;
    VECTOR(HeldUpdate) held;
    VECTOR(HeldDeletion) deletions;
    Arena held_arena;
};

void stored_table_init(StoredTable *table, Store *store, Schema payload,
                       void (*complete_row)(StoredTable *table, const Value *payload,
                                            const Row *row, Value *columns));
void stored_table_close(Operator *op);

Status stored_table_damaged(const StoredTable *table, Error *err);

/* The start of the stored keys of one window. */
void stored_window_encode(Buffer *out, Window window);
bool stored_window_decode(Bytes *key, Window *window);

/* `window` counts only if the node is windowed. */
Status stored_table_find(StoredTable *table, const Value *key, Window window, StoreEntry **entry,
                         Error *err);

/* store_prefetch, for the same. */
bool stored_table_prefetch(StoredTable *table, const Value *key, Window window);

Status stored_table_timestamp(const StoredTable *table, Bytes value, int64_t *timestamp_ms,
                              Error *err);

/* `payload` borrows from `value` and from the scratch arena. */
Status stored_table_decode(StoredTable *table, Bytes value, int64_t *timestamp_ms, Value *payload,
                           Error *err);

/* Writes the row, or deletes it if `payload` is NULL, and emits the change now or at the commit. */
Status stored_table_write(StoredTable *table, StoreEntry *entry, int64_t timestamp_ms,
                          const Value *payload, Error *err);

/* Emits the changes that were held back. */
Status stored_table_seal(Operator *op, Seal *seal, Error *err);

/* Emits a stored row as a new one. */
Status stored_table_emit(StoredTable *table, Bytes key, Bytes value, Error *err);
