/* store.h: an ordered key-value store, as operators and pull queries see it. Keys compare as
 * bytes_compare does, and may be empty or of any length.
 *
 * Ownership: its State owns the store. Keys and values are copied in.
 * Threading: the task's worker, except for the store_read_ functions. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

typedef struct Store Store;

/* A key's place in the store. It stays valid until state_end_turn or, once written, until the
 * first state_end_turn after the next state_seal. */
typedef struct StoreEntry StoreEntry;

/* One hash lookup, with no lock or allocation, for a key that is in memory. A key that has no
 * value gets an entry too, so that reading and then writing costs one lookup. */
Status store_find(Store *store, Bytes key, StoreEntry **entry, Error *err);

/* The same, for a key that is about to be written and whose old value does not matter. LMDB is
 * not asked, unless the write may have to be undone. */
Status store_find_new(Store *store, Bytes key, StoreEntry **entry, Error *err);

enum {
    STORE_PREFETCH_STEPS = 3, /* The slot, the entry, and a value that lies apart from it. */
    STORE_PREFETCH_LAG = 6,
};

/* Starts to bring what store_find will need into the CPU's cache. Each further step comes
 * STORE_PREFETCH_LAG calls after the last. Returns false if the store is too small to gain. */
bool store_prefetch(Store *store, Bytes key);

/* The last two of those steps, for an entry that is in hand. */
void store_entry_prefetch(const StoreEntry *entry);
void store_entry_prefetch_value(const StoreEntry *entry);

Bytes store_entry_key(const StoreEntry *entry);

/* Absent if the key has no value. Borrowed until the entry is next written. */
Bytes store_entry_value(const StoreEntry *entry);

/* Whether the entry was written since the last seal. */
bool store_entry_changed(const StoreEntry *entry);

/* An absent value deletes. `value` must not point into the entry. */
void store_write(Store *store, StoreEntry *entry, Bytes value);

/* In each seal, the values of keys with this prefix follow the others, so that a crash which cuts
 * the changelog short loses them first. The prefix is borrowed. */
void store_seal_later(Store *store, Bytes prefix);

/* The longest changelog record, as its key's and value's bytes, that the writes since the last call
 * would make. */
size_t store_take_longest_write(Store *store);

typedef struct StoreUndo StoreUndo;

/* What it takes to undo writes, to any number of stores. A zeroed one is empty. Empty it before
 * their State seals or ends its turn. */
typedef struct StoreJournal {
    VECTOR(StoreUndo) writes;
    Buffer old_values;
} StoreJournal;

/* Writes are noted in `journal` until it is set to NULL again. */
void store_set_journal(Store *store, StoreJournal *journal);

/* Undoes the writes that were noted since `writes.count` was `count`. */
void store_journal_roll_back(StoreJournal *journal, size_t count);

/* Empties it, and lets its writes stand. */
void store_journal_clear(StoreJournal *journal);
void store_journal_free(StoreJournal *journal);

/* From `from` up to but not including `to`; an absent bound is open. */
typedef struct StoreRange {
    Bytes from;
    Bytes to;
} StoreRange;

/* The least key after all that start with `prefix`, written in `room`; absent if there is none. */
Bytes store_key_after_prefix(Bytes prefix, Buffer *room);

/* Sees one key and its value, both borrowed for the call, and must not use the store. Returns
 * false to end the scan. */
typedef bool (*StoreVisitor)(void *context, Bytes key, Bytes value);

/* Visits keys in order, with the task's uncommitted changes. A seek costs O(log n). */
Status store_scan(Store *store, StoreRange range, StoreVisitor visit, void *context, Error *err);

/* These see committed state only, and are safe on any number of threads while the State is open.
 * A scan sees one moment's state and holds up commits while it runs, so its visitor should copy a
 * chunk out and stop. Reading a key replaces what `value` held. */
Status store_read_key(Store *store, Bytes key, Buffer *value, bool *found, Error *err);
Status store_read_range(Store *store, StoreRange range, StoreVisitor visit, void *context,
                        Error *err);

/* One moment's committed state, for many reads by key that take no lock. It holds up the store's
 * commits, so close it soon, on the thread that opened it. A thread opens one at most on a State.
 */
typedef struct StoreView {
    Store *store;
    struct MDB_txn *snapshot;
} StoreView;

Status store_view_open(Store *store, StoreView *view, Error *err);
void store_view_close(StoreView *view);

/* *value is absent, or borrowed until the view is closed. */
Status store_view_get(const StoreView *view, Bytes key, Bytes *value, Error *err);
